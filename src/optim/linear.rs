//! Eigendecompositions that refuse bad matrices instead of looping on them.

use nalgebra::{DMatrix, Dyn, SymmetricEigen};

pub fn eigen_of(matrix: DMatrix<f64>) -> Option<SymmetricEigen<f64, Dyn>> {
    let usable = !matrix.is_empty() && matrix.iter().all(|entry| entry.is_finite());
    usable.then(|| SymmetricEigen::try_new(matrix, f64::EPSILON, 10_000))?
}

pub fn symmetric_eigen(rows: &[Vec<f64>]) -> Option<SymmetricEigen<f64, Dyn>> {
    let n = rows.len();
    rows.iter().all(|row| row.len() == n).then(|| eigen_of(DMatrix::from_fn(n, n, |i, j| rows[i][j])))?
}
