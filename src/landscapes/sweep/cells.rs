//! What the cells of a sweep say: each run's loss, steps and basin, and the result.

use super::basins::Basins;
use super::result::SweepResult;
use super::stages::Cells;
use super::tracks::Tracks;
use super::{Output, Sweep};
use std::borrow::Cow;
use std::slice::ChunksExact;
use talweg_core::optim::{Reason, output};
use talweg_core::report::{ArrayRef, Report};
use talweg_lab::backend::PrecisionUsed;
use talweg_lab::landscape::minima::Minimum;

/// A run has stalled if it finds no lower loss in the last of this many parts of its steps.
const TAIL_DIVISOR: f64 = 6.0;
const NULL_MEANS: &str = "The run diverged, left the formula's domain or found no feasible point; in steps and basin, also that it reached no minimum.";

/// The cells that have run so far, as a grid of their own.
pub(super) struct CellView<'a> {
    pub sweep: &'a Sweep,
    stride: usize,
    pub columns: usize,
    /// Each cell's outputs, row by row.
    outputs: Cow<'a, [f64]>,
    width: usize,
    precision: &'a PrecisionUsed,
    pub minima: &'a [Minimum],
    /// Where the minima move, if constants are swept and the basins are wanted.
    pub tracks: Option<&'a Tracks>,
}

/// How a run was doing when it stopped.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Converged,
    /// Its loss may still be falling.
    Unconverged,
    /// It oscillates or has come to a halt, with a gradient that is not small.
    Stalled,
    /// Its last loss is above its first.
    Rose,
    Diverged,
    Undefined,
    Infeasible,
}

impl Outcome {
    pub fn of(cell: &[f64]) -> Self {
        match reason(cell) {
            Reason::Diverged => Self::Diverged,
            Reason::Undefined => Self::Undefined,
            Reason::Infeasible => Self::Infeasible,
            _ if !steps_to_converge(cell).is_nan() => Self::Converged,
            _ if cell[output::LOWEST] < 0.0 => Self::Rose,
            _ if cell[output::STEP] - cell[output::LOWEST] > cell[output::STEP] / TAIL_DIVISOR => Self::Stalled,
            _ => Self::Unconverged,
        }
    }
}

fn reason(cell: &[f64]) -> Reason {
    Reason::from_code(cell[output::STOP])
}

pub(super) fn loss(cell: &[f64]) -> f64 {
    if reason(cell).is_failure() { f64::NAN } else { cell[output::LOSS] }
}

pub(super) fn steps_to_converge(cell: &[f64]) -> f64 {
    if !reason(cell).is_failure() && cell[output::SETTLED] <= cell[output::STEP] {
        cell[output::SETTLED]
    } else {
        f64::NAN
    }
}

impl<'a> CellView<'a> {
    pub fn new(sweep: &'a Sweep, cells: &'a Cells, minima: &'a [Minimum], tracks: Option<&'a Tracks>) -> Self {
        let stride = cells.stride;
        let width = cells.width;
        let columns = sweep.axes[0].values.len();
        let rows = cells.outputs.chunks(columns * width).step_by(stride);
        let sampled = rows.flat_map(|row| row.chunks(width).step_by(stride)).flatten().copied();
        let outputs = if stride == 1 { Cow::from(&cells.outputs) } else { sampled.collect() };
        let precision = &cells.precision;
        Self { sweep, stride, columns: columns.div_ceil(stride), outputs, width, precision, minima, tracks }
    }

    pub fn cells(&self) -> ChunksExact<'_, f64> {
        self.outputs.chunks_exact(self.width)
    }

    pub fn map(&self, value: impl Fn(&[f64]) -> f64) -> Vec<f64> {
        self.cells().map(value).collect()
    }

    /// The index of the minimum that each run reached, or NaN.
    pub fn basins(&self) -> Vec<f64> {
        let mut basins = Basins::new(self.sweep, self.minima);
        let [columns, rows] = [0, 1].map(|axis| self.centres(axis));
        let basin = |(index, cell): (usize, &[f64])| {
            let end = &cell[output::END..];
            let reached = match (Outcome::of(cell), self.tracks) {
                (Outcome::Diverged | Outcome::Undefined | Outcome::Infeasible, _) => None,
                (outcome, Some(tracks)) => {
                    let values = [columns[index % self.columns], rows[index / self.columns]];
                    tracks.reached(values, end, outcome != Outcome::Unconverged)
                }
                (_, None) => basins.reached(end, cell[output::LOSS]),
            };
            reached.map_or(f64::NAN, |index| index as f64)
        };
        self.cells().enumerate().map(basin).collect()
    }

    fn centres(&self, axis: usize) -> Vec<f64> {
        self.sweep.axes[axis].values.iter().step_by(self.stride).copied().collect()
    }

    fn ends(&self) -> Vec<f64> {
        self.cells().flat_map(|cell| &cell[output::END..]).copied().collect()
    }

    /// Each run's loss, and how many failed for each [`Reason`].
    fn losses(&self) -> (Vec<f64>, [usize; Reason::NAMES.len()]) {
        let mut counts = [0; Reason::NAMES.len()];
        let counted = |cell: &[f64]| {
            if reason(cell).is_failure() {
                counts[reason(cell) as usize] += 1;
            }
            loss(cell)
        };
        (self.cells().map(counted).collect(), counts)
    }

    pub fn add_result(&self, report: &mut Report) {
        let arrays = &mut report.arrays;
        let is_wanted = |output| self.sweep.outputs.contains(&output);
        let row = [self.columns];
        let row_of_points = [self.columns, self.sweep.landscape.dimension()];
        let stop_codes = || self.map(|cell| cell[output::STOP]);
        let (losses, failures) = self.losses();

        let result = SweepResult {
            x: ArrayRef::new(arrays.add("x", &[], self.centres(0))),
            y: ArrayRef::new(arrays.add("y", &[], self.centres(1))),
            loss: ArrayRef::new(arrays.add("loss", &row, losses)),
            end: is_wanted(Output::End).then(|| ArrayRef::new(arrays.add("end", &row_of_points, self.ends()))),
            steps: is_wanted(Output::Steps)
                .then(|| ArrayRef::new(arrays.add("steps", &row, self.map(steps_to_converge)))),
            stop: is_wanted(Output::Stop)
                .then(|| ArrayRef::of_codes(arrays.add("stop", &row, stop_codes()), &Reason::NAMES)),
            basin: is_wanted(Output::Basin).then(|| ArrayRef::new(arrays.add("basin", &row, self.basins()))),
            minima: self.sweep.needs(Output::Basin).then(|| self.minima.to_vec()),
            diverged: failures[Reason::Diverged as usize],
            undefined: failures[Reason::Undefined as usize] + failures[Reason::Infeasible as usize],
            precision: self.precision.precision,
            precision_reason: self.precision.reason.clone(),
            handling: self.sweep.optimizer.handling().map(|handling| handling.id()),
            complete: self.stride == 1,
            null_means: NULL_MEANS,
        };
        report.set_result(&result);
        report.warnings.extend(self.precision.warning.clone());
    }
}
