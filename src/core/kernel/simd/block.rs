//! Takes blocks of cells from their inputs to their outputs.

use super::assemble::{FIRST_OUTPUT, GOES_ON, RUNNING, Step};
use super::instruction::{Instruction, Opcode, Slot};
use super::lanes::{Lane, VECTORS, Vectors};
use super::machine::{Linked, UpdatePart, VECTORS_IN_PART, execute, update};
use super::{SimdKernel, Tables};
use crate::kernel::program::Table;
use fearless_simd::prelude::*;
use std::cell::Cell;

/// A common size of the L1 cache. A second block that does not fit in it costs more than it saves.
const CACHE_BYTES: usize = 32 << 10;

struct Memory<V, E> {
    slots: Vec<Vectors<V>>,
    uniforms: Vec<Cell<E>>,
}

struct LinkedStep<'m, V, E> {
    /// The instructions, cut into a piece to follow each part of the other block's updates.
    pieces: Vec<Vec<Linked<'m, V, E>>>,
    updates: Vec<UpdatePart<'m, V, E>>,
    outputs: Vec<Linked<'m, V, E>>,
}

/// Cuts `instructions` into about `count` equal pieces, each of which begins by filling the accumulator.
fn pieces(instructions: &[Instruction], count: usize) -> Vec<&[Instruction]> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (index, instruction) in instructions.iter().enumerate().skip(1) {
        let fills = instruction.load.is_some() || matches!(instruction.opcode, Opcode::Broadcast);
        if fills && (index + 1) * count >= (pieces.len() + 1) * instructions.len() {
            pieces.push(&instructions[start..index]);
            start = index;
        }
    }
    pieces.push(&instructions[start..]);
    pieces
}

impl<V, E> Memory<V, E> {
    fn link(&self, instructions: &[Instruction]) -> Vec<Linked<'_, V, E>> {
        let link =
            |instruction: &Instruction| instruction.link(|slot| &self.slots[slot], |index| &self.uniforms[index]);
        instructions.iter().map(link).collect()
    }

    fn link_step(&self, step: &Step) -> LinkedStep<'_, V, E> {
        let mut updates = Vec::new();
        for update in &step.updates {
            for part in 0..VECTORS / VECTORS_IN_PART {
                updates.push(update.map(|slot| &self.slots[slot].as_chunks().0[part], |index| &self.uniforms[index]));
            }
        }
        let pieces = pieces(&step.instructions, updates.len()).into_iter().map(|piece| self.link(piece)).collect();
        LinkedStep { pieces, updates, outputs: self.link(&step.outputs) }
    }
}

/// The cells that share instructions.
struct Block<'a, S: Simd, V: SimdFloat<S>> {
    simd: S,
    kernel: &'a SimdKernel,
    tables: &'a Tables,
    memory: &'a Memory<V, V::Element>,
    setup: &'a Vec<Linked<'a, V, V::Element>>,
    steps: &'a [LinkedStep<'a, V, V::Element>; 2],
    step: usize,
    /// The cells that have not stopped.
    running: usize,
    results: &'a mut [f64],
}

impl<'a, S: Simd, V: SimdFloat<S, Element: Lane>> Block<'a, S, V> {
    /// Executes `pieces`, and the other block's `updates` between them. Says whether a running lane asks to stop.
    #[inline(never)]
    fn execute(&self, pieces: &[Vec<Linked<V, V::Element>>], updates: &[UpdatePart<V, V::Element>]) -> bool {
        let simd = self.simd;
        let running = &self.memory.slots[RUNNING];
        simd.vectorize(
            #[inline(always)]
            || {
                let mut is_alarmed = false;
                for index in 0..pieces.len().max(updates.len()) {
                    if let Some(part) = updates.get(index) {
                        update(simd, part);
                    }
                    if let Some(piece) = pieces.get(index) {
                        is_alarmed |= execute(simd, piece, running);
                    }
                }
                is_alarmed
            },
        )
    }

    /// Fills a slot with the number at `index` in each cell's entry of the table of columns or of rows.
    #[inline(always)]
    fn gather(&self, cells: &[u32], (slot, table, index): (Slot, Table, usize)) {
        let stride = self.kernel.strides[table as usize];
        let values = &self.tables.values[self.tables.offsets[table as usize] + index..];
        let columns = self.tables.columns as u32;
        let mut row = 0;
        for (target, cells) in self.memory.slots[slot].iter().zip(cells.chunks(V::LEN)) {
            let is_in_row = cells.iter().fold(true, |all, cell| all & (cell.wrapping_sub(row * columns) < columns));
            if is_in_row && table == Table::Row {
                target.set(V::splat(self.simd, Lane::rounded(values[row as usize * stride])));
                continue;
            }
            let mut vector = target.get();
            for (lane, &cell) in vector.as_mut_slice().iter_mut().zip(cells) {
                // Most cells are in the row of the one before, and a division takes longer than a step.
                if cell.wrapping_sub(row * columns) >= columns {
                    row = cell / columns;
                }
                let entry = if table == Table::Column { cell - row * columns } else { row };
                *lane = Lane::rounded(values[entry as usize * stride]);
            }
            target.set(vector);
        }
    }

