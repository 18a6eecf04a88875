//! The descents under the constraint and without it: once in full, then on each seed, and for each symmetric group.

use super::descent::{Descent, ProjectedDescent};
use super::method::detector::{ActionVerdict, Detection, detect};
use super::method::{Action, Curvature, Subspace};
use super::problem::Problem;
use super::result::EquivarianceOutcomes;
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_core::scalar::{distance, max_abs, norm};
use talweg_lab::{Runner, Stage, Staged};
use ts_rs::TS;

/// A curvature this small is 0, as along the floor of a valley.
pub const FLAT: f64 = 1e-6;
/// Weights this near to a minimum, as a share of its norm, are taken to lie in its bowl.
const NEAR: f64 = 0.05;
/// The standard deviation of each parameter of a random start.
const RANDOM_START: f64 = 0.5;

fn with_noise(values: &[f64], deviation: f64, seed: u64, purpose: &str) -> Vec<f64> {
    let mut stream = Stream::new(seed, purpose, &[]);
    values.iter().map(|value| value + deviation * stream.normal()).collect()
}

fn random_start(subspace: &Subspace, seed: u64) -> Vec<f64> {
    subspace.weights(&with_noise(&vec![0.0; subspace.dimension], RANDOM_START, seed, "random start"))
}

/// The noise that moves a start off the equivariant plane. It is the same for every start.
#[derive(Clone, Copy, Serialize)]
pub struct Jitter {
    pub size: f64,
    pub seed: u64,
}

impl Jitter {
    /// The parameters of the start at this point of the plane.
    pub fn start(self, problem: &Problem, point: [f64; 2]) -> Vec<f64> {
        with_noise(&problem.parameters_at(point), self.size, self.seed, "jitter")
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct DescentConfig {
    pub rate: f64,
    pub constrained_steps: usize,
    pub relaxed_steps: usize,
    /// The standard deviation of the noise that is added to every weight on relaxing.
    pub nudge: f64,
}

impl Problem {
    fn descent<'a>(&'a self, subspace: &'a Subspace, rate: f64, max_steps: usize) -> ProjectedDescent<'a> {
        ProjectedDescent { teacher: &self.teacher, subspace, rate, max_steps, keeps_path: false }
    }
}

/// The descents that the figures show.
pub struct RelaxationRuns {
    pub constrained: Descent,
    /// The least curvature at its end among equivariant weights.
    pub equivariant_curvature: Curvature,
    /// The least curvature at its end among all weights.
    pub full_curvature: Curvature,
    /// From the nudged end of the constrained run.
    pub relaxed: Descent,
    /// At the end of the relaxed run.
    pub detection: Detection,
    /// From a random start.
    pub unconstrained: Descent,
    /// From the start of the relaxed run, under the detected action, if that is another one on the same neurons.
    pub reconstrained: Option<Descent>,
}

/// The detected action, if it moves all hidden neurons.
pub fn action_on_all_neurons<'a>(problem: &Problem, detection: &'a Detection) -> Option<&'a Action> {
    detection.action.as_ref().filter(|action| action.points() == problem.hidden.points())
}

impl RelaxationRuns {
    /// Whether the constrained run ended in a local minimum that is not the teacher.
    pub fn is_trapped(&self, problem: &Problem) -> bool {
        let (_, gradient) = problem.teacher.loss_and_gradient(self.constrained.end());
        let is_critical = max_abs(&problem.subspace.project(&gradient)) < 1e-6;
        let is_minimum = is_critical && self.equivariant_curvature.value > -FLAT;
        is_minimum && !problem.is_solved(self.constrained.final_loss())
    }

    /// Whether the trap is a minimum of the whole network, and a relaxed run from `start` to `end` rolls back into it.
    pub fn is_returning(&self, problem: &Problem, start: &[f64], end: &[f64]) -> bool {
        let trap = self.constrained.end();
        let is_minimum = self.is_trapped(problem) && self.full_curvature.value > FLAT;
        is_minimum && distance(end, trap) < distance(start, trap).min(NEAR * norm(trap))
    }

    /// Whether the relaxed run has learned the teacher, or has come to rest elsewhere.
    pub fn has_converged(&self, problem: &Problem) -> bool {
        Outcome::of(problem, &self.relaxed) != Outcome::Unconverged
    }

    /// The step of the timeline at which the relaxed run begins.
    pub fn relaxation_step(&self) -> usize {
        self.constrained.steps() + 1
    }
}

#[derive(Serialize)]
pub struct RelaxationStage<'a> {
    pub problem: &'a Problem,
    pub config: DescentConfig,
    /// The parameters of the constrained run's start.
    pub start: Vec<f64>,
    pub seed: u64,
}

