//! A primal-dual interior-point method with slacks and a line search (Nocedal and Wright, algorithms 19.1 and 19.2).
//!
//! It minimizes f − μΣlog s, where c + s = 0 for each inequality, for a barrier μ that falls to 0. Equalities have no slack.

use super::quadratic::{Linear, Metric, Solution, lagrangian_gradient};
use super::sqp::{SQP, is_negligible};
use super::{FEASIBLE, FeasibleSet};
use crate::error::Result;
use crate::optim::searches::{Ending, FullOracle, SUFFICIENT_DECREASE, Search, Term};
use crate::optim::{Algorithm, Constructor, Method, read_number};
use crate::scalar::{dot, max_abs, plus_scaled};
use crate::spec::{Param, Range, Reader};
use nalgebra::DVector;

pub const INTERIOR_POINT: Method =
    Method { id: "interior-point", title: "Interior point", colour: 8, constructor: Constructor::new(read), ..SQP };

/// A step keeps this share of each slack and multiplier.
const KEPT: f64 = 0.005;
const LAST_BARRIER: f64 = 1e-11;

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let param = Param::new("barrier", "First barrier μ", "The weight of the logarithms that keep the point inside.");
    let barrier = read_number(reader, param.number(1.0, Range::closed(1e-9, 1e9).log_slider(1e-3, 100.0)))?;
    Ok(Algorithm::search(move |setup| InteriorPoint::new(FeasibleSet::of(setup), setup.start, setup.value(&barrier))))
}

/// A Newton step on the perturbed KKT conditions.
struct Direction {
    x: Vec<f64>,
    slacks: Vec<f64>,
    /// The multipliers after a whole step.
    lambda: Vec<f64>,
}

struct InteriorPoint {
    set: FeasibleSet<f64>,
    mu: f64,
    /// 0 for an equality.
    slacks: Vec<f64>,
    lambda: Vec<f64>,
    /// Of the violation in the merit function.
    weight: f64,
    p: Vec<f64>,
    length: f64,
    ending: Ending,
    starts_inside: bool,
}

/// The longest share of `changes`, up to 1, that leaves some of each of the positive `values`.
fn to_boundary(values: &[f64], changes: &[f64], is_bounded: &dyn Fn(usize) -> bool) -> f64 {
    let falling = (0..values.len()).filter(|&index| is_bounded(index) && changes[index] < 0.0);
    falling.map(|index| (1.0 - KEPT) * values[index] / -changes[index]).fold(1.0, f64::min)
}

impl InteriorPoint {
    fn new(set: FeasibleSet<f64>, x: &[f64], mu: f64) -> Self {
        let slack = |(index, c): (usize, f64)| if set.is_equality(index) { 0.0 } else { c.abs().clamp(0.1, 1e100) };
        let slacks = Vec::from_iter(set.values(x).into_iter().enumerate().map(slack));
        let lambda = slacks.iter().map(|&slack| if slack > 0.0 { mu / slack } else { 0.0 }).collect();
        let starts_inside = (0..set.count()).all(|index| set.is_equality(index) || set.value(index, x) < 0.0);
        Self { set, mu, slacks, lambda, weight: 0.0, p: vec![], length: 0.0, ending: Ending::Converged, starts_inside }
    }

    fn inequalities(&self) -> impl Iterator<Item = usize> {
        (0..self.set.count()).filter(|&index| !self.set.is_equality(index))
    }

    /// How far the point is from the solution for this barrier.
    fn error(&self, g: &[f64], constraints: &[Linear]) -> f64 {
        let scale = max_abs(&self.lambda).max(100.0) / 100.0;
        let stationarity = max_abs(&lagrangian_gradient(g, constraints, &self.lambda)) / scale;
        let feasibility = constraints.iter().zip(&self.slacks).map(|(linear, slack)| (linear.c + slack).abs());
        let centrality = self.inequalities().map(|index| (self.lambda[index] * self.slacks[index] - self.mu).abs());
        feasibility.chain(centrality).fold(stationarity, f64::max)
    }

    /// The slacks and their multipliers are eliminated, which leaves a quadratic program with the equalities alone.
    fn direction(
        &self,
        x: &[f64],
        g: &[f64],
        constraints: &[Linear],
        oracle: &mut dyn FullOracle,
    ) -> Option<Direction> {
        let mut hessian = self.set.lagrangian_hessian(&oracle.hessian(x), x, &self.lambda);
        let mut gradient = g.to_vec();
        let sigma = |index: usize| self.lambda[index] / self.slacks[index];
        for index in self.inequalities() {
            let Linear { a, c, .. } = &constraints[index];
            let pull = self.mu / self.slacks[index] + sigma(index) * (c + self.slacks[index]);
            gradient = plus_scaled(&gradient, pull, a);
            let a = DVector::from_column_slice(a);
            hessian += sigma(index) * &a * a.transpose();
        }

        // Adding a multiple of |Ap + c|² changes no solution, and leaves no negative curvature across the equalities.
        let equalities = Vec::from_iter(constraints.iter().filter(|linear| linear.is_equality).cloned());
        let stiffness = 10.0 * hessian.amax().clamp(1e-3, 1e3);
        for Linear { a, c, .. } in &equalities {
            let weight = stiffness / dot(a, a).max(1e-300);
            gradient = plus_scaled(&gradient, weight * c, a);
            let a = DVector::from_column_slice(a);
            hessian += weight * &a * a.transpose();
        }
        let (Solution { p, lambda: of_equalities }, _) =
            Metric::convexified(hessian, 1e-16)?.minimize_relaxed(&gradient, &equalities)?;

        let mut direction = Direction { x: p, slacks: vec![], lambda: vec![] };
        let mut of_equalities = of_equalities.into_iter();
        for (index, linear) in constraints.iter().enumerate() {
            let change = if linear.is_equality { 0.0 } else { -linear.at(&direction.x) - self.slacks[index] };
            let lambda = if linear.is_equality {
                of_equalities.next()?
            } else {
                self.mu / self.slacks[index] - sigma(index) * change
            };
            direction.slacks.push(change);
            direction.lambda.push(lambda);
        }
        Some(direction)
    }

