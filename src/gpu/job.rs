//! Runs the hand-written kernels.

use crate::{Gpu, checked, narrowed};
use talweg_core::device::{Device, LARGEST_BINDING};
use talweg_core::executor::Job;
use wgpu::BufferUsages;

/// Lavapipe silently ends an invocation's loops after 65,535 passes.
const MOST_LOOP_PASSES: usize = 60_000;
const MOST_WORKGROUPS: usize = 65_535;

impl Gpu {
    pub(crate) fn can_run(&self, job: &Job) -> bool {
        job.inputs.len().max(job.state.len()) <= LARGEST_BINDING
            && job.kernels.iter().all(|&(_, workgroups)| workgroups <= MOST_WORKGROUPS)
            && !(self.is_software() && job.loop_passes > MOST_LOOP_PASSES)
    }

    /// The job's final state.
    pub async fn run(&self, job: &Job) -> Result<Vec<f64>, String> {
        let single = |values: &[f64]| values.iter().map(|&value| narrowed(value)).collect::<Vec<f32>>();
        let submit = || {
            let header: Vec<u32> =
                (0..16).map(|field| job.header.get(field).map_or(0, |&count| count as u32)).collect();
            let header = self.buffer_of(&header, BufferUsages::UNIFORM);
            let inputs = self.buffer_of(&single(&job.inputs), BufferUsages::STORAGE);
            let state = self.buffer_of(&single(&job.state), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
            let staging = self.buffer(4 * job.state.len(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
            let prepare = |&(source, workgroups): &(&str, usize)| {
                let pipeline = self.pipeline(source.into());
                (self.bind(&pipeline.get_bind_group_layout(0), &[&header, &inputs, &state]), pipeline, workgroups)
            };
            let kernels: Vec<_> = job.kernels.iter().map(prepare).collect();
            let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            {
                let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
                for (bindings, pipeline, workgroups) in (0..job.rounds).flat_map(|_| &kernels) {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, bindings, &[]);
                    pass.dispatch_workgroups(*workgroups as u32, 1, 1);
                }
            }
            encoder.copy_buffer_to_buffer(&state.0, 0, &staging.0, 0, 4 * job.state.len() as u64);
            self.queue.submit([encoder.finish()]);
            staging
        };
        let staging = checked(self, submit).await?;
        Ok(self.read::<f32>(&staging).await?.into_iter().take(job.state.len()).map(f64::from).collect())
    }
}
