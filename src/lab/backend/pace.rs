//! Sizes batches of cells, so that a run can be stopped soon and yet wastes little on overhead.

/// The instructions in a first batch.
const FIRST_WORK_ON_CPU: usize = 1 << 24;
const FIRST_WORK_ON_GPU: usize = 1 << 30;
/// The milliseconds below which a batch doubles. Four times the GPU's is still far from the two seconds after which
/// Windows resets it.
const SHORT_ON_CPU: f64 = 12.0;
const SHORT_ON_GPU: f64 = 35.0;

pub(super) struct Pace {
    pub cells: usize,
    on_gpu: bool,
    /// The size and the time of the last batch.
    last: Option<(usize, f64)>,
}

impl Pace {
    pub fn on_cpu(work_per_cell: usize) -> Self {
        Self { cells: (FIRST_WORK_ON_CPU / work_per_cell.max(1)).max(64), on_gpu: false, last: None }
    }

    pub fn on_gpu(work_per_cell: usize) -> Self {
        Self { cells: (FIRST_WORK_ON_GPU / work_per_cell.max(1)).max(64), on_gpu: true, last: None }
    }

    /// For the CPU, where nothing is known of a cell's cost.
    pub fn from_one() -> Self {
        Self { cells: 1, on_gpu: false, last: None }
    }

    pub fn learn(&mut self, cells: usize, milliseconds: f64) {
        let short = if self.on_gpu { SHORT_ON_GPU } else { SHORT_ON_CPU };
        // Reading back can itself take 100 ms in Firefox. That shows as a time which does not grow with the batch.
        let is_flat = self.last.is_none_or(|(before, time)| before < cells && milliseconds < 1.2 * time);
        if milliseconds < short || (self.on_gpu && is_flat && (95.0..115.0).contains(&milliseconds)) {
            self.cells = self.cells.max(2 * cells);
        } else if milliseconds > 4.0 * short && self.cells >= 128 {
            self.cells /= 2;
        }
        self.last = Some((cells, milliseconds));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How long a GPU works on each batch. Its result comes after that time or after a read's, whichever is more.
    fn times(cells_per_millisecond: f64, latency: f64) -> Vec<f64> {
        let mut pace = Pace::on_gpu(1 << 17);
        let batch = |_| {
            let time = pace.cells as f64 / cells_per_millisecond;
            pace.learn(pace.cells, time.max(latency));
            time
        };
        (0..20).map(batch).collect()
    }

    #[test]
    fn batches_settle_at_a_length_that_can_be_stopped_and_outgrow_a_slow_read() {
        for (speed, latency) in [(10.0, 1.0), (90.0, 1.0), (200.0, 1.0), (1e5, 1.0), (1e5, 100.0)] {
            let times = times(speed, latency);
            assert!(times[14..].iter().all(|time| (35.0..=140.0).contains(time)), "{speed}, {latency}: {times:?}");
        }
    }
}
