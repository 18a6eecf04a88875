//! The priors of a GP's hyperparameters, and their maximum a posteriori fit.

use super::{Gp, Hyperparameters, Kernel};
use talweg_core::optim::bounded::Descent;

/// A fit begins on at most this many observations, where a step is cheap.
const SMALL_SUBSET: usize = 160;
/// It ends on at most this many, which settle a few length scales as well as more would.
const LARGE_SUBSET: usize = 500;
const STEPS_ON_LARGE_SUBSET: usize = 4;
/// A warm start is already better than the small subset's optimum, so it takes all of its steps on the large one.
const WARM_STEPS_ON_LARGE_SUBSET: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Normal {
    pub mean: f64,
    pub sd: f64,
}

/// Independent normal priors on θ = (ln σ², ln ℓ₁, …, ln τ²), which has a length scale for each input.
#[derive(Clone, Debug)]
pub struct Prior {
    pub(crate) kernel: Kernel,
    /// One for each entry of θ.
    pub(crate) marginals: Vec<Normal>,
    /// The number of coordinates that share each input's length scale. A category has one for each of its names.
    pub(crate) widths: Vec<usize>,
    /// Added to τ².
    pub(crate) jitter: f64,
    /// For each observation, a variance beyond τ². It is empty if none has any.
    pub(crate) known_noise: Vec<f64>,
    /// Without it, the noise is only the jitter.
    pub(crate) infers_noise: bool,
    /// Whether a constant mean is inferred, with the prior N(0, 1). Otherwise it is 0.
    pub(crate) infers_mean: bool,
}

/// One item for each entry of θ.
fn per_entry<T: Copy>(signal: T, length_scale: T, noise: T, dimension: usize) -> Vec<T> {
    [vec![signal], vec![length_scale; dimension], vec![noise]].concat()
}

impl Prior {
    /// For a formula on the unit cube.
    pub fn new(kernel: Kernel, dimension: usize) -> Self {
        Self::with_sd(kernel, dimension, 1.0)
    }

    /// The same, with this standard deviation of ln σ² and of each ln ℓ.
    pub(crate) fn with_sd(kernel: Kernel, dimension: usize, sd: f64) -> Self {
        let signal = Normal { mean: 0.0, sd };
        let length_scale = Normal { mean: libm::log(0.3 * (dimension as f64).sqrt()), sd };
        let noise = Normal { mean: libm::log(0.01), sd: 3.0 };
        Self {
            kernel,
            marginals: per_entry(signal, length_scale, noise, dimension),
            widths: vec![1; dimension],
            jitter: 1e-6,
            known_noise: vec![],
            infers_noise: true,
            infers_mean: true,
        }
    }

    /// For observations that are exact.
    pub(crate) fn without_noise(self) -> Self {
        Self { infers_noise: false, jitter: 1e-8, ..self }
    }

    /// The prior mean of θ, where fits and samplers start.
    pub(crate) fn mean(&self) -> Vec<f64> {
        self.marginals.iter().map(|marginal| marginal.mean).collect()
    }

    /// Up to a constant.
    pub(crate) fn log_density(&self, theta: &[f64]) -> f64 {
        let term = |(entry, Normal { mean, sd }): (&f64, &Normal)| -((entry - mean) / sd).powi(2) / 2.0;
        theta.iter().zip(&self.marginals).map(term).sum()
    }

    pub(crate) fn hyperparameters(&self, theta: &[f64], mean: f64) -> Hyperparameters {
        let mut length_scales = Vec::new();
        for (&entry, &width) in theta[1..].iter().zip(&self.widths) {
            length_scales.extend(std::iter::repeat_n(libm::exp(entry), width));
        }
        let noise = if self.infers_noise { libm::exp(theta[theta.len() - 1]) } else { 0.0 };
        Hyperparameters {
            kernel: self.kernel,
            signal_variance: libm::exp(theta[0]),
            length_scales,
            noise_variance: self.jitter + noise,
            mean,
        }
    }

