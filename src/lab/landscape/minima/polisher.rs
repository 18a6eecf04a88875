//! Descends to a minimum, and tells a single point from a connected set of them.

use super::{MAX_VARIABLES_FOR_NEWTON, Minimum, POLISHING_STEPS};
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::optim::{Method, NELDER_MEAD, NEWTON, Optimizer, OptimizerRun, Problem, Reason};
use talweg_core::scalar::{distance, extent, norm, plus_scaled};

/// Points of equal loss within this many radii belong to one set. It is three cells of the field.
const LINK_RADII: f64 = 10.0;
/// The most times that the way between two minima is halved.
const MAX_BISECTIONS: usize = 6;
const TERRACE_SAMPLES: usize = 500;

pub struct Polisher<'a> {
    pub problem: &'a Problem,
    /// Points within it count as the same.
    pub radius: f64,
    /// A typical difference between losses, up to 1.
    pub scale: f64,
    /// For more variables than Newton's method takes.
    pub lbfgs: &'static Method,
}

/// The point that is `share` of the way from `a` to `b`.
fn between(a: &[f64], b: &[f64], share: f64) -> Vec<f64> {
    plus_scaled(a, share, &plus_scaled(b, -1.0, a))
}

impl Polisher<'_> {
    /// Losses within this of `loss` are equal to it.
    pub(in crate::landscape) fn tie(&self, loss: f64) -> f64 {
        1e-9 * (loss.abs() + self.scale)
    }

    fn has_loss(&self, x: &[f64], loss: f64) -> bool {
        (self.problem.loss(x) - loss).abs() <= self.tie(loss)
    }

    /// The finished run, unless it failed.
    fn descend(&self, start: Vec<f64>, method: &'static Method, parameters: Value) -> Result<Option<OptimizerRun>> {
        let optimizer = Optimizer::among(&parameters, POLISHING_STEPS, &[method])?;
        let mut run = OptimizerRun::new(&Problem { start, ..self.problem.clone() }, &optimizer);
        run.finish();
        Ok(Some(run).filter(|run| !run.stop.is_some_and(Reason::is_failure)))
    }

    /// Where a descent from `start` ends, unless it fails.
    pub fn polish(&self, start: Vec<f64>) -> Result<Option<Vec<f64>>> {
        let radius = self.radius;
        let uses_newton = start.len() <= MAX_VARIABLES_FOR_NEWTON;
        let method = if uses_newton { &NEWTON } else { self.lbfgs };
        let Some(mut run) = self.descend(start, method, json!({}))? else { return Ok(None) };

        // Newton stalls at kinks.
        let has_stalled = norm(&run.here.gradient) * radius > 1e-8 * run.here.loss.abs().max(radius * radius);
        if uses_newton && has_stalled {
            let Some(simplex) = self.descend(run.x, &NELDER_MEAD, json!({"size": radius}))? else { return Ok(None) };
            run = simplex;
        }
        Ok(Some(run.x.iter().map(|&x| if x.abs() < 1e-9 * radius { 0.0 } else { x }).collect()))
    }

    /// The least and the most that the loss rises from `x`, along each axis and some diagonals. Unlike the gradient,
    /// this also tells a minimum at a kink. The least is NaN if the formula is undefined nearby.
    pub fn rises(&self, x: &[f64]) -> [f64; 2] {
        let loss = self.problem.loss(x);
        let mut rises = Vec::new();
        for index in 0..x.len() {
            let slopes: &[f64] = if index == 0 { &[0.0] } else { &[0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0] };
            for sign in [1.0, -1.0] {
                for slope in slopes {
                    let mut probe = x.to_vec();
                    probe[index] += sign * self.radius;
                    probe[index.saturating_sub(1)] += slope * self.radius;
                    rises.push(self.problem.loss(&probe) - loss);
                }
            }
        }
        let [least, most] = extent(rises.iter().copied());
        [if rises.iter().any(|rise| rise.is_nan()) { f64::NAN } else { least }, most]
    }

    pub(super) fn is_strict_minimum(&self, x: &[f64]) -> bool {
        self.rises(x)[0] > 1e-14 * self.problem.loss(x).abs()
    }

    /// Whether the loss falls in no direction, but for rounding.
    fn is_weak_minimum(&self, x: &[f64]) -> bool {
        let [least, most] = self.rises(x);
        least >= -1e-9 * most - 1e-14 * self.problem.loss(x).abs()
    }

    /// Whether the slope is too faint for the loss to show, but leads far on, as that of 1 + exp(−x) does.
    fn is_on_asymptote(&self, x: &[f64], loss: f64) -> bool {
        let Problem { formula, constants, .. } = self.problem;
        let hessian = formula.hessian(x, constants);
        formula.slope(x, constants).gradient.iter().enumerate().any(|(index, slope)| {
            let is_faint = slope.abs() * self.radius < self.tie(loss);
            is_faint && slope.abs() > self.radius * hessian[index][index].abs()
        })
    }

    /// Whether `x` is a minimum that is not isolated: a descent from beside it ends elsewhere at the same loss.
    pub(super) fn is_in_set(&self, x: &[f64]) -> Result<bool> {
        if !self.is_weak_minimum(x) {
            return Ok(false);
        }
        let loss = self.problem.loss(x);
        let axes = if x.len() <= MAX_VARIABLES_FOR_NEWTON { x.len() } else { 2 };
        for axis in 0..axes {
            let mut beside = x.to_vec();
            beside[axis] += 2.0 * self.radius;
            if let Some(other) = self.polish(beside)?
                && (0.3..6.0).contains(&(distance(x, &other) / self.radius))
                && self.has_loss(&other, loss)
            {
                return Ok(!self.is_on_asymptote(x, loss));
            }
        }
        Ok(false)
    }

    /// Whether `minimum` is a set with this loss.
    pub(super) fn is_level_set(&self, minimum: &Minimum, loss: f64) -> bool {
        !minimum.isolated && (minimum.loss - loss).abs() <= self.tie(loss)
    }

    pub(super) fn belongs_to(&self, minimum: &Minimum, x: &[f64], loss: f64) -> bool {
        let radii = if self.is_level_set(minimum, loss) { LINK_RADII } else { 1.0 };
        minimum.distance(x) <= radii * self.radius
    }

    /// Whether a chain of minima joins two that have this loss.
    pub(super) fn are_connected(&self, [a, b]: [&[f64]; 2], loss: f64) -> Result<bool> {
        self.bisect(a, b, loss, MAX_BISECTIONS)
    }

    fn bisect(&self, a: &[f64], b: &[f64], loss: f64, depth: usize) -> Result<bool> {
        let gap = distance(a, b);
        if depth == 0 || gap <= LINK_RADII * self.radius {
            return Ok(true);
        }
        // Off the middle, where symmetry could leave a descent on a ridge.
        let Some(link) = self.polish(between(a, b, 0.47))? else { return Ok(false) };
        let is_between = distance(a, &link).max(distance(&link, b)) < 0.9 * gap;
        Ok(is_between
            && self.has_loss(&link, loss)
            && self.bisect(a, &link, loss, depth - 1)?
            && self.bisect(&link, b, loss, depth - 1)?)
    }

    /// Whether the first change of the loss on the straight way to `goal` is a fall.
    pub(super) fn falls_before_rising(&self, x: &[f64], goal: &[f64]) -> bool {
        let loss = self.problem.loss(x);
        let mut way = (1..=TERRACE_SAMPLES).map(|index| between(x, goal, index as f64 / TERRACE_SAMPLES as f64));
        way.find(|point| !self.has_loss(point, loss)).is_some_and(|point| self.problem.loss(&point) < loss)
    }
}
