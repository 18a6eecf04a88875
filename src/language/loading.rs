//! What the labs of language models share: the checkpoint, its text, and the prompt.

use crate::checkpoint::{self, SHIPPED};
use crate::model::{Architecture, Checkpoint, Sample};
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::files::Files;
use talweg_core::random::Stream;
use talweg_core::spec::{Choice, Kind, Param, Reader};
use talweg_lab::Host;
use talweg_lab::trials::Trials;

pub(crate) const LONGEST_PROMPT: usize = 1000;

/// A checkpoint, with text in its own tokens.
pub(crate) struct Loaded {
    pub checkpoint: Checkpoint,
    pub sample: Sample,
    /// Whose text that is, for a caption.
    pub source: &'static str,
    /// For the keys of the stages that depend on it.
    pub stamp: String,
}

pub(crate) fn read_checkpoint(reader: &mut Reader) -> Result<String> {
    let help = "The shipped model, or a GPT-2 checkpoint of your own: a folder, or what `openCheckpoint` returns.";
    let name = reader.text(Param::new("checkpoint", "Model", help).main(), SHIPPED, &|name| at_most(name, 4096))?;
    reader
        .offer_as("checkpoint", Kind::Checkpoint { options: Choice::list(&[(SHIPPED, "Ours, trained on Moby-Dick")]) });
    Ok(name)
}

pub(crate) fn at_most(text: &str, characters: usize) -> Result<String> {
    match text.chars().count() {
        count if count > characters => {
            Err(Error::input(format!("This may have {characters} characters, but has {count}.")))
        }
        _ => Ok(text.replace("\r\n", "\n")),
    }
}

pub(crate) fn no_longer_than(most: usize) -> impl Fn(Vec<f64>) -> Result<Vec<f64>> {
    move |list| {
        if list.len() <= most { Ok(list) } else { Err(Error::input(format!("This list may have {most} numbers."))) }
    }
}

pub(crate) fn read_prompt(reader: &mut Reader) -> Result<String> {
    let param = Param::new("prompt", "Prompt", "The text that the model continues.").main();
    let prompt = reader.text(param, "Call me Ishmael. Some years ago", &|text| at_most(text, LONGEST_PROMPT))?;
    reader.offer_as("prompt", Kind::Prose);
    Ok(prompt)
}

/// So many of the `windows`, in a random order.
pub(crate) fn drawn(windows: &[Vec<usize>], count: usize, purpose: &str, seed: u64) -> Vec<Vec<usize>> {
    let order = Stream::new(seed, purpose, &[]).shuffled(windows.len());
    order.into_iter().take(count).map(|index| windows[index].clone()).collect()
}

impl Loaded {
    /// `check` may refuse the model before its weights are read.
    pub(crate) async fn open(
        trials: &Trials<'_>,
        name: &str,
        check: fn(&Architecture) -> Result<()>,
    ) -> Result<Arc<Self>> {
        let host = trials.runner.host;
        let at_fault = |error: Error| error.at("checkpoint");
        let files = files_of(host, name).map_err(at_fault)?;
        let stamp = format!("{name}{}", files.stamp());
        let load = async {
            check(&checkpoint::architecture(&*files).await?)?;
            let checkpoint = checkpoint::read(trials, &*files).await?;
            let (sample, source) = match &checkpoint.sample {
                Some(own) => (
                    own.clone(),
                    if name == SHIPPED { "the held-out end of Moby-Dick" } else { "the model's own held-out text" },
                ),
                None => {
                    let Checkpoint { sample, tokenizer, .. } =
                        checkpoint::read(trials, &*files_of(host, SHIPPED)?).await?;
                    (sample.unwrap_or_default().translated(&tokenizer, &checkpoint), "Moby-Dick")
                }
            };
            if sample.training.is_empty() || sample.validation.is_empty() {
                return Err(Error::input("Its tokenizer cannot spell English, so there is no text to measure it on."));
            }
            Ok(Self { checkpoint, sample, source, stamp: stamp.clone() })
        };
        trials.runner.stage_by_key("checkpoint", stamp.clone(), load).await.map_err(at_fault)
    }

    /// GPT-2 has no token for a text's start, so an empty prompt is a new line.
    pub(crate) fn prompt(&self, text: &str) -> Vec<usize> {
        let encoded = [text, "\n"].map(|text| self.checkpoint.tokenizer.encode(text));
        encoded.into_iter().find(|tokens| !tokens.is_empty()).unwrap_or(vec![0])
    }
}

/// The host's files of that name, or else the stored ones.
pub(crate) fn files_of(host: &dyn Host, name: &str) -> Result<Box<dyn Files>> {
    host.files(name).map_or_else(|| checkpoint::stored(name), Ok)
}
