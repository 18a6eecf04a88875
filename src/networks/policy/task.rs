//! The prompts, their right answers, and how a network reads them.

use serde::{Deserialize, Serialize};
use talweg_core::random::Stream;
use talweg_core::scalar::ranking;

/// The size of the vocabulary.
pub const TOKENS: usize = 8;
pub const LENGTH: usize = 4;
/// The number of different prompts, and of different responses.
pub const SEQUENCES: usize = TOKENS.pow(LENGTH as u32);
/// One-hot codes of each token of the prompt and the response, and of how many are written.
pub(super) const INPUTS: usize = 2 * LENGTH * TOKENS + LENGTH + 1;

/// A prompt or a response.
pub type Sequence = [usize; LENGTH];

/// The digits of `index` in base 8.
pub fn sequence_at(index: usize) -> Sequence {
    std::array::from_fn(|position| index / TOKENS.pow((LENGTH - 1 - position) as u32) % TOKENS)
}

pub fn index_of(sequence: Sequence) -> usize {
    sequence.iter().fold(0, |index, token| index * TOKENS + token)
}

pub(crate) fn is_held_out(prompt: Sequence) -> bool {
    index_of(prompt) % 17 == 5
}

pub fn held_out_prompts() -> Vec<Sequence> {
    (0..SEQUENCES).map(sequence_at).filter(|&prompt| is_held_out(prompt)).collect()
}

pub(crate) fn training_prompts(count: usize, stream: &mut Stream) -> Vec<Sequence> {
    let prompts = std::iter::repeat_with(|| sequence_at(stream.below(SEQUENCES)));
    prompts.filter(|&prompt| !is_held_out(prompt)).take(count).collect()
}

/// Replaces each token by a random one with this `probability`.
pub(crate) fn corrupt(sequence: Sequence, probability: f64, stream: &mut Stream) -> Sequence {
    sequence.map(|token| if stream.uniform() < probability { stream.below(TOKENS) } else { token })
}

/// The number of positions at which two sequences agree.
pub(crate) fn matching_tokens(a: Sequence, b: Sequence) -> f64 {
    a.into_iter().zip(b).filter(|(a, b)| a == b).count() as f64
}

/// What the right answer to a prompt is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum SequenceTask {
    Sort,
    Reverse,
    Copy,
}

impl SequenceTask {
    pub fn answer(self, prompt: Sequence) -> Sequence {
        match self {
            Self::Sort => {
                let order = ranking(&prompt.map(|token| token as f64));
                std::array::from_fn(|position| prompt[order[position]])
            }
            Self::Reverse => std::array::from_fn(|position| prompt[LENGTH - 1 - position]),
            Self::Copy => prompt,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Episode {
    pub prompt: Sequence,
    pub response: Sequence,
}

impl Episode {
    /// What a network reads once `t` tokens of the response are written.
    pub(crate) fn input(&self, t: usize) -> [f64; INPUTS] {
        let mut input = [0.0; INPUTS];
        for (position, token) in self.prompt.iter().chain(&self.response[..t]).enumerate() {
            input[TOKENS * position + token] = 1.0;
        }
        input[2 * LENGTH * TOKENS + t] = 1.0;
        input
    }
}

/// A row of inputs before each token of each response.
pub(crate) fn token_inputs(episodes: &[Episode]) -> Vec<f64> {
    let rows: Vec<_> = episodes.iter().flat_map(|episode| (0..LENGTH).map(|t| episode.input(t))).collect();
    rows.into_flattened()
}
