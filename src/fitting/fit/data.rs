//! The table, the model, and the rows that it can be fitted to.

use super::method::objective::Rows;
use super::samples::SAMPLES;
use serde::{Serialize, Serializer};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::formula::{Formula, Model, OverColumns, column_identifiers, typeset};
use talweg_core::input::{DataFrame, Table, with_commas};
use talweg_core::spec::{Choice, Kind, Param, Reader, chosen, expected};
use talweg_core::text::format_significant;
use talweg_lab::charts::counted;
use talweg_lab::dataset::{ParsedTable, text_of};

/// Larger numbers count as gaps, because their squares must stay finite.
const MAX_MAGNITUDE: f64 = 1e100;

pub(super) struct Data {
    /// Its variables are the parameters, and its constants the inputs.
    pub model: Formula,
    pub parameters: Vec<String>,
    /// As the table's header has them, with their units.
    pub input_names: Vec<String>,
    pub response_name: String,
    pub read_as: String,
    pub rows: Rows,
    /// As a spreadsheet shows them.
    pub row_numbers: Vec<usize>,
    pub is_weighted: bool,
    pub credit: &'static str,
    fingerprint: u64,
}

/// A hash stands for it in the keys of stages, because the table may be large.
impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(self.fingerprint)
    }
}

fn read_table(reader: &mut Reader) -> Result<(Arc<ParsedTable>, &'static str)> {
    let options = Vec::from_iter(SAMPLES.iter().map(|sample| Choice::new(sample.id, sample.title)));
    let param = Param::new("data", "Data", "A sample's name, or a table as CSV text with a header.").main();
    let (table, sample) = reader.value(param, Kind::Json, SAMPLES[0].id.into(), &|value| {
        let text = text_of(value).ok_or_else(|| expected("a name, CSV text or a list of rows", value))?;
        if text.contains(['\n', '\r']) {
            return Ok(((ParsedTable::cached(&text, None)?, None), text.into()));
        }
        let id = chosen(&options, value)?;
        let sample = SAMPLES.iter().find(|sample| sample.id == id);
        Ok(((ParsedTable::cached(&sample.map_or(String::new(), |sample| (sample.text)()), None)?, sample), id.into()))
    })?;
    let chosen = sample.map_or("", |sample| sample.id).into();
    reader.offer_as(
        "data",
        Kind::File { options, chosen, accept: ".csv,.tsv,.txt", noun: "a table of measurements", sheet: None },
    );
    reader.warnings.extend(table.frame.table.warnings.iter().cloned());
    Ok((table, sample.map_or("", |sample| sample.credit)))
}

/// A line through the last column of numbers, against the first.
fn default_model(table: &Table, identifiers: &[String]) -> Result<String> {
    let is_usable = |&column: &usize| table.is_numeric(column) && table.numbers(column).next().is_some();
    let mut columns = Vec::from_iter((0..identifiers.len()).filter(is_usable));
    if columns.len() > 2 {
        columns.retain(|&column| !table.is_counter(column));
    }
    let free = |letter: &str| {
        if identifiers.iter().any(|name| name.eq_ignore_ascii_case(letter)) {
            format!("{letter}_fit")
        } else {
            letter.into()
        }
    };
    match columns[..] {
        [] => Err(Error::input("The table has no column of numbers.").at("data")),
        [only] => Ok(format!("{} = {}", identifiers[only], free("a"))),
        [first, .., last] => {
            Ok(format!("{} = {} + {}*{}", identifiers[last], free("a"), free("b"), identifiers[first]))
        }
    }
}

/// Why rows are left out: how many for this reason, and a sentence about the first.
type Omission = Option<(usize, String)>;

struct Columns<'a> {
    frame: &'a DataFrame,
    model: &'a Model,
    weights: Option<&'a OverColumns>,
}

impl Columns<'_> {
    fn numbers(&self, formula: &OverColumns, row: usize) -> Result<Vec<f64>, String> {
        let table = &self.frame.table;
        let number = |&column: &usize| match table.number(row, column) {
            Some(number) if number.abs() <= MAX_MAGNITUDE => Ok(number),
            Some(_) => Err(format!("{} is too large", table.place(row, column))),
            None => Err(table.why_not_a_number(row, column)),
        };
        formula.columns.iter().map(number).collect()
    }

    fn value(&self, formula: &OverColumns, row: usize, what: &str) -> Result<f64, String> {
        match formula.formula.value(&[], &self.numbers(formula, row)?) {
            (value, 0.0) if value.abs() <= MAX_MAGNITUDE => Ok(value),
            _ => Err(format!(
                "In row {}, {what} {} is undefined",
                self.frame.table.row_numbers[row],
                formula.formula.read_as()
            )),
        }
    }

    /// The inputs, the response and the weight.
    fn row(&self, row: usize) -> Result<(Vec<f64>, f64, f64), String> {
        let number = self.frame.table.row_numbers[row];
        if self.frame.is_summary(row) {
            return Err(format!("Row {number} sums up the others"));
        }
        let inputs = self.numbers(&self.model.prediction, row)?;
        let observed = self.value(&self.model.response, row, "the left side")?;
        match self.weights.map_or(Ok(1.0), |weights| self.value(weights, row, "the weight"))? {
            weight if weight > 0.0 => Ok((inputs, observed, weight)),
            weight => Err(format!("Row {number} has the weight {}", format_significant(weight, 3))),
        }
    }

    fn usable_rows(&self) -> (Rows, Vec<usize>, Omission) {
        let table = &self.frame.table;
        let mut rows = Rows { inputs: vec![vec![]; self.model.prediction.columns.len()], ..Rows::default() };
        let mut numbers = Vec::new();
        let mut omission = None;
        for row in 0..table.rows.len() {
            match self.row(row) {
                Ok((inputs, observed, weight)) => {
                    rows.inputs.iter_mut().zip(inputs).for_each(|(column, input)| column.push(input));
                    rows.observed.push(observed);
                    rows.root_weights.push(weight.sqrt());
                    numbers.push(table.row_numbers[row]);
                }
                Err(fault) => omission.get_or_insert((0, fault)).0 += 1,
            }
        }
        (rows, numbers, omission)
    }
}

