//! A language model of GPT-2's or Llama's family with its tokenizer, as it is trained, read and sampled.

mod architecture;
mod attention;
mod block;
mod evaluation;
#[cfg(not(target_arch = "wasm32"))]
mod merges;
mod network;
mod precision;
pub mod sampling;
mod sequences;
mod sublayer;
mod tokenizer;
#[cfg(not(target_arch = "wasm32"))]
pub mod training;

pub use architecture::{Architecture, Biases, Family, Parameter, Role, Shape, rotary_frequencies};
pub use attention::KvCache;
pub use block::{Heads, Neurons, Normalization, Units};
pub use evaluation::{Evaluation, Prediction};
pub use network::Model;
pub use precision::Precision;
pub(crate) use sequences::PREFILL_CHUNK;
pub use sequences::Sequences;
pub use sublayer::{Norm, Sublayer};
pub use tokenizer::Tokenizer;

use talweg_core::error::Result;

/// The tokens in a window of a [`Sample`], unless the model's context is shorter.
const WINDOW: usize = 128;

/// Windows of text that a model was trained on, and of text that it never saw.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub training: Vec<Vec<usize>>,
    pub validation: Vec<Vec<usize>>,
}

#[derive(Clone)]
pub struct Checkpoint {
    pub model: Model,
    pub tokenizer: Tokenizer,
    pub sample: Option<Sample>,
    /// The whole of `config.json`, which has settings that only other programs read.
    pub config: serde_json::Value,
    /// Further files for those programs, such as the chat template.
    pub other_files: Vec<(&'static str, Vec<u8>)>,
}

impl Checkpoint {
    /// The tokens of text in a window, which begins like any text.
    pub fn window_text_length(&self) -> usize {
        self.model.window() - self.tokenizer.prefix.len()
    }

    /// Consecutive windows. What is left over is dropped.
    pub fn windows(&self, tokens: &[usize]) -> Vec<Vec<usize>> {
        tokens.chunks_exact(self.window_text_length()).map(|text| self.tokenizer.with_prefix(text)).collect()
    }
}

impl Sample {
    /// The same text in the tokens of another model.
    pub(crate) fn retokenized(&self, from: &Tokenizer, to: &Checkpoint) -> Result<Self> {
        let retokenize = |windows: &[Vec<usize>]| {
            let tokens = to.tokenizer.encode(&from.decode(&windows.concat()));
            tokens.map(|tokens| to.windows(&tokens))
        };
        Ok(Self { training: retokenize(&self.training)?, validation: retokenize(&self.validation)? })
    }
}

/// At most `count` of the items, evenly spaced.
pub(crate) fn evenly_spaced<T: Clone>(items: &[T], count: usize) -> Vec<T> {
    let count = count.min(items.len());
    (0..count).map(|index| items[index * items.len() / count].clone()).collect()
}
