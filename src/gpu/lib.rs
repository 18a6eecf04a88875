//! The GPU: finding one, running kernels on it, and noticing when it fails.

#[cfg(target_arch = "wasm32")]
mod browser;
mod devices;
mod job;
mod launch;
mod submit;
pub mod surface;

pub use devices::Devices;

use job::JobOnGpu;
use launch::Launcher;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use submit::ErrorScopes;
use talweg_core::device::{Device, GpuResult, LoadedJob, LoadedKernel};
use talweg_core::executor::{Job, Task};
use talweg_core::kernel::{Program, Tables};

/// Typing a formula makes a shader per keystroke, so only the latest few are kept.
const CACHED_PIPELINES: usize = 24;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    /// Set once, when the device is lost or reports an error.
    failure: Arc<OnceLock<String>>,
    pipelines: Mutex<VecDeque<(String, wgpu::ComputePipeline)>>,
    job_layout: OnceLock<wgpu::BindGroupLayout>,
}

impl Gpu {
    /// A device with default limits and no features, or the reason why there is none.
    pub async fn request() -> Result<Self, String> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(|_| "no WebGPU adapter was found")?;
        let descriptor = wgpu::DeviceDescriptor::default();
        #[cfg(target_arch = "wasm32")]
        let request = browser::without_naming_limits(|| adapter.request_device(&descriptor));
        #[cfg(not(target_arch = "wasm32"))]
        let request = adapter.request_device(&descriptor);
        let (device, queue) = request.await.map_err(|error| format!("the adapter refused a device ({error})"))?;

        let failure = Arc::new(OnceLock::new());
        let on_loss = Arc::clone(&failure);
        let on_error = Arc::clone(&failure);
        device.set_device_lost_callback(move |_, _| drop(on_loss.set("the GPU device was lost".into())));
        device.on_uncaptured_error(Arc::new(move |error| {
            drop(on_error.set(format!("the GPU reported an error ({error})")))
        }));
        Ok(Self { device, queue, instance, adapter, failure, pipelines: Mutex::default(), job_layout: OnceLock::new() })
    }

    pub fn failure(&self) -> Option<String> {
        self.failure.get().cloned()
    }

    fn pipelines(&self) -> MutexGuard<'_, VecDeque<(String, wgpu::ComputePipeline)>> {
        self.pipelines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `key` must determine `source`. Without `bindings`, the layout follows from the shader.
    async fn pipeline(
        &self,
        key: &str,
        source: &dyn Fn() -> String,
        bindings: Option<&wgpu::BindGroupLayout>,
    ) -> GpuResult<wgpu::ComputePipeline> {
        if let Some((_, pipeline)) = self.pipelines().iter().find(|(known, _)| known == key) {
            return Ok(pipeline.clone());
        }
        let scopes = ErrorScopes::open(self)?;
        let module = self.shader(&source());
        let layout = bindings.map(|bindings| {
            let descriptor =
                wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(bindings)], ..Default::default() };
            self.device.create_pipeline_layout(&descriptor)
        });
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: layout.as_ref(),
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        });
        scopes.close().await?;

        let mut cache = self.pipelines();
        cache.truncate(CACHED_PIPELINES - 1);
        cache.push_front((key.into(), pipeline.clone()));
        Ok(pipeline)
    }

    fn shader(&self, source: &str) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    pub fn buffer(&self, bytes: usize, usage: wgpu::BufferUsages) -> OwnedBuffer {
        // Bindings cannot be empty.
        let size = bytes.max(16) as u64;
        OwnedBuffer(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    fn buffer_of<T: bytemuck::Pod>(&self, contents: &[T], usage: wgpu::BufferUsages) -> OwnedBuffer {
        let buffer = self.buffer(size_of_val(contents), usage | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer.0, 0, bytemuck::cast_slice(contents));
        buffer
    }

    /// Binds `buffers` in order, from binding 0.
    fn bind(&self, layout: &wgpu::BindGroupLayout, buffers: &[&OwnedBuffer]) -> wgpu::BindGroup {
        let entries = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.0.as_entire_binding() });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}

impl Device for Gpu {
    fn name(&self) -> String {
        match self.adapter.get_info().name {
            name if !name.is_empty() => name,
            _ if self.is_software() => "a software adapter".into(),
            _ => "this device's GPU".into(),
        }
    }

    fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    fn load_job<'a>(&'a self, job: &'a Job) -> Task<'a, GpuResult<Box<dyn LoadedJob + 'a>>> {
        Box::pin(async move {
            let loaded: Box<dyn LoadedJob> = Box::new(JobOnGpu::new(self, job).await?);
            Ok(loaded)
        })
    }

    fn load<'a>(
        self: Arc<Self>,
        program: &'a Program,
        tables: &'a Tables,
        cells: usize,
        resumes: bool,
    ) -> Task<'a, GpuResult<Box<dyn LoadedKernel>>> {
        Box::pin(async move {
            let kernel: Box<dyn LoadedKernel> = Box::new(Launcher::new(self, program, tables, cells, resumes).await?);
            Ok(kernel)
        })
    }
}

/// Infinities become the largest finite number, since drivers may assume that there are none.
fn to_finite_f32(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| (value as f32).clamp(f32::MIN, f32::MAX)).collect()
}

/// A buffer that is freed when dropped. A browser would otherwise keep it until its garbage collector runs.
pub struct OwnedBuffer(pub wgpu::Buffer);

impl Drop for OwnedBuffer {
    fn drop(&mut self) {
        self.0.destroy();
    }
}
