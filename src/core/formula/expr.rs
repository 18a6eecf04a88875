//! The syntax tree, and its evaluation.

use super::Function;
use crate::scalar::{Binary, Scalar};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(f64),
    /// A name, and the characters where it was typed.
    Name(String, Range<usize>),
    Negate(Box<Expr>),
    /// Operations of one precedence, from the left. Being flat, a long sum needs no deep recursion.
    Chain(Box<Expr>, Vec<(Binary, Expr)>),
    Power(Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    Call(Function, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    NotEqual,
}

/// The value of `pi` or `e`.
pub fn builtin_constant(name: &str) -> Option<f64> {
    match name {
        "pi" => Some(std::f64::consts::PI),
        "e" => Some(std::f64::consts::E),
        _ => None,
    }
}

impl Expr {
    /// The value of an expression of single numbers, in which `pi` and `e` are the constants.
    pub fn evaluate_with<S: Scalar>(&self, value: &dyn Fn(&str) -> S) -> S {
        self.evaluate_names(&|name| builtin_constant(name).map_or_else(|| value(name), S::of))
    }

    /// The value of an expression of single numbers, in which `value` gives every name.
    pub(super) fn evaluate_names<S: Scalar>(&self, value: &dyn Fn(&str) -> S) -> S {
        if let Self::Name(name, _) = self {
            return value(name);
        }
        self.combine(&Vec::from_iter(self.children().iter().map(|child| child.evaluate_names(value))))
    }

    /// The value, given those of its [`children`](Self::children).
    pub fn combine<S: Scalar>(&self, v: &[S]) -> S {
        match self {
            Self::Number(value) => S::of(*value),
            Self::Name(..) => S::of(f64::NAN),
            Self::Negate(_) => -v[0],
            Self::Chain(_, rest) => {
                rest.iter().zip(&v[1..]).fold(v[0], |left, ((op, _), &right)| left.binary(*op, right))
            }
            Self::Power(..) => v[0].pow(v[1]),
            Self::Compare(Comparison::Less, ..) => v[0].less(v[1]),
            Self::Compare(Comparison::AtMost, ..) => v[0].at_most(v[1]),
            Self::Compare(Comparison::Greater, ..) => v[1].less(v[0]),
            Self::Compare(Comparison::AtLeast, ..) => v[1].at_most(v[0]),
            Self::Compare(Comparison::Equal, ..) => v[0].equals(v[1]),
            Self::Compare(Comparison::NotEqual, ..) => v[0].equals(v[1]).complement(),
            Self::Call(function, _) => function.apply(v),
        }
    }

    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::Number(_) | Self::Name(..) => vec![],
            Self::Negate(a) => vec![a],
            Self::Chain(first, rest) => std::iter::once(&**first).chain(rest.iter().map(|(_, term)| term)).collect(),
            Self::Power(a, b) | Self::Compare(_, a, b) => vec![a, b],
            Self::Call(_, arguments) => arguments.iter().collect(),
        }
    }

    /// The number of its parts, itself included, that pass the `test`.
    pub fn count(&self, test: &dyn Fn(&Self) -> bool) -> usize {
        usize::from(test(self)) + self.children().iter().map(|child| child.count(test)).sum::<usize>()
    }

    /// Every use of a name, from the left.
    pub fn names(&self) -> Vec<(&str, Range<usize>)> {
        match self {
            Self::Name(name, span) => vec![(name, span.clone())],
            _ => self.children().into_iter().flat_map(Self::names).collect(),
        }
    }
}
