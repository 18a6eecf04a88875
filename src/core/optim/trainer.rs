//! The training loop.

use super::method::TRAINING_METHODS;
use super::{DIVERGENCE_FACTOR, Driver, FullOracle, Optimizer, Oracle, Reason, StepInput};
use crate::error::Result;
use crate::executor::Executor;
use crate::random::Distribution;
use crate::spec::Lift;
use crate::vectors::inner;
use serde_json::Value;

/// A gradient that has been computed already.
pub struct KnownGradient(pub Vec<f64>);

impl Oracle<f64> for KnownGradient {
    fn gradient(&mut self, _: &[f64]) -> Vec<f64> {
        std::mem::take(&mut self.0)
    }

    fn loss(&mut self, _: &[f64]) -> f64 {
        f64::NAN
    }

    fn draw(&mut self, _: Distribution) -> f64 {
        f64::NAN
    }
}

impl FullOracle for KnownGradient {}

/// Some weights, with the optimizer and the schedule that move them.
pub struct Trainer {
    pub weights: Vec<f64>,
    /// The number of updates so far.
    pub t: usize,
    pub driver: Driver,
    /// The rate of update t.
    pub rate: Box<dyn Fn(usize) -> f64 + Send + Sync>,
    steps: usize,
}

impl Trainer {
    /// `run` is an entry of a spec's `runs`, with SGD, momentum, Adam or AdamW.
    pub fn new(run: &Value, weights: Vec<f64>, steps: usize) -> Result<Self> {
        let optimizer = Optimizer::among(run, steps, TRAINING_METHODS)?;
        let driver = Driver::new(&optimizer, &weights, &|_, value| value);
        Ok(Self::with_driver(&optimizer, driver, weights, steps))
    }

    pub fn with_driver(optimizer: &Optimizer, driver: Driver, weights: Vec<f64>, steps: usize) -> Self {
        Self::lifted(optimizer, driver, weights, steps, &|_, value| value)
    }

    /// A trainer in whose rate and schedule `lift` may replace numbers of the spec.
    pub fn lifted(optimizer: &Optimizer, driver: Driver, weights: Vec<f64>, steps: usize, lift: Lift<f64>) -> Self {
        let rate = optimizer.schedule.rate(steps, lift);
        let peak = optimizer.lifted_lr(lift);
        Self { weights, t: 0, driver, rate: Box::new(move |t| rate(peak, t as f64)), steps }
    }

    /// Returns the rate applied, or `None` if a search can find no better point.
    pub fn step(&mut self, oracle: &mut dyn FullOracle) -> Option<f64> {
        let input = StepInput { t: self.t as f64, lr: (self.rate)(self.t) };
        let applied = self.driver.step(&mut self.weights, input, oracle)?;
        self.t += 1;
        Some(applied)
    }

    /// A step of a rule that asks for one gradient, at the weights.
    pub fn apply_gradient(&mut self, gradient: Vec<f64>) {
        self.step(&mut KnownGradient(gradient));
    }

    /// The same after clipping the gradient's norm to 1. Returns the norm that it had.
    pub fn apply_clipped_gradient(&mut self, mut gradient: Vec<f64>) -> f64 {
        let norm = inner(&gradient, &gradient).sqrt();
        if norm > 1.0 {
            for entry in &mut gradient {
                *entry *= 1.0 / norm;
            }
        }
        self.apply_gradient(gradient);
        norm
    }

    /// Whether the step that met this loss has left the run beyond hope.
    pub fn has_diverged(&self, loss: f64) -> bool {
        // The first loss is of order 1, because the data are standardised.
        loss.is_nan() || loss > DIVERGENCE_FACTOR || !inner(&self.weights, &self.weights).is_finite()
    }

    /// Until the budget is used up, lets `update` make a step. It returns the loss that it met, if it could step.
    pub async fn run(
        &mut self,
        executor: &dyn Executor,
        update: &mut dyn FnMut(&mut Self) -> Option<f64>,
    ) -> Result<Reason> {
        while self.t < self.steps {
            executor.checkpoint().await?;
            let Some(loss) = update(self) else { return Ok(Reason::Converged) };
            if self.has_diverged(loss) {
                return Ok(Reason::Diverged);
            }
        }
        Ok(Reason::Budget)
    }
}
