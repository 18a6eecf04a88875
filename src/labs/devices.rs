//! The GPU that sessions share.

use crate::gpu::Gpu;
use futures_channel::oneshot;
use std::cell::RefCell;
use std::rc::Rc;

/// It is requested at first need, and again after a loss.
#[derive(Default)]
pub struct Devices {
    found: RefCell<Option<Result<Rc<Gpu>, String>>>,
    /// Present while a request is under way.
    waiting: RefCell<Option<Vec<oneshot::Sender<()>>>>,
}

impl Devices {
    /// For a host that knows that there is no GPU, and why.
    pub fn without_gpu(reason: &str) -> Self {
        Self { found: RefCell::new(Some(Err(reason.into()))), ..Self::default() }
    }

    pub async fn gpu(&self) -> Result<Rc<Gpu>, String> {
        let (sender, request_over) = oneshot::channel();
        let under_way = self.waiting.borrow_mut().as_mut().map(|waiting| waiting.push(sender)).is_some();
        if under_way {
            request_over.await.ok();
        }
        let known = self.found.borrow().clone();
        if let Some(found) = known.filter(|found| !found.as_ref().is_ok_and(|gpu| gpu.failure().is_some())) {
            return found;
        }
        self.waiting.replace(Some(vec![]));
        let found = Gpu::request().await.map(Rc::new);
        self.found.replace(Some(found.clone()));
        // Dropping the senders wakes those who wait.
        self.waiting.take();
        found
    }
}
