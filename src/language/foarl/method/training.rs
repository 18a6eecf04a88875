//! The two stages: imitating the solver (SFT), and GRPO on rewards for feasibility and optimality (FOARL).

use super::writer::{Tokens, Writer};
use super::{Problem, Rewards, Solved};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::grpo;
use talweg_core::optim::{Reason, Trainer};
use talweg_core::random::Stream;

pub const GROUP: usize = 8;
const SFT_BATCH: usize = 32;
const FOARL_BATCH: usize = 8;
/// Of the samples of which the best is kept.
pub const CAREFUL_TEMPERATURE: f64 = 0.7;

pub async fn instances(
    executor: &dyn Executor,
    problem: Problem,
    count: usize,
    purpose: &str,
    seed: u64,
) -> Result<Vec<Solved>> {
    let mut stream = Stream::new(seed, purpose, &[]);
    let mut all = Vec::with_capacity(count);
    while all.len() < count {
        executor.checkpoint().await?;
        all.extend((0..(count - all.len()).min(200)).map(|_| problem.generate(&mut stream)));
    }
    Ok(all)
}

#[derive(Clone, Debug)]
pub enum Teaching {
    Supervised,
    Rewarded { rewards: Rewards, beta: f64 },
}

#[derive(Clone, Debug)]
pub struct Stage {
    /// Sets its batches apart from another stage's.
    pub name: &'static str,
    pub teaching: Teaching,
    pub lr: f64,
    pub steps: usize,
}

#[derive(Clone, Debug)]
pub struct Taught {
    pub writer: Writer,
    /// The rows of all its passes, with a backward pass counted twice.
    pub work: usize,
    pub has_diverged: bool,
}

impl Rewards {
    pub fn of(&self, solved: &Solved, tokens: &[usize]) -> f64 {
        self.parts(solved.instance.problem, &solved.judge_tokens(tokens), solved.optimum).iter().sum()
    }
}

impl Stage {
    /// The gradient of step `t`, and the work that it took.
    fn gradient(
        &self,
        [writer, reference]: [&Writer; 2],
        lessons: &[Solved],
        seed: u64,
        t: usize,
    ) -> (Vec<f32>, usize) {
        let mut stream = Stream::new(seed, self.name, &[t]);
        let mut gradient = vec![0.0; writer.weights.len()];
        let mut draw = |count: usize| (0..count).map(|_| &lessons[stream.below(lessons.len())]).collect::<Vec<_>>();
        let Teaching::Rewarded { rewards, beta } = &self.teaching else {
            let batch = draw(SFT_BATCH);
            let answers: Vec<Tokens> =
                batch.iter().map(|solved| solved.instance.problem.tokens(&solved.best)).collect();
            let draft = writer.read(&batch, &answers);
            draft.add_gradient(&mut gradient, |logp| vec![-1.0 / logp.len() as f64; logp.len()]);
            return (gradient, 3 * draft.work());
        };
        let batch = draw(FOARL_BATCH);
        let draft =
            writer.write(&batch, GROUP, 1.0, |instance, member| Stream::new(seed, "answer", &[t, instance, member]));
        let group = |(solved, answers): (&&Solved, &[Tokens])| {
            grpo::advantages(&answers.iter().map(|tokens| rewards.of(solved, tokens)).collect::<Vec<_>>(), true)
        };
        let advantages: Vec<f64> = batch.iter().zip(draft.answers.chunks(GROUP)).flat_map(group).collect();
        let ref_logp = reference.read(&batch, &draft.answers).log_chances();
        let lengths = draft.answers.iter().map(Vec::len);
        draft.add_gradient(&mut gradient, |logp| {
            grpo::slopes([logp, &ref_logp], &lengths.collect::<Vec<_>>(), &advantages, *beta)
        });
        (gradient, 4 * draft.work())
    }

    /// Trains a copy of `start`, which is also the frozen reference. `observe` sees the writer after each step.
    pub async fn run(
        &self,
        executor: &dyn Executor,
        start: &Writer,
        lessons: &[Solved],
        seed: u64,
        observe: &mut dyn FnMut(usize, &Writer),
    ) -> Result<Taught> {
        let &Self { lr, steps, .. } = self;
        let mut writer = start.clone();
        let mut work = 0;
        let widened = |values: &[f32]| values.iter().map(|&value| f64::from(value)).collect::<Vec<f64>>();
        let mut trainer = Trainer::new(&json!({"optimizer": "adamw"}), widened(&start.weights), steps)?;
        trainer.rate =
            Box::new(move |t| lr * ((t + 1) as f64 / (0.05 * steps as f64)).min(1.0) * (1.0 - t as f64 / steps as f64));
        let update = &mut |trainer: &mut Trainer| {
            let (gradient, rows) = self.gradient([&writer, start], lessons, seed, trainer.t);
            work += rows;
            trainer.follow_clipped(widened(&gradient));
            writer.weights.iter_mut().zip(&trainer.weights).for_each(|(narrow, &wide)| *narrow = wide as f32);
            observe(trainer.t, &writer);
            Some(0.0)
        };
        let has_diverged = trainer.run(executor, update).await? == Reason::Diverged;
        Ok(Taught { writer, work, has_diverged })
    }
}

/// For each instance, the gap of the best feasible one of so many `samples`, if there is one. `first` is the place of
/// the first instance among all that are tested.
pub fn gaps(
    writer: &Writer,
    (first, tests): (usize, &[Solved]),
    samples: usize,
    temperature: f64,
    seed: u64,
) -> Vec<Option<f64>> {
    let streams = |instance: usize, sample| Stream::new(seed, "test answer", &[first + instance, sample]);
    let answers = writer.write(&Vec::from_iter(tests), samples, temperature, streams).answers;
    tests
        .iter()
        .zip(answers.chunks(samples))
        .map(|(solved, answers)| solved.best_of(answers).map(|best| best.1))
        .collect()
}
