//! Progress on standard error. Bars are drawn only on a terminal.

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use std::cell::Cell;
use std::time::{Duration, Instant};

/// The length of one run on a bar.
const RUN_LENGTH: u64 = 1000;

/// How often a log gets a line from an [`Estimate`].
const LINE_PERIOD: Duration = Duration::from_secs(20);

/// It goes away when it is dropped.
fn styled_bar(length: u64, template: &str) -> ProgressBar {
    let bar = ProgressBar::new(length).with_finish(ProgressFinish::AndClear);
    bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(250));
    }
    bar
}

pub fn bar(length: u64) -> ProgressBar {
    styled_bar(length, "{bar:30} {percent:>3}%  {elapsed} so far, about {eta} left  {wide_msg}")
}

/// A bar for so many runs, which may be on several threads.
pub fn bar_for_runs(count: usize) -> ProgressBar {
    bar(count as u64 * RUN_LENGTH)
}

/// Advances the `bar` by one run, as it is told the share that is done.
pub fn one_run(bar: &ProgressBar) -> impl Fn(f64) {
    let added = Cell::new(0);
    move |fraction| {
        let reached = ((fraction * RUN_LENGTH as f64) as u64).clamp(added.get(), RUN_LENGTH);
        bar.inc(reached - added.replace(reached));
    }
}

/// The progress of a job of minutes, as a bar or as lines in a log. The time left follows from the mean pace so far.
pub struct Estimate {
    bar: ProgressBar,
    /// The time and the share from which the pace is measured.
    start: Cell<Option<(Instant, f64)>>,
    last_line: Cell<Instant>,
    has_resumed: Cell<bool>,
}

impl Estimate {
    pub fn new() -> Self {
        let bar = styled_bar(RUN_LENGTH, "{bar:30} {percent:>3}%  {elapsed} so far{msg}");
        Self { bar, start: None.into(), last_line: Instant::now().into(), has_resumed: false.into() }
    }

    /// `has_skipped` says that saved work made up part of the `fraction`, which so tells nothing of the pace.
    pub fn show(&self, fraction: f64, has_skipped: bool) {
        if has_skipped && !self.has_resumed.replace(true) {
            self.bar.suspend(|| eprintln!("Resuming from the saved progress."));
        }
        self.bar.set_position(self.bar.position().max((fraction * RUN_LENGTH as f64) as u64));
        let Some((started, first)) = self.start.get().filter(|_| !has_skipped) else {
            return self.start.set(Some((Instant::now(), fraction)));
        };
        let seconds = started.elapsed().as_secs_f64() * (1.0 - fraction) / (fraction - first);
        let Some(left) = Duration::try_from_secs_f64(seconds).ok().filter(|_| fraction - first > 0.005) else { return };
        self.bar.set_message(format!(", about {} left", HumanDuration(left)));
        if self.bar.is_hidden() && fraction < 1.0 && self.last_line.get().elapsed() > LINE_PERIOD {
            eprintln!("{:.0}% done{}", 100.0 * fraction, self.bar.message());
            self.last_line.set(Instant::now());
        }
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
