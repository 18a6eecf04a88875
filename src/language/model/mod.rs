//! A language model: GPT-2 with a byte-level BPE tokenizer, as it is trained, read and sampled.

mod attention;
mod gpt2;
mod merges;
mod pieces;
pub mod sampling;
mod sequences;
mod sublayer;
mod tokenizer;
#[cfg(not(target_arch = "wasm32"))]
pub mod training;

pub use attention::KvCache;
pub use gpt2::{Architecture, Evaluation, Model, Prediction};
pub use pieces::pieces;
pub(crate) use sequences::PREFILL_CHUNK;
pub use sequences::Sequences;
pub use sublayer::{Sublayer, Unit};
pub use tokenizer::Tokenizer;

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
}

impl Sample {
    /// The same text in the tokens of another model.
    pub(crate) fn retokenized(&self, from: &Tokenizer, to: &Checkpoint) -> Self {
        let retokenize = |windows: &[Vec<usize>]| {
            let tokens = to.tokenizer.encode(&from.decode(&windows.concat()));
            tokens.chunks_exact(to.model.window()).map(<[usize]>::to_vec).collect()
        };
        Self { training: retokenize(&self.training), validation: retokenize(&self.validation) }
    }
}

/// At most `count` of the items, evenly spaced.
pub(crate) fn evenly_spaced<T: Clone>(items: &[T], count: usize) -> Vec<T> {
    let count = count.min(items.len());
    (0..count).map(|index| items[index * items.len() / count].clone()).collect()
}
