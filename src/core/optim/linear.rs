//! Eigendecompositions that refuse bad matrices instead of looping on them.

use crate::scalar::{arg_max, dot, plus_scaled, zeros};
use nalgebra::{DMatrix, DVector, Dyn, SymmetricEigen};
use serde::{Deserialize, Serialize};

pub type Eigen = SymmetricEigen<f64, Dyn>;

pub fn eigen_of(matrix: DMatrix<f64>) -> Option<Eigen> {
    let usable = !matrix.is_empty() && matrix.iter().all(|entry| entry.is_finite());
    usable.then(|| SymmetricEigen::try_new(matrix, f64::EPSILON, 10_000))?
}

pub fn square_matrix(rows: &[Vec<f64>]) -> DMatrix<f64> {
    DMatrix::from_fn(rows.len(), rows.len(), |i, j| rows[i][j])
}

pub fn symmetric_eigen(rows: &[Vec<f64>]) -> Option<Eigen> {
    let n = rows.len();
    rows.iter().all(|row| row.len() == n).then(|| eigen_of(square_matrix(rows)))?
}

/// The largest eigenvalue of a symmetric matrix, or NaN if it has an entry that is not finite.
pub fn largest_eigenvalue(rows: &[Vec<f64>]) -> f64 {
    symmetric_eigen(rows).map_or(f64::NAN, |eigen| eigen.eigenvalues.max())
}

/// Vᵀx, the coordinates of `x` along the eigenvectors.
pub fn in_eigenbasis(eigen: &Eigen, x: &[f64]) -> DVector<f64> {
    eigen.eigenvectors.tr_mul(&DVector::from_column_slice(x))
}

/// A symmetric matrix as V·diag(λ)·Vᵀ.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spectrum {
    pub values: Vec<f64>,
    /// Of unit length, one for each value.
    pub vectors: Vec<Vec<f64>>,
}

impl Spectrum {
    pub fn of(rows: &[Vec<f64>]) -> Option<Self> {
        let eigen = symmetric_eigen(rows)?;
        let vectors = eigen.eigenvectors.as_slice().chunks(rows.len()).map(<[f64]>::to_vec).collect();
        Some(Self { values: eigen.eigenvalues.as_slice().to_vec(), vectors })
    }

    /// The index of the lowest eigenvalue.
    pub fn lowest(&self) -> usize {
        arg_max(self.values.iter().map(|value| -value))
    }

    /// Vᵀx.
    pub fn modes(&self, x: &[f64]) -> Vec<f64> {
        self.vectors.iter().map(|vector| dot(vector, x)).collect()
    }

    /// The inverse of [`modes`](Self::modes).
    pub fn combine(&self, modes: &[f64]) -> Vec<f64> {
        self.vectors.iter().zip(modes).fold(zeros(modes.len()), |sum, (vector, &mode)| plus_scaled(&sum, mode, vector))
    }

    /// V·diag(f(λ))·Vᵀx.
    pub fn apply(&self, f: &dyn Fn(f64) -> f64, x: &[f64]) -> Vec<f64> {
        let scaled: Vec<f64> = self.modes(x).iter().zip(&self.values).map(|(mode, &value)| mode * f(value)).collect();
        self.combine(&scaled)
    }
}
