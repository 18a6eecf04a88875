//! The stages of a batch, without their types, so that a wasm module holds the code that shares them once.

use super::Portable;
use crate::runner::stage::{AnyOutput, fault};
use crate::session::StageResult;
use crate::{Runner, Stage};
use serde_json::Value;
use std::any::Any;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Task;

pub(super) type Encoder = fn(&dyn Any) -> Option<Vec<u8>>;

pub(super) trait PortableStage {
    fn input(&self) -> serde_json::Result<Value>;
    fn checkpoints(&self) -> usize;
    fn compute<'a>(&'a self, runner: &'a Runner<'_>) -> Task<'a, Result<AnyOutput>>;
    fn encoder(&self) -> Encoder;
    fn decode(&self, bytes: &[u8]) -> Option<AnyOutput>;
}

impl<S: Stage<Output: Portable>> PortableStage for S {
    fn input(&self) -> serde_json::Result<Value> {
        serde_json::to_value(self)
    }

    fn checkpoints(&self) -> usize {
        Stage::checkpoints(self)
    }

    fn compute<'a>(&'a self, runner: &'a Runner<'_>) -> Task<'a, Result<AnyOutput>> {
        Box::pin(async {
            let output: AnyOutput = Arc::new(Stage::compute(self, runner).await?);
            Ok(output)
        })
    }

    fn encoder(&self) -> Encoder {
        |output| postcard::to_allocvec(output.downcast_ref::<S::Output>()?).ok()
    }

    fn decode(&self, bytes: &[u8]) -> Option<AnyOutput> {
        Some(Arc::new(postcard::from_bytes::<S::Output>(bytes).ok()?))
    }
}

pub(super) struct Member<'a> {
    pub name: &'a str,
    pub stage: &'a dyn PortableStage,
    pub input: Value,
}

impl<'a> Member<'a> {
    pub fn new(name: &'a str, stage: &'a dyn PortableStage) -> Result<Self> {
        let input = stage.input().map_err(|_| fault(name, "has an input that cannot be serialized"))?;
        Ok(Self { name, stage, input })
    }

    /// Counts as one run. It does not note where the work ran, because those notes must come in the batch's order.
    pub async fn run(&self, runner: &Runner<'_>, before_computing: &dyn Fn()) -> Result<StageResult> {
        runner.progress.begin_run(self.stage.checkpoints());
        let compute = Box::pin(async {
            before_computing();
            self.stage.compute(runner).await
        });
        let result = runner.cached_or(self.name, self.input.clone(), compute).await?;
        runner.host.progress(runner.progress.finish_run());
        Ok(result)
    }
}
