//! Recognizes the columns that describe a table's rows rather than its experiments: counters, times, statuses and notes.

use super::status::{Status, is_awaited};
use crate::planner::keys::MAX_NAMES;
use std::collections::BTreeSet;
use talweg_core::input::{Table, same_name, words};

/// The column that an exported table gets for several objectives.
pub(super) const FRONT_COLUMN: &str = "on front";

const NOTE_WORDS: &str = "author chemist comment description initials note operator remark user";
const TIME_WORDS: &str = "created date datetime timestamp";
const MONTHS: &str = "jan feb mar apr may jun jul aug sep oct nov dec";
const COUNTER_WORDS: &str = "# entry exp experiment fit id idx index no nr num number run trial";
/// These also name inputs, so their values must count up.
const ROUND_WORDS: &str = "batch generation iteration round";
const LABEL_WORDS: &str =
    "arm batch entry exp experiment file formulation id label no notebook nr number run sample trial unnamed well";
/// With fewer rows, a category may well have another name in each.
const MIN_LABELLED_ROWS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bookkeeping {
    Counter,
    Time,
    Status,
    Notes,
    Label,
}

/// Whether `word`, or its singular, is in a list whose entries are separated by spaces.
pub(super) fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word || word.strip_suffix('s') == Some(entry))
}

/// Whether a cell has three whole numbers that one of the `separators` sets apart, and that are `accepted`.
fn has_triple(cell: &str, separators: &[char], accepted: fn([u32; 3]) -> bool) -> bool {
    separators.iter().any(|&separator| {
        cell.split(|letter: char| letter != separator && !letter.is_ascii_digit()).any(|run| {
            let numbers: Option<Vec<u32>> = run.split(separator).map(|part| part.parse().ok()).collect();
            numbers.and_then(|numbers| numbers.try_into().ok()).is_some_and(accepted)
        })
    })
}

/// Whether a cell has a date or the time of a clock. A ratio such as `1:2:1` or `80/10/10` is neither.
fn is_time(cell: &str) -> bool {
    fn is_year(number: u32) -> bool {
        (1900..2200).contains(&number)
    }
    let has_date = has_triple(cell, &['-', '/', '.'], |[a, b, c]| b <= 31 && (is_year(a) || is_year(c)));
    let has_clock = cell.len() >= 7 && has_triple(cell, &[':'], |[a, b, c]| b < 60 && c < 60 && a + b + c != 100);
    let words = words(cell);
    let has_month = words.iter().any(|word| word.get(..3).is_some_and(|start| is_listed(MONTHS, start)));
    has_date || has_clock || (has_month && words.iter().any(|word| word.parse().is_ok_and(is_year)))
}

fn filled_cells(table: &Table, column: usize) -> Vec<&str> {
    table.rows.iter().map(|cells| cells[column].as_str()).filter(|cell| !cell.is_empty()).collect()
}

/// Whether a column holds numbers, or could once its results are in.
pub(super) fn holds_numbers(table: &Table, column: usize) -> bool {
    let cells = filled_cells(table, column);
    let is_gap = |cell: &&&str| is_awaited(cell) || Status::of(cell) == Some(Status::Failed);
    2 * table.numbers(column).count() >= cells.len() - cells.iter().filter(is_gap).count()
}

fn is_counter(table: &Table, column: usize, words: &[String]) -> bool {
    let values: Vec<f64> = table.numbers(column).collect();
    let is_named = |list: &str| {
        !words.is_empty() && words.iter().all(|word| is_listed(list, word) || is_listed(COUNTER_WORDS, word))
    };
    let counts_up = values.windows(2).all(|pair| [0.0, 1.0].contains(&(pair[1] - pair[0])));
    let are_distinct = BTreeSet::from_iter(values.iter().map(|value| value.to_bits())).len() == values.len();
    let has_rounds = values.first().is_some_and(|&first| first <= 1.0) && counts_up;

    let is_whole = values.iter().all(|value| value.fract() == 0.0);
    let is_unnamed_key = column == 0 && table.names.len() > 2 && table.is_identifier(column);
    table.is_counter(column)
        || is_unnamed_key
        || (is_whole && ((is_named("") && are_distinct) || (is_named(ROUND_WORDS) && has_rounds)))
}

impl Bookkeeping {
    /// What a column is for, unless it may be an input or an outcome.
    pub fn of(table: &Table, column: usize) -> Option<Self> {
        let name = &table.names[column];
        let words = words(name);
        let has_word = |list: &str| words.iter().any(|word| is_listed(list, word));
        let cells = filled_cells(table, column);
        let has_numbers = table.is_numeric(column) && !cells.is_empty();
        let most_are = |test: &dyn Fn(&str) -> bool| 2 * cells.iter().filter(|cell| test(cell)).count() > cells.len();

        let has_statuses = most_are(&|cell| Status::of(cell).is_some());
        let has_finished_runs = cells.iter().any(|cell| Status::of(cell) == Some(Status::Done));
        if has_word("status")
            || (has_statuses && (has_word("state") || has_finished_runs))
            || same_name(name, FRONT_COLUMN)
        {
            return Some(Self::Status);
        }
        if has_word(TIME_WORDS) || (!has_numbers && most_are(&is_time)) {
            return Some(Self::Time);
        }
        // Ax says in `generation_method` or `generation_node` how each trial was chosen.
        if !has_numbers && (has_word(NOTE_WORDS) || (words.len() == 2 && words[0] == "generation")) {
            return Some(Self::Notes);
        }
        if holds_numbers(table, column) {
            return is_counter(table, column, &words).then_some(Self::Counter);
        }

        let distinct = BTreeSet::from_iter(&cells).len();
        let is_named = has_word(LABEL_WORDS) || words == ["name"] || name == "column 1";
        let is_label =
            distinct == cells.len() && (is_named || (distinct >= MIN_LABELLED_ROWS && table.names.len() > 2));
        (is_label || distinct > MAX_NAMES).then_some(Self::Label)
    }

    /// Completes “it is …”.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Counter => "a counter",
            Self::Time => "a date or time",
            Self::Status => "a status",
            Self::Notes => "notes",
            Self::Label => "a label of the rows",
        }
    }
}
