//! The optimizer of one reward: it is told observations, fits a model, and proposes the next point.

use super::maximizer::ScoredPoint;
use super::{Acquisition, Gp, Kernel, Maximizer, Prior, Refitter, SamplePath, Scorer, Standardizer};
use super::{is_among, perturb_in_cube};
use crate::infinity_gp::method::Mixture;
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::bounded::Descent;
use talweg_core::random::Stream;
use talweg_core::scalar::arg_max;
use talweg_core::vectors::add_scaled;

/// L, where the ∞-GP's stick-breaking prior is truncated.
const SURFACES: usize = 4;
const BURN_IN_SWEEPS: usize = 60;
const SWEEPS_PER_UPDATE: usize = 5;
/// A recommendation averages over at most this many sweeps.
const AVERAGED_SWEEPS: usize = 10;
pub(crate) const UCB_DEVIATIONS: f64 = 2.0;

const CANDIDATES_IF_FITTED: usize = 1024;
const CANDIDATES_IF_SAMPLED: usize = 256;
/// A fitted model also scores this many perturbations of the recommended point.
const LOCAL_CANDIDATES: usize = 64;
const LOCAL_SD: f64 = 0.05;
const PERTURBATION_SDS: &[f64] = &[0.1, 0.03, 0.01];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) enum Strategy {
    LogEi,
    Ucb,
    Thompson,
    InfinityGp,
    /// Our variant of the ∞-GP, which maximizes the weighted sum of all surfaces' sample paths.
    WeightedInfinityGp,
    Random,
}

impl Strategy {
    /// As it stands inside a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::LogEi => "LogEI",
            Self::Ucb => "UCB",
            Self::Thompson => "Thompson sampling",
            Self::InfinityGp => "the ∞-GP",
            Self::WeightedInfinityGp => "the weighted ∞-GP",
            Self::Random => "random search",
        }
    }

    pub fn is_mixture(self) -> bool {
        matches!(self, Self::InfinityGp | Self::WeightedInfinityGp)
    }
}

/// How a single GP gets its hyperparameters. A mixture always samples them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) enum Inference {
    Fitted,
    Sampled,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct BayesConfig {
    pub strategy: Strategy,
    pub kernel: Kernel,
    pub inference: Inference,
    pub is_noiseless: bool,
}

impl BayesConfig {
    pub fn is_fitted(&self) -> bool {
        self.inference == Inference::Fitted && !self.strategy.is_mixture()
    }
}

/// The model of the observations so far. A single GP is a mixture of one surface.
#[derive(Clone, Debug)]
pub(crate) struct FittedModel {
    /// From the surfaces' targets to the rewards.
    pub standardizer: Standardizer,
    pub surfaces: Vec<Gp>,
    /// Each observation's surface.
    pub labels: Vec<usize>,
    /// Each surface's weight.
    pub weights: Vec<f64>,
    /// ν, of the Dirichlet process.
    pub concentration: f64,
    /// The observation with the best mean on the main surface, or without noise the best reward.
    pub recommended: usize,
}

impl FittedModel {
    /// The index of the surface with the most members.
    fn main_label(&self) -> usize {
        arg_max(self.surfaces.iter().map(|surface| surface.count() as f64))
    }

    pub fn main_surface(&self) -> &Gp {
        &self.surfaces[self.main_label()]
    }

    /// The indices of the main surface's observations.
    pub fn main_members(&self) -> Vec<usize> {
        let main = self.main_label();
        (0..self.labels.len()).filter(|&index| self.labels[index] == main).collect()
    }

    pub fn is_mixture(&self) -> bool {
        self.surfaces.len() > 1
    }

    /// The ∞-GP's Thompson sample: from surface l with probability nₗ/(n + ν), and else from the prior.
    fn draw_from_mixture(&self, stream: &mut Stream) -> SamplePath {
        let mut odds: Vec<f64> = self.surfaces.iter().map(|surface| surface.count() as f64).collect();
        odds.push(self.concentration);
        match self.surfaces.get(stream.weighted(&odds)) {
            Some(surface) => SamplePath::draw(surface, stream),
            None => {
                let prior = Gp::new(self.main_surface().hyperparameters.clone(), &[], &[]);
                SamplePath::draw(&prior, stream)
            }
        }
    }

