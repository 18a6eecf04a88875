//! Residuals in 32 digits, for data that a model fits almost exactly. In 16, they would be mostly rounding.

use talweg_core::scalar::{Binary, Scalar, Unary};
use twofloat::TwoFloat;
use twofloat::consts::LN_2;

#[derive(Clone, Copy)]
pub(super) struct Extended(TwoFloat);

operators_by_primitives!(Extended);

/// Enough for 32 digits of eʳ, where |r| ≤ ln(2)/2.
const TAYLOR_TERMS: i32 = 24;

// The crate's own quotient, exponential and logarithm lose half of the digits.
fn quotient(a: TwoFloat, b: TwoFloat) -> TwoFloat {
    let estimate = a / b.hi();
    estimate + (a - estimate * b) / b.hi()
}

fn exp(x: TwoFloat) -> TwoFloat {
    let doublings = (x.hi() / LN_2.hi()).round().clamp(-2000.0, 2000.0);
    let r = x - LN_2 * doublings;
    let series = (1..=TAYLOR_TERMS).rev().fold(TwoFloat::from(1.0), |tail, k| tail * r / f64::from(k) + 1.0);
    series * libm::exp2(doublings)
}

/// One step of Newton's method from the double's logarithm.
fn ln(x: TwoFloat) -> TwoFloat {
    let estimate = TwoFloat::from(libm::log(x.hi()));
    estimate + (x * exp(-estimate) - 1.0)
}

impl Extended {
    /// The decimal that a table's cell had, of which `value` is the nearest double.
    pub fn as_typed(value: f64) -> Self {
        let decimal = || {
            let text = format!("{value:e}");
            let (mantissa, exponent) = text.split_once('e')?;
            let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
            let digits = TwoFloat::from(mantissa.replace('.', "").parse::<i64>().ok()?);
            let exponent = exponent.parse::<i32>().ok()? - decimals as i32;
            let power = TwoFloat::from(10.0).powi(exponent.abs());
            Some(Self(if exponent < 0 { quotient(digits, power) } else { digits * power }))
        };
        decimal().filter(|decimal| decimal.0.is_valid()).unwrap_or(Self::of(value))
    }

    pub fn rounded(self) -> f64 {
        self.0.hi()
    }
}

impl Scalar for Extended {
    fn of(value: f64) -> Self {
        Self(value.into())
    }

    fn unary(self, op: Unary) -> Self {
        match op {
            Unary::Neg => Self(-self.0),
            Unary::Abs => Self(self.0.abs()),
            Unary::Sqrt => Self(self.0.sqrt()),
            Unary::Exp => Self(exp(self.0)),
            Unary::Ln => Self(ln(self.0)),
            _ => Self::of(op.apply(self.rounded())),
        }
    }

    fn binary(self, op: Binary, other: Self) -> Self {
        match op {
            Binary::Add => Self(self.0 + other.0),
            Binary::Sub => Self(self.0 - other.0),
            Binary::Mul => Self(self.0 * other.0),
            Binary::Div => Self(quotient(self.0, other.0)),
            _ => Self::of(op.apply(self.rounded(), other.rounded())),
        }
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        if self.rounded() == 0.0 { otherwise } else { then }
    }
}
