//! Matrix products. The right factor is copied into panels of 16 columns, and the left one is read where it lies.
//!
//! The libraries copy both factors, which costs much at the sizes here, and their tiles overflow the registers that a
//! browser has for wasm. An entry's terms are added in order, so it does not depend on the other rows of the product.

use super::{LANES, Lanes, add_scaled, padded, transposed};
use crate::parallel::{for_column_blocks, is_shared};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use std::ops::Range;

/// The most rows of a panel, with which it stays in the first cache.
const DEPTH: usize = 128;
/// The columns of the right factor that are taken together.
const BLOCK_WIDTH: usize = 16 * LANES;
/// A right factor with more entries is seldom in a cache.
const LARGE: usize = 1 << 18;
/// Up to so many rows on the left, making panels takes longer than it saves.
const FEW_ROWS: usize = 4;

/// A part of a row-major matrix, or its transpose.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    /// Whole stored rows, each of `stride` values.
    values: &'a [f32],
    stride: usize,
    /// Where the part starts in a stored row.
    offset: usize,
    rows: usize,
    columns: usize,
    is_transposed: bool,
}

impl<'a> Matrix<'a> {
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        let stride = columns.max(1);
        Self { values, stride, offset: 0, rows: values.len() / stride, columns, is_transposed: false }
    }

    /// [`new`](Self::new), which keeps its number of `rows` even if it has no columns.
    pub fn with_shape(values: &'a [f32], rows: usize, columns: usize) -> Self {
        Self { rows, ..Self::new(values, columns) }
    }

    pub fn rows(self) -> usize {
        self.rows
    }

    pub fn columns(self) -> usize {
        self.columns
    }

    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, is_transposed: !self.is_transposed, ..self }
    }

    pub fn part(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let (stored, within) = if self.is_transposed { (&columns, &rows) } else { (&rows, &columns) };
        Self {
            values: &self.values[stored.start * self.stride..stored.end * self.stride],
            offset: self.offset + within.start,
            rows: rows.len(),
            columns: columns.len(),
            ..self
        }
    }

    #[inline(always)]
    fn stored_rows(self) -> impl Iterator<Item = &'a [f32]> {
        let length = if self.is_transposed { self.rows } else { self.columns };
        self.values.chunks_exact(self.stride).map(move |row| &row[self.offset..][..length])
    }

    /// Copies a matrix of at most 16 columns into `panel`, padded with zeros.
    pub fn pack(self, panel: &mut Vec<Lanes>) {
        panel.clear();
        if !self.is_transposed {
            panel.extend(self.stored_rows().map(|row| row.first_chunk().copied().unwrap_or_else(|| padded(row))));
            return;
        }
        panel.resize(self.rows, [0.0; LANES]);
        let mut copied = 0;
        if self.columns == LANES {
            copied = self.rows / 4 * 4;
            dispatch!(Level::new(), simd => self.pack_squares(simd, panel.as_chunks_mut().0));
        }
        if copied < self.rows {
            for (lane, column) in (0..LANES).zip(self.stored_rows()) {
                for (row, &value) in panel[copied..].iter_mut().zip(&column[copied..]) {
                    row[lane] = value;
                }
            }
        }
    }

    /// The panel of each 16 columns, one after another.
    pub(super) fn panels(self) -> Vec<Lanes> {
        let mut panels = Vec::with_capacity(self.rows * self.columns.div_ceil(LANES));
        let mut panel = vec![];
        for columns in ranges(self.columns, LANES).filter(|_| self.rows > 0) {
            self.part(0..self.rows, columns).pack(&mut panel);
            panels.extend_from_slice(&panel);
        }
        panels
    }

    /// Copies it into rows of that `stride`, from the column `left` on.
    pub fn copy_to(self, rows: &mut [f32], stride: usize, left: usize) {
        let mut panel = vec![];
        for columns in ranges(self.columns, LANES).filter(|_| self.rows > 0) {
            self.part(0..self.rows, columns.clone()).pack(&mut panel);
            for (row, lanes) in rows.chunks_mut(stride).zip(&panel) {
                row[left..][columns.clone()].copy_from_slice(&lanes[..columns.len()]);
            }
        }
    }

    /// Row by row.
    pub fn to_vec(self) -> Vec<f32> {
        let mut values = vec![0.0; self.rows * self.columns];
        self.copy_to(&mut values, self.columns, 0);
        values
    }

    /// Fills a `panel` from a transposed matrix, in squares of 4 × 4.
    #[inline(always)]
    fn pack_squares<S: Simd>(self, simd: S, panel: &mut [[Lanes; 4]]) {
        for lane in (0..LANES).step_by(4) {
            let column = |index: usize| {
                &self.values[(lane + index) * self.stride + self.offset..].as_chunks().0[..self.rows / 4]
            };
            let columns = column(0).iter().zip(column(1)).zip(column(2)).zip(column(3));
            for (rows, (((a, b), c), d)) in panel.iter_mut().zip(columns) {
                for (row, four) in rows.iter_mut().zip(transposed(simd, [a, b, c, d])) {
                    row[lane..lane + 4].copy_from_slice(&four);
                }
            }
        }
    }
}

/// The 16 columns of a sum that a panel adds to.
struct Strip<'a> {
    values: &'a mut [f32],
    stride: usize,
}

