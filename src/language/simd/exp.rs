//! The exponential function in single precision.

use super::greater;
use fearless_simd::{f32x16, prelude::*, u32x16};
use std::f32::consts::LOG2_E;

/// Smaller exponents count as this, which keeps products of results away from the slow subnormal numbers.
const MIN_EXPONENT: f32 = -40.0;
/// Adding 1.5·2²³ rounds to a whole number, and leaves it in the last bits. 127 is the bias of a float's exponent.
const ROUNDER: f32 = 12_582_912.0 + 127.0;
/// The minimax polynomial of 2ᶠ for |f| ≤ ½, highest power first. Its relative error is 10⁻⁷.
#[expect(clippy::approx_constant, reason = "a fitted coefficient, near ln 2 but not equal")]
const COEFFICIENTS: [f32; 6] = [0.001_326_475_1, 0.009_671_512, 0.055_507_337, 0.240_222_42, 0.693_147, 1.0];

/// The constants, which a browser would otherwise put together anew in each pass of a loop.
pub struct Exp<S: Simd> {
    floor: f32x16<S>,
    log2_e: f32x16<S>,
    rounder: f32x16<S>,
    coefficients: [f32x16<S>; 6],
}

#[inline(always)]
fn constant<S: Simd>(simd: S, value: f32) -> f32x16<S> {
    f32x16::splat(simd, if cfg!(target_arch = "wasm32") { std::hint::black_box(value) } else { value })
}

impl<S: Simd> Exp<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let mut coefficients = [f32x16::splat(simd, 0.0); 6];
        for (coefficient, value) in coefficients.iter_mut().zip(COEFFICIENTS) {
            *coefficient = constant(simd, value);
        }
        Self {
            floor: constant(simd, MIN_EXPONENT),
            log2_e: constant(simd, LOG2_E),
            rounder: constant(simd, ROUNDER),
            coefficients,
        }
    }

    #[inline(always)]
    pub fn floored(&self, x: f32x16<S>) -> f32x16<S> {
        greater(x, self.floor)
    }

    /// eˣ for x up to 88, as 2ⁿ·2ᶠ with a whole n.
    #[inline(always)]
    pub fn of(&self, x: f32x16<S>) -> f32x16<S> {
        let power = self.floored(x) * self.log2_e;
        let rounded = power + self.rounder;
        let fraction = power - (rounded - self.rounder);
        let mut polynomial = self.coefficients[0];
        for &coefficient in &self.coefficients[1..] {
            polynomial = polynomial.mul_add(fraction, coefficient);
        }
        polynomial * (rounded.bitcast::<u32x16<S>>() << 23).bitcast::<f32x16<S>>()
    }
}
