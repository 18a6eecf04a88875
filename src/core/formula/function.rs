//! The functions that text may call.

use super::erf::{erf, erfc};
use crate::scalar::{Scalar, norm};
use std::f64::consts;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Function {
    Sin,
    Cos,
    Tan,
    Cot,
    Sec,
    Csc,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Coth,
    Sech,
    Csch,
    Asinh,
    Acosh,
    Atanh,
    Exp,
    Expm1,
    Log,
    Log1p,
    Log2,
    Log10,
    Sqrt,
    Cbrt,
    /// `root(x, n)`, which for an odd n takes negative numbers too.
    Root,
    Square,
    Pow,
    Hypot,
    Abs,
    Sign,
    Floor,
    Ceil,
    Min,
    Max,
    Clip,
    If,
    Relu,
    Sigmoid,
    Softplus,
    Erf,
    Erfc,
    // These read whole vectors or the run around them, so only update rules have them.
    Grad,
    Loss,
    /// A Hessian-vector product.
    Hvp,
    Rand,
    Randn,
    Peak,
    Norm,
    MaxAbs,
    Sum,
    Mean,
    Dot,
    // These know the layers, and give a number for each coordinate.
    LayerNorm,
    LayerMaxAbs,
    LayerSum,
    LayerMean,
    RowMean,
    ColumnMean,
    Rows,
    Columns,
    Hidden,
    Orthogonalize,
}

use Function::*;

/// A function's first name is the one it is shown by.
#[rustfmt::skip]
const NAMES: &[(&str, Function)] = &[
    ("sin", Sin), ("cos", Cos), ("tan", Tan), ("asin", Asin), ("arcsin", Asin), ("acos", Acos), ("arccos", Acos),
    ("atan", Atan), ("arctan", Atan), ("atan2", Atan2), ("arctan2", Atan2),
    ("sinh", Sinh), ("cosh", Cosh), ("tanh", Tanh),
    ("asinh", Asinh), ("arcsinh", Asinh), ("acosh", Acosh), ("arccosh", Acosh), ("atanh", Atanh), ("arctanh", Atanh),
    ("exp", Exp), ("expm1", Expm1), ("log", Log), ("ln", Log), ("log1p", Log1p), ("log2", Log2), ("log10", Log10),
    ("sqrt", Sqrt), ("cbrt", Cbrt), ("square", Square), ("pow", Pow), ("power", Pow), ("hypot", Hypot),
    ("abs", Abs), ("fabs", Abs), ("sign", Sign), ("sgn", Sign), ("floor", Floor), ("ceil", Ceil),
    ("min", Min), ("minimum", Min), ("max", Max), ("maximum", Max), ("clip", Clip), ("clamp", Clip),
    ("if", If), ("where", If), ("relu", Relu), ("sigmoid", Sigmoid), ("softplus", Softplus),
    ("grad", Grad), ("loss", Loss), ("norm", Norm), ("maxabs", MaxAbs), ("sum", Sum), ("mean", Mean), ("dot", Dot),
    ("rand", Rand), ("randn", Randn), ("hvp", Hvp), ("peak", Peak),
    ("layer_norm", LayerNorm), ("layer_maxabs", LayerMaxAbs), ("layer_sum", LayerSum), ("layer_mean", LayerMean),
    ("row_mean", RowMean), ("column_mean", ColumnMean), ("rows", Rows), ("columns", Columns), ("hidden", Hidden),
    ("orthogonalize", Orthogonalize),
];

/// Names that a rule may also give to a variable, and that a spec's constants may spell.
#[rustfmt::skip]
const UNRESERVED_NAMES: &[(&str, Function)] = &[
    ("cot", Cot), ("sec", Sec), ("csc", Csc), ("cosec", Csc), ("coth", Coth), ("sech", Sech), ("csch", Csch),
    ("arsinh", Asinh), ("arcosh", Acosh), ("artanh", Atanh), ("root", Root), ("nthroot", Root),
    ("absolute", Abs), ("ceiling", Ceil), ("expit", Sigmoid), ("erf", Erf), ("erfc", Erfc),
];

impl Function {
    pub(super) fn all(in_rule: bool) -> impl Iterator<Item = (&'static str, Self)> {
        NAMES.iter().chain(UNRESERVED_NAMES).copied().filter(move |(_, function)| in_rule || function.is_elementwise())
    }

