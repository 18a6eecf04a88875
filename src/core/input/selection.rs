//! The rows, features and classes that a table gives, once its columns have roles.

use super::DataFrame;
use super::column::{Column, is_missing};
use super::frame::{MAX_FEATURES, MAX_GROUPS, MAX_VALUES, max_categories};
use super::wording::{shortened, with_commas};
use crate::error::{Error, Result};
use crate::scalar::sorted_by;
use serde::Serialize;
use std::collections::BTreeSet;

const MAX_CLASSES: usize = 100;
const MIN_ROWS: usize = 10;

/// The roles of a table's columns.
#[derive(Clone, Serialize)]
pub struct Roles {
    pub target: usize,
    pub inputs: Vec<usize>,
    pub groups: Vec<usize>,
    pub has_classes: bool,
}

/// Why a row is left out.
#[derive(Clone, Copy)]
enum RowFault {
    /// In this column, which is the target or a group.
    Gap(usize),
    NoInput,
    RepeatsHeader,
    Summary,
}

/// An input column, as features.
pub(super) struct Input {
    pub index: usize,
    /// The categories that get a feature each. Empty for numbers, which make one feature.
    pub codes: Vec<usize>,
}

/// Everything about a data set but its numbers, and so quick to make whenever a spec is read.
pub struct Selection {
    pub(super) roles: Roles,
    /// The rows that can be used, in the table's order.
    pub(super) rows: Vec<usize>,
    /// About the other rows, if there are any.
    pub(super) rows_notice: Option<String>,
    pub(super) inputs: Vec<Input>,
    /// The target's categories that occur in `rows`. Empty for a quantity.
    pub(super) classes: Vec<usize>,
}

impl DataFrame {
    /// Says where a cell is, and why it gives no value.
    pub(super) fn describe_gap(&self, row: usize, column: usize) -> String {
        let table = &self.table;
        let cell = &table.rows[row][column];
        if table.number(row, column).is_some() {
            format!("{} is too large", table.place(row, column))
        } else if !cell.is_empty() && is_missing(cell) {
            format!("{}: “{}” is taken for a gap", table.place(row, column), shortened(cell))
        } else {
            table.why_not_a_number(row, column)
        }
    }

    /// Whether it is a last row such as `Total`.
    pub fn is_summary(&self, row: usize) -> bool {
        self.table.is_summary(row)
    }

    fn row_fault(&self, roles: &Roles, row: usize) -> Option<RowFault> {
        let lacks_number = |column: &Column| column.is_numeric && column.numbers[row].is_nan();
        let target = &self.columns[roles.target];
        let lacks_target =
            if roles.has_classes && !target.is_numeric { target.is_missing(row) } else { target.numbers[row].is_nan() };

        if self.table.rows[row] == self.table.names {
            Some(RowFault::RepeatsHeader)
        } else if self.is_summary(row) {
            Some(RowFault::Summary)
        } else if lacks_target {
            Some(RowFault::Gap(roles.target))
        } else if roles.inputs.iter().all(|&index| lacks_number(&self.columns[index])) {
            Some(RowFault::NoInput)
        } else {
            roles.groups.iter().find(|&&index| self.columns[index].is_missing(row)).map(|&index| RowFault::Gap(index))
        }
    }

    fn describe_fault(&self, roles: &Roles, row: usize, fault: RowFault) -> String {
        let number = self.table.row_numbers[row];
        match fault {
            RowFault::Gap(column) => self.describe_gap(row, column),
            RowFault::NoInput => format!("{}, and the row has no other input", self.describe_gap(row, roles.inputs[0])),
            RowFault::RepeatsHeader => format!("Row {number} repeats the header"),
            RowFault::Summary => format!("Row {number} sums up the others"),
        }
    }

