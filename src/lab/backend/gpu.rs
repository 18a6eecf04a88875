//! The cells of a grid on the GPU, in batches. A batch of long runs takes several submissions, each of some steps.

use super::Store;
use super::pace::{FIRST_DEPTH_ON_GPU, FIRST_WORK_ON_GPU, GpuPace};
use crate::Runner;
use std::borrow::Cow;
use std::sync::Arc;
use talweg_core::device::{Device, GpuResult, LoadedKernel, MAX_DISPATCH_STEPS};
use talweg_core::error::Result;
use talweg_core::kernel::{Grid, Program, Tables};

/// The cells that keep every lane busy. Fewer would take as long, so a batch gives up steps instead.
const MIN_BATCH_ON_HARDWARE: usize = 1 << 16;
const MIN_BATCH_ON_SOFTWARE: usize = 1 << 12;
/// Neighbours tend to stop together, so this many stay side by side.
const BLOCK: usize = 64;

/// Bounds one submission.
#[derive(Clone, Copy)]
struct Paces {
    /// In cells times steps.
    work: GpuPace,
    /// In steps.
    depth: GpuPace,
}

impl Paces {
    fn steps_for(&self, cells: usize) -> usize {
        self.work.parts_of(cells).min(self.depth.parts_of(1)).min(MAX_DISPATCH_STEPS)
    }

    fn learn(&mut self, cells: usize, steps: usize, milliseconds: f64) {
        self.work.learn(cells as f64 * steps as f64, milliseconds);
        self.depth.learn(steps as f64, milliseconds);
    }
}

/// `cells` in an order in which every batch is a fair sample. A region that diverges at once would otherwise teach the
/// pace a size that is far too large for the next.
fn scattered(cells: &[u32]) -> Vec<u32> {
    let blocks = cells.len().div_ceil(BLOCK);
    // Strides of the golden ratio spread evenly, and reach every block if they have no common factor with the count.
    let is_coprime =
        |stride: &usize| (2..=*stride).all(|factor| !(stride.is_multiple_of(factor) && blocks.is_multiple_of(factor)));
    let stride = ((0.618 * blocks as f64) as usize..).find(is_coprime).unwrap_or(1);
    let mut order = Vec::with_capacity(cells.len());
    let mut block = 0;
    for _ in 0..blocks {
        order.extend_from_slice(&cells[BLOCK * block..cells.len().min(BLOCK * (block + 1))]);
        block = (block + stride) % blocks;
    }
    order
}

pub(super) struct GpuKernel {
    kernel: Box<dyn LoadedKernel>,
    steps: usize,
    /// Whether the shader can go on from an earlier submission.
    resumes: bool,
    min_batch: usize,
    /// For the first steps of a batch.
    paces: Paces,
}

impl GpuKernel {
    pub async fn load(gpu: Arc<dyn Device>, program: &Program, tables: &Tables, grid: &Grid) -> GpuResult<Self> {
        let is_hardware = !gpu.is_software();
        let min_batch = if is_hardware { MIN_BATCH_ON_HARDWARE } else { MIN_BATCH_ON_SOFTWARE };
        let pace = |instructions: usize| GpuPace::new(instructions as f64 / program.size() as f64, is_hardware);
        let paces = Paces { work: pace(FIRST_WORK_ON_GPU), depth: pace(FIRST_DEPTH_ON_GPU) };
        let resumes = paces.steps_for(grid.cells().min(min_batch)) < grid.steps;
        let kernel = gpu.load(program, tables, grid.cells(), resumes).await?;
        Ok(Self { kernel, steps: grid.steps, resumes, min_batch, paces })
    }

    fn batch_size(&self) -> usize {
        self.paces.work.parts_of(self.steps.max(1)).max(self.min_batch).min(self.kernel.capacity())
    }

    /// Stores the outputs of `cells`. If the GPU fails, this gives the reason and the cells that are left.
    pub async fn run(
        &mut self,
        runner: &Runner<'_>,
        cells: &[u32],
        store: &mut Store<'_>,
    ) -> Result<Option<(String, Vec<u32>)>> {
        let order = if cells.len() > self.batch_size() { Cow::Owned(scattered(cells)) } else { Cow::Borrowed(cells) };
        let mut cells = &order[..];
        while !cells.is_empty() {
            let (batch, rest) = cells.split_at(self.batch_size().min(cells.len()));
            match self.run_batch(runner, batch).await? {
                Ok(outputs) => store(batch, &outputs),
                Err(failure) => return Ok(Some((failure, cells.to_vec()))),
            }
            cells = rest;
        }
        Ok(None)
    }

    async fn run_batch(&mut self, runner: &Runner<'_>, cells: &[u32]) -> Result<GpuResult<Vec<f64>>> {
        let mut paces = self.paces;
        let mut first = 0;
        loop {
            runner.checkpoint().await?;
            let last = if self.resumes { self.steps.min(first + paces.steps_for(cells.len())) } else { self.steps };
            let started = runner.host.now();
            let outputs = self.kernel.run(cells, first..last).await;
            paces.learn(cells.len(), (last - first).max(1), runner.host.now() - started);
            // Later steps are cheaper, as cells stop, and say nothing about the next batch's first.
            if first == 0 {
                self.paces = paces;
            }
            if last == self.steps || outputs.is_err() {
                return Ok(outputs);
            }
            first = last;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattering_keeps_every_cell() {
        for count in (1..3000).step_by(37).chain([1 << 16]) {
            let cells = Vec::from_iter(0..count);
            let mut order = scattered(&cells);
            order.sort_unstable();
            assert_eq!(order, cells);
        }
    }
}
