//! Green-list watermarks, and Learning to Watermark (Wang et al., 2025), in which a network selects the tokens to mark.

mod encoder;
pub mod losses;
mod marking;
mod selector;
mod tally;
pub mod training;

pub use encoder::{Encoder, mean_embedding};
pub use marking::{Bans, Gate, MarkedText, Passage, Scheme, Step, selection_threshold};
pub use selector::Selector;
pub use tally::{Tally, Z_THRESHOLD};

use serde::Serialize;
use talweg_core::random::Stream;

/// Green lists, drawn from a key.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct GreenLists {
    pub key: u64,
    pub vocabulary: usize,
    /// The green tokens in each list.
    pub size: usize,
    /// Whether the list depends on the previous token. Otherwise one list serves everywhere.
    pub is_contextual: bool,
}

impl GreenLists {
    pub fn new(key: u64, gamma: f64, vocabulary: usize, is_contextual: bool) -> Self {
        let size = ((gamma * vocabulary as f64) as usize).clamp(1, vocabulary - 1);
        Self { key, vocabulary, size, is_contextual }
    }

    pub fn gamma(&self) -> f64 {
        self.size as f64 / self.vocabulary as f64
    }

    /// For each token, whether it is green after the `previous` one. Marked texts rely on this, so it must never change.
    pub fn green(&self, previous: usize) -> Vec<bool> {
        let context: &[usize] = if self.is_contextual { &[previous] } else { &[] };
        let mut stream = Stream::new(self.key, "green", context);

        // Floyd's algorithm for a random subset.
        let mut green = vec![false; self.vocabulary];
        for last in self.vocabulary - self.size..self.vocabulary {
            let drawn = stream.below(last + 1);
            let fresh = if green[drawn] { last } else { drawn };
            green[fresh] = true;
        }
        green
    }
}
