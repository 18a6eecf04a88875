//! Covariance functions, and the numbers that shape them.

use nalgebra::DMatrix;
use talweg_core::scalar::squared_distance;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Matérn-5/2.
    Matern,
    Rbf,
}

impl Kernel {
    /// For a squared distance in length scales: the correlation, and the factors g and c in its gradient −g·u and
    /// its Hessian c·uuᵀ − g·diag(1/ℓ²), where u = (x − x′)/ℓ².
    pub fn correlation(self, squared: f64) -> [f64; 3] {
        match self {
            Self::Matern => {
                let q = (5.0 * squared).sqrt();
                let decay = libm::exp(-q);
                [(1.0 + q + q * q / 3.0) * decay, 5.0 / 3.0 * (1.0 + q) * decay, 25.0 / 3.0 * decay]
            }
            Self::Rbf => [libm::exp(-squared / 2.0); 3],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Hyper {
    pub kernel: Kernel,
    pub lengths: Vec<f64>,
    /// σ².
    pub signal: f64,
    /// τ².
    pub noise: f64,
    pub mean: f64,
}

impl Hyper {
    /// `points` in length scales, end to end.
    pub fn scaled(&self, points: &[Vec<f64>]) -> Vec<f64> {
        points.iter().flat_map(|x| x.iter().zip(&self.lengths).map(|(x, length)| x / length)).collect()
    }

    /// K + τ²I, for scaled points.
    pub fn covariance(&self, scaled: &[f64]) -> DMatrix<f64> {
        let points: Vec<&[f64]> = scaled.chunks(self.lengths.len()).collect();
        let mut matrix = DMatrix::from_diagonal_element(points.len(), points.len(), self.signal + self.noise);
        for (j, a) in points.iter().enumerate() {
            for (i, b) in points.iter().enumerate().skip(j + 1) {
                let entry = self.signal * self.kernel.correlation(squared_distance(a, b))[0];
                (matrix[(i, j)], matrix[(j, i)]) = (entry, entry);
            }
        }
        matrix
    }
}
