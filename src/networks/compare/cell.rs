//! One cell of the table: an optimizer is tuned on a problem, and then runs on the seeds of the comparison.

use super::Comparison;
use super::contestant::Contestant;
use super::problem::{Loaded, Objective, Problem};
use crate::tuning::{Ladder, NetworkTrials, RateGrid, RunEnd, Scored, Search, Tuned};
use serde::{Deserialize, Serialize};
use talweg_core::error::{Error, Result};
use talweg_core::kernel::Grid;
use talweg_core::optim::{self, Ensemble, Optimizer, OptimizerRun, Reason, output};
use talweg_lab::backend::{GridKernel, on_cpu};
use talweg_lab::repeats::{TUNING_OFFSET, repeated};
use talweg_lab::{Runner, Stage};

/// Runs on a formula are cheap, so its grid is finer and wider than a network's.
pub(super) const FORMULA_GRID: RateGrid = RateGrid { per_decade: 8, decades_each_way: 3, extension: 2, seeds: 5 };
const STEPS_PER_CHECKPOINT: usize = 256;

#[derive(Serialize, Deserialize)]
pub(super) struct Cell {
    pub tuned: Tuned,
    /// One for each seed.
    pub ends: Vec<RunEnd>,
}

impl Cell {
    pub fn losses(&self) -> Vec<f64> {
        self.ends.iter().map(|end| end.loss).collect()
    }
}

/// The contestant's run on the problem, as it was tuned.
pub(super) fn tuned_optimizer(problem: &Problem, contestant: &Contestant, tuned: &Tuned) -> Result<Optimizer> {
    let mut optimizer = contestant.for_budget(problem.budget(), &tuned.numbers, &problem.methods())?;
    let default = optimizer.method.rate_unit.default_rate(problem.typical_rates());
    if let Some(lr) = tuned.lr.or(default) {
        optimizer.set_lr(lr);
    }
    Ok(optimizer)
}

/// The last point of a run that is within a `budget` of evaluations.
async fn run_on_formula(
    runner: &Runner<'_>,
    problem: &optim::Problem,
    optimizer: &Optimizer,
    budget: usize,
) -> Result<RunEnd> {
    let mut run = OptimizerRun::new(problem, optimizer);
    let mut end = RunEnd { loss: run.loss(), steps: 0 };
    while run.advance().is_some() && run.evaluations() <= budget {
        end = RunEnd { loss: run.loss(), steps: run.t };
        if run.t % STEPS_PER_CHECKPOINT == 1 {
            runner.checkpoint().await?;
        }
    }
    Ok(end)
}

/// The stage that tunes. A change in the number of seeds does not repeat it.
#[derive(Serialize)]
pub(super) struct TuningStage<'a> {
    fingerprint: u64,
    contestant: &'a Contestant,
    most_ladders: usize,
    seed: u64,
    scored: Option<Scored>,
    #[serde(skip)]
    problem: &'a Problem,
    #[serde(skip)]
    loaded: &'a Loaded,
}

