//! What the cells of a sweep say: each run's loss, steps and basin, and the result.

use super::result::SweepResult;
use super::stages::Cells;
use super::{Output, Sweep};
use talweg_core::optim::{Reason, output};
use talweg_core::report::{ArrayRef, Report};
use talweg_core::scalar::distance;
use talweg_lab::landscape::minima::Minimum;

/// A run that ends further than this share of the view from every minimum has reached none.
const CAPTURE_SHARE: f64 = 0.05;
const NULL_MEANS: &str =
    "The run diverged or left the formula's domain; in steps and basin, also that it reached no minimum.";

/// The cells that have run so far, as a grid of their own.
pub(super) struct CellView<'a> {
    pub sweep: &'a Sweep,
    stride: usize,
    pub columns: usize,
    /// Each cell's outputs, row by row.
    pub cells: Vec<&'a [f64]>,
    pub minima: &'a [Minimum],
}

pub(super) fn reason(cell: &[f64]) -> Reason {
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
    pub fn new(sweep: &'a Sweep, cells: &'a Cells, minima: &'a [Minimum]) -> Self {
        let stride = cells.stride;
        let width = cells.width;
        let columns = sweep.axes[0].values.len();
        let rows = cells.outputs.chunks(columns * width).step_by(stride);
        let cells = rows.flat_map(|row| row.chunks(width).step_by(stride)).collect();
        Self { sweep, stride, columns: columns.div_ceil(stride), cells, minima }
    }

    pub fn map(&self, value: impl Fn(&[f64]) -> f64) -> Vec<f64> {
        self.cells.iter().map(|cell| value(cell)).collect()
    }

    /// The distance within which a run has reached each minimum. A zoomed view keeps its basins, and no two overlap.
    fn capture_radii(&self) -> Vec<f64> {
        let view = self.sweep.landscape.bounds.iter().map(|[low, high]| high - low).fold(0.0, f64::max);
        let radius = |minimum: &Minimum| {
            let gaps = self.minima.iter().map(|other| distance(&minimum.x, &other.x)).filter(|&gap| gap > 0.0);
            let half_gap = gaps.fold(f64::INFINITY, f64::min) / 2.0;
            (CAPTURE_SHARE * view).max(if half_gap.is_finite() { 0.2 * half_gap } else { 0.0 }).min(half_gap)
        };
        self.minima.iter().map(radius).collect()
    }

    /// The index of the minimum that each run reached, or NaN.
    pub fn basins(&self) -> Vec<f64> {
        let radii = self.capture_radii();
        let mut basins = Vec::with_capacity(self.cells.len());
        let mut previous = 0;
        for cell in &self.cells {
            let captures = |&index: &usize| {
                index < radii.len() && distance(&self.minima[index].x, &cell[output::END..]) < radii[index]
            };
            // Neighbouring pixels mostly agree, so the previous answer is tried first.
            match std::iter::once(previous).chain(0..radii.len()).find(captures) {
                Some(index) if !reason(cell).is_failure() => {
                    previous = index;
                    basins.push(index as f64);
                }
                _ => basins.push(f64::NAN),
            }
        }
        basins
    }

    fn centres(&self, axis: usize) -> Vec<f64> {
        self.sweep.axes[axis].values.iter().step_by(self.stride).copied().collect()
    }

    fn ends(&self) -> Vec<f64> {
        self.cells.iter().flat_map(|cell| &cell[output::END..]).copied().collect()
    }

    fn count(&self, wanted: Reason) -> usize {
        self.cells.iter().filter(|cell| reason(cell) == wanted).count()
    }

    pub fn add_result(&self, report: &mut Report) {
        let arrays = &mut report.arrays;
        let is_wanted = |output| self.sweep.outputs.contains(&output);
        let row = [self.columns];
        let row_of_points = [self.columns, self.sweep.landscape.dimension()];
        let stop_codes = || self.map(|cell| cell[output::STOP]);

        let result = SweepResult {
            x: ArrayRef::new(arrays.add("x", &[], self.centres(0))),
            y: ArrayRef::new(arrays.add("y", &[], self.centres(1))),
            loss: ArrayRef::new(arrays.add("loss", &row, self.map(loss))),
            end: is_wanted(Output::End).then(|| ArrayRef::new(arrays.add("end", &row_of_points, self.ends()))),
            steps: is_wanted(Output::Steps)
                .then(|| ArrayRef::new(arrays.add("steps", &row, self.map(steps_to_converge)))),
            stop: is_wanted(Output::Stop)
                .then(|| ArrayRef::of_codes(arrays.add("stop", &row, stop_codes()), &Reason::NAMES)),
            basin: is_wanted(Output::Basin).then(|| ArrayRef::new(arrays.add("basin", &row, self.basins()))),
            minima: self.sweep.needs(Output::Basin).then(|| self.minima.to_vec()),
            diverged: self.count(Reason::Diverged),
            undefined: self.count(Reason::Undefined),
            complete: self.stride == 1,
            null_means: NULL_MEANS,
        };
        report.set_result(&result);
    }
}
