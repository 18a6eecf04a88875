//! Removes operations from a kernel's loop, without changing any number that it computes.
//!
//! Differentiation leaves many factors of −1 and sums a + a, which no compiler of ours would find.

use crate::graph::{Graph, Id, Node, Traced};
use crate::scalar::{Binary, Scalar, Unary};

/// A value whose sign may still have to change. A later sum or product can often do that for nothing.
#[derive(Clone, Copy)]
struct Signed<'g> {
    unsigned: Traced<'g>,
    is_negated: bool,
    /// h, if `unsigned` is h + h.
    half: Option<Traced<'g>>,
}

impl<'g> Signed<'g> {
    fn new(unsigned: Traced<'g>, is_negated: bool) -> Self {
        Self { unsigned, is_negated, half: None }
    }

    fn value(self) -> Traced<'g> {
        if self.is_negated { -self.unsigned } else { self.unsigned }
    }

    fn negated(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }

    fn doubled(self) -> Self {
        Self { unsigned: self.unsigned + self.unsigned, half: Some(self.unsigned), ..self }
    }

    fn times(self, factor: f64) -> Self {
        let signed = if self.is_negated { -factor } else { factor };
        match self.half {
            _ if factor == -1.0 => self.negated(),
            // With a smaller factor, h + h might overflow where the product does not.
            Some(half) if (1.0..MAX_FACTOR).contains(&factor.abs()) => Self::new(half.times(2.0 * signed), false),
            _ => Self::new(self.unsigned.times(signed), false),
        }
    }
}

/// Constants are changed only while they stay far from overflow in single precision.
const MAX_FACTOR: f64 = 1e20;

/// Whether dividing by it is the same as multiplying by its reciprocal.
fn is_power_of_two(value: f64) -> bool {
    let has_no_fraction = value.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
    has_no_fraction && (MAX_FACTOR.recip()..MAX_FACTOR).contains(&value.abs())
}

fn arithmetic<'g>(op: Binary, a: Signed<'g>, b: Signed<'g>) -> Signed<'g> {
    match (op, a.unsigned, b.unsigned) {
        (Binary::Mul, Traced::Constant(factor), _) => b.times(factor),
        (Binary::Mul, _, Traced::Constant(factor)) => a.times(factor),
        (Binary::Div, _, Traced::Constant(divisor)) if is_power_of_two(divisor) => a.times(divisor.recip()),
        (Binary::Mul | Binary::Div, ..) => Signed::new(a.unsigned.binary(op, b.unsigned), a.is_negated != b.is_negated),
        (Binary::Add, ..) if b.is_negated => Signed::new(a.value() - b.unsigned, false),
        (Binary::Add, ..) if a.is_negated => Signed::new(b.unsigned - a.unsigned, false),
        (Binary::Sub, ..) if b.is_negated => arithmetic(Binary::Add, a, b.negated()),
        _ => Signed::new(a.value().binary(op, b.value()), false),
    }
}

/// For each node, whether it must be finite if `root` is. Only plain arithmetic is trusted to pass on a NaN in a shader.
fn finite_with(nodes: &[Node], root: Id) -> Vec<bool> {
    let mut is_finite = vec![false; nodes.len()];
    let mut pending = vec![root];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_finite[id], true) {
            match nodes[id] {
                Node::Binary(Binary::Add | Binary::Sub | Binary::Mul, a, b) => pending.extend([a, b]),
                Node::Binary(Binary::Div, a, _) | Node::Unary(Unary::Neg | Unary::Abs, a) => pending.push(a),
                _ => {}
            }
        }
    }
    is_finite
}

/// For each node, whether it is a product p × finite(x), where p has the factor finite(loss) and that implies finite(x).
fn redundant_checks(nodes: &[Node], loss: Id) -> Vec<bool> {
    let is_finite = finite_with(nodes, loss);
    let mut checks_loss: Vec<bool> = Vec::with_capacity(nodes.len());
    for &node in nodes {
        checks_loss.push(match node {
            Node::Binary(Binary::Mul, a, b) => {
                let is_test = matches!(nodes[b], Node::Unary(Unary::IsFinite, _) | Node::Binary(Binary::AtMost, ..));
                checks_loss[a] && is_test
            }
            _ => node == Node::Unary(Unary::IsFinite, loss),
        });
    }
    let is_implied = |id: Id| matches!(nodes[id], Node::Unary(Unary::IsFinite, x) if is_finite[x]);
    nodes
        .iter()
        .map(|node| matches!(*node, Node::Binary(Binary::Mul, a, b) if checks_loss[a] && is_implied(b)))
        .collect()
}

/// Copies `nodes` into `graph`, and gives the value of each there. Those that are `tabulated` cost a cell nothing.
pub(super) fn simplify<'g>(nodes: &[Node], tabulated: &[bool], loss: Id, graph: &'g Graph) -> Vec<Traced<'g>> {
    let is_redundant = redundant_checks(nodes, loss);
    let mut values: Vec<Traced> = Vec::with_capacity(nodes.len());
    let mut signed: Vec<Signed> = Vec::with_capacity(nodes.len());
    for (id, &node) in nodes.iter().enumerate() {
        let plain = || Signed::new(node.evaluate(&values, |index| graph.input(index)), false);
        let simplified = match node {
            _ if tabulated[id] => plain(),
            Node::Binary(_, a, _) if is_redundant[id] => signed[a],
            Node::Unary(Unary::Neg, a) => signed[a].negated(),
            Node::Unary(op @ (Unary::Abs | Unary::IsFinite), a) => Signed::new(signed[a].unsigned.unary(op), false),
            Node::Binary(Binary::Add, a, b) if graph.id(values[a]) == graph.id(values[b]) => signed[a].doubled(),
            Node::Binary(op, a, b) => arithmetic(op, signed[a], signed[b]),
            _ => plain(),
        };
        values.push(simplified.value());
        signed.push(simplified);
    }
    values
}
