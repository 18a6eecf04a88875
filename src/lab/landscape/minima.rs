//! Finds a formula's local minima, by polishing the lowest cells of its sampled field.

use super::LandscapeProblem;
use super::field::{Plane, Samples};
use crate::{Runner, Stage, Staged};
use serde::Serialize;
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::optim::{Method, NELDER_MEAD, NEWTON, Optimizer, OptimizerRun, Problem, Reason};
use talweg_core::report::{Layer, Marks, Point, Symbol};
use talweg_core::scalar::{distance, norm, sorted_by};
use ts_rs::TS;

const MAX_CANDIDATES: usize = 200;
const MAX_CANDIDATES_WITHOUT_NEWTON: usize = 3;
/// Above this many variables a Hessian per step is too slow to follow a drag.
pub const MAX_VARIABLES_FOR_NEWTON: usize = 8;
const POLISHING_STEPS: usize = 300;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Minimum {
    pub x: Vec<f64>,
    pub loss: f64,
    /// Whether no minimum found is lower.
    pub lowest: bool,
}

/// A minimum's loss, without the residue that polishing leaves where it is really 0.
pub fn shown_loss(loss: f64, digits: usize) -> String {
    talweg_core::text::format_significant(if loss.abs() < 1e-14 { 0.0 } else { loss }, digits)
}

/// The cells below all their neighbours, lowest first.
fn grid_minima(samples: &Samples) -> Vec<usize> {
    let columns = samples.grid.columns.len();
    let rows = samples.grid.rows.len();
    let around = |index: usize, count: usize| index.saturating_sub(1)..(index + 2).min(count);
    let is_minimum = |&cell: &usize| {
        let value = samples.values[cell];
        // Of equal neighbours, only the first counts.
        let is_lower = |other: usize| samples.values[other] < value || (samples.values[other] == value && other < cell);
        let has_lower = |row: usize| around(cell % columns, columns).any(|column| is_lower(row * columns + column));
        value.is_finite() && !around(cell / columns, rows).any(has_lower)
    };
    let cells: Vec<usize> = (0..samples.values.len()).filter(is_minimum).collect();
    sorted_by(&cells, |&cell| samples.values[cell])
}

/// Whether the loss rises in every direction tried. Unlike a test of the gradient, this also works at a kink.
fn is_strict_minimum(problem: &Problem, x: &[f64], radius: f64) -> bool {
    let loss = problem.loss(x);
    let rises = |moves: &[(usize, f64)]| {
        let mut probe = x.to_vec();
        for &(index, share) in moves {
            probe[index] += share * radius;
        }
        problem.loss(&probe) > loss + 1e-14 * loss.abs()
    };
    let diagonals = |index: usize, sign: f64| {
        index == 0 || [0.5, -0.5, 1.0, -1.0, 2.0, -2.0].iter().all(|&slope| rises(&[(index, sign), (index - 1, slope)]))
    };
    (0..x.len()).all(|index| [1.0, -1.0].iter().all(|&sign| rises(&[(index, sign)]) && diagonals(index, sign)))
}

/// Marks the lowest minima, and sorts by loss. Losses within `scale` · 10⁻⁹ tie.
fn rank(mut minima: Vec<Minimum>, dimension: usize, radius: f64, scale: f64) -> Vec<Minimum> {
    let lowest = minima.iter().map(|minimum| minimum.loss).fold(f64::INFINITY, f64::min);
    let tie = 1e-9 * (lowest.abs() + scale);
    for minimum in &mut minima {
        minimum.lowest = minimum.loss <= lowest + tie;
    }

    // Ties go by position, so that rounding cannot change which basin gets which colour.
    for index in (0..dimension).rev() {
        minima = sorted_by(&minima, |minimum| (minimum.x[index] / radius).round() + 0.0);
    }
    sorted_by(&minima, |minimum| ((minimum.loss - lowest) / tie).round())
}

#[derive(Serialize)]
struct FindMinima<'a> {
    /// Only its formula and constants matter; the rest is that of a polishing run.
    problem: Problem,
    plane: Plane,
    samples: &'a Staged<Samples>,
    known: &'a [&'a [f64]],
    hints: &'a [Vec<f64>],
    /// It is L-BFGS wherever it is called.
    #[serde(skip)]
    lbfgs: &'static Method,
}

