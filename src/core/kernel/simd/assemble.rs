//! Turns a lowered program into the interpreter's instructions, and gives each value a place.

use super::adaptive::{Place, Update, recognize};
use super::instruction::{Instruction, Opcode, Operand, Slot, Uniform};
use super::schedule::{Link, schedule};
use crate::graph::Id;
use crate::kernel::lowered::{Function, Lowered, Op};
use crate::kernel::program::Table;

/// The mask of the lanes that have not stopped.
pub(super) const RUNNING: Slot = 0;
/// The mask of the lanes that do not ask to stop, once the outputs are computed.
pub(super) const GOES_ON: Slot = 1;
pub(super) const FIRST_OUTPUT: Slot = 2;

#[derive(Default)]
pub(super) struct Step {
    pub instructions: Vec<Instruction>,
    /// What the instructions leave for the other block to do.
    pub updates: Vec<Update<Slot, Uniform>>,
    /// Run only if a lane stops.
    pub outputs: Vec<Instruction>,
}

#[derive(Default)]
pub(super) struct Code {
    pub setup: Vec<Instruction>,
    /// An even and an odd one. The carried values have two sets of slots, which swap roles, so that none is copied.
    pub steps: [Step; 2],
    /// The uniform numbers are an entry of the table of steps, then the fixed table, then these constants' bits.
    pub constants: Vec<u64>,
    /// The slots that are filled from the tables of columns and rows, each with its place in an entry.
    pub inputs: Vec<(Slot, Table, usize)>,
    pub slot_count: usize,
}

struct Assembler<'a> {
    lowered: &'a Lowered,
    code: Code,
    uniforms: Vec<Option<Uniform>>,
    slots: Vec<Option<Slot>>,
    /// Slots that hold nothing, the most recently used last. Taking those first keeps a step within the L1 cache.
    free: Vec<Slot>,
    /// The slots in which a step keeps values for its updates.
    kept: Vec<Option<Slot>>,
    instructions: Vec<Instruction>,
    in_accumulator: Option<Id>,
}

