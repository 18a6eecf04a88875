//! A batch on native threads. The run's own thread waits for them, and keeps its host informed.

use super::Batch;
use super::claims::Claims;
use super::portable::{Member, PortableStage};
use crate::{Blocking, Host, Runner};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;
use talweg_core::error::{Error, Result};

/// How often the host is asked whether the run is cancelled.
const POLLING_PERIOD: Duration = Duration::from_millis(15);
/// As much as a main thread has on Linux.
const STACK_BYTES: usize = 8 << 20;

struct ThreadHost<'a> {
    is_stopped: &'a AtomicBool,
    /// The share of the current stage that is done, as the bits of an `f64`.
    share: AtomicU64,
}

impl Host for ThreadHost<'_> {
    fn now(&self) -> f64 {
        Blocking.now()
    }

    fn is_cancelled(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    /// A finished stage is counted by the run's own thread.
    fn progress(&self, fraction: f64) {
        self.share.store(fraction.fract().to_bits(), Relaxed);
    }

    fn wants_previews(&self) -> bool {
        false
    }
}

/// Computes the batch's `stages` ahead of time. It stops at an error, which the pass in order then meets again.
pub(super) fn spread(batch: &Batch, stages: &[&(dyn PortableStage + Sync)]) -> Result<()> {
    let runner = batch.runner;
    if runner.host.threads() < 2 || !runner.may_share() {
        return Ok(());
    }
    let pending = batch.take_cached();
    let thread_count = runner.host.threads().min(pending.len());
    if thread_count < 2 {
        return Ok(());
    }

    let claims = Mutex::new(Claims::new(pending));
    let claim = |worker| claims.lock().unwrap_or_else(PoisonError::into_inner).take(worker);
    let is_stopped = &AtomicBool::new(false);
    let hosts = Vec::from_iter((0..thread_count).map(|_| ThreadHost { is_stopped, share: AtomicU64::new(0) }));
    let names = Vec::from_iter(batch.members.iter().map(|member| member.name));
    let Runner { session, setup, .. } = *runner;
    let compute = |index: usize, host: &ThreadHost| {
        let runner = Runner::new(session, setup, host);
        pollster::block_on(Member::new(names[index], stages[index])?.run(&runner, &|| ()))
    };

    let (sender, finished) = mpsc::channel();
    thread::scope(|scope| {
        for (worker, host) in hosts.iter().enumerate() {
            let sender = sender.clone();
            let work = move || {
                while let Some(index) = claim(worker).filter(|_| !host.is_cancelled()) {
                    match compute(index, host) {
                        Ok(result) => _ = sender.send((index, result)),
                        Err(_) => is_stopped.store(true, Relaxed),
                    }
                }
            };
            // If no thread can be started, the pass in order computes everything.
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        }
        drop(sender);

        loop {
            match finished.recv_timeout(POLLING_PERIOD) {
                Ok((index, result)) => batch.accept(index, result),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            runner.report_progress(hosts.iter().map(|host| f64::from_bits(host.share.load(Relaxed))).sum());
            batch.show_preview();
            is_stopped.fetch_or(runner.host.is_cancelled(), Relaxed);
        }
    });
    if runner.host.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}
