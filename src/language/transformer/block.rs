//! One block's forward and backward pass.

use super::attention::{Attention, Forest};
use super::layers::{Linear, NeuronTrace, Norm, NormTrace};
use crate::model::{Heads, Neurons};
use crate::simd::add_scaled;

/// Where a sublayer's weights lie.
#[derive(Clone, Debug)]
pub struct Projections {
    pub norm: Norm,
    pub up: Linear,
    pub down: Linear,
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub heads: Heads,
    pub attention: Projections,
    pub neurons: Neurons,
    pub mlp: Projections,
}

/// What one layer has computed.
pub struct LayerTrace {
    attention_norm: NormTrace,
    attention: Attention,
    mlp_norm: NormTrace,
    neurons: NeuronTrace,
}

/// Where each head's query, then each one's key and then each one's value starts in a row of the up-projection.
fn head_offsets(heads: &Heads) -> Vec<usize> {
    let queries = (0..heads.query_width()).step_by(heads.size);
    let keys = heads.key_offsets().into_iter().map(|offset| heads.query_width() + offset);
    let values = keys.clone().map(|key| key + heads.key_width());
    queries.chain(keys).chain(values).collect()
}

/// Gives each head a copy of its group's key and value.
fn ungroup(heads: &Heads, qkv: Vec<f32>) -> Vec<f32> {
    if heads.group_size == 1 {
        return qkv;
    }
    let offsets = head_offsets(heads);
    let rows = qkv.chunks(heads.qkv_width());
    rows.flat_map(|row| offsets.iter().flat_map(move |&offset| &row[offset..][..heads.size])).copied().collect()
}

/// Sums the gradients in the copies that [`ungroup`] made.
fn ungroup_backward(heads: &Heads, d_copies: Vec<f32>) -> Vec<f32> {
    if heads.group_size == 1 {
        return d_copies;
    }
    let offsets = head_offsets(heads);
    let mut d_qkv = vec![];
    for copies in d_copies.chunks(3 * heads.query_width()) {
        let mut row = vec![0.0; heads.qkv_width()];
        for (&offset, copy) in offsets.iter().zip(copies.chunks(heads.size)) {
            add_scaled(&mut row[offset..][..heads.size], 1.0, copy);
        }
        d_qkv.extend(row);
    }
    d_qkv
}

impl Layer {
    pub fn trace(&self, rows: usize, width: usize) -> LayerTrace {
        LayerTrace {
            attention_norm: NormTrace::with_capacity(rows, width),
            attention: Attention::with_capacity(rows, self.heads.slots.len(), self.heads.size),
            mlp_norm: NormTrace::with_capacity(rows, width),
            neurons: NeuronTrace::with_capacity(rows, self.neurons),
        }
    }

    /// Turns the forest's last rows to their positions, or with a `direction` of −1 back.
    fn rotate(&self, forest: &Forest, qkv: &mut [f32], direction: f32) {
        for (row, index) in qkv.rchunks_mut(self.attention.up.matrix.columns).zip((0..forest.rows()).rev()) {
            self.heads.rotate(row, direction * forest.position(index) as f32);
        }
    }

    /// For each head, at the forest's last rows.
    fn queries_keys_and_values(&self, weights: &[f32], forest: &Forest, x: &[f32], trace: &mut LayerTrace) -> Vec<f32> {
        let normed = self.attention.norm.forward(weights, x, &mut trace.attention_norm);
        let mut qkv = self.attention.up.forward(weights, normed);
        self.rotate(forest, &mut qkv, 1.0);
        ungroup(&self.heads, qkv)
    }

    /// Adds the forest's last rows only as keys and values.
    pub fn add_context(&self, weights: &[f32], forest: &Forest, x: &[f32], trace: &mut LayerTrace) {
        let qkv = self.queries_keys_and_values(weights, forest, x, trace);
        trace.attention.add_context(&qkv);
    }

    /// Takes the residual stream `x` of the forest's last rows through the layer.
    pub fn forward(&self, weights: &[f32], forest: &Forest, x: &mut [f32], trace: &mut LayerTrace) {
        let qkv = self.queries_keys_and_values(weights, forest, x, trace);
        self.attention.down.add_output(weights, trace.attention.forward(forest, &qkv), x);

        let normed = self.mlp.norm.forward(weights, x, &mut trace.mlp_norm);
        let activations = trace.neurons.forward(self.mlp.up.forward(weights, normed));
        self.mlp.down.add_output(weights, activations, x);
    }

    /// Takes the gradient `dx` in the residual stream of all rows back through the layer, and adds to the `gradient`.
    pub fn backward(&self, weights: &[f32], forest: &Forest, trace: &LayerTrace, dx: &mut [f32], gradient: &mut [f32]) {
        // In the last layer, the context's rows end at their keys and values.
        let first = dx.len() - trace.mlp_norm.output.len();
        let d_output = &mut dx[first..];
        let dy = self.mlp.down.backward(weights, &trace.neurons.output, d_output, gradient);
        let dy = self.mlp.up.backward(weights, &trace.mlp_norm.output, &trace.neurons.backward(dy), gradient);
        self.mlp.norm.backward(weights, &trace.mlp_norm, dy, d_output, gradient);

        let dy = self.attention.down.backward(weights, &trace.attention.output, d_output, gradient);
        let mut dy = ungroup_backward(&self.heads, trace.attention.backward(forest, &dy));
        self.rotate(forest, &mut dy, -1.0);
        let dy = self.attention.up.backward(weights, &trace.attention_norm.output, &dy, gradient);
        self.attention.norm.backward(weights, &trace.attention_norm, dy, dx, gradient);
    }
}
