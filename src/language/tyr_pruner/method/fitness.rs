//! A candidate's fitness: how far its cross-entropy exceeds the dense model's.

use super::local::rows_at;
use super::{Allocation, Supernet};
use crate::model::{Model, Sublayer};
use crate::simd::{Matrix, dot, log_sum_exp, product, softmax};
use serde::Serialize;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Executor;

/// The distribution p against which the cross-entropy is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Objective {
    /// The dense model's prediction, as in the paper. The fitness is the KL divergence from that.
    Divergence,
    /// The text's next token. The fitness is the logarithm of the ratio of the perplexities.
    Perplexity,
}

/// A window, with what the fitness needs of p on it.
///
/// A model's logits are E·x, so its cross-entropy is ln Σ exp(E·x) − (pᵀE)·x. That needs only the short vector pᵀE.
pub(super) struct Example<'a> {
    window: &'a [usize],
    /// pᵀE at each position.
    expected_embeddings: Vec<f32>,
    /// The dense model's own cross-entropy, over all positions.
    dense_cross_entropy: f64,
}

/// The sum over the positions, given each one's ln Σ exp(E·x) and the normalized last residual stream `x`.
fn cross_entropy(log_sums: Vec<f32>, expected_embeddings: &[f32], x: &[f32]) -> f64 {
    let width = x.len() / log_sums.len();
    let positions = log_sums.into_iter().zip(x.chunks(width)).zip(expected_embeddings.chunks(width));
    positions.map(|((log_sum, x), expected)| f64::from(log_sum - dot(expected, x))).sum()
}

impl<'a> Example<'a> {
    pub fn new(dense: &Model, text: &'a [usize], objective: Objective) -> Self {
        // The last token has no next one.
        let window = if objective == Objective::Perplexity { &text[..text.len() - 1] } else { text };
        let x = dense.normalized(&dense.forward(window));
        let vocabulary = dense.vocabulary();
        let mut probabilities = dense.logits_of_normalized(&x);
        let log_sums = probabilities.chunks_mut(vocabulary).map(softmax).collect();

        let embeddings = dense.output_embeddings();
        let expected_embeddings = match objective {
            Objective::Divergence => {
                product(Matrix::new(&probabilities, vocabulary), Matrix::new(embeddings, dense.width()))
            }
            Objective::Perplexity => rows_at(embeddings, dense.width(), &text[1..]),
        };
        let dense_cross_entropy = cross_entropy(log_sums, &expected_embeddings, &x);
        Self { window, expected_embeddings, dense_cross_entropy }
    }

    /// The mean per token, for a model whose last residual stream is `x`.
    fn fitness(&self, model: &Model, x: &[f32]) -> f64 {
        let x = model.normalized(x);
        let log_sums = model.logits_of_normalized(&x).chunks_mut(model.vocabulary()).map(log_sum_exp).collect();
        (cross_entropy(log_sums, &self.expected_embeddings, &x) - self.dense_cross_entropy) / self.window.len() as f64
    }
}

/// The last forward pass over an example. The next model starts where it first differs from the `previous` one.
struct Pass<'a> {
    example: &'a Example<'a>,
    previous: Vec<Arc<Sublayer>>,
    /// The residual stream before each of those sublayers, and after the last.
    residuals: Vec<Vec<f32>>,
}

impl<'a> Pass<'a> {
    fn new(dense: &Model, example: &'a Example<'a>) -> Self {
        Self { example, previous: vec![], residuals: vec![dense.embed(example.window, 0)] }
    }

    fn fitness(&mut self, model: &Model) -> f64 {
        let shared = self.previous.iter().zip(&model.sublayers).take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
        self.previous.clone_from(&model.sublayers);
        self.residuals.truncate(1 + shared);
        for (index, sublayer) in model.sublayers.iter().enumerate().skip(shared) {
            let mut x = self.residuals[index].clone();
            sublayer.apply(&mut x);
            self.residuals.push(x);
        }
        self.example.fitness(model, &self.residuals[model.sublayers.len()])
    }
}

/// A path through one supernet.
#[derive(Clone)]
pub(super) struct Candidate {
    pub allocation: Allocation,
    model: Model,
    /// For each example on which it has been measured. A survivor meets some of them again.
    fitnesses: Vec<Option<f64>>,
}

impl Candidate {
    pub fn new(supernet: &Supernet, allocation: Allocation, examples: usize) -> Self {
        Self { model: supernet.model(&allocation), allocation, fitnesses: vec![None; examples] }
    }
}

/// Each candidate's mean fitness on the examples whose indices are in `batch`.
pub(super) async fn mean_fitnesses(
    executor: &dyn Executor,
    dense: &Model,
    candidates: &mut [Candidate],
    examples: &[Example<'_>],
    batch: &[usize],
) -> Result<Vec<f64>> {
    let mut means = vec![0.0; candidates.len()];
    for indices in batch.chunks(dense.batch()) {
        let mut passes = Vec::from_iter(indices.iter().map(|&index| Pass::new(dense, &examples[index])));
        for (Candidate { model, fitnesses, .. }, mean) in candidates.iter_mut().zip(&mut means) {
            executor.checkpoint().await?;
            let measured = dense.map(passes.iter_mut().zip(indices), |(pass, &index)| {
                fitnesses[index].unwrap_or_else(|| pass.fitness(model))
            });
            for (&index, fitness) in indices.iter().zip(measured) {
                fitnesses[index] = Some(fitness);
                *mean += fitness / batch.len() as f64;
            }
        }
    }
    Ok(means)
}