/// How a problem runs an optimizer.
enum Trials<'a> {
    Formula { problem: &'a optim::Problem, scatter: f64 },
    Network(NetworkTrials<'a>),
}

impl<'a> TuningStage<'a> {
    pub fn new(comparison: &Comparison, problem: &'a Problem, loaded: &'a Loaded, contestant: &'a Contestant) -> Self {
        let most_ladders = comparison.contestants.iter().map(|contestant| contestant.ladders.len()).max().unwrap_or(0);
        let scored = matches!(loaded, Loaded::Network(_)).then_some(comparison.scored);
        let (fingerprint, seed) = (problem.fingerprint, comparison.seed);
        Self { fingerprint, contestant, most_ladders, seed, scored, problem, loaded }
    }

    fn trials(&self) -> Result<Trials<'_>> {
        match (&self.problem.objective, self.loaded, self.scored) {
            (Objective::Formula { landscape, scatter }, ..) => {
                Ok(Trials::Formula { problem: &landscape.problem, scatter: *scatter })
            }
            (Objective::Network(setup), Loaded::Network(loaded), Some(scored)) => {
                let budget = Some(self.problem.budget());
                Ok(Trials::Network(NetworkTrials {
                    task: &loaded.task,
                    plan: setup.plan,
                    budget,
                    seed: self.seed,
                    scored,
                }))
            }
            _ => Err(Error::Internal("A problem's network is not loaded.".into())),
        }
    }

    fn grid(&self) -> RateGrid {
        if self.scored.is_some() { NetworkTrials::GRID } else { FORMULA_GRID }
    }

    /// The run on the seed that lies `offset` after the comparison's.
    pub async fn run(&self, runner: &Runner<'_>, optimizer: &Optimizer, offset: u64) -> Result<RunEnd> {
        match self.trials()? {
            Trials::Network(trials) => trials.run(runner, optimizer, offset).await,
            Trials::Formula { problem, scatter } => {
                let problem = optim::Problem { steps: optimizer.steps(), ..repeated(problem, offset, scatter) };
                run_on_formula(runner, &problem, optimizer, self.problem.budget()).await
            }
        }
    }

    /// The final loss at each rate, on one seed of a formula.
    async fn sweep(
        &self,
        runner: &Runner<'_>,
        problem: &optim::Problem,
        optimizer: &Optimizer,
        rates: &[f64],
    ) -> Result<Vec<f64>> {
        if self.contestant.is_search() {
            runner.note(on_cpu(runner, "tuning of searches", "they have no kernel"));
            let mut optimizer = optimizer.clone();
            let mut losses = Vec::new();
            for &rate in rates {
                optimizer.set_lr(rate);
                losses.push(run_on_formula(runner, problem, &optimizer, self.problem.budget()).await?.loss);
            }
            return Ok(losses);
        }

        let ensemble = Ensemble { problem, optimizer, swept: ["run.lr", ""], tolerance: None };
        let grid = Grid { columns: rates.to_vec(), rows: vec![0.0], steps: problem.steps, seed: problem.seed };
        let mut kernel = GridKernel::for_ensemble(runner, "tuning on formulas", &ensemble, &grid).await?;
        let cells = kernel.run_all().await?;
        runner.note(kernel.usage);
        let loss = |cell: &[f64]| {
            if Reason::from_code(cell[output::STOP]).is_failure() { f64::NAN } else { cell[output::LOSS] }
        };
        Ok(cells.chunks(ensemble.width()).map(loss).collect())
    }

    async fn mean_losses(&self, runner: &Runner<'_>, optimizer: &Optimizer, rates: &[f64]) -> Result<Vec<f64>> {
        let (problem, scatter) = match self.trials()? {
            Trials::Network(trials) => return trials.mean_losses(runner, optimizer, rates).await,
            Trials::Formula { problem, scatter } => (problem, scatter),
        };
        let seeds = if self.problem.is_random_for(self.contestant) { FORMULA_GRID.seeds } else { 1 };
        let mut means = vec![0.0; rates.len()];
        for offset in TUNING_OFFSET..TUNING_OFFSET + seeds {
            let problem = optim::Problem { steps: optimizer.steps(), ..repeated(problem, offset, scatter) };
            for (mean, loss) in means.iter_mut().zip(self.sweep(runner, &problem, optimizer, rates).await?) {
                *mean += loss / seeds as f64;
            }
        }
        Ok(means)
    }
}

impl Stage for TuningStage<'_> {
    type Output = Tuned;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Tuned> {
        let Self { problem, contestant, .. } = self;
        let methods = problem.methods();
        let optimizer_with = |numbers: &[f64]| contestant.for_budget(problem.budget(), numbers, &methods);
        let search = Search::new(
            self.grid(),
            &optimizer_with(&[])?,
            problem.typical_rates(),
            &contestant.ladders,
            self.most_ladders,
        );
        search.run(async |numbers, rates| self.mean_losses(runner, &optimizer_with(numbers)?, rates).await).await
    }
}

#[derive(Serialize)]
pub(super) struct CellStage<'a> {
    name: String,
    tuning: TuningStage<'a>,
    seeds: usize,
}

impl<'a> CellStage<'a> {
    pub fn new(
        comparison: &Comparison,
        name: String,
        problem: &'a Problem,
        loaded: &'a Loaded,
        contestant: &'a Contestant,
    ) -> Self {
        Self { name, tuning: TuningStage::new(comparison, problem, loaded, contestant), seeds: comparison.seeds }
    }
}

impl Stage for CellStage<'_> {
    type Output = Cell;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Cell> {
        let stage = &self.tuning;
        let tuned = Tuned::clone(&*runner.stage(&format!("{}, tuning", self.name), TuningStage { ..*stage }).await?);
        let optimizer = tuned_optimizer(stage.problem, stage.contestant, &tuned)?;

        let mut ends = vec![stage.run(runner, &optimizer, 0).await?];
        if stage.problem.is_random_for(stage.contestant) {
            for offset in 1..self.seeds as u64 {
                ends.push(stage.run(runner, &optimizer, offset).await?);
            }
        }
        ends.resize(self.seeds, ends[0]);
        Ok(Cell { tuned, ends })
    }

    fn checkpoints(&self) -> usize {
        let stage = &self.tuning;
        let grid = stage.grid();
        let runs = grid.count() * Ladder::FIRST_RUNGS.pow(stage.most_ladders as u32) * grid.seeds as usize + self.seeds;
        if stage.scored.is_some() { runs.saturating_mul(stage.problem.budget() / stage.contestant.cost()) } else { 1 }
    }
}
