//! Constraints, the solvers that take them, and the two ways in which any other optimizer does.

pub(super) mod augmented;
pub(super) mod frank_wolfe;
pub(super) mod interior_point;
mod kkt;
pub mod multipliers;
mod projection;
pub mod quadratic;
pub(super) mod sqp;
mod wrappers;

pub use interior_point::central_path;
pub use kkt::Kkt;
pub use wrappers::Handling;

use crate::formula::{Formula, Relation};
use crate::optim::RunSetup;
use crate::optim::linear::square_matrix;
use crate::scalar::{Scalar, norm};
use crate::spec::Lift;
use nalgebra::DMatrix;
use projection::Shape;
use quadratic::Linear;
use serde::{Serialize, Serializer};
use std::sync::Arc;

pub const MAX_CONSTRAINTS: usize = 400;
/// A solver's point is feasible if it is at most this far outside, relative to its size.
pub const FEASIBLE: f64 = 1e-7;

/// Each is c(x) ≤ 0 or c(x) = 0, and the Lagrangian is f + Σλc.
#[derive(Debug, Default)]
pub struct Constraints {
    pub relations: Vec<Relation>,
    /// The spec's values of each relation's constants.
    constants: Vec<Vec<f64>>,
    /// `None` unless points can be projected on the set.
    shape: Option<Shape>,
}

/// For the cache keys of stages.
impl Serialize for Constraints {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let relations = Vec::from_iter(self.relations.iter().map(|relation| (&relation.c, relation.is_equality)));
        (relations, &self.constants).serialize(serializer)
    }
}

impl Constraints {
    /// `value_of` gives each constant.
    pub fn new(relations: Vec<Relation>, dimension: usize, value_of: &dyn Fn(&str) -> f64) -> Self {
        let values = |relation: &Relation| relation.c.constants().iter().map(|name| value_of(name)).collect();
        let mut constraints = Self { constants: relations.iter().map(values).collect(), relations, shape: None };
        constraints.shape = Shape::of(&constraints, dimension);
        constraints
    }

    pub fn is_linear(&self, index: usize, dimension: usize) -> bool {
        projection::has_form(&self.relations[index].c, &self.constants[index], dimension, false)
    }

    /// The set in a run in which `lift` may replace the constants.
    pub fn lifted<S: Scalar>(self: &Arc<Self>, lift: Lift<S>) -> FeasibleSet<S> {
        let of_relation = |(relation, values): (&Relation, &Vec<f64>)| {
            let named = relation.c.constants().iter().zip(values);
            named.map(|(name, &value)| lift(&format!("constants.{name}"), value)).collect()
        };
        let constants = self.relations.iter().zip(&self.constants).map(of_relation).collect();
        FeasibleSet { constraints: Arc::clone(self), constants }
    }

    pub fn set(self: &Arc<Self>) -> FeasibleSet<f64> {
        self.lifted(&|_, value| value)
    }
}

/// The constraints with values for their constants.
#[derive(Clone)]
pub struct FeasibleSet<S> {
    pub constraints: Arc<Constraints>,
    constants: Vec<Vec<S>>,
}

impl<S: Scalar> FeasibleSet<S> {
    pub fn count(&self) -> usize {
        self.constants.len()
    }

    pub fn is_equality(&self, index: usize) -> bool {
        self.constraints.relations[index].is_equality
    }

    fn formula(&self, index: usize) -> &Formula {
        &self.constraints.relations[index].c
    }

    /// Infinite where the constraint is undefined.
    pub fn value(&self, index: usize, x: &[S]) -> S {
        let (value, undefined) = self.formula(index).value(x, &self.constants[index]);
        undefined.select(S::of(f64::INFINITY), value)
    }

    pub fn values(&self, x: &[S]) -> Vec<S> {
        (0..self.count()).map(|index| self.value(index, x)).collect()
    }

    pub fn gradient(&self, index: usize, x: &[S]) -> Vec<S> {
        self.formula(index).slope(x, &self.constants[index]).gradient
    }

    /// How far each constraint is from holding.
    pub fn violations(&self, x: &[S]) -> Vec<S> {
        let violation = |(index, c): (usize, S)| if self.is_equality(index) { c.abs() } else { c.max(S::of(0.0)) };
        self.values(x).into_iter().enumerate().map(violation).collect()
    }

    /// The largest of them.
    pub fn violation(&self, x: &[S]) -> S {
        self.violations(x).into_iter().fold(S::of(0.0), S::max)
    }
}

impl FeasibleSet<f64> {
    /// An empty set of constraints, if the run has none.
    fn of(setup: &RunSetup<f64>) -> Self {
        setup.constraints.cloned().unwrap_or_default().lifted(setup.lift)
    }

    /// The constraints on a step from `x`, to first order.
    pub fn linearized(&self, x: &[f64]) -> Vec<Linear> {
        let linear = |index| Linear {
            a: self.gradient(index, x),
            c: self.value(index, x),
            is_equality: self.is_equality(index),
        };
        (0..self.count()).map(linear).collect()
    }

    /// Whether no constraint is further away than `tolerance`, to first order and relative to the size of `x`.
    pub fn holds(&self, x: &[f64], tolerance: f64) -> bool {
        let allowed = |index: usize| tolerance * norm(x).max(1.0) * norm(&self.gradient(index, x));
        let is_small =
            |(index, &violation): (usize, &f64)| violation <= 1e-3 * tolerance || violation <= allowed(index);
        self.violations(x).iter().enumerate().all(is_small)
    }

    /// `hessian` plus Σλ∇²c.
    fn lagrangian_hessian(&self, hessian: &[Vec<f64>], x: &[f64], lambda: &[f64]) -> DMatrix<f64> {
        let mut sum = square_matrix(hessian);
        for (index, &lambda) in lambda.iter().enumerate().filter(|&(_, &lambda)| lambda != 0.0) {
            sum += lambda * square_matrix(&self.formula(index).hessian(x, &self.constants[index]));
        }
        sum
    }
}
