//! Several rows as one scalar, so that a formula's tape is read once for all of them.

use std::array::from_fn;
use talweg_core::scalar::{Binary, Scalar, Unary};

pub(super) const WIDTH: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Lanes(pub [f64; WIDTH]);

operators_by_primitives!(Lanes);

impl Lanes {
    /// What depends only on the parameters is the same in every row.
    fn is_uniform(&self) -> bool {
        self.0.iter().all(|value| value.to_bits() == self.0[0].to_bits())
    }
}

impl Scalar for Lanes {
    fn of(value: f64) -> Self {
        Self([value; WIDTH])
    }

    #[inline]
    fn unary(self, op: Unary) -> Self {
        match op {
            Unary::Neg => Self(self.0.map(|value| -value)),
            _ if self.is_uniform() => Self::of(op.apply(self.0[0])),
            _ => Self(self.0.map(|value| op.apply(value))),
        }
    }

    #[inline]
    fn binary(self, op: Binary, other: Self) -> Self {
        match op {
            Binary::Add => Self(from_fn(|lane| self.0[lane] + other.0[lane])),
            Binary::Sub => Self(from_fn(|lane| self.0[lane] - other.0[lane])),
            Binary::Mul => Self(from_fn(|lane| self.0[lane] * other.0[lane])),
            Binary::Div => Self(from_fn(|lane| self.0[lane] / other.0[lane])),
            _ if self.is_uniform() && other.is_uniform() => Self::of(op.apply(self.0[0], other.0[0])),
            _ => Self(from_fn(|lane| op.apply(self.0[lane], other.0[lane]))),
        }
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].select(then.0[lane], otherwise.0[lane])))
    }
}
