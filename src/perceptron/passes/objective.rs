//! A network's loss on some examples, as a function of its weights.

use super::batch::Batch;
use super::loss::hits;
use super::{Pass, Tangent};
use crate::simd::{Matrix, Real};
use crate::{Examples, Network, Score};

/// The most examples of one pass, so that its matrices stay in a cache. An odd multiple of 16 spreads rows over it.
const MAX_BATCH: usize = 9 * 16;

/// It keeps its examples in the network's precision, and its memory from one call to the next.
pub trait Objective {
    /// Takes these `rows` of `examples` in place of those that it had.
    fn select(&mut self, examples: &Examples, rows: &[usize]);

    fn loss(&mut self, weights: &[f64]) -> f64;

    fn score(&mut self, weights: &[f64]) -> Score;

    fn loss_and_gradient(&mut self, weights: &[f64]) -> (f64, Vec<f64>);

    /// The Hessian at `weights` times `direction`. It is exact, but for rounding.
    fn hessian_product(&mut self, weights: &[f64], direction: &[f64]) -> Vec<f64>;
}

struct MeanLoss<T> {
    pass: Pass<T>,
    batches: Vec<Batch<T>>,
    count: usize,
}

/// Without examples so far.
pub(crate) fn objective<T: Real>(network: &Network) -> Box<dyn Objective> {
    Box::new(MeanLoss::<T> { pass: Pass::new(network), batches: vec![], count: 0 })
}

impl<T: Real> MeanLoss<T> {
    /// The loss. `visit` comes after each batch's forward pass, when the last layer has its δ.
    fn forward(&mut self, weights: &[f64], visit: &mut dyn FnMut(&mut Pass<T>, &Batch<T>)) -> f64 {
        let pass = &mut self.pass;
        pass.set_weights(weights);
        let last = pass.last();
        let mut loss = 0.0;
        for batch in &self.batches {
            pass.forward(&batch.inputs);
            let layer = &mut pass.layers[last];
            loss += pass.network.loss.evaluate(&layer.sums, &batch.targets, self.count, &mut layer.deltas);
            visit(pass, batch);
        }
        loss
    }
}

impl<T: Real> Objective for MeanLoss<T> {
    fn select(&mut self, examples: &Examples, rows: &[usize]) {
        self.count = rows.len();
        self.batches.resize_with(rows.len().div_ceil(MAX_BATCH), Batch::default);
        for (batch, rows) in self.batches.iter_mut().zip(rows.chunks(MAX_BATCH)) {
            batch.assign(examples, rows);
        }
    }

    fn loss(&mut self, weights: &[f64]) -> f64 {
        self.forward(weights, &mut |_, _| ())
    }

    fn score(&mut self, weights: &[f64]) -> Score {
        if !self.pass.network.classifies {
            return Score { loss: self.loss(weights), accuracy: f64::NAN };
        }
        let mut correct = 0.0;
        let loss = self.forward(weights, &mut |pass, batch| correct += hits(pass.outputs(), &batch.targets));
        Score { loss, accuracy: if loss.is_finite() { correct / self.count as f64 } else { f64::NAN } }
    }

    fn loss_and_gradient(&mut self, weights: &[f64]) -> (f64, Vec<f64>) {
        self.pass.prepare_gradient(0);
        let loss = self.forward(weights, &mut |pass, batch| pass.backward(&batch.inputs, pass.last()));
        (loss, self.pass.take_gradient())
    }

    fn hessian_product(&mut self, weights: &[f64], direction: &[f64]) -> Vec<f64> {
        let count = self.count;
        let mut tangent = Tangent::along_weights(&self.pass.network, direction);
        self.forward(weights, &mut |pass, batch| {
            let last = pass.last();
            let deltas: Matrix<T> = std::mem::take(&mut pass.layers[last].deltas);
            tangent.forward(pass, &batch.inputs);
            let change = pass.network.loss.change_of_deltas(&batch.targets, count, &deltas, tangent.outputs());
            tangent.backward(pass, &batch.inputs, deltas, change);
        });
        self.pass.take_gradient()
    }
}
