//! One optimizer: it is told rewards, forms a belief, and proposes where to look next.

use super::fit::Prior;
use super::maximize::{Maximizer, Scored};
use super::{Gp, Kernel, Path, Rule, Space, Standard};
use crate::infinity_gp::method::Mixture;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::bounded::Descent;
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, plus_scaled};

/// L, where the stick-breaking prior is cut off.
const SURFACES: usize = 4;
const FIRST_SWEEPS: usize = 60;
const SWEEPS_PER_UPDATE: usize = 5;
/// A recommendation averages over this many sweeps.
const RECOMMENDING_SWEEPS: usize = 10;
const UCB_DEVIATIONS: f64 = 2.0;
const FIT_STEPS: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    LogEi,
    Ucb,
    Thompson,
    InfinityGp,
    /// Our variant of the ∞-GP, which maximizes the weighted sum of all surfaces' draws.
    Weighted,
    Random,
}

impl Strategy {
    pub fn is_mixture(self) -> bool {
        matches!(self, Self::InfinityGp | Self::Weighted)
    }
}

/// How a single GP gets its hyperparameters. A mixture always samples them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inference {
    Fitted,
    Sampled,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub strategy: Strategy,
    pub kernel: Kernel,
    pub inference: Inference,
    /// Whether the rewards are known to have no noise.
    pub exact: bool,
}

/// What the observations so far suggest.
#[derive(Clone, Debug)]
pub struct Belief {
    pub standard: Standard,
    pub surfaces: Vec<Gp>,
    /// Each observation's surface.
    pub labels: Vec<usize>,
    pub weights: Vec<f64>,
    pub concentration: f64,
    /// The observation with the best mean on the largest surface.
    pub recommended: usize,
}

fn largest(surfaces: &[Gp]) -> &Gp {
    &surfaces[arg_max(surfaces.iter().map(|surface| surface.count() as f64))]
}

impl Belief {
    /// The surface with the most members.
    pub fn main(&self) -> &Gp {
        largest(&self.surfaces)
    }
}

/// What a proposal maximizes.
#[derive(Clone, Debug)]
pub enum Acquisition {
    Scored(Box<Gp>, Rule),
    /// A weighted sum of draws.
    Paths(Vec<(f64, Path)>),
    Flat,
}

impl Acquisition {
    pub fn score(&self, x: &[f64]) -> f64 {
        match self {
            Self::Scored(gp, rule) => rule.score(gp.predict(x)),
            Self::Paths(paths) => paths.iter().map(|(weight, path)| weight * path.value(x)).sum(),
            Self::Flat => 0.0,
        }
    }

    pub async fn scores(&self, executor: &dyn Executor, candidates: &[Vec<f64>]) -> Result<Vec<f64>> {
        let mut scores = vec![0.0; candidates.len()];
        match self {
            Self::Scored(gp, rule) => {
                let survey = gp.survey(executor, "candidate scores", *rule, candidates).await?;
                scores = survey.into_iter().map(|(_, score)| score).collect();
            }
            Self::Paths(paths) => {
                for (weight, path) in paths {
                    scores = plus_scaled(&scores, *weight, &path.values(executor, candidates).await?);
                }
            }
            Self::Flat => {}
        }
        Ok(scores)
    }

    /// Climbs from each leader by its exact gradient, where there is one.
    fn polished(&self, leaders: Vec<Scored>, maximizer: &Maximizer) -> Vec<Scored> {
        let Self::Scored(gp, rule) = self else { return leaders };
        let descent = Descent { bounds: &vec![[0.0, 1.0]; maximizer.space.dimension()], steps: 30, tolerance: 1e-5 };
        let mut loss = |x: &[f64]| {
            let slopes = gp.slopes(x);
            (-rule.score(slopes.at), rule.gradient(&slopes).iter().map(|rise| -rise).collect())
        };
        let climbed = leaders.iter().map(|(x, _)| maximizer.space.snap(&descent.minimize(x, &mut loss).0));
        let climbed: Vec<Scored> = climbed.map(|x| (x.clone(), self.score(&x))).collect();
        maximizer.leaders(&[leaders, climbed].concat())
    }
}

#[derive(Clone, Debug)]
enum Model {
    /// θ from the last fit.
    Fitted(Vec<f64>),
    Sampled(Mixture),
}

#[derive(Clone, Debug)]
pub struct Searcher {
    settings: Settings,
    prior: Prior,
    space: Space,
    model: Model,
    stream: Stream,
    pub x: Vec<Vec<f64>>,
    pub rewards: Vec<f64>,
}

impl Searcher {
    pub fn new(settings: Settings, space: Space, seed: u64) -> Self {
        let prior = Prior::usual(settings.kernel);
        let d = space.dimension();
        let (prior, model) = match settings.inference {
            _ if settings.strategy.is_mixture() => (prior, Model::Sampled(Mixture::new(prior, d, SURFACES))),
            Inference::Sampled => (prior, Model::Sampled(Mixture::new(prior, d, 1))),
            Inference::Fitted if settings.exact => {
                (Prior { noisy: false, jitter: 1e-8, ..prior }, Model::Fitted(prior.centre(d)))
            }
            Inference::Fitted => (prior, Model::Fitted(prior.centre(d))),
        };
        Self { settings, prior, space, model, stream: Stream::new(seed, "searcher", &[]), x: vec![], rewards: vec![] }
    }

