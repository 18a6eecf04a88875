//! Runs a kernel on batches of cells.

use crate::checked;
use crate::narrowed;
use crate::{Gpu, OwnedBuffer};
use std::sync::Arc;
use talweg_core::device::{Device, GpuResult, LARGEST_BINDING, LoadedKernel};
use talweg_core::executor::Task;
use talweg_core::kernel::{Program, Tables};
use wgpu::BufferUsages;

const WORKGROUP_SIZE: usize = 64;
/// A software adapter takes as long to read a step's table as to make the step, so several cells share each read.
/// That repays the longer compilation from this many cells × steps, and while the shader stays within so many lines.
const WORK_FOR_LANES: usize = 1 << 20;
const LINES_FOR_LANES: usize = 640;
const MOST_LANES: usize = 8;

/// A compiled kernel with its tables on the GPU.
pub struct Launcher {
    gpu: Arc<Gpu>,
    pipeline: wgpu::ComputePipeline,
    tables: OwnedBuffer,
    /// The shader's `Launch`, whose first field is set for each batch.
    header: [u32; 8],
    width: usize,
    /// The cells of one invocation.
    lanes: usize,
}

impl Launcher {
    pub async fn new(gpu: Arc<Gpu>, program: &Program, tables: &Tables, cells: usize) -> Result<Self, String> {
        let is_wide = gpu.is_software() && cells.saturating_mul(tables.steps) >= WORK_FOR_LANES && cells >= 1 << 12;
        let lanes = if is_wide { 1 << (LINES_FOR_LANES / program.size()).clamp(1, MOST_LANES).ilog2() } else { 1 };
        let source = program.wgsl(lanes);
        let narrow: Vec<f32> = tables.values.iter().map(|&value| narrowed(value)).collect();
        let (pipeline, buffer) =
            checked(&gpu, || (gpu.pipeline(source), gpu.buffer_of(&narrow, BufferUsages::STORAGE))).await?;
        let [_, column_table, row_table, step_table] = tables.offsets;
        let header =
            [0, tables.columns, tables.steps, column_table, row_table, step_table, 0, 0].map(|field| field as u32);
        Ok(Self { gpu, pipeline, tables: buffer, header, width: program.width(tables.steps), lanes })
    }

    async fn launch(&self, cells: &[u32]) -> Result<Vec<f64>, String> {
        let gpu = &self.gpu;
        let count = cells.len() * self.width;
        let mut header = self.header;
        header[0] = cells.len() as u32;
        let submit = || {
            let header = gpu.buffer_of(&header, BufferUsages::UNIFORM);
            let indices = gpu.buffer_of(cells, BufferUsages::STORAGE);
            let results = gpu.buffer(4 * count, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
            let staging = gpu.buffer(4 * count, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
            let bindings =
                gpu.bind(&self.pipeline.get_bind_group_layout(0), &[&header, &self.tables, &indices, &results]);
            let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            {
                let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
                pass.set_pipeline(&self.pipeline);
                pass.set_bind_group(0, &bindings, &[]);
                pass.dispatch_workgroups(cells.len().div_ceil(WORKGROUP_SIZE * self.lanes) as u32, 1, 1);
            }
            encoder.copy_buffer_to_buffer(&results.0, 0, &staging.0, 0, 4 * count as u64);
            gpu.queue.submit([encoder.finish()]);
            staging
        };
        let staging = checked(gpu, submit).await?;
        Ok(gpu.read::<f32>(&staging).await?.into_iter().take(count).map(f64::from).collect())
    }
}

impl LoadedKernel for Launcher {
    fn capacity(&self) -> usize {
        (LARGEST_BINDING / self.width).clamp(1, 1 << 20)
    }

    fn run<'a>(&'a self, cells: &'a [u32]) -> Task<'a, GpuResult<Vec<f64>>> {
        Box::pin(self.launch(cells))
    }
}
