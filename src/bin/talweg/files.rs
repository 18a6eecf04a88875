//! The files that the command reads and writes.

use same_file::Handle;
use std::io::Read;
use std::path::Path;
use talweg::{Error, Result};
use talweg_core::encoding;
use talweg_core::input::same_name;
use talweg_language::checkpoint::{CONFIG, OTHER_FILES, SAMPLE, TOKENIZER, WEIGHTS};
use talweg_workbook::Sheet;

/// A file of at most `max_bytes` bytes, or standard input for `-`.
pub fn read_bytes(source: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if source == "-" {
        std::io::stdin().take(max_bytes + 1).read_to_end(&mut bytes)
    } else {
        std::fs::File::open(source).and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
    };
    match read {
        Ok(length) if length as u64 <= max_bytes => Ok(bytes),
        Ok(_) => Err(Error::input(format!("{} has more than {} MB.", source.display(), max_bytes >> 20))),
        Err(error) => Err(Error::input(format!("Cannot read {}: {error}.", source.display()))),
    }
}

fn text_of(source: &Path, bytes: &[u8]) -> Result<String> {
    let text = encoding::decode(bytes).map_err(|error| Error::input(format!("{}: {error}", source.display())))?;
    if text.trim().is_empty() { Err(Error::input(format!("{} is empty.", source.display()))) } else { Ok(text) }
}

pub fn read_text(source: &Path, max_bytes: u64) -> Result<String> {
    text_of(source, &read_bytes(source, max_bytes)?)
}

/// A text for a language model, to which the kind of line ending would matter.
pub fn read_prose(source: &Path, max_bytes: u64) -> Result<String> {
    Ok(talweg_language::with_unix_line_endings(&read_text(source, max_bytes)?))
}

/// A file's text for a spec, in which one line alone would be taken for a preset's name.
pub fn with_line_break(text: String) -> String {
    if text.contains('\n') { text } else { text + "\n" }
}

/// The sheet of this `name`, or else the largest.
fn choose_sheet(sheets: Vec<Sheet>, name: Option<&str>) -> Result<Sheet> {
    let count = sheets.len();
    let names = Vec::from_iter(sheets.iter().map(|sheet| format!("“{}”", sheet.name.escape_debug()))).join(", ");
    let candidates = sheets.into_iter().filter(|sheet| name.is_none_or(|name| same_name(&sheet.name, name)));
    let Some(sheet) = candidates.rev().max_by_key(|sheet| sheet.rows * sheet.columns) else {
        return Err(Error::input(format!("The workbook has no such sheet. Its sheets are {names}.")));
    };
    if name.is_none() && count > 1 {
        let largest = sheet.name.escape_debug();
        eprintln!("warning: Of the sheets {names}, the largest is read: “{largest}”. --sheet chooses another.");
    }
    Ok(sheet)
}

/// A text file, or a workbook's `sheet` as CSV.
pub fn read_table(source: &Path, sheet: Option<&str>, max_bytes: u64) -> Result<String> {
    let bytes = read_bytes(source, max_bytes)?;
    if talweg_workbook::is_workbook(&bytes) {
        let sheets =
            talweg_workbook::sheets(&bytes).map_err(|error| Error::input(format!("{}: {error}", source.display())))?;
        return Ok(choose_sheet(sheets, sheet)?.csv);
    }
    if sheet.is_some() {
        return Err(Error::input(format!("{} is no workbook, so it has no sheets.", source.display())));
    }
    text_of(source, &bytes)
}

fn regular_file(path: &Path) -> Option<Handle> {
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

/// Refuses to put `files` into `folder` if one of them is among the `inputs`, under any name.
pub fn check_inputs_are_spared<N: AsRef<Path>>(inputs: &[&Path], folder: &Path, files: &[(N, Vec<u8>)]) -> Result<()> {
    for &input in inputs {
        // Standard input may be redirected from a file. A named pipe is not opened again, which would wait for ever.
        let read = if input == "-" { Handle::stdin().ok() } else { regular_file(input) };
        let Some(read) = read else { continue };
        let mut paths = files.iter().map(|(name, _)| folder.join(name));
        if let Some(path) = paths.find(|path| regular_file(path).is_some_and(|written| written == read)) {
            let path = path.display();
            return Err(Error::input(format!(
                "The output would replace {path}, which is an input. Choose another --out."
            )));
        }
    }
    Ok(())
}

pub fn holds_checkpoint(folder: &Path) -> bool {
    [CONFIG, TOKENIZER, WEIGHTS].iter().any(|name| folder.join(name).exists())
}

/// Also makes the folder. A checkpoint replaces an earlier one whole, whose optional files would not belong with it.
pub fn write_files<N: AsRef<Path>>(folder: &Path, files: &[(N, Vec<u8>)]) -> Result<()> {
    let unwritable = |error| Error::input(format!("Cannot write to {}: {error}.", folder.display()));
    std::fs::create_dir_all(folder).map_err(unwritable)?;
    if files.iter().any(|(name, _)| name.as_ref() == WEIGHTS) && folder.join(WEIGHTS).exists() {
        for stale in OTHER_FILES.into_iter().chain([SAMPLE]).map(|name| folder.join(name)).filter(|path| path.exists())
        {
            std::fs::remove_file(stale).map_err(unwritable)?;
        }
    }
    for (name, bytes) in files {
        std::fs::write(folder.join(name), bytes).map_err(unwritable)?;
    }
    Ok(())
}
