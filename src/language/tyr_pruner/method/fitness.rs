//! A candidate's fitness: its KL divergence from the dense model.

use super::{Allocation, Supernet};
use crate::model::Model;
use crate::simd::{Matrix, affine, dot, log_softmax, log_sum_exp};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Executor;

/// A window, with what a divergence needs of the dense model's predictions p on it.
///
/// A model's logits are E·x, so its cross-entropy is ln Σ exp(E·x) − (pᵀE)·x. That needs only the short vector pᵀE.
pub(super) struct Example<'a> {
    window: &'a [usize],
    /// pᵀE at each position.
    expected_embeddings: Vec<f32>,
    /// The dense model's own cross-entropy, over all positions.
    entropy: f64,
}

/// The sum over the positions, for a model whose last residual stream is `x`.
fn cross_entropy(dense: &Model, expected_embeddings: &[f32], x: &[f32]) -> f64 {
    let width = dense.width();
    let x = dense.normalized(x);
    let mut logits = dense.logits_of_normalized(&x);
    let positions = logits.chunks_mut(dense.vocabulary()).zip(x.chunks(width)).zip(expected_embeddings.chunks(width));
    positions.map(|((logits, x), expected)| f64::from(log_sum_exp(logits) - dot(expected, x))).sum()
}

impl<'a> Example<'a> {
    pub fn new(dense: &Model, window: &'a [usize]) -> Self {
        let x = dense.forward(window);
        let vocabulary = dense.vocabulary();
        let probabilities = Vec::from_iter(dense.logits(&x).chunks_mut(vocabulary).map(log_softmax)).concat();
        let no_bias = vec![0.0; dense.width()];
        let expected_embeddings = affine(Matrix::new(&probabilities, vocabulary), dense.embeddings(), &no_bias);
        let entropy = cross_entropy(dense, &expected_embeddings, &x);
        Self { window, expected_embeddings, entropy }
    }

    /// The mean KL(dense ‖ model) per token, for a model whose last residual stream is `x`.
    fn divergence(&self, dense: &Model, x: &[f32]) -> f64 {
        (cross_entropy(dense, &self.expected_embeddings, x) - self.entropy) / self.window.len() as f64
    }
}

/// A path through one supernet.
#[derive(Clone)]
pub(super) struct Candidate {
    pub allocation: Allocation,
    model: Model,
    /// For each example on which it has been measured. A survivor meets some of them again.
    divergences: Vec<Option<f64>>,
}

impl Candidate {
    pub fn new(supernet: &Supernet, allocation: Allocation, examples: usize) -> Self {
        Self { model: supernet.model(&allocation), allocation, divergences: vec![None; examples] }
    }
}

/// Each candidate's mean divergence on the examples whose indices are in `batch`.
pub(super) async fn kl_divergences(
    executor: &dyn Executor,
    dense: &Model,
    candidates: &mut [Candidate],
    examples: &[Example<'_>],
    batch: &[usize],
) -> Result<Vec<f64>> {
    let mut means = vec![0.0; candidates.len()];
    for &index in batch {
        let example = &examples[index];
        // The residual stream before each sublayer of the `previous` candidate, and after the last.
        let mut residuals = vec![dense.embed(example.window, 0)];
        let mut previous: &[_] = &[];
        for (Candidate { model, divergences, .. }, mean) in candidates.iter_mut().zip(&mut means) {
            executor.checkpoint().await?;
            let divergence = divergences[index].get_or_insert_with(|| {
                // The first sublayers that it shares with the previous candidate are not computed again.
                let shared = previous.iter().zip(&model.sublayers).take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
                previous = &model.sublayers;
                residuals.truncate(1 + shared);
                for sublayer in &model.sublayers[shared..] {
                    let mut x = residuals[residuals.len() - 1].clone();
                    sublayer.apply(&mut x);
                    residuals.push(x);
                }
                example.divergence(dense, &residuals[model.sublayers.len()])
            });
            *mean += *divergence / batch.len() as f64;
        }
    }
    Ok(means)
}
