//! Weights for the rows, under which random Fourier features of different columns do not covary.

use burn::tensor::Tensor;
use serde_json::json;
use std::f64::consts::{SQRT_2, TAU};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::vectors::{add_scaled, inner, softmax};
use talweg_perceptron::Precision;

const WAVES: usize = 5;
const RATE: f64 = 0.05;

pub struct Dependence {
    /// U, row by row, and as a tensor.
    features: Vec<f64>,
    tensor: Tensor<2>,
    rows: usize,
    columns: usize,
}

pub struct Decorrelation {
    /// With a mean of 1.
    pub weights: Vec<f64>,
    /// Before each step and after the last, |C_jk|² for every pair of columns. J is half their sum.
    pub grids: Vec<Vec<f64>>,
}

impl Dependence {
    /// `waves` has as many pairs of ω and φ for every column.
    pub fn new(rows: &[Vec<f64>], waves: &[Vec<[f64; 2]>]) -> Self {
        let count = rows.len() as f64;
        let moments = |column: usize| {
            let mean = rows.iter().map(|row| row[column]).sum::<f64>() / count;
            (mean, (rows.iter().map(|row| (row[column] - mean).powi(2)).sum::<f64>() / count).sqrt() + 1e-8)
        };
        let (moments, mut features): (Vec<(f64, f64)>, Vec<f64>) = ((0..waves.len()).map(moments).collect(), vec![]);
        for (value, ((mean, unit), waves)) in rows.iter().flat_map(|row| row.iter().zip(moments.iter().zip(waves))) {
            features
                .extend(waves.iter().map(|[omega, phase]| SQRT_2 * libm::cos(omega * (value - mean) / unit + phase)));
        }
        Self {
            tensor: Precision::Double.constant(&features, rows.len()),
            features,
            rows: rows.len(),
            columns: waves.len(),
        }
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
        let exact = Precision::Double;
        let mut mean = vec![0.0; width];
        let waves = width / self.columns;
        self.features.chunks(width).zip(weights).for_each(|(row, weight)| add_scaled(&mut mean, weight / n, row));
        let weighted = self.tensor.clone() * exact.constant(weights, self.rows);
        let mut c = exact.values(self.tensor.clone().transpose().matmul(weighted));
        let mut grid = vec![0.0; self.columns * self.columns];
        for (index, entry) in c.iter_mut().enumerate() {
            let a = index / width;
            let b = index % width;
            *entry = if a / waves == b / waves { 0.0 } else { *entry / n - mean[a] * mean[b] };
            grid[a / waves * self.columns + b / waves] += *entry * *entry;
        }
        let images = exact.values(self.tensor.clone().matmul(exact.constant(&c, width)));
        let slope = |(image, row): (&[f64], &[f64])| (inner(image, row) - 2.0 * inner(image, &mean)) / n;
        (grid, images.chunks(width).zip(self.features.chunks(width)).map(slope).collect())
    }

    /// Minimises J/J₀ + κ·mean((w − 1)²) over w = n·softmax(α).
    pub async fn decorrelate(&self, executor: &dyn Executor, kappa: f64, steps: usize) -> Result<Decorrelation> {
        let n = self.rows as f64;
        let weights_of = |alpha: &[f64]| softmax(alpha).iter().map(|share| n * share).collect::<Vec<f64>>();
        let mut grids = vec![];
        let first = self.measure(&vec![1.0; self.rows]).0.iter().sum::<f64>() / 2.0;
        let steps = if first > 1e-24 { steps } else { 0 };
        let mut trainer = Trainer::new(&json!({"optimizer": "adam", "lr": RATE}), vec![0.0; self.rows], steps)?;
        let update = &mut |trainer: &mut Trainer| {
            let w = weights_of(&trainer.weights);
            let (grid, slopes) = self.measure(&w);
            let g: Vec<f64> =
                slopes.iter().zip(&w).map(|(slope, w)| slope / first + 2.0 * kappa * (w - 1.0) / n).collect();
            let centre = inner(&w, &g) / n;
            let loss = grid.iter().sum::<f64>() / first;
            trainer.follow(w.iter().zip(&g).map(|(w, g)| w * (g - centre)).collect());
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
    /// J/J₀ after a step.
    pub fn remaining(&self, step: usize) -> f64 {
        let [first, now] = [0, step.min(self.grids.len() - 1)].map(|step| self.grids[step].iter().sum::<f64>());
        if first > 0.0 { now / first } else { 1.0 }
    }

    /// The number of equal rows that would be worth as much.
    pub fn effective_size(&self) -> f64 {
        self.weights.iter().sum::<f64>().powi(2) / inner(&self.weights, &self.weights)
    }
}
