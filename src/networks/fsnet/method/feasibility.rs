//! The feasibility step: the authors' L-BFGS on φ, and backpropagation through its first iterations.

use super::Program;
use super::lbfgs::{MEMORY, Pair, PairGradient, TwoLoop};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use talweg_core::scalar::plus_scaled;
use talweg_core::vectors::{add_scaled, inner};

const ARMIJO_FACTOR: f64 = 1e-4;
/// The line search halves at most ten times.
const MIN_STEP_LENGTH: f64 = 1.0 / 1024.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FeasibilitySolver {
    /// It stops once φ is below this.
    pub tolerance: f64,
    pub max_iterations: usize,
    /// So many of the first iterations are gradient steps, whose pairs L-BFGS still uses.
    pub gradient_steps: usize,
}

/// The iterates from a prediction to the feasible set.
pub struct Trajectory {
    pub points: Vec<Vec<f64>>,
    /// φ at each point.
    pub phis: Vec<f64>,
    /// Of φ, with those of the line searches.
    pub evaluations: usize,
    gradients: Vec<Vec<f64>>,
    /// For each iteration.
    pairs: Vec<Pair>,
    step_lengths: Vec<f64>,
    gradient_steps: usize,
}

impl FeasibilitySolver {
    pub fn seek(&self, program: &Program, x: &[f64], start: &[f64]) -> Trajectory {
        let (phi, gradient) = program.infeasibility(x, start);
        let mut trajectory = Trajectory {
            points: vec![start.to_vec()],
            phis: vec![phi],
            evaluations: 1,
            gradients: vec![gradient],
            pairs: vec![],
            step_lengths: vec![],
            gradient_steps: self.gradient_steps,
        };
        for k in 0..self.max_iterations {
            let y = &trajectory.points[k];
            let phi = trajectory.phis[k];
            let gradient = &trajectory.gradients[k];
            if phi < self.tolerance || inner(gradient, gradient) < 1e-12 || !phi.is_finite() {
                break;
            }
            let ascent = TwoLoop::new(&trajectory.pairs[trajectory.pairs_used(k)], gradient).product;

            // Backtracking line search.
            let slope = inner(gradient, &ascent);
            let mut length = 1.0;
            let (next, next_phi, next_gradient) = loop {
                let next = plus_scaled(y, -length, &ascent);
                let (next_phi, next_gradient) = program.infeasibility(x, &next);
                trajectory.evaluations += 1;
                if next_phi <= phi - ARMIJO_FACTOR * length * slope || length <= MIN_STEP_LENGTH {
                    break (next, next_phi, next_gradient);
                }
                length /= 2.0;
            };

            let s = plus_scaled(&next, -1.0, y);
            let u = plus_scaled(&next_gradient, -1.0, gradient);
            trajectory.pairs.push(Pair::new(s, u));
            trajectory.step_lengths.push(length);
            trajectory.points.push(next);
            trajectory.phis.push(next_phi);
            trajectory.gradients.push(next_gradient);
        }
        trajectory
    }
}

impl Trajectory {
    pub fn iterations(&self) -> usize {
        self.pairs.len()
    }

    pub fn end(&self) -> &[f64] {
        &self.points[self.iterations()]
    }

    pub fn final_phi(&self) -> f64 {
        self.phis[self.iterations()]
    }

    /// The pairs that iteration `k` uses.
    fn pairs_used(&self, k: usize) -> Range<usize> {
        if k < self.gradient_steps { 0..0 } else { k.saturating_sub(MEMORY)..k }
    }

    /// (∂s_K/∂y)ᵀv for the point after K = `depth` iterations. Step lengths count as constants.
    pub fn pull_back(&self, program: &Program, x: &[f64], depth: usize, v: Vec<f64>) -> Vec<f64> {
        let depth = depth.min(self.iterations());
        // The gradients in each point, in each ∇φ and in each pair.
        let mut point_bars = vec![vec![0.0; v.len()]; depth];
        let mut gradient_bars = vec![vec![0.0; v.len()]; depth];
        let mut pair_bars = vec![PairGradient::zeros(v.len()); depth];
        point_bars.push(v);

        for k in (0..depth).rev() {
            let next_point_bar = std::mem::take(&mut point_bars[k + 1]);
            let mut bar: Vec<f64> = next_point_bar.iter().map(|entry| -self.step_lengths[k] * entry).collect();
            let used = self.pairs_used(k);
            TwoLoop::new(&self.pairs[used.clone()], &self.gradients[k]).backward(&mut bar, &mut pair_bars[used]);

            // No earlier iteration uses pair k − 1, the difference of the points k and k − 1 and of their gradients.
            if let Some(previous) = k.checked_sub(1) {
                let PairGradient { s_bar, u_bar } = &pair_bars[previous];
                add_scaled(&mut point_bars[k], 1.0, s_bar);
                add_scaled(&mut point_bars[previous], -1.0, s_bar);
                add_scaled(&mut gradient_bars[k], 1.0, u_bar);
                add_scaled(&mut gradient_bars[previous], -1.0, u_bar);
            }

            add_scaled(&mut bar, 1.0, &gradient_bars[k]);
            add_scaled(&mut point_bars[k], 1.0, &next_point_bar);
            add_scaled(&mut point_bars[k], 1.0, &program.hessian_product(x, &self.points[k], &bar));
        }
        point_bars.swap_remove(0)
    }

    /// f(z) + ρ|z − y|², and its gradient in the prediction y. Iterations beyond `depth` count as the identity.
    pub fn loss(&self, program: &Program, x: &[f64], rho: f64, depth: usize) -> (f64, Vec<f64>) {
        let z = self.end();
        let (objective, objective_gradient) = program.objective(z);
        let displacement = plus_scaled(z, -1.0, &self.points[0]);
        let loss = objective + rho * inner(&displacement, &displacement);

        let z_bar = plus_scaled(&objective_gradient, 2.0 * rho, &displacement);
        let through_z = self.pull_back(program, x, depth, z_bar);
        (loss, plus_scaled(&through_z, -2.0 * rho, &displacement))
    }
}
