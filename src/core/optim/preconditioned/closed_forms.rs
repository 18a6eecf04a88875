//! The factorizations up to 2 × 2. They need no iteration, so a kernel can hold them.
//!
//! Entries are divided by the trace before they are squared, which could overflow in single precision.

use super::{Factorize, SHIFT};
use crate::graph::Traced;
use crate::scalar::{Scalar, dot, norm};

pub(super) const MAX_SIZE: usize = 2;

impl Factorize for Traced<'_> {}

/// The direction of `[x, y]` and the one at right angles to it, or the axes if it has none.
fn basis_along<S: Scalar>([x, y]: [S; 2]) -> Vec<S> {
    let length = norm(&[x, y]);
    let cos = length.select(x / length, S::of(1.0));
    let sin = length.select(y / length, S::of(0.0));
    vec![cos, sin, -sin, cos]
}

/// From the largest eigenvalue down.
pub(super) fn eigen<S: Scalar>(matrix: &[S]) -> (Vec<S>, Vec<S>) {
    let &[a, b, _, c] = matrix else { return (matrix.to_vec(), vec![S::of(1.0)]) };
    let trace = a + c;
    let half_difference = (a - c).times(0.5) * trace.recip_or_zero();
    let b = b * trace.recip_or_zero();
    let radius = norm(&[half_difference, b]);

    // Of the eigenvector's two forms, this takes the one without cancellation.
    let is_second_larger = half_difference.less(S::of(0.0));
    let larger = radius + half_difference.abs();
    let first = [is_second_larger.select(b, larger), is_second_larger.select(larger, b)];
    (vec![trace * radius.plus(0.5), trace * (-radius).plus(0.5)], basis_along(first))
}

pub(super) fn renewed_basis<S: Scalar>(basis: &[S], products: &[S]) -> (Vec<S>, Vec<S>) {
    if basis.len() == 1 {
        return (basis.to_vec(), vec![S::of(1.0)]);
    }
    let first = dot(&basis[..2], &products[..2]);
    let second = dot(&basis[2..], &products[2..]);
    let shifted = |index: usize| products[index] * (first + second).recip_or_zero() + basis[index].times(SHIFT);

    let swap = first.less(second);
    let leading = [0, 1].map(|index| swap.select(shifted(2 + index), shifted(index)));
    (basis_along(leading), vec![swap.complement(), swap, swap, swap.complement()])
}
