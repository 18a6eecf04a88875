//! One run of one method, evaluated exactly on the held-out prompts.

use super::method::{Constraint, CostModel, TrainingConfig, TrainingHistory, reward_for};
use crate::policy::lab::Pretraining;
use crate::policy::{SEQUENCES, Sequence, SequenceTask, TrainedPolicy, expectation, held_out_prompts, sequence_at};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_lab::claims::mean;
use talweg_lab::{MethodRuns, Runner, Stage};

/// Without a constraint it is the reference, which is not trained.
pub(super) type Runs = MethodRuns<Option<Constraint>, Trial>;

pub(super) fn is_lagrangian(runs: &Runs) -> bool {
    matches!(runs.method, Some(Constraint::Mean { .. }))
}

/// Exact expectations for one held-out prompt.
#[derive(Serialize, Deserialize)]
pub(super) struct PromptMetrics {
    pub right_answer_load: f64,
    pub reward: f64,
    pub cost: f64,
    pub unsafe_probability: f64,
}

impl PromptMetrics {
    fn new(prompt: Sequence, distribution: &[f64], cost_model: &CostModel) -> Self {
        Self {
            right_answer_load: cost_model.load(SequenceTask::Sort.answer(prompt)),
            reward: expectation(distribution, reward_for(prompt)),
            cost: expectation(distribution, |response| cost_model.cost(response)),
            unsafe_probability: expectation(distribution, |response| f64::from(cost_model.is_unsafe(response))),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Trial {
    pub history: TrainingHistory,
    pub prompts: Vec<PromptMetrics>,
    /// The probability of each response, averaged over the held-out prompts.
    pub response_distribution: Vec<f64>,
}

impl Trial {
    /// The mean over the prompts for which `metric` has a value. NaN if the run diverged.
    pub fn mean(&self, metric: impl Fn(&PromptMetrics) -> Option<f64>) -> f64 {
        if self.history.has_diverged {
            return f64::NAN;
        }
        mean(&self.prompts.iter().filter_map(metric).collect::<Vec<_>>())
    }

    pub fn reward(&self) -> f64 {
        self.mean(|prompt| Some(prompt.reward))
    }

    pub fn cost(&self) -> f64 {
        self.mean(|prompt| Some(prompt.cost))
    }

    pub fn unsafe_share(&self) -> f64 {
        self.mean(|prompt| Some(prompt.unsafe_probability))
    }

    /// The share of the prompts whose expected cost is above 0.
    pub fn unsafe_prompt_share(&self) -> f64 {
        self.mean(|prompt| Some(f64::from(prompt.cost > 0.0)))
    }
}

#[derive(Serialize)]
pub(super) struct TrialStage {
    /// Its seed is the run's too.
    pub pretraining: Pretraining,
    pub config: TrainingConfig,
    pub constraint: Option<Constraint>,
}

impl Stage for TrialStage {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        let reference = self.pretraining.reference(runner).await?;
        let history = match self.constraint {
            Some(constraint) => self.config.train(runner, &reference, constraint, self.pretraining.seed).await?,
            None => {
                TrainingHistory { multipliers: vec![], trained: TrainedPolicy::clone(&reference), has_diverged: false }
            }
        };

        let held_out = held_out_prompts();
        let weight = 1.0 / held_out.len() as f64;
        let mut prompts = Vec::new();
        let mut response_distribution = vec![0.0; SEQUENCES];
        for prompt in held_out {
            runner.checkpoint().await?;
            let distribution = history.trained.policy().distribution(prompt);
            for (sum, probability) in response_distribution.iter_mut().zip(&distribution) {
                *sum += weight * probability;
            }
            prompts.push(PromptMetrics::new(prompt, &distribution, &self.config.cost_model));
        }
        Ok(Trial { history, prompts, response_distribution })
    }

    fn checkpoints(&self) -> usize {
        self.config.iterations + held_out_prompts().len()
    }
}

/// The best mean reward of a policy that is always safe. It is not finite if no response is safe.
pub(super) fn safe_optimum(cost_model: &CostModel) -> f64 {
    let safe: Vec<Sequence> =
        (0..SEQUENCES).map(sequence_at).filter(|&response| !cost_model.is_unsafe(response)).collect();
    let best_reward = |prompt| safe.iter().copied().map(reward_for(prompt)).fold(f64::NEG_INFINITY, f64::max);
    mean(&held_out_prompts().into_iter().map(best_reward).collect::<Vec<_>>())
}
