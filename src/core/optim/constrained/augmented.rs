//! The augmented Lagrangian as a solver. A step minimizes it by Newton's method, and then updates the multipliers.

use super::multipliers::Multipliers;
use super::quadratic::Metric;
use super::sqp::{SQP, is_negligible};
use super::{FEASIBLE, FeasibleSet};
use crate::error::Result;
use crate::optim::linear::square_matrix;
use crate::optim::searches::{Ending, FullOracle, SUFFICIENT_DECREASE, Search, Term};
use crate::optim::{Algorithm, Constructor, Method, Oracle, read_number};
use crate::random::Distribution;
use crate::scalar::{dot, norm, plus_scaled};
use crate::spec::{Number, Param, Range, Reader};
use nalgebra::DVector;

pub const AUGMENTED_LAGRANGIAN: Method = Method {
    id: "augmented-lagrangian",
    title: "Augmented Lagrangian",
    colour: 4,
    constructor: Constructor::new(read),
    ..SQP
};

pub(super) const PENALTY: Number =
    Param::new("penalty", "Penalty ρ", "The weight of a constraint's squared violation.")
        .number(2.0, Range::closed(1e-9, 1e9).log_slider(0.1, 1000.0));
const MAX_PENALTY: f64 = 1e12;
const MAX_INNER_STEPS: usize = 200;

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let penalty = read_number(reader, PENALTY)?;
    Ok(Algorithm::search(move |setup| Solver {
        outer: Outer::new(FeasibleSet::of(setup), setup.value(&penalty)),
        way: vec![],
    }))
}

/// The multipliers of a run, and the test that ends it.
pub(super) struct Outer {
    pub set: FeasibleSet<f64>,
    pub multipliers: Multipliers,
    pub ending: Option<Ending>,
}

impl Outer {
    pub fn new(set: FeasibleSet<f64>, penalty: f64) -> Self {
        let kinds = (0..set.count()).map(|index| set.is_equality(index)).collect();
        Self { set, multipliers: Multipliers::new(kinds, penalty, MAX_PENALTY), ending: None }
    }

    /// `x` is an inner minimum. The run ends once the change is within `tolerance`, or the penalty cannot grow.
    pub fn update(&mut self, x: &[f64], tolerance: f64) {
        let is_stuck = self.multipliers.has_largest_penalty();
        if self.multipliers.update(&self.set.values(x)) <= tolerance || is_stuck {
            self.ending = Some(if self.set.holds(x, FEASIBLE) { Ending::Converged } else { Ending::Infeasible });
        }
    }

    pub fn terms(&self) -> Vec<Term> {
        vec![Term::Number("ρ", "the penalty", self.multipliers.penalty)]
    }
}

/// The augmented Lagrangian, as an objective.
pub(super) struct Augmented<'a> {
    pub outer: &'a Outer,
    pub objective: &'a mut dyn FullOracle,
}

impl Augmented<'_> {
    /// The next multipliers, and the sum of the penalty terms.
    fn next(&self, x: &[f64]) -> (Vec<f64>, f64) {
        let values = self.outer.set.values(x);
        let (next, terms): (Vec<f64>, Vec<f64>) =
            values.iter().enumerate().map(|(index, &c)| self.outer.multipliers.next(index, c)).unzip();
        (next, terms.iter().sum())
    }

    fn with_constraints(&self, x: &[f64], g: Vec<f64>) -> Vec<f64> {
        let pulling = self.next(x).0.into_iter().enumerate().filter(|&(_, next)| next != 0.0);
        pulling.fold(g, |sum, (index, next)| plus_scaled(&sum, next, &self.outer.set.gradient(index, x)))
    }
}

impl Oracle<f64> for Augmented<'_> {
    fn gradient(&mut self, x: &[f64]) -> Vec<f64> {
        let g = self.objective.gradient(x);
        self.with_constraints(x, g)
    }

    fn loss(&mut self, x: &[f64]) -> f64 {
        self.objective.loss(x) + self.next(x).1
    }

    fn draw(&mut self, distribution: Distribution) -> f64 {
        self.objective.draw(distribution)
    }
}

