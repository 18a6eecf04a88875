//! Times work on the CPU and on the GPU, and compares their answers.

use std::time::Instant;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Job;
use talweg_gpu::Gpu;
use talweg_lab::claims::median;

const ROUNDS: usize = 5;

pub struct Timing {
    milliseconds: f64,
    outputs: Vec<f64>,
}

/// The median time of some rounds. A warm-up round before them compiles the shaders, and gives the outputs.
pub fn timed(work: &mut dyn FnMut(usize) -> Result<Vec<f64>>) -> Result<Timing> {
    let outputs = work(0)?;
    let mut times = Vec::new();
    for round in 1..=ROUNDS {
        let started = Instant::now();
        work(round)?;
        times.push(1e3 * started.elapsed().as_secs_f64());
    }
    Ok(Timing { milliseconds: median(&times), outputs })
}

pub fn row(name: &str, [cpu, gpu]: [Timing; 2]) -> String {
    let agree = |(cpu, gpu): &(&f64, &f64)| (*cpu - *gpu).abs() <= 0.01 * (0.01 + cpu.abs());
    let agreeing = cpu.outputs.iter().zip(&gpu.outputs).filter(agree).count();
    let percent = 100.0 * agreeing as f64 / cpu.outputs.len() as f64;
    let speedup = cpu.milliseconds / gpu.milliseconds;
    format!("| {name} | {:.2} ms | {:.2} ms | {speedup:.2}× | {percent:.1}% |\n", cpu.milliseconds, gpu.milliseconds)
}

pub fn on_gpu(gpu: &Gpu, job: &Job) -> Result<Vec<f64>> {
    pollster::block_on(gpu.run(job)).map_err(Error::Gpu)
}
