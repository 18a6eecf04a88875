//! The cached stages: generating instances, training a policy, and testing it.

use super::method::policy::Policy;
use super::method::training::{BEST_OF_TEMPERATURE, Sampling, TrainedPolicy, TrainingConfig, best_gaps};
use super::method::{Problem, Solved};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_lab::claims::mean;
use talweg_lab::{Runner, Stage, Staged};

/// A learning curve has so many points after its first, each on so many of the test instances.
const CURVE_POINTS: usize = 10;
pub(super) const CURVE_INSTANCES: usize = 200;
/// The most answers on one tape, which bounds its memory.
const MAX_ANSWERS_PER_TAPE: usize = 64;
const INSTANCES_PER_CHECKPOINT: usize = 200;

/// How good the answers to some instances are.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Metrics {
    /// The share of the answers that are feasible.
    pub feasible: f64,
    /// The mean over the feasible ones.
    pub gap: f64,
}

impl Metrics {
    /// An infeasible answer has no gap.
    fn of(gaps: &[Option<f64>]) -> Self {
        let feasible: Vec<f64> = gaps.iter().flatten().copied().collect();
        Self { feasible: feasible.len() as f64 / gaps.len() as f64, gap: mean(&feasible) }
    }
}

/// Random instances, solved exactly.
#[derive(Clone, Copy, Serialize)]
pub(super) struct GenerateInstances {
    pub problem: Problem,
    pub count: usize,
    /// That of the random stream.
    pub purpose: &'static str,
    pub seed: u64,
}

impl Stage for GenerateInstances {
    type Output = Vec<Solved>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<Solved>> {
        let mut stream = Stream::new(self.seed, self.purpose, &[]);
        let mut instances = Vec::with_capacity(self.count);
        for index in 0..self.count {
            if index.is_multiple_of(INSTANCES_PER_CHECKPOINT) {
                runner.checkpoint().await?;
            }
            instances.push(self.problem.generate(&mut stream));
        }
        Ok(instances)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct CurvePoint {
    pub step: usize,
    pub metrics: Metrics,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Training {
    pub trained: TrainedPolicy,
    pub steps: usize,
    pub curve: Vec<CurvePoint>,
}

/// Is given the runner that computes the training, the policy, and the curve so far.
pub(super) type OnCurvePoint<'a> = &'a (dyn Fn(&Runner<'_>, &Policy, &[CurvePoint]) + Sync);

#[derive(Serialize)]
pub(super) struct Train<'a> {
    pub config: &'a TrainingConfig,
    /// The training that this one continues.
    pub start: Option<&'a Staged<Training>>,
    /// Generated only if the training runs. The cache keeps just the last set, because they are large.
    pub training_set: GenerateInstances,
    pub test_set: &'a Staged<Vec<Solved>>,
    pub seed: u64,
    pub records_curve: bool,
    #[serde(skip)]
    pub on_curve_point: OnCurvePoint<'a>,
}

impl Train<'_> {
    fn curve_metrics(&self, policy: &Policy) -> Metrics {
        let instances = &self.test_set[..self.test_set.len().min(CURVE_INSTANCES)];
        let mut gaps = vec![];
        for batch in instances.chunks(MAX_ANSWERS_PER_TAPE) {
            gaps.extend(best_gaps(policy, batch, gaps.len(), Sampling::SINGLE, self.seed));
        }
        Metrics::of(&gaps)
    }
}

impl Stage for Train<'_> {
    type Output = Training;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Training> {
        let training_set = runner.stage("training set", self.training_set).await?;
        let start = match self.start {
            Some(earlier) => &earlier.trained.policy,
            None => &Policy::untrained(&self.test_set[0], self.seed),
        };

        let steps = self.config.steps;
        let mut curve = vec![];
        let mut observe = |step: usize, policy: &Policy| {
            let is_due = step.is_multiple_of(steps.div_ceil(CURVE_POINTS)) || step == steps;
            if self.records_curve && is_due {
                curve.push(CurvePoint { step, metrics: self.curve_metrics(policy) });
                (self.on_curve_point)(runner, policy, &curve);
            }
        };
        observe(0, start);
        let trained = self.config.train(runner, start, &training_set, self.seed, &mut observe).await?;
        Ok(Training { trained, steps, curve })
    }

    fn checkpoints(&self) -> usize {
        self.config.steps
    }
}

/// One model on one seed.
pub(super) struct Trial {
    pub training: Staged<Training>,
    pub test: Staged<TestMetrics>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TestMetrics {
    pub one_sample: Metrics,
    pub best_of_n: Metrics,
    pub heuristic: Metrics,
    /// The heuristic's mean gap on the instances that count in the gap of `best_of_n`.
    pub matched_heuristic_gap: f64,
}

#[derive(Serialize)]
pub(super) struct Evaluate<'a> {
    pub training: &'a Staged<Training>,
    pub test_set: &'a Staged<Vec<Solved>>,
    pub best_of: usize,
    pub seed: u64,
}

impl Evaluate<'_> {
    async fn gaps(&self, runner: &Runner<'_>, sampling: Sampling) -> Result<Vec<Option<f64>>> {
        let mut gaps = vec![];
        for batch in self.test_set.chunks(MAX_ANSWERS_PER_TAPE.div_ceil(sampling.samples)) {
            runner.checkpoint().await?;
            gaps.extend(best_gaps(&self.training.trained.policy, batch, gaps.len(), sampling, self.seed));
        }
        Ok(gaps)
    }
}

impl Stage for Evaluate<'_> {
    type Output = TestMetrics;

    async fn compute(&self, runner: &Runner<'_>) -> Result<TestMetrics> {
        let one_sample = self.gaps(runner, Sampling::SINGLE).await?;
        let sampling = Sampling { samples: self.best_of, temperature: BEST_OF_TEMPERATURE };
        let best_of_n = self.gaps(runner, sampling).await?;

        let heuristic_gap = |test: &Solved| test.instance.judge(Some(&test.instance.heuristic())).gap(test.optimum);
        let heuristic = Vec::from_iter(self.test_set.iter().map(heuristic_gap));
        let matched = Vec::from_iter(best_of_n.iter().zip(&heuristic).map(|(own, &heuristic)| own.and(heuristic)));
        Ok(TestMetrics {
            one_sample: Metrics::of(&one_sample),
            best_of_n: Metrics::of(&best_of_n),
            heuristic: Metrics::of(&heuristic),
            matched_heuristic_gap: Metrics::of(&matched).gap,
        })
    }
}
