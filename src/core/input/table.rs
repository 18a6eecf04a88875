//! A table of text cells with named columns.

use super::dialect::{Record, count_filled, count_numbers, find_delimiter, find_header, split};
use super::numbers::{self, Mark};
use crate::error::{Error, Result, nearest};
use serde::Serialize;

pub(super) const MAX_COLUMNS: usize = 200;
const MAX_ROWS: usize = 20_000;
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

/// The decimal mark to try first for a cell. `evident` is that of its column, or else of the table.
fn preferred_mark(cell: &str, evident: Option<Mark>, delimiter: u8) -> Mark {
    // Between commas a point is a decimal point, even if someone has typed 1,5 beside it.
    if delimiter == b',' && cell.contains('.') {
        return Mark::Point;
    }
    match evident {
        Some(mark) => mark,
        None if delimiter != b',' && cell.contains(',') => Mark::Comma,
        None => Mark::Point,
    }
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

        let mut records = split(&format!("{text}\n{SENTINEL}"), delimiter, MAX_ROWS + 2);
        let last = records.pop();
        if records.len() > MAX_ROWS {
            return Err(Error::input(format!("A table has at most {MAX_ROWS} rows.")));
        }
        if let Some(last) = last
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
        let mut table = Self::default();

        let header_index = find_header(&records, expected);
        let first_wide = || records.iter().position(|record| count_filled(&record.cells) > 1);
        let start = header_index.or_else(first_wide).unwrap_or(0);
        let start_width = count_filled(&records[start].cells);
        for Record { number, cells } in records.drain(..start) {
            if count_numbers(&cells) > 0 || count_filled(&cells) >= start_width {
                table.warnings.push(format!("Row {number} stands above the table, so it is taken for a title."));
            }
        }

        let header = if header_index.is_some() { records.remove(0).cells } else { vec![] };
        let width = table_width(&header, &records, delimiter)?;
        table.names = distinct_names(&header, width);
        for Record { number, mut cells } in records {
            cells.resize(width, String::new());
            table.row_numbers.push(number);
            table.rows.push(cells);
        }

        let table_mark = numbers::evident_mark(table.rows.iter().flatten());
        for column in 0..width {
            table.normalize_numbers(column, table_mark, delimiter);
            table.warn_of_mixed_percentages(column);
        }
        Ok(table)
    }

    /// Writes a column's numbers plainly. An ambiguous cell such as `1,234` follows the decimal mark of its column,
    /// then that of the table, then the delimiter. The first such guess gets a warning.
    fn normalize_numbers(&mut self, column: usize, table_mark: Option<Mark>, delimiter: u8) {
        let name = &self.names[column];
        let column_mark = numbers::evident_mark(self.rows.iter().map(|cells| &cells[column]));
        let mut has_warned = false;

        for (cells, row) in self.rows.iter_mut().zip(&self.row_numbers) {
            let cell = &mut cells[column];
            let readings = [Mark::Point, Mark::Comma].map(|mark| numbers::plain(cell, mark));
            let mark = preferred_mark(cell, column_mark.or(table_mark), delimiter);
            let preferred = readings[mark as usize].as_ref();
            let Some(plain) = preferred.or(readings.iter().flatten().next()) else { continue };

            let is_ambiguous = readings.iter().flatten().any(|other| other != plain);
            let is_expected = plain.contains('.') && (table_mark.is_some() || delimiter == b',');
            if is_ambiguous && column_mark.is_none() && !is_expected && !has_warned {
                self.warnings.push(format!("Row {row}, column “{name}”: “{cell}” is read as {plain}."));
                has_warned = true;
            }
            cell.clone_from(plain);
        }
    }

    fn warn_of_mixed_percentages(&mut self, column: usize) {
        let cells = || self.rows.iter().map(|cells| &cells[column]).filter(|cell| numbers::value(cell).is_some());
        if cells().any(|cell| cell.ends_with('%')) && cells().any(|cell| !cell.ends_with('%')) {
            let name = &self.names[column];
            self.warnings.push(format!("Column “{name}” has numbers with and without %. 45% is read as 45."));
        }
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

    /// Whether a column only numbers the rows.
    pub fn is_counter(&self, column: usize) -> bool {
        const NAMES: [&str; 12] =
            ["id", "#", "no", "no.", "nr", "index", "run", "trial", "row", "sample", "experiment", "column 1"];
        let values: Vec<f64> = self.numbers(column).collect();
        // An unnamed first column is an index only if the others have names.
        NAMES.contains(&self.names[column].to_lowercase().as_str())
            && self.names.get(1).is_none_or(|name| name != "column 2")
            && values.windows(2).all(|pair| pair[1] > pair[0] && pair[1].fract() == 0.0)
    }

    /// Says where a cell is, and why it is no number.
    pub fn why_not_a_number(&self, row: usize, column: usize) -> String {
        let cell: String = self.rows[row][column].chars().take(40).collect();
        let fault = if cell.is_empty() { " is empty".into() } else { format!(": “{cell}” is not a number") };
        format!("{}{fault}", self.place(row, column))
    }

    pub fn place(&self, row: usize, column: usize) -> String {
        format!("Row {}, column “{}”", self.row_numbers[row], self.names[column])
    }
}
