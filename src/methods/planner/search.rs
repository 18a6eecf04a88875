//! Finds the best point of a search space that has not been tried.

use super::encoder::{Encoder, Encoding};
use super::space::{PointSet, Scale, SearchSpace};
use crate::bayes::method::{Maximizer, Prediction, ScoredPoint, Surrogate};
use crate::mobo_osd::method::Models;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::bounded::Descent;
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, distance, squared_distance};

const RANDOM_POINTS: usize = 1024;
/// In many dimensions no random point falls near a good result, where the acquisition function often peaks.
const LOCAL_POINTS: usize = 96;
const LOCAL_SDS: [f64; 3] = [0.05, 0.05, 0.2];
const PERTURBATION_SDS: &[f64] = &[0.1, 0.03, 0.01];
/// The distance in features within which one point repels another, and what a score loses at no distance.
const REPULSION_RADIUS: f64 = 0.08;
const REPULSION: f64 = 1e5;
/// The step of a finite difference in a prediction, in its standard deviations.
const DIFFERENCE_STEP: f64 = 1e-4;

/// A score of the predictions at a point, which is to be maximized.
pub(super) struct Criterion<'a> {
    pub models: &'a Models,
    pub score: &'a dyn Fn(&[Prediction]) -> f64,
    /// The features of points near which the score falls.
    pub repellers: &'a [Vec<f64>],
}

/// What is added to a score for lying near some `repellers`. It is never positive.
pub(super) fn repulsion(features: &[f64], repellers: &[Vec<f64>]) -> f64 {
    let overlaps = repellers.iter().map(|other| (1.0 - distance(features, other) / REPULSION_RADIUS).max(0.0));
    -REPULSION * overlaps.map(|overlap| overlap * overlap).sum::<f64>()
}

impl Criterion<'_> {
    pub fn at(&self, features: &[f64], predictions: &[Prediction]) -> f64 {
        (self.score)(predictions) + repulsion(features, self.repellers)
    }

    /// The score's gradient in the features. Its derivatives in the few predictions are finite differences.
    fn gradient(&self, features: &[f64], predictions: &[Prediction]) -> Vec<f64> {
        let mut gradient = vec![0.0; features.len()];
        for (index, model) in self.models.0.iter().enumerate() {
            let Prediction { mean, sd } = predictions[index];
            let step = DIFFERENCE_STEP * sd;
            let score_with = |mean: f64, sd: f64| {
                let mut changed = predictions.to_vec();
                changed[index] = Prediction { mean, sd };
                (self.score)(&changed)
            };
            let by_mean = (score_with(mean + step, sd) - score_with(mean - step, sd)) / (2.0 * step);
            let by_sd = (score_with(mean, sd + step) - score_with(mean, sd - step)) / (2.0 * step);

            let posterior = model.predict_with_gradients(features);
            for (j, entry) in gradient.iter_mut().enumerate() {
                *entry += by_mean * posterior.mean_gradient[j] + by_sd * posterior.sd_gradient[j];
            }
        }
        gradient
    }
}

/// A numeric input that can move on its own.
pub(super) struct FreeInput {
    pub input: usize,
    pub feature: usize,
    pub scale: Scale,
}

pub(super) struct Search<'a> {
    pub executor: &'a dyn Executor,
    pub space: &'a SearchSpace,
    pub encoder: &'a Encoder,
    /// Where a search starts.
    pub pool: Vec<Vec<f64>>,
    /// Whether the pool is the whole space.
    pub is_whole: bool,
    pub excluded: PointSet,
    pub stream: Stream,
}

impl<'a> Search<'a> {
    /// The pool has further points near the `promising` ones.
    pub fn new(
        executor: &'a dyn Executor,
        space: &'a SearchSpace,
        encoder: &'a Encoder,
        promising: &[&[f64]],
        mut stream: Stream,
    ) -> Self {
        let list = space.list();
        let is_whole = list.is_some();
        let mut pool = list.unwrap_or_else(|| space.sample(RANDOM_POINTS, &mut stream));
        let mut search =
            Self { executor, space, encoder, pool: pool.clone(), is_whole, excluded: PointSet::default(), stream };
        if !is_whole {
            let centres: Vec<Vec<f64>> =
                promising.iter().take(LOCAL_POINTS).filter_map(|x| search.nearest(x)).collect();
            for (centre, sd) in centres.iter().cycle().zip(LOCAL_SDS.iter().cycle()).take(LOCAL_POINTS) {
                pool.push(space.perturb(centre, *sd, &mut search.stream));
            }
            search.pool = pool;
        }
        search
    }

