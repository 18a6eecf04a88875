//! eˣ and tanh x, to a few units in the last place. Both come from one Padé approximant of tanh near 0.

use super::{Real, Vector, splat};
use fearless_simd::prelude::*;
use std::f64::consts::LOG2_E;

/// ln 2 in two parts, of which the first multiplies a small whole number exactly (Cody and Waite).
const LN_2_PARTS: [f64; 2] = [0.693_359_375, -2.121_944_400_546_905_8e-4];
/// From here on tanh is 1 in either precision.
const TANH_LIMIT: f64 = 20.0;

/// The greater in each lane, and `a` if either is NaN. Wasm's own `max` takes eight instructions.
#[inline(always)]
pub fn greater<T: Real, S: Simd>(a: Vector<T, S>, b: Vector<T, S>) -> Vector<T, S> {
    a.simd_lt(b).select(b, a)
}

#[inline(always)]
fn lesser<T: Real, S: Simd>(a: Vector<T, S>, b: Vector<T, S>) -> Vector<T, S> {
    b.simd_lt(a).select(b, a)
}

/// With x = (n·ln 2)/2 + r for a whole n: 2ⁿ, and p and q such that tanh r = p/q. Then e²ˣ = 2ⁿ(q + p)/(q − p).
#[inline(always)]
fn reduced<T: Real, S: Simd>(x: Vector<T, S>) -> [Vector<T, S>; 3] {
    let (fraction_bits, exponent_bias) = if T::IS_DOUBLE { (52, 1023) } else { (23, 127) };
    // Adding this rounds to a whole number, and leaves the exponent of 2ⁿ in the lowest bits.
    let shifter = T::of(((3_u64 << (fraction_bits - 1)) + exponent_bias) as f64);
    let shifted = x * T::of(2.0 * LOG2_E) + shifter;
    let n = shifted - shifter;
    let power = Vector::<T, S>::from_bits(shifted.to_bits() << fraction_bits);

    let r = x - n * T::of(LN_2_PARTS[0] / 2.0) - n * T::of(LN_2_PARTS[1] / 2.0);
    let s = r * r;
    if T::IS_DOUBLE {
        let p = r * ((s * T::of(21.0) + T::of(1260.0)) * s + T::of(10395.0));
        let q = ((s + T::of(210.0)) * s + T::of(4725.0)) * s + T::of(10395.0);
        [power, p, q]
    } else {
        [power, r * (s + T::of(15.0)), s * T::of(6.0) + T::of(15.0)]
    }
}

/// It is 0 well before it would be subnormal, which some processors are slow at, and stops growing as far above 1.
#[inline(always)]
pub fn exp<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let limit = splat::<T, S>(simd, if T::IS_DOUBLE { 600.0 } else { 60.0 });
    let [power, p, q] = reduced::<T, S>(lesser::<T, S>(x, limit) * T::of(0.5));
    x.simd_lt(-limit).select(splat::<T, S>(simd, 0.0), (q + p) / (q - p) * power)
}

#[inline(always)]
pub fn tanh<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let limit = splat::<T, S>(simd, TANH_LIMIT);
    let [power, p, q] = reduced::<T, S>(greater::<T, S>(lesser::<T, S>(x, limit), -limit));
    // (e²ˣ − 1)/(e²ˣ + 1), arranged so that nothing cancels near 0.
    let growth = (power - T::of(1.0)) * (q + p);
    (growth + (p + p)) / (growth + (q + q))
}
