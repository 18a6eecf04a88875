//! A data set for supervised learning, made from a table.

use super::Table;
use super::columns::{MAX_CATEGORIES, MAX_GROUPS, categories, category, has_numbers, is_missing};
use crate::error::{Error, Result};
use crate::random::Stream;
use serde::Serialize;
use std::collections::BTreeSet;

const MAX_FEATURES: usize = 400;
const MAX_CLASSES: usize = 100;
const MIN_ROWS: usize = 10;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Dataset {
    pub features: Vec<String>,
    pub rows: Vec<Vec<f64>>,
    /// Empty for regression.
    pub classes: Vec<String>,
    /// Each row's class, or else its value.
    pub targets: Vec<f64>,
    /// Each row's index in its table. Empty if the rows are in their table's order.
    pub origins: Vec<usize>,
    /// Each row's group, if some columns divide the rows.
    pub groups: Vec<usize>,
    pub group_names: Vec<String>,
}

/// A column that the data set uses.
#[derive(Clone, Copy)]
struct Column {
    index: usize,
    is_numeric: bool,
}

/// Why a row cannot be used, if it cannot.
fn row_problem(table: &Table, row: usize, columns: &[Column]) -> Option<String> {
    for &Column { index, is_numeric } in columns {
        let number = table.number(row, index);
        if number.is_some_and(|number| number.abs() > 1e100) {
            return Some(format!("{} is too large", table.place(row, index)));
        }
        if is_numeric && number.is_none() {
            return Some(table.why_not_a_number(row, index));
        }
        if is_missing(&table.rows[row][index]) {
            return Some(format!("{} is missing", table.place(row, index)));
        }
    }
    None
}

/// The rows that can be used, and a warning if that is not all of them.
fn complete_rows(table: &Table, columns: &[Column]) -> Result<(Vec<usize>, Option<String>)> {
    let total = table.rows.len();
    let mut rows = Vec::new();
    let mut first_problem = None;
    for row in 0..total {
        match row_problem(table, row, columns) {
            Some(problem) => first_problem = first_problem.or(Some(problem)),
            None => rows.push(row),
        }
    }

    let count = rows.len();
    let warning = first_problem.map(|problem| format!("{} of {total} rows are left out. {problem}.", total - count));
    if count < MIN_ROWS {
        let reason = warning.as_deref().unwrap_or("");
        let message = format!("Learning needs {MIN_ROWS} whole rows, but there are {count}. {reason}");
        return Err(Error::input(message.trim()));
    }
    Ok((rows, warning))
}

/// A warning about a category that occurs once where the others are common, and so may be a typo.
fn singleton_warning(table: &Table, rows: &[usize], column: usize) -> Option<String> {
    let values: Vec<String> = rows.iter().map(|&row| category(table, row, column)).collect();
    let names = categories(table, rows, column, rows.len() / 5)?;
    let singleton = names.iter().find(|name| values.iter().filter(|value| value == name).count() == 1)?;

    let row = rows[values.iter().position(|value| value == singleton)?];
    let cell = &table.rows[row][column];
    Some(format!("{}: “{cell}” occurs only here, and counts as a value of its own.", table.place(row, column)))
}

/// A number that [`complete_rows`] has checked.
fn checked_number(table: &Table, row: usize, column: usize) -> Result<f64> {
    table.number(row, column).ok_or_else(|| Error::Internal(format!("{} is unchecked.", table.place(row, column))))
}

impl Dataset {
    /// The examples, with the categories of text columns one-hot encoded, and warnings.
    pub fn from_table(
        table: &Table,
        [inputs, groups]: [&[usize]; 2],
        target: usize,
        has_classes: bool,
    ) -> Result<(Self, Vec<String>)> {
        let mut columns = Vec::new();
        for &index in inputs {
            columns.push(Column { index, is_numeric: has_numbers(table, index) });
        }
        columns.push(Column { index: target, is_numeric: !has_classes || has_numbers(table, target) });
        for &index in groups.iter().filter(|index| !inputs.contains(index)) {
            columns.push(Column { index, is_numeric: false });
        }
        let (rows, rows_warning) = complete_rows(table, &columns)?;

        // Every fifth row is kept for the test, so a table that repeats every five rows would lose a whole class.
        let order = Stream::new(0, "rows", &[]).shuffled(rows.len());
        let origins = order.into_iter().map(|index| rows[index]).collect();
        let mut data = Self { rows: vec![vec![]; rows.len()], origins, ..Self::default() };

        for &column in &columns[..inputs.len()] {
            data.add_features(table, column)?;
        }
        if has_classes {
            data.set_classes(table, target)?;
        } else {
            for &row in &data.origins {
                data.targets.push(checked_number(table, row, target)?);
            }
        }
        if data.targets.iter().all(|&value| value == data.targets[0]) {
            let name = &table.names[target];
            return Err(Error::input(format!("“{name}” is the same in every row, so there is nothing to learn.")));
        }
        if !groups.is_empty() {
            data.group_by_columns(table, groups)?;
        }

        let mut warnings = Vec::from_iter(rows_warning);
        for column in columns.iter().filter(|column| !column.is_numeric) {
            warnings.extend(singleton_warning(table, &data.origins, column.index));
        }
        Ok((data, warnings))
    }

