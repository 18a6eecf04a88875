//! The Cholesky factor of a covariance matrix, which grows as points arrive.

use super::lanes::{LANES, Lanes, dot, dots, vectorized};
use bytemuck::{cast_slice, cast_slice_mut};
use nalgebra::DMatrix;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use wide::f64x8;

/// The rows that a solve works on at once: as many as keep their sums in eight registers.
const TILE_ROWS: usize = if cfg!(target_arch = "wasm32") { 2 } else { 4 };
/// The jitters that are tried in turn, as powers of ten of the diagonal.
const JITTER_POWERS: Range<i32> = -12..4;

/// For up to eight columns of a symmetric matrix, one in each lane: the rows from 0 to the last of those columns.
pub(crate) type Columns<'a> = dyn Fn(Range<usize>) -> Vec<Lanes> + 'a;

/// L, with LLᵀ = A.
#[derive(Clone, Debug)]
pub(crate) struct Factor {
    size: usize,
    /// L below the diagonal and Lᵀ above it, so that both its rows and its columns are contiguous.
    /// The type aligns each line with the processor's cache lines.
    square: Vec<f64x8>,
    /// The side of the `square`, which is padded with zeros to whole [`Lanes`].
    stride: usize,
    /// What all of A's diagonal entries share, with the jitter so far.
    diagonal: f64,
    untried_jitters: Range<i32>,
    /// The rows of L⁻¹ that have been asked for, packed. Clones share them.
    known_inverse: Arc<Mutex<Vec<f64>>>,
    /// The rows before those of [`push_row`](Self::push_row), in which the clones agree.
    shared_rows: usize,
}

/// The number of entries in the first `rows` of a lower triangle.
pub(super) fn triangle(rows: usize) -> usize {
    rows * (rows + 1) / 2
}

/// `range` in pieces that fill the lanes.
fn blocks(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(LANES).map(move |first| first..range.end.min(first + LANES))
}

impl Factor {
    /// The factor of a matrix that has no rows yet.
    pub fn new(diagonal: f64) -> Self {
        Self {
            size: 0,
            square: vec![],
            stride: 0,
            diagonal,
            untried_jitters: JITTER_POWERS,
            known_inverse: Arc::default(),
            shared_rows: 0,
        }
    }

    /// Row i of L up to the diagonal, and from there on column i.
    #[inline(always)]
    fn line(&self, i: usize) -> &[f64] {
        &cast_slice(&self.square)[i * self.stride..][..self.stride]
    }

    /// Lᵢᵢ.
    #[inline(always)]
    pub fn pivot(&self, i: usize) -> f64 {
        self.line(i)[i]
    }

    #[inline(always)]
    fn set(&mut self, row: usize, column: usize, entry: f64) {
        let square = cast_slice_mut(&mut self.square);
        square[row * self.stride + column] = entry;
        square[column * self.stride + row] = entry;
    }

    fn reserve(&mut self, size: usize) {
        let stride = size.next_multiple_of(LANES);
        if stride > self.stride {
            let mut square = vec![f64x8::ZERO; stride * stride / LANES];
            for i in 0..self.size {
                cast_slice_mut(&mut square)[i * stride..][..self.stride].copy_from_slice(self.line(i));
            }
            self.square = square;
            self.stride = stride;
        }
    }

    /// Grows to `size` rows, in O(n²) for each. It adds as much jitter to the diagonal as rounding makes necessary.
    /// The result has the same bits however the rows are divided among calls.
    /// Each row's entry of `excess`, if it has one, is added to its diagonal.
    pub fn extend(&mut self, size: usize, excess: &[f64], columns: &Columns) {
        let mut known_inverse = self.known_inverse.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.reserve(size);
        while !blocks(self.size..size).all(|block| self.append(&mut columns(block), excess)) {
            known_inverse.clear();
            self.size = 0;
            let Some(power) = self.untried_jitters.next() else {
                // No jitter repairs a matrix that is not finite, as the hyperparameters of a failing step can make it.
                self.set_identity(size);
                break;
            };
            self.diagonal += libm::exp10(f64::from(power)) * self.diagonal;
        }
        self.known_inverse = Arc::new(Mutex::new(known_inverse));
        self.shared_rows = size;
    }

    fn set_identity(&mut self, size: usize) {
        self.square.fill(f64x8::ZERO);
        for i in 0..size {
            self.set(i, i, 1.0);
        }
        self.size = size;
    }

    /// Adds a row for each of the next [`Columns`]. It fails if the matrix is not positive definite.
    fn append(&mut self, columns: &mut [Lanes], excess: &[f64]) -> bool {
        let first = self.size;
        self.solve_block(0, &mut columns[..first]);
        vectorized(
            #[inline(always)]
            || {
                for (lane, row) in (first..columns.len()).enumerate() {
                    let mut remainder = columns[row];
                    remainder[lane] = self.diagonal + excess.get(row).unwrap_or(&0.0);
                    for (j, solved) in columns[..row].iter().enumerate() {
                        self.set(row, j, solved[lane]);
                        remainder = remainder - *solved * solved[lane];
                    }
                    let pivot = remainder.to_array()[lane].sqrt();
                    if pivot == 0.0 || pivot.is_nan() {
                        return false;
                    }
                    self.set(row, row, pivot);
                    columns[row] = remainder / pivot;
                }
                self.size = columns.len();
                true
            },
        )
    }

