//! Submits commands, catches their errors, and reads their results back.

use crate::{Gpu, OwnedBuffer};
use futures_channel::oneshot;
use talweg_core::device::GpuResult;
use wgpu::{BufferUsages, ErrorFilter};

/// Catches the errors of what is done until [`close`](Self::close), with no waiting in between. A refused submission
/// would otherwise read back as zeros, and a shader that does not compile would fail the device for every lab.
pub(crate) struct ErrorScopes<'a> {
    gpu: &'a Gpu,
    /// The innermost first.
    scopes: [wgpu::ErrorScopeGuard; 3],
}

impl<'a> ErrorScopes<'a> {
    pub fn open(gpu: &'a Gpu) -> GpuResult<Self> {
        if let Some(failure) = gpu.failure() {
            return Err(failure);
        }
        let filters = [ErrorFilter::Internal, ErrorFilter::OutOfMemory, ErrorFilter::Validation];
        let mut scopes = filters.map(|filter| gpu.device.push_error_scope(filter));
        scopes.reverse();
        Ok(Self { gpu, scopes })
    }

    pub async fn close(self) -> GpuResult<()> {
        let Self { gpu, scopes } = self;
        // All are popped before any waiting, so that those of concurrent labs cannot interleave.
        for error in scopes.map(wgpu::ErrorScopeGuard::pop) {
            if let Some(error) = error.await {
                // Native wgpu reports a lost device only when it is polled.
                gpu.device.poll(wgpu::PollType::Poll).ok();
                return Err(gpu.failure().unwrap_or_else(|| format!("the GPU refused the work ({error})")));
            }
        }
        Ok(())
    }

    /// Submits `encoder`, waits for it, and gives the first `count` numbers of `source`, which may be none.
    pub async fn submit(
        self,
        mut encoder: wgpu::CommandEncoder,
        source: &OwnedBuffer,
        count: usize,
    ) -> GpuResult<Vec<f64>> {
        let gpu = self.gpu;
        // An empty copy would not wait for the work.
        let bytes = 4 * count.max(1);
        let staging = gpu.buffer(bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        encoder.copy_buffer_to_buffer(&source.0, 0, &staging.0, 0, bytes as u64);
        gpu.queue.submit([encoder.finish()]);

        // The errors and the result share one round trip.
        let mapping = Mapping::request(gpu, &staging);
        self.close().await?;
        let bytes = mapping.bytes().await?;
        let (numbers, _) = bytes.as_chunks();
        Ok(numbers.iter().take(count).map(|&number| f64::from(f32::from_le_bytes(number))).collect())
    }
}

/// A buffer on its way back from the GPU.
struct Mapping<'a> {
    gpu: &'a Gpu,
    buffer: &'a OwnedBuffer,
    mapped: oneshot::Receiver<bool>,
    #[cfg(target_arch = "wasm32")]
    _nudges: Option<crate::browser::Nudges>,
}

impl<'a> Mapping<'a> {
    fn request(gpu: &'a Gpu, buffer: &'a OwnedBuffer) -> Self {
        let (sender, mapped) = oneshot::channel();
        buffer.0.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result.is_ok()));
        Self {
            gpu,
            buffer,
            mapped,
            #[cfg(target_arch = "wasm32")]
            _nudges: crate::browser::Nudges::start(&gpu.queue),
        }
    }

    async fn bytes(mut self) -> GpuResult<wgpu::BufferView> {
        let gpu = self.gpu;
        let lost = || gpu.failure().unwrap_or_else(|| "the GPU device was lost".into());
        #[cfg(not(target_arch = "wasm32"))]
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|_| lost())?;
        if gpu.failure().is_some() || (&mut self.mapped).await != Ok(true) {
            return Err(lost());
        }
        self.buffer.0.get_mapped_range(..).map_err(|_| lost())
    }
}

impl Gpu {
    /// The contents of a mappable buffer, once the work submitted so far is done.
    pub async fn read<T: bytemuck::Pod>(&self, buffer: &OwnedBuffer) -> GpuResult<Vec<T>> {
        let bytes = Mapping::request(self, buffer).bytes().await?;
        Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}
