//! The table of results: with a row for each cell as data, and with a row for each problem on the page.

use super::Comparison;
use super::cell::FORMULA_GRID;
use super::contestant::Contestant;
use super::problem::Objective;
use super::scores::{Score, ScoreRow};
use crate::tuning::{Ladder, NetworkTrials, Scored};
use serde_json::{Value, json};
use talweg_core::report::Figure;
use talweg_core::text::{digits_to_tell_apart, format_exact, format_significant};
use talweg_lab::charts::{counted, row, table};
use talweg_lab::linked_table::{Column, LinkedCell, LinkedRow, LinkedTable};

const COLUMNS: [&str; 11] = [
    "problem",
    "optimizer",
    "lr",
    "other settings",
    "steps",
    "floor",
    "gap",
    "gap, from",
    "gap, to",
    "failures",
    "against the focus",
];

fn exact(value: Option<f64>) -> String {
    value.filter(|value| value.is_finite()).map_or(String::new(), format_exact)
}

fn data_cells(row: &ScoreRow, score: &Score) -> Vec<String> {
    let others = score.settings().into_iter().filter(|(key, _)| *key != "lr");
    let [from, to] = [0, 1].map(|end| exact(score.summary.interval.map(|ends| ends[end])));
    let mut cells = vec![
        row.problem.name.clone(),
        score.contestant.name.clone(),
        exact(score.cell.tuned.lr),
        Vec::from_iter(others.map(|(key, value)| format!("{key} {}", format_exact(value)))).join(", "),
        score.steps().to_string(),
        exact(Some(row.floor.loss)),
        exact(Some(score.summary.mean)),
        from,
        to,
        score.summary.failures.to_string(),
        score.mark().unwrap_or_default().into(),
    ];
    cells.extend(score.cell.ends.iter().map(|end| exact(Some(end.loss))));
    cells
}

/// What the numbers are, for the page and for the exported tables.
pub(super) fn explanation(comparison: &Comparison) -> String {
    let loss = if comparison.scored == Scored::Test { "test" } else { "training" };
    let mut text = format!(
        "Each cell has the final loss above the lowest minimum found, or a network's final {loss} loss. It is the \
         geometric mean over {}, with its 95% interval if the seeds differ. The lowest of a row is bold.",
        counted(comparison.seeds, "seed")
    );
    if let Some(own) = comparison.contestants.get(comparison.focus).filter(|_| comparison.contestants.len() > 1) {
        text += &format!(" Better and worse are against {}, by the interval of the paired ratios.", own.name);
    }
    text
}

fn caption(comparison: &Comparison) -> String {
    let most_ladders = comparison.contestants.iter().map(|contestant| contestant.ladders.len()).max().unwrap_or(0);
    let [on_formula, on_network] =
        [FORMULA_GRID, NetworkTrials::GRID].map(|grid| grid.count() * Ladder::FIRST_RUNGS.pow(most_ladders as u32));
    let mut caption = explanation(comparison);
    caption += &format!(
        " Every optimizer tried {on_formula} settings on a formula and {on_network} on a network, on other seeds, and \
         more where its best was at an end. More seeds decide more cells. Click a cell to see its run, beside those that take as many steps."
    );
    let decays =
        |contestant: &&Contestant| contestant.optimizer.number("weight_decay").is_some_and(|decay| decay > 0.0);
    if let Some(contestant) = comparison.contestants.iter().find(decays) {
        caption += &format!(
            " {} has weight decay, which pulls towards the origin and not towards a minimum.",
            contestant.name
        );
    }
    if comparison.scored == Scored::Test {
        caption += " Tuning saw the test rows too, so these losses flatter all optimizers a little.";
    }
    let credits = comparison.problems.iter().filter_map(|problem| match &problem.objective {
        Objective::Network(setup) => Some(setup.source.credit()),
        Objective::Formula { .. } => None,
    });
    for credit in credits {
        if !caption.contains(credit) {
            caption += credit;
        }
    }
    caption
}

pub(super) fn figure(comparison: &Comparison, rows: &[ScoreRow]) -> Figure {
    let mut columns = COLUMNS.map(String::from).to_vec();
    columns.extend((comparison.seed..).take(comparison.seeds).map(|seed| format!("loss, seed {seed}")));
    let cells = rows.iter().flat_map(|scored| scored.scores.iter().map(|score| row(None, data_cells(scored, score))));
    let figure = table("table", "Results", caption(comparison), &columns, cells.collect());
    Figure { has_files: true, ..figure.with_toolbar(&["focus"]) }
}

/// The keys that turn the problem's spec into that of this cell's runs, beside the rivals that take as many steps.
fn opening_keys(comparison: &Comparison, row: &ScoreRow, index: usize) -> Value {
    let steps = row.scores[index].steps();
    let is_alike = |other: &Score| other.steps() == steps;
    let labelled = |score: &Score| {
        let mut run = Value::Object(score.optimizer.values.clone());
        // A label has at most 60 characters.
        run["label"] = String::from_iter(score.contestant.name.replace(char::is_control, " ").chars().take(60)).into();
        run
    };
    let runs = Value::from_iter(row.scores.iter().filter(|other| is_alike(other)).map(labelled));
    let focus = row.scores[..index].iter().filter(|other| is_alike(other)).count();
    let is_random = row.scores.iter().any(|score| row.problem.is_random_for(score.contestant));
    json!({"steps": steps, "runs": runs, "focus": focus, "seeds": if is_random { comparison.seeds } else { 1 }})
}

fn linked_row(comparison: &Comparison, row: &ScoreRow) -> LinkedRow {
    let brief =
        |[low, high]: [f64; 2]| [low, high].map(|end| format_significant(end, digits_to_tell_apart(low, high, 2)));
    let cell = |(index, score): (usize, &Score)| {
        let settings =
            score.settings().into_iter().map(|(key, value)| format!("{key} {}", format_significant(value, 6)));
        let interval = score.summary.interval.map(|ends| brief(ends).join(" to "));
        LinkedCell {
            value: score.gap_text(row.floor, |gap| format_significant(gap, 3)),
            details: interval.into_iter().chain(settings).collect(),
            mark: score.mark(),
            is_best: row.is_complete && score.summary.mean == row.best(),
            keys: opening_keys(comparison, row, index),
        }
    };
    LinkedRow {
        name: row.problem.name.clone(),
        spec: row.problem.spec.clone(),
        cells: row.scores.iter().enumerate().map(cell).collect(),
    }
}

pub(super) fn linked(comparison: &Comparison, rows: &[ScoreRow], sentences: &[String]) -> Value {
    let prefix = if rows.iter().all(|row| row.is_complete) { "" } else { "So far, " };
    json!(LinkedTable {
        headlines: sentences.iter().map(|sentence| format!("{prefix}{sentence}")).collect(),
        heading: "Problem",
        columns: comparison
            .contestants
            .iter()
            .map(|own| Column { name: own.name.clone(), swatch: own.swatch })
            .collect(),
        rows: rows.iter().map(|row| linked_row(comparison, row)).collect(),
    })
}
