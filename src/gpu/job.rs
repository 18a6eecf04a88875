//! Runs the hand-written kernels.

use crate::{Gpu, OwnedBuffer, to_finite_f32, with_error_scopes};
use talweg_core::device::{Device, MAX_BINDING};
use talweg_core::executor::Job;
use wgpu::BufferUsages;

/// Lavapipe silently ends an invocation's loops after 65,535 passes.
const MAX_LOOP_PASSES: usize = 60_000;
const MAX_WORKGROUPS: usize = 65_535;

impl Gpu {
    pub(crate) fn can_run(&self, job: &Job) -> bool {
        job.inputs.len().max(job.state.len()) <= MAX_BINDING
            && job.kernels.iter().all(|&(_, workgroups)| workgroups <= MAX_WORKGROUPS)
            && !(self.is_software() && job.loop_passes > MAX_LOOP_PASSES)
    }

    /// The job's final state.
    pub async fn run(&self, job: &Job) -> Result<Vec<f64>, String> {
        let staging = with_error_scopes(self, || self.submit_job(job)).await?;
        self.read_numbers(&staging, job.state.len()).await
    }

    /// Returns the staging buffer that will hold the final state.
    fn submit_job(&self, job: &Job) -> OwnedBuffer {
        let mut header = [0_u32; 16];
        for (field, &count) in header.iter_mut().zip(&job.header) {
            *field = count as u32;
        }
        let header = self.buffer_of(&header, BufferUsages::UNIFORM);
        let inputs = self.buffer_of(&to_finite_f32(&job.inputs), BufferUsages::STORAGE);
        let state = self.buffer_of(&to_finite_f32(&job.state), BufferUsages::STORAGE | BufferUsages::COPY_SRC);

        let mut kernels = Vec::new();
        for &(source, workgroups) in &job.kernels {
            let pipeline = self.pipeline(source.into());
            let bindings = self.bind(&pipeline.get_bind_group_layout(0), &[&header, &inputs, &state]);
            kernels.push((pipeline, bindings, workgroups as u32));
        }

        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            for _ in 0..job.rounds {
                for (pipeline, bindings, workgroups) in &kernels {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, bindings, &[]);
                    pass.dispatch_workgroups(*workgroups, 1, 1);
                }
            }
        }
        self.submit_with_readback(encoder, &state, job.state.len())
    }
}
