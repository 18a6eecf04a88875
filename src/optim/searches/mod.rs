//! Methods that branch, sort or factorize. They run in `f64` on the CPU only.

pub(super) mod cma_es;
pub(super) mod lbfgs;
pub(super) mod nelder_mead;
pub(super) mod newton;

use super::objective::Objective;

pub trait Search {
    /// Moves `x` and returns the rate applied, or returns `None` once no step can improve it.
    fn step(&mut self, x: &mut [f64], lr: f64, objective: &mut Objective<f64>) -> Option<f64>;

    /// The named quantities of the last step, for a reader who pauses on it.
    fn terms(&self) -> Vec<Term>;
}

pub enum Term {
    Number(&'static str, &'static str, f64),
    /// A name, what it is, and a direction from the point where the step began.
    Direction(&'static str, &'static str, Vec<f64>),
    Points(&'static str, Vec<Vec<f64>>),
}

/// Armijo's constant: a step must gain this share of what the slope promises.
const SUFFICIENT_DECREASE: f64 = 1e-4;
