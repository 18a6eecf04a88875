//! The `data` of the labs that learn from examples: a sample's name, or the reader's own table.

use serde::{Serialize, Serializer};
use serde_json::Value;
use std::cell::RefCell;
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::input::{Dataset, Table, samples};
use talweg_core::spec::{Choice, Kind, Param, Reader, chosen, expected};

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

/// The reader's own table.
#[derive(Serialize)]
pub struct OwnData {
    text: String,
    columns: Columns,
    /// Follows from `text`.
    #[serde(skip)]
    table: Arc<Table>,
    /// Follows from `text` and `columns`.
    #[serde(skip)]
    dataset: Dataset,
}

/// The roles of a table's columns.
#[derive(Serialize)]
struct Columns {
    target: usize,
    inputs: Vec<usize>,
    groups: Vec<usize>,
    has_classes: bool,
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
    Table(String, Arc<Table>),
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

/// A table with what it was parsed from.
struct ParsedTable {
    text: String,
    /// The column that the spec names, which helps to find the header.
    target: Option<String>,
    table: Arc<Table>,
}

thread_local! {
    /// Each move of a slider reads the spec again, and a large table takes a while.
    static LAST_TABLE: RefCell<Option<ParsedTable>> = const { RefCell::new(None) };
}

fn parse_cached(text: &str, target: Option<&str>) -> Result<Arc<Table>> {
    let cached = LAST_TABLE.with_borrow(|last| match last {
        Some(last) if last.text == text && last.target.as_deref() == target => Some(Arc::clone(&last.table)),
        _ => None,
    });
    if let Some(table) = cached {
        return Ok(table);
    }
    let target = target.map(String::from);
    let table = Arc::new(Table::parse(text, target.as_slice())?);
    LAST_TABLE.set(Some(ParsedTable { text: text.into(), target, table: Arc::clone(&table) }));
    Ok(table)
}

fn column_names(table: &Table, columns: impl IntoIterator<Item = usize>) -> Vec<&str> {
    columns.into_iter().map(|column| table.names[column].as_str()).collect()
}

fn column_choices(table: &Table, except: Option<usize>) -> Vec<Choice> {
    let columns = (0..table.names.len()).filter(|&column| Some(column) != except);
    column_names(table, columns).into_iter().map(|name| Choice::new(name, name)).collect()
}

/// Some columns other than the target, in the table's order and each once.
fn read_column_list(
    reader: &mut Reader,
    param: Param,
    table: &Table,
    target: usize,
    default: Vec<usize>,
) -> Result<Vec<usize>> {
    let names = reader.choices(param, column_choices(table, Some(target)), &column_names(table, default))?;
    Ok((0..table.names.len()).filter(|&column| names.contains(&table.names[column])).collect())
}

impl Columns {
    fn read(reader: &mut Reader, table: &Table, need: Need) -> Result<Self> {
        let param = Param::new("target", "Predict", "With a table of your own, the column to predict.").main();
        let default = &table.names[Dataset::default_target(table)];
        let name = reader.choice(param, column_choices(table, None), default)?;
        let target = table.column(&name)?;

        let param =
            Param::new("inputs", "From", "The columns to predict it from. Text becomes one feature for each value.");
        let needs_default = reader.peek("inputs").is_none() || reader.is_leftover("inputs");
        let default = if needs_default { Dataset::default_inputs(table, target) } else { vec![] };
        let inputs = read_column_list(reader, param, table, target, default)?;
        if inputs.is_empty() {
            return Err(reader.error("inputs", "At least one column of numbers or categories must be an input."));
        }

        let mut has_classes = true;
        if need == Need::Anything {
            let param = Param::new("task", "As", "Whether the target holds classes or a quantity.").main();
            let tasks = Choice::list(&[("classes", "Classes"), ("quantity", "A quantity")]);
            let default = if Dataset::looks_like_classes(table, target) { "classes" } else { "quantity" };
            has_classes = reader.choice(param, tasks, default)? == "classes";
        }

        let mut groups = vec![];
        if need == Need::Groups {
            let param =
                Param::new("groups", "Groups by", "Each combination of these columns' values is a group.").main();
            let default = Vec::from_iter(Dataset::default_group(table, target));
            groups = read_column_list(reader, param, table, target, default)?;
            if groups.is_empty() {
                let message = "Fairness needs a column with a few values that divides the rows into groups.";
                return Err(reader.error("groups", message));
            }
        }
        Ok(Self { target, inputs, groups, has_classes })
    }
}

impl OwnData {
    fn read(reader: &mut Reader, text: String, table: Arc<Table>, need: Need) -> Result<Self> {
        if table.rows.is_empty() {
            return Err(reader.error("data", "The table has a header, but no rows."));
        }
        let guesses_target = reader.peek("target").is_none();
        let guesses_inputs = reader.peek("inputs").is_none();
        let columns = Columns::read(reader, &table, need)?;
        let Columns { target, ref inputs, ref groups, has_classes } = columns;
        let target_name = &table.names[target];

        let (dataset, warnings) =
            Dataset::from_table(&table, [inputs, groups], target, has_classes).map_err(|error| error.at("data"))?;
        let classes = dataset.classes.len();
        if matches!(need, Need::TwoClasses | Need::Groups) && classes > 2 {
            let message = format!("Logistic regression needs two classes, but “{target_name}” has {classes}.");
            return Err(reader.error("target", message));
        }
        reader.resets("target", &["inputs", "task", "groups"]);

        reader.warnings.extend(table.warnings.iter().cloned().chain(warnings));
        if guesses_target {
            reader.warnings.push(format!("“{target_name}” is taken for the column to predict. Check that."));
        }
        let unused = (0..table.names.len()).filter(|column| *column != target && !inputs.contains(column));
        let unused = column_names(&table, unused);
        if guesses_inputs && !unused.is_empty() {
            reader.warnings.push(format!(
                "These columns count the rows, hold free text or are mostly empty, so they are not used: {}.",
                unused.join(", ")
            ));
        }
        Ok(Self { text, columns, table, dataset })
    }
}

impl Source {
    /// The default is the first of `samples`.
    pub fn read(reader: &mut Reader, samples: &[Sample], need: Need) -> Result<Self> {
        let options: Vec<Choice> = samples.iter().map(|sample| Choice::new(sample.id, sample.title)).collect();
        let target = reader.peek("target").and_then(Value::as_str);
        let param = Param::new("data", "Data", "A sample's name, or a table as CSV text with a header.").main();
        let value = reader.value(param, Kind::Json, samples[0].id.into(), &|value| {
            let text = text_of(value).ok_or_else(|| expected("a name, CSV text or a list of rows", value))?;
            if text.contains(['\n', '\r']) {
                let table = parse_cached(&text, target)?;
                return Ok((DataValue::Table(text.clone(), table), text.into()));
            }
            let id = chosen(&options, value)?;
            Ok((DataValue::Sample(id.clone()), id.into()))
        })?;

        let chosen = if let DataValue::Sample(id) = &value { id.clone() } else { String::new() };
        let picker = Kind::File { options, chosen, accept: ".csv,.tsv,.txt", noun: "a table of examples", sheet: None };
        reader.offer_as("data", picker);

        let source = match value {
            DataValue::Table(text, table) => Self::Own(Arc::new(OwnData::read(reader, text, table, need)?)),
            DataValue::Sample(id) => {
                let sample = samples.iter().find(|sample| sample.id == id);
                Self::Sample(*sample.ok_or_else(|| Error::Internal(format!("The sample “{id}” is missing.")))?)
            }
        };
        reader.resets("data", &["target", "inputs", "task", "groups"]);
        Ok(source)
    }

    /// A source with two classes.
    pub fn read_binary(reader: &mut Reader) -> Result<Self> {
        Self::read(reader, &[BREAST_CANCER], Need::TwoClasses)
    }

    /// The examples without standardisation.
    pub fn unscaled(&self) -> Dataset {
        match self {
            Self::Sample(sample) => (sample.load)(),
            Self::Own(own) => own.dataset.clone(),
        }
    }

    pub fn size(&self) -> DataSize {
        let size = |data: &Dataset| DataSize {
            rows: data.rows.len(),
            features: data.features.len(),
            classes: data.classes.len(),
        };
        match self {
            Self::Sample(sample) => size(&(sample.load)()),
            Self::Own(own) => size(&own.dataset),
        }
    }

    /// The reader's own table, if that is the source.
    pub fn table(&self) -> Option<&Table> {
        match self {
            Self::Sample(_) => None,
            Self::Own(own) => Some(&own.table),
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
