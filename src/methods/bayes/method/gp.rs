//! A Gaussian process with its observations factorized, in `f64`.

use super::kernel::Hyper;
use nalgebra::{Cholesky, DMatrix, DVector};
use talweg_core::normal;
use talweg_core::scalar::squared_distance;

/// The least variance that a forecast has, as a share of the signal's.
const LEAST_VARIANCE: f64 = 1e-14;
/// The noise of a pretend observation. Real noise would leave its place tempting for the rest of a batch.
const PRETEND_NOISE: f64 = 1e-6;

/// The map between values and their standardized form.
#[derive(Clone, Copy, Debug)]
pub struct Standard {
    pub centre: f64,
    pub unit: f64,
}

impl Standard {
    pub fn of(values: &[f64]) -> Self {
        let count = values.len().max(1) as f64;
        let centre: f64 = values.iter().map(|value| value / count).sum();
        let spread = values.iter().fold(0.0, |spread, value| libm::hypot(spread, value - centre)) / count.sqrt();
        // What differs only by rounding is constant.
        Self { centre, unit: if spread > 1e-13 * centre.abs() { spread } else { centre.abs().max(1.0) } }
    }

    pub fn apply(&self, values: &[f64]) -> Vec<f64> {
        values.iter().map(|value| (value - self.centre) / self.unit).collect()
    }

    pub fn undo(&self, Forecast { mean, sd }: Forecast) -> Forecast {
        Forecast { mean: self.centre + self.unit * mean, sd: self.unit.abs() * sd }
    }

    /// The same for values that are multiplied by `factor`.
    pub fn times(self, factor: f64) -> Self {
        Self { centre: factor * self.centre, unit: factor * self.unit }
    }
}

/// The posterior of the function at a point, without the noise of measuring it.
#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    pub mean: f64,
    pub sd: f64,
}

/// A forecast with its gradients.
pub struct Slopes {
    pub at: Forecast,
    pub mean: Vec<f64>,
    pub sd: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Gp {
    pub hyper: Hyper,
    /// The observed points in length scales, end to end.
    pub(crate) points: Vec<f64>,
    /// L, with LLᵀ = K + τ²I.
    pub(crate) factor: DMatrix<f64>,
    /// L⁻¹r, with r = y − m.
    pub(crate) whitened: DVector<f64>,
    /// Pr, with P = (K + τ²I)⁻¹.
    pub(crate) weights: DVector<f64>,
}

/// Adds to the diagonal as much as rounding makes necessary.
pub(crate) fn factorize(mut matrix: DMatrix<f64>) -> DMatrix<f64> {
    for power in -12..=4 {
        if let Some(factor) = Cholesky::new(matrix.clone()) {
            return factor.unpack();
        }
        let jitter = libm::exp10(f64::from(power)) * matrix[(0, 0)];
        (0..matrix.nrows()).for_each(|i| matrix[(i, i)] += jitter);
    }
    DMatrix::identity(matrix.nrows(), matrix.nrows())
}

/// L⁻¹, or with `whole` (LLᵀ)⁻¹. Each column is solved for on the block that is not zero, which is three times faster.
pub(crate) fn invert(factor: &DMatrix<f64>, whole: bool) -> DMatrix<f64> {
    let n = factor.nrows();
    let mut inverse = DMatrix::identity(n, n);
    for j in 0..n {
        let block = factor.view_range(j.., j..);
        let mut column = inverse.column_mut(j);
        block.solve_lower_triangular_unchecked_mut(&mut column.rows_range_mut(j..));
        if whole {
            block.tr_solve_lower_triangular_unchecked_mut(&mut column.rows_range_mut(j..));
        }
    }
    if whole {
        inverse.fill_upper_triangle_with_lower_triangle();
    }
    inverse
}

impl Gp {
    pub fn new(hyper: Hyper, x: &[Vec<f64>], y: &[f64]) -> Self {
        let points = hyper.scaled(x);
        let factor = factorize(hyper.covariance(&points));
        let whitened = factor.solve_lower_triangular_unchecked(&DVector::from_column_slice(y).add_scalar(-hyper.mean));
        Self { weights: factor.tr_solve_lower_triangular_unchecked(&whitened), hyper, points, factor, whitened }
    }

    pub fn count(&self) -> usize {
        self.whitened.len()
    }

    /// 1ᵀP(y − m) and 1ᵀP1, from which the constant mean is inferred.
    pub(crate) fn evidence_for_mean(&self) -> [f64; 2] {
        [self.weights.sum(), self.whitened_ones().norm_squared()]
    }

    fn whitened_ones(&self) -> DVector<f64> {
        self.factor.solve_lower_triangular_unchecked(&DVector::repeat(self.count(), 1.0))
    }

    pub(crate) fn set_mean(&mut self, mean: f64) {
        self.whitened -= self.whitened_ones() * (mean - self.hyper.mean);
        self.weights = self.factor.tr_solve_lower_triangular_unchecked(&self.whitened);
        self.hyper.mean = mean;
    }

    pub(crate) fn scale(&self, x: &[f64]) -> Vec<f64> {
        x.iter().zip(&self.hyper.lengths).map(|(x, length)| x / length).collect()
    }

