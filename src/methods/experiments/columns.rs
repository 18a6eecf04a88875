//! Which columns are inputs and which are outcomes, and the panel in which that is chosen.

use crate::bayes::method::{Grain, Input, MOST_INPUTS, Space};
use crate::mobo_osd::method::MOST_OBJECTIVES;
use crate::planner::options::{checked_space, goal_value, read_signs};
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::input::Table;
use talweg_core::scalar::extent;
use talweg_core::spec::{Kind, PanelRow, Param, Reader, Shortcut, Widget, expected};

/// The keys that belong to one table's columns, or to a formula that the table replaces.
const TABLE_KEYS: &[&str] = &["inputs", "outcomes", "bounds", "log", "whole", "goal", "reference", "initial"];

#[derive(Clone)]
pub struct Columns {
    pub inputs: Vec<usize>,
    pub outcomes: Vec<usize>,
    /// For each outcome, 1 to lower it and −1 to raise it.
    pub signs: Vec<f64>,
    pub space: Space,
}

fn names(table: &Table, columns: &[usize]) -> Vec<String> {
    columns.iter().map(|&column| table.names[column].clone()).collect()
}

fn indices(table: &Table, value: &Value) -> Result<Vec<usize>> {
    let given =
        value.as_array().map_or_else(|| Some(vec![value.as_str()?]), |items| items.iter().map(Value::as_str).collect());
    let given = given.ok_or_else(|| expected("a list of column names", value))?;
    let columns = given.into_iter().map(|name| table.column(name)).collect::<Result<Vec<usize>>>()?;
    match (0..columns.len()).find(|&index| columns[..index].contains(&columns[index])) {
        Some(twice) => Err(Error::input(format!("“{}” is named twice.", table.names[columns[twice]]))),
        None => Ok(columns),
    }
}

fn read_names(reader: &mut Reader, table: &Table, (name, help): (&str, &str), default: &[usize]) -> Result<Vec<usize>> {
    reader.value(Param::new(name, name, help).hidden(), Kind::Json, json!(names(table, default)), &|value| {
        indices(table, value).map(|columns| (columns.clone(), json!(names(table, &columns))))
    })
}

/// The values seen, or a guess where they do not span an interval.
fn usual_bounds(table: &Table, column: usize) -> [f64; 2] {
    match extent(table.numbers(column).filter(|value| value.abs() <= 1e99)) {
        [low, high] if high - low > (1e-9 * high.abs()).max(1e-99) => [low, high],
        [only, _] if only.is_finite() && only.abs() > 1e-90 => [only - only.abs() / 2.0, only + only.abs() / 2.0],
        _ => [0.0, 1.0],
    }
}

impl Columns {
    pub fn read(reader: &mut Reader, table: &Table, usual_outcomes: usize) -> Result<Self> {
        let fits = |key| reader.peek(key).is_some_and(|names| indices(table, names).is_ok());
        if reader.is_leftover("inputs") && !(fits("inputs") && fits("outcomes")) {
            reader.forget_leftovers(&[TABLE_KEYS, &["method"]].concat());
        }
        let is_guess = |key| reader.peek(key).is_none() && reader.preset[key].is_null();
        let guesses_roles = is_guess("inputs") || is_guess("outcomes");
        let guesses_bounds = is_guess("bounds");
        let guesses_goal = is_guess("goal");
        let given = reader.peek("inputs").and_then(|names| indices(table, names).ok()).unwrap_or_default();
        let usable = (0..table.names.len()).filter(|&column| table.is_numeric(column) && !table.is_counter(column));
        // An empty column at the end is either a result to come or a place for notes.
        let is_blank = |column: usize| table.numbers(column).next().is_none();
        let is_remark = |column: usize| {
            ["note", "comment", "remark"].iter().any(|word| table.names[column].to_lowercase().starts_with(word))
        };
        let mut free: Vec<usize> =
            usable.filter(|&column| !(given.contains(&column) || (is_blank(column) && is_remark(column)))).collect();
        let spare = free.len().saturating_sub(usize::from(given.is_empty()));
        let last = free[free.len() - usual_outcomes.min(spare)..].to_vec();
        let outcomes = read_names(reader, table, ("outcomes", "The columns to raise or lower."), &last)?;
        free.retain(|&column| !outcomes.contains(&column) && (table.rows.is_empty() || !is_blank(column)));
        let inputs = read_names(reader, table, ("inputs", "The columns that an experiment sets."), &free)?;
        for (key, count, most) in [("outcomes", outcomes.len(), MOST_OBJECTIVES), ("inputs", inputs.len(), MOST_INPUTS)]
        {
            if count == 0 {
                let columns = table.names.join(", ");
                return Err(reader.error(key, format!("At least one column of numbers must be an input, and one an outcome. The columns are {columns}.")));
            } else if count > most && !(key == "inputs" && guesses_roles) {
                return Err(reader.error(key, format!("There are at most {most} {key}, not {count}.")));
            }
        }
        let inputs = inputs[..inputs.len().min(MOST_INPUTS)].to_vec();
        reader.restate("inputs", json!(names(table, &inputs)));
        if let Some(&both) = inputs.iter().find(|column| outcomes.contains(column)) {
            return Err(
                reader.error("inputs", format!("“{}” cannot be both an input and an outcome.", table.names[both]))
            );
        }
        let signs = read_signs(reader, outcomes.len())?;
        let space = Self::read_space(reader, table, &inputs)?;
        let columns = Self { inputs, outcomes, signs, space };

        let list = |columns: &[usize]| names(table, columns).join(", ");
        let goal = if guesses_goal { " to lower" } else { "" };
        reader.warnings.extend(guesses_roles.then(|| {
            format!(
                "The columns' roles are a guess: {} as inputs, and {}{goal}. Check them.",
                list(&columns.inputs),
                list(&columns.outcomes)
            )
        }));
        reader.warnings.extend(guesses_bounds.then(|| {
            format!(
                "Set the inputs' bounds. Until then each keeps to {}.",
                if table.rows.is_empty() { "the range from 0 to 1" } else { "its range in the table" }
            )
        }));
        let rows = (0..table.names.len()).map(|column| columns.panel_row(table, column));
        reader.panel(Param::new("columns", "Columns", "").main(), rows.collect());
        Ok(columns)
    }

