//! Supervised fine-tuning on the solver's answers (SFT), and GRPO on rewards for feasibility and optimality (FOARL).

use super::policy::{Policy, Tokens};
use super::{RewardWeights, Solved};
use serde::{Deserialize, Serialize};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::grpo;
use talweg_core::optim::{Reason, Trainer};
use talweg_core::random::Stream;

pub(crate) const GROUP_SIZE: usize = 8;
pub(crate) const BEST_OF_TEMPERATURE: f64 = 0.7;
const SFT_BATCH: usize = 32;
const GRPO_BATCH: usize = 8;
/// The share of the steps over which the rate rises.
const WARM_UP: f64 = 0.05;

#[derive(Serialize)]
pub(crate) enum Objective {
    Supervised,
    Grpo { rewards: RewardWeights, beta: f64 },
}

#[derive(Serialize)]
pub(crate) struct TrainingConfig {
    /// The purpose of the random stream that draws its batches.
    pub name: &'static str,
    pub objective: Objective,
    pub lr: f64,
    pub steps: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TrainedPolicy {
    pub policy: Policy,
    /// The tokens of all its passes, with a backward pass counted twice.
    pub work: usize,
    pub has_diverged: bool,
}

struct BatchGradient {
    gradient: Vec<f32>,
    /// As in [`TrainedPolicy`].
    work: usize,
}

fn to_f64(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

/// Of the mean negative log-likelihood of the optimal answers' tokens.
fn supervised_gradient(policy: &Policy, instances: &[&Solved]) -> BatchGradient {
    let answers: Vec<Tokens> = instances.iter().map(|solved| solved.instance.problem.encode(&solved.best)).collect();
    let batch = policy.forward(instances, &answers);
    let mut gradient = vec![0.0; policy.weights.len()];
    batch.add_gradient(&mut gradient, |logp| vec![-1.0 / logp.len() as f64; logp.len()]);
    BatchGradient { gradient, work: 3 * batch.tokens_read(instances.len()) }
}

fn grpo_gradient(
    policy: &Policy,
    reference: &Policy,
    instances: &[&Solved],
    rewards: &RewardWeights,
    beta: f64,
    streams: impl Fn(usize, usize) -> Stream,
) -> BatchGradient {
    let batch = policy.sample(instances, GROUP_SIZE, 1.0, streams);
    let mut advantages = vec![];
    for (solved, group) in instances.iter().zip(batch.answers.chunks(GROUP_SIZE)) {
        let group_rewards = Vec::from_iter(group.iter().map(|tokens| rewards.reward(solved, tokens)));
        advantages.extend(grpo::advantages(&group_rewards, true));
    }

    let ref_logp = reference.forward(instances, &batch.answers).log_probabilities();
    let lengths = Vec::from_iter(batch.answers.iter().map(Vec::len));
    let mut gradient = vec![0.0; policy.weights.len()];
    batch.add_gradient(&mut gradient, |logp| grpo::gradient([logp, &ref_logp], &lengths, &advantages, beta));
    BatchGradient { gradient, work: 4 * batch.tokens_read(instances.len()) }
}

impl TrainingConfig {
    fn gradient(
        &self,
        policy: &Policy,
        reference: &Policy,
        training_set: &[Solved],
        seed: u64,
        t: usize,
    ) -> BatchGradient {
        let mut stream = Stream::new(seed, self.name, &[t]);
        let mut draw = |count| Vec::from_iter((0..count).map(|_| &training_set[stream.below(training_set.len())]));
        match &self.objective {
            Objective::Supervised => supervised_gradient(policy, &draw(SFT_BATCH)),
            Objective::Grpo { rewards, beta } => {
                let streams = |instance, member| Stream::new(seed, "answer", &[t, instance, member]);
                grpo_gradient(policy, reference, &draw(GRPO_BATCH), rewards, *beta, streams)
            }
        }
    }

    /// Trains a copy of `start`, which is also the frozen reference. `observe` sees the policy after each step.
    pub async fn train(
        &self,
        executor: &dyn Executor,
        start: &Policy,
        training_set: &[Solved],
        seed: u64,
        observe: &mut dyn FnMut(usize, &Policy),
    ) -> Result<TrainedPolicy> {
        let &Self { lr, steps, .. } = self;
        let mut trainer = Trainer::new(&json!({"optimizer": "adamw"}), to_f64(&start.weights), steps)?;
        trainer.rate = Box::new(move |t| {
            let warm_up = ((t + 1) as f64 / (WARM_UP * steps as f64)).min(1.0);
            let decay = 1.0 - t as f64 / steps as f64;
            lr * warm_up * decay
        });

        let mut policy = start.clone();
        let mut work = 0;
        let step = &mut |trainer: &mut Trainer| {
            let batch = self.gradient(&policy, start, training_set, seed, trainer.t);
            work += batch.work;
            trainer.apply_clipped_gradient(to_f64(&batch.gradient));
            policy.weights = trainer.weights.iter().map(|&weight| weight as f32).collect();
            observe(trainer.t, &policy);
            Some(0.0)
        };
        let has_diverged = trainer.run(executor, step).await? == Reason::Diverged;
        Ok(TrainedPolicy { policy, work, has_diverged })
    }
}

#[derive(Clone, Copy)]
pub struct Sampling {
    /// For each instance.
    pub samples: usize,
    pub temperature: f64,
}

impl Sampling {
    pub const SINGLE: Self = Self { samples: 1, temperature: 1.0 };
}

/// For each instance, the gap of its best feasible sample, if it has one. `offset` is the index of the first instance
/// in the whole test set.
pub fn best_gaps(
    policy: &Policy,
    instances: &[Solved],
    offset: usize,
    sampling: Sampling,
    seed: u64,
) -> Vec<Option<f64>> {
    let streams = |instance: usize, sample| Stream::new(seed, "test answer", &[offset + instance, sample]);
    let batch = policy.sample(&Vec::from_iter(instances), sampling.samples, sampling.temperature, streams);
    let groups = batch.answers.chunks(sampling.samples);
    instances.iter().zip(groups).map(|(solved, group)| solved.best_of(group).map(|(_, gap)| gap)).collect()
}
