//! The lab's two tables: the results, and the update rule.

use super::run::Run;
use talweg_core::optim::{Trace, TypedRule};
use talweg_core::report::{Body, Figure, Row, Table};
use talweg_core::scalar::distance;
use talweg_core::text::{format_significant, format_vector};

const EVALUATIONS_COLUMN: usize = 3;

/// The last point. A coordinate that rounds to 0 at four decimals reads 0, unless the whole path is that small.
fn shown_end(trace: &Trace) -> String {
    if trace.end().iter().any(|x| !x.is_finite()) {
        return "–".into();
    }
    let negligible = 5e-5 * distance(trace.point(0), trace.end()).min(1.0);
    let end: Vec<f64> = trace.end().iter().map(|&x| if x.abs() < negligible { 0.0 } else { x }).collect();
    format_vector(&end, 4)
}

fn summary_row(run: &Run) -> Row {
    let trace = run.trace();
    let steps = run.steps_taken();
    let loss = if run.has_failed() { "–".into() } else { format_significant(trace.loss[trace.steps()], 3) };
    let end = shown_end(trace);
    let evaluations = trace.evaluations[steps].to_string();
    let cells = vec![run.name.into(), loss, steps.to_string(), evaluations, end, run.traced.stop.message.clone()];
    Row { swatch: Some(run.swatch), cells, ..Row::default() }
}

pub(super) fn summary(runs: &[Run]) -> Figure {
    let mut columns = ["Run", "Final loss", "Steps", "Evals", "Ends at", "Outcome"].map(String::from).to_vec();
    let mut rows: Vec<Row> = runs.iter().map(summary_row).collect();
    let mut caption = String::from("Steps are counted until a run settles or stops.");

    // On a phone there is no room for a column that repeats the steps.
    if rows.iter().all(|row| row.cells[EVALUATIONS_COLUMN] == row.cells[EVALUATIONS_COLUMN - 1]) {
        columns.remove(EVALUATIONS_COLUMN);
        for row in &mut rows {
            row.cells.remove(EVALUATIONS_COLUMN);
        }
    } else {
        caption += " So are evals, the evaluations of the formula.";
    }
    Figure::new("summary", "Results", caption, Body::Table(Table { columns, rows }))
}

/// A line of the rule in MathML, beside its value.
pub(super) fn rule_row(math: Vec<String>, value: String) -> Row {
    Row { math, cells: vec![value], ..Row::default() }
}

pub(super) fn rule(title: String, caption: String, rows: Vec<Row>) -> Figure {
    let figure = Figure::new("rule", title, caption, Body::Table(Table { columns: vec![], rows }));
    Figure { inspects: true, ..figure.with_toolbar(&["focus"]) }
}

/// A run's rule without values. `advice` begins the caption, which says how to get them.
pub(super) fn equations(run: &Run, advice: &str) -> Figure {
    // A search has no equations.
    let parsed = run.optimizer.parsed_equations();
    let lines = parsed.iter().flat_map(TypedRule::mathml);
    let rows = lines.map(|math| rule_row(math, String::new())).collect();
    let caption = format!("{advice} to see the value of each term, and its arrow on the map.");
    rule("Update rule".into(), caption, rows)
}
