//! The rules that precondition each side of a matrix.

mod closed_forms;
mod general;
pub(super) mod shampoo;
pub(super) mod soap;

use super::matrix::transposed;
use super::{Layout, Tensor};
use crate::scalar::{Scalar, zeros};
use crate::spec::{Number, Param, Range};
use crate::vectors::Block;

/// SOAP's power step adds this share of the trace to the diagonal, so that it leaves a null space's vectors in place.
const SHIFT: f64 = 1e-6;

const FREQUENCY: Number =
    Param::new("precondition_frequency", "Renewed every", "The steps from one factorization to the next.")
        .number(1.0, Range::whole(1, 1_000_000).log_slider(1.0, 100.0));

/// For symmetric matrices of n × n without negative eigenvalues. A basis has a vector in every row.
///
/// The defaults serve up to [`closed_forms::MAX_SIZE`].
trait Factorize: Scalar {
    /// The eigenvalues and their basis.
    fn eigen(matrix: &[Self], _n: usize) -> (Vec<Self>, Vec<Self>) {
        closed_forms::eigen(matrix)
    }

    /// The eigenvectors, from the largest eigenvalue down.
    fn first_basis(statistic: &[Self], n: usize) -> Vec<Self> {
        Self::eigen(statistic, n).1
    }

    /// One power step and a QR factorization, given `products`, which is the basis times the statistic. Also gives the
    /// matrix of the permutation that put the vectors in order.
    fn renewed_basis(basis: &[Self], products: &[Self], _n: usize) -> (Vec<Self>, Vec<Self>) {
        closed_forms::renewed_basis(basis, products)
    }
}

/// The rows or the columns of one tensor, which share a square preconditioner.
#[derive(Clone, Copy)]
struct Side {
    block: Block,
    is_left: bool,
}

impl Side {
    /// A vector has only its long side.
    fn all_of(Tensor { block, .. }: &Tensor) -> Vec<Self> {
        let left = (block.rows > 1).then_some(Self { block: *block, is_left: true });
        let right = (block.columns > 1 || block.rows == 1).then_some(Self { block: *block, is_left: false });
        left.into_iter().chain(right).collect()
    }

    fn size(self) -> usize {
        if self.is_left { self.block.rows } else { self.block.columns }
    }

    fn zeros<S: Scalar>(self) -> Vec<S> {
        zeros(self.size() * self.size())
    }

    /// GGᵀ on the left and GᵀG on the right, for this side's part G of the `gradient`.
    fn gram<S: Scalar>(self, gradient: &[S], layout: &Layout<S>) -> Vec<S> {
        let [m, n] = self.block.shape();
        let g = &gradient[self.block.range()];
        let g_transposed = &transposed(g, n);
        if self.is_left {
            (layout.product)(g, g_transposed, [m, n, m])
        } else {
            (layout.product)(g_transposed, g, [n, m, n])
        }
    }

    /// Turns this side's part V of `vector` into AV on the left, and into VAᵀ on the right.
    fn apply<S: Scalar>(self, a: &[S], vector: &mut [S], layout: &Layout<S>) {
        let [m, n] = self.block.shape();
        let v = &mut vector[self.block.range()];
        let product = if self.is_left {
            (layout.product)(a, v, [m, m, n])
        } else {
            (layout.product)(v, &transposed(a, n), [m, n, n])
        };
        v.copy_from_slice(&product);
    }
}

fn fits_a_kernel<S>(layout: &Layout<S>) -> bool {
    layout.tensors.iter().flat_map(Side::all_of).all(|side| side.size() <= closed_forms::MAX_SIZE)
}

/// False where the work that depends on `condition` can be left out. A kernel always does it, and then selects.
fn may_hold<S: Scalar>(condition: S) -> bool {
    condition.known() != Some(0.0)
}

fn set_where<S: Scalar>(condition: S, entries: &mut [S], new: &[S]) {
    for (entry, &new) in entries.iter_mut().zip(new) {
        *entry = condition.select(new, *entry);
    }
}

/// Empty in a kernel.
fn negated<S: Scalar>(vector: &[S]) -> Vec<f64> {
    vector.iter().filter_map(|&entry| (-entry).known()).collect()
}
