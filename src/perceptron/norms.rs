//! Norms of a layer, and the direction u(d) that each gives: the point of its unit ball best aligned with d.

use crate::Precision;
use crate::simd::{Matrix, Real};
use talweg_core::optim::Orthogonalize;
use talweg_core::optim::linear::Spectrum;
use talweg_core::optim::matrix::{ITERATIONS, NORM_FLOOR, QUINTIC};
use talweg_core::scalar::{Scalar, dot, max_abs, norm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    Spectral,
    Sign,
    Column,
    Row,
    Rms,
}

/// The twin of the one in `talweg_core::optim::matrix`, on vectors of the processor.
fn newton_schulz<T: Real>(d: &[f64], [m, n]: [usize; 2]) -> Vec<f64> {
    let [a, b, c] = QUINTIC;
    let mut x = Matrix::<T>::default();
    x.assign(d, n, 1.0 / (norm(d) + NORM_FLOOR));
    let mut x = if m > n { x.transposed() } else { x };
    for _ in 0..ITERATIONS {
        let gram = x.times(&x.transposed());
        let mut polynomial = gram.times(&gram);
        polynomial.combine(c, b, &gram);
        x.combine(a, 1.0, &polynomial.times(&x));
    }
    if m > n { x.transposed().values() } else { x.values() }
}

pub(crate) fn orthogonalizer(precision: Precision) -> Orthogonalize<f64> {
    if precision == Precision::Single { newton_schulz::<f32> } else { newton_schulz::<f64> }
}

fn columns(matrix: &[f64], n: usize) -> Vec<Vec<f64>> {
    (0..n).map(|column| matrix.iter().skip(column).step_by(n).copied().collect()).collect()
}

/// The Gram matrix of the shorter side. Its eigenvalues are the squares of the singular values.
pub fn gram(matrix: &[f64], [m, n]: [usize; 2]) -> Vec<Vec<f64>> {
    let lines = if m > n { columns(matrix, n) } else { matrix.chunks(n).map(<[f64]>::to_vec).collect() };
    lines.iter().map(|a| lines.iter().map(|b| dot(a, b)).collect()).collect()
}

impl Norm {
    /// For a matrix of m outputs by n inputs.
    pub fn direction(self, d: &[f64], [m, n]: [usize; 2], orthogonalize: Orthogonalize<f64>) -> Vec<f64> {
        let root_m = (m as f64).sqrt();
        let root_n = (n as f64).sqrt();
        let divided =
            |values: &[f64], size: f64| values.iter().map(|value| value / (size + 1e-8)).collect::<Vec<f64>>();
        match self {
            Self::Spectral => orthogonalize(d, [m, n]).iter().map(|u| u * root_m / root_n).collect(),
            Self::Sign => d.iter().map(|d| d.sign() / n as f64).collect(),
            Self::Column => {
                let sizes: Vec<f64> = columns(d, n).iter().map(|column| norm(column) / root_m + 1e-8).collect();
                d.iter().zip(sizes.iter().cycle()).map(|(d, size)| d / size).collect()
            }
            Self::Row => d.chunks(n).flat_map(|row| divided(row, root_n * norm(row))).collect(),
            Self::Rms => divided(d, norm(d) / (root_m * root_n)),
        }
    }

    pub fn size(self, w: &[f64], [m, n]: [usize; 2]) -> f64 {
        let root_m = (m as f64).sqrt();
        let root_n = (n as f64).sqrt();
        match self {
            Self::Spectral => {
                root_n / root_m * Spectrum::of(&gram(w, [m, n])).map_or(f64::NAN, |gram| max_abs(&gram.values).sqrt())
            }
            Self::Sign => n as f64 * max_abs(w),
            Self::Column => columns(w, n).iter().map(|column| norm(column)).fold(0.0, f64::max) / root_m,
            Self::Row => root_n * w.chunks(n).map(norm).fold(0.0, f64::max),
            Self::Rms => norm(w) / (root_m * root_n),
        }
    }
}
