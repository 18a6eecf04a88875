//! exp, ln, sin, cos and tanh in single precision, without branches, and within a few units of the last place.
//!
//! The polynomials are those of Moshier's Cephes library.

use super::reduction::{Whole, for_logarithm};
use super::{Series, Value};
use crate::scalar::Unary;
use std::f64::consts::LOG2_E;

/// Constants in parts, of which all but the last multiply small whole numbers exactly.
const LN_2: [f64; 2] = [0.693_359_375, -2.121_944_4e-4];
const HALF_PI: [f64; 3] = [1.570_312_5, 4.837_512_969_970_703e-4, 7.549_789_954_891_882e-8];
const EXP: [f64; 6] =
    [0.5, 0.166_666_654_59, 4.166_579_589_4e-2, 8.333_451_907_3e-3, 1.398_199_950_7e-3, 1.987_569_15e-4];
const SIN: [f64; 3] = [-0.166_666_546_11, 8.332_160_873_6e-3, -1.951_529_589_1e-4];
const COS: [f64; 5] = [1.0, -0.5, 4.166_664_568_298_827e-2, -1.388_731_625_493_765e-3, 2.443_315_711_809_948e-5];
const LN: [f64; 10] = [
    -0.5,
    0.333_333_311_74,
    -0.249_999_939_93,
    0.200_007_147_65,
    -0.166_680_576_65,
    0.142_493_227_87,
    -0.124_201_408_46,
    0.116_769_987_4,
    -0.115_146_103_1,
    0.070_376_836_292,
];
/// Beyond these the power of two in eˣ is 0 or infinite.
const EXP_RANGE: [f64; 2] = [-88.0, 89.0];
/// Up to here the quarter turns are few enough for [`HALF_PI`].
const MAX_ANGLE: f64 = 8192.0;
/// From here tanh rounds to 1.
const TANH_LIMIT: f64 = 10.0;

pub(super) fn series(op: Unary, x: Value) -> Option<Series> {
    match op {
        Unary::Exp => Some(Series::total(exp(x))),
        Unary::ExpM1 => Some(Series::partial(exp_m1(x.max(EXP_RANGE[0])), x.less(-EXP_RANGE[0]))),
        Unary::Tanh => Some(Series::total(tanh(x))),
        Unary::Ln => Some(ln(x)),
        Unary::Sin => Some(sin_cos(x)[0]),
        Unary::Cos => Some(sin_cos(x)[1]),
        _ => None,
    }
}

/// 2ᵏ and eʳ − 1, where x = k ln 2 + r.
fn exp_parts(x: Value) -> [Value; 2] {
    let [k, power] = Whole::with_power_of_two(x * LOG2_E);
    let r = x - k * LN_2[0] - k * LN_2[1];
    [power, r.polynomial(&EXP) * r * r + r]
}

/// As on a GPU, what is too small to have all its digits becomes 0.
fn exp(x: Value) -> Value {
    let [power, growth] = exp_parts(x.max(EXP_RANGE[0]).min(EXP_RANGE[1]));
    (growth + 1.0) * power
}

fn exp_m1(x: Value) -> Value {
    let [power, growth] = exp_parts(x);
    growth * power + (power - 1.0)
}

fn tanh(x: Value) -> Value {
    let grown = exp_m1(x.abs().min(TANH_LIMIT) * 2.0);
    (grown / (grown + 2.0)) | x.sign_bit()
}

fn ln(x: Value) -> Series {
    let [k, f, is_valid] = for_logarithm(x);
    Series::partial(f.polynomial(&LN) * f * f + k * LN_2[1] + f + k * LN_2[0], is_valid)
}

fn sin_cos(x: Value) -> [Series; 2] {
    let turns = Whole::quarter_turns(x);
    let r = HALF_PI.iter().fold(x, |rest, &part| rest - turns.value * part);
    let z = r * r;
    let sin = z.polynomial(&SIN) * z * r + r;
    let is_valid = x.abs().less(MAX_ANGLE);
    turns.turn(sin, z.polynomial(&COS)).map(|value| Series::partial(value, is_valid))
}
