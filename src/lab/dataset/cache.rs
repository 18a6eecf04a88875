//! Keeps the table that was last read. Each move of a slider reads the spec again, and a large table takes a while.

use std::cell::RefCell;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::input::{DataFrame, Table};

/// A table with what it was parsed from.
pub struct ParsedTable {
    pub text: String,
    /// The column by which the header was found, if the header that the table itself suggests lacks it.
    header_hint: Option<String>,
    pub frame: DataFrame,
}

thread_local! {
    static LAST_TABLE: RefCell<Option<Arc<ParsedTable>>> = const { RefCell::new(None) };
}

fn has_column(table: &Table, name: Option<&str>) -> bool {
    name.is_none_or(|name| table.column(name).is_ok())
}

impl ParsedTable {
    fn new(text: String, target: Option<&str>) -> Result<Self> {
        let mut table = Table::parse(&text, &[]);
        let header_hint = target.filter(|_| !table.as_ref().is_ok_and(|table| has_column(table, target)));
        if let Some(name) = header_hint {
            table = Table::parse(&text, &[name.into()]);
        }
        Ok(Self { text, header_hint: header_hint.map(String::from), frame: DataFrame::new(table?) })
    }

    /// Whether [`new`](Self::new) would give this table.
    fn is_reading_of(&self, text: &str, target: Option<&str>) -> bool {
        let has_same_header = match &self.header_hint {
            Some(hint) => target == Some(hint),
            None => has_column(&self.frame.table, target),
        };
        has_same_header && self.text == text
    }

    /// `target` is the column that the spec names, which helps to find the header.
    pub fn cached(text: &str, target: Option<&str>) -> Result<Arc<Self>> {
        // Another table is freed before its successor is made.
        let last = LAST_TABLE.take().filter(|last| last.is_reading_of(text, target));
        let parsed = match last {
            Some(last) => last,
            None => Arc::new(Self::new(text.into(), target)?),
        };
        LAST_TABLE.set(Some(Arc::clone(&parsed)));
        Ok(parsed)
    }
}
