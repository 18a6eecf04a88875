//! The priors of a GP's hyperparameters, and their most probable values.

use super::{Gp, Hyper, Kernel};
use talweg_core::optim::bounded::Descent;

/// A fit begins on this many of the observations, where a step is cheap.
const FIRST_ROWS: usize = 160;
/// It ends on at most this many, which settle a few length scales as well as more would.
const LAST_ROWS: usize = 500;
const STEPS_ON_MANY_ROWS: usize = 4;

/// Independent normal priors on θ = (ln σ², ln ℓ₁, …, ln τ²).
#[derive(Clone, Copy, Debug)]
pub struct Prior {
    pub kernel: Kernel,
    /// The deviation of ln σ² and of each ln ℓ.
    pub spread: f64,
    /// What is added to τ².
    pub jitter: f64,
    /// Without it, the noise is only the jitter.
    pub noisy: bool,
    /// Whether a constant mean is inferred, from N(0, 1).
    pub free_mean: bool,
}

impl Prior {
    pub const fn usual(kernel: Kernel) -> Self {
        Self { kernel, spread: 1.0, jitter: 1e-6, noisy: true, free_mean: true }
    }

    /// The mean and deviation of each entry of θ.
    fn laws(&self, dimension: usize) -> Vec<[f64; 2]> {
        let length = [libm::log(0.3 * (dimension as f64).sqrt()), self.spread];
        [vec![[0.0, self.spread]], vec![length; dimension], vec![[libm::log(0.01), 3.0]]].concat()
    }

    pub fn centre(&self, dimension: usize) -> Vec<f64> {
        self.laws(dimension).iter().map(|[mean, _]| *mean).collect()
    }

    pub fn log_density(&self, theta: &[f64]) -> f64 {
        theta.iter().zip(self.laws(theta.len() - 2)).map(|(x, [mean, sd])| -((x - mean) / sd).powi(2) / 2.0).sum()
    }

    pub fn hyper(&self, theta: &[f64], mean: f64) -> Hyper {
        let (values, d): (Vec<f64>, _) = (theta.iter().map(|&entry| libm::exp(entry)).collect(), theta.len() - 2);
        let noise = self.jitter + if self.noisy { values[d + 1] } else { 0.0 };
        Hyper { kernel: self.kernel, signal: values[0], lengths: values[1..=d].to_vec(), noise, mean }
    }

    fn model(&self, theta: &[f64], x: &[Vec<f64>], y: &[f64]) -> Gp {
        let mut gp = Gp::new(self.hyper(theta, 0.0), x, y);
        if self.free_mean {
            let [pull, precision] = gp.evidence_for_mean();
            gp.set_mean(pull / (1.0 + precision));
        }
        gp
    }

    /// Minus the log posterior, and its gradient. The mean is at its best for each θ, so it adds nothing to that.
    fn loss(&self, theta: &[f64], x: &[Vec<f64>], y: &[f64]) -> (f64, Vec<f64>) {
        let gp = self.model(theta, x, y);
        let mut gradient = gp.likelihood_gradient();
        gradient[theta.len() - 1] *= 1.0 - self.jitter / gp.hyper.noise;
        let with_prior = |((g, x), [mean, sd]): ((&f64, &f64), [f64; 2])| (x - mean) / (sd * sd) - g;
        let gradient = gradient.iter().zip(theta).zip(self.laws(theta.len() - 2)).map(with_prior).collect();
        (gp.hyper.mean.powi(2) / 2.0 - gp.likelihood() - self.log_density(theta), gradient)
    }

    /// The most probable GP that `steps` of L-BFGS reach from `theta`, which is updated for the next fit.
    pub fn fit(&self, theta: &mut Vec<f64>, x: &[Vec<f64>], y: &[f64], steps: usize) -> Gp {
        let bounds = [vec![[-10.0, 12.0]], vec![[-6.0, 6.0]; theta.len() - 2], vec![[-25.0, 3.0]]].concat();
        let stages = [(FIRST_ROWS, steps), (LAST_ROWS, STEPS_ON_MANY_ROWS)];
        for (rows, steps) in stages.into_iter().take(if x.len() > FIRST_ROWS { 2 } else { 1 }) {
            let chosen = (0..rows.min(x.len())).map(|index| index * x.len() / rows.min(x.len()));
            let (x, y): (Vec<_>, Vec<_>) = chosen.map(|index| (x[index].clone(), y[index])).unzip();
            let descent = Descent { bounds: &bounds, steps, tolerance: 1e-3 };
            *theta = descent.minimize(theta, &mut |theta| self.loss(theta, &x, &y)).0;
        }
        self.model(theta, x, y)
    }
}
