//! Sorts a table's rows into results, experiments under way, failed ones, and rows that cannot be used.

use super::bookkeeping::holds_numbers;
use super::columns::Columns;
use super::status::{Status, is_awaited};
use crate::box_problem::MAX_MAGNITUDE;
use crate::planner::space::{Domain, SearchSpace};
use serde::Serialize;
use std::collections::BTreeSet;
use talweg_core::error::{Error, Result};
use talweg_core::input::is_summary_label;
use talweg_core::input::{Table, listed};
use talweg_core::spec::Reader;
use talweg_lab::charts::counted;

/// Of many faults, only so many are spelled out.
const MAX_LISTED_FAULTS: usize = 8;

#[derive(Serialize)]
pub(super) enum Progress {
    Done(Vec<f64>),
    UnderWay,
    /// It was run, but has no result that can be used.
    Failed,
}

/// A row whose inputs can be used.
#[derive(Serialize)]
pub(super) struct ExperimentRow {
    /// Its index in the table.
    #[serde(skip)]
    pub index: usize,
    pub x: Vec<f64>,
    pub progress: Progress,
}

impl ExperimentRow {
    pub fn outcomes(&self) -> Option<&[f64]> {
        if let Progress::Done(y) = &self.progress { Some(y) } else { None }
    }
}

/// A cell that keeps its row out of the model.
pub(super) struct Fault {
    pub row: usize,
    pub column: usize,
    message: String,
}

/// The rows that say which values the inputs have. A summary does not, nor does a row of units or a repeated header.
pub(super) fn experiment_rows(table: &Table, columns: &Columns) -> Vec<usize> {
    let has_numbers = |column: &&usize| holds_numbers(table, **column) && table.numbers(**column).next().is_some();
    let numeric = Vec::from_iter(columns.inputs.iter().chain(&columns.outcomes).filter(has_numbers));
    let is_heading = |row: usize| {
        let has_word = numeric
            .iter()
            .any(|&&column| !table.rows[row][column].is_empty() && Status::of(&table.rows[row][column]).is_none());
        has_word && numeric.iter().all(|&&column| table.number(row, column).is_none())
    };
    (0..table.rows.len()).filter(|&row| !is_summary_label(&table.rows[row][0]) && !is_heading(row)).collect()
}

fn parse_outcome(table: &Table, row: usize, column: usize) -> Result<f64, String> {
    let value = table.number(row, column).ok_or_else(|| table.why_not_a_number(row, column))?;
    let too_large = || format!("{}: {} is far too large", table.place(row, column), table.rows[row][column]);
    if value.abs() <= MAX_MAGNITUDE { Ok(value) } else { Err(too_large()) }
}

/// A column in which the row has this `status`.
fn status_column(table: &Table, columns: &Columns, row: usize, status: Status) -> Option<usize> {
    columns.statuses.iter().copied().find(|&column| Status::of(&table.rows[row][column]) == Some(status))
}

/// The row, if its inputs can be used. It adds to the `faults`.
fn parse_row(
    table: &Table,
    columns: &Columns,
    space: &SearchSpace,
    row: usize,
    faults: &mut Vec<Fault>,
) -> Option<ExperimentRow> {
    let cells = &table.rows[row];
    let earlier_faults = faults.len();
    let mut note = |column: usize, message: String| faults.push(Fault { row, column, message });
    if is_summary_label(&cells[0]) {
        note(0, format!("{}: “{}” marks a summary", table.place(row, 0), cells[0]));
        return None;
    }

    let mut x = Vec::new();
    for (input, &column) in columns.inputs.iter().enumerate() {
        x.extend(space.cell_value(input, table, row, column).map_err(|message| note(column, message)));
    }
    let mut y = Vec::new();
    for &column in columns.outcomes.iter().filter(|&&column| !is_awaited(&cells[column])) {
        y.extend(parse_outcome(table, row, column).map_err(|message| note(column, message)));
    }
    if let Some(column) = status_column(table, columns, row, Status::Failed) {
        note(column, format!("{} says {}", table.place(row, column), cells[column]));
    }

    let progress = if faults.len() > earlier_faults {
        Progress::Failed
    } else if y.len() == columns.outcomes.len() && status_column(table, columns, row, Status::UnderWay).is_none() {
        Progress::Done(y)
    } else {
        Progress::UnderWay
    };
    (x.len() == columns.inputs.len()).then_some(ExperimentRow { index: row, x, progress })
}

fn row_list(table: &Table, rows: impl Iterator<Item = usize>) -> Vec<String> {
    let mut numbers: Vec<String> = rows.map(|row| table.row_numbers[row].to_string()).collect();
    numbers.dedup();
    numbers
}

