//! The methods of the race, and one run: the iterations that it takes to get below the target and stay there.

use super::problem::ConvexProblem;
use serde::{Deserialize, Serialize};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::optim::{ACCELERATED_METHODS, DIVERGENCE_FACTOR, Driver, Optimizer, StepInput};
use talweg_core::random::Stream;
use talweg_core::spec::Swatch;
use talweg_lab::{MethodRuns, Runner, Stage, Staged};

/// A run records every gap up to this iteration. After it, the spacing is the iteration divided by this.
const DENSE_ITERATIONS: usize = 600;

#[derive(Clone, Copy)]
pub struct Method {
    /// The optimizer's id.
    pub id: &'static str,
    pub title: &'static str,
    pub swatch: Swatch,
    pub gradients_per_step: f64,
    pub is_random: bool,
    /// The share of α̂ that it is given, if it takes one.
    pub alpha_share: Option<f64>,
}

const fn method(id: &'static str, title: &'static str, colour: usize) -> Method {
    let swatch = Swatch { colour, dash: 0 };
    Method { id, title, swatch, gradients_per_step: 1.0, is_random: false, alpha_share: Some(1.0) }
}

pub const RHGD: Method = Method { gradients_per_step: 2.0, is_random: true, ..method("rhgd", "RHGD", 8) };
pub const AGD: Method = method("agd", "AGD", 5);
pub const CAGD: Method = Method { is_random: true, ..method("cagd", "CAGD", 7) };
pub const GD: Method = Method { alpha_share: None, ..method("gd", "GD", 0) };
/// AGD sheds velocity at the rate 2√α̂ and RHGD at √α̂, so this is the even match.
pub const MATCHED_AGD: Method =
    Method { title: "AGD with α̂/4", swatch: Swatch { colour: 5, dash: 1 }, alpha_share: Some(0.25), ..AGD };

/// The methods that the chart against α̂ compares. They come first in a race, in this order.
pub const ACCELERATED: [Method; 3] = [RHGD, AGD, CAGD];

impl Method {
    /// The seeds that it needs: one, unless it is random.
    pub fn seeds<'a>(&self, seeds: &'a [u64]) -> &'a [u64] {
        if self.is_random { seeds } else { &seeds[..1] }
    }
}

pub type RaceRuns = MethodRuns<Method, RunResult>;

#[derive(Default, Serialize, Deserialize)]
pub struct RunResult {
    /// The first iteration below the target.
    pub first_crossing: Option<usize>,
    /// The iteration from which the gap stayed below the target.
    pub settled: Option<usize>,
    /// Infinite if the run diverged.
    pub last_gap: f64,
    /// Some iterations, with their gaps.
    gaps: Vec<(usize, f64)>,
}

impl RunResult {
    /// Infinite if the run did not settle.
    pub fn iterations(&self) -> f64 {
        self.settled.map_or(f64::INFINITY, |count| count as f64)
    }

    pub fn gap_at(&self, iteration: f64) -> f64 {
        let next = self.gaps.partition_point(|&(recorded, _)| (recorded as f64) < iteration);
        self.gaps.get(next).map_or(self.last_gap, |&(_, gap)| gap)
    }

    fn record(&mut self, iteration: usize, gap: f64) {
        self.last_gap = gap;
        if self.gaps.last().is_none_or(|&(recorded, _)| iteration > recorded + recorded / DENSE_ITERATIONS) {
            self.gaps.push((iteration, gap));
        }
    }
}

/// For each seed, the iterations until the gap stayed below the target.
pub fn iterations(runs: &RaceRuns) -> Vec<f64> {
    runs.values(RunResult::iterations)
}

/// For each seed, the gradients until the gap stayed below the target.
pub fn gradients(runs: &RaceRuns) -> Vec<f64> {
    runs.values(|run| run.iterations() * runs.method.gradients_per_step)
}

/// Runs until the gap has stayed below the target for half as long again as it took to get there.
#[derive(Serialize)]
pub struct RunStage<'a> {
    pub problem: &'a Staged<ConvexProblem>,
    pub optimizer: &'static str,
    pub alpha_hat: Option<f64>,
    pub budget: usize,
    pub seed: u64,
}

impl Stage for RunStage<'_> {
    type Output = RunResult;

    async fn compute(&self, runner: &Runner<'_>) -> Result<RunResult> {
        let problem = self.problem;
        let is_adaptive = problem.has_adaptive_steps();
        let mut spec = json!({"optimizer": self.optimizer, "adaptive": is_adaptive});
        if let Some(alpha_hat) = self.alpha_hat {
            spec["alpha_hat"] = alpha_hat.into();
        }
        let optimizer = Optimizer::among(&spec, self.budget, ACCELERATED_METHODS)?;

        let mut oracle = problem.oracle(Stream::new(self.seed, self.optimizer, &[]));
        let mut x = problem.start.clone();
        let mut driver = Driver::new(&optimizer, &x, &|_, value| value);
        let mut run = RunResult::default();
        for t in 0..=self.budget {
            if is_adaptive || t % 256 == 0 {
                runner.checkpoint().await?;
                // Stiff coordinates shrink to subnormal numbers, on which a processor is many times slower.
                for coordinate in x.iter_mut().filter(|coordinate| coordinate.abs() < 1e-100) {
                    *coordinate = 0.0;
                }
            }

            let gap = oracle.loss(&x) - problem.minimum;
            let has_diverged = gap.is_nan() || gap > DIVERGENCE_FACTOR * problem.initial_gap.max(1.0);
            run.record(t, if has_diverged { f64::INFINITY } else { gap });
            run.settled = if gap < problem.target { run.settled.or(Some(t)) } else { None };
            run.first_crossing = run.first_crossing.or(run.settled);

            let has_stayed = run.settled.is_some_and(|settled| t > settled + settled / 2 + 50);
            if has_diverged || has_stayed {
                break;
            }
            driver.step(&mut x, StepInput { t: t as f64, lr: problem.lr }, &mut *oracle);
        }
        Ok(run)
    }
}