    /// The function that a Thompson strategy maximizes. The others have none.
    pub fn sample_path(&self, strategy: Strategy, stream: &mut Stream) -> Option<SamplePath> {
        match strategy {
            Strategy::Thompson => Some(SamplePath::draw(self.main_surface(), stream)),
            Strategy::InfinityGp => Some(self.draw_from_mixture(stream)),
            Strategy::WeightedInfinityGp => {
                let mut sum = SamplePath::zero(&self.main_surface().hyperparameters);
                for (surface, &weight) in self.surfaces.iter().zip(&self.weights) {
                    sum.add(weight, &SamplePath::draw(surface, stream));
                }
                Some(sum)
            }
            Strategy::LogEi | Strategy::Ucb | Strategy::Random => None,
        }
    }
}

/// What one update of the model hands to the next.
#[derive(Clone, Debug)]
enum InferenceState {
    Fitted(Refitter),
    Sampled(Mixture),
}

#[derive(Clone, Debug)]
pub(crate) struct BayesOptimizer {
    config: BayesConfig,
    prior: Prior,
    state: InferenceState,
    stream: Stream,
    pub x: Vec<Vec<f64>>,
    pub rewards: Vec<f64>,
}

/// Improves each of the `elites` by L-BFGS on the acquisition function, and returns the new elites.
fn polish(gp: &Gp, acquisition: Acquisition, elites: &[ScoredPoint], maximizer: &Maximizer) -> Vec<ScoredPoint> {
    let bounds = vec![[0.0, 1.0]; gp.hyperparameters.dimension()];
    let descent = Descent { bounds: &bounds, steps: 30, tolerance: 1e-5 };
    let mut loss = |x: &[f64], is_accepted: &dyn Fn(f64) -> bool| {
        let partial = gp.predict_partially(x);
        let loss = -acquisition.score(partial.prediction);
        if !is_accepted(loss) {
            return (loss, vec![]);
        }
        (loss, acquisition.gradient(&gp.add_gradients(partial)).iter().map(|entry| -entry).collect())
    };

    let mut points = elites.to_vec();
    for elite in elites {
        let (x, _) = descent.minimize_lazily(&elite.x, &mut loss);
        points.push(ScoredPoint { score: acquisition.score(gp.predict(&x)), x });
    }
    maximizer.elites(&points)
}

impl BayesOptimizer {
    /// `prior` allows for noise, whether or not there is any.
    pub fn new(config: BayesConfig, prior: Prior, seed: u64) -> Self {
        let state = if config.is_fitted() {
            InferenceState::Fitted(Refitter::new(&prior))
        } else {
            let surfaces = if config.strategy.is_mixture() { SURFACES } else { 1 };
            InferenceState::Sampled(Mixture::new(prior.clone(), surfaces))
        };
        let stream = Stream::new(seed, "searcher", &[]);
        Self { config, prior, state, stream, x: vec![], rewards: vec![] }
    }

    /// Makes later models allow for noise in the rewards.
    pub fn expect_noise(&mut self) {
        if self.config.is_noiseless
            && let InferenceState::Fitted(refitter) = &mut self.state
        {
            refitter.forget();
        }
        self.config.is_noiseless = false;
    }

    /// Gives each observation of a fitted model a variance beyond the one that they share, in standardized units.
    pub fn set_known_noise(&mut self, known_noise: Vec<f64>) {
        if known_noise != self.prior.known_noise
            && let InferenceState::Fitted(refitter) = &mut self.state
        {
            refitter.forget();
            self.prior.known_noise = known_noise;
        }
    }

