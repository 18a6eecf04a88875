//! Compiles a program to a WebAssembly module with SIMD, which keeps a run in registers where the interpreter of
//! `cpu.rs` goes through memory. The two give the same bits. `www/src/runtime/kernels.ts` runs it.
//!
//! The module imports a memory that begins with [`Tables::image`], and the library's `unary` and `binary`. It exports
//! `run(cells, results)`, which takes the addresses of [`LANES`] cell numbers and of room for their outputs.

use super::flags::flags;
use super::program::{Instruction, Program, Table};
use super::series::{self, Attempt};
use super::tables::Tables;
use super::tracer::Carry;
use crate::graph::{Graph, Id, Node, Traced};
use crate::scalar::{Binary, Scalar, Unary};
use wasm_encoder::{
    BlockType, CodeSection, EntityType, ExportKind, ExportSection, Function, FunctionSection, ImportSection,
    InstructionSink, MemArg, MemArgTarget, MemoryType, Module, TypeSection, ValType,
};

/// A step is one long chain of dependent operations, so several vectors of two cells take turns to fill the processor.
const VECTORS: u32 = 4;
pub const LANES: u32 = 2 * VECTORS;
/// Engines allow a function 50,000 locals.
const MOST_NODES: usize = 8000;

/// The operations that the library does one lane at a time, by their numbers in its imports.
pub const LIBRARY_UNARY: [Unary; 6] = [Unary::Exp, Unary::Sin, Unary::Cos, Unary::ExpM1, Unary::Ln, Unary::Tanh];
pub const LIBRARY_BINARY: [Binary; 2] = [Binary::Pow, Binary::Atan2];

// The function's integer locals. `RUNNING` and `STOPPING` have a bit for each lane.
const CELLS: u32 = 0;
const RESULTS: u32 = 1;
const STEP: u32 = 2;
const RUNNING: u32 = 3;
const STOPPING: u32 = 4;
const STEP_ENTRY: u32 = 5;
const FIRST_VECTOR: u32 = 6;
// The words of the image's header, after which come the addresses of the four tables.
const STEPS_WORD: usize = 0;
const COLUMNS_WORD: usize = 1;
const HEADER_WORDS: usize = 6;

impl Tables {
    /// The first bytes of a compiled kernel's memory.
    pub fn image(&self) -> Vec<u8> {
        let addresses = self.offsets.map(|offset| 4 * HEADER_WORDS + 8 * offset);
        let header =
            [self.steps, self.columns].into_iter().chain(addresses).flat_map(|word| (word as u32).to_le_bytes());
        header.chain(self.values.iter().flat_map(|value| value.to_le_bytes())).collect()
    }
}

