//! The outcomes so far, and the picture that they make.

use super::grid::MapGrid;
use talweg_core::scalar::arg_max;
use talweg_perceptron::sweep::Outcome;

/// Of each distinct run, once it has been made.
pub(super) struct Outcomes(Vec<Option<Outcome>>);

pub(super) struct Picture {
    /// The values of its columns and of its rows.
    pub centres: [Vec<f64>; 2],
    /// Row by row; `None` for a run that is still to come.
    pub cells: Vec<Option<Outcome>>,
    pub is_complete: bool,
}

impl Outcomes {
    pub fn new(grid: &MapGrid) -> Self {
        Self(vec![None; grid.distinct.cells()])
    }

    /// `outcomes` are those of the first of `cells`.
    pub fn store(&mut self, cells: &[u32], outcomes: impl Iterator<Item = Outcome>) {
        for (&cell, outcome) in cells.iter().zip(outcomes) {
            self.0[cell as usize] = Some(outcome);
        }
    }

    /// The picture of the distinct runs on multiples of `stride`.
    pub fn picture(&self, grid: &MapGrid, stride: usize) -> Picture {
        let distinct = [&grid.distinct.columns, &grid.distinct.rows];
        let [columns, rows]: [Vec<usize>; 2] = [0, 1].map(|axis| {
            let places = &grid.places[axis];
            // Where values repeat, a run covers several pixels, and none may be skipped.
            let step = if places.len() == distinct[axis].len() { stride } else { 1 };
            places.iter().step_by(step).map(|place| place / stride * stride).collect()
        });
        let cell = |row: usize, column: usize| self.0[row * distinct[0].len() + column];
        let cells: Vec<_> = rows.iter().flat_map(|&row| columns.iter().map(move |&column| cell(row, column))).collect();
        let centres = [(0, &columns), (1, &rows)]
            .map(|(axis, places)| places.iter().map(|&place| distinct[axis][place]).collect());
        Picture { centres, is_complete: stride == 1 && cells.iter().all(Option::is_some), cells }
    }
}

impl Picture {
    pub fn columns(&self) -> usize {
        self.centres[0].len()
    }

    /// NaN for a run that is still to come.
    pub fn map(&self, value: impl Fn(&Outcome) -> f64) -> Vec<f64> {
        self.cells.iter().map(|cell| cell.as_ref().map_or(f64::NAN, &value)).collect()
    }

    pub fn centre(&self, cell: usize) -> [f64; 2] {
        [self.centres[0][cell % self.columns()], self.centres[1][cell / self.columns()]]
    }
}

/// The index of the lowest of `values`, unless all are NaN.
pub(super) fn lowest(values: &[f64]) -> Option<usize> {
    Some(arg_max(values.iter().map(|value| -value))).filter(|&index| !values[index].is_nan())
}