    pub(super) fn reserved_names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().filter(|(_, function)| function.is_elementwise()).map(|(name, _)| *name)
    }

    pub fn name(self) -> &'static str {
        Self::all(true).find(|(_, function)| *function == self).map_or("", |(name, _)| name)
    }

    /// The function that sin⁻¹ and the like stand for.
    pub(super) fn inverse(self) -> Option<Self> {
        match self {
            Sin => Some(Asin),
            Cos => Some(Acos),
            Tan => Some(Atan),
            Sinh => Some(Asinh),
            Cosh => Some(Acosh),
            Tanh => Some(Atanh),
            _ => None,
        }
    }

    pub fn is_elementwise(self) -> bool {
        self < Grad
    }

    /// Whether it asks the run for a gradient, a loss or a random number.
    pub fn asks_oracle(self) -> bool {
        (Grad..=Randn).contains(&self)
    }

    /// Whether it makes one number of all coordinates.
    pub fn reduces(self) -> bool {
        self == Loss || (Norm..=Dot).contains(&self)
    }

    pub fn knows_layers(self) -> bool {
        self >= LayerNorm
    }

    pub(super) fn arity(self) -> RangeInclusive<usize> {
        match self {
            Rand | Randn | Peak | Rows | Columns | Hidden => 0..=0,
            Atan2 | Pow | Root | Dot => 2..=2,
            Clip | If => 3..=3,
            Min | Max | Hypot => 2..=usize::MAX,
            _ => 1..=1,
        }
    }

    /// Applies an elementwise function to arguments of the right number.
    pub(super) fn apply<S: Scalar>(self, arguments: &[S]) -> S {
        let zero = S::of(0.0);
        let one = S::of(1.0);
        let a = arguments[0];
        match self {
            Sin => a.sin(),
            Cos => a.cos(),
            Tan => a.sin() / a.cos(),
            Cot => a.cos() / a.sin(),
            Sec => one / a.cos(),
            Csc => one / a.sin(),
            Asin => a.atan2((a.complement() * a.plus(1.0)).sqrt()),
            Acos => (a.complement() * a.plus(1.0)).sqrt().atan2(a),
            Atan => a.atan2(one),
            Atan2 => a.atan2(arguments[1]),
            Sinh => (a.exp_m1() - (-a).exp_m1()).times(0.5),
            Cosh => (a.exp() + (-a).exp()).times(0.5),
            Tanh => a.tanh(),
            Coth => one / a.tanh(),
            Sech => one / Cosh.apply(arguments),
            Csch => one / Sinh.apply(arguments),
            // Odd, so that the sum under the logarithm never cancels.
            Asinh => {
                let sign = a.less(zero).select(-one, one);
                sign * (sign * a + a.squared().plus(1.0).sqrt()).ln()
            }
            Acosh => (a + (a.plus(-1.0) * a.plus(1.0)).sqrt()).ln(),
            Atanh => (a.plus(1.0).ln() - a.complement().ln()).times(0.5),
            Exp => a.exp(),
            Expm1 => a.exp_m1(),
            Log => a.ln(),
            Log1p => a.plus(1.0).ln(),
            Log2 => a.ln() / S::of(consts::LN_2),
            Log10 => a.ln() / S::of(consts::LN_10),
            Sqrt => a.sqrt(),
            Cbrt => a.sign() * a.abs().pow(S::of(1.0 / 3.0)),
            Root => {
                let degree = arguments[1];
                let is_odd = (degree - degree.times(0.5).floor().times(2.0)).equals(one);
                is_odd.select(a.sign() * a.abs().pow(one / degree), a.pow(one / degree))
            }
            Square => a.squared(),
            Pow => a.pow(arguments[1]),
            Hypot => norm(arguments),
            Abs => a.abs(),
            Sign => a.sign(),
            Floor => a.floor(),
            Ceil => -(-a).floor(),
            Min => arguments[1..].iter().copied().fold(a, S::min),
            Max => arguments[1..].iter().copied().fold(a, S::max),
            Clip => a.max(arguments[1]).min(arguments[2]),
            If => a.select(arguments[1], arguments[2]),
            Relu => zero.less(a).select(a, zero),
            Sigmoid => one / (-a).exp().plus(1.0),
            // Each side takes the form that cannot overflow.
            Softplus => zero.less(a).select(a + (-a).exp().plus(1.0).ln(), a.exp().plus(1.0).ln()),
            Erf => erf(a),
            Erfc => erfc(a),
            _ => S::of(f64::NAN),
        }
    }
}