    pub fn untried(&self) -> impl Iterator<Item = &Vec<f64>> {
        self.pool.iter().filter(|x| !self.excluded.contains(x))
    }

    /// A point of the space near `target`. Of a list of candidates, it is one that is not excluded.
    pub fn nearest(&self, target: &[f64]) -> Option<Vec<f64>> {
        if self.space.candidates.is_none() {
            return self.space.repair(target);
        }
        let features = self.encoder.encode(target);
        let untried: Vec<&Vec<f64>> = self.untried().collect();
        let nearest = arg_max(untried.iter().map(|x| -squared_distance(&self.encoder.encode(x), &features)));
        untried.get(nearest).map(|x| x.to_vec())
    }

    /// The inputs that a gradient may move. There are none if the whole space is searched.
    pub fn free_inputs(&self) -> Vec<FreeInput> {
        let mut free = Vec::new();
        for (input, encoding) in self.encoder.0.iter().enumerate() {
            let is_fixed =
                self.is_whole || self.space.inputs[input].is_held() || self.space.is_set_by_candidates(input);
            if let (Encoding::Number(scale), false) = (*encoding, is_fixed) {
                free.push(FreeInput { input, feature: self.encoder.offset(input), scale });
            }
        }
        free
    }

    /// The best few points that are not excluded, given `rough_scores` of the pool that are no lower than `exact` ones.
    pub async fn elites(
        &mut self,
        rough_scores: &[f64],
        exact: &dyn Fn(&[Vec<f64>]) -> Vec<f64>,
    ) -> Result<Vec<ScoredPoint>> {
        let maximizer = Maximizer {
            perturb: &|x, sd, stream| self.space.perturb(x, sd, stream),
            perturbation_sds: if self.is_whole { &[] } else { PERTURBATION_SDS },
            is_excluded: &|x| self.excluded.contains(x),
        };
        let exact = |points: &[Vec<f64>]| exact(&self.encoder.encode_all(points));
        let mut elites = maximizer.refine(self.executor, &self.pool, rough_scores, &exact, &mut self.stream).await?;
        elites.retain(|elite| !self.excluded.contains(&elite.x));
        Ok(elites)
    }

    /// Improves `x` by L-BFGS on its free inputs, and then restores the constraints.
    fn polish(&self, criterion: &Criterion, free: &[FreeInput], x: &[f64]) -> Option<Vec<f64>> {
        let mut features = self.encoder.encode(x);
        let start: Vec<f64> = free.iter().map(|free| features[free.feature]).collect();
        let mut loss = |units: &[f64], is_accepted: &dyn Fn(f64) -> bool| {
            for (free, &unit) in free.iter().zip(units) {
                features[free.feature] = unit;
            }
            let predict = |model: &Surrogate| model.predict(&features);
            let predictions: Vec<Prediction> = criterion.models.0.iter().map(predict).collect();
            let loss = -(criterion.score)(&predictions);
            if !is_accepted(loss) {
                return (loss, vec![]);
            }
            let gradient = criterion.gradient(&features, &predictions);
            (loss, free.iter().map(|free| -gradient[free.feature]).collect())
        };
        let descent = Descent { bounds: &vec![[0.0, 1.0]; free.len()], steps: 30, tolerance: 1e-5 };
        let (units, _) = descent.minimize_lazily(&start, &mut loss);

        let mut polished = x.to_vec();
        for (free, unit) in free.iter().zip(units) {
            polished[free.input] = free.scale.to_value(unit);
        }
        self.space.repair(&polished).filter(|x| !self.excluded.contains(x))
    }

    /// The best point that is not excluded. `rough_scores` are as for [`elites`](Self::elites).
    pub async fn maximize(&mut self, criterion: &Criterion<'_>, rough_scores: &[f64]) -> Result<Option<Vec<f64>>> {
        let exact = |features: &[Vec<f64>]| -> Vec<f64> {
            let predictions = criterion.models.predictions(features);
            features
                .iter()
                .zip(predictions)
                .map(|(features, predictions)| criterion.at(features, &predictions))
                .collect()
        };
        let mut points: Vec<Vec<f64>> =
            self.elites(rough_scores, &exact).await?.into_iter().map(|elite| elite.x).collect();
        let free = self.free_inputs();
        if !free.is_empty() {
            let polished: Vec<Vec<f64>> = points.iter().filter_map(|x| self.polish(criterion, &free, x)).collect();
            points.extend(polished);
        }
        let best = arg_max(exact(&self.encoder.encode_all(&points)));
        Ok(points.into_iter().nth(best))
    }
}
