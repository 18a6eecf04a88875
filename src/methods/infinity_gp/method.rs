//! The ∞-GP, as reconstructed: each observation belongs to one of L surfaces, whose weights come from a stick-breaking
//! prior. A Gibbs sampler infers the labels, with the surfaces' values integrated out. L = 1 is the ordinary GP.

use crate::bayes::method::fit::Prior;
use crate::bayes::method::gp::{factorize, invert};
use crate::bayes::method::{Gp, Hyper};
use nalgebra::{DMatrix, DVector};
use talweg_core::normal;
use talweg_core::random::Stream;

/// A surface's members, and P = (K + τ²I)⁻¹ among them.
pub struct Precision {
    pub members: Vec<usize>,
    pub p: DMatrix<f64>,
}

impl Precision {
    /// `covariance` is K + τ²I among all observations.
    pub fn new(covariance: &DMatrix<f64>, members: Vec<usize>) -> Self {
        Self { p: invert(&factorize(covariance.select_rows(&members).select_columns(&members)), true), members }
    }

    fn gather(&self, values: &[f64]) -> DVector<f64> {
        DVector::from_iterator(self.members.len(), self.members.iter().map(|&member| values[member]))
    }

    /// Pk for an observation that is not a member, and its variance given the members.
    fn regression(&self, covariance: &DMatrix<f64>, i: usize) -> (DVector<f64>, f64) {
        let k = self.gather(covariance.column(i).as_slice());
        let pk = &self.p * &k;
        let variance = (covariance[(i, i)] - k.dot(&pk)).max(1e-12 * covariance[(i, i)]);
        (pk, variance)
    }

    /// The log density of residual `i` given the other members'.
    fn log_density(&self, covariance: &DMatrix<f64>, residuals: &[f64], i: usize) -> f64 {
        let r = self.gather(residuals);
        let (miss, variance) = match self.members.iter().position(|&member| member == i) {
            Some(own) => (self.p.column(own).dot(&r) / self.p[(own, own)], 1.0 / self.p[(own, own)]),
            None => {
                let (pk, variance) = self.regression(covariance, i);
                (residuals[i] - pk.dot(&r), variance)
            }
        };
        normal::log_density(miss / variance.sqrt()) - libm::log(variance) / 2.0
    }

    pub fn remove(&mut self, i: usize) {
        let Some(own) = self.members.iter().position(|&member| member == i) else { return };
        let column = self.p.column(own).into_owned();
        self.p.ger(-1.0 / column[own], &column, &column, 1.0);
        self.p = std::mem::take(&mut self.p).remove_row(own).remove_column(own);
        self.members.remove(own);
    }

    pub fn insert(&mut self, covariance: &DMatrix<f64>, i: usize) {
        let (pk, variance) = self.regression(covariance, i);
        let n = self.members.len();
        let border = pk.push(-1.0);
        self.p.resize_mut(n + 1, n + 1, 0.0);
        self.p.ger(1.0 / variance, &border, &border, 1.0);
        self.members.push(i);
    }
}

/// The sampler's state.
#[derive(Clone, Debug)]
pub struct Mixture {
    prior: Prior,
    theta: Vec<f64>,
    mean: f64,
    pub labels: Vec<usize>,
    pub weights: Vec<f64>,
    /// ν: the larger, the more surfaces are expected.
    pub concentration: f64,
}

impl Mixture {
    pub fn new(prior: Prior, dimension: usize, surfaces: usize) -> Self {
        let weights = (0..surfaces).map(|surface| f64::from(surface == 0)).collect();
        Self { prior, theta: prior.centre(dimension), mean: 0.0, labels: vec![], weights, concentration: 1.0 }
    }

    pub fn hyper(&self) -> Hyper {
        self.prior.hyper(&self.theta, self.mean)
    }

    fn members(&self, surface: usize) -> Vec<usize> {
        (0..self.labels.len()).filter(|&i| self.labels[i] == surface).collect()
    }

    /// Each surface's GP, given its members.
    pub fn surfaces(&self, x: &[Vec<f64>], y: &[f64]) -> Vec<Gp> {
        let surface = |surface| {
            let (x, y): (Vec<_>, Vec<_>) = self.members(surface).into_iter().map(|i| (x[i].clone(), y[i])).unzip();
            Gp::new(self.hyper(), &x, &y)
        };
        (0..self.weights.len()).map(surface).collect()
    }

