//! Covariance functions and their hyperparameters.

use nalgebra::DMatrix;
use serde::Serialize;
use talweg_core::scalar::squared_distance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Kernel {
    /// Matérn-5/2.
    Matern,
    Rbf,
}

/// The correlation of x and x′, with the factors of its derivatives in x. Below, u = (x − x′)/ℓ².
pub(super) struct Correlation {
    pub value: f64,
    /// g, in the gradient −g·u.
    pub gradient_factor: f64,
    /// c, in the Hessian c·uuᵀ − g·diag(1/ℓ²).
    pub hessian_factor: f64,
}

impl Kernel {
    /// For two points that are already divided by the length scales.
    pub(super) fn correlation(self, a: &[f64], b: &[f64]) -> Correlation {
        let r_squared = squared_distance(a, b);
        match self {
            Self::Matern => {
                let q = (5.0 * r_squared).sqrt();
                let decay = libm::exp(-q);
                Correlation {
                    value: (1.0 + q + q * q / 3.0) * decay,
                    gradient_factor: 5.0 / 3.0 * (1.0 + q) * decay,
                    hessian_factor: 25.0 / 3.0 * decay,
                }
            }
            Self::Rbf => {
                let value = libm::exp(-r_squared / 2.0);
                Correlation { value, gradient_factor: value, hessian_factor: value }
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Hyperparameters {
    pub kernel: Kernel,
    /// ℓ, one for each input.
    pub length_scales: Vec<f64>,
    /// σ².
    pub signal_variance: f64,
    /// τ².
    pub noise_variance: f64,
    /// m, the constant prior mean.
    pub mean: f64,
}

impl Hyperparameters {
    pub(super) fn dimension(&self) -> usize {
        self.length_scales.len()
    }

    /// Divides a point by the length scales.
    pub(super) fn scale(&self, x: &[f64]) -> Vec<f64> {
        x.iter().zip(&self.length_scales).map(|(x, length)| x / length).collect()
    }

    /// Divides points by the length scales, and concatenates them.
    pub fn scale_all(&self, points: &[Vec<f64>]) -> Vec<f64> {
        points.iter().flat_map(|x| x.iter().zip(&self.length_scales).map(|(x, length)| x / length)).collect()
    }

    /// k(a, b), for scaled points.
    pub(super) fn covariance(&self, a: &[f64], b: &[f64]) -> f64 {
        self.signal_variance * self.kernel.correlation(a, b).value
    }

    /// K + τ²I, for points from [`scale_all`](Self::scale_all).
    pub fn covariance_matrix(&self, scaled_points: &[f64]) -> DMatrix<f64> {
        let points: Vec<&[f64]> = scaled_points.chunks(self.dimension()).collect();
        let n = points.len();
        let mut matrix = DMatrix::from_diagonal_element(n, n, self.signal_variance + self.noise_variance);
        for j in 0..n {
            for i in j + 1..n {
                let entry = self.covariance(points[j], points[i]);
                matrix[(i, j)] = entry;
                matrix[(j, i)] = entry;
            }
        }
        matrix
    }
}
