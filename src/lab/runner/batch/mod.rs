//! Independent stages side by side: on threads natively, and on the workers of a [`Pool`] in a browser.
//!
//! Both only fetch outputs ahead of time. One pass in order then collects them, and computes whatever is missing. So
//! the results, the notes on backends and the first error are those of a single thread.

mod claims;
mod helper;
mod leader;
mod messages;
mod portable;
#[cfg(not(target_arch = "wasm32"))]
mod threads;

pub(super) use leader::PoolState;
pub use messages::SentUsage;

use super::{Runner, Stage, Staged};
use crate::backend::Preference;
use crate::session::StageResult;
use portable::{Member, PortableStage};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use talweg_core::error::Result;
use talweg_core::executor::Task;

/// An output that one worker can send to another.
pub trait Portable: Serialize + DeserializeOwned {}

impl<T: Serialize + DeserializeOwned> Portable for T {}

/// Is given the results up to the first unfinished stage, when a preview is due.
type Preview<'a> = &'a dyn Fn(&[StageResult]);

struct Batch<'a> {
    runner: &'a Runner<'a>,
    members: Vec<Member<'a>>,
    results: RefCell<Vec<Option<StageResult>>>,
    preview: Option<Preview<'a>>,
}

impl<'a> Batch<'a> {
    fn new(
        runner: &'a Runner<'a>,
        stages: &[(&'a str, &'a dyn PortableStage)],
        preview: Option<Preview<'a>>,
    ) -> Result<Self> {
        let members: Vec<Member> =
            stages.iter().map(|&(name, stage)| Member::new(name, stage)).collect::<Result<_>>()?;
        let results = RefCell::new(vec![None; members.len()]);
        Ok(Self { runner, members, results, preview })
    }

    /// Takes the outputs that are cached, and returns the indices of the other stages.
    fn take_cached(&self) -> Vec<usize> {
        let mut pending = Vec::new();
        for (index, member) in self.members.iter().enumerate() {
            match self.runner.session.cached(member.name, &self.runner.cache_key(member.input.clone())) {
                Some(result) => self.accept(index, result),
                None => pending.push(index),
            }
        }
        pending
    }

    /// Counts a stage that was computed elsewhere, or earlier, as finished.
    fn accept(&self, index: usize, result: StageResult) {
        self.results.borrow_mut()[index] = Some(result);
        self.runner.host.progress(self.runner.progress.count_run());
    }

    fn show_preview(&self) {
        if let Some(preview) = self.preview.filter(|_| self.runner.is_preview_due()) {
            let finished: Vec<StageResult> = self.results.borrow().iter().map_while(Clone::clone).collect();
            preview(&finished);
        }
    }

    /// Runs a stage on this thread.
    async fn compute(&self, index: usize) -> Result<StageResult> {
        let result = self.members[index].run(self.runner, &|| self.show_preview()).await?;
        self.results.borrow_mut()[index] = Some(result.clone());
        Ok(result)
    }

    /// Every stage's result, in order. Unboxed, this future would be compiled again in each crate of labs.
    #[inline(never)]
    fn finish(&self) -> Task<'_, Result<Vec<StageResult>>> {
        Box::pin(self.collect())
    }

    async fn collect(&self) -> Result<Vec<StageResult>> {
        let pool = self.runner.host.pool().filter(|_| self.runner.may_share());
        match pool {
            Some(pool) if pool.is_helper() => helper::help(self, pool).await?,
            Some(pool) => leader::lead(self, pool).await?,
            None => {}
        }

        let mut results = Vec::new();
        for index in 0..self.members.len() {
            let known = self.results.borrow()[index].clone();
            let result = match known {
                Some(result) => result,
                None => self.compute(index).await?,
            };
            self.runner.note_stage(&result);
            results.push(result);
        }
        if pool.is_some() {
            self.runner.pool_state.borrow_mut().close_batch(&self.members, &results);
        }
        Ok(results)
    }
}

fn all_staged<T: Send + Sync + 'static>(results: &[StageResult]) -> Result<Vec<Staged<T>>> {
    results.iter().map(|result| Staged::of("of a batch", result.clone())).collect()
}

impl Runner<'_> {
    /// Not within a stage, which another worker may have cached, nor on a GPU, which is busy enough with one run.
    fn may_share(&self) -> bool {
        !self.is_in_stage.get() && self.preference() != Preference::Gpu
    }

    /// [`run`](Self::run) for each of some named stages, side by side where the host allows it.
    pub async fn run_all<S>(&self, stages: Vec<(String, S)>) -> Result<Vec<Staged<S::Output>>>
    where
        S: Stage<Output: Portable> + Sync,
    {
        self.run_batch(&stages, None).await
    }

    /// [`run_all`](Self::run_all), which calls `preview` whenever one is due and stages are left to compute. That is
    /// given the outputs up to the first unfinished stage, and shows what it likes through [`preview`](Self::preview).
    pub async fn run_all_with_preview<S>(
        &self,
        stages: Vec<(String, S)>,
        preview: impl Fn(&[Staged<S::Output>]),
    ) -> Result<Vec<Staged<S::Output>>>
    where
        S: Stage<Output: Portable> + Sync,
    {
        self.run_batch(&stages, Some(&|finished| preview(&all_staged(finished).unwrap_or_default()))).await
    }

    async fn run_batch<S>(&self, stages: &[(String, S)], preview: Option<Preview<'_>>) -> Result<Vec<Staged<S::Output>>>
    where
        S: Stage<Output: Portable> + Sync,
    {
        let erased: Vec<(&str, &dyn PortableStage)> =
            stages.iter().map(|(name, stage)| (&**name, stage as _)).collect();
        let batch = Batch::new(self, &erased, preview)?;
        #[cfg(not(target_arch = "wasm32"))]
        threads::spread(&batch, &Vec::from_iter(stages.iter().map(|(_, stage)| stage as _)))?;
        all_staged(&batch.finish().await?)
    }

    /// [`run`](Self::run) for a long stage on which later ones depend. Helpers are sent its output.
    pub async fn run_shared<S: Stage<Output: Portable>>(&self, name: &str, stage: S) -> Result<Staged<S::Output>> {
        let results = Batch::new(self, &[(name, &stage)], None)?.finish().await?;
        Staged::of(name, results[0].clone())
    }
}
