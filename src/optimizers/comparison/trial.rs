//! One run of one optimizer, on a network or on a landscape.

use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::optim::{Optimizer, OptimizerRun, Problem, Trace};
use talweg_core::report::Point;
use talweg_lab::{Runner, Stage, Staged};
use talweg_perceptron::setup::LoadedTask;
use talweg_perceptron::{Plan, TrainingTask};

/// The intervals of a loss curve. A landscape's loss costs nothing extra to record, so it gets more.
const NETWORK_CURVE_INTERVALS: usize = 25;
const LANDSCAPE_CURVE_INTERVALS: usize = 100;
const STEPS_PER_CHECKPOINT: usize = 256;
/// The folds of cross-validation.
pub const FOLDS: usize = 5;

/// What the optimizers are compared on.
#[derive(Clone, Copy, Serialize)]
pub enum Benchmark<'a> {
    Network {
        loaded: &'a Staged<LoadedTask>,
        plan: Plan,
    },
    /// Losses are given as gaps to the `minimum`.
    Landscape {
        problem: &'a Problem,
        minimum: f64,
    },
}

impl Benchmark<'_> {
    pub fn steps(self) -> usize {
        match self {
            Self::Network { plan, .. } => plan.steps,
            Self::Landscape { problem, .. } => problem.steps,
        }
    }

    pub fn loss_name(self) -> &'static str {
        match self {
            Self::Network { .. } => "training loss",
            Self::Landscape { .. } => "optimality gap",
        }
    }

    pub(super) fn is_random(self) -> bool {
        match self {
            Self::Network { .. } => true,
            Self::Landscape { problem, .. } => problem.noise.is_some(),
        }
    }

    pub(super) fn has_accuracy(self) -> bool {
        matches!(self, Self::Network { loaded, .. } if loaded.task.network.classifies)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// The final loss, which is infinite if the run diverged.
    pub loss: f64,
    /// NaN unless the benchmark is a classifier.
    pub accuracy: f64,
    /// Steps and losses.
    pub(super) curve: Vec<Point>,
}

#[derive(Serialize)]
pub(super) struct TrialStage<'a> {
    pub benchmark: Benchmark<'a>,
    pub optimizer: &'a Optimizer,
    pub seed: u64,
    /// The fold of the training rows that is held out, and scored in place of the test rows.
    pub fold: Option<usize>,
    /// Tuning needs only the final loss.
    pub records_curve: bool,
}

/// The task of one fold of cross-validation, which has none of the test rows.
fn validation_task(task: &TrainingTask, fold: usize) -> TrainingTask {
    let (held_out, kept): (Vec<usize>, Vec<usize>) = (0..task.train.count).partition(|row| row % FOLDS == fold);
    TrainingTask { network: task.network.clone(), train: task.train.subset(&kept), test: task.train.subset(&held_out) }
}

impl TrialStage<'_> {
    async fn on_network(&self, runner: &Runner<'_>, loaded: &LoadedTask, plan: Plan) -> Result<Trial> {
        let score_intervals = if self.records_curve { NETWORK_CURVE_INTERVALS } else { 0 };
        let validation = self.fold.map(|fold| validation_task(&loaded.task, fold));
        let task = validation.as_ref().unwrap_or(&loaded.task);
        let history = task.train(runner, self.optimizer, Plan { score_intervals, ..plan }, self.seed).await?;
        let curve = history.steps.iter().zip(&history.train).map(|(&step, score)| [step as f64, score.loss]).collect();
        let outcome = history.outcome();
        Ok(Trial { loss: outcome.loss, accuracy: outcome.accuracy, curve })
    }

    async fn on_landscape(&self, runner: &Runner<'_>, problem: &Problem, minimum: f64) -> Result<Trial> {
        let problem = Problem { seed: self.seed, ..problem.clone() };
        let trace = trace(runner, &problem, self.optimizer).await?;
        let gap = |step: usize| (trace.loss[step] - minimum).max(1e-300);
        let loss = if trace.reason.is_failure() { f64::INFINITY } else { gap(trace.steps()) };

        let mut curve = Vec::new();
        if self.records_curve {
            let stride = problem.steps / LANDSCAPE_CURVE_INTERVALS + 1;
            let steps = (0..trace.steps()).step_by(stride).chain([trace.steps()]);
            curve.extend(steps.map(|step| [step as f64, gap(step)]));
        }
        Ok(Trial { loss, accuracy: f64::NAN, curve })
    }
}

impl Stage for TrialStage<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        match self.benchmark {
            Benchmark::Network { loaded, plan } => self.on_network(runner, loaded, plan).await,
            Benchmark::Landscape { problem, minimum } => self.on_landscape(runner, problem, minimum).await,
        }
    }

    fn checkpoints(&self) -> usize {
        match self.benchmark {
            Benchmark::Network { plan, .. } => plan.steps,
            Benchmark::Landscape { problem, .. } => problem.steps / STEPS_PER_CHECKPOINT + 1,
        }
    }
}

/// A whole run on a landscape.
pub async fn trace(runner: &Runner<'_>, problem: &Problem, optimizer: &Optimizer) -> Result<Trace> {
    let mut run = OptimizerRun::new(problem, optimizer);
    let mut trace = Trace::empty(problem.start.len());
    loop {
        let is_finished = trace.record(&mut run, STEPS_PER_CHECKPOINT);
        runner.checkpoint().await?;
        if is_finished {
            return Ok(trace);
        }
    }
}
