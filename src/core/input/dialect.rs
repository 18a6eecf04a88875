//! Splits a table's text into cells, and detects its delimiter and its header.

use super::numbers::is_number;
use super::same_name;
use super::table::MAX_COLUMNS;
use crate::scalar::sorted_by;
use std::cmp::Reverse;

/// In order of preference: a tab or semicolon in every row is seldom part of a cell. The space comes last.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
/// The delimiter and the header are detected from this many rows.
const SAMPLE_ROWS: usize = 200;

/// A row of the file that is not empty.
pub(super) struct Record {
    /// As a spreadsheet shows it.
    pub number: usize,
    pub cells: Vec<String>,
}

pub(super) fn count_filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

pub(super) fn count_numbers(cells: &[String]) -> usize {
    cells.iter().filter(|cell| is_number(cell)).count()
}

/// Whether a cell is empty, or is part of the rule below a Markdown table's header.
fn is_blank(cell: &str) -> bool {
    cell.is_empty() || (cell.len() >= 3 && cell.chars().all(|c| c == '-' || c == ':'))
}

/// The first `limit` rows that are not empty.
pub(super) fn split(text: &str, delimiter: u8, limit: usize) -> Vec<Record> {
    // A quote after a space is not one to a CSV reader, but it is to whoever typed it.
    let separator = char::from(delimiter);
    let text = text.replace(&format!("{separator} \""), &format!("{separator}\""));
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());

    let mut records = Vec::new();
    let mut number = 0;
    for record in reader.records().flatten() {
        // The reader skips blank lines, which a spreadsheet counts.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let blank_lines = text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
        number += 1 + blank_lines;

        let cells = record.iter().filter(|cell| delimiter != b' ' || !cell.is_empty());
        let cells: Vec<String> = cells.take(10 * MAX_COLUMNS).map(|cell| cell.trim().into()).collect();
        if !cells.iter().all(|cell| is_blank(cell)) {
            records.push(Record { number, cells });
        }
        if records.len() == limit {
            break;
        }
    }
    records
}

/// How well a delimiter splits a text. Fields compare in order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct DelimiterScore {
    has_numbers: bool,
    /// The rows that it splits, up to twice as many as agree in their number of cells.
    split_rows: usize,
}

fn score_delimiter(text: &str, delimiter: u8) -> DelimiterScore {
    let mut records = split(text, delimiter, SAMPLE_ROWS);
    records.retain(|record| record.cells.len() > 1);

    let mut agreeing = 0;
    for record in &records {
        let same_width = records.iter().filter(|other| other.cells.len() == record.cells.len()).count();
        agreeing = agreeing.max(same_width);
    }
    let has_numbers = records.iter().any(|record| count_numbers(&record.cells) > 0);
    DelimiterScore { has_numbers, split_rows: records.len().min(2 * agreeing) }
}

/// The delimiter that gives the most rows the same number of cells, and puts numbers in them.
pub(super) fn find_delimiter(text: &str) -> u8 {
    let scores = DELIMITERS.map(|delimiter| score_delimiter(text, delimiter));

    // Spaces split titles and names too, so they count only where nothing else gives numbers.
    let [without_space @ .., space] = &scores;
    let needs_space = space.has_numbers && !without_space.iter().any(|score| score.has_numbers);
    let candidates = if needs_space { &scores[..] } else { without_space };

    // The first that is nearly the best.
    for (score, delimiter) in candidates.iter().zip(DELIMITERS) {
        let with_allowance = DelimiterScore { split_rows: score.split_rows * 5 / 4, ..*score };
        if score.split_rows > 0 && candidates.iter().all(|other| *other <= with_allowance) {
            return delimiter;
        }
    }
    b','
}

fn upper_quartile(records: &[Record], count: fn(&[String]) -> usize) -> usize {
    let counts: Vec<usize> = records.iter().map(|record| count(&record.cells)).collect();
    sorted_by(&counts, |&count| count as f64)[counts.len() * 3 / 4]
}

/// The index of the header, or `None` if the numbers begin without one. `expected` are names that it may hold.
pub(super) fn find_header(records: &[Record], expected: &[String]) -> Option<usize> {
    let records = &records[..records.len().min(SAMPLE_ROWS)];
    let has_expected_names =
        |record: &Record| expected.iter().all(|name| record.cells.iter().any(|cell| same_name(cell, name)));
    if !expected.is_empty()
        && let Some(header) = records.iter().position(has_expected_names)
    {
        return Some(header);
    }

    let typical_width = upper_quartile(records, count_filled);
    let typical_numbers = upper_quartile(records, count_numbers);
    let is_wide = |record: &Record| 2 * count_filled(&record.cells) > typical_width;
    let is_data = |record: &Record| {
        let numbers = count_numbers(&record.cells);
        is_wide(record) && 2 * numbers > typical_numbers && numbers >= typical_numbers.min(2)
    };
    let first_data = records.iter().position(is_data);

    // Of rows that are equally wide and wordy, one after a gap beats a title, and the first beats units or a failed run.
    let score = |&index: &usize| {
        let Record { number, cells } = &records[index];
        let follows_gap = index > 0 && *number > records[index - 1].number + 1;
        let gap_bonus = if follows_gap { index } else { 0 };
        (count_filled(cells).min(typical_width), Reverse(count_numbers(cells)), gap_bonus, Reverse(index))
    };
    let best = (0..first_data.unwrap_or(records.len())).max_by_key(score);
    let Some(first_data) = first_data else { return best };
    if best.is_some_and(|index| is_wide(&records[index])) {
        return best;
    }

    // Some names are numbers, such as wavelengths.
    let cells = &records[first_data].cells;
    let has_word = count_filled(cells) > count_numbers(cells) && count_numbers(cells) < typical_numbers;
    has_word.then_some(first_data)
}
