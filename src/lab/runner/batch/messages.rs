//! What the workers of a pool tell each other. Each runs the same spec, so all come to the same batches in turn.

use super::Batch;
use super::portable::Encoder;
use crate::runner::stage::fault;
use crate::session::StageResult;
use serde::{Deserialize, Serialize};
use std::sync::{Mutex, PoisonError};
use talweg_core::error::{Error, Result};
use talweg_core::report::{Backend, Usage};

#[derive(Serialize, Deserialize)]
pub(super) enum ToHelper {
    /// Compute the stage with this index in the current batch.
    Compute(usize),
    /// The outputs of the whole batch, with which the helper goes on to the next.
    Outputs(Vec<Parcel>),
}

/// A helper is free, in the batch with this number.
#[derive(Serialize, Deserialize)]
pub(super) struct ToLeader {
    pub batch: usize,
    /// The output of the stage that it was last told to compute.
    pub output: Option<Parcel>,
}

/// A stage's result on its way.
#[derive(Serialize, Deserialize)]
pub(super) struct Parcel {
    name: String,
    output: Vec<u8>,
    usages: Vec<SentUsage>,
}

/// The fields of a [`Usage`], in a form that can be sent to another process.
#[derive(Clone, Serialize, Deserialize)]
pub struct SentUsage(String, Backend, String, bool);

impl From<&Usage> for SentUsage {
    fn from(usage: &Usage) -> Self {
        Self(usage.task.into(), usage.backend, usage.detail.clone(), usage.surprising)
    }
}

impl From<SentUsage> for Usage {
    fn from(SentUsage(task, backend, detail, surprising): SentUsage) -> Self {
        Self { task: static_task(task), backend, detail, surprising }
    }
}

/// A usage's task is `&'static str`. There are only a few, so each is leaked once.
fn static_task(task: String) -> &'static str {
    static KNOWN: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.iter().copied().find(|known| *known == task).unwrap_or_else(|| {
        let leaked: &str = task.leak();
        known.push(leaked);
        leaked
    })
}

impl Parcel {
    pub fn new(name: &str, result: &StageResult, encoder: Encoder) -> Result<Self> {
        let output = encoder(&*result.output).ok_or_else(|| fault(name, "has an output that cannot be sent"))?;
        Ok(Self { name: name.into(), output, usages: result.usages.iter().map(SentUsage::from).collect() })
    }

    /// Caches the output as that of the batch's stage with this `index`, and counts the stage as finished.
    pub fn deliver(self, batch: &Batch, index: usize) -> Result<()> {
        let member = batch.members.get(index).filter(|member| member.name == self.name);
        let member = member.ok_or_else(|| fault(&self.name, "is not at the same place in every worker's run"))?;
        let session = batch.runner.session;
        let key = batch.runner.cache_key(member.input.clone());

        // A cached result keeps its serial, and so the stages that depend on it stay cached too.
        let result = match session.cached(member.name, &key) {
            Some(result) => result,
            None => {
                let output = member.stage.decode(&self.output);
                let output = output.ok_or_else(|| fault(member.name, "has an output that cannot be received"))?;
                session.store(member.name, key, output, self.usages.into_iter().map(Usage::from).collect())
            }
        };
        batch.accept(index, result);
        Ok(())
    }
}

fn garbled() -> Error {
    Error::Internal("A message between workers is garbled.".into())
}

pub(super) fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_allocvec(message).map_err(|_| garbled())
}

pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| garbled())
}
