//! Small matrices of any scalar, row by row, so that a kernel can hold them too.

use crate::scalar::{Scalar, dot, norm};

/// The quintic of Jordan et al. (2024). It is steep at 0 and does not converge: singular values land near 1.
pub const QUINTIC: [f64; 3] = [3.4445, -4.7750, 2.0315];
pub const ITERATIONS: usize = 5;
/// Added to the norm that a matrix is first divided by.
pub const NORM_FLOOR: f64 = 1e-7;

pub fn transposed<S: Copy>(matrix: &[S], columns: usize) -> Vec<S> {
    let mut entries = Vec::with_capacity(matrix.len());
    for column in 0..columns {
        entries.extend(matrix[column..].iter().step_by(columns));
    }
    entries
}

/// `a` is m × k, and `b` is k × n.
pub(super) fn product<S: Scalar>(a: &[S], b: &[S], [_, k, n]: [usize; 3]) -> Vec<S> {
    let columns = transposed(b, n);
    a.chunks(k).flat_map(|row| columns.chunks(k).map(|column| dot(row, column))).collect()
}

/// Approximates UVᵀ of a matrix's singular value decomposition with products alone.
pub(super) fn newton_schulz<S: Scalar>(matrix: &[S], [m, n]: [usize; 2]) -> Vec<S> {
    if m > n {
        return transposed(&newton_schulz(&transposed(matrix, n), [n, m]), m);
    }
    let [a, b, c] = QUINTIC;
    let size = norm(matrix).plus(NORM_FLOOR);
    let mut x = Vec::from_iter(matrix.iter().map(|&entry| entry / size));
    for _ in 0..ITERATIONS {
        let gram = product(&x, &transposed(&x, n), [m, n, m]);
        let squared = product(&gram, &gram, [m, m, m]);
        let polynomial =
            Vec::from_iter(gram.iter().zip(squared).map(|(gram, squared)| gram.times(b) + squared.times(c)));
        x = x.iter().zip(product(&polynomial, &x, [m, m, n])).map(|(x, change)| x.times(a) + change).collect();
    }
    x
}
