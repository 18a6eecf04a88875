//! Several methods on several seeds: each run is a stage, with progress and previews.

use crate::Runner;
use crate::offload::Offload;
use std::cell::Cell;
use std::fmt::Debug;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job, Task};
use talweg_core::report::Report;

/// The least milliseconds from one preview to the next.
const PREVIEW_PERIOD: f64 = 400.0;

pub use crate::runner::{Measure, MethodRuns};

pub struct Trials<'a> {
    pub runner: &'a Runner<'a>,
    offload: Offload<'a>,
    runs: usize,
    finished: Cell<usize>,
    /// The checkpoints that the current run has passed, and about how many it has.
    checkpoints: Cell<[usize; 2]>,
    previewed_at: Cell<f64>,
}

impl<'a> Trials<'a> {
    /// For so many `runs` in all.
    pub fn new(runner: &'a Runner<'a>, runs: usize) -> Self {
        let offload = Offload::new(runner);
        let previewed_at = Cell::new(f64::NEG_INFINITY);
        Self { runner, offload, runs, finished: Cell::new(0), checkpoints: Cell::new([0, usize::MAX]), previewed_at }
    }

    pub fn report(&self) -> Report {
        self.offload.report()
    }

    /// For work on the side, which is no part of the progress.
    pub fn unmetered(&self) -> &dyn Executor {
        &self.offload
    }

    /// Whether the last preview is no longer recent.
    pub fn is_preview_due(&self) -> bool {
        self.runner.host.now() - self.previewed_at.get() > PREVIEW_PERIOD
    }

    /// Shows a `preview`, if one is due.
    pub fn show(&self, preview: &dyn Fn() -> Report) {
        let host = self.runner.host;
        if self.is_preview_due() {
            host.preview(preview);
            self.previewed_at.set(host.now());
        }
    }

    /// One run. Unless it is cached, the `preview` shows first.
    pub async fn run<T: Send + Sync + 'static>(
        &self,
        (name, key): (&str, String),
        checkpoints: usize,
        preview: &dyn Fn() -> Report,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Arc<T>> {
        let shown = async {
            self.show(preview);
            work.await
        };
        self.run_unseen((name, key), checkpoints, shown).await
    }

    /// One run that makes its own previews.
    pub async fn run_unseen<T: Send + Sync + 'static>(
        &self,
        (name, key): (&str, String),
        checkpoints: usize,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Arc<T>> {
        let fresh = async {
            self.checkpoints.set([0, checkpoints.max(1)]);
            work.await
        };
        let outcome = self.runner.stage_by_key(name, key, fresh).await?;
        self.checkpoints.set([0, usize::MAX]);
        self.finished.set(self.finished.get() + 1);
        self.runner.host.progress(self.finished.get() as f64 / self.runs as f64);
        Ok(outcome)
    }

    /// Runs every method on one seed after another. `key` holds all that they depend on, but the method and the seed.
    /// `show` gets the methods that have run.
    pub async fn compare<M: Debug, T: Send + Sync + 'static>(
        &self,
        mut methods: Vec<MethodRuns<M, T>>,
        seeds: &[u64],
        (key, checkpoints): (&str, usize),
        run: impl AsyncFn(&M, u64) -> Result<T>,
        show: &impl Fn(&[MethodRuns<M, T>]) -> Report,
    ) -> Result<Vec<MethodRuns<M, T>>> {
        for (place, &seed) in seeds.iter().enumerate() {
            for index in 0..methods.len() {
                let MethodRuns { id, method, .. } = &methods[index];
                let name = format!("{id} {place}");
                let key = format!("{key}{seed}{method:?}");
                let preview = || show(&methods[..if place == 0 { index } else { methods.len() }]);
                let trial = self.run((&name, key), checkpoints, &preview, run(method, seed)).await?;
                methods[index].trials.push(trial);
            }
        }
        Ok(methods)
    }
}

impl Executor for Trials<'_> {
    fn checkpoint(&self) -> Task<'_, Result<()>> {
        let [passed, expected] = self.checkpoints.get();
        self.checkpoints.set([passed + 1, expected]);
        if passed.is_multiple_of(16) {
            let share = (passed as f64 / expected as f64).min(0.99);
            self.runner.host.progress((self.finished.get() as f64 + share) / self.runs as f64);
        }
        self.offload.checkpoint()
    }

    fn offload<'a>(
        &'a self,
        task: &'static str,
        work: f64,
        job: &'a dyn Fn() -> Job,
    ) -> Task<'a, Result<Option<Vec<f64>>>> {
        self.offload.offload(task, work, job)
    }
}
