//! Sizes batches of work, so that a run can be stopped soon and yet wastes little on overhead.

/// The instructions in a first batch.
const FIRST_WORK_ON_CPU: usize = 1 << 24;
pub(super) const FIRST_WORK_ON_GPU: usize = 1 << 30;
/// The instructions that one invocation runs in a first submission. A lane of a GPU is far slower than a CPU.
pub(super) const FIRST_DEPTH_ON_GPU: usize = 1 << 21;
/// The milliseconds below which a batch grows.
const SHORT_ON_CPU: f64 = 12.0;
const SHORT_ON_GPU: f64 = 35.0;
/// No submission of this many milliseconds is doubled. Windows resets a GPU after four times as long.
pub(super) const LONG_ON_GPU: f64 = 500.0;
/// After so many submissions of one size, hardware gets a larger one on trial.
const TRIAL_PERIOD: usize = 8;

pub(super) struct Pace {
    pub cells: usize,
}

impl Pace {
    pub fn on_cpu(work_per_cell: usize) -> Self {
        Self { cells: (FIRST_WORK_ON_CPU / work_per_cell.max(1)).max(64) }
    }

    /// For the CPU, where nothing is known of a cell's cost.
    pub fn from_one() -> Self {
        Self { cells: 1 }
    }

    pub fn learn(&mut self, cells: usize, milliseconds: f64) {
        if milliseconds < SHORT_ON_CPU {
            self.cells = self.cells.max(2 * cells);
        } else if milliseconds > 4.0 * SHORT_ON_CPU && self.cells >= 128 {
            self.cells /= 2;
        }
    }
}

/// The size of a GPU's next submission, in any unit.
///
/// On hardware a submission's time has a floor: the round trip, or one invocation's time while lanes are idle. It shows
/// as a time that stays when the size changes, and submissions grow until they are well above it.
#[derive(Clone, Copy)]
pub(super) struct GpuPace {
    size: f64,
    is_hardware: bool,
    /// In milliseconds; 0 until one is seen.
    floor: f64,
    /// The size and the time of the last submission.
    last: Option<(f64, f64)>,
    until_trial: usize,
}

impl GpuPace {
    pub fn new(size: f64, is_hardware: bool) -> Self {
        Self { size, is_hardware, floor: 0.0, last: None, until_trial: 0 }
    }

    /// How many parts of `size` each the next submission may have. It is at least one.
    pub fn parts_of(&self, size: usize) -> usize {
        ((self.size / size as f64) as usize).max(1)
    }

    pub fn learn(&mut self, size: f64, milliseconds: f64) {
        let ratio = |a: f64, b: f64| (a / b).max(b / a);
        let last = self.last.replace((size, milliseconds));
        let is_flat = last.is_some_and(|(before, time)| ratio(size, before) > 1.8 && ratio(milliseconds, time) < 1.25);
        self.floor = if is_flat && self.is_hardware { milliseconds } else { self.floor.min(milliseconds) };

        let short = (2.0 * self.floor).clamp(SHORT_ON_GPU, LONG_ON_GPU);
        let is_trial_due = self.is_hardware && self.until_trial == 0 && milliseconds < LONG_ON_GPU;
        self.until_trial = self.until_trial.saturating_sub(1);
        if milliseconds < short || is_trial_due {
            let is_at_floor = milliseconds < (1.1 * self.floor).min(LONG_ON_GPU / 4.0);
            let growth = if is_at_floor || milliseconds < SHORT_ON_GPU / 2.0 { 4.0 } else { 2.0 };
            self.size = self.size.max(growth * size);
            self.until_trial = TRIAL_PERIOD;
        } else if milliseconds > (3.0 * short).min(2.0 * LONG_ON_GPU) {
            self.size = size * (2.0 * short / milliseconds).min(0.5);
        }
    }
}
