//! The optimizer of several objectives: it is told results, and proposes the next batch.

use super::batch::BatchBuilder;
use super::models::{Models, Rescaling};
use super::nsga2::Population;
use super::osd::{Candidate, CandidateSearch};
use super::{NonDominatedRegion, directions};
use crate::bayes::method::{Acquisition, Kernel, Prior, Scorer, Space, Standardizer, Surrogate, is_among};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::{Stream, sobol};
use talweg_core::scalar::dot;

/// Every fit begins afresh: a warm start keeps the length scales that a few early points made look endless.
const FIT_STEPS: usize = 40;
/// How often NSGA-II breeds again for a child that repeats a point.
const BREEDING_RETRIES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum MoboMethod {
    Osd,
    /// Without its third stage, which adds candidates around each line's solution.
    OsdWithoutFrontEstimation,
    Ehvi,
    Parego,
    Nsga2,
    Sobol,
}

impl MoboMethod {
    /// As it stands inside a sentence.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Osd => "MOBO-OSD",
            Self::OsdWithoutFrontEstimation => "MOBO-OSD without front estimation",
            Self::Ehvi => "EHVI",
            Self::Parego => "ParEGO",
            Self::Nsga2 => "NSGA-II",
            Self::Sobol => "Sobol sampling",
        }
    }

    /// Whether it is MOBO-OSD in either form.
    pub(crate) fn is_osd(self) -> bool {
        matches!(self, Self::Osd | Self::OsdWithoutFrontEstimation)
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct MoboConfig {
    pub method: MoboMethod,
    pub objectives: usize,
    /// The number of MOBO-OSD's search lines.
    pub directions: usize,
    pub kernel: Kernel,
    pub is_noiseless: bool,
}

/// A batch, with what led to it.
pub struct Round {
    pub batch: Vec<Vec<f64>>,
    /// MOBO-OSD's. Their means are in rescaled units.
    pub candidates: Vec<Candidate>,
    pub(crate) rescaling: Rescaling,
    /// Empty for a method that has none.
    models: Models,
}

impl Round {
    /// The model of each objective, in the units in which the optimizer was told it.
    pub(crate) fn loss_surrogates(&self) -> Vec<Surrogate> {
        self.rescaling.restore_models(&self.models)
    }

    /// The models are most of a round's size.
    pub(crate) fn without_models(self) -> Self {
        Self { models: Models(vec![]), ..self }
    }
}

#[derive(Clone, Debug)]
pub struct MoboOptimizer {
    config: MoboConfig,
    space: Space,
    seed: u64,
    stream: Stream,
    population: Population,
    /// β, for each search line. Only MOBO-OSD has any.
    pub(crate) weights: Vec<Vec<f64>>,
    pub(crate) x: Vec<Vec<f64>>,
    pub(crate) y: Vec<Vec<f64>>,
}

impl MoboOptimizer {
    pub fn new(config: MoboConfig, space: Space, seed: u64) -> Self {
        let weights =
            if config.method.is_osd() { directions::weights(config.objectives, config.directions) } else { vec![] };
        let stream = Stream::new(seed, "proposer", &[]);
        Self { config, space, seed, stream, population: Population::default(), weights, x: vec![], y: vec![] }
    }

    pub fn tell(&mut self, x: Vec<f64>, y: Vec<f64>) {
        self.x.push(x);
        self.y.push(y);
    }

    /// The next `count` points. The `pending` ones are proposed but not evaluated.
    pub async fn propose(
        &mut self,
        executor: &dyn Executor,
        count: usize,
        reference: &[f64],
        pending: &[Vec<f64>],
    ) -> Result<Round> {
        let rescaling = Rescaling::fit(&self.y, self.config.objectives);
        let batch = match self.config.method {
            MoboMethod::Sobol => self.sobol_batch(count, pending),
            MoboMethod::Nsga2 => self.nsga2_batch(count, pending),
            _ => return self.model_based_round(executor, count, reference, pending, rescaling).await,
        };
        Ok(Round { batch, candidates: vec![], rescaling, models: Models(vec![]) })
    }

    fn sobol_batch(&self, count: usize, pending: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let first = self.x.len() + pending.len();
        (first..first + count).map(|index| self.space.snap(&sobol(self.seed, index, self.space.dimension()))).collect()
    }

    fn nsga2_batch(&mut self, count: usize, pending: &[Vec<f64>]) -> Vec<Vec<f64>> {
        self.population.select(&self.y);
        let mut breed = || self.space.snap(&self.population.offspring(&self.x, &mut self.stream));

        let mut taken = [&self.x, pending].concat();
        for _ in 0..count {
            let mut child = breed();
            for _ in 0..BREEDING_RETRIES {
                if !is_among(&child, &taken) {
                    break;
                }
                child = breed();
            }
            taken.push(child);
        }
        taken.split_off(taken.len() - count)
    }

    async fn model_based_round(
        &mut self,
        executor: &dyn Executor,
        count: usize,
        reference: &[f64],
        pending: &[Vec<f64>],
        rescaling: Rescaling,
    ) -> Result<Round> {
        let method = self.config.method;
        let space = &self.space;
        let y: Vec<Vec<f64>> = self.y.iter().map(|y| rescaling.apply(y)).collect();
        let models = self.fit_models(executor, &y).await?;

        let estimates_front = method == MoboMethod::Osd;
        let search = CandidateSearch { models: &models, space, x: &self.x, y: &y, estimates_front };
        let candidates = search.candidates(executor, &self.weights, &mut self.stream).await?;

        let region = NonDominatedRegion::new(&rescaling.apply(reference), &y)?;
        let mut builder = BatchBuilder { executor, space, models: models.clone(), region, taken: self.x.clone() };
        for x in pending {
            builder.add_fantasy(x)?;
        }

        let mut batch = Vec::new();
        let mut used_directions = Vec::new();
        for _ in 0..count {
            let x = match method {
                MoboMethod::Ehvi => builder.maximize_ehvi(&mut self.stream).await?,
                MoboMethod::Parego => {
                    let weights = self.stream.shares(self.config.objectives);
                    let scorer = self.parego_scorer(&weights, &y, &builder.taken[y.len()..]);
                    builder.maximize(&scorer, &mut self.stream).await?
                }
                _ => builder.pick_candidate(&candidates, &mut used_directions, &mut self.stream).await?,
            };
            builder.add_fantasy(&x)?;
            batch.push(x);
        }
        Ok(Round { batch, candidates, rescaling, models })
    }

    /// A model of one value for each observed point.
    fn fit_surrogate(&self, values: &[f64]) -> Surrogate {
        let mut prior = Prior::new(self.config.kernel);
        if self.config.is_noiseless {
            prior = Prior { sd: 2.0, infers_noise: false, infers_mean: false, ..prior };
        }
        let standardizer = Standardizer::fit(values);
        let gp = prior.fit(self.space.dimension(), &self.x, &standardizer.standardize_all(values), FIT_STEPS);
        Surrogate { gp, standardizer }
    }

    async fn fit_models(&self, executor: &dyn Executor, y: &[Vec<f64>]) -> Result<Models> {
        let mut surrogates = Vec::new();
        for m in 0..self.config.objectives {
            executor.checkpoint().await?;
            let values: Vec<f64> = y.iter().map(|y| y[m]).collect();
            surrogates.push(self.fit_surrogate(&values));
        }
        Ok(Models(surrogates))
    }

    /// ParEGO: LogEI on a model of the augmented Chebyshev scalarization maxₘ(wₘyₘ) + 0.05 w·y, negated.
    fn parego_scorer(&self, w: &[f64], y: &[Vec<f64>], fantasies: &[Vec<f64>]) -> Scorer {
        let reward = |y: &Vec<f64>| {
            let chebyshev = y.iter().zip(w).map(|(y, w)| y * w).fold(f64::MIN, f64::max);
            -chebyshev - 0.05 * dot(w, y)
        };
        let rewards: Vec<f64> = y.iter().map(reward).collect();

        let mut gp = self.fit_surrogate(&rewards).gp;
        for x in fantasies {
            gp.add_fantasy(x);
        }
        let best = gp.means(&self.x).into_iter().chain(gp.means(fantasies)).fold(f64::MIN, f64::max);
        Scorer::Analytic(Box::new(gp), Acquisition::LogEi(best))
    }
}
