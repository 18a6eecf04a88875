//! Ask and tell: Bayesian optimization of experiments that are run elsewhere.

mod acquisition;
pub(crate) mod aim;
mod batch;
pub(crate) mod config;
pub(crate) mod designs;
pub(crate) mod diagnostics;
mod encoder;
pub(crate) mod goal;
mod guided;
pub(crate) mod keys;
pub(crate) mod model;
mod osd;
mod search;
pub(crate) mod space;
mod unguided;

pub use diagnostics::Validation;
pub use goal::Goal;
pub use space::Setting;

use crate::box_problem::MAX_MAGNITUDE;
use config::PlannerConfig;
use designs::Designs;
use encoder::Encoder;
use model::{Fitter, Model};
use serde::Serialize;
use serde_json::Value;
use space::PointSet;
use talweg_core::error::{Error, Result};
use talweg_core::executor::{Executor, OnCpu};
use talweg_core::scalar::{arg_max, distance};
use ts_rs::TS;

pub(crate) const MAX_BATCH: usize = 100;
pub(crate) const MAX_PENDING: usize = 400;
const MAX_RESULTS: usize = 20_000;
/// A model's time grows with the cube of their number.
const MAX_DESIGNS: usize = 2000;
/// A result this near to a pending point, in the model's features, is taken to be its result.
const MATCH_DISTANCE: f64 = 0.02;

/// Refuses more `results` than a model holds, or results of more different `designs`.
pub(crate) fn check_size(results: usize, designs: usize) -> Result<()> {
    if results > MAX_RESULTS || designs > MAX_DESIGNS {
        let limits = format!("A model holds at most {MAX_RESULTS} results of {MAX_DESIGNS} different conditions");
        return Err(Error::input(format!("{limits}, not {results} of {designs}.")));
    }
    Ok(())
}

/// An experiment to run, or any conditions with their prediction.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct Suggestion {
    /// Each input's value. For a category it is the index of the name.
    #[serde(skip)]
    pub x: Vec<f64>,
    /// Each input's value. A category has its name.
    #[serde(rename = "x")]
    #[ts(as = "Vec<f64>")]
    pub settings: Vec<Setting>,
    /// The expected value of each outcome; empty until there is a model.
    pub predicted: Vec<f64>,
    /// The standard deviation of each result about its prediction. For a formula it leaves out the noise.
    pub sd: Vec<f64>,
}

/// An experiment with its outcomes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Observation {
    /// Each input's value. For a category it is the index of the name.
    #[serde(skip)]
    pub x: Vec<f64>,
    /// Each input's value. A category has its name.
    #[serde(rename = "x")]
    pub settings: Vec<Setting>,
    pub y: Vec<f64>,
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
///
/// With categories and constraints:
///
/// ```
/// use serde_json::json;
/// use talweg::{Planner, Setting};
///
/// let mut planner = Planner::new(&json!({
///     "inputs": ["solvent", "heat"],
///     "bounds": [null, [20, 120]],
///     "levels": {"solvent": ["THF", "toluene"]},
///     "constraints": ["if solvent = THF then heat <= 66"],
///     "goal": "max",
/// }))?;
/// planner.tell(&planner.point(&json!(["toluene", 80]))?, &[41.0])?;
/// for next in planner.ask(8)? {
///     assert!(next.settings[0] == Setting::Name("toluene".into()) || next.x[1] <= 66.0);
/// }
/// # Ok::<(), talweg::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Planner {
    config: PlannerConfig,
    observations: Vec<Observation>,
    designs: Designs,
    /// The experiments under way.
    pending: Vec<Vec<f64>>,
    /// The experiments that gave no result, and are not suggested again.
    failed: PointSet,
    fitter: Option<Fitter>,
    /// Kept until the next result is told.
    model: Option<Model>,
    /// How many of the latest batch were new, if the space ran out.
    last_new_count: Option<usize>,
}

impl Planner {
    /// `options` has the keys of a table's spec in the `bayes` lab: `bounds`, and perhaps `inputs` and `outcomes` (their
    /// names), `levels`, `steps`, `log`, `whole`, `constraints`, `candidates`, `goal` (a list for several outcomes),
    /// `method`, `kernel`, `noisy`, `initial`, `reference` and `seed`. An input may also be referred to by its index.
    pub fn new(options: &Value) -> Result<Self> {
        PlannerConfig::from_json(options).map(Self::with_config)
    }

    pub(crate) fn with_config(config: PlannerConfig) -> Self {
        Self {
            config,
            observations: vec![],
            designs: Designs::default(),
            pending: vec![],
            failed: PointSet::default(),
            fitter: None,
            model: None,
            last_new_count: None,
        }
    }

    /// The numbers that the other methods take, for a list of numbers and names, or for an object of them by input.
    pub fn point(&self, conditions: &Value) -> Result<Vec<f64>> {
        self.config.space.point(conditions)
    }

