//! ReDit (Wei et al., 2025): GRPO on rewards with a little noise.

use crate::policy::{Episode, LENGTH, Sequence, SequenceTask, TrainedPolicy, adam, training_prompts};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::grpo;
use talweg_core::optim::{Reason, Trainer};
use talweg_core::random::{Distribution, Stream};

const PROMPTS_PER_STEP: usize = 8;
/// The accuracy is measured up to so many times during a run.
const EVALUATIONS: usize = 50;

/// Noise of the variance a²/3. With a = 0 it is plain GRPO.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Dither {
    pub a: f64,
    pub distribution: Distribution,
}

impl Dither {
    pub fn apply(self, rewards: &[f64], stream: &mut Stream) -> Vec<f64> {
        let mut noise = || match self.distribution {
            Distribution::Uniform => self.a * (2.0 * stream.uniform() - 1.0),
            Distribution::Normal => self.a / 3_f64.sqrt() * stream.normal(),
        };
        rewards.iter().map(|reward| reward + noise()).collect()
    }
}

/// The responses to one prompt.
#[derive(Serialize, Deserialize)]
pub(super) struct Group {
    pub prompt: Sequence,
    pub responses: Vec<Sequence>,
    pub rewards: Vec<f64>,
    pub dithered_rewards: Vec<f64>,
    pub advantages: Vec<f64>,
}

impl Group {
    /// Whether its rewards are all equal before the noise.
    fn is_flat(&self) -> bool {
        self.rewards.iter().all(|&reward| reward == self.rewards[0])
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StepDiagnostics {
    /// Before clipping.
    pub gradient_norm: f64,
    /// The share of the groups that were flat.
    pub flat_share: f64,
    pub first_group: Group,
}

/// The held-out accuracy after a step.
#[derive(Serialize, Deserialize)]
pub(super) struct Evaluation {
    pub step: usize,
    pub accuracy: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TrainingHistory {
    pub steps: Vec<StepDiagnostics>,
    pub evaluations: Vec<Evaluation>,
    pub trained: TrainedPolicy,
    pub has_diverged: bool,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct TrainingConfig {
    pub task: SequenceTask,
    pub group_size: usize,
    /// The weight of the KL penalty.
    pub beta: f64,
    /// Whether advantages are divided by their group's standard deviation.
    pub divides_by_deviation: bool,
    pub lr: f64,
    pub steps: usize,
}

impl TrainingConfig {
    fn score_group(&self, episodes: &[Episode], dither: Dither, noise: &mut Stream) -> Group {
        let prompt = episodes[0].prompt;
        let right_answer = self.task.answer(prompt);
        let responses: Vec<Sequence> = episodes.iter().map(|episode| episode.response).collect();
        let rewards: Vec<f64> = responses.iter().map(|&response| f64::from(response == right_answer)).collect();
        let dithered_rewards = dither.apply(&rewards, noise);
        let advantages = grpo::advantages(&dithered_rewards, self.divides_by_deviation);
        Group { prompt, responses, rewards, dithered_rewards, advantages }
    }

    fn step(&self, trainer: &mut Trainer, reference: &TrainedPolicy, dither: Dither, seed: u64) -> StepDiagnostics {
        let policy = reference.policy_at(&trainer.weights);
        let stream = &mut Stream::new(seed, "groups", &[trainer.t]);
        let prompts = training_prompts(PROMPTS_PER_STEP, stream);
        let prompts: Vec<Sequence> = prompts.into_iter().flat_map(|prompt| vec![prompt; self.group_size]).collect();
        let batch = policy.sample(&prompts, stream);

        let noise = &mut Stream::new(seed, "dither", &[trainer.t]);
        let mut groups: Vec<Group> =
            batch.chunks(self.group_size).map(|episodes| self.score_group(episodes, dither, noise)).collect();
        let advantages: Vec<f64> = groups.iter().flat_map(|group| &group.advantages).copied().collect();

        let ref_logp = reference.policy().log_probs(&batch);
        let lengths = vec![LENGTH; batch.len()];
        let gradient =
            policy.gradient(&batch, |logp| grpo::gradient([logp, &ref_logp], &lengths, &advantages, self.beta));
        let gradient_norm = trainer.apply_clipped_gradient(gradient);

        let flat_share = groups.iter().filter(|group| group.is_flat()).count() as f64 / groups.len() as f64;
        StepDiagnostics { gradient_norm, flat_share, first_group: groups.swap_remove(0) }
    }

    pub async fn train(
        &self,
        executor: &dyn Executor,
        reference: &TrainedPolicy,
        dither: Dither,
        seed: u64,
    ) -> Result<TrainingHistory> {
        let evaluate = |trainer: &Trainer| Evaluation {
            step: trainer.t,
            accuracy: reference.policy_at(&trainer.weights).accuracy(self.task),
        };
        let mut trainer = adam(self.lr, reference.weights.clone(), self.steps)?;
        let mut steps = Vec::new();
        let mut evaluations = vec![evaluate(&trainer)];
        let update = &mut |trainer: &mut Trainer| {
            steps.push(self.step(trainer, reference, dither, seed));
            if trainer.t.is_multiple_of(self.steps.div_ceil(EVALUATIONS)) || trainer.t == self.steps {
                evaluations.push(evaluate(trainer));
            }
            Some(0.0)
        };
        let has_diverged = trainer.run(executor, update).await? == Reason::Diverged;
        Ok(TrainingHistory { steps, evaluations, trained: reference.with_weights(trainer.weights), has_diverged })
    }
}
