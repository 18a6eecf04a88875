//! Which columns are inputs and which are outcomes, as the spec says or as guessed.

use super::panel::panel_rows;
use crate::bayes::method::{Input, MAX_INPUTS, Rounding, Space};
use crate::mobo_osd::method::MAX_OBJECTIVES;
use crate::planner::Goal;
use crate::planner::config::checked_space;
use crate::planner::goal::read_goals;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::input::Table;
use talweg_core::scalar::extent;
use talweg_core::spec::{Kind, Param, Reader, expected};

/// The keys that belong to one table's columns, or to a formula that the table replaces.
const COLUMN_KEYS: &[&str] =
    &["inputs", "outcomes", "bounds", "log", "whole", "goal", "reference", "initial", "method"];

pub(super) struct Columns {
    /// The column of each of the `space`'s inputs.
    pub inputs: Vec<usize>,
    pub outcomes: Vec<usize>,
    /// One for each outcome.
    pub goals: Vec<Goal>,
    pub space: Space,
}

pub(super) fn column_names(table: &Table, columns: &[usize]) -> Vec<String> {
    columns.iter().map(|&column| table.names[column].clone()).collect()
}

/// The columns that a name, or a list of names, stands for.
fn parse_columns(table: &Table, value: &Value) -> Result<Vec<usize>> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let names: Option<Vec<&str>> = items.iter().map(Value::as_str).collect();
    let names = names.ok_or_else(|| expected("a list of column names", value))?;

    let columns: Vec<usize> = names.into_iter().map(|name| table.column(name)).collect::<Result<_>>()?;
    for (index, column) in columns.iter().enumerate() {
        if columns[..index].contains(column) {
            return Err(Error::input(format!("“{}” is named twice.", table.names[*column])));
        }
    }
    Ok(columns)
}

/// The columns that the spec gives for `key`, if the table has them.
fn peek_columns(reader: &Reader, table: &Table, key: &str) -> Option<Vec<usize>> {
    parse_columns(table, reader.peek(key)?).ok()
}

fn read_columns(reader: &mut Reader, table: &Table, key: &str, help: &str, default: &[usize]) -> Result<Vec<usize>> {
    let param = Param::new(key, key, help).hidden();
    reader.value(param, Kind::Json, json!(column_names(table, default)), &|value| {
        let columns = parse_columns(table, value)?;
        let stored = json!(column_names(table, &columns));
        Ok((columns, stored))
    })
}

/// Whether neither the spec nor the preset gives `key`.
fn is_guessed(reader: &Reader, key: &str) -> bool {
    reader.peek(key).is_none() && reader.preset[key].is_null()
}

/// The range of a column's values, or a guess where they do not span an interval.
pub(super) fn default_bounds(table: &Table, column: usize) -> [f64; 2] {
    let [low, high] = extent(table.numbers(column).filter(|value| value.abs() <= 1e99));
    if high - low > (1e-9 * high.abs()).max(1e-99) {
        [low, high]
    } else if low.is_finite() && low.abs() > 1e-90 {
        [low - low.abs() / 2.0, low + low.abs() / 2.0]
    } else {
        [0.0, 1.0]
    }
}

fn is_blank(table: &Table, column: usize) -> bool {
    table.numbers(column).next().is_none()
}

/// Whether a guess may give the column a role. A blank one is for results to come, unless it is named for notes.
fn may_have_role(table: &Table, column: usize) -> bool {
    let name = table.names[column].to_lowercase();
    let is_for_notes =
        is_blank(table, column) && ["note", "comment", "remark"].iter().any(|word| name.starts_with(word));
    table.is_numeric(column) && !table.is_counter(column) && !is_for_notes
}

/// `inputs` and `outcomes`. By default the last `default_outcomes` numeric columns are outcomes, and the rest inputs.
fn read_roles(reader: &mut Reader, table: &Table, default_outcomes: usize) -> Result<(Vec<usize>, Vec<usize>)> {
    // Inputs that the table lacks are refused below, where they are read.
    let given_inputs = peek_columns(reader, table, "inputs").unwrap_or_default();
    let is_free = |column: &usize| may_have_role(table, *column) && !given_inputs.contains(column);
    let mut free: Vec<usize> = (0..table.names.len()).filter(is_free).collect();

    let kept_for_input = usize::from(given_inputs.is_empty());
    let outcome_count = default_outcomes.min(free.len().saturating_sub(kept_for_input));
    let last = &free[free.len() - outcome_count..];
    let outcomes = read_columns(reader, table, "outcomes", "The columns to raise or lower.", last)?;

    free.retain(|&column| !outcomes.contains(&column) && (table.rows.is_empty() || !is_blank(table, column)));
    let inputs = read_columns(reader, table, "inputs", "The columns that an experiment sets.", &free)?;
    Ok((inputs, outcomes))
}