    /// Step 1: a Metropolis step for each log-hyperparameter.
    fn sample_hyperparameters(&mut self, x: &[Vec<f64>], y: &[f64], stream: &mut Stream) {
        let target = |state: &Self| {
            state.surfaces(x, y).iter().map(Gp::likelihood).sum::<f64>() + state.prior.log_density(&state.theta)
        };
        let mut current = target(self);
        let last = self.theta.len() - 1;
        for entry in 0..=last {
            let before = self.theta[entry];
            self.theta[entry] += if entry == last { 1.0 } else { 0.4 } * stream.normal();
            match target(self) {
                proposed if libm::log(stream.uniform()) < proposed - current => current = proposed,
                _ => self.theta[entry] = before,
            }
        }
    }

    /// Step 2: Vₗ ~ Beta(1 + nₗ, ν + Σ_{j>l} nⱼ). Returns Σ ln(1 − Vₗ).
    pub fn sample_weights(&mut self, stream: &mut Stream) -> f64 {
        let mut stick = 1.0;
        let mut later = self.labels.len();
        let last = self.weights.len() - 1;
        for surface in 0..last {
            let count = self.members(surface).len();
            later -= count;
            let v = stream.beta(1.0 + count as f64, self.concentration + later as f64).clamp(1e-12, 1.0 - 1e-12);
            self.weights[surface] = stick * v;
            stick *= 1.0 - v;
        }
        self.weights[last] = stick;
        libm::log(stick)
    }

    /// Step 3: ν ~ Gamma(L, 1 − Σ ln(1 − Vₗ)).
    pub fn sample_concentration(&mut self, log_stick: f64, stream: &mut Stream) {
        self.concentration = stream.gamma(self.weights.len() as f64) / (1.0 - log_stick);
    }

    /// Step 4: each label in turn, with its observation taken off its surface.
    pub fn sample_labels(&mut self, covariance: &DMatrix<f64>, residuals: &[f64], stream: &mut Stream) {
        let mut surfaces: Vec<Precision> =
            (0..self.weights.len()).map(|surface| Precision::new(covariance, self.members(surface))).collect();
        for i in 0..self.labels.len() {
            let log_odds = surfaces
                .iter()
                .zip(&self.weights)
                .map(|(surface, &w)| libm::log(w) + surface.log_density(covariance, residuals, i));
            let log_odds: Vec<f64> = log_odds.collect();
            let top = log_odds.iter().copied().fold(f64::MIN, f64::max);
            let label =
                stream.weighted(&log_odds.iter().map(|odds| libm::exp(odds - top).max(0.0)).collect::<Vec<_>>());
            if label != self.labels[i] {
                surfaces[self.labels[i]].remove(i);
                surfaces[label].insert(covariance, i);
                self.labels[i] = label;
            }
        }
    }

    /// One Gibbs sweep, after which it returns the surfaces. New observations begin on the first.
    pub fn sweep(&mut self, x: &[Vec<f64>], y: &[f64], stream: &mut Stream) -> Vec<Gp> {
        self.labels.resize(x.len(), 0);
        self.sample_hyperparameters(x, y, stream);
        if self.weights.len() > 1 {
            let log_stick = self.sample_weights(stream);
            self.sample_concentration(log_stick, stream);
            let (hyper, residuals): (_, Vec<f64>) = (self.hyper(), y.iter().map(|y| y - self.mean).collect());
            self.sample_labels(&hyper.covariance(&hyper.scaled(x)), &residuals, stream);
        }
        // Step 5: m ~ N(v Σ 1ᵀPy, v), with v = 1/(1 + Σ 1ᵀP1).
        let mut surfaces = self.surfaces(x, y);
        let [pull, precision] =
            surfaces.iter().map(Gp::evidence_for_mean).fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
        let v = 1.0 / (1.0 + precision);
        self.mean = v * (pull + precision * self.mean) + v.sqrt() * stream.normal();
        surfaces.iter_mut().for_each(|surface| surface.set_mean(self.mean));
        surfaces
    }
}
