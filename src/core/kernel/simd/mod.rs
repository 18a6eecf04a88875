//! Interprets a lowered program on the widest vectors that this processor has.
//!
//! An interpreter that stores every value is bound by its stores. This one keeps an accumulator of several vectors in
//! registers, and stores only the values that are used twice. Every width gives the same bits.

mod adaptive;
mod assemble;
mod block;
mod instruction;
mod lanes;
mod machine;
mod schedule;
#[cfg(test)]
mod tests;

use super::lowered::Lowered;
use super::{Precision, Program, Tables};
use assemble::{Code, assemble};
use block::run_blocks;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use lanes::VECTORS;

/// A program that is ready to run. Threads may share it.
pub struct SimdKernel {
    code: Code,
    precision: Precision,
    strides: [usize; 4],
    outputs: usize,
    level: Level,
}

impl SimdKernel {
    pub fn new(program: &Program, precision: Precision) -> Self {
        let lowered = Lowered::of(program, precision);
        let outputs = lowered.outputs.len();
        let strides = lowered.strides;
        Self { code: assemble(&lowered), precision, strides, outputs, level: Level::new() }
    }

    /// The cells that run together. Fewer take as long.
    pub fn lanes(&self) -> usize {
        let singles = dispatch!(self.level, simd => singles_in_vector(simd));
        2 * VECTORS * singles * 32 / self.precision.bits() as usize
    }

    /// Writes the outputs of each of `cells` to `results`, one cell after another.
    pub fn run(&self, tables: &Tables, cells: &[u32], results: &mut [f64]) {
        dispatch!(self.level, simd => self.run_with(simd, tables, cells, results));
    }

    fn run_with<S: Simd>(&self, simd: S, tables: &Tables, cells: &[u32], results: &mut [f64]) {
        match self.precision {
            Precision::Single => run_blocks::<S, S::f32s>(simd, self, tables, cells, results),
            Precision::Double => run_blocks::<S, S::f64s>(simd, self, tables, cells, results),
        }
    }
}

fn singles_in_vector<S: Simd>(_: S) -> usize {
    S::f32s::LEN
}
