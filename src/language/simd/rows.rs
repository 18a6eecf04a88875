//! Operations on one row of numbers.

use super::{LANES, MAX_EXPONENT, exp, greater, load, store};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

#[inline(always)]
fn dot_with<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let (a, a_rest) = a.as_chunks::<LANES>();
    let (b, b_rest) = b.as_chunks::<LANES>();
    let mut sums = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sums = f32x16::load_array_ref(simd, a).mul_add(f32x16::load_array_ref(simd, b), sums);
    }
    sums.reduce_sum() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    dispatch!(Level::new(), simd => dot_with(simd, a, b))
}

#[inline(always)]
fn total_with<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut sums = f32x16::splat(simd, 0.0);
    for chunk in chunks {
        sums += f32x16::load_array_ref(simd, chunk);
    }
    sums.reduce_sum() + rest.iter().sum::<f32>()
}

pub fn total(values: &[f32]) -> f32 {
    dispatch!(Level::new(), simd => total_with(simd, values))
}

/// sum ← sum + factor·term, rounded like a term of a matrix product.
pub fn add_scaled(sum: &mut [f32], factor: f32, term: &[f32]) {
    let (sums, sum_rest) = sum.as_chunks_mut::<LANES>();
    let (terms, term_rest) = term.as_chunks::<LANES>();
    dispatch!(Level::new(), simd => {
        for (sum, term) in sums.iter_mut().zip(terms) {
            f32x16::load_array_ref(simd, term).mul_add(factor, f32x16::load_array_ref(simd, sum)).store_array(sum);
        }
        if !sum_rest.is_empty() {
            store(load(simd, term_rest, 0.0).mul_add(factor, load(simd, sum_rest, 0.0)), sum_rest);
        }
    });
}

/// Gives a row mean 0 and variance 1, and returns the factor that did so.
pub fn standardize(row: &mut [f32]) -> f32 {
    let length = row.len() as f32;
    dispatch!(Level::new(), simd => {
        let mean = total_with(simd, row) / length;
        for value in row.iter_mut() {
            *value -= mean;
        }
        let scale = 1.0 / (dot_with(simd, row, row) / length + 1e-5).sqrt();
        for value in row {
            *value *= scale;
        }
        scale
    })
}

/// Replaces each score by e^(score − max). Returns the maximum and the sum of those.
fn exponentiate(scores: &mut [f32]) -> (f32, f32) {
    dispatch!(Level::new(), simd => {
        let mut maxima = f32x16::splat(simd, f32::MIN);
        for chunk in scores.chunks(LANES) {
            maxima = greater(maxima, load(simd, chunk, f32::MIN));
        }
        let max = maxima.reduce_max();

        let mut sums = f32x16::splat(simd, 0.0);
        for chunk in scores.chunks_mut(LANES) {
            let powers = exp(simd, load(simd, chunk, f32::MIN) - max);
            sums += powers;
            store(powers, chunk);
        }
        (max, sums.reduce_sum())
    })
}

/// ln Σ eˢ over the `scores`, which it overwrites.
pub fn log_sum_exp(scores: &mut [f32]) -> f32 {
    let (max, total) = exponentiate(scores);
    max + libm::logf(total)
}

/// Turns logits into log-probabilities, and returns the probabilities.
pub fn log_softmax(logits: &mut [f32]) -> Vec<f32> {
    let mut probabilities = logits.to_vec();
    let (max, total) = exponentiate(&mut probabilities);
    let shift = max + libm::logf(total);
    let scale = 1.0 / total;
    for (logit, probability) in logits.iter_mut().zip(&mut probabilities) {
        *logit -= shift;
        *probability *= scale;
    }
    probabilities
}

/// GPT-2's GELU is u·σ(2√(2/π)(u + 0.044715u³)).
const LINEAR: f32 = 1.595_769;
const CUBIC: f32 = LINEAR * 0.044715;

/// The reciprocal of GELU's σ.
#[inline(always)]
fn inverse_gate<S: Simd>(simd: S, u: f32x16<S>) -> f32x16<S> {
    let exponent = (u * u).mul_add(-CUBIC, -LINEAR) * u;
    let limit = f32x16::splat(simd, MAX_EXPONENT);
    exp(simd, limit.simd_lt(exponent).select(limit, exponent)) + 1.0
}

pub fn gelu(values: &mut [f32]) {
    dispatch!(Level::new(), simd => {
        for chunk in values.chunks_mut(LANES) {
            let u = load(simd, chunk, 0.0);
            store(u / inverse_gate(simd, u), chunk);
        }
    });
}

/// [`gelu`], which also appends its derivatives to `derivatives`.
pub fn gelu_with_derivatives(values: &mut [f32], derivatives: &mut Vec<f32>) {
    let first = derivatives.len();
    derivatives.resize(first + values.len(), 0.0);
    dispatch!(Level::new(), simd => {
        let one = f32x16::splat(simd, 1.0);
        for (chunk, derivatives) in values.chunks_mut(LANES).zip(derivatives[first..].chunks_mut(LANES)) {
            let u = load(simd, chunk, 0.0);
            let gate = one / inverse_gate(simd, u);
            let output = u * gate;
            store(output, chunk);
            store((output * (one - gate)).mul_add((u * u).mul_add(3.0 * CUBIC, LINEAR), gate), derivatives);
        }
    });
}
