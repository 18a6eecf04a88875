//! Many training runs that differ in one or two numbers, each reduced to how it went.

use crate::{Network, Plan, Run, Score, TrainingTask};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::kernel::Grid;
use talweg_core::optim::{DIVERGENCE_FACTOR, Optimizer};

/// The name of a sweep's work in a report.
pub const TASK: &str = "map";

/// A loss counts as at most this many times the first, and at least its reciprocal (Sohl-Dickstein, 2024).
pub(crate) const MAX_RATIO: f64 = 1e6;
/// A run is trainable if the mean loss of so many last steps is below its first.
pub(crate) const TAIL: usize = 20;
/// The weight of a minibatch's loss in the running mean.
pub(crate) const SMOOTHING: f64 = 0.1;
/// The multiplications from one checkpoint to the next, which take about a millisecond.
const WORK_PER_CHECKPOINT: usize = 1 << 22;

/// How a run went. The losses and the accuracy of one that diverged are NaN.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// On all training rows, at the end.
    pub loss: f64,
    pub test: Score,
    /// The first step whose loss was at most the target, or NaN.
    pub steps: f64,
    /// In units of the first loss: Σ loss for a run that is trainable, and −Σ 1/loss for one that is not. Both grow in
    /// size towards the boundary between the two.
    pub trainability: f64,
}

/// What is kept of a run's losses as it goes. `Tally` in `shaders/learning/training.wgsl` is its twin.
#[derive(Default)]
pub(crate) struct Tally {
    pub first: f64,
    pub smoothed: f64,
    /// One more than the step at which the target was reached; 0 until then.
    pub reached: f64,
    pub ratios: f64,
    pub reciprocals: f64,
    pub tail: f64,
}

impl Tally {
    fn add(&mut self, loss: f64, t: usize, plan: Plan, target: f64) {
        if t == 0 {
            self.first = loss.max(1e-30);
        }
        self.smoothed =
            if t == 0 || plan.batch == 0 { loss } else { self.smoothed + SMOOTHING * (loss - self.smoothed) };
        if self.reached == 0.0 && self.smoothed <= target {
            self.reached = t as f64 + 1.0;
        }

        let ratio = if loss.is_finite() { (loss / self.first).clamp(1.0 / MAX_RATIO, MAX_RATIO) } else { MAX_RATIO };
        self.ratios += ratio;
        self.reciprocals += 1.0 / ratio;
        if t + TAIL >= plan.steps {
            self.tail += ratio;
        }
    }

    /// `end` has the last training loss and the test's score, unless the run diverged.
    pub fn outcome(&self, steps: usize, end: Option<(f64, Score)>) -> Outcome {
        let Some((loss, test)) = end.filter(|(loss, _)| *loss <= DIVERGENCE_FACTOR) else {
            let test = Score { loss: f64::NAN, accuracy: f64::NAN };
            return Outcome { loss: f64::NAN, test, steps: f64::NAN, trainability: -self.reciprocals };
        };
        let is_trainable = self.tail < TAIL.min(steps) as f64;
        let trainability = if is_trainable { self.ratios } else { -self.reciprocals };
        Outcome { loss, test, steps: if self.reached > 0.0 { self.reached - 1.0 } else { f64::NAN }, trainability }
    }
}

/// One run of a sweep.
pub struct Cell {
    /// Its number in the grid.
    pub index: usize,
    pub network: Network,
    pub plan: Plan,
    pub seed: u64,
}

/// What all runs share. The task gives only the examples.
pub struct Sweep<'a> {
    pub task: &'a TrainingTask,
    pub optimizer: &'a Optimizer,
    /// The paths of the numbers that vary by column and by row, and their values.
    pub swept: [&'a str; 2],
    pub grid: &'a Grid,
    /// The loss at which a run has converged.
    pub target: f64,
}

impl Sweep<'_> {
    /// The steps are those of [`TrainingTask::train`], to the last bit.
    pub async fn on_cpu(&self, executor: &dyn Executor, cell: &Cell) -> Result<Outcome> {
        let Cell { network, plan, seed, .. } = cell;
        let values = self.grid.values_at(cell.index);
        let lift =
            |path: &str, value| self.swept.iter().position(|swept| *swept == path).map_or(value, |axis| values[axis]);
        let mut run = Run::new(network, &self.task.train, self.optimizer, *plan, *seed, &lift);

        let rows = if plan.batch == 0 { self.task.train.count } else { plan.batch };
        let steps_per_checkpoint = (WORK_PER_CHECKPOINT / network.size / rows.max(16)).max(1);
        let mut tally = Tally::default();
        for t in 0..plan.steps {
            if t.is_multiple_of(steps_per_checkpoint) {
                executor.checkpoint().await?;
            }
            let Some(step) = run.step() else { break };
            tally.add(step.loss, t, *plan, self.target);
        }

        let has_failed = run.stop.is_some_and(|reason| reason.is_failure());
        let end = (!has_failed).then(|| (run.training_loss(), network.score(&run.trainer.weights, &self.task.test)));
        Ok(tally.outcome(plan.steps, end))
    }
}
