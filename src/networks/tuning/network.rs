//! Trials and scored runs on a network.

use super::RateGrid;
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::kernel::Grid;
use talweg_core::optim::{DIVERGENCE_FACTOR, Optimizer};
use talweg_lab::Runner;
use talweg_lab::backend::{Preference, TOO_SMALL, on_cpu};
use talweg_lab::claims::mean;
use talweg_lab::repeats::TUNING_OFFSET;
use talweg_perceptron::gpu::{LEAST_INVOCATIONS, SweepKernel};
use talweg_perceptron::sweep::{Cell, Sweep};
use talweg_perceptron::{Plan, Precision, Run, TrainingTask};

const TASK: &str = "tuning on networks";

/// The rows whose final loss counts.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub(crate) enum Scored {
    Training,
    Test,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RunEnd {
    /// NaN if the run failed.
    pub loss: f64,
    pub steps: usize,
}

pub(crate) struct NetworkTrials<'a> {
    pub task: &'a TrainingTask,
    /// Each optimizer has its own number of steps.
    pub plan: Plan,
    /// In gradients of a batch. Without one, a search takes all its steps.
    pub budget: Option<usize>,
    pub seed: u64,
    pub scored: Scored,
}

impl NetworkTrials<'_> {
    pub const GRID: RateGrid = RateGrid { per_decade: 4, decades_each_way: 2, extension: 1, seeds: 3 };

    /// The run that the lab `training` makes on the seed that is `offset` after the spec's.
    pub async fn run(&self, runner: &Runner<'_>, optimizer: &Optimizer, offset: u64) -> Result<RunEnd> {
        let TrainingTask { network, train, test } = self.task;
        let plan = Plan { steps: optimizer.steps(), ..self.plan };
        let mut run = Run::new(network, train, optimizer, plan, self.seed + offset, &|_, value| value);

        // A search takes all rows in each evaluation, and its last step may overdraw the budget.
        let is_search = optimizer.method.family.is_search();
        let price = if is_search && plan.batch > 0 { train.count as f64 / plan.batch as f64 } else { 1.0 };
        let mut left = self.budget.map_or(f64::INFINITY, |budget| budget as f64);
        let mut weights = run.trainer.weights.clone();
        let mut steps = 0;
        while let Some(step) = run.step() {
            runner.checkpoint().await?;
            left -= price * step.evaluations as f64;
            if left < 0.0 {
                break;
            }
            weights.clone_from(&run.trainer.weights);
            steps += 1;
        }

        let loss = run.network.score(&weights, if self.scored == Scored::Test { test } else { train }).loss;
        let has_failed = run.stop.is_some_and(|reason| reason.is_failure()) || loss > DIVERGENCE_FACTOR;
        Ok(RunEnd { loss: if has_failed { f64::NAN } else { loss }, steps })
    }

    /// The loss of each rate on each seed, or `None` if the CPU is to find them.
    async fn on_gpu(&self, runner: &Runner<'_>, optimizer: &Optimizer, rates: &[f64]) -> Result<Option<Vec<f64>>> {
        let declined = |reason: &str| {
            runner.note(on_cpu(runner, TASK, reason));
            Ok(None)
        };
        let network = &self.task.network;
        let plan = Plan { steps: optimizer.steps(), ..self.plan };
        let rows = if plan.batch == 0 { self.task.train.count } else { plan.batch };
        let grid = Grid {
            columns: rates.to_vec(),
            rows: vec![0.0; Self::GRID.seeds as usize],
            steps: plan.steps,
            seed: self.seed,
        };
        let work = 3.0 * network.size as f64 * rows as f64 * plan.steps as f64 * grid.cells() as f64;
        if let Err(reason) = runner.gpu_for(work).await {
            return declined(&reason);
        } else if network.precision == Precision::Double {
            return declined("the spec asks for double precision");
        }

        let seed_of = |index: usize| self.seed + TUNING_OFFSET + (index / rates.len()) as u64;
        let cells = Vec::from_iter((0..grid.cells()).map(|index| Cell {
            index,
            network: network.clone(),
            plan,
            seed: seed_of(index),
        }));
        let sweep = Sweep { task: self.task, optimizer, swept: ["run.lr", ""], grid: &grid, target: 0.0 };
        let kernel = match SweepKernel::new(&sweep, &cells[0]) {
            Ok(kernel) => kernel,
            Err(reason) => return declined(&reason),
        };
        if runner.preference() == Preference::Auto && cells.len() * kernel.team(&cells[0]) < LEAST_INVOCATIONS {
            return declined(TOO_SMALL);
        }
        let outcomes = kernel.run(runner, TASK, work, &cells).await?;
        let is_test = self.scored == Scored::Test;
        Ok(outcomes.map(|outcomes| outcomes.iter().map(|end| if is_test { end.test.loss } else { end.loss }).collect()))
    }

    /// Each rate's mean final loss on the seeds of tuning.
    pub async fn mean_losses(&self, runner: &Runner<'_>, optimizer: &Optimizer, rates: &[f64]) -> Result<Vec<f64>> {
        let mut losses = self.on_gpu(runner, optimizer, rates).await?.unwrap_or_default();
        let mut optimizer = optimizer.clone();
        for index in losses.len()..rates.len() * Self::GRID.seeds as usize {
            optimizer.set_lr(rates[index % rates.len()]);
            losses.push(self.run(runner, &optimizer, TUNING_OFFSET + (index / rates.len()) as u64).await?.loss);
        }
        let of_rate = |rate: usize| Vec::from_iter(losses[rate..].iter().step_by(rates.len()).copied());
        Ok((0..rates.len()).map(|rate| mean(&of_rate(rate))).collect())
    }
}
