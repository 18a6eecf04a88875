//! The instructions of the SIMD interpreter, which has one accumulator.

use crate::kernel::lowered::{Function, Operator, Transform};

/// The index of a value in memory, which has a number for each lane.
pub(super) type Slot = usize;
/// The index of a number that all lanes share.
pub(super) type Uniform = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operand<S = Slot, U = Uniform> {
    Slot(S),
    Uniform(U),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Accumulator,
    Slot,
    Uniform,
}

/// What is done to the accumulator a, with the slots b and c and the uniform u.
///
/// The common cases have a variant each, so that they take one jump and not three.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(super) enum Opcode {
    Keep,
    Broadcast,
    Add,
    AddUniform,
    AddProduct,
    AddScaled,
    Sub,
    SubFrom,
    SubUniform,
    SubFromUniform,
    SubScaled,
    Mul,
    MulUniform,
    Square,
    AndUniform,
    Xor,
    AtMost,
    /// The accumulator is the first operand, or else the second if `is_swapped`.
    Binary {
        operator: Operator,
        other: Source,
        is_swapped: bool,
    },
    Unary(Transform),
    /// Replaces the running lanes outside the mask in the third slot by the function of b and c.
    Library(Function),
    /// Notes whether a running lane is outside the mask a.
    Watch,
    /// `AndUniform`, `AtMost` and `Watch`, which are the test for divergence. It leaves a as it is.
    WatchSize,
}

/// Its operands are indices, until they are [linked](Self::link) to a thread's memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction<S = Slot, U = Uniform> {
    /// What fills the accumulator first.
    pub load: Option<S>,
    pub opcode: Opcode,
    pub slots: [S; 3],
    pub uniform: U,
    pub store: Option<S>,
}

impl Instruction {
    pub fn new(opcode: Opcode) -> Self {
        Self { load: None, opcode, slots: [0; 3], uniform: 0, store: None }
    }

    pub fn broadcast(uniform: Uniform) -> Self {
        Self { uniform, ..Self::new(Opcode::Broadcast) }
    }

    /// Without an `other` operand, the accumulator is both.
    pub fn binary(operator: Operator, other: Option<Operand>, is_swapped: bool) -> Self {
        let (source, slot, uniform) = match other {
            None => (Source::Accumulator, 0, 0),
            Some(Operand::Slot(slot)) => (Source::Slot, slot, 0),
            Some(Operand::Uniform(uniform)) => (Source::Uniform, 0, uniform),
        };
        let opcode = match (operator, source, is_swapped) {
            (Operator::Add, Source::Slot, _) => Opcode::Add,
            (Operator::Add, Source::Uniform, _) => Opcode::AddUniform,
            (Operator::Sub, Source::Slot, false) => Opcode::Sub,
            (Operator::Sub, Source::Slot, true) => Opcode::SubFrom,
            (Operator::Sub, Source::Uniform, false) => Opcode::SubUniform,
            (Operator::Sub, Source::Uniform, true) => Opcode::SubFromUniform,
            (Operator::Mul, Source::Accumulator, _) => Opcode::Square,
            (Operator::Mul, Source::Slot, _) => Opcode::Mul,
            (Operator::Mul, Source::Uniform, _) => Opcode::MulUniform,
            (Operator::And, Source::Uniform, _) => Opcode::AndUniform,
            (Operator::Xor, Source::Slot, _) => Opcode::Xor,
            (Operator::AtMost, Source::Slot, false) => Opcode::AtMost,
            _ => Opcode::Binary { operator, other: source, is_swapped },
        };
        Self { slots: [slot, 0, 0], uniform, ..Self::new(opcode) }
    }

    /// The same where the other operand is a product, which then need not be stored. It is still rounded.
    pub fn with_product(operator: Operator, factors: [Operand; 2], is_swapped: bool) -> Option<Self> {
        use Operand::{Slot, Uniform};
        let (opcode, slots, uniform) = match (operator, factors, is_swapped) {
            (Operator::Add, [Slot(b), Slot(c)], _) => (Opcode::AddProduct, [b, c, 0], 0),
            (Operator::Add, [Slot(b), Uniform(u)] | [Uniform(u), Slot(b)], _) => (Opcode::AddScaled, [b, 0, 0], u),
            (Operator::Sub, [Slot(b), Uniform(u)] | [Uniform(u), Slot(b)], false) => (Opcode::SubScaled, [b, 0, 0], u),
            _ => return None,
        };
        Some(Self { slots, uniform, ..Self::new(opcode) })
    }

    /// With references for operands, executing it takes no check of bounds.
    pub fn link<S, U>(&self, slot: impl Fn(Slot) -> S, uniform: impl Fn(Uniform) -> U) -> Instruction<S, U> {
        Instruction {
            load: self.load.map(&slot),
            opcode: self.opcode,
            slots: self.slots.map(&slot),
            uniform: uniform(self.uniform),
            store: self.store.map(&slot),
        }
    }
}
