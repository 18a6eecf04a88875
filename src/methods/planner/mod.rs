//! Ask and tell: Bayesian optimization of experiments that are run elsewhere.

mod goal;
pub(crate) mod options;

pub use goal::Goal;

use crate::bayes::method as bayes;
use crate::bayes::method::maximize::is_among;
use crate::bayes::method::{Belief, Gp, Inference, MOST_OBSERVATIONS, Searcher, Standard};
use crate::mobo_osd::method as mobo;
use crate::mobo_osd::method::{Proposer, front_of, reference_beyond};
use options::{Method, Options};
use serde::Serialize;
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::executor::{Executor, OnCpu};
use talweg_core::random::sobol;
use talweg_core::scalar::{arg_max, distance};
use ts_rs::TS;

pub(crate) const LARGEST_BATCH: usize = 100;
const MOST_PENDING: usize = 400;
const DIRECTIONS: usize = 20;
/// A result this near to a pending point, as a share of the bounds, is taken to be its result.
const NEAR: f64 = 0.02;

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
enum Engine {
    One(Box<Searcher>, Option<Belief>),
    Several(Box<Proposer>),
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
    options: Options,
    engine: Engine,
    told: Vec<Observation>,
    /// In the unit cube.
    pending: Vec<Vec<f64>>,
    /// Each outcome's latest model, with the map to its own units, whose `unit` may be negative.
    models: Vec<(Gp, Standard)>,
}

impl Planner {
    /// `options` has `bounds`, and perhaps `goal` (a list for several outcomes), `log` and `whole` (indices of inputs),
    /// `method`, `kernel`, `noisy`, `initial`, `reference` and `seed`.
    pub fn new(options: &Value) -> Result<Self> {
        Options::read(options).map(Self::with)
    }

    pub(crate) fn with(options: Options) -> Self {
        let Options { kernel, noisy, seed, .. } = options.clone();
        let space = options.space.clone();
        let engine = match options.method {
            Method::One(strategy) => {
                let settings = bayes::Settings { strategy, kernel, inference: Inference::Fitted, exact: !noisy };
                Engine::One(Box::new(Searcher::new(settings, space, seed)), None)
            }
            Method::Several(method) => {
                let settings = mobo::Settings {
                    method,
                    objectives: options.signs.len(),
                    directions: DIRECTIONS,
                    kernel,
                    exact: !noisy,
                };
                Engine::Several(Box::new(Proposer::new(settings, space, seed)))
            }
        };
        Self { options, engine, told: vec![], pending: vec![], models: vec![] }
    }

    fn checked_point(&self, x: &[f64]) -> Result<Vec<f64>> {
        let space = &self.options.space;
        let unit = self.options.space.to_unit(x);
        if x.len() != space.dimension() {
            return Err(Error::input(format!("Expected {} inputs, not {}.", space.dimension(), x.len())));
        }
        match (0..x.len()).find(|&index| !(-1e6..=1e6).contains(&unit[index])) {
            Some(index) => {
                Err(Error::input(format!("{} is too far outside the bounds of “{}”.", x[index], space.0[index].name)))
            }
            None => Ok(unit),
        }
    }

    /// `outcomes` as things to lower, or back again.
    pub(crate) fn signed(&self, outcomes: &[f64]) -> Vec<f64> {
        outcomes.iter().zip(&self.options.signs).map(|(value, sign)| sign * value).collect()
    }

    /// Records a result. The experiment need not have been suggested, and results may come in any order.
    pub fn tell(&mut self, x: &[f64], outcomes: &[f64]) -> Result<()> {
        let unit = self.checked_point(x)?;
        let losses = self.signed(outcomes);
        let count = self.options.signs.len();
        if outcomes.len() != count || !outcomes.iter().all(|value| value.abs() <= 1e100) {
            return Err(Error::input(format!(
                "Expected a number of size at most 1e100 for each outcome ({count}), not {outcomes:?}."
            )));
        } else if self.told.len() == MOST_OBSERVATIONS {
            return Err(Error::input(format!("A model holds at most {MOST_OBSERVATIONS} results.")));
        }
        self.cancel(x)?;
        match &mut self.engine {
            Engine::One(searcher, belief) => {
                searcher.tell(unit, -losses[0]);
                *belief = None;
            }
            Engine::Several(proposer) => proposer.tell(unit, losses),
        }
        self.told.push(Observation { x: x.to_vec(), y: outcomes.to_vec() });
        Ok(())
    }

