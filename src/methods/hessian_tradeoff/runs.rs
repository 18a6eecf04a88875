//! Runs solvers on the objective: one with its whole path, or several in step until the first converges.

use super::method::{CountedRun, SolverConfig, Status};
use super::problem::Objective;
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::optim::FullOracle;
use talweg_core::optim::linear::Spectrum;
use talweg_core::optim::tradeoff::{Anchor, Constants};
use talweg_core::random::Stream;
use talweg_core::scalar::arg_max;
use talweg_lab::{Runner, Stage, Staged};

/// How far each coordinate of a further seed's start may move.
const JITTER: f64 = 0.2;

/// What a run cost, and where it ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunCost {
    pub gradients: usize,
    pub hessians: usize,
    pub converged: bool,
    /// Whether the curvature there is below −√(εL₂), the standard test for a saddle.
    pub on_saddle: bool,
    pub x: Vec<f64>,
    pub loss: f64,
}

impl RunCost {
    pub fn is_at_minimum(&self) -> bool {
        self.converged && !self.on_saddle
    }

    /// In gradients, at this `price` of a Hessian. Infinite for a run that found no minimum.
    pub fn total(&self, price: f64) -> f64 {
        if self.is_at_minimum() { self.gradients as f64 + price * self.hessians as f64 } else { f64::INFINITY }
    }
}

#[derive(Serialize, Deserialize)]
pub struct RecordedRun {
    /// The first two coordinates and the loss, at the start and after each gradient.
    pub points: Vec<[f64; 2]>,
    pub losses: Vec<f64>,
    /// Each anchor, with the count of gradients at which it was set.
    pub anchors: Vec<(usize, Anchor)>,
    pub cost: RunCost,
}

/// What all runs share: the objective, its bounds, and when to stop.
#[derive(Serialize)]
pub struct SolverRunner {
    pub objective: Staged<Objective>,
    pub epsilon: f64,
    pub l1: f64,
    pub l2: f64,
    pub budget: usize,
}

impl SolverRunner {
    pub fn constants(&self, radius: f64, patience: Option<f64>) -> Constants {
        Constants { epsilon: self.epsilon, radius, l1: self.l1, l2: self.l2, patience }
    }

    fn cost(&self, oracle: &mut dyn FullOracle, run: &CountedRun) -> RunCost {
        let converged = run.status == Status::Converged;
        let is_saddle = |hessian: Spectrum| hessian.values[hessian.lowest()] < -(self.epsilon * self.l2).sqrt();
        RunCost {
            gradients: run.gradients,
            hessians: run.hessians,
            converged,
            on_saddle: converged && Spectrum::of(&oracle.hessian(&run.x)).is_some_and(is_saddle),
            x: run.x.clone(),
            loss: oracle.loss(&run.x),
        }
    }

    /// Runs all `configs` in step, and gives the index and cost of the first to converge, or else of the lowest.
    pub async fn race(&self, runner: &Runner<'_>, configs: &[SolverConfig], start: &[f64]) -> Result<(usize, RunCost)> {
        let mut oracle = self.objective.oracle();
        let mut runs: Vec<_> = configs.iter().map(|&config| CountedRun::new(config, start, self.epsilon)).collect();
        for round in 0..self.budget {
            if round % 8 == 0 {
                runner.checkpoint().await?;
            }
            for run in runs.iter_mut().filter(|run| run.status == Status::Running) {
                run.advance(&mut *oracle);
            }
            let any_converged = runs.iter().any(|run| run.status == Status::Converged);
            let all_failed = runs.iter().all(|run| run.status == Status::Failed);
            if any_converged || all_failed {
                break;
            }
        }

        let mut costs: Vec<RunCost> = runs.iter().map(|run| self.cost(&mut *oracle, run)).collect();
        let any_converged = costs.iter().any(|cost| cost.converged);
        let score = |cost: &RunCost| if any_converged && !cost.converged { f64::NAN } else { -cost.loss };
        let best = arg_max(costs.iter().map(score));
        Ok((best, costs.swap_remove(best)))
    }

    pub async fn record(&self, runner: &Runner<'_>, config: SolverConfig) -> Result<RecordedRun> {
        let mut oracle = self.objective.oracle();
        let mut run = CountedRun::new(config, &self.objective.start(), self.epsilon);
        let mut points = Vec::new();
        let mut losses = Vec::new();
        let mut anchors = Vec::new();
        loop {
            runner.checkpoint().await?;
            points.push([run.x[0], run.x[1]]);
            losses.push(oracle.loss(&run.x));
            if run.status != Status::Running || run.gradients == self.budget {
                return Ok(RecordedRun { points, losses, anchors, cost: self.cost(&mut *oracle, &run) });
            }

            run.advance(&mut *oracle);
            if let Some(method) = run.tradeoff()
                && method.hessians > anchors.len()
                && let Some(mut anchor) = method.anchor.clone()
            {
                // The map needs only the plane of the first two coordinates.
                for vector in &mut anchor.metric.vectors {
                    vector.truncate(2);
                }
                anchors.push((run.gradients, anchor));
            }
        }
    }
}

/// The trade-off at the reader's radius.
#[derive(Serialize)]
pub struct TradeoffStage<'a> {
    pub solvers: &'a SolverRunner,
    pub radius: f64,
    pub patience: Option<f64>,
}

impl Stage for TradeoffStage<'_> {
    type Output = RecordedRun;

    async fn compute(&self, runner: &Runner<'_>) -> Result<RecordedRun> {
        let constants = self.solvers.constants(self.radius, self.patience);
        self.solvers.record(runner, SolverConfig::Tradeoff(constants)).await
    }
}

/// The trade-off at each of some radii.
#[derive(Serialize)]
pub struct SweepStage<'a> {
    pub solvers: &'a SolverRunner,
    pub radii: &'a [f64],
    pub patience: Option<f64>,
    /// Moves the start at random.
    pub seed: Option<u64>,
}

impl Stage for SweepStage<'_> {
    type Output = Vec<RunCost>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<RunCost>> {
        let mut start = self.solvers.objective.start();
        if let Some(seed) = self.seed {
            let mut stream = Stream::new(seed, "start", &[]);
            for coordinate in &mut start {
                *coordinate += JITTER * (2.0 * stream.uniform() - 1.0);
            }
        }

        let mut costs = Vec::new();
        for &radius in self.radii {
            let config = SolverConfig::Tradeoff(self.solvers.constants(radius, self.patience));
            let (_, cost) = self.solvers.race(runner, &[config], &start).await?;
            costs.push(cost);
        }
        Ok(costs)
    }
}
