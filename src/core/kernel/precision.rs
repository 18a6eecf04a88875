//! The two formats that a kernel computes in.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    pub(super) fn bits(self) -> u32 {
        match self {
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    /// The bits below the exponent.
    pub(super) fn fraction_bits(self) -> u32 {
        match self {
            Self::Single => f32::MANTISSA_DIGITS - 1,
            Self::Double => f64::MANTISSA_DIGITS - 1,
        }
    }

    pub(super) fn exponent_bias(self) -> f64 {
        match self {
            Self::Single => f64::from(f32::MAX_EXP - 1),
            Self::Double => f64::from(f64::MAX_EXP - 1),
        }
    }

    /// The least and the greatest positive number that has all its digits.
    pub(super) fn normal_range(self) -> [f64; 2] {
        match self {
            Self::Single => [f32::MIN_POSITIVE, f32::MAX].map(f64::from),
            Self::Double => [f64::MIN_POSITIVE, f64::MAX],
        }
    }

    /// The bits of the nearest number in this format.
    pub(super) fn encode(self, value: f64) -> u64 {
        match self {
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }
}
