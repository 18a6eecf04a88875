//! A batch on the worker that runs the lab for the page. It computes stages itself, and whenever it pauses it hands
//! others to the helpers that are free. So a helper that is slow to start, or never does, holds nothing up.

use super::Batch;
use super::claims::Claims;
use super::helper::LEADER;
use super::messages::{Parcel, ToHelper, ToLeader, decode, encode};
use super::portable::{Encoder, Member};
use crate::Pool;
use crate::session::StageResult;
use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;
use std::task::{Poll, ready};
use talweg_core::error::{Error, Result};

/// A run that has spent so many milliseconds is worth starting helpers for.
const PATIENCE: f64 = 100.0;

/// What lasts from one batch of a run to the next.
#[derive(Default)]
pub(in crate::runner) struct PoolState {
    /// For helpers that have yet to pass them.
    closed_batches: Vec<Vec<(String, StageResult, Encoder)>>,
    /// Each free helper, with the number of the batch that it is in.
    free: Vec<(usize, usize)>,
    /// The milliseconds spent on closed batches.
    elapsed: f64,
}

impl PoolState {
    pub(super) fn batch_number(&self) -> usize {
        self.closed_batches.len()
    }

    pub(super) fn close_batch(&mut self, members: &[Member], results: &[StageResult]) {
        let entry =
            |(member, result): (&Member, &StageResult)| (member.name.into(), result.clone(), member.stage.encoder());
        self.closed_batches.push(members.iter().zip(results).map(entry).collect());
    }
}

struct Dispatcher<'a> {
    batch: &'a Batch<'a>,
    pool: &'a dyn Pool,
    claims: Claims,
    /// Each busy helper, with the index of its stage.
    busy: Vec<(usize, usize)>,
    /// The time from which helpers are hired.
    hiring_time: f64,
}

impl Dispatcher<'_> {
    fn read_messages(&mut self, state: &mut PoolState) -> Result<()> {
        while let Some((helper, bytes)) = self.pool.receive() {
            let assignment = self.busy.iter().position(|&(busy, _)| busy == helper);
            let index = assignment.map(|position| self.busy.swap_remove(position).1);
            let Some(bytes) = bytes else {
                // If the stage failed, the leader meets its error when it computes the stage.
                index.into_iter().for_each(|index| self.claims.give_back(index));
                state.free.retain(|&(free, _)| free != helper);
                continue;
            };
            let ToLeader { batch, output } = decode(&bytes)?;
            if let Some((parcel, index)) = output.zip(index) {
                parcel.deliver(self.batch, index)?;
                self.batch.show_preview();
            }
            state.free.push((helper, batch));
        }
        Ok(())
    }

    fn dispatch(&mut self) -> Result<()> {
        let runner = self.batch.runner;
        let state = &mut *runner.pool_state.borrow_mut();
        self.read_messages(state)?;
        if self.claims.remaining() == 0 {
            return Ok(());
        }
        if runner.host.now() >= self.hiring_time {
            self.pool.hire(self.claims.remaining());
        }

        for (helper, number) in std::mem::take(&mut state.free) {
            let message = if let Some(closed) = state.closed_batches.get(number) {
                let parcels = closed.iter().map(|(name, result, encoder)| Parcel::new(name, result, *encoder));
                ToHelper::Outputs(parcels.collect::<Result<_>>()?)
            } else if let Some(index) = self.claims.take(helper) {
                self.busy.push((helper, index));
                ToHelper::Compute(index)
            } else {
                state.free.push((helper, number));
                continue;
            };
            self.pool.send(helper, &encode(&message)?);
        }
        Ok(())
    }
}

/// Computes a stage, and dispatches whenever that pauses or waits. `false` if the stage failed.
async fn compute_and_dispatch(batch: &Batch<'_>, index: usize, dispatcher: &RefCell<Dispatcher<'_>>) -> Result<bool> {
    let pool = dispatcher.borrow().pool;
    let mut computing = pin!(batch.compute(index));
    // A stage that an earlier run is finishing does not pause, so the pool must wake this too.
    let mut waiting = None;
    let mut is_wanted = true;
    poll_fn(|context| {
        loop {
            dispatcher.borrow_mut().dispatch()?;
            match computing.as_mut().poll(context) {
                Poll::Ready(Err(Error::Cancelled)) => return Poll::Ready(Err(Error::Cancelled)),
                Poll::Ready(outcome) => return Poll::Ready(Ok(outcome.is_ok())),
                Poll::Pending if !is_wanted => return Poll::Pending,
                Poll::Pending => {}
            }
            is_wanted = ready!(waiting.get_or_insert_with(|| pool.wait()).as_mut().poll(context));
            waiting = None;
        }
    })
    .await
}

pub(super) async fn lead<'a>(batch: &'a Batch<'a>, pool: &'a dyn Pool) -> Result<()> {
    let runner = batch.runner;
    let started = runner.host.now();
    let hiring_time = started + PATIENCE - runner.pool_state.borrow().elapsed;
    let claims = Claims::new(batch.take_cached());
    if claims.remaining() < 2 {
        return Ok(());
    }

    let dispatcher = RefCell::new(Dispatcher { batch, pool, claims, busy: Vec::new(), hiring_time });
    loop {
        let claimed = dispatcher.borrow_mut().claims.take(LEADER);
        if let Some(index) = claimed {
            // An earlier stage may fail too, and its error comes first.
            if !compute_and_dispatch(batch, index, &dispatcher).await? {
                break;
            }
        } else if dispatcher.borrow().busy.is_empty() {
            break;
        } else {
            pool.wait().await;
            dispatcher.borrow_mut().read_messages(&mut runner.pool_state.borrow_mut())?;
        }
        runner.checkpoint().await?;
    }
    runner.pool_state.borrow_mut().elapsed += runner.host.now() - started;
    Ok(())
}
