//! Examples to learn from, out of a table.

use super::Table;
use crate::error::{Error, Result};
use crate::random::Stream;
use crate::scalar::sorted_by;
use serde::Serialize;

const MOST_FEATURES: usize = 400;
pub const MOST_CLASSES: usize = 100;
/// A column of text with more values than this is a name or a note, and no category.
const MOST_CATEGORIES: usize = 50;
/// A column of numbers is taken for classes if it has only whole ones, and no more than this many.
const MOST_NUMBERED_CLASSES: usize = 12;
const MOST_GROUPS: usize = 12;
const FEWEST_ROWS: usize = 10;
const MISSING: [&str; 8] = ["", "?", "-", "na", "n/a", "#n/a", "nan", "null"];

#[derive(Clone, Debug, Default, Serialize)]
pub struct Dataset {
    pub features: Vec<String>,
    pub rows: Vec<Vec<f64>>,
    /// Empty if the target is a quantity.
    pub classes: Vec<String>,
    /// Each row's class, or else its quantity.
    pub targets: Vec<f64>,
    /// Each row's place in its table. Empty for a sample, whose rows are in their own order.
    pub origins: Vec<usize>,
    /// Each row's group, if some columns divide the rows.
    pub groups: Vec<usize>,
    pub group_names: Vec<String>,
}

fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// What tells categories apart: `1.0` is `1`, and `Yes` is `yes`.
fn category(table: &Table, row: usize, column: usize) -> String {
    table
        .number(row, column)
        .map_or_else(|| table.rows[row][column].to_lowercase(), |number| (number + 0.0).to_string())
}

/// The categories of a column in their order, or `None` if there are more than `most`.
fn categories(table: &Table, rows: &[usize], column: usize, most: usize) -> Option<Vec<String>> {
    let mut names = std::collections::BTreeSet::new();
    for &row in rows.iter().filter(|&&row| !is_missing(&table.rows[row][column])) {
        names.insert(category(table, row, column));
        if names.len() > most {
            return None;
        }
    }
    Some(sorted_by(&Vec::from_iter(names), |name| name.parse().unwrap_or(0.0)))
}

fn all_rows(table: &Table) -> Vec<usize> {
    (0..table.rows.len()).collect()
}

/// Whether most of what is known in the column is numbers.
fn has_numbers(table: &Table, column: usize) -> bool {
    let known = table.rows.iter().filter(|cells| !is_missing(&cells[column])).count();
    2 * table.numbers(column).count() > known
}

/// A warning about a category that occurs once where the others are common, as a slip of the keyboard does.
fn stray(table: &Table, rows: &[usize], column: usize) -> Option<String> {
    let names: Vec<String> = rows.iter().map(|&row| category(table, row, column)).collect();
    let kinds = categories(table, rows, column, rows.len() / 5)?;
    let single = kinds.iter().find(|kind| names.iter().filter(|name| name == kind).count() == 1)?;
    let row = rows[names.iter().position(|name| name == single)?];
    Some(format!(
        "{}: “{}” occurs only here, and counts as a value of its own.",
        table.place(row, column),
        table.rows[row][column]
    ))
}

impl Dataset {
    fn is_usable(table: &Table, column: usize) -> bool {
        let most = MOST_CATEGORIES.min(table.rows.len() / 2);
        let is_filled = 2 * table.rows.iter().filter(|cells| !is_missing(&cells[column])).count() > table.rows.len();
        let has_meaning = has_numbers(table, column) || categories(table, &all_rows(table), column, most).is_some();
        is_filled && has_meaning && !table.is_counter(column)
    }

    /// The column that is named like a target, or else the last that could be one.
    pub fn usual_target(table: &Table) -> usize {
        let columns = || (0..table.names.len()).rev();
        let named = |name: &str| columns().find(|&column| super::same_name(&table.names[column], name));
        let found = ["target", "label", "class"].into_iter().find_map(named);
        let varies = |column: usize| categories(table, &all_rows(table), column, 1).is_none();
        found.or_else(|| columns().find(|&column| Self::is_usable(table, column) && varies(column))).unwrap_or(0)
    }

