//! A table of text cells with named columns.

use super::decimals::normalize_numbers;
use super::dialect::{Record, SAMPLE_ROWS, count_filled, count_numbers, find_delimiter, split};
use super::header::{find_header, has_row_names};
use super::identifiers::{Numbering, is_counter_name, numbering};
use super::numbers;
use super::wording::{listed, shortened, with_commas};
use crate::error::{Error, Result, nearest};
use serde::Serialize;

pub(super) const MAX_COLUMNS: usize = 200;
/// Below the header, and without empty ones.
const MAX_ROWS: usize = 100_000;
/// Of rows × columns. It keeps a table within a browser's memory.
const MAX_CELLS: usize = 5_000_000;
/// Appended as a last row, which an open quote swallows with the rest of the file.
const SENTINEL: &str = "\u{3}";

#[derive(Clone, Debug, Default, Serialize)]
pub struct Table {
    pub names: Vec<String>,
    /// Each as long as `names`, with numbers written plainly.
    pub rows: Vec<Vec<String>>,
    /// Each row's number as a spreadsheet shows it.
    pub row_numbers: Vec<usize>,
    pub warnings: Vec<String>,
    pub delimiter: char,
    /// Without one, the columns are named `column 1`, `column 2` and so on.
    pub has_header: bool,
    /// For each column, the mark that was taken to set thousands apart in a cell that reads two ways, such as `1,234`.
    pub thousands: Vec<Option<char>>,
}

/// Whether two names differ only in case and spaces.
pub fn same_name(a: &str, b: &str) -> bool {
    let letters = |name: &str| name.split_whitespace().collect::<String>().to_lowercase();
    letters(a) == letters(b)
}

/// The number of cells up to the last that is not empty.
fn used_width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// A name for each column. A missing one is `column 3`, and a repeated one `name (2)`.
fn distinct_names(header: &[String], width: usize) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for column in 0..width {
        let stem = match header.get(column) {
            Some(name) if !name.is_empty() => name.split_whitespace().collect::<Vec<_>>().join(" "),
            _ => format!("column {}", column + 1),
        };
        let mut name = stem.clone();
        let mut copy = 1;
        while names.contains(&name) {
            copy += 1;
            name = format!("{stem} ({copy})");
        }
        names.push(name);
    }
    names
}

/// The number of columns. A row must not be wider than the header, if there is one.
fn table_width(header: &[String], records: &[Record], delimiter: u8) -> Result<usize> {
    let mut width = used_width(header);
    for Record { number, cells } in records {
        let count = used_width(cells);
        if !header.is_empty() && count > header.len() {
            let advice = if delimiter == b',' { " A cell with a comma, such as 1,5, needs quotes." } else { "" };
            let message = format!("Row {number} has {count} cells, but the header has {}.{advice}", header.len());
            return Err(Error::input(message));
        }
        width = width.max(count);
    }
    if width > MAX_COLUMNS {
        return Err(Error::input(format!("A table has at most {MAX_COLUMNS} columns, but this one has {width}.")));
    }
    Ok(width)
}

fn too_many_rows(count: &str) -> Error {
    let limit = with_commas(MAX_ROWS);
    Error::input(format!("A table has at most {limit} rows below its header, but this one has {count}."))
}

fn check_size(rows: usize, columns: usize) -> Result<()> {
    if rows > MAX_ROWS {
        return Err(too_many_rows(&with_commas(rows)));
    }
    if rows * columns > MAX_CELLS {
        let size = format!("{} rows × {columns} columns", with_commas(rows));
        return Err(Error::input(format!(
            "A table has at most {} cells, but this one has {size}.",
            with_commas(MAX_CELLS)
        )));
    }
    Ok(())
}

/// A warning about those of the rows above a table that could have been a part of it.
fn titles_warning(titles: &[Record], table_width: usize) -> Option<String> {
    let is_doubtful = |title: &&Record| count_numbers(&title.cells) > 0 || count_filled(&title.cells) >= table_width;
    let numbers: Vec<String> = titles.iter().filter(is_doubtful).map(|title| title.number.to_string()).collect();
    let list = listed(numbers.iter().map(String::as_str));
    match numbers.len() {
        0 => None,
        1 => Some(format!("Row {list} stands above the table, so it is taken for a title.")),
        _ => Some(format!("Rows {list} stand above the table, so they are taken for titles.")),
    }
}

/// So many rows at a table's end may sum it up.
const MAX_SUMMARY_ROWS: usize = 5;

pub fn is_summary_label(cell: &str) -> bool {
    let words = ["total", "totals", "grand total", "sum", "mean", "average", "avg", "median"];
    words.iter().any(|word| same_name(cell.trim_end_matches(':'), word))
}

