//! What the cells of an input's column say about it.

use super::MAX_NAMES;
use std::collections::BTreeSet;
use talweg_core::input::{Table, numbers};
use talweg_core::scalar::{extent, sorted_by};
use talweg_lab::claims::median;

/// Fewer equal values do not show that an input is held.
const MIN_CONSTANT_VALUES: usize = 3;
/// Nor do fewer show that its values are whole or on a log scale.
const MIN_TELLING_VALUES: usize = 5;
/// The range of an input that is taken to be on a log scale spans at least this factor.
const MIN_LOG_RATIO: f64 = 100.0;
/// Beyond this size, every number is whole.
const MAX_WHOLE: f64 = 1e15;

pub(crate) struct Seen {
    pub numbers: Vec<f64>,
    /// The different cells that are not empty, in the order in which they come. It stops at one too many.
    pub texts: Vec<String>,
    /// Whether at least half of what is written is numbers.
    pub is_numeric: bool,
}

impl Seen {
    /// Of the column `name`, in those of the tables that have it, and in the rows that are listed beside each.
    pub fn of(name: &str, tables: &[(&Table, &[usize])]) -> Self {
        let mut numbers = Vec::new();
        let mut texts = Vec::new();
        let mut known = BTreeSet::new();
        let mut filled = 0;
        for (table, rows) in tables {
            let Ok(column) = table.column(name) else { continue };
            for cell in rows.iter().map(|&row| &table.rows[row][column]).filter(|cell| !cell.is_empty()) {
                filled += 1;
                numbers.extend(numbers::value(cell).filter(|value| value.abs() <= 1e99));
                if texts.len() <= MAX_NAMES && known.insert(cell) {
                    texts.push(cell.clone());
                }
            }
        }
        Self { is_numeric: 2 * numbers.len() >= filled, numbers, texts }
    }

    /// The only number, if there is no other.
    pub fn only_number(&self) -> Option<f64> {
        let [low, high] = extent(self.numbers.iter().copied());
        (low == high).then_some(low)
    }

    pub fn is_constant(&self) -> bool {
        if self.is_numeric {
            self.numbers.len() >= MIN_CONSTANT_VALUES && self.only_number().is_some()
        } else {
            self.texts.len() == 1
        }
    }

    /// In rising order.
    pub fn distinct_numbers(&self) -> Vec<f64> {
        let mut numbers = sorted_by(&self.numbers, |&number| number);
        numbers.dedup();
        numbers
    }

    /// The range of the numbers, or a guess where they do not span an interval.
    pub fn range(&self) -> [f64; 2] {
        let [low, high] = extent(self.numbers.iter().copied());
        if high - low > (1e-9 * high.abs()).max(1e-99) {
            [low, high]
        } else if low.is_finite() && low.abs() > 1e-90 {
            [low - low.abs() / 2.0, low + low.abs() / 2.0]
        } else {
            [0.0, 1.0]
        }
    }

    fn is_telling(&self) -> bool {
        self.is_numeric && self.numbers.len() >= MIN_TELLING_VALUES && self.only_number().is_none()
    }

    pub fn is_whole(&self) -> bool {
        self.is_telling() && self.numbers.iter().all(|number| number.fract() == 0.0 && number.abs() < MAX_WHOLE)
    }

    /// Whether the numbers are spread over orders of magnitude, so that most lie in the lowest tenth of their range.
    pub fn spans_decades(&self) -> bool {
        let [low, high] = self.range();
        self.is_telling() && low > 0.0 && high >= MIN_LOG_RATIO * low && median(&self.distinct_numbers()) <= high / 10.0
    }
}
