//! The ∞-GP, as reconstructed: each observation belongs to one of L surfaces, whose weights come from a stick-breaking
//! prior. A Gibbs sampler infers the labels, with the surfaces' values integrated out. L = 1 is the ordinary GP.

use crate::bayes::method::cholesky::Factor;
use crate::bayes::method::lanes::Lanes;
use crate::bayes::method::{Gp, Hyperparameters, Prior};
use nalgebra::{DMatrix, DVector};
use talweg_core::normal;
use talweg_core::random::Stream;

/// The standard deviation of a Metropolis proposal for ln σ² or a ln ℓ.
const PROPOSAL_SD: f64 = 0.4;
/// The same for ln τ².
const NOISE_PROPOSAL_SD: f64 = 1.0;

/// A surface's members, and P = (K + τ²I)⁻¹ among them. `covariance` is always K + τ²I among all observations.
pub struct SurfacePrecision {
    members: Vec<usize>,
    pub p: DMatrix<f64>,
}

impl SurfacePrecision {
    pub fn new(covariance: &DMatrix<f64>, members: Vec<usize>) -> Self {
        let mut factor = Factor::new(covariance.get(0).copied().unwrap_or(1.0));
        factor.extend(members.len(), &[], &|columns| {
            let mut rows = vec![Lanes::from(0.0); columns.end];
            for (row, &i) in rows.iter_mut().zip(&members) {
                for (lane, &j) in members[columns.clone()].iter().enumerate() {
                    row[lane] = covariance[(i, j)];
                }
            }
            rows
        });
        Self { members, p: factor.precision_matrix() }
    }

    /// The row of P that belongs to observation `i`, if that is a member.
    fn row_of(&self, i: usize) -> Option<usize> {
        self.members.iter().position(|&member| member == i)
    }

    /// The members' entries of `values`.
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

    /// The log density of residual `i`, given those of the other members.
    fn log_density(&self, covariance: &DMatrix<f64>, residuals: &[f64], i: usize) -> f64 {
        let r = self.gather(residuals);
        let (error, variance) = match self.row_of(i) {
            Some(row) => {
                let precision = self.p[(row, row)];
                (self.p.column(row).dot(&r) / precision, 1.0 / precision)
            }
            None => {
                let (pk, variance) = self.regression(covariance, i);
                (residuals[i] - pk.dot(&r), variance)
            }
        };
        normal::log_density(error / variance.sqrt()) - libm::log(variance) / 2.0
    }

    /// P ← P − P·ᵢPᵢ·/Pᵢᵢ, without its row and column i.
    pub fn remove(&mut self, i: usize) {
        let Some(row) = self.row_of(i) else { return };
        let column = self.p.column(row).into_owned();
        self.p.ger(-1.0 / column[row], &column, &column, 1.0);
        self.p = std::mem::take(&mut self.p).remove_row(row).remove_column(row);
        self.members.remove(row);
    }

    /// The block-inverse update.
    pub fn insert(&mut self, covariance: &DMatrix<f64>, i: usize) {
        let (pk, variance) = self.regression(covariance, i);
        let border = pk.push(-1.0);
        self.members.push(i);
        self.p.resize_mut(self.members.len(), self.members.len(), 0.0);
        self.p.ger(1.0 / variance, &border, &border, 1.0);
    }
}

/// The Gibbs sampler's state.
#[derive(Clone, Debug)]
pub struct Mixture {
    prior: Prior,
    /// The log-hyperparameters, which the surfaces share.
    theta: Vec<f64>,
    /// m.
    mean: f64,
    /// z, each observation's surface.
    pub labels: Vec<usize>,
    /// w, one for each surface.
    pub weights: Vec<f64>,
    /// ν: the larger, the more surfaces are expected.
    pub concentration: f64,
}

impl Mixture {
    pub fn new(prior: Prior, surfaces: usize) -> Self {
        let weights = (0..surfaces).map(|surface| f64::from(surface == 0)).collect();
        Self { theta: prior.mean(), prior, mean: 0.0, labels: vec![], weights, concentration: 1.0 }
    }

    pub fn hyperparameters(&self) -> Hyperparameters {
        self.prior.hyperparameters(&self.theta, self.mean)
    }

    fn members(&self, surface: usize) -> Vec<usize> {
        (0..self.labels.len()).filter(|&i| self.labels[i] == surface).collect()
    }

