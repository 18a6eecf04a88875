//! The number type that update rules, schedules and formulas are written over.
//!
//! With `f64` such code computes, with `f32` it computes cheaply, and with [`Traced`](crate::graph::Traced)
//! it records itself as a graph, which becomes a shader.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// A primitive of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unary {
    Neg,
    Abs,
    /// −1, 0 or 1.
    Sign,
    Floor,
    Sqrt,
    Exp,
    /// eˣ − 1, without cancellation.
    ExpM1,
    Ln,
    Sin,
    Cos,
    Tanh,
    /// 1/x, and 0 at 0: the convention that keeps gradients finite at kinks.
    RecipOrZero,
    /// 1 unless the argument is infinite or NaN.
    IsFinite,
}

/// A primitive of two arguments. Comparisons give 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Pow,
    Min,
    Max,
    Atan2,
    Less,
    AtMost,
    Equal,
}

impl Unary {
    /// Transcendentals come from libm, so that every platform gives the same bits.
    #[inline(always)]
    pub fn apply(self, a: f64) -> f64 {
        match self {
            Self::Neg => -a,
            Self::Abs => a.abs(),
            Self::Sign => f64::from(a > 0.0) - f64::from(a < 0.0),
            Self::Floor => a.floor(),
            Self::Sqrt => a.sqrt(),
            Self::Exp => libm::exp(a),
            Self::ExpM1 => libm::expm1(a),
            Self::Ln => libm::log(a),
            Self::Sin => libm::sin(a),
            Self::Cos => libm::cos(a),
            Self::Tanh => libm::tanh(a),
            Self::RecipOrZero if a == 0.0 => 0.0,
            Self::RecipOrZero => 1.0 / a,
            Self::IsFinite => f64::from(a.is_finite()),
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Pow => libm::pow(a, b),
            Self::Min if b < a => b,
            Self::Max if b > a => b,
            Self::Min | Self::Max => a,
            Self::Atan2 => libm::atan2(a, b),
            Self::Less => f64::from(a < b),
            Self::AtMost => f64::from(a <= b),
            Self::Equal => f64::from(a == b),
        }
    }
}

macro_rules! primitives {
    (unary: $($unary:ident => $u:ident),*; binary: $($binary:ident => $b:ident),*) => {
        $(fn $unary(self) -> Self { self.unary(Unary::$u) })*
        $(fn $binary(self, other: Self) -> Self { self.binary(Binary::$b, other) })*
    };
}

/// A number, or a record of how one is computed. Code over it cannot branch; it uses [`Scalar::select`].
pub trait Scalar:
    Copy + Neg<Output = Self> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn of(value: f64) -> Self;
    fn unary(self, op: Unary) -> Self;
    fn binary(self, op: Binary, other: Self) -> Self;
    /// `then` where `self` is not zero, else `otherwise`.
    fn select(self, then: Self, otherwise: Self) -> Self;

    primitives! {
        unary: abs => Abs, sign => Sign, floor => Floor, sqrt => Sqrt, exp => Exp, exp_m1 => ExpM1, ln => Ln,
            sin => Sin, cos => Cos, tanh => Tanh, recip_or_zero => RecipOrZero, finite => IsFinite;
        binary: pow => Pow, min => Min, max => Max, atan2 => Atan2, less => Less, at_most => AtMost, equals => Equal
    }

    /// True only for a recorded number that is 0 whatever the inputs, so that work on it can be left out.
    fn is_surely_zero(self) -> bool {
        false
    }

    /// The number, unless it is only recorded.
    #[doc(hidden)]
    fn known(self) -> Option<f64> {
        None
    }

    /// 1 − self, which is also "not" for a comparison.
    fn complement(self) -> Self {
        Self::of(1.0) - self
    }

    /// For whole numbers. The half keeps a GPU's inexact quotient away from them.
    #[doc(hidden)]
    fn is_multiple_of(self, divisor: Self) -> Self {
        ((self.plus(0.5) / divisor).floor() * divisor).equals(self)
    }

    fn squared(self) -> Self {
        self * self
    }

    fn plus(self, number: f64) -> Self {
        self + Self::of(number)
    }

    fn times(self, number: f64) -> Self {
        self * Self::of(number)
    }
}

