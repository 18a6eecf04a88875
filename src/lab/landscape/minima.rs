//! Finds a formula's local minima, by polishing the dips of its sampled field.

use super::LandscapeProblem;
use super::field::{Plane, Samples};
use crate::Runner;
use serde::Serialize;
use serde_json::json;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::optim::{Optimizer, OptimizerRun, Problem};
use talweg_core::report::{Layer, Marks, Point, Symbol};
use talweg_core::scalar::{distance, norm, sorted_by};

const MOST_MINIMA: usize = 200;
/// Above this many variables a Hessian per step is too slow to follow a drag.
const LARGEST_FOR_NEWTON: usize = 8;
const POLISHING_STEPS: usize = 300;

#[derive(Clone, Debug, Serialize)]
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
fn dips(samples: &Samples) -> Vec<usize> {
    let columns = samples.grid.columns.len();
    let rows = samples.grid.rows.len();
    let is_dip = |&cell: &usize| {
        let around = |index: usize, count: usize| index.saturating_sub(1)..(index + 2).min(count);
        let mut neighbours = around(cell / columns, rows)
            .flat_map(|row| around(cell % columns, columns).map(move |column| row * columns + column));
        let value = samples.values[cell];
        // Of equal neighbours, only the first counts.
        value.is_finite()
            && !neighbours
                .any(|other| samples.values[other] < value || (samples.values[other] == value && other < cell))
    };
    sorted_by(&(0..samples.values.len()).filter(is_dip).collect::<Vec<_>>(), |&cell| samples.values[cell])
}

/// Whether the loss rises in every direction tried. Unlike a test of the gradient, this also works at a kink.
fn is_strict_minimum(problem: &Problem, x: &[f64], reach: f64) -> bool {
    let loss = problem.loss(x);
    let rises = |moves: &[(usize, f64)]| {
        let mut probe = x.to_vec();
        moves.iter().for_each(|&(index, share)| probe[index] += share * reach);
        problem.loss(&probe) > loss + 1e-14 * loss.abs()
    };
    let diagonals = |index: usize, sign: f64| {
        index == 0 || [0.5, -0.5, 1.0, -1.0, 2.0, -2.0].iter().all(|&slant| rises(&[(index, sign), (index - 1, slant)]))
    };
    (0..x.len()).all(|index| [1.0, -1.0].iter().all(|&sign| rises(&[(index, sign)]) && diagonals(index, sign)))
}

fn polish(problem: &Problem, seed: Vec<f64>, reach: f64) -> Result<Option<Vec<f64>>> {
    let descend = |start: Vec<f64>, run| -> Result<OptimizerRun> {
        let problem = Problem { start, steps: POLISHING_STEPS, noise: None, ..problem.clone() };
        let mut walk = OptimizerRun::new(&problem, &Optimizer::new(&run, POLISHING_STEPS)?);
        walk.finish();
        Ok(walk)
    };
    let is_small = seed.len() <= LARGEST_FOR_NEWTON;
    let mut walk = descend(seed, json!({"optimizer": if is_small { "newton" } else { "lbfgs" }}))?;
    let failed = |walk: &OptimizerRun| walk.stop.is_some_and(|reason| reason.is_failure());
    if is_small && !failed(&walk) && norm(&walk.here.gradient) * reach > 1e-8 * walk.here.loss.abs().max(reach * reach)
    {
        // Newton stalls at kinks.
        walk = descend(walk.x, json!({"optimizer": "nelder-mead", "size": reach}))?;
    }
    let x: Vec<f64> = walk.x.iter().map(|&x| if x.abs() < 1e-9 * reach { 0.0 } else { x }).collect();
    Ok((!failed(&walk) && is_strict_minimum(problem, &x, reach)).then_some(x))
}

/// The isolated minima that can be reached from the view or from `hints`, or that the preset knows, lowest first.
pub async fn find(
    runner: &Runner<'_>,
    terrain: &LandscapeProblem,
    plane: &Plane,
    samples: &Samples,
    hints: &[Vec<f64>],
) -> Result<Arc<Vec<Minimum>>> {
    let problem = &terrain.problem;
    let grid = &samples.grid;
    let corners = [0, grid.cells() - 1].map(|cell| plane.point(grid.values_at(cell)));
    let search = async {
        let reach = 1e-3 * distance(&corners[0], &corners[1]);
        let known = terrain.preset.minima.iter().filter(|x| x.len() == terrain.dimension()).map(|x| x.to_vec());
        let most = if terrain.dimension() <= LARGEST_FOR_NEWTON { MOST_MINIMA } else { 3 };
        let mut minima: Vec<Minimum> = Vec::new();
        for seed in known
            .chain(hints.iter().take(most).cloned())
            .chain(dips(samples).into_iter().take(most).map(|cell| plane.point(grid.values_at(cell))))
        {
            runner.checkpoint().await?;
            if let Some(x) =
                polish(problem, seed, reach)?.filter(|x| minima.iter().all(|known| distance(&known.x, x) > reach))
            {
                minima.push(Minimum { loss: problem.loss(&x), x, lowest: false });
            }
        }
        let lowest = minima.iter().map(|minimum| minimum.loss).fold(f64::INFINITY, f64::min);
        let tie = 1e-9 * (lowest.abs() + samples.tone.softness.min(1.0));
        minima.iter_mut().for_each(|minimum| minimum.lowest = minimum.loss <= lowest + tie);
        // Ties go by position, so that rounding cannot change which basin gets which colour.
        for index in (0..terrain.dimension()).rev() {
            minima = sorted_by(&minima, |minimum| (minimum.x[index] / reach).round() + 0.0);
        }
        Ok(sorted_by(&minima, |minimum| ((minimum.loss - lowest) / tie).round()))
    };
    runner
        .stage_by_key(
            "minima",
            format!("{}{corners:?}{hints:?}", runner.key(&["formula", "goal", "constants"])),
            search,
        )
        .await
}

/// A star on each lowest minimum, and a small cross on the others.
pub fn marks(minima: &[Minimum], place: &dyn Fn(&Minimum) -> Point) -> [Layer; 2] {
    [(false, Symbol::Plus), (true, Symbol::Star)].map(|(lowest, symbol)| {
        let points = minima.iter().filter(|minimum| minimum.lowest == lowest).map(place).collect();
        Layer::Marks(Marks { points, symbol, swatch: None })
    })
}
