//! A GP's forecasts and scores at many points, on the GPU or the CPU.

use super::gp::invert;
use super::{Forecast, Gp, Slopes};
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};
use talweg_core::normal;

const POSTERIOR: &str = concat!(
    include_str!("../../../../shaders/bayes/covariance.wgsl"),
    include_str!("../../../../shaders/bayes/normal.wgsl"),
    include_str!("../../../../shaders/bayes/posterior.wgsl"),
);
/// The CPU may pause after this many candidates.
pub(super) const CANDIDATES_PER_SLICE: usize = 64;

/// How a forecast is turned into the wish to evaluate there.
#[derive(Clone, Copy, Debug)]
pub enum Rule {
    /// The logarithm of the expected improvement over this value.
    LogEi(f64),
    /// The mean plus this many deviations.
    Ucb(f64),
}

impl Rule {
    pub fn score(self, Forecast { mean, sd }: Forecast) -> f64 {
        match self {
            Self::LogEi(best) => libm::log(sd) + normal::log_h((mean - best) / sd).0,
            Self::Ucb(deviations) => mean + deviations * sd,
        }
    }

    pub fn gradient(self, slopes: &Slopes) -> Vec<f64> {
        let Forecast { mean, sd } = slopes.at;
        let [by_mean, by_sd] = match self {
            Self::LogEi(best) => {
                let rise = normal::log_h((mean - best) / sd).1;
                [rise / sd, (1.0 - rise * (mean - best) / sd) / sd]
            }
            Self::Ucb(deviations) => [1.0, deviations],
        };
        slopes.mean.iter().zip(&slopes.sd).map(|(mean, sd)| by_mean * mean + by_sd * sd).collect()
    }
}

impl Gp {
    pub fn job(&self, rule: Rule, candidates: &[Vec<f64>]) -> Job {
        let n = self.count();
        let d = self.hyper.lengths.len();
        let inverse = invert(&self.factor, false);
        let (kind, number) = match rule {
            Rule::LogEi(best) => (0, best),
            Rule::Ucb(deviations) => (1, deviations),
        };
        let mut inputs = [&[self.hyper.signal, self.hyper.mean, number], &self.points[..]].concat();
        let mut header = vec![n, d, self.hyper.kernel as usize, kind, inputs.len()];
        inputs.extend(&self.whitened);
        header.push(inputs.len());
        inputs.extend((0..n).flat_map(|i| (0..=i).map(move |j| (i, j))).map(|entry| inverse[entry]));
        header.push(inputs.len());
        inputs.extend(self.hyper.scaled(candidates));
        Job {
            kernels: vec![(POSTERIOR, candidates.len())],
            rounds: 1,
            header,
            inputs,
            state: vec![0.0; 3 * candidates.len()],
            loop_passes: (n / 32 + 1) * (n + d + 4) + 100,
        }
    }

    /// The forecast and the score of each candidate.
    pub async fn survey(
        &self,
        executor: &dyn Executor,
        task: &'static str,
        rule: Rule,
        candidates: &[Vec<f64>],
    ) -> Result<Vec<(Forecast, f64)>> {
        let work = candidates.len() as f64 * (self.count() * (self.count() / 2 + self.hyper.lengths.len() + 20)) as f64;
        if let Some(results) = executor.offload(task, work, &|| self.job(rule, candidates)).await? {
            return Ok(results.as_chunks().0.iter().map(|&[mean, sd, score]| (Forecast { mean, sd }, score)).collect());
        }
        let mut results = Vec::new();
        for slice in candidates.chunks(CANDIDATES_PER_SLICE) {
            executor.checkpoint().await?;
            results.extend(slice.iter().map(|x| self.predict(x)).map(|forecast| (forecast, rule.score(forecast))));
        }
        Ok(results)
    }

    pub async fn forecasts(
        &self,
        executor: &dyn Executor,
        task: &'static str,
        points: &[Vec<f64>],
    ) -> Result<Vec<Forecast>> {
        Ok(self
            .survey(executor, task, Rule::Ucb(0.0), points)
            .await?
            .into_iter()
            .map(|(forecast, _)| forecast)
            .collect())
    }
}
