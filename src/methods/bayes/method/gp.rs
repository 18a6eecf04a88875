//! Exact Gaussian process regression, in `f64`.

use super::Hyperparameters;
use super::cholesky::Factor;
use super::kernel::Correlation;
use super::lanes::{LANES, Lanes, block_of, dot};
use nalgebra::{DMatrix, DVector};
use std::slice::Chunks;
use std::sync::Arc;
use talweg_core::normal;
use talweg_core::vectors::add_scaled;

/// The least variance of a prediction, as a fraction of the signal variance.
pub(super) const MIN_VARIANCE: f64 = 1e-14;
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

/// A prediction, with what it leaves for its gradients.
pub(super) struct PartialPrediction {
    pub prediction: Prediction,
    scaled: Vec<f64>,
    correlations: Vec<Correlation>,
    /// L⁻¹k(x).
    v: Vec<f64>,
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
    /// For each observation, a variance beyond τ². It is empty if none has any.
    pub(super) known_noise: Vec<f64>,
    /// The observed points, divided by the length scales and concatenated.
    pub(super) scaled_points: Vec<f64>,
    /// The same points in blocks of eight.
    blocks: Vec<Lanes>,
    /// L, with LLᵀ = K + τ²I.
    pub(super) factor: Arc<Factor>,
    /// L⁻¹r, with r = y − m.
    pub(super) whitened: Vec<f64>,
    /// Pr, with P = (K + τ²I)⁻¹.
    pub(super) weights: Vec<f64>,
}

impl Gp {
    pub fn new(hyperparameters: Hyperparameters, x: &[Vec<f64>], y: &[f64]) -> Self {
        let factor = Arc::new(Factor::new(hyperparameters.signal_variance + hyperparameters.noise_variance));
        let mut gp = Self {
            hyperparameters,
            known_noise: vec![],
            scaled_points: vec![],
            blocks: vec![],
            factor,
            whitened: vec![],
            weights: vec![],
        };
        gp.update(x, y);
        gp
    }

    /// Becomes the GP of these observations, in O(n²) for each new one. `x` begins with the points that it has.
    pub fn update(&mut self, x: &[Vec<f64>], y: &[f64]) {
        self.add_points(&x[self.count()..]);
        let Self { hyperparameters, known_noise, scaled_points, factor, .. } = self;
        let d = hyperparameters.dimension();
        Arc::make_mut(factor).extend(x.len(), known_noise, &|columns| {
            let points = &scaled_points[..columns.end * d];
            hyperparameters.covariances(points, &block_of(&points[columns.start * d..], d))
        });
        self.whitened = self.factor.solve(y.iter().map(|y| y - self.hyperparameters.mean).collect());
        self.weights = self.factor.solve_transposed(self.whitened.clone());
    }