impl Strip<'_> {
    #[inline(always)]
    fn row(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.stride..][..LANES]
    }

    /// Adds the rows of a·panel from `first` on, in tiles of `ROWS` that stay in registers. Returns the first row left.
    #[inline(always)]
    fn add_tiles<S: Simd, const ROWS: usize>(&mut self, simd: S, a: Matrix, panel: &[Lanes], first: usize) -> usize {
        let mut top = first;
        while top + ROWS <= a.rows {
            let mut sums = [f32x16::splat(simd, 0.0); ROWS];
            for (index, sum) in sums.iter_mut().enumerate() {
                *sum = f32x16::from_slice(simd, self.row(top + index));
            }

            if a.is_transposed {
                for (stored, lanes) in a.values.chunks_exact(a.stride).zip(panel) {
                    let lanes = f32x16::load_array_ref(simd, lanes);
                    for (sum, &factor) in sums.iter_mut().zip(&stored[a.offset + top..][..ROWS]) {
                        *sum = lanes.mul_add(factor, *sum);
                    }
                }
            } else {
                let mut rows: [&[f32]; ROWS] = [&[]; ROWS];
                for (index, row) in rows.iter_mut().enumerate() {
                    *row = &a.values[(top + index) * a.stride + a.offset..][..panel.len()];
                }
                for (step, lanes) in panel.iter().enumerate() {
                    let lanes = f32x16::load_array_ref(simd, lanes);
                    for (sum, row) in sums.iter_mut().zip(rows) {
                        *sum = lanes.mul_add(row[step], *sum);
                    }
                }
            }

            for (index, sum) in sums.into_iter().enumerate() {
                sum.store_slice(self.row(top + index));
            }
            top += ROWS;
        }
        top
    }

    /// Eight registers of sums keep the adders busy. With more, a browser spills them and takes half as long again.
    #[inline(always)]
    fn add_all_tiles<S: Simd>(&mut self, simd: S, a: Matrix, panel: &[Lanes]) {
        let rest = match S::f32s::LEN {
            16 => {
                let rest = self.add_tiles::<S, 8>(simd, a, panel, 0);
                self.add_tiles::<S, 4>(simd, a, panel, rest)
            }
            4 if !cfg!(target_arch = "aarch64") => self.add_tiles::<S, 2>(simd, a, panel, 0),
            _ => self.add_tiles::<S, 4>(simd, a, panel, 0),
        };
        self.add_tiles::<S, 1>(simd, a, panel, rest);
    }

    #[inline(never)]
    fn add_product(mut self, a: Matrix, panel: &[Lanes]) {
        dispatch!(Level::new(), simd => self.add_all_tiles(simd, a, panel));
    }
}

/// sum ← sum + a·panel.
pub fn add_panel_product(sum: &mut [Lanes], a: Matrix, panel: &[Lanes]) {
    Strip { values: sum.as_flattened_mut(), stride: LANES }.add_product(a, panel);
}

/// `0..length` in ranges of `size`.
fn ranges(length: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(size).map(move |start| start..length.min(start + size))
}

/// Adds a·b to the first columns of a `sum` with that `stride`, for a b of at most 16 columns. `panel` is room for b.
fn add_strip(sum: &mut [f32], stride: usize, a: Matrix, b: Matrix, panel: &mut Vec<Lanes>) {
    b.pack(panel);
    if b.columns == LANES {
        return Strip { values: sum, stride }.add_product(a, panel);
    }
    let mut narrow = Vec::from_iter(sum.chunks(stride).map(|row| padded(&row[..b.columns])));
    add_panel_product(&mut narrow, a, panel);
    for (row, lanes) in sum.chunks_mut(stride).zip(&narrow) {
        row[..b.columns].copy_from_slice(&lanes[..b.columns]);
    }
}

/// sum ← sum + a·b.
fn add_by_panels(sum: &mut [f32], a: Matrix, b: Matrix) {
    let mut panel = Vec::with_capacity(b.rows.min(DEPTH));
    let mut copy = vec![];
    for block_columns in ranges(b.columns, BLOCK_WIDTH) {
        for terms in ranges(b.rows, DEPTH) {
            let mut block = b.part(terms.clone(), block_columns.clone());
            // Memory delivers a block's rows much faster than its panels.
            if b.values.len() > LARGE && !b.is_transposed {
                copy.clear();
                block.stored_rows().for_each(|row| copy.extend_from_slice(row));
                block = Matrix::new(&copy, block.columns);
            }

            for columns in ranges(block.columns, LANES) {
                let left = block_columns.start + columns.start;
                let a = a.part(0..a.rows, terms.clone());
                add_strip(&mut sum[left..], b.columns, a, block.part(0..block.rows, columns), &mut panel);
            }
        }
    }
}

/// sum ← sum + a·b.
pub fn add_product(sum: &mut [f32], a: Matrix, b: Matrix) {
    if sum.is_empty() {
        return;
    }
    if a.rows > FEW_ROWS || a.is_transposed || b.is_transposed {
        return add_by_panels(sum, a, b);
    }
    for (step, term) in b.stored_rows().enumerate() {
        for (sum, factors) in sum.chunks_mut(b.columns).zip(a.stored_rows()) {
            add_scaled(sum, factors[step], term);
        }
    }
}

/// a·b, which threads share.
pub fn product(a: Matrix, b: Matrix) -> Vec<f32> {
    let mut product = vec![0.0; a.rows * b.columns];
    if !is_shared(product.len().saturating_mul(b.rows)) {
        add_product(&mut product, a, b);
        return product;
    }
    for_column_blocks(&mut Vec::from_iter(product.chunks_mut(b.columns)), b.rows, &|first, rows| {
        let width = rows[0].len();
        let mut block = vec![0.0; rows.len() * width];
        add_product(&mut block, a, b.part(0..b.rows, first..first + width));
        for (row, computed) in rows.iter_mut().zip(block.chunks(width)) {
            row.copy_from_slice(computed);
        }
    });
    product
}
