//! Training a network on examples, and scoring it as it goes.

use crate::{Activation, Examples, Initial, Network, Precision, Score, driver};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::input::Dataset;
use talweg_core::optim::{DIVERGENCE_FACTOR, Family, FullOracle, Optimizer, Oracle, Reason, Trainer};
use talweg_core::random::{Distribution, Stream};

/// Every fifth row is kept for the test.
pub fn is_training_row(row: usize) -> bool {
    row % 5 != 4
}

/// A network with its training and test examples.
pub struct TrainingTask {
    pub network: Network,
    pub train: Examples,
    pub test: Examples,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Plan {
    pub steps: usize,
    /// Drawn with replacement; 0 for all rows.
    pub batch: usize,
    pub initial: Initial,
    /// The run is scored at the ends of so many intervals of about equal length. With 0, only its last weights are.
    pub score_intervals: usize,
}

impl Plan {
    /// The steps from one score to the next.
    pub fn stride(&self) -> f64 {
        self.steps.max(1) as f64 / self.score_intervals.clamp(1, self.steps.max(1)) as f64
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct History {
    /// The steps that were scored, and for each the two scores and the weights.
    pub steps: Vec<usize>,
    pub train: Vec<Score>,
    pub test: Vec<Score>,
    pub weights: Vec<Vec<f64>>,
    /// For each update, its rate and Scion's S.
    pub rates: Vec<f64>,
    pub gaps: Vec<f64>,
    /// Scion's averaged gradient at the end.
    pub averaged_gradient: Vec<f64>,
    pub reason: Reason,
}

impl History {
    fn empty() -> Self {
        Self {
            steps: vec![],
            train: vec![],
            test: vec![],
            weights: vec![],
            rates: vec![],
            gaps: vec![],
            averaged_gradient: vec![],
            reason: Reason::Budget,
        }
    }

    /// The final training loss and test accuracy.
    pub fn outcome(&self) -> Score {
        match (self.train.last(), self.test.last()) {
            (Some(train), Some(test)) if !self.reason.is_failure() => {
                Score { loss: train.loss, accuracy: test.accuracy }
            }
            _ => Score { loss: f64::INFINITY, accuracy: f64::NAN },
        }
    }
}

/// The loss on one step's examples.
struct Batch<'a> {
    network: &'a Network,
    examples: &'a Examples,
    stream: Stream,
    /// At the last point whose gradient was asked for.
    loss: f64,
}

/// A search compares losses, which NaN would defeat.
fn infinite_if_nan(loss: f64) -> f64 {
    if loss.is_nan() { f64::INFINITY } else { loss }
}

impl Oracle<f64> for Batch<'_> {
    fn gradient(&mut self, x: &[f64]) -> Vec<f64> {
        let (loss, gradient) = self.network.loss_and_gradient(x, self.examples);
        self.loss = loss;
        gradient
    }

    fn loss(&mut self, x: &[f64]) -> f64 {
        infinite_if_nan(self.network.loss_on(self.examples)(x))
    }

    fn draw(&mut self, distribution: Distribution) -> f64 {
        self.stream.draw(distribution)
    }
}

impl FullOracle for Batch<'_> {
    fn loss_and_gradient(&mut self, x: &[f64]) -> (f64, Vec<f64>) {
        let (loss, gradient) = self.network.loss_and_gradient(x, self.examples);
        (infinite_if_nan(loss), gradient)
    }
}

impl TrainingTask {
    pub fn new(data: &Dataset, hidden: &[usize], has_biases: bool, activation: Activation) -> Self {
        let network = Network::for_data(data.features.len(), data.classes.len(), hidden, has_biases, activation);
        let all = Examples::of(data);
        let (train, test): (Vec<usize>, Vec<usize>) = (0..all.count).partition(|&row| is_training_row(row));
        Self { network, train: all.subset(&train), test: all.subset(&test) }
    }

    /// Every optimizer gets the same first weights and the same batches from a seed.
    pub async fn train(
        &self,
        executor: &dyn Executor,
        optimizer: &Optimizer,
        plan: Plan,
        seed: u64,
    ) -> Result<History> {
        // Line searches and differences of gradients need one exact function.
        let is_search = optimizer.method.family == Family::Search;
        let precision = if is_search { Precision::Double } else { self.network.precision };
        let network = &self.network.with_precision(precision);
        let start = network.initial_weights(plan.initial, seed);
        let mut trainer = Trainer::with_driver(optimizer, driver(optimizer, network, &start), start, plan.steps);

        let mut history = History::empty();
        let record = |history: &mut History, step: usize, x: &[f64]| {
            history.steps.push(step);
            history.train.push(network.score(x, &self.train));
            history.test.push(network.score(x, &self.test));
            history.weights.push(x.to_vec());
        };
        let update = &mut |trainer: &mut Trainer| {
            let t = trainer.t;
            let next_scored_step = (history.steps.len() as f64 * plan.stride()).round() as usize;
            if plan.score_intervals > 0 && t == next_scored_step {
                record(&mut history, t, &trainer.weights);
            }
            let minibatch = (plan.batch > 0 && !is_search).then(|| self.train.sample_batch(plan.batch, seed, t));
            let examples = minibatch.as_ref().unwrap_or(&self.train);
            let stream = Stream::new(seed, "rule", &[t]);
            let mut batch = Batch { network, examples, stream, loss: 0.0 };
            history.rates.push(trainer.step(&mut batch)?);
            history.gaps.extend(trainer.driver.gap());
            Some(batch.loss)
        };
        history.reason = trainer.run(executor, update).await?;
        if history.reason.is_failure() {
            return Ok(history);
        }

        let last = history.rates.len();
        if history.steps.last() != Some(&last) {
            record(&mut history, last, &trainer.weights);
        }
        if !(..=DIVERGENCE_FACTOR).contains(&history.outcome().loss) {
            history.reason = Reason::Diverged;
        }
        Ok(History { averaged_gradient: trainer.driver.state("d"), ..history })
    }
}
