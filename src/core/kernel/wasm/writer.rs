//! Writes the instructions of a kernel's `run` function.

use super::shapes::Shape;
use super::{COLUMNS_WORD, LIBRARY, STEPS_WORD, TABLES_WORD, VECTORS, lanes};
use crate::graph::Id;
use crate::kernel::lowered::{self, Lowered, Op};
use crate::kernel::program::Table;
use crate::kernel::tracer::Carry;
use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, MemArgTarget, ValType};

// The function's integer locals. `RUNNING` and `CHOSEN` have a bit for each lane.
const CELLS: u32 = 0;
const RESULTS: u32 = 1;
const STEP: u32 = 2;
const RUNNING: u32 = 3;
const CHOSEN: u32 = 4;
const STEP_ENTRY: u32 = 5;
const FIRST_VECTOR: u32 = 6;
/// Engines allow a function 50,000.
const MAX_LOCALS: u32 = 40_000;

fn at(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

struct Writer<'a> {
    lowered: &'a Lowered,
    shape: Shape,
    /// Each operation's first local.
    locals: Vec<u32>,
    /// Whether the code so far has computed an operation.
    is_known: Vec<bool>,
    code: InstructionSink<'a>,
}

impl Writer<'_> {
    fn local(&self, id: Id, vector: u32) -> u32 {
        self.locals[id] + if self.lowered.ops[id].is_uniform() { 0 } else { vector }
    }

    fn get(&mut self, id: Id, vector: u32) -> &mut Self {
        let local = self.local(id, vector);
        self.code.local_get(local);
        self
    }

    fn set(&mut self, id: Id, vector: u32) {
        let local = self.local(id, vector);
        self.code.local_set(local);
    }

    /// Pushes one of all the lanes, as an `f64`.
    fn get_lane(&mut self, id: Id, lane: u32) {
        let Shape { lanes, .. } = self.shape;
        self.get(id, lane / lanes);
        self.shape.extract(&mut self.code, lane % lanes);
    }

    /// Sets one of all the lanes to the `f64` that `value` pushes.
    fn set_lane(&mut self, id: Id, lane: u32, value: &dyn Fn(&mut Self)) {
        let Shape { lanes, .. } = self.shape;
        self.get(id, lane / lanes);
        value(self);
        self.shape.replace(&mut self.code, lane % lanes);
        self.set(id, lane / lanes);
    }

    /// Pushes a word of the image's header.
    fn word(&mut self, index: usize) -> &mut Self {
        self.code.i32_const(0).i32_load(at(4 * index));
        self
    }

    /// Turns the number of an entry of `table` into its address.
    fn entry(&mut self, table: Table) {
        self.code.i32_const(8 * self.lowered.strides[table as usize] as i32).i32_mul();
        self.word(TABLES_WORD + table as usize).code.i32_add();
    }

    fn load(&mut self, id: Id, table: Table, slot: usize) {
        match table {
            Table::Fixed => _ = self.word(TABLES_WORD),
            Table::Step => _ = self.code.local_get(STEP_ENTRY),
            Table::Column | Table::Row => return self.gather(id, table, slot),
        }
        self.shape.splat(self.code.f64_load(at(8 * slot)));
        self.set(id, 0);
    }

    fn gather(&mut self, id: Id, table: Table, slot: usize) {
        for lane in 0..VECTORS * self.shape.lanes {
            self.set_lane(id, lane, &|writer| {
                writer.code.local_get(CELLS).i32_load(at(4 * lane as usize));
                writer.word(COLUMNS_WORD);
                if table == Table::Column {
                    writer.code.i32_rem_u();
                } else {
                    writer.code.i32_div_u();
                }
                writer.entry(table);
                writer.code.f64_load(at(8 * slot));
            });
        }
    }

    /// Pushes a bit for each lane that is outside the mask `id`.
    fn lanes_outside(&mut self, id: Id) {
        self.code.i32_const(-1);
        for vector in 0..VECTORS {
            self.get(id, vector);
            self.shape.bitmask(&mut self.code);
            self.code.i32_const((self.shape.lanes * vector) as i32).i32_shl().i32_xor();
        }
    }

    /// Takes a bit for each lane, and opens a block that is skipped unless one of those lanes runs.
    fn if_any_running(&mut self) {
        self.code.local_get(RUNNING).i32_and().local_tee(CHOSEN).if_(BlockType::Empty);
    }

    /// Within that block, does `work` for each of those lanes.
    fn for_chosen(&mut self, work: &dyn Fn(&mut Self, u32)) {
        for lane in 0..VECTORS * self.shape.lanes {
            self.code.local_get(CHOSEN).i32_const(1 << lane).i32_and().if_(BlockType::Empty);
            work(self, lane);
            self.code.end();
        }
    }

    fn call_library(&mut self, id: Id, function: lowered::Function, is_valid: Id, arguments: [Id; 2]) {
        let number = LIBRARY.iter().position(|known| *known == function).unwrap_or(LIBRARY.len());
        self.lanes_outside(is_valid);
        self.if_any_running();
        self.for_chosen(&|writer, lane| {
            writer.set_lane(id, lane, &|writer| {
                writer.code.i32_const(number as i32);
                arguments.into_iter().for_each(|argument| writer.get_lane(argument, lane));
                writer.code.call(0);
            });
        });
        self.code.end();
    }

    /// Sets each vector of `id` to what `value` pushes for it.
    fn fill(&mut self, id: Id, value: &dyn Fn(&mut Self, u32)) {
        for vector in 0..VECTORS {
            value(self, vector);
            self.set(id, vector);
        }
    }

    /// Computes what `roots` need and is not known yet.
    fn compute(&mut self, roots: &[Id]) {
        let shape = self.shape;
        for id in self.lowered.needed_for(roots, |id| self.is_known[id]) {
            self.is_known[id] = true;
            match self.lowered.ops[id] {
                Op::Carried(_) => {}
                Op::Constant(bits) => {
                    shape.constant(&mut self.code, bits);
                    self.set(id, 0);
                }
                Op::Load(table, slot) => self.load(id, table, slot),
                Op::Unary(transform, a) => {
                    self.fill(id, &|writer, vector| shape.unary(&mut writer.get(a, vector).code, transform));
                }
                Op::Binary(operator, a, b) => {
                    self.fill(id, &|writer, vector| {
                        shape.binary(&mut writer.get(a, vector).get(b, vector).code, operator)
                    });
                }
                Op::Library { function, series, is_valid, arguments } => {
                    self.fill(id, &|writer, vector| _ = writer.get(series, vector));
                    self.call_library(id, function, is_valid, arguments);
                }
            }
        }
    }

    /// Sets every carried value at once, since one may be the next value of another.
    fn carry(&mut self, source: fn(&Carry) -> Id) {
        let carries = &self.lowered.carries;
        self.compute(&Vec::from_iter(carries.iter().map(source)));
        for vector in 0..VECTORS {
            for carry in carries {
                self.get(source(carry), vector);
            }
            for carry in carries.iter().rev() {
                self.set(carry.current, vector);
            }
        }
    }

    /// Stores the outputs of the lanes that stop in this pass, and returns once none is left. The others compute on.
    fn finish_lanes(&mut self) {
        let Lowered { goes_on, ref outputs, .. } = *self.lowered;
        self.compute(&[goes_on]);
        // All lanes if this is the last step, else those that ask to stop.
        let stopping = |writer: &mut Self| {
            writer.code.i32_const(-1);
            writer.lanes_outside(goes_on);
            writer.code.local_get(STEP);
            writer.word(STEPS_WORD).code.i32_ge_u().select();
        };
        stopping(self);
        self.if_any_running();

        // The steps that skip this block do not know what it computes. A call to the library overwrites `CHOSEN`.
        let known_before = self.is_known.clone();
        self.compute(outputs);
        self.is_known = known_before;
        stopping(self);
        self.code.local_get(RUNNING).i32_and().local_set(CHOSEN);

        self.for_chosen(&|writer, lane| {
            for (slot, &output) in (lane as usize * outputs.len()..).zip(outputs) {
                writer.code.local_get(RESULTS);
                writer.get_lane(output, lane);
                writer.code.f64_store(at(8 * slot));
            }
        });
        self.code.local_get(RUNNING).local_get(CHOSEN).i32_xor().local_tee(RUNNING).i32_eqz();
        self.code.if_(BlockType::Empty).return_().end().end();
    }

    fn write(&mut self, needed: &[Id]) {
        let lowered = self.lowered;
        self.code.i32_const((1 << lanes(lowered.precision)) - 1).local_set(RUNNING);
        self.compute(&Vec::from_iter(needed.iter().copied().filter(|&id| !lowered.varies[id])));
        self.carry(|carry| carry.initial);

        self.code.loop_(BlockType::Empty).local_get(STEP);
        self.entry(Table::Step);
        self.code.local_set(STEP_ENTRY);
        self.finish_lanes();
        self.carry(|carry| carry.next);
        self.code.local_get(STEP).i32_const(1).i32_add().local_set(STEP).br(0).end().end();
    }
}

/// `None` if it would be too large.
pub(super) fn run_function(lowered: &Lowered) -> Option<Function> {
    let carried = lowered.carries.iter().flat_map(|carry| [carry.current, carry.initial, carry.next]);
    let roots = Vec::from_iter(carried.chain([lowered.goes_on]).chain(lowered.outputs.iter().copied()));
    let needed = lowered.needed_for(&roots, |_| false);
    let mut locals = vec![0; lowered.ops.len()];
    let mut end = FIRST_VECTOR;
    for &id in &needed {
        locals[id] = end;
        end += if lowered.ops[id].is_uniform() { 1 } else { VECTORS };
    }
    if end > MAX_LOCALS {
        return None;
    }

    let mut function = Function::new([(FIRST_VECTOR - STEP, ValType::I32), (end - FIRST_VECTOR, ValType::V128)]);
    let is_known = vec![false; lowered.ops.len()];
    Writer { lowered, shape: Shape::of(lowered.precision), locals, is_known, code: function.instructions() }
        .write(&needed);
    Some(function)
}
