//! The derivatives of a tape, by forward-mode differentiation.
//!
//! In few dimensions that costs no more than reverse mode, and an infinity in the branch that `select` did not take
//! cannot leak into the result.

use super::{Node, Tape, Traced};
use crate::scalar::{Binary, Scalar, Unary};

/// `None` is a derivative known to be zero, which must not multiply an infinite factor.
type Tangent<'g> = Option<Traced<'g>>;

pub(super) const ZERO: Traced = Traced::Constant(0.0);
const ONE: Traced = Traced::Constant(1.0);

fn add<'g>(a: Tangent<'g>, b: Tangent<'g>) -> Tangent<'g> {
    [a, b].into_iter().flatten().reduce(|a, b| a + b)
}

fn scale<'g>(tangent: Tangent<'g>, factor: impl FnOnce() -> Traced<'g>) -> Tangent<'g> {
    tangent.map(|tangent| factor() * tangent)
}

pub(super) fn choose<'g>(condition: Traced<'g>, a: Tangent<'g>, b: Tangent<'g>) -> Tangent<'g> {
    a.or(b).map(|_| condition.select(a.unwrap_or(ZERO), b.unwrap_or(ZERO)))
}

fn unary_tangent<'g>(op: Unary, value: Traced<'g>, a: Traced<'g>, da: Traced<'g>) -> Tangent<'g> {
    Some(match op {
        Unary::Sign | Unary::Floor | Unary::IsFinite => return None,
        Unary::Neg => -da,
        Unary::Abs => a.sign() * da,
        Unary::Sqrt => value.recip_or_zero().times(0.5) * da,
        Unary::Exp => value * da,
        Unary::ExpM1 => value.plus(1.0) * da,
        Unary::Ln => da / a,
        Unary::Sin => a.cos() * da,
        Unary::Cos => -a.sin() * da,
        Unary::Tanh => value.squared().complement() * da,
        Unary::RecipOrZero => -value.squared() * da,
    })
}

fn binary_tangent<'g>(
    op: Binary,
    value: Traced<'g>,
    [a, b]: [Traced<'g>; 2],
    [da, db]: [Tangent<'g>; 2],
) -> Tangent<'g> {
    da.or(db)?;
    match op {
        Binary::Less | Binary::AtMost | Binary::Equal => None,
        Binary::Add => add(da, db),
        Binary::Sub => db.map(|db| da.map_or(-db, |da| da - db)).or(da),
        Binary::Mul => add(scale(da, || b), scale(db, || a)),
        Binary::Div if db.is_none() => da.map(|da| da / b),
        // An overflowed denominator, as in 1/(1 + exp(1000)), is a flat zero.
        Binary::Div => add(da, scale(db, || -value)).map(|numerator| b.finite().select(numerator / b, ZERO)),
        Binary::Pow => {
            let at_cusp = a.equals(ZERO) * b.less(ONE);
            add(
                scale(da, || at_cusp.select(ZERO, b * a.pow(b - ONE))),
                scale(db, || ZERO.less(a).select(value * a.ln(), ZERO)),
            )
        }
        Binary::Min | Binary::Max => {
            let a_wins = if op == Binary::Min { a.less(b) } else { b.less(a) };
            choose(a.equals(b), add(da, db).map(|both| both.times(0.5)), choose(a_wins, da, db))
        }
        Binary::Atan2 => scale(add(scale(da, || b), scale(db, || -a)), || (a * a + b * b).recip_or_zero()),
    }
}

impl Tape {
    /// The derivative of every output, given the `values` of all nodes and the derivative of each input.
    fn tangents<'g>(&self, values: &[Traced<'g>], of_input: &dyn Fn(usize) -> Tangent<'g>) -> Vec<Traced<'g>> {
        let mut tangents: Vec<Tangent> = Vec::with_capacity(values.len());
        for (&node, &value) in self.nodes.iter().zip(values) {
            tangents.push(match node {
                Node::Constant(_) => None,
                Node::Input(index) => of_input(index),
                Node::Unary(op, a) => tangents[a].and_then(|da| unary_tangent(op, value, values[a], da)),
                Node::Binary(op, a, b) => binary_tangent(op, value, [values[a], values[b]], [tangents[a], tangents[b]]),
                Node::Select(condition, a, b) => choose(values[condition], tangents[a], tangents[b]),
            });
        }
        self.pick_outputs(&tangents).iter().map(|tangent| tangent.unwrap_or(ZERO)).collect()
    }

    /// For each of the first `variables` inputs, the derivative of every output.
    pub fn derivatives<'g>(&self, inputs: &[Traced<'g>], variables: usize) -> Vec<Vec<Traced<'g>>> {
        let values = self.values(inputs);
        (0..variables).map(|variable| self.tangents(&values, &|index| (index == variable).then_some(ONE))).collect()
    }

    /// The derivative of every output along a `direction`, which has `None` for the inputs that stay.
    pub fn derivatives_along<'g>(
        &self,
        inputs: &[Traced<'g>],
        direction: &dyn Fn(usize) -> Tangent<'g>,
    ) -> Vec<Traced<'g>> {
        self.tangents(&self.values(inputs), direction)
    }
}
