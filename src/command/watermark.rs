//! `talweg mark` and `talweg detect`: writing watermarked text, and testing a text for the mark.

use crate::command::files::{read_prose, read_text};
use crate::command::host::{CommandHost, Threads};
use crate::command::parse_number;
use crate::command::progress::Estimate;
use crate::{Error, Result, Session};
use clap::Args;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use talweg_core::spec::Range;
use talweg_language::checkpoint::{SHIPPED, is_hub_name};
use talweg_language::learning_to_watermark::saved::{self, SavedSelector};
use talweg_language::learning_to_watermark::{LAB, MAX_TEXT_LENGTH};

/// The detector has a lower limit of its own.
const MAX_TEXT_BYTES: u64 = 1 << 20;
/// As in the authors' code. Without it, a small model can fall into a loop of line breaks that carry no mark.
const NO_REPEAT: usize = 8;

fn parse_key(text: &str) -> Result<u64, String> {
    let key = text.trim().parse().ok().filter(|&key: &u64| Range::SEED.contains(key as f64));
    key.ok_or_else(|| "expected a whole number of up to 15 digits".into())
}

/// What the writer and the detector must share.
#[derive(Args)]
struct Scheme {
    /// The selector, which chooses the tokens to mark. `mark` trains and saves one if there is no such file
    #[arg(long, value_name = "FILE")]
    selector: PathBuf,
    /// The secret: a whole number, which the command saves nowhere
    #[arg(long, value_parser = parse_key, allow_hyphen_values = true)]
    key: u64,
    /// A folder with a GPT-2 or Llama checkpoint, a name on the Hugging Face Hub, or moby-dick. The default is the selector's model
    #[arg(long, value_name = "MODEL")]
    checkpoint: Option<String>,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Args)]
pub struct MarkArguments {
    /// The text that the model continues
    prompt: String,
    #[command(flatten)]
    scheme: Scheme,
    /// The tokens to write
    #[arg(long, default_value_t = 128)]
    tokens: usize,
    /// What is added to the green tokens' logits
    #[arg(long, default_value_t = 3.0, value_parser = parse_number)]
    delta: f64,
    /// Another seed gives another text
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Args)]
pub struct DetectArguments {
    /// A text file, or - for standard input
    text: PathBuf,
    #[command(flatten)]
    scheme: Scheme,
    /// What the text was written after, if that is known. It is not scored, even if the file begins with it
    #[arg(long, default_value = "", hide_default_value = true)]
    prompt: String,
}

impl Scheme {
    /// A spec that writes one token and compares nothing.
    fn spec(&self, checkpoint: &str) -> Value {
        json!({"lab": LAB.id, "preset": "paragraph", "checkpoint": checkpoint, "key": self.key, "tokens": 1})
    }

    fn spec_with_selector(&self) -> Result<Value> {
        let text = read_text(&self.selector, saved::MAX_BYTES as u64)?;
        let saved = SavedSelector::parse(&text)
            .map_err(|error| Error::input(format!("{}: {error}", self.selector.display())))?;
        let name = &saved.checkpoint;
        if self.checkpoint.is_none() && name != SHIPPED && !is_hub_name(name) && !Path::new(name).is_dir() {
            return Err(Error::input(format!(
                "The selector was trained for “{name:.200}”, which is no folder here. Name that model with --checkpoint."
            )));
        }
        let mut spec = self.spec(self.checkpoint.as_ref().unwrap_or(&saved.checkpoint));
        spec["selector"] = text.into();
        Ok(spec)
    }

    fn train(&self, session: &Session, checkpoint: &str) -> Result<()> {
        let path = self.selector.display();
        if self.selector.parent().is_some_and(|folder| folder != Path::new("") && !folder.is_dir()) {
            return Err(Error::input(format!("The folder of {path} does not exist.")));
        }
        eprintln!("Training a selector for {path}, which happens once.");
        let estimate = Estimate::new();
        let on_progress = |fraction| estimate.show(fraction, false);
        let report = CommandHost::new(self.threads, &on_progress).run(session, &self.spec(checkpoint))?;
        std::fs::write(&self.selector, &report.files[0].1)
            .map_err(|error| Error::input(format!("Cannot write {path}: {error}.")))
    }

    fn run(&self, session: &Session, spec: &Value) -> Result<Value> {
        let host = CommandHost::new(self.threads, &|_| ());
        let report = host.run(session, spec)?;
        host.print_warnings(&report);
        Ok(report.to_json()["result"].take())
    }
}

impl MarkArguments {
    fn with_settings(&self, mut spec: Value) -> Value {
        spec["prompt"] = self.prompt.as_str().into();
        spec["tokens"] = self.tokens.into();
        spec["delta"] = self.delta.into();
        spec["seed"] = self.seed.into();
        spec["no_repeat"] = NO_REPEAT.into();
        spec
    }
}

/// The prompt and its marked continuation.
pub fn mark(arguments: &MarkArguments) -> Result<String> {
    let scheme = &arguments.scheme;
    let session = Session::default();
    if !scheme.selector.exists() {
        let Some(checkpoint) = &scheme.checkpoint else {
            let path = scheme.selector.display();
            return Err(Error::input(format!(
                "There is no selector {path} yet. Name a model with --checkpoint to train one."
            )));
        };
        crate::labs::prepare(&arguments.with_settings(scheme.spec(checkpoint)))?;
        scheme.train(&session, checkpoint)?;
    }

    let result = scheme.run(&session, &arguments.with_settings(scheme.spec_with_selector()?))?;
    let number = |value: &Value| value.as_f64().unwrap_or_default();
    let paragraph = &result["paragraph"];
    let marked = number(&paragraph["selected"]) + number(&paragraph["repeated"]);
    eprintln!(
        "{marked} of the {} tokens are marked, and z = {:.1}.",
        arguments.tokens,
        number(&result["detector"]["z"])
    );
    if result["detector"]["flagged"] != true {
        eprintln!("warning: The detector will not flag this text. Raise --tokens or --delta.");
    }
    Ok(format!("{}{}", arguments.prompt, paragraph["text"].as_str().unwrap_or_default()))
}

pub fn detect(DetectArguments { text: file, scheme, prompt }: &DetectArguments) -> Result<Value> {
    let mut spec = scheme.spec_with_selector()?;
    let text = read_prose(file, MAX_TEXT_BYTES)?;
    let text = text.strip_prefix(prompt.as_str()).unwrap_or(&text).trim_end();
    // The lab would test its own paragraph in place of an empty text.
    if text.is_empty() {
        return Err(Error::input(format!("{} holds nothing but the prompt.", file.display())));
    }
    if text.chars().count() > MAX_TEXT_LENGTH {
        let file = file.display();
        return Err(Error::input(format!(
            "{file} has over {MAX_TEXT_LENGTH} characters. Test it in parts, which also finds a mark that is only in one."
        )));
    }
    spec["prompt"] = prompt.as_str().into();
    spec["text"] = text.into();

    let detector = &scheme.run(&Session::default(), &spec)?["detector"];
    if detector["false_alarm_rate"] == 0.0 {
        eprintln!("warning: The text is too short to be flagged, even if it is marked.");
    }
    let keys = ["flagged", "z", "p", "false_alarm_rate", "selected", "green", "repeated"];
    let mut verdict = Value::from_iter(keys.map(|key| (key, detector[key].clone())));
    verdict["tokens"] = detector["tokens"].as_array().map_or(0, Vec::len).into();
    Ok(verdict)
}
