//! The optimizer of several objectives: it is told results, and proposes the next batch.

use super::batch::BatchBuilder;
use super::models::{Models, Rescaling};
use super::nsga2::Population;
use super::osd::{Candidate, CandidateSearch};
use super::picker::CandidatePicker;
use super::{NonDominatedRegion, directions};
use crate::bayes::method::{Acquisition, Kernel, Prior, Scorer, Standardizer, Surrogate, clamp_to_cube, is_among};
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

/// The augmented Chebyshev scalarization, maxₘ(wₘyₘ) + 0.05 w·y.
pub(crate) fn chebyshev(w: &[f64], y: &[f64]) -> f64 {
    y.iter().zip(w).map(|(y, w)| y * w).fold(f64::MIN, f64::max) + 0.05 * dot(w, y)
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
}

#[derive(Clone, Debug)]
pub struct MoboOptimizer {
    config: MoboConfig,
    dimension: usize,
    seed: u64,
    stream: Stream,
    population: Population,
    /// β, for each search line. Only MOBO-OSD has any.
    pub(crate) weights: Vec<Vec<f64>>,
    pub(crate) x: Vec<Vec<f64>>,
    pub(crate) y: Vec<Vec<f64>>,
}

impl MoboOptimizer {
    pub fn new(config: MoboConfig, dimension: usize, seed: u64) -> Self {
        let weights =
            if config.method.is_osd() { directions::weights(config.objectives, config.directions) } else { vec![] };
        let stream = Stream::new(seed, "proposer", &[]);
        Self { config, dimension, seed, stream, population: Population::default(), weights, x: vec![], y: vec![] }
    }

    pub fn tell(&mut self, x: Vec<f64>, y: Vec<f64>) {
        self.x.push(x);
        self.y.push(y);
    }

    /// The next `count` points.
    pub async fn propose(&mut self, executor: &dyn Executor, count: usize, reference: &[f64]) -> Result<Round> {
        let rescaling = Rescaling::fit(&self.y, self.config.objectives);
        let batch = match self.config.method {
            MoboMethod::Sobol => {
                (self.x.len()..).take(count).map(|index| sobol(self.seed, index, self.dimension)).collect()
            }
            MoboMethod::Nsga2 => self.nsga2_batch(count),
            _ => return self.model_based_round(executor, count, reference, rescaling).await,
        };
        Ok(Round { batch, candidates: vec![], rescaling })
    }

    fn nsga2_batch(&mut self, count: usize) -> Vec<Vec<f64>> {
        self.population.select(&self.y);
        let mut breed = || clamp_to_cube(&self.population.offspring(&self.x, &mut self.stream));

        let mut taken = self.x.clone();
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
        rescaling: Rescaling,
    ) -> Result<Round> {
        let method = self.config.method;
        let y: Vec<Vec<f64>> = self.y.iter().map(|y| rescaling.apply(y)).collect();
        let models = self.fit_models(executor, &y).await?;

        let estimates_front = method == MoboMethod::Osd;
        let search = CandidateSearch { models: &models, x: &self.x, y: &y, estimates_front };
        let candidates = search.candidates(executor, &self.weights, &mut self.stream).await?;

        let region = NonDominatedRegion::new(&rescaling.apply(reference), &y)?;
        let mut builder = BatchBuilder { executor, models, region, taken: self.x.clone() };

        let mut batch = Vec::new();
        let mut picker = CandidatePicker::new(candidates);
        for _ in 0..count {
            let x = match method {
                MoboMethod::Ehvi => builder.maximize_ehvi(&mut self.stream).await?,
                MoboMethod::Parego => {
                    let weights = self.stream.shares(self.config.objectives);
                    let scorer = self.parego_scorer(&weights, &y, &builder.taken[y.len()..]);
                    builder.maximize(&scorer, &mut self.stream).await?
                }
                _ => builder.pick_candidate(&mut picker, &mut self.stream).await?,
            };
            builder.add_fantasy(&x)?;
            batch.push(x);
        }
        Ok(Round { batch, candidates: picker.candidates, rescaling })
    }

    /// A model of one value for each observed point.
    fn fit_surrogate(&self, values: &[f64]) -> Surrogate {
        let prior = if self.config.is_noiseless {
            Prior { infers_noise: false, infers_mean: false, ..Prior::with_sd(self.config.kernel, self.dimension, 2.0) }
        } else {
            Prior::new(self.config.kernel, self.dimension)
        };
        let standardizer = Standardizer::fit(values);
        let gp = prior.fit(&self.x, &standardizer.standardize_all(values), FIT_STEPS);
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

    /// ParEGO: LogEI on a model of the scalarized objectives, negated.
    fn parego_scorer(&self, w: &[f64], y: &[Vec<f64>], fantasies: &[Vec<f64>]) -> Scorer {
        let rewards: Vec<f64> = y.iter().map(|y| -chebyshev(w, y)).collect();
        let mut gp = self.fit_surrogate(&rewards).gp;
        for x in fantasies {
            gp.add_fantasy(x);
        }
        let best = gp.means(&self.x).into_iter().chain(gp.means(fantasies)).fold(f64::MIN, f64::max);
        Scorer::Analytic(Box::new(gp), Acquisition::LogEi(best))
    }
}
