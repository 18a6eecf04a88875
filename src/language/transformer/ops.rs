//! The operations of a GPT-2 block, each with its backward pass. Matrices are flat and row-major.

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};
use talweg_core::vectors::Block;
use wide::f32x4;

/// Up to so many rows, a product is faster without the repacking of the matrix that `ndarray` starts with.
pub const FEW_ROWS: usize = 4;

pub fn view(values: &[f32], columns: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((values.len() / columns, columns), values).expect("whole rows")
}

/// sum ← sum + a·b.
fn add_product(sum: &mut [f32], a: ArrayView2<f32>, b: ArrayView2<f32>) {
    let mut sum = ArrayViewMut2::from_shape((a.nrows(), b.ncols()), sum).expect("room for the product");
    general_mat_mul(1.0, &a, &b, 1.0, &mut sum);
}

/// Four values at a time; a shorter rest is padded with zeros.
fn lanes(values: &[f32]) -> f32x4 {
    f32x4::from_array(
        values.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|i| *values.get(i).unwrap_or(&0.0))),
    )
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let (a, a_rest) = a.as_chunks::<4>();
    let (b, b_rest) = b.as_chunks::<4>();
    let sums = a.iter().zip(b).fold(f32x4::ZERO, |sums, (&a, &b)| sums + f32x4::from_array(a) * f32x4::from_array(b));
    sums.reduce_add() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// sum ← sum + factor·term.
pub fn add_scaled(sum: &mut [f32], factor: f32, term: &[f32]) {
    let (sums, sum_rest) = sum.as_chunks_mut::<4>();
    let (terms, term_rest) = term.as_chunks::<4>();
    for (sum, &term) in sums.iter_mut().zip(terms) {
        *sum = (f32x4::from_array(*sum) + f32x4::from_array(term) * factor).to_array();
    }
    for (sum, term) in sum_rest.iter_mut().zip(term_rest) {
        *sum += factor * term;
    }
}

fn total(values: &[f32]) -> f32 {
    values.chunks(4).map(lanes).fold(f32x4::ZERO, |sums, four| sums + four).reduce_add()
}

/// The floor keeps products of results away from the slow subnormal numbers.
#[inline(always)]
fn exp(x: f32x4) -> f32x4 {
    x.fast_max(f32x4::splat(-40.0)).fast_min(f32x4::splat(40.0)).exp()
}

#[inline(always)]
fn map_lanes(values: &mut [f32], map: impl Fn(f32x4) -> f32x4) {
    let (fours, rest) = values.as_chunks_mut::<4>();
    for four in fours {
        *four = map(f32x4::from_array(*four)).to_array();
    }
    if !rest.is_empty() {
        let mapped = map(lanes(rest)).to_array();
        for (value, mapped) in rest.iter_mut().zip(mapped) {
            *value = mapped;
        }
    }
}

/// In place. Returns the logarithm of the sum of the scores' exponentials.
pub fn softmax(scores: &mut [f32]) -> f32 {
    let (fours, rest) = scores.as_chunks::<4>();
    let maxima = fours.iter().fold(f32x4::splat(f32::MIN), |maxima, &four| maxima.fast_max(f32x4::from_array(four)));
    let max = maxima.to_array().iter().chain(rest).fold(f32::MIN, |max, &score| if score > max { score } else { max });
    map_lanes(scores, |four| exp(four - max));
    let total = total(scores);
    let scale = 1.0 / total;
    for score in scores {
        *score *= scale;
    }
    max + libm::logf(total)
}

/// Turns logits into log-probabilities, and returns the probabilities.
pub fn log_softmax(logits: &mut [f32]) -> Vec<f32> {
    let mut probabilities = logits.to_vec();
    let shift = softmax(&mut probabilities);
    for logit in logits {
        *logit -= shift;
    }
    probabilities
}

/// GPT-2's GELU is u·σ(2√(2/π)(u + 0.044715u³)).
const LINEAR: f32 = 1.595_769;
const CUBIC: f32 = LINEAR * 0.044715;

#[inline(always)]
fn gate(u: f32x4) -> f32x4 {
    1.0 / (exp(-(u * u * CUBIC + LINEAR) * u) + 1.0)
}

