//! Fills a batch by a model, each point as if those before it had turned out as predicted (Kriging Believer).

use super::acquisition::{expected_improvement, log_expected_improvement, log_probability_within, predicted_loss};
use super::aim::{Aim, Outcomes};
use super::config::PlannerConfig;
use super::designs::Designs;
use super::goal::negate_maximized;
use super::model::{Model, prior};
use super::search::{Criterion, Search, repulsion};
use crate::bayes::method::{
    Acquisition, Prediction, SamplePath, Standardizer, Strategy, Surrogate, UCB_DEVIATIONS, in_chunks,
};
use crate::mobo_osd::method::{Models, NonDominatedRegion, Rescaling, chebyshev};
use talweg_core::error::Result;
use talweg_core::scalar::extent;
use talweg_lab::claims::quantile;

/// The model is young until it has this many designs for each feature, or this share of a space that is listed.
const DESIGNS_PER_FEATURE: f64 = 4.0;
const YOUNG_SHARE: f64 = 0.1;
/// A young model is too sure of itself, so the search multiplies its standard deviations by up to this much.
const MAX_EXPLORATION: f64 = 2.0;
/// In a screen, a mature model seeks to improve on this best share of the results, and so finds further good ones.
const SCREEN_SHARE: f64 = 0.1;
/// What a Thompson sample loses for each standard deviation by which it is outside a limit.
const VIOLATION_PENALTY: f64 = 1000.0;
/// The features of so many points of the pool are in memory at once.
const POOL_CHUNK: usize = 4096;
const PAREGO_FIT_STEPS: usize = 40;

pub(super) struct GuidedBatch<'a> {
    config: &'a PlannerConfig,
    model: &'a Model,
    /// With the fantasies.
    pub models: Models,
    /// The features of the experiments under way.
    pending: Vec<Vec<f64>>,
    /// The predicted outcomes of each design, and then of each experiment under way.
    believed: Vec<Vec<f64>>,
    /// Each design's measured losses, rescaled.
    losses: Vec<Vec<f64>>,
    pub rescaling: Rescaling,
    /// For several objectives, with the fantasies.
    pub region: Option<NonDominatedRegion>,
    /// At each point of the search's pool, before this batch. Fantasies only lower the standard deviations.
    rough_predictions: Option<Vec<Vec<Prediction>>>,
}

impl<'a> GuidedBatch<'a> {
    pub fn new(config: &'a PlannerConfig, model: &'a Model, designs: &Designs, reference: &[f64]) -> Result<Self> {
        let outcomes = &config.outcomes;
        let measured = designs.means();
        let losses: Vec<Vec<f64>> = measured.iter().map(|y| outcomes.losses(y)).collect();
        let rescaling = Rescaling::fit(&losses, outcomes.objectives().len());
        let losses: Vec<Vec<f64>> = losses.iter().map(|losses| rescaling.apply(losses)).collect();

        let mut region = None;
        if outcomes.objectives().len() > 1 {
            let within = losses.iter().zip(&measured).filter(|(_, y)| outcomes.are_within_limits(y));
            let reference = rescaling.apply(&negate_maximized(&outcomes.goals(), reference));
            region =
                Some(NonDominatedRegion::new(&reference, &Vec::from_iter(within.map(|(losses, _)| losses.clone())))?);
        }

        let models = Models(model.outcomes.iter().map(|outcome| outcome.surrogate.clone()).collect());
        let believed = model.features.iter().map(|features| models.means(features)).collect();
        Ok(Self {
            config,
            model,
            models,
            pending: vec![],
            believed,
            losses,
            rescaling,
            region,
            rough_predictions: None,
        })
    }

