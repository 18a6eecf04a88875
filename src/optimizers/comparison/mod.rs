//! A fair comparison: each method is tuned on a grid with seeds of its own, and then measured on fresh ones.

pub mod figures;
mod trial;

pub use trial::{Benchmark, FOLDS, Trial, trace};

use crate::result::TunedMethodResult;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::optim::Optimizer;
use talweg_core::report::Report;
use talweg_core::text::round_to;
use talweg_lab::claims::{Better, Measure, Test};
use talweg_lab::{MethodRuns, Runner, Tuning};
use trial::TrialStage;

/// Tuning takes its seeds from here upwards, beyond any that a spec can name.
const FIRST_TUNING_SEED: u64 = 1 << 60;
/// Accuracies that do not differ significantly tie if their difference is within half a percentage point.
const ACCURACY_TIE_MARGIN: f64 = 0.005;

/// What the methods are tuned for and compared by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Metric {
    Loss,
    /// Tuning cross-validates on the training rows, with a fold for each seed. The comparison is on the test rows.
    Accuracy,
}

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
    pub metric: Metric,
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

/// A run that diverged classifies nothing.
fn accuracy_or_zero(trial: &Trial) -> f64 {
    if trial.accuracy.is_nan() { 0.0 } else { trial.accuracy }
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
            let trial = |_, seed| TrialStage { benchmark, optimizer, seed, fold: None, records_curve: true };
            let measured = runner.compare(vec![runs], self.seeds, trial, |_| preview()).await?;
            finished.extend(measured);
        }
        Ok(finished)
    }

    /// Each candidate's final loss, or its error rate in cross-validation, summed over `seeds`.
    pub async fn grid_search(
        &self,
        runner: &Runner<'_>,
        name: &str,
        candidates: &[Optimizer],
        seeds: &[u64],
        preview: &dyn Fn() -> Report,
    ) -> Result<Tuning> {
        let trial = |optimizer, seed: u64| TrialStage {
            benchmark: self.benchmark,
            optimizer,
            seed,
            fold: (self.metric == Metric::Accuracy).then_some((seed % FOLDS as u64) as usize),
            records_curve: false,
        };
        let cost = |trial: &Trial| match self.metric {
            Metric::Loss => trial.loss,
            Metric::Accuracy => 1.0 - accuracy_or_zero(trial),
        };
        runner.tune(name, candidates, seeds, trial, cost, &|| runner.preview(preview)).await
    }

    /// The test of the `claim` that `own` ends better than `other` in the metric.
    pub fn test(&self, claim: String, own: &TunedRuns, other: &TunedRuns) -> Test {
        match self.metric {
            Metric::Loss => {
                let name = format!("final {}", self.benchmark.loss_name());
                let measure = Measure::cost(&name).random_if(self.benchmark.is_random());
                measure.compare(claim, &other.title, [&final_losses(own), &final_losses(other)])
            }
            Metric::Accuracy => {
                let measure = Measure::share("test accuracy", Better::Higher, ACCURACY_TIE_MARGIN);
                measure.compare(claim, &other.title, [&own.values(accuracy_or_zero), &other.values(accuracy_or_zero)])
            }
        }
    }
}
