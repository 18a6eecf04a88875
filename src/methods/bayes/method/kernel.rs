//! Covariance functions and their hyperparameters.

use super::elementary::exp_of_minus;
use super::lanes::{LANES, Lanes, block_of, vectorized};
use nalgebra::DMatrix;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Kernel {
    /// Matérn-5/2.
    Matern,
    Rbf,
}

/// The correlations of x with eight points x′, and the factors of their derivatives in x. Below, u = (x − x′)/ℓ².
pub(super) struct Correlation {
    pub value: Lanes,
    /// g, in the gradient −g·u.
    pub gradient_factor: Lanes,
    /// c, in the Hessian c·uuᵀ − g·diag(1/ℓ²).
    pub hessian_factor: Lanes,
}

impl Kernel {
    /// The q of the correlation's factor exp(−q), for a point and a block that are divided by the length scales.
    #[inline(always)]
    fn exponent(self, point: &[f64], block: &[Lanes]) -> Lanes {
        let mut r_squared = Lanes::from(0.0);
        for (&coordinate, &others) in point.iter().zip(block) {
            let gap = others - coordinate;
            r_squared = r_squared + gap * gap;
        }
        match self {
            Self::Matern => (r_squared * 5.0).sqrt(),
            Self::Rbf => r_squared / 2.0,
        }
    }

    #[inline(always)]
    fn correlation(self, q: Lanes) -> Correlation {
        let decay = exp_of_minus(q);
        match self {
            Self::Matern => Correlation {
                value: (q + 1.0 + q * q / 3.0) * decay,
                gradient_factor: (q + 1.0) * (5.0 / 3.0) * decay,
                hessian_factor: decay * (25.0 / 3.0),
            },
            Self::Rbf => Correlation { value: decay, gradient_factor: decay, hessian_factor: decay },
        }
    }

    /// Between one scaled point and each of the concatenated `blocks`.
    pub(super) fn correlations(self, point: &[f64], blocks: &[Lanes]) -> Vec<Correlation> {
        let mut correlations = Vec::with_capacity(blocks.len() / point.len());
        vectorized(
            #[inline(always)]
            || {
                for block in blocks.chunks_exact(point.len()) {
                    correlations.push(self.correlation(self.exponent(point, block)));
                }
            },
        );
        correlations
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
        let mut scaled = Vec::with_capacity(points.len() * self.dimension());
        for x in points {
            scaled.extend(x.iter().zip(&self.length_scales).map(|(x, length)| x / length));
        }
        scaled
    }

    /// Divides up to eight points by the length scales, and puts one in each lane.
    pub(super) fn scale_block(&self, points: &[Vec<f64>]) -> Vec<Lanes> {
        block_of(&self.scale_all(points), self.dimension())
    }

    /// k(a, b), for each a of the concatenated `scaled_points`, and each b of a block.
    pub(super) fn covariances(&self, scaled_points: &[f64], block: &[Lanes]) -> Vec<Lanes> {
        let mut covariances = Vec::with_capacity(scaled_points.len() / block.len());
        vectorized(
            #[inline(always)]
            || {
                for point in scaled_points.chunks_exact(block.len()) {
                    covariances.push(self.kernel.exponent(point, block));
                }
                // As two short loops, more passes overlap in the processor.
                for entry in &mut covariances {
                    *entry = self.kernel.correlation(*entry).value * self.signal_variance;
                }
            },
        );
        covariances
    }

    /// K + τ²I, for points from [`scale_all`](Self::scale_all).
    pub fn covariance_matrix(&self, scaled_points: &[f64]) -> DMatrix<f64> {
        let d = self.dimension();
        let n = scaled_points.len() / d;
        let block_columns = |points| self.covariances(scaled_points, &block_of(points, d));
        let columns: Vec<Vec<Lanes>> = scaled_points.chunks(LANES * d).map(block_columns).collect();
        let diagonal = self.signal_variance + self.noise_variance;
        DMatrix::from_fn(n, n, |i, j| if i == j { diagonal } else { columns[j / LANES][i][j % LANES] })
    }
}
