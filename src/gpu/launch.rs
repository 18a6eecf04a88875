//! Runs a kernel on batches of cells.

use crate::submit::ErrorScopes;
use crate::{Gpu, OwnedBuffer, to_finite_f32};
use std::ops::Range;
use std::sync::Arc;
use talweg_core::device::{Device, GpuResult, LoadedKernel, MAX_BINDING};
use talweg_core::executor::Task;
use talweg_core::kernel::{Program, Tables};
use wgpu::BufferUsages;

const WORKGROUP_SIZE: usize = 64;
/// A software adapter takes as long to read a step's table as to make the step, so several cells share each read.
/// That repays the longer compilation from this many cells × steps, and while the shader stays within so many lines.
const MIN_WORK_FOR_LANES: usize = 1 << 20;
const MAX_LINES_FOR_LANES: usize = 800;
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

/// The buffers of the cells under way.
struct Batch {
    cells: OwnedBuffer,
    results: OwnedBuffer,
}

/// A compiled kernel with its tables on the GPU.
pub struct Launcher {
    gpu: Arc<Gpu>,
    pipeline: wgpu::ComputePipeline,
    table_values: Vec<f32>,
    /// Made with the first submission, which spares a round trip for its errors.
    tables: Option<OwnedBuffer>,
    batch: Option<Batch>,
    steps: usize,
    columns: usize,
    offsets: [usize; 4],
    /// The outputs of a cell, and the numbers that it keeps between dispatches.
    width: usize,
    saved_width: usize,
    /// The cells of one invocation.
    lanes: usize,
}

impl Launcher {
    pub async fn new(
        gpu: Arc<Gpu>,
        program: &Program,
        tables: &Tables,
        cells: usize,
        resumes: bool,
    ) -> GpuResult<Self> {
        let lanes = lane_count(&gpu, program, cells, tables.steps);
        // Writing all the lanes would take longer than the rest of a run's preparation.
        let key = format!("{lanes} lanes of {}", program.wgsl(1, resumes));
        Ok(Self {
            pipeline: gpu.pipeline(&key, &|| program.wgsl(lanes, resumes), None).await?,
            gpu,
            table_values: to_finite_f32(&tables.values),
            tables: None,
            batch: None,
            steps: tables.steps,
            columns: tables.columns,
            offsets: tables.offsets,
            width: program.width(tables.steps),
            saved_width: if resumes { program.saved_width() } else { 0 },
            lanes,
        })
    }

    /// The shader's `Launch`, padded to whole vectors.
    fn header(&self, cells: usize, steps: &Range<usize>) -> [u32; 12] {
        let [_, column_table, row_table, step_table] = self.offsets;
        let saved = cells * self.width;
        [cells, steps.start, steps.end, self.steps, self.columns, column_table, row_table, step_table, saved, 0, 0, 0]
            .map(|field| field as u32)
    }

    async fn launch(&mut self, cells: &[u32], steps: Range<usize>) -> GpuResult<Vec<f64>> {
        let gpu = &*self.gpu;
        let scopes = ErrorScopes::open(gpu)?;
        let header = gpu.buffer_of(&self.header(cells.len(), &steps), BufferUsages::UNIFORM);
        let upload = || gpu.buffer_of(&std::mem::take(&mut self.table_values), BufferUsages::STORAGE);
        let tables = self.tables.get_or_insert_with(upload);
        if steps.start == 0 {
            self.batch = None;
        }
        let result_bytes = 4 * cells.len() * (self.width + self.saved_width);
        let batch = self.batch.get_or_insert_with(|| Batch {
            cells: gpu.buffer_of(cells, BufferUsages::STORAGE),
            results: gpu.buffer(result_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
        });
        let layout = self.pipeline.get_bind_group_layout(0);
        let bindings = gpu.bind(&layout, &[&header, tables, &batch.cells, &batch.results]);

        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(cells.len().div_ceil(WORKGROUP_SIZE * self.lanes) as u32, 1, 1);
        }
        let count = if steps.end == self.steps { cells.len() * self.width } else { 0 };
        scopes.submit(encoder, &batch.results, count).await
    }
}

impl LoadedKernel for Launcher {
    fn capacity(&self) -> usize {
        (MAX_BINDING / (self.width + self.saved_width)).clamp(1, 1 << 20)
    }

    fn run<'a>(&'a mut self, cells: &'a [u32], steps: Range<usize>) -> Task<'a, GpuResult<Vec<f64>>> {
        Box::pin(self.launch(cells, steps))
    }
}