    /// The categories that a column has in the data set's rows.
    fn categories(&self, table: &Table, column: usize, max: usize) -> Result<Vec<String>> {
        let name = &table.names[column];
        let too_many =
            || Error::input(format!("“{name}” has more than {max} different values, too many for categories."));
        categories(table, &self.origins, column, max).ok_or_else(too_many)
    }

    /// Adds one feature for a column of numbers, or one for each category of a column of text.
    fn add_features(&mut self, table: &Table, column: Column) -> Result<()> {
        let name = &table.names[column.index];
        if column.is_numeric {
            self.features.push(name.clone());
            for (features, &row) in self.rows.iter_mut().zip(&self.origins) {
                features.push(checked_number(table, row, column.index)?);
            }
        } else {
            let values = self.categories(table, column.index, MAX_CATEGORIES)?;
            self.features.extend(values.iter().map(|value| format!("{name} = {value}")));
            for (features, &row) in self.rows.iter_mut().zip(&self.origins) {
                let category = category(table, row, column.index);
                features.extend(values.iter().map(|value| f64::from(*value == category)));
            }
        }

        if self.features.len() > MAX_FEATURES {
            return Err(Error::input(format!("These columns make more than {MAX_FEATURES} features.")));
        }
        Ok(())
    }

    fn set_classes(&mut self, table: &Table, target: usize) -> Result<()> {
        let classes = self.categories(table, target, MAX_CLASSES)?;
        let mut first_rows = vec![usize::MAX; classes.len()];
        for &row in &self.origins {
            let category = category(table, row, target);
            let Some(class) = classes.iter().position(|name| *name == category) else {
                return Err(Error::Internal(format!("{} has no class.", table.place(row, target))));
            };
            self.targets.push(class as f64);
            first_rows[class] = first_rows[class].min(row);
        }

        // A class is named as its first row spells it.
        self.classes = first_rows.into_iter().map(|row| table.rows[row][target].clone()).collect();
        Ok(())
    }

    /// Puts the rows with equal `keys` into one group. `name` is given each group's first row.
    pub(super) fn group_by(&mut self, keys: &[Vec<String>], name: impl Fn(usize) -> String) {
        let distinct = Vec::from_iter(BTreeSet::from_iter(keys));
        self.groups = keys.iter().map(|key| distinct.partition_point(|other| *other < key)).collect();

        // One name beyond the limit is enough to show that there are too many.
        let named_groups = 0..distinct.len().min(MAX_GROUPS + 1);
        let first_row = |group: usize| self.groups.iter().position(|&other| other == group);
        self.group_names = named_groups.filter_map(first_row).map(name).collect();
    }

    fn group_by_columns(&mut self, table: &Table, columns: &[usize]) -> Result<()> {
        let origins = self.origins.clone();
        let key = |&row: &usize| columns.iter().map(|&column| category(table, row, column)).collect();
        let keys: Vec<Vec<String>> = origins.iter().map(key).collect();
        let join = |cells: &[String], separator: &str| {
            let chosen: Vec<&str> = columns.iter().map(|&column| cells[column].as_str()).collect();
            chosen.join(separator)
        };
        self.group_by(&keys, |row| join(&table.rows[origins[row]], ", "));

        let names = join(&table.names, "” and “");
        let message = match self.group_names.len() {
            1 => format!("All rows have the same “{names}”, so there is only one group."),
            2..=MAX_GROUPS => return Ok(()),
            _ => format!("The values of “{names}” make more than {MAX_GROUPS} groups."),
        };
        Err(Error::input(message).at("groups"))
    }

    /// Whether a feature is only ever 0 or 1.
    pub fn is_indicator(&self, feature: usize) -> bool {
        self.rows.iter().all(|row| row[feature] == 0.0 || row[feature] == 1.0)
    }

    /// Gives each feature, and a regression's target, a mean of 0 and a standard deviation of 1 over the training rows.
    pub fn standardised(mut self, is_training_row: impl Fn(usize) -> bool, keeps_indicators: bool) -> Self {
        for feature in 0..self.features.len() {
            if !(keeps_indicators && self.is_indicator(feature)) {
                standardise(self.rows.iter_mut().map(|row| &mut row[feature]).collect(), &is_training_row);
            }
        }
        if self.classes.is_empty() {
            standardise(self.targets.iter_mut().collect(), &is_training_row);
        }
        self
    }
}

fn standardise(values: Vec<&mut f64>, is_training_row: &dyn Fn(usize) -> bool) {
    let sample: Vec<f64> = (0..values.len()).filter(|&row| is_training_row(row)).map(|row| *values[row]).collect();
    let count = sample.len() as f64;
    let mean = sample.iter().sum::<f64>() / count;
    let deviation = (sample.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();

    // A constant feature is only centred.
    let scale = if deviation > 1e-12 * mean.abs() { deviation } else { 1.0 };
    for value in values {
        *value = (*value - mean) / scale;
    }
}
