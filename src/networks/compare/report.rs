//! Puts the report together from the cells that are finished.

use super::cell::Cell;
use super::problem::Loaded;
use super::result::{CompareCell, CompareProblem, CompareResult};
use super::scores::{Score, ScoreRow, verdicts};
use super::{Comparison, charts, files, table, warnings};
use serde_json::{Value, json};
use talweg_core::report::Report;
use talweg_lab::{Runner, Staged};

const FAILED: &str = "A run diverged, or left the formula's domain.";

fn cell_result(score: &Score) -> CompareCell {
    CompareCell {
        lr: score.cell.tuned.lr,
        losses: score.cell.losses(),
        gap: score.summary.mean,
        interval: score.summary.interval,
        standing: score.standing,
        run: Value::Object(score.optimizer.values.clone()),
        steps: score.steps(),
        tuning: score.cell.tuned.clone(),
    }
}

pub(super) fn build(runner: &Runner, comparison: &Comparison, loaded: &[Loaded], cells: &[Staged<Cell>]) -> Report {
    let rows = ScoreRow::all(comparison, loaded, cells);
    let verdicts = verdicts(comparison, &rows);
    let sentences = Vec::from_iter(verdicts.iter().map(|verdict| verdict.sentence.clone()));

    let mut report = runner.report();
    report.warnings.extend(warnings::all(comparison, loaded, &rows));
    report.figures.push(table::figure(comparison, &rows));
    report.linked_table = table::linked(comparison, &rows, &sentences);
    report.files = files::all(comparison, &rows, &sentences);
    let figures = charts::all(&mut report.arrays, comparison, &rows);
    report.figures.extend(figures);

    let problem = |row: &ScoreRow| CompareProblem {
        name: row.problem.name.clone(),
        budget: row.problem.budget(),
        floor: row.floor.loss,
    };
    report.set_result(&CompareResult {
        problems: rows.iter().map(problem).collect(),
        runs: comparison.contestants.iter().map(|contestant| contestant.name.clone()).collect(),
        table: rows.iter().map(|row| row.scores.iter().map(cell_result).collect()).collect(),
        verdicts,
    });
    report.nulls = json!({
        "losses": FAILED,
        "loss": FAILED,
        "gap": FAILED,
        "lr": "The optimizer has no rate, or fails at all of them.",
        "interval": "There are too few seeds, they all agree, or a run failed.",
        "standing": "This is the run in focus.",
    });
    report
}
