//! Splits a table's text into cells, and detects its delimiter.

use super::numbers::is_number;
use super::table::MAX_COLUMNS;

/// In order of preference: a tab or semicolon in every row is seldom part of a cell. The space comes last.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
/// The delimiter and the header are detected from this many rows.
pub(super) const SAMPLE_ROWS: usize = 200;
/// Those rows are looked for in this much of the text.
const SAMPLE_BYTES: usize = 1 << 20;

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
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let scores = DELIMITERS.map(|delimiter| score_delimiter(sample, delimiter));

    // Spaces split titles and names too, so they count only where nothing else gives numbers.
    let [without_space @ .., space] = &scores;
    // A header alone has no numbers but those in its names, as in `Tween 80,water`.
    let is_lone_header = space.split_rows == 1 && without_space.iter().any(|score| score.split_rows > 0);
    let needs_space = space.has_numbers && !is_lone_header && !without_space.iter().any(|score| score.has_numbers);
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