impl Assembler<'_> {
    fn new_slot(&mut self) -> Slot {
        self.code.slot_count += 1;
        self.code.slot_count - 1
    }

    fn temporary(&mut self) -> Slot {
        self.free.pop().unwrap_or_else(|| self.new_slot())
    }

    fn place_leaves(&mut self) {
        let strides = self.lowered.strides;
        let first_fixed = strides[Table::Step as usize];
        let first_constant = first_fixed + strides[Table::Fixed as usize];
        for (id, &op) in self.lowered.ops.iter().enumerate() {
            match op {
                Op::Load(Table::Step, index) => self.uniforms[id] = Some(index),
                Op::Load(Table::Fixed, index) => self.uniforms[id] = Some(first_fixed + index),
                Op::Constant(bits) => {
                    self.uniforms[id] = Some(first_constant + self.code.constants.len());
                    self.code.constants.push(bits);
                }
                Op::Load(table, index) => {
                    let slot = self.new_slot();
                    self.slots[id] = Some(slot);
                    self.code.inputs.push((slot, table, index));
                }
                _ => {}
            }
        }
    }

    /// Where a value is in memory, if it is there.
    fn operand(&self, id: Id) -> Option<Operand> {
        self.slots[id].map(Operand::Slot).or(self.uniforms[id].map(Operand::Uniform))
    }

    /// Applies `instruction` to the value `input`.
    fn emit(&mut self, input: Id, mut instruction: Instruction, store: Option<Slot>) {
        match self.operand(input).filter(|_| self.in_accumulator != Some(input)) {
            Some(Operand::Slot(slot)) => instruction.load = Some(slot),
            Some(Operand::Uniform(uniform)) => self.instructions.push(Instruction::broadcast(uniform)),
            None => {}
        }
        self.instructions.push(Instruction { store, ..instruction });
        self.in_accumulator = Some(input);
    }

    /// The library reads slots only, so a uniform operand is written to one for the call.
    fn call(&mut self, function: Function, operands: [Id; 3]) -> Instruction {
        let mut borrowed = Vec::new();
        let slots = operands.map(|id| {
            self.slots[id].unwrap_or_else(|| {
                let slot = self.temporary();
                self.emit(id, Instruction::new(Opcode::Keep), Some(slot));
                borrowed.push(slot);
                slot
            })
        });
        self.free.extend(borrowed);
        Instruction { slots, ..Instruction::new(Opcode::Library(function)) }
    }

    fn instruction(&mut self, Link { id, through, factors }: Link) -> Instruction {
        match self.lowered.ops[id] {
            Op::Unary(transform, _) => Instruction::new(Opcode::Unary(transform)),
            Op::Binary(operator, a, b) if a == b => Instruction::binary(operator, None, false),
            Op::Binary(operator, a, b) => {
                let is_swapped = through == b;
                let other = self.operand(if is_swapped { a } else { b });
                let factors = factors.and_then(|[a, b]| Some([self.operand(a)?, self.operand(b)?]));
                let fused = factors.and_then(|factors| Instruction::with_product(operator, factors, is_swapped));
                fused.unwrap_or(Instruction::binary(operator, other, is_swapped))
            }
            Op::Library { function, is_valid, arguments: [a, b], .. } => self.call(function, [a, b, is_valid]),
            Op::Constant(_) | Op::Load(..) | Op::Carried(_) => Instruction::new(Opcode::Keep),
        }
    }

    /// For each value, the last of `links` that reads it from memory.
    fn last_reads(&self, links: &[Link]) -> Vec<Option<usize>> {
        let ops = &self.lowered.ops;
        let mut last_reads = vec![None; ops.len()];
        for (index, link) in links.iter().enumerate() {
            let others = link.others(ops);
            let is_call = matches!(ops[link.id], Op::Library { .. });
            let clobbers = is_call && others.iter().any(|&id| ops[id].is_uniform());
            let is_at_hand = index > 0 && links[index - 1].id == link.through && !clobbers;
            for id in others.into_iter().chain((!is_at_hand).then_some(link.through)) {
                last_reads[id] = Some(index);
            }
        }
        last_reads
    }

    /// The code that computes each target into its slot, and watches the mask `watched`.
    fn segment(&mut self, targets: &[(Id, Slot)], watched: Option<Id>) -> Vec<Instruction> {
        let lowered = self.lowered;
        let roots = Vec::from_iter(targets.iter().map(|&(id, _)| id).chain(watched));
        let members = lowered.needed_for(&roots, |id| self.operand(id).is_some());
        let links = schedule(lowered, &members, &roots);
        let last_reads = self.last_reads(&links);
        let mut target_of = vec![None; lowered.ops.len()];
        for &(id, slot) in targets {
            target_of[id] = Some(slot);
        }

        self.in_accumulator = None;
        let mut released: Vec<Vec<Slot>> = vec![vec![]; links.len()];
        for (index, &link) in links.iter().enumerate() {
            let instruction = self.instruction(link);
            self.free.append(&mut released[index]);
            let mut store = target_of[link.id];
            if let (None, Some(last_read)) = (store, last_reads[link.id]) {
                store = Some(self.temporary());
                released[last_read].extend(store);
            }
            self.emit(link.through, instruction, store);
            self.slots[link.id] = store;
            self.in_accumulator = Some(link.id);
            if watched == Some(link.id) {
                self.emit(link.id, Instruction::new(Opcode::Watch), None);
            }
        }

        // What was known beforehand, or is wanted twice, is copied.
        for &(id, slot) in targets {
            if self.slots[id] != Some(slot) {
                self.emit(id, Instruction::new(Opcode::Keep), Some(slot));
            }
        }
        if let Some(id) = watched.filter(|id| !members.contains(id)) {
            self.emit(id, Instruction::new(Opcode::Watch), None);
        }
        for id in members {
            self.slots[id] = None;
        }
        std::mem::take(&mut self.instructions)
    }

    /// The step that puts the next carried values into the slots `next`.
    fn step(&mut self, next: &[Slot]) -> Step {
        let lowered = self.lowered;
        let mut is_updated = vec![false; next.len()];
        let mut targets = Vec::new();
        let mut updates = Vec::new();
        for update in (0..next.len()).filter_map(|carry| recognize(lowered, carry)) {
            let update = update.map(|place| place, |id| self.uniforms[id].unwrap_or_default());
            let slot = |place| match place {
                Place::Next(carry) => {
                    is_updated[carry] = true;
                    next[carry]
                }
                Place::Value(id) => self.slots[id].unwrap_or_else(|| {
                    let slot = self.kept[id].unwrap_or_else(|| self.new_slot());
                    self.kept[id] = Some(slot);
                    targets.push((id, slot));
                    slot
                }),
            };
            updates.push(update.map(slot, |uniform| uniform));
        }
        let others = lowered.carries.iter().zip(next).zip(is_updated).filter(|(_, is_updated)| !is_updated);
        targets.extend(others.map(|((carry, &slot), _)| (carry.next, slot)));

        let outputs = lowered.outputs.iter().copied().zip(FIRST_OUTPUT..);
        let outputs = Vec::from_iter(outputs.chain([(lowered.goes_on, GOES_ON)]));
        let instructions = fuse_watch(self.segment(&targets, Some(lowered.goes_on)));
        Step { instructions, updates, outputs: self.segment(&outputs, None) }
    }
}

