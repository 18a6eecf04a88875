//! Token sequences of one length that grow side by side, with their key/value caches.

use super::{KvCache, Model, Prediction, Units};
use talweg_core::error::Result;
use talweg_core::executor::Executor;

/// The tokens that a large model reads before a run can pause or end.
pub const PREFILL_CHUNK: usize = 48;

pub struct Sequences {
    model: Model,
    pub tokens: Vec<Vec<usize>>,
    /// A full context drops its older half, so this depends on nothing but the length.
    context_start: usize,
    caches: Vec<Vec<KvCache>>,
    /// The last residual stream of each sequence's last token.
    last_residuals: Vec<f32>,
}

impl Sequences {
    /// The `prompts` are not empty, and equally long.
    pub fn new(model: &Model, prompts: &[impl AsRef<[usize]>]) -> Self {
        let caches = vec![vec![KvCache::default(); prompts.len()]; model.sublayers.len()];
        let mut sequences = Self {
            model: model.clone(),
            tokens: vec![vec![]; prompts.len()],
            context_start: 0,
            caches,
            last_residuals: vec![],
        };
        sequences.extend(prompts);
        sequences
    }

    /// [`new`](Self::new) in chunks, for prompts that may be long.
    pub async fn prefill(executor: &dyn Executor, model: &Model, prompts: &[impl AsRef<[usize]>]) -> Result<Self> {
        let chunk = |index: usize| {
            Vec::from_iter(prompts.iter().filter_map(|prompt| prompt.as_ref().chunks(PREFILL_CHUNK).nth(index)))
        };
        let mut sequences = Self::new(model, &chunk(0));
        for more in (1..).map(chunk).take_while(|more| !more.is_empty()) {
            executor.checkpoint().await?;
            sequences.extend(&more);
        }
        Ok(sequences)
    }

    /// Appends a copy of every sequence.
    pub(crate) fn duplicate(&mut self) {
        self.tokens.extend_from_within(..);
        self.last_residuals.extend_from_within(..);
        for caches in &mut self.caches {
            caches.extend_from_within(..);
        }
    }

    /// About the bytes of the caches of one sequence of that `length`. Their lists double as they grow.
    pub(crate) fn cache_bytes(model: &Model, length: usize) -> usize {
        let capacity = length.min(model.positions()).max(super::WINDOW).next_power_of_two();
        let key_width = |units: &Units| if let Units::Heads(heads) = units { heads.key_width() } else { 0 };
        let key_widths = model.sublayers.iter().map(|sublayer| key_width(&sublayer.units));
        let bytes = key_widths.map(|width| width.saturating_mul(2 * size_of::<f32>() * capacity));
        bytes.fold(1, usize::saturating_add)
    }

    /// Takes the tokens `from..to` of each sequence through the model.
    fn feed(&mut self, from: usize, to: usize) -> Vec<f32> {
        let embed = |tokens: &Vec<usize>| self.model.embed(&tokens[from..to], from - self.context_start);
        let mut x = self.tokens.iter().map(embed).collect::<Vec<_>>().concat();
        self.model.advance(&mut x, &mut self.caches);
        x
    }

    /// Adds equally many tokens to each sequence, and returns each sequence's last residual stream at those.
    pub fn extend(&mut self, more: &[impl AsRef<[usize]>]) -> Vec<Vec<f32>> {
        let mut done = self.tokens[0].len();
        let positions = self.model.positions();
        let width = self.model.width();
        for (tokens, more) in self.tokens.iter_mut().zip(more) {
            tokens.extend(more.as_ref());
        }

        let mut residuals = vec![vec![]; more.len()];
        while done < self.tokens[0].len() {
            if done - self.context_start == positions {
                self.context_start += positions / 2;
                for caches in &mut self.caches {
                    caches.fill(KvCache::default());
                }
                self.feed(self.context_start, done);
            }
            let end = self.tokens[0].len().min(self.context_start + positions);
            let x = self.feed(done, end);
            for (residual, rows) in residuals.iter_mut().zip(x.chunks((end - done) * width)) {
                residual.extend(rows);
            }
            done = end;
        }
        self.last_residuals =
            residuals.iter().flat_map(|rows: &Vec<f32>| &rows[rows.len() - width..]).copied().collect();
        residuals
    }

    /// Adds one token to each sequence.
    pub fn push(&mut self, tokens: &[usize]) {
        self.extend(&Vec::from_iter(tokens.chunks(1)));
    }

    /// The distribution of each sequence's next token.
    pub fn predictions(&self) -> Vec<Prediction> {
        self.model.predictions(&self.last_residuals)
    }
}
