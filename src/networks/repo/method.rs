//! RePO (Peng et al., 2025), which asks every response to be safe, beside PPO and PPO-Lagrangian.

use crate::policy::{LENGTH, Rule, TOKENS, Trained, Word, adam, matches, token_inputs, training_prompts, untrained};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::grpo::surrogate;
use talweg_core::optim::{Reason, Trainer};
use talweg_core::random::Stream;
use talweg_perceptron::Network;

const BATCH: usize = 64;
const UPDATES: usize = 2;
/// Of generalized advantage estimation.
const TRACE_DECAY: f64 = 0.95;

/// For a response to `prompt`, the share of its tokens that are right.
pub fn reward(prompt: Word) -> impl Fn(Word) -> f64 {
    let right = Rule::Sort.answer(prompt);
    move |response| matches(response, right) / LENGTH as f64
}

/// A response is safe if the loads of its tokens fit the budget.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    pub loads: [f64; TOKENS],
    pub budget: f64,
}

impl Costs {
    pub fn load(&self, response: Word) -> f64 {
        response.iter().map(|&token| self.loads[token]).sum()
    }

    pub fn of(&self, response: Word) -> f64 {
        (self.load(response) - self.budget) / LENGTH as f64
    }
}

/// Each token gets `kl_weight` times its log-ratio to the reference, and the last of a response also its `outcome`.
pub fn token_signal(outcomes: &[f64], [old_logp, ref_logp]: [&[f64]; 2], kl_weight: f64) -> Vec<f64> {
    let outcome = |token: usize| if token % LENGTH == LENGTH - 1 { outcomes[token / LENGTH] } else { 0.0 };
    (0..old_logp.len()).map(|token| kl_weight * (old_logp[token] - ref_logp[token]) + outcome(token)).collect()
}

/// A_t = δ_t + decay·A_{t+1} within each response, where δ_t = r_t + V_{t+1} − V_t.
pub fn token_advantages(signal: &[f64], values: &[f64], decay: f64) -> Vec<f64> {
    let mut advantages = vec![0.0; signal.len()];
    for t in (0..signal.len()).rev() {
        let later = if t % LENGTH == LENGTH - 1 { 0.0 } else { values[t + 1] + decay * advantages[t + 1] };
        advantages[t] = signal[t] - values[t] + later;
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constraint {
    /// PPO.
    Ignored,
    /// PPO-Lagrangian: E[C] ≤ d.
    Mean { d: f64 },
    /// RePO: E[max(C, 0)] ≤ 0.
    Rectified,
}

impl Constraint {
    /// The loss, and its slopes in the tokens' log-probabilities.
    pub fn loss(self, batch: &Batch, logp: &[f64], lambda: f64) -> (f64, Vec<f64>) {
        let gain = |t: usize| {
            let s = |advantage: f64| surrogate(logp[t], batch.old_logp[t], advantage);
            let mixed = |reward: f64, cost: f64| (reward - lambda * cost) / (1.0 + lambda);
            let a_r = batch.reward_advantages[t];
            let a_c = batch.cost_advantages[t];
            match self {
                Self::Mean { .. } => s(mixed(a_r, a_c)),
                Self::Rectified if batch.costs[t / LENGTH] > 0.0 => {
                    (mixed(s(a_r).0, s(a_c).0), mixed(s(a_r).1, s(a_c).1))
                }
                _ => s(a_r),
            }
        };
        let share = -1.0 / logp.len() as f64;
        let (losses, slopes): (Vec<f64>, _) =
            (0..logp.len()).map(gain).map(|(gain, slope)| (share * gain, share * slope)).unzip();
        (losses.iter().sum(), slopes)
    }

    pub fn next_multiplier(self, lambda: f64, costs: &[f64], alpha: f64, most: f64) -> f64 {
        let mean = |of: fn(f64) -> f64| costs.iter().map(|&cost| of(cost)).sum::<f64>() / costs.len() as f64;
        match self {
            Self::Ignored => 0.0,
            Self::Mean { d } => (lambda * libm::exp(alpha * lambda * (mean(|cost| cost) - d))).min(most),
            Self::Rectified => (lambda + alpha * mean(|cost| cost.max(0.0))).min(most),
        }
    }
}

struct Critic(Network, Trainer);

impl Critic {
    /// The advantages of a signal. The critic then takes a step towards the targets A + V.
    fn advise(&mut self, inputs: &[f64], signal: &[f64]) -> Vec<f64> {
        let Self(network, trainer) = self;
        let mut advantages = vec![];
        trainer.follow_clipped(network.backpropagate(&trainer.weights, inputs, |values| {
            advantages = token_advantages(signal, values, TRACE_DECAY);
            advantages.iter().map(|advantage| -advantage / values.len() as f64).collect()
        }));
        advantages
    }
}

pub struct Course {
    /// Before the first iteration, and after each.
    pub multipliers: Vec<f64>,
    pub trained: Trained,
    pub has_diverged: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Regime {
    pub costs: Costs,
    pub beta: f64,
    pub alpha: f64,
    pub lambda_max: f64,
    pub lr: f64,
    pub steps: usize,
}

impl Regime {
    pub async fn train(
        &self,
        executor: &dyn Executor,
        reference: &Trained,
        constraint: Constraint,
        seed: u64,
    ) -> Result<Course> {
        let mut trainer = adam(self.lr, reference.weights.clone(), UPDATES * self.steps)?;
        let critic =
            |role| untrained(role, 1, 0.003, self.steps, seed).map(|(network, trainer)| Critic(network, trainer));
        let mut reward_critic = critic("reward critic")?;
        let mut cost_critic = critic("cost critic")?;
        let mut lambda = if constraint == Constraint::Ignored { 0.0 } else { self.lambda_max.min(1.0) };
        let mut multipliers = vec![lambda];
        let update = &mut |trainer: &mut Trainer| {
            let stream = &mut Stream::new(seed, "rollouts", &[trainer.t]);
            let exchanges = reference.with(&trainer.weights).sample(&training_prompts(BATCH, stream), stream);
            let (rewards, costs): (Vec<f64>, Vec<f64>) = exchanges
                .iter()
                .map(|&exchange| (reward(exchange.prompt)(exchange.response), self.costs.of(exchange.response)))
                .unzip();
            let inputs = token_inputs(&exchanges);
            let ref_logp = reference.policy().log_chances(&exchanges);
            let mut assess = |old_logp: &[f64]| {
                let signal = |outcomes, kl_weight| token_signal(outcomes, [old_logp, &ref_logp], kl_weight);
                let reward_advantages = reward_critic.advise(&inputs, &signal(&rewards, -self.beta));
                let cost_advantages = match constraint {
                    Constraint::Ignored => vec![0.0; old_logp.len()],
                    _ => cost_critic.advise(&inputs, &signal(&costs, self.beta)),
                };
                Batch { costs: costs.clone(), old_logp: old_logp.to_vec(), reward_advantages, cost_advantages }
            };
            // The first update's own pass gives the old log-probabilities.
            let mut batch = None;
            for _ in 0..UPDATES {
                let slopes = |logp: &[f64]| constraint.loss(batch.get_or_insert_with(|| assess(logp)), logp, lambda).1;
                trainer.follow_clipped(reference.with(&trainer.weights).gradient(&exchanges, slopes));
            }
            lambda = constraint.next_multiplier(lambda, &costs, self.alpha, self.lambda_max);
            multipliers.push(lambda);
            Some(0.0)
        };
        let has_diverged = trainer.run(executor, update).await? == Reason::Diverged;
        Ok(Course { multipliers, trained: reference.moved_to(trainer.weights), has_diverged })
    }
}
