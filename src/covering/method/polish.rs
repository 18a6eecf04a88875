//! Best effort, which goes beyond the paper: BFGS on the exact radius, with basin hopping.
//!
//! The radius has kinks, yet BFGS with a weak Wolfe search converges on such functions (Lewis and Overton, 2013).

use super::baselines::minimax_round;
use super::radius::ExactRadius;
use super::smoothed::{Restarts, SmoothedSearch, latest};
use super::{Body, Cover, CoverProblem, OnProgress, Region, SearchHistory, Solid};
use nalgebra::{DMatrix, DVector};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::{dot, plus_scaled, sorted_by};

/// BFGS steps per coordinate in a descent's three phases: to judge a basin, to reach its minimum, and for the last digits.
const PHASE_STEPS: [usize; 3] = [3, 10, 60];
/// After the first phase, a basin that is worse than the current one by this factor is given up.
const ABANDON_FACTOR: f64 = 1.025;
/// Only a cover within this factor of the best gets the third phase.
const NEAR_BEST_FACTOR: f64 = 1.002;
/// A hop to a cover that is worse by this share is accepted with a probability of 1/e.
const TEMPERATURE: f64 = 0.003;
/// A chain of hops ends after this many without an improvement.
const PATIENCE: usize = 40;
/// The rounds of minimax Lloyd after a hop.
const SETTLING_ROUNDS: usize = 20;

struct Bfgs<'a> {
    problem: &'a CoverProblem,
    exact: ExactRadius<'a>,
    /// Its centres are not yet projected, but its radius is that of the projected ones.
    cover: Cover,
    g: Vec<f64>,
    inverse_hessian: DMatrix<f64>,
    evaluations: usize,
}

/// The radius of the nearest allowed centres, and its gradient.
fn evaluate(problem: &CoverProblem, exact: &mut ExactRadius, centres: Vec<f64>) -> (Cover, Vec<f64>) {
    let projected = problem.project(centres.clone());
    let worst = exact.worst(projected.as_chunks().0);
    let mut g = worst.gradient(projected.as_chunks().0);

    // A centre that is held at the boundary moves only along it.
    let normals = plus_scaled(&centres, -1.0, &projected);
    for (g, normal) in g.chunks_mut(2).zip(normals.chunks(2)) {
        if dot(normal, normal) > 0.0 {
            g.copy_from_slice(&plus_scaled(g, -dot(g, normal) / dot(normal, normal), normal));
        }
    }
    (Cover { centres, radius: worst.squared_distance.sqrt() }, g)
}

impl<'a> Bfgs<'a> {
    fn new(problem: &'a CoverProblem, region: &'a Region, centres: Vec<f64>) -> Self {
        let inverse_hessian = DMatrix::identity(centres.len(), centres.len()) * (0.2 * problem.spacing());
        let mut exact = ExactRadius::new(region);
        let (cover, g) = evaluate(problem, &mut exact, centres);
        Self { problem, exact, cover, g, inverse_hessian, evaluations: 1 }
    }

    /// H ← H + usᵀ + suᵀ with u = s(sᵀy + yᵀHy)/(2(sᵀy)²) − Hy/sᵀy, for the step s and the change y of the gradient.
    fn update_inverse_hessian(&mut self, s: &DVector<f64>, y: &DVector<f64>) {
        let sy = s.dot(y);
        let hy = &self.inverse_hessian * y;
        let u = s * ((sy + y.dot(&hy)) / (2.0 * sy * sy)) - hy / sy;
        self.inverse_hessian.ger(1.0, &u, s, 1.0);
        self.inverse_hessian.ger(1.0, s, &u, 1.0);
    }

    /// One step with a weak Wolfe line search. False if it finds no better point.
    fn step(&mut self) -> bool {
        let direction = -(&self.inverse_hessian * DVector::from_column_slice(&self.g));
        let slope = dot(&self.g, direction.as_slice());
        if !(f64::MIN..-1e-14).contains(&slope) {
            return false;
        }

        let mut too_short = 0.0;
        let mut too_long = f64::INFINITY;
        let mut length = 1.0;
        for _ in 0..24 {
            let centres = plus_scaled(&self.cover.centres, length, direction.as_slice());
            let (cover, g) = evaluate(self.problem, &mut self.exact, centres);
            self.evaluations += 1;

            if cover.radius > self.cover.radius + 1e-4 * length * slope || !dot(&g, &g).is_finite() {
                too_long = length;
            } else if dot(&g, direction.as_slice()) < 0.9 * slope {
                too_short = length;
            } else {
                let y = DVector::from_vec(plus_scaled(&g, -1.0, &self.g));
                self.update_inverse_hessian(&(direction * length), &y);
                self.cover = cover;
                self.g = g;
                return true;
            }
            length = if too_long.is_finite() { (too_short + too_long) / 2.0 } else { 2.0 * length };
        }
        false
    }
}

struct BasinHopping<'a> {
    executor: &'a dyn Executor,
    problem: &'a CoverProblem,
    region: &'a Region,
    stream: Stream,
    history: SearchHistory,
    /// The count of evaluations in `history` at which it stops.
    limit: usize,
    budget: usize,
    on_progress: OnProgress<'a>,
}

