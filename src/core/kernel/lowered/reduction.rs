//! The reductions of arguments that the series of both precisions share. They work on a number's bits.

use super::value::Value;
use std::f64::consts::FRAC_2_PI;

/// Just under √2: fdlibm compares only the upper 32 bits.
const ROOT_TWO: f64 = f64::from_bits(0x3ff6_a09e_0000_0000);

/// The power of two from which the last bit of a number is worth 1.
fn first_whole(x: Value) -> f64 {
    (1_u64 << x.precision().fraction_bits()) as f64
}

/// A whole number, which is also held in the lowest bits of `bits`.
pub(super) struct Whole<'b> {
    pub value: Value<'b>,
    bits: Value<'b>,
}

impl<'b> Whole<'b> {
    /// The nearest to `x`. The bits hold it plus `offset`.
    fn rounded(x: Value<'b>, offset: f64) -> Self {
        let rounder = 1.5 * first_whole(x) + offset;
        let bits = x + rounder;
        Self { value: bits - rounder, bits }
    }

    /// The nearest k to `x`, and 2ᵏ. One below the normal range that is 0, and one above it infinite.
    pub fn with_power_of_two(x: Value<'b>) -> [Value<'b>; 2] {
        let precision = x.precision();
        let k = Self::rounded(x, precision.exponent_bias());
        [k.value, k.bits << precision.fraction_bits()]
    }

    /// The nearest multiple of π/2.
    pub fn quarter_turns(x: Value<'b>) -> Self {
        Self::rounded(x * FRAC_2_PI, 0.0)
    }

    /// The sine and the cosine of an angle, from those of the angle less so many quarter turns.
    pub fn turn(&self, sin: Value<'b>, cos: Value<'b>) -> [Value<'b>; 2] {
        let width = self.bits.precision().bits();
        let odd_sign = self.bits << (width - 1);
        let far_sign = (self.bits << (width - 2)).sign_bit();
        let swap = (odd_sign | 1.0).less(0.0) & (sin ^ cos);
        [sin ^ swap ^ far_sign, cos ^ swap ^ far_sign ^ odd_sign]
    }
}

/// k and f such that x = 2ᵏ(1 + f) with √½ ≤ 1 + f < √2, and the mask of the lanes in which x is positive and normal.
pub(super) fn for_logarithm(x: Value) -> [Value; 3] {
    let precision = x.precision();
    let fraction_bits = precision.fraction_bits();
    let significand = (x & x.builder.low_bits(fraction_bits)) | 1.0;
    let is_small = significand.less(ROOT_TWO);
    let f = is_small.select(significand, significand * 0.5) - 1.0;

    let whole = first_whole(x);
    let exponent = ((x >> fraction_bits) | whole) - (whole + precision.exponent_bias() - 1.0);
    let [least, greatest] = precision.normal_range();
    [exponent - (is_small & 1.0), f, x.greater(least) & x.at_most(greatest)]
}