    /// Fits the model to the observations. A sampler makes more sweeps for a recommendation that `is_final`.
    pub async fn fit(&mut self, executor: &dyn Executor, is_final: bool) -> Result<FittedModel> {
        executor.checkpoint().await?;
        let standardizer = Standardizer::fit(&self.rewards);
        let y = standardizer.standardize_all(&self.rewards);

        let mut summed_means = vec![0.0; y.len()];
        let mut add_means = |gp: &Gp| {
            if !self.config.is_noiseless {
                add_scaled(&mut summed_means, 1.0, &gp.means(&self.x));
            }
        };
        let mut model = FittedModel {
            standardizer,
            surfaces: vec![],
            labels: vec![0; y.len()],
            weights: vec![1.0],
            concentration: 0.0,
            recommended: 0,
        };
        match &mut self.state {
            InferenceState::Fitted(refitter) => {
                let prior = self.prior.clone();
                let prior = if self.config.is_noiseless { prior.without_noise() } else { prior };
                model.surfaces = vec![refitter.model(&prior, &self.x, &y)];
                add_means(model.main_surface());
            }
            InferenceState::Sampled(mixture) => {
                let mut sweeps = if mixture.labels.is_empty() { BURN_IN_SWEEPS } else { SWEEPS_PER_UPDATE };
                if is_final {
                    sweeps += AVERAGED_SWEEPS;
                }
                for remaining in (0..sweeps).rev() {
                    executor.checkpoint().await?;
                    model.surfaces = mixture.sweep(&self.x, &y, &mut self.stream);
                    if remaining < AVERAGED_SWEEPS {
                        add_means(model.main_surface());
                    }
                }
                model.labels = mixture.labels.clone();
                model.weights = mixture.weights.clone();
                model.concentration = mixture.concentration;
            }
        }
        model.recommended = arg_max(if self.config.is_noiseless { y } else { summed_means });
        Ok(model)
    }

    fn scorer(&mut self, model: &FittedModel) -> Scorer {
        let main = model.main_surface();
        match self.config.strategy {
            Strategy::LogEi => {
                let best = main.means(&self.x).into_iter().fold(f64::MIN, f64::max);
                Scorer::Analytic(Box::new(main.clone()), Acquisition::LogEi(best))
            }
            Strategy::Ucb => Scorer::Analytic(Box::new(main.clone()), Acquisition::Ucb(UCB_DEVIATIONS)),
            strategy => match model.sample_path(strategy, &mut self.stream) {
                Some(path) => Scorer::Path(Box::new(path)),
                None => Scorer::Constant,
            },
        }
    }

    /// The next point, and the function that it maximizes.
    pub async fn propose(&mut self, executor: &dyn Executor, model: &FittedModel) -> Result<(Vec<f64>, Scorer)> {
        let is_fitted = self.config.is_fitted();
        let scorer = self.scorer(model);

        // Only noise makes it worth measuring a point twice.
        let is_excluded = |x: &[f64]| self.config.is_noiseless && is_among(x, &self.x);
        let maximizer =
            Maximizer { perturb: &perturb_in_cube, perturbation_sds: PERTURBATION_SDS, is_excluded: &is_excluded };

        let count = if is_fitted { CANDIDATES_IF_FITTED } else { CANDIDATES_IF_SAMPLED };
        let dimension = self.prior.widths.len();
        let mut candidates: Vec<Vec<f64>> = (0..count).map(|_| self.stream.point(dimension)).collect();
        if !self.config.is_noiseless {
            candidates.extend_from_slice(&self.x);
        }
        if is_fitted {
            // In many dimensions no uniform point falls near the best one, where the acquisition often peaks.
            for _ in 0..LOCAL_CANDIDATES {
                candidates.push(perturb_in_cube(&self.x[model.recommended], LOCAL_SD, &mut self.stream));
            }
        }

        let rough_scores = scorer.rough_scores(executor, &candidates).await?;
        let exact = |points: &[Vec<f64>]| scorer.exact_scores(points);
        let mut elites = maximizer.refine(executor, &candidates, &rough_scores, &exact, &mut self.stream).await?;
        if is_fitted && let Scorer::Analytic(gp, acquisition) = &scorer {
            elites = polish(gp, *acquisition, &elites, &maximizer);
        }
        Ok((elites.swap_remove(0).x, scorer))
    }
}
