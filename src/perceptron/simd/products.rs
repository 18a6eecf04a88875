//! Products of matrices.

use super::{Matrix, Real, Vector, load, splat, store};
use fearless_simd::{Level, dispatch, prelude::*};

/// What is added to a product.
#[derive(Clone, Copy)]
pub enum Addend<'a, T> {
    Nothing,
    /// What the result held before.
    Own,
    /// One number for each row.
    Column(&'a [T]),
}

/// Σ a·b as eight partial sums, of which the lanes are added in pairs.
#[inline(always)]
fn dot<T: Real, S: Simd>(simd: S, a: &[T], b: &[T]) -> T {
    let (a, a_rest) = a.as_chunks::<8>();
    let (b, b_rest) = b.as_chunks::<8>();
    let mut sums = T::Eight::<S>::splat(simd, T::default());
    for (a, b) in a.iter().zip(b) {
        sums += T::Eight::<S>::from_slice(simd, a) * T::Eight::<S>::from_slice(simd, b);
    }
    let mut sum = ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sum += a * b;
    }
    sum
}

pub fn row_dot<T: Real>(a: &[T], b: &[T]) -> T {
    dispatch!(Level::new(), simd => dot(simd, a, b))
}

impl<T: Real> Matrix<T> {
    pub fn times(&self, other: &Self) -> Self {
        let mut product = Self::default();
        product.assign_product(self, other, Addend::Nothing);
        product
    }

    /// self ← a·b + addend. An entry's terms are added in order.
    pub(crate) fn assign_product(&mut self, a: &Self, b: &Self, addend: Addend<T>) {
        self.reshape(a.rows, b.columns);
        dispatch!(Level::new(), simd => self.multiply(simd, a, b, addend));
    }

    /// self ← self + a·bᵀ, by dot products. It suits an `a` or a `b` that has too few rows to fill a vector.
    pub(crate) fn add_row_dots(&mut self, a: &Self, b: &Self) {
        dispatch!(Level::new(), simd => self.add_dots(simd, a, b));
    }

    #[inline(always)]
    fn add_dots<S: Simd>(&mut self, simd: S, a: &Self, b: &Self) {
        for row in 0..a.rows {
            for (column, sum) in self.row_mut(row).iter_mut().enumerate() {
                *sum += dot(simd, a.row(row), b.row(column));
            }
        }
    }

    /// Eight vectors of sums keep the adders busy. With more, a browser runs out of registers.
    #[inline(always)]
    fn multiply<S: Simd>(&mut self, simd: S, a: &Self, b: &Self, addend: Addend<T>) {
        let lanes = Vector::<T, S>::LEN;
        for left in (0..b.columns).step_by(2 * lanes) {
            if left + lanes < b.columns {
                let rest = self.multiply_tiles::<S, 4, 2>(simd, a, b, addend, [0, left]);
                self.multiply_tiles::<S, 1, 2>(simd, a, b, addend, [rest, left]);
            } else {
                let rest = self.multiply_tiles::<S, 4, 1>(simd, a, b, addend, [0, left]);
                self.multiply_tiles::<S, 1, 1>(simd, a, b, addend, [rest, left]);
            }
        }
    }

    /// Fills a strip downwards, in tiles of `ROWS` by `VECTORS` that stay in registers. Returns the first row left.
    #[inline(always)]
    fn multiply_tiles<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        a: &Self,
        b: &Self,
        addend: Addend<T>,
        [mut top, left]: [usize; 2],
    ) -> usize {
        let lanes = Vector::<T, S>::LEN;
        let zero = splat::<T, S>(simd, 0.0);
        let strip = left..left + VECTORS * lanes;
        let stride = self.stride;
        while top + ROWS <= a.rows {
            let mut factors: [&[T]; ROWS] = [&[]; ROWS];
            for (row, factors) in factors.iter_mut().enumerate() {
                *factors = a.row(top + row);
            }

            let mut sums = [[zero; VECTORS]; ROWS];
            let mut rest = b.padded();
            for term in 0..a.columns {
                let Some((row, later)) = rest.split_at_checked(b.stride) else { break };
                rest = later;
                let mut vectors = [zero; VECTORS];
                for (index, vector) in vectors.iter_mut().enumerate() {
                    *vector = load(simd, &row[strip.clone()], index * lanes);
                }
                for (sums, factors) in sums.iter_mut().zip(factors) {
                    for (sum, vector) in sums.iter_mut().zip(vectors) {
                        *sum += vector * factors[term];
                    }
                }
            }

            for (row, sums) in (top..).zip(sums) {
                let target = &mut self.padded_mut()[row * stride..][strip.clone()];
                for (index, sum) in sums.into_iter().enumerate() {
                    let total = match addend {
                        Addend::Nothing => sum,
                        Addend::Own => sum + load(simd, target, index * lanes),
                        Addend::Column(column) => sum + column[row],
                    };
                    store::<T, S>(total, target, index * lanes);
                }
            }
            top += ROWS;
        }
        top
    }
}
