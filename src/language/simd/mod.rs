//! The transformers' arithmetic in single precision, on the widest SIMD that the processor has.
//!
//! A function that is generic over `Simd` must be inlined into `dispatch!`, which is what enables the instructions.

mod product;
mod rows;

pub use product::{FEW_ROWS, Matrix, add_panel_product, add_product, affine, lower_gram};
pub use rows::{add_scaled, dot, gelu, gelu_with_derivatives, log_softmax, log_sum_exp, standardize, total};

use fearless_simd::{f32x16, prelude::*, u32x16};
use std::f32::consts::LOG2_E;

/// One register with AVX-512, two with AVX2, and four in wasm. The order of every sum is the same in all.
pub const LANES: usize = 16;
pub type Lanes = [f32; LANES];

#[inline(never)]
fn padded(values: &[f32], padding: f32) -> Lanes {
    let mut lanes = [padding; LANES];
    lanes[..values.len()].copy_from_slice(values);
    lanes
}

/// The first values, with `padding` after them if they are too few.
#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], padding: f32) -> f32x16<S> {
    match values.first_chunk() {
        Some(lanes) => f32x16::load_array_ref(simd, lanes),
        None => f32x16::load_array(simd, padded(values, padding)),
    }
}

/// Stores as many lanes as there is room for.
#[inline(always)]
fn store<S: Simd>(vector: f32x16<S>, values: &mut [f32]) {
    match values.first_chunk_mut() {
        Some(lanes) => vector.store_array(lanes),
        None => values.copy_from_slice(&vector.to_array()[..values.len()]),
    }
}

/// The greater in each lane. It is one instruction, where wasm's own `max` takes eight to handle NaN and −0.
#[inline(always)]
pub fn greater<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
    a.simd_lt(b).select(b, a)
}

/// Exponents are limited to ± this, which keeps products of results away from the slow subnormal numbers.
const MAX_EXPONENT: f32 = 40.0;

/// eˣ for x up to [`MAX_EXPONENT`], as 2ⁿ·2ᶠ with a whole n and |f| ≤ ½.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    /// Adding 1.5·2²³ rounds to a whole number, and leaves it in the last bits. 127 is the bias of an exponent.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    /// The minimax polynomial of 2ᶠ, highest power first. Its relative error is 10⁻⁷.
    #[expect(clippy::approx_constant, reason = "a fitted coefficient, near ln 2 but not equal")]
    const COEFFICIENTS: [f32; 6] = [0.001_326_475_1, 0.009_671_512, 0.055_507_337, 0.240_222_42, 0.693_147, 1.0];

    let power = greater(x, f32x16::splat(simd, -MAX_EXPONENT)) * LOG2_E;
    let rounded = power + ROUNDER;
    let fraction = power - (rounded - ROUNDER);
    let mut polynomial = f32x16::splat(simd, COEFFICIENTS[0]);
    for &coefficient in &COEFFICIENTS[1..] {
        polynomial = polynomial.mul_add(fraction, coefficient);
    }
    polynomial * (rounded.bitcast::<u32x16<S>>() << 23).bitcast::<f32x16<S>>()
}
