//! Line-search SQP with damped BFGS and the ℓ₁ merit function (Nocedal and Wright, procedure 18.2 and algorithm 18.3).

use super::quadratic::{Linear, Metric, Solution, lagrangian_gradient};
use super::{FEASIBLE, FeasibleSet};
use crate::optim::searches::{Ending, FullOracle, QuadraticModel, SUFFICIENT_DECREASE, Search, Term};
use crate::optim::{Algorithm, Constructor, Family, Method, RateUnit};
use crate::scalar::{dot, max_abs, norm, plus_scaled};
use nalgebra::{DMatrix, DVector};

pub const SQP: Method = Method {
    id: "sqp",
    title: "SQP",
    family: Family::Constrained,
    colour: 6,
    rate_unit: RateUnit::None,
    constructor: Constructor::new(|_| {
        Ok(Algorithm::search(|setup| {
            let n = setup.start.len();
            Sqp {
                set: FeasibleSet::of(setup),
                b: DMatrix::identity(n, n),
                weights: vec![],
                last: None,
                ending: Ending::Converged,
            }
        }))
    }),
};

/// Whether `length` times `p` is lost in the rounding of `x`.
pub(super) fn is_negligible(length: f64, p: &[f64], x: &[f64]) -> bool {
    let size = length * max_abs(p);
    !size.is_finite() || size <= 1e-15 * max_abs(x).max(1e-3)
}

struct Step {
    g: Vec<f64>,
    constraints: Vec<Linear>,
    solution: Solution,
    length: f64,
    s: Vec<f64>,
}

struct Sqp {
    set: FeasibleSet<f64>,
    /// It estimates the Hessian of the Lagrangian.
    b: DMatrix<f64>,
    /// Of each constraint's violation in the merit function.
    weights: Vec<f64>,
    last: Option<Step>,
    ending: Ending,
}

impl Sqp {
    /// Powell's damping keeps B positive definite.
    fn update_hessian(&mut self, last: &Step, g: &[f64], constraints: &[Linear]) {
        let lambda = &last.solution.lambda;
        let before = lagrangian_gradient(&last.g, &last.constraints, lambda);
        let y = DVector::from_vec(plus_scaled(&lagrangian_gradient(g, constraints, lambda), -1.0, &before));
        let s = DVector::from_column_slice(&last.s);
        let bs = &self.b * &s;
        let theta = if s.dot(&y) >= 0.2 * s.dot(&bs) { 1.0 } else { 0.8 * s.dot(&bs) / (s.dot(&bs) - s.dot(&y)) };
        let r = theta * y + (1.0 - theta) * &bs;
        let next = &self.b + &r * r.transpose() / s.dot(&r) - &bs * bs.transpose() / s.dot(&bs);
        if next.iter().all(|entry| entry.is_finite()) {
            self.b = next;
        }
    }

    fn penalty(&self, x: &[f64]) -> f64 {
        self.weights.iter().zip(self.set.violations(x)).map(|(weight, violation)| weight.max(1e-300) * violation).sum()
    }

    /// The next point and the share of p that leads there. `share` is that of the violation which p removes.
    fn line_search(
        &self,
        x: &[f64],
        step: (&Metric, &Step, f64),
        oracle: &mut dyn FullOracle,
    ) -> Option<(Vec<f64>, f64)> {
        let (metric, Step { g, constraints, solution: Solution { p, .. }, .. }, share) = step;
        let merit = oracle.known_loss(x) + self.penalty(x);
        let slope = (dot(g, p) - share * self.penalty(x)).min(0.0);
        let mut is_accepted = |next: &[f64], length: f64| {
            oracle.loss(next) + self.penalty(next) < merit + SUFFICIENT_DECREASE * length * slope + 1e-15 * merit.abs()
        };

        let mut length = 1.0;
        while !is_negligible(length, p, x) {
            let next = plus_scaled(x, length, p);
            if is_accepted(&next, length) {
                return Some((next, length));
            }
            // The second-order correction, without which a curved constraint can refuse good steps.
            if length == 1.0 && self.penalty(&next) > self.penalty(x) {
                let corrected = |(linear, c): (&Linear, f64)| Linear { c: c - dot(&linear.a, p), ..linear.clone() };
                let corrected = Vec::from_iter(constraints.iter().zip(self.set.values(&next)).map(corrected));
                let better = metric.minimize(g, &corrected).map(|solution| plus_scaled(x, 1.0, &solution.p));
                if let Some(better) = better.filter(|better| is_accepted(better, 1.0)) {
                    return Some((better, 1.0));
                }
            }
            length /= 2.0;
        }
        None
    }

    fn attempt(&mut self, x: &[f64], g: &[f64], constraints: &[Linear], oracle: &mut dyn FullOracle) -> Option<Step> {
        let metric = Metric::convexified(self.b.clone(), 1e-13)?;
        let (solution, share) = metric.minimize_relaxed(g, constraints)?;
        // Powell's rule: a weight is at least its multiplier, and falls slowly.
        self.weights.resize(constraints.len(), 0.0);
        for (weight, lambda) in self.weights.iter_mut().zip(&solution.lambda) {
            *weight = (1.1 * lambda.abs()).max((*weight + 1.1 * lambda.abs()) / 2.0);
        }

        let mut step = Step { g: g.to_vec(), constraints: constraints.to_vec(), solution, length: 0.0, s: vec![] };
        let (next, length) = self.line_search(x, (&metric, &step, share), oracle)?;
        step.s = plus_scaled(&next, -1.0, x);
        step.length = length;
        Some(step)
    }
}

impl Search for Sqp {
    fn step(&mut self, x: &mut [f64], _: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        let g = oracle.gradient(x);
        let constraints = self.set.linearized(x);
        let is_feasible = self.set.holds(x, FEASIBLE);
        self.ending = if is_feasible { Ending::Converged } else { Ending::Infeasible };
        if let Some(last) = self.last.take() {
            let has_arrived = if is_feasible { 1e-11 } else { 1e-14 };
            if norm(&last.s) <= has_arrived * norm(x).max(1e-3) {
                return None;
            }
            self.update_hessian(&last, &g, &constraints);
        }

        let mut step = self.attempt(x, &g, &constraints, oracle);
        if step.is_none() && !is_feasible {
            self.b.fill_with_identity();
            step = self.attempt(x, &g, &constraints, oracle);
        }
        let step = self.last.insert(step?);
        x.copy_from_slice(&plus_scaled(x, 1.0, &step.s));
        Some(step.length)
    }

    fn terms(&self) -> Vec<Term> {
        let Some(Step { g, solution, length, .. }) = &self.last else { return vec![] };
        vec![
            Term::Direction("p", "the minimum of the model within the linearized constraints", solution.p.clone()),
            Term::Number("α", "the share of p that lowers the merit function", *length),
            Term::Model(QuadraticModel { g: g.clone(), hessian: self.b.clone(), radius: None }),
        ]
    }

    fn ending(&self) -> Ending {
        self.ending
    }
}
