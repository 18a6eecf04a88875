//! Chooses between GPU and CPU, and feeds either with batches short enough to be cancelled.

mod cpu;
mod gpu;
mod grid;
mod job;
mod pace;
mod precision;
#[cfg(not(target_arch = "wasm32"))]
mod threads;

pub(crate) use cpu::interpret_grid;
pub use grid::GridKernel;
pub(crate) use job::Submissions;
pub use precision::{PrecisionUsed, read_precision};

use crate::Runner;
use talweg_core::error::{Error, Result};
use talweg_core::report::{Backend, Usage};
use talweg_core::spec::{Choice, Param, Reader};

pub const TOO_SMALL: &str = "the work is too small to repay a GPU";
pub(crate) const SOFTWARE_IS_SLOWER: &str = "a software adapter is no faster at this";
const ASKED: &str = "the spec asks for it";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preference {
    Auto,
    Cpu,
    Gpu,
}

impl Preference {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let param = Param::new(
            "backend",
            "Compute on",
            "Automatic sends wide work to the GPU and keeps paths exact on the CPU.",
        );
        let options = Choice::list(&[("auto", "Automatic"), ("cpu", "CPU"), ("gpu", "GPU")]);
        reader.choice(param, options, "auto")?;
        Ok(Self::of(reader))
    }

    /// The preference of the spec that `reader` is reading, once `backend` has been read.
    pub fn of(reader: &Reader) -> Self {
        match reader.resolved().get("backend").and_then(|name| name.as_str()) {
            Some("cpu") => Self::Cpu,
            Some("gpu") => Self::Gpu,
            _ => Self::Auto,
        }
    }
}

/// Work that ran on the CPU for `reason`.
pub fn on_cpu(runner: &Runner, task: &'static str, reason: &str) -> Usage {
    let detail = if runner.preference() == Preference::Cpu { ASKED } else { reason };
    Usage { task, backend: Backend::Cpu, detail: detail.into(), surprising: runner.preference() == Preference::Gpu }
}

/// The CPU takes over from a GPU that has failed, unless the spec insists.
pub fn after_failure(runner: &Runner, task: &'static str, failure: &str) -> Result<Usage> {
    if runner.preference() == Preference::Gpu {
        return Err(Error::Gpu(format!(
            "The spec asks for the GPU, but {failure}. Run it again, or set backend to auto."
        )));
    }
    Ok(Usage { surprising: true, ..on_cpu(runner, task, failure) })
}

/// Takes some cells' numbers, and their outputs one cell after another.
type Store<'a> = dyn FnMut(&[u32], &[f64]) + 'a;

/// Copies the `outputs` of `cells` to their places in `all`, which has those of every cell in order.
pub fn place_outputs(all: &mut [f64], cells: &[u32], mut outputs: &[f64]) {
    let width = outputs.len() / cells.len().max(1);
    for neighbours in cells.chunk_by(|cell, next| cell + 1 == *next) {
        let (own, rest) = outputs.split_at(neighbours.len() * width);
        all[neighbours[0] as usize * width..][..own.len()].copy_from_slice(own);
        outputs = rest;
    }
}
