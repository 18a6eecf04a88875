//! Finds a formula's local minima, by polishing the lowest cells of its sampled field.

mod floor;
mod polisher;

pub use polisher::Polisher;

use super::LandscapeProblem;
use super::field::{Plane, Samples};
use crate::{Runner, Stage, Staged};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::optim::{Method, Problem};
use talweg_core::report::{Arrays, Form, Layer, Marks, Point, Symbol, Tint};
use talweg_core::scalar::{arg_max, distance, ranking, sorted_by};
use ts_rs::TS;

const MAX_CANDIDATES: usize = 200;
const MAX_CANDIDATES_WITHOUT_NEWTON: usize = 3;
/// Above this many variables a Hessian per step is too slow to follow a drag.
pub const MAX_VARIABLES_FOR_NEWTON: usize = 8;
const POLISHING_STEPS: usize = 300;
/// A new set of minima is tested for a connection with this many others, the nearest.
const NEIGHBOURING_SETS: usize = 3;

/// A point, or a connected set of points such as a ring, a line or a plateau.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Minimum {
    /// Of a set, one of its points.
    pub x: Vec<f64>,
    pub loss: f64,
    /// Whether no minimum found is lower.
    pub lowest: bool,
    /// False for a set.
    pub isolated: bool,
    /// `x`, and for a set the others that were found.
    #[serde(skip)]
    #[ts(skip)]
    pub points: Vec<Vec<f64>>,
}

impl Minimum {
    fn nearest_point(&self, x: &[f64]) -> &[f64] {
        &self.points[arg_max(self.points.iter().map(|point| -distance(point, x)))]
    }

    /// A point of each that are near each other. Alternating projections spare comparing all pairs.
    fn nearest_pair<'a>(&'a self, other: &'a Self) -> [&'a [f64]; 2] {
        let there = other.nearest_point(self.nearest_point(&other.x));
        [self.nearest_point(there), there]
    }

    fn distance(&self, x: &[f64]) -> f64 {
        distance(self.nearest_point(x), x)
    }
}

/// A minimum's loss, without the residue that polishing leaves where it is really 0.
pub fn shown_loss(loss: f64, digits: usize) -> String {
    talweg_core::text::format_significant(if loss.abs() < 1e-14 { 0.0 } else { loss }, digits)
}

/// The cells below all their neighbours, lowest first.
pub(super) fn grid_minima(samples: &Samples) -> Vec<usize> {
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

/// `problem` without what polishing does not depend on, so that a stage's key does not either.
pub fn polishing_problem(problem: &Problem) -> Problem {
    Problem { start: vec![], steps: POLISHING_STEPS, noise: None, seed: 0, ..problem.clone() }
}

/// Marks the lowest minima, and sorts by loss.
pub(super) fn rank(mut minima: Vec<Minimum>, dimension: usize, polisher: &Polisher) -> Vec<Minimum> {
    let lowest = minima.iter().map(|minimum| minimum.loss).fold(f64::INFINITY, f64::min);
    let tie = polisher.tie(lowest);
    for minimum in &mut minima {
        minimum.lowest = minimum.loss <= lowest + tie;
    }

    // Ties go by position, so that rounding cannot change which basin gets which colour.
    for index in (0..dimension).rev() {
        minima = sorted_by(&minima, |minimum| (minimum.x[index] / polisher.radius).round() + 0.0);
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

    /// Whether the ground is level from `x` to a slope that leads down, or else is level everywhere.
    fn is_on_terrace(&self, polisher: &Polisher, x: &[f64], loss: f64) -> bool {
        let values = &self.samples.values;
        let tie = polisher.tie(loss);
        let lowest = arg_max(values.iter().map(|value| -value));
        if values[lowest] < loss - tie {
            polisher.falls_before_rising(x, &self.point_of(lowest))
        } else {
            !values.iter().any(|&value| value > loss + tie)
        }
    }

    /// Adds the set of minima that holds `x`, as one with the known sets that it is connected with.
    fn add_set(&self, polisher: &Polisher, minima: &mut Vec<Minimum>, x: Vec<f64>, loss: f64) -> Result<()> {
        let mut points = vec![x.clone()];
        points.extend(floor::trace(polisher, &self.plane, self.samples, &x));
        let traced = Minimum { x, loss, lowest: false, isolated: false, points };

        let mut gaps = Vec::new();
        for other in minima.iter() {
            let [here, there] = traced.nearest_pair(other);
            gaps.push(if polisher.is_level_set(other, loss) { distance(here, there) } else { f64::INFINITY });
        }
        let mut set = traced.clone();
        for index in ranking(&gaps).into_iter().take(NEIGHBOURING_SETS) {
            let other = &mut minima[index];
            if gaps[index].is_finite() && polisher.are_connected(traced.nearest_pair(other), loss)? {
                // A set keeps the first point that was found of it.
                set.x.clone_from(&other.x);
                set.points.append(&mut other.points);
            }
        }
        minima.retain(|minimum| !minimum.points.is_empty());
        minima.push(set);
        Ok(())
    }
}

impl Stage for FindMinima<'_> {
    type Output = Vec<Minimum>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<Minimum>> {
        let diagonal = distance(&self.point_of(0), &self.point_of(self.samples.grid.cells() - 1));
        let scale = self.samples.tone.softness.min(1.0);
        let polisher = &Polisher { problem: &self.problem, radius: 1e-3 * diagonal, scale, lbfgs: self.lbfgs };

        let mut minima: Vec<Minimum> = Vec::new();
        for candidate in self.candidates() {
            runner.checkpoint().await?;
            let Some(x) = polisher.polish(candidate)? else { continue };
            let loss = self.problem.loss(&x);
            if minima.iter().any(|known| polisher.belongs_to(known, &x, loss)) {
                continue;
            }
            if polisher.is_in_set(&x)? && !self.is_on_terrace(polisher, &x, loss) {
                self.add_set(polisher, &mut minima, x, loss)?;
            } else if polisher.is_strict_minimum(&x) {
                minima.push(Minimum { points: vec![x.clone()], x, loss, lowest: false, isolated: true });
            }
        }
        Ok(rank(minima, self.dimension(), polisher))
    }
}

/// The minima that can be reached from the view or from `hints`, or that the preset knows, lowest first.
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
    let problem = polishing_problem(&landscape.problem);
    let known = landscape.preset.minima;
    runner.stage("minima", FindMinima { problem, plane: plane.canonical(), samples, known, hints, lbfgs }).await
}

/// A star on each lowest minimum and a small cross on the others. A set is dotted, darkly if it is lowest.
pub fn marks(arrays: &mut Arrays, minima: &[Minimum], place: &dyn Fn(&[f64]) -> Point) -> Vec<Layer> {
    let mut layers = Vec::new();
    for (lowest, symbol, opacity) in [(false, Symbol::Plus, 0.3), (true, Symbol::Star, 0.8)] {
        let mut points = Vec::new();
        let mut dots = Vec::new();
        for minimum in minima.iter().filter(|minimum| minimum.lowest == lowest) {
            let marks = if minimum.isolated { &mut points } else { &mut dots };
            marks.extend(minimum.points.iter().map(|x| place(x)));
        }
        if !dots.is_empty() {
            layers.push(arrays.shapes(&dots, Form::Dots(1.2), Tint::Ink).faint(opacity).into());
        }
        layers.push(Layer::Marks(Marks { points, symbol, swatch: None }));
    }
    layers
}
