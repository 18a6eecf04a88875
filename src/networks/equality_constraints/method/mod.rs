//! Learning under statistical equality constraints (Barthakur and Chamon, 2025), through the Lagrangian f + Σ μ_j c_j.

mod convection;
mod fairness;
mod interpolation;

pub use convection::Convection;
pub use fairness::{Criterion, Fairness, Rates};
pub use interpolation::Interpolation;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::Trainer;
use talweg_core::scalar::plus_scaled;
use talweg_core::vectors::add_scaled;

/// A run is recorded at its start, and then at up to so many evenly spaced steps.
const MAX_RECORDS: usize = 100;

/// From the constraints' values, the factor of each one's gradient.
pub type Factors<'a> = &'a dyn Fn(&[f64]) -> Vec<f64>;

/// Minimise f subject to every c_j = 0.
pub trait Constrained {
    /// The c_j on the samples of step `t`, and ∇f + Σ factor_j ∇c_j.
    fn evaluate(&self, t: usize, theta: &[f64], factors: Factors) -> (Vec<f64>, Vec<f64>);
}

/// How the constraints enter the descent.
#[derive(Clone, Debug, Serialize)]
pub enum Form {
    /// Plain ascent after every `inner` steps. With a `penalty` on Σc², this is the augmented form.
    Nested {
        inner: usize,
        rate: f64,
        penalty: f64,
    },
    /// Adam ascends at every step.
    Simultaneous {
        rate: f64,
    },
    /// The baselines, without multipliers: f + wΣc², and f + Σ w_j c_j with the weights repeated as needed.
    Penalty(f64),
    Weighted(Vec<f64>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TrainingHistory {
    /// The steps from one record to the next.
    pub stride: f64,
    /// At each record, the first and the last included.
    pub thetas: Vec<Vec<f64>>,
    pub multipliers: Vec<Vec<f64>>,
    /// At the last step, before its update.
    pub constraints: Vec<f64>,
    pub has_diverged: bool,
}

impl TrainingHistory {
    pub fn theta(&self) -> &[f64] {
        &self.thetas[self.thetas.len() - 1]
    }

    pub fn last_multipliers(&self) -> &[f64] {
        &self.multipliers[self.multipliers.len() - 1]
    }

    /// The record that stands at `step`.
    pub fn record_at(&self, step: usize) -> usize {
        ((step as f64 / self.stride + 1e-9) as usize).min(self.multipliers.len() - 1)
    }
}

impl Form {
    fn factors(&self, mu: &[f64], c: &[f64]) -> Vec<f64> {
        match *self {
            Self::Nested { penalty, .. } | Self::Penalty(penalty) => plus_scaled(mu, 2.0 * penalty, c),
            Self::Simultaneous { .. } => mu.to_vec(),
            Self::Weighted(ref weights) => weights.iter().copied().cycle().take(c.len()).collect(),
        }
    }

    /// Descends from `start`. Multipliers start at 0 and are never clipped.
    pub async fn solve(
        &self,
        executor: &dyn Executor,
        problem: &dyn Constrained,
        optimizer: &Value,
        steps: usize,
        start: Vec<f64>,
    ) -> Result<TrainingHistory> {
        let (initial_constraints, _) = problem.evaluate(0, &start, &|c| c.to_vec());
        let count = initial_constraints.len();
        let dual_rate = if let Self::Simultaneous { rate } = self { *rate } else { 0.0 };
        let mut dual = Trainer::new(&json!({"optimizer": "adam", "lr": dual_rate}), vec![0.0; count], steps)?;
        let mut primal = Trainer::new(optimizer, start, steps)?;

        let stride = steps as f64 / steps.min(MAX_RECORDS) as f64;
        let mut history = TrainingHistory { stride, ..TrainingHistory::default() };
        let update = &mut |primal: &mut Trainer| {
            if primal.t == (history.thetas.len() as f64 * stride).round() as usize {
                history.thetas.push(primal.weights.clone());
                history.multipliers.push(dual.weights.clone());
            }

            let (c, gradient) = problem.evaluate(primal.t, &primal.weights, &|c| self.factors(&dual.weights, c));
            primal.apply_gradient(gradient);
            match *self {
                Self::Nested { inner, rate, .. } if primal.t.is_multiple_of(inner) => {
                    add_scaled(&mut dual.weights, rate, &c)
                }
                Self::Simultaneous { .. } => dual.apply_gradient(c.iter().map(|c| -c).collect()),
                _ => {}
            }
            history.constraints = c;
            Some(history.constraints.iter().map(|c| c.abs()).sum())
        };
        history.has_diverged = primal.run(executor, update).await?.is_failure();

        history.thetas.push(primal.weights);
        history.multipliers.push(dual.weights);
        Ok(history)
    }
}
