//! The steps of a covering search.

use super::timing::{on_gpu, row, timed};
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_gpu::Gpu;
use talweg_methods::covering::method::smoothed::SmoothedSearch;
use talweg_methods::covering::method::{Body, CoverProblem, Region};

/// Five wide steps of the default covering.
fn covering(gpu: &Gpu, restarts: usize) -> Result<String> {
    let balls = 10;
    let steps = 0..5;
    let perturbations = 8;
    let problem = CoverProblem::new(Body::Flat(Region::Disk), balls, false);
    let CoverProblem { body, cloud, .. } = &problem;
    let search = SmoothedSearch { problem: &problem, steps: 100, perturbations, initial_smoothing: 0.3, seed: 0 };
    let starts: Vec<Vec<f64>> =
        (0..restarts).map(|restart| body.sample(balls, &mut Stream::new(0, "bench", &[restart]))).collect();
    let descend =
        |restart: usize| search.descend(&mut |centres| cloud.radius(centres), restart, &starts[restart], steps.clone());
    let cpu = timed(&mut |_| Ok((0..restarts).flat_map(descend).collect()))?;
    let gpu = timed(&mut |_| {
        let state = on_gpu(gpu, &search.job(&starts, steps.clone()))?;
        Ok(state.chunks(state.len() / restarts).flat_map(|state| state[..2 * balls].to_vec()).collect())
    })?;
    let work = 6 * perturbations * cloud.points.len() * restarts * balls * steps.len();
    Ok(row(&format!("Covering, 5 steps of {restarts} restarts: work {:.1e}", work as f64), [cpu, gpu]))
}

pub fn rows(gpu: &Gpu) -> Result<String> {
    Ok([covering(gpu, 48)?, covering(gpu, 480)?].concat())
}
