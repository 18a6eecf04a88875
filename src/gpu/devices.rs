//! The GPU that sessions share.

use crate::Gpu;
use futures_channel::oneshot;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use talweg_core::device::{Device, DeviceProvider, GpuResult};
use talweg_core::executor::Task;

/// Requests a GPU at first need, and again after it is lost. Clones share it.
#[derive(Clone, Default)]
pub struct Devices(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    result: Option<GpuResult<Arc<Gpu>>>,
    /// Present while a request is under way. Dropping a sender wakes its caller.
    waiting: Option<Vec<oneshot::Sender<()>>>,
}

impl Devices {
    /// For a host that knows that there is no GPU, and why.
    pub fn without_gpu(reason: &str) -> Self {
        Self(Arc::new(Mutex::new(State { result: Some(Err(reason.into())), waiting: None })))
    }

    /// [`without_gpu`](Self::without_gpu) if there is an `obstacle`, and otherwise the default.
    #[doc(hidden)]
    pub fn unless(obstacle: Option<String>) -> Self {
        obstacle.map_or_else(Self::default, |reason| Self::without_gpu(&reason))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn gpu(&self) -> GpuResult<Arc<Gpu>> {
        let (sender, request_finished) = oneshot::channel();
        let is_pending = self.state().waiting.as_mut().map(|waiting| waiting.push(sender)).is_some();
        if is_pending {
            request_finished.await.ok();
        }
        {
            let mut state = self.state();
            match &state.result {
                Some(Ok(gpu)) if gpu.failure().is_some() => {}
                Some(result) => return result.clone(),
                None => {}
            }
            state.waiting = Some(vec![]);
        }
        let result = Gpu::request().await.map(Arc::new);
        *self.state() = State { result: Some(result.clone()), waiting: None };
        result
    }
}

impl From<Rc<Devices>> for Devices {
    fn from(shared: Rc<Self>) -> Self {
        Rc::unwrap_or_clone(shared)
    }
}

impl DeviceProvider for Devices {
    fn device(&self) -> Task<'_, GpuResult<Arc<dyn Device>>> {
        Box::pin(async {
            let device: Arc<dyn Device> = self.gpu().await?;
            Ok(device)
        })
    }
}