impl FullOracle for Augmented<'_> {
    fn known_loss(&mut self, x: &[f64]) -> f64 {
        self.objective.known_loss(x) + self.next(x).1
    }

    fn loss_and_gradient(&mut self, x: &[f64]) -> (f64, Vec<f64>) {
        let (loss, g) = self.objective.loss_and_gradient(x);
        (loss + self.next(x).1, self.with_constraints(x, g))
    }

    fn hessian(&mut self, x: &[f64]) -> Vec<Vec<f64>> {
        let Outer { set, multipliers, .. } = self.outer;
        let (next, _) = self.next(x);
        let mut hessian = set.lagrangian_hessian(&self.objective.hessian(x), x, &next);
        for index in (0..set.count()).filter(|&index| set.is_equality(index) || next[index] > 0.0) {
            let a = DVector::from_vec(set.gradient(index, x));
            hessian += multipliers.penalty * &a * a.transpose();
        }
        hessian.row_iter().map(|row| row.iter().copied().collect()).collect()
    }
}

/// The next point of Newton's method. Where rounding hides the loss's change, a step must halve the gradient instead.
fn newton_step(x: &[f64], oracle: &mut dyn FullOracle) -> Option<Vec<f64>> {
    let (loss, g) = oracle.loss_and_gradient(x);
    let p = Metric::convexified(square_matrix(&oracle.hessian(x)), 1e-14)?.minimize(&g, &[])?.p;
    let mut length = 1.0;
    while !is_negligible(length, &p, x) {
        let next = plus_scaled(x, length, &p);
        let (next_loss, next_g) = oracle.loss_and_gradient(&next);
        let is_level = (next_loss - loss).abs() <= 1e-12 * loss.abs();
        if if is_level {
            norm(&next_g) < norm(&g) / 2.0
        } else {
            next_loss < loss + SUFFICIENT_DECREASE * length * dot(&g, &p)
        } {
            return Some(next);
        }
        length /= 2.0;
    }
    None
}

struct Solver {
    outer: Outer,
    /// The inner steps of the last step.
    way: Vec<Vec<f64>>,
}

impl Search for Solver {
    fn step(&mut self, x: &mut [f64], _: f64, objective: &mut dyn FullOracle) -> Option<f64> {
        if self.outer.ending.is_some() {
            return None;
        }
        let mut oracle = Augmented { outer: &self.outer, objective };
        // With too small a penalty there may be no inner minimum. Such a step stays, and the penalty grows.
        let is_near = |point: &Vec<f64>| norm(point) < 1e8 * norm(x).max(1.0);
        let steps =
            std::iter::successors(Some(x.to_vec()), |x| if is_near(x) { newton_step(x, &mut oracle) } else { None });
        self.way = steps.take(MAX_INNER_STEPS).collect();
        let end = self.way.last()?;
        if !is_near(end)
            && self.outer.set.count() > 0
            && !self.outer.multipliers.has_largest_penalty()
            && !self.outer.set.holds(end, FEASIBLE)
        {
            self.outer.multipliers.penalty *= 10.0;
            return Some(0.0);
        }
        let is_unbounded = !is_near(end);
        x.copy_from_slice(end);
        if !is_unbounded {
            self.outer.update(x, 1e-12);
        }
        Some(0.0)
    }

    fn terms(&self) -> Vec<Term> {
        let inner =
            Term::Number("k", "the Newton steps that minimized the augmented Lagrangian", self.way.len() as f64 - 1.0);
        [inner, Term::Way(self.way.clone())].into_iter().chain(self.outer.terms()).collect()
    }

    fn ending(&self) -> Ending {
        self.outer.ending.unwrap_or(Ending::Converged)
    }

    fn multipliers(&self) -> Option<Vec<f64>> {
        Some(self.outer.multipliers.lambda.clone())
    }
}
