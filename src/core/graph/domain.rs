//! Where a tape's outputs are undefined.

use super::derivatives::{ZERO, choose};
use super::{Node, Tape, Traced};
use crate::scalar::{Binary, Scalar, Unary};

/// 1 where the node's operands are outside its domain, or `None` if they never are.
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
            let reciprocal_of_zero = base.equals(ZERO) * exponent.less(ZERO);
            root_of_negative.max(reciprocal_of_zero)
        }
        _ => ZERO,
    };
    if flag.is_surely_zero() { None } else { Some(flag) }
}

impl Tape {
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
