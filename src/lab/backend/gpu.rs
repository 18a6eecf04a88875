//! The cells of a grid on the GPU, in batches.

use super::pace::Pace;
use super::{Store, store_batch};
use crate::Runner;
use std::sync::Arc;
use talweg_core::device::{Device, GpuResult, LoadedKernel};
use talweg_core::error::Result;
use talweg_core::kernel::{Grid, Program, Tables};

pub(super) struct GpuKernel {
    kernel: Box<dyn LoadedKernel>,
    pace: Pace,
}

impl GpuKernel {
    pub async fn load(gpu: Arc<dyn Device>, program: &Program, tables: &Tables, grid: &Grid) -> GpuResult<Self> {
        let kernel = gpu.load(program, tables, grid.cells()).await?;
        Ok(Self { kernel, pace: Pace::on_gpu(program.size() * (grid.steps + 1)) })
    }

    /// Takes each batch off `cells` once it is stored. So if the GPU fails, the rest is left for the CPU.
    pub async fn run(
        &mut self,
        runner: &Runner<'_>,
        cells: &mut &[u32],
        store: &mut Store<'_>,
    ) -> Result<GpuResult<()>> {
        while !cells.is_empty() {
            runner.checkpoint().await?;
            let (batch, rest) = cells.split_at(self.pace.cells.min(self.kernel.capacity()).min(cells.len()));
            let started = runner.host.now();
            match self.kernel.run(batch).await {
                Ok(outputs) => store_batch(batch, &outputs, store),
                Err(failure) => return Ok(Err(failure)),
            }
            self.pace.learn(batch.len(), runner.host.now() - started);
            *cells = rest;
        }
        Ok(Ok(()))
    }
}
