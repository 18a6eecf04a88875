//! What a table's columns hold, and the default target, inputs and group of a data set.

use super::{Dataset, Table, same_name};
use crate::scalar::sorted_by;
use std::collections::BTreeSet;

/// A column of text with more values than this holds names or notes, not categories.
pub(super) const MAX_CATEGORIES: usize = 50;
pub(super) const MAX_GROUPS: usize = 12;
/// A column of numbers is taken for classes if it has only whole ones, and no more than this many.
const MAX_NUMBERED_CLASSES: usize = 12;
const MISSING: [&str; 8] = ["", "?", "-", "na", "n/a", "#n/a", "nan", "null"];

pub(super) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// A cell's category, in one spelling: `1.0` is `1`, and `Yes` is `yes`.
pub(super) fn category(table: &Table, row: usize, column: usize) -> String {
    match table.number(row, column) {
        // Adding 0 turns −0 into 0.
        Some(number) => (number + 0.0).to_string(),
        None => table.rows[row][column].to_lowercase(),
    }
}

/// The sorted categories of a column in these `rows`, or `None` if there are more than `max`.
pub(super) fn categories(table: &Table, rows: &[usize], column: usize, max: usize) -> Option<Vec<String>> {
    let mut names = BTreeSet::new();
    for &row in rows {
        if !is_missing(&table.rows[row][column]) {
            names.insert(category(table, row, column));
        }
        if names.len() > max {
            return None;
        }
    }
    Some(sorted_by(&Vec::from_iter(names), |name| name.parse().unwrap_or(0.0)))
}

/// The number of categories in a whole column, or `None` if there are more than `max`.
fn count_categories(table: &Table, column: usize, max: usize) -> Option<usize> {
    let rows: Vec<usize> = (0..table.rows.len()).collect();
    categories(table, &rows, column, max).map(|names| names.len())
}

fn count_present(table: &Table, column: usize) -> usize {
    table.rows.iter().filter(|cells| !is_missing(&cells[column])).count()
}

/// Whether most of the values that the column has are numbers.
pub(super) fn has_numbers(table: &Table, column: usize) -> bool {
    2 * table.numbers(column).count() > count_present(table, column)
}

/// Whether the column is mostly filled with numbers or categories, and does not just count the rows.
fn is_usable(table: &Table, column: usize) -> bool {
    let max_categories = MAX_CATEGORIES.min(table.rows.len() / 2);
    let is_filled = 2 * count_present(table, column) > table.rows.len();
    let is_feature = has_numbers(table, column) || count_categories(table, column, max_categories).is_some();
    is_filled && is_feature && !table.is_counter(column)
}

/// The first of `columns` that has one of `names`, which are in order of preference.
fn find_named(table: &Table, columns: &[usize], names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| columns.iter().copied().find(|&column| same_name(&table.names[column], name)))
}

impl Dataset {
    /// The column that is named like a target, or else the last that could be one, or else the first.
    pub fn default_target(table: &Table) -> usize {
        let columns: Vec<usize> = (0..table.names.len()).rev().collect();
        if let Some(column) = find_named(table, &columns, &["target", "label", "class"]) {
            return column;
        }
        let varies = |column: usize| count_categories(table, column, 1).is_none();
        columns.into_iter().find(|&column| is_usable(table, column) && varies(column)).unwrap_or(0)
    }

    /// The columns that hold numbers or categories, and do not just count the rows.
    pub fn default_inputs(table: &Table, target: usize) -> Vec<usize> {
        (0..table.names.len()).filter(|&column| column != target && is_usable(table, column)).collect()
    }

    /// A column that is named like a group, or else the first with a few categories, preferring text.
    pub fn default_group(table: &Table, target: usize) -> Option<usize> {
        let has_groups = |column| count_categories(table, column, MAX_GROUPS).is_some_and(|count| count > 1);
        let candidates: Vec<usize> =
            (0..table.names.len()).filter(|&column| column != target && has_groups(column)).collect();

        find_named(table, &candidates, &["group", "sex", "gender", "race"])
            .or_else(|| candidates.iter().copied().find(|&column| !has_numbers(table, column)))
            .or(candidates.first().copied())
    }

    pub fn looks_like_classes(table: &Table, column: usize) -> bool {
        let has_at_most = |max| count_categories(table, column, max).is_some();
        let is_whole = table.numbers(column).all(|value| value.fract() == 0.0);
        !has_numbers(table, column) || has_at_most(2) || (is_whole && has_at_most(MAX_NUMBERED_CLASSES))
    }
}
