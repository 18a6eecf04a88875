//! Tables: finding the delimiter, the header and the decimal mark.

use super::numbers::{self, Mark};
use crate::error::{Error, Result, nearest};
use serde::Serialize;
use std::cmp::Reverse;

const MOST_COLUMNS: usize = 200;
const MOST_ROWS: usize = 20_000;
/// In order of preference: a tab or semicolon in every row is seldom part of a cell.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
/// The delimiter and the header are judged from this many rows.
const SAMPLE: usize = 200;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Table {
    pub names: Vec<String>,
    /// Each as long as `names`, with numbers written plainly.
    pub rows: Vec<Vec<String>>,
    /// Each row's number as a spreadsheet shows it.
    pub row_numbers: Vec<usize>,
    pub warnings: Vec<String>,
}

type Numbered = (usize, Vec<String>);

/// Whether two names differ only in case and spaces.
pub fn same_name(a: &str, b: &str) -> bool {
    let letters = |name: &str| name.split_whitespace().collect::<String>().to_lowercase();
    letters(a) == letters(b)
}

fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

fn numeric(cells: &[String]) -> usize {
    cells.iter().filter(|cell| numbers::is_number(cell)).count()
}

/// The rows that are not empty, at most `most` of them.
fn split(text: &str, delimiter: u8, most: usize) -> Vec<Numbered> {
    // A quote after a space is not one to a CSV reader, but it is to whoever typed it.
    let mark = char::from(delimiter);
    let text = text.replace(&format!("{mark} \""), &format!("{mark}\""));
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let mut rows = Vec::new();
    let mut number = 0;
    for record in reader.records().flatten() {
        // The reader passes over blank lines, which a spreadsheet counts.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        number += 1 + text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
        let kept = record.iter().filter(|cell| delimiter != b' ' || !cell.is_empty());
        let cells: Vec<String> = kept.take(10 * MOST_COLUMNS).map(|cell| cell.trim().into()).collect();
        if cells.iter().any(|cell| cell.len() < 3 && !cell.is_empty() || !cell.chars().all(|c| c == '-' || c == ':')) {
            rows.push((number, cells));
        }
        if rows.len() == most {
            break;
        }
    }
    rows
}

/// The delimiter that gives the most rows the same number of cells, and puts numbers in them.
fn find_delimiter(text: &str) -> u8 {
    let merit = |delimiter: u8| {
        let rows = split(text, delimiter, SAMPLE);
        let alike = |width: usize| rows.iter().filter(|(_, cells)| cells.len() == width && width > 1).count();
        let agreeing = rows.iter().map(|(_, cells)| alike(cells.len())).max().unwrap_or(0);
        let has_numbers = rows.iter().any(|(_, cells)| cells.len() > 1 && numeric(cells) > 0);
        (has_numbers, rows.iter().filter(|(_, cells)| cells.len() > 1).count().min(2 * agreeing))
    };
    let merits = DELIMITERS.map(merit);
    // Spaces split titles and names too, so they count only where nothing else gives numbers.
    let tried = if merits[..4].iter().any(|merit| merit.0) || !merits[4].0 { 4 } else { 5 };
    let is_near_best =
        |index: &usize| merits[..tried].iter().all(|other| *other <= (merits[*index].0, merits[*index].1 * 5 / 4));
    (0..tried).filter(|&index| merits[index].1 > 0).find(is_near_best).map_or(b',', |index| DELIMITERS[index])
}

/// The index of the header, or `None` if the numbers begin without one. `expected` are names that it may hold.
fn find_header(rows: &[Numbered], expected: &[String]) -> Option<usize> {
    let follows_gap = |index: usize| index == 0 || rows[index].0 > rows[index - 1].0 + 1;
    let rows: Vec<&[String]> = rows.iter().take(SAMPLE).map(|(_, cells)| &cells[..]).collect();
    let holds_all = |cells: &&[String]| expected.iter().all(|name| cells.iter().any(|cell| same_name(cell, name)));
    if let Some(header) = rows.iter().position(holds_all).filter(|_| !expected.is_empty()) {
        return Some(header);
    }
    let usual = |count: fn(&[String]) -> usize| {
        let counts =
            crate::scalar::sorted_by(&rows.iter().map(|cells| count(cells)).collect::<Vec<_>>(), |&count| count as f64);
        counts[counts.len() * 3 / 4]
    };
    let width = usual(filled);
    let numbers = usual(numeric);
    let is_data = |cells: &&[String]| {
        2 * numeric(cells) > numbers && 2 * filled(cells) > width && numeric(&cells[..]) + 1 > numbers.min(2)
    };
    let above = &rows[..rows.iter().position(is_data).unwrap_or(rows.len())];
    // Of rows that are equally wide and wordy, one after a gap beats a title, and the first beats units or a failed run.
    let merit = |&index: &usize| {
        (
            filled(above[index]).min(width),
            Reverse(numeric(above[index])),
            index * usize::from(follows_gap(index)),
            Reverse(index),
        )
    };
    let header = (0..above.len())
        .max_by_key(merit)
        .filter(|&index| 2 * filled(above[index]) > width || above.len() == rows.len());
    // Some names are numbers, such as wavelengths.
    let has_word = |cells: &&[String]| filled(cells) > numeric(cells) && numeric(cells) < numbers;
    header.or(rows.get(above.len()).filter(|cells| has_word(cells)).map(|_| above.len()))
}

