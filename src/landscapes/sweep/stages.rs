//! The runs of a sweep: a few to find the minima, then one for every cell, from coarse to fine.

use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::kernel::{Grid, Precision};
use talweg_core::optim::{Ensemble, Problem, Reason, output};
use talweg_core::report::{Report, Usage};
use talweg_core::text::format_significant;
use talweg_lab::axes::lattice;
use talweg_lab::backend::{GridKernel, PrecisionUsed, Preference, on_cpu, place_outputs};
use talweg_lab::{Runner, Stage};

/// The first picture is about this many cells across.
const COARSEST: usize = 32;
/// The most instructions that the CPU spends on a first picture, which shows while a shader compiles.
const WORK_FOR_SKETCH: usize = 1 << 25;
const SCOUTS_ACROSS: usize = 6;
const SCOUTING_STEPS: usize = 300;
/// The values of an axis, ends included, at which the schedule is checked.
const RATE_CHECKS: usize = 9;

#[derive(Serialize)]
pub(super) struct SweepGrid<'a> {
    pub ensemble: Ensemble<'a>,
    pub columns: &'a [f64],
    pub rows: &'a [f64],
}

/// Where a few short runs end. They lead to the minima that a zoomed view no longer holds.
#[derive(Serialize)]
pub(super) struct ScoutEnds<'a>(pub SweepGrid<'a>);

impl Stage for ScoutEnds<'_> {
    type Output = Vec<Vec<f64>>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<Vec<f64>>> {
        let SweepGrid { ensemble, columns, rows } = self.0;
        let problem = Problem { steps: ensemble.problem.steps.min(SCOUTING_STEPS), ..ensemble.problem.clone() };
        let ensemble = Ensemble { problem: &problem, ..ensemble };

        let mut ends = Vec::new();
        for &y in rows.iter().step_by(rows.len().div_ceil(SCOUTS_ACROSS)) {
            for &x in columns.iter().step_by(columns.len().div_ceil(SCOUTS_ACROSS)) {
                runner.checkpoint().await?;
                let outputs = ensemble.run_cell([x, y]);
                if !Reason::from_code(outputs[output::STOP]).is_failure() {
                    ends.push(outputs[output::END..].to_vec());
                }
            }
        }
        Ok(ends)
    }
}

/// Whether the number at this path changes the scheduled rates.
pub(super) fn changes_rates(path: &str) -> bool {
    path == "run.lr" || path.starts_with("run.schedule.")
}

/// A warning about the first of some cells whose scheduled rate is negative or not finite.
#[derive(Serialize)]
pub(super) struct CheckRates<'a>(pub SweepGrid<'a>);

impl Stage for CheckRates<'_> {
    type Output = Option<String>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Option<String>> {
        let SweepGrid { ensemble, columns, rows } = self.0;
        let checked = |values: &[f64], path: &str| -> Vec<f64> {
            let count = if changes_rates(path) { RATE_CHECKS.min(values.len()) } else { 1 };
            (0..count).map(|index| values[index * (values.len() - 1) / (count - 1).max(1)]).collect()
        };
        for y in checked(rows, ensemble.swept[1]) {
            for x in checked(columns, ensemble.swept[0]) {
                runner.checkpoint().await?;
                let lift = |path: &str, value| ensemble.value_in([x, y], path, value);
                let Some(warning) = ensemble.optimizer.rate_warning(&lift) else { continue };

                let settings = ensemble.swept.into_iter().zip([x, y]).filter(|(path, _)| changes_rates(path));
                let setting = |(path, value): (&str, f64)| {
                    format!("{} = {}", path.trim_start_matches("run."), format_significant(value, 4))
                };
                return Ok(Some(format!(
                    "{warning} That is with {}.",
                    settings.map(setting).collect::<Vec<_>>().join(" and ")
                )));
            }
        }
        Ok(None)
    }
}

