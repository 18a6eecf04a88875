//! The scores of a Bayesian search's candidates.

use super::timing::{on_gpu, row, timed};
use talweg_core::error::Result;
use talweg_core::executor::OnCpu;
use talweg_core::random::Stream;
use talweg_gpu::Gpu;
use talweg_methods::bayes::method::{Acquisition, Gp, Hyperparameters, Kernel};

/// As many as a suggestion scores.
const CANDIDATES: usize = 1024;

/// LogEI for some candidates, in six dimensions with 50 observations.
fn acquisition(gpu: &Gpu, count: usize) -> Result<String> {
    let mut stream = Stream::new(0, "bench", &[]);
    let acquisition = Acquisition::LogEi(0.5);
    let [x, candidates] = [50, count].map(|count| (0..count).map(|_| stream.point(6)).collect::<Vec<_>>());
    let y: Vec<f64> = x.iter().map(|x| libm::sin(5.0 * x[0]) + x[5]).collect();
    let hyperparameters = Hyperparameters {
        kernel: Kernel::Matern,
        length_scales: vec![0.5; 6],
        signal_variance: 1.0,
        noise_variance: 0.01,
        mean: 0.0,
    };
    let gp = Gp::new(hyperparameters, &x, &y);
    let cpu = timed(&mut |_| {
        Ok(OnCpu::finish(gp.predict_and_score(&OnCpu, "", acquisition, &candidates))?
            .iter()
            .map(|scored| scored.1)
            .collect())
    })?;
    let gpu =
        timed(&mut |_| Ok(on_gpu(gpu, &gp.job(acquisition, &candidates))?.into_iter().skip(2).step_by(3).collect()))?;
    Ok(row(&format!("Scores of {count} candidates: work {:.1e}", (count * 50 * 51) as f64), [cpu, gpu]))
}

pub fn rows(gpu: &Gpu) -> Result<String> {
    [1, CANDIDATES, 10 * CANDIDATES].into_iter().map(|count| acquisition(gpu, count)).collect()
}
