//! The description of a block, which training and inference both follow.
//!
//! A block has two sublayers, each of which adds down(units(up(norm(x)))) to the residual stream x.

use crate::simd::{gelu, multiply, silu, standardize};
use serde::{Deserialize, Serialize};

/// GPT-2's layer norm, or RMSNorm, which neither centres nor shifts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Normalization {
    pub is_centred: bool,
    pub epsilon: f32,
}

impl Normalization {
    /// Returns the factor by which it scaled the `row`.
    pub fn standardize(self, row: &mut [f32]) -> f32 {
        standardize(row, self.is_centred, self.epsilon)
    }
}

/// Attention heads. A row of their up-projection has all queries, then all keys, then all values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heads {
    pub size: usize,
    /// Each query head's index in the block before pruning, ascending.
    pub slots: Vec<usize>,
    /// So many neighbouring slots share one head of keys and values.
    pub group_size: usize,
    /// Of the rotary positions, for each pair of coordinates. Empty if positions are learned.
    pub frequencies: Vec<f32>,
}

impl Heads {
    pub fn query_width(&self) -> usize {
        self.slots.len() * self.size
    }

    /// The groups that have a query head. The others need no keys and values.
    fn groups(&self) -> Vec<usize> {
        let mut groups = Vec::from_iter(self.slots.iter().map(|slot| slot / self.group_size));
        groups.dedup();
        groups
    }

    pub fn key_width(&self) -> usize {
        self.groups().len() * self.size
    }

    pub fn qkv_width(&self) -> usize {
        self.query_width() + 2 * self.key_width()
    }

    /// For each query head, where its key starts among the keys, and its value among the values.
    pub fn key_offsets(&self) -> Vec<usize> {
        let groups = self.groups();
        let offset = |slot: &usize| self.size * groups.partition_point(|&group| group < slot / self.group_size);
        self.slots.iter().map(offset).collect()
    }

    /// Turns the queries and keys of one `row` to their `position`. Coordinate i is paired with i + size/2.
    pub fn rotate(&self, row: &mut [f32], position: f32) {
        if self.frequencies.is_empty() {
            return;
        }
        let turns = Vec::from_iter(self.frequencies.iter().map(|frequency| libm::sincosf(position * frequency)));
        let value_width = (row.len() - self.query_width()) / 2;
        for head in row[..self.query_width() + value_width].chunks_mut(self.size) {
            let (first, second) = head.split_at_mut(self.size / 2);
            for ((x, y), &(sine, cosine)) in first.iter_mut().zip(second).zip(&turns) {
                (*x, *y) = (*x * cosine - *y * sine, *y * cosine + *x * sine);
            }
        }
    }
}

/// An MLP's neurons: GELU, or SwiGLU, whose up-projection has all gates and then all inputs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neurons {
    pub count: usize,
    pub is_gated: bool,
}

impl Neurons {
    /// The outputs, for rows of the up-projection.
    pub fn activate(self, mut hidden: Vec<f32>) -> Vec<f32> {
        if !self.is_gated {
            gelu(&mut hidden);
            return hidden;
        }
        let mut outputs = Vec::with_capacity(hidden.len() / 2);
        for row in hidden.chunks_mut(2 * self.count) {
            let (gates, inputs) = row.split_at_mut(self.count);
            silu(gates);
            multiply(gates, inputs);
            outputs.extend_from_slice(gates);
        }
        outputs
    }
}

/// What lies between a sublayer's two projections, and what pruning removes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Units {
    Heads(Heads),
    Neurons(Neurons),
}

impl Units {
    pub fn count(&self) -> usize {
        match self {
            Self::Heads(heads) => heads.slots.len(),
            Self::Neurons(neurons) => neurons.count,
        }
    }

    /// The outputs of one unit, which are rows of the down-projection.
    pub fn size(&self) -> usize {
        if let Self::Heads(heads) = self { heads.size } else { 1 }
    }

    /// The inputs of the down-projection.
    pub fn inner_width(&self) -> usize {
        self.count() * self.size()
    }

    /// A number for each unit, ascending: a head's slot, or a neuron's index.
    pub fn ids(&self) -> Vec<usize> {
        if let Self::Heads(heads) = self { heads.slots.clone() } else { (0..self.count()).collect() }
    }

    /// Units of this kind with those `ids`.
    pub fn with_ids(&self, ids: &[usize]) -> Self {
        match self {
            Self::Heads(heads) => Self::Heads(Heads { slots: ids.to_vec(), ..heads.clone() }),
            Self::Neurons(neurons) => Self::Neurons(Neurons { count: ids.len(), ..*neurons }),
        }
    }

    /// For each part of the up-projection, the heads or neurons in it that the units with these `ids` need.
    pub fn parts(&self, ids: &[usize]) -> Vec<Vec<usize>> {
        match self.with_ids(ids) {
            Self::Heads(heads) => vec![ids.to_vec(), heads.groups(), heads.groups()],
            Self::Neurons(neurons) => vec![ids.to_vec(); 1 + usize::from(neurons.is_gated)],
        }
    }

    /// The outputs of each part of the up-projection.
    pub fn part_widths(&self) -> Vec<usize> {
        match self {
            Self::Heads(heads) => vec![heads.query_width(), heads.key_width(), heads.key_width()],
            Self::Neurons(neurons) => vec![neurons.count; 1 + usize::from(neurons.is_gated)],
        }
    }
}
