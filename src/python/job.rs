//! Long work on a thread of its own. The calling thread waits without the GIL, and can be stopped by Ctrl-C.

use crate::error::{Raised, Result};
use pyo3::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use talweg::Error;
use talweg::command::host::{CommandHost, Threads};

const POLL_PERIOD: Duration = Duration::from_millis(50);
/// How long cancelled work is waited for. Work without checkpoints is then left to end by itself.
const PATIENCE: Duration = Duration::from_secs(1);
/// That of a main thread, for which the limits on nesting are chosen.
const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
struct Status {
    fraction: f64,
    new_warnings: Vec<String>,
}

#[derive(Default)]
struct Shared {
    is_cancelled: AtomicBool,
    status: Mutex<Status>,
}

impl Shared {
    fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn host_work<T>(&self, threads: Option<u16>, work: impl FnOnce(&CommandHost) -> T) -> T {
        let on_progress = |fraction| self.status().fraction = fraction;
        let on_warning = |warning: &str| self.status().new_warnings.push(warning.into());
        let is_cancelled = || self.is_cancelled.load(Ordering::Relaxed);
        let mut host = CommandHost::new(Threads { threads }, &on_progress);
        host.on_warning = &on_warning;
        host.is_cancelled = &is_cancelled;
        work(&host)
    }

    fn notify(&self, listener: &Bound<'_, PyAny>) -> PyResult<()> {
        let arguments = {
            let mut status = self.status();
            (status.fraction, std::mem::take(&mut status.new_warnings))
        };
        listener.call1(arguments).map(drop)
    }
}

/// `listener` is called with the share that is done and the new warnings. An exception from it cancels the work.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: Option<u16>,
    listener: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(&CommandHost) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let shared = Arc::new(Shared::default());
    let (sender, mut receiver) = channel();
    let for_worker = Arc::clone(&shared);
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        sender.send(for_worker.host_work(threads, work)).ok();
    })?;

    let mut wait = |timeout| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(timeout))
    };
    loop {
        match wait(POLL_PERIOD) {
            Ok(outcome) => return Ok(outcome?),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Raised::from(Error::Internal("The run has crashed.".into())).into());
            }
        }
        let polled = py.check_signals().and_then(|()| listener.map_or(Ok(()), |listener| shared.notify(listener)));
        if let Err(exception) = polled {
            shared.is_cancelled.store(true, Ordering::Relaxed);
            wait(PATIENCE).ok();
            return Err(exception);
        }
    }
}
