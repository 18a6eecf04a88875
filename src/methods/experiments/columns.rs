//! Which columns are inputs and which are outcomes, as the spec says or as guessed.

use super::bookkeeping::{Bookkeeping, holds_numbers};
use super::roles::{RoleGuess, is_usually_raised};
use crate::bayes::method::MAX_INPUTS;
use crate::mobo_osd::method::MAX_OBJECTIVES;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::input::Table;
use talweg_core::spec::{Kind, Param, Reader, expected};

/// The keys that belong to one table's columns, or to a formula that the table replaces.
const COLUMN_KEYS: &[&str] = &[
    "inputs",
    "outcomes",
    "ignored",
    "goal",
    "candidates",
    "levels",
    "bounds",
    "steps",
    "log",
    "whole",
    "constraints",
    "method",
    "reference",
    "noisy",
    "initial",
    "predict",
    "replay",
    "evaluations",
    "seeds",
];

pub(super) struct Columns {
    pub inputs: Vec<usize>,
    pub outcomes: Vec<usize>,
    /// Those that say how far each experiment has got.
    pub statuses: Vec<usize>,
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

/// Whether the spec's roles are for this table: it has all the columns that they name, and no other that needs a role.
fn roles_fit(reader: &Reader, table: &Table, guess: &RoleGuess) -> bool {
    let lists = ["inputs", "outcomes", "ignored"].map(|key| peek_columns(reader, table, key));
    let is_known = |column: usize| lists.iter().flatten().any(|list| list.contains(&column));
    lists.iter().all(Option::is_some)
        && (0..table.names.len()).all(|column| is_known(column) || guess.bookkeeping[column].is_some())
}

/// Refuses a `count` of columns for `key` that is 0, or above `max`.
fn check_count(reader: &Reader, table: &Table, key: &str, count: usize, max: usize) -> Result<()> {
    if count == 0 {
        let names = table.names.join(", ");
        let message =
            format!("At least one column must be an input, and one with numbers an outcome. The columns are {names}.");
        return Err(reader.error(key, message));
    }
    if count > max {
        return Err(reader.error(key, format!("There are at most {max} {key}, not {count}.")));
    }
    Ok(())
}

impl Columns {
    /// Unless the spec names the outcomes, `default_outcomes` of them are guessed.
    pub fn read(reader: &mut Reader, table: &Table, default_outcomes: usize) -> Result<Self> {
        let guess = RoleGuess::new(table);
        if reader.is_leftover("inputs") && !reader.is_leftover("data") && !roles_fit(reader, table, &guess) {
            reader.forget_leftovers(COLUMN_KEYS);
        }
        let guesses_inputs = reader.is_guessed("inputs");
        let guesses_roles = guesses_inputs || reader.is_guessed("outcomes");

        // Inputs that the table lacks are refused below, where they are read.
        let given_inputs = peek_columns(reader, table, "inputs").unwrap_or_default();
        let help = "The columns that an experiment measures.";
        let outcomes = read_columns(reader, table, "outcomes", help, &guess.outcomes(&given_inputs, default_outcomes))?;
        let (mut guessed_inputs, omissions) = guess.inputs(&outcomes);
        let given_ignored = peek_columns(reader, table, "ignored").unwrap_or_default();
        guessed_inputs.retain(|column| !given_ignored.contains(column));
        let inputs = read_columns(reader, table, "inputs", "The columns that an experiment sets.", &guessed_inputs)?;

        check_count(reader, table, "outcomes", outcomes.len(), MAX_OBJECTIVES)?;
        check_count(reader, table, "inputs", inputs.len(), MAX_INPUTS)?;
        if let Some(&both) = inputs.iter().find(|column| outcomes.contains(column)) {
            let message = format!("“{}” cannot be both an input and an outcome.", table.names[both]);
            return Err(reader.error("inputs", message));
        }

        let ignored = Vec::from_iter(
            (0..table.names.len()).filter(|column| !inputs.contains(column) && !outcomes.contains(column)),
        );
        read_columns(reader, table, "ignored", "The other columns. None of them is guessed to be an input.", &[])?;
        reader.restate("ignored", json!(column_names(table, &ignored)));
        let statuses =
            ignored.into_iter().filter(|&column| guess.bookkeeping[column] == Some(Bookkeeping::Status)).collect();
        let columns = Self { inputs, outcomes, statuses };

        if guesses_roles {
            columns.say_guess(reader, table);
        }
        if guesses_inputs && !omissions.is_empty() {
            let entries =
                Vec::from_iter(omissions.iter().map(|(column, reason)| format!("{} ({reason})", table.names[*column])));
            reader.warnings.push(format!("These columns are not used: {}.", entries.join(", ")));
        }
        // A spec without `ignored` may be from when categories were passed over.
        let is_unused_category = |&&column: &&usize| !columns.inputs.contains(&column) && !holds_numbers(table, column);
        if reader.is_guessed("ignored") {
            for &column in guessed_inputs.iter().filter(is_unused_category) {
                reader
                    .warnings
                    .push(format!("“{}” looks like a category, but is not among the inputs.", table.names[column]));
            }
        }
        Ok(columns)
    }

    fn say_guess(&self, reader: &mut Reader, table: &Table) {
        let guesses_goal = reader.is_guessed("goal");
        let inputs = column_names(table, &self.inputs).join(", ");
        let names = column_names(table, &self.outcomes);
        let outcomes = names.join(", ");
        let goal = if guesses_goal { " to lower" } else { "" };
        let mut warning =
            format!("The columns' roles are a guess: {inputs} as inputs, and {outcomes}{goal}. Check them.");
        if guesses_goal && names.iter().all(|name| is_usually_raised(name)) {
            warning += &format!(" Did you mean to raise {outcomes}? In a spec, that is \"goal\": \"max\".");
        }
        reader.warnings.push(warning);
    }
}
