//! Whether a model can be trusted, and which inputs matter to it.

use super::Planner;
use super::model::{Fitter, Model, OutcomeModel};
use super::space::SearchSpace;
use crate::bayes::method::Prediction;
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_lab::claims::mean;
use ts_rs::TS;

/// An interval reaches this many standard deviations to each side.
pub(crate) const INTERVAL_DEVIATIONS: f64 = 2.0;
/// Up to this many designs, one of them can sway the length scales, so those are fitted again without it.
const MAX_REFITTED: usize = 40;
const MIN_VALIDATED: usize = 3;
/// A model is informative if it explains this share of the variance, and more than `CHANCE_R_SQUARED`/n.
const MIN_R_SQUARED: f64 = 0.1;
/// On pure noise, about one model in thirty exceeds this over the number of designs.
const CHANCE_R_SQUARED: f64 = 4.0;
/// The same where the length scales are kept, which have then been fitted to the noise that is predicted.
const CHANCE_R_SQUARED_WITHOUT_REFITS: f64 = 16.0;
const IMPORTANCE_SAMPLE: usize = 256;

/// How well each design's result is predicted from the others (leave-one-out).
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct Validation {
    /// Each design's result; for replicates their mean. The ∞-GP's outliers are left out.
    pub measured: Vec<f64>,
    pub predicted: Vec<f64>,
    pub sd: Vec<f64>,
    /// The share of the results' variance that is explained. It is negative if their mean predicts them better.
    pub r_squared: f64,
    /// The share of the results that are within two standard deviations of their predictions.
    pub share_inside: f64,
    /// False if the predictions are no better than chance could make them.
    pub is_informative: bool,
}

impl Validation {
    fn new(measured: Vec<f64>, predictions: &[Prediction], scale: f64, chance_r_squared: f64) -> Self {
        let count = measured.len() as f64;
        let centre = mean(&measured);
        let mut squared_errors = 0.0;
        let mut squared_deviations = 0.0;
        let mut inside = 0.0;
        for (value, Prediction { mean, sd }) in measured.iter().zip(predictions) {
            squared_errors += ((value - mean) / scale).powi(2);
            squared_deviations += ((value - centre) / scale).powi(2);
            inside += f64::from((value - mean).abs() <= INTERVAL_DEVIATIONS * sd);
        }
        let has_spread = squared_deviations > 1e-12;
        let r_squared = if has_spread { 1.0 - squared_errors / squared_deviations } else { 0.0 };
        Self {
            measured,
            predicted: predictions.iter().map(|prediction| prediction.mean).collect(),
            sd: predictions.iter().map(|prediction| prediction.sd).collect(),
            r_squared,
            share_inside: inside / count,
            is_informative: r_squared > MIN_R_SQUARED.max(chance_r_squared / count),
        }
    }
}

impl Planner {
    /// The prediction of each of the main surface's `members` from the others, at the fitted length scales.
    fn conditioned_without(&self, model: &OutcomeModel, members: &[usize]) -> Vec<Prediction> {
        let standardized = |&design: &usize| model.surrogate.standardizer.standardize(model.values[design]);
        let y: Vec<f64> = members.iter().map(standardized).collect();
        let widened = |(Prediction { mean, sd }, &design): (Prediction, &usize)| {
            let runs = self.designs.replicates(design);
            let variance = (sd * sd - model.replicate_variance / runs as f64).max(0.0);
            model.widened(Prediction { mean, sd: variance.sqrt() }, runs)
        };
        model.surrogate.gp.leave_one_out(&y).into_iter().zip(members).map(widened).collect()
    }

    /// The prediction of each design by a model that has never seen it.
    async fn refitted_without(
        &self,
        executor: &dyn Executor,
        model: &Model,
        outcome: usize,
    ) -> Result<Vec<Prediction>> {
        let mut predictions = Vec::new();
        for (design, features) in model.features.iter().enumerate() {
            let mut fitter = Fitter::new(&self.config, model.encoder.clone());
            let others = fitter.fit_outcome(executor, &self.config, &self.designs.without(design), outcome).await?;
            predictions.push(others.result_of(others.surrogate.gp.predict(features), self.designs.replicates(design)));
        }
        Ok(predictions)
    }

    /// One for each outcome, or none if the designs are too few.
    pub(crate) async fn validate_with(&self, executor: &dyn Executor, model: &Model) -> Result<Vec<Validation>> {
        let mut validations = Vec::new();
        if self.designs.count() < MIN_VALIDATED {
            return Ok(validations);
        }
        for (outcome, outcome_model) in model.outcomes.iter().enumerate() {
            executor.checkpoint().await?;
            let members = outcome_model.fitted.main_members();
            let (predictions, chance) = if members.len() <= MAX_REFITTED && !outcome_model.fitted.is_mixture() {
                (self.refitted_without(executor, model, outcome).await?, CHANCE_R_SQUARED)
            } else {
                (self.conditioned_without(outcome_model, &members), CHANCE_R_SQUARED_WITHOUT_REFITS)
            };
            let measured = members.iter().map(|&design| outcome_model.values[design]).collect();
            validations.push(Validation::new(
                measured,
                &predictions,
                outcome_model.surrogate.standardizer.scale,
                chance,
            ));
        }
        Ok(validations)
    }
}

/// For each outcome, each input's share of the total effects (Jansen, 1999): how much the prediction changes, in the
/// mean square, when that input alone is drawn again. Under constraints the others give way as far as they must.
pub(crate) fn importance(space: &SearchSpace, model: &Model) -> Vec<Vec<f64>> {
    let sample = space.sample(IMPORTANCE_SAMPLE, &mut Stream::new(0, "importance", &[]));
    let features = model.encoder.encode_all(&sample);
    let means: Vec<Vec<f64>> = model.outcomes.iter().map(|outcome| outcome.surrogate.gp.means(&features)).collect();

    let mut effects = vec![Vec::new(); model.outcomes.len()];
    for input in 0..space.inputs.len() {
        let redrawn = |(x, other): (&Vec<f64>, &Vec<f64>)| {
            let mut changed = x.clone();
            changed[input] = other[input];
            model.encoder.encode(&space.adjusted(&changed, &[input]).unwrap_or_else(|| x.clone()))
        };
        let changed: Vec<Vec<f64>> =
            sample.iter().zip(sample.iter().cycle().skip(sample.len() / 2)).map(redrawn).collect();
        for ((effects, outcome), means) in effects.iter_mut().zip(&model.outcomes).zip(&means) {
            let changes =
                outcome.surrogate.gp.means(&changed).into_iter().zip(means).map(|(after, before)| after - before);
            effects.push(changes.map(|change| change * change).sum::<f64>());
        }
    }
    for effects in &mut effects {
        let total = effects.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        effects.iter_mut().for_each(|effect| *effect /= total);
    }
    effects
}
