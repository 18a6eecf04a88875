//! The executor that labs give their methods: it chooses between GPU and CPU, and notes what it chose.

use crate::Runner;
use crate::backend::{Preference, TOO_SMALL, after_failure, on_cpu};
use std::cell::RefCell;
use std::ops::Deref;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job, Task};
use talweg_core::report::{Backend, Report, Usage};

/// The multiplications from which `auto` takes a GPU: about as long on the CPU as reading a result back.
const WORK_FOR_HARDWARE: f64 = (1 << 22) as f64;
const SOFTWARE_IS_SLOWER: &str = "a software adapter is no faster at this";

pub struct Offload<'a> {
    pub runner: &'a Runner<'a>,
    usages: RefCell<Vec<Usage>>,
    /// Why the GPU is not tried again in this run.
    failure: RefCell<Option<String>>,
}

/// A stage's result, with where it was computed.
pub struct Staged<T> {
    value: T,
    usages: Vec<Usage>,
}

impl<T> Deref for Staged<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'a> Offload<'a> {
    pub fn new(runner: &'a Runner<'a>) -> Self {
        Self { runner, usages: RefCell::default(), failure: RefCell::default() }
    }

    pub fn note(&self, usage: Usage) {
        let mut usages = self.usages.borrow_mut();
        if !usages.iter().any(|known| known.task == usage.task && known.detail == usage.detail) {
            usages.push(usage);
        }
    }

    /// [`Context::stage`] for work that uses this executor, whose choices a cached result brings along.
    pub async fn stage_by_key<T: Send + Sync + 'static>(
        &self,
        name: &str,
        key: String,
        compute: impl Future<Output = Result<T>>,
    ) -> Result<Arc<Staged<T>>> {
        let compute = async {
            let earlier = self.usages.take();
            let value = compute.await?;
            let usages = self.usages.replace(earlier);
            Ok(Staged { value, usages })
        };
        let staged = self.runner.stage_by_key(name, key, compute).await?;
        staged.usages.iter().for_each(|usage| self.note(usage.clone()));
        Ok(staged)
    }

    pub fn report(&self) -> Report {
        let usages = self.usages.borrow();
        // That some of a task was small is not worth saying beside another reason for the CPU.
        let has_reason = |task| {
            usages.iter().any(|usage| usage.task == task && usage.backend == Backend::Cpu && usage.detail != TOO_SMALL)
        };
        let told = usages.iter().filter(|usage| usage.detail != TOO_SMALL || !has_reason(usage.task));
        let mut report = self.runner.report_with(&told.collect::<Vec<_>>());
        if self.runner.preference() == Preference::Gpu && report.compute.is_empty() {
            report
                .warnings
                .push("The spec asks for the GPU, but nothing in this run is wide enough to have a kernel.".into());
        }
        report
    }

    async fn attempt(&self, task: &'static str, work: f64, job: &dyn Fn() -> Job) -> Result<(Usage, Option<Vec<f64>>)> {
        let preference = self.runner.preference();
        let declined = |reason: &str| Ok((on_cpu(self.runner, task, reason), None));
        if preference == Preference::Cpu || (preference == Preference::Auto && work < WORK_FOR_HARDWARE) {
            return declined(TOO_SMALL);
        } else if let Some(failure) = self.failure.borrow().as_ref() {
            return declined(failure);
        }
        let gpu = match self.runner.device().await {
            Ok(gpu) if preference == Preference::Auto && gpu.is_software() => return declined(SOFTWARE_IS_SLOWER),
            Ok(gpu) => gpu,
            Err(reason) => return declined(&reason),
        };
        let job = job();
        if !gpu.fits(&job) {
            return declined("the work is too large for a shader");
        }
        match gpu.run_job(&job).await {
            Ok(state) => {
                Ok((Usage { task, backend: Backend::Gpu, detail: gpu.name(), surprising: false }, Some(state)))
            }
            Err(failure) => {
                self.failure.replace(Some(failure.clone()));
                Ok((after_failure(self.runner, task, &failure)?, None))
            }
        }
    }
}

impl Executor for Offload<'_> {
    fn checkpoint(&self) -> Task<'_, Result<()>> {
        Box::pin(self.runner.checkpoint())
    }

    fn offload<'a>(
        &'a self,
        task: &'static str,
        work: f64,
        job: &'a dyn Fn() -> Job,
    ) -> Task<'a, Result<Option<Vec<f64>>>> {
        Box::pin(async move {
            self.runner.checkpoint().await?;
            let (usage, state) = self.attempt(task, work, job).await?;
            self.note(usage);
            Ok(state)
        })
    }
}
