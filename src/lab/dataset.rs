//! The `data` of the labs that learn from examples: a sample's name, or the reader's own table.

use serde_json::Value;
use std::cell::RefCell;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::input::{Dataset, Table, samples};
use talweg_core::spec::{Choice, Kind, Param, Reader, chosen, expected};

/// The keys that say what the examples are.
pub const DATA_KEYS: &[&str] = &["data", "target", "inputs", "task", "groups"];

#[derive(Clone, Copy)]
pub struct Sample {
    pub id: &'static str,
    pub title: &'static str,
    pub load: fn() -> Dataset,
    /// Whether its features are of a good size as they are.
    pub is_scaled: bool,
    pub credit: &'static str,
}

pub const BREAST_CANCER: Sample = Sample {
    id: "breast-cancer",
    title: "Breast cancer (30 features)",
    load: samples::breast_cancer,
    is_scaled: false,
    credit: " Data: Wolberg, Mangasarian, Street and Street, UCI Machine Learning Repository, CC BY 4.0.",
};

pub enum Source {
    Sample(Sample),
    Own(Box<Dataset>, Arc<Table>),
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

/// `data` as text, which it may also be given as rows of cells.
pub fn text_of(value: &Value) -> Option<String> {
    let cell = |cell: &Value| {
        cell.as_str().map_or_else(|| if cell.is_null() { String::new() } else { cell.to_string() }, String::from)
    };
    let rows = || {
        value.as_array()?.iter().map(|row| Some(row.as_array()?.iter().map(cell).collect())).collect::<Option<Vec<_>>>()
    };
    value.as_str().map(String::from).or_else(|| Some(Table::write(&rows()?)))
}

thread_local! {
    /// Each move of a slider reads the spec again, and a large table takes a while.
    static LAST_TABLE: RefCell<Option<(String, Arc<Table>)>> = const { RefCell::new(None) };
}

fn parsed(text: &str, target: Option<&str>) -> Result<Arc<Table>> {
    if let Some((_, table)) = LAST_TABLE.with_borrow(|last| last.clone().filter(|(known, _)| known == text)) {
        return Ok(table);
    }
    let table = Arc::new(Table::parse(text, &Vec::from_iter(target.map(String::from)))?);
    LAST_TABLE.set(Some((text.into(), Arc::clone(&table))));
    Ok(table)
}

fn read_columns(reader: &mut Reader, table: &Table, need: Need) -> Result<Dataset> {
    if table.rows.is_empty() {
        return Err(reader.error("data", "The table has a header, but no rows."));
    }
    let name = |&column: &usize| table.names[column].as_str();
    let options = |except: Option<usize>| -> Vec<Choice> {
        let columns = (0..table.names.len()).filter(|&column| Some(column) != except);
        columns.map(|column| Choice::new(name(&column), name(&column))).collect()
    };
    let is_guess = reader.peek("target").is_none();
    let guesses_inputs = reader.peek("inputs").is_none();
    let param = Param::new("target", "Predict", "With a table of your own, the column to predict.").main();
    let target = table.column(&reader.choice(param, options(None), name(&Dataset::usual_target(table)))?)?;
    let usual =
        if guesses_inputs || reader.is_leftover("inputs") { Dataset::usual_inputs(table, target) } else { vec![] };
    let param =
        Param::new("inputs", "From", "The columns to predict it from. Text becomes one feature for each value.");
    let given = reader.choices(param, options(Some(target)), &usual.iter().map(name).collect::<Vec<_>>())?;
    // In the table's order, and each once.
    let inputs: Vec<usize> =
        (0..table.names.len()).filter(|column| given.iter().any(|own| own == name(column))).collect();
    if inputs.is_empty() {
        return Err(reader.error("inputs", "At least one column of numbers or categories must be an input."));
    }
    let has_classes = need != Need::Anything || {
        let tasks = Choice::list(&[("classes", "Classes"), ("quantity", "A quantity")]);
        let usual = if Dataset::looks_like_classes(table, target) { "classes" } else { "quantity" };
        reader.choice(
            Param::new("task", "As", "Whether the target holds classes or a quantity.").main(),
            tasks,
            usual,
        )? == "classes"
    };
    let mut groups = vec![];
    if need == Need::Groups {
        let usual = Vec::from_iter(Dataset::usual_group(table, target).iter().map(name));
        let param = Param::new("groups", "Groups by", "Each combination of these columns' values is a group.").main();
        let given = reader.choices(param, options(Some(target)), &usual)?;
        groups.extend((0..table.names.len()).filter(|column| given.iter().any(|own| own == name(column))));
        if groups.is_empty() {
            return Err(
                reader.error("groups", "Fairness needs a column with a few values that divides the rows into groups.")
            );
        }
    }
    let (data, warnings) =
        Dataset::from_table(table, [&inputs, &groups], target, has_classes).map_err(|error| error.at("data"))?;
    if matches!(need, Need::TwoClasses | Need::Groups) && data.classes.len() > 2 {
        let column = name(&target);
        let count = data.classes.len();
        return Err(
            reader.error("target", format!("Logistic regression needs two classes, but “{column}” has {count}."))
        );
    }
    reader.resets("target", &DATA_KEYS[2..]);

    let unused =
        (0..table.names.len()).filter(|column| guesses_inputs && *column != target && !inputs.contains(column));
    let unused: Vec<&str> = unused.map(|column| name(&column)).collect();
    reader.warnings.extend(table.warnings.iter().cloned().chain(warnings));
    reader
        .warnings
        .extend(is_guess.then(|| format!("“{}” is taken for the column to predict. Check that.", name(&target))));
    reader.warnings.extend((!unused.is_empty()).then(|| {
        format!(
            "These columns count the rows, hold free text or are mostly empty, so they are not used: {}.",
            unused.join(", ")
        )
    }));
    Ok(data)
}

impl Source {
    /// The default is the first of `samples`.
    pub fn read(reader: &mut Reader, samples: &[Sample], need: Need) -> Result<Self> {
        let options: Vec<Choice> = samples.iter().map(|sample| Choice::new(sample.id, sample.title)).collect();
        let target = reader.peek("target").and_then(Value::as_str);
        let param = Param::new("data", "Data", "A sample's name, or a table as CSV text with a header.").main();
        let (name, table) = reader.value(param, Kind::Json, samples[0].id.into(), &|value| {
            let text = text_of(value).ok_or_else(|| expected("a name, CSV text or a list of rows", value))?;
            if text.contains(['\n', '\r']) {
                return Ok(((String::new(), Some(parsed(&text, target)?)), text.into()));
            }
            chosen(&options, value).map(|name| ((name.clone(), None), name.into()))
        })?;
        let accept = ".csv,.tsv,.txt";
        let noun = "a table of examples";
        reader.offer_as("data", Kind::File { options, chosen: name.clone(), accept, noun, sheet: None });
        let source = match (table, samples.iter().find(|sample| sample.id == name)) {
            (Some(table), _) => Self::Own(Box::new(read_columns(reader, &table, need)?), table),
            (None, sample) => Self::Sample(*sample.unwrap_or(&samples[0])),
        };
        reader.resets("data", &DATA_KEYS[1..]);
        Ok(source)
    }

