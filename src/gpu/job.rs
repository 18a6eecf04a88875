//! Runs the hand-written kernels.

use crate::{Gpu, OwnedBuffer, to_finite_f32, with_error_scopes};
use talweg_core::device::{Dispatch, GpuResult, MAX_DISPATCHES, MAX_WORKGROUPS};
use talweg_core::executor::Job;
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

/// A job's pipelines and buffers.
struct JobOnGpu<'a> {
    gpu: &'a Gpu,
    layout: &'a wgpu::BindGroupLayout,
    pipelines: Vec<wgpu::ComputePipeline>,
    header: OwnedBuffer,
    inputs: OwnedBuffer,
    state: OwnedBuffer,
    scratch: OwnedBuffer,
}

impl<'a> JobOnGpu<'a> {
    fn new(gpu: &'a Gpu, job: &Job) -> Self {
        let layout = gpu.job_layout.get_or_init(|| layout(gpu));
        let pipeline = |(source, _): &(String, usize)| gpu.pipeline([PRELUDE, source].concat(), Some(layout));
        let mut header: Vec<u32> = job.header.iter().map(|&count| count as u32).collect();
        header.resize(header.len().next_multiple_of(4).max(MIN_HEADER), 0);
        Self {
            gpu,
            layout,
            pipelines: job.kernels.iter().map(pipeline).collect(),
            header: gpu.buffer_of(&header, BufferUsages::UNIFORM),
            inputs: gpu.buffer_of(&to_finite_f32(&job.inputs), BufferUsages::STORAGE),
            state: gpu.buffer_of(&to_finite_f32(&job.state), BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            scratch: gpu.buffer(4 * job.scratch, BufferUsages::STORAGE),
        }
    }

    /// The commands for `dispatches`, and a buffer that must live until they are submitted.
    fn encode(&self, dispatches: &[Dispatch]) -> (wgpu::CommandEncoder, OwnedBuffer) {
        let mut fields = vec![0_u32; DISPATCH_STRIDE * dispatches.len()];
        for (fields, dispatch) in fields.chunks_mut(DISPATCH_STRIDE).zip(dispatches) {
            fields[0] = dispatch.workgroups.start as u32;
            fields[1] = dispatch.round as u32;
        }
        let fields = self.gpu.buffer_of(&fields, BufferUsages::UNIFORM);
        let buffers = [&self.header, &self.inputs, &self.state, &fields, &self.scratch];
        let entries = (0..).zip(buffers).map(|(binding, buffer)| {
            let size = wgpu::BufferSize::new(DISPATCH_BYTES).filter(|_| binding == DISPATCH_BINDING);
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &buffer.0, offset: 0, size });
            wgpu::BindGroupEntry { binding, resource }
        });
        let entries: Vec<_> = entries.collect();
        let device = &self.gpu.device;
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: self.layout,
            entries: &entries,
        });

        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            for (index, dispatch) in dispatches.iter().enumerate() {
                pass.set_pipeline(&self.pipelines[dispatch.kernel]);
                pass.set_bind_group(0, &bindings, &[(4 * DISPATCH_STRIDE * index) as u32]);
                pass.dispatch_workgroups(dispatch.workgroups.len() as u32, 1, 1);
            }
        }
        (encoder, fields)
    }
}

impl Gpu {
    /// The job's final state. Nothing paces it, so this is for jobs that are known to be short.
    pub async fn run(&self, job: &Job) -> GpuResult<Vec<f64>> {
        let mut dispatches = Vec::new();
        for round in 0..job.rounds {
            for (kernel, &(_, count)) in job.kernels.iter().enumerate() {
                let parts = (0..count).step_by(MAX_WORKGROUPS).map(|first| first..count.min(first + MAX_WORKGROUPS));
                dispatches.extend(parts.map(|workgroups| Dispatch { kernel, round, workgroups }));
            }
        }
        let submit = || {
            let loaded = JobOnGpu::new(self, job);
            let mut submissions = dispatches.chunks(MAX_DISPATCHES);
            let last = submissions.next_back().unwrap_or_default();
            for dispatches in submissions {
                let (encoder, _fields) = loaded.encode(dispatches);
                self.queue.submit([encoder.finish()]);
            }
            let (encoder, _fields) = loaded.encode(last);
            self.submit_with_readback(encoder, &loaded.state, job.state.len())
        };
        let staging = with_error_scopes(self, submit).await?;
        self.read_numbers(&staging, job.state.len()).await
    }
}
