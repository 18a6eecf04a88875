//! exp, sin and cos without branches, so that they run in SIMD lanes.
//!
//! These are the classic reductions and polynomials of fdlibm, which `libm` has too, in the same order of operations.
//! So wherever one is valid it has `libm`'s bits, and a cell of a sweep equals the single run with its settings.

use crate::scalar::Scalar;
use std::f64::consts::{FRAC_2_PI, FRAC_PI_4, LOG2_E};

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
/// Adding and subtracting it rounds to a whole number.
const ROUNDER: f64 = 1.5 / f64::EPSILON;
/// Below this, just over 2⁻²⁸, eˣ is 1 + x.
const TINY: f64 = f64::from_bits(0x3e30_0001_0000_0000);

pub struct Approximation<S> {
    pub value: S,
    /// 0 where the library must be asked instead.
    pub is_valid: S,
}

fn polynomial<S: Scalar>(z: S, coefficients: &[f64]) -> S {
    coefficients.iter().rev().map(|&coefficient| S::of(coefficient)).reduce(|sum, next| next + z * sum).unwrap_or(z)
}

/// `exp2` must be exact for whole numbers in range, and may give anything for others.
pub fn exp<S: Scalar>(x: S, exp2: impl FnOnce(S) -> S) -> Approximation<S> {
    let k = x.times(LOG2_E).plus(0.5).floor();
    let high = x - k.times(LN_2[0]);
    let low = k.times(LN_2[1]);
    let r = high - low;
    let c = r - r.squared() * polynomial(r.squared(), &EXP);
    let value = (r * c / (S::of(2.0) - c) - low + high).plus(1.0) * exp2(k);
    // Half way between two k, the library may choose the other.
    let is_valid = r.abs().less(S::of(0.346_57)) * x.abs().less(S::of(700.0));
    Approximation { value: x.abs().less(S::of(TINY)).select(x.plus(1.0), value), is_valid }
}

/// The sine and the cosine.
pub fn sin_cos<S: Scalar>(x: S) -> [Approximation<S>; 2] {
    let n = x.times(FRAC_2_PI).plus(ROUNDER).plus(-ROUNDER);
    let high = x - n.times(HALF_PI[0]);
    let low = n.times(HALF_PI[1]);
    let r = high - low;
    let tail = high - r - low;
    let z = r.squared();
    let cube = z * r;
    let fourth = z.squared();

    let odd = polynomial(z, &SIN[1..4]) + z * fourth * polynomial(z, &SIN[4..]);
    let reduced = r - (z * (tail.times(0.5) - cube * odd) - tail - cube.times(SIN[0]));
    let sin = n.select(reduced, r + cube * (z * odd).plus(SIN[0]));
    let even = z * polynomial(z, &COS[..3]) + fourth.squared() * polynomial(z, &COS[3..]);
    let rough = z.times(0.5).complement();
    let cos = rough + (rough.complement() - z.times(0.5) + (z * even - r * tail));

    let remainder = |divisor: f64| n - n.times(1.0 / divisor).floor().times(divisor);
    let is_odd = S::of(0.5).less(remainder(2.0));
    let is_far = S::of(1.5).less(remainder(4.0));
    let [sin, cos] = [is_odd.select(cos, sin), is_odd.select(-sin, cos)].map(|value| is_far.select(-value, value));
    // Near a multiple of π/2 the reduction needs more digits, and half way between two the library may choose the other.
    let is_valid = r.abs().less(S::of(FRAC_PI_4 - 1e-5)) * x.abs().at_most(r.abs().times(32_768.0));
    [x.select(sin, x), cos].map(|value| Approximation { value, is_valid })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;
    use std::f64::consts::LN_2;

    #[test]
    fn valid_approximations_have_the_librarys_bits() {
        let mut stream = Stream::new(0, "test", &[]);
        let mut valid = 0;
        let mut arguments = vec![0.0, -0.0, 1e-300, TINY, 709.9, -745.0, 1e6, 1e300, f64::INFINITY, f64::NAN];
        for _ in 0..100_000 {
            let nudge = stream.normal() * libm::exp10(-12.0 * stream.uniform());
            let whole = (8.0 * stream.normal()).round();
            arguments.extend([
                5.0 * stream.normal(),
                1e3 * nudge,
                whole * FRAC_PI_4 + nudge,
                whole * LN_2 / 2.0 + nudge,
            ]);
        }
        for &x in &arguments {
            let [sin, cos] = sin_cos(x);
            for (approximation, exact) in [(sin, libm::sin(x)), (cos, libm::cos(x)), (exp(x, libm::exp2), libm::exp(x))]
            {
                assert!(approximation.is_valid == 0.0 || approximation.value.to_bits() == exact.to_bits(), "at {x}");
                valid += approximation.is_valid as usize;
            }
        }
        assert!(valid > 2 * arguments.len());
    }
}
