//! The CPU version of the generated shader: the same instructions in `f64`, on many cells at a time.
//!
//! Each instruction is one tight loop over the lanes, so the cost of interpreting it is shared by all of them. It is
//! small enough for the page's first module, and the faster engines are tested against it.

use super::program::{Instruction, Program, Table};
use super::tables::Tables;
use crate::graph::Node;
use crate::scalar::{Binary, Unary};

const LANES: usize = 64;
type Register = [f64; LANES];

#[inline(always)]
fn fill(target: &mut Register, value: impl Fn(usize) -> f64) {
    for (lane, target) in target.iter_mut().enumerate() {
        *target = value(lane);
    }
}

/// Gives each of the listed operations a loop of its own, in which it is known at compile time.
macro_rules! specialized {
    ($target:ident, $op:ident: $kind:ident[$($cheap:ident),*], $lane:ident => $operands:tt) => {
        match $op {
            $($kind::$cheap => fill($target, |$lane| $kind::$cheap.apply$operands),)*
            _ => fill($target, |$lane| $op.apply$operands),
        }
    };
}

fn compute(node: Node, target: &mut Register, earlier: &[Register]) {
    match node {
        Node::Constant(bits) => target.fill(f64::from_bits(bits)),
        Node::Input(_) => {}
        Node::Unary(op, a) => {
            let a = &earlier[a];
            specialized!(target, op: Unary[Neg, Abs, Sign, Sqrt, RecipOrZero, IsFinite], lane => (a[lane]));
        }
        Node::Binary(op, a, b) => {
            let a = &earlier[a];
            let b = &earlier[b];
            specialized!(target, op: Binary[Add, Sub, Mul, Div, Min, Max, Less, AtMost, Equal], lane => (a[lane], b[lane]));
        }
        Node::Select(condition, a, b) => {
            let condition = &earlier[condition];
            let a = &earlier[a];
            let b = &earlier[b];
            fill(target, |lane| if condition[lane] == 0.0 { b[lane] } else { a[lane] });
        }
    }
}

impl Program {
    /// The outputs of each of `cells`, one cell after another.
    pub fn run_on_cpu(&self, tables: &Tables, cells: &[u32]) -> Vec<f64> {
        let width = self.outputs.len();
        let mut results = vec![0.0; cells.len() * width];
        let mut registers = vec![[0.0; LANES]; self.code.len()];
        for (cells, results) in cells.chunks(LANES).zip(results.chunks_mut(LANES * width)) {
            self.run_lanes(tables, cells, &mut registers, results);
        }
        results
    }

    fn execute(
        &self,
        range: std::ops::Range<usize>,
        tables: &Tables,
        cells: &[u32],
        step: usize,
        registers: &mut [Register],
    ) {
        for index in range {
            let (earlier, [target, ..]) = registers.split_at_mut(index) else { return };
            match self.code[index] {
                Instruction::Compute(node) => compute(node, target, earlier),
                Instruction::Variable => {}
                Instruction::Load(table, slot) => {
                    let offset = tables.offsets[table as usize];
                    let stride = self.slots[table as usize].len();
                    let entry = |index: usize| tables.values[offset + index * stride + slot];
                    // Spare lanes repeat real cells.
                    let cell = |lane: usize| cells[lane % cells.len()] as usize;
                    match table {
                        Table::Fixed => target.fill(entry(0)),
                        Table::Step => target.fill(entry(step)),
                        Table::Column => fill(target, |lane| entry(cell(lane) % tables.columns)),
                        Table::Row => fill(target, |lane| entry(cell(lane) / tables.columns)),
                    }
                }
            }
        }
    }

    fn run_lanes(&self, tables: &Tables, cells: &[u32], registers: &mut [Register], results: &mut [f64]) {
        self.execute(0..self.loop_start, tables, cells, 0, registers);
        let mut carried: Vec<Register> = self.carries.iter().map(|carry| registers[carry.initial]).collect();
        let mut running: Vec<usize> = (0..cells.len()).collect();
        for step in 0..=tables.steps {
            for (carry, value) in self.carries.iter().zip(&carried) {
                registers[carry.current] = *value;
            }
            self.execute(self.loop_start..self.code.len(), tables, cells, step, registers);

            // A lane that has stopped keeps computing, but its outputs were taken when it stopped.
            running.retain(|&lane| {
                let continues = registers[self.stop][lane] == 0.0 && step < tables.steps;
                if !continues {
                    let results = &mut results[lane * self.outputs.len()..];
                    for (result, &output) in results.iter_mut().zip(&self.outputs) {
                        *result = registers[output][lane];
                    }
                }
                continues
            });
            if running.is_empty() {
                return;
            }

            for (carry, value) in self.carries.iter().zip(&mut carried) {
                *value = registers[carry.next];
            }
        }
    }
}
