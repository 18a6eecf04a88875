//! Logistic regression as an objective, with exact derivatives.

use crate::input::Dataset;
use crate::optim::{FullOracle, Oracle};
use crate::random::{Distribution, Stream};
use crate::scalar::dot;
use crate::vectors::add_scaled;
use std::sync::Arc;

#[derive(Clone)]
pub struct Logistic {
    /// Each example's features and a constant, times its label of ±1.
    rows: Arc<[Vec<f64>]>,
    /// The weight of the penalty ‖x‖²/2.
    ridge: f64,
    /// The weight of the penalty Σ x²/(1 + x²).
    nonconvex: f64,
    /// For the stochastic methods.
    pub stream: Stream,
}

pub fn sigmoid(z: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-z))
}

pub fn softplus(z: f64) -> f64 {
    z.max(0.0) + libm::log1p(libm::exp(-z.abs()))
}

impl Logistic {
    /// The last class of `data` is positive, and all others are negative.
    pub fn new(data: &Dataset, ridge: f64, nonconvex: f64) -> Self {
        let positive = data.classes.len().saturating_sub(1) as f64;
        let signed = |(row, &label): (&Vec<f64>, &f64)| {
            row.iter().chain(&[1.0]).map(|&value| if label == positive { value } else { -value }).collect()
        };
        let rows = data.rows.iter().zip(&data.targets).map(signed).collect();
        Self { rows, ridge, nonconvex, stream: Stream::new(0, "", &[]) }
    }

    pub fn dimension(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    fn count(&self) -> f64 {
        self.rows.len() as f64
    }
}

impl Oracle<f64> for Logistic {
    fn gradient(&mut self, x: &[f64]) -> Vec<f64> {
        let mut g: Vec<f64> =
            x.iter().map(|x| self.ridge * x + 2.0 * self.nonconvex * x / (1.0 + x * x).powi(2)).collect();
        for row in self.rows.iter() {
            let weight = sigmoid(-dot(row, x)) / self.count();
            for (g, value) in g.iter_mut().zip(row) {
                *g -= weight * value;
            }
        }
        g
    }

    fn loss(&mut self, x: &[f64]) -> f64 {
        let penalty: f64 = x.iter().map(|x| x * x * (self.ridge / 2.0 + self.nonconvex / (1.0 + x * x))).sum();
        self.rows.iter().map(|row| softplus(-dot(row, x))).sum::<f64>() / self.count() + penalty
    }

    fn draw(&mut self, distribution: Distribution) -> f64 {
        self.stream.draw(distribution)
    }
}

impl FullOracle for Logistic {
    fn hessian(&mut self, x: &[f64]) -> Vec<Vec<f64>> {
        let mut hessian = vec![vec![0.0; x.len()]; x.len()];
        for row in self.rows.iter() {
            let p = sigmoid(dot(row, x));
            for (hessian_row, value) in hessian.iter_mut().zip(row) {
                let weight = value * p * (1.0 - p) / self.count();
                add_scaled(hessian_row, weight, row);
            }
        }
        for (index, x) in x.iter().enumerate() {
            hessian[index][index] += self.ridge + self.nonconvex * (2.0 - 6.0 * x * x) / (1.0 + x * x).powi(3);
        }
        hessian
    }
}
