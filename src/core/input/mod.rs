//! Reads users' tables, in the dialects that spreadsheets and other programs save, and makes data sets of them.

mod column;
mod dataset;
mod decimals;
mod dialect;
mod frame;
mod header;
mod identifiers;
mod notices;
pub mod numbers;
pub mod paste;
pub mod samples;
mod selection;
mod table;
mod wording;

pub use dataset::{Dataset, InputColumn, Scaling};
pub use frame::DataFrame;
pub use identifiers::words;
pub use selection::{Roles, Selection};
pub use table::{Table, is_summary_label, same_name};
pub use wording::{listed, with_commas};

use crate::error::{Error, Result};

pub const MAX_FILE_BYTES: usize = 32 << 20;

/// A file's text without the fence of a Markdown block, or a refusal if it is too long.
pub fn contents(text: &str) -> Result<&str> {
    if text.len() > MAX_FILE_BYTES {
        let limit = format!("{} MB ({} bytes)", MAX_FILE_BYTES >> 20, with_commas(MAX_FILE_BYTES));
        return Err(Error::input(format!("A file has at most {limit}, but this one has {}.", with_commas(text.len()))));
    }
    let text = text.trim_start_matches('\u{feff}');
    let fenced = text.trim().strip_prefix("```").and_then(|text| text.strip_suffix("```"));
    // The rest of the fence's line names the language.
    if let Some(fenced) = fenced
        && let Some(line_end) = fenced.find('\n')
    {
        return Ok(&fenced[line_end..]);
    }
    Ok(text)
}