    /// A source with two classes.
    pub fn read_binary(reader: &mut Reader) -> Result<Self> {
        Self::read(reader, &[BREAST_CANCER], Need::TwoClasses)
    }

    /// The examples as they come.
    pub fn unscaled(&self) -> Dataset {
        match self {
            Self::Sample(sample) => (sample.load)(),
            Self::Own(data, _) => Dataset::clone(data),
        }
    }

    /// The numbers of rows, features and classes.
    pub fn size(&self) -> [usize; 3] {
        let size = |data: &Dataset| [data.rows.len(), data.features.len(), data.classes.len()];
        if let Self::Own(data, _) = self { size(data) } else { size(&self.unscaled()) }
    }

    pub fn is_own(&self) -> bool {
        matches!(self, Self::Own(..))
    }

    pub fn is_scaled(&self) -> bool {
        matches!(self, Self::Sample(Sample { is_scaled: true, .. }))
    }

    /// The examples, standardised on the rows that count.
    pub fn load(&self, counts: impl Fn(usize) -> bool) -> Dataset {
        if self.is_scaled() { self.unscaled() } else { self.unscaled().standardised(counts, false) }
    }

    /// A sentence for a caption, with a space before it.
    pub fn credit(&self) -> &'static str {
        if let Self::Sample(sample) = self { sample.credit } else { "" }
    }
}