    fn violation(&self, x: &[f64], slacks: &[f64]) -> f64 {
        self.set.values(x).iter().zip(slacks).map(|(c, slack)| (c + slack).abs()).sum()
    }

    fn merit(&self, loss: f64, x: &[f64], slacks: &[f64]) -> f64 {
        let barrier: f64 = self.inequalities().map(|index| libm::log(slacks[index])).sum();
        loss - self.mu * barrier + self.weight * self.violation(x, slacks)
    }

    /// Moves the point, the slacks and the multipliers. `None` if no step lowers the merit function.
    fn advance(&mut self, x: &mut [f64], g: &[f64], constraints: &[Linear], oracle: &mut dyn FullOracle) -> Option<()> {
        let d = self.direction(x, g, constraints, oracle)?;
        let of_barrier: f64 = self.inequalities().map(|index| d.slacks[index] / self.slacks[index]).sum();
        let descent = dot(g, &d.x) - self.mu * of_barrier;
        let violation = self.violation(x, &self.slacks);
        // The weight must make the step a descent direction (equation 18.33).
        let needed = if violation > 0.0 { 2.0 * descent / violation } else { 0.0 };
        self.weight =
            (self.weight / 2.0).max(needed.min(1e3 * max_abs(&d.lambda))).max(1.1 * max_abs(&d.lambda)).max(1e-8);
        let slope = (descent - self.weight * violation).min(0.0);
        let merit = self.merit(oracle.known_loss(x), x, &self.slacks);

        let is_inequality = |index: usize| !self.set.is_equality(index);
        let stays_inside = |index: usize| self.starts_inside && -constraints[index].c == self.slacks[index];
        let mut length = to_boundary(&self.slacks, &d.slacks, &is_inequality);
        let (next, slacks) = loop {
            if is_negligible(length, &d.x, x) && is_negligible(length, &d.slacks, &self.slacks) {
                return None;
            }
            let next = plus_scaled(x, length, &d.x);
            let mut slacks = plus_scaled(&self.slacks, length, &d.slacks);
            // A slack is reset to its constraint's own, where that is not much smaller. Curvature then costs no merit.
            // After a start inside, it then always is, so that the point stays there (section 19.7).
            for index in self.inequalities() {
                let own = -self.set.value(index, &next);
                slacks[index] = if stays_inside(index) || own > 0.5 * slacks[index] { own } else { slacks[index] };
            }
            if self.merit(oracle.loss(&next), &next, &slacks)
                < merit + SUFFICIENT_DECREASE * length * slope + 1e-14 * merit.abs()
            {
                break (next, slacks);
            }
            length /= 2.0;
        };

        let change = plus_scaled(&d.lambda, -1.0, &self.lambda);
        self.lambda = plus_scaled(&self.lambda, to_boundary(&self.lambda, &change, &is_inequality), &change);
        x.copy_from_slice(&next);
        self.slacks = slacks;
        self.p = d.x;
        self.length = length;
        Some(())
    }
}

impl Search for InteriorPoint {
    fn step(&mut self, x: &mut [f64], _: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        let g = oracle.gradient(x);
        let constraints = self.set.linearized(x);
        self.ending = if self.set.holds(x, FEASIBLE) { Ending::Converged } else { Ending::Infeasible };
        loop {
            let is_centred = self.error(&g, &constraints) <= 10.0 * self.mu;
            if !is_centred && self.advance(x, &g, &constraints, oracle).is_some() {
                return Some(self.length);
            } else if self.mu <= LAST_BARRIER {
                return None;
            }
            self.mu = (0.2 * self.mu).min(self.mu.powf(1.5)).max(LAST_BARRIER);
        }
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::Number("μ", "the barrier's weight", self.mu),
            Term::Direction("p", "Newton's step towards the central path", self.p.clone()),
            Term::Number("α", "the share of p that was taken", self.length),
        ]
    }

    fn ending(&self) -> Ending {
        self.ending
    }

    fn multipliers(&self) -> Option<Vec<f64>> {
        Some(self.lambda.clone())
    }
}

/// The minima of the barrier problem for a rising μ, from the `minimum` itself. It ends where they can no longer be followed.
pub fn central_path(set: &FeasibleSet<f64>, minimum: &[f64], oracle: &mut dyn FullOracle) -> Vec<Vec<f64>> {
    let mut x = minimum.to_vec();
    let mut path = vec![x.clone()];
    let scale = max_abs(&oracle.gradient(&x)).max(1e-3);
    let mut method = InteriorPoint::new(set.clone(), &x, 1e-3 * scale);
    for _ in 0..50 {
        let is_centred = (0..40).any(|_| {
            let g = oracle.gradient(&x);
            let constraints = set.linearized(&x);
            method.error(&g, &constraints) <= 1e-4 * method.mu
                || method.advance(&mut x, &g, &constraints, oracle).is_none()
        });
        if !is_centred || !set.holds(&x, 1e-3) {
            break;
        }
        path.push(x.clone());
        method.mu *= 1.4;
    }
    path
}
