//! The share of a lab's work that is done, from its runs and their checkpoints.

use std::cell::Cell;

/// Within a run, progress is reported at one checkpoint in so many.
const REPORTING_STRIDE: usize = 16;

#[derive(Default)]
pub(super) struct Progress {
    expected_runs: Cell<usize>,
    finished_runs: Cell<usize>,
    /// Of the run under way; 0 between runs.
    expected_checkpoints: Cell<usize>,
    passed_checkpoints: Cell<usize>,
    /// The fraction never falls below this, in whatever order runs finish.
    reached: Cell<f64>,
}

impl Progress {
    pub fn expect_runs(&self, count: usize) {
        self.expected_runs.set(count);
    }

    pub fn begin_run(&self, checkpoints: usize) {
        self.expected_checkpoints.set(checkpoints.max(1));
        self.passed_checkpoints.set(0);
    }

    /// The fraction to report, if it is time to report one.
    pub fn pass_checkpoint(&self) -> Option<f64> {
        let expected = self.expected_checkpoints.get();
        let passed = self.passed_checkpoints.replace(self.passed_checkpoints.get() + 1);
        // A stage that gives no estimate has no progress within it.
        let is_due = expected > 1 && passed.is_multiple_of(REPORTING_STRIDE);
        is_due.then(|| self.fraction((passed as f64 / expected as f64).min(0.99)))
    }

    /// Does not count the checkpoints of `work`.
    pub async fn suspended_for<T>(&self, work: impl Future<Output = T>) -> T {
        let expected = self.expected_checkpoints.replace(0);
        let passed = self.passed_checkpoints.get();
        let output = work.await;
        self.expected_checkpoints.set(expected);
        self.passed_checkpoints.set(passed);
        output
    }

    /// The fraction to report.
    pub fn finish_run(&self) -> f64 {
        self.expected_checkpoints.set(0);
        self.count_run()
    }

    /// [`finish_run`](Self::finish_run), for a run other than the one under way.
    pub fn count_run(&self) -> f64 {
        self.finished_runs.set(self.finished_runs.get() + 1);
        self.fraction(0.0)
    }

    pub fn fraction(&self, share_of_run: f64) -> f64 {
        let done = self.finished_runs.get() as f64 + share_of_run;
        let fraction = (done / self.expected_runs.get().max(1) as f64).max(self.reached.get()).min(1.0);
        self.reached.set(fraction);
        fraction
    }
}
