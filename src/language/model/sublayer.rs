//! Half of a block, with its weights: a norm, an up-projection, heads or neurons, and a down-projection.

use super::attention::{KvCache, attend_to_text};
use super::{Normalization, Units};
use crate::parallel;
use crate::simd::{Linear, Matrix, scale_and_shift};

#[derive(Clone, Debug, PartialEq)]
pub struct Norm {
    pub normalization: Normalization,
    pub gain: Vec<f32>,
    /// Empty if there is none.
    pub shift: Vec<f32>,
}

impl Norm {
    pub fn forward(&self, x: &[f32]) -> Vec<f32> {
        let mut y = x.to_vec();
        for row in y.chunks_mut(self.gain.len()) {
            self.normalization.standardize(row);
        }
        scale_and_shift(&mut y, &self.gain, &self.shift);
        y
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sublayer {
    pub units: Units,
    pub norm: Norm,
    pub up: Linear,
    pub down: Linear,
}

impl Sublayer {
    /// The inputs of the down-projection, for one whole text.
    pub fn activations(&self, x: &[f32]) -> Vec<f32> {
        if self.units.count() == 0 {
            return vec![];
        }
        let mut hidden = self.up.forward(&self.norm.forward(x));
        match &self.units {
            Units::Heads(heads) => {
                for (position, row) in hidden.chunks_mut(self.up.outputs()).enumerate() {
                    heads.rotate(row, position as f32);
                }
                attend_to_text(heads, &hidden)
            }
            Units::Neurons(neurons) => neurons.activate(hidden),
        }
    }

    /// The same for texts that grow. `x` has equally many new rows for each text, and each text has a cache.
    pub(super) fn next_activations(&self, x: &[f32], caches: &mut [KvCache]) -> Vec<f32> {
        let (Units::Heads(heads), 1..) = (&self.units, self.units.count()) else { return self.activations(x) };
        let mut hidden = self.up.forward(&self.norm.forward(x));
        let length = hidden.len() / caches.len();
        parallel::map(caches.iter_mut().zip(hidden.chunks_mut(length)), |(cache, qkv)| cache.attend(heads, qkv))
            .concat()
    }

    /// The forward pass over one whole text. Without units, it adds just its bias.
    pub fn apply(&self, x: &mut [f32]) {
        let activations = self.activations(x);
        self.down.add_output(&activations, x);
    }

    /// A down-projection with its own bias, and a `matrix` that has a row for each input.
    pub fn down_projection(&self, matrix: &[f32]) -> Linear {
        Linear::new(Matrix::new(matrix, self.down.outputs()), self.down.bias.clone())
    }

    /// With the units that have these `ids`, and a `down`-projection for them. Units that it lacks get zero weights.
    fn with_units(&self, ids: &[usize], down: Linear) -> Self {
        let size = self.units.size();
        let mut columns = vec![];
        let mut first = 0;
        for (own, wanted) in self.units.parts(&self.units.ids()).iter().zip(self.units.parts(ids)) {
            for id in wanted {
                let start = own.binary_search(&id).ok().map(|index| first + index * size);
                columns.extend((0..size).map(|coordinate| Some(start? + coordinate)));
            }
            first += own.len() * size;
        }
        Self { units: self.units.with_ids(ids), norm: self.norm.clone(), up: self.up.select_outputs(&columns), down }
    }

    /// Physically without the units that are not `kept`. `down` has rows for the others alone.
    pub fn keep_units(&self, kept: &[usize], down: Linear) -> Self {
        let ids = self.units.ids();
        self.with_units(&Vec::from_iter(kept.iter().map(|&unit| ids[unit])), down)
    }

    /// The same function with `count` units. Each stays in its slot, and the others have zero weights.
    pub(super) fn padded(&self, count: usize, has_up_bias: bool) -> Self {
        let length = self.units.size() * self.down.outputs();
        let mut down = vec![0.0; count * length];
        for (id, rows) in self.units.ids().into_iter().zip(self.down.matrix().chunks(length)) {
            down[id * length..][..length].copy_from_slice(rows);
        }
        let mut padded = self.with_units(&Vec::from_iter(0..count), self.down_projection(&down));
        // A sublayer without units does not show whether it has one.
        if has_up_bias {
            padded.up.bias.resize(padded.up.outputs(), 0.0);
        }
        padded
    }
}
