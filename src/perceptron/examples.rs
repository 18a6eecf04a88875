//! The examples that a network learns from.

use serde::Serialize;
use talweg_core::input::Dataset;
use talweg_core::random::Stream;
use talweg_core::scalar::arg_max;

/// The share of the rows that train. The others are the test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TrainingShare(pub f64);

impl TrainingShare {
    /// Every fifth row is kept for the test.
    pub const USUAL: Self = Self(0.8);

    /// The rows are spread evenly over 0…1, a fifth of it for each remainder, and those below the share train.
    pub fn includes(self, row: usize) -> bool {
        let golden_ratio = (5_f64.sqrt() - 1.0) / 2.0;
        ((row % 5) as f64 + (golden_ratio * (row / 5) as f64).fract()) / 5.0 < self.0
    }
}

/// Inputs and targets, row by row. Classes are one-hot.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    pub count: usize,
    pub inputs: Vec<f64>,
    pub targets: Vec<f64>,
}

impl Examples {
    pub fn of(data: &Dataset) -> Self {
        let classes = data.classes.len();
        let mut targets = Vec::new();
        for &target in &data.targets {
            if classes == 0 {
                targets.push(target);
            } else {
                targets.extend((0..classes).map(|class| f64::from(class as f64 == target)));
            }
        }
        Self { count: data.rows.len(), inputs: data.rows.concat(), targets }
    }

    /// The number of inputs, and of targets, in a row.
    pub fn widths(&self) -> [usize; 2] {
        [self.inputs.len(), self.targets.len()].map(|length| length / self.count)
    }

    /// Each row's class.
    pub fn labels(&self) -> Vec<usize> {
        self.targets.chunks(self.widths()[1]).map(|row| arg_max(row.iter().copied())).collect()
    }

    /// The rows of step `t`, drawn with replacement. Those of a smaller batch are the first of a larger one's.
    pub fn batch_rows(&self, size: usize, seed: u64, t: usize) -> Vec<usize> {
        let mut rows = Stream::new(seed, "batch", &[t]);
        (0..size).map(|_| rows.below(self.count)).collect()
    }

    pub fn sample_batch(&self, size: usize, seed: u64, t: usize) -> Self {
        self.subset(&self.batch_rows(size, seed, t))
    }

    pub fn subset(&self, rows: &[usize]) -> Self {
        let pick = |all: &[f64]| {
            let width = all.len() / self.count;
            rows.iter().flat_map(|&row| &all[row * width..][..width]).copied().collect()
        };
        Self { count: rows.len(), inputs: pick(&self.inputs), targets: pick(&self.targets) }
    }
}
