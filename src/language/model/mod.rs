//! A language model: GPT-2 with a byte-level BPE tokenizer, as it is trained, read and sampled.

mod merges;
mod model;
mod pieces;
pub mod sampling;
mod sublayer;
mod texts;
mod tokenizer;
#[cfg(not(target_arch = "wasm32"))]
pub mod training;

pub use model::{Architecture, Model, Prediction};
pub use pieces::pieces;
pub use sublayer::{Memory, Sublayer, Unit};
pub use texts::{READ_AT_ONCE, Texts};
pub use tokenizer::Tokenizer;

/// The tokens in a window of a [`Sample`], unless the model's context is shorter.
pub const WINDOW: usize = 128;

/// Windows of text that a model was trained on, and of text that it never saw.
#[derive(Clone, Debug, Default, PartialEq)]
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
    pub fn translated(&self, from: &Tokenizer, to: &Checkpoint) -> Self {
        let translate = |windows: &[Vec<usize>]| {
            let tokens = to.tokenizer.encode(&from.decode(&windows.concat()));
            tokens.chunks_exact(to.model.window()).map(<[usize]>::to_vec).collect()
        };
        Self { training: translate(&self.training), validation: translate(&self.validation) }
    }
}

/// At most `count` of the items, evenly spread.
pub fn spread<T: Clone>(items: &[T], count: usize) -> Vec<T> {
    let count = count.min(items.len());
    (0..count).map(|index| items[index * items.len() / count].clone()).collect()
}
