//! Writes the instructions of a kernel's `run` function.

use super::lowering::Lowered;
use super::{COLUMNS_WORD, LANES, LIBRARY_BINARY, LIBRARY_UNARY, STEPS_WORD, TABLES_WORD, VECTORS};
use crate::graph::{Id, Node};
use crate::kernel::flags::flags;
use crate::kernel::program::{Instruction, Program, Table};
use crate::kernel::tracer::Carry;
use crate::scalar::{Binary, Unary};
use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, MemArgTarget, ValType};

// The function's integer locals. `RUNNING` and `STOPPING` have a bit for each lane.
const CELLS: u32 = 0;
const RESULTS: u32 = 1;
const STEP: u32 = 2;
const RUNNING: u32 = 3;
const STOPPING: u32 = 4;
const STEP_ENTRY: u32 = 5;
const FIRST_VECTOR: u32 = 6;
fn at(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

struct Writer<'a> {
    program: &'a Program,
    lowered: &'a Lowered,
    /// The nodes that are 0 or 1, and are kept as lanes of equal bits until a number is needed.
    is_mask: Vec<bool>,
    code: InstructionSink<'a>,
}

impl Writer<'_> {
    fn local(id: Id, vector: u32) -> u32 {
        FIRST_VECTOR + VECTORS * id as u32 + vector
    }

    fn splat(&mut self, value: f64) -> &mut Self {
        let bits = u128::from(value.to_bits());
        self.code.v128_const((bits << 64 | bits) as i128);
        self
    }

    /// Pushes a node as two `f64`.
    fn number(&mut self, id: Id, vector: u32) -> &mut Self {
        self.code.local_get(Self::local(id, vector));
        if self.is_mask[id] {
            self.splat(1.0).code.v128_and();
        }
        self
    }

    /// Pushes a node as a mask of the lanes in which it is not zero.
    fn mask(&mut self, id: Id, vector: u32) -> &mut Self {
        self.code.local_get(Self::local(id, vector));
        if !self.is_mask[id] {
            self.splat(0.0).code.f64x2_ne();
        }
        self
    }

    /// Pushes a word of the image's header.
    fn word(&mut self, index: usize) -> &mut Self {
        self.code.i32_const(0).i32_load(at(4 * index));
        self
    }

    /// Turns the number of an entry of `table` into its address.
    fn entry(&mut self, table: Table) {
        self.code.i32_const(8 * self.program.slots[table as usize].len() as i32).i32_mul();
        self.word(TABLES_WORD + table as usize).code.i32_add();
    }

    /// Builds a vector of what `lane` computes for each of its two lanes.
    fn by_lane(&mut self, lane: &dyn Fn(&mut Self, u8)) {
        lane(self, 0);
        self.code.f64x2_splat();
        lane(self, 1);
        self.code.f64x2_replace_lane(1);
    }

    fn load(&mut self, table: Table, slot: usize, vector: u32) {
        match table {
            Table::Fixed => _ = self.word(TABLES_WORD).code.v128_load64_splat(at(8 * slot)),
            Table::Step => _ = self.code.local_get(STEP_ENTRY).v128_load64_splat(at(8 * slot)),
            Table::Column | Table::Row => self.by_lane(&|writer, lane| {
                writer.code.local_get(CELLS).i32_load(at(4 * (2 * vector as usize + usize::from(lane))));
                writer.word(COLUMNS_WORD);
                if table == Table::Column {
                    writer.code.i32_rem_u();
                } else {
                    writer.code.i32_div_u();
                }
                writer.entry(table);
                writer.code.f64_load(at(8 * slot));
            }),
        }
    }

    fn call_library(&mut self, node: Node, vector: u32) {
        let (import, number) = match node {
            Node::Binary(op, ..) => (1, LIBRARY_BINARY.iter().position(|known| *known == op)),
            Node::Unary(op, _) => (0, LIBRARY_UNARY.iter().position(|known| *known == op)),
            _ => (0, None),
        };
        let Some(number) = number else {
            // The kernel traps, rather than compute another function.
            self.code.unreachable();
            return;
        };
        self.by_lane(&|writer, lane| {
            writer.code.i32_const(number as i32);
            for operand in node.operands() {
                writer.number(operand, vector).code.f64x2_extract_lane(lane);
            }
            writer.code.call(import);
        });
    }

    fn unary(&mut self, op: Unary, a: Id, vector: u32) {
        _ = match op {
            Unary::Neg => self.number(a, vector).code.f64x2_neg(),
            Unary::Abs => self.number(a, vector).code.f64x2_abs(),
            Unary::Floor => self.number(a, vector).code.f64x2_floor(),
            Unary::Sqrt => self.number(a, vector).code.f64x2_sqrt(),
            Unary::Sign => {
                self.number(a, vector).splat(0.0).code.f64x2_gt();
                self.splat(1.0).code.v128_and();
                self.number(a, vector).splat(0.0).code.f64x2_lt();
                self.splat(1.0).code.v128_and().f64x2_sub()
            }
            Unary::RecipOrZero => {
                self.splat(1.0).number(a, vector).code.f64x2_div();
                self.mask(a, vector).code.v128_and()
            }
            Unary::IsFinite => {
                self.number(a, vector).code.f64x2_abs();
                self.splat(f64::INFINITY).code.f64x2_lt()
            }
            _ => {
                self.call_library(Node::Unary(op, a), vector);
                &mut self.code
            }
        };
    }

    fn binary(&mut self, id: Id, op: Binary, [a, b]: [Id; 2], vector: u32) {
        match (op, self.is_mask[id]) {
            (Binary::Mul | Binary::Min, true) => _ = self.mask(a, vector).mask(b, vector).code.v128_and(),
            (Binary::Max, true) => _ = self.mask(a, vector).mask(b, vector).code.v128_or(),
            (Binary::Sub, true) => _ = self.mask(b, vector).code.v128_not(),
            (Binary::Pow | Binary::Atan2, _) => self.call_library(Node::Binary(op, a, b), vector),
            _ => {
                let code = &mut self.number(a, vector).number(b, vector).code;
                _ = match op {
                    Binary::Add => code.f64x2_add(),
                    Binary::Sub => code.f64x2_sub(),
                    Binary::Mul => code.f64x2_mul(),
                    Binary::Div => code.f64x2_div(),
                    Binary::Min => code.f64x2_pmin(),
                    Binary::Max => code.f64x2_pmax(),
                    Binary::Less => code.f64x2_lt(),
                    Binary::AtMost => code.f64x2_le(),
                    _ => code.f64x2_eq(),
                };
            }
        }
    }

    /// Leaves a bit for each lane in which node `id` is not zero.
    fn lanes_of(&mut self, id: Id) {
        self.code.i32_const(0);
        for vector in 0..VECTORS {
            self.mask(id, vector).code.i64x2_bitmask().i32_const(2 * vector as i32).i32_shl().i32_or();
        }
    }

    /// Computes the nodes in `range` into their locals, except for the constants.
    fn compute(&mut self, range: std::ops::Range<Id>) {
        let lowered = self.lowered;
        for id in range.filter(|&id| !lowered.is_fallback(id)) {
            for vector in 0..VECTORS {
                match lowered.nodes[id] {
                    Node::Constant(_) => continue,
                    Node::Input(register) => match self.program.code[register] {
                        Instruction::Load(table, slot) => self.load(table, slot, vector),
                        _ => continue,
                    },
                    Node::Unary(op, a) => self.unary(op, a, vector),
                    Node::Binary(_, _, k) if lowered.powers_of_two.contains(&id) => {
                        // The sum has the biased exponent in its lowest bits.
                        self.number(k, vector).splat(1023.0 + f64::EPSILON.recip());
                        self.code.f64x2_add().i32_const(52).i64x2_shl();
                    }
                    Node::Binary(op, a, b) => self.binary(id, op, [a, b], vector),
                    Node::Select(_, series, b) if lowered.is_fallback(b) => _ = self.number(series, vector),
                    Node::Select(condition, a, b) => {
                        self.number(a, vector).number(b, vector).mask(condition, vector).code.v128_bitselect();
                    }
                }
                self.code.local_set(Self::local(id, vector));
            }

            // If a series is invalid in any running lane, the library computes all lanes.
            if let Node::Select(is_valid, _, fallback) = lowered.nodes[id]
                && lowered.is_fallback(fallback)
            {
                self.lanes_of(is_valid);
                self.code.i32_const(-1).i32_xor().local_get(RUNNING).i32_and().if_(BlockType::Empty);
                for vector in 0..VECTORS {
                    self.call_library(lowered.nodes[fallback], vector);
                    self.code.local_set(Self::local(id, vector));
                }
                self.code.end();
            }
        }
    }

    /// Sets every carried value at once, since one may be the next value of another.
    fn carry(&mut self, source: fn(&Carry) -> Id) {
        let carries = &self.program.carries;
        let node = |register: Id| self.lowered.of_register[register];
        let moves: Vec<(Id, Id)> = carries.iter().map(|carry| (node(source(carry)), node(carry.current))).collect();
        for vector in 0..VECTORS {
            for &(from, _) in &moves {
                self.number(from, vector);
            }
            for &(_, to) in moves.iter().rev() {
                self.code.local_set(Self::local(to, vector));
            }
        }
    }

    /// Stores the outputs of the lanes that stop in this pass, and returns once none is left. The others compute on.
    fn finish_lanes(&mut self) {
        let program = self.program;
        let lowered = self.lowered;

        // STOPPING = RUNNING & (all lanes if this is the last step, else those that ask to stop).
        self.code.i32_const(-1);
        self.lanes_of(lowered.of_register[program.stop]);
        self.code.local_get(STEP);
        self.word(STEPS_WORD);
        self.code.i32_ge_u().select();
        self.code.local_get(RUNNING).i32_and().local_tee(STOPPING);

        self.code.if_(BlockType::Empty);
        for lane in 0..LANES {
            self.code.local_get(STOPPING).i32_const(1 << lane).i32_and().if_(BlockType::Empty);
            let first_slot = lane as usize * program.outputs.len();
            for (slot, &output) in (first_slot..).zip(&program.outputs) {
                self.code.local_get(RESULTS);
                self.number(lowered.of_register[output], lane / 2);
                self.code.v128_store64_lane(at(8 * slot), (lane % 2) as u8);
            }
            self.code.end();
        }
        self.code.local_get(RUNNING).local_get(STOPPING).i32_xor().local_tee(RUNNING).i32_eqz();
        self.code.if_(BlockType::Empty).return_().end().end();
    }

    fn write(&mut self) {
        let lowered = self.lowered;
        for (id, node) in lowered.nodes.iter().enumerate() {
            if let Node::Constant(bits) = node {
                for vector in 0..VECTORS {
                    self.splat(f64::from_bits(*bits)).code.local_set(Self::local(id, vector));
                }
            }
        }

        self.code.i32_const((1 << LANES) - 1).local_set(RUNNING);
        self.compute(0..lowered.loop_start);
        self.carry(|carry| carry.initial);

        self.code.loop_(BlockType::Empty).local_get(STEP);
        self.entry(Table::Step);
        self.code.local_set(STEP_ENTRY);
        self.compute(lowered.loop_start..lowered.nodes.len());
        self.finish_lanes();
        self.carry(|carry| carry.next);
        self.code.local_get(STEP).i32_const(1).i32_add().local_set(STEP).br(0).end().end();
    }
}

pub(super) fn run_function(program: &Program, lowered: &Lowered) -> Function {
    let integers = (FIRST_VECTOR - STEP, ValType::I32);
    let vectors = (VECTORS * lowered.nodes.len() as u32, ValType::V128);
    let mut function = Function::new([integers, vectors]);

    let mut writer = Writer { program, lowered, is_mask: flags(&lowered.nodes), code: function.instructions() };
    writer.write();
    function
}
