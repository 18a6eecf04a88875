//! Hand-written kernels. A method describes a [`Job`], and its [`Executor`] decides whether a GPU runs it.

use crate::error::Result;
use std::pin::Pin;

/// A boxed future.
pub type Task<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// Every kernel binds a header of counts, its inputs, and a state that it changes and that is read back.
/// `shaders/job.wgsl` has the bindings. The executor cuts a job into submissions of a safe length.
pub struct Job {
    /// Shaders with their numbers of workgroups, which run in turn, `rounds` times over.
    pub kernels: Vec<(String, usize)>,
    pub rounds: usize,
    pub header: Vec<usize>,
    pub inputs: Vec<f64>,
    pub state: Vec<f64>,
    /// The length of a buffer of zeros in which the kernels hand values to each other. It is not read back.
    pub scratch: usize,
    /// All the loop passes of one invocation, at most. No device takes more than 60,000.
    pub loop_passes: usize,
}

/// Gives a method cancellation and access to the GPU.
pub trait Executor {
    /// A place where the run may pause or end.
    fn checkpoint(&self) -> Task<'_, Result<()>>;

    /// The job's final state, or `None` if the CPU is to do it. `work` counts the multiplications of the whole `task`.
    fn offload<'a>(
        &'a self,
        task: &'static str,
        work: f64,
        job: &'a dyn Fn() -> Job,
    ) -> Task<'a, Result<Option<Vec<f64>>>>;

    /// [`offload`](Self::offload) for a job whose CPU version would pass so many `checkpoints`. Progress advances by as
    /// many while the GPU works.
    fn offload_with_progress<'a>(
        &'a self,
        task: &'static str,
        work: f64,
        _checkpoints: usize,
        job: &'a dyn Fn() -> Job,
    ) -> Task<'a, Result<Option<Vec<f64>>>> {
        self.offload(task, work, job)
    }

    /// Whether jobs go to a software adapter, on which another shape of kernel may be faster.
    fn offloads_to_software(&self) -> Task<'_, bool> {
        Box::pin(async { false })
    }
}

/// The executor that never waits.
pub struct OnCpu;

impl OnCpu {
    /// Runs a future that uses this executor, and so never has to wait.
    pub fn finish<T>(work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        loop {
            if let std::task::Poll::Ready(result) = work.as_mut().poll(&mut context) {
                return result;
            }
        }
    }
}

impl Executor for OnCpu {
    fn checkpoint(&self) -> Task<'_, Result<()>> {
        Box::pin(async { Ok(()) })
    }

    fn offload<'a>(&'a self, _: &'static str, _: f64, _: &'a dyn Fn() -> Job) -> Task<'a, Result<Option<Vec<f64>>>> {
        Box::pin(async { Ok(None) })
    }
}
