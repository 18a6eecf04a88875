//! Levenberg-Marquardt as a trust-region method (Moré, 1978), and Gauss-Newton with halved steps. Constraints join the
//! residuals, as the terms of an augmented Lagrangian.

use super::objective::{Objective, Triangle};
use nalgebra::{DMatrix, DVector};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::optim::constrained::FeasibleSet;
use talweg_core::optim::constrained::multipliers::Multipliers;
use talweg_core::optim::constrained::quadratic::{Linear, nearest};
use talweg_core::scalar::{norm, plus_scaled};
use talweg_lab::Runner;

/// It has converged once a Gauss-Newton step would gain less than this share of the cost.
const CONVERGED: f64 = 1e-24;
/// A gain below this share of the cost is lost in its rounding.
const ROUNDING: f64 = 1e-11;
/// A singular value below this share of the largest counts as 0.
const NULL_SHARE: f64 = 1e-15;
const MAX_ROUNDS: usize = 25;

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Method {
    LevenbergMarquardt,
    GaussNewton,
}

#[derive(Clone)]
pub struct Path {
    /// With the start.
    pub points: Vec<Vec<f64>>,
    /// The passes over the rows that led to each.
    pub passes: Vec<f64>,
    /// Infinite if the model is undefined at the start, or if the end is infeasible.
    pub cost: f64,
    pub has_converged: bool,
}

impl Path {
    pub fn end(&self) -> &[f64] {
        &self.points[self.points.len() - 1]
    }

    fn extend(&mut self, more: Self) {
        let spent = self.passes[self.passes.len() - 1];
        self.points.extend(more.points.into_iter().skip(1));
        self.passes.extend(more.passes.iter().skip(1).map(|passes| spent + passes));
        self.cost = more.cost;
        self.has_converged = more.has_converged;
    }
}

/// The linearized problem in scaled parameters q = Dp, along its singular vectors.
struct Subproblem {
    singular_values: DVector<f64>,
    /// Uᵀ times the projected residuals. It is 0 where the singular value is.
    modes: DVector<f64>,
    /// D⁻¹V.
    directions: DMatrix<f64>,
}

impl Subproblem {
    fn new(triangle: &Triangle, scales: &DVector<f64>) -> Option<Self> {
        let unscale = DMatrix::from_diagonal(&scales.map(f64::recip));
        let scaled = triangle.r() * &unscale;
        let svd = scaled
            .iter()
            .all(|entry| entry.is_finite())
            .then(|| scaled.try_svd(true, true, f64::EPSILON, 10_000))??;
        let floor = NULL_SHARE * svd.singular_values.max();
        let modes = svd
            .u?
            .tr_mul(&triangle.projection())
            .zip_map(&svd.singular_values, |mode, value| if value > floor { mode } else { 0.0 });
        Some(Self { modes, directions: unscale * svd.v_t?.transpose(), singular_values: svd.singular_values })
    }

    /// The step with the damping λ.
    fn damped(&self, lambda: f64) -> DVector<f64> {
        self.modes.zip_map(&self.singular_values, |mode, value| {
            if mode == 0.0 { 0.0 } else { -mode * value / (value * value + lambda) }
        })
    }

    /// The best step within `radius`, to a tenth of it. 1/‖step‖ is almost linear in λ, which suits Newton's method.
    fn within(&self, radius: f64) -> DVector<f64> {
        let mut lambda = 0.0;
        let mut step = self.damped(lambda);
        for _ in 0..50 {
            if step.norm() <= 1.1 * radius {
                break;
            }
            let terms = step.iter().zip(&self.singular_values).filter(|(entry, _)| **entry != 0.0);
            let slope: f64 = terms.map(|(entry, value)| entry * entry / (value * value + lambda)).sum();
            lambda += step.norm_squared() / slope * (step.norm() - radius) / radius;
            step = self.damped(lambda);
        }
        step
    }

    /// The fall of the cost that the linearization predicts.
    fn gain(&self, step: &DVector<f64>) -> f64 {
        let change = step.component_mul(&self.singular_values);
        -change.dot(&(2.0 * &self.modes + &change))
    }
}

/// The constraints, each scaled to be as stiff as the rows are.
struct Penalty<'a> {
    set: &'a FeasibleSet<f64>,
    factors: Vec<f64>,
    multipliers: Multipliers,
}

impl<'a> Penalty<'a> {
    fn new(set: &'a FeasibleSet<f64>, at: &[f64], scales: &DVector<f64>) -> Self {
        let factor = |linear: &Linear| 1.0 / DVector::from_column_slice(&linear.a).component_div(scales).norm();
        let constraints = set.linearized(at);
        let factors =
            constraints.iter().map(factor).map(|factor| if factor.is_normal() { factor } else { 1.0 }).collect();
        let multipliers = Multipliers::new(constraints.iter().map(|linear| linear.is_equality).collect(), 100.0, 1e12);
        Self { set, factors, multipliers }
    }

    /// Adds the rows of the constraints that pull, and gives their cost.
    fn add_rows(&self, parameters: &[f64], triangle: &mut Triangle) -> f64 {
        let root = self.multipliers.penalty.sqrt();
        let mut cost = 0.0;
        for (index, (linear, factor)) in self.set.linearized(parameters).iter().zip(&self.factors).enumerate() {
            let residual = self.multipliers.next(index, factor * linear.c).0 / root;
            if residual != 0.0 || linear.is_equality {
                triangle.add(&mut Vec::from_iter(linear.a.iter().map(|a| root * factor * a).chain([residual])));
                cost += residual * residual;
            }
        }
        cost
    }
}

