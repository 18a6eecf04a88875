//! `talweg bench`: the kernels on this machine's GPU, beside the CPU. `docs/performance.md` explains the figures.

mod acquisition;
mod covering;
pub mod language;
mod sweeps;
mod timing;

pub use sweeps::time_specs;

use crate::{Error, Result};
use talweg_core::device::Device;
use talweg_gpu::Gpu;

pub fn run() -> Result<String> {
    let gpu = pollster::block_on(Gpu::request())
        .map_err(|reason| Error::Gpu(format!("The benchmark needs a GPU, but {reason}.")))?;
    let kind = if gpu.is_software() { ", a software adapter" } else { "" };
    let mut table = format!("\n### Natively, on one thread and on {}{kind}\n\n", gpu.name());
    table += "| Work | CPU | GPU | Gain | Answers that agree |\n| --- | --- | --- | --- | --- |\n";
    table += &sweeps::rows()?;
    table += &covering::rows(&gpu)?;
    table += &acquisition::rows(&gpu)?;
    Ok(table)
}