    pub fn tell(&mut self, x: Vec<f64>, reward: f64) {
        self.x.push(x);
        self.rewards.push(reward);
    }

    /// From now on, the rewards may be wrong.
    pub fn expect_noise(&mut self) {
        (self.settings.exact, self.prior) = (false, Prior::usual(self.settings.kernel));
    }

    /// Brings the model up to date. With `last`, the recommendation gets the sweeps that a final one deserves.
    pub async fn update(&mut self, executor: &dyn Executor, last: bool) -> Result<Belief> {
        executor.checkpoint().await?;
        let standard = Standard::of(&self.rewards);
        let y = standard.apply(&self.rewards);
        let mut means = vec![0.0; self.x.len()];
        let mut note = |gp: &Gp| means.iter_mut().zip(&self.x).for_each(|(total, x)| *total += gp.mean(x));
        let (surfaces, labels, weights, concentration) = match &mut self.model {
            Model::Fitted(theta) => {
                let gp = self.prior.fit(theta, &self.x, &y, FIT_STEPS);
                note(&gp);
                (vec![gp], vec![0; y.len()], vec![1.0], 0.0)
            }
            Model::Sampled(mixture) => {
                let sweeps = if mixture.labels.is_empty() { FIRST_SWEEPS } else { SWEEPS_PER_UPDATE };
                let mut surfaces = Vec::new();
                for left in (0..sweeps + if last { RECOMMENDING_SWEEPS } else { 0 }).rev() {
                    executor.checkpoint().await?;
                    surfaces = mixture.sweep(&self.x, &y, &mut self.stream);
                    if left < RECOMMENDING_SWEEPS {
                        note(largest(&surfaces));
                    }
                }
                (surfaces, mixture.labels.clone(), mixture.weights.clone(), mixture.concentration)
            }
        };
        let recommended = arg_max(if self.settings.exact { y } else { means });
        Ok(Belief { standard, surfaces, labels, weights, concentration, recommended })
    }

    fn acquisition(&mut self, belief: &Belief, pending: &[Vec<f64>]) -> Acquisition {
        let stream = &mut self.stream;
        let main = belief.main();
        let believing = || {
            let mut gp = Box::new(main.clone());
            pending.iter().for_each(|x| gp.believe(x));
            gp
        };
        match self.settings.strategy {
            Strategy::LogEi => {
                let best = self.x.iter().chain(pending).map(|x| main.mean(x)).fold(f64::MIN, f64::max);
                Acquisition::Scored(believing(), Rule::LogEi(best))
            }
            Strategy::Ucb => Acquisition::Scored(believing(), Rule::Ucb(UCB_DEVIATIONS)),
            Strategy::Thompson => Acquisition::Paths(vec![(1.0, Path::draw(main, stream))]),
            Strategy::InfinityGp => {
                // Surface l with a chance of nₗ/(n + ν), or a fresh one from the prior with a chance of ν/(n + ν).
                let counts = belief.surfaces.iter().map(|surface| surface.count() as f64);
                let chosen = stream.weighted(&counts.chain([belief.concentration]).collect::<Vec<_>>());
                let fresh = Gp::new(main.hyper.clone(), &[], &[]);
                Acquisition::Paths(vec![(1.0, Path::draw(belief.surfaces.get(chosen).unwrap_or(&fresh), stream))])
            }
            Strategy::Weighted => {
                let draws = belief.surfaces.iter().map(|surface| Path::draw(surface, stream));
                Acquisition::Paths(belief.weights.iter().copied().zip(draws).collect())
            }
            Strategy::Random => Acquisition::Flat,
        }
    }

    /// The next point, and what it maximizes. Those `pending` have been proposed but not evaluated.
    pub async fn propose(
        &mut self,
        executor: &dyn Executor,
        belief: &Belief,
        pending: &[Vec<f64>],
    ) -> Result<(Vec<f64>, Acquisition)> {
        let acquisition = self.acquisition(belief, pending);
        // Only noise makes it worth measuring a point twice.
        let barred = [pending, if self.settings.exact { &self.x } else { &[] }].concat();
        let maximizer = Maximizer { space: &self.space, rounds: &[0.1, 0.03, 0.01], barred: &barred };
        let is_fitted = matches!(self.model, Model::Fitted(_));
        let mut pool = maximizer.pool(if is_fitted { 1024 } else { 256 }, &self.x, &mut self.stream);
        if is_fitted {
            // In many dimensions no uniform point falls near the best one, where the acquisition often peaks.
            let best = &self.x[belief.recommended];
            let near = |_| self.space.snap(&best.iter().map(|x| x + 0.05 * self.stream.normal()).collect::<Vec<_>>());
            pool.extend((0..64).map(near));
        }
        let rough = acquisition.scores(executor, &pool).await?;
        let mut leaders = maximizer.refine(&pool, &rough, &|x| acquisition.score(x), &mut self.stream);
        if is_fitted {
            leaders = acquisition.polished(leaders, &maximizer);
        }
        Ok((leaders.swap_remove(0).0, acquisition))
    }
}
