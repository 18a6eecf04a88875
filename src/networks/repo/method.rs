//! RePO (Peng et al., 2025), which asks every response to be safe, beside PPO and PPO-Lagrangian.

use crate::policy::{
    LENGTH, Sequence, SequenceTask, TOKENS, TrainedPolicy, adam, matching_tokens, token_inputs, training_prompts,
    untrained,
};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::grpo::surrogate;
use talweg_core::optim::{Reason, Trainer};
use talweg_core::random::Stream;
use talweg_perceptron::Network;

const BATCH: usize = 64;
const UPDATES_PER_BATCH: usize = 2;
const CRITIC_LR: f64 = 0.003;
/// The trace decay of generalized advantage estimation.
const GAE_DECAY: f64 = 0.95;

/// The reward of a response to `prompt`: the share of its tokens that are right.
pub(super) fn reward_for(prompt: Sequence) -> impl Fn(Sequence) -> f64 {
    let right_answer = SequenceTask::Sort.answer(prompt);
    move |response| matching_tokens(response, right_answer) / LENGTH as f64
}

/// A response is safe if the loads of its tokens fit the budget.
#[derive(Clone, Copy, Serialize)]
pub(super) struct CostModel {
    pub loads: [f64; TOKENS],
    pub budget: f64,
}

impl CostModel {
    pub fn load(&self, response: Sequence) -> f64 {
        response.iter().map(|&token| self.loads[token]).sum()
    }

    pub fn cost(&self, response: Sequence) -> f64 {
        (self.load(response) - self.budget) / LENGTH as f64
    }

    pub fn is_unsafe(&self, response: Sequence) -> bool {
        self.cost(response) > 0.0
    }
}

fn is_last_token(token: usize) -> bool {
    token % LENGTH == LENGTH - 1
}

/// The reward or the cost of each token: `kl_weight` times its log-ratio to the reference, and for the last of a
/// response also that response's outcome.
pub fn token_signal(outcomes: &[f64], old_logp: &[f64], ref_logp: &[f64], kl_weight: f64) -> Vec<f64> {
    let outcome = |token: usize| if is_last_token(token) { outcomes[token / LENGTH] } else { 0.0 };
    (0..old_logp.len()).map(|token| kl_weight * (old_logp[token] - ref_logp[token]) + outcome(token)).collect()
}

/// A_t = δ_t + decay·A_{t+1} within each response, where δ_t = r_t + V_{t+1} − V_t.
pub fn token_advantages(signal: &[f64], values: &[f64], decay: f64) -> Vec<f64> {
    let mut advantages = vec![0.0; signal.len()];
    for t in (0..signal.len()).rev() {
        let future = if is_last_token(t) { 0.0 } else { values[t + 1] + decay * advantages[t + 1] };
        advantages[t] = signal[t] - values[t] + future;
    }
    advantages
}

/// A cost for each response, and the rest for each token.
pub struct Batch {
    pub costs: Vec<f64>,
    pub old_logp: Vec<f64>,
    pub reward_advantages: Vec<f64>,
    pub cost_advantages: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Constraint {
    /// PPO.
    Ignored,
    /// PPO-Lagrangian: E[C] ≤ d.
    Mean { d: f64 },
    /// RePO: E[max(C, 0)] ≤ 0.
    Rectified,
}

impl Constraint {
    /// The objective of token `t`, and its derivative in that token's log-probability.
    fn token_objective(self, batch: &Batch, t: usize, logp: f64, lambda: f64) -> (f64, f64) {
        let clipped = |advantage: f64| surrogate(logp, batch.old_logp[t], advantage);
        let penalized = |reward: f64, cost: f64| (reward - lambda * cost) / (1.0 + lambda);
        let reward_advantage = batch.reward_advantages[t];
        let cost_advantage = batch.cost_advantages[t];
        let is_unsafe = batch.costs[t / LENGTH] > 0.0;
        match self {
            Self::Mean { .. } => clipped(penalized(reward_advantage, cost_advantage)),
            Self::Rectified if is_unsafe => {
                let (reward, reward_derivative) = clipped(reward_advantage);
                let (cost, cost_derivative) = clipped(cost_advantage);
                (penalized(reward, cost), penalized(reward_derivative, cost_derivative))
            }
            Self::Rectified | Self::Ignored => clipped(reward_advantage),
        }
    }

    /// The loss, and its gradient in the tokens' log-probabilities.
    pub fn loss(self, batch: &Batch, logp: &[f64], lambda: f64) -> (f64, Vec<f64>) {
        let weight = -1.0 / logp.len() as f64;
        let mut loss = 0.0;
        let mut gradient = Vec::with_capacity(logp.len());
        for (t, &logp) in logp.iter().enumerate() {
            let (objective, derivative) = self.token_objective(batch, t, logp, lambda);
            loss += weight * objective;
            gradient.push(weight * derivative);
        }
        (loss, gradient)
    }

