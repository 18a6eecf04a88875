//! Operations on one row of numbers. The rows of one call are equally long.

use super::{Exp, LANES, greater, padded};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// Replaces `values`, 16 at a time, by a function of them and of the `others`. The last are padded with zeros.
#[inline(always)]
fn update<S: Simd, const N: usize>(
    simd: S,
    values: &mut [f32],
    others: [&[f32]; N],
    mut function: impl FnMut(f32x16<S>, [f32x16<S>; N]) -> f32x16<S>,
) {
    let (chunks, rest) = values.as_chunks_mut::<LANES>();
    let mut arguments = [f32x16::splat(simd, 0.0); N];
    for (index, chunk) in chunks.iter_mut().enumerate() {
        for (argument, other) in arguments.iter_mut().zip(others) {
            *argument = f32x16::load_array_ref(simd, &other.as_chunks().0[index]);
        }
        function(f32x16::load_array_ref(simd, chunk), arguments).store_array(chunk);
    }
    if !rest.is_empty() {
        for (argument, other) in arguments.iter_mut().zip(others) {
            *argument = f32x16::load_array(simd, padded(&other[chunks.len() * LANES..]));
        }
        let lanes = function(f32x16::load_array(simd, padded(rest)), arguments).to_array();
        rest.copy_from_slice(&lanes[..rest.len()]);
    }
}

/// [`update`] with a formula, whose closure is inlined as SIMD needs.
macro_rules! update {
    ($simd:ident, $values:ident $(, $other:ident)* => $formula:expr) => {
        update($simd, $values, [$($other),*], #[inline(always)] |$values, [$($other),*]| $formula)
    };
}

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
fn total<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut sums = f32x16::splat(simd, 0.0);
    for chunk in chunks {
        sums += f32x16::load_array_ref(simd, chunk);
    }
    sums.reduce_sum() + rest.iter().sum::<f32>()
}

/// sum ← sum + factor·term, rounded like a term of a matrix product.
pub fn add_scaled(sum: &mut [f32], factor: f32, term: &[f32]) {
    dispatch!(Level::new(), simd => update!(simd, sum, term => term.mul_add(factor, sum)));
}

/// Adds `term`, unless it is empty, to each of the `rows`.
pub fn add_to_rows(rows: &mut [f32], term: &[f32]) {
    if term.is_empty() {
        return;
    }
    dispatch!(Level::new(), simd => {
        for row in rows.chunks_exact_mut(term.len()) {
            update!(simd, row, term => row + term);
        }
    });
}

/// Adds each of the `rows` to `sum`, unless that is empty.
pub fn add_rows(sum: &mut [f32], rows: &[f32]) {
    if sum.is_empty() {
        return;
    }
    dispatch!(Level::new(), simd => {
        for row in rows.chunks_exact(sum.len()) {
            update!(simd, sum, row => sum + row);
        }
    });
}

/// Entry by entry.
pub fn multiply(values: &mut [f32], factors: &[f32]) {
    dispatch!(Level::new(), simd => update!(simd, values, factors => values * factors));
}

/// Gives a row a mean square of 1, after taking off its mean if it `is_centred`. Returns the factor that did so.
pub fn standardize(row: &mut [f32], is_centred: bool, epsilon: f32) -> f32 {
    let share = 1.0 / row.len() as f32;
    dispatch!(Level::new(), simd => {
        if is_centred {
            let mean = total(simd, row) * share;
            update!(simd, row => row - mean);
        }
        let scale = 1.0 / (dot_with(simd, row, row) * share + epsilon).sqrt();
        update!(simd, row => row * scale);
        scale
    })
}

/// Adds the gradient in the input of [`standardize`] to `dx`, given its output `y`, its `scale`, and the gradient in `y`.
pub fn standardize_backward(dx: &mut [f32], is_centred: bool, y: &[f32], scale: f32, dy: &[f32]) {
    let share = 1.0 / dx.len() as f32;
    dispatch!(Level::new(), simd => {
        let mean = if is_centred { total(simd, dy) * share } else { 0.0 };
        let projection = dot_with(simd, dy, y) * share;
        update!(simd, dx, dy, y => y.mul_add(-projection, dy - mean).mul_add(scale, dx));
    });
}