    /// Adds a row of L itself, which ends with its pivot.
    pub fn push_row(&mut self, row: &[f64]) {
        self.reserve(self.size + 1);
        for (j, &entry) in row.iter().enumerate() {
            self.set(self.size, j, entry);
        }
        self.size += 1;
    }

    /// L⁻¹b.
    pub fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        vectorized(
            #[inline(always)]
            || {
                for rows in blocks(0..self.size) {
                    let mut sums = Lanes::load(&b[rows.clone()]);
                    let block = rows.start / LANES;
                    let mut lines = self.square.chunks_exact(self.stride / LANES).map(|line| line[block].to_array());
                    for (&solved, line) in b[..rows.start].iter().zip(&mut lines) {
                        sums = sums - Lanes::from(line) * solved;
                    }

                    // The lanes past the last row are padding.
                    let mut sums = sums.to_array();
                    for lane in 0..LANES {
                        let line = lines.next().unwrap_or_default();
                        sums[lane] /= line[lane];
                        for later in lane + 1..LANES {
                            sums[later] -= sums[lane] * line[later];
                        }
                    }
                    b[rows.clone()].copy_from_slice(&sums[..rows.len()]);
                }
                b
            },
        )
    }

    /// L⁻ᵀb, with as many rows of L as `b` has.
    pub fn solve_transposed(&self, mut b: Vec<f64>) -> Vec<f64> {
        vectorized(
            #[inline(always)]
            || {
                for i in (0..b.len()).rev() {
                    b[i] = (b[i] - dot(&self.line(i)[i + 1..b.len()], &b[i + 1..])) / self.pivot(i);
                }
                b
            },
        )
    }

    /// [`solve`](Self::solve) in each lane, with the square part of L that begins at `first` and is as long as `b`.
    pub fn solve_block(&self, first: usize, b: &mut [Lanes]) {
        vectorized(
            #[inline(always)]
            || {
                let tiled = b.len() - b.len() % TILE_ROWS;
                for done in (0..tiled).step_by(TILE_ROWS) {
                    self.solve_tile::<TILE_ROWS>(first, done, b);
                }
                for done in tiled..b.len() {
                    self.solve_tile::<1>(first, done, b);
                }
            },
        );
    }

    /// Solves for the `ROWS` entries of `b` after the first `done`. Nearly all of a large search's time is spent here.
    #[inline(always)]
    fn solve_tile<const ROWS: usize>(&self, first: usize, done: usize, b: &mut [Lanes]) {
        let (solved, unsolved) = b.split_at_mut(done);
        let mut sums = [Lanes::from(0.0); ROWS];
        let mut rows: [&[f64]; ROWS] = [&[]; ROWS];
        for r in 0..ROWS {
            sums[r] = unsolved[r];
            rows[r] = &self.line(first + done + r)[first..][..solved.len()];
        }
        // With one index for all, the compiler drops the bounds checks.
        for j in 0..solved.len() {
            for r in 0..ROWS {
                sums[r] = sums[r] - solved[j] * rows[r][j];
            }
        }
        for r in 0..ROWS {
            let corner = &self.line(first + done + r)[first + done..];
            for earlier in 0..r {
                sums[r] = sums[r] - unsolved[earlier] * corner[earlier];
            }
            unsolved[r] = sums[r] / corner[r];
        }
    }

    /// The same for [`solve_transposed`](Self::solve_transposed).
    fn solve_block_transposed(&self, first: usize, b: &mut [Lanes]) {
        vectorized(
            #[inline(always)]
            || {
                for i in (0..b.len()).rev() {
                    let line = &self.line(first + i)[first..][..b.len()];
                    b[i] = (b[i] - dots(&b[i + 1..], &line[i + 1..])) / line[i];
                }
            },
        );
    }

    /// (LLᵀ)⁻¹. It is symmetric, so only its lower triangle is solved for.
    pub fn precision_matrix(&self) -> DMatrix<f64> {
        let n = self.size;
        let mut entries = vec![0.0; n * n];
        for columns in blocks(0..n) {
            let first = columns.start;
            let mut solved = vec![Lanes::from(0.0); n - first];
            for (lane, row) in solved[..columns.len()].iter_mut().enumerate() {
                row[lane] = 1.0;
            }
            self.solve_block(first, &mut solved);
            self.solve_block_transposed(first, &mut solved);
            for (i, row) in (first..).zip(&solved) {
                for j in first..columns.end.min(i + 1) {
                    entries[i * n + j] = row[j - first];
                    entries[j * n + i] = row[j - first];
                }
            }
        }
        DMatrix::from_vec(n, n, entries)
    }

    /// The lower triangle of L⁻¹, row by row. A row depends on none after it, so only new rows are solved for.
    pub fn inverse(&self) -> Vec<f64> {
        let mut known = self.known_inverse.lock().unwrap_or_else(PoisonError::into_inner);
        self.extend_inverse(&mut known, self.shared_rows);
        let mut inverse = known.clone();
        self.extend_inverse(&mut inverse, self.size);
        inverse
    }

    fn extend_inverse(&self, inverse: &mut Vec<f64>, size: usize) {
        // This undoes `triangle`.
        let known_rows = (2 * inverse.len()).isqrt();
        for row in known_rows..size {
            let mut unit_vector = vec![0.0; row + 1];
            unit_vector[row] = 1.0;
            inverse.extend(self.solve_transposed(unit_vector));
        }
    }
}