pub fn gelu(values: &mut [f32]) {
    map_lanes(values, |u| u * gate(u));
}

/// [`gelu`] of a multiple of 4 values, which returns its derivatives.
pub fn gelu_with_derivatives(values: &mut [f32]) -> Vec<f32> {
    let activate = |four: &mut [f32; 4]| {
        let u = f32x4::from_array(*four);
        let gate = gate(u);
        *four = (u * gate).to_array();
        (gate + u * gate * (1.0 - gate) * (u * u * (3.0 * CUBIC) + LINEAR)).to_array()
    };
    values.as_chunks_mut().0.iter_mut().map(activate).collect::<Vec<_>>().into_flattened()
}

/// x·W + b, for an x of so many `rows`. W has a row for each input, and may be empty.
pub fn affine(x: &[f32], rows: usize, matrix: &[f32], bias: &[f32]) -> Vec<f32> {
    let mut y = bias.repeat(rows);
    let outputs = bias.len();
    if matrix.is_empty() {
        return y;
    }
    let inputs = matrix.len() / outputs;
    if rows > FEW_ROWS {
        add_product(&mut y, view(x, inputs), view(matrix, outputs));
        return y;
    }
    for (input, weights) in matrix.chunks(outputs).enumerate() {
        for (y, x) in y.chunks_mut(outputs).zip(x.chunks(inputs)) {
            add_scaled(y, x[input], weights);
        }
    }
    y
}

/// x·W + b, where W has a row for each input.
#[derive(Clone, Copy, Debug)]
pub struct Linear {
    pub matrix: Block,
    pub bias: Block,
}

impl Linear {
    pub fn forward(&self, weights: &[f32], x: &[f32]) -> Vec<f32> {
        // Not `affine`, whose rounding depends on the number of rows: more samples must only add to fewer.
        let Block { rows: inputs, columns: outputs, .. } = self.matrix;
        let mut y = weights[self.bias.range()].repeat(x.len() / inputs);
        add_product(&mut y, view(x, inputs), view(&weights[self.matrix.range()], outputs));
        y
    }

    /// Adds to the `gradient`, and returns the gradient in `x`.
    pub fn backward(&self, weights: &[f32], x: &[f32], dy: &[f32], gradient: &mut [f32]) -> Vec<f32> {
        let Block { rows: inputs, columns: outputs, .. } = self.matrix;
        let mut dx = vec![0.0; x.len()];
        for row in dy.chunks(outputs) {
            add_scaled(&mut gradient[self.bias.range()], 1.0, row);
        }
        add_product(&mut gradient[self.matrix.range()], view(x, inputs).t(), view(dy, outputs));
        add_product(&mut dx, view(dy, outputs), view(&weights[self.matrix.range()], outputs).t());
        dx
    }
}

/// x·Eᵀ, where the embeddings E have a row for each token.
pub fn logits(embeddings: Block, weights: &[f32], x: &[f32]) -> Vec<f32> {
    let width = embeddings.columns;
    let mut y = vec![0.0; x.len() / embeddings.columns * embeddings.rows];
    add_product(&mut y, view(x, width), view(&weights[embeddings.range()], width).t());
    y
}

pub fn logits_backward(embeddings: Block, weights: &[f32], x: &[f32], dy: &[f32], gradient: &mut [f32]) -> Vec<f32> {
    let width = embeddings.columns;
    let dy = view(dy, embeddings.rows);
    let mut dx = vec![0.0; x.len()];
    add_product(&mut gradient[embeddings.range()], dy.t(), view(x, width));
    add_product(&mut dx, dy, view(&weights[embeddings.range()], width));
    dx
}

/// Gives a row mean 0 and variance 1, and returns the factor that did so.
pub fn standardize(row: &mut [f32]) -> f32 {
    let mean = total(row) / row.len() as f32;
    for value in row.iter_mut() {
        *value -= mean;
    }
    let scale = 1.0 / (dot(row, row) / row.len() as f32 + 1e-5).sqrt();
    for value in row {
        *value *= scale;
    }
    scale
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
