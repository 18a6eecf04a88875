//! Runs a kernel on batches of cells.

use crate::{Gpu, OwnedBuffer, to_finite_f32, with_error_scopes};
use std::sync::Arc;
use talweg_core::device::{Device, GpuResult, LoadedKernel, MAX_BINDING};
use talweg_core::executor::Task;
use talweg_core::kernel::{Program, Tables};
use wgpu::BufferUsages;

const WORKGROUP_SIZE: usize = 64;
/// A software adapter takes as long to read a step's table as to make the step, so several cells share each read.
/// That repays the longer compilation from this many cells × steps, and while the shader stays within so many lines.
const MIN_WORK_FOR_LANES: usize = 1 << 20;
const MAX_LINES_FOR_LANES: usize = 640;
const MIN_CELLS_FOR_LANES: usize = 1 << 12;
const MAX_LANES: usize = 8;

/// The number of cells that one invocation runs in lockstep: a power of two.
fn lane_count(gpu: &Gpu, program: &Program, cells: usize, steps: usize) -> usize {
    let is_large = cells >= MIN_CELLS_FOR_LANES && cells.saturating_mul(steps) >= MIN_WORK_FOR_LANES;
    if !(gpu.is_software() && is_large) {
        return 1;
    }
    let max_lanes = (MAX_LINES_FOR_LANES / program.size()).clamp(1, MAX_LANES);
    1 << max_lanes.ilog2()
}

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
        let lanes = lane_count(&gpu, program, cells, tables.steps);
        let source = program.wgsl(lanes);
        let values = to_finite_f32(&tables.values);
        let create = || (gpu.pipeline(source, None), gpu.buffer_of(&values, BufferUsages::STORAGE));
        let (pipeline, buffer) = with_error_scopes(&gpu, create).await?;

        let [_, column_table, row_table, step_table] = tables.offsets;
        let header =
            [0, tables.columns, tables.steps, column_table, row_table, step_table, 0, 0].map(|field| field as u32);
        Ok(Self { gpu, pipeline, tables: buffer, header, width: program.width(tables.steps), lanes })
    }

    async fn launch(&self, cells: &[u32]) -> Result<Vec<f64>, String> {
        let staging = with_error_scopes(&self.gpu, || self.submit(cells)).await?;
        self.gpu.read_numbers(&staging, cells.len() * self.width).await
    }

    /// Returns the staging buffer that will hold the cells' outputs.
    fn submit(&self, cells: &[u32]) -> OwnedBuffer {
        let gpu = &self.gpu;
        let count = cells.len() * self.width;
        let mut header = self.header;
        header[0] = cells.len() as u32;

        let header = gpu.buffer_of(&header, BufferUsages::UNIFORM);
        let indices = gpu.buffer_of(cells, BufferUsages::STORAGE);
        let results = gpu.buffer(4 * count, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let layout = self.pipeline.get_bind_group_layout(0);
        let bindings = gpu.bind(&layout, &[&header, &self.tables, &indices, &results]);

        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(cells.len().div_ceil(WORKGROUP_SIZE * self.lanes) as u32, 1, 1);
        }
        gpu.submit_with_readback(encoder, &results, count)
    }
}

impl LoadedKernel for Launcher {
    fn capacity(&self) -> usize {
        (MAX_BINDING / self.width).clamp(1, 1 << 20)
    }

    fn run<'a>(&'a self, cells: &'a [u32]) -> Task<'a, GpuResult<Vec<f64>>> {
        Box::pin(self.launch(cells))
    }
}
