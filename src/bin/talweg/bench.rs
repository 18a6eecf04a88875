//! `talweg bench`: the kernels on this machine's GPU, beside the CPU. `docs/performance.md` explains the figures.

use serde_json::json;
use std::time::Instant;
use talweg::labs::{Blocking, Session};
use talweg::{Error, Result};
use talweg_core::device::Device;
use talweg_core::executor::{Job, OnCpu};
use talweg_core::random::Stream;
use talweg_gpu::Gpu;
use talweg_lab::claims::median;
use talweg_methods::bayes::method::{Acquisition, Gp, Hyperparameters, Kernel};
use talweg_methods::covering::method::smoothed::SmoothedSearch;
use talweg_methods::covering::method::{Body, CoverProblem, Region};

const ROUNDS: usize = 5;
/// As many as a suggestion scores.
const CANDIDATES: usize = 1024;
const FORMULAS: [&str; 2] = ["(1 - x)^2 + 100(y - x^2)^2", "sin(3x) exp(-y^2) + (x^2 + y^2)/4"];

struct Timing {
    milliseconds: f64,
    outputs: Vec<f64>,
}

/// The median time of some rounds. A warm-up round before them compiles the shaders, and gives the outputs.
fn timed(work: &mut dyn FnMut(usize) -> Result<Vec<f64>>) -> Result<Timing> {
    let outputs = work(0)?;
    let mut times = Vec::new();
    for round in 1..=ROUNDS {
        let started = Instant::now();
        work(round)?;
        times.push(1e3 * started.elapsed().as_secs_f64());
    }
    Ok(Timing { milliseconds: median(&times), outputs })
}

fn row(name: &str, [cpu, gpu]: [Timing; 2]) -> String {
    let agree = |(cpu, gpu): &(&f64, &f64)| (*cpu - *gpu).abs() <= 0.01 * (0.01 + cpu.abs());
    let agreeing = cpu.outputs.iter().zip(&gpu.outputs).filter(agree).count();
    let percent = 100.0 * agreeing as f64 / cpu.outputs.len() as f64;
    let speedup = cpu.milliseconds / gpu.milliseconds;
    format!("| {name} | {:.2} ms | {:.2} ms | {speedup:.2}× | {percent:.1}% |\n", cpu.milliseconds, gpu.milliseconds)
}

fn on_gpu(gpu: &Gpu, job: &Job) -> Result<Vec<f64>> {
    pollster::block_on(gpu.run(job)).map_err(Error::Gpu)
}

fn sweep(formula: &str, side: usize, steps: usize) -> Result<String> {
    let session = Session::default();
    let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
        timed(&mut |round| {
            // A new seed keeps the session from answering out of its cache.
            let spec = json!({
                "lab": "sweep", "formula": formula, "bounds": [[-2, 2], [-2, 2]], "resolution": side, "steps": steps,
                "run": {"optimizer": "adam", "lr": 0.02}, "backend": backend, "seed": round,
            });
            Ok(pollster::block_on(session.run(&spec, &Blocking))?.arrays.get("loss").to_vec())
        })
    });
    Ok(row(&format!("Adam on `{formula}`, {side}² × {steps}"), [cpu?, gpu?]))
}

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

pub fn run() -> Result<String> {
    let gpu = pollster::block_on(Gpu::request())
        .map_err(|reason| Error::Gpu(format!("The benchmark needs a GPU, but {reason}.")))?;
    let kind = if gpu.is_software() { ", a software adapter" } else { "" };
    let mut table = format!("\n### Natively, on one thread and on {}{kind}\n\n", gpu.name());
    table += "| Work | CPU | GPU | Gain | Answers that agree |\n| --- | --- | --- | --- | --- |\n";
    for formula in FORMULAS {
        table += &sweep(formula, 256, 100)?;
    }
    table += &sweep(FORMULAS[0], 256, 1000)?;
    table += &[covering(&gpu, 48)?, covering(&gpu, 480)?].concat();
    for count in [1, CANDIDATES, 10 * CANDIDATES] {
        table += &acquisition(&gpu, count)?;
    }
    Ok(table)
}
