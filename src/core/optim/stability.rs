//! The sharpness that an optimizer can bear (Cohen et al., 2021 and 2022).
//!
//! The sharpness is the Hessian's largest eigenvalue. An adaptive method divides its steps by a diagonal P, and what it
//! must bear is the largest eigenvalue of P⁻¹H, the preconditioned sharpness.

use super::rules::{Oracle, StepInput};
use super::{Family, Optimizer};
use crate::random::Distribution;

/// The steps of a trial run on a parabola. Its last two quarters show whether it grows.
const TRIAL_STEPS: usize = 400;
/// Rate × curvature is searched between these.
const BOUNDS_SEARCHED: [f64; 2] = [1e-3, 1e6];
const BISECTIONS: usize = 26;

/// At a constant rate on a quadratic, the method is stable while rate·(sharpness + `weight_decay`) is below `bound`.
#[derive(Clone, Copy, Debug)]
pub struct Threshold {
    pub bound: f64,
    pub weight_decay: f64,
}

impl Threshold {
    /// The largest sharpness that is stable at this rate.
    pub fn at(self, rate: f64) -> f64 {
        self.bound / rate - self.weight_decay
    }
}

/// The function λx²/2.
struct Parabola {
    lambda: f64,
}

impl Oracle<f64> for Parabola {
    fn gradient(&mut self, x: &[f64]) -> Vec<f64> {
        vec![self.lambda * x[0]]
    }

    fn loss(&mut self, x: &[f64]) -> f64 {
        self.lambda * x[0] * x[0] / 2.0
    }

    /// Noise moves a run, but does not make it unstable.
    fn draw(&mut self, distribution: Distribution) -> f64 {
        if distribution == Distribution::Uniform { 0.5 } else { 0.0 }
    }
}

impl Optimizer {
    /// `None` if the method has none: its steps are bounded, say, or it chooses their length.
    pub fn threshold(&self) -> Option<Threshold> {
        if let Some(limit) = self.algorithm.stability_limit {
            return Some(Threshold { bound: limit.bound, weight_decay: limit.weight_decay });
        }
        let bound = self.algorithm.preconditioned_bound.or_else(|| self.measured_bound())?;
        Some(Threshold { bound, weight_decay: 0.0 })
    }

    /// The path on a parabola, from `start` and at a constant rate.
    fn trial_path(&self, start: f64, lambda: f64, lr: f64) -> Vec<f64> {
        let mut x = [start];
        let Some(mut rule) = self.rule(&x, &|_, value| value) else { return vec![f64::NAN; TRIAL_STEPS] };
        let step = |t: usize| {
            rule.step(&mut x, StepInput { t: t as f64, lr }, &mut Parabola { lambda });
            x[0]
        };
        (0..TRIAL_STEPS).map(step).collect()
    }

    fn is_stable(&self, lambda: f64, lr: f64) -> bool {
        let path = self.trial_path(1.0, lambda, lr);
        let size = |quarter: usize| path[quarter * TRIAL_STEPS / 4..][..TRIAL_STEPS / 4].iter().map(|x| x * x).sum();
        let [before, last]: [f64; 2] = [2, 3].map(size);
        last.is_finite() && last <= before
    }

    /// The largest stable rate × curvature at this rate, by bisection.
    fn bound_at(&self, lr: f64) -> Option<f64> {
        let [mut stable, mut unstable] = BOUNDS_SEARCHED;
        if self.is_stable(unstable / lr, lr) {
            return None;
        }
        for _ in 0..BISECTIONS {
            let middle = (stable * unstable).sqrt();
            if self.is_stable(middle / lr, lr) {
                stable = middle;
            } else {
                unstable = middle;
            }
        }
        (stable > BOUNDS_SEARCHED[0]).then_some(stable)
    }

    /// The bound of a typed rule that is linear in the point and the gradient, and that has the same at half the rate.
    fn measured_bound(&self) -> Option<f64> {
        let lr = self.lr().filter(|&lr| lr > 0.0 && self.method.family == Family::Typed)?;
        let rule = self.parsed_equations()?;
        // A rule that reads the step's number has no one bound.
        if !rule.is_elementwise() || rule.reads("t") {
            return None;
        }
        // A power of two scales every number exactly.
        let scale = 1_048_576.0;
        let [small, large] = [1.0, scale].map(|start| self.trial_path(start, 0.1 / lr, lr));
        if small.iter().zip(large).take(20).any(|(small, large)| scale * small != large) {
            return None;
        }
        let bound = self.bound_at(lr)?;
        ((self.bound_at(lr / 2.0)? / bound - 1.0).abs() < 0.01).then_some(bound)
    }
}
