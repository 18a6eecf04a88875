//! `talweg run`: one spec, with the user's files.

use crate::command::files::{
    MAX_FILE_BYTES, check_checkpoint_is_spared, check_inputs_are_spared, make_folder, read_bytes, read_table,
    write_checkpoint, write_files,
};
use crate::command::host::{CommandHost, Threads};
use crate::command::pictures::PictureOptions;
use crate::command::progress;
use crate::labs::prepare;
use crate::{Error, Result, Session};
use clap::Args;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use talweg_core::spec::{self, Kind, link};

const PRUNER: &str = talweg_language::tyr_pruner::LAB.id;

#[derive(Args)]
pub struct Arguments {
    /// A JSON file, - for standard input, or a link from the page
    spec: PathBuf,
    /// A table of experiments or examples (text or .xlsx), a shape to cover, or text to calibrate the pruner on
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The sheet to read, if the data is a workbook. The default is the largest
    #[arg(long, value_name = "NAME", requires = "data")]
    sheet: Option<String>,
    /// The conditions that the next experiments are chosen from, or the sites that sensors are (text or .xlsx)
    #[arg(long, value_name = "FILE")]
    candidates: Option<PathBuf>,
    /// The sites of sensors that exist already
    #[arg(long, value_name = "FILE")]
    fixed: Option<PathBuf>,
    /// The walls in a shape to cover
    #[arg(long, value_name = "FILE")]
    walls: Option<PathBuf>,
    /// For the labs of language models: a folder with a GPT-2 or Llama checkpoint, or a name on the Hugging Face Hub
    #[arg(long, value_name = "MODEL")]
    checkpoint: Option<String>,
    /// Also write each figure into this folder, as SVG, PNG and CSV, and a model into its `network` or `pruned`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    pictures: PictureOptions,
    /// Add the arrays that the figures refer to
    #[arg(long)]
    arrays: bool,
    #[command(flatten)]
    threads: Threads,
}

pub fn read_spec(source: &Path) -> Result<Value> {
    let name = source.to_string_lossy();
    if !source.exists() && (name.contains("#v") || name.starts_with("v1.")) {
        return link::decode(&name);
    }
    spec::from_bytes(&read_bytes(source, MAX_FILE_BYTES)?)
}

fn read_lines(file: &Path, sheet: Option<&str>) -> Result<String> {
    read_table(file, sheet, &|warning| eprintln!("warning: {warning} --sheet chooses another."))
}

/// Puts a file's text under the key that the spec's lab takes files in.
pub fn add_data(spec: &mut Value, file: &Path, sheet: Option<&str>) -> Result<()> {
    let lab = prepare(&json!({"lab": spec["lab"]}))?;
    // In some labs only a spec that has `data` leads to the experiment with a file.
    let with_data = prepare(&json!({"lab": spec["lab"], "data": "breast-cancer"})).map_or(vec![], |lab| lab.controls);
    let mut controls = lab.controls.iter().chain(&with_data);
    let Some(control) = controls.find(|control| matches!(control.kind, Kind::File { .. })) else {
        return Err(Error::input(format!("The lab “{}” takes no data. Try {{\"lab\": \"bayes\"}}.", lab.lab.id)));
    };

    spec::set_path(spec, &control.path, read_lines(file, sheet)?.into())
}

fn set_checkpoint(spec: &mut Value, folder: &str) -> Result<()> {
    // A folder may have the shipped model's name.
    let prefix = if folder == talweg_language::checkpoint::SHIPPED { "./" } else { "" };
    spec::set_path(spec, "checkpoint", format!("{prefix}{folder}").into())
}

/// The folder inside `out` for the files of a report, given its resolved spec.
fn model_folder(out: &Path, spec: &Value) -> PathBuf {
    match spec["lab"].as_str() {
        Some(PRUNER) => out.join("pruned"),
        Some("compare" | "covering" | "learning-to-watermark") => out.into(),
        _ => out.join("network"),
    }
}

/// Makes the output folder. The spec is checked first, so that neither a long run nor a folder is made in vain.
pub fn prepare_folder(spec: &Value, out: &Path) -> Result<()> {
    let spec = prepare(spec)?.spec;
    if let Some(checkpoint) = spec["checkpoint"].as_str().filter(|_| spec["lab"] == PRUNER) {
        check_checkpoint_is_spared(checkpoint, &[model_folder(out, &spec)])?;
    }
    make_folder(out)
}

/// Writes the files of a report's `figures` and its `other_files`, or nothing if that would replace one of the `inputs`.
pub fn write_report<N: AsRef<Path>>(
    out: &Path,
    spec: &Value,
    figures: &[(String, Vec<u8>)],
    other_files: &[(N, Vec<u8>)],
    inputs: &[&Path],
) -> Result<()> {
    let model_folder = model_folder(out, spec);
    check_inputs_are_spared(inputs, out, figures)?;
    check_inputs_are_spared(inputs, &model_folder, other_files)?;

    write_files(out, figures)?;
    match other_files {
        [] => Ok(()),
        _ if spec["lab"] == PRUNER => write_checkpoint(&model_folder, other_files),
        _ => write_files(&model_folder, other_files),
    }
}

pub fn run(arguments: &Arguments) -> Result<Value> {
    let mut spec = read_spec(&arguments.spec)?;
    let mut inputs = vec![arguments.spec.as_path()];
    if let Some(folder) = &arguments.checkpoint {
        set_checkpoint(&mut spec, folder)?;
    }
    if let Some(file) = &arguments.data {
        add_data(&mut spec, file, arguments.sheet.as_deref())?;
        inputs.push(file);
    }
    for (key, file) in [("candidates", &arguments.candidates), ("fixed", &arguments.fixed), ("walls", &arguments.walls)]
    {
        if let Some(file) = file {
            spec::set_path(&mut spec, key, read_lines(file, None)?.into())?;
            inputs.push(file);
        }
    }
    if let Some(out) = &arguments.out {
        arguments.pictures.check()?;
        prepare_folder(&spec, out)?;
    }

    let bar = progress::bar_for_runs(1);
    let on_progress = progress::one_run(&bar);
    let host = CommandHost::new(arguments.threads, &on_progress);
    let report = host.run(&Session::default(), &spec)?;
    bar.finish_and_clear();
    if let Some(out) = &arguments.out {
        write_report(out, &report.spec, &arguments.pictures.files(&report)?, &report.files, &inputs)?;
    }
    host.print_warnings(&report);

    let mut json = report.to_json();
    if arguments.arrays {
        json["arrays"] = report.arrays_to_json();
    }
    Ok(json)
}
