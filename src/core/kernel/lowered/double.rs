//! exp, ln, sin and cos in double precision, without branches.
//!
//! These are the classic reductions and polynomials of fdlibm, which `libm` has too, in the same order of operations.
//! So wherever one is valid it has `libm`'s bits, and a cell of a sweep equals the single run with its settings.

use super::reduction::{Whole, for_logarithm};
use super::{Series, Transform, Value};
use crate::scalar::Unary;
use std::f64::consts::{FRAC_PI_4, LOG2_E};

/// Constants in two parts, of which the first multiplies small whole numbers exactly.
const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
const HALF_PI: [f64; 2] = [1.570_796_326_734_125_6, 6.077_100_506_506_192e-11];
const EXP: [f64; 5] =
    [0.16666666666666602, -0.0027777777777015593, 6.613756321437934e-5, -1.6533902205465252e-6, 4.1381367970572385e-8];
const SIN: [f64; 6] = [
    -0.16666666666666632,
    0.00833333333332249,
    -0.0001984126982985795,
    2.7557313707070068e-6,
    -2.5050760253406863e-8,
    1.58969099521155e-10,
];
const COS: [f64; 6] = [
    0.0416666666666666,
    -0.001388888888887411,
    2.480158728947673e-5,
    -2.7557314351390663e-7,
    2.087572321298175e-9,
    -1.1359647557788195e-11,
];
const LN_EVEN: [f64; 3] = [0.3999999999940942, 0.22222198432149784, 0.15313837699209373];
const LN_ODD: [f64; 4] = [0.6666666666666735, 0.2857142874366239, 0.1818357216161805, 0.14798198605116586];
/// Below this, just over 2⁻²⁸, eˣ is 1 + x.
const TINY: f64 = f64::from_bits(0x3e30_0001_0000_0000);

pub(super) fn series(op: Unary, x: Value) -> Option<Series> {
    match op {
        Unary::Exp => Some(exp(x)),
        Unary::Ln => Some(ln(x)),
        Unary::Sin => Some(sin_cos(x)[0]),
        Unary::Cos => Some(sin_cos(x)[1]),
        _ => None,
    }
}

fn exp(x: Value) -> Series {
    let k = (x * LOG2_E + 0.5).transform(Transform::Floor);
    let [_, power] = Whole::with_power_of_two(k);
    let high = x - k * LN_2[0];
    let low = k * LN_2[1];
    let r = high - low;
    let z = r * r;
    let c = r - z * z.polynomial(&EXP);
    let value = (r * c / (2.0 - c) - low + high + 1.0) * power;
    // Half way between two k, the library may choose the other.
    let is_valid = r.abs().less(0.346_57) & x.abs().less(700.0);
    Series::partial(x.abs().less(TINY).select(x + 1.0, value), is_valid)
}

fn ln(x: Value) -> Series {
    let [k, f, is_valid] = for_logarithm(x);
    let half_square = 0.5 * f * f;
    let s = f / (2.0 + f);
    let z = s * s;
    let w = z * z;
    let rest = z * w.polynomial(&LN_ODD) + w * w.polynomial(&LN_EVEN);
    Series::partial(s * (half_square + rest) + k * LN_2[1] - half_square + f + k * LN_2[0], is_valid)
}

fn sin_cos(x: Value) -> [Series; 2] {
    let turns = Whole::quarter_turns(x);
    let n = turns.value;
    let high = x - n * HALF_PI[0];
    let low = n * HALF_PI[1];
    let r = high - low;
    let tail = high - r - low;
    let z = r * r;
    let cube = z * r;
    let fourth = z * z;

    let odd = z.polynomial(&SIN[1..4]) + z * fourth * z.polynomial(&SIN[4..]);
    let reduced = r - (z * (tail * 0.5 - cube * odd) - tail - cube * SIN[0]);
    // The sign bit keeps the sine of −0 at −0.
    let unreduced = (r + cube * (z * odd + SIN[0])) | x.sign_bit();
    let sin = n.equals(0.0).select(unreduced, reduced);
    let even = z * z.polynomial(&COS[..3]) + fourth * fourth * z.polynomial(&COS[3..]);
    let rough = 1.0 - z * 0.5;
    let cos = rough + (1.0 - rough - z * 0.5 + (z * even - r * tail));

    // Near a multiple of π/2 the reduction needs more digits, and half way between two the library may choose the other.
    let is_valid = r.abs().less(FRAC_PI_4 - 1e-5) & x.abs().at_most(r.abs() * 32_768.0);
    turns.turn(sin, cos).map(|value| Series::partial(value, is_valid))
}
