//! One training run, a step at a time. A single run and each pixel of a map take their steps here.

use crate::passes::objective;
use crate::simd::in_precision;
use crate::{Examples, Network, Objective, Plan, Precision};
use talweg_core::optim::{FullOracle, Optimizer, Oracle, Reason, Trainer};
use talweg_core::random::{Distribution, Stream};
use talweg_core::spec::Lift;

/// The loss on one step's examples.
struct StepOracle<'a> {
    objective: &'a mut dyn Objective,
    stream: Stream,
    /// At the last point whose gradient a rule asked for.
    loss: Option<f64>,
    evaluations: usize,
}

/// A search compares losses, which NaN would defeat.
fn infinite_if_nan(loss: f64) -> f64 {
    if loss.is_nan() { f64::INFINITY } else { loss }
}

impl Oracle<f64> for StepOracle<'_> {
    fn gradient(&mut self, x: &[f64]) -> Vec<f64> {
        self.evaluations += 1;
        let (loss, gradient) = self.objective.loss_and_gradient(x);
        self.loss = Some(loss);
        gradient
    }

    fn loss(&mut self, x: &[f64]) -> f64 {
        self.evaluations += 1;
        infinite_if_nan(self.objective.loss(x))
    }

    fn draw(&mut self, distribution: Distribution) -> f64 {
        self.stream.draw(distribution)
    }

    fn hessian_product(&mut self, x: &[f64], direction: &[f64]) -> Vec<f64> {
        self.evaluations += 1;
        self.objective.hessian_product(x, direction)
    }
}

impl FullOracle for StepOracle<'_> {
    fn known_loss(&mut self, x: &[f64]) -> f64 {
        infinite_if_nan(self.objective.loss(x))
    }

    fn loss_and_gradient(&mut self, x: &[f64]) -> (f64, Vec<f64>) {
        self.evaluations += 1;
        let (loss, gradient) = self.objective.loss_and_gradient(x);
        (infinite_if_nan(loss), gradient)
    }
}

/// The random numbers that a rule draws in step `t`.
pub(crate) fn rule_draws(seed: u64, t: usize) -> Stream {
    Stream::new(seed, "rule", &[t])
}

pub struct Step {
    /// On its examples, where it took its gradient.
    pub loss: f64,
    pub rate: f64,
    /// The gradients, losses and Hessian-vector products that it took.
    pub evaluations: usize,
}

pub struct Run<'a> {
    /// In the precision that the optimizer needs.
    pub network: Network,
    pub trainer: Trainer,
    pub stop: Option<Reason>,
    train: &'a Examples,
    objective: Box<dyn Objective>,
    plan: Plan,
    seed: u64,
    is_search: bool,
    /// The weights before the step, if some layer has a rate of its own.
    before: Option<Vec<f64>>,
}

impl<'a> Run<'a> {
    /// `lift` may replace numbers of the optimizer and its schedule.
    pub fn new(
        network: &Network,
        train: &'a Examples,
        optimizer: &Optimizer,
        plan: Plan,
        seed: u64,
        lift: Lift<f64>,
    ) -> Self {
        // Line searches and differences of gradients need one exact function.
        let is_search = optimizer.method.family.is_search();
        let network = network.with_precision(if is_search { Precision::Double } else { network.precision });
        let plan = Plan { batch: if is_search { 0 } else { plan.batch }, ..plan };
        let objective =
            if plan.batch == 0 { network.on(train) } else { in_precision!(network.precision, objective(&network)) };

        let start = network.initial_weights(plan.initial, seed);
        let before = network.block_rates().any(|(_, rate)| rate != 1.0 && !is_search).then(|| start.clone());
        let driver = optimizer.driver(&start, lift, Some(&network.layout()));
        let trainer = Trainer::lifted(optimizer, driver, start, plan.steps, lift);
        let stop = (plan.steps == 0).then_some(Reason::Budget);
        Self { network, trainer, stop, train, objective, plan, seed, is_search, before }
    }

    /// Stretches each block's last step by its own factor. For PyTorch's optimizers that is a group with its own rate.
    fn apply_layer_rates(&mut self) {
        let Some(before) = &mut self.before else { return };
        for (block, rate) in self.network.block_rates().filter(|&(_, rate)| rate != 1.0) {
            for (x, before) in self.trainer.weights[block.range()].iter_mut().zip(&mut before[block.range()]) {
                *x = *before + rate * (*x - *before);
                *before = *x;
            }
        }
    }

    /// `None` if the run had stopped, or if a search finds no better point.
    pub fn step(&mut self) -> Option<Step> {
        if self.stop.is_some() {
            return None;
        }
        let t = self.trainer.t;
        if self.plan.batch > 0 {
            self.objective.select(self.train, &self.train.batch_rows(self.plan.batch, self.seed, t));
        }
        let stream = rule_draws(self.seed, t);
        let mut oracle = StepOracle { objective: &mut *self.objective, stream, loss: None, evaluations: 0 };
        let Some(rate) = self.trainer.step(&mut oracle) else {
            self.stop = Some(Reason::Converged);
            return None;
        };
        let StepOracle { loss: met, evaluations, .. } = oracle;
        self.apply_layer_rates();

        // A search never rises. A typed rule need not have asked for a gradient.
        let loss = met.unwrap_or_else(|| if self.is_search { 0.0 } else { self.objective.loss(&self.trainer.weights) });
        if self.trainer.has_diverged(loss) {
            self.stop = Some(Reason::Diverged);
        } else if self.trainer.driver.has_stopped() {
            self.stop = Some(Reason::Converged);
        } else if self.trainer.t == self.plan.steps {
            self.stop = Some(Reason::Budget);
        }
        Some(Step { loss, rate, evaluations })
    }

    /// The loss on all training rows.
    pub fn training_loss(&mut self) -> f64 {
        if self.plan.batch == 0 {
            return self.objective.loss(&self.trainer.weights);
        }
        self.network.on(self.train).loss(&self.trainer.weights)
    }

    /// What an adaptive optimizer's last step divided each weight's by.
    pub fn preconditioner(&self) -> Option<Vec<f64>> {
        let divisors = self.trainer.driver.preconditioner()?;
        Some(if self.trainer.t == 0 { vec![f64::NAN; divisors.len()] } else { divisors })
    }
}
