//! The cells of a grid on the CPU, in batches.

use super::Store;
use super::pace::Pace;
#[cfg(not(target_arch = "wasm32"))]
use super::threads::{ThreadedKernel, share};
use crate::{Compiled, Host, Runner};
use std::rc::Rc;
use talweg_core::error::Result;
use talweg_core::kernel::{Grid, Precision, Program, Tables};
use talweg_core::optim::Ensemble;

/// The instructions from which compiling a kernel to wasm repays its few milliseconds.
const WORK_FOR_COMPILING: usize = 1 << 24;
/// The instructions between two checkpoints of the plain interpreter.
const WORK_IN_SLICE: usize = 1 << 22;

/// The outputs of every cell from the plain interpreter, without any code for a faster way.
pub(crate) async fn interpret_grid(runner: &Runner<'_>, program: Program, grid: &Grid) -> Result<Vec<f64>> {
    let tables = program.tables(grid);
    let cells = Vec::from_iter(0..grid.cells() as u32);
    let mut all = Vec::new();
    for cells in cells.chunks(WORK_IN_SLICE.div_ceil(program.size() * (grid.steps + 1)).max(64)) {
        runner.checkpoint().await?;
        all.extend_from_slice(&program.run_on_cpu(&tables, cells));
    }
    Ok(all)
}

/// A program with its tables.
#[derive(Clone)]
pub(super) struct Source {
    pub program: Rc<Program>,
    pub tables: Rc<Tables>,
}

impl Source {
    pub fn new(program: Program, grid: &Grid) -> Self {
        Self { tables: Rc::new(program.tables(grid)), program: Rc::new(program) }
    }

    fn work_per_cell(&self) -> usize {
        self.program.size() * (self.tables.steps + 1)
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn compile(&self, host: &dyn Host, precision: Precision) -> Option<Box<dyn Compiled>> {
        Some(Box::new(ThreadedKernel::new(&self.program, Rc::clone(&self.tables), precision, host.threads())))
    }

    #[cfg(target_arch = "wasm32")]
    fn compile(&self, host: &dyn Host, precision: Precision) -> Option<Box<dyn Compiled>> {
        host.compile(&self.program, &self.tables, precision)
    }
}

enum Engine<'a> {
    /// In double precision, until there is enough to do for compiling.
    Interpreter {
        source: Source,
        may_compile: bool,
    },
    Compiled(Box<dyn Compiled>),
    /// The scalar loop, for an optimizer that has no kernel.
    Runs(&'a Ensemble<'a>, &'a Grid),
}

pub(super) struct CpuKernel<'a> {
    runner: &'a Runner<'a>,
    engine: Engine<'a>,
    pub pace: Pace,
}

impl<'a> CpuKernel<'a> {
    pub fn double(runner: &'a Runner<'a>, source: Source) -> Self {
        let pace = Pace::on_cpu(source.work_per_cell() / runner.host.threads().max(1));
        Self { runner, engine: Engine::Interpreter { source, may_compile: true }, pace }
    }

    /// `None` if the host cannot compile it.
    pub fn single(runner: &'a Runner<'a>, source: &Source) -> Option<Self> {
        let engine = Engine::Compiled(source.compile(runner.host, Precision::Single)?);
        Some(Self { engine, ..Self::double(runner, source.clone()) })
    }

    pub fn without_kernel(runner: &'a Runner<'a>, ensemble: &'a Ensemble<'a>, grid: &'a Grid) -> Self {
        Self { runner, engine: Engine::Runs(ensemble, grid), pace: Pace::from_one() }
    }

    pub async fn run(&mut self, mut cells: &[u32], store: &mut Store<'_>) -> Result<()> {
        self.compile_if_worthwhile(cells.len());
        let lanes = match &self.engine {
            Engine::Compiled(compiled) => compiled.lanes(),
            _ => self.runner.host.threads().max(1),
        };
        while !cells.is_empty() {
            self.runner.checkpoint().await?;
            let (batch, rest) = cells.split_at(self.pace.cells.next_multiple_of(lanes).min(cells.len()));
            let started = self.runner.host.now();
            store(batch, &self.run_batch(batch).await);
            self.pace.learn(batch.len(), self.runner.host.now() - started);
            cells = rest;
        }
        Ok(())
    }

    fn compile_if_worthwhile(&mut self, cells: usize) {
        let Engine::Interpreter { source, may_compile: may_compile @ true } = &mut self.engine else { return };
        // Natively it takes next to no time.
        let least_work = if cfg!(target_arch = "wasm32") { WORK_FOR_COMPILING } else { 1 };
        if cells.saturating_mul(source.work_per_cell()) >= least_work {
            *may_compile = false;
            if let Some(compiled) = source.compile(self.runner.host, Precision::Double) {
                self.engine = Engine::Compiled(compiled);
            }
        }
    }

    async fn run_batch(&self, cells: &[u32]) -> Vec<f64> {
        match self.engine {
            Engine::Interpreter { ref source, .. } => source.program.run_on_cpu(&source.tables, cells),
            Engine::Compiled(ref compiled) => compiled.run(cells).await,
            Engine::Runs(ensemble, grid) => self.run_scalar_loops(ensemble, grid, cells),
        }
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn run_scalar_loops(&self, ensemble: &Ensemble, grid: &Grid, cells: &[u32]) -> Vec<f64> {
        share(cells, ensemble.width(), 1, self.runner.host.threads(), &|cells, results| {
            for (&cell, results) in cells.iter().zip(results.chunks_mut(ensemble.width())) {
                results.copy_from_slice(&ensemble.run_cell(grid.values_at(cell as usize)));
            }
        })
    }

    #[cfg(target_arch = "wasm32")]
    fn run_scalar_loops(&self, ensemble: &Ensemble, grid: &Grid, cells: &[u32]) -> Vec<f64> {
        cells.iter().flat_map(|&cell| ensemble.run_cell(grid.values_at(cell as usize))).collect()
    }
}
