//! The `talweg` command.

mod bench;
mod claims;
mod files;
mod train;

use clap::{Parser, Subcommand};
use files::{read_bytes, read_text, write_figures, write_files};
use serde_json::{Value, json};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use talweg::labs::prepare;
use talweg::{Error, Formula, Result};
use talweg_core::spec::{self, Kind, link};

/// Of a spec or its data. Their readers have lower limits of their own.
const MAX_FILE_BYTES: u64 = 32 << 20;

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
        /// A table of experiments or examples, a shape to cover, or text to calibrate the pruner on
        #[arg(long, value_name = "FILE")]
        data: Option<PathBuf>,
        /// The folder of a GPT-2 checkpoint, for the labs of language models
        #[arg(long, value_name = "DIR")]
        checkpoint: Option<String>,
        /// Also write each figure into this folder, as SVG and CSV, and a pruned model into its `pruned`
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
        #[arg(long, required = true, value_delimiter = ',', allow_hyphen_values = true, value_parser = parse_number)]
        at: Vec<f64>,
        /// The formula's other letters, such as a=2,b=3
        #[arg(long, value_delimiter = ',', value_parser = parse_constant)]
        constants: Vec<(String, f64)>,
    },
    /// Lists the labs and their parameters
    Labs,
    /// Runs the many-seed experiments that test the papers' claims, which takes minutes for each
    Claims(claims::Arguments),
    /// Trains a small GPT-2 and its tokenizer on a text, and saves them as a checkpoint
    Train(train::Arguments),
    /// Times the kernels on this machine's GPU and CPU
    Bench,
    /// Prints a PyTorch script that reproduces a spec's runs
    Python {
        /// A JSON file, - for standard input, or a link from the page
        spec: PathBuf,
    },
}

fn parse_number(text: &str) -> Result<f64, String> {
    match text.trim().replace('−', "-").parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ => Err("expected a finite number".into()),
    }
}

fn parse_constant(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=NUMBER")?;
    Ok((name.trim().into(), parse_number(value)?))
}

/// Puts a file's text under the key that the spec's lab takes files in.
fn add_data(spec: &mut Value, file: &Path) -> Result<()> {
    let lab = prepare(&json!({"lab": spec["lab"]}))?;
    // In some labs only a spec that has `data` leads to the experiment with a file.
    let with_data = prepare(&json!({"lab": spec["lab"], "data": "breast-cancer"})).map_or(vec![], |lab| lab.controls);
    let mut controls = lab.controls.iter().chain(&with_data);
    let Some(control) = controls.find(|control| matches!(control.kind, Kind::File { .. })) else {
        return Err(Error::input(format!("The lab “{}” takes no data. Try {{\"lab\": \"bayes\"}}.", lab.lab.id)));
    };

    let mut text = read_text(file, MAX_FILE_BYTES)?;
    // One line alone would be taken for a preset's name.
    if !text.contains('\n') {
        text.push('\n');
    }
    spec::set_path(spec, &control.path, text.into())
}

fn read_spec(source: &Path) -> Result<Value> {
    let name = source.to_string_lossy();
    if !source.exists() && (name.contains("#v") || name.starts_with("v1.")) {
        return link::decode(&name);
    }
    spec::from_bytes(&read_bytes(source, MAX_FILE_BYTES)?)
}

/// Makes the output folder. The spec is checked first, so that neither a long run nor a folder is made in vain.
fn prepare_folder(spec: &Value, folder: &Path) -> Result<()> {
    prepare(spec)?;
    let source = spec["checkpoint"].as_str().and_then(|source| Path::new(source).canonicalize().ok());
    let destination = folder.join("pruned").canonicalize().ok();
    if spec["lab"] == "tyr-pruner" && source.is_some() && source == destination {
        let message = "The pruned model would replace the checkpoint that it is made from. Choose another --out.";
        return Err(Error::input(message));
    }
    write_files(folder, &[])
}

fn set_checkpoint(spec: &mut Value, folder: String) -> Result<()> {
    // A folder may have the shipped model's name.
    let folder = if folder == talweg_language::checkpoint::SHIPPED { format!("./{folder}") } else { folder };
    spec::set_path(spec, "checkpoint", folder.into())
}

fn run(spec: &Value, out: Option<&Path>, with_arrays: bool) -> Result<Value> {
    if let Some(folder) = out {
        prepare_folder(spec, folder)?;
    }
    let report = talweg::run(spec)?;

    if let Some(folder) = out {
        write_figures(&report, folder)?;
        if !report.files.is_empty() {
            write_files(&folder.join("pruned"), &report.files)?;
        }
    }
    for warning in &report.warnings {
        eprintln!("warning: {warning}");
    }

    let mut json = report.to_json();
    if with_arrays {
        json["arrays"] = report.arrays_to_json();
    }
    Ok(json)
}

fn python(source: &Path) -> Result<String> {
    let mut prepared = prepare(&read_spec(source)?)?;
    // Only a run can say which rates tuning chooses.
    if prepared.spec["tune"] == true {
        prepared = prepare(&talweg::run(&prepared.spec)?.spec)?;
    }
    Ok(prepared.python()?.trim_end().into())
}

fn output(command: Command) -> Result<String> {
    Ok(match command {
        Command::Run { spec, data, checkpoint, out, arrays } => {
            let mut spec = read_spec(&spec)?;
            if let Some(folder) = checkpoint {
                set_checkpoint(&mut spec, folder)?;
            }
            if let Some(file) = data {
                add_data(&mut spec, &file)?;
            }
            run(&spec, out.as_deref(), arrays)?.to_string()
        }
        Command::Eval { formula, at, constants } => {
            json!(Formula::parse(&formula)?.evaluate(&at, &constants)?).to_string()
        }
        Command::Train(arguments) => format!("{:#}", train::run(arguments)?),
        Command::Bench => bench::run()?,
        Command::Labs => format!("{:#}", talweg::labs::catalogue()?),
        Command::Claims(arguments) => claims::run(&arguments)?,
        Command::Python { spec } => python(&spec)?,
    })
}

fn main() -> ExitCode {
    let text = match output(Arguments::parse().command) {
        Ok(text) => text,
        Err(error) => {
            eprintln!("error: {error}");
            // The code for bad input, which includes asking for a GPU that is not there.
            return ExitCode::from(2);
        }
    };
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            eprintln!("error: Cannot write the result: {error}.");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
