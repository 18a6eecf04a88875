//! A linear head with a perturbed loss, from which a Newton step removes rows.

use nalgebra::{DMatrix, DVector};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::logistic::{sigmoid, softplus};
use talweg_core::scalar::plus_scaled;
use talweg_core::vectors::{add_scaled, inner};

const GRADIENT_TOLERANCE: f64 = 1e-9;
const MAX_NEWTON_STEPS: usize = 100;
const MAX_HALVINGS: i32 = 40;
/// The probability δ with which the certificate may fail.
const DELTA: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Loss {
    Logistic,
    Squared,
}

impl Loss {
    /// The loss at an output, and its first two derivatives.
    fn at(self, output: f64, target: f64) -> [f64; 3] {
        match self {
            Self::Logistic => {
                let p = sigmoid(output);
                [softplus(output) - target * output, p - target, p * (1.0 - p)]
            }
            Self::Squared => [(output - target).powi(2) / 2.0, output - target, 1.0],
        }
    }

    /// The output at which both answers are equally likely.
    pub fn threshold(self) -> f64 {
        if self == Self::Logistic { 0.0 } else { 0.5 }
    }
}

/// L(θ; D) = Σ w_i ℓ_i(θ) + (λ|D|/2)|θ|² + b·θ, where D is a list of rows.
pub struct Head<'a> {
    /// Each with a trailing 1.
    pub rows: &'a [Vec<f64>],
    pub targets: &'a [f64],
    pub weights: &'a [f64],
    pub lambda: f64,
    pub b: Vec<f64>,
    pub loss: Loss,
}

/// The ε that noise of this deviation would give, if the `residual` were a bound known in advance.
pub fn certified_epsilon(residual: f64, deviation: f64) -> f64 {
    (2.0 * libm::log(1.5 / DELTA)).sqrt() * residual / deviation
}

impl Head<'_> {
    /// A row's weighted loss, and its first two derivatives in the output.
    fn at(&self, theta: &[f64], row: usize) -> [f64; 3] {
        self.loss.at(inner(theta, &self.rows[row]), self.targets[row]).map(|term| self.weights[row] * term)
    }

    fn value(&self, theta: &[f64], rows: &[usize]) -> f64 {
        let ridge = self.lambda * rows.len() as f64 / 2.0 * inner(theta, theta);
        rows.iter().map(|&row| self.at(theta, row)[0]).sum::<f64>() + ridge + inner(&self.b, theta)
    }

    /// What these rows add to the gradient: Δ, if they are those to remove.
    pub fn influence(&self, theta: &[f64], rows: &[usize]) -> Vec<f64> {
        let mut sum: Vec<f64> = theta.iter().map(|theta| self.lambda * rows.len() as f64 * theta).collect();
        for &row in rows {
            let [_, derivative, _] = self.at(theta, row);
            add_scaled(&mut sum, derivative, &self.rows[row]);
        }
        sum
    }

    pub fn gradient(&self, theta: &[f64], rows: &[usize]) -> Vec<f64> {
        plus_scaled(&self.influence(theta, rows), 1.0, &self.b)
    }

    /// H⁻¹v, or NaN if H cannot be factorized.
    fn solve(&self, theta: &[f64], rows: &[usize], v: Vec<f64>) -> Vec<f64> {
        let size = theta.len();
        let mut hessian = DMatrix::from_diagonal_element(size, size, self.lambda * rows.len() as f64);
        for &row in rows {
            let [_, _, curvature] = self.at(theta, row);
            let x = &self.rows[row];
            // Cholesky reads only the lower triangle.
            for (index, column) in hessian.as_mut_slice().chunks_mut(size).enumerate() {
                add_scaled(&mut column[index..], curvature * x[index], &x[index..]);
            }
        }
        match hessian.cholesky() {
            Some(factor) => factor.solve(&DVector::from_vec(v)).as_slice().to_vec(),
            None => vec![f64::NAN; size],
        }
    }

    /// The minimiser on `rows`, by Newton's method from `start`.
    pub async fn fit(&self, executor: &dyn Executor, start: &[f64], rows: &[usize]) -> Result<Vec<f64>> {
        let mut theta = start.to_vec();
        for _ in 0..MAX_NEWTON_STEPS {
            executor.checkpoint().await?;
            let gradient = self.gradient(&theta, rows);
            let value = self.value(&theta, rows);
            if inner(&gradient, &gradient).sqrt() < GRADIENT_TOLERANCE {
                break;
            }

            let step = self.solve(&theta, rows, gradient);
            // The last steps gain less than the rounding of the sum.
            let is_no_worse = |next: &Vec<f64>| self.value(next, rows) <= value + 1e-12 * value.abs();
            let mut candidates =
                (0..MAX_HALVINGS).map(|halvings| plus_scaled(&theta, -(0.5_f64.powi(halvings)), &step));
            let Some(next) = candidates.find(is_no_worse) else { break };
            if inner(&step, &step) < 1e-26 * inner(&theta, &theta) {
                return Ok(next);
            }
            theta = next;
        }
        Ok(theta)
    }

    /// θ + H⁻¹Δ.
    pub fn remove(&self, theta: &[f64], removed: &[usize], kept: &[usize]) -> Vec<f64> {
        plus_scaled(theta, 1.0, &self.solve(theta, kept, self.influence(theta, removed)))
    }
}
