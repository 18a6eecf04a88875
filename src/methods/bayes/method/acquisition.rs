//! Acquisition functions and Thompson samples: the scores that choose the next point.

use super::{Gp, Prediction, PredictionWithGradients, SamplePath};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::normal;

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

    pub fn scores(self, predictions: &[Prediction]) -> Vec<f64> {
        predictions.iter().map(|&prediction| self.score(prediction)).collect()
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
    /// A Thompson sample.
    Path(Box<SamplePath>),
    /// For random search.
    Constant,
}

impl Scorer {
    /// In double precision.
    pub fn exact_scores(&self, points: &[Vec<f64>]) -> Vec<f64> {
        match self {
            Self::Analytic(gp, acquisition) => acquisition.scores(&gp.predictions(points)),
            Self::Path(path) => path.values(points),
            Self::Constant => vec![0.0; points.len()],
        }
    }

    /// In single precision, if the executor takes the GPU.
    pub async fn scores(&self, executor: &dyn Executor, candidates: &[Vec<f64>]) -> Result<Vec<f64>> {
        match self {
            Self::Analytic(gp, acquisition) => {
                let scored = gp.predict_and_score(executor, "candidate scores", *acquisition, candidates).await?;
                Ok(scored.into_iter().map(|(_, score)| score).collect())
            }
            Self::Path(path) => path.evaluate(executor, candidates).await,
            Self::Constant => Ok(vec![0.0; candidates.len()]),
        }
    }

    /// The [`scores`](Self::scores), or upper bounds on them where those are cheaper.
    pub async fn rough_scores(&self, executor: &dyn Executor, candidates: &[Vec<f64>]) -> Result<Vec<f64>> {
        match self {
            Self::Analytic(gp, acquisition) => gp.rough_scores(executor, *acquisition, candidates).await,
            _ => self.scores(executor, candidates).await,
        }
    }
}
