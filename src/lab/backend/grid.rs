//! The cells of a grid on the GPU where that pays, and on the CPU otherwise.

use super::cpu::{CpuKernel, Source};
use super::gpu::GpuKernel;
use super::pace::Pace;
use super::precision::{Objection, PrecisionUsed, is_beyond_single_precision};
use super::{ASKED, Preference, SOFTWARE_IS_SLOWER, Store, TOO_SMALL, after_failure, on_cpu, place_outputs};
use crate::Runner;
use std::borrow::Cow;
use std::sync::Arc;
use talweg_core::device::{Device, fits_in_shader};
use talweg_core::error::Result;
use talweg_core::kernel::{Grid, Precision, Program, Tables};
use talweg_core::optim::Ensemble;
use talweg_core::report::{Backend, Usage};

const IS_WASM: bool = cfg!(target_arch = "wasm32");
/// The instructions from which `auto` takes a GPU: about 50 ms on the CPU, in which a shader can compile and answer.
/// Outside wasm, the CPU has wider vectors.
const WORK_FOR_GPU: u64 = if IS_WASM { 1 << 29 } else { 1 << 32 };
/// A GPU's lane is about a hundred times slower than a CPU, so it needs many cells to win.
const CELLS_FOR_GPU: usize = 512;

/// A field has no steps: the CPU has it before a shader would have compiled.
fn repays_gpu(program: &Program, grid: &Grid) -> bool {
    let work = (grid.cells() as u64 * grid.steps as u64).saturating_mul(program.size() as u64);
    grid.cells() >= CELLS_FOR_GPU && work >= WORK_FOR_GPU
}

/// The GPU to use, or the reason for the CPU. This goes by size and kind of adapter, never by a timing.
async fn choose_gpu(
    runner: &Runner<'_>,
    program: &Program,
    tables: &Tables,
    objection: Option<Objection>,
) -> Result<Arc<dyn Device>, String> {
    let is_auto = runner.preference() == Preference::Auto;
    if !fits_in_shader(program, tables) {
        return Err("the formula or the run is too large for a shader".into());
    } else if let Some(objection) = objection.filter(|_| is_auto) {
        return Err(objection.reason().into());
    }
    let gpu = runner.device().await?;
    // A software adapter keeps up with wasm, but not with native code.
    if is_auto && gpu.is_software() && !IS_WASM { Err(SOFTWARE_IS_SLOWER.into()) } else { Ok(gpu) }
}

/// Where the work will run, and its kernel if that is on the GPU.
async fn load_on_gpu(
    runner: &Runner<'_>,
    task: &'static str,
    program: &Program,
    tables: &Tables,
    grid: &Grid,
    objection: Option<Objection>,
) -> Result<(Usage, Option<GpuKernel>)> {
    let is_small = runner.preference() == Preference::Auto && !repays_gpu(program, grid);
    if runner.preference() == Preference::Cpu || is_small {
        return Ok((on_cpu(runner, task, TOO_SMALL), None));
    }
    let gpu = match choose_gpu(runner, program, tables, objection).await {
        Ok(gpu) => gpu,
        Err(reason) => return Ok((on_cpu(runner, task, &reason), None)),
    };
    let usage = Usage { task, backend: Backend::Gpu, detail: gpu.name(), surprising: false };
    match GpuKernel::load(gpu, program, tables, grid).await {
        Ok(kernel) => Ok((usage, Some(kernel))),
        Err(failure) => Ok((after_failure(runner, task, &failure)?, None)),
    }
}

fn no_kernel(ensemble: &Ensemble) -> String {
    format!("this run of {} has no kernel", ensemble.optimizer.method.title)
}

/// Hands `store` the cells that do not need double precision, and adds the others to `imprecise`.
fn sift(cells: &[u32], outputs: &[f64], is_imprecise: fn(&[f64]) -> bool, store: &mut Store, imprecise: &mut Vec<u32>) {
    let width = outputs.len() / cells.len().max(1);
    let mut start = 0;
    while start < cells.len() {
        let rest = &outputs[start * width..];
        let count = rest.chunks_exact(width).position(is_imprecise).unwrap_or(cells.len() - start);
        if count > 0 {
            store(&cells[start..][..count], &rest[..count * width]);
        }
        imprecise.extend(cells.get(start + count));
        start += count + 1;
    }
}

/// Computes the cells of one grid.
pub struct GridKernel<'a> {
    runner: &'a Runner<'a>,
    grid: &'a Grid,
    gpu: Option<GpuKernel>,
    /// It takes the GPU's place, if there is one.
    single: Option<CpuKernel<'a>>,
    double: CpuKernel<'a>,
    /// Tells from a cell's outputs in single precision whether it must be computed again.
    pub(crate) needs_double_precision: fn(&[f64]) -> bool,
    /// Where the cells run. It changes if the GPU fails.
    pub usage: Usage,
}

