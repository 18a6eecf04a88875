//! Weights for the rows, under which random Fourier features of different columns do not covary.

use serde::{Deserialize, Serialize};
use serde_json::json;
use std::f64::consts::{SQRT_2, TAU};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::vectors::{add_scaled, inner, softmax};
use talweg_perceptron::DenseMatrix;

/// The random Fourier features of each column.
const WAVES: usize = 5;
const LR: f64 = 0.05;

pub struct Dependence {
    /// U, row by row, and as a matrix with its transpose.
    features: Vec<f64>,
    matrix: DenseMatrix,
    transposed: DenseMatrix,
    rows: usize,
    columns: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Decorrelation {
    /// With a mean of 1.
    pub weights: Vec<f64>,
    /// Before each step and after the last, |C_jk|² for every pair of columns. J is half their sum.
    grids: Vec<Vec<f64>>,
}

impl Dependence {
    /// `waves` has as many pairs of ω and φ for every column.
    pub fn new(rows: &[Vec<f64>], waves: &[Vec<[f64; 2]>]) -> Self {
        let count = rows.len() as f64;
        let mean_and_deviation = |column: usize| {
            let mean = rows.iter().map(|row| row[column]).sum::<f64>() / count;
            let variance = rows.iter().map(|row| (row[column] - mean).powi(2)).sum::<f64>() / count;
            (mean, variance.sqrt() + 1e-8)
        };
        let moments: Vec<(f64, f64)> = (0..waves.len()).map(mean_and_deviation).collect();

        let mut features = Vec::new();
        for row in rows {
            for (column, (mean, deviation)) in moments.iter().enumerate() {
                for [omega, phase] in &waves[column] {
                    features.push(SQRT_2 * libm::cos(omega * (row[column] - mean) / deviation + phase));
                }
            }
        }
        let matrix = DenseMatrix::new(&features, features.len() / rows.len());
        Self { features, transposed: matrix.transposed(), matrix, rows: rows.len(), columns: waves.len() }
    }

    pub fn random(rows: &[Vec<f64>], seed: u64) -> Self {
        let mut stream = Stream::new(seed, "waves", &[]);
        let column = |_| (0..WAVES).map(|_| [stream.normal(), TAU * stream.uniform()]).collect();
        Self::new(rows, &(0..rows[0].len()).map(column).collect::<Vec<_>>())
    }

    /// |C_jk|² for every pair of columns, and the gradient of J in the weights.
    pub fn measure(&self, weights: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let n = self.rows as f64;
        let width = self.features.len() / self.rows;
        let waves = width / self.columns;
        let mut mean = vec![0.0; width];
        let mut weighted = Vec::with_capacity(self.features.len());
        for (row, weight) in self.features.chunks(width).zip(weights) {
            weighted.extend(row.iter().map(|feature| weight * feature));
            add_scaled(&mut mean, weight / n, row);
        }

        // The weighted covariance C, without the blocks within one column.
        let mut covariance = self.transposed.times(&DenseMatrix::new(&weighted, width));
        let mut grid = vec![0.0; self.columns * self.columns];
        for (index, entry) in covariance.iter_mut().enumerate() {
            let a = index / width;
            let b = index % width;
            *entry = if a / waves == b / waves { 0.0 } else { *entry / n - mean[a] * mean[b] };
            grid[a / waves * self.columns + b / waves] += *entry * *entry;
        }

        let products = self.matrix.times(&DenseMatrix::new(&covariance, width));
        let derivative = |(cu, u): (&[f64], &[f64])| (inner(cu, u) - 2.0 * inner(cu, &mean)) / n;
        let gradient = products.chunks(width).zip(self.features.chunks(width)).map(derivative).collect();
        (grid, gradient)
    }

    /// Minimises J/J₀ + κ·mean((w − 1)²) over w = n·softmax(α).
    pub async fn decorrelate(&self, executor: &dyn Executor, kappa: f64, steps: usize) -> Result<Decorrelation> {
        let n = self.rows as f64;
        let weights_of = |alpha: &[f64]| -> Vec<f64> { softmax(alpha).iter().map(|share| n * share).collect() };
        let (first_grid, _) = self.measure(&vec![1.0; self.rows]);
        let j0 = first_grid.iter().sum::<f64>() / 2.0;
        let steps = if j0 > 1e-24 { steps } else { 0 };

        let mut trainer = Trainer::new(&json!({"optimizer": "adam", "lr": LR}), vec![0.0; self.rows], steps)?;
        let mut grids = vec![];
        let update = &mut |trainer: &mut Trainer| {
            let w = weights_of(&trainer.weights);
            let (grid, j_gradient) = self.measure(&w);
            let g: Vec<f64> = j_gradient.iter().zip(&w).map(|(dj, w)| dj / j0 + 2.0 * kappa * (w - 1.0) / n).collect();
            // Back through the softmax.
            let mean_g = inner(&w, &g) / n;
            trainer.apply_gradient(w.iter().zip(&g).map(|(w, g)| w * (g - mean_g)).collect());

            let loss = grid.iter().sum::<f64>() / j0;
            grids.push(grid);
            Some(loss)
        };
        trainer.run(executor, update).await?;

        let weights = weights_of(&trainer.weights);
        grids.push(self.measure(&weights).0);
        Ok(Decorrelation { weights, grids })
    }
}

impl Decorrelation {
    /// A run that ended early keeps its last grid.
    pub fn grid_at(&self, step: usize) -> &[f64] {
        &self.grids[step.min(self.grids.len() - 1)]
    }

    /// J/J₀ after a step.
    pub fn remaining(&self, step: usize) -> f64 {
        let initial: f64 = self.grid_at(0).iter().sum();
        let current: f64 = self.grid_at(step).iter().sum();
        if initial > 0.0 { current / initial } else { 1.0 }
    }

    /// Kish's effective sample size.
    pub fn effective_size(&self) -> f64 {
        self.weights.iter().sum::<f64>().powi(2) / inner(&self.weights, &self.weights)
    }
}
