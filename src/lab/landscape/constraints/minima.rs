//! Finds the constrained minima, by SQP from points all over the view.

use crate::landscape::LandscapeProblem;
use crate::landscape::field::{Plane, Samples};
use crate::landscape::minima::{Minimum, Polisher, grid_minima, polishing_problem, rank};
use crate::{Runner, Stage, Staged};
use serde::Serialize;
use serde_json::json;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::optim::constrained::Constraints;
use talweg_core::optim::{LBFGS, Optimizer, OptimizerRun, Problem, Reason, SQP};
use talweg_core::random::{Distribution, draw};
use talweg_core::scalar::{distance, norm, plus_scaled};

const FREE_MINIMA: usize = 60;
/// With more variables, there are few starts.
const SMALL_DIMENSION: usize = 8;
const NUDGES: u64 = 3;

/// Starts on a lattice in the view. It is off-centre, because symmetry can hold a method on an axis.
pub(super) fn lattice(plane: &Plane, bounds: &[[f64; 2]]) -> Vec<Vec<f64>> {
    let across: usize = if bounds.len() <= SMALL_DIMENSION { 6 } else { 1 };
    let at = |axis: usize, index: usize| {
        let [low, high] = bounds[plane.coordinates[axis].min(bounds.len() - 1)];
        low + (high - low) * (index as f64 + [0.43, 0.59][axis]) / across as f64
    };
    (0..across * across).map(|cell| plane.point([at(0, cell % across), at(1, cell / across)])).collect()
}

#[derive(Serialize)]
struct FindMinima<'a> {
    problem: Problem,
    constraints: &'a Arc<Constraints>,
    plane: &'a Plane,
    bounds: &'a [[f64; 2]],
    samples: &'a Staged<Samples>,
}

/// Where `solver` ends from `start`, if that is a solution.
fn solve(problem: &Problem, solver: &Optimizer, start: Vec<f64>) -> Option<(Vec<f64>, f64)> {
    let mut run = OptimizerRun::new(&Problem { start, ..problem.clone() }, solver);
    run.finish();
    let is_solution = run.stop == Some(Reason::Converged) && norm(&run.x) < 1e8;
    is_solution.then(|| (run.x.iter().map(|&x| if x.abs() < 1e-11 { 0.0 } else { x }).collect(), run.here.loss))
}

impl Stage for FindMinima<'_> {
    type Output = Vec<Minimum>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<Minimum>> {
        let Self { problem, plane, bounds, samples, .. } = self;
        let mut solver = Optimizer::among(&json!({}), problem.steps, &[&SQP])?;
        solver.constraints = Some(Arc::clone(self.constraints));
        let radius = 1e-3 * norm(&Vec::from_iter(bounds.iter().take(2).map(|[low, high]| high - low)));
        let polisher = Polisher { problem, radius, scale: samples.tone.softness.min(1.0), lbfgs: &LBFGS };
        let is_small = bounds.len() <= SMALL_DIMENSION;

        let mut starts = vec![plane.through.clone()];
        starts.extend(lattice(plane, bounds));
        let free = grid_minima(samples).into_iter().take(if is_small { FREE_MINIMA } else { 1 });
        starts.extend(free.map(|cell| plane.point(samples.grid.values_at(cell))));

        let set = self.constraints.set();
        let mut minima: Vec<Minimum> = Vec::new();
        for start in starts {
            runner.checkpoint().await?;
            let Some((x, loss)) = solve(problem, &solver, start) else { continue };
            let is_near = |known: &Vec<f64>| distance(known, &x) <= radius;
            if let Some(known) = minima.iter_mut().find(|known| known.points.iter().any(is_near)) {
                // At a cusp, a tiny violation gains much loss, so the more feasible end counts.
                if known.isolated && (set.violation(&x), loss) < (set.violation(&known.x), known.loss) {
                    *known = Minimum { points: vec![x.clone()], x, loss, ..*known };
                }
                continue;
            }

            // SQP also stops at saddles and maxima, which a nudge leaves. From a set of minima it ends beside `x`.
            let nudged = |nudge: u64| {
                let direction =
                    Vec::from_iter((0..x.len() as u64).map(|axis| draw(Distribution::Normal, 0, nudge / 2, axis)));
                let sign = if nudge.is_multiple_of(2) { 1.0 } else { -1.0 };
                solve(problem, &solver, plus_scaled(&x, sign * 4.0 * radius / norm(&direction), &direction))
            };
            let ends = Vec::from_iter((0..if is_small { 2 * NUDGES } else { 1 }).filter_map(nudged));
            let tie = 100.0 * polisher.tie(loss);
            let mut others = ends.iter().filter(|(end, _)| distance(end, &x) > radius / 2.0);
            if others.clone().any(|(_, other)| *other < loss - tie) {
                continue;
            }
            let isolated = !others.any(|(end, other)| *other <= loss + tie && distance(end, &x) < 8.0 * radius);
            match minima.iter_mut().find(|known| !isolated && !known.isolated && (known.loss - loss).abs() <= tie) {
                Some(set) => set.points.push(x),
                None => minima.push(Minimum { points: vec![x.clone()], x, loss, lowest: false, isolated }),
            }
        }
        Ok(rank(minima, bounds.len(), &polisher))
    }
}

/// The local minima of a landscape that has constraints, lowest first.
pub async fn find(
    runner: &Runner<'_>,
    landscape: &LandscapeProblem,
    constraints: &Arc<Constraints>,
    plane: &Plane,
    samples: &Staged<Samples>,
) -> Result<Staged<Vec<Minimum>>> {
    let problem = polishing_problem(&landscape.problem);
    runner
        .stage("constrained minima", FindMinima { problem, constraints, plane, bounds: &landscape.bounds, samples })
        .await
}
