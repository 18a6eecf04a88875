//! What stands in for the paper's sentence encoder: the model's own token table, with its mean row subtracted.

use crate::transformer::parts::affine;
use talweg_core::vectors::{add_scaled, inner};

/// The selector sees so many of the last tokens.
pub const REACH: usize = 6;

pub struct Encoder<'a> {
    table: &'a [f32],
    pub mean: Vec<f64>,
}

/// The direction of the sum of the last few embeddings, and that sum's length.
pub fn context(embeddings: &[Vec<f64>]) -> (Vec<f64>, f64) {
    let mut sum = vec![0.0; embeddings[0].len()];
    embeddings.iter().rev().take(REACH).for_each(|embedding| add_scaled(&mut sum, 1.0, embedding));
    let length = inner(&sum, &sum).sqrt().max(1e-12);
    (sum.iter().map(|entry| entry / length).collect(), length)
}

impl<'a> Encoder<'a> {
    pub fn new(table: &'a [f32], width: usize) -> Self {
        let mut mean = vec![0.0; width];
        let share = width as f64 / table.len() as f64;
        for row in table.chunks(width) {
            mean.iter_mut().zip(row).for_each(|(mean, &entry)| *mean += share * f64::from(entry));
        }
        Self { table, mean }
    }

    fn centred(&self, row: &[f32], total: f64) -> Vec<f64> {
        row.iter().zip(&self.mean).map(|(&entry, mean)| f64::from(entry) - total * mean).collect()
    }

    /// Of the last few tokens.
    pub fn embeddings(&self, tokens: &[usize]) -> Vec<Vec<f64>> {
        let last = &tokens[tokens.len().saturating_sub(REACH)..];
        let width = self.mean.len();
        last.iter().map(|token| self.centred(&self.table[token * width..][..width], 1.0)).collect()
    }

    /// What the selector sees of a text.
    pub fn context(&self, tokens: &[usize]) -> Vec<f64> {
        context(&self.embeddings(tokens)).0
    }

    /// qᵀE for each of the `mixtures` q.
    pub fn mixed(&self, mixtures: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let narrow = Vec::from_iter(mixtures.iter().flatten().map(|&share| share as f32));
        let width = self.mean.len();
        let products = affine(&narrow, mixtures.len(), self.table, &vec![0.0; width]);
        products.chunks(width).zip(mixtures).map(|(row, mixture)| self.centred(row, mixture.iter().sum())).collect()
    }
}
