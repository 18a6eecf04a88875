//! One optimizer of several objectives: it is told results, and proposes the next batch.

use super::osd::{Candidate, Search};
use super::picks::Batch;
use super::{Models, Rescaling, Undominated, directions, evolution};
use crate::bayes::method::fit::Prior;
use crate::bayes::method::maximize::is_among;
use crate::bayes::method::{Gp, Kernel, Space, Standard};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::{Stream, sobol};
use talweg_core::scalar::dot;

/// Every fit begins afresh: a warm start keeps the length scales that a few early points made look endless.
const FIT_STEPS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Osd,
    /// Without stage 3.
    OsdWithoutPatches,
    Ehvi,
    Parego,
    Nsga2,
    Sobol,
}

impl Method {
    /// Whether it is MOBO-OSD in either form.
    pub fn has_lines(self) -> bool {
        matches!(self, Self::Osd | Self::OsdWithoutPatches)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub method: Method,
    pub objectives: usize,
    pub directions: usize,
    pub kernel: Kernel,
    /// Whether the results are known to have no noise.
    pub exact: bool,
}

/// A batch, with what led to it. Means and lines are in rescaled units.
pub struct Round {
    pub batch: Vec<Vec<f64>>,
    pub rescaling: Rescaling,
    pub models: Option<Models>,
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug)]
pub struct Proposer {
    settings: Settings,
    space: Space,
    seed: u64,
    stream: Stream,
    /// NSGA-II's survivors, and the number of observations that have had their chance to be one.
    population: (Vec<usize>, usize),
    pub weights: Vec<Vec<f64>>,
    pub x: Vec<Vec<f64>>,
    pub y: Vec<Vec<f64>>,
}

impl Proposer {
    pub fn new(settings: Settings, space: Space, seed: u64) -> Self {
        let has_lines = settings.method.has_lines();
        let weights = if has_lines { directions::weights(settings.objectives, settings.directions) } else { vec![] };
        let stream = Stream::new(seed, "proposer", &[]);
        Self { settings, space, seed, stream, population: (vec![], 0), weights, x: vec![], y: vec![] }
    }

    pub fn tell(&mut self, x: Vec<f64>, y: Vec<f64>) {
        self.x.push(x);
        self.y.push(y);
    }

    fn prior(&self) -> Prior {
        let usual = Prior::usual(self.settings.kernel);
        if self.settings.exact { Prior { spread: 2.0, noisy: false, free_mean: false, ..usual } } else { usual }
    }

    fn model(&self, values: &[f64]) -> (Gp, Standard) {
        let prior = self.prior();
        let standard = Standard::of(values);
        (prior.fit(&mut prior.centre(self.space.dimension()), &self.x, &standard.apply(values), FIT_STEPS), standard)
    }

    async fn fit(&self, executor: &dyn Executor, y: &[Vec<f64>]) -> Result<Models> {
        let mut models = Vec::new();
        for m in 0..self.settings.objectives {
            executor.checkpoint().await?;
            models.push(self.model(&y.iter().map(|y| y[m]).collect::<Vec<_>>()));
        }
        Ok(Models(models))
    }

    /// A model of minus maxₘ(wₘyₘ) + 0.05 w·y for fresh weights, and the best value seen or `pretended`.
    fn scalarized(&mut self, y: &[Vec<f64>], pretended: &[Vec<f64>]) -> (Gp, f64) {
        let w = self.stream.shares(self.settings.objectives);
        let reward = |y: &Vec<f64>| -y.iter().zip(&w).map(|(y, w)| y * w).fold(f64::MIN, f64::max) - 0.05 * dot(&w, y);
        let (mut gp, _) = self.model(&y.iter().map(reward).collect::<Vec<_>>());
        pretended.iter().for_each(|x| gp.believe(x));
        let best = self.x.iter().chain(pretended).map(|x| gp.mean(x)).fold(f64::MIN, f64::max);
        (gp, best)
    }

    fn breed(&mut self, count: usize, pending: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let (survivors, judged) = std::mem::take(&mut self.population);
        self.population =
            (evolution::survivors(survivors.into_iter().chain(judged..self.y.len()).collect(), &self.y), self.y.len());
        let mut taken = [&self.x, pending].concat();
        for _ in 0..count {
            let mut child = || self.space.snap(&evolution::offspring(&self.population.0, &self.x, &mut self.stream));
            let new = (0..100).map(|_| child()).find(|child| !is_among(child, &taken));
            taken.push(new.unwrap_or_else(child));
        }
        taken.split_off(taken.len() - count)
    }

    /// The next `count` points. Those `pending` have been proposed but not evaluated.
    pub async fn propose(
        &mut self,
        executor: &dyn Executor,
        count: usize,
        reference: &[f64],
        pending: &[Vec<f64>],
    ) -> Result<Round> {
        let method = self.settings.method;
        let space = self.space.clone();
        let first = self.x.len() + pending.len();
        let rescaling = Rescaling::of(&self.y, self.settings.objectives);
        let y: Vec<Vec<f64>> = self.y.iter().map(|y| rescaling.apply(y)).collect();
        if matches!(method, Method::Sobol | Method::Nsga2) {
            let seed = self.seed;
            let sequence = (first..first + count).map(|index| space.snap(&sobol(seed, index, space.dimension())));
            let batch = if method == Method::Sobol { sequence.collect() } else { self.breed(count, pending) };
            return Ok(Round { batch, rescaling, models: None, candidates: vec![] });
        }
        let models = self.fit(executor, &y).await?;
        let search =
            Search { models: &models, space: &space, x: &self.x, y: &y, estimates_front: method == Method::Osd };
        let candidates = search.candidates(executor, &self.weights, &mut self.stream).await?;
        let region = Undominated::new(&rescaling.apply(reference), &y)?;
        let mut batch = Batch { executor, space: &space, models: models.clone(), region, taken: self.x.clone() };
        pending.iter().try_for_each(|x| batch.pretend(x))?;
        let mut used = Vec::new();
        for _ in 0..count {
            let x = match method {
                Method::Ehvi => batch.by_expected_gain(&mut self.stream).await?,
                Method::Parego => {
                    let (gp, best) = self.scalarized(&y, &batch.taken[y.len()..]);
                    batch.by_improvement(gp, best, &mut self.stream).await?
                }
                _ => batch.by_gain(&candidates, &mut used, &mut self.stream).await?,
            };
            batch.pretend(&x)?;
        }
        Ok(Round { batch: batch.taken.split_off(first), rescaling, models: Some(models), candidates })
    }
}
