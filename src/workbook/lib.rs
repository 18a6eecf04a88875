//! Turns the sheets of an Excel workbook (`.xlsx`) into CSV text, which the labs read as any other table.
//!
//! It depends on no other crate of Talweg, so that its wasm module is built once and holds nothing else.

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

/// Of all sheets together. A compressed file can hold far more than a table may.
const MAX_CELLS: usize = 6_000_000;
const MAX_TEXT_BYTES: usize = 64 << 20;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "This is no workbook that can be read ({0}). Save the sheet as .xlsx or CSV, or paste its cells. \
             A KMZ or a zipped shapefile is not read: save the shape as KML or GeoJSON."
    )]
    Unreadable(#[from] XlsxError),
    #[error("The workbook has no visible sheet with anything in it.")]
    Empty,
    #[error("A workbook has at most 6 million cells and 64 MB of text. Save the one sheet as CSV.")]
    TooLarge,
}

pub struct Sheet {
    pub name: String,
    /// Those that are not empty, the header included.
    pub rows: usize,
    pub columns: usize,
    pub csv: String,
}

/// The filled cells of a sheet, each with its column, by row.
type Cells = BTreeMap<u32, Vec<(u32, String)>>;

/// What is left of the limits.
struct Allowance {
    cells: usize,
    bytes: usize,
}

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP_SIGNATURE)
}

/// As in ISO 8601, and a duration as hours, minutes and seconds.
fn time_text(time: &ExcelDateTime) -> String {
    if time.is_duration() || time.as_f64() < 1.0 {
        let sign = if time.as_f64() < 0.0 { "-" } else { "" };
        let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
        return format!("{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

/// A number keeps all its digits, whatever its format shows.
fn cell_text(value: &DataRef) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if *number == 0.0 || (1e-5..1e16).contains(&number.abs()) => number.to_string(),
        DataRef::Float(number) => format!("{number:e}"),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(value) => value.to_string().to_uppercase(),
        DataRef::DateTime(time) => time_text(time),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

/// Cell by cell, because one stray cell far from the table would make a dense range enormous.
fn read_cells(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str, allowance: &mut Allowance) -> Result<Cells, Error> {
    let mut cells = Cells::new();
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = reader.next_cell()? {
        let text = cell_text(cell.get_value());
        if text.trim().is_empty() {
            continue;
        }
        allowance.cells = allowance.cells.checked_sub(1).ok_or(Error::TooLarge)?;
        allowance.bytes = allowance.bytes.checked_sub(text.len()).ok_or(Error::TooLarge)?;
        let (row, column) = cell.get_position();
        cells.entry(row).or_default().push((column, text));
    }
    Ok(cells)
}

/// Empty columns are left out. Empty rows stay, so that messages give the spreadsheet's own row numbers.
fn sheet_of(name: String, cells: &Cells) -> Result<Sheet, Error> {
    let columns: BTreeSet<u32> = cells.values().flatten().map(|(column, _)| *column).collect();
    let columns = Vec::from_iter(columns);
    let row_count = cells.last_key_value().map_or(0, |(last, _)| last.saturating_add(1));
    if cells.len().saturating_mul(columns.len()).max(row_count as usize) > MAX_CELLS {
        return Err(Error::TooLarge);
    }

    // The first line spares the table's reader from guessing the delimiter.
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(b"sep=,\n".to_vec());
    for row in 0..row_count {
        let mut record = Vec::new();
        for (column, text) in cells.get(&row).into_iter().flatten() {
            record.resize(columns.len(), "");
            record[columns.partition_point(|other| other < column)] = text.as_str();
        }
        // Writing to memory does not fail.
        writer.write_record(record).ok();
    }
    let csv = String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned();
    Ok(Sheet { name, rows: cells.len(), columns: columns.len(), csv })
}

/// The visible sheets that are not empty, in their order. There is at least one.
pub fn sheets(bytes: &[u8]) -> Result<Vec<Sheet>, Error> {
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    let mut allowance = Allowance { cells: MAX_CELLS, bytes: MAX_TEXT_BYTES };
    let mut sheets = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let cells = read_cells(&mut workbook, &sheet.name, &mut allowance)?;
        if !cells.is_empty() {
            sheets.push(sheet_of(sheet.name, &cells)?);
        }
    }
    if sheets.is_empty() { Err(Error::Empty) } else { Ok(sheets) }
}