/// The column norms, with 1 for a parameter that has no effect.
pub(super) fn scales_of(triangle: &Triangle) -> DVector<f64> {
    triangle.column_norms().map(|norm| if norm > 1e-150 { norm } else { 1.0 })
}

#[derive(Clone, Copy)]
pub struct Solver<'a> {
    pub objective: Objective<'a>,
    pub set: Option<&'a FeasibleSet<f64>>,
    pub method: Method,
    /// In one descent.
    pub max_passes: usize,
}

impl Solver<'_> {
    /// `None` where the model or a derivative is not finite.
    fn linearized(&self, parameters: &[f64], penalty: Option<&Penalty>) -> Option<(f64, Triangle)> {
        let (mut cost, mut triangle) = self.objective.linearized(parameters);
        cost += penalty.map_or(0.0, |penalty| penalty.add_rows(parameters, &mut triangle));
        (cost.is_finite() && triangle.is_finite()).then_some((cost, triangle))
    }

    async fn descend(&self, runner: &Runner<'_>, start: &[f64], penalty: Option<&Penalty<'_>>) -> Result<Path> {
        let mut path =
            Path { points: vec![start.to_vec()], passes: vec![0.0], cost: f64::INFINITY, has_converged: false };
        let Some((cost, triangle)) = self.linearized(start, penalty) else { return Ok(path) };
        path.cost = cost;
        let mut scales = scales_of(&triangle);
        let Some(mut subproblem) = Subproblem::new(&triangle, &scales) else { return Ok(path) };
        let size = DVector::from_column_slice(start).component_mul(&scales).norm();
        let mut radius = if size > 0.0 { size } else { cost.sqrt() };
        let mut share = 1.0;

        for pass in 1..=self.max_passes {
            runner.checkpoint().await?;
            let promise = subproblem.modes.norm_squared();
            let step = if self.method == Method::GaussNewton {
                share * subproblem.damped(0.0)
            } else {
                subproblem.within(radius)
            };
            let next = plus_scaled(path.end(), 1.0, (&subproblem.directions * &step).as_slice());
            if promise <= CONVERGED * path.cost || next == path.end() || !step.norm().is_finite() {
                path.has_converged = true;
                break;
            }

            let trial = self.linearized(&next, penalty).and_then(|(cost, triangle)| {
                // A scale never shrinks, so a parameter whose effect fades cannot run away.
                let scales = scales.sup(&triangle.column_norms());
                Some((cost, Subproblem::new(&triangle, &scales)?, scales))
            });
            let is_level = promise <= ROUNDING * path.cost;
            let ratio = match &trial {
                Some((cost, next, _)) if is_level => {
                    f64::from(next.modes.norm_squared() < promise && *cost <= path.cost * (1.0 + ROUNDING))
                }
                Some((cost, ..)) => (path.cost - cost) / subproblem.gain(&step),
                None => 0.0,
            };
            if ratio > 0.75 {
                radius = radius.max(2.0 * step.norm());
            } else if ratio < 0.25 || ratio.is_nan() {
                radius = step.norm() / 2.0;
            }

            share /= 2.0;
            if let Some((cost, next_subproblem, next_scales)) = trial.filter(|_| ratio > 1e-4) {
                path.points.push(next);
                path.passes.push(pass as f64);
                path.cost = cost;
                subproblem = next_subproblem;
                scales = next_scales;
                share = 1.0;
            } else if is_level {
                path.has_converged = true;
                break;
            }
        }
        Ok(path)
    }

    /// Removes the violation that the last round has left, by the least change in the fit.
    fn onto_set(set: &FeasibleSet<f64>, parameters: &[f64], scales: &DVector<f64>) -> Option<Vec<f64>> {
        let unscaled = |vector: &[f64]| Vec::from_iter(vector.iter().zip(scales).map(|(entry, scale)| entry / scale));
        let scaled = Vec::from_iter(
            set.linearized(parameters).into_iter().map(|linear| Linear { a: unscaled(&linear.a), ..linear }),
        );
        let step = nearest(&vec![0.0; parameters.len()], &scaled)?.p;
        Some(set.project(&plus_scaled(parameters, 1.0, &unscaled(&step))))
    }

    pub async fn solve(&self, runner: &Runner<'_>, start: &[f64]) -> Result<Path> {
        let Some(set) = self.set else { return self.descend(runner, start, None).await };
        let scales_at = |parameters: &[f64]| scales_of(&self.objective.linearized(parameters).1);
        let mut path = self.descend(runner, start, Some(&Penalty::new(set, start, &scales_at(start)))).await?;

        // The start's scales may be far from those of the solution.
        let scales = scales_at(path.end());
        let mut penalty = Penalty::new(set, path.end(), &scales);
        for _ in 0..MAX_ROUNDS {
            if !path.cost.is_finite() {
                return Ok(path);
            }
            path.extend(self.descend(runner, path.end(), Some(&penalty)).await?);
            let values =
                Vec::from_iter(set.values(path.end()).iter().zip(&penalty.factors).map(|(c, factor)| c * factor));
            let size = DVector::from_column_slice(path.end()).component_mul(&scales).norm();
            if penalty.multipliers.update(&values) <= 1e-10 * path.cost.sqrt() + 1e-13 * size {
                break;
            }
        }

        if let Some(end) = Self::onto_set(set, path.end(), &scales).filter(|end| norm(end).is_finite()) {
            path.points.last_mut().into_iter().for_each(|last| last.clone_from(&end));
        }
        let cost = self.objective.cost(path.end());
        path.cost = if set.holds(path.end(), 1e-7) && cost.is_finite() { cost } else { f64::INFINITY };
        Ok(path)
    }
}
