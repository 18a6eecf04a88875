//! Arithmetic on plain vectors, for the inner loops that are too small for tensors.

use serde::{Deserialize, Serialize};
use std::ops::Range;
use wide::f64x4;

/// The dot product, as four partial sums. It names its vectors, since wasm is built for size, and the compiler then
/// vectorizes nothing.
pub fn inner(a: &[f64], b: &[f64]) -> f64 {
    let (a, a_rest) = a.as_chunks::<4>();
    let (b, b_rest) = b.as_chunks::<4>();
    let mut sums = f64x4::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sums += f64x4::from_array(a) * f64x4::from_array(b);
    }
    let sums = sums.to_array();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// sum ← sum + factor·term. With `wide`'s vectors, this loop is several times slower in wasm.
pub fn add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    for (sum, term) in sum.iter_mut().zip(term) {
        *sum += factor * term;
    }
}

pub fn softmax(logits: &[f64]) -> Vec<f64> {
    let max = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut probabilities: Vec<f64> = logits.iter().map(|logit| libm::exp(logit - max)).collect();
    let total: f64 = probabilities.iter().sum();
    for probability in &mut probabilities {
        *probability /= total;
    }
    probabilities
}

/// For each row of `logits`: its cross-entropy, and the gradient of that in the row.
pub fn cross_entropies(logits: &[f64], labels: &[usize]) -> (Vec<f64>, Vec<Vec<f64>>) {
    let row = |(logits, &label): (&[f64], &usize)| {
        let mut gradient = softmax(logits);
        let top = crate::scalar::arg_max(logits.iter().copied());
        let loss = logits[top] - logits[label] - libm::log(gradient[top]);
        gradient[label] -= 1.0;
        (loss, gradient)
    };
    logits.chunks(logits.len() / labels.len()).zip(labels).map(row).unzip()
}

/// The rows one after another, each times its factor.
pub fn scaled_rows(rows: &[Vec<f64>], factor: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut scaled = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        scaled.extend(row.iter().map(|entry| factor(index) * entry));
    }
    scaled
}

/// A matrix within the weights, row by row, with a row for each output.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Block {
    pub first: usize,
    pub rows: usize,
    pub columns: usize,
}

impl Block {
    pub fn range(&self) -> Range<usize> {
        self.first..self.first + self.rows * self.columns
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }
}
