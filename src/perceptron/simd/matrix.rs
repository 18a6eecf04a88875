//! Matrices whose rows are padded to whole vectors.

use super::{Real, Vector, load, splat, store};
use fearless_simd::{Level, dispatch, prelude::*};

/// The lanes of the widest vector that the target may have.
const MAX_LANES: usize = if cfg!(any(target_arch = "wasm32", target_arch = "aarch64")) { 4 } else { 16 };
/// In bytes. A vector that straddles two lines of the cache takes twice as long to load.
const ALIGNMENT: usize = 4 * MAX_LANES;

/// Row by row. The padding, to the right and below, may hold anything, and never enters a result.
#[derive(Clone, Default)]
pub struct Matrix<T> {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    /// From one row to the next.
    pub(crate) stride: usize,
    storage: Vec<T>,
    /// Where in `storage` the first row begins.
    start: usize,
}

impl<T: Real> Matrix<T> {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut matrix = Self::default();
        matrix.reshape(rows, columns);
        matrix
    }

    /// From `values`, row by row.
    pub fn new(values: &[f64], columns: usize) -> Self {
        let mut matrix = Self::default();
        matrix.assign(values, columns, 1.0);
        matrix
    }

    /// The entries are then whatever was there before.
    pub(crate) fn reshape(&mut self, rows: usize, columns: usize) {
        self.rows = rows;
        self.columns = columns;
        self.stride = columns.max(1).next_multiple_of(MAX_LANES);
        let length = rows.next_multiple_of(MAX_LANES) * self.stride + MAX_LANES;
        if self.storage.len() < length {
            self.storage = vec![T::default(); length];
            self.start = self.storage.as_ptr().align_offset(ALIGNMENT).min(MAX_LANES);
        }
    }

    /// Becomes `factor` times `values`, which are row by row.
    pub(crate) fn assign(&mut self, values: &[f64], columns: usize, factor: f64) {
        self.assign_rows(values.chunks_exact(columns.max(1)), columns, factor);
    }

    pub(crate) fn assign_rows<'a>(
        &mut self,
        rows: impl ExactSizeIterator<Item = &'a [f64]>,
        columns: usize,
        factor: f64,
    ) {
        self.reshape(rows.len(), columns);
        let stride = self.stride;
        for (own, row) in self.padded_mut().chunks_exact_mut(stride).zip(rows) {
            for (own, value) in own.iter_mut().zip(row) {
                *own = T::of(factor * value);
            }
        }
    }

    /// The rows, with their padding.
    #[inline(always)]
    pub(crate) fn padded(&self) -> &[T] {
        &self.storage[self.start..][..self.rows * self.stride]
    }

    #[inline(always)]
    pub(crate) fn padded_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..][..self.rows * self.stride]
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &[T] {
        &self.storage[self.start + row * self.stride..][..self.columns]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.storage[self.start + row * self.stride..][..self.columns]
    }

    /// Appends `factor` times the entries, row by row.
    pub(crate) fn append_to(&self, values: &mut Vec<f64>, factor: f64) {
        for row in 0..self.rows {
            values.extend(self.row(row).iter().map(|&entry| factor * entry.into()));
        }
    }

    /// Row by row.
    pub fn values(&self) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.rows * self.columns);
        self.append_to(&mut values, 1.0);
        values
    }

    /// self ← own·self + factor·other.
    pub(crate) fn combine(&mut self, own: f64, factor: f64, other: &Self) {
        for (entry, &other) in self.padded_mut().iter_mut().zip(other.padded()) {
            *entry = T::of(own) * *entry + T::of(factor) * other;
        }
    }

    pub fn transposed(&self) -> Self {
        let mut transposed = Self::default();
        transposed.assign_transposed(self);
        transposed
    }

    pub(crate) fn assign_transposed(&mut self, source: &Self) {
        self.reshape(source.columns, source.rows);
        dispatch!(Level::new(), simd => self.transpose_squares(simd, source));
    }

    /// Interleaving a square's upper rows with its lower ones, log₂ n times over, transposes it.
    #[inline(always)]
    fn transpose_squares<S: Simd>(&mut self, simd: S, source: &Self) {
        let n = Vector::<T, S>::LEN;
        for top in (0..source.rows).step_by(n) {
            let band = &source.storage[source.start + top * source.stride..][..n * source.stride];
            for left in (0..source.columns).step_by(n) {
                let mut square = [splat::<T, S>(simd, 0.0); MAX_LANES];
                for (row, vector) in square[..n].iter_mut().enumerate() {
                    *vector = load(simd, band, row * source.stride + left);
                }
                for _ in 0..n.ilog2() {
                    let before = square;
                    for row in 0..n / 2 {
                        (square[2 * row], square[2 * row + 1]) = before[row].interleave(before[row + n / 2]);
                    }
                }
                let target = &mut self.storage[self.start + left * self.stride..][..n * self.stride];
                for (row, &vector) in square[..n].iter().enumerate() {
                    store::<T, S>(vector, target, row * self.stride + top);
                }
            }
        }
    }
}