/// Inlined, so that a rule's loop over a network's weights can be vectorized.
impl Scalar for f64 {
    #[inline]
    fn of(value: f64) -> Self {
        value
    }
    #[inline]
    fn unary(self, op: Unary) -> Self {
        op.apply(self)
    }
    #[inline]
    fn binary(self, op: Binary, other: Self) -> Self {
        op.apply(self, other)
    }
    #[inline]
    fn select(self, then: Self, otherwise: Self) -> Self {
        if self == 0.0 { otherwise } else { then }
    }
    #[inline]
    fn known(self) -> Option<f64> {
        Some(self)
    }
}

impl Scalar for f32 {
    fn of(value: f64) -> Self {
        value as f32
    }
    fn unary(self, op: Unary) -> Self {
        op.apply(self.into()) as f32
    }
    fn binary(self, op: Binary, other: Self) -> Self {
        op.apply(self.into(), other.into()) as f32
    }
    fn select(self, then: Self, otherwise: Self) -> Self {
        if self == 0.0 { otherwise } else { then }
    }
}

pub fn zeros<S: Scalar>(length: usize) -> Vec<S> {
    vec![S::of(0.0); length]
}

pub fn sum<S: Scalar>(terms: impl IntoIterator<Item = S>) -> S {
    terms.into_iter().reduce(Add::add).unwrap_or(S::of(0.0))
}

pub fn dot<S: Scalar>(a: &[S], b: &[S]) -> S {
    sum(a.iter().zip(b).map(|(&a, &b)| a * b))
}

/// The Euclidean norm.
pub fn norm<S: Scalar>(v: &[S]) -> S {
    dot(v, v).sqrt()
}

/// The largest absolute entry.
pub fn max_abs<S: Scalar>(v: &[S]) -> S {
    v.iter().fold(S::of(0.0), |largest, entry| largest.max(entry.abs()))
}

/// x + step·direction.
pub fn plus_scaled<S: Scalar>(x: &[S], step: S, direction: &[S]) -> Vec<S> {
    x.iter().zip(direction).map(|(&x, &d)| x + step * d).collect()
}

pub fn distance<S: Scalar>(a: &[S], b: &[S]) -> S {
    sum(a.iter().zip(b).map(|(&a, &b)| (a - b).squared())).sqrt()
}

/// The indices of `values` from lowest to highest, ties in their given order. Everything sorts through this, because
/// each further use of the standard sort adds kilobytes to the page's download.
pub fn ranking(values: &[f64]) -> Vec<usize> {
    let mut ranked: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    ranked.into_iter().map(|(_, index)| index).collect()
}

/// `items` in the order of their keys.
pub fn sorted_by<T: Clone>(items: &[T], key: impl Fn(&T) -> f64) -> Vec<T> {
    let keys: Vec<f64> = items.iter().map(key).collect();
    ranking(&keys).into_iter().map(|index| items[index].clone()).collect()
}

/// The index of the first largest value, ignoring NaN; 0 if there is none.
pub fn arg_max(values: impl IntoIterator<Item = f64>) -> usize {
    let mut best = 0;
    let mut max = f64::NEG_INFINITY;
    for (index, value) in values.into_iter().enumerate() {
        if value > max {
            best = index;
            max = value;
        }
    }
    best
}

/// The minimum and the maximum of the finite values.
pub fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| [low.min(value), high.max(value)])
}

/// The area of a ring, which is positive if it runs anticlockwise.
pub fn signed_area(ring: &[[f64; 2]]) -> f64 {
    let from_first = |corner: &[f64; 2]| [corner[0] - ring[0][0], corner[1] - ring[0][1]];
    let fan = ring.windows(2).map(|pair| (from_first(&pair[0]), from_first(&pair[1])));
    fan.map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>() / 2.0
}

// Covering calls it for every corner and centre, from another crate.
#[inline]
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
