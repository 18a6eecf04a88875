//! Several methods on several seeds: each run is a stage, with progress and previews.

use crate::error::Result;
use crate::gpu::{Executor, Job, Task};
use crate::labs::offload::Offload;
use crate::labs::session::Context;
use crate::report::{Entry, Report};
use serde_json::{Value, json};
use std::cell::Cell;
use std::fmt::Debug;
use std::rc::Rc;

/// The least milliseconds from one preview to the next.
const PREVIEW_PERIOD: f64 = 400.0;

/// A method, and what it gave on each seed so far.
pub struct Runs<M, T> {
    pub id: String,
    pub title: String,
    pub colour: usize,
    pub method: M,
    pub trials: Vec<Rc<T>>,
}

/// One number of a run, with its key in the result.
pub type Measure<'a, T> = (&'a str, &'a dyn Fn(&T) -> f64);

impl<M, T> Runs<M, T> {
    pub fn new(id: impl Into<String>, title: impl Into<String>, colour: usize, method: M) -> Self {
        Self { id: id.into(), title: title.into(), colour, method, trials: vec![] }
    }

    pub fn listed<E>(entry: &Entry<E>, method: M) -> Self {
        Self::new(entry.id, entry.title, entry.colour, method)
    }

    pub fn values(&self, measure: impl Fn(&T) -> f64) -> Vec<f64> {
        self.trials.iter().map(|trial| measure(trial)).collect()
    }

    /// The warning for a method of which a run diverged.
    pub fn divergence(&self) -> String {
        format!("A run of “{}” diverged. Try a lower rate.", self.title)
    }

    pub fn result(&self, measures: &[Measure<T>]) -> Value {
        let columns = measures.iter().map(|(key, measure)| (*key, json!(self.values(measure))));
        columns.chain([("method", json!(self.id))]).collect()
    }
}

pub struct Trials<'a> {
    pub context: &'a Context<'a>,
    offload: Offload<'a>,
    runs: usize,
    finished: Cell<usize>,
    /// The checkpoints that the current run has passed, and about how many it has.
    checkpoints: Cell<[usize; 2]>,
    previewed_at: Cell<f64>,
}

impl<'a> Trials<'a> {
    /// For so many `runs` in all.
    pub fn new(context: &'a Context<'a>, runs: usize) -> Self {
        let (offload, previewed_at) = (Offload::new(context), Cell::new(f64::NEG_INFINITY));
        Self { context, offload, runs, finished: Cell::new(0), checkpoints: Cell::new([0, usize::MAX]), previewed_at }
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
        self.context.host.now() - self.previewed_at.get() > PREVIEW_PERIOD
    }

    /// Shows a `preview`, if one is due.
    pub fn show(&self, preview: &dyn Fn() -> Report) {
        let host = self.context.host;
        if self.is_preview_due() {
            host.preview(preview);
            self.previewed_at.set(host.now());
        }
    }

    /// One run. Unless it is cached, the `preview` shows first.
    pub async fn run<T: 'static>(
        &self,
        (name, key): (&str, String),
        checkpoints: usize,
        preview: &dyn Fn() -> Report,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Rc<T>> {
        let shown = async {
            self.show(preview);
            work.await
        };
        self.run_unseen((name, key), checkpoints, shown).await
    }

    /// One run that makes its own previews.
    pub async fn run_unseen<T: 'static>(
        &self,
        (name, key): (&str, String),
        checkpoints: usize,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Rc<T>> {
        let fresh = async {
            self.checkpoints.set([0, checkpoints.max(1)]);
            work.await
        };
        let outcome = self.context.stage(name, key, fresh).await?;
        self.checkpoints.set([0, usize::MAX]);
        self.finished.set(self.finished.get() + 1);
        self.context.host.progress(self.finished.get() as f64 / self.runs as f64);
        Ok(outcome)
    }

    /// Runs every method on one seed after another. `key` holds all that they depend on, but the method and the seed.
    /// `show` gets the methods that have run.
    pub async fn compare<M: Debug, T: 'static>(
        &self,
        mut methods: Vec<Runs<M, T>>,
        seeds: &[u64],
        (key, checkpoints): (&str, usize),
        run: impl AsyncFn(&M, u64) -> Result<T>,
        show: &impl Fn(&[Runs<M, T>]) -> Report,
    ) -> Result<Vec<Runs<M, T>>> {
        for (place, &seed) in seeds.iter().enumerate() {
            for index in 0..methods.len() {
                let Runs { id, method, .. } = &methods[index];
                let (name, key) = (format!("{id} {place}"), format!("{key}{seed}{method:?}"));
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
            self.context.host.progress((self.finished.get() as f64 + share) / self.runs as f64);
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
