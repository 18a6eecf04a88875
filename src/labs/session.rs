//! Running a lab: in slices, with progress, and without redoing what a change left alone.

use super::compute::Preference;
use super::{Devices, Prepared, Task, beyond_core};
use crate::error::{Error, Result};
use crate::kernel::{Program, Tables};
use crate::report::{Backend, Report, Usage};
use serde_json::Value;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// How long a lab works before it lets its host do something else, in milliseconds.
const SLICE: f64 = 15.0;

/// The surroundings of a run.
pub trait Host {
    /// A clock in milliseconds. It sizes slices of work, and never affects a result.
    fn now(&self) -> f64;

    /// Lets other work go first.
    fn pause(&self) -> Task<'_, ()> {
        Box::pin(async {})
    }

    fn is_cancelled(&self) -> bool {
        false
    }

    fn progress(&self, _fraction: f64) {}

    /// A coarse result, to show until the next one. Hosts that show nothing need not `build` it.
    fn preview(&self, _build: &dyn Fn() -> Report) {}

    /// Without previews, a map is computed in one pass.
    fn wants_previews(&self) -> bool {
        true
    }

    /// The files that a spec's `checkpoint` names.
    #[cfg(feature = "learning")]
    #[doc(hidden)]
    fn files(&self, checkpoint: &str) -> Result<Box<dyn crate::checkpoint::Files>> {
        crate::checkpoint::stored(checkpoint)
    }

    /// A faster way to do what [`Program::run_on_cpu`] does, if this host has one.
    #[doc(hidden)]
    fn compile(&self, _program: &Program, _tables: &Tables) -> Option<Box<dyn Compiled>> {
        None
    }
}

#[doc(hidden)]
pub trait Compiled {
    fn run<'a>(&'a self, cells: &'a [u32]) -> Task<'a, Vec<f64>>;
}

/// The host of a program that only waits for the result.
pub struct Blocking;

impl Host for Blocking {
    fn now(&self) -> f64 {
        std::time::UNIX_EPOCH.elapsed().map_or(0.0, |time| time.as_secs_f64() * 1e3)
    }

    fn wants_previews(&self) -> bool {
        false
    }
}

/// A stage's name, the parameters that it last read, and its result.
type Cached = (String, String, Rc<dyn Any>);

/// An open lab. It keeps each stage's last result, so a changed spec reruns only the stages that read the change.
#[derive(Default)]
pub struct Session {
    devices: Rc<Devices>,
    stages: RefCell<Vec<Cached>>,
    /// The lab of the last run.
    lab: Cell<&'static str>,
}

impl Session {
    pub fn new(devices: Rc<Devices>) -> Self {
        Self { devices, ..Self::default() }
    }

    /// Also drops the stage's outdated result, which frees it before its successor is made.
    fn recall(&self, name: &str, key: &str) -> Option<Rc<dyn Any>> {
        let mut stages = self.stages.borrow_mut();
        stages.retain(|(stage, read, _)| stage != name || read == key);
        stages.iter().find(|(stage, ..)| stage == name).map(|(.., value)| Rc::clone(value))
    }

    pub async fn run(&self, spec: &Value, host: &dyn Host) -> Result<Report> {
        let prepared = Prepared::new(spec)?;
        // Trained networks are large, and their labs have no stage in common. A race and its map do.
        if self.lab.replace(prepared.lab.id) != prepared.lab.id && prepared.lab.home == crate::module::Module::Learning
        {
            self.stages.take();
        }
        let context = Context { session: self, host, prepared: &prepared, slice_start: Cell::new(host.now()) };
        if prepared.preference == Preference::Gpu {
            let missing =
                |reason| Error::Gpu(format!("The spec asks for the GPU, but {reason}. Set backend to auto or cpu."));
            beyond_core(async { self.devices.gpu().await.map(drop).map_err(missing) }).await?;
        }
        prepared.experiment.run(&context).await
    }
}

/// What a lab needs while it runs.
pub(super) struct Context<'a> {
    session: &'a Session,
    prepared: &'a Prepared,
    pub host: &'a dyn Host,
    slice_start: Cell<f64>,
}

impl Context<'_> {
    pub fn preference(&self) -> Preference {
        self.prepared.preference
    }

    pub fn devices(&self) -> &Devices {
        &self.session.devices
    }

    pub fn spec(&self) -> &Value {
        &self.prepared.spec
    }

    /// A place where the run may pause or end.
    pub async fn checkpoint(&self) -> Result<()> {
        if self.host.now() - self.slice_start.get() > SLICE {
            self.host.pause().await;
            self.slice_start.set(self.host.now());
        }
        if self.host.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The values of some keys of the spec, as a stage's key.
    pub fn key(&self, keys: &[&str]) -> String {
        keys.iter().map(|&key| self.spec()[key].to_string() + ";").collect()
    }

    /// Awaits `compute` unless the stage last ran with the same `key`.
    pub async fn stage<T: 'static>(
        &self,
        name: &str,
        key: String,
        compute: impl Future<Output = Result<T>>,
    ) -> Result<Rc<T>> {
        if let Some(value) = self.session.recall(name, &key).and_then(|value| value.downcast().ok()) {
            return Ok(value);
        }
        let value = Rc::new(compute.await?);
        self.session.stages.borrow_mut().push((name.into(), key, value.clone()));
        Ok(value)
    }

    /// A report with nothing in it yet but the spec and where the work ran.
    pub fn report(&self, usages: &[&Usage]) -> Report {
        let (spec, warnings) = (self.spec().clone(), self.prepared.warnings.clone());
        let fidelity = self.prepared.paper.as_ref().map(|paper| paper.fidelity);
        let mut report = Report { spec, warnings, fidelity, ..Report::default() };
        for &usage in usages {
            if report.compute.iter().any(|known| known.task == usage.task && known.detail == usage.detail) {
                continue;
            }
            if usage.backend == Backend::Gpu {
                report.backend = Backend::Gpu;
            }
            if usage.surprising {
                report.warnings.push(format!("The CPU computed the {}, because {}.", usage.task, usage.detail));
            }
            report.compute.push(usage.clone());
        }
        report
    }
}
