//! ReDit (Wei et al., 2025): GRPO on rewards with a little noise.

use crate::policy::{Exchange, LENGTH, Rule, Trained, Word, adam, training_prompts};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::grpo;
use talweg_core::optim::{Reason, Trainer};
use talweg_core::random::{Distribution, Stream};

/// Noise of the variance a²/3. With a = 0 it is plain GRPO.
#[derive(Clone, Copy, Debug)]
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
#[derive(Clone, Debug)]
pub struct Group {
    pub prompt: Word,
    pub responses: Vec<Word>,
    pub rewards: Vec<f64>,
    pub dithered: Vec<f64>,
    pub advantages: Vec<f64>,
}

pub struct Step {
    pub gradient_norm: f64,
    /// The share of the groups whose rewards were all equal.
    pub flat: f64,
    pub first_group: Group,
}

pub struct Course {
    pub steps: Vec<Step>,
    /// The step, and the held-out accuracy after it.
    pub accuracies: Vec<[f64; 2]>,
    pub trained: Trained,
    pub has_diverged: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Practice {
    pub rule: Rule,
    pub prompts: usize,
    pub group: usize,
    pub beta: f64,
    /// Whether advantages are divided by their group's deviation.
    pub divides: bool,
    pub lr: f64,
    pub steps: usize,
}

impl Practice {
    fn judge(&self, members: &[Exchange], dither: Dither, noise: &mut Stream) -> Group {
        let prompt = members[0].prompt;
        let responses = members.iter().map(|member| member.response).collect::<Vec<_>>();
        let rewards: Vec<f64> =
            responses.iter().map(|&response| f64::from(response == self.rule.answer(prompt))).collect();
        let dithered = dither.apply(&rewards, noise);
        Group { prompt, responses, rewards, advantages: grpo::advantages(&dithered, self.divides), dithered }
    }

    pub async fn train(
        &self,
        executor: &dyn Executor,
        reference: &Trained,
        dither: Dither,
        seed: u64,
    ) -> Result<Course> {
        let mut trainer = adam(self.lr, reference.weights.clone(), self.steps)?;
        let mut steps = vec![];
        let mut accuracies = vec![[0.0, reference.policy().accuracy(self.rule)]];
        let update = &mut |trainer: &mut Trainer| {
            let policy = reference.with(&trainer.weights);
            let stream = &mut Stream::new(seed, "groups", &[trainer.t]);
            let prompts: Vec<Word> =
                training_prompts(self.prompts, stream).iter().flat_map(|&prompt| vec![prompt; self.group]).collect();
            let batch = policy.sample(&prompts, stream);
            let noise = &mut Stream::new(seed, "dither", &[trainer.t]);
            let mut groups: Vec<Group> =
                batch.chunks(self.group).map(|members| self.judge(members, dither, noise)).collect();

            let advantages: Vec<f64> = groups.iter().flat_map(|group| group.advantages.clone()).collect();
            let ref_logp = reference.policy().log_chances(&batch);
            let lengths = vec![LENGTH; batch.len()];
            let gradient =
                policy.gradient(&batch, |logp| grpo::slopes([logp, &ref_logp], &lengths, &advantages, self.beta));
            let gradient_norm = trainer.follow_clipped(gradient);

            let is_flat = |group: &&Group| group.rewards.iter().all(|&reward| reward == group.rewards[0]);
            let flat = groups.iter().filter(is_flat).count() as f64 / groups.len() as f64;
            steps.push(Step { gradient_norm, flat, first_group: groups.swap_remove(0) });
            if trainer.t.is_multiple_of(self.steps.div_ceil(50)) || trainer.t == self.steps {
                accuracies.push([trainer.t as f64, reference.with(&trainer.weights).accuracy(self.rule)]);
            }
            Some(0.0)
        };
        let has_diverged = trainer.run(executor, update).await? == Reason::Diverged;
        Ok(Course { steps, accuracies, trained: reference.moved_to(trainer.weights), has_diverged })
    }
}
