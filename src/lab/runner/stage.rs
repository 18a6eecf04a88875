//! Stages: the parts of a run that a session caches.

use super::Runner;
use crate::session::StageResult;
use serde::{Serialize, Serializer};
use serde_json::Value;
use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;

/// The input of a stage. `compute` can read nothing but these fields, and their serialized form is the cache key.
///
/// Only what cannot change the output, such as a callback for previews, may be `#[serde(skip)]`. Large data belongs in
/// a stage of its own, because a [`Staged`] field serializes as one number.
pub trait Stage: Serialize {
    type Output: Send + Sync + 'static;

    fn compute(&self, runner: &Runner<'_>) -> impl Future<Output = Result<Self::Output>>;

    /// About how many checkpoints `compute` passes. It only makes the progress bar smooth.
    fn checkpoints(&self) -> usize {
        1
    }
}

/// A stage's output. As a field of a later stage, it makes that stage run again whenever this one has.
pub struct Staged<T> {
    output: Arc<T>,
    serial: u64,
}

impl<T> Staged<T> {
    pub fn shared(&self) -> Arc<T> {
        Arc::clone(&self.output)
    }
}

impl<T: Send + Sync + 'static> Staged<T> {
    pub(super) fn of(name: &str, StageResult { output, serial, .. }: StageResult) -> Result<Self> {
        let output = output.downcast().map_err(|_| fault(name, "has the name of another"))?;
        Ok(Self { output, serial })
    }
}

impl<T> Clone for Staged<T> {
    fn clone(&self) -> Self {
        Self { output: self.shared(), serial: self.serial }
    }
}

impl<T> Deref for Staged<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.output
    }
}

impl<T> Serialize for Staged<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(self.serial)
    }
}

pub(super) type AnyOutput = Arc<dyn Any + Send + Sync>;

pub(super) fn fault(name: &str, what: &str) -> Error {
    Error::Internal(format!("The stage “{name}” {what}."))
}

fn serialized(name: &str, stage: &impl Stage) -> Result<Value> {
    serde_json::to_value(stage).map_err(|_| fault(name, "has an input that cannot be serialized"))
}

impl Runner<'_> {
    /// The stage's output, from the cache if the stage of this `name` last ran on the same input and backend.
    ///
    /// A name holds one result, so stages that are needed side by side have different names: `run 0`, `run 1`.
    pub async fn stage<S: Stage>(&self, name: &str, stage: S) -> Result<Staged<S::Output>> {
        self.stage_after(name, &stage, &|| ()).await
    }

    /// Whether [`stage`](Self::stage) would return without computing.
    pub fn is_cached(&self, name: &str, stage: &impl Stage) -> Result<bool> {
        let key = self.cache_key(serialized(name, stage)?);
        Ok(self.session.cached(name, &key).is_some())
    }

    pub(super) fn cache_key(&self, input: Value) -> Value {
        Value::Array(vec![input, (self.preference() as u8).into()])
    }

    /// [`stage`](Self::stage), which calls `before_computing` unless the output is cached.
    pub(super) async fn stage_after<S: Stage>(
        &self,
        name: &str,
        stage: &S,
        before_computing: &dyn Fn(),
    ) -> Result<Staged<S::Output>> {
        let input = serialized(name, stage)?;
        let compute = Box::pin(async {
            before_computing();
            let output: AnyOutput = Arc::new(stage.compute(self).await?);
            Ok(output)
        });
        let result = self.cached_or(name, input, compute).await?;
        self.note_stage(&result);
        Staged::of(name, result)
    }

    pub(super) fn note_stage(&self, result: &StageResult) {
        result.usages.iter().for_each(|usage| self.note(usage.clone()));
    }

    /// Not generic, so that a wasm module holds it once.
    pub(super) async fn cached_or(
        &self,
        name: &str,
        input: Value,
        compute: Task<'_, Result<AnyOutput>>,
    ) -> Result<StageResult> {
        let key = self.cache_key(input);
        if let Some(result) = self.session.cached(name, &key) {
            return Ok(result);
        }
        self.host.begin_stage(name, &key).await;
        let result = match self.session.cached(name, &key) {
            Some(taken_over) => taken_over,
            None => self.computed(name, key, compute).await?,
        };
        self.host.end_stage(name);
        Ok(result)
    }

    async fn computed(&self, name: &str, key: Value, compute: Task<'_, Result<AnyOutput>>) -> Result<StageResult> {
        // Previews during the stage still list the earlier usages, so its own are told apart by position.
        let outer_start = self.stage_usages_start.replace(self.usages.borrow().len());
        let was_in_stage = self.is_in_stage.replace(true);
        let output = compute.await;
        self.is_in_stage.set(was_in_stage);
        let own_start = self.stage_usages_start.replace(outer_start);
        let usages = self.usages.borrow_mut().split_off(own_start);
        Ok(self.session.store(name, key, output?, usages))
    }
}
