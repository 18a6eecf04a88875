//! What the labs of language models share: the checkpoint, its sample of text, and the prompt.

use crate::checkpoint::{self, SHIPPED};
use crate::model::{Architecture, Checkpoint, Model, Sample, Tokenizer};
use serde::Serialize;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;
use talweg_core::error::{Error, Result};
use talweg_core::files::Files;
use talweg_core::random::Stream;
use talweg_core::spec::{Choice, Kind, Param, Reader};
use talweg_lab::{Host, Runner, Stage, Staged};

const MAX_NAME_LENGTH: usize = 4096;
const MAX_PROMPT_LENGTH: usize = 1000;

pub(crate) fn read_checkpoint(reader: &mut Reader) -> Result<String> {
    let help = "The shipped model, or a GPT-2 or Llama of your own: a folder, what `openCheckpoint` returns, or for the command a name on the Hugging Face Hub.";
    let param = Param::new("checkpoint", "Model", help).main();
    let name = reader.text(param, SHIPPED, &|name| checked_text(name, MAX_NAME_LENGTH))?;

    let options = Choice::list(&[(SHIPPED, "Ours, trained on Moby-Dick")]);
    reader.offer_as("checkpoint", Kind::Checkpoint { options });
    Ok(name)
}

pub(crate) fn read_prompt(reader: &mut Reader) -> Result<String> {
    let param = Param::new("prompt", "Prompt", "The text that the model continues.").main();
    let prompt =
        reader.text(param, "Call me Ishmael. Some years ago", &|text| checked_text(text, MAX_PROMPT_LENGTH))?;
    reader.offer_as("prompt", Kind::Prose);
    Ok(prompt)
}

pub fn with_unix_line_endings(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The text with Unix line endings, unless it has more than `max_length` characters.
pub(crate) fn checked_text(text: &str, max_length: usize) -> Result<String> {
    let text = with_unix_line_endings(text);
    let length = text.chars().count();
    if length > max_length {
        return Err(Error::input(format!("This may have at most {max_length} characters, but has {length}.")));
    }
    Ok(text)
}

pub(crate) fn checked_list(list: Vec<f64>, max_length: usize) -> Result<Vec<f64>> {
    if list.len() > max_length {
        return Err(Error::input(format!("This list may have {max_length} numbers.")));
    }
    Ok(list)
}

/// Draws up to `count` of the windows, without replacement.
pub(crate) fn draw_windows(windows: &[Vec<usize>], count: usize, purpose: &str, seed: u64) -> Vec<Vec<usize>> {
    let order = Stream::new(seed, purpose, &[]).shuffled(windows.len());
    order.into_iter().take(count).map(|index| windows[index].clone()).collect()
}

/// A checkpoint, with a sample of text in its own tokens.
pub(crate) struct LoadedModel {
    pub checkpoint: Checkpoint,
    /// Neither part is empty.
    pub sample: Sample,
    /// Where the sample comes from, for a caption.
    pub source: &'static str,
    model_hash: OnceLock<u64>,
}

/// Refuses a model that a lab cannot use, before its weights are read.
type ArchitectureCheck = fn(&Architecture) -> Result<()>;

impl LoadedModel {
    pub async fn open(runner: &Runner<'_>, name: &str, check: ArchitectureCheck) -> Result<Staged<Self>> {
        let locate = |error: Error| error.at("checkpoint");
        let files = find_files(runner.host, name).map_err(locate)?;
        let stage = LoadModel { name, stamp: files.stamp(), threads: runner.host.threads(), files: &*files, check };
        runner.stage("checkpoint", stage).await.map_err(locate)
    }

    pub fn model(&self) -> &Model {
        &self.checkpoint.model
    }

    pub fn tokenizer(&self) -> &Tokenizer {
        &self.checkpoint.tokenizer
    }

    /// Of its settings and all its weights.
    pub fn model_hash(&self) -> u64 {
        *self.model_hash.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            (self.checkpoint.config.to_string(), self.model().precision).hash(&mut hasher);
            for parameter in self.model().parameters() {
                Vec::from_iter(parameter.into_iter().map(f32::to_bits)).hash(&mut hasher);
            }
            hasher.finish()
        })
    }

    /// Never empty. A model without a token for a text's start gets a line break for an empty prompt.
    pub fn encode_prompt(&self, text: &str) -> Result<Vec<usize>> {
        let tokenizer = self.tokenizer();
        for text in [text, "\n"] {
            let tokens = tokenizer.with_prefix(&tokenizer.encode(text)?);
            if !tokens.is_empty() {
                return Ok(tokens);
            }
        }
        Ok(vec![0])
    }
}

/// The host's files of that name, or else the stored ones.
fn find_files(host: &dyn Host, name: &str) -> Result<Box<dyn Files>> {
    match host.files(name) {
        Some(files) => Ok(files),
        None => checkpoint::stored(name),
    }
}

#[derive(Serialize)]
struct LoadModel<'a> {
    name: &'a str,
    stamp: String,
    threads: usize,
    /// `name` and `stamp` identify them.
    #[serde(skip)]
    files: &'a dyn Files,
    /// It follows from the lab, and a session caches the stages of one lab only.
    #[serde(skip)]
    check: ArchitectureCheck,
}

impl Stage for LoadModel<'_> {
    type Output = LoadedModel;

    async fn compute(&self, runner: &Runner<'_>) -> Result<LoadedModel> {
        let (_, architecture) = checkpoint::read_config(self.files).await?;
        (self.check)(&architecture)?;
        let mut checkpoint = checkpoint::read(runner, self.files).await?;
        checkpoint.model = checkpoint.model.with_threads(self.threads);

        let (sample, source) = match &checkpoint.sample {
            Some(sample) if self.name == SHIPPED => (sample.clone(), "the held-out end of Moby-Dick"),
            Some(sample) => (sample.clone(), "the model's own held-out text"),
            None => (shipped_sample_for(runner, &checkpoint).await?, "Moby-Dick"),
        };
        if sample.training.is_empty() || sample.validation.is_empty() {
            return Err(Error::input("Its tokenizer cannot spell English, so there is no text to measure it on."));
        }
        Ok(LoadedModel { checkpoint, sample, source, model_hash: OnceLock::new() })
    }
}

/// The shipped model's sample, in the tokens of `target`.
async fn shipped_sample_for(runner: &Runner<'_>, target: &Checkpoint) -> Result<Sample> {
    let files = find_files(runner.host, SHIPPED)?;
    let shipped = checkpoint::read(runner, &*files).await?;
    let sample = shipped.sample.ok_or_else(|| Error::Internal("The shipped model has no sample of text.".into()))?;
    sample.retokenized(&shipped.tokenizer, target)
}
