//! Cholesky's factorization, with solves for many right sides. Matrices are flat and row-major.
//!
//! Each step combines whole rows, which suits SIMD. nalgebra's versions are scalar in wasm.

use crate::parallel;
use crate::simd::double::{Terms, add_combination, add_combinations};
use std::ops::Range;

/// The rows that take what they need from all earlier ones in a single product.
const BLOCK: usize = 64;
/// The columns of an inverse that are solved for together.
const INVERSE_COLUMNS: usize = 256;

/// L, with L·Lᵀ = A.
pub(super) struct Cholesky {
    size: usize,
    /// Lᵀ, from its diagonal to the right.
    transpose: Vec<f64>,
}

fn divide(row: &mut [f64], divisor: f64) {
    let factor = 1.0 / divisor;
    for entry in row {
        *entry *= factor;
    }
}

fn blocks(size: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..size).step_by(BLOCK).map(move |start| start..size.min(start + BLOCK))
}

impl Cholesky {
    /// `None` unless the symmetric `matrix` is positive definite.
    pub fn new(mut matrix: Vec<f64>, size: usize) -> Option<Self> {
        for Range { start, end } in blocks(size) {
            let (above, block) = matrix[..end * size].split_at_mut(start * size);
            let mut rows = Vec::from_iter(block.chunks_mut(size).map(|row| &mut row[start..]));
            let terms = Terms { values: &above[start..], stride: size, count: start };
            add_combinations(&mut rows, |row, k| -terms.values[k * size + row], terms);

            for index in start..end {
                let (above, rest) = block.split_at_mut((index - start) * size);
                let row = &mut rest[index..size];
                let factors = Vec::from_iter(above.chunks(size).map(|term| -term[index]));
                add_combination(row, &factors, above.get(index..).unwrap_or_default(), size);
                let pivot = Some(row[0]).filter(|&pivot| pivot > 0.0)?;
                divide(row, pivot.sqrt());
            }
        }
        Some(Self { size, transpose: matrix })
    }

    /// An entry of the part of L that lies below and right of the diagonal's entry `first`.
    fn entry(&self, first: usize, row: usize, column: usize) -> f64 {
        self.transpose[(first + column) * self.size + first + row]
    }

    /// right ← L⁻¹·right, for the part of L from `first` on.
    fn substitute_forward(&self, first: usize, right: &mut [f64]) {
        let size = self.size - first;
        let width = right.len() / size.max(1);
        for Range { start, end } in blocks(size) {
            let (above, block) = right[..end * width].split_at_mut(start * width);
            let terms = Terms { values: above, stride: width, count: start };
            let factor = |row, k| -self.entry(first, start + row, k);
            add_combinations(&mut Vec::from_iter(block.chunks_mut(width)), factor, terms);

            for index in start..end {
                let (above, rest) = block.split_at_mut((index - start) * width);
                let factors = Vec::from_iter((start..index).map(|k| -self.entry(first, index, k)));
                add_combination(&mut rest[..width], &factors, above, width);
                divide(&mut rest[..width], self.entry(first, index, index));
            }
        }
    }

    /// right ← L⁻ᵀ·right, for the part of L from `first` on.
    fn substitute_backward(&self, first: usize, right: &mut [f64]) {
        let size = self.size - first;
        let width = right.len() / size.max(1);
        for Range { start, end } in blocks(size).rev() {
            let (block, below) = right[start * width..].split_at_mut((end - start) * width);
            let terms = Terms { values: below, stride: width, count: size - end };
            let factor = |row, k| -self.entry(first, end + k, start + row);
            add_combinations(&mut Vec::from_iter(block.chunks_mut(width)), factor, terms);

            for index in (start..end).rev() {
                let (row, below) = block[(index - start) * width..].split_at_mut(width);
                let factors = Vec::from_iter((index + 1..end).map(|k| -self.entry(first, k, index)));
                add_combination(row, &factors, below, width);
                divide(row, self.entry(first, index, index));
            }
        }
    }

    /// right ← L⁻¹·right.
    pub fn solve_lower(&self, right: &mut [f64]) {
        self.substitute_forward(0, right);
    }

    /// right ← A⁻¹·right.
    pub fn solve(&self, right: &mut [f64]) {
        self.substitute_forward(0, right);
        self.substitute_backward(0, right);
    }

    /// Some columns of A⁻¹ from the diagonal down, which depend only on the part of L from there on.
    fn inverse_columns(&self, columns: Range<usize>) -> Vec<f64> {
        let width = columns.len();
        let mut right = vec![0.0; (self.size - columns.start) * width];
        for index in 0..width {
            right[index * width + index] = 1.0;
        }
        self.substitute_forward(columns.start, &mut right);
        self.substitute_backward(columns.start, &mut right);
        right
    }

    pub fn inverse(&self) -> Vec<f64> {
        let size = self.size;
        let ranges = || (0..size).step_by(INVERSE_COLUMNS).map(|first| first..size.min(first + INVERSE_COLUMNS));
        let mut inverse = vec![0.0; size * size];
        for (columns, solved) in ranges().zip(parallel::map(ranges(), |columns| self.inverse_columns(columns))) {
            for (row, entries) in (columns.start..).zip(solved.chunks(columns.len())) {
                for (column, &entry) in columns.clone().zip(entries) {
                    inverse[row * size + column] = entry;
                    inverse[column * size + row] = entry;
                }
            }
        }
        inverse
    }
}
