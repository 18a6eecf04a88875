//! Orders operations into chains, along which a value stays in the accumulator.

use super::instruction::{Instruction, Operand};
use crate::graph::Id;
use crate::kernel::lowered::{Lowered, Op, Operator};

/// One operation on the accumulator.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub id: Id,
    /// The operand that is in the accumulator.
    pub through: Id,
    /// The factors of the other operand, if that is a product that is computed on the way.
    pub factors: Option<[Id; 2]>,
}

impl Link {
    /// The operands that are not in the accumulator.
    pub fn others(self, ops: &[Op]) -> Vec<Id> {
        match (self.factors, ops[self.id]) {
            (Some(factors), _) => factors.to_vec(),
            (None, op @ Op::Library { .. }) => op.operands().skip(1).collect(),
            (None, op) => op.operands().filter(|&id| id != self.through).collect(),
        }
    }
}

struct Chains<'a> {
    ops: &'a [Op],
    /// Whether one operation, and nothing else, needs the value.
    is_private: Vec<bool>,
    links: Vec<Option<Link>>,
}

impl Chains<'_> {
    /// The link before this one in its chain.
    fn previous(&self, link: Link) -> Option<Link> {
        self.links[link.through].filter(|_| self.is_private[link.through])
    }

    /// The factors of `product`, if the operation that combines it with the accumulator can multiply them itself.
    fn fused(&self, operator: Operator, product: Id, is_swapped: bool) -> Option<[Id; 2]> {
        let Op::Binary(Operator::Mul, a, b) = self.ops[product] else { return None };
        let is_alone = self.is_private[product] && self.previous(self.links[product]?).is_none();
        let kinds = [a, b].map(|id| if self.ops[id].is_uniform() { Operand::Uniform(0) } else { Operand::Slot(0) });
        (is_alone && Instruction::with_product(operator, kinds, is_swapped).is_some()).then_some([a, b])
    }

    fn link(&self, id: Id) -> Option<Link> {
        let Op::Binary(operator, a, b) = self.ops[id] else {
            return Some(Link { id, through: self.ops[id].operands().next()?, factors: None });
        };
        let options = [(a, b, false), (b, a, true)].map(|(through, other, is_swapped)| {
            let factors = if a == b { None } else { self.fused(operator, other, is_swapped) };
            Link { id, through, factors }
        });
        // Each of the first two saves a store. The latest operand may still be in the accumulator.
        options.into_iter().max_by_key(|link| {
            let saved = u8::from(self.is_private[link.through]) + u8::from(link.factors.is_some());
            (saved, !self.ops[link.through].is_uniform(), link.through)
        })
    }
}

/// The links that compute `members`, of which `roots` are needed afterwards.
pub(super) fn schedule(lowered: &Lowered, members: &[Id], roots: &[Id]) -> Vec<Link> {
    let ops = &lowered.ops[..];
    let mut uses = vec![0_usize; ops.len()];
    for id in members.iter().flat_map(|&id| ops[id].operands()) {
        uses[id] += 1;
    }
    let mut chains = Chains { ops, is_private: vec![false; ops.len()], links: vec![None; ops.len()] };
    for &id in members {
        chains.is_private[id] = uses[id] == 1;
    }
    for &id in roots {
        chains.is_private[id] = false;
    }

    let mut ends_chain = vec![true; ops.len()];
    for &id in members {
        let Some(link) = chains.link(id) else { continue };
        chains.links[id] = Some(link);
        for operand in ops[id].operands().filter(|&operand| chains.is_private[operand]) {
            ends_chain[operand] = operand != link.through && link.factors.is_none();
        }
    }

    let mut order = Vec::new();
    for &end in members.iter().filter(|&&id| ends_chain[id]) {
        let first = order.len();
        order.extend(std::iter::successors(chains.links[end], |&link| chains.previous(link)));
        order[first..].reverse();
    }
    order
}
