//! The steps of a covering search.

use super::timing::{on_gpu, row, timed};
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_covering::method::smoothed::SmoothedSearch;
use talweg_covering::method::{Body, CoverProblem, Polygon, Region, Solid};
use talweg_gpu::Gpu;

const BALLS: usize = 10;
/// As many as one job of the default covering has. Here they are a whole search, so that every smoothing is timed.
const STEPS: usize = 200;

/// The answers are the restarts' final radii.
fn covering(gpu: &Gpu, name: &str, body: Body, restarts: usize) -> Result<String> {
    let problem = CoverProblem::new(body, BALLS, false);
    let search = SmoothedSearch { problem: &problem, steps: STEPS, perturbations: 8, initial_smoothing: 0.3, seed: 0 };
    let start = |restart| problem.body.sample(BALLS, &mut Stream::new(0, "start", &[restart]));
    let starts: Vec<Vec<f64>> = (0..restarts).map(start).collect();

    let mut oracle = problem.oracle();
    let cpu = timed(&mut |_| {
        let final_radius = |(restart, start): (usize, &Vec<f64>)| {
            let centres = search.descend(&mut oracle, restart, start, 0..STEPS);
            oracle.radius(&centres)
        };
        Ok(starts.iter().enumerate().map(final_radius).collect())
    })?;
    let gpu = timed(&mut |_| {
        let state = on_gpu(gpu, &search.job(&starts, 0..STEPS))?;
        let ends = search.snapshots_in(&state, restarts).pop().unwrap_or_default();
        Ok(ends.iter().map(|centres| oracle.radius(centres)).collect())
    })?;
    Ok(row(&format!("Covering {name}, {STEPS} steps of {restarts} restarts"), [cpu, gpu]))
}

/// With the lab's default number of restarts, and with ten times as many.
pub fn rows(gpu: &Gpu) -> Result<String> {
    let square = Region::Polygon(Polygon::new(vec![vec![[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]]));
    let mut rows = String::new();
    for (name, body, restarts) in [("a square", Body::Flat(square), 48), ("a torus", Body::Solid(Solid::Torus), 8)] {
        rows += &covering(gpu, name, body.clone(), restarts)?;
        rows += &covering(gpu, name, body, 10 * restarts)?;
    }
    Ok(rows)
}
