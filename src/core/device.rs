//! A GPU as the labs see it. `talweg-gpu` implements these traits, so only a program that asks for it links wgpu.

use crate::executor::{Job, Task};
use crate::kernel::{Program, Tables};
use std::ops::Range;
use std::sync::Arc;

/// Half of the default limit on one binding, in numbers.
pub const MAX_BINDING: usize = 1 << 24;
/// In instructions. Beyond this a shader takes seconds to compile.
pub const MAX_INSTRUCTIONS: usize = 4000;
/// Lavapipe silently ends a loop after 65,535 passes.
pub const MAX_GPU_STEPS: usize = 50_000;
/// In one invocation of a job's kernel.
pub const MAX_LOOP_PASSES: usize = 60_000;
/// In one dispatch.
pub const MAX_WORKGROUPS: usize = 65_535;
/// In one submission.
pub const MAX_DISPATCHES: usize = 1024;

/// An error completes the sentence "The CPU computed it, because …".
pub type GpuResult<T> = Result<T, String>;

pub trait DeviceProvider: Send + Sync {
    fn device(&self) -> Task<'_, GpuResult<Arc<dyn Device>>>;
}

/// The provider of a program that is built without a GPU backend.
pub struct NoDevice;

impl DeviceProvider for NoDevice {
    fn device(&self) -> Task<'_, GpuResult<Arc<dyn Device>>> {
        Box::pin(async { Err("this module has no GPU backend".into()) })
    }
}

pub trait Device: Send + Sync {
    fn name(&self) -> String;

    /// Whether the adapter runs on the CPU, as lavapipe and SwiftShader do.
    fn is_software(&self) -> bool;

    /// The job's final state.
    fn run_job<'a>(&'a self, job: &'a Job) -> Task<'a, GpuResult<Vec<f64>>>;

    /// Compiles a traced kernel and uploads its tables, for a grid of so many `cells`.
    fn load<'a>(
        self: Arc<Self>,
        program: &'a Program,
        tables: &'a Tables,
        cells: usize,
    ) -> Task<'a, GpuResult<Box<dyn LoadedKernel>>>;
}

/// Some workgroups of one of a job's kernels, in one round.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dispatch {
    pub kernel: usize,
    pub round: usize,
    pub workgroups: Range<usize>,
}

/// A compiled kernel with its tables on the GPU.
pub trait LoadedKernel {
    /// The most cells that one call of [`run`](Self::run) may have.
    fn capacity(&self) -> usize;

    /// The outputs of each of `cells`, one cell after another.
    fn run<'a>(&'a self, cells: &'a [u32]) -> Task<'a, GpuResult<Vec<f64>>>;
}

/// Whether a traced kernel is within the limits of every device.
pub fn fits_in_shader(program: &Program, tables: &Tables) -> bool {
    let largest_binding = tables.values.len().max(program.width(tables.steps));
    program.size() <= MAX_INSTRUCTIONS && tables.steps <= MAX_GPU_STEPS && largest_binding <= MAX_BINDING
}

/// Whether a job is within the limits of every device.
pub fn fits_on_device(job: &Job) -> bool {
    job.inputs.len().max(job.state.len()).max(job.scratch) <= MAX_BINDING && job.loop_passes <= MAX_LOOP_PASSES
}