impl Table {
    /// `expected` are names that the header is known to hold, if any are.
    pub fn parse(text: &str, expected: &[String]) -> Result<Self> {
        let text = super::contents(text)?.replace("\r\n", "\n").replace('\r', "\n");
        // Excel writes and obeys a first line such as `sep=;`.
        let (delimiter, text) = match text.as_bytes() {
            [b's', b'e', b'p', b'=', delimiter, b'\n', ..] => (*delimiter, &text[6..]),
            _ => (find_delimiter(&text), &text[..]),
        };

        // The header and the titles above it are among the first rows, and the sentinel is the last.
        let max_records = SAMPLE_ROWS + MAX_ROWS + 1;
        let mut records = split(&format!("{text}\n{SENTINEL}"), delimiter, max_records + 1);
        if records.len() > max_records {
            return Err(too_many_rows("more"));
        }
        if let Some(last) = records.pop()
            && last.cells != [SENTINEL]
        {
            return Err(Error::input(format!("A quote in row {} is never closed.", last.number)));
        }
        Self::from_records(records, delimiter, expected)
    }

    fn from_records(mut records: Vec<Record>, delimiter: u8, expected: &[String]) -> Result<Self> {
        if records.is_empty() {
            return Err(Error::input("The table is empty."));
        }
        let header_index = find_header(&records, expected);
        let mut table = Self { delimiter: delimiter.into(), has_header: header_index.is_some(), ..Self::default() };

        let first_wide = || records.iter().take(SAMPLE_ROWS).position(|record| count_filled(&record.cells) > 1);
        let start = header_index.or_else(first_wide).unwrap_or(0);
        table.warnings.extend(titles_warning(&records[..start], count_filled(&records[start].cells)));
        records.drain(..start);

        let mut header = if table.has_header { records.remove(0).cells } else { vec![] };
        if table.has_header && has_row_names(&header, &records, delimiter) {
            header.insert(0, String::new());
            table
                .warnings
                .push("Each row has one cell more than the header, so its first is taken for its name.".into());
        }
        let width = table_width(&header, &records, delimiter)?;
        check_size(records.len(), width)?;

        table.names = distinct_names(&header, width);
        for Record { number, mut cells } in records {
            cells.resize(width, String::new());
            table.row_numbers.push(number);
            table.rows.push(cells);
        }
        normalize_numbers(&mut table);
        Ok(table)
    }

    /// Comma-separated text.
    pub fn write(rows: &[Vec<String>]) -> String {
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        // Writing to memory does not fail.
        for row in rows {
            writer.write_record(row).ok();
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    pub fn with_header(&self) -> Vec<Vec<String>> {
        [std::slice::from_ref(&self.names), &self.rows].concat()
    }

    pub fn column(&self, name: &str) -> Result<usize> {
        let exact = self.names.iter().position(|known| known == name);
        let loose = || self.names.iter().position(|known| same_name(known, name));
        if let Some(column) = exact.or_else(loose) {
            return Ok(column);
        }
        let near = nearest(name, self.names.iter().map(String::as_str)).unwrap_or("");
        let all = self.names.join(", ");
        Err(Error::input(format!("There is no column “{name}”. Did you mean “{near}”? The columns are {all}.")))
    }

    pub fn number(&self, row: usize, column: usize) -> Option<f64> {
        numbers::value(&self.rows[row][column])
    }

    pub fn numbers(&self, column: usize) -> impl Iterator<Item = f64> {
        (0..self.rows.len()).filter_map(move |row| self.number(row, column))
    }

    /// Whether at least half of what is written in the column is numbers.
    pub fn is_numeric(&self, column: usize) -> bool {
        2 * self.numbers(column).count() >= self.rows.iter().filter(|cells| !cells[column].is_empty()).count()
    }

    /// Whether a column only numbers the rows, going by both its name and its values. A plan of a few experiments may
    /// well step an input through 1, 2, 3.
    pub fn is_counter(&self, column: usize) -> bool {
        let values: Vec<f64> = self.numbers(column).collect();
        is_counter_name(&self.names[column], self.has_header)
            && values.windows(2).all(|pair| pair[1] > pair[0] && pair[1].fract() == 0.0)
    }

    /// Whether a column's values are those of a counter or a key, in whatever order its rows are.
    pub fn is_identifier(&self, column: usize) -> bool {
        let values: Vec<f64> = self.numbers(column).collect();
        matches!(numbering(&self.names[column], self.has_header, &values), Numbering::Likely | Numbering::Certain)
    }

    /// Whether it is one of the last rows, and the only one with a label such as `Total`.
    pub fn is_summary(&self, row: usize) -> bool {
        if row + MAX_SUMMARY_ROWS < self.rows.len() {
            return false;
        }
        let Some(column) = self.rows[row].iter().position(|cell| !cell.is_empty()) else { return false };
        let label = &self.rows[row][column];
        is_summary_label(label) && self.rows.iter().filter(|cells| cells[column] == *label).count() == 1
    }

    /// Says where a cell is, and why it is no number.
    pub fn why_not_a_number(&self, row: usize, column: usize) -> String {
        let cell = shortened(&self.rows[row][column]);
        let fault = if cell.is_empty() { " is empty".into() } else { format!(": “{cell}” is not a number") };
        format!("{}{fault}", self.place(row, column))
    }

    pub fn place(&self, row: usize, column: usize) -> String {
        format!("Row {}, column “{}”", self.row_numbers[row], self.names[column])
    }
}
