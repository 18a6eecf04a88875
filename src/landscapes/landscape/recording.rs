//! A run on the GPU, step by step, for a spec that insists on it.

use talweg_core::error::Result;
use talweg_core::kernel::Grid;
use talweg_core::optim::{Ensemble, Optimizer, Problem, Trace};
use talweg_core::report::Backend;
use talweg_lab::Runner;
use talweg_lab::backend::{GridKernel, on_cpu};

/// The run in single precision, or `None` if the CPU must make it. Either way, this notes where it runs.
pub(super) async fn record(runner: &Runner<'_>, problem: &Problem, optimizer: &Optimizer) -> Result<Option<Trace>> {
    let ensemble = Ensemble { problem, optimizer, swept: [""; 2], tolerance: None };
    let Some((program, read_trace)) = ensemble.recording() else {
        runner.note(on_cpu(runner, "paths", &format!("{} has no kernel", optimizer.method.title)));
        return Ok(None);
    };

    let grid = Grid { columns: vec![0.0], rows: vec![0.0], steps: problem.steps, seed: problem.seed };
    let mut kernel = GridKernel::new(runner, "paths", program, &grid).await?;
    let trace = if kernel.usage.backend == Backend::Gpu { Some(read_trace(&kernel.run_all().await?)) } else { None };
    runner.note(kernel.usage);
    Ok(trace)
}
