//! A GPU as the labs see it. `talweg-gpu` implements these traits, so only a program that asks for it links wgpu.

use crate::executor::{Job, Task};
use crate::kernel::{Program, Tables};
use std::ops::Range;
use std::sync::Arc;

/// Half of the default limit on one binding, in numbers.
pub const MAX_BINDING: usize = 1 << 24;
/// In instructions. Beyond this a shader takes seconds to compile.
pub const MAX_INSTRUCTIONS: usize = 4000;
/// In one invocation. Lavapipe silently ends its loops after 65,535 passes in all.
pub const MAX_LOOP_PASSES: usize = 60_000;
/// In one dispatch of a traced kernel, which keeps it well within that.
pub const MAX_DISPATCH_STEPS: usize = 1 << 14;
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

    /// Compiles a job's kernels.
    fn load_job<'a>(&'a self, job: &'a Job) -> Task<'a, GpuResult<Box<dyn LoadedJob + 'a>>>;

    /// Compiles a traced kernel, for a grid of so many `cells`. Only one that `resumes` can run part of the steps.
    fn load<'a>(
        self: Arc<Self>,
        program: &'a Program,
        tables: &'a Tables,
        cells: usize,
        resumes: bool,
    ) -> Task<'a, GpuResult<Box<dyn LoadedKernel>>>;
}

/// Some workgroups of one of a job's kernels, in one round.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dispatch {
    pub kernel: usize,
    pub round: usize,
    pub workgroups: Range<usize>,
}

impl Dispatch {
    /// All of the job's work in `rounds`, in order.
    pub fn of_rounds(job: &Job, rounds: Range<usize>) -> Vec<Self> {
        let mut dispatches = Vec::new();
        for round in rounds {
            for (kernel, &(_, count)) in job.kernels.iter().enumerate() {
                for first in (0..count).step_by(MAX_WORKGROUPS) {
                    dispatches.push(Self { kernel, round, workgroups: first..count.min(first + MAX_WORKGROUPS) });
                }
            }
        }
        dispatches
    }
}

/// A job whose buffers stay on the GPU from one submission to the next.
pub trait LoadedJob {
    /// Submits `dispatches` and waits for them. The last submission gives the job's state, and the others nothing.
    fn run<'a>(&'a mut self, dispatches: &'a [Dispatch], is_last: bool) -> Task<'a, GpuResult<Vec<f64>>>;
}

/// A compiled kernel with its tables on the GPU.
pub trait LoadedKernel {
    /// The most cells that one call of [`run`](Self::run) may have.
    fn capacity(&self) -> usize;

    /// Takes `cells` through `steps`, which begin at 0 or where the last call with these cells ended. At the end of the
    /// run this gives the outputs, one cell after another, and before that nothing.
    fn run<'a>(&'a mut self, cells: &'a [u32], steps: Range<usize>) -> Task<'a, GpuResult<Vec<f64>>>;
}

/// Whether a traced kernel is within the limits of every device.
pub fn fits_in_shader(program: &Program, tables: &Tables) -> bool {
    let largest_binding = tables.values.len().max(program.width(tables.steps) + program.saved_width());
    program.size() <= MAX_INSTRUCTIONS && largest_binding <= MAX_BINDING
}

/// Whether a job is within the limits of every device.
pub fn fits_on_device(job: &Job) -> bool {
    job.inputs.len().max(job.state.len()).max(job.scratch) <= MAX_BINDING && job.loop_passes <= MAX_LOOP_PASSES
}