    pub fn outcomes(&self) -> &'a Outcomes {
        &self.config.outcomes
    }

    /// A fantasy on target would make the points beside it certain hits, as would one within the limits if that is all
    /// that is asked.
    fn uses_fantasies(&self) -> bool {
        !self.outcomes().objectives().is_empty() && !self.outcomes().aims().any(|aim| matches!(aim, Aim::Target(_)))
    }

    /// A model that is sure of its optimum would fill the batch with that point's neighbours, which teach nothing new.
    /// Without an objective, the same goes for the neighbours of a result.
    fn repellers(&self) -> Vec<Vec<f64>> {
        let results = if self.outcomes().objectives().is_empty() { &self.model.features[..] } else { &[] };
        [results, &self.pending].concat()
    }

    pub fn add_pending(&mut self, x: &[f64]) -> Result<()> {
        let features = self.model.encoder.encode(x);
        if self.uses_fantasies() {
            let means = self.models.means(&features);
            if let Some(region) = self.region.as_mut().filter(|_| self.config.outcomes.are_within_limits(&means)) {
                region.add(&self.rescaling.apply(&self.config.outcomes.losses(&means)))?;
            }
            self.models.add_fantasy(&features);
            self.believed.push(means);
        }
        self.pending.push(features);
        Ok(())
    }

    /// Falls to 1 as the designs grow in number.
    fn exploration(&self, search: &Search) -> f64 {
        let wanted = DESIGNS_PER_FEATURE * self.model.encoder.varying_features() as f64;
        let wanted = if search.is_whole { wanted.min(YOUNG_SHARE * search.pool.len() as f64) } else { wanted };
        (wanted / self.model.features.len() as f64).clamp(1.0, MAX_EXPLORATION)
    }

    /// The logarithm of the probability that all outcomes are within their limits.
    pub fn log_probability_within(&self, predictions: &[Prediction]) -> f64 {
        self.outcomes().aims().zip(predictions).map(|(aim, &prediction)| log_probability_within(aim, prediction)).sum()
    }

    /// The loss of the only objective on which an experiment should improve.
    fn incumbent(&self, is_screening: bool) -> f64 {
        let outcomes = self.outcomes();
        let loss = |y: &Vec<f64>| outcomes.losses(y)[0];
        let believed = if is_screening { &self.believed[..self.losses.len()] } else { &self.believed };
        let within: Vec<f64> = believed.iter().filter(|y| outcomes.are_within_limits(y)).map(loss).collect();
        if within.is_empty() {
            // Then anything within the limits is an improvement.
            return extent(believed.iter().map(loss))[1];
        }
        quantile(&within, if is_screening { SCREEN_SHARE } else { 0.0 })
    }

    /// Each outcome's prediction at each point of the pool.
    async fn predict_pool(&self, search: &Search<'_>, models: &Models) -> Result<Vec<Vec<Prediction>>> {
        let may_be_bounds = matches!(self.outcomes().aims().collect::<Vec<_>>()[..], [Aim::Optimize(_)]);
        let mut by_point = Vec::new();
        for points in search.pool.chunks(POOL_CHUNK) {
            let features = search.encoder.encode_all(points);
            if let ([Surrogate { gp, standardizer }], true) = (&models.0[..], may_be_bounds) {
                let bounds = gp.rough_predictions(search.executor, &features).await?;
                by_point.extend(bounds.into_iter().map(|bound| vec![standardizer.restore_prediction(bound)]));
            } else {
                by_point.extend(models.predict_all(search.executor, &features).await?);
            }
        }
        Ok(by_point)
    }

    /// Makes the rough predictions, which [`maximize`](Self::maximize) needs.
    pub async fn prepare(&mut self, search: &Search<'_>) -> Result<()> {
        if self.rough_predictions.is_none() {
            self.rough_predictions = Some(self.predict_pool(search, &self.models).await?);
        }
        Ok(())
    }

    async fn maximize_among(
        &self,
        search: &mut Search<'_>,
        models: &Models,
        rough_predictions: &[Vec<Prediction>],
        score: &dyn Fn(&[Prediction]) -> f64,
    ) -> Result<Option<Vec<f64>>> {
        let score = |predictions: &[Prediction]| score(predictions) + self.log_probability_within(predictions);
        let scores = |chunk: &[Vec<Prediction>]| chunk.iter().map(|predictions| score(predictions)).collect();
        let rough_scores = in_chunks(search.executor, rough_predictions, &scores).await?;
        search.maximize(&Criterion { models, score: &score, repellers: &self.repellers() }, &rough_scores).await
    }

    /// The point with the largest sum of `score` and the logarithm of the probability of keeping to the limits.
    pub async fn maximize(
        &self,
        search: &mut Search<'_>,
        score: &dyn Fn(&[Prediction]) -> f64,
    ) -> Result<Option<Vec<f64>>> {
        self.maximize_among(search, &self.models, self.rough_predictions.as_deref().unwrap_or_default(), score).await
    }

    /// LogEI or UCB, for at most one objective.
    pub async fn single_objective(&mut self, search: &mut Search<'_>, strategy: Strategy) -> Result<Option<Vec<f64>>> {
        self.prepare(search).await?;
        let Some(&objective) = self.outcomes().objectives().first() else {
            return self.maximize(search, &|_| 0.0).await;
        };
        let aim = self.outcomes().0[objective].aim;
        let scale = self.models.0[objective].standardizer.scale.abs();
        let exploration = self.exploration(search);
        let incumbent = self.incumbent(self.config.space.is_screen() && exploration == 1.0);

        let score = |predictions: &[Prediction]| {
            let Prediction { mean, sd } = predictions[objective];
            match strategy {
                Strategy::Ucb => (UCB_DEVIATIONS * sd - aim.loss(mean)) / scale,
                _ => log_expected_improvement(aim, incumbent, Prediction { mean, sd: exploration * sd }),
            }
        };
        self.maximize(search, &score).await
    }

    /// The prediction of each objective's rescaled loss.
    pub fn rescaled_losses(&self, predictions: &[Prediction]) -> Vec<Prediction> {
        let objectives = self.outcomes().aims().zip(predictions).filter(|(aim, _)| aim.goal().is_some());
        let losses = objectives.map(|(aim, &prediction)| predicted_loss(aim, prediction));
        let rescaled = |(loss, rescaling): (Prediction, &Standardizer)| Prediction {
            mean: rescaling.standardize(loss.mean),
            sd: loss.sd / rescaling.scale,
        };
        losses.zip(&self.rescaling.0).map(rescaled).collect()
    }

    /// The largest expected hypervolume improvement.
    pub async fn ehvi(&mut self, search: &mut Search<'_>) -> Result<Option<Vec<f64>>> {
        self.prepare(search).await?;
        let Some(region) = &self.region else { return Ok(None) };
        let objectives = self.outcomes().objectives();
        let score = |predictions: &[Prediction]| {
            let psi = |m: usize, level: f64| {
                let rescaling = self.rescaling.0[m];
                let aim = self.outcomes().0[objectives[m]].aim;
                expected_improvement(aim, rescaling.restore(level), predictions[objectives[m]]) / rescaling.scale
            };
            libm::log(region.improvement_with(&psi).max(f64::MIN_POSITIVE))
        };
        self.maximize(search, &score).await
    }

    /// ParEGO: LogEI on a model of the objectives, scalarized with random weights and negated.
    pub async fn parego(&mut self, search: &mut Search<'_>) -> Result<Option<Vec<f64>>> {
        let weights = search.stream.shares(self.rescaling.0.len());
        let rewards: Vec<f64> = self.losses.iter().map(|losses| -chebyshev(&weights, losses)).collect();
        let standardizer = Standardizer::fit(&rewards);
        let prior = prior(self.config, &self.model.encoder);
        let prior = if self.config.is_noisy { prior } else { prior.without_noise() };
        let mut gp = prior.fit(&self.model.features, &standardizer.standardize_all(&rewards), PAREGO_FIT_STEPS);
        self.pending.iter().for_each(|features| gp.add_fantasy(features));

        let means = gp.means(&[&self.model.features[..], &self.pending].concat());
        let within = means.iter().zip(&self.believed).filter(|(_, y)| self.outcomes().are_within_limits(y));
        let best = within.map(|(&mean, _)| mean).fold(extent(means.iter().copied())[0], f64::max);
        let acquisition = Acquisition::LogEi(standardizer.restore(best));

        let mut models = self.models.clone();
        models.0.push(Surrogate { gp, standardizer });
        let rough_predictions = self.predict_pool(search, &models).await?;
        let score = |predictions: &[Prediction]| acquisition.score(predictions[predictions.len() - 1]);
        self.maximize_among(search, &models, &rough_predictions, &score).await
    }

    /// The best point of one sample of each outcome. Several objectives are scalarized with random weights.
    pub async fn thompson(&self, search: &mut Search<'_>, strategy: Strategy) -> Result<Option<Vec<f64>>> {
        let outcomes = self.outcomes();
        let draw =
            self.model.outcomes.iter().filter_map(|outcome| outcome.fitted.sample_path(strategy, &mut search.stream));
        let paths: Vec<SamplePath> = draw.collect();
        let weights = search.stream.shares(self.rescaling.0.len());
        let repellers = self.repellers();

        // `values` has each path's value at each point.
        let scores = |features: &[Vec<f64>], values: &[Vec<f64>]| -> Vec<f64> {
            let score = |point: usize| {
                let mut y = Vec::new();
                let mut violation = 0.0;
                for ((aim, model), values) in outcomes.aims().zip(&self.models.0).zip(values) {
                    let value = model.standardizer.restore(values[point]);
                    violation += aim.violation(value) / model.standardizer.scale.abs();
                    y.push(value);
                }
                let losses = self.rescaling.apply(&outcomes.losses(&y));
                let loss = if losses.is_empty() { 0.0 } else { chebyshev(&weights, &losses) };
                repulsion(&features[point], &repellers) - loss - VIOLATION_PENALTY * violation
            };
            (0..features.len()).map(score).collect()
        };

        let mut rough_scores = Vec::new();
        for points in search.pool.chunks(POOL_CHUNK) {
            let features = search.encoder.encode_all(points);
            let mut values = Vec::new();
            for path in &paths {
                values.push(path.evaluate(search.executor, &features).await?);
            }
            rough_scores.extend(scores(&features, &values));
        }
        let exact =
            |features: &[Vec<f64>]| scores(features, &Vec::from_iter(paths.iter().map(|path| path.values(features))));
        Ok(search.elites(&rough_scores, &exact).await?.into_iter().next().map(|elite| elite.x))
    }
}
