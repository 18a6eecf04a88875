//! The runner, through which every lab caches stages, repeats over seeds, tunes, and shows progress and previews.

mod batch;
mod comparison;
mod executor;
mod progress;
mod stage;

pub use batch::{Portable, SentUsage};
pub use comparison::{MethodRuns, Tuning};
pub use stage::{Stage, Staged};

use crate::backend::{Preference, TOO_SMALL};
use crate::{Host, Prepared, Session};
use batch::PoolState;
use progress::Progress;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use talweg_core::device::{Device, GpuResult};
use talweg_core::error::{Error, Result};
use talweg_core::report::{Backend, Report, Usage};

/// How long a lab works before it lets its host do something else, in milliseconds.
const SLICE: f64 = 15.0;
/// The least milliseconds from one preview to the next.
const PREVIEW_PERIOD: f64 = 400.0;

/// What a run keeps of its prepared spec. Unlike the experiment, threads can share it.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    spec: &'a Value,
    warnings: &'a [String],
    fidelity: Option<&'static str>,
    preference: Preference,
}

impl<'a> Setup<'a> {
    pub fn of(prepared: &'a Prepared) -> Self {
        let Prepared { spec, warnings, paper, preference, .. } = prepared;
        Self { spec, warnings, fidelity: paper.as_ref().map(|paper| paper.fidelity), preference: *preference }
    }
}

/// One run of a lab. It is also the [`Executor`](talweg_core::executor::Executor) that the lab gives its methods.
pub struct Runner<'a> {
    session: &'a Session,
    setup: Setup<'a>,
    pub host: &'a dyn Host,
    slice_start: Cell<f64>,
    previewed_at: Cell<f64>,
    progress: Progress,
    /// Where the work so far was computed.
    usages: RefCell<Vec<Usage>>,
    /// The index in `usages` from which they belong to the stage under way.
    stage_usages_start: Cell<usize>,
    is_in_stage: Cell<bool>,
    pool_state: RefCell<PoolState>,
    /// Why the GPU is not tried again in this run.
    gpu_failure: RefCell<Option<String>>,
}

fn is_listed(usages: &[Usage], usage: &Usage) -> bool {
    usages.iter().any(|known| known.task == usage.task && known.detail == usage.detail)
}

impl<'a> Runner<'a> {
    pub(crate) fn new(session: &'a Session, setup: Setup<'a>, host: &'a dyn Host) -> Self {
        Self {
            session,
            setup,
            host,
            slice_start: Cell::new(host.now()),
            previewed_at: Cell::new(f64::NEG_INFINITY),
            progress: Progress::default(),
            usages: RefCell::default(),
            stage_usages_start: Cell::new(0),
            is_in_stage: Cell::new(false),
            pool_state: RefCell::default(),
            gpu_failure: RefCell::default(),
        }
    }

    pub fn preference(&self) -> Preference {
        self.setup.preference
    }

    pub(crate) async fn device(&self) -> GpuResult<Arc<dyn Device>> {
        self.session.devices.device().await
    }

    /// A place where the run may pause or end. It also advances the progress of the current [`run`](Self::run).
    pub async fn checkpoint(&self) -> Result<()> {
        if let Some(fraction) = self.progress.pass_checkpoint() {
            self.host.progress(fraction);
        }
        if self.host.now() - self.slice_start.get() > SLICE {
            self.host.pause().await;
            self.slice_start.set(self.host.now());
        }
        if self.host.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn is_preview_due(&self) -> bool {
        self.host.now() - self.previewed_at.get() > PREVIEW_PERIOD
    }

    /// Lets a whole period pass before the next [`preview`](Self::preview), so that a short run shows none.
    pub fn defer_previews(&self) {
        self.previewed_at.set(self.host.now());
    }

    /// Shows a partial report, unless the last one is recent.
    pub fn preview(&self, build: &dyn Fn() -> Report) {
        if self.is_preview_due() {
            self.preview_now(build);
        }
    }

    /// Shows a partial report that is worth showing at once, such as the first figure or a sharper map.
    pub fn preview_now(&self, build: &dyn Fn() -> Report) {
        self.host.preview(build);
        self.previewed_at.set(self.host.now());
    }

    /// Records where a part of the work ran, for the report. Inside a stage, the note is cached with its result.
    pub fn note(&self, usage: Usage) {
        let mut usages = self.usages.borrow_mut();
        if !is_listed(&usages[self.stage_usages_start.get()..], &usage) {
            usages.push(usage);
        }
    }

    /// A report with nothing in it yet but the spec, the warnings so far, and where the work ran.
    pub fn report(&self) -> Report {
        let mut report = Report::default();
        report.spec = self.setup.spec.clone();
        report.warnings = self.setup.warnings.to_vec();
        report.fidelity = self.setup.fidelity;

        let usages = self.usages.borrow();
        let has_other_reason = |task| {
            usages.iter().any(|usage| usage.task == task && usage.backend == Backend::Cpu && usage.detail != TOO_SMALL)
        };
        // That some of a task was small is not worth saying beside another reason for the CPU.
        for usage in usages.iter().filter(|usage| usage.detail != TOO_SMALL || !has_other_reason(usage.task)) {
            if is_listed(&report.compute, usage) {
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
        if self.preference() == Preference::Gpu && usages.is_empty() {
            let warning = "The spec asks for the GPU, but nothing in this run is wide enough to have a kernel.";
            report.warnings.push(warning.into());
        }
        report
    }

    /// A [`report`](Self::report) for a preview. It also lists work `under_way`, which may yet move to another backend.
    pub fn partial_report(&self, under_way: &[Usage]) -> Report {
        let noted = self.usages.borrow().len();
        self.usages.borrow_mut().extend_from_slice(under_way);
        let report = self.report();
        self.usages.borrow_mut().truncate(noted);
        report
    }
}