    /// Each surface's GP, given its members.
    fn surfaces(&self, x: &[Vec<f64>], y: &[f64]) -> Vec<Gp> {
        let surface = |surface| {
            let (x, y): (Vec<_>, Vec<_>) = self.members(surface).into_iter().map(|i| (x[i].clone(), y[i])).unzip();
            Gp::new(self.hyperparameters(), &x, &y)
        };
        (0..self.weights.len()).map(surface).collect()
    }

    /// Of θ given the labels, up to a constant.
    fn log_posterior(&self, x: &[Vec<f64>], y: &[f64]) -> f64 {
        let log_likelihood: f64 = self.surfaces(x, y).iter().map(Gp::log_likelihood).sum();
        log_likelihood + self.prior.log_density(&self.theta)
    }

    /// Step 1: a Metropolis step for each log-hyperparameter.
    fn sample_hyperparameters(&mut self, x: &[Vec<f64>], y: &[f64], stream: &mut Stream) {
        let mut current = self.log_posterior(x, y);
        for entry in 0..self.theta.len() {
            let is_noise = entry == self.theta.len() - 1;
            let sd = if is_noise { NOISE_PROPOSAL_SD } else { PROPOSAL_SD };
            let before = self.theta[entry];
            self.theta[entry] += sd * stream.normal();

            let proposed = self.log_posterior(x, y);
            if libm::log(stream.uniform()) < proposed - current {
                current = proposed;
            } else {
                self.theta[entry] = before;
            }
        }
    }

    /// Step 2: Vₗ ~ Beta(1 + nₗ, ν + Σ_{j>l} nⱼ). Returns Σ ln(1 − Vₗ).
    pub fn sample_weights(&mut self, stream: &mut Stream) -> f64 {
        let last = self.weights.len() - 1;
        let mut stick = 1.0;
        let mut later_members = self.labels.len();
        for surface in 0..last {
            let members = self.members(surface).len();
            later_members -= members;
            let v = stream.beta(1.0 + members as f64, self.concentration + later_members as f64);
            let v = v.clamp(1e-12, 1.0 - 1e-12);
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
        let mut surfaces: Vec<SurfacePrecision> =
            (0..self.weights.len()).map(|surface| SurfacePrecision::new(covariance, self.members(surface))).collect();
        for i in 0..self.labels.len() {
            let mut log_odds = Vec::new();
            for (surface, &weight) in surfaces.iter().zip(&self.weights) {
                log_odds.push(libm::log(weight) + surface.log_density(covariance, residuals, i));
            }
            let largest = log_odds.iter().copied().fold(f64::MIN, f64::max);
            // The `max` turns NaN into 0.
            let odds: Vec<f64> = log_odds.iter().map(|log| libm::exp(log - largest).max(0.0)).collect();

            let label = stream.weighted(&odds);
            if label != self.labels[i] {
                surfaces[self.labels[i]].remove(i);
                surfaces[label].insert(covariance, i);
                self.labels[i] = label;
            }
        }
    }

    /// Step 5: m ~ N(v Σ 1ᵀPy, v), with v = 1/(1 + Σ 1ᵀP1). The `surfaces` get the new mean.
    fn sample_mean(&mut self, surfaces: &mut [Gp], stream: &mut Stream) {
        let mut weighted_residual = 0.0;
        let mut precision = 0.0;
        for statistics in surfaces.iter().map(Gp::mean_statistics) {
            weighted_residual += statistics.weighted_residual;
            precision += statistics.precision;
        }
        let v = 1.0 / (1.0 + precision);
        self.mean = v * (weighted_residual + precision * self.mean) + v.sqrt() * stream.normal();
        for surface in surfaces {
            surface.set_mean(self.mean);
        }
    }

    /// One Gibbs sweep, after which it returns the surfaces. New observations begin on the first.
    pub fn sweep(&mut self, x: &[Vec<f64>], y: &[f64], stream: &mut Stream) -> Vec<Gp> {
        self.labels.resize(x.len(), 0);
        self.sample_hyperparameters(x, y, stream);
        if self.weights.len() > 1 {
            let log_stick = self.sample_weights(stream);
            self.sample_concentration(log_stick, stream);

            let hyperparameters = self.hyperparameters();
            let covariance = hyperparameters.covariance_matrix(&hyperparameters.scale_all(x));
            let residuals: Vec<f64> = y.iter().map(|y| y - self.mean).collect();
            self.sample_labels(&covariance, &residuals, stream);
        }
        let mut surfaces = self.surfaces(x, y);
        self.sample_mean(&mut surfaces, stream);
        surfaces
    }
}
