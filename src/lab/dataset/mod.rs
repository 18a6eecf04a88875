//! The `data` of the labs that learn from examples: a sample's name, or the reader's own table.

mod cache;
mod own;

pub use cache::ParsedTable;
pub use own::OwnData;

use own::Guesses;
use serde::{Serialize, Serializer};
use serde_json::Value;
use std::borrow::Cow;
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::input::{Dataset, Table, samples};
use talweg_core::spec::{Choice, Kind, Param, Reader, chosen, expected};

/// Rows are numbered as in a spreadsheet, in which the header is 1.
pub const FIRST_ROW_NUMBER: usize = 2;

/// A data set that is built in.
#[derive(Clone, Copy)]
pub struct Sample {
    pub id: &'static str,
    pub title: &'static str,
    pub load: fn() -> Dataset,
    /// Whether its features need no standardisation.
    pub is_scaled: bool,
    pub credit: &'static str,
}

/// As its id, which within a lab determines the rest.
impl Serialize for Sample {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id)
    }
}

pub const BREAST_CANCER: Sample = Sample {
    id: "breast-cancer",
    title: "Breast cancer (30 features)",
    load: samples::breast_cancer,
    is_scaled: false,
    credit: " Data: Wolberg, Mangasarian, Street and Street, UCI Machine Learning Repository, CC BY 4.0.",
};

/// Where the examples come from. A table serializes as its text, so one stage should load it for the others.
#[derive(Clone, Serialize)]
pub enum Source {
    Sample(Sample),
    Own(Arc<OwnData>),
}

/// What a lab needs of a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Anything,
    Classes,
    TwoClasses,
    /// Two classes, and columns that divide the rows into groups.
    Groups,
}

pub struct DataSize {
    pub rows: usize,
    pub features: usize,
    pub classes: usize,
}

/// The value of the `data` key.
enum DataValue {
    Sample(String),
    Table(Arc<ParsedTable>),
}

fn cell_text(cell: &Value) -> String {
    match cell {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// A table as text. It may be given as text or as rows of cells.
pub fn text_of(value: &Value) -> Option<String> {
    if let Some(text) = value.as_str() {
        return Some(text.into());
    }
    let mut rows: Vec<Vec<String>> = Vec::new();
    for row in value.as_array()? {
        rows.push(row.as_array()?.iter().map(cell_text).collect());
    }
    Some(Table::write(&rows))
}

impl Source {
    /// The default is the first of `samples`.
    pub fn read(reader: &mut Reader, samples: &[Sample], need: Need) -> Result<Self> {
        let options: Vec<Choice> = samples.iter().map(|sample| Choice::new(sample.id, sample.title)).collect();
        let target = reader.peek("target").and_then(Value::as_str);
        let param = Param::new("data", "Data", "A sample's name, or a table as CSV text with a header.").main();
        let value = reader.value(param, Kind::Json, samples[0].id.into(), &|value| {
            let text = value.as_str().map(Cow::Borrowed).or_else(|| text_of(value).map(Cow::Owned));
            let text = text.ok_or_else(|| expected("a name, CSV text or a list of rows", value))?;
            if text.contains(['\n', '\r']) {
                return Ok((DataValue::Table(ParsedTable::cached(&text, target)?), text.into()));
            }
            let id = chosen(&options, value)?;
            Ok((DataValue::Sample(id.clone()), id.into()))
        })?;

        let chosen = if let DataValue::Sample(id) = &value { id.clone() } else { String::new() };
        let picker = Kind::File { options, chosen, accept: ".csv,.tsv,.txt", noun: "a table of examples", sheet: None };
        reader.offer_as("data", picker);

        let source = match value {
            DataValue::Table(parsed) => Self::Own(Arc::new(OwnData::read(reader, parsed, need)?)),
            DataValue::Sample(id) => {
                // A program may have put a sample into a table's resolved spec, without knowing of this key.
                if reader.peek("guessed").is_some() {
                    Guesses::read(reader)?;
                }
                let sample = samples.iter().find(|sample| sample.id == id);
                Self::Sample(*sample.ok_or_else(|| Error::Internal(format!("The sample “{id}” is missing.")))?)
            }
        };
        reader.resets("data", &["target", "inputs", "task", "groups", "guessed"]);
        Ok(source)
    }

    /// A source with two classes.
    pub fn read_binary(reader: &mut Reader) -> Result<Self> {
        Self::read(reader, &[BREAST_CANCER], Need::TwoClasses)
    }

    /// The examples without standardisation, and with NaN for their gaps.
    pub fn unscaled(&self) -> Dataset {
        match self {
            Self::Sample(sample) => (sample.load)(),
            Self::Own(own) => own.selection.dataset(own.frame()),
        }
    }

    pub fn size(&self) -> DataSize {
        match self {
            Self::Sample(sample) => {
                let data = (sample.load)();
                DataSize { rows: data.rows.len(), features: data.features.len(), classes: data.classes.len() }
            }
            Self::Own(own) => DataSize {
                rows: own.selection.row_count(),
                features: own.selection.feature_count(),
                classes: own.selection.class_count(),
            },
        }
    }

    /// The number that a spreadsheet shows for a row of `data`, which came from this source.
    pub fn row_number(&self, data: &Dataset, row: usize) -> usize {
        let origin = if data.origins.is_empty() { row } else { data.origins[row] };
        match self.table() {
            Some(table) => table.row_numbers[origin],
            None => origin + FIRST_ROW_NUMBER,
        }
    }

    pub fn target_name(&self) -> &str {
        match self {
            Self::Sample(_) => "class",
            Self::Own(own) => own.target_name(),
        }
    }

    /// The reader's own table, if that is the source.
    pub fn table(&self) -> Option<&Table> {
        match self {
            Self::Sample(_) => None,
            Self::Own(own) => Some(&own.frame().table),
        }
    }

    pub fn is_own(&self) -> bool {
        matches!(self, Self::Own(_))
    }

    pub fn is_scaled(&self) -> bool {
        matches!(self, Self::Sample(Sample { is_scaled: true, .. }))
    }

    /// The examples, standardised on the training rows.
    pub fn load(&self, is_training_row: impl Fn(usize) -> bool) -> Dataset {
        let data = self.unscaled();
        if self.is_scaled() { data } else { data.standardised(is_training_row, false) }
    }

    /// A sentence for a caption, with a space before it.
    pub fn credit(&self) -> &'static str {
        if let Self::Sample(sample) = self { sample.credit } else { "" }
    }
}
