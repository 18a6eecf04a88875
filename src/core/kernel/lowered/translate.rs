//! Translates a program's instructions into vector operations.

use super::value::{Builder, Value};
use super::{Function, Lowered, Op, Series, Transform, double, single};
use crate::graph::{Id, Node};
use crate::kernel::Precision;
use crate::kernel::flags::flags;
use crate::kernel::program::{Instruction, Program, Table};
use crate::kernel::tracer::Carry;
use crate::scalar::{Binary, Unary};

/// A register in the two forms that its users may want. The one that none wants is never computed.
#[derive(Clone, Copy)]
struct Register<'b> {
    number: Value<'b>,
    /// The lanes in which it is not zero.
    mask: Value<'b>,
}

impl<'b> Register<'b> {
    fn of_number(number: Value<'b>) -> Self {
        Self { number, mask: !number.equals(0.0) }
    }

    fn of_mask(mask: Value<'b>) -> Self {
        Self { number: mask & 1.0, mask }
    }
}

fn library<'b>(function: Function, arguments: [Value<'b>; 2]) -> Value<'b> {
    let nowhere = arguments[0].builder.number(0.0);
    nowhere.or_library(nowhere, function, arguments)
}

fn transcendental(op: Unary, x: Value) -> Value {
    let series = match x.precision() {
        Precision::Single => single::series(op, x),
        Precision::Double => double::series(op, x),
    };
    match series {
        Some(Series { value, is_valid: None }) => value,
        Some(Series { value, is_valid: Some(is_valid) }) => value.or_library(is_valid, Function::Unary(op), [x; 2]),
        None => library(Function::Unary(op), [x; 2]),
    }
}

fn unary(op: Unary, Register { number: a, mask }: Register) -> Register {
    Register::of_number(match op {
        Unary::IsFinite => return Register::of_mask(a.abs().less(f64::INFINITY)),
        Unary::Neg => -a,
        Unary::Abs => a.abs(),
        Unary::Sign => (a.greater(0.0) & 1.0) | (a.less(0.0) & -1.0),
        Unary::Floor => a.transform(Transform::Floor),
        Unary::Sqrt => a.transform(Transform::Sqrt),
        Unary::RecipOrZero => (1.0 / a) & mask,
        Unary::Exp | Unary::ExpM1 | Unary::Ln | Unary::Sin | Unary::Cos | Unary::Tanh => transcendental(op, a),
    })
}

fn binary<'b>(op: Binary, a: Value<'b>, b: Value<'b>) -> Register<'b> {
    Register::of_number(match op {
        Binary::Less => return Register::of_mask(a.less(b)),
        Binary::AtMost => return Register::of_mask(a.at_most(b)),
        Binary::Equal => return Register::of_mask(a.equals(b)),
        // As a product, a sum can take it in without a store.
        Binary::Add if a.id == b.id => a * 2.0,
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div => a / b,
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::Pow | Binary::Atan2 => library(Function::Binary(op), [a, b]),
    })
}

struct Translator<'b> {
    builder: &'b Builder,
    nodes: &'b [Node],
    is_flag: Vec<bool>,
    registers: Vec<Register<'b>>,
}

impl<'b> Translator<'b> {
    /// The product of two flags. The test for divergence, "v is finite and |v| ≤ bound", needs only one comparison.
    fn both(&self, a: Id, b: Id) -> Value<'b> {
        if let Node::Unary(Unary::IsFinite, value) = self.nodes[a]
            && let Node::Binary(Binary::AtMost, size, bound) = self.nodes[b]
            && self.nodes[size] == Node::Unary(Unary::Abs, value)
        {
            let [_, greatest] = self.builder.precision.normal_range();
            return self.registers[size].number.at_most(self.registers[bound].number.min(greatest));
        }
        self.registers[a].mask & self.registers[b].mask
    }

    fn select(&self, condition: Id, a: Id, b: Id) -> Register<'b> {
        let is_literal = matches!(self.nodes[a], Node::Constant(_));
        let [condition, a, b] = [condition, a, b].map(|id| self.registers[id]);
        let selected = Register::of_number(condition.mask.select(a.number, b.number));
        // A literal is never zero. The code of a reason to stop is chosen in this way.
        if is_literal { Register { mask: condition.mask | b.mask, ..selected } } else { selected }
    }

    fn compute(&self, register: Id) -> Register<'b> {
        let registers = &self.registers;
        match (self.nodes[register], self.is_flag[register]) {
            (Node::Constant(bits), _) => Register::of_number(self.builder.number(f64::from_bits(bits))),
            (Node::Input(_), _) => Register::of_number(self.builder.record(Op::Carried(register))),
            (Node::Unary(op, a), _) => unary(op, registers[a]),
            (Node::Binary(Binary::Mul | Binary::Min, a, b), true) => Register::of_mask(self.both(a, b)),
            (Node::Binary(Binary::Max, a, b), true) => Register::of_mask(registers[a].mask | registers[b].mask),
            (Node::Binary(Binary::Sub, _, b), true) => Register::of_mask(!registers[b].mask),
            (Node::Binary(op, a, b), _) => binary(op, registers[a].number, registers[b].number),
            (Node::Select(condition, a, b), _) => self.select(condition, a, b),
        }
    }
}

fn varying(ops: &[Op]) -> Vec<bool> {
    let mut varies: Vec<bool> = Vec::with_capacity(ops.len());
    for op in ops {
        varies.push(matches!(op, Op::Carried(_) | Op::Load(Table::Step, _)) || op.operands().any(|id| varies[id]));
    }
    varies
}

impl Lowered {
    pub fn of(program: &Program, precision: Precision) -> Self {
        let node = |instruction: &Instruction| match *instruction {
            Instruction::Compute(node) => node,
            _ => Node::Input(0),
        };
        let nodes: Vec<Node> = program.code.iter().map(node).collect();
        let builder = Builder::new(precision);
        let mut translator = Translator { builder: &builder, nodes: &nodes, is_flag: flags(&nodes), registers: vec![] };
        for (register, instruction) in program.code.iter().enumerate() {
            translator.registers.push(match *instruction {
                Instruction::Load(table, slot) => Register::of_number(builder.record(Op::Load(table, slot))),
                _ => translator.compute(register),
            });
        }

        let registers = translator.registers;
        let id = |register: Id| registers[register].number.id;
        let lowered_carry = |carry: &Carry| Carry {
            current: id(carry.current),
            initial: id(carry.initial),
            next: id(carry.next),
            ..*carry
        };
        let carries = program.carries.iter().map(lowered_carry).collect();
        let outputs = program.outputs.iter().map(|&output| id(output)).collect();
        let goes_on = (!registers[program.stop].mask).id;
        let one = builder.number(1.0).id;
        let strides = program.slots.each_ref().map(Vec::len);

        let ops = builder.finish();
        Self { precision, varies: varying(&ops), ops, strides, carries, goes_on, outputs, one }
    }
}
