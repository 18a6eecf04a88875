//! The files that the command reads and writes.

use crate::{Error, Result};
use same_file::Handle;
use std::io::Read;
use std::path::{Path, PathBuf};
use talweg_core::encoding;
use talweg_core::files::Files;
use talweg_core::input::same_name;
use talweg_language::checkpoint::{CONFIG, OTHER_FILES, SAMPLE, SHARD_INDEX, TOKENIZER, WEIGHTS};
use talweg_workbook::Sheet;

/// Of a spec or its data. Their readers have lower limits of their own.
pub const MAX_FILE_BYTES: u64 = talweg_core::spec::MAX_SPEC_BYTES as u64;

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
fn choose_sheet(sheets: Vec<Sheet>, name: Option<&str>, warn: &dyn Fn(String)) -> Result<Sheet> {
    let count = sheets.len();
    let names = Vec::from_iter(sheets.iter().map(|sheet| format!("“{}”", sheet.name.escape_debug()))).join(", ");
    let candidates = sheets.into_iter().filter(|sheet| name.is_none_or(|name| same_name(&sheet.name, name)));
    let Some(sheet) = candidates.rev().max_by_key(|sheet| sheet.rows * sheet.columns) else {
        return Err(Error::input(format!("The workbook has no such sheet. Its sheets are {names}.")));
    };
    if name.is_none() && count > 1 {
        warn(format!("Of the sheets {names}, the largest is read: “{}”.", sheet.name.escape_debug()));
    }
    Ok(sheet)
}

/// A text file or a workbook's `sheet`, as text for a spec. `warn` is told if the sheet had to be guessed.
pub fn read_table(source: &Path, sheet: Option<&str>, warn: &dyn Fn(String)) -> Result<String> {
    let bytes = read_bytes(source, MAX_FILE_BYTES)?;
    if talweg_workbook::is_workbook(&bytes) {
        let sheets =
            talweg_workbook::sheets(&bytes).map_err(|error| Error::input(format!("{}: {error}", source.display())))?;
        return Ok(with_line_break(choose_sheet(sheets, sheet, warn)?.csv));
    }
    if sheet.is_some() {
        return Err(Error::input(format!("{} is no workbook, so it has no sheets.", source.display())));
    }
    text_of(source, &bytes).map(with_line_break)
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

/// Refuses `folders` for a pruned model if one of them holds the `checkpoint` that it is made from.
pub fn check_checkpoint_is_spared(checkpoint: &str, folders: &[PathBuf]) -> Result<()> {
    if folders.iter().any(|folder| same_file::is_same_file(checkpoint, folder).unwrap_or(false)) {
        let message = "The pruned model would replace the checkpoint that it is made from. Choose another --out.";
        return Err(Error::input(message));
    }
    Ok(())
}

fn unwritable(folder: &Path, error: std::io::Error) -> Error {
    Error::input(format!("Cannot write to {}: {error}.", folder.display()))
}

pub fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))
}

pub fn write_files<N: AsRef<Path>>(folder: &Path, files: &[(N, Vec<u8>)]) -> Result<()> {
    make_folder(folder)?;
    for (name, bytes) in files {
        std::fs::write(folder.join(name), bytes).map_err(|error| unwritable(folder, error))?;
    }
    Ok(())
}

/// Replaces an earlier checkpoint whole. Its shards and optional files would not belong with the new one.
pub fn write_checkpoint<N: AsRef<Path>>(folder: &Path, files: &[(N, Vec<u8>)]) -> Result<()> {
    if holds_checkpoint(folder) {
        let names = Files::list(&folder.to_path_buf()).into_iter().map(|(name, _)| name);
        let is_shard =
            |name: &str| name.starts_with("model-") && name.contains("-of-") && name.ends_with(".safetensors");
        let is_stale =
            |name: &str| is_shard(name) || [SAMPLE, SHARD_INDEX].contains(&name) || OTHER_FILES.contains(&name);
        for stale in names.filter(|name| is_stale(name)) {
            std::fs::remove_file(folder.join(stale)).map_err(|error| unwritable(folder, error))?;
        }
    }
    write_files(folder, files)
}