    /// Stops waiting for a suggested experiment, such as one that failed.
    pub fn cancel(&mut self, x: &[f64]) -> Result<()> {
        let unit = self.checked_point(x)?;
        let nearest = arg_max(self.pending.iter().map(|point| -distance(point, &unit)));
        if self.pending.get(nearest).is_some_and(|point| distance(point, &unit) < NEAR) {
            self.pending.remove(nearest);
        }
        Ok(())
    }

    /// Notes an experiment that is under way.
    pub(crate) fn expect(&mut self, x: &[f64]) -> Result<()> {
        self.checked_point(x).map(|unit| self.pending.push(unit))
    }

    /// The next `count` experiments. They steer clear of those asked for earlier and not yet told.
    pub fn ask(&mut self, count: usize) -> Result<Vec<Suggestion>> {
        OnCpu::finish(self.ask_through(&OnCpu, count))
    }

    /// The next point of a Sobol sequence that is new, if whole numbers leave one.
    fn filling(&self) -> Vec<f64> {
        let space = &self.options.space;
        let first = self.told.len() + self.pending.len();
        let taken: Vec<Vec<f64>> =
            self.told.iter().map(|told| space.to_unit(&told.x)).chain(self.pending.clone()).collect();
        let point = |index| space.snap(&sobol(self.options.seed, index, space.dimension()));
        (first..first + 200).map(point).find(|point| !is_among(point, &taken)).unwrap_or_else(|| point(first))
    }

    pub(crate) async fn ask_through(&mut self, executor: &dyn Executor, count: usize) -> Result<Vec<Suggestion>> {
        let first = self.pending.len();
        if !(1..=LARGEST_BATCH).contains(&count) {
            return Err(Error::input(format!("A batch has 1 to {LARGEST_BATCH} experiments, not {count}.")));
        } else if first + count > MOST_PENDING {
            return Err(Error::input(format!(
                "At most {MOST_PENDING} experiments can wait for results, and {first} already do."
            )));
        }
        let reference = self.signed(&self.reference());
        match &mut self.engine {
            _ if self.told.len() < self.options.initial => (0..count).for_each(|_| self.pending.push(self.filling())),
            Engine::One(searcher, known) => {
                let belief =
                    if let Some(belief) = known.take() { belief } else { searcher.update(executor, true).await? };
                for _ in 0..count {
                    self.pending.push(searcher.propose(executor, &belief, &self.pending).await?.0);
                }
                self.models = vec![(belief.main().clone(), belief.standard.times(-self.options.signs[0]))];
                *known = Some(belief);
            }
            Engine::Several(proposer) => {
                let round = proposer.propose(executor, count, &reference, &self.pending).await?;
                let models = round.rescaling.unscaled(round.models).into_iter().zip(&self.options.signs);
                self.models = models.map(|((gp, standard), &sign)| (gp, standard.times(sign))).collect();
                self.pending.extend(round.batch);
            }
        }
        let suggestion = |unit: &Vec<f64>| {
            let forecasts = self.models.iter().map(|(gp, standard)| standard.undo(gp.predict(unit)));
            let (predicted, sd) = forecasts.map(|forecast| (forecast.mean, forecast.sd)).unzip();
            Suggestion { x: self.options.space.to_native(unit), predicted, sd }
        };
        Ok(self.pending[first..].iter().map(suggestion).collect())
    }

    pub fn observations(&self) -> &[Observation] {
        &self.told
    }

    /// The results that no other beats in every outcome: with one outcome, the best.
    pub fn best(&self) -> Vec<Observation> {
        self.told
            .iter()
            .zip(front_of(&self.losses()))
            .filter(|(_, is_best)| *is_best)
            .map(|(told, _)| told.clone())
            .collect()
    }

    pub(crate) fn losses(&self) -> Vec<Vec<f64>> {
        self.told.iter().map(|told| self.signed(&told.y)).collect()
    }

    /// The one given, or else a little worse than every result.
    pub(crate) fn reference(&self) -> Vec<f64> {
        let beyond = || self.signed(&reference_beyond(&self.losses(), self.options.signs.len()));
        self.options.reference.clone().unwrap_or_else(beyond)
    }

    pub(crate) fn models(&self) -> &[(Gp, Standard)] {
        &self.models
    }
}