fn distinct_names(header: &[String], width: usize) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for column in 0..width {
        let given = header.get(column).filter(|name| !name.is_empty());
        let name = given
            .map_or(format!("column {}", column + 1), |name| name.split_whitespace().collect::<Vec<_>>().join(" "));
        let mut numbered = (1..).map(|copy| if copy == 1 { name.clone() } else { format!("{name} ({copy})") });
        names.extend(numbered.find(|name| !names.contains(name)));
    }
    names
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
        // An open quote swallows the rest of the file, and so this last row too.
        let mut rows = split(&format!("{text}\n\u{3}"), delimiter, MOST_ROWS + 2);
        match rows.pop() {
            _ if rows.len() > MOST_ROWS => Err(Error::input(format!("A table has at most {MOST_ROWS} rows."))),
            Some((row, cells)) if cells != ["\u{3}"] => {
                Err(Error::input(format!("A quote in row {row} is never closed.")))
            }
            _ => Self::from_rows(rows, delimiter, expected),
        }
    }

    fn from_rows(mut rows: Vec<Numbered>, delimiter: u8, expected: &[String]) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::input("The table is empty."));
        }
        let mut table = Self::default();
        let first_full = || rows.iter().position(|(_, cells)| filled(cells) > 1).unwrap_or(0);
        let (titles, header) =
            find_header(&rows, expected).map_or_else(|| (first_full(), false), |header| (header, true));
        let widest = filled(&rows[titles].1);
        for (row, _) in rows.drain(..titles).filter(|(_, cells)| numeric(cells) > 0 || filled(cells) >= widest) {
            table.warnings.push(format!("Row {row} stands above the table, so it is taken for a title."));
        }
        let header = if header { rows.remove(0).1 } else { vec![] };
        let reach = |cells: &[String]| cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        if let Some((row, cells)) = rows.iter().find(|(_, cells)| !header.is_empty() && reach(cells) > header.len()) {
            let advice = if delimiter == b',' { " A cell with a comma, such as 1,5, needs quotes." } else { "" };
            return Err(Error::input(format!(
                "Row {row} has {} cells, but the header has {}.{advice}",
                reach(cells),
                header.len()
            )));
        }
        let width = rows.iter().map(|(_, cells)| reach(cells)).fold(reach(&header), usize::max);
        if width > MOST_COLUMNS {
            return Err(Error::input(format!("A table has at most {MOST_COLUMNS} columns, but this one has {width}.")));
        }
        table.names = distinct_names(&header, width);
        (table.row_numbers, table.rows) = rows.into_iter().unzip();
        table.rows.iter_mut().for_each(|cells| cells.resize(width, String::new()));
        table.write_numbers_plainly(delimiter);
        Ok(table)
    }

    /// Only cells such as `1,234` depend on the others: on their column, then the table, then the delimiter.
    fn write_numbers_plainly(&mut self, delimiter: u8) {
        let of_table = numbers::evident_mark(self.rows.iter().flatten());
        for column in 0..self.names.len() {
            let of_column = numbers::evident_mark(self.rows.iter().map(|cells| &cells[column]));
            let mut doubt = None;
            for (cells, row) in self.rows.iter_mut().zip(&self.row_numbers) {
                let cell = &mut cells[column];
                let readings = [Mark::Point, Mark::Comma].map(|mark| numbers::plain(cell, mark));
                let mark = match of_column.or(of_table) {
                    // Between commas a point is a decimal point, even if someone has typed 1,5 beside it.
                    _ if delimiter == b',' && cell.contains('.') => Mark::Point,
                    Some(mark) => mark,
                    None if delimiter != b',' && cell.contains(',') => Mark::Comma,
                    None => Mark::Point,
                };
                let Some(plain) = readings[mark as usize].as_ref().or(readings.iter().flatten().next()) else {
                    continue;
                };
                let is_usual = plain.contains('.') && (of_table.is_some() || delimiter == b',');
                let is_guess = of_column.is_none() && !is_usual;
                if is_guess && readings.iter().flatten().any(|other| other != plain) {
                    doubt.get_or_insert(format!(
                        "Row {row}, column “{}”: “{cell}” is read as {plain}.",
                        self.names[column]
                    ));
                }
                *cell = plain.clone();
            }
            let has_sign = |is_percent| {
                (0..self.rows.len()).any(|row| {
                    self.number(row, column).is_some() && self.rows[row][column].ends_with('%') == is_percent
                })
            };
            let mixed = (has_sign(true) && has_sign(false))
                .then(|| format!("Column “{}” has numbers with and without %. 45% is read as 45.", self.names[column]));
            self.warnings.extend(doubt.into_iter().chain(mixed));
        }
    }

    /// Comma-separated text.
    pub fn write(rows: &[Vec<String>]) -> String {
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        // Writing to memory does not fail.
        rows.iter().for_each(|row| drop(writer.write_record(row)));
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    pub fn with_header(&self) -> Vec<Vec<String>> {
        [std::slice::from_ref(&self.names), &self.rows].concat()
    }

    pub fn column(&self, name: &str) -> Result<usize> {
        let found = self
            .names
            .iter()
            .position(|known| known == name)
            .or_else(|| self.names.iter().position(|known| same_name(known, name)));
        found.ok_or_else(|| {
            let near = nearest(name, self.names.iter().map(String::as_str)).unwrap_or("");
            Error::input(format!(
                "There is no column “{name}”. Did you mean “{near}”? The columns are {}.",
                self.names.join(", ")
            ))
        })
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
    pub fn complaint(&self, row: usize, column: usize) -> String {
        let cell: String = self.rows[row][column].chars().take(40).collect();
        let fault = if cell.is_empty() { " is empty".into() } else { format!(": “{cell}” is not a number") };
        format!("{}{fault}", self.place(row, column))
    }

    pub fn place(&self, row: usize, column: usize) -> String {
        format!("Row {}, column “{}”", self.row_numbers[row], self.names[column])
    }
}
