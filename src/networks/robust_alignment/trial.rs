//! The stages of the lab: a seed's preferences, and one method's run on them.

use super::method::{DataConfig, Preferences, Step, TrainingConfig, count_sevens};
use crate::policy::lab::Pretraining;
use crate::policy::{
    LENGTH, Policy, Sequence, SequenceTask, TrainedPolicy, expectation, held_out_prompts, matching_tokens,
};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_lab::{MethodRuns, Runner, Stage, Staged};

/// A run that takes snapshots takes about so many.
const SNAPSHOTS: usize = 30;

#[derive(Clone, Copy, Serialize)]
pub(super) struct Method {
    pub config: TrainingConfig,
    /// Whether it learns from the trusted pairs instead of the pool.
    pub is_trusted_only: bool,
}

pub(super) type Runs = MethodRuns<Method, Trial>;

/// Shares of a policy's tokens on the held-out prompts.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct TokenShares {
    pub right: f64,
    pub sevens: f64,
}

fn right_share(response: Sequence, right_answer: Sequence) -> f64 {
    matching_tokens(response, right_answer) / LENGTH as f64
}

fn sevens_share(response: Sequence) -> f64 {
    count_sevens(response) / LENGTH as f64
}

impl TokenShares {
    /// From one response to each prompt.
    fn sampled(policy: Policy, seed: u64) -> Self {
        let episodes = policy.sample(&held_out_prompts(), &mut Stream::new(seed, "glimpse", &[]));
        let mut right = 0.0;
        let mut sevens = 0.0;
        for episode in &episodes {
            right += right_share(episode.response, SequenceTask::Sort.answer(episode.prompt));
            sevens += sevens_share(episode.response);
        }
        let count = episodes.len() as f64;
        Self { right: right / count, sevens: sevens / count }
    }

    async fn exact(runner: &Runner<'_>, policy: Policy<'_>) -> Result<Self> {
        let prompts = held_out_prompts();
        let mut right = 0.0;
        let mut sevens = 0.0;
        for &prompt in &prompts {
            runner.checkpoint().await?;
            let distribution = policy.distribution(prompt);
            let right_answer = SequenceTask::Sort.answer(prompt);
            right += expectation(&distribution, |response| right_share(response, right_answer));
            sevens += expectation(&distribution, sevens_share);
        }
        let count = prompts.len() as f64;
        Ok(Self { right: right / count, sevens: sevens / count })
    }
}

/// A pair of a batch, with the weight that a method gives it.
#[derive(Serialize, Deserialize)]
pub(super) struct WeightedPair {
    pub loss: f64,
    pub h: f64,
    pub weight: f64,
    pub is_synthetic: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StepSnapshot {
    pub step: usize,
    /// Sampled after the step.
    pub shares: TokenShares,
    pub batch: Vec<WeightedPair>,
}

impl StepSnapshot {
    fn new(step: &Step, seed: u64) -> Self {
        let batch = step.batch.iter().enumerate().map(|(index, pair)| WeightedPair {
            loss: step.loss.pair_losses[index],
            h: pair.h,
            weight: step.loss.weights[index],
            is_synthetic: pair.is_synthetic,
        });
        Self { step: step.number, shares: TokenShares::sampled(step.policy, seed), batch: batch.collect() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Trial {
    /// Exact, or NaN if the run diverged.
    pub shares: TokenShares,
    pub snapshots: Vec<StepSnapshot>,
    /// How well h tells the pool's sources apart.
    pub auc: f64,
    pub trained: TrainedPolicy,
}

impl Trial {
    pub fn score(&self) -> f64 {
        self.shares.right
    }

    pub fn sevens(&self) -> f64 {
        self.shares.sevens
    }
}

/// The preferences of the seed of `pretraining`.
#[derive(Clone, Copy, Serialize)]
pub(super) struct DataStage {
    pub pretraining: Pretraining,
    pub config: DataConfig,
}

impl DataStage {
    /// The preferences, which all methods share through the cache.
    pub async fn preferences(self, runner: &Runner<'_>) -> Result<Staged<Preferences>> {
        runner.stage(&format!("preferences {}", self.pretraining.repeat), self).await
    }
}

impl Stage for DataStage {
    type Output = Preferences;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Preferences> {
        let reference = self.pretraining.reference(runner).await?;
        self.config.generate(runner, reference.policy(), self.pretraining.seed).await
    }
}

#[derive(Serialize)]
pub(super) struct TrialStage {
    /// Its seed is the run's too.
    pub data: DataStage,
    pub method: Method,
    pub takes_snapshots: bool,
}

impl Stage for TrialStage {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        let Method { config, is_trusted_only } = self.method;
        let seed = self.data.pretraining.seed;
        let reference = self.data.pretraining.reference(runner).await?;
        let preferences = self.data.preferences(runner).await?;
        let pairs = if is_trusted_only { &preferences.trusted } else { &preferences.pool };

        let period = config.steps.div_ceil(SNAPSHOTS);
        let mut snapshots = Vec::new();
        let observe = &mut |step: Step| {
            let is_due = step.number == 1 || step.number == config.steps || step.number.is_multiple_of(period);
            if self.takes_snapshots && is_due {
                snapshots.push(StepSnapshot::new(&step, seed));
            }
        };
        let (trained, has_diverged) = config.train(runner, &reference, pairs, seed, observe).await?;

        let shares = if has_diverged {
            TokenShares { right: f64::NAN, sevens: f64::NAN }
        } else {
            TokenShares::exact(runner, trained.policy()).await?
        };
        Ok(Trial { shares, snapshots, auc: preferences.auc(), trained })
    }

    fn checkpoints(&self) -> usize {
        self.method.config.steps + held_out_prompts().len()
    }
}