/// One warning for each of the first few `faults`, and one for the rest.
fn fault_warnings(table: &Table, faults: &[Fault]) -> Vec<String> {
    let (listed, rest) = faults.split_at(faults.len().min(MAX_LISTED_FAULTS));
    let mut warnings: Vec<String> =
        listed.iter().map(|fault| format!("{}, so the row is left out of the model.", fault.message)).collect();
    if !rest.is_empty() {
        warnings.push(format!(
            "The same goes for rows {}.",
            row_list(table, rest.iter().map(|fault| fault.row)).join(", ")
        ));
    }
    warnings
}

/// The warning for an outcome's `column`, if some of the `rows` wait for it.
fn pending_warning(table: &Table, rows: &[ExperimentRow], column: usize) -> Option<String> {
    let pending = rows.iter().filter(|row| matches!(row.progress, Progress::UnderWay)).map(|row| row.index);
    let pending = Vec::from_iter(pending.filter(|&row| is_awaited(&table.rows[row][column])));
    let word = pending.iter().map(|&row| &table.rows[row][column]).find(|cell| !cell.is_empty());
    let state = word.map_or("is empty".into(), |word| format!("has no result (“{word}”)"));

    let name = &table.names[column];
    let numbers = row_list(table, pending.into_iter());
    let list = listed(numbers.iter().map(String::as_str));
    match numbers.len() {
        0 => None,
        1 => Some(format!("Column “{name}” {state} in row {list}, so that experiment counts as under way.")),
        _ => Some(format!("Column “{name}” {state} in rows {list}, so those experiments count as under way.")),
    }
}

/// The warnings about the values that the `rows` have for one input, which is in `column`.
fn input_warning(
    table: &Table,
    rows: &[ExperimentRow],
    space: &SearchSpace,
    index: usize,
    column: usize,
) -> Option<String> {
    let input = &space.inputs[index];
    let name = &input.name;
    if let Domain::Category { names, .. } = &input.domain {
        let readings = rows.iter().map(|row| (&table.rows[row.index][column], &names[row.x[index] as usize]));
        let respelled = BTreeSet::from_iter(readings.filter(|(cell, level)| cell != level));
        let respelled = Vec::from_iter(respelled.into_iter().map(|(cell, level)| format!("“{cell}” as “{level}”")));
        let list = listed(respelled.iter().map(String::as_str));
        return (!respelled.is_empty())
            .then(|| format!("In “{name}”, the planner reads {list}. To keep them apart, list both as levels."));
    }

    let [low, high] = input.scale().range;
    let outside = rows.iter().filter(|row| !(low..=high).contains(&row.x[index])).count();
    (outside > 0 && !input.is_held()).then(|| {
        format!(
            "In {}, “{name}” is outside its bounds, {low} to {high}. The model uses all rows, but suggests only within \
             the bounds.",
            counted(outside, "row"),
        )
    })
}

/// The rows whose inputs can be used, and the faults of all rows.
pub(super) fn parse_rows(
    table: &Table,
    columns: &Columns,
    space: &SearchSpace,
) -> Result<(Vec<ExperimentRow>, Vec<Fault>)> {
    let mut faults = Vec::new();
    let rows =
        Vec::from_iter((0..table.rows.len()).filter_map(|row| parse_row(table, columns, space, row, &mut faults)));
    if rows.iter().all(|row| matches!(row.progress, Progress::Failed)) && table.rows.len() > 2 {
        return Err(Error::input(format!("No row can be used. {}", fault_warnings(table, &faults)[0])).at("data"));
    }
    Ok((rows, faults))
}

/// Says which rows are left out, which are under way, and which have values that are not suggested.
pub(super) fn warn_of_rows(
    reader: &mut Reader,
    table: &Table,
    columns: &Columns,
    space: &SearchSpace,
    rows: &[ExperimentRow],
    faults: &[Fault],
) {
    reader.warnings.extend(fault_warnings(table, faults));
    let is_empty_number =
        |fault: &Fault| table.rows[fault.row][fault.column].is_empty() && holds_numbers(table, fault.column);
    if faults.iter().filter(|fault| is_empty_number(fault)).count() > 1 {
        reader.warnings.push("If an empty cell means none of an ingredient, write 0 in it.".into());
    }
    let has_all_outcomes = |&row: &usize| columns.outcomes.iter().all(|&column| table.number(row, column).is_some());
    let unfinished = rows.iter().filter(|row| matches!(row.progress, Progress::UnderWay)).map(|row| row.index);
    let unfinished = row_list(table, unfinished.filter(has_all_outcomes));
    if !unfinished.is_empty() {
        let list = listed(unfinished.iter().map(String::as_str));
        reader
            .warnings
            .push(format!("These rows have results, but count as under way until their status changes: {list}."));
    }
    for &column in &columns.outcomes {
        reader.warnings.extend(pending_warning(table, rows, column));
    }
    for (index, &column) in columns.inputs.iter().enumerate() {
        reader.warnings.extend(input_warning(table, rows, space, index, column));
    }
}
