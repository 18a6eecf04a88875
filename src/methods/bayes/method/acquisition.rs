//! Acquisition functions and Thompson samples: the scores that choose the next point.

use super::{Gp, Prediction, PredictionWithGradients, SamplePath};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::normal;
use talweg_core::scalar::plus_scaled;

/// The acquisition function.
#[derive(Clone, Copy, Debug)]
pub enum Acquisition {
    /// The logarithm of the expected improvement over this value.
    LogEi(f64),
    /// The mean plus this many standard deviations.
    Ucb(f64),
}

impl Acquisition {
    pub fn score(self, Prediction { mean, sd }: Prediction) -> f64 {
        match self {
            Self::LogEi(best) => libm::log(sd) + normal::log_unit_improvement((mean - best) / sd).0,
            Self::Ucb(deviations) => mean + deviations * sd,
        }
    }

    /// The score's derivatives with respect to the mean and the standard deviation.
    fn partial_derivatives(self, Prediction { mean, sd }: Prediction) -> (f64, f64) {
        match self {
            Self::LogEi(best) => {
                let derivative = normal::log_unit_improvement((mean - best) / sd).1;
                (derivative / sd, (1.0 - derivative * (mean - best) / sd) / sd)
            }
            Self::Ucb(deviations) => (1.0, deviations),
        }
    }

    pub fn gradient(self, posterior: &PredictionWithGradients) -> Vec<f64> {
        let (by_mean, by_sd) = self.partial_derivatives(posterior.prediction);
        let gradients = posterior.mean_gradient.iter().zip(&posterior.sd_gradient);
        gradients.map(|(mean, sd)| by_mean * mean + by_sd * sd).collect()
    }
}

/// The function of x that a proposal maximizes.
#[derive(Clone, Debug)]
pub(crate) enum Scorer {
    /// An acquisition function of a GP's posterior.
    Analytic(Box<Gp>, Acquisition),
    /// A weighted sum of sample paths.
    Paths(Vec<(f64, SamplePath)>),
    /// For random search.
    Constant,
}

impl Scorer {
    pub fn score(&self, x: &[f64]) -> f64 {
        match self {
            Self::Analytic(gp, acquisition) => acquisition.score(gp.predict(x)),
            Self::Paths(paths) => paths.iter().map(|(weight, path)| weight * path.value(x)).sum(),
            Self::Constant => 0.0,
        }
    }

    /// In single precision, if the executor takes the GPU.
    pub async fn scores(&self, executor: &dyn Executor, candidates: &[Vec<f64>]) -> Result<Vec<f64>> {
        match self {
            Self::Analytic(gp, acquisition) => {
                let scored = gp.predict_and_score(executor, "candidate scores", *acquisition, candidates).await?;
                Ok(scored.into_iter().map(|(_, score)| score).collect())
            }
            Self::Paths(paths) => {
                let mut scores = vec![0.0; candidates.len()];
                for (weight, path) in paths {
                    let values = path.values(executor, candidates).await?;
                    scores = plus_scaled(&scores, *weight, &values);
                }
                Ok(scores)
            }
            Self::Constant => Ok(vec![0.0; candidates.len()]),
        }
    }
}
