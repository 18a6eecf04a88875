//! The `talweg` command.

mod bench;
mod claims;

use base64::{Engine, engine::general_purpose::STANDARD};
use clap::{Parser, Subcommand};
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use talweg::labs::{self, Prepared};
use talweg::spec::{self, Kind, link};
use talweg::view::{Bitmap, Drawing, Look, export};
use talweg::{Error, Formula, Report, Result, input};

/// Runs Talweg's labs without a browser, with the same shaders. Results are JSON on standard output.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Runs a spec and prints its report
    Run {
        /// A JSON file, - for standard input, or a link from the page
        spec: PathBuf,
        /// A table of experiments or examples, or for the covering lab a shape
        #[arg(long, value_name = "FILE")]
        data: Option<PathBuf>,
        /// Also write each figure into this folder, as SVG and CSV
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Add the arrays that the figures refer to
        #[arg(long)]
        arrays: bool,
    },
    /// Prints a formula's value, gradient and Hessian at a point
    Eval {
        #[arg(allow_hyphen_values = true)]
        formula: String,
        /// The point, such as 1,2
        #[arg(long, required = true, value_delimiter = ',', allow_hyphen_values = true, value_parser = number)]
        at: Vec<f64>,
        /// The formula's other letters, such as a=2,b=3
        #[arg(long, value_delimiter = ',', value_parser = constant)]
        constants: Vec<(String, f64)>,
    },
    /// Lists the labs and their parameters
    Labs,
    /// Runs the many-seed experiments that test the papers' claims, which takes minutes
    Claims {
        /// Only this lab's
        lab: Option<String>,
        #[arg(long, default_value = "auto", value_parser = ["auto", "cpu", "gpu"])]
        backend: String,
    },
    /// Times the kernels on this machine's GPU and CPU
    Bench,
    /// Prints a PyTorch script that reproduces a spec's runs
    Python {
        /// A JSON file, - for standard input, or a link from the page
        spec: PathBuf,
    },
}

fn number(text: &str) -> Result<f64, String> {
    text.trim()
        .replace('−', "-")
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
        .ok_or("expected a finite number".into())
}

fn constant(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=NUMBER")?;
    Ok((name.trim().into(), number(value)?))
}

/// A file, or standard input for `-`.
fn read_bytes(source: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read =
        if source == "-" { std::io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { std::fs::read(source) };
    read.map_err(|error| Error::input(format!("Cannot read {}: {error}.", source.display())))
}

/// Puts a file's text under the key that the spec's lab takes files in.
fn add_data(spec: &mut Value, file: &Path) -> Result<()> {
    let lab = Prepared::new(&json!({"lab": spec["lab"]}))?;
    // In some labs only a spec that has `data` leads to the experiment with a file.
    let with_data =
        Prepared::new(&json!({"lab": spec["lab"], "data": "breast-cancer"})).map_or(vec![], |lab| lab.controls);
    let Some(control) = lab.controls.iter().chain(&with_data).find(|control| matches!(control.kind, Kind::File { .. }))
    else {
        return Err(Error::input(format!("The lab “{}” takes no data. Try {{\"lab\": \"bayes\"}}.", lab.lab.id)));
    };
    let text =
        input::decode(&read_bytes(file)?).map_err(|error| Error::input(format!("{}: {error}", file.display())))?;
    if text.trim().is_empty() {
        return Err(Error::input(format!("{} is empty.", file.display())));
    }
    // One line alone would be taken for a preset's name.
    spec::set_path(spec, &control.path, if text.contains('\n') { text } else { text + "\n" }.into())
}

fn read_spec(source: &Path) -> Result<Value> {
    let name = source.to_string_lossy();
    if !source.exists() && (name.contains("#v") || name.starts_with("v1.")) {
        return link::decode(&name);
    }
    spec::from_bytes(&read_bytes(source)?)
}

fn png_url(bitmap: &Bitmap) -> String {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, bitmap.width as u32, bitmap.height as u32);
    encoder.set_color(png::ColorType::Rgba);
    // Writing to memory fails only for an empty picture, which then stays empty.
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&bitmap.rgba)).ok();
    format!("data:image/png;base64,{}", STANDARD.encode(png))
}

fn write_figures(report: &Report, folder: &Path) -> std::io::Result<()> {
    let look = Look::default();
    let time = report.spec["pause"].as_f64().filter(|&step| step >= 0.0).unwrap_or(f64::INFINITY);
    for figure in &report.figures {
        let svg =
            Drawing::new(&figure.body, &report.arrays, &look).map(|drawing| drawing.svg(&figure.title, time, &png_url));
        for (extension, contents) in
            [("svg", svg.unwrap_or_default()), ("csv", export::csv(&figure.body, &report.arrays))]
        {
            if !contents.is_empty() {
                std::fs::write(folder.join(&figure.id).with_extension(extension), contents)?;
            }
        }
    }
    Ok(())
}

fn run(source: &Path, data: Option<&Path>, out: Option<&Path>, with_arrays: bool) -> Result<Value> {
    let mut spec = read_spec(source)?;
    if let Some(file) = data {
        add_data(&mut spec, file)?;
    }
    let unwritable = |folder: &Path, error| Error::input(format!("Cannot write to {}: {error}.", folder.display()));
    if let Some(folder) = out {
        // Both are checked first, so that neither a long run nor a folder is made in vain.
        Prepared::new(&spec)?;
        std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
    }
    let report = talweg::run(&spec)?;
    if let Some(folder) = out {
        write_figures(&report, folder).map_err(|error| unwritable(folder, error))?;
    }
    report.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    let mut json = report.to_json();
    if with_arrays {
        json["arrays"] = report.arrays_to_json();
    }
    Ok(json)
}

fn python(source: &Path) -> Result<String> {
    let mut prepared = Prepared::new(&read_spec(source)?)?;
    // Only a run can say which rates tuning chooses.
    if prepared.spec["tune"] == true {
        prepared = Prepared::new(&talweg::run(&prepared.spec)?.spec)?;
    }
    Ok(prepared.python()?.trim_end().into())
}

fn output(command: Command) -> Result<String> {
    Ok(match command {
        Command::Run { spec, data, out, arrays } => run(&spec, data.as_deref(), out.as_deref(), arrays)?.to_string(),
        Command::Eval { formula, at, constants } => {
            json!(Formula::parse(&formula)?.evaluate(&at, &constants)?).to_string()
        }
        Command::Bench => bench::run()?,
        Command::Labs => format!("{:#}", labs::catalogue()?),
        Command::Claims { lab, backend } => format!("{:#}", claims::run(lab.as_deref(), &backend)?),
        Command::Python { spec } => python(&spec)?,
    })
}

fn main() -> ExitCode {
    let (message, code) = match output(Arguments::parse().command).map(|text| writeln!(std::io::stdout(), "{text}")) {
        Ok(Err(error)) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            (format!("Cannot write the result: {error}."), 1)
        }
        Ok(_) => return ExitCode::SUCCESS,
        // Asking for a GPU that is not there is bad input too.
        Err(error) => (error.to_string(), 2),
    };
    eprintln!("error: {message}");
    ExitCode::from(code)
}
