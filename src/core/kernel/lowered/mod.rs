//! A program as operations that every processor has on its vectors.
//!
//! The wasm module and the native SIMD interpreter both run this form, so they give the same bits in either precision.
//! A comparison gives a **mask**, whose lanes have all their bits set or none. Transcendental functions become series.

mod double;
mod reduction;
mod single;
mod translate;
mod value;

use super::Precision;
use super::program::Table;
use super::tracer::Carry;
use crate::graph::Id;
use crate::scalar::{Binary, Unary};
use value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    /// As [`Binary::Min`] and [`Binary::Max`]: the first operand, unless the second is beyond it.
    Min,
    Max,
    Less,
    AtMost,
    Equal,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Transform {
    Sqrt,
    Floor,
    ShiftLeft(u32),
    ShiftRight(u32),
}

/// A function that `libm` computes one lane at a time, in double precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Function {
    Unary(Unary),
    Binary(Binary),
}

impl Function {
    /// A function of one argument ignores `b`.
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Unary(op) => op.apply(a),
            Self::Binary(op) => op.apply(a, b),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Op {
    /// The bits of each lane.
    Constant(u64),
    Load(Table, usize),
    /// The carried value in this register of the program.
    Carried(usize),
    Unary(Transform, Id),
    Binary(Operator, Id, Id),
    /// `series`, except in the running lanes outside the mask `is_valid`.
    Library {
        function: Function,
        series: Id,
        is_valid: Id,
        arguments: [Id; 2],
    },
}

impl Op {
    pub fn operands(self) -> impl Iterator<Item = Id> {
        let (ids, count) = match self {
            Self::Constant(_) | Self::Load(..) | Self::Carried(_) => ([0; 4], 0),
            Self::Unary(_, a) => ([a; 4], 1),
            Self::Binary(_, a, b) => ([a, b, 0, 0], if a == b { 1 } else { 2 }),
            Self::Library { series, is_valid, arguments: [a, b], .. } => ([series, is_valid, a, b], 4),
        };
        ids.into_iter().take(count)
    }

    /// Whether it is one number for all lanes.
    pub fn is_uniform(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Load(Table::Fixed | Table::Step, _))
    }
}

#[derive(Clone, Copy)]
struct Series<'b> {
    value: Value<'b>,
    /// Outside this mask the library must be asked instead.
    is_valid: Option<Value<'b>>,
}

impl<'b> Series<'b> {
    fn total(value: Value<'b>) -> Self {
        Self { value, is_valid: None }
    }

    fn partial(value: Value<'b>, is_valid: Value<'b>) -> Self {
        Self { value, is_valid: Some(is_valid) }
    }
}

pub(super) struct Lowered {
    pub precision: Precision,
    /// Operands come before their users. Some operations are needed by nothing.
    pub ops: Vec<Op>,
    /// For each operation, whether it changes from step to step.
    pub varies: Vec<bool>,
    /// For each table, the numbers in one of its entries.
    pub strides: [usize; 4],
    pub carries: Vec<Carry>,
    /// The mask of the lanes that do not ask to stop.
    pub goes_on: Id,
    pub outputs: Vec<Id>,
    /// The constant 1.
    #[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "only the native interpreter reads it"))]
    pub one: Id,
}

impl Lowered {
    /// The operations that `roots` need, in order. It does not look beyond those that are `known`.
    pub fn needed_for(&self, roots: &[Id], known: impl Fn(Id) -> bool) -> Vec<Id> {
        let mut is_needed = vec![false; self.ops.len()];
        let mut pending = roots.to_vec();
        while let Some(id) = pending.pop() {
            if !known(id) && !std::mem::replace(&mut is_needed[id], true) {
                pending.extend(self.ops[id].operands());
            }
        }
        (0..self.ops.len()).filter(|&id| is_needed[id]).collect()
    }
}
