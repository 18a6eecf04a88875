//! Factorizations of any size, in `f64`.
//!
//! Early on, the statistics have a null space, in which any basis would do and rounding would choose one. SOAP's steps
//! depend on that choice, so it is made here by a rule that other programs can repeat.

use super::closed_forms::{self, MAX_SIZE};
use super::{Factorize, SHIFT};
use crate::optim::linear::eigen_of;
use crate::scalar::{dot, ranking};
use nalgebra::DMatrix;

/// An eigenvalue below this share of the largest counts as 0.
const NULL_SHARE: f64 = 1e-10;

/// nalgebra stores columns, so each row of its slice is one of them.
fn transposed(matrix: &DMatrix<f64>) -> Vec<f64> {
    matrix.as_slice().to_vec()
}

fn first_basis(statistic: &[f64], n: usize) -> Option<Vec<f64>> {
    let eigen = eigen_of(DMatrix::from_row_slice(n, n, statistic))?;
    let mut order = ranking(eigen.eigenvalues.as_slice());
    order.reverse();
    let threshold = NULL_SHARE * eigen.eigenvalues.max();
    let rank = eigen.eigenvalues.iter().filter(|&&value| value > threshold).count();
    let mut basis = eigen.eigenvectors.select_columns(&order);

    // The null space takes the eigenvectors that diag(1, …, n) has within it.
    if rank < n {
        let null = basis.columns(rank, n - rank).into_owned();
        let weighted = DMatrix::from_fn(n, n - rank, |row, column| (row + 1) as f64 * null[(row, column)]);
        let within = eigen_of(null.tr_mul(&weighted))?;
        let rotation = within.eigenvectors.select_columns(&ranking(within.eigenvalues.as_slice()));
        basis.columns_mut(rank, n - rank).copy_from(&(null * rotation));
    }
    Some(transposed(&basis))
}

/// Small matrices take the closed forms, so that a race has the bits of its pixel in a map. One with an entry that is not
/// finite gives NaN, which ends the run.
impl Factorize for f64 {
    fn eigen(matrix: &[f64], n: usize) -> (Vec<f64>, Vec<f64>) {
        if n <= MAX_SIZE {
            return closed_forms::eigen(matrix);
        }
        match eigen_of(DMatrix::from_row_slice(n, n, matrix)) {
            Some(eigen) => (eigen.eigenvalues.as_slice().to_vec(), transposed(&eigen.eigenvectors)),
            None => (vec![f64::NAN; n], vec![f64::NAN; n * n]),
        }
    }

    fn first_basis(statistic: &[f64], n: usize) -> Vec<f64> {
        if n <= MAX_SIZE {
            return closed_forms::eigen(statistic).1;
        }
        first_basis(statistic, n).unwrap_or_else(|| vec![f64::NAN; n * n])
    }

    fn renewed_basis(basis: &[f64], products: &[f64], n: usize) -> (Vec<f64>, Vec<f64>) {
        if n <= MAX_SIZE {
            return closed_forms::renewed_basis(basis, products);
        }
        let eigenvalues = Vec::from_iter(basis.chunks(n).zip(products.chunks(n)).map(|(q, product)| dot(q, product)));
        let shift = (SHIFT * eigenvalues.iter().sum::<f64>()).max(1e-100);
        let order = ranking(&super::negated(&eigenvalues));
        let entry = |row: usize, column: usize| {
            let index = order[column] * n + row;
            products[index] + shift * basis[index]
        };
        let permutation = (0..n * n).map(|index| f64::from(order[index / n] == index % n));
        (transposed(&DMatrix::from_fn(n, n, entry).qr().q()), permutation.collect())
    }
}
