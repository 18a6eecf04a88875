//! Keeps the most probable GP as observations arrive. The more there are, the less each moves the hyperparameters, so
//! those are fitted ever more seldom, and in between the GP's factor only grows.

use super::{Gp, Prior};

const FIT_STEPS: usize = 25;
/// Up to this many observations, each brings a fit.
const ALWAYS_FITTED: usize = 100;
/// Beyond that, a fit is due when they have grown by this factor.
const GROWTH: f64 = 1.05;
/// It is due sooner if the new ones alone would raise the fitted variances by this share, as an outlier does.
const SURPRISE: f64 = 0.25;

#[derive(Clone, Debug)]
pub struct Refitter {
    /// The log-hyperparameters, from which the next fit starts.
    theta: Vec<f64>,
    /// The number of observations that `theta` was fitted to.
    pub fitted_count: usize,
    latest: Option<Gp>,
}

impl Refitter {
    pub fn new(prior: &Prior) -> Self {
        Self { theta: prior.mean(), fitted_count: 0, latest: None }
    }

    /// Makes the next model a fit, as a changed prior needs.
    pub(crate) fn forget(&mut self) {
        self.fitted_count = 0;
        self.latest = None;
    }

    /// The model of all observations. `x` begins with the points of the last call, but any of `y` may have changed.
    pub fn model(&mut self, prior: &Prior, x: &[Vec<f64>], y: &[f64]) -> Gp {
        let gp = self.updated(prior, x, y).unwrap_or_else(|| self.fitted(prior, x, y));
        self.latest = Some(gp.clone());
        gp
    }

    /// The latest model with the new observations, unless a fit is due.
    fn updated(&mut self, prior: &Prior, x: &[Vec<f64>], y: &[f64]) -> Option<Gp> {
        let count = x.len() as f64;
        let mut gp = self.latest.take()?;
        if x.len() <= ALWAYS_FITTED || count >= GROWTH * self.fitted_count as f64 {
            return None;
        }
        prior.condition(&mut gp, x, y);
        // A whitened residual is the error of predicting an observation from those before it, in standard deviations.
        let squared_errors: f64 = gp.whitened.iter().skip(self.fitted_count).map(|z| z * z).sum();
        (squared_errors < SURPRISE * count).then_some(gp)
    }

    fn fitted(&mut self, prior: &Prior, x: &[Vec<f64>], y: &[f64]) -> Gp {
        let is_warm = 2 * self.fitted_count > x.len();
        self.fitted_count = x.len();
        prior.fit_from(&mut self.theta, is_warm, x, y, FIT_STEPS)
    }
}
