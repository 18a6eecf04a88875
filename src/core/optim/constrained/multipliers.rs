//! The outer loop of the augmented Lagrangian (Nocedal and Wright, section 17.3), for any inner solver.

use crate::scalar::Scalar;

/// λ + ρc, which an inequality keeps from falling below 0.
pub fn next_multiplier<S: Scalar>(lambda: S, penalty: S, c: S, is_equality: bool) -> S {
    let next = lambda + penalty * c;
    if is_equality { next } else { next.max(S::of(0.0)) }
}

/// What a constraint adds to the loss. Its gradient is `next` times ∇c.
pub fn penalty_term<S: Scalar>(lambda: S, next: S, penalty: S) -> S {
    (next.squared() - lambda.squared()) / penalty.times(2.0)
}

pub struct Multipliers {
    pub lambda: Vec<f64>,
    is_equality: Vec<bool>,
    pub penalty: f64,
    max_penalty: f64,
    last_change: f64,
}

impl Multipliers {
    pub fn new(is_equality: Vec<bool>, penalty: f64, max_penalty: f64) -> Self {
        Self { lambda: vec![0.0; is_equality.len()], is_equality, penalty, max_penalty, last_change: f64::INFINITY }
    }

    /// The next multiplier of the constraint at `index`, whose value is `c`, and its term of the loss.
    pub fn next(&self, index: usize, c: f64) -> (f64, f64) {
        let next = next_multiplier(self.lambda[index], self.penalty, c, self.is_equality[index]);
        (next, penalty_term(self.lambda[index], next, self.penalty))
    }

    pub fn has_largest_penalty(&self) -> bool {
        self.penalty >= self.max_penalty
    }

    /// Takes the constraints' `values` at an inner minimum, and gives the change. That bounds the violation, and the slack
    /// of every inequality that still has a multiplier. The penalty grows unless the change has shrunk fourfold.
    pub fn update(&mut self, values: &[f64]) -> f64 {
        let next = Vec::from_iter(values.iter().enumerate().map(|(index, &c)| self.next(index, c).0));
        let changes = next.iter().zip(&self.lambda).map(|(next, last)| (next - last).abs() / self.penalty);
        let change = changes.fold(0.0, f64::max);
        if change > 0.25 * self.last_change {
            self.penalty = self.max_penalty.min(4.0 * self.penalty);
        }
        self.lambda = next;
        self.last_change = change;
        change
    }
}
