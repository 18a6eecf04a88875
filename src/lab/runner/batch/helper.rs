//! A batch on a worker that helps another.

use super::Batch;
use super::messages::{Parcel, ToHelper, ToLeader, decode, encode};
use crate::Pool;
use talweg_core::error::{Error, Result};

/// The leader's number among the workers.
pub(super) const LEADER: usize = 0;

async fn next_message(batch: &Batch<'_>, pool: &dyn Pool) -> Result<ToHelper> {
    loop {
        batch.runner.checkpoint().await?;
        match pool.receive() {
            Some((_, Some(bytes))) => return decode(&bytes),
            Some((_, None)) => return Err(Error::Cancelled),
            None => _ = pool.wait().await,
        }
    }
}

/// Computes the stages that the leader asks for, until it sends all outputs. After the last batch it never does, and
/// the helper's run is cancelled.
pub(super) async fn help(batch: &Batch<'_>, pool: &dyn Pool) -> Result<()> {
    let number = batch.runner.pool_state.borrow().batch_number();
    let mut output = None;
    loop {
        pool.send(LEADER, &encode(&ToLeader { batch: number, output })?);
        match next_message(batch, pool).await? {
            ToHelper::Compute(index) => {
                let member = batch.members.get(index).ok_or(Error::Cancelled)?;
                output = Some(Parcel::new(member.name, &batch.compute(index).await?, member.stage.encoder())?);
            }
            ToHelper::Outputs(parcels) => {
                return parcels.into_iter().enumerate().try_for_each(|(index, parcel)| parcel.deliver(batch, index));
            }
        }
    }
}
