//! The scores of a Bayesian search's candidates, and a whole search.

use super::timing::{on_gpu, row, timed};
use serde_json::{Value, json};
use std::time::Instant;
use talweg_core::device::Device;
use talweg_core::error::Result;
use talweg_core::executor::OnCpu;
use talweg_core::random::Stream;
use talweg_gpu::Gpu;
use talweg_methods::bayes::method::{Acquisition, Adapter, Gp, Hyperparameters, Kernel};

/// As many as a suggestion scores.
const CANDIDATES: usize = 1024;
const EVALUATIONS: usize = 400;

/// LogEI for `count` candidates, in six dimensions.
fn acquisition(gpu: &Gpu, observations: usize, count: usize) -> Result<String> {
    let mut stream = Stream::new(0, "bench", &[]);
    let acquisition = Acquisition::LogEi(0.5);
    let [x, candidates] = [observations, count].map(|count| (0..count).map(|_| stream.point(6)).collect::<Vec<_>>());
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
        let scored = OnCpu::finish(gp.predict_and_score(&OnCpu, "", acquisition, &candidates))?;
        Ok(scored.into_iter().map(|(_, score)| score).collect())
    })?;
    let adapter = if gpu.is_software() { Adapter::Software } else { Adapter::Hardware };
    let gpu = timed(&mut |_| {
        let results = on_gpu(gpu, &gp.job(acquisition, &candidates, adapter))?;
        Ok(results.into_iter().skip(2).step_by(3).collect())
    })?;
    Ok(row(&format!("Scores of {count} candidates, with {observations} observations"), [cpu, gpu]))
}

/// The milliseconds and the regret of one search, with its figures.
fn search_on(backend: &str) -> Result<(f64, Value)> {
    let spec = json!({
        "lab": "bayes",
        "preset": "hartmann6",
        "evaluations": EVALUATIONS,
        "baselines": [],
        "seeds": 1,
        "backend": backend,
    });
    let started = Instant::now();
    let report = crate::run(&spec)?;
    let milliseconds = 1e3 * started.elapsed().as_secs_f64();
    Ok((milliseconds, report.to_json()["result"]["methods"][0]["median_regret"].take()))
}

/// The two searches take different paths, so their regrets stand where other rows have their agreement.
fn search() -> Result<String> {
    let (cpu, cpu_regret) = search_on("cpu")?;
    let (gpu, gpu_regret) = search_on("gpu")?;
    let [cpu_regret, gpu_regret] = [cpu_regret, gpu_regret].map(|regret| regret.as_f64().unwrap_or(f64::NAN));
    let name = format!("LogEI on Hartmann-6, {EVALUATIONS} evaluations");
    let speedup = cpu / gpu;
    Ok(format!("| {name} | {cpu:.0} ms | {gpu:.0} ms | {speedup:.2}× | regrets {cpu_regret:.1e}, {gpu_regret:.1e} |\n"))
}

pub fn rows(gpu: &Gpu) -> Result<String> {
    let mut rows = acquisition(gpu, 50, 1)?;
    for observations in [50, EVALUATIONS] {
        for count in [CANDIDATES, 10 * CANDIDATES] {
            rows += &acquisition(gpu, observations, count)?;
        }
    }
    Ok(rows + &search()?)
}
