//! Chooses between GPU and CPU, and feeds either with batches short enough to be cancelled.

use crate::pace::Pace;
use crate::{Compiled, Runner};
use std::cell::OnceCell;
use std::sync::Arc;
use talweg_core::device::{Device, LoadedKernel, fits_in_shader};
use talweg_core::error::{Error, Result};
use talweg_core::kernel::{Grid, Program, Tables};
use talweg_core::optim::{Ensemble, Reason, output};
use talweg_core::report::{Backend, Usage};
use talweg_core::spec::{Choice, Param, Reader};

/// The work, in cells times steps, from which `auto` takes a GPU; a software one has more overhead to repay.
/// A field has no steps: the CPU has it before a shader would have compiled.
const WORK_FOR_HARDWARE: usize = 1 << 14;
const WORK_FOR_SOFTWARE: usize = 1 << 16;
pub const TOO_SMALL: &str = "the work is too small to repay a GPU";
/// Neighbouring cells closer than this, relative to their size, blur together in single precision.
const FINEST_SINGLE_SPACING: f64 = 2e-6;
/// The instructions from which compiling a kernel for the CPU repays its few milliseconds.
const WORK_FOR_COMPILING: usize = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preference {
    Auto,
    Cpu,
    Gpu,
}

impl Preference {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let param = Param::new(
            "backend",
            "Compute on",
            "Automatic sends wide work to the GPU and keeps paths exact on the CPU.",
        );
        let options = Choice::list(&[("auto", "Automatic"), ("cpu", "CPU"), ("gpu", "GPU")]);
        Ok(match reader.choice(param, options, "auto")?.as_str() {
            "cpu" => Self::Cpu,
            "gpu" => Self::Gpu,
            _ => Self::Auto,
        })
    }
}

/// Work that ran on the CPU for `reason`.
pub fn on_cpu(runner: &Runner, task: &'static str, reason: &str) -> Usage {
    let detail = if runner.preference() == Preference::Cpu { "the spec asks for it" } else { reason };
    Usage { task, backend: Backend::Cpu, detail: detail.into(), surprising: runner.preference() == Preference::Gpu }
}

/// The CPU takes over from a GPU that has failed, unless the spec insists.
pub fn after_failure(runner: &Runner, task: &'static str, failure: &str) -> Result<Usage> {
    if runner.preference() == Preference::Gpu {
        return Err(Error::Gpu(format!(
            "The spec asks for the GPU, but {failure}. Run it again, or set backend to auto."
        )));
    }
    Ok(Usage { surprising: true, ..on_cpu(runner, task, failure) })
}

fn work(grid: &Grid) -> usize {
    grid.cells().saturating_mul(grid.steps)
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
    if is_auto && gpu.is_software() && work(grid) < WORK_FOR_SOFTWARE {
        Err(TOO_SMALL.into())
    } else if is_auto && compares_losses {
        Err("comparing losses needs double precision".into())
    } else {
        Ok(gpu)
    }
}

/// Whether a run may have overflowed, or underflowed into a logarithm or a divisor, where `f64` would not have.
fn is_beyond_single_precision(cell: &[f64]) -> bool {
    let reason = Reason::from_code(cell[output::STOP]);
    let loss = cell[output::LOSS];
    reason == Reason::Undefined || !loss.is_finite() || (reason == Reason::Budget && loss.abs() > 1e15)
}

enum Engine<'a> {
    Kernel(Box<Program>, Tables),
    /// One scalar loop per cell.
    Walks(&'a Ensemble<'a>),
}

