//! A linear layer for inference. Its matrix is stored in panels, so no product has to copy it.

use super::{LANES, Lanes, Matrix, add_panel_product, add_to_rows};
use crate::parallel::for_column_blocks;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use serde::{Deserialize, Serialize};

/// The most rows of x that go through the panels together, with which they stay in a cache.
const ROWS_AT_ONCE: usize = 128;
/// So many terms are summed apart. Added one by one to a large residual stream, each would lose its last digits.
const TERMS_AT_ONCE: usize = 256;

/// Adds a `strip` to the columns of the `rows` from `left` on, as far as they go.
fn add_strip(rows: &mut [&mut [f32]], left: usize, strip: &[Lanes]) {
    dispatch!(Level::new(), simd => {
        for (row, lanes) in rows.iter_mut().zip(strip) {
            match row[left..].first_chunk_mut() {
                Some(sums) => (f32x16::load_array_ref(simd, sums) + f32x16::load_array_ref(simd, lanes)).store_array(sums),
                None => row[left..].iter_mut().zip(lanes).for_each(|(sum, term)| *sum += term),
            }
        }
    });
}

/// x·W + b.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    inputs: usize,
    outputs: usize,
    /// For each 16 outputs, a row for each input.
    panels: Vec<Lanes>,
    /// Empty if there is none.
    pub bias: Vec<f32>,
}

impl Linear {
    /// `matrix` has a row for each input.
    pub fn new(matrix: Matrix, bias: Vec<f32>) -> Self {
        Self { inputs: matrix.rows(), outputs: matrix.columns(), panels: matrix.panels(), bias }
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    fn panel(&self, first_output: usize) -> &[Lanes] {
        &self.panels[first_output / LANES * self.inputs..][..self.inputs]
    }

    /// W, with a row for each input.
    pub fn matrix(&self) -> Vec<f32> {
        let mut matrix = Vec::with_capacity(self.inputs * self.outputs);
        for input in 0..self.inputs {
            for first in (0..self.outputs).step_by(LANES) {
                matrix.extend_from_slice(&self.panel(first)[input][..LANES.min(self.outputs - first)]);
            }
        }
        matrix
    }

    /// A layer with the listed `outputs` of this one. An output that is `None` is always zero.
    pub fn select_outputs(&self, outputs: &[Option<usize>]) -> Self {
        let mut panels = vec![[0.0; LANES]; outputs.len().div_ceil(LANES) * self.inputs];
        for (new, old) in outputs.iter().enumerate() {
            let Some(old) = *old else { continue };
            for (to, from) in panels[new / LANES * self.inputs..].iter_mut().zip(self.panel(old)) {
                to[new % LANES] = from[old % LANES];
            }
        }
        let bias = outputs.iter().filter(|_| !self.bias.is_empty()).map(|old| old.map_or(0.0, |old| self.bias[old]));
        Self { inputs: self.inputs, outputs: outputs.len(), panels, bias: bias.collect() }
    }

    /// Adds x·W to the parts of some `rows` that begin at the output `first`.
    fn add_block(&self, x: Matrix, first: usize, rows: &mut [&mut [f32]]) {
        let mut strip = vec![[0.0; LANES]; rows.len()];
        for left in (0..rows[0].len()).step_by(LANES) {
            for (panel, start) in self.panel(first + left).chunks(TERMS_AT_ONCE).zip((0..).step_by(TERMS_AT_ONCE)) {
                strip.fill([0.0; LANES]);
                add_panel_product(&mut strip, x.part(0..x.rows(), start..start + panel.len()), panel);
                add_strip(rows, left, &strip);
            }
        }
    }

    /// Adds its output for the rows `x` to `sum`.
    pub fn add_output(&self, x: &[f32], sum: &mut [f32]) {
        add_to_rows(sum, &self.bias);
        if x.is_empty() || sum.is_empty() {
            return;
        }
        for (x, sum) in x.chunks(ROWS_AT_ONCE * self.inputs).zip(sum.chunks_mut(ROWS_AT_ONCE * self.outputs)) {
            let x = Matrix::new(x, self.inputs);
            let mut rows = Vec::from_iter(sum.chunks_mut(self.outputs));
            for_column_blocks(&mut rows, self.inputs, &|first, rows| self.add_block(x, first, rows));
        }
    }

    /// It must have inputs.
    pub fn forward(&self, x: &[f32]) -> Vec<f32> {
        let mut y = vec![0.0; x.len() / self.inputs * self.outputs];
        self.add_output(x, &mut y);
        y
    }
}
