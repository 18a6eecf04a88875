//! Estimates of the multiplications in each part of the pruning, from which its progress and the time left follow.

use super::{Criterion, Objective, SearchConfig};
use crate::model::Model;

/// A multiplication in the factorizations takes about as long as so many in a forward pass.
const DOUBLE_PRECISION: f64 = 3.0;

pub struct Costs {
    window: f64,
    /// For one token: through the dense blocks, through the output's embeddings, and into the Gram matrices.
    blocks: f64,
    logits: f64,
    grams: f64,
    /// The share of the blocks that is kept.
    kept: f64,
    /// For all sublayers: their inverses, and one level of each.
    inverses: f64,
    level: f64,
}

impl Costs {
    pub fn new(dense: &Model, sparsity: f64) -> Self {
        let width = dense.width() as f64;
        let kept = 1.0 - sparsity;
        let mut costs = Self {
            window: dense.window() as f64,
            blocks: 0.0,
            logits: dense.vocabulary() as f64 * width,
            grams: 0.0,
            kept,
            inverses: 0.0,
            level: 0.0,
        };
        for sublayer in &dense.sublayers {
            let n = sublayer.down.inputs() as f64;
            let removed = sparsity * n;
            let left = kept * n;
            let elimination = removed * removed * n / 2.0 + removed * (n - removed / 2.0) * width;
            let refit = left * left * (left / 6.0 + width);
            costs.blocks += width * (sublayer.up.outputs() as f64 + n);
            costs.grams += n * n / 2.0;
            costs.inverses += DOUBLE_PRECISION * n * n * (n / 2.0 + width);
            costs.level += DOUBLE_PRECISION * (elimination + refit);
        }
        costs
    }

    /// Of a pruned model's predictions on so many `windows`.
    pub fn evaluation(&self, windows: usize) -> f64 {
        windows as f64 * self.window * (self.kept * self.blocks + self.logits)
    }

    /// Of what the search needs from the dense model on so many `windows`.
    pub fn examples(&self, objective: Objective, windows: usize) -> f64 {
        let products_with_embeddings = if objective == Objective::Divergence { 2.0 } else { 1.0 };
        windows as f64 * self.window * (self.blocks + products_with_embeddings * self.logits)
    }

    /// Of a supernet that is calibrated on so many `windows`, with so many `levels` of each sublayer.
    pub fn supernet(&self, criterion: Criterion, windows: usize, levels: usize) -> f64 {
        if !criterion.needs_calibration() {
            return 0.0;
        }
        let calibration = windows as f64 * self.window * (1.6 * self.blocks + self.grams);
        calibration + self.inverses + levels as f64 * self.level
    }

    /// Of one generation of a search that has so many `windows`.
    pub fn generation(&self, search: &SearchConfig, windows: usize) -> f64 {
        let [first, second, _] = search.survivor_counts();
        let stages = [search.offspring, first, second + 1].into_iter().zip(search.tokens);
        let batch = |tokens: usize| tokens.div_ceil(self.window as usize).min(windows);
        // Candidates share their first sublayers, and a survivor meets some windows again.
        0.85 * self.evaluation(stages.map(|(candidates, tokens)| candidates * batch(tokens)).sum())
    }
}