    /// The rows that can be used, and a notice if that is not all of them.
    fn usable_rows(&self, roles: &Roles) -> Result<(Vec<usize>, Option<String>)> {
        let total = self.table.rows.len();
        let mut rows = Vec::new();
        let mut first_fault = None;
        for row in 0..total {
            match self.row_fault(roles, row) {
                Some(fault) => first_fault = first_fault.or(Some((row, fault))),
                None => rows.push(row),
            }
        }

        let count = rows.len();
        let notice = first_fault.map(|(row, fault)| {
            let fault = self.describe_fault(roles, row, fault);
            format!("{} of {} rows are left out. {fault}.", with_commas(total - count), with_commas(total))
        });
        if count < MIN_ROWS {
            let reason = notice.map_or(String::new(), |notice| format!("In all, {notice}"));
            let message = format!("Learning needs {MIN_ROWS} whole rows, but there are {count}. {reason}");
            return Err(Error::input(message.trim()));
        }
        Ok((rows, notice))
    }
}

/// The categories that occur in `rows`, in their own order. Of more than `max`, the commonest.
fn commonest_codes(column: &Column, rows: &[usize], max: usize) -> Vec<usize> {
    let counts = column.counts(rows);
    let occurring: Vec<usize> = (0..counts.len()).filter(|&code| counts[code] > 0).collect();
    let mut codes = sorted_by(&occurring, |&code| -(counts[code] as f64));
    codes.truncate(max);
    sorted_by(&codes, |&code| code as f64)
}

impl Selection {
    /// `roles` has at least one input.
    pub fn new(frame: &DataFrame, roles: Roles) -> Result<Self> {
        let (rows, rows_notice) = frame.usable_rows(&roles)?;
        let input = |&index: &usize| {
            let column = &frame.columns[index];
            let codes = if column.is_numeric { vec![] } else { commonest_codes(column, &rows, max_categories(column)) };
            Input { index, codes }
        };
        let inputs = roles.inputs.iter().map(input).collect();
        let target = &frame.columns[roles.target];
        let classes = if roles.has_classes { commonest_codes(target, &rows, usize::MAX) } else { vec![] };

        let selection = Self { roles, rows, rows_notice, inputs, classes };
        selection.check_size()?;
        selection.check_target(target)?;
        selection.check_groups(frame).map_err(|error| error.at("groups"))?;
        Ok(selection)
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn feature_count(&self) -> usize {
        self.inputs.iter().map(|input| input.codes.len().max(1)).sum()
    }

    pub fn class_count(&self) -> usize {
        self.classes.len()
    }

    fn check_size(&self) -> Result<()> {
        let features = self.feature_count();
        let message = if features > MAX_FEATURES {
            format!("There are at most {MAX_FEATURES} features, but these columns make {}.", with_commas(features))
        } else if features * self.rows.len() > MAX_VALUES {
            let rows = with_commas(self.rows.len());
            format!("Rows × features is at most {}, but here it is {rows} × {features}.", with_commas(MAX_VALUES))
        } else {
            return Ok(());
        };
        Err(Error::input(message).at("inputs"))
    }

    fn check_target(&self, target: &Column) -> Result<()> {
        let name = &target.name;
        let is_constant = if self.roles.has_classes {
            self.classes.len() == 1
        } else {
            self.rows.iter().all(|&row| target.numbers[row] == target.numbers[self.rows[0]])
        };
        if is_constant {
            return Err(Error::input(format!("“{name}” is the same in every row, so there is nothing to learn.")));
        }
        if self.roles.has_classes && !(1..=MAX_CLASSES).contains(&self.classes.len()) {
            let message = format!("“{name}” has more than {MAX_CLASSES} different values, too many for classes.");
            return Err(Error::input(message));
        }
        Ok(())
    }

    fn check_groups(&self, frame: &DataFrame) -> Result<()> {
        if self.roles.groups.is_empty() {
            return Ok(());
        }
        let columns: Vec<&Column> = self.roles.groups.iter().map(|&index| &frame.columns[index]).collect();
        let key = |&row: &usize| columns.iter().map(|column| column.codes.get(row)).collect::<Option<Vec<_>>>();
        let keys: Option<BTreeSet<_>> = self.rows.iter().map(key).collect();

        let names = columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join("” and “");
        Err(Error::input(match keys.map(|keys| keys.len()) {
            Some(1) => format!("All rows have the same “{names}”, so there is only one group."),
            Some(2..=MAX_GROUPS) => return Ok(()),
            _ => format!("The values of “{names}” make more than {MAX_GROUPS} groups."),
        }))
    }
}
