//! Cholesky's factorization, with solves for many right sides. Matrices are flat and row-major.
//!
//! Each step combines whole rows, which suits SIMD. nalgebra's versions are scalar in wasm.

use crate::simd::double::add_combination;

/// L, with L·Lᵀ = A.
pub(super) struct Cholesky {
    size: usize,
    /// Lᵀ, from its diagonal to the right.
    transpose: Vec<f64>,
}

/// Fills `factors` with minus the entries at `index` of some rows of that `length`.
pub(super) fn negated_column(rows: &[f64], length: usize, index: usize, factors: &mut Vec<f64>) {
    factors.clear();
    factors.extend(rows.iter().skip(index).step_by(length).map(|entry| -entry));
}

pub(super) fn divide(row: &mut [f64], divisor: f64) {
    let factor = 1.0 / divisor;
    for entry in row {
        *entry *= factor;
    }
}

impl Cholesky {
    /// `None` unless the symmetric `matrix` is positive definite.
    pub fn new(mut matrix: Vec<f64>, size: usize) -> Option<Self> {
        let mut factors = vec![];
        for index in 0..size {
            let (above, rest) = matrix.split_at_mut(index * size);
            let row = &mut rest[index..size];
            negated_column(above, size, index, &mut factors);
            add_combination(row, &factors, &above[index..], size);
            let pivot = Some(row[0]).filter(|&pivot| pivot > 0.0)?;
            divide(row, pivot.sqrt());
        }
        Some(Self { size, transpose: matrix })
    }

    /// right ← L⁻¹·right.
    pub fn solve_lower(&self, right: &mut [f64]) {
        let size = self.size;
        let width = right.len() / size.max(1);
        let mut factors = vec![];
        for index in 0..size {
            let (above, rest) = right.split_at_mut(index * width);
            negated_column(&self.transpose[..index * size], size, index, &mut factors);
            add_combination(&mut rest[..width], &factors, above, width);
            divide(&mut rest[..width], self.transpose[index * size + index]);
        }
    }

    /// right ← A⁻¹·right.
    pub fn solve(&self, right: &mut [f64]) {
        self.solve_lower(right);
        let size = self.size;
        let width = right.len() / size.max(1);
        for index in (0..size).rev() {
            let (row, below) = right[index * width..].split_at_mut(width);
            let column = &self.transpose[index * size..][index..size];
            let factors = Vec::from_iter(column[1..].iter().map(|entry| -entry));
            add_combination(row, &factors, below, width);
            divide(row, column[0]);
        }
    }

    pub fn inverse(&self) -> Vec<f64> {
        let mut inverse = vec![0.0; self.size * self.size];
        for diagonal in inverse.iter_mut().step_by(self.size + 1) {
            *diagonal = 1.0;
        }
        self.solve(&mut inverse);
        inverse
    }
}