    /// Records a result. The experiment need not have been suggested, and results may come in any order.
    pub fn tell(&mut self, x: &[f64], outcomes: &[f64]) -> Result<()> {
        self.config.space.check(x)?;
        let count = self.config.outcomes.0.len();
        if outcomes.len() != count || !outcomes.iter().all(|value| value.abs() <= MAX_MAGNITUDE) {
            return Err(Error::input(format!(
                "Expected a number of size at most 1e100 for each outcome ({count}), not {outcomes:?}."
            )));
        }
        let is_new = self.designs.index_of(x).is_none();
        check_size(self.observations.len() + 1, self.designs.count() + usize::from(is_new))?;

        self.cancel(x)?;
        self.designs.add(x, outcomes);
        self.observations.push(Observation {
            x: x.to_vec(),
            settings: self.config.space.settings(x),
            y: outcomes.to_vec(),
        });
        self.model = None;
        Ok(())
    }

    /// Stops waiting for a suggested experiment, which may then be suggested again.
    pub fn cancel(&mut self, x: &[f64]) -> Result<()> {
        self.config.space.check(x)?;
        let encoder = Encoder::new(&self.config.space, &[&self.pending[..], &[x.to_vec()]].concat());
        let features = encoder.encode(x);
        let distances = Vec::from_iter(self.pending.iter().map(|point| distance(&encoder.encode(point), &features)));
        let nearest = arg_max(distances.iter().map(|distance| -distance));
        if distances.get(nearest).is_some_and(|&distance| distance < MATCH_DISTANCE) {
            self.pending.remove(nearest);
        }
        Ok(())
    }

    /// Stops waiting for an experiment that gave no result, and never suggests it again.
    pub fn fail(&mut self, x: &[f64]) -> Result<()> {
        self.cancel(x)?;
        self.failed.insert(x);
        Ok(())
    }

    /// Notes an experiment that is under way.
    pub(crate) fn add_pending(&mut self, x: &[f64]) -> Result<()> {
        self.config.space.check(x)?;
        self.pending.push(x.to_vec());
        Ok(())
    }

    /// The next `count` experiments. They steer clear of those asked for earlier and not yet told.
    ///
    /// Once the space [is used up](Self::is_used_up) they repeat earlier ones, or without noise there are fewer.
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

        let is_guided = self.observations.len() >= self.config.initial;
        if is_guided {
            self.fit(executor).await?;
        }
        let model = self.model.as_ref().filter(|_| is_guided);
        let batch = self.batch(executor, model, count).await?;
        let suggestions = batch.points.iter().map(|x| self.suggestion(model, x)).collect();
        self.last_new_count = (batch.new_count < count).then_some(batch.new_count);
        self.pending.extend(batch.points);
        Ok(suggestions)
    }

    /// Whether the latest [`ask`](Self::ask) ran out of conditions that are neither tried nor under way.
    pub fn is_used_up(&self) -> bool {
        self.last_new_count.is_some()
    }

    pub(crate) fn last_new_count(&self) -> Option<usize> {
        self.last_new_count
    }

    /// The model of the results so far.
    pub(crate) async fn fit(&mut self, executor: &dyn Executor) -> Result<&Model> {
        if self.observations.is_empty() {
            return Err(Error::input("There is no model until there are results."));
        }
        let model = match self.model.take() {
            Some(model) => model,
            None => {
                let encoder = Encoder::new(&self.config.space, &self.designs.x);
                let earlier = self.fitter.take().filter(|fitter| fitter.encoder == encoder);
                let fitter = self.fitter.insert(earlier.unwrap_or_else(|| Fitter::new(&self.config, encoder)));
                fitter.fit(executor, &self.config, &self.designs).await?
            }
        };
        Ok(self.model.insert(model))
    }

    pub(crate) fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }

    pub(crate) fn suggestion(&self, model: Option<&Model>, x: &[f64]) -> Suggestion {
        let predictions = model.map_or(vec![], |model| model.predict(x));
        let (predicted, sd) = predictions.into_iter().map(|prediction| (prediction.mean, prediction.sd)).unzip();
        Suggestion { x: x.to_vec(), settings: self.config.space.settings(x), predicted, sd }
    }

    /// What an experiment at `x` would give. It need not keep to the bounds or the constraints.
    pub fn predict(&mut self, x: &[f64]) -> Result<Suggestion> {
        self.config.space.check(x)?;
        OnCpu::finish(self.fit(&OnCpu))?;
        Ok(self.suggestion(self.model(), x))
    }

    /// For each outcome, how well its results are predicted from each other. It is empty for fewer than three designs.
    pub fn validate(&mut self) -> Result<Vec<Validation>> {
        let model = OnCpu::finish(self.fit(&OnCpu))?.clone();
        OnCpu::finish(self.validate_with(&OnCpu, &model))
    }

    /// For each outcome, each input's share of the variation in its predictions.
    pub fn importance(&mut self) -> Result<Vec<Vec<f64>>> {
        let model = OnCpu::finish(self.fit(&OnCpu))?.clone();
        Ok(diagnostics::importance(&self.config.space, &model))
    }

    pub fn observations(&self) -> &[Observation] {
        &self.observations
    }

    pub(crate) fn design_count(&self) -> usize {
        self.designs.count()
    }

    pub(crate) fn best_indices(&self) -> Vec<usize> {
        self.config.outcomes.front(&Vec::from_iter(self.observations.iter().map(|result| &result.y[..])))
    }

    /// Of the results within the limits, those that no other beats in every objective: with one objective, the best.
    pub fn best(&self) -> Vec<Observation> {
        self.best_indices().into_iter().map(|index| self.observations[index].clone()).collect()
    }
}
