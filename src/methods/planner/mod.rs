//! Ask and tell: Bayesian optimization of experiments that are run elsewhere.

pub(crate) mod config;
pub(crate) mod goal;

pub use goal::Goal;

use crate::bayes::method::{
    BayesConfig, BayesOptimizer, FittedModel, Inference, MAX_OBSERVATIONS, Surrogate, is_among,
};
use crate::box_problem::MAX_MAGNITUDE;
use crate::mobo_osd::method::{MoboConfig, MoboOptimizer, pareto_indices, reference_beyond};
use config::{Method, PlannerConfig};
use goal::negate_maximized;
use serde::Serialize;
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::executor::{Executor, OnCpu};
use talweg_core::random::sobol;
use talweg_core::scalar::{arg_max, distance};
use ts_rs::TS;

pub(crate) const MAX_BATCH: usize = 100;
/// How far outside its bounds an input may be, in widths of those bounds.
pub(crate) const MAX_UNIT_COORDINATE: f64 = 1e6;
const MAX_PENDING: usize = 400;
/// MOBO-OSD's search lines.
const DIRECTIONS: usize = 20;
/// A result this near to a pending point, in the unit cube, is taken to be its result.
const MATCH_DISTANCE: f64 = 0.02;

/// An experiment to run.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct Suggestion {
    pub x: Vec<f64>,
    /// The expected value of each outcome; empty until there is a model.
    pub predicted: Vec<f64>,
    /// The standard deviation of each prediction, without the noise of measuring.
    pub sd: Vec<f64>,
}

/// An experiment with its outcomes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Observation {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
}

#[derive(Clone, Debug)]
enum Optimizer {
    SingleObjective {
        optimizer: Box<BayesOptimizer>,
        /// Kept until the next result is told.
        model: Option<FittedModel>,
    },
    MultiObjective(Box<MoboOptimizer>),
}

impl Optimizer {
    fn new(config: &PlannerConfig) -> Self {
        let space = config.space.clone();
        let kernel = config.kernel;
        let is_noiseless = !config.is_noisy;
        match config.method {
            Method::SingleObjective(strategy) => {
                let bayes = BayesConfig { strategy, kernel, inference: Inference::Fitted, is_noiseless };
                Self::SingleObjective {
                    optimizer: Box::new(BayesOptimizer::new(bayes, space, config.seed)),
                    model: None,
                }
            }
            Method::MultiObjective(method) => {
                let objectives = config.goals.len();
                let mobo = MoboConfig { method, objectives, directions: DIRECTIONS, kernel, is_noiseless };
                Self::MultiObjective(Box::new(MoboOptimizer::new(mobo, space, config.seed)))
            }
        }
    }

    fn tell(&mut self, unit: Vec<f64>, losses: Vec<f64>) {
        match self {
            Self::SingleObjective { optimizer, model } => {
                optimizer.tell(unit, -losses[0]);
                *model = None;
            }
            Self::MultiObjective(optimizer) => optimizer.tell(unit, losses),
        }
    }
}

/// Chooses experiments that you run yourself: [`ask`](Self::ask) for some, and [`tell`](Self::tell) their results.
///
/// ```
/// use serde_json::json;
///
/// let mut planner = talweg::Planner::new(&json!({"bounds": [[-2, 2], [0.001, 10]], "log": [1]}))?;
/// for _ in 0..8 {
///     for suggestion in planner.ask(3)? {
///         let [a, b] = suggestion.x[..] else { unreachable!() };
///         planner.tell(&suggestion.x, &[(a - 1.0).powi(2) + (b.log10() + 1.0).powi(2)])?;
///     }
/// }
/// assert!(planner.best()[0].y[0] < 0.01);
/// # Ok::<(), talweg::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Planner {
    config: PlannerConfig,
    optimizer: Optimizer,
    observations: Vec<Observation>,
    /// The experiments under way, in the unit cube.
    pending: Vec<Vec<f64>>,
    /// The latest model of each outcome, in its own units. There are none before the first fit.
    surrogates: Vec<Surrogate>,
}

impl Planner {
    /// `options` has `bounds`, and perhaps `goal` (a list for several outcomes), `log` and `whole` (indices of inputs),
    /// `method`, `kernel`, `noisy`, `initial`, `reference` and `seed`.
    pub fn new(options: &Value) -> Result<Self> {
        PlannerConfig::from_json(options).map(Self::with_config)
    }

    pub(crate) fn with_config(config: PlannerConfig) -> Self {
        let optimizer = Optimizer::new(&config);
        Self { config, optimizer, observations: vec![], pending: vec![], surrogates: vec![] }
    }

    fn to_unit_checked(&self, x: &[f64]) -> Result<Vec<f64>> {
        let space = &self.config.space;
        if x.len() != space.dimension() {
            return Err(Error::input(format!("Expected {} inputs, not {}.", space.dimension(), x.len())));
        }
        for (input, &value) in space.inputs.iter().zip(x) {
            if !(-MAX_UNIT_COORDINATE..=MAX_UNIT_COORDINATE).contains(&input.to_unit(value)) {
                return Err(Error::input(format!("{value} is too far outside the bounds of “{}”.", input.name)));
            }
        }
        Ok(space.to_unit(x))
    }

