//! The layers of a block that have weights, each with its backward pass. Matrices are flat and row-major.

use crate::model::{Neurons, Normalization};
use crate::simd::{
    Matrix, add_product, add_rows, add_to_rows, gelu_with_derivatives, multiply, scale_and_shift, scale_backward,
    standardize_backward,
};
use talweg_core::logistic::sigmoid;
use talweg_core::vectors::Block;

fn matrix(weights: &[f32], block: Block) -> Matrix<'_> {
    Matrix::new(&weights[block.range()], block.columns)
}

/// x·W + b, where W has a row for each input.
#[derive(Clone, Copy, Debug)]
pub struct Linear {
    pub matrix: Block,
    pub bias: Block,
}

impl Linear {
    pub fn forward(&self, weights: &[f32], x: &[f32]) -> Vec<f32> {
        let mut y = vec![0.0; x.len() / self.matrix.rows * self.matrix.columns];
        self.add_output(weights, x, &mut y);
        y
    }

    /// Adds its output to `sum`.
    pub fn add_output(&self, weights: &[f32], x: &[f32], sum: &mut [f32]) {
        add_to_rows(sum, &weights[self.bias.range()]);
        add_product(sum, Matrix::new(x, self.matrix.rows), matrix(weights, self.matrix));
    }

    /// Adds to the `gradient`, and returns the gradient in `x`.
    pub fn backward(&self, weights: &[f32], x: &[f32], dy: &[f32], gradient: &mut [f32]) -> Vec<f32> {
        let Block { rows: inputs, columns: outputs, .. } = self.matrix;
        add_rows(&mut gradient[self.bias.range()], dy);
        let dy = Matrix::new(dy, outputs);
        add_product(&mut gradient[self.matrix.range()], Matrix::new(x, inputs).transposed(), dy);
        let mut dx = vec![0.0; x.len()];
        add_product(&mut dx, dy, matrix(weights, self.matrix).transposed());
        dx
    }
}

/// x·Eᵀ, where the embeddings E have a row for each token.
pub fn logits(embeddings: Block, weights: &[f32], x: &[f32]) -> Vec<f32> {
    let width = embeddings.columns;
    let mut y = vec![0.0; x.len() / width * embeddings.rows];
    add_product(&mut y, Matrix::new(x, width), matrix(weights, embeddings).transposed());
    y
}

pub fn logits_backward(embeddings: Block, weights: &[f32], x: &[f32], dy: &[f32], gradient: &mut [f32]) -> Vec<f32> {
    let dy = Matrix::new(dy, embeddings.rows);
    add_product(&mut gradient[embeddings.range()], dy.transposed(), Matrix::new(x, embeddings.columns));
    let mut dx = vec![0.0; x.len()];
    add_product(&mut dx, dy, matrix(weights, embeddings));
    dx
}

#[derive(Clone, Copy, Debug)]
pub struct Norm {
    pub normalization: Normalization,
    pub gain: Block,
    pub bias: Block,
}

/// A [`Norm`]'s forward pass over all rows so far.
pub struct NormTrace {
    standardized: Vec<f32>,
    inverse_deviations: Vec<f32>,
    pub output: Vec<f32>,
}

impl NormTrace {
    pub fn with_capacity(rows: usize, width: usize) -> Self {
        Self {
            standardized: Vec::with_capacity(rows * width),
            inverse_deviations: Vec::with_capacity(rows),
            output: Vec::with_capacity(rows * width),
        }
    }
}

impl Norm {
    /// Adds the rows `x` to the `trace`, and returns their output.
    pub fn forward<'a>(&self, weights: &[f32], x: &[f32], trace: &'a mut NormTrace) -> &'a [f32] {
        let gain = &weights[self.gain.range()];
        let bias = &weights[self.bias.range()];
        let first = trace.output.len();
        trace.standardized.extend_from_slice(x);
        for row in trace.standardized[first..].chunks_mut(gain.len()) {
            trace.inverse_deviations.push(self.normalization.standardize(row));
        }
        trace.output.extend_from_slice(&trace.standardized[first..]);
        scale_and_shift(&mut trace.output[first..], gain, bias);
        &trace.output[first..]
    }

    /// Adds to the `gradient`, and to the gradient `dx` in its input.
    pub fn backward(&self, weights: &[f32], trace: &NormTrace, mut dy: Vec<f32>, dx: &mut [f32], gradient: &mut [f32]) {
        let gain = &weights[self.gain.range()];
        let width = self.gain.columns;
        add_rows(&mut gradient[self.bias.range()], &dy);
        scale_backward(&mut dy, &trace.standardized, gain, &mut gradient[self.gain.range()]);
        let rows = dx.chunks_mut(width).zip(trace.standardized.chunks(width)).zip(dy.chunks(width));
        for (((dx, y), dy), &scale) in rows.zip(&trace.inverse_deviations) {
            standardize_backward(dx, self.normalization.is_centred, y, scale, dy);
        }
    }
}

/// The neurons' forward pass over all rows so far.
pub struct NeuronTrace {
    neurons: Neurons,
    pub output: Vec<f32>,
    /// Of each neuron's output, in each of its inputs.
    derivatives: Vec<f32>,
}

impl NeuronTrace {
    pub fn with_capacity(rows: usize, neurons: Neurons) -> Self {
        let size = rows * neurons.count;
        Self { neurons, output: Vec::with_capacity(size), derivatives: Vec::with_capacity(size) }
    }

    /// Adds the `hidden` rows of the up-projection, and returns their output.
    pub fn forward(&mut self, mut hidden: Vec<f32>) -> &[f32] {
        let first = self.output.len();
        if self.neurons.is_gated {
            for row in hidden.chunks(2 * self.neurons.count) {
                self.add_swiglu_derivatives(row);
            }
            hidden = self.neurons.activate(hidden);
        } else {
            gelu_with_derivatives(&mut hidden, &mut self.derivatives);
        }
        self.output.extend(hidden);
        &self.output[first..]
    }

    /// Of g·σ(g)·u, in the gates g and then in the inputs u.
    fn add_swiglu_derivatives(&mut self, row: &[f32]) {
        let (gates, inputs) = row.split_at(self.neurons.count);
        let sigmoids = Vec::from_iter(gates.iter().map(|&g| sigmoid(f64::from(g)) as f32));
        let gates = || gates.iter().zip(&sigmoids);
        self.derivatives.extend(gates().zip(inputs).map(|((g, s), u)| s * (1.0 + g * (1.0 - s)) * u));
        self.derivatives.extend(gates().map(|(g, s)| g * s));
    }

    /// The gradient in the hidden rows, given that in the output.
    pub fn backward(&self, mut dy: Vec<f32>) -> Vec<f32> {
        if self.neurons.is_gated {
            dy = dy.chunks(self.neurons.count).flat_map(|row| row.repeat(2)).collect();
        }
        multiply(&mut dy, &self.derivatives);
        dy
    }
}
