//! Matrices in double precision, for the methods that work beside a network.

use crate::simd::Matrix;

/// It is not generic, so that its products are compiled in this crate, which is built for speed.
pub struct DenseMatrix(Matrix<f64>);

impl DenseMatrix {
    /// From `values`, row by row.
    pub fn new(values: &[f64], columns: usize) -> Self {
        Self(Matrix::new(values, columns))
    }

    pub fn transposed(&self) -> Self {
        Self(self.0.transposed())
    }

    /// The product's entries, row by row.
    pub fn times(&self, other: &Self) -> Vec<f64> {
        self.0.times(&other.0).values()
    }
}
