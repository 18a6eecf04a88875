//! Chooses between GPU and CPU for the hand-written kernels, and notes the choice.

use super::Runner;
use crate::backend::{Preference, SOFTWARE_IS_SLOWER, Submissions, TOO_SMALL, after_failure, on_cpu};
use std::sync::Arc;
use talweg_core::device::{Device, GpuResult, fits_on_device};
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job, Task};
use talweg_core::report::{Backend, Usage};

/// The multiplications from which `auto` takes a GPU: tens of milliseconds on the CPU, in which a shader can compile and answer.
const WORK_FOR_HARDWARE: f64 = (1 << 27) as f64;

impl Runner<'_> {
    /// The job's final state. The run may pause or end between any two submissions.
    async fn run_job(&self, gpu: &dyn Device, job: &Job, work: f64, checkpoints: usize) -> Result<GpuResult<Vec<f64>>> {
        let mut loaded = match gpu.load_job(job).await {
            Ok(loaded) => loaded,
            Err(failure) => return Ok(Err(failure)),
        };
        let mut submissions = Submissions::new(job, work, !gpu.is_software());
        let mut passed = 0;
        loop {
            let dispatches = submissions.take();
            let share = submissions.share();
            let is_last = share == 1.0;
            let started = self.host.now();
            let state = loaded.run(&dispatches, is_last).await;
            if state.is_err() {
                return Ok(state);
            }
            submissions.learn(&dispatches, self.host.now() - started);

            // Progress goes by the job's share, as the number of submissions depends on the device.
            let due = (share * checkpoints as f64) as usize;
            if let Some(fraction) = (passed..due).filter_map(|_| self.progress.pass_checkpoint()).last() {
                self.host.progress(fraction);
            }
            passed = due;
            if is_last {
                return Ok(state);
            }
            self.progress.suspended_for(self.checkpoint()).await?;
        }
    }

    /// The GPU that would take the jobs of a task of so many multiplications, or the reason for the CPU.
    pub async fn gpu_for(&self, work: f64) -> GpuResult<Arc<dyn Device>> {
        let is_auto = self.preference() == Preference::Auto;
        if self.preference() == Preference::Cpu || (is_auto && work < WORK_FOR_HARDWARE) {
            return Err(TOO_SMALL.into());
        }
        if let Some(failure) = self.gpu_failure.borrow().clone() {
            return Err(failure);
        }
        let gpu = self.device().await?;
        if is_auto && gpu.is_software() { Err(SOFTWARE_IS_SLOWER.into()) } else { Ok(gpu) }
    }

    /// Where the job ran, and its final state if that was on the GPU.
    async fn try_gpu(
        &self,
        task: &'static str,
        work: f64,
        checkpoints: usize,
        job: &dyn Fn() -> Job,
    ) -> Result<(Usage, Option<Vec<f64>>)> {
        let declined = |reason: &str| Ok((on_cpu(self, task, reason), None));
        let gpu = match self.gpu_for(work).await {
            Ok(gpu) => gpu,
            Err(reason) => return declined(&reason),
        };
        let job = job();
        if !fits_on_device(&job) {
            return declined("the work is too large for a shader");
        }
        match self.run_job(&*gpu, &job, work, checkpoints).await? {
            Ok(state) => {
                let usage = Usage { task, backend: Backend::Gpu, detail: gpu.name(), surprising: false };
                Ok((usage, Some(state)))
            }
            Err(failure) => {
                let usage = after_failure(self, task, &failure)?;
                self.gpu_failure.replace(Some(failure));
                Ok((usage, None))
            }
        }
    }
}

impl Executor for Runner<'_> {
    fn checkpoint(&self) -> Task<'_, Result<()>> {
        Box::pin(Runner::checkpoint(self))
    }

    fn offloads_to_software(&self) -> Task<'_, bool> {
        // `auto` gives a software adapter no job.
        Box::pin(async {
            self.preference() == Preference::Gpu && self.device().await.is_ok_and(|gpu| gpu.is_software())
        })
    }

    fn offload<'a>(
        &'a self,
        task: &'static str,
        work: f64,
        job: &'a dyn Fn() -> Job,
    ) -> Task<'a, Result<Option<Vec<f64>>>> {
        self.offload_with_progress(task, work, 0, job)
    }

    fn offload_with_progress<'a>(
        &'a self,
        task: &'static str,
        work: f64,
        checkpoints: usize,
        job: &'a dyn Fn() -> Job,
    ) -> Task<'a, Result<Option<Vec<f64>>>> {
        Box::pin(async move {
            self.checkpoint().await?;
            let (usage, state) = self.try_gpu(task, work, checkpoints, job).await?;
            self.note(usage);
            Ok(state)
        })
    }
}
