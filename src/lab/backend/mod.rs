//! Chooses between GPU and CPU, and feeds either with batches short enough to be cancelled.

mod cpu;
mod gpu;
mod grid;
mod job;
mod pace;

pub(crate) use cpu::CpuKernel;
pub use grid::GridKernel;
pub(crate) use job::Submissions;

use crate::Runner;
use talweg_core::error::{Error, Result};
use talweg_core::report::{Backend, Usage};
use talweg_core::spec::{Choice, Param, Reader};

pub const TOO_SMALL: &str = "the work is too small to repay a GPU";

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
    let detail = if runner.preference() == Preference::Cpu { "the spec asks for it" } else { reason };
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

/// Takes a cell's number and its outputs.
type Store<'a> = dyn FnMut(u32, &[f64]) + 'a;

/// Hands the outputs of a batch to `store`, cell by cell.
fn store_batch(cells: &[u32], outputs: &[f64], store: &mut Store) {
    for (&cell, outputs) in cells.iter().zip(outputs.chunks(outputs.len() / cells.len())) {
        store(cell, outputs);
    }
}

/// A [`Store`] that lays the outputs of `count` cells out in `all`, in the order of the cells.
fn store_in(all: &mut Vec<f64>, count: usize) -> impl FnMut(u32, &[f64]) {
    move |cell, outputs| {
        all.resize(count * outputs.len(), 0.0);
        all[cell as usize * outputs.len()..][..outputs.len()].copy_from_slice(outputs);
    }
}
