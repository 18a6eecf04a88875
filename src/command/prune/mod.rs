//! `talweg prune`: Týr-the-Pruner on a user's model and text, from the download to a folder that `transformers` loads.

mod summary;

use crate::command::files::{
    check_checkpoint_is_spared, check_inputs_are_spared, holds_checkpoint, make_folder, read_prose, with_line_break,
    write_checkpoint, write_files,
};
use crate::command::host::{CommandHost, FolderJournal, Threads};
use crate::command::pictures::PictureOptions;
use crate::command::progress::Estimate;
use crate::command::{hub, parse_number};
use crate::{Error, Report, Result, Session};
use clap::Args;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use summary::{measure, perplexities, warn_of_baselines};
use talweg_language::model::Architecture;
use talweg_language::tyr_pruner::{self, MAX_TEXT_LENGTH, MAX_WINDOWS, TOKENS_PER_INPUT};

const MAX_TEXT_BYTES: u64 = 256 << 20;
/// A text beyond the lab's limit is cut down to so many passages.
const PASSAGES: usize = 100;
/// The share of the calibration text that is held out.
const HELD_OUT: f64 = 0.1;
/// What the lab has by default, and a small model keeps.
const MIN_SEARCH_WINDOWS: usize = 96;
const MIN_CALIBRATION_WINDOWS: usize = 32;
const COMPACT_FOLDER: &str = "compact";

#[derive(Args)]
pub struct Arguments {
    /// A folder with a GPT-2 or Llama checkpoint, a name on the Hugging Face Hub such as distilbert/distilgpt2, or moby-dick
    model: String,
    /// The folder for the pruned model. After an interruption, the same command resumes from what it left there
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The text to calibrate on, like that which the model will read. Its last tenth is held out
    #[arg(long, value_name = "FILE")]
    text: Option<PathBuf>,
    /// A second text to measure on. The default is Moby-Dick, or the model's own sample
    #[arg(long, value_name = "FILE")]
    validate: Option<PathBuf>,
    /// The share of the heads, and of the neurons, to remove
    #[arg(long, default_value_t = 0.5, value_parser = parse_number, allow_hyphen_values = true)]
    sparsity: f64,
    /// The default is ten for each input of the widest layer
    #[arg(long, value_name = "COUNT")]
    calibration_tokens: Option<usize>,
    /// What ranks the heads or neurons inside a sublayer: the paper's score, or its second-order term, which prunes better
    #[arg(long, default_value = "second-order", value_parser = ["both", "second-order"])]
    score: String,
    /// What the search lowers: the paper's divergence from the dense model, or the perplexity on the text
    #[arg(long, default_value = "perplexity", value_parser = ["kl", "perplexity"])]
    fitness: String,
    /// The supernets that are built, each at half the spacing of the one before
    #[arg(long, default_value_t = 4)]
    iterations: usize,
    /// The generations that the evolutionary search runs in each supernet
    #[arg(long, default_value_t = 5)]
    generations: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Replace a model that is there already
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    threads: Threads,
}

/// A file's text, or evenly spaced passages of it if it is beyond the lab's limit.
fn read_passages(file: &Path) -> Result<String> {
    let text = read_prose(file, MAX_TEXT_BYTES)?;
    let length = text.chars().count();
    if length < MAX_TEXT_LENGTH {
        return Ok(with_line_break(text));
    }
    let passage_length = MAX_TEXT_LENGTH / PASSAGES - 1;
    eprintln!(
        "warning: Of {}, {PASSAGES} evenly spaced passages of {passage_length} characters are read.",
        file.display()
    );
    let mut passages = String::new();
    let mut characters = text.chars();
    for _ in 0..PASSAGES {
        passages.extend(characters.by_ref().take(passage_length).chain(['\n']));
        characters.nth(length / PASSAGES - passage_length - 1);
    }
    Ok(passages)
}

impl Arguments {
    fn inputs(&self) -> Vec<&Path> {
        [&self.text, &self.validate].into_iter().flatten().map(PathBuf::as_path).collect()
    }

    /// Without the numbers of windows, which depend on the model.
    fn spec(&self) -> Result<Value> {
        let mut spec = json!({
            "lab": tyr_pruner::LAB.id, "preset": "single", "checkpoint": self.model, "sparsity": self.sparsity,
            "score": self.score, "fitness": self.fitness,
            "iterations": self.iterations, "generations": self.generations, "seed": self.seed,
        });
        if let Some(file) = &self.text {
            spec["data"] = read_passages(file)?.into();
            spec["held_out"] = HELD_OUT.into();
        }
        if let Some(file) = &self.validate {
            spec["validation"] = read_passages(file)?.into();
        }
        crate::labs::prepare(&spec)?;
        Ok(spec)
    }

