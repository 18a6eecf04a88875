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
        let product = Product { a: a.padded(), b: b.padded(), terms: a.columns, strides: [a.stride, b.stride], addend };
        dispatch!(Level::new(), simd => product.write(simd, self.padded_mut(), [a.rows, b.columns]));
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
}

/// a·b + addend. The result has the stride of b.
struct Product<'a, T> {
    a: &'a [T],
    b: &'a [T],
    /// The columns of a.
    terms: usize,
    /// Of a and of b.
    strides: [usize; 2],
    addend: Addend<'a, T>,
}

impl<T: Real> Product<'_, T> {
    #[inline(always)]
    fn write<S: Simd>(&self, simd: S, result: &mut [T], [rows, columns]: [usize; 2]) {
        let mut top = 0;
        while top + 4 <= rows {
            self.write_band::<S, 4>(simd, result, top, columns);
            top += 4;
        }
        for top in top..rows {
            self.write_band::<S, 1>(simd, result, top, columns);
        }
    }

    /// Eight vectors of sums keep the adders busy. With more, a browser runs out of registers.
    #[inline(always)]
    fn write_band<S: Simd, const ROWS: usize>(&self, simd: S, result: &mut [T], top: usize, columns: usize) {
        let lanes = Vector::<T, S>::LEN;
        let [a_stride, stride] = self.strides;
        let mut factors: [&[T]; ROWS] = [&[]; ROWS];
        let mut offsets = [T::default(); ROWS];
        for row in 0..ROWS {
            factors[row] = &self.a[(top + row) * a_stride..][..self.terms];
            if let Addend::Column(column) = self.addend {
                offsets[row] = column[top + row];
            }
        }

        let band = &mut result[top * stride..][..ROWS * stride];
        let mut left = 0;
        while left + lanes < columns {
            self.write_tile::<S, ROWS, 2>(simd, factors, offsets, band, left);
            left += 2 * lanes;
        }
        if left < columns {
            self.write_tile::<S, ROWS, 1>(simd, factors, offsets, band, left);
        }
    }

    /// Its sums, `ROWS` by `VECTORS`, stay in registers. They begin at the `offsets`.
    #[inline(always)]
    fn write_tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        factors: [&[T]; ROWS],
        offsets: [T; ROWS],
        band: &mut [T],
        left: usize,
    ) {
        let lanes = Vector::<T, S>::LEN;
        let [_, stride] = self.strides;
        let strip = left..left + VECTORS * lanes;
        let zero = splat::<T, S>(simd, 0.0);
        let mut sums = [[zero; VECTORS]; ROWS];
        for (sums, offset) in sums.iter_mut().zip(offsets) {
            *sums = [Vector::<T, S>::splat(simd, offset); VECTORS];
        }

        let mut rest = self.b;
        for term in 0..self.terms {
            let Some((row, later)) = rest.split_at_checked(stride) else { break };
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

        let is_added = matches!(self.addend, Addend::Own);
        let mut rest = band;
        for sums in sums {
            let Some((row, later)) = rest.split_at_mut_checked(stride) else { break };
            rest = later;
            let target = &mut row[strip.clone()];
            for (index, sum) in sums.into_iter().enumerate() {
                let total = if is_added { sum + load(simd, target, index * lanes) } else { sum };
                store::<T, S>(total, target, index * lanes);
            }
        }
    }
}
