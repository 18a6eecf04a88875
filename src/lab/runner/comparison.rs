//! Runs that count towards the progress: one at a time, over seeds, and over a grid of settings.

use super::{Portable, Runner, Stage, Staged};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::report::{Entry, Report};
use talweg_core::scalar::arg_max;

/// A method with its trials: one for each seed so far.
pub struct MethodRuns<M, T> {
    pub id: String,
    pub title: String,
    pub colour: usize,
    pub method: M,
    pub trials: Vec<Arc<T>>,
}

/// The trials are shared, so they need not be `Clone`.
impl<M: Clone, T> Clone for MethodRuns<M, T> {
    fn clone(&self) -> Self {
        Self { trials: self.trials.clone(), ..Self::new(&self.id, &self.title, self.colour, self.method.clone()) }
    }
}

impl<M, T> MethodRuns<M, T> {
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
}

/// The outcome of a grid search.
pub struct Tuning {
    /// The index of the candidate with the lowest loss; among ties, the first.
    pub best: usize,
    /// Each candidate's loss, summed over the seeds.
    pub losses: Vec<f64>,
}

impl Runner<'_> {
    /// Says how many runs the lab will make in all, through [`run`](Self::run), [`run_all`](Self::run_all),
    /// [`compare`](Self::compare) and the like. Each is an equal share of the progress.
    pub fn expect_runs(&self, count: usize) {
        self.progress.expect_runs(count);
    }

    /// Reports the share of the current run that is done, for a stage whose checkpoints are not evenly spaced.
    pub fn report_progress(&self, share_of_run: f64) {
        self.host.progress(self.progress.fraction(share_of_run));
    }

    /// A [`stage`](Self::stage) that counts as one run.
    pub async fn run<S: Stage>(&self, name: &str, stage: S) -> Result<Staged<S::Output>> {
        self.run_after(name, &stage, &|| ()).await
    }

    /// [`run`](Self::run), which shows a `preview` first unless the output is cached.
    pub async fn run_with_preview<S: Stage>(
        &self,
        name: &str,
        stage: S,
        preview: &dyn Fn() -> Report,
    ) -> Result<Staged<S::Output>> {
        self.run_after(name, &stage, &|| self.preview(preview)).await
    }

    /// Work within a run that is no part of it, such as for a preview. It can be cancelled, but adds no progress.
    pub async fn without_progress<T>(&self, work: impl Future<Output = T>) -> T {
        self.progress.suspended_for(work).await
    }

    async fn run_after<S: Stage>(&self, name: &str, stage: &S, prelude: &dyn Fn()) -> Result<Staged<S::Output>> {
        self.progress.begin_run(stage.checkpoints());
        let output = self.stage_after(name, stage, prelude).await?;
        self.host.progress(self.progress.finish_run());
        Ok(output)
    }

    /// Runs every method on every seed, side by side where the host allows it. `trial` gives the stage of one run.
    ///
    /// `preview` sees the trials arrive seed by seed. It is given the methods that have at least one, which at first is
    /// none. Trials that a method has already, such as one that the lab ran for its figures, stand for its first seeds.
    pub async fn compare<M: Clone, S: Stage<Output: Portable> + Sync>(
        &self,
        methods: Vec<MethodRuns<M, S::Output>>,
        seeds: &[u64],
        trial: impl Fn(M, u64) -> S,
        preview: impl Fn(&[MethodRuns<M, S::Output>]) -> Report,
    ) -> Result<Vec<MethodRuns<M, S::Output>>> {
        let mut stages = Vec::new();
        let mut method_of_stage = Vec::new();
        for (repeat, &seed) in seeds.iter().enumerate() {
            for (index, runs) in methods.iter().enumerate().filter(|(_, runs)| runs.trials.len() <= repeat) {
                stages.push((format!("{} {repeat}", runs.id), trial(runs.method.clone(), seed)));
                method_of_stage.push(index);
            }
        }

        let with_trials = |outputs: &[Staged<S::Output>]| {
            let mut methods = methods.clone();
            for (&index, output) in method_of_stage.iter().zip(outputs) {
                methods[index].trials.push(output.shared());
            }
            methods
        };
        let preview_of_started = |outputs: &[Staged<S::Output>]| {
            let methods = with_trials(outputs);
            let started = methods.iter().take_while(|runs| !runs.trials.is_empty()).count();
            self.preview(&|| preview(&methods[..started]));
        };
        Ok(with_trials(&self.run_all_with_preview(stages, preview_of_started).await?))
    }

    /// Grid search: runs every candidate on every seed. The outputs stay cached, so they should be small.
    /// `preview` is called whenever one is due.
    pub async fn tune<'c, C, S: Stage<Output: Portable> + Sync>(
        &self,
        name: &str,
        candidates: &'c [C],
        seeds: &[u64],
        trial: impl Fn(&'c C, u64) -> S,
        loss: impl Fn(&S::Output) -> f64,
        preview: &dyn Fn(),
    ) -> Result<Tuning> {
        let mut stages = Vec::new();
        for (index, candidate) in candidates.iter().enumerate() {
            for (repeat, &seed) in seeds.iter().enumerate() {
                stages.push((format!("{name}, tuning {index} {repeat}"), trial(candidate, seed)));
            }
        }
        let outputs = self.run_all_with_preview(stages, |_| preview()).await?;

        let mut losses = vec![0.0; candidates.len()];
        for (position, output) in outputs.iter().enumerate() {
            losses[position / seeds.len()] += loss(output);
        }
        let best = arg_max(losses.iter().map(|loss| -loss));
        Ok(Tuning { best, losses })
    }
}
