//! The cells of a grid on the GPU where that pays, and on the CPU otherwise.

use super::gpu::GpuKernel;
use super::pace::Pace;
use super::{CpuKernel, Preference, Store, TOO_SMALL, after_failure, on_cpu, store_in};
use crate::Runner;
use std::borrow::Cow;
use std::sync::Arc;
use talweg_core::device::{Device, fits_in_shader};
use talweg_core::error::Result;
use talweg_core::kernel::{Grid, Program, Tables};
use talweg_core::optim::{Ensemble, Reason, output};
use talweg_core::report::{Backend, Usage};

/// The instructions from which `auto` takes a GPU: about 50 ms on the CPU, in which a shader can compile and answer.
const WORK_FOR_GPU: usize = 1 << 29;
/// A GPU's lane is about a hundred times slower than a CPU, so it needs many cells to win.
const CELLS_FOR_GPU: usize = 512;
/// Neighbouring cells closer than this, relative to their size, blur together in single precision.
const FINEST_SINGLE_SPACING: f64 = 2e-6;

/// A field has no steps: the CPU has it before a shader would have compiled.
fn repays_gpu(program: &Program, grid: &Grid) -> bool {
    let work = grid.cells().saturating_mul(grid.steps).saturating_mul(program.size());
    grid.cells() >= CELLS_FOR_GPU && work >= WORK_FOR_GPU
}

fn is_too_fine(axis: &[f64]) -> bool {
    let spacing = (axis[axis.len() - 1] - axis[0]).abs() / axis.len() as f64;
    let size = axis[0].abs().max(axis[axis.len() - 1].abs());
    spacing > 0.0 && (spacing < FINEST_SINGLE_SPACING * size || !(1e-15..1e15).contains(&size))
}

/// The GPU to use, or the reason for the CPU. This goes by size and kind of adapter, never by a timing.
async fn choose_gpu(
    runner: &Runner<'_>,
    program: &Program,
    tables: &Tables,
    grid: &Grid,
    compares_losses: bool,
) -> Result<Arc<dyn Device>, String> {
    let is_auto = runner.preference() == Preference::Auto;
    if !fits_in_shader(program, tables) {
        return Err("the formula or the run is too large for a shader".into());
    } else if is_auto && (is_too_fine(&grid.columns) || is_too_fine(&grid.rows)) {
        return Err("this view needs double precision".into());
    }
    let gpu = runner.device().await?;
    if is_auto && compares_losses { Err("comparing losses needs double precision".into()) } else { Ok(gpu) }
}

/// Where the work will run, and its kernel if that is on the GPU.
async fn load_on_gpu(
    runner: &Runner<'_>,
    task: &'static str,
    program: &Program,
    tables: &Tables,
    grid: &Grid,
    compares_losses: bool,
) -> Result<(Usage, Option<GpuKernel>)> {
    let is_small = runner.preference() == Preference::Auto && !repays_gpu(program, grid);
    if runner.preference() == Preference::Cpu || is_small {
        return Ok((on_cpu(runner, task, TOO_SMALL), None));
    }
    let gpu = match choose_gpu(runner, program, tables, grid, compares_losses).await {
        Ok(gpu) => gpu,
        Err(reason) => return Ok((on_cpu(runner, task, &reason), None)),
    };
    let usage = Usage { task, backend: Backend::Gpu, detail: gpu.name(), surprising: false };
    match GpuKernel::load(gpu, program, tables, grid).await {
        Ok(kernel) => Ok((usage, Some(kernel))),
        Err(failure) => Ok((after_failure(runner, task, &failure)?, None)),
    }
}

/// Whether a run may have overflowed, or underflowed into a logarithm or a divisor, where `f64` would not have.
fn is_beyond_single_precision(cell: &[f64]) -> bool {
    let reason = Reason::from_code(cell[output::STOP]);
    let loss = cell[output::LOSS];
    reason == Reason::Undefined || !loss.is_finite() || (reason == Reason::Budget && loss.abs() > 1e15)
}

/// Computes the cells of one grid.
pub struct GridKernel<'a> {
    runner: &'a Runner<'a>,
    grid: &'a Grid,
    cpu: CpuKernel<'a>,
    gpu: Option<GpuKernel>,
    /// Tells from a cell's outputs on the GPU whether the CPU must compute it again.
    pub(crate) needs_double_precision: fn(&[f64]) -> bool,
    /// Where the cells run. It changes if the GPU fails.
    pub usage: Usage,
}

impl<'a> GridKernel<'a> {
    pub async fn new(runner: &'a Runner<'a>, task: &'static str, program: Program, grid: &'a Grid) -> Result<Self> {
        Self::for_kernel(runner, task, program, grid, false).await
    }

    async fn for_kernel(
        runner: &'a Runner<'a>,
        task: &'static str,
        program: Program,
        grid: &'a Grid,
        compares_losses: bool,
    ) -> Result<Self> {
        let tables = program.tables(grid);
        let (usage, gpu) = load_on_gpu(runner, task, &program, &tables, grid, compares_losses).await?;
        let mut cpu = CpuKernel::new(runner, program, tables);
        if gpu.is_some() {
            cpu.pace = Pace::from_one();
        }
        Ok(Self { runner, grid, cpu, gpu, needs_double_precision: |_| false, usage })
    }

    pub async fn for_ensemble(
        runner: &'a Runner<'a>,
        task: &'static str,
        ensemble: &'a Ensemble<'a>,
        grid: &'a Grid,
    ) -> Result<Self> {
        let Some(program) = ensemble.program() else {
            let usage = on_cpu(runner, task, &format!("this run of {} has no kernel", ensemble.optimizer.method.title));
            let cpu = CpuKernel::from_function(runner, |cell| ensemble.run_cell(grid.values_at(cell as usize)));
            return Ok(Self { runner, grid, cpu, gpu: None, needs_double_precision: |_| false, usage });
        };
        let mut kernel = Self::for_kernel(runner, task, program, grid, ensemble.optimizer.compares_losses()).await?;
        if runner.preference() == Preference::Auto {
            kernel.needs_double_precision = is_beyond_single_precision;
        }
        Ok(kernel)
    }

    /// Hands the outputs of `cells` to `store`, each once, in no particular order.
    pub async fn run(&mut self, cells: &[u32], store: &mut Store<'_>) -> Result<()> {
        let needs_double_precision = self.needs_double_precision;
        let mut imprecise = Vec::new();
        let mut store_if_precise = |cell, outputs: &[f64]| {
            if needs_double_precision(outputs) { imprecise.push(cell) } else { store(cell, outputs) }
        };
        let left_over = self.run_on_gpu(cells, &mut store_if_precise).await?;

        self.cpu.run(&left_over, store).await?;
        self.cpu.run(&imprecise, store).await
    }

    /// Returns the cells that are left for the CPU, because there is no GPU or it failed.
    async fn run_on_gpu<'c>(&mut self, cells: &'c [u32], store: &mut Store<'_>) -> Result<Cow<'c, [u32]>> {
        let Some(gpu) = &mut self.gpu else { return Ok(cells.into()) };
        let Some((failure, left_over)) = gpu.run(self.runner, cells, store).await? else { return Ok(Cow::default()) };
        self.usage = after_failure(self.runner, self.usage.task, &failure)?;
        self.gpu = None;
        Ok(left_over.into())
    }

    /// The outputs of every cell.
    pub async fn run_all(&mut self) -> Result<Vec<f64>> {
        let cells = Vec::from_iter(0..self.grid.cells() as u32);
        let mut all = Vec::new();
        self.run(&cells, &mut store_in(&mut all, cells.len())).await?;
        Ok(all)
    }
}
