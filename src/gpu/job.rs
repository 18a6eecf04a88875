//! Hand-written kernels. A method describes a job, and its executor decides whether a GPU runs it.

use super::{Gpu, LARGEST_BINDING, checked, narrowed};
use crate::error::Result;
use std::pin::Pin;
use wgpu::BufferUsages;

pub type Task<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// Lavapipe silently ends an invocation's loops after 65,535 passes.
const MOST_LOOP_PASSES: usize = 60_000;
const MOST_WORKGROUPS: usize = 65_535;

/// Every kernel binds a header of counts, its inputs, and a state that it changes and that is read back.
pub struct Job {
    /// Shaders with their numbers of workgroups, which run in turn, `rounds` times over.
    pub kernels: Vec<(&'static str, usize)>,
    pub rounds: usize,
    pub header: Vec<usize>,
    pub inputs: Vec<f64>,
    pub state: Vec<f64>,
    /// How often one invocation loops, at most.
    pub loop_passes: usize,
}

/// What a method needs from whoever runs it.
pub trait Executor {
    /// A place where the run may pause or end.
    fn checkpoint(&self) -> Task<'_, Result<()>>;

    /// The job's final state, or `None` if the CPU is to do it. `work` counts the multiplications of the whole `task`.
    fn offload<'a>(
        &'a self,
        task: &'static str,
        work: f64,
        job: &'a dyn Fn() -> Job,
    ) -> Task<'a, Result<Option<Vec<f64>>>>;
}

/// The executor that never waits.
pub struct OnCpu;

impl OnCpu {
    /// The result of work that has this executor.
    pub fn finish<T>(work: impl Future<Output = T>) -> T {
        let (mut work, mut context) = (std::pin::pin!(work), std::task::Context::from_waker(std::task::Waker::noop()));
        loop {
            if let std::task::Poll::Ready(result) = work.as_mut().poll(&mut context) {
                return result;
            }
        }
    }
}

impl Executor for OnCpu {
    fn checkpoint(&self) -> Task<'_, Result<()>> {
        Box::pin(async { Ok(()) })
    }

    fn offload<'a>(&'a self, _: &'static str, _: f64, _: &'a dyn Fn() -> Job) -> Task<'a, Result<Option<Vec<f64>>>> {
        Box::pin(async { Ok(None) })
    }
}

impl Job {
    /// Whether `gpu` can run it.
    pub fn fits(&self, gpu: &Gpu) -> bool {
        self.inputs.len().max(self.state.len()) <= LARGEST_BINDING
            && self.kernels.iter().all(|&(_, workgroups)| workgroups <= MOST_WORKGROUPS)
            && !(gpu.is_software() && self.loop_passes > MOST_LOOP_PASSES)
    }

    pub async fn run(&self, gpu: &Gpu) -> Result<Vec<f64>, String> {
        let single = |values: &[f64]| values.iter().map(|&value| narrowed(value)).collect::<Vec<f32>>();
        let submit = || {
            let header: Vec<u32> =
                (0..16).map(|field| self.header.get(field).map_or(0, |&count| count as u32)).collect();
            let header = gpu.buffer_of(&header, BufferUsages::UNIFORM);
            let inputs = gpu.buffer_of(&single(&self.inputs), BufferUsages::STORAGE);
            let state = gpu.buffer_of(&single(&self.state), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
            let staging = gpu.buffer(4 * self.state.len(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
            let prepare = |&(source, workgroups): &(&str, usize)| {
                let pipeline = gpu.pipeline(source.into());
                (gpu.bind(&pipeline.get_bind_group_layout(0), &[&header, &inputs, &state]), pipeline, workgroups)
            };
            let kernels: Vec<_> = self.kernels.iter().map(prepare).collect();
            let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            {
                let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
                for (bindings, pipeline, workgroups) in (0..self.rounds).flat_map(|_| &kernels) {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, bindings, &[]);
                    pass.dispatch_workgroups(*workgroups as u32, 1, 1);
                }
            }
            encoder.copy_buffer_to_buffer(&state.0, 0, &staging.0, 0, 4 * self.state.len() as u64);
            gpu.queue.submit([encoder.finish()]);
            staging
        };
        let staging = checked(gpu, submit).await?;
        Ok(gpu.read::<f32>(&staging).await?.into_iter().take(self.state.len()).map(f64::from).collect())
    }
}