    /// Records a result. The experiment need not have been suggested, and results may come in any order.
    pub fn tell(&mut self, x: &[f64], outcomes: &[f64]) -> Result<()> {
        let unit = self.to_unit_checked(x)?;
        let count = self.config.goals.len();
        if outcomes.len() != count || !outcomes.iter().all(|value| value.abs() <= MAX_MAGNITUDE) {
            return Err(Error::input(format!(
                "Expected a number of size at most 1e100 for each outcome ({count}), not {outcomes:?}."
            )));
        }
        if self.observations.len() == MAX_OBSERVATIONS {
            return Err(Error::input(format!("A model holds at most {MAX_OBSERVATIONS} results.")));
        }

        self.cancel(x)?;
        self.optimizer.tell(unit, negate_maximized(&self.config.goals, outcomes));
        self.observations.push(Observation { x: x.to_vec(), y: outcomes.to_vec() });
        Ok(())
    }

    /// Stops waiting for a suggested experiment, such as one that failed.
    pub fn cancel(&mut self, x: &[f64]) -> Result<()> {
        let unit = self.to_unit_checked(x)?;
        let nearest = arg_max(self.pending.iter().map(|point| -distance(point, &unit)));
        if self.pending.get(nearest).is_some_and(|point| distance(point, &unit) < MATCH_DISTANCE) {
            self.pending.remove(nearest);
        }
        Ok(())
    }

    /// Notes an experiment that is under way.
    pub(crate) fn add_pending(&mut self, x: &[f64]) -> Result<()> {
        self.pending.push(self.to_unit_checked(x)?);
        Ok(())
    }

    /// The next `count` experiments. They steer clear of those asked for earlier and not yet told.
    pub fn ask(&mut self, count: usize) -> Result<Vec<Suggestion>> {
        OnCpu::finish(self.ask_with(&OnCpu, count))
    }

    pub(crate) async fn ask_with(&mut self, executor: &dyn Executor, count: usize) -> Result<Vec<Suggestion>> {
        let waiting = self.pending.len();
        if !(1..=MAX_BATCH).contains(&count) {
            return Err(Error::input(format!("A batch has 1 to {MAX_BATCH} experiments, not {count}.")));
        }
        if waiting + count > MAX_PENDING {
            return Err(Error::input(format!(
                "At most {MAX_PENDING} experiments can wait for results, and {waiting} already do."
            )));
        }

        if self.observations.len() < self.config.initial {
            for _ in 0..count {
                self.pending.push(self.next_design_point());
            }
        } else {
            self.propose(executor, count).await?;
        }
        Ok(self.pending[waiting..].iter().map(|unit| self.suggestion(unit)).collect())
    }

    /// The next point of a Sobol sequence that is new. Whole numbers may leave none, and then a point repeats.
    fn next_design_point(&self) -> Vec<f64> {
        let space = &self.config.space;
        let mut taken: Vec<Vec<f64>> = self.observations.iter().map(|result| space.to_unit(&result.x)).collect();
        taken.extend_from_slice(&self.pending);

        let point = |index| space.snap(&sobol(self.config.seed, index, space.dimension()));
        let first = taken.len();
        (first..first + 200).map(point).find(|point| !is_among(point, &taken)).unwrap_or_else(|| point(first))
    }

    /// Adds the optimizer's next `count` points to the pending ones, and keeps the models that chose them.
    async fn propose(&mut self, executor: &dyn Executor, count: usize) -> Result<()> {
        let goals = &self.config.goals;
        let reference = negate_maximized(goals, &self.reference());
        match &mut self.optimizer {
            Optimizer::SingleObjective { optimizer, model } => {
                let model = match model {
                    Some(model) => model,
                    None => model.insert(optimizer.fit(executor, true).await?),
                };
                for _ in 0..count {
                    let (x, _) = optimizer.propose(executor, model, &self.pending).await?;
                    self.pending.push(x);
                }
                let standardizer = model.standardizer.times(goals[0].reward_sign());
                self.surrogates = vec![Surrogate { gp: model.main_surface().clone(), standardizer }];
            }
            Optimizer::MultiObjective(optimizer) => {
                let round = optimizer.propose(executor, count, &reference, &self.pending).await?;
                self.surrogates = round.loss_surrogates();
                for (surrogate, goal) in self.surrogates.iter_mut().zip(goals) {
                    surrogate.standardizer = surrogate.standardizer.times(goal.loss_sign());
                }
                self.pending.extend(round.batch);
            }
        }
        Ok(())
    }

    fn suggestion(&self, unit: &[f64]) -> Suggestion {
        let predictions = self.surrogates.iter().map(|surrogate| surrogate.predict(unit));
        let (predicted, sd) = predictions.map(|prediction| (prediction.mean, prediction.sd)).unzip();
        Suggestion { x: self.config.space.to_native(unit), predicted, sd }
    }

    pub fn observations(&self) -> &[Observation] {
        &self.observations
    }

    /// The results that no other beats in every outcome: with one outcome, the best.
    pub fn best(&self) -> Vec<Observation> {
        pareto_indices(&self.losses()).into_iter().map(|index| self.observations[index].clone()).collect()
    }

    /// Each observation's outcomes, with the maximized ones negated.
    pub(crate) fn losses(&self) -> Vec<Vec<f64>> {
        self.observations.iter().map(|result| negate_maximized(&self.config.goals, &result.y)).collect()
    }

    /// The reference point that was given, or else one a little worse than every result.
    pub(crate) fn reference(&self) -> Vec<f64> {
        let goals = &self.config.goals;
        match &self.config.reference {
            Some(given) => given.clone(),
            None => negate_maximized(goals, &reference_beyond(&self.losses(), goals.len())),
        }
    }

    pub(crate) fn surrogates(&self) -> &[Surrogate] {
        &self.surrogates
    }
}
