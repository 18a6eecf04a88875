//! An open lab, and the cache of its stages.

use crate::backend::Preference;
use crate::runner::Setup;
use crate::{Catalogue, Host, Prepared, Runner};
use serde_json::Value;
use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use talweg_core::device::DeviceProvider;
use talweg_core::error::{Error, Result};
use talweg_core::report::{Report, Usage};

/// A stage whose name begins with this outlasts a visit to another lab. Its output should be small, and its input
/// must hold no other stage's output.
pub const LASTING: &str = "lasting: ";

/// Runs specs. It keeps each stage's last result, so a changed spec reruns only the stages whose input changed.
pub struct Session {
    catalogue: Catalogue,
    pub(crate) devices: Arc<dyn DeviceProvider>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// The lab that the stages belong to.
    lab: &'static str,
    /// In order of their names, because a grid search leaves thousands. A map would add 2 kB to the page's first load.
    stages: Vec<CachedStage>,
    results_made: u64,
}

impl Cache {
    /// The stage's index, or else the index that it would have.
    fn find(&self, name: &str) -> Result<usize, usize> {
        self.stages.binary_search_by(|stage| stage.name.as_str().cmp(name))
    }
}

struct CachedStage {
    name: String,
    input: Value,
    result: StageResult,
}

#[derive(Clone)]
pub(crate) struct StageResult {
    pub output: Arc<dyn Any + Send + Sync>,
    /// Where its parts were computed.
    pub usages: Vec<Usage>,
    /// No two results of a session have the same.
    pub serial: u64,
}

impl Session {
    pub fn new(catalogue: Catalogue, devices: Arc<dyn DeviceProvider>) -> Self {
        Self { catalogue, devices, cache: Mutex::default() }
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The stage's result for this input. A result for another input is dropped, to free it before its successor is made.
    pub(crate) fn cached(&self, name: &str, input: &Value) -> Option<StageResult> {
        let mut cache = self.cache();
        let index = cache.find(name).ok()?;
        let stage = &cache.stages[index];
        if stage.input == *input {
            return Some(stage.result.clone());
        }
        cache.stages.remove(index);
        None
    }

    pub(crate) fn store(
        &self,
        name: &str,
        input: Value,
        output: Arc<dyn Any + Send + Sync>,
        usages: Vec<Usage>,
    ) -> StageResult {
        let mut cache = self.cache();
        cache.results_made += 1;
        let result = StageResult { output, usages, serial: cache.results_made };
        let stage = CachedStage { name: name.into(), input, result: result.clone() };
        match cache.find(name) {
            Ok(index) => cache.stages[index] = stage,
            Err(index) => cache.stages.insert(index, stage),
        }
        result
    }

    /// Frees the stages of any other lab, which may hold trained networks.
    fn open(&self, lab: &'static str) {
        let mut cache = self.cache();
        if cache.lab != lab {
            cache.lab = lab;
            cache.stages.retain(|stage| stage.name.starts_with(LASTING));
        }
    }

    /// For running parts of an experiment.
    pub fn runner<'a>(&'a self, prepared: &'a Prepared, host: &'a dyn Host) -> Runner<'a> {
        Runner::new(self, Setup::of(prepared), host)
    }

    pub async fn run(&self, spec: &Value, host: &dyn Host) -> Result<Report> {
        let prepared = Prepared::new(self.catalogue, spec)?;
        self.open(prepared.lab.id);
        if prepared.preference == Preference::Gpu
            && let Err(reason) = self.devices.device().await
        {
            return Err(Error::Gpu(format!("The spec asks for the GPU, but {reason}. Set backend to auto or cpu.")));
        }
        let runner = self.runner(&prepared, host);
        let report = prepared.experiment.run(&runner).await?;
        report.check_arrays()?;
        Ok(report)
    }
}
