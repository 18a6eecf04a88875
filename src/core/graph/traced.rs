//! The scalar that records its operations in a graph.

use super::{Graph, Id, Node};
use crate::scalar::{Binary, Scalar, Unary};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// Powers up to this are multiplied out: WGSL's `pow` is slow, and wrong for a negative base.
const MAX_EXPANDED_POWER: f64 = 64.0;

/// A number whose operations add nodes to a [`Graph`]. Operations on constants are done at once.
#[derive(Clone, Copy)]
pub enum Traced<'g> {
    Constant(f64),
    Node(&'g Graph, Id),
}

impl Traced<'_> {
    fn is(self, number: f64) -> bool {
        matches!(self, Self::Constant(value) if value == number)
    }

    fn integer_power(self, exponent: u32) -> Self {
        match exponent {
            0 => Self::of(1.0),
            even if even % 2 == 0 => self.integer_power(even / 2).squared(),
            odd => self.integer_power(odd - 1) * self,
        }
    }
}

impl Scalar for Traced<'_> {
    fn of(value: f64) -> Self {
        Self::Constant(value)
    }

    fn is_surely_zero(self) -> bool {
        self.is(0.0)
    }

    fn unary(self, op: Unary) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(op.apply(value)),
            Self::Node(graph, id) => Self::Node(graph, graph.intern(Node::Unary(op, id))),
        }
    }

    fn binary(self, op: Binary, other: Self) -> Self {
        let graph = match (self, other) {
            (Self::Constant(a), Self::Constant(b)) => return Self::Constant(op.apply(a, b)),
            (Self::Node(graph, _), _) | (_, Self::Node(graph, _)) => graph,
        };
        match (op, other) {
            (Binary::Add, _) if self.is(0.0) => other,
            (Binary::Mul, _) if self.is(1.0) => other,
            (Binary::Add | Binary::Sub, _) if other.is(0.0) => self,
            (Binary::Mul | Binary::Div, _) if other.is(1.0) => self,
            (Binary::Max, _) if graph.id(self) == graph.id(other) => self,
            (Binary::Pow, _) if other.is(0.5) => self.sqrt(),
            (Binary::Pow, _) if self.is(std::f64::consts::E) => other.exp(),
            (Binary::Pow, Self::Constant(n)) if n.fract() == 0.0 && n.abs() <= MAX_EXPANDED_POWER => {
                let power = self.integer_power(n.abs() as u32);
                if n < 0.0 { Self::of(1.0) / power } else { power }
            }
            _ => Self::Node(graph, graph.intern(Node::Binary(op, graph.id(self), graph.id(other)))),
        }
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        match self {
            Self::Constant(0.0) => otherwise,
            Self::Constant(_) => then,
            Self::Node(graph, condition) => match (graph.id(then), graph.id(otherwise)) {
                (a, b) if a == b => then,
                (a, b) => Self::Node(graph, graph.intern(Node::Select(condition, a, b))),
            },
        }
    }
}

impl Neg for Traced<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident),*) => {$(
        impl $operator for Traced<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.binary(Binary::$operator, other)
            }
        }
    )*};
}
operators!(Add::add, Sub::sub, Mul::mul, Div::div);
