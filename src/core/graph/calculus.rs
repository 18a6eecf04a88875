//! Derivatives and domains of a tape.
//!
//! Differentiation runs forwards. In few dimensions that costs no more than running backwards, and an
//! infinity in the branch that `select` did not take cannot leak into the result.

use super::{Node, Tape, Traced};
use crate::scalar::{Binary, Scalar, Unary};

/// `None` is a derivative known to be zero, which must not multiply an infinite factor.
type Slope<'g> = Option<Traced<'g>>;

const ZERO: Traced = Traced::Constant(0.0);
const ONE: Traced = Traced::Constant(1.0);

fn add<'g>(a: Slope<'g>, b: Slope<'g>) -> Slope<'g> {
    [a, b].into_iter().flatten().reduce(|a, b| a + b)
}

fn scale<'g>(slope: Slope<'g>, factor: impl FnOnce() -> Traced<'g>) -> Slope<'g> {
    slope.map(|slope| factor() * slope)
}

fn choose<'g>(condition: Traced<'g>, a: Slope<'g>, b: Slope<'g>) -> Slope<'g> {
    a.or(b).map(|_| condition.select(a.unwrap_or(ZERO), b.unwrap_or(ZERO)))
}

fn unary_slope<'g>(op: Unary, value: Traced<'g>, a: Traced<'g>, da: Traced<'g>) -> Slope<'g> {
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

fn binary_slope<'g>(op: Binary, value: Traced<'g>, [a, b]: [Traced<'g>; 2], [da, db]: [Slope<'g>; 2]) -> Slope<'g> {
    da.or(db)?;
    match op {
        Binary::Less | Binary::AtMost | Binary::Equal => None,
        Binary::Add => add(da, db),
        Binary::Sub => db.map(|db| da.map_or(-db, |da| da - db)).or(da),
        Binary::Mul => add(scale(da, || b), scale(db, || a)),
        Binary::Div if db.is_none() => da.map(|da| da / b),
        // An overflowed denominator, as in 1/(1 + exp(1000)), is a flat zero.
        Binary::Div => add(da, scale(db, || -value)).map(|top| b.finite().select(top / b, ZERO)),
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

/// 1 where the node's operands are outside its domain.
fn violation<'g>(node: Node, values: &[Traced<'g>]) -> Option<Traced<'g>> {
    let flag = match node {
        Node::Constant(bits) => Traced::of(f64::from_bits(bits)).finite().complement(),
        Node::Unary(Unary::Sqrt, a) => values[a].less(ZERO),
        Node::Unary(Unary::Ln, a) => values[a].at_most(ZERO),
        Node::Binary(Binary::Div, _, b) => values[b].equals(ZERO),
        Node::Binary(Binary::Pow, a, b) => {
            let base = values[a];
            let exponent = values[b];
            let root_of_negative = base.less(ZERO) * exponent.floor().less(exponent);
            root_of_negative.max(base.equals(ZERO) * exponent.less(ZERO))
        }
        _ => ZERO,
    };
    (!matches!(flag, Traced::Constant(0.0))).then_some(flag)
}

impl Tape {
    /// For each of the first `variables` inputs, the derivative of every output.
    pub fn derivatives<'g>(&self, inputs: &[Traced<'g>], variables: usize) -> Vec<Vec<Traced<'g>>> {
        let values = self.values(inputs);
        let with_respect_to = |variable| {
            let mut slopes: Vec<Slope> = Vec::with_capacity(values.len());
            for (&node, &value) in self.nodes.iter().zip(&values) {
                slopes.push(match node {
                    Node::Constant(_) => None,
                    Node::Input(index) => (index == variable).then_some(ONE),
                    Node::Unary(op, a) => slopes[a].and_then(|da| unary_slope(op, value, values[a], da)),
                    Node::Binary(op, a, b) => binary_slope(op, value, [values[a], values[b]], [slopes[a], slopes[b]]),
                    Node::Select(condition, a, b) => choose(values[condition], slopes[a], slopes[b]),
                });
            }
            self.pick_outputs(&slopes).iter().map(|slope| slope.unwrap_or(ZERO)).collect()
        };
        (0..variables).map(with_respect_to).collect()
    }

    /// For each output, 1 where it is undefined. A GPU cannot be trusted to make a NaN, so this is explicit.
    pub fn undefined<'g>(&self, inputs: &[Traced<'g>]) -> Vec<Traced<'g>> {
        let values = self.values(inputs);
        let mut flags: Vec<Option<Traced>> = Vec::with_capacity(values.len());
        for &node in &self.nodes {
            let causes = match node {
                Node::Select(condition, a, b) => vec![flags[condition], choose(values[condition], flags[a], flags[b])],
                _ => node.operands().map(|id| flags[id]).chain([violation(node, &values)]).collect(),
            };
            flags.push(causes.into_iter().flatten().reduce(Scalar::max));
        }
        self.pick_outputs(&flags).iter().map(|flag| flag.unwrap_or(ZERO)).collect()
    }
}