    /// [Updates](Gp::update) `gp` to the observations, and gives it the most probable constant mean.
    pub(super) fn condition(&self, gp: &mut Gp, x: &[Vec<f64>], y: &[f64]) {
        gp.hyperparameters.mean = 0.0;
        gp.known_noise.clone_from(&self.known_noise);
        gp.update(x, y);
        if self.infers_mean {
            let statistics = gp.mean_statistics();
            gp.set_mean(statistics.weighted_residual / (1.0 + statistics.precision));
        }
    }

    /// The GP for θ.
    fn model(&self, theta: &[f64], x: &[Vec<f64>], y: &[f64]) -> Gp {
        let mut gp = Gp::new(self.hyperparameters(theta, 0.0), &[], &[]);
        self.condition(&mut gp, x, y);
        gp
    }

    /// Minus the log posterior, and its gradient. The mean is optimal for each θ, so it adds nothing to the gradient.
    fn loss(&self, theta: &[f64], x: &[Vec<f64>], y: &[f64], is_accepted: &dyn Fn(f64) -> bool) -> (f64, Vec<f64>) {
        let gp = self.model(theta, x, y);
        let loss = gp.hyperparameters.mean.powi(2) / 2.0 - gp.log_likelihood() - self.log_density(theta);
        if !is_accepted(loss) {
            return (loss, vec![]);
        }

        let mut by_coordinate = gp.log_likelihood_gradient().into_iter();
        let widths = [&[1], &self.widths[..], &[1]].concat();
        let mut likelihood_gradient: Vec<f64> =
            widths.into_iter().map(|width| by_coordinate.by_ref().take(width).sum()).collect();
        // The jitter's part of the noise does not depend on θ.
        likelihood_gradient[theta.len() - 1] *= 1.0 - self.jitter / gp.hyperparameters.noise_variance;

        let mut gradient = Vec::new();
        for (i, Normal { mean, sd }) in self.marginals.iter().enumerate() {
            gradient.push((theta[i] - mean) / (sd * sd) - likelihood_gradient[i]);
        }
        (loss, gradient)
    }

    /// Takes `steps` of L-BFGS from `theta`, on at most `size` evenly spaced observations.
    fn minimize_on_subset(&self, theta: &[f64], x: &[Vec<f64>], y: &[f64], size: usize, steps: usize) -> Vec<f64> {
        let size = size.min(x.len());
        let indices = (0..size).map(|index| index * x.len() / size);
        let known_noise = indices.clone().filter_map(|index| self.known_noise.get(index).copied()).collect();
        let prior = Self { known_noise, ..self.clone() };
        let (x, y): (Vec<_>, Vec<_>) = indices.map(|index| (x[index].clone(), y[index])).unzip();

        let bounds = per_entry([-10.0, 12.0], [-6.0, 6.0], [-25.0, 3.0], self.widths.len());
        let descent = Descent { bounds: &bounds, steps, tolerance: 1e-3 };
        descent.minimize_lazily(theta, &mut |theta, is_accepted| prior.loss(theta, &x, &y, is_accepted)).0
    }

    /// The most probable GP that `steps` of L-BFGS reach from `theta`, which is updated for the next fit.
    /// The start `is_warm` if it was fitted to most of these observations.
    pub(super) fn fit_from(&self, theta: &mut Vec<f64>, is_warm: bool, x: &[Vec<f64>], y: &[f64], steps: usize) -> Gp {
        let is_small = x.len() <= SMALL_SUBSET;
        if is_small || !is_warm {
            *theta = self.minimize_on_subset(theta, x, y, SMALL_SUBSET, steps);
        }
        if !is_small {
            let steps = if is_warm { WARM_STEPS_ON_LARGE_SUBSET } else { STEPS_ON_LARGE_SUBSET };
            *theta = self.minimize_on_subset(theta, x, y, LARGE_SUBSET, steps);
        }
        self.model(theta, x, y)
    }

    /// The most probable GP that `steps` of L-BFGS reach from the prior mean.
    pub fn fit(&self, x: &[Vec<f64>], y: &[f64], steps: usize) -> Gp {
        let is_warm = false;
        self.fit_from(&mut self.mean(), is_warm, x, y, steps)
    }
}
