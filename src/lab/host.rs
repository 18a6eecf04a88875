//! The program that runs a lab.

use serde_json::Value;
use std::sync::LazyLock;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::files::Files;
use talweg_core::kernel::{Precision, Program, Tables};
use talweg_core::report::Report;

/// What a run needs from the program around it: a clock, cancellation, and a place for progress and previews.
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

    /// The threads that a run may use, which never affects a result. With more than one, the run does not
    /// [`pause`](Self::pause) while they work.
    fn threads(&self) -> usize {
        1
    }

    /// Comes before a stage that is not cached. A host that has suspended an earlier run in a stage with this `name` and
    /// `input` lets that run finish it first.
    #[doc(hidden)]
    fn begin_stage(&self, _name: &str, _input: &Value) -> Task<'_, ()> {
        Box::pin(async {})
    }

    /// The stage's result is in the cache.
    #[doc(hidden)]
    fn end_stage(&self, _name: &str) {}

    /// The files that a spec's `checkpoint` names, if this host holds them.
    #[doc(hidden)]
    fn files(&self, _checkpoint: &str) -> Option<Box<dyn Files>> {
        None
    }

    /// One of the report's warnings, as soon as it is known, so that a long run need not be waited for.
    #[doc(hidden)]
    fn warn(&self, _warning: &str) {}

    /// Where a long run may save its progress.
    #[doc(hidden)]
    fn journal(&self) -> Option<&dyn Journal> {
        None
    }

    /// The workers that share this run's independent stages, where threads cannot.
    #[doc(hidden)]
    fn pool(&self) -> Option<&dyn Pool> {
        None
    }

    /// In wasm, a faster way to do what [`Program::run_on_cpu`] does, if this host has one.
    #[doc(hidden)]
    fn compile(&self, _program: &Program, _tables: &Tables, _precision: Precision) -> Option<Box<dyn Compiled>> {
        None
    }
}

#[doc(hidden)]
pub trait Compiled {
    fn run<'a>(&'a self, cells: &'a [u32]) -> Task<'a, Vec<f64>>;

    /// The cells that run together. Fewer take as long.
    fn lanes(&self) -> usize {
        1
    }
}

/// Named entries that outlast the program.
#[doc(hidden)]
pub trait Journal {
    fn read(&self, name: &str) -> Option<Vec<u8>>;

    /// Replaces the entry whole, or not at all.
    fn write(&self, name: &str, entry: &[u8]) -> Result<()>;
}

/// Workers that run the same spec, and share no memory. The leader is number 0, and talks to each helper.
#[doc(hidden)]
pub trait Pool {
    fn is_helper(&self) -> bool;

    /// Starts the spec on helpers, until `count` have been started or there are no more.
    fn hire(&self, count: usize);

    fn send(&self, worker: usize, message: &[u8]);

    /// The oldest unread message with its sender, if there is one. A worker whose run has ended sends `None`.
    fn receive(&self) -> Option<(usize, Option<Vec<u8>>)>;

    /// Waits for an unread message, but no more than a moment. `false` once the run has been abandoned.
    fn wait(&self) -> Task<'_, bool>;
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

    fn threads(&self) -> usize {
        // Asking reads several files, and a sweep asks for every batch.
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        *CORES
    }
}