fn read_model(reader: &mut Reader, table: &Table) -> Result<Model> {
    let identifiers = column_identifiers(&table.names);
    let help = format!("The columns are {}. Any other name is a parameter.", identifiers.join(", "));
    let is_leftover = reader.is_leftover("model") && !reader.is_leftover("data");
    let parse = |text: &str| {
        let model = Model::parse(text, &table.names)?;
        // The last table's inputs would become parameters.
        if is_leftover && model.prediction.columns.is_empty() && identifiers.len() > 1 && text.contains('*') {
            return Err(Error::input("The model has none of this table's columns."));
        }
        Ok(model)
    };
    let model =
        reader.text(Param::new("model", "Model", &help).main(), &default_model(table, &identifiers)?, &parse)?;
    let left = format!("{}<mo>=</mo>", typeset::mathml(model.response.formula.expr()));
    reader.offer_as(
        "model",
        Kind::Math { multiline: false, reading: vec![[vec![left], model.prediction.formula.mathml()].concat()] },
    );
    if model.prediction.columns.is_empty() && identifiers.len() > 1 {
        reader.warnings.push(format!("The model's right side has no column, so it is a constant. {help}"));
    }
    if has_lone_e(reader.resolved()["model"].as_str().unwrap_or_default())
        && !identifiers.iter().any(|name| name.eq_ignore_ascii_case("e"))
    {
        reader.warnings.push("“e” is read as Euler's number, 2.718. For a parameter, choose another name.".into());
    }
    Ok(model)
}

/// Whether `e` stands as a name that is not raised to a power, as a fifth parameter after a, b, c and d would.
fn has_lone_e(text: &str) -> bool {
    let is_of_name = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
    text.match_indices('e').any(|(index, _)| {
        let (before, after) = (&text[..index], &text[index + 1..]);
        let is_raised = ["^", "**"].iter().any(|sign| after.trim_start().starts_with(sign));
        !before.ends_with(is_of_name) && !after.starts_with(is_of_name) && !is_raised
    })
}

impl Data {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let (parsed, credit) = read_table(reader)?;
        let table = &parsed.frame.table;
        let model = read_model(reader, table)?;
        let param = Param::new(
            "weights",
            "Weights",
            "A formula of columns that multiplies each squared residual, such as 1/sd^2.",
        );
        let parse = |text: &str| (!text.trim().is_empty()).then(|| OverColumns::parse(text, &table.names)).transpose();
        let weights = reader.text(param, "", &parse)?;

        let (rows, row_numbers, omission) =
            Columns { frame: &parsed.frame, model: &model, weights: weights.as_ref() }.usable_rows();
        let notice = omission.map(|(count, fault)| {
            format!("{} of {} rows are left out. {fault}.", with_commas(count), with_commas(table.rows.len()))
        });
        let formula = &model.prediction.formula;
        let parameters = Vec::from_iter((0..formula.dimension()).map(|index| formula.variable(index)));
        if rows.count() < parameters.len() {
            let message = format!(
                "The model has {} ({}), so it needs at least as many rows, but there are {}. {}",
                counted(parameters.len(), "parameter"),
                parameters.join(", "),
                rows.count(),
                notice.unwrap_or_default()
            );
            return Err(reader.error("model", message.trim_end()));
        }
        reader.warnings.extend(notice);

        let mut hasher = DefaultHasher::new();
        (&parsed.text, ["model", "weights"].map(|key| reader.resolved()[key].as_str())).hash(&mut hasher);
        let left = model.response.formula.read_as();
        let is_column = model.response.formula.constants() == [left.clone()];
        Ok(Self {
            input_names: model.prediction.columns.iter().map(|&column| table.names[column].clone()).collect(),
            read_as: format!("{left} = {}", formula.read_as()),
            response_name: if is_column { table.names[model.response.columns[0]].clone() } else { left },
            model: model.prediction.formula,
            parameters,
            rows,
            row_numbers,
            is_weighted: weights.is_some(),
            credit,
            fingerprint: hasher.finish(),
        })
    }

    /// `row 5, where dose = 0`.
    pub fn describe_row(&self, row: usize) -> String {
        let input = |(name, column): (&String, &Vec<f64>)| format!("{name} = {}", format_significant(column[row], 4));
        let inputs = Vec::from_iter(self.model.constants().iter().zip(&self.rows.inputs).map(input)).join(" and ");
        format!("row {}{}{inputs}", self.row_numbers[row], if inputs.is_empty() { "" } else { ", where " })
    }
}
