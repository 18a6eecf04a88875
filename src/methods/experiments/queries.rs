//! The key `predict`: conditions whose outcomes are wanted, and the panel in which the page sets them.

use crate::planner::space::SearchSpace;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::input::Table;
use talweg_core::spec::{EntryKind, Kind, PanelRow, Param, Prominence, Reader, Shortcut, Widget, expected};

pub(super) const PANEL: &str = "conditions";
const MAX_QUERIES: usize = 10_000;

fn parse_table(space: &SearchSpace, text: &str) -> Result<Vec<Vec<f64>>> {
    let names = Vec::from_iter(space.names().into_iter().map(String::from));
    let table = Table::parse(text, &names)?;
    let columns: Vec<usize> = names.iter().map(|name| table.column(name)).collect::<Result<_>>()?;
    let value = |row: usize, input: usize| match space.inputs[input].names() {
        Some(_) => space.inputs[input].value_named(&table.rows[row][columns[input]]),
        None => space.cell_value(input, &table, row, columns[input]).map_err(|fault| Error::input(fault + ".")),
    };
    (0..table.rows.len()).map(|row| (0..names.len()).map(|input| value(row, input)).collect()).collect()
}

fn parse_queries(space: &SearchSpace, value: &Value) -> Result<Vec<Vec<f64>>> {
    let queries = match value {
        Value::String(text) => parse_table(space, text)?,
        Value::Array(items) => {
            items.iter().take(MAX_QUERIES + 1).map(|item| space.point(item)).collect::<Result<_>>()?
        }
        _ => return Err(expected("a list of conditions, or CSV text", value)),
    };
    if queries.len() > MAX_QUERIES {
        return Err(Error::input(format!("At most {MAX_QUERIES} conditions can be predicted at once.")));
    }
    Ok(queries)
}

/// A widget for each input, which changes it in `x`.
fn panel_rows(space: &SearchSpace, x: &[f64]) -> Vec<PanelRow> {
    let patch = |x: &[f64]| json!({"predict": [space.settings(x)]});
    let mut rows = Vec::new();
    for (index, input) in space.inputs.iter().enumerate() {
        let option = |(level, name): (usize, &String)| {
            let mut changed = x.to_vec();
            changed[index] = level as f64;
            Shortcut::new(name, patch(&changed))
        };
        let widget = match input.names() {
            Some(names) => {
                Widget::Menu { options: names.iter().enumerate().map(option).collect(), chosen: x[index] as usize }
            }
            None => Widget::Entry {
                label: "",
                text: input.text(x[index]),
                holds: EntryKind::Number,
                patch: patch(x),
                at: vec!["predict".into(), "0".into(), index.to_string()],
            },
        };
        rows.push(PanelRow { label: input.name.clone(), widgets: vec![widget] });
    }
    rows
}

/// The conditions to predict. By default they are those of the `best` result, if there is one.
pub(super) fn read_queries(reader: &mut Reader, space: &SearchSpace, best: Option<&[f64]>) -> Result<Vec<Vec<f64>>> {
    let help = "Conditions to predict: a list with the inputs of each, or CSV text. The default is the best result's.";
    let param = Param::new("predict", "Predict", help).hidden();
    let mut queries =
        reader.value(param, Kind::Json, json!([]), &|value| Ok((parse_queries(space, value)?, value.clone())))?;
    if queries.is_empty() {
        queries.extend(best.map(<[f64]>::to_vec));
    }
    if let [x] = &queries[..] {
        reader.panel(Param::new(PANEL, "Conditions", "").with_prominence(Prominence::Figure), panel_rows(space, x));
    }
    Ok(queries)
}
