//! Puts the report together from the cells that are finished.

use super::cell::Cell;
use super::problem::{Loaded, Objective};
use super::result::{CompareCell, CompareProblem, CompareResult};
use super::scores::{Score, ScoreRow, verdicts};
use super::{Comparison, charts, files, table};
use serde_json::{Value, json};
use talweg_core::report::Report;
use talweg_lab::claims::MIN_SEEDS;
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

/// Whether the tuned rate lets weight decay shrink the point more than e¹⁰ times.
fn collapses(score: &Score) -> bool {
    let decay = score.optimizer.number("weight_decay").unwrap_or(0.0);
    score.cell.tuned.lr.is_some_and(|lr| lr * decay * score.steps() as f64 > 10.0)
}

fn warnings(comparison: &Comparison, rows: &[ScoreRow]) -> Vec<String> {
    let mut warnings = Vec::new();
    let is_undecided = |score: &Score| score.standing == Some(talweg_lab::repeats::Standing::Undecided);
    if comparison.seeds < MIN_SEEDS && rows.iter().flat_map(|row| &row.scores).any(is_undecided) {
        warnings.push(format!("A verdict on a random problem needs {MIN_SEEDS} seeds."));
    }
    for ScoreRow { problem, scores, .. } in rows {
        for score @ Score { contestant, cell, .. } in scores {
            let place = format!("{} on “{}”", contestant.name, problem.name);
            if collapses(score) && matches!(problem.objective, Objective::Formula { .. }) {
                warnings.push(format!(
                    "{place} is best at a rate at which weight decay alone takes it to the origin. For a fair test, \
                     move the minimum away from there, or set the decay to 0."
                ));
            } else if cell.tuned.is_at_edge {
                warnings.push(format!(
                    "The best setting of {place} is still at the end of those tried, so a better one may lie beyond."
                ));
            } else if cell.tuned.loss.iter().all(|loss| loss.is_nan()) {
                warnings.push(format!("{place} fails at every setting tried."));
            }
        }
    }
    warnings
}

pub(super) fn build(runner: &Runner, comparison: &Comparison, loaded: &[Loaded], cells: &[Staged<Cell>]) -> Report {
    let rows = ScoreRow::all(comparison, loaded, cells);
    let verdicts = verdicts(comparison, &rows);
    let sentences = Vec::from_iter(verdicts.iter().map(|verdict| verdict.sentence.clone()));

    let mut report = runner.report();
    report.warnings.extend(warnings(comparison, &rows));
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