    fn read_space(reader: &mut Reader, table: &Table, inputs: &[usize]) -> Result<Space> {
        if let Some(bounds) =
            reader.peek("bounds").and_then(Value::as_array).filter(|bounds| bounds.len() != inputs.len())
        {
            if !reader.is_leftover("bounds") {
                let given = bounds.len();
                let list = names(table, inputs).join(", ");
                return Err(
                    reader.error("bounds", format!("There are {given} pairs of bounds, but the inputs are {list}."))
                );
            }
            reader.forget_leftovers(&["bounds"]);
        }
        let usual: Vec<[f64; 2]> = inputs.iter().map(|&column| usual_bounds(table, column)).collect();
        let bounds = reader
            .bounds(Param::new("bounds", "Bounds", "The interval that each input may be set in.").hidden(), &usual)?;
        let log = read_names(reader, table, ("log", "The inputs that act through their order of magnitude."), &[])?;
        let whole = read_names(reader, table, ("whole", "The inputs that take only whole numbers."), &[])?;
        let input = |(column, bounds): (&usize, [f64; 2])| {
            let grain = if whole.contains(column) { Grain::Whole } else { Grain::Tidy };
            Input { name: table.names[*column].clone(), bounds, log: log.contains(column), grain }
        };
        checked_space(inputs.iter().zip(bounds).map(input).collect())
    }

    pub fn input_at(&self, column: usize) -> Option<&Input> {
        self.inputs.iter().position(|&input| input == column).map(|index| &self.space.0[index])
    }

    /// The patch that gives `column` a role: an input, an outcome with a sign, or with neither none. The others stay.
    fn patch(&self, table: &Table, column: usize, input: Option<Input>, sign: Option<f64>) -> Value {
        let others = self.inputs.iter().zip(&self.space.0).filter(|(other, _)| **other != column || input.is_some());
        let mut inputs: Vec<Input> =
            others.map(|(&other, own)| input.clone().filter(|_| other == column).unwrap_or(own.clone())).collect();
        inputs.extend(input.filter(|_| !self.inputs.contains(&column)));
        let others = self.outcomes.iter().zip(&self.signs).filter(|(other, _)| **other != column || sign.is_some());
        let mut outcomes: Vec<(usize, f64)> =
            others.map(|(&other, &own)| (other, sign.filter(|_| other == column).unwrap_or(own))).collect();
        outcomes.extend(sign.filter(|_| !self.outcomes.contains(&column)).map(|sign| (column, sign)));
        let (outcomes, signs): (Vec<usize>, Vec<f64>) = outcomes.into_iter().unzip();
        let named = |wanted: fn(&Input) -> bool| {
            inputs.iter().filter(|input| wanted(input)).map(|input| &input.name).collect::<Vec<_>>()
        };
        let mut patch = json!({
            "inputs": named(|_| true),
            "bounds": inputs.iter().map(|input| input.bounds).collect::<Vec<_>>(),
            "log": named(|input| input.log),
            "whole": named(|input| input.grain == Grain::Whole),
            "outcomes": names(table, &outcomes),
            "goal": goal_value(&signs),
        });
        if signs != self.signs && self.signs.len().min(signs.len()) > 1 {
            patch["reference"] = json!([]);
        }
        patch
    }

    fn panel_row(&self, table: &Table, column: usize) -> PanelRow {
        let label = table.names[column].clone();
        let own = self.input_at(column);
        if !table.is_numeric(column) && own.is_none() && !self.outcomes.contains(&column) {
            return PanelRow { label: format!("{label} is text, so it is not used"), widgets: vec![] };
        }
        let fresh = Input { name: label.clone(), bounds: usual_bounds(table, column), log: false, grain: Grain::Tidy };
        let roles = [
            ("Input", Some(own.unwrap_or(&fresh).clone()), None),
            ("Raise", None, Some(-1.0)),
            ("Lower", None, Some(1.0)),
            ("Ignore", None, None),
        ];
        let sign = self.outcomes.iter().position(|&outcome| outcome == column).map(|index| self.signs[index]);
        let chosen = roles
            .iter()
            .position(|(_, input, role_sign)| input.is_some() == own.is_some() && *role_sign == sign)
            .unwrap_or(0);
        let options =
            roles.map(|(label, input, sign)| Shortcut::new(label, self.patch(table, column, input, sign))).to_vec();
        let mut widgets = vec![Widget::Menu { options, chosen }];
        if let Some((input, index)) = own.zip(self.inputs.iter().position(|&input| input == column)) {
            let is_whole = input.grain == Grain::Whole;
            let toggle = |label, on, flipped| Widget::Toggle {
                flip: Shortcut::new(label, self.patch(table, column, Some(flipped), None)),
                on,
            };
            widgets.extend([
                Widget::Interval { path: format!("bounds.{index}"), value: input.bounds },
                toggle("log", input.log, Input { log: !input.log, ..input.clone() }),
                toggle(
                    "whole",
                    is_whole,
                    Input { grain: if is_whole { Grain::Tidy } else { Grain::Whole }, ..input.clone() },
                ),
            ]);
        }
        PanelRow { label, widgets }
    }
}
