//! The exponential and the cosine without branches, in [`Lanes`].

use super::lanes::Lanes;
use std::f64::consts::{LOG2_E, TAU};

/// Adding it rounds to a whole number, which is then in the lowest bits.
const ROUNDER: f64 = 1.5 / f64::EPSILON;
/// In two parts, of which the first multiplies small whole numbers exactly.
const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
/// fdlibm's polynomial.
const EXP: [f64; 5] =
    [0.16666666666666602, -0.0027777777777015593, 6.613756321437934e-5, -1.6533902205465252e-6, 4.1381367970572385e-8];
/// Below this, just over ln(2)/2, fdlibm does not reduce the argument.
const UNREDUCED: f64 = f64::from_bits(0x3fd6_2e43_0000_0000);
/// Below this, just over 2⁻²⁸, e⁻ˣ is 1 − x.
const TINY: f64 = f64::from_bits(0x3e30_0001_0000_0000);
/// Beyond this, e⁻ˣ counts as 0.
const UNDERFLOW: f64 = 700.0;
/// Taylor's series of cos(x), in x².
const COS: [f64; 11] = {
    let mut coefficients = [1.0; 11];
    let mut k = 1;
    while k < coefficients.len() {
        coefficients[k] = -coefficients[k - 1] / (2 * k * (2 * k - 1)) as f64;
        k += 1;
    }
    coefficients
};

#[inline(always)]
fn polynomial<const N: usize>(x: Lanes, coefficients: [f64; N]) -> Lanes {
    let mut sum = Lanes::from(coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum * x + coefficients[power];
    }
    sum
}

/// e⁻ˣ for x ≥ 0, in `libm`'s order of operations and so with its bits.
#[inline(always)]
pub(super) fn exp_of_minus(x: Lanes) -> Lanes {
    let zero = Lanes::from(0.0);
    let one = Lanes::from(1.0);
    let rounded = x.if_less(UNREDUCED, zero, x) * -LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;

    let high = k * -LN_2[0] - x;
    let low = k * LN_2[1];
    let r = high - low;
    let c = r - r * r * polynomial(r * r, EXP);
    let power_of_two = (rounded + 1023.0).shift_left(52);
    let value = (r * c / (Lanes::from(2.0) - c) - low + high + one) * power_of_two;
    x.if_less(TINY, one - x, Lanes::from(UNDERFLOW).if_less(x, zero, value))
}

/// The cosine, to within about 10⁻¹⁵·(1 + |x|).
#[inline(always)]
pub(super) fn cos(x: Lanes) -> Lanes {
    let turns = x * (1.0 / TAU);
    let half_angle = (turns - (turns + ROUNDER - ROUNDER)) * (TAU / 2.0);
    let of_half = polynomial(half_angle * half_angle, COS);
    of_half * of_half * 2.0 - 1.0
}
