//! The cells of a grid on the CPU, in double precision.

use super::pace::Pace;
use super::{Store, store_batch, store_in};
use crate::{Compiled, Runner};
use std::cell::OnceCell;
use talweg_core::error::Result;
use talweg_core::kernel::{Grid, Program, Tables};

/// The instructions from which compiling a kernel for the CPU repays its few milliseconds.
const WORK_FOR_COMPILING: usize = 1 << 24;

enum Engine<'a> {
    Kernel {
        program: Box<Program>,
        tables: Tables,
        /// Asked of the host when there is first enough to do.
        compiled: OnceCell<Option<Box<dyn Compiled>>>,
    },
    /// Gives one cell's outputs.
    Function(Box<dyn Fn(u32) -> Vec<f64> + 'a>),
}

pub(crate) struct CpuKernel<'a> {
    runner: &'a Runner<'a>,
    engine: Engine<'a>,
    pub(super) pace: Pace,
}

impl<'a> CpuKernel<'a> {
    pub(super) fn new(runner: &'a Runner<'a>, program: Program, tables: Tables) -> Self {
        let pace = Pace::on_cpu(program.size() * (tables.steps + 1));
        let engine = Engine::Kernel { program: Box::new(program), tables, compiled: OnceCell::new() };
        Self { runner, engine, pace }
    }

    pub(super) fn from_function(runner: &'a Runner<'a>, outputs: impl Fn(u32) -> Vec<f64> + 'a) -> Self {
        Self { runner, engine: Engine::Function(Box::new(outputs)), pace: Pace::from_one() }
    }

    /// The outputs of every cell, without any code for a GPU.
    pub async fn run_grid(runner: &'a Runner<'a>, program: Program, grid: &Grid) -> Result<Vec<f64>> {
        let tables = program.tables(grid);
        let cells = Vec::from_iter(0..grid.cells() as u32);
        let mut all = Vec::new();
        Self::new(runner, program, tables).run(&cells, &mut store_in(&mut all, cells.len())).await?;
        Ok(all)
    }

    pub(super) async fn run(&mut self, mut cells: &[u32], store: &mut Store<'_>) -> Result<()> {
        while !cells.is_empty() {
            self.runner.checkpoint().await?;
            self.compile_if_worthwhile(cells.len());

            let (batch, rest) = cells.split_at(self.pace.cells.min(cells.len()));
            let started = self.runner.host.now();
            store_batch(batch, &self.run_batch(batch).await, store);
            self.pace.learn(batch.len(), self.runner.host.now() - started);
            cells = rest;
        }
        Ok(())
    }

    fn compile_if_worthwhile(&self, cells: usize) {
        if let Engine::Kernel { program, tables, compiled } = &self.engine
            && cells.saturating_mul(program.size() * (tables.steps + 1)) >= WORK_FOR_COMPILING
        {
            compiled.get_or_init(|| self.runner.host.compile(program, tables));
        }
    }

    async fn run_batch(&self, cells: &[u32]) -> Vec<f64> {
        match &self.engine {
            Engine::Kernel { program, tables, compiled } => match compiled.get() {
                Some(Some(compiled)) => compiled.run(cells).await,
                _ => program.run_on_cpu(tables, cells),
            },
            Engine::Function(outputs) => cells.iter().flat_map(|&cell| outputs(cell)).collect(),
        }
    }
}