    fn calibration_windows(&self, architecture: &Architecture) -> Result<usize> {
        let window = architecture.window();
        let enough = (TOKENS_PER_INPUT * architecture.max_inner_width()).div_ceil(window);
        match self.calibration_tokens.map(|tokens| tokens.div_ceil(window)) {
            None => Ok(enough.clamp(MIN_CALIBRATION_WINDOWS, MAX_WINDOWS)),
            Some(windows @ 1..=MAX_WINDOWS) => Ok(windows),
            Some(_) => Err(Error::input(format!("--calibration-tokens is from 1 to {}.", MAX_WINDOWS * window))),
        }
    }

    /// Comes before any work, so that none is done in vain.
    fn check_folder(&self, journal: &FolderJournal) -> Result<()> {
        let folders = [self.out.clone(), self.out.join(COMPACT_FOLDER)];
        check_checkpoint_is_spared(&self.model, &folders)?;
        if !self.force && !journal.has_entries() && folders.iter().any(|folder| holds_checkpoint(folder)) {
            return Err(Error::input(format!(
                "{} holds a model already. Add --force to replace it.",
                self.out.display()
            )));
        }
        Ok(())
    }

    fn print_notices(&self, journal: &FolderJournal) {
        if journal.has_entries() {
            eprintln!(
                "An earlier run is unfinished. Its progress counts only if the model, texts and settings are the same."
            );
        }
        let compact = Path::new(&self.model).join(COMPACT_FOLDER);
        if holds_checkpoint(&compact) {
            let compact = compact.display();
            eprintln!(
                "warning: This model has zeros for what it has lost, which count as units. Prune {compact} instead."
            );
        }
    }

    fn save<N: AsRef<Path>>(&self, folder: &Path, files: &[(N, Vec<u8>)]) -> Result<()> {
        check_inputs_are_spared(&self.inputs(), folder, files)?;
        write_files(folder, files)
    }

    fn save_model(&self, folder: &Path, files: &[(&str, Vec<u8>)]) -> Result<()> {
        check_inputs_are_spared(&self.inputs(), folder, files)?;
        write_checkpoint(folder, files)
    }

    /// Runs the `spec`, and saves its model in both forms and its figures.
    fn prune(&self, host: &CommandHost, mut spec: Value) -> Result<Report> {
        let session = Session::default();
        let mut report = host.run(&session, &spec)?;
        self.save_model(&self.out.join(COMPACT_FOLDER), &std::mem::take(&mut report.files))?;
        spec["format"] = "transformers".into();
        // Only the export is not cached, so this run has no progress to show.
        let quiet_host = host.without_progress();
        self.save_model(&self.out, &quiet_host.run(&session, &spec)?.files)?;
        self.save(&self.out.join("figures"), &PictureOptions::default().files(&report)?)?;
        Ok(report)
    }
}

/// Names the flag at fault, in place of the spec's key.
fn with_flag(mut error: Error) -> Error {
    if let Error::Input(input) = &mut error {
        match input.path.as_str() {
            "data" => input.path = "--text".into(),
            "validation" => input.path = "--validate".into(),
            _ => {}
        }
    }
    error
}

pub fn run(arguments: &Arguments) -> Result<Value> {
    let mut spec = arguments.spec()?;
    let journal = FolderJournal::new(&arguments.out.join("progress"));
    arguments.check_folder(&journal)?;
    let dense = hub::files(&arguments.model, tyr_pruner::check_size)?;
    let windows = arguments.calibration_windows(&hub::architecture(&*dense)?)?;
    spec["calibration_windows"] = windows.into();
    spec["windows"] = windows.max(MIN_SEARCH_WINDOWS).into();
    make_folder(&arguments.out)?;
    arguments.print_notices(&journal);

    let estimate = Estimate::new();
    let on_progress = |fraction| estimate.show(fraction, journal.has_skipped.take());
    let host = CommandHost::new(arguments.threads, &on_progress).with_journal(Some(&journal));
    let report = arguments.prune(&host, spec).map_err(with_flag)?;
    estimate.finish();
    host.print_warnings(&report);

    let result = &report.to_json()["result"];
    let perplexities = perplexities(result);
    warn_of_baselines(&host, &perplexities);
    let mut settings = report.spec.clone();
    for (key, file) in [("data", &arguments.text), ("validation", &arguments.validate)] {
        settings[key] =
            file.as_deref().and_then(Path::file_name).map_or("sample".into(), |name| name.to_string_lossy()).into();
    }
    let mut summary = json!({
        "perplexity": perplexities,
        "models": {
            "dense": measure(&*dense, host.threads)?,
            "compact": measure(&arguments.out.join(COMPACT_FOLDER), host.threads)?,
            "transformers": measure(&arguments.out, host.threads)?,
        },
    });
    let printed = summary.clone();
    let blocks = result["removed"].as_array().into_iter().flat_map(|counts| counts.chunks(2));
    summary["removed"] = blocks.map(|block| json!({"heads": block[0], "neurons": block[1]})).collect();
    summary["settings"] = settings;
    arguments.save(&arguments.out, &[("pruning.json", format!("{summary:#}\n").into_bytes())])?;
    journal.clear();
    eprintln!(
        "Saved to {} for transformers, and in its folder “{COMPACT_FOLDER}” for Talweg.",
        arguments.out.display()
    );
    Ok(printed)
}
