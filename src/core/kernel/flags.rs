//! Finds the values that are only ever 0 or 1, on which logic is cheaper than arithmetic.

use crate::graph::Node;
use crate::scalar::{Binary, Unary};

/// For each node, whether it is a comparison, or the product, minimum, maximum or complement of such.
pub(super) fn flags(nodes: &[Node]) -> Vec<bool> {
    let mut is_flag: Vec<bool> = Vec::with_capacity(nodes.len());
    for &node in nodes {
        is_flag.push(match node {
            Node::Unary(Unary::IsFinite, _) | Node::Binary(Binary::Less | Binary::AtMost | Binary::Equal, ..) => true,
            Node::Binary(Binary::Mul | Binary::Min | Binary::Max, a, b) => is_flag[a] && is_flag[b],
            Node::Binary(Binary::Sub, a, b) => nodes[a] == Node::Constant(1.0_f64.to_bits()) && is_flag[b],
            _ => false,
        });
    }
    is_flag
}
