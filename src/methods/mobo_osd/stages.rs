//! The cached stages: runs of a method on the objectives.

use super::method::{MoboConfig, MoboOptimizer, NonDominatedRegion, Round, reference_beyond};
use super::objectives::{Objectives, defined, is_defined};
use crate::planner::goal::negate_maximized;
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::sobol;
use talweg_lab::{Runner, Stage};

/// The timeline shows at most about this many rounds.
const MAX_SNAPSHOTS: usize = 40;

#[derive(Clone, Copy, Serialize)]
pub(super) struct Budget {
    /// The size of the initial design.
    pub initial: usize,
    /// Including the initial ones.
    pub evaluations: usize,
    pub batch: usize,
}

impl Budget {
    /// The number of evaluations after the initial design and after each batch.
    pub fn counts(&self) -> Vec<usize> {
        (self.initial..self.evaluations).step_by(self.batch).chain([self.evaluations]).collect()
    }
}

/// A round that the timeline shows.
pub(super) struct Snapshot {
    /// The evaluations before its batch.
    pub evaluations: usize,
    pub round: Round,
}

/// One method's run on one seed.
pub(super) struct Run {
    pub optimizer: MoboOptimizer,
    /// The objectives at each of the optimizer's points; NaN where one is undefined.
    pub values: Vec<Vec<f64>>,
    /// After each of [`Budget::counts`], so far.
    pub hypervolumes: Vec<f64>,
    /// Some of the rounds, the last among them.
    pub snapshots: Vec<Snapshot>,
}

impl Run {
    fn evaluate(&mut self, objectives: &Objectives, batch: &[Vec<f64>]) -> Result<()> {
        self.values.extend(batch.iter().map(|x| objectives.problem.values(x)));
        let mut losses: Vec<Vec<f64>> =
            self.values.iter().map(|values| negate_maximized(&objectives.goals, values)).collect();
        let defined_losses = defined(&losses);

        let reference = negate_maximized(&objectives.goals, &objectives.reference);
        self.hypervolumes.push(NonDominatedRegion::new(&reference, &defined_losses)?.hypervolume);

        // An undefined point counts as worse than any seen so far, which turns the search away from it.
        let worst = reference_beyond(&defined_losses, objectives.count());
        for undefined in losses.iter_mut().filter(|losses| !is_defined(losses)) {
            undefined.clone_from(&worst);
        }
        self.optimizer.x.extend_from_slice(batch);
        self.optimizer.y = losses;
        Ok(())
    }

    /// The latest. A run begins with the evaluation of its initial design, so there is one.
    pub fn hypervolume(&self) -> f64 {
        self.hypervolumes[self.hypervolumes.len() - 1]
    }
}

/// The stage of one run, of which it keeps only [`Run::hypervolumes`].
#[derive(Serialize)]
pub(super) struct Trial<'a> {
    pub objectives: &'a Objectives,
    pub config: MoboConfig,
    pub budget: Budget,
    pub seed: u64,
}

impl Trial<'_> {
    async fn run(&self, executor: &dyn Executor, before_round: &dyn Fn(&Run)) -> Result<Run> {
        let Self { objectives, config, budget, seed } = *self;
        let space = &objectives.problem.space;
        let optimizer = MoboOptimizer::new(config, space.dimension(), seed);
        let mut run = Run { optimizer, values: vec![], hypervolumes: vec![], snapshots: vec![] };

        let design: Vec<Vec<f64>> = (0..budget.initial).map(|index| sobol(seed, index, space.dimension())).collect();
        run.evaluate(objectives, &design)?;

        let reference = negate_maximized(&objectives.goals, &objectives.reference);
        let counts = budget.counts();
        let stride = counts.len().div_ceil(MAX_SNAPSHOTS);
        for (index, pair) in counts.windows(2).enumerate() {
            let before = pair[0];
            let after = pair[1];
            before_round(&run);
            let round = run.optimizer.propose(executor, after - before, &reference).await?;
            run.evaluate(objectives, &round.batch)?;
            if after == budget.evaluations || index.is_multiple_of(stride) {
                run.snapshots.push(Snapshot { evaluations: before, round });
            }
        }
        Ok(run)
    }
}

impl Stage for Trial<'_> {
    type Output = Vec<f64>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<f64>> {
        Ok(self.run(runner, &|_| ()).await?.hypervolumes)
    }

    fn checkpoints(&self) -> usize {
        let rounds = self.budget.counts().len() - 1;
        let points = self.budget.evaluations - self.budget.initial;
        // Scoring the candidates for one point takes about 30.
        rounds * (self.config.objectives + self.config.directions) + 30 * points
    }
}

/// The run that the figures show, which is kept whole.
#[derive(Serialize)]
pub(super) struct MainRun<'a> {
    pub trial: Trial<'a>,
    /// Shows the run so far.
    #[serde(skip)]
    pub preview: &'a dyn Fn(&Run),
}

impl Stage for MainRun<'_> {
    type Output = Run;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Run> {
        self.trial.run(runner, self.preview).await
    }

    fn checkpoints(&self) -> usize {
        self.trial.checkpoints()
    }
}
