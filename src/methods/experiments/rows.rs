//! Sorts a table's rows into results, experiments under way, and rows that cannot be used.

use super::columns::Columns;
use super::data::data_kind;
use crate::bayes::method::{Input, MAX_OBSERVATIONS};
use crate::box_problem::MAX_MAGNITUDE;
use crate::planner::MAX_UNIT_COORDINATE;
use serde::Serialize;
use talweg_core::error::{Error, Result};
use talweg_core::input::Table;
use talweg_core::spec::{Reader, Sheet};
use talweg_lab::charts::counted;

/// Of many faults, only so many are spelled out.
const MAX_LISTED_FAULTS: usize = 8;
/// A row that begins with one of these is no experiment.
const SUMMARY_WORDS: [&str; 6] = ["average", "avg", "mean", "median", "sum", "total"];

/// A row that can be used.
#[derive(Serialize)]
pub(super) struct ExperimentRow {
    pub x: Vec<f64>,
    /// `None` while an outcome is missing, which means that the experiment is under way.
    pub y: Option<Vec<f64>>,
}

/// A cell that keeps its row out of the model.
struct Fault {
    row: usize,
    column: usize,
    message: String,
}

/// The number in a cell of an outcome, or of an `input`.
fn parse_cell(table: &Table, row: usize, column: usize, input: Option<&Input>) -> Result<f64, Fault> {
    let Some(value) = table.number(row, column) else {
        return Err(Fault { row, column, message: table.why_not_a_number(row, column) });
    };
    let fits = |input: &Input| (-MAX_UNIT_COORDINATE..=MAX_UNIT_COORDINATE).contains(&input.to_unit(value));
    if value.abs() <= MAX_MAGNITUDE && input.is_none_or(fits) {
        return Ok(value);
    }

    let is_log = input.is_some_and(|input| input.log);
    let reason = if is_log && value <= 0.0 { "is not on a log scale" } else { "is far too large" };
    let message = format!("{}: {} {reason}", table.place(row, column), table.rows[row][column]);
    Err(Fault { row, column, message })
}

fn parse_row(table: &Table, columns: &Columns, row: usize) -> Result<ExperimentRow, Vec<Fault>> {
    let cells = &table.rows[row];
    let mut x = Vec::new();
    let mut y = Vec::new();
    let mut faults = Vec::new();
    for (&column, input) in columns.inputs.iter().zip(&columns.space.inputs) {
        match parse_cell(table, row, column, Some(input)) {
            Ok(value) => x.push(value),
            Err(fault) => faults.push(fault),
        }
    }
    for &column in columns.outcomes.iter().filter(|&&column| !cells[column].is_empty()) {
        match parse_cell(table, row, column, None) {
            Ok(value) => y.push(value),
            Err(fault) => faults.push(fault),
        }
    }
    if !faults.is_empty() {
        return Err(faults);
    }

    if SUMMARY_WORDS.iter().any(|word| cells[0].eq_ignore_ascii_case(word)) {
        let message = format!("{}: “{}” marks a summary", table.place(row, 0), cells[0]);
        return Err(vec![Fault { row, column: 0, message }]);
    }
    let is_complete = y.len() == columns.outcomes.len();
    Ok(ExperimentRow { x, y: is_complete.then_some(y) })
}

/// One warning for each of the first few `faults`, and one for the rest.
fn fault_warnings(table: &Table, faults: &[Fault]) -> Vec<String> {
    let (listed, rest) = faults.split_at(faults.len().min(MAX_LISTED_FAULTS));
    let mut warnings: Vec<String> =
        listed.iter().map(|fault| format!("{}, so the row is left out of the model.", fault.message)).collect();
    if !rest.is_empty() {
        let mut numbers: Vec<String> = rest.iter().map(|fault| table.row_numbers[fault.row].to_string()).collect();
        numbers.dedup();
        warnings.push(format!("The same goes for rows {}.", numbers.join(", ")));
    }
    warnings
}

/// The warning for an outcome's `column`, if it is empty in some of the `usable` rows.
fn pending_warning(table: &Table, usable: &[usize], column: usize) -> Option<String> {
    let pending = usable.iter().filter(|&&row| table.rows[row][column].is_empty());
    let numbers: Vec<String> = pending.map(|&row| table.row_numbers[row].to_string()).collect();
    let name = &table.names[column];
    let list = numbers.join(", ");
    match numbers.len() {
        0 => None,
        1 => Some(format!("Column “{name}” is empty in row {list}, so that experiment counts as under way.")),
        _ => Some(format!("Column “{name}” is empty in rows {list}, so those experiments count as under way.")),
    }
}

/// The warning for the input at `index`, if some rows have it outside its bounds.
fn bounds_warning(rows: &[ExperimentRow], index: usize, input: &Input) -> Option<String> {
    let [low, high] = input.bounds;
    let outside = rows.iter().filter(|row| !(low..=high).contains(&row.x[index])).count();
    (outside > 0).then(|| {
        format!(
            "In {}, “{}” is outside its bounds, {low} to {high}. The model uses all rows, but suggests only within \
             the bounds.",
            counted(outside, "row"),
            input.name
        )
    })
}

/// The table for the page's editor, which marks the faulty cells and the missing outcomes. Its header is row 0.
fn sheet(table: &Table, columns: &Columns, faults: &[Fault]) -> Sheet {
    let faulty = faults.iter().map(|fault| [fault.row + 1, fault.column]).collect();
    let mut awaited = Vec::new();
    for (row, cells) in table.rows.iter().enumerate() {
        let empty = columns.outcomes.iter().filter(|&&column| cells[column].is_empty());
        awaited.extend(empty.map(|&column| [row + 1, column]));
    }
    Sheet { rows: table.with_header(), numbers: table.row_numbers.clone(), faulty, awaited }
}

/// The rows that can be used. The `reader` gets warnings about the rest, and the sheet that marks them.
pub(super) fn read_rows(reader: &mut Reader, table: &Table, columns: &Columns) -> Result<Vec<ExperimentRow>> {
    let mut rows = Vec::new();
    let mut usable = Vec::new();
    let mut faults = Vec::new();
    for index in 0..table.rows.len() {
        match parse_row(table, columns, index) {
            Ok(row) => {
                rows.push(row);
                usable.push(index);
            }
            Err(row_faults) => faults.extend(row_faults),
        }
    }

    let warnings = fault_warnings(table, &faults);
    if rows.len() > MAX_OBSERVATIONS {
        let message = format!("A model holds at most {MAX_OBSERVATIONS} rows, but there are {}.", rows.len());
        return Err(Error::input(message).at("data"));
    }
    if rows.is_empty() && table.rows.len() > 2 {
        return Err(Error::input(format!("No row can be used. {}", warnings[0])).at("data"));
    }

    reader.warnings.extend(warnings);
    for &column in &columns.outcomes {
        reader.warnings.extend(pending_warning(table, &usable, column));
    }
    for (index, input) in columns.space.inputs.iter().enumerate() {
        reader.warnings.extend(bounds_warning(&rows, index, input));
    }
    reader.offer_as("data", data_kind(Some(sheet(table, columns, &faults))));
    Ok(rows)
}