impl FindMinima<'_> {
    fn dimension(&self) -> usize {
        self.plane.through.len()
    }

    fn uses_newton(&self) -> bool {
        self.dimension() <= MAX_VARIABLES_FOR_NEWTON
    }

    fn point_of(&self, cell: usize) -> Vec<f64> {
        self.plane.point(self.samples.grid.values_at(cell))
    }

    /// The points that are polished.
    fn candidates(&self) -> Vec<Vec<f64>> {
        let count = if self.uses_newton() { MAX_CANDIDATES } else { MAX_CANDIDATES_WITHOUT_NEWTON };
        let known = self.known.iter().filter(|x| x.len() == self.dimension());
        let mut candidates: Vec<Vec<f64>> = known.map(|x| x.to_vec()).collect();
        candidates.extend(self.hints.iter().take(count).cloned());
        candidates.extend(grid_minima(self.samples).into_iter().take(count).map(|cell| self.point_of(cell)));
        candidates
    }

    /// The finished run, unless it failed.
    fn descend(&self, start: Vec<f64>, method: &'static Method, parameters: Value) -> Result<Option<OptimizerRun>> {
        let optimizer = Optimizer::among(&parameters, POLISHING_STEPS, &[method])?;
        let mut run = OptimizerRun::new(&Problem { start, ..self.problem.clone() }, &optimizer);
        run.finish();
        Ok(Some(run).filter(|run| !run.stop.is_some_and(Reason::is_failure)))
    }

    /// The minimum that `candidate` leads to. Points within `radius` count as the same.
    fn polish(&self, candidate: Vec<f64>, radius: f64) -> Result<Option<Vec<f64>>> {
        let method = if self.uses_newton() { &NEWTON } else { self.lbfgs };
        let Some(mut run) = self.descend(candidate, method, json!({}))? else { return Ok(None) };

        // Newton stalls at kinks.
        let has_stalled = norm(&run.here.gradient) * radius > 1e-8 * run.here.loss.abs().max(radius * radius);
        if self.uses_newton() && has_stalled {
            let Some(simplex) = self.descend(run.x, &NELDER_MEAD, json!({"size": radius}))? else { return Ok(None) };
            run = simplex;
        }

        let x: Vec<f64> = run.x.iter().map(|&x| if x.abs() < 1e-9 * radius { 0.0 } else { x }).collect();
        Ok(is_strict_minimum(&self.problem, &x, radius).then_some(x))
    }
}

impl Stage for FindMinima<'_> {
    type Output = Vec<Minimum>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<Minimum>> {
        let diagonal = distance(&self.point_of(0), &self.point_of(self.samples.grid.cells() - 1));
        let radius = 1e-3 * diagonal;

        let mut minima: Vec<Minimum> = Vec::new();
        for candidate in self.candidates() {
            runner.checkpoint().await?;
            if let Some(x) = self.polish(candidate, radius)?
                && minima.iter().all(|known| distance(&known.x, &x) > radius)
            {
                minima.push(Minimum { loss: self.problem.loss(&x), x, lowest: false });
            }
        }
        Ok(rank(minima, self.dimension(), radius, self.samples.tone.softness.min(1.0)))
    }
}

/// The isolated minima that can be reached from the view or from `hints`, or that the preset knows, lowest first.
///
/// `lbfgs` polishes them above [`MAX_VARIABLES_FOR_NEWTON`]. A lab that stays below may give it without its constructor.
pub async fn find(
    runner: &Runner<'_>,
    landscape: &LandscapeProblem,
    plane: &Plane,
    samples: &Staged<Samples>,
    hints: &[Vec<f64>],
    lbfgs: &'static Method,
) -> Result<Staged<Vec<Minimum>>> {
    let problem = Problem { start: vec![], steps: POLISHING_STEPS, noise: None, seed: 0, ..landscape.problem.clone() };
    let known = landscape.preset.minima;
    runner.stage("minima", FindMinima { problem, plane: plane.canonical(), samples, known, hints, lbfgs }).await
}

/// A star on each lowest minimum, and a small cross on the others.
pub fn marks(minima: &[Minimum], place: &dyn Fn(&Minimum) -> Point) -> [Layer; 2] {
    [(false, Symbol::Plus), (true, Symbol::Star)].map(|(lowest, symbol)| {
        let points = minima.iter().filter(|minimum| minimum.lowest == lowest).map(place).collect();
        Layer::Marks(Marks { points, symbol, swatch: None })
    })
}
