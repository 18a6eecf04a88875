//! Records vector operations, as arithmetic on [`Value`]s.

use super::{Function, Op, Operator, Transform};
use crate::graph::Id;
use crate::kernel::Precision;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

/// Equal operations are recorded once.
pub(super) struct Builder {
    pub precision: Precision,
    ops: RefCell<Vec<Op>>,
    ids: RefCell<BTreeMap<Op, Id>>,
}

impl Builder {
    pub fn new(precision: Precision) -> Self {
        Self { precision, ops: RefCell::default(), ids: RefCell::default() }
    }

    pub fn record(&self, op: Op) -> Value<'_> {
        let mut ops = self.ops.borrow_mut();
        let id = *self.ids.borrow_mut().entry(op).or_insert_with(|| {
            ops.push(op);
            ops.len() - 1
        });
        Value { builder: self, id }
    }

    pub fn number(&self, value: f64) -> Value<'_> {
        self.record(Op::Constant(self.precision.encode(value)))
    }

    /// The constant whose lowest `count` bits are set.
    pub fn low_bits(&self, count: u32) -> Value<'_> {
        self.record(Op::Constant(u64::MAX >> (u64::BITS - count)))
    }

    pub fn finish(self) -> Vec<Op> {
        self.ops.into_inner()
    }
}

/// A number in each lane, or a mask.
#[derive(Clone, Copy)]
pub(super) struct Value<'b> {
    pub builder: &'b Builder,
    pub id: Id,
}

/// A value or a constant.
pub(super) trait Operand<'b> {
    fn value(self, builder: &'b Builder) -> Value<'b>;
}

impl<'b> Operand<'b> for Value<'b> {
    fn value(self, _: &'b Builder) -> Self {
        self
    }
}

impl<'b> Operand<'b> for f64 {
    fn value(self, builder: &'b Builder) -> Value<'b> {
        builder.number(self)
    }
}

impl<'b> Value<'b> {
    pub fn precision(self) -> Precision {
        self.builder.precision
    }

    fn op(self) -> Op {
        self.builder.ops.borrow()[self.id]
    }

    pub fn binary(self, operator: Operator, other: impl Operand<'b>) -> Self {
        self.builder.record(Op::Binary(operator, self.id, other.value(self.builder).id))
    }

    pub fn transform(self, transform: Transform) -> Self {
        self.builder.record(Op::Unary(transform, self.id))
    }

    pub fn abs(self) -> Self {
        self & self.builder.low_bits(self.precision().bits() - 1)
    }

    pub fn sign_bit(self) -> Self {
        self & -0.0
    }

    pub fn less(self, other: impl Operand<'b>) -> Self {
        self.binary(Operator::Less, other)
    }

    pub fn greater(self, other: impl Operand<'b>) -> Self {
        other.value(self.builder).less(self)
    }

    pub fn at_most(self, other: impl Operand<'b>) -> Self {
        self.binary(Operator::AtMost, other)
    }

    pub fn equals(self, other: impl Operand<'b>) -> Self {
        self.binary(Operator::Equal, other)
    }

    pub fn min(self, other: impl Operand<'b>) -> Self {
        self.binary(Operator::Min, other)
    }

    pub fn max(self, other: impl Operand<'b>) -> Self {
        self.binary(Operator::Max, other)
    }

    /// `then` in the lanes of this mask, and `otherwise` in the rest.
    pub fn select(self, then: Self, otherwise: Self) -> Self {
        if otherwise.op() == Op::Constant(0) { then & self } else { ((then ^ otherwise) & self) ^ otherwise }
    }

    /// The polynomial with these coefficients, the constant first, by Horner's rule.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        let terms = coefficients.iter().rev().map(|&coefficient| self.builder.number(coefficient));
        terms.reduce(|sum, next| sum * self + next).unwrap_or(self)
    }

    /// This series in the lanes of the mask `is_valid`, and the library's `function` of `arguments` in the rest.
    pub fn or_library(self, is_valid: Self, function: Function, arguments: [Self; 2]) -> Self {
        let arguments = arguments.map(|argument| argument.id);
        self.builder.record(Op::Library { function, series: self.id, is_valid: is_valid.id, arguments })
    }
}

impl Neg for Value<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.binary(Operator::Xor, -0.0)
    }
}

impl Not for Value<'_> {
    type Output = Self;
    fn not(self) -> Self {
        let ones = self.builder.low_bits(self.precision().bits());
        match self.op() {
            Op::Binary(Operator::Xor, id, other) if other == ones.id => Self { id, ..self },
            _ => self ^ ones,
        }
    }
}

impl Shl<u32> for Value<'_> {
    type Output = Self;
    fn shl(self, count: u32) -> Self {
        self.transform(Transform::ShiftLeft(count))
    }
}

impl Shr<u32> for Value<'_> {
    type Output = Self;
    fn shr(self, count: u32) -> Self {
        self.transform(Transform::ShiftRight(count))
    }
}

macro_rules! operators {
    ($($name:ident::$method:ident => $operator:ident),*) => {$(
        impl<'b, T: Operand<'b>> $name<T> for Value<'b> {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                self.binary(Operator::$operator, other)
            }
        }

        impl<'b> $name<Value<'b>> for f64 {
            type Output = Value<'b>;
            fn $method(self, other: Value<'b>) -> Value<'b> {
                other.builder.number(self).binary(Operator::$operator, other)
            }
        }
    )*};
}
operators!(Add::add => Add, Sub::sub => Sub, Mul::mul => Mul, Div::div => Div);
operators!(BitAnd::bitand => And, BitOr::bitor => Or, BitXor::bitxor => Xor);