    /// Spare lanes do not run, and compute on what an earlier block has left there.
    fn begin(&mut self, cells: &[u32], results: &'a mut [f64]) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for &input in &self.kernel.code.inputs {
                    self.gather(cells, input);
                }
                for (vector, running) in self.memory.slots[RUNNING].iter().enumerate() {
                    let mut mask = V::splat(self.simd, Lane::with_bits(u64::MAX));
                    let used = cells.len().saturating_sub(vector * V::LEN).min(V::LEN);
                    mask.as_mut_slice()[used..].fill(Lane::with_bits(0));
                    running.set(mask);
                }
            },
        );
        self.step = 0;
        self.running = cells.len();
        self.results = results;
        self.execute(std::slice::from_ref(self.setup), &[]);
    }

    /// Makes the other block's `updates` and a step, and returns the updates that are left of that.
    fn advance(&mut self, updates: &[UpdatePart<V, V::Element>]) -> &'a [UpdatePart<'a, V, V::Element>] {
        if self.running == 0 {
            self.execute(&[], updates);
            return &[];
        }
        let entry = entry(self.kernel, self.tables, Table::Step, self.step);
        for (uniform, &value) in self.memory.uniforms.iter().zip(entry) {
            uniform.set(Lane::rounded(value));
        }

        let step = &self.steps[self.step % 2];
        let is_last = self.step == self.tables.steps;
        if self.execute(if is_last { &[] } else { &step.pieces }, updates) || is_last {
            self.execute(std::slice::from_ref(&step.outputs), &[]);
            self.simd.vectorize(
                #[inline(always)]
                || self.finish_lanes(is_last),
            );
        }
        self.step += 1;
        if self.running == 0 { &[] } else { &step.updates }
    }

    /// Takes the outputs of the lanes that stop in this step. They compute on, but nothing reads them.
    #[inline(always)]
    fn finish_lanes(&mut self, is_last: bool) {
        let width = self.kernel.outputs;
        let slots = &self.memory.slots;
        for (vector, results) in self.results.chunks_mut(width * V::LEN).enumerate() {
            let running = slots[RUNNING][vector].get().to_bits();
            let goes_on = if is_last { V::splat(self.simd, Default::default()) } else { slots[GOES_ON][vector].get() };
            let stopping = V::from_bits(running & !goes_on.to_bits());
            let count = stopping.as_slice().iter().filter(|lane| lane.is_set()).count();
            if count == 0 {
                continue;
            }
            for (index, output) in slots[FIRST_OUTPUT..][..width].iter().enumerate() {
                for (lane, &value) in output[vector].get().as_slice().iter().enumerate() {
                    if count == V::LEN || stopping[lane].is_set() {
                        results[lane * width + index] = value.into();
                    }
                }
            }
            slots[RUNNING][vector].set(V::from_bits(running & goes_on.to_bits()));
            self.running -= count;
        }
    }
}

fn entry<'t>(kernel: &SimdKernel, tables: &'t Tables, table: Table, index: usize) -> &'t [f64] {
    let stride = kernel.strides[table as usize];
    &tables.values[tables.offsets[table as usize] + index * stride..][..stride]
}

fn new_memory<S: Simd, V: SimdFloat<S, Element: Lane>>(
    simd: S,
    kernel: &SimdKernel,
    tables: &Tables,
) -> Memory<V, V::Element> {
    let zeros = [V::splat(simd, Default::default()); VECTORS].map(Cell::new);
    let tabulated = [Table::Step, Table::Fixed].into_iter().flat_map(|table| entry(kernel, tables, table, 0));
    let constants = kernel.code.constants.iter().map(|&bits| Lane::with_bits(bits));
    let uniforms = tabulated.map(|&value| Lane::rounded(value)).chain(constants);
    Memory { slots: vec![zeros; kernel.code.slot_count], uniforms: uniforms.map(Cell::new).collect() }
}

/// Two blocks take turns, for the sake of their [updates](super::adaptive). One that has ended takes the next cells.
pub(super) fn run_blocks<S: Simd, V: SimdFloat<S, Element: Lane>>(
    simd: S,
    kernel: &SimdKernel,
    tables: &Tables,
    cells: &[u32],
    results: &mut [f64],
) {
    let code = &kernel.code;
    let memories = [0, 1].map(|_| new_memory::<S, V>(simd, kernel, tables));
    let setups = memories.each_ref().map(|memory| memory.link(&code.setup));
    let steps = memories.each_ref().map(|memory| code.steps.each_ref().map(|step| memory.link_step(step)));
    let mut blocks = [0, 1].map(|index| {
        let memory = &memories[index];
        Block {
            simd,
            kernel,
            tables,
            memory,
            setup: &setups[index],
            steps: &steps[index],
            step: 0,
            running: 0,
            results: &mut [],
        }
    });

    let lanes = VECTORS * V::LEN;
    let mut waiting = cells.chunks(lanes).zip(results.chunks_mut(lanes * kernel.outputs));
    let takes_turns = !code.steps[0].updates.is_empty() && 2 * size_of_val(&memories[0].slots[..]) <= CACHE_BYTES;
    let mut updates = &[][..];
    let [mut own, mut other] = blocks.each_mut();
    loop {
        if own.running == 0 && (takes_turns || other.running == 0) {
            match waiting.next() {
                Some((cells, results)) => own.begin(cells, results),
                None if other.running == 0 => return,
                None => {}
            }
        }
        updates = own.advance(updates);
        std::mem::swap(&mut own, &mut other);
    }
}
