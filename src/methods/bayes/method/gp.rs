//! Exact Gaussian process regression, in `f64`.

use super::Hyperparameters;
use super::cholesky::{factorize, precision_matrix};
use super::kernel::Correlation;
use nalgebra::{DMatrix, DVector};
use std::slice::Chunks;
use talweg_core::normal;

/// The least variance of a prediction, as a fraction of the signal variance.
const MIN_VARIANCE: f64 = 1e-14;
/// The noise variance of a fantasy. With the real noise, its point would stay attractive for the rest of a batch.
const FANTASY_NOISE: f64 = 1e-6;

/// The posterior of the function at a point, without the noise of measuring it.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    pub mean: f64,
    pub sd: f64,
}

pub struct PredictionWithGradients {
    pub prediction: Prediction,
    pub mean_gradient: Vec<f64>,
    pub sd_gradient: Vec<f64>,
}

/// The two sums from which the constant mean m is inferred.
pub(crate) struct MeanStatistics {
    /// 1ᵀP(y − m).
    pub weighted_residual: f64,
    /// 1ᵀP1.
    pub precision: f64,
}

/// A Gaussian process, conditioned on its observations.
#[derive(Clone, Debug)]
pub struct Gp {
    pub hyperparameters: Hyperparameters,
    /// The observed points, divided by the length scales and concatenated.
    pub(super) scaled_points: Vec<f64>,
    /// L, with LLᵀ = K + τ²I.
    pub(super) factor: DMatrix<f64>,
    /// L⁻¹r, with r = y − m.
    pub(super) whitened: DVector<f64>,
    /// Pr, with P = (K + τ²I)⁻¹.
    pub(super) weights: DVector<f64>,
}

impl Gp {
    pub fn new(hyperparameters: Hyperparameters, x: &[Vec<f64>], y: &[f64]) -> Self {
        let scaled_points = hyperparameters.scale_all(x);
        let factor = factorize(hyperparameters.covariance_matrix(&scaled_points));
        let residuals = DVector::from_column_slice(y).add_scalar(-hyperparameters.mean);
        let whitened = factor.solve_lower_triangular_unchecked(&residuals);
        let weights = factor.tr_solve_lower_triangular_unchecked(&whitened);
        Self { hyperparameters, scaled_points, factor, whitened, weights }
    }

    /// The number of observations.
    pub(crate) fn count(&self) -> usize {
        self.whitened.len()
    }