/// Refuses a `count` of columns for `key` that is 0, or above `max`.
fn check_count(reader: &Reader, table: &Table, key: &str, count: usize, max: usize) -> Result<()> {
    if count == 0 {
        let names = table.names.join(", ");
        let message =
            format!("At least one column of numbers must be an input, and one an outcome. The columns are {names}.");
        return Err(reader.error(key, message));
    }
    if count > max {
        return Err(reader.error(key, format!("There are at most {max} {key}, not {count}.")));
    }
    Ok(())
}

fn read_space(reader: &mut Reader, table: &Table, columns: &[usize]) -> Result<Space> {
    let given_count = reader.peek("bounds").and_then(Value::as_array).map(Vec::len);
    if let Some(count) = given_count.filter(|&count| count != columns.len()) {
        if !reader.is_leftover("bounds") {
            let names = column_names(table, columns).join(", ");
            return Err(
                reader.error("bounds", format!("There are {count} pairs of bounds, but the inputs are {names}."))
            );
        }
        reader.forget_leftovers(&["bounds"]);
    }

    let param = Param::new("bounds", "Bounds", "The interval that each input may be set in.").hidden();
    let default: Vec<[f64; 2]> = columns.iter().map(|&column| default_bounds(table, column)).collect();
    let all_bounds = reader.bounds(param, &default)?;
    let log = read_columns(reader, table, "log", "The inputs that act through their order of magnitude.", &[])?;
    let whole = read_columns(reader, table, "whole", "The inputs that take only whole numbers.", &[])?;

    let mut inputs = Vec::new();
    for (column, bounds) in columns.iter().zip(all_bounds) {
        let rounding = if whole.contains(column) { Rounding::Whole } else { Rounding::FewDigits };
        inputs.push(Input { name: table.names[*column].clone(), bounds, log: log.contains(column), rounding });
    }
    checked_space(inputs)
}

impl Columns {
    pub fn read(reader: &mut Reader, table: &Table, default_outcomes: usize) -> Result<Self> {
        let roles_fit_table = ["inputs", "outcomes"].iter().all(|key| peek_columns(reader, table, key).is_some());
        if reader.is_leftover("inputs") && !roles_fit_table {
            reader.forget_leftovers(COLUMN_KEYS);
        }
        let guesses_roles = is_guessed(reader, "inputs") || is_guessed(reader, "outcomes");
        let guesses_bounds = is_guessed(reader, "bounds");
        let guesses_goal = is_guessed(reader, "goal");

        let (mut inputs, outcomes) = read_roles(reader, table, default_outcomes)?;
        if guesses_roles {
            inputs.truncate(MAX_INPUTS);
        }
        check_count(reader, table, "outcomes", outcomes.len(), MAX_OBJECTIVES)?;
        check_count(reader, table, "inputs", inputs.len(), MAX_INPUTS)?;
        reader.restate("inputs", json!(column_names(table, &inputs)));
        if let Some(&both) = inputs.iter().find(|column| outcomes.contains(column)) {
            let message = format!("“{}” cannot be both an input and an outcome.", table.names[both]);
            return Err(reader.error("inputs", message));
        }
        let goals = read_goals(reader, outcomes.len())?;
        let space = read_space(reader, table, &inputs)?;

        if guesses_roles {
            let inputs = column_names(table, &inputs).join(", ");
            let outcomes = column_names(table, &outcomes).join(", ");
            let goal = if guesses_goal { " to lower" } else { "" };
            let warning =
                format!("The columns' roles are a guess: {inputs} as inputs, and {outcomes}{goal}. Check them.");
            reader.warnings.push(warning);
        }
        if guesses_bounds {
            let range = if table.rows.is_empty() { "the range from 0 to 1" } else { "its range in the table" };
            reader.warnings.push(format!("Set the inputs' bounds. Until then each keeps to {range}."));
        }

        let columns = Self { inputs, outcomes, goals, space };
        reader.panel(Param::new("columns", "Columns", "").main(), panel_rows(table, &columns));
        Ok(columns)
    }

    /// The index of the input that is in `column`.
    pub fn input_index(&self, column: usize) -> Option<usize> {
        self.inputs.iter().position(|&input| input == column)
    }

    pub fn outcome_names(&self, table: &Table) -> Vec<String> {
        column_names(table, &self.outcomes)
    }
}