    /// The columns that hold numbers or categories, and do not just count the rows.
    pub fn usual_inputs(table: &Table, target: usize) -> Vec<usize> {
        (0..table.names.len()).filter(|&column| column != target && Self::is_usable(table, column)).collect()
    }

    pub fn looks_like_classes(table: &Table, column: usize) -> bool {
        let is_few = |most| categories(table, &all_rows(table), column, most).is_some();
        let is_whole = table.numbers(column).all(|value| value.fract() == 0.0);
        !has_numbers(table, column) || is_few(2) || (is_whole && is_few(MOST_NUMBERED_CLASSES))
    }

    /// The examples, with a feature for each category of a column of text, and what the reader should know.
    pub fn from_table(
        table: &Table,
        [inputs, groups]: [&[usize]; 2],
        target: usize,
        has_classes: bool,
    ) -> Result<(Self, Vec<String>)> {
        let mut columns: Vec<(usize, bool)> =
            inputs.iter().map(|&column| (column, has_numbers(table, column))).collect();
        columns.push((target, !has_classes || has_numbers(table, target)));
        columns.extend(groups.iter().filter(|column| !inputs.contains(column)).map(|&column| (column, false)));
        let fault = |row: usize| {
            columns.iter().find_map(|&(column, is_number)| match table.number(row, column) {
                Some(number) if number.abs() > 1e100 => Some(format!("{} is too large", table.place(row, column))),
                None if is_number => Some(table.complaint(row, column)),
                _ => is_missing(&table.rows[row][column]).then(|| format!("{} is missing", table.place(row, column))),
            })
        };
        let (rows, faulty): (Vec<usize>, Vec<usize>) = (0..table.rows.len()).partition(|&row| fault(row).is_none());
        let left_out = faulty
            .first()
            .and_then(|&row| fault(row))
            .map(|first| format!("{} of {} rows are left out. {first}.", faulty.len(), table.rows.len()));
        if rows.len() < FEWEST_ROWS {
            let count = rows.len();
            let reason = left_out.unwrap_or_default();
            return Err(Error::input(
                format!("Learning needs {FEWEST_ROWS} whole rows, but there are {count}. {reason}").trim(),
            ));
        }
        // Every fifth row is kept for the test, so a table that repeats every five rows would lose a whole class.
        let order = Stream::new(0, "rows", &[]).shuffled(rows.len());
        let rows: Vec<usize> = order.into_iter().map(|index| rows[index]).collect();
        let named = |column: usize, most: usize| {
            let name = &table.names[column];
            categories(table, &rows, column, most).ok_or_else(|| {
                Error::input(format!("“{name}” has more than {most} different values, too many for categories."))
            })
        };

        let mut data = Self { rows: vec![vec![]; rows.len()], origins: rows.clone(), ..Self::default() };
        for &(column, is_number) in &columns[..inputs.len()] {
            let name = &table.names[column];
            let values = if is_number { vec![] } else { named(column, MOST_CATEGORIES)? };
            data.features.extend(is_number.then(|| name.clone()));
            data.features.extend(values.iter().map(|value| format!("{name} = {value}")));
            if data.features.len() > MOST_FEATURES {
                return Err(Error::input(format!("These columns make more than {MOST_FEATURES} features.")));
            }
            for (features, &row) in data.rows.iter_mut().zip(&rows) {
                features.extend(table.number(row, column).filter(|_| is_number));
                let own = if is_number { String::new() } else { category(table, row, column) };
                features.extend(values.iter().map(|value| f64::from(*value == own)));
            }
        }
        data.classes = if has_classes { named(target, MOST_CLASSES)? } else { vec![] };
        let class =
            |row| data.classes.iter().position(|name| *name == category(table, row, target)).map(|class| class as f64);
        data.targets =
            rows.iter().filter_map(|&row| if has_classes { class(row) } else { table.number(row, target) }).collect();
        if data.targets.iter().all(|&value| value == data.targets[0]) {
            return Err(Error::input(format!(
                "“{}” is the same in every row, so there is nothing to learn.",
                table.names[target]
            )));
        }
        for (class, name) in data.classes.iter_mut().enumerate() {
            // As the table spells it.
            let first =
                rows.iter().zip(&data.targets).filter(|(_, own)| **own == class as f64).map(|(&row, _)| row).min();
            first.inspect(|&row| name.clone_from(&table.rows[row][target]));
        }
        if !groups.is_empty() {
            data.group_by_columns(table, groups)?;
        }
        let texts = columns.iter().filter(|(_, is_number)| !is_number);
        Ok((data, left_out.into_iter().chain(texts.filter_map(|&(column, _)| stray(table, &rows, column))).collect()))
    }

