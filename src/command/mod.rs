//! The `talweg` command.

mod bench;
mod claims;
pub mod files;
pub mod host;
mod hub;
pub mod pictures;
mod progress;
mod prune;
pub mod run;
mod train;
mod watermark;

use crate::labs::{Blocking, prepare};
use crate::{Formula, Host, Result};
use clap::{Parser, Subcommand};
use serde_json::json;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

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
    Run(run::Arguments),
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
    /// Trains a small GPT-2 or Llama and its tokenizer on a text, and saves them as a checkpoint
    Train(train::Arguments),
    /// Removes heads and neurons from a language model with Týr-the-Pruner, and saves it for transformers
    Prune(prune::Arguments),
    /// Prints a prompt and a language model's watermarked continuation of it
    Mark(watermark::MarkArguments),
    /// Tests a text for the watermark of `mark`
    Detect(watermark::DetectArguments),
    /// Times the kernels on this machine's GPU and CPU
    Bench {
        /// Times the spec on each line of standard input instead, and prints its milliseconds
        #[arg(long, hide = true)]
        specs: bool,
        /// Times this language model's forward passes instead: a folder, or a name on the Hugging Face Hub
        #[arg(long, value_name = "MODEL", conflicts_with = "specs")]
        checkpoint: Option<String>,
    },
    /// Prints a PyTorch script that reproduces the runs of a race or of training
    Python {
        /// A JSON file, - for standard input, or a link from the page
        spec: PathBuf,
        /// A table of examples (text or .xlsx)
        #[arg(long, value_name = "FILE")]
        data: Option<PathBuf>,
        /// Print only a module with each run's optimizer and schedule, to import
        #[arg(long)]
        optimizers: bool,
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

fn python(source: &Path, data: Option<&Path>, only_optimizers: bool) -> Result<String> {
    let mut spec = run::read_spec(source)?;
    if let Some(file) = data {
        run::add_data(&mut spec, file, None)?;
    }
    let mut spec = prepare(&spec)?.spec;
    // Only a run can say which rates tuning chooses.
    if spec["tune"] == true {
        spec = crate::run(&spec)?.spec;
    }
    let code = if only_optimizers { talweg_pytorch::optimizers(&spec, None) } else { talweg_pytorch::script(&spec) }?;
    for omission in code.omissions {
        eprintln!("warning: {omission}");
    }
    Ok(code.text.trim_end().into())
}

fn output(command: Command) -> Result<String> {
    Ok(match command {
        Command::Run(arguments) => run::run(&arguments)?.to_string(),
        Command::Eval { formula, at, constants } => {
            json!(Formula::evaluate_text(&formula, &at, &constants)?).to_string()
        }
        Command::Train(arguments) => format!("{:#}", train::run(arguments)?),
        Command::Prune(arguments) => format!("{:#}", prune::run(&arguments)?),
        Command::Mark(arguments) => watermark::mark(&arguments)?,
        Command::Detect(arguments) => format!("{:#}", watermark::detect(&arguments)?),
        Command::Bench { checkpoint: Some(name), .. } => {
            json!(bench::language::Speeds::measure(&*hub::files(&name, |_| Ok(()))?, Blocking.threads())?).to_string()
        }
        Command::Bench { specs: false, .. } => bench::run()?,
        Command::Bench { specs: true, .. } => bench::time_specs()?,
        Command::Labs => format!("{:#}", crate::labs::catalogue()?),
        Command::Claims(arguments) => claims::run(&arguments)?,
        Command::Python { spec, data, optimizers } => python(&spec, data.as_deref(), optimizers)?,
    })
}

/// Returns the exit code. The first of the `arguments` is the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let text = match output(Arguments::parse_from(arguments).command) {
        Ok(text) => text,
        Err(error) => {
            eprintln!("error: {error}");
            // The code for bad input, which includes asking for a GPU that is not there.
            return 2;
        }
    };
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            eprintln!("error: Cannot write the result: {error}.");
            1
        }
        _ => 0,
    }
}
