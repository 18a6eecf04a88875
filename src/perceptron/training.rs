//! Training a network on examples, and scoring it as it goes.

use crate::{Examples, Initial, Network, Run, Score, TrainingShare};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::input::Dataset;
use talweg_core::optim::{DIVERGENCE_FACTOR, Optimizer, Reason};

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
    /// Whether an adaptive optimizer's preconditioner is kept with each score.
    pub keeps_preconditioners: bool,
}

impl Plan {
    /// It scores only the last weights.
    pub fn new(steps: usize, batch: usize, initial: Initial) -> Self {
        Self { steps, batch, initial, score_intervals: 0, keeps_preconditioners: false }
    }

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
    /// If the plan asks for them and the optimizer has them, likewise. Before the first step it is not a number.
    pub preconditioners: Vec<Vec<f64>>,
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
            preconditioners: vec![],
            rates: vec![],
            gaps: vec![],
            averaged_gradient: vec![],
            reason: Reason::Budget,
        }
    }

    /// The last weights, unless the run diverged.
    pub fn trained_weights(&self) -> Option<&[f64]> {
        self.weights.last().filter(|_| !self.reason.is_failure()).map(Vec::as_slice)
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

impl TrainingTask {
    pub fn new(data: &Dataset, network: Network, share: TrainingShare) -> Self {
        let all = Examples::of(data);
        let (train, test): (Vec<usize>, Vec<usize>) = (0..all.count).partition(|&row| share.includes(row));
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
        let mut run = Run::new(&self.network, &self.train, optimizer, plan, seed, &|_, value| value);
        let [mut train, mut test] = [&self.train, &self.test].map(|examples| run.network.on(examples));
        let mut record = |history: &mut History, run: &Run| {
            let weights = &run.trainer.weights;
            history.steps.push(run.trainer.t);
            history.train.push(train.score(weights));
            history.test.push(test.score(weights));
            history.weights.push(weights.clone());
            if plan.keeps_preconditioners {
                history.preconditioners.extend(run.preconditioner());
            }
        };

        let mut history = History::empty();
        while run.stop.is_none() {
            executor.checkpoint().await?;
            let next_scored_step = (history.steps.len() as f64 * plan.stride()).round() as usize;
            if plan.score_intervals > 0 && run.trainer.t == next_scored_step {
                record(&mut history, &run);
            }
            if let Some(step) = run.step() {
                history.rates.push(step.rate);
                history.gaps.extend(run.trainer.driver.gap());
            }
        }
        history.reason = run.stop.unwrap_or(Reason::Budget);
        if history.reason.is_failure() {
            return Ok(history);
        }

        if history.steps.last() != Some(&run.trainer.t) {
            record(&mut history, &run);
        }
        if !(..=DIVERGENCE_FACTOR).contains(&history.outcome().loss) {
            history.reason = Reason::Diverged;
        }
        Ok(History { averaged_gradient: run.trainer.driver.state("d"), ..history })
    }
}