    /// Each observed point, divided by the length scales.
    pub(super) fn points(&self) -> Chunks<'_, f64> {
        self.scaled_points.chunks(self.hyperparameters.dimension())
    }

    /// L⁻¹1.
    fn whitened_ones(&self) -> DVector<f64> {
        self.factor.solve_lower_triangular_unchecked(&DVector::repeat(self.count(), 1.0))
    }

    pub(crate) fn mean_statistics(&self) -> MeanStatistics {
        MeanStatistics { weighted_residual: self.weights.sum(), precision: self.whitened_ones().norm_squared() }
    }

    /// Changes the constant mean, without factorizing again.
    pub(crate) fn set_mean(&mut self, mean: f64) {
        self.whitened -= self.whitened_ones() * (mean - self.hyperparameters.mean);
        self.weights = self.factor.tr_solve_lower_triangular_unchecked(&self.whitened);
        self.hyperparameters.mean = mean;
    }

    /// k(x), the prior covariances with the observed points.
    fn cross_covariances(&self, x: &[f64]) -> DVector<f64> {
        let scaled = self.hyperparameters.scale(x);
        let covariances = self.points().map(|point| self.hyperparameters.covariance(&scaled, point));
        DVector::from_iterator(self.count(), covariances)
    }

    /// v = L⁻¹k(x).
    fn projection(&self, x: &[f64]) -> DVector<f64> {
        let mut v = self.cross_covariances(x);
        self.factor.solve_lower_triangular_unchecked_mut(&mut v);
        v
    }

    fn predict_from_projection(&self, v: &DVector<f64>) -> Prediction {
        let signal_variance = self.hyperparameters.signal_variance;
        let variance = (signal_variance - v.dot(v)).max(MIN_VARIANCE * signal_variance);
        Prediction { mean: self.hyperparameters.mean + v.dot(&self.whitened), sd: variance.sqrt() }
    }

    pub fn predict(&self, x: &[f64]) -> Prediction {
        self.predict_from_projection(&self.projection(x))
    }

    /// The posterior mean alone, which needs no triangular solve.
    pub fn mean(&self, x: &[f64]) -> f64 {
        self.hyperparameters.mean + self.cross_covariances(x).dot(&self.weights)
    }

    /// The posterior covariance of the function at two points.
    pub fn covariance(&self, a: &[f64], b: &[f64]) -> f64 {
        let hyperparameters = &self.hyperparameters;
        let prior = hyperparameters.covariance(&hyperparameters.scale(a), &hyperparameters.scale(b));
        prior - self.projection(a).dot(&self.projection(b))
    }

    /// ∇μ = (∇k)ᵀPr and ∇σ = −(∇k)ᵀPk/σ.
    pub fn predict_with_gradients(&self, x: &[f64]) -> PredictionWithGradients {
        let Hyperparameters { kernel, signal_variance, length_scales, .. } = &self.hyperparameters;
        let scaled = self.hyperparameters.scale(x);
        let correlations: Vec<Correlation> = self.points().map(|point| kernel.correlation(&scaled, point)).collect();

        let covariances = correlations.iter().map(|correlation| signal_variance * correlation.value);
        let mut v = DVector::from_iterator(self.count(), covariances);
        self.factor.solve_lower_triangular_unchecked_mut(&mut v);
        let prediction = self.predict_from_projection(&v);
        let mut pk = v;
        self.factor.tr_solve_lower_triangular_unchecked_mut(&mut pk);

        let mut mean_gradient = vec![0.0; x.len()];
        let mut sd_gradient = vec![0.0; x.len()];
        for (i, point) in self.points().enumerate() {
            let mean_factor = self.weights[i] * correlations[i].gradient_factor;
            let sd_factor = pk[i] * correlations[i].gradient_factor;
            for j in 0..x.len() {
                mean_gradient[j] += mean_factor * (point[j] - scaled[j]);
                sd_gradient[j] += sd_factor * (scaled[j] - point[j]);
            }
        }
        for j in 0..x.len() {
            mean_gradient[j] *= signal_variance / length_scales[j];
            sd_gradient[j] *= signal_variance / length_scales[j] / prediction.sd;
        }
        PredictionWithGradients { prediction, mean_gradient, sd_gradient }
    }

    pub fn mean_hessian(&self, x: &[f64]) -> DMatrix<f64> {
        let Hyperparameters { kernel, signal_variance, length_scales, .. } = &self.hyperparameters;
        let scaled = self.hyperparameters.scale(x);
        let mut hessian = DMatrix::zeros(x.len(), x.len());
        for (point, weight) in self.points().zip(&self.weights) {
            let Correlation { gradient_factor, hessian_factor, .. } = kernel.correlation(&scaled, point);
            let u = DVector::from_fn(x.len(), |j, _| (scaled[j] - point[j]) / length_scales[j]);
            hessian.ger(weight * signal_variance * hessian_factor, &u, &u, 1.0);
            for j in 0..x.len() {
                hessian[(j, j)] -= weight * signal_variance * gradient_factor / length_scales[j].powi(2);
            }
        }
        hessian
    }

    /// Conditions on the posterior mean at `x` as if it were observed (Kriging Believer). Only the variances change.
    pub fn add_fantasy(&mut self, x: &[f64]) {
        let n = self.count();
        let v = self.projection(x);
        let variance = self.predict_from_projection(&v).sd.powi(2);

        self.factor.resize_mut(n + 1, n + 1, 0.0);
        self.factor.view_mut((n, 0), (1, n)).tr_copy_from(&v);
        self.factor[(n, n)] = (variance + FANTASY_NOISE).sqrt();
        self.whitened.resize_vertically_mut(n + 1, 0.0);
        self.weights.resize_vertically_mut(n + 1, 0.0);
        self.scaled_points.extend(self.hyperparameters.scale(x));
    }

    /// The log marginal likelihood.
    pub fn log_likelihood(&self) -> f64 {
        (0..self.count()).map(|i| normal::log_density(self.whitened[i]) - libm::log(self.factor[(i, i)])).sum()
    }

    /// Its gradient with respect to ln σ², each ln ℓ, and ln τ²: tr((Prrᵀ P − P) ∂K)/2.
    pub fn log_likelihood_gradient(&self) -> Vec<f64> {
        let Hyperparameters { kernel, signal_variance, noise_variance, .. } = self.hyperparameters;
        let p = precision_matrix(&self.factor);
        let d = self.hyperparameters.dimension();
        let points: Vec<&[f64]> = self.points().collect();

        let mut gradient = vec![0.0; d + 2];
        for (j, a) in points.iter().enumerate() {
            let diagonal = (self.weights[j].powi(2) - p[(j, j)]) / 2.0;
            gradient[0] += diagonal * signal_variance;
            gradient[d + 1] += diagonal * noise_variance;

            for (i, b) in points.iter().enumerate().skip(j + 1) {
                let pair = (self.weights[i] * self.weights[j] - p[(i, j)]) * signal_variance;
                let correlation = kernel.correlation(a, b);
                gradient[0] += pair * correlation.value;
                for ((entry, a), b) in gradient[1..].iter_mut().zip(*a).zip(*b) {
                    *entry += pair * correlation.gradient_factor * (a - b) * (a - b);
                }
            }
        }
        gradient
    }
}