    fn add_points(&mut self, x: &[Vec<f64>]) {
        let d = self.hyperparameters.dimension();
        self.scaled_points.extend(self.hyperparameters.scale_all(x));
        self.blocks.clear();
        for points in self.scaled_points.chunks(LANES * d) {
            self.blocks.extend(block_of(points, d));
        }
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
    fn whitened_ones(&self) -> Vec<f64> {
        self.factor.solve(vec![1.0; self.count()])
    }

    pub(crate) fn mean_statistics(&self) -> MeanStatistics {
        let ones = self.whitened_ones();
        MeanStatistics { weighted_residual: self.weights.iter().sum(), precision: dot(&ones, &ones) }
    }

    /// Changes the constant mean, without factorizing again.
    pub(crate) fn set_mean(&mut self, mean: f64) {
        let ones = self.whitened_ones();
        add_scaled(&mut self.whitened, self.hyperparameters.mean - mean, &ones);
        self.weights = self.factor.solve_transposed(self.whitened.clone());
        self.hyperparameters.mean = mean;
    }

    /// Between a scaled point and each block of observed points.
    fn correlations(&self, scaled: &[f64]) -> Vec<Correlation> {
        self.hyperparameters.kernel.correlations(scaled, &self.blocks)
    }

    /// k(x), the prior covariances with the observed points, from their `correlations` with x.
    fn cross_covariances(&self, correlations: &[Correlation]) -> Vec<f64> {
        let mut k = Vec::with_capacity(LANES * correlations.len());
        for correlation in correlations {
            k.extend((correlation.value * self.hyperparameters.signal_variance).to_array());
        }
        k.truncate(self.count());
        k
    }

    /// From what the observations add to the prior's mean, and what they take from its variance.
    pub(super) fn prediction(&self, offset: f64, explained_variance: f64) -> Prediction {
        let signal_variance = self.hyperparameters.signal_variance;
        let variance = (signal_variance - explained_variance).max(MIN_VARIANCE * signal_variance);
        Prediction { mean: self.hyperparameters.mean + offset, sd: variance.sqrt() }
    }

    pub fn predict(&self, x: &[f64]) -> Prediction {
        self.predict_partially(x).prediction
    }

    /// The posterior mean alone, which needs no triangular solve.
    pub fn mean(&self, x: &[f64]) -> f64 {
        let k = self.cross_covariances(&self.correlations(&self.hyperparameters.scale(x)));
        self.hyperparameters.mean + dot(&k, &self.weights)
    }

    /// The posterior covariance of the function at two points.
    pub fn covariance(&self, a: &[f64], b: &[f64]) -> f64 {
        let hyperparameters = &self.hyperparameters;
        let prior = hyperparameters.covariances(&hyperparameters.scale(a), &hyperparameters.scale_block(&[b.to_vec()]));
        prior[0][0] - dot(&self.predict_partially(a).v, &self.predict_partially(b).v)
    }

    pub fn predict_with_gradients(&self, x: &[f64]) -> PredictionWithGradients {
        self.add_gradients(self.predict_partially(x))
    }

    pub(super) fn predict_partially(&self, x: &[f64]) -> PartialPrediction {
        let scaled = self.hyperparameters.scale(x);
        let correlations = self.correlations(&scaled);
        let v = self.factor.solve(self.cross_covariances(&correlations));
        let prediction = self.prediction(dot(&v, &self.whitened), dot(&v, &v));
        PartialPrediction { prediction, scaled, correlations, v }
    }

    /// ∇μ = (∇k)ᵀPr and ∇σ = −(∇k)ᵀPk/σ.
    pub(super) fn add_gradients(&self, partial: PartialPrediction) -> PredictionWithGradients {
        let Hyperparameters { signal_variance, length_scales, .. } = &self.hyperparameters;
        let PartialPrediction { prediction, scaled, correlations, v } = partial;
        let pk = self.factor.solve_transposed(v);

        let mut mean_gradient = vec![0.0; scaled.len()];
        let mut sd_gradient = vec![0.0; scaled.len()];
        for (i, point) in self.points().enumerate() {
            let gradient_factor = correlations[i / LANES].gradient_factor[i % LANES];
            let mean_factor = self.weights[i] * gradient_factor;
            let sd_factor = pk[i] * gradient_factor;
            let gaps = point.iter().zip(&scaled).map(|(point, scaled)| point - scaled);
            for ((mean_entry, sd_entry), gap) in mean_gradient.iter_mut().zip(&mut sd_gradient).zip(gaps) {
                *mean_entry += mean_factor * gap;
                *sd_entry -= sd_factor * gap;
            }
        }
        for j in 0..scaled.len() {
            mean_gradient[j] *= signal_variance / length_scales[j];
            sd_gradient[j] *= signal_variance / length_scales[j] / prediction.sd;
        }
        PredictionWithGradients { prediction, mean_gradient, sd_gradient }
    }

    pub fn mean_hessian(&self, x: &[f64]) -> DMatrix<f64> {
        let Hyperparameters { signal_variance, length_scales, .. } = &self.hyperparameters;
        let scaled = self.hyperparameters.scale(x);
        let mut hessian = DMatrix::zeros(x.len(), x.len());
        let correlations = self.correlations(&scaled);
        for (i, (point, weight)) in self.points().zip(&self.weights).enumerate() {
            let gradient_factor = correlations[i / LANES].gradient_factor[i % LANES];
            let hessian_factor = correlations[i / LANES].hessian_factor[i % LANES];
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
        let PartialPrediction { prediction, v: mut row, .. } = self.predict_partially(x);
        row.push((prediction.sd.powi(2) + FANTASY_NOISE).sqrt());

        Arc::make_mut(&mut self.factor).push_row(&row);
        self.whitened.push(0.0);
        self.weights.push(0.0);
        self.add_points(&[x.to_vec()]);
    }

    /// The prediction of each observation `y` from the others. Its variance includes the observation's noise.
    pub fn leave_one_out(&self, y: &[f64]) -> Vec<Prediction> {
        let p = self.factor.precision_matrix();
        let without = |i: usize| Prediction { mean: y[i] - self.weights[i] / p[(i, i)], sd: 1.0 / p[(i, i)].sqrt() };
        (0..self.count()).map(without).collect()
    }

    /// The log marginal likelihood.
    pub fn log_likelihood(&self) -> f64 {
        (0..self.count()).map(|i| normal::log_density(self.whitened[i]) - libm::log(self.factor.pivot(i))).sum()
    }

    /// Its gradient with respect to ln σ², each ln ℓ, and ln τ²: tr((Prrᵀ P − P) ∂K)/2.
    pub fn log_likelihood_gradient(&self) -> Vec<f64> {
        let Hyperparameters { kernel, signal_variance, noise_variance, .. } = self.hyperparameters;
        let p = self.factor.precision_matrix();
        let n = self.count();
        let d = self.hyperparameters.dimension();

        let mut gradient = vec![0.0; d + 2];
        for (j, (point, p)) in self.points().zip(p.as_slice().chunks(n.max(1))).enumerate() {
            let diagonal = (self.weights[j].powi(2) - p[j]) / 2.0;
            gradient[0] += diagonal * signal_variance;
            gradient[d + 1] += diagonal * noise_variance;

            // Each pair counts once, so the lanes up to j stay 0.
            let first_block = j / LANES;
            let mut pairs = vec![0.0; n];
            for i in j + 1..n {
                pairs[i] = (self.weights[i] * self.weights[j] - p[i]) * signal_variance;
            }
            let pairs = pairs.chunks(LANES).skip(first_block).map(Lanes::load);
            let blocks = &self.blocks[first_block * d..];
            for ((pair, block), correlation) in pairs.zip(blocks.chunks(d)).zip(kernel.correlations(point, blocks)) {
                add_lanes(&mut gradient[0], pair * correlation.value);
                for ((entry, &others), &coordinate) in gradient[1..].iter_mut().zip(block).zip(point) {
                    let gap = others - coordinate;
                    add_lanes(entry, pair * correlation.gradient_factor * gap * gap);
                }
            }
        }
        gradient
    }
}

#[inline(always)]
fn add_lanes(total: &mut f64, terms: Lanes) {
    for term in terms.to_array() {
        *total += term;
    }
}
