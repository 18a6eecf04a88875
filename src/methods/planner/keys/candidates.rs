//! The key `candidates`: a table of the conditions that may be suggested.

use crate::planner::space::{Candidates, PointSet, SearchSpace};
use talweg_core::error::{Error, Result};
use talweg_core::input::{Table, listed};
use talweg_core::spec::{Kind, Param, Reader, Shortcut, expected};
use talweg_lab::charts::counted;
use talweg_lab::dataset::text_of;

const MAX_LISTED_FAULTS: usize = 5;

/// `names` help to find its header.
pub(crate) fn read_candidates(reader: &mut Reader, names: &[String]) -> Result<Option<Table>> {
    let help = "The conditions to choose from, as CSV text with a header. Inputs that it lacks stay free.";
    let param = Param::new("candidates", "Candidates", help).main();
    let kind = Kind::File {
        options: vec![],
        chosen: String::new(),
        accept: ".csv,.tsv,.txt",
        noun: "a list of candidates",
        sheet: None,
    };
    let table = reader.value(param, kind, "".into(), &|value| {
        let text = text_of(value).ok_or_else(|| expected("CSV text or a list of rows", value))?;
        let table = if text.is_empty() { None } else { Some(Table::parse(&text, names)?) };
        Ok((table, text.into()))
    })?;

    if let Some(table) = &table {
        reader.warnings.extend(table.warnings.iter().map(|warning| format!("In the candidates: {warning}")));
        let label = format!("Remove the {}", counted(table.rows.len(), "candidate"));
        reader.shortcuts.push(Shortcut::new(label, serde_json::json!({"candidates": null})));
    }
    Ok(table)
}

/// The rows of `table` that keep to the inputs' bounds and levels. It adds `warnings` about the rest.
pub(super) fn parse(table: &Table, space: &SearchSpace, warnings: &mut Vec<String>) -> Result<Candidates> {
    let column_of = |input: usize| Some((input, table.column(&space.inputs[input].name).ok()?));
    let (inputs, columns): (Vec<usize>, Vec<usize>) = (0..space.inputs.len()).filter_map(column_of).unzip();
    if inputs.is_empty() {
        let found = listed(table.names.iter().map(String::as_str));
        let wanted = space.names().join(", ");
        return Err(Error::input(format!("The candidates have {found}, but none of the inputs, which are {wanted}.")));
    }
    let unused = Vec::from_iter((0..table.names.len()).filter(|column| !columns.contains(column)));
    if !unused.is_empty() {
        let names = listed(unused.iter().map(|&column| table.names[column].as_str()));
        warnings.push(format!("These columns of the candidates are no inputs, and are not used: {names}."));
    }
    let is_free = |input: &usize| !inputs.contains(input) && !space.inputs[*input].is_held();
    let free = Vec::from_iter((0..space.inputs.len()).filter(is_free).map(|input| space.inputs[input].name.as_str()));
    if !free.is_empty() {
        warnings.push(format!("The candidates have no column for {}, which the planner sets freely.", free.join(", ")));
    }

    let parse_cell = |row: usize, input: usize, column: usize| {
        let cell = &table.rows[row][column];
        let value = space.cell_value(input, table, row, column)?;
        let fault = || format!("{}: {cell} is outside the bounds or levels", table.place(row, column));
        if space.inputs[input].allows(value) { Ok(value) } else { Err(fault()) }
    };
    let mut rows = Vec::new();
    let mut known = PointSet::default();
    let mut faults = Vec::new();
    for row in 0..table.rows.len() {
        let cells = inputs.iter().zip(&columns).map(|(&input, &column)| parse_cell(row, input, column));
        match cells.collect::<Result<Vec<f64>, String>>() {
            Ok(values) if known.insert(&values) => rows.push(values),
            Ok(_) => {}
            Err(fault) => faults.push(fault),
        }
    }

    match faults.first() {
        None if rows.is_empty() => return Err(Error::input("The list of candidates has only a header.")),
        Some(first) if rows.is_empty() => return Err(Error::input(format!("No candidate can be used. {first}."))),
        Some(_) => {
            let more = if faults.len() > MAX_LISTED_FAULTS { ", and so on" } else { "" };
            let causes = faults[..faults.len().min(MAX_LISTED_FAULTS)].join(". ");
            let total = counted(table.rows.len(), "candidate");
            warnings.push(format!("Of {total}, {} cannot be suggested. {causes}{more}.", faults.len()));
        }
        None => {}
    }
    Ok(Candidates { inputs, rows })
}
