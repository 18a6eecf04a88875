//! Green-list watermarks, and Learning to Watermark (Wang et al., 2025), in which a network selects the tokens to mark.

mod encoder;
pub mod losses;
mod marking;
mod selector;
pub mod training;

pub use encoder::Encoder;
pub use marking::{Gate, Marked, Passage, Scheme, Step, threshold};
pub use selector::Selector;

use talweg_core::random::Stream;

/// A text with a z-score above this is flagged.
pub const FLAG: f64 = 4.0;

/// Green lists, drawn from a key.
#[derive(Clone, Copy, Debug)]
pub struct Lists {
    pub key: u64,
    pub vocabulary: usize,
    /// The green tokens in each list.
    pub size: usize,
    /// Whether the token before has a say, or one list serves everywhere.
    pub follow_tokens: bool,
}

impl Lists {
    pub fn new(key: u64, gamma: f64, vocabulary: usize, follow_tokens: bool) -> Self {
        Self { key, vocabulary, size: ((gamma * vocabulary as f64) as usize).clamp(1, vocabulary - 1), follow_tokens }
    }

    pub fn gamma(&self) -> f64 {
        self.size as f64 / self.vocabulary as f64
    }

    /// For each token, whether it is green after the `previous` one. Marked texts rely on this, so it must never change.
    pub fn green(&self, previous: usize) -> Vec<bool> {
        let mut stream = Stream::new(self.key, "green", &[previous][..usize::from(self.follow_tokens)]);
        // Floyd's way of drawing a subset.
        let mut green = vec![false; self.vocabulary];
        for last in self.vocabulary - self.size..self.vocabulary {
            let drawn = stream.below(last + 1);
            let fresh = if green[drawn] { last } else { drawn };
            green[fresh] = true;
        }
        green
    }
}

/// Of so many `green` tokens among those `selected`. Without any there is no evidence.
pub fn z_score(green: f64, selected: f64, gamma: f64) -> f64 {
    if selected > 0.0 { (green - gamma * selected) / (selected * gamma * (1.0 - gamma)).sqrt() } else { 0.0 }
}
