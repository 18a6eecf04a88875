//! The layers of a GPT-2 block that have weights, each with its backward pass. Matrices are flat and row-major.

use crate::simd::{Matrix, add_product, add_scaled, affine, dot, standardize, total};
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
        affine(Matrix::new(x, self.matrix.rows), &weights[self.matrix.range()], &weights[self.bias.range()])
    }

    /// Adds its output to `sum`.
    pub fn add_output(&self, weights: &[f32], x: &[f32], sum: &mut [f32]) {
        for row in sum.chunks_mut(self.matrix.columns) {
            add_scaled(row, 1.0, &weights[self.bias.range()]);
        }
        add_product(sum, Matrix::new(x, self.matrix.rows), matrix(weights, self.matrix));
    }

    /// Adds to the `gradient`, and returns the gradient in `x`.
    pub fn backward(&self, weights: &[f32], x: &[f32], dy: &[f32], gradient: &mut [f32]) -> Vec<f32> {
        let Block { rows: inputs, columns: outputs, .. } = self.matrix;
        for row in dy.chunks(outputs) {
            add_scaled(&mut gradient[self.bias.range()], 1.0, row);
        }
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

/// Layer normalisation.
#[derive(Clone, Copy, Debug)]
pub struct LayerNorm {
    pub gain: Block,
    pub bias: Block,
}

/// A [`LayerNorm`]'s forward pass over all rows so far.
#[derive(Default)]
pub struct NormTrace {
    standardized: Vec<f32>,
    inverse_deviations: Vec<f32>,
    pub output: Vec<f32>,
}

impl LayerNorm {
    /// Adds the rows `x` to the `trace`, and returns their output.
    pub fn forward<'a>(&self, weights: &[f32], x: &[f32], trace: &'a mut NormTrace) -> &'a [f32] {
        let gain = &weights[self.gain.range()];
        let bias = &weights[self.bias.range()];
        let first = trace.output.len();
        trace.standardized.extend_from_slice(x);
        trace.output.reserve(x.len());
        for row in trace.standardized[first..].chunks_mut(gain.len()) {
            trace.inverse_deviations.push(standardize(row));
            trace.output.extend(row.iter().zip(gain).zip(bias).map(|((value, gain), bias)| value * gain + bias));
        }
        &trace.output[first..]
    }

    /// Adds to the `gradient`, and to the gradient `dx` in its input.
    pub fn backward(&self, weights: &[f32], trace: &NormTrace, mut dy: Vec<f32>, dx: &mut [f32], gradient: &mut [f32]) {
        let gain = &weights[self.gain.range()];
        let width = self.gain.columns;
        let rows = dy.chunks_mut(width).zip(dx.chunks_mut(width)).zip(trace.standardized.chunks(width));
        for (((dy, dx), x_hat), scale) in rows.zip(&trace.inverse_deviations) {
            add_scaled(&mut gradient[self.bias.range()], 1.0, dy);
            for ((d_gain, dy), x_hat) in gradient[self.gain.range()].iter_mut().zip(&*dy).zip(x_hat) {
                *d_gain += dy * x_hat;
            }

            for (dy, gain) in dy.iter_mut().zip(gain) {
                *dy *= gain;
            }
            let mean = total(dy) / width as f32;
            let projection = dot(dy, x_hat) / width as f32;
            for ((dx, dy), x_hat) in dx.iter_mut().zip(&*dy).zip(x_hat) {
                *dx += scale * (dy - mean - projection * x_hat);
            }
        }
    }
}
