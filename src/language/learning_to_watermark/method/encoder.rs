//! The stand-in for the paper's sentence encoder: the model's own token embeddings, less their mean.

use crate::simd::{Matrix, product};
use talweg_core::vectors::{add_scaled, inner};

/// The selector sees so many of the last tokens.
pub(super) const CONTEXT_TOKENS: usize = 6;

/// The mean of the `table`'s rows.
pub fn mean_embedding(table: &[f32], width: usize) -> Vec<f64> {
    let mut mean = vec![0.0; width];
    let row_weight = width as f64 / table.len() as f64;
    for row in table.chunks(width) {
        for (sum, &entry) in mean.iter_mut().zip(row) {
            *sum += row_weight * f64::from(entry);
        }
    }
    mean
}

/// The sum of the last few embeddings, as a direction and a norm.
pub(super) struct Context {
    pub direction: Vec<f64>,
    pub norm: f64,
}

impl Context {
    pub fn of(embeddings: &[Vec<f64>]) -> Self {
        let mut sum = vec![0.0; embeddings[0].len()];
        for embedding in embeddings.iter().rev().take(CONTEXT_TOKENS) {
            add_scaled(&mut sum, 1.0, embedding);
        }
        let norm = inner(&sum, &sum).sqrt().max(1e-12);
        Self { direction: sum.iter().map(|entry| entry / norm).collect(), norm }
    }
}

#[derive(Clone, Copy)]
pub struct Encoder<'a> {
    /// A row for each token.
    table: &'a [f32],
    mean: &'a [f64],
}

impl<'a> Encoder<'a> {
    pub fn new(table: &'a [f32], mean: &'a [f64]) -> Self {
        Self { table, mean }
    }

    /// Centres a weighted sum of rows, whose weights add up to `total_weight`.
    fn centred(&self, sum: &[f32], total_weight: f64) -> Vec<f64> {
        sum.iter().zip(self.mean).map(|(&entry, mean)| f64::from(entry) - total_weight * mean).collect()
    }

    /// The embeddings of the last few tokens.
    pub(super) fn last_embeddings(&self, tokens: &[usize]) -> Vec<Vec<f64>> {
        let last = &tokens[tokens.len().saturating_sub(CONTEXT_TOKENS)..];
        let width = self.mean.len();
        last.iter().map(|token| self.centred(&self.table[token * width..][..width], 1.0)).collect()
    }

    /// The selector's input for a text.
    pub fn context(&self, tokens: &[usize]) -> Vec<f64> {
        Context::of(&self.last_embeddings(tokens)).direction
    }

    /// qᵀE for each of the `mixtures` q over the vocabulary.
    pub(super) fn soft_embeddings(&self, mixtures: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let weights = Vec::from_iter(mixtures.iter().flatten().map(|&weight| weight as f32));
        let width = self.mean.len();
        let sums = product(Matrix::new(&weights, self.table.len() / width), Matrix::new(self.table, width));
        sums.chunks(width).zip(mixtures).map(|(sum, mixture)| self.centred(sum, mixture.iter().sum())).collect()
    }
}