    /// Gives the rows with equal `keys` a group, which the first of them `name`s.
    pub(super) fn group_by(&mut self, keys: &[Vec<String>], name: impl Fn(usize) -> String) {
        let kinds = Vec::from_iter(std::collections::BTreeSet::from_iter(keys));
        self.groups = keys.iter().map(|key| kinds.binary_search(&key).unwrap_or(0)).collect();
        let first = |group: usize| self.groups.iter().position(|&own| own == group).map(&name);
        self.group_names = (0..kinds.len().min(MOST_GROUPS + 1)).filter_map(first).collect();
    }

    fn group_by_columns(&mut self, table: &Table, columns: &[usize]) -> Result<()> {
        let rows = self.origins.clone();
        let names = columns.iter().map(|&column| table.names[column].as_str());
        let key = |&row: &usize| columns.iter().map(|&column| category(table, row, column)).collect();
        let cells =
            |row: usize| columns.iter().map(|&column| table.rows[rows[row]][column].as_str()).collect::<Vec<_>>();
        self.group_by(&rows.iter().map(key).collect::<Vec<_>>(), |row| cells(row).join(", "));
        let names = names.collect::<Vec<_>>().join("” and “");
        match self.group_names.len() {
            1 => {
                Err(Error::input(format!("All rows have the same “{names}”, so there is only one group.")).at("groups"))
            }
            2..=MOST_GROUPS => Ok(()),
            _ => {
                Err(Error::input(format!("The values of “{names}” make more than {MOST_GROUPS} groups.")).at("groups"))
            }
        }
    }

    /// A column that is named like a group, or else the first with a few categories.
    pub fn usual_group(table: &Table, target: usize) -> Option<usize> {
        let count = |column| categories(table, &all_rows(table), column, MOST_GROUPS).map_or(0, |kinds| kinds.len());
        let candidates: Vec<usize> =
            (0..table.names.len()).filter(|&column| column != target && count(column) > 1).collect();
        let named = |name| candidates.iter().find(|&&column| super::same_name(&table.names[column], name));
        let text = || candidates.iter().find(|&&column| !has_numbers(table, column));
        ["group", "sex", "gender", "race"].into_iter().find_map(named).or_else(text).or(candidates.first()).copied()
    }

    /// Whether a feature is only ever 0 or 1.
    pub fn is_indicator(&self, feature: usize) -> bool {
        self.rows.iter().all(|row| row[feature] == 0.0 || row[feature] == 1.0)
    }

    /// Gives each feature, and a target that is a quantity, a mean of 0 and a deviation of 1 over the rows that count.
    pub fn standardised(mut self, counts: impl Fn(usize) -> bool, spares_indicators: bool) -> Self {
        let standardise = |mut values: Vec<&mut f64>| {
            let known: Vec<f64> = (0..values.len()).filter(|&row| counts(row)).map(|row| *values[row]).collect();
            let mean = known.iter().sum::<f64>() / known.len() as f64;
            let deviation = (known.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / known.len() as f64).sqrt();
            let unit = if deviation > 1e-12 * mean.abs() { deviation } else { 1.0 };
            values.iter_mut().for_each(|value| **value = (**value - mean) / unit);
        };
        for feature in 0..self.features.len() {
            if !(spares_indicators && self.is_indicator(feature)) {
                standardise(self.rows.iter_mut().map(|row| &mut row[feature]).collect());
            }
        }
        if self.classes.is_empty() {
            standardise(self.targets.iter_mut().collect());
        }
        self
    }
}
