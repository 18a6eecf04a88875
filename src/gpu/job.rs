//! Runs the hand-written kernels.

use crate::submit::ErrorScopes;
use crate::{Gpu, OwnedBuffer, to_finite_f32};
use talweg_core::device::{Dispatch, GpuResult, LoadedJob, MAX_DISPATCHES};
use talweg_core::executor::{Job, Task};
use wgpu::{BufferBindingType, BufferUsages};

const PRELUDE: &str = include_str!("../../shaders/job.wgsl");
const DISPATCH_BINDING: u32 = 3;
/// The default alignment of a uniform's offset, in numbers.
const DISPATCH_STRIDE: usize = 64;
const DISPATCH_BYTES: u64 = 16;
const MIN_HEADER: usize = 16;

/// The bindings that `shaders/job.wgsl` describes.
fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let storage = |read_only| BufferBindingType::Storage { read_only };
    let types = [BufferBindingType::Uniform, storage(true), storage(false), BufferBindingType::Uniform, storage(false)];
    let entries = (0..).zip(types).map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == DISPATCH_BINDING, min_binding_size: None },
        count: None,
    });
    let entries: Vec<_> = entries.collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

struct Buffers {
    header: OwnedBuffer,
    inputs: OwnedBuffer,
    state: OwnedBuffer,
    scratch: OwnedBuffer,
}

impl Buffers {
    fn new(gpu: &Gpu, job: &Job) -> Self {
        let mut header: Vec<u32> = job.header.iter().map(|&count| count as u32).collect();
        header.resize(header.len().next_multiple_of(4).max(MIN_HEADER), 0);
        Self {
            header: gpu.buffer_of(&header, BufferUsages::UNIFORM),
            inputs: gpu.buffer_of(&to_finite_f32(&job.inputs), BufferUsages::STORAGE),
            state: gpu.buffer_of(&to_finite_f32(&job.state), BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            scratch: gpu.buffer(4 * job.scratch, BufferUsages::STORAGE),
        }
    }

    fn bind(&self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, dispatches: &OwnedBuffer) -> wgpu::BindGroup {
        let buffers = [&self.header, &self.inputs, &self.state, dispatches, &self.scratch];
        let entries = (0..).zip(buffers).map(|(binding, buffer)| {
            let size = wgpu::BufferSize::new(DISPATCH_BYTES).filter(|_| binding == DISPATCH_BINDING);
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &buffer.0, offset: 0, size });
            wgpu::BindGroupEntry { binding, resource }
        });
        let entries: Vec<_> = entries.collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

pub(crate) struct JobOnGpu<'a> {
    gpu: &'a Gpu,
    job: &'a Job,
    layout: &'a wgpu::BindGroupLayout,
    pipelines: Vec<wgpu::ComputePipeline>,
    /// Made with the first submission, which spares a round trip for their errors.
    buffers: Option<Buffers>,
}

impl<'a> JobOnGpu<'a> {
    pub async fn new(gpu: &'a Gpu, job: &'a Job) -> GpuResult<Self> {
        let layout = gpu.job_layout.get_or_init(|| layout(gpu));
        let mut pipelines = Vec::new();
        for (source, _) in &job.kernels {
            pipelines.push(gpu.pipeline(source, &|| [PRELUDE, source].concat(), Some(layout)).await?);
        }
        Ok(Self { gpu, job, layout, pipelines, buffers: None })
    }

    async fn submit(&mut self, dispatches: &[Dispatch], is_last: bool) -> GpuResult<Vec<f64>> {
        let gpu = self.gpu;
        let scopes = ErrorScopes::open(gpu)?;
        let buffers = self.buffers.get_or_insert_with(|| Buffers::new(gpu, self.job));
        let mut fields = vec![0_u32; DISPATCH_STRIDE * dispatches.len()];
        for (fields, dispatch) in fields.chunks_mut(DISPATCH_STRIDE).zip(dispatches) {
            fields[0] = dispatch.workgroups.start as u32;
            fields[1] = dispatch.round as u32;
        }
        let fields = gpu.buffer_of(&fields, BufferUsages::UNIFORM);
        let bindings = buffers.bind(gpu, self.layout, &fields);

        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            for (index, dispatch) in dispatches.iter().enumerate() {
                pass.set_pipeline(&self.pipelines[dispatch.kernel]);
                pass.set_bind_group(0, &bindings, &[(4 * DISPATCH_STRIDE * index) as u32]);
                pass.dispatch_workgroups(dispatch.workgroups.len() as u32, 1, 1);
            }
        }
        scopes.submit(encoder, &buffers.state, if is_last { self.job.state.len() } else { 0 }).await
    }
}

impl LoadedJob for JobOnGpu<'_> {
    fn run<'a>(&'a mut self, dispatches: &'a [Dispatch], is_last: bool) -> Task<'a, GpuResult<Vec<f64>>> {
        Box::pin(self.submit(dispatches, is_last))
    }
}

impl Gpu {
    /// The job's final state. Nothing paces it, so this is for jobs that are known to be short.
    pub async fn run(&self, job: &Job) -> GpuResult<Vec<f64>> {
        let mut loaded = JobOnGpu::new(self, job).await?;
        let dispatches = Dispatch::of_rounds(job, 0..job.rounds);
        let mut submissions = dispatches.chunks(MAX_DISPATCHES);
        let last = submissions.next_back().unwrap_or_default();
        for dispatches in submissions {
            loaded.submit(dispatches, false).await?;
        }
        loaded.submit(last, true).await
    }
}
