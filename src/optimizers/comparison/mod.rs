//! A fair comparison: each method is tuned on a grid with seeds of its own, and then measured on fresh ones.

pub mod figures;
mod trial;

pub use trial::{Benchmark, Trial, trace};

use crate::result::TunedMethodResult;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::optim::Optimizer;
use talweg_core::report::{Claim, Report};
use talweg_core::text::round_to;
use talweg_lab::{MethodRuns, Runner, Tuning, claims};
use trial::TrialStage;

/// Tuning takes its seeds from here upwards, beyond any that a spec can name.
const FIRST_TUNING_SEED: u64 = 1 << 60;

/// The values to try for each of some keys of a run.
pub type SearchGrid = Vec<(&'static str, Vec<f64>)>;

/// A method before it is tuned.
pub struct MethodConfig {
    pub id: String,
    pub title: String,
    pub colour: usize,
    /// An entry of a spec's `runs`, without the keys of `grid`.
    pub run: Value,
    pub grid: SearchGrid,
}

#[derive(Clone)]
pub struct TunedMethod {
    /// At the best setting of the `grid`.
    pub optimizer: Optimizer,
    pub grid: SearchGrid,
}

pub type TunedRuns = MethodRuns<TunedMethod, Trial>;

pub struct TunedComparison<'a> {
    pub benchmark: Benchmark<'a>,
    pub methods: &'a [MethodConfig],
    pub tuning_seeds: usize,
    /// The seeds that the tuned methods are measured on. There is at least one.
    pub seeds: &'a [u64],
}

/// `count` values from `first`, each `ratio` times the last, rounded to three digits.
pub fn geometric_grid(first: f64, ratio: f64, count: usize) -> Vec<f64> {
    (0..count).map(|index| round_to(first * libm::pow(ratio, index as f64), 3)).collect()
}

/// The keys of two JSON objects. Where both have a key, `overrides` wins.
pub fn merged(base: &Value, overrides: Value) -> Value {
    let entries = [base, &overrides].into_iter().filter_map(Value::as_object).flatten();
    entries.map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn setting_count(grid: &SearchGrid) -> usize {
    grid.iter().map(|(_, values)| values.len()).product()
}

pub fn final_losses(runs: &TunedRuns) -> Vec<f64> {
    runs.values(|trial| trial.loss)
}

pub fn method_result(runs: &TunedRuns) -> TunedMethodResult {
    TunedMethodResult {
        method: runs.id.clone(),
        run: runs.method.optimizer.values.clone(),
        loss: final_losses(runs),
        accuracy: runs.values(|trial| trial.accuracy),
    }
}

impl MethodConfig {
    /// An optimizer for each point of the grid. The last key varies fastest.
    fn candidates(&self, steps: usize) -> Result<Vec<Optimizer>> {
        let mut runs = vec![self.run.clone()];
        for (key, values) in &self.grid {
            runs = runs.iter().flat_map(|run| values.iter().map(|value| merged(run, json!({*key: value})))).collect();
        }
        runs.iter().map(|run| talweg_perceptron::optimizer(run, steps)).collect()
    }
}

impl TunedComparison<'_> {
    /// The number of runs that [`run`](Self::run) makes.
    pub fn run_count(&self) -> usize {
        self.methods.iter().map(|method| setting_count(&method.grid) * self.tuning_seeds + self.seeds.len()).sum()
    }

    /// Tunes and measures one method after another. `preview` is given those that are finished.
    pub async fn run(&self, runner: &Runner<'_>, preview: &dyn Fn(&[TunedRuns]) -> Report) -> Result<Vec<TunedRuns>> {
        let benchmark = self.benchmark;
        let tuning_seeds: Vec<u64> = (FIRST_TUNING_SEED + self.seeds[0]..).take(self.tuning_seeds).collect();
        let mut finished = Vec::new();
        for config in self.methods {
            let preview = || preview(&finished);
            let candidates = config.candidates(benchmark.steps())?;
            let tuning = self.grid_search(runner, &config.id, &candidates, &tuning_seeds, &preview).await?;
            let optimizer = candidates
                .get(tuning.best)
                .ok_or_else(|| Error::Internal(format!("The method “{}” has an empty grid.", config.id)))?;

            let method = TunedMethod { optimizer: optimizer.clone(), grid: config.grid.clone() };
            let runs = MethodRuns::new(&config.id, &config.title, config.colour, method);
            let trial = |_, seed| TrialStage { benchmark, optimizer, seed, records_curve: true, preview: None };
            let measured = runner.compare(vec![runs], self.seeds, trial, |_| preview()).await?;
            finished.extend(measured);
        }
        Ok(finished)
    }

    /// Each candidate's final loss on the benchmark, summed over `seeds`.
    pub async fn grid_search(
        &self,
        runner: &Runner<'_>,
        name: &str,
        candidates: &[Optimizer],
        seeds: &[u64],
        preview: &dyn Fn() -> Report,
    ) -> Result<Tuning> {
        let benchmark = self.benchmark;
        let trial =
            |optimizer, seed| TrialStage { benchmark, optimizer, seed, records_curve: false, preview: Some(preview) };
        runner.tune(name, candidates, seeds, trial, |trial| trial.loss).await
    }

    /// The verdict on the `claim` that `own` ends at a lower loss than `other`.
    pub fn claim_lower(&self, claim: String, own: &TunedRuns, other: &TunedRuns) -> Claim {
        let what = format!("The final {}", self.benchmark.loss_name());
        claims::lower(claim, &what, [&final_losses(own), &final_losses(other)], self.benchmark.is_random())
    }
}
