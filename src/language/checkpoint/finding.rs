//! Which of the files that a user gave is which part of a checkpoint.

use super::{CONFIG, TOKENIZER, WEIGHTS};
use talweg_core::error::{Error, Result};
use talweg_core::files::Files;

/// A file's name and size.
pub type FileEntry = (String, u64);

/// Whether a browser may have renamed `name` to `candidate`, as in `config (1).json`.
fn is_renamed_copy(candidate: &str, name: &str) -> bool {
    let Some((stem, extension)) = name.split_once('.') else { return false };
    let added = candidate.strip_prefix(stem).and_then(|rest| rest.strip_suffix(extension)?.strip_suffix('.'));
    added.is_some_and(|added| added.chars().all(|character| " ()-".contains(character) || character.is_ascii_digit()))
}

/// The file called `name`, or else a renamed copy.
pub fn find(files: &dyn Files, name: &str) -> Option<FileEntry> {
    let entries = files.list();
    let exact = entries.iter().find(|(candidate, _)| candidate.eq_ignore_ascii_case(name));
    let copy = entries.iter().find(|(candidate, _)| is_renamed_copy(&candidate.to_ascii_lowercase(), name));
    exact.or(copy).cloned()
}

pub fn require(files: &dyn Files, name: &str) -> Result<FileEntry> {
    find(files, name).ok_or_else(|| missing_files_error(files))
}

/// The number of shards that a name such as `model-00001-of-00002.safetensors` states.
fn shard_count(name: &str) -> Option<usize> {
    name.split_once("-of-")?.1.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

/// The weights' file, or all its shards. It may have any name, if it is the only one.
fn find_weights(files: &dyn Files) -> Option<Vec<FileEntry>> {
    if let Some(entry) = find(files, WEIGHTS) {
        return Some(vec![entry]);
    }
    let mut entries = files.list();
    entries.retain(|(name, _)| name.ends_with(".safetensors") && !name.starts_with("sample"));
    let is_whole = entries.iter().all(|(name, _)| shard_count(name).unwrap_or(1) == entries.len());
    (is_whole && !entries.is_empty()).then_some(entries)
}

pub fn require_weights(files: &dyn Files) -> Result<Vec<FileEntry>> {
    find_weights(files).ok_or_else(|| missing_files_error(files))
}

fn advice_on_weights(files: &dyn Files) -> String {
    let entries = files.list();
    let has = |ending: &str| entries.iter().any(|(name, _)| name.ends_with(ending));
    if let Some(count) =
        entries.iter().find_map(|(name, _)| shard_count(name).filter(|_| name.ends_with(".safetensors")))
    {
        format!(" The weights are in {count} shards, which must all be there.")
    } else if [".bin", ".pt", ".onnx", ".gguf", ".h5"].into_iter().any(has) {
        " Weights must be saved as safetensors.".into()
    } else {
        String::new()
    }
}

fn missing_files_error(files: &dyn Files) -> Error {
    let mut absent = Vec::from_iter([CONFIG, TOKENIZER].into_iter().filter(|name| find(files, name).is_none()));
    let mut advice = String::new();
    if find_weights(files).is_none() {
        absent.push(WEIGHTS);
        advice = advice_on_weights(files);
    }
    Error::input(format!(
        "A checkpoint is {CONFIG}, {TOKENIZER} and {WEIGHTS} together, and this lacks {}.{advice}",
        absent.join(" and ")
    ))
}
