//! Examples to learn from, out of a table.

use super::Table;
use crate::error::{Error, Result};
use crate::random::Stream;
use crate::scalar::{ranking, sorted_by};

const MOST_FEATURES: usize = 400;
pub const MOST_CLASSES: usize = 100;
/// A column of text with more values than this is a name or a note, and no category.
const MOST_CATEGORIES: usize = 50;
/// A column of numbers is taken for classes if it has only whole ones, and no more than this many.
const MOST_NUMBERED_CLASSES: usize = 12;
const FEWEST_ROWS: usize = 10;
const MISSING: [&str; 8] = ["", "?", "-", "na", "n/a", "#n/a", "nan", "null"];

#[derive(Clone, Debug, Default)]
pub struct Dataset {
    pub features: Vec<String>,
    pub rows: Vec<Vec<f64>>,
    /// Empty if the target is a quantity.
    pub classes: Vec<String>,
    /// Each row's class, or else its quantity.
    pub targets: Vec<f64>,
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
        inputs: &[usize],
        target: usize,
        has_classes: bool,
    ) -> Result<(Self, Vec<String>)> {
        let mut columns: Vec<(usize, bool)> =
            inputs.iter().map(|&column| (column, has_numbers(table, column))).collect();
        columns.push((target, !has_classes || has_numbers(table, target)));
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
            let (count, reason) = (rows.len(), left_out.unwrap_or_default());
            return Err(Error::input(
                format!("Learning needs {FEWEST_ROWS} whole rows, but there are {count}. {reason}").trim(),
            ));
        }
        // Every fifth row is kept for the test, so a table that repeats every five rows would lose a whole class.
        let mut stream = Stream::new(0, "rows", &[]);
        let keys: Vec<f64> = rows.iter().map(|_| stream.uniform()).collect();
        let rows: Vec<usize> = ranking(&keys).into_iter().map(|index| rows[index]).collect();
        let named = |column: usize, most: usize| {
            let name = &table.names[column];
            categories(table, &rows, column, most).ok_or_else(|| {
                Error::input(format!("“{name}” has more than {most} different values, too many for categories."))
            })
        };

        let mut data = Self { rows: vec![vec![]; rows.len()], ..Self::default() };
        for &(column, is_number) in &columns[..inputs.len()] {
            let (name, values) =
                (&table.names[column], if is_number { vec![] } else { named(column, MOST_CATEGORIES)? });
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
        let texts = columns.iter().filter(|(_, is_number)| !is_number);
        Ok((data, left_out.into_iter().chain(texts.filter_map(|&(column, _)| stray(table, &rows, column))).collect()))
    }

    /// Gives each feature, and a target that is a quantity, a mean of 0 and a deviation of 1 over the rows that count.
    pub fn standardised(mut self, counts: impl Fn(usize) -> bool) -> Self {
        let standardise = |mut values: Vec<&mut f64>| {
            let known: Vec<f64> = (0..values.len()).filter(|&row| counts(row)).map(|row| *values[row]).collect();
            let mean = known.iter().sum::<f64>() / known.len() as f64;
            let deviation = (known.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / known.len() as f64).sqrt();
            let unit = if deviation > 1e-12 * mean.abs() { deviation } else { 1.0 };
            values.iter_mut().for_each(|value| **value = (**value - mean) / unit);
        };
        for feature in 0..self.features.len() {
            standardise(self.rows.iter_mut().map(|row| &mut row[feature]).collect());
        }
        if self.classes.is_empty() {
            standardise(self.targets.iter_mut().collect());
        }
        self
    }
}
