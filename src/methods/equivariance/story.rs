//! The descents: under the constraint, without it, and the baselines; once in full, and then over seeds.

use super::Equivariance;
use super::method::Subspace;
use super::method::detector::Detection;
use super::problem::Problem;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::{max_abs, plus_scaled};

/// A descent ends on a gradient this small: a critical point, to rounding.
const CRITICAL: f64 = 1e-12;
/// It also ends on a loss this small a share of the teacher's, below which the exact formula's terms cancel.
pub const LEAST_LOSS: f64 = 1e-13;
/// A curvature this small is 0, as along the floor of a valley.
pub const FLAT: f64 = 1e-6;
const RANDOM_START: f64 = 0.5;

#[derive(Clone)]
pub struct Descent {
    /// The weights at each step, the start included, if they are kept; otherwise only the last.
    pub path: Vec<Vec<f64>>,
    pub losses: Vec<f64>,
}

impl Descent {
    /// W ← Π(W − η∇L).
    pub async fn run(
        executor: &dyn Executor,
        problem: &Problem,
        within: &Subspace,
        start: &[f64],
        (rate, steps): (f64, usize),
        keeps: bool,
    ) -> Result<Self> {
        let mut weights = within.project(start);
        let mut descent = Self { path: vec![], losses: vec![] };
        loop {
            if descent.losses.len().is_multiple_of(64) {
                executor.checkpoint().await?;
            }
            let (loss, gradient) = problem.teacher.loss_and_gradient(&weights);
            let gradient = within.project(&gradient);
            let least = LEAST_LOSS * problem.teacher.energy;
            descent.losses.push(loss.max(0.0));
            let ends = descent.losses.len() > steps || loss < least || !(CRITICAL..1e6).contains(&max_abs(&gradient));
            descent.path.extend((keeps || ends).then(|| weights.clone()));
            if ends {
                return Ok(descent);
            }
            weights = plus_scaled(&weights, -rate, &gradient);
        }
    }

    pub fn end(&self) -> &[f64] {
        &self.path[self.path.len() - 1]
    }

    pub fn loss(&self) -> f64 {
        self.losses[self.losses.len() - 1]
    }

    pub fn steps(&self) -> usize {
        self.losses.len() - 1
    }
}

pub struct Story {
    pub constrained: Descent,
    /// The least curvature at its end, with its direction: among equivariant weights, and among all.
    pub softest: [(f64, Vec<f64>); 2],
    pub relaxed: Descent,
    pub detection: Detection,
    /// From a random start, never constrained.
    pub plain: Descent,
    /// From the nudged trap, under the action that was detected, if that is another one on the same neurons.
    pub reconstrained: Option<Descent>,
}

/// What one seed gives.
#[derive(Clone, Copy)]
pub struct Trial {
    /// From a random equivariant start.
    pub is_stuck: bool,
    pub plain_solves: bool,
    /// For another nudge from the story's own trap: the verdict, if the run escapes.
    pub escape: Option<&'static str>,
}

/// The least curvature at the trap of the symmetric group on each number of inputs: equivariant, and among all weights.
pub async fn curvatures(executor: &dyn Executor) -> Result<Vec<(usize, [f64; 2])>> {
    let mut found = Vec::new();
    for n in 3..=8 {
        let problem = Problem::symmetric(n);
        let start = problem.subspace.weights(&[-0.5, 0.5]);
        let trap = Descent::run(executor, &problem, &problem.subspace, &start, (1.5 / n as f64, 600), false).await?;
        found.push((
            n,
            [&problem.subspace, &problem.whole()].map(|space| problem.teacher.softest(trap.end(), &space.basis()).0),
        ));
    }
    Ok(found)
}

impl Equivariance {
    fn noisy(values: &[f64], size: f64, seed: u64, purpose: &str) -> Vec<f64> {
        let mut stream = Stream::new(seed, purpose, &[]);
        values.iter().map(|value| value + size * stream.normal()).collect()
    }

    /// The parameters of a start in the plane. Every start has the same jitter.
    pub(super) fn started(&self, place: [f64; 2]) -> Vec<f64> {
        Self::noisy(&self.problem.in_plane(place), self.jitter, self.seeds[0], "jitter")
    }

    async fn relaxed(&self, executor: &dyn Executor, from: &[f64], seed: u64, keeps: bool) -> Result<Descent> {
        let nudged = Self::noisy(from, self.noise, seed, "nudge");
        Descent::run(executor, &self.problem, &self.problem.whole(), &nudged, (self.rate, self.relaxed_steps), keeps)
            .await
    }

    async fn randomly_within(
        &self,
        executor: &dyn Executor,
        space: &Subspace,
        steps: usize,
        seed: u64,
    ) -> Result<Descent> {
        let start = space.weights(&Self::noisy(&vec![0.0; space.dimension], RANDOM_START, seed, "random start"));
        Descent::run(executor, &self.problem, space, &start, (self.rate, steps), false).await
    }

    pub(super) async fn story(&self, executor: &dyn Executor) -> Result<Story> {
        let problem = &self.problem;
        let whole = self.problem.whole();
        let seed = self.seeds[0];
        let start = problem.subspace.weights(&self.started(self.start));
        let constrained =
            Descent::run(executor, problem, &problem.subspace, &start, (self.rate, self.steps), true).await?;
        let softest =
            [&problem.subspace, &whole].map(|space| problem.teacher.softest(constrained.end(), &space.basis()));
        let relaxed = self.relaxed(executor, constrained.end(), seed, true).await?;
        let detection = problem.detect(relaxed.end());
        let reconstrained = match detection
            .action
            .as_ref()
            .filter(|found| found.points() == problem.hidden.points() && **found != problem.hidden)
        {
            Some(found) => {
                let within = Subspace::new(found, &problem.group.inputs);
                Some(
                    Descent::run(executor, problem, &within, &relaxed.path[0], (self.rate, self.relaxed_steps), false)
                        .await?,
                )
            }
            None => None,
        };
        let plain = self.randomly_within(executor, &whole, constrained.steps() + relaxed.steps(), seed).await?;
        Ok(Story { constrained, softest, relaxed, detection, plain, reconstrained })
    }

    pub(super) async fn trials(&self, executor: &dyn Executor, story: &Story) -> Result<Vec<Trial>> {
        let problem = &self.problem;
        let mut trials = Vec::new();
        for &seed in &self.seeds {
            let constrained = self.randomly_within(executor, &problem.subspace, self.steps, seed).await?;
            let plain = self.randomly_within(executor, &problem.whole(), self.steps + self.relaxed_steps, seed).await?;
            let relaxed = self.relaxed(executor, story.constrained.end(), seed, false).await?;
            let escape =
                problem.is_solved(relaxed.loss()).then(|| problem.detect(relaxed.end()).verdict(&problem.hidden));
            trials.push(Trial {
                is_stuck: !problem.is_solved(constrained.loss()),
                plain_solves: problem.is_solved(plain.loss()),
                escape,
            });
        }
        Ok(trials)
    }
}
