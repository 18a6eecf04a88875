//! Progress bars on standard error. They are drawn only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;
use std::cell::Cell;
use std::time::Duration;
use talweg::labs::Blocking;
use talweg::{Host, Report, Result, Session};

/// The length of one run on a bar.
const RUN_LENGTH: u64 = 1000;

/// A bar of this `length`, which goes away when it is dropped.
pub fn bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {elapsed} so far, about {eta} left  {wide_msg}");
    let bar = ProgressBar::new(length).with_finish(ProgressFinish::AndClear);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(250));
    }
    bar
}

/// A bar for so many calls of [`run`], which may be made on several threads.
pub fn bar_for_runs(count: usize) -> ProgressBar {
    bar(count as u64 * RUN_LENGTH)
}

struct BarHost<'a> {
    bar: &'a ProgressBar,
    /// What this run has added to the bar.
    added: Cell<u64>,
    threads: usize,
}

impl Host for BarHost<'_> {
    fn now(&self) -> f64 {
        Blocking.now()
    }

    fn progress(&self, fraction: f64) {
        let reached = ((fraction * RUN_LENGTH as f64) as u64).clamp(self.added.get(), RUN_LENGTH);
        self.bar.inc(reached - self.added.replace(reached));
    }

    fn wants_previews(&self) -> bool {
        false
    }

    fn threads(&self) -> usize {
        self.threads
    }
}

/// Runs a spec on so many `threads`, and advances `bar` by one run.
pub fn run(spec: &Value, bar: &ProgressBar, threads: usize) -> Result<Report> {
    let host = BarHost { bar, added: Cell::new(0), threads };
    let report = pollster::block_on(Session::default().run(spec, &host))?;
    host.progress(1.0);
    Ok(report)
}