/// row ← row·gain + shift, for each of the `rows`. The `shift` may be empty.
pub fn scale_and_shift(rows: &mut [f32], gain: &[f32], shift: &[f32]) {
    if shift.is_empty() {
        return rows.chunks_exact_mut(gain.len()).for_each(|row| multiply(row, gain));
    }
    dispatch!(Level::new(), simd => {
        for row in rows.chunks_exact_mut(gain.len()) {
            update!(simd, row, gain, shift => row.mul_add(gain, shift));
        }
    });
}

/// Takes the gradient `dy` back through [`scale_and_shift`] of the rows `x`, and adds to the gradient in the gain.
pub fn scale_backward(dy: &mut [f32], x: &[f32], gain: &[f32], d_gain: &mut [f32]) {
    dispatch!(Level::new(), simd => {
        for (dy, x) in dy.chunks_exact_mut(gain.len()).zip(x.chunks_exact(gain.len())) {
            update!(simd, d_gain, dy, x => dy.mul_add(x, d_gain));
            update!(simd, dy, gain => dy * gain);
        }
    });
}

#[inline(always)]
fn maximum<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut maxima = f32x16::splat(simd, f32::MIN);
    for chunk in chunks {
        maxima = greater(maxima, f32x16::load_array_ref(simd, chunk));
    }
    rest.iter().copied().fold(maxima.reduce_max(), f32::max)
}

/// Replaces each score by e^(score − max). Returns the maximum and the sum of those.
fn exponentiate(scores: &mut [f32]) -> (f32, f32) {
    dispatch!(Level::new(), simd => {
        let max = maximum(simd, scores);
        let exp = Exp::new(simd);
        update!(simd, scores => exp.of(scores - max));
        (max, total(simd, scores))
    })
}

/// ln Σ eˢ over the `scores`, which it overwrites.
pub fn log_sum_exp(scores: &mut [f32]) -> f32 {
    let (max, total) = exponentiate(scores);
    max + libm::logf(total)
}

/// Turns logits into probabilities, and returns their [`log_sum_exp`].
pub fn softmax(logits: &mut [f32]) -> f32 {
    let (max, total) = exponentiate(logits);
    let scale = 1.0 / total;
    dispatch!(Level::new(), simd => update!(simd, logits => logits * scale));
    max + libm::logf(total)
}

/// Turns logits into log-probabilities, and returns the probabilities.
pub fn log_softmax(logits: &mut [f32]) -> Vec<f32> {
    let mut probabilities = logits.to_vec();
    let shift = softmax(&mut probabilities);
    dispatch!(Level::new(), simd => update!(simd, logits => logits - shift));
    probabilities
}

/// u·σ(u).
pub fn silu(u: &mut [f32]) {
    dispatch!(Level::new(), simd => {
        let exp = Exp::new(simd);
        update!(simd, u => u / (exp.of(-exp.floored(u)) + 1.0));
    });
}

/// GPT-2's GELU is u·σ(2√(2/π)(u + 0.044715u³)).
const LINEAR: f32 = 1.595_769;
const CUBIC: f32 = LINEAR * 0.044715;

/// The reciprocal of GELU's σ.
#[inline(always)]
fn inverse_gate<S: Simd>(exp: &Exp<S>, u: f32x16<S>) -> f32x16<S> {
    let argument = (u * u).mul_add(CUBIC, LINEAR) * u;
    exp.of(-exp.floored(argument)) + 1.0
}

pub fn gelu(u: &mut [f32]) {
    dispatch!(Level::new(), simd => {
        let exp = Exp::new(simd);
        update!(simd, u => u / inverse_gate(&exp, u));
    });
}

/// [`gelu`], which also appends its derivatives to `derivatives`.
pub fn gelu_with_derivatives(u: &mut [f32], derivatives: &mut Vec<f32>) {
    let first = derivatives.len();
    derivatives.resize(first + u.len().next_multiple_of(LANES), 0.0);
    let mut chunks = derivatives[first..].as_chunks_mut().0.iter_mut();
    dispatch!(Level::new(), simd => {
        let exp = Exp::new(simd);
        let one = f32x16::splat(simd, 1.0);
        update!(simd, u => {
            let gate = one / inverse_gate(&exp, u);
            let output = u * gate;
            if let Some(chunk) = chunks.next() {
                (output * (one - gate)).mul_add((u * u).mul_add(3.0 * CUBIC, LINEAR), gate).store_array(chunk);
            }
            output
        });
    });
    derivatives.truncate(first + u.len());
}