impl Stage for RelaxationStage<'_> {
    type Output = RelaxationRuns;

    async fn compute(&self, runner: &Runner<'_>) -> Result<RelaxationRuns> {
        let problem = self.problem;
        let DescentConfig { rate, constrained_steps, relaxed_steps, nudge } = self.config;
        let whole = problem.whole_space();

        let start = problem.subspace.weights(&self.start);
        let descent = problem.descent(&problem.subspace, rate, constrained_steps).keeping_path();
        let constrained = descent.run(runner, &start).await?;
        let equivariant_curvature = problem.teacher.least_curvature(constrained.end(), &problem.subspace.basis());
        let full_curvature = problem.teacher.least_curvature(constrained.end(), &whole.basis());

        let nudged = with_noise(constrained.end(), nudge, self.seed, "nudge");
        let relaxed = problem.descent(&whole, rate, relaxed_steps).keeping_path().run(runner, &nudged).await?;
        let detection = detect(relaxed.end(), &problem.group);

        let mut reconstrained = None;
        if let Some(action) = action_on_all_neurons(problem, &detection)
            && *action != problem.hidden
        {
            let subspace = Subspace::new(action, &problem.group.inputs);
            reconstrained = Some(problem.descent(&subspace, rate, relaxed_steps).run(runner, &relaxed.path[0]).await?);
        }

        let descent = problem.descent(&whole, rate, constrained.steps() + relaxed.steps());
        let unconstrained = descent.run(runner, &random_start(&whole, self.seed)).await?;

        Ok(RelaxationRuns {
            constrained,
            equivariant_curvature,
            full_curvature,
            relaxed,
            detection,
            unconstrained,
            reconstrained,
        })
    }
}

/// How a descent ends: it has `solved` the task of learning the teacher, is `stuck` elsewhere, or has not converged.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "EquivarianceOutcome")]
pub enum Outcome {
    Solved,
    Stuck,
    Unconverged,
}

impl Outcome {
    pub fn of(problem: &Problem, descent: &Descent) -> Self {
        if problem.is_solved(descent.final_loss()) {
            Self::Solved
        } else if descent.has_converged {
            Self::Stuck
        } else {
            Self::Unconverged
        }
    }
}

/// What one seed found.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Trial {
    pub outcomes: EquivarianceOutcomes,
    /// The verdict on the relaxed run, if it learns the teacher.
    pub escape: Option<ActionVerdict>,
}

#[derive(Serialize)]
pub struct TrialStage<'a> {
    pub problem: &'a Problem,
    pub config: DescentConfig,
    pub runs: &'a Staged<RelaxationRuns>,
    pub seed: u64,
}

impl Stage for TrialStage<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        let problem = self.problem;
        let DescentConfig { rate, constrained_steps, relaxed_steps, nudge } = self.config;
        let whole = problem.whole_space();

        let descent = problem.descent(&problem.subspace, rate, constrained_steps);
        let constrained = descent.run(runner, &random_start(&problem.subspace, self.seed)).await?;

        let descent = problem.descent(&whole, rate, constrained_steps + relaxed_steps);
        let unconstrained = descent.run(runner, &random_start(&whole, self.seed)).await?;

        let nudged = with_noise(self.runs.constrained.end(), nudge, self.seed, "nudge");
        let relaxed = problem.descent(&whole, rate, relaxed_steps).run(runner, &nudged).await?;
        let has_escaped = problem.is_solved(relaxed.final_loss());
        let is_returning = self.runs.is_returning(problem, &nudged, relaxed.end());

        let outcomes = EquivarianceOutcomes {
            constrained: Outcome::of(problem, &constrained),
            unconstrained: Outcome::of(problem, &unconstrained),
            relaxed: if is_returning && !has_escaped { Outcome::Stuck } else { Outcome::of(problem, &relaxed) },
        };
        let escape = has_escaped.then(|| detect(relaxed.end(), &problem.group).verdict(&problem.hidden));
        Ok(Trial { outcomes, escape })
    }
}

/// For each number of inputs, the least curvature among all weights at the symmetric group's trap.
#[derive(Serialize)]
pub struct TrapCurvaturesStage;

impl Stage for TrapCurvaturesStage {
    type Output = Vec<(usize, f64)>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Self::Output> {
        let mut curvatures = Vec::new();
        for n in 3..=8 {
            let problem = Problem::symmetric(n);
            let start = problem.subspace.weights(&[-0.5, 0.5]);
            let trap = problem.descent(&problem.subspace, 1.5 / n as f64, 600).run(runner, &start).await?;
            let curvature = problem.teacher.least_curvature(trap.end(), &problem.whole_space().basis());
            curvatures.push((n, curvature.value));
        }
        Ok(curvatures)
    }
}