fn at(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

/// A program in which exp, sin and cos are series that fall back on the library.
struct Lowered {
    /// Input i is the program's instruction i.
    nodes: Vec<Node>,
    of_register: Vec<Id>,
    loop_start: Id,
    whole_powers: Vec<Id>,
}

impl Lowered {
    fn of(program: &Program) -> Self {
        let graph = Graph::default();
        let mut values = Vec::new();
        let mut whole_powers = Vec::new();
        let mut loop_start = 0;
        for (register, &instruction) in program.code.iter().enumerate() {
            let value: Traced = match instruction {
                Instruction::Compute(Node::Unary(op @ (Unary::Exp | Unary::Sin | Unary::Cos), a)) => {
                    let x: Traced = values[a];
                    let Attempt { value, is_sure } = match op {
                        Unary::Exp => series::exp(x, |k| {
                            whole_powers.push(graph.id(Traced::of(2.0).pow(k)));
                            Traced::of(2.0).pow(k)
                        }),
                        _ => {
                            let [sin, cos] = series::sin_cos(x);
                            if op == Unary::Sin { sin } else { cos }
                        }
                    };
                    is_sure.select(value, x.unary(op))
                }
                Instruction::Compute(node) => node.evaluate(&values, |_| graph.input(register)),
                _ => graph.input(register),
            };
            values.push(value);
            if register + 1 == program.loop_start {
                loop_start = graph.nodes().len();
            }
        }
        let of_register = values.iter().map(|&value| graph.id(value)).collect();
        Self { nodes: graph.nodes(), of_register, loop_start, whole_powers }
    }

    /// Whether it is only ever the alternative to a series.
    fn is_fallback(&self, id: Id) -> bool {
        matches!(self.nodes[id], Node::Unary(Unary::Exp | Unary::Sin | Unary::Cos, _))
    }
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

    fn number(&mut self, id: Id, vector: u32) -> &mut Self {
        self.code.local_get(Self::local(id, vector));
        if self.is_mask[id] {
            self.splat(1.0).code.v128_and();
        }
        self
    }

    fn mask(&mut self, id: Id, vector: u32) -> &mut Self {
        self.code.local_get(Self::local(id, vector));
        if !self.is_mask[id] {
            self.splat(0.0).code.f64x2_ne();
        }
        self
    }

    fn word(&mut self, index: usize) -> &mut Self {
        self.code.i32_const(0).i32_load(at(4 * index));
        self
    }

    /// Turns the number of an entry of `table` into its address.
    fn entry(&mut self, table: Table) {
        self.code.i32_const(8 * self.program.slots[table as usize].len() as i32).i32_mul();
        self.word(2 + table as usize).code.i32_add();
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
            Table::Fixed => _ = self.word(2).code.v128_load64_splat(at(8 * slot)),
            Table::Step => _ = self.code.local_get(STEP_ENTRY).v128_load64_splat(at(8 * slot)),
            _ => self.by_lane(&|writer, lane| {
                writer.code.local_get(CELLS).i32_load(at(4 * (2 * vector as usize + usize::from(lane))));
                writer.word(COLUMNS_WORD);
                _ = if table == Table::Column { writer.code.i32_rem_u() } else { writer.code.i32_div_u() };
                writer.entry(table);
                writer.code.f64_load(at(8 * slot));
            }),
        }
    }

    fn call_library(&mut self, node: Node, vector: u32) {
        let (import, number) = match node {
            Node::Binary(op, ..) => (1, LIBRARY_BINARY.iter().position(|known| *known == op)),
            _ => (0, LIBRARY_UNARY.iter().position(|known| matches!(node, Node::Unary(op, _) if op == *known))),
        };
        self.by_lane(&|writer, lane| {
            writer.code.i32_const(number.unwrap_or(0) as i32);
            node.operands().for_each(|operand| _ = writer.number(operand, vector).code.f64x2_extract_lane(lane));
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

    /// Computes the nodes of a stretch into their locals, the constants apart.
    fn compute(&mut self, stretch: std::ops::Range<Id>) {
        let lowered = self.lowered;
        for id in stretch.filter(|&id| !lowered.is_fallback(id)) {
            for vector in 0..VECTORS {
                match lowered.nodes[id] {
                    Node::Constant(_) => continue,
                    Node::Input(register) => match self.program.code[register] {
                        Instruction::Load(table, slot) => self.load(table, slot, vector),
                        _ => continue,
                    },
                    Node::Unary(op, a) => self.unary(op, a, vector),
                    Node::Binary(_, _, k) if lowered.whole_powers.contains(&id) => {
                        // The sum has the biased exponent in its lowest bits.
                        self.number(k, vector)
                            .splat(1023.0 + f64::EPSILON.recip())
                            .code
                            .f64x2_add()
                            .i32_const(52)
                            .i64x2_shl();
                    }
                    Node::Binary(op, a, b) => self.binary(id, op, [a, b], vector),
                    Node::Select(_, series, b) if lowered.is_fallback(b) => _ = self.number(series, vector),
                    Node::Select(condition, a, b) => {
                        self.number(a, vector).number(b, vector).mask(condition, vector).code.v128_bitselect();
                    }
                }
                self.code.local_set(Self::local(id, vector));
            }
            if let Node::Select(is_sure, _, fallback) = lowered.nodes[id]
                && lowered.is_fallback(fallback)
            {
                self.lanes_of(is_sure);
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
            moves.iter().for_each(|&(from, _)| _ = self.number(from, vector));
            moves.iter().rev().for_each(|&(_, to)| _ = self.code.local_set(Self::local(to, vector)));
        }
    }

    /// Stores the outputs of the lanes that stop in this pass, and returns once none is left. The others compute on.
    fn finish_lanes(&mut self) {
        let program = self.program;
        let lowered = self.lowered;
        self.code.i32_const(-1);
        self.lanes_of(lowered.of_register[program.stop]);
        self.code.local_get(STEP);
        self.word(STEPS_WORD)
            .code
            .i32_ge_u()
            .select()
            .local_get(RUNNING)
            .i32_and()
            .local_tee(STOPPING)
            .if_(BlockType::Empty);
        for lane in 0..LANES {
            self.code.local_get(STOPPING).i32_const(1 << lane).i32_and().if_(BlockType::Empty);
            for (slot, &output) in (lane as usize * program.outputs.len()..).zip(&program.outputs) {
                self.code.local_get(RESULTS);
                self.number(lowered.of_register[output], lane / 2)
                    .code
                    .v128_store64_lane(at(8 * slot), (lane % 2) as u8);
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
                (0..VECTORS)
                    .for_each(|vector| _ = self.splat(f64::from_bits(*bits)).code.local_set(Self::local(id, vector)));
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

impl Program {
    /// `None` if the program is too large.
    pub fn wasm(&self) -> Option<Vec<u8>> {
        let lowered = Some(Lowered::of(self)).filter(|lowered| lowered.nodes.len() <= MOST_NODES)?;
        let mut function =
            Function::new([(FIRST_VECTOR - STEP, ValType::I32), (VECTORS * lowered.nodes.len() as u32, ValType::V128)]);
        Writer { program: self, lowered: &lowered, is_mask: flags(&lowered.nodes), code: function.instructions() }
            .write();

        let mut types = TypeSection::new();
        let mut imports = ImportSection::new();
        types.ty().function([ValType::I32, ValType::F64], [ValType::F64]);
        types.ty().function([ValType::I32, ValType::F64, ValType::F64], [ValType::F64]);
        types.ty().function([ValType::I32, ValType::I32], []);
        imports.import("host", "unary", EntityType::Function(0)).import("host", "binary", EntityType::Function(1));
        imports.import(
            "host",
            "memory",
            MemoryType { minimum: 1, maximum: None, memory64: false, shared: false, page_size_log2: None },
        );
        let mut module = Module::new();
        module.section(&types).section(&imports).section(FunctionSection::new().function(2));
        module
            .section(ExportSection::new().export("run", ExportKind::Func, 2))
            .section(CodeSection::new().function(&function));
        Some(module.finish())
    }
}
