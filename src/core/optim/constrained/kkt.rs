//! The Karush-Kuhn-Tucker conditions at a point.

use super::FeasibleSet;
use super::quadratic::{Linear, lagrangian_gradient, nearest};
use crate::scalar::norm;

/// A condition holds within this share of its terms' size.
const TOLERANCE: f64 = 1e-4;
/// An active constraint's boundary is within this share of the point's size.
const ACTIVE: f64 = 1e-4;
/// Gradients whose terms must be this many times longer than ∇f to balance it are taken to be dependent.
const MAX_CANCELLATION: f64 = 1e4;

pub struct Kkt {
    pub constraints: Vec<Linear>,
    pub is_active: Vec<bool>,
    pub lambda: Vec<f64>,
    /// ∇f + Σλ∇c.
    pub residual: Vec<f64>,
    pub is_feasible: bool,
    pub is_stationary: bool,
    pub has_right_signs: bool,
    pub is_complementary: bool,
    /// Whether the active constraints' gradients cannot balance ∇f because they are dependent, as at a cusp.
    pub is_degenerate: bool,
}

/// The multipliers of the active constraints that make the residual least. With `signed`, none of an inequality is negative.
fn estimate(g: &[f64], constraints: &[Linear], is_active: &[bool], signed: bool) -> Option<Vec<f64>> {
    let of_cone = |(linear, &is_active): (&Linear, &bool)| Linear {
        a: if is_active { linear.a.clone() } else { vec![0.0; g.len()] },
        c: 0.0,
        is_equality: linear.is_equality || !signed,
    };
    let downhill = Vec::from_iter(g.iter().map(|g| -g));
    let lambda = nearest(&downhill, &Vec::from_iter(constraints.iter().zip(is_active).map(of_cone)))?.lambda;
    let is_moderate = |(linear, lambda): (&Linear, &f64)| lambda.abs() * norm(&linear.a) <= MAX_CANCELLATION * norm(g);
    constraints.iter().zip(&lambda).all(is_moderate).then_some(lambda)
}

impl FeasibleSet<f64> {
    /// Whether each constraint is on its boundary at `x`, or violated.
    pub fn active_at(&self, x: &[f64]) -> Vec<bool> {
        let reach = ACTIVE * norm(x).max(1.0);
        self.linearized(x).iter().map(|linear| linear.is_equality || linear.c >= -reach * norm(&linear.a)).collect()
    }
}

impl Kkt {
    /// `g` is ∇f(x), and `scale` a gradient that counts as large. Without a method's `own` multipliers, they are estimated.
    pub fn at(set: &FeasibleSet<f64>, x: &[f64], g: &[f64], scale: f64, own: Option<Vec<f64>>) -> Self {
        let constraints = set.linearized(x);
        let reach = ACTIVE * norm(x).max(1.0);
        let is_active = set.active_at(x);
        let balances = |lambda: &Vec<f64>| {
            norm(&lagrangian_gradient(g, &constraints, lambda)) <= TOLERANCE * norm(g).max(1e-2 * scale.min(100.0))
        };

        let signed = estimate(g, &constraints, &is_active, true);
        let is_degenerate = signed.is_none();
        // A negative multiplier shows that the point is stationary only along the boundary.
        let any_sign = || estimate(g, &constraints, &is_active, false).filter(balances);
        let estimated = signed.clone().filter(balances).or_else(any_sign).or(signed);
        let lambda = own.filter(|_| !is_degenerate).or(estimated).unwrap_or(vec![0.0; constraints.len()]);

        let negligible = TOLERANCE * norm(g).max(1e-2 * scale.min(100.0));
        let pull = |index: usize| lambda[index] * norm(&constraints[index].a);
        let mut inequalities = (0..constraints.len()).filter(|&index| !constraints[index].is_equality);
        Self {
            residual: lagrangian_gradient(g, &constraints, &lambda),
            is_feasible: set.holds(x, ACTIVE),
            is_stationary: balances(&lambda),
            has_right_signs: inequalities.clone().all(|index| pull(index) >= -negligible),
            is_complementary: inequalities.all(|index| {
                pull(index).abs() <= negligible || constraints[index].c.abs() <= reach * norm(&constraints[index].a)
            }),
            is_degenerate,
            constraints,
            is_active,
            lambda,
        }
    }

    pub fn holds(&self) -> bool {
        self.is_feasible && self.is_stationary && self.has_right_signs && self.is_complementary
    }
}
