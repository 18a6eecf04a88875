//! The lab's two tables: the results, and the update rule.

use super::run::Run;
use talweg_core::optim::TypedRule;
use talweg_core::report::{Body, Figure, Row, Table};
use talweg_core::text::format_significant;

pub(super) fn summary(runs: &[Run]) -> Figure {
    let row = |run: &Run| {
        let trace = run.trace();
        let last = trace.steps();
        let loss = if run.has_failed() { "–".into() } else { format_significant(trace.loss[last], 3) };
        let cells = vec![run.name.into(), loss, trace.evaluations[last].to_string(), run.traced.stop.message.clone()];
        Row { swatch: Some(run.swatch), cells, ..Row::default() }
    };
    let columns = ["Run", "Final loss", "Evaluations", "Outcome"].map(String::from).to_vec();
    Figure::new("summary", "Results", "", Body::Table(Table { columns, rows: runs.iter().map(row).collect() }))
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
    let parsed = run.optimizer.equations().and_then(|text| TypedRule::parse(text).ok());
    let lines = parsed.iter().flat_map(TypedRule::mathml);
    let rows = lines.map(|math| rule_row(math, String::new())).collect();
    let caption = format!("{advice} to see the value of each term, and its arrow on the map.");
    rule("Update rule".into(), caption, rows)
}