    /// k(x), for a scaled x.
    pub(crate) fn covariances(&self, scaled: &[f64]) -> DVector<f64> {
        let Hyper { kernel, signal, .. } = self.hyper;
        let k = self
            .points
            .chunks(scaled.len())
            .map(|point| signal * kernel.correlation(squared_distance(scaled, point))[0]);
        DVector::from_iterator(self.count(), k)
    }

    /// L⁻¹k(x).
    fn projection(&self, x: &[f64]) -> DVector<f64> {
        let mut v = self.covariances(&self.scale(x));
        self.factor.solve_lower_triangular_unchecked_mut(&mut v);
        v
    }

    fn forecast(&self, v: &DVector<f64>) -> Forecast {
        let variance = (self.hyper.signal - v.dot(v)).max(LEAST_VARIANCE * self.hyper.signal);
        Forecast { mean: self.hyper.mean + v.dot(&self.whitened), sd: variance.sqrt() }
    }

    pub fn predict(&self, x: &[f64]) -> Forecast {
        self.forecast(&self.projection(x))
    }

    pub fn mean(&self, x: &[f64]) -> f64 {
        self.hyper.mean + self.covariances(&self.scale(x)).dot(&self.weights)
    }

    /// The posterior covariance of the function at two points.
    pub fn covariance(&self, a: &[f64], b: &[f64]) -> f64 {
        let prior = self.hyper.kernel.correlation(squared_distance(&self.scale(a), &self.scale(b)))[0];
        self.hyper.signal * prior - self.projection(a).dot(&self.projection(b))
    }

    pub fn slopes(&self, x: &[f64]) -> Slopes {
        let scaled = self.scale(x);
        let Hyper { kernel, signal, lengths, .. } = &self.hyper;
        let points = || self.points.chunks(x.len());
        let terms: Vec<[f64; 3]> = points().map(|point| kernel.correlation(squared_distance(&scaled, point))).collect();
        let mut v = DVector::from_iterator(terms.len(), terms.iter().map(|[k, ..]| signal * k));
        self.factor.solve_lower_triangular_unchecked_mut(&mut v);
        let at = self.forecast(&v);
        self.factor.tr_solve_lower_triangular_unchecked_mut(&mut v);
        let mut mean = vec![0.0; x.len()];
        let mut sd = vec![0.0; x.len()];
        for (((point, [_, g, _]), weight), pk) in points().zip(&terms).zip(&self.weights).zip(&v) {
            for j in 0..x.len() {
                mean[j] += weight * g * (point[j] - scaled[j]);
                sd[j] += pk * g * (scaled[j] - point[j]);
            }
        }
        for j in 0..x.len() {
            mean[j] *= signal / lengths[j];
            sd[j] *= signal / lengths[j] / at.sd;
        }
        Slopes { at, mean, sd }
    }

    pub fn mean_hessian(&self, x: &[f64]) -> DMatrix<f64> {
        let scaled = self.scale(x);
        let Hyper { kernel, signal, lengths, .. } = &self.hyper;
        let mut hessian = DMatrix::zeros(x.len(), x.len());
        for (point, weight) in self.points.chunks(x.len()).zip(&self.weights) {
            let [_, g, c] = kernel.correlation(squared_distance(&scaled, point));
            let u = DVector::from_fn(x.len(), |j, _| (scaled[j] - point[j]) / lengths[j]);
            hessian.ger(weight * signal * c, &u, &u, 1.0);
            (0..x.len()).for_each(|j| hessian[(j, j)] -= weight * signal * g / lengths[j].powi(2));
        }
        hessian
    }

    /// Pretends to have seen the mean at `x` (Kriging Believer): means stay, and variances shrink.
    pub fn believe(&mut self, x: &[f64]) {
        let n = self.count();
        let v = self.projection(x);
        self.factor.resize_mut(n + 1, n + 1, 0.0);
        self.factor.view_mut((n, 0), (1, n)).tr_copy_from(&v);
        self.factor[(n, n)] = (self.forecast(&v).sd.powi(2) + PRETEND_NOISE).sqrt();
        self.whitened.resize_vertically_mut(n + 1, 0.0);
        self.weights.resize_vertically_mut(n + 1, 0.0);
        self.points.extend(self.scale(x));
    }

    /// The log marginal likelihood.
    pub fn likelihood(&self) -> f64 {
        (0..self.count()).map(|i| normal::log_density(self.whitened[i]) - libm::log(self.factor[(i, i)])).sum()
    }

    /// Its gradient with respect to ln σ², each ln ℓ, and ln τ².
    pub fn likelihood_gradient(&self) -> Vec<f64> {
        let p = invert(&self.factor, true);
        let d = self.hyper.lengths.len();
        let points: Vec<&[f64]> = self.points.chunks(d).collect();
        let mut gradient = vec![0.0; d + 2];
        for (j, a) in points.iter().enumerate() {
            let own = (self.weights[j].powi(2) - p[(j, j)]) / 2.0;
            gradient[0] += own * self.hyper.signal;
            gradient[d + 1] += own * self.hyper.noise;
            for (i, b) in points.iter().enumerate().skip(j + 1) {
                let pair = (self.weights[i] * self.weights[j] - p[(i, j)]) * self.hyper.signal;
                let [k, g, _] = self.hyper.kernel.correlation(squared_distance(a, b));
                gradient[0] += pair * k;
                for ((entry, a), b) in gradient[1..].iter_mut().zip(*a).zip(*b) {
                    *entry += pair * g * (a - b) * (a - b);
                }
            }
        }
        gradient
    }
}
