//! Half of a GPT-2 block: a layer norm, an up-projection, attention or GELU, and a down-projection.

use super::attention::{KvCache, attend_to_text};
use crate::simd::{Matrix, add_product, add_to_rows, affine, gelu, scale_and_shift, standardize};
use serde::{Deserialize, Serialize};

/// What pruning removes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// An attention head of this size.
    Head(usize),
    Neuron,
}

impl Unit {
    /// How many rows of the down-projection belong to one.
    pub fn rows(self) -> usize {
        if let Self::Head(size) = self { size } else { 1 }
    }

    /// A head has a query, a key and a value for each of its rows.
    pub fn parts(self) -> usize {
        if self == Self::Neuron { 1 } else { 3 }
    }
}

/// Both matrices have a row for each input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sublayer {
    pub unit: Unit,
    pub gain: Vec<f32>,
    pub shift: Vec<f32>,
    pub up: Vec<f32>,
    pub up_bias: Vec<f32>,
    pub down: Vec<f32>,
    pub down_bias: Vec<f32>,
}

pub(super) fn layer_norm(x: &[f32], gain: &[f32], shift: &[f32]) -> Vec<f32> {
    let mut y = x.to_vec();
    for row in y.chunks_mut(gain.len()) {
        standardize(row);
    }
    scale_and_shift(&mut y, gain, shift);
    y
}

impl Sublayer {
    /// The number of inputs of the down-projection.
    pub fn inner_width(&self) -> usize {
        self.up_bias.len() / self.unit.parts()
    }

    pub fn units(&self) -> usize {
        self.inner_width() / self.unit.rows()
    }

    /// In the order of a checkpoint.
    pub fn tensors(&self) -> [&[f32]; 6] {
        [&self.gain, &self.shift, &self.up, &self.up_bias, &self.down, &self.down_bias]
    }

    fn up_projection(&self, x: &[f32]) -> Vec<f32> {
        let normed = layer_norm(x, &self.gain, &self.shift);
        affine(Matrix::new(&normed, self.gain.len()), &self.up, &self.up_bias)
    }

    /// The inputs of the down-projection, for one whole text.
    pub fn activations(&self, x: &[f32]) -> Vec<f32> {
        if self.units() == 0 {
            return vec![];
        }
        let mut hidden = self.up_projection(x);
        if let Unit::Head(size) = self.unit {
            return attend_to_text(&hidden, self.inner_width(), size);
        }
        gelu(&mut hidden);
        hidden
    }

    /// The same for texts that grow. `x` has equally many new rows for each text, and each text has a cache.
    pub(super) fn next_activations(&self, x: &[f32], caches: &mut [KvCache]) -> Vec<f32> {
        let (Unit::Head(size), 1..) = (self.unit, self.units()) else { return self.activations(x) };
        let hidden = self.up_projection(x);
        let mut output = Vec::with_capacity(hidden.len() / 3);
        let mut scores = vec![];
        let rows_per_text = x.len() / self.gain.len() / caches.len();
        for (row, qkv) in hidden.chunks(self.up_bias.len()).enumerate() {
            caches[row / rows_per_text].attend(qkv, size, &mut scores, &mut output);
        }
        output
    }

    /// Adds its output for these `activations` to `x`. Without units, that is just its bias.
    pub fn add_output(&self, x: &mut [f32], activations: &[f32]) {
        let width = self.gain.len();
        add_to_rows(x, &self.down_bias);
        add_product(x, Matrix::new(activations, self.inner_width()), Matrix::new(&self.down, width));
    }

    /// The forward pass over one whole text.
    pub fn apply(&self, x: &mut [f32]) {
        let activations = self.activations(x);
        self.add_output(x, &activations);
    }

    /// With `down` in place of its own, and physically without the units that are not `kept`.
    pub fn keep_units(&self, kept: &[usize], down: &[f32]) -> Self {
        let size = self.unit.rows();
        let width = self.gain.len();
        let select = |values: &[f32], length: usize| -> Vec<f32> {
            // A row of the up-projection holds all queries, then all keys, then all values.
            let groups = values.chunks((self.units() * length).max(1));
            groups
                .flat_map(|group| kept.iter().flat_map(move |unit| &group[unit * length..][..length]))
                .copied()
                .collect()
        };
        Self {
            up: select(&self.up, size),
            up_bias: select(&self.up_bias, size),
            down: select(down, size * width),
            ..self.clone()
        }
    }
}
