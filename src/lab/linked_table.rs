//! A table whose cells each open an experiment. The page shows it in place of the figure that offers the report's files.

use serde::Serialize;
use serde_json::Value;
use talweg_core::spec::{Object, Swatch};

#[derive(Serialize)]
pub struct LinkedTable {
    /// Sentences that stand above it.
    pub headlines: Vec<String>,
    /// Of the rows' names.
    pub heading: &'static str,
    pub columns: Vec<Column>,
    pub rows: Vec<LinkedRow>,
}

#[derive(Serialize)]
pub struct Column {
    pub name: String,
    pub swatch: Swatch,
}

#[derive(Serialize)]
pub struct LinkedRow {
    pub name: String,
    /// What its cells' experiments share.
    pub spec: Object,
    /// Those that are still being computed are missing from the end.
    pub cells: Vec<LinkedCell>,
}

#[derive(Serialize)]
pub struct LinkedCell {
    pub value: String,
    /// Lines of small print.
    pub details: Vec<String>,
    /// `win`, `tie`, `loss` or `undecided`.
    pub mark: Option<&'static str>,
    pub is_best: bool,
    /// With the row's `spec`, these make the experiment that it opens.
    pub keys: Value,
}