/// The outputs of every cell, of which those on multiples of `stride` are filled.
pub(super) struct Cells {
    pub outputs: Vec<f64>,
    /// The outputs of one cell.
    pub width: usize,
    pub stride: usize,
    pub usage: Usage,
    pub precision: PrecisionUsed,
}

/// Reports the share of finished cells, about a hundred times. A batch's checkpoint would not tell its size.
struct CellProgress {
    total: usize,
    done: usize,
    next_report: usize,
}

impl CellProgress {
    fn advance(&mut self, runner: &Runner, cells: usize) {
        self.done += cells;
        if self.done >= self.next_report {
            self.next_report = (self.done + self.total.div_ceil(100)).min(self.total);
            runner.host.progress(self.done as f64 / self.total as f64);
        }
    }
}

#[derive(Serialize)]
pub(super) struct RunGrid<'a> {
    pub grid: SweepGrid<'a>,
    pub precision: Option<Precision>,
    /// It changes only the order in which the cells run.
    #[serde(skip)]
    pub preview: Option<&'a dyn Fn(&Cells) -> Report>,
}

impl RunGrid<'_> {
    fn show(&self, runner: &Runner, cells: &Cells) {
        if let Some(preview) = self.preview {
            runner.preview_now(&|| preview(cells));
        }
    }

    /// Fills the coarsest cells on the CPU if that is quick, and says whether it did.
    fn sketch(&self, grid: &Grid, cells: &mut Cells) -> bool {
        let Some(program) = self.grid.ensemble.program() else { return false };
        let coarsest = lattice(grid.size(), cells.stride, false);
        if coarsest.len().saturating_mul(program.size()).saturating_mul(grid.steps) > WORK_FOR_SKETCH {
            return false;
        }
        let outputs = program.run_on_cpu(&program.tables(grid), &coarsest);
        place_outputs(&mut cells.outputs, &coarsest, &outputs);
        true
    }
}

impl Stage for RunGrid<'_> {
    type Output = Cells;

    /// But for the sketch, no cell runs twice.
    async fn compute(&self, runner: &Runner<'_>) -> Result<Cells> {
        let SweepGrid { ensemble, columns, rows } = self.grid;
        let Problem { steps, seed, .. } = *ensemble.problem;
        let grid = Grid { columns: columns.to_vec(), rows: rows.to_vec(), steps, seed };
        let longer_side = columns.len().max(rows.len());
        let coarsest = if self.preview.is_some() { (longer_side / COARSEST).next_power_of_two() } else { 1 };

        let reason = "it has a first picture before a shader has compiled";
        let usage = Usage { surprising: false, ..on_cpu(runner, "sweep", reason) };
        let width = ensemble.width();
        let precision = PrecisionUsed::new(Precision::Double, "a first picture is small");
        let mut cells = Cells { outputs: vec![0.0; grid.cells() * width], width, stride: coarsest, usage, precision };
        let may_use_gpu = runner.preference() != Preference::Cpu && self.precision != Some(Precision::Double);
        let is_sketched = coarsest > 1 && may_use_gpu && self.sketch(&grid, &mut cells);
        if is_sketched {
            self.show(runner, &cells);
        }

        let (mut kernel, precision) =
            GridKernel::with_precision(runner, "sweep", &ensemble, &grid, self.precision).await?;
        cells.precision = precision;
        let mut progress = CellProgress { total: grid.cells(), done: 0, next_report: 1 };
        loop {
            let is_refining = cells.stride < coarsest;
            let pending = lattice(grid.size(), cells.stride, is_refining);
            let mut store = |finished: &[u32], outputs: &[f64]| {
                place_outputs(&mut cells.outputs, finished, outputs);
                progress.advance(runner, finished.len());
            };
            kernel.run(&pending, &mut store).await?;
            cells.usage = kernel.usage.clone();

            if cells.stride == 1 {
                return Ok(cells);
            }
            if is_refining || !is_sketched {
                self.show(runner, &cells);
            }
            cells.stride /= 2;
        }
    }
}