/// Replaces the test for divergence by one instruction, if nothing else reads what it computes on the way.
fn fuse_watch(mut instructions: Vec<Instruction>) -> Vec<Instruction> {
    if let [.., size, comparison, watch] = instructions[..]
        && let Instruction { opcode: Opcode::AndUniform, store: None, .. } = size
        && let Instruction { opcode: Opcode::AtMost, load: None, store: None, slots, .. } = comparison
        && let Instruction { opcode: Opcode::Watch, load: None, .. } = watch
    {
        instructions.truncate(instructions.len() - 3);
        instructions.push(Instruction { opcode: Opcode::WatchSize, slots, ..size });
    }
    instructions
}

/// The computed values that the loop reads, and that are the same at every step.
fn invariants(lowered: &Lowered) -> Vec<Id> {
    let next = lowered.carries.iter().map(|carry| carry.next);
    let roots = Vec::from_iter(next.chain([lowered.goes_on]).chain(lowered.outputs.iter().copied()));
    let in_loop = lowered.needed_for(&roots, |id| !lowered.varies[id]);
    let mut is_read = vec![false; lowered.ops.len()];
    for id in in_loop.iter().flat_map(|&id| lowered.ops[id].operands()).chain(roots) {
        is_read[id] = true;
    }
    let is_computed = |id: Id| lowered.ops[id].operands().next().is_some();
    (0..is_read.len()).filter(|&id| is_read[id] && !lowered.varies[id] && is_computed(id)).collect()
}

pub(super) fn assemble(lowered: &Lowered) -> Code {
    let carries = &lowered.carries;
    let nowhere = vec![None; lowered.ops.len()];
    let mut assembler = Assembler {
        lowered,
        code: Code { slot_count: FIRST_OUTPUT + lowered.outputs.len(), ..Code::default() },
        uniforms: nowhere.clone(),
        slots: nowhere.clone(),
        free: vec![],
        kept: nowhere,
        instructions: vec![],
        in_accumulator: None,
    };
    assembler.place_leaves();
    let banks = [0, 1].map(|_| Vec::from_iter(carries.iter().map(|_| assembler.new_slot())));

    let invariants = Vec::from_iter(invariants(lowered).into_iter().map(|id| (id, assembler.new_slot())));
    let initial = carries.iter().map(|carry| carry.initial).zip(banks[0].iter().copied());
    assembler.code.setup = assembler.segment(&Vec::from_iter(initial.chain(invariants.iter().copied())), None);
    for (id, slot) in invariants {
        assembler.slots[id] = Some(slot);
    }

    for parity in 0..2 {
        for (carry, &slot) in carries.iter().zip(&banks[parity]) {
            assembler.slots[carry.current] = Some(slot);
        }
        assembler.code.steps[parity] = assembler.step(&banks[1 - parity]);
    }
    assembler.code
}
