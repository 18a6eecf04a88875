//! Tuning each run's rate, and repeating it on further seeds.

use super::result::TrainingRunResult;
use super::{RATES, Run, Training};
use crate::tuning::{self, NetworkTrials, Scored, Search, Tuned};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use talweg_core::error::Result;
use talweg_core::optim::Optimizer;
use talweg_core::report::Report;
use talweg_core::text::format_significant;
use talweg_lab::repeats::{self, Floor, Repeats};
use talweg_lab::{Runner, Stage, Staged};
use talweg_perceptron::setup::LoadedTask;
use talweg_perceptron::{Plan, Score};

/// A repeated run is scored at the ends of so many intervals.
const SCORE_INTERVALS: usize = 25;

#[derive(Serialize)]
struct TuneRate<'a> {
    loaded: &'a Staged<LoadedTask>,
    /// Its own rate plays no part.
    optimizer: Optimizer,
    plan: Plan,
    seed: u64,
}

impl Stage for TuneRate<'_> {
    type Output = Tuned;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Tuned> {
        let Self { loaded, optimizer, plan, seed } = self;
        let trials =
            NetworkTrials { task: &loaded.task, plan: *plan, budget: None, seed: *seed, scored: Scored::Training };
        let search = Search::new(NetworkTrials::GRID, optimizer, RATES, &[], 0);
        search.run(async |_, rates| trials.mean_losses(runner, optimizer, rates).await).await
    }

    fn checkpoints(&self) -> usize {
        NetworkTrials::GRID.count() * NetworkTrials::GRID.seeds as usize * self.plan.steps
    }
}

/// What is kept of a run on one seed. Its losses are NaN from where it diverged.
#[derive(Serialize, Deserialize)]
pub(super) struct Repetition {
    losses: Vec<f64>,
    test: Score,
}

#[derive(Serialize)]
struct RepeatRun<'a> {
    loaded: &'a Staged<LoadedTask>,
    optimizer: &'a Optimizer,
    plan: Plan,
    seed: u64,
}

fn scored_steps(plan: Plan) -> impl Iterator<Item = usize> {
    (0..=SCORE_INTERVALS.min(plan.steps)).map(move |index| (index as f64 * plan.stride()).round() as usize)
}

impl Stage for RepeatRun<'_> {
    type Output = Repetition;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Repetition> {
        let history = self.loaded.task.train(runner, self.optimizer, self.plan, self.seed).await?;
        let failed = Score { loss: f64::NAN, accuracy: f64::NAN };
        let end = |scores: &[Score]| scores.last().copied().filter(|_| !history.reason.is_failure()).unwrap_or(failed);
        let loss_at = |step: usize| match history.steps.iter().position(|&scored| scored == step) {
            Some(index) if step < self.plan.steps => history.train[index].loss,
            _ => end(&history.train).loss,
        };
        Ok(Repetition { losses: scored_steps(self.plan).map(loss_at).collect(), test: end(&history.test) })
    }

    fn checkpoints(&self) -> usize {
        self.plan.steps
    }
}

impl Training {
    /// The optimizers at their best rates, each with its search. Without `tune` they are as the spec has them.
    pub(super) async fn tuned_optimizers(
        &self,
        runner: &Runner<'_>,
        loaded: &Staged<LoadedTask>,
    ) -> Result<(Vec<Optimizer>, Vec<Staged<Tuned>>)> {
        let mut optimizers = self.optimizers.clone();
        let named_stage = |(index, optimizer): (usize, &Optimizer)| {
            let mut optimizer = optimizer.clone();
            optimizer.set_lr(1.0);
            (format!("tuning {index}"), TuneRate { loaded, optimizer, plan: self.setup.plan, seed: self.seed })
        };
        let stages = optimizers.iter().enumerate().filter(|_| self.tunes).map(named_stage).collect();
        let searches = runner.run_all(stages).await?;
        for (optimizer, tuned) in optimizers.iter_mut().zip(&searches) {
            if let Some(lr) = tuned.lr {
                optimizer.set_lr(lr);
            }
        }
        Ok((optimizers, searches))
    }

