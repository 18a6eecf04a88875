//! Methods that branch, sort or factorize. They run in `f64` on the CPU only.

pub(super) mod cma_es;
pub(super) mod descent;
pub(super) mod differential_evolution;
pub(super) mod lbfgs;
pub(super) mod line_search;
pub(super) mod nelder_mead;
pub(super) mod newton;
pub mod tradeoff;
pub(super) mod trust_region;

use super::Oracle;
use crate::scalar::plus_scaled;
use line_search::LineSearch;
use nalgebra::DMatrix;

/// What a search may ask beyond a first-order rule.
pub trait FullOracle: Oracle<f64> {
    /// The loss at a point that has been paid for already.
    fn known_loss(&mut self, x: &[f64]) -> f64 {
        self.loss(x)
    }

    /// One evaluation, at a trial point that may lie outside the domain.
    fn loss_and_gradient(&mut self, x: &[f64]) -> (f64, Vec<f64>) {
        (self.loss(x), self.gradient(x))
    }

    /// By central differences of gradients, for objectives that have nothing better.
    fn hessian(&mut self, x: &[f64]) -> Vec<Vec<f64>> {
        const STEP: f64 = 1e-5;

        let mut rows: Vec<Vec<f64>> = Vec::new();
        for index in 0..x.len() {
            let mut gradient_at = |offset: f64| {
                let mut moved = x.to_vec();
                moved[index] += offset;
                self.gradient(&moved)
            };
            let ahead = gradient_at(STEP);
            let behind = gradient_at(-STEP);
            rows.push(plus_scaled(&ahead, -1.0, &behind).iter().map(|change| change / (2.0 * STEP)).collect());
        }

        // Symmetrized.
        (0..x.len()).map(|i| (0..x.len()).map(|j| (rows[i][j] + rows[j][i]) / 2.0).collect()).collect()
    }
}

pub trait Search: Send + Sync {
    /// Moves `x` and returns the rate applied, or returns `None` once no step can improve it.
    fn step(&mut self, x: &mut [f64], lr: f64, oracle: &mut dyn FullOracle) -> Option<f64>;

    /// The named quantities of the last step, for a reader who pauses on it.
    fn terms(&self) -> Vec<Term>;

    /// Why the last step returned `None`.
    fn ending(&self) -> Ending {
        Ending::Converged
    }

    /// For a method that keeps its own: the constraints' multipliers.
    fn multipliers(&self) -> Option<Vec<f64>> {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Converged,
    Infeasible,
}

/// gᵀp + ½pᵀBp, for a step p from the point where the last step began.
#[derive(Clone)]
pub struct QuadraticModel {
    pub g: Vec<f64>,
    pub hessian: DMatrix<f64>,
    /// That of a trust region.
    pub radius: Option<f64>,
}

pub enum Term {
    Number(&'static str, &'static str, f64),
    /// A name, what it is, and a direction from the point where the step began.
    Direction(&'static str, &'static str, Vec<f64>),
    Points(&'static str, Vec<Vec<f64>>),
    /// The corners of a line to draw.
    Way(Vec<Vec<f64>>),
    Line(LineSearch),
    Model(QuadraticModel),
}

/// Armijo's constant: a step must gain this share of what the slope promises.
pub(super) const SUFFICIENT_DECREASE: f64 = 1e-4;
