//! The cached stages: runs of a method on the objective, the user's own points, and the optimum.

use super::method::{BayesConfig, BayesOptimizer, FittedModel, Prior, Scorer};
use super::objective::Objective;
use serde::Serialize;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_lab::{Runner, Stage, Staged};

/// The timeline shows at most about this many snapshots.
const MAX_SNAPSHOTS: usize = 50;

#[derive(Clone, Copy, Serialize)]
pub(super) struct Budget {
    /// The size of the initial design.
    pub initial: usize,
    /// Including the initial ones.
    pub evaluations: usize,
}

#[derive(Clone)]
pub(super) struct Evaluation {
    /// In the unit cube.
    pub x: Vec<f64>,
    /// NaN where the formula is undefined.
    pub measured: f64,
    pub true_value: f64,
}

/// A method's model and proposal after some evaluations.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub evaluations: usize,
    pub model: FittedModel,
    pub scorer: Scorer,
    pub next: Vec<f64>,
}

/// An optimizer, with the evaluations that it has been told.
#[derive(Clone)]
pub(super) struct SearchState {
    pub optimizer: BayesOptimizer,
    pub evaluations: Vec<Evaluation>,
}

impl SearchState {
    fn record(&mut self, objective: &Objective, x: &[f64], measured: f64) {
        self.evaluations.push(Evaluation { x: x.to_vec(), measured, true_value: objective.true_value(x) });

        // An undefined value counts as the worst seen so far, which turns the search away from it.
        let rewards = self.evaluations.iter().map(|evaluation| objective.goal.reward_sign() * evaluation.measured);
        let worst = rewards.clone().reduce(f64::min).filter(|worst| worst.is_finite()).unwrap_or(0.0);
        self.optimizer.x.push(x.to_vec());
        self.optimizer.rewards = rewards.map(|reward| if reward.is_nan() { worst } else { reward }).collect();
    }

    fn measure(&self, objective: &Objective, x: &[f64], seed: u64, may_crash: bool) -> f64 {
        objective.measure(x, seed, self.evaluations.len() + 1, may_crash)
    }

    async fn fit_and_propose(&mut self, executor: &dyn Executor, is_final: bool) -> Result<Snapshot> {
        let mut model = self.optimizer.fit(executor, is_final).await?;
        if self.evaluations[model.recommended].measured.is_nan() {
            // Until a value is defined, any point is as good as the first.
            let first_defined = self.evaluations.iter().position(|evaluation| evaluation.measured.is_finite());
            model.recommended = first_defined.unwrap_or(0);
        }
        let (next, scorer) = self.optimizer.propose(executor, &model).await?;
        Ok(Snapshot { evaluations: self.evaluations.len(), model, scorer, next })
    }

    pub fn recommended(&self, snapshot: &Snapshot) -> &Evaluation {
        &self.evaluations[snapshot.model.recommended]
    }
}

/// Where a search ended.
#[derive(Clone)]
pub(super) struct FinalState {
    pub search: SearchState,
    pub snapshot: Snapshot,
}

/// One method's run on one seed.
pub(super) struct Run {
    /// The true value of the recommended point, after the initial design and after each later evaluation.
    pub recommended_values: Vec<f64>,
    /// Some of those before the final one.
    pub snapshots: Vec<Snapshot>,
    pub end: FinalState,
}

/// The stage of one run, of which it keeps only [`Run::recommended_values`].
#[derive(Serialize)]
pub(super) struct Trial<'a> {
    pub objective: &'a Objective,
    pub config: BayesConfig,
    pub budget: Budget,
    pub seed: u64,
}

impl Trial<'_> {
    async fn run(&self, executor: &dyn Executor, keeps_snapshots: bool) -> Result<Run> {
        let Self { objective, config, budget, seed } = *self;
        let optimizer = BayesOptimizer::new(config, Prior::new(config.kernel, objective.space().dimension()), seed);
        let mut search = SearchState { optimizer, evaluations: vec![] };

        let mut design = Stream::new(seed, "design", &[]);
        for _ in 0..budget.initial {
            let x = design.point(objective.space().dimension());
            let measured = search.measure(objective, &x, seed, true);
            search.record(objective, &x, measured);
        }

        let steps = budget.evaluations - budget.initial;
        let stride = steps.div_ceil(MAX_SNAPSHOTS).max(1);
        let mut snapshot = search.fit_and_propose(executor, steps == 0).await?;
        let mut recommended_values = vec![search.recommended(&snapshot).true_value];
        let mut snapshots = Vec::new();
        for step in 0..steps {
            let measured = search.measure(objective, &snapshot.next, seed, true);
            search.record(objective, &snapshot.next, measured);
            if keeps_snapshots && step.is_multiple_of(stride) {
                snapshots.push(snapshot);
            }
            snapshot = search.fit_and_propose(executor, step + 1 == steps).await?;
            recommended_values.push(search.recommended(&snapshot).true_value);
        }
        Ok(Run { recommended_values, snapshots, end: FinalState { search, snapshot } })
    }
}

impl Stage for Trial<'_> {
    type Output = Vec<f64>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<f64>> {
        Ok(self.run(runner, false).await?.recommended_values)
    }

    fn checkpoints(&self) -> usize {
        // Most come from scoring the candidates, of which a fitted model has more.
        let per_step = if self.config.is_fitted() { 20 } else { 13 };
        per_step * (self.budget.evaluations - self.budget.initial + 1)
    }
}

/// The run that the figures show, which is kept whole.
#[derive(Serialize)]
pub(super) struct MainRun<'a>(pub Trial<'a>);

impl Stage for MainRun<'_> {
    type Output = Run;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Run> {
        let run = self.0.run(runner, true).await?;
        if run.end.search.evaluations.iter().all(|evaluation| evaluation.measured.is_nan()) {
            return Err(Error::input("The formula is undefined at every point tried. Check the bounds.").at("formula"));
        }
        Ok(run)
    }

    fn checkpoints(&self) -> usize {
        self.0.checkpoints()
    }
}

/// A point that the user adds after the run.
#[derive(Serialize)]
pub(super) struct UserPoint {
    /// In the unit cube.
    pub x: Vec<f64>,
    /// Without it, the objective is measured.
    pub value: Option<f64>,
    pub crashes: bool,
}

/// Continues the main run with the user's points. The model is fitted again after each.
#[derive(Serialize)]
pub(super) struct AddUserPoints<'a> {
    pub run: &'a Staged<Run>,
    pub objective: &'a Objective,
    pub seed: u64,
    pub points: &'a [UserPoint],
}

impl Stage for AddUserPoints<'_> {
    type Output = FinalState;

    async fn compute(&self, runner: &Runner<'_>) -> Result<FinalState> {
        let FinalState { mut search, mut snapshot } = self.run.end.clone();
        for point in self.points {
            if point.value.is_some() || point.crashes {
                search.optimizer.expect_noise();
            }
            let mut measured =
                point.value.unwrap_or_else(|| search.measure(self.objective, &point.x, self.seed, false));
            if point.crashes {
                measured += self.objective.crash_error();
            }
            search.record(self.objective, &point.x, measured);
            snapshot = search.fit_and_propose(runner, true).await?;
        }
        Ok(FinalState { search, snapshot })
    }
}

#[derive(Serialize)]
pub(super) struct FindOptimum<'a>(pub &'a Objective);

impl Stage for FindOptimum<'_> {
    type Output = f64;

    async fn compute(&self, runner: &Runner<'_>) -> Result<f64> {
        self.0.optimum(runner).await
    }
}