/// Computes the cells of one grid.
pub struct GridKernel<'a> {
    runner: &'a Runner<'a>,
    grid: &'a Grid,
    engine: Engine<'a>,
    launcher: Option<Box<dyn LoadedKernel>>,
    /// Asked of the host when the CPU first has enough to do.
    compiled: OnceCell<Option<Box<dyn Compiled>>>,
    pace: Pace,
    /// Tells from a cell's outputs on the GPU whether the CPU must compute it again.
    pub doubt: Option<fn(&[f64]) -> bool>,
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
        let (usage, launcher) = match runner.preference() {
            Preference::Cpu => (on_cpu(runner, task, ""), None),
            Preference::Auto if work(grid) < WORK_FOR_HARDWARE => (on_cpu(runner, task, TOO_SMALL), None),
            _ => Self::try_gpu(runner, task, &program, &tables, grid, compares_losses).await?,
        };
        let pace = Pace::new(program.size() * (grid.steps + 1), launcher.is_some());
        Ok(Self {
            runner,
            grid,
            engine: Engine::Kernel(Box::new(program), tables),
            launcher,
            compiled: OnceCell::new(),
            pace,
            doubt: None,
            usage,
        })
    }

    pub async fn for_ensemble(
        runner: &'a Runner<'a>,
        task: &'static str,
        ensemble: &'a Ensemble<'a>,
        grid: &'a Grid,
    ) -> Result<Self> {
        let Some(program) = ensemble.program() else {
            let usage = on_cpu(runner, task, &format!("this run of {} has no kernel", ensemble.optimizer.method.title));
            return Ok(Self {
                runner,
                grid,
                engine: Engine::Walks(ensemble),
                launcher: None,
                compiled: OnceCell::new(),
                pace: Pace::from_one(),
                doubt: None,
                usage,
            });
        };
        let mut kernel = Self::for_kernel(runner, task, program, grid, ensemble.optimizer.compares_losses()).await?;
        if runner.preference() == Preference::Auto {
            kernel.doubt = Some(is_beyond_single_precision);
        }
        Ok(kernel)
    }

    async fn try_gpu(
        runner: &Runner<'_>,
        task: &'static str,
        program: &Program,
        tables: &Tables,
        grid: &Grid,
        compares_losses: bool,
    ) -> Result<(Usage, Option<Box<dyn LoadedKernel>>)> {
        let gpu = match choose_gpu(runner, program, tables, grid, compares_losses).await {
            Ok(gpu) => gpu,
            Err(reason) => return Ok((on_cpu(runner, task, &reason), None)),
        };
        let usage = Usage { task, backend: Backend::Gpu, detail: gpu.name(), surprising: false };
        match gpu.load(program, tables, grid.cells()).await {
            Ok(launcher) => Ok((usage, Some(launcher))),
            Err(failure) => Ok((after_failure(runner, task, &failure)?, None)),
        }
    }

    /// `None` if the GPU failed, after which the CPU takes over.
    async fn run_batch(&mut self, cells: &[u32]) -> Result<Option<Vec<f64>>> {
        let Some(launcher) = &self.launcher else {
            return Ok(Some(self.run_exactly(cells).await));
        };
        let outcome = launcher.run(cells).await;
        if let Err(failure) = &outcome {
            self.usage = after_failure(self.runner, self.usage.task, failure)?;
            (self.launcher, self.pace) = (None, Pace::from_one());
        }
        Ok(outcome.ok())
    }

    /// Hands the outputs of `cells` to `store`, each once, in no particular order.
    pub async fn run(&mut self, cells: &[u32], store: &mut dyn FnMut(u32, &[f64])) -> Result<()> {
        let doubt = self.doubt.filter(|_| self.launcher.is_some());
        let mut doubtful = Vec::new();
        let mut sort = |cell, outputs: &[f64]| {
            if doubt.is_some_and(|doubt| doubt(outputs)) { doubtful.push(cell) } else { store(cell, outputs) }
        };
        self.run_batches(cells, &mut sort).await?;
        let on_gpu = (self.launcher.take(), std::mem::replace(&mut self.pace, Pace::from_one()));
        let outcome = self.run_batches(&doubtful, store).await;
        (self.launcher, self.pace) = on_gpu;
        outcome
    }

    /// If the GPU fails, the CPU finishes.
    async fn run_batches(&mut self, mut cells: &[u32], store: &mut dyn FnMut(u32, &[f64])) -> Result<()> {
        while !cells.is_empty() {
            self.runner.checkpoint().await?;
            if let (Engine::Kernel(program, tables), None) = (&self.engine, &self.launcher)
                && cells.len().saturating_mul(program.size() * (tables.steps + 1)) >= WORK_FOR_COMPILING
            {
                self.compiled.get_or_init(|| self.runner.host.compile(program, tables));
            }
            let capacity = self.launcher.as_ref().map_or(usize::MAX, |launcher| launcher.capacity());
            let (batch, rest) = cells.split_at(self.pace.cells.min(capacity).min(cells.len()));
            let started = self.runner.host.now();
            let Some(outputs) = self.run_batch(batch).await? else { continue };
            batch
                .iter()
                .zip(outputs.chunks(outputs.len() / batch.len()))
                .for_each(|(&cell, outputs)| store(cell, outputs));
            self.pace.learn(batch.len(), self.runner.host.now() - started);
            cells = rest;
        }
        Ok(())
    }

    /// The outputs of every cell.
    pub async fn run_all(&mut self) -> Result<Vec<f64>> {
        let count = self.grid.cells();
        let mut all = Vec::new();
        let mut store = |cell: u32, outputs: &[f64]| {
            all.resize(count * outputs.len(), 0.0);
            all[cell as usize * outputs.len()..][..outputs.len()].copy_from_slice(outputs);
        };
        self.run(&(0..count as u32).collect::<Vec<_>>(), &mut store).await?;
        Ok(all)
    }

    /// The outputs of `cells` in double precision, whichever backend was chosen.
    async fn run_exactly(&self, cells: &[u32]) -> Vec<f64> {
        if let Some(Some(compiled)) = self.compiled.get() {
            return compiled.run(cells).await;
        }
        match &self.engine {
            Engine::Kernel(program, tables) => program.run_on_cpu(tables, cells),
            Engine::Walks(ensemble) => {
                cells.iter().flat_map(|&cell| ensemble.walk(self.grid.values_at(cell as usize))).collect()
            }
        }
    }
}