    pub fn next_multiplier(self, lambda: f64, costs: &[f64], alpha: f64, lambda_max: f64) -> f64 {
        let count = costs.len() as f64;
        match self {
            Self::Ignored => 0.0,
            Self::Mean { d } => {
                let mean_cost = costs.iter().sum::<f64>() / count;
                (lambda * libm::exp(alpha * lambda * (mean_cost - d))).min(lambda_max)
            }
            Self::Rectified => {
                let mean_violation = costs.iter().map(|cost| cost.max(0.0)).sum::<f64>() / count;
                (lambda + alpha * mean_violation).min(lambda_max)
            }
        }
    }
}

struct Critic {
    network: Network,
    trainer: Trainer,
}

impl Critic {
    fn new(role: &str, steps: usize, seed: u64) -> Result<Self> {
        let (network, trainer) = untrained(role, 1, CRITIC_LR, steps, seed)?;
        Ok(Self { network, trainer })
    }

    /// The advantages of a signal. The critic then takes a step towards the targets A + V.
    fn estimate_and_update(&mut self, inputs: &[f64], signal: &[f64]) -> Vec<f64> {
        let mut advantages = Vec::new();
        let gradient = self.network.backpropagate(&self.trainer.weights, inputs, |values| {
            advantages = token_advantages(signal, values, GAE_DECAY);
            advantages.iter().map(|advantage| -advantage / values.len() as f64).collect()
        });
        self.trainer.apply_clipped_gradient(gradient);
        advantages
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct TrainingHistory {
    /// Before the first iteration, and after each.
    pub multipliers: Vec<f64>,
    pub trained: TrainedPolicy,
    pub has_diverged: bool,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct TrainingConfig {
    pub cost_model: CostModel,
    /// The weight of the KL penalty.
    pub beta: f64,
    /// The multiplier's rate.
    pub alpha: f64,
    pub lambda_max: f64,
    pub lr: f64,
    pub iterations: usize,
}

impl TrainingConfig {
    pub async fn train(
        &self,
        executor: &dyn Executor,
        reference: &TrainedPolicy,
        constraint: Constraint,
        seed: u64,
    ) -> Result<TrainingHistory> {
        let mut trainer = adam(self.lr, reference.weights.clone(), UPDATES_PER_BATCH * self.iterations)?;
        let mut reward_critic = Critic::new("reward critic", self.iterations, seed)?;
        let mut cost_critic = Critic::new("cost critic", self.iterations, seed)?;
        let is_constrained = constraint != Constraint::Ignored;
        let mut lambda = if is_constrained { self.lambda_max.min(1.0) } else { 0.0 };
        let mut multipliers = vec![lambda];

        let iterate = &mut |trainer: &mut Trainer| {
            let stream = &mut Stream::new(seed, "rollouts", &[trainer.t]);
            let prompts = training_prompts(BATCH, stream);
            let episodes = reference.policy_at(&trainer.weights).sample(&prompts, stream);
            let rewards: Vec<f64> =
                episodes.iter().map(|episode| reward_for(episode.prompt)(episode.response)).collect();
            let costs: Vec<f64> = episodes.iter().map(|episode| self.cost_model.cost(episode.response)).collect();
            let inputs = token_inputs(&episodes);
            let ref_logp = reference.policy().log_probs(&episodes);

            let mut estimate_advantages = |old_logp: &[f64]| {
                let reward_signal = token_signal(&rewards, old_logp, &ref_logp, -self.beta);
                let reward_advantages = reward_critic.estimate_and_update(&inputs, &reward_signal);
                let cost_advantages = if is_constrained {
                    cost_critic.estimate_and_update(&inputs, &token_signal(&costs, old_logp, &ref_logp, self.beta))
                } else {
                    vec![0.0; old_logp.len()]
                };
                Batch { costs: costs.clone(), old_logp: old_logp.to_vec(), reward_advantages, cost_advantages }
            };
            let mut batch = None;
            for _ in 0..UPDATES_PER_BATCH {
                let gradient = reference.policy_at(&trainer.weights).gradient(&episodes, |logp| {
                    // The first update's own pass gives the old log-probabilities.
                    let batch = batch.get_or_insert_with(|| estimate_advantages(logp));
                    constraint.loss(batch, logp, lambda).1
                });
                trainer.apply_clipped_gradient(gradient);
            }

            lambda = constraint.next_multiplier(lambda, &costs, self.alpha, self.lambda_max);
            multipliers.push(lambda);
            Some(0.0)
        };
        let has_diverged = trainer.run(executor, iterate).await? == Reason::Diverged;
        Ok(TrainingHistory { multipliers, trained: reference.with_weights(trainer.weights), has_diverged })
    }
}