    fn repeated_plan(&self) -> Plan {
        Plan { score_intervals: SCORE_INTERVALS, ..self.setup.plan }
    }

    pub(super) async fn repeat(
        &self,
        runner: &Runner<'_>,
        loaded: &Staged<LoadedTask>,
        runs: &mut [Run<'_>],
    ) -> Result<()> {
        let mut stages = Vec::new();
        for (index, &Run { optimizer, .. }) in runs.iter().enumerate() {
            for (repeat, &seed) in self.seeds.iter().enumerate() {
                stages.push((
                    format!("seed {index}.{repeat}"),
                    RepeatRun { loaded, optimizer, plan: self.repeated_plan(), seed },
                ));
            }
        }
        let repetitions = runner.run_all(stages).await?;
        for (run, own) in runs.iter_mut().zip(repetitions.chunks(self.seeds.len())) {
            run.repetitions = own.to_vec();
        }
        Ok(())
    }

    /// Adds the figures of the seeds, if they have run, and each seed's final scores to `results`.
    pub(super) fn report_seeds(&self, report: &mut Report, results: &mut [TrainingRunResult], runs: &[Run]) {
        let mut repeats = Vec::new();
        for (run, result) in runs.iter().zip(results).filter(|(run, _)| !run.repetitions.is_empty()) {
            let each = |score: fn(&Repetition) -> f64| Some(run.repetitions.iter().map(|seed| score(seed)).collect());
            result.losses = each(|seed| seed.losses[seed.losses.len() - 1]);
            result.test_losses = each(|seed| seed.test.loss);
            repeats.push(Repeats {
                name: run.name,
                swatch: run.swatch,
                steps: scored_steps(self.repeated_plan()).map(|step| step as f64).collect(),
                gaps: run.repetitions.iter().map(|seed| Floor::ZERO.gaps(&seed.losses)).collect(),
                is_random: true,
            });
            for key in ["losses", "test_losses"] {
                report.nulls[key] = "The run diverged.".into();
            }
        }
        let figures = repeats::figures(&mut report.arrays, &repeats, self.focus, "training loss");
        report.figures.extend(figures);
    }

    /// Adds the figure of the tuning, if there was one, and puts the tuned rates into the report's spec.
    pub(super) fn report_tuning(&self, report: &mut Report, results: &mut [TrainingRunResult], runs: &[Run]) {
        let mut tuned_runs = Vec::new();
        let mut choices = Vec::new();
        for (index, (run, result)) in runs.iter().zip(results).enumerate() {
            let Some(tuned) = run.tuned.as_deref().filter(|_| run.optimizer.uses_rate()) else { continue };
            report.spec["runs"][index] = Value::Object(run.optimizer.values.clone());
            report.nulls["loss"] = "A run diverged at that rate.".into();
            result.tuning = Some(tuned.clone());
            tuned_runs.push((run.name, run.swatch, tuned));
            match tuned.lr {
                Some(lr) => choices.push(format!("{} {}", run.name, format_significant(lr, 3))),
                None => report.warnings.push(format!("{} fails at every rate tried, so it keeps its own.", run.name)),
            }
            if tuned.is_at_edge {
                report.warnings.push(format!(
                    "{}'s best rate is at the end of those tried, so a better one may lie beyond.",
                    run.name
                ));
            }
        }
        if tuned_runs.is_empty() {
            return;
        }
        let grid = NetworkTrials::GRID;
        let caption = format!(
            "Chosen: {}. Each tried {} rates on {} seeds of their own, and more where the best was at an end.",
            if choices.is_empty() { "nothing".into() } else { choices.join("; ") },
            grid.count(),
            grid.seeds
        );
        let figure = tuning::figure(&mut report.arrays, &tuned_runs, Floor::ZERO, "final training loss", caption);
        report.figures.push(figure);
    }
}