impl BasinHopping<'_> {
    fn has_budget(&self) -> bool {
        self.history.evaluations < self.limit
    }

    /// The minimum of the basin that `centres` lie in, unless it soon turns out far above `current_radius`.
    async fn descend(&mut self, centres: Vec<f64>, current_radius: f64) -> Result<Cover> {
        let coordinates = centres.len();
        let thresholds = [f64::INFINITY, ABANDON_FACTOR * current_radius, NEAR_BEST_FACTOR * self.history.best.radius];
        let mut bfgs = Bfgs::new(self.problem, self.region, centres);
        let mut steps = 0;
        for (steps_per_coordinate, threshold) in PHASE_STEPS.into_iter().zip(thresholds) {
            if bfgs.cover.radius > threshold {
                break;
            }
            while steps < steps_per_coordinate * coordinates {
                let has_budget = self.history.evaluations + bfgs.evaluations < self.limit;
                if !has_budget || !bfgs.step() {
                    break;
                }
                steps += 1;
                self.executor.checkpoint().await?;
            }
        }

        let cover = Cover { centres: self.problem.project(bfgs.cover.centres), radius: bfgs.cover.radius };
        self.history.record(&cover.centres, cover.radius, bfgs.evaluations);
        Ok(cover)
    }

    /// Moves one ball elsewhere or perturbs them all, and lets the rest make room.
    fn hop(&mut self, centres: &[f64]) -> Vec<f64> {
        let problem = self.problem;
        let moves_one = self.stream.uniform() < 0.5;
        let size = problem.spacing() * (0.1 + 0.3 * self.stream.uniform());
        let deviation = if moves_one { size / 4.0 } else { size };
        let mut centres: Vec<f64> = centres.iter().map(|c| c + self.stream.normal() * deviation).collect();
        if moves_one {
            let ball = self.stream.below(problem.balls);
            centres[2 * ball..][..2].copy_from_slice(&problem.body.sample(1, &mut self.stream));
        }

        let mut oracle = problem.oracle();
        for _ in 0..SETTLING_ROUNDS {
            centres = problem.project(minimax_round(&mut oracle, &centres));
        }
        self.history.evaluations += 3 * SETTLING_ROUNDS;
        centres
    }

    /// Hops on from `start` by the Metropolis rule, until patience or the budget ends.
    async fn run_chain(&mut self, start: Vec<f64>) -> Result<()> {
        let mut current = self.descend(start, f64::INFINITY).await?;
        let mut chain_best = current.radius;
        let mut idle_hops = 0;
        while idle_hops < PATIENCE && self.has_budget() {
            let centres = self.hop(&current.centres);
            let proposal = self.descend(centres, current.radius).await?;

            let has_improved = proposal.radius < chain_best * (1.0 - 5e-4);
            idle_hops = if has_improved { 0 } else { idle_hops + 1 };
            chain_best = chain_best.min(proposal.radius);
            if proposal.radius < current.radius * (1.0 - TEMPERATURE * libm::log(self.stream.uniform())) {
                current = proposal;
            }

            let remaining = self.limit.saturating_sub(self.history.evaluations);
            (self.on_progress)(1.0 - remaining as f64 / self.budget as f64, Some(&self.history.best));
        }
        Ok(())
    }
}

/// The search has refined only its winner.
async fn refine_other_restarts(
    executor: &dyn Executor,
    search: &SmoothedSearch<'_>,
    solid: &Solid,
    restarts: &Restarts,
    on_progress: OnProgress<'_>,
) -> Result<SearchHistory> {
    let mut history = restarts.history.clone();
    for (restart, trace) in restarts.traces.iter().enumerate() {
        if restart != restarts.winner {
            let refined = search.refine(executor, solid, restart, trace).await?;
            search.record_trace(&mut history, &refined, search.steps / 2);
            on_progress((restart + 1) as f64 / restarts.traces.len() as f64, Some(&history.best));
        }
    }
    Ok(history)
}

/// Goes on from the restarts' covers for `budget` more evaluations. A solid's restarts are all refined instead.
pub(crate) async fn polish(
    executor: &dyn Executor,
    search: &SmoothedSearch<'_>,
    restarts: &Restarts,
    budget: usize,
    on_progress: OnProgress<'_>,
) -> Result<SearchHistory> {
    let region = match &search.problem.body {
        Body::Flat(region) => region,
        Body::Solid(solid) => return refine_other_restarts(executor, search, solid, restarts, on_progress).await,
    };
    let mut hopping = BasinHopping {
        executor,
        problem: search.problem,
        region,
        stream: Stream::new(search.seed, "hops", &[]),
        history: restarts.history.clone(),
        limit: restarts.history.evaluations + budget,
        budget,
        on_progress,
    };

    let ends: Vec<Cover> = restarts.traces.iter().map(|trace| latest(trace).cover.clone()).collect();
    for end in sorted_by(&ends, |cover| cover.radius).into_iter().cycle() {
        hopping.run_chain(end.centres).await?;
        if !hopping.has_budget() {
            break;
        }
    }
    Ok(hopping.history)
}