impl<'a> GridKernel<'a> {
    /// In single precision on the GPU, or in double on the CPU.
    pub async fn new(runner: &'a Runner<'a>, task: &'static str, program: Program, grid: &'a Grid) -> Result<Self> {
        Self::for_source(runner, task, Source::new(program, grid), grid, Objection::of_grid(grid)).await
    }

    fn in_double(runner: &'a Runner<'a>, grid: &'a Grid, double: CpuKernel<'a>, usage: Usage) -> Self {
        Self { runner, grid, gpu: None, single: None, double, needs_double_precision: |_| false, usage }
    }

    async fn for_source(
        runner: &'a Runner<'a>,
        task: &'static str,
        source: Source,
        grid: &'a Grid,
        objection: Option<Objection>,
    ) -> Result<Self> {
        let (usage, gpu) = load_on_gpu(runner, task, &source.program, &source.tables, grid, objection).await?;
        let mut double = CpuKernel::double(runner, source);
        if gpu.is_some() {
            double.pace = Pace::from_one();
        }
        Ok(Self { gpu, ..Self::in_double(runner, grid, double, usage) })
    }

    fn without_kernel(runner: &'a Runner<'a>, task: &'static str, ensemble: &'a Ensemble<'a>, grid: &'a Grid) -> Self {
        let usage = on_cpu(runner, task, &no_kernel(ensemble));
        Self::in_double(runner, grid, CpuKernel::without_kernel(runner, ensemble, grid), usage)
    }

    fn repeating_overflows(mut self) -> Self {
        if self.runner.preference() != Preference::Gpu {
            self.needs_double_precision = is_beyond_single_precision;
        }
        self
    }

    /// In single precision on the GPU, or in double on the CPU.
    pub async fn for_ensemble(
        runner: &'a Runner<'a>,
        task: &'static str,
        ensemble: &'a Ensemble<'a>,
        grid: &'a Grid,
    ) -> Result<Self> {
        let Some(program) = ensemble.program() else { return Ok(Self::without_kernel(runner, task, ensemble, grid)) };
        let objection = Objection::of_ensemble(ensemble, grid);
        Ok(Self::for_source(runner, task, Source::new(program, grid), grid, objection).await?.repeating_overflows())
    }

    /// In the `wanted` precision, or else in the one that suits the work. The CPU has both.
    pub async fn with_precision(
        runner: &'a Runner<'a>,
        task: &'static str,
        ensemble: &'a Ensemble<'a>,
        grid: &'a Grid,
        wanted: Option<Precision>,
    ) -> Result<(Self, PrecisionUsed)> {
        let Some(program) = ensemble.program() else {
            let used = PrecisionUsed::denied(wanted, &no_kernel(ensemble));
            return Ok((Self::without_kernel(runner, task, ensemble, grid), used));
        };
        let source = Source::new(program, grid);
        if wanted == Some(Precision::Double) {
            let usage = on_cpu(runner, task, "the spec asks for double precision");
            let kernel = Self::in_double(runner, grid, CpuKernel::double(runner, source), usage);
            return Ok((kernel, PrecisionUsed::new(Precision::Double, ASKED)));
        }

        let objection = Objection::of_ensemble(ensemble, grid);
        let heeded = objection.filter(|_| wanted.is_none());
        let mut kernel = Self::for_source(runner, task, source.clone(), grid, heeded).await?.repeating_overflows();
        let mut used = PrecisionUsed::choose(wanted, runner.preference(), kernel.usage.backend, objection, grid);
        if used.precision == Precision::Single && kernel.gpu.is_none() {
            kernel.single = CpuKernel::single(runner, &source);
            if kernel.single.is_some() {
                kernel.usage.detail += &format!(". It used single precision, because {}", used.reason);
            } else {
                used = PrecisionUsed::denied(wanted, "its kernel cannot be compiled");
            }
        }
        Ok((kernel, used))
    }

    /// Hands the outputs of `cells` to `store`, each once, in no particular order.
    pub async fn run(&mut self, cells: &[u32], store: &mut Store<'_>) -> Result<()> {
        let is_imprecise = self.needs_double_precision;
        let mut imprecise = Vec::new();
        let mut store_if_precise =
            |cells: &[u32], outputs: &[f64]| sift(cells, outputs, is_imprecise, store, &mut imprecise);
        if let Some(single) = &mut self.single {
            single.run(cells, &mut store_if_precise).await?;
        } else {
            let left_over = self.run_on_gpu(cells, &mut store_if_precise).await?;
            self.double.run(&left_over, store).await?;
        }
        self.double.run(&imprecise, store).await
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
        let mut store = |some: &[u32], outputs: &[f64]| {
            all.resize(outputs.len() / some.len() * cells.len(), 0.0);
            place_outputs(&mut all, some, outputs);
        };
        self.run(&cells, &mut store).await?;
        Ok(all)
    }
}
