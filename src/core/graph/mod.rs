//! Expression graphs: what formulas, rules and schedules become when they run on [`Traced`] numbers.

mod derivatives;
mod domain;
mod traced;

pub use traced::Traced;

use crate::scalar::{Binary, Scalar, Unary};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A node's position. Operands always come before their users.
pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node {
    /// The bits of an `f64`, so that nodes can be keys.
    Constant(u64),
    Input(usize),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    Select(Id, Id, Id),
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = Id> {
        let (ids, count) = match self {
            Self::Constant(_) | Self::Input(_) => ([0; 3], 0),
            Self::Unary(_, a) => ([a, 0, 0], 1),
            Self::Binary(_, a, b) => ([a, b, 0], 2),
            Self::Select(condition, a, b) => ([condition, a, b], 3),
        };
        ids.into_iter().take(count)
    }

    /// The node's value, given those of the nodes before it.
    #[inline]
    pub fn evaluate<S: Scalar>(self, values: &[S], input: impl FnOnce(usize) -> S) -> S {
        match self {
            Self::Constant(bits) => S::of(f64::from_bits(bits)),
            Self::Input(index) => input(index),
            Self::Unary(op, a) => values[a].unary(op),
            Self::Binary(op, a, b) => values[a].binary(op, values[b]),
            Self::Select(condition, a, b) => values[condition].select(values[a], values[b]),
        }
    }

    pub fn renumbered(self, new_ids: &[Id]) -> Self {
        match self {
            Self::Constant(_) | Self::Input(_) => self,
            Self::Unary(op, a) => Self::Unary(op, new_ids[a]),
            Self::Binary(op, a, b) => Self::Binary(op, new_ids[a], new_ids[b]),
            Self::Select(condition, a, b) => Self::Select(new_ids[condition], new_ids[a], new_ids[b]),
        }
    }
}

/// A graph being recorded. Equal subexpressions share one node.
#[derive(Default)]
pub struct Graph {
    /// A lock rather than a cell, so that a rule is `Send` whichever scalar it is made for.
    recorded: Mutex<Recorded>,
}

#[derive(Default)]
struct Recorded {
    nodes: Vec<Node>,
    ids: BTreeMap<Node, Id>,
}

impl Graph {
    pub fn input(&self, index: usize) -> Traced<'_> {
        Traced::Node(self, self.intern(Node::Input(index)))
    }

    fn recorded(&self) -> MutexGuard<'_, Recorded> {
        self.recorded.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn intern(&self, node: Node) -> Id {
        let Recorded { nodes, ids } = &mut *self.recorded();
        *ids.entry(node).or_insert_with(|| {
            nodes.push(node);
            nodes.len() - 1
        })
    }

    pub fn id(&self, value: Traced) -> Id {
        match value {
            Traced::Constant(value) => self.intern(Node::Constant(value.to_bits())),
            Traced::Node(_, id) => id,
        }
    }

    pub fn nodes(&self) -> Vec<Node> {
        self.recorded().nodes.clone()
    }

    /// The part of the graph that `outputs` need.
    pub fn tape(&self, outputs: &[Traced]) -> Tape {
        let outputs: Vec<Id> = outputs.iter().map(|&output| self.id(output)).collect();
        let all = &self.recorded().nodes;

        let mut needed = vec![false; all.len()];
        for &id in &outputs {
            needed[id] = true;
        }
        for id in (0..all.len()).rev() {
            if needed[id] {
                for operand in all[id].operands() {
                    needed[operand] = true;
                }
            }
        }

        let mut nodes = Vec::new();
        let mut new_ids = vec![0; all.len()];
        for id in (0..all.len()).filter(|&id| needed[id]) {
            new_ids[id] = nodes.len();
            nodes.push(all[id].renumbered(&new_ids));
        }
        Tape { nodes, outputs: outputs.iter().map(|&id| new_ids[id]).collect() }
    }
}

/// A finished graph: a function from inputs to outputs.
#[derive(Clone, Debug)]
pub struct Tape {
    nodes: Vec<Node>,
    outputs: Vec<Id>,
}

impl Tape {
    /// On [`Traced`] inputs this copies the tape into their graph.
    pub fn evaluate<S: Scalar>(&self, inputs: &[S]) -> Vec<S> {
        self.pick_outputs(&self.values(inputs))
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    fn values<S: Scalar>(&self, inputs: &[S]) -> Vec<S> {
        let mut values = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            values.push(node.evaluate(&values, |index| inputs[index]));
        }
        values
    }

    fn pick_outputs<T: Copy>(&self, per_node: &[T]) -> Vec<T> {
        self.outputs.iter().map(|&id| per_node[id]).collect()
    }
}
