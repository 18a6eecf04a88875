//! Cholesky factors of covariance matrices, and their inverses.

use nalgebra::{Cholesky, DMatrix};

/// L, with LLᵀ = `matrix`. It adds as much jitter to the diagonal as rounding makes necessary.
pub(crate) fn factorize(mut matrix: DMatrix<f64>) -> DMatrix<f64> {
    let n = matrix.nrows();
    for power in -12..=4 {
        if let Some(factor) = Cholesky::new(matrix.clone()) {
            return factor.unpack();
        }
        let jitter = libm::exp10(f64::from(power)) * matrix[(0, 0)];
        for i in 0..n {
            matrix[(i, i)] += jitter;
        }
    }
    // No jitter repairs a matrix that is not finite, as the hyperparameters of a failing step can make it.
    DMatrix::identity(n, n)
}

/// L⁻¹. Each column is solved for on the block that is not zero, which is three times faster.
pub(super) fn invert_factor(factor: &DMatrix<f64>) -> DMatrix<f64> {
    let n = factor.nrows();
    let mut inverse = DMatrix::identity(n, n);
    for j in 0..n {
        let block = factor.view_range(j.., j..);
        block.solve_lower_triangular_unchecked_mut(&mut inverse.column_mut(j).rows_range_mut(j..));
    }
    inverse
}

/// (LLᵀ)⁻¹. It is symmetric, so only its lower triangle is solved for.
pub(crate) fn precision_matrix(factor: &DMatrix<f64>) -> DMatrix<f64> {
    let mut inverse = invert_factor(factor);
    for j in 0..factor.nrows() {
        let block = factor.view_range(j.., j..);
        block.tr_solve_lower_triangular_unchecked_mut(&mut inverse.column_mut(j).rows_range_mut(j..));
    }
    inverse.fill_upper_triangle_with_lower_triangle();
    inverse
}
