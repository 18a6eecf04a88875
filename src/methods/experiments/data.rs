//! The key `data`, which holds the table, and its example.

use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::input::Table;
use talweg_core::spec::{Kind, Param, Reader, Sheet, expected};
use talweg_lab::dataset::text_of;
use talweg_lab::paper::{Preset, read_preset};

const PRESET: &str = "table";

/// Made-up results, for trying the tool.
const EXAMPLE: &str = "\
temperature,minutes,catalyst,yield,impurity
55,20,0.2,21.4,1.2
60,75,2,52.8,3.1
70,40,0.5,48.3,2.2
75,100,0.15,44.9,4.0
85,30,4,63.5,6.4
90,65,1,77.2,5.6
100,15,0.3,41.7,4.3
105,90,3,49.6,12.9
115,50,0.8,45.1,11.2
";

/// The example, with this many outcomes.
pub(crate) fn preset(outcomes: usize) -> Preset {
    let defaults = json!({
        "data": EXAMPLE,
        "inputs": ["temperature", "minutes", "catalyst"],
        "outcomes": &["yield", "impurity"][..outcomes],
        "goal": &["max", "min"][..outcomes],
        "bounds": [[50, 120], [10, 120], [0.1, 5]],
        "log": ["catalyst"],
        "whole": ["minutes"],
    });
    (PRESET, "Your own experiments", defaults)
}

pub(super) fn data_kind(sheet: Option<Sheet>) -> Kind {
    Kind::File {
        options: vec![],
        chosen: String::new(),
        accept: ".csv,.tsv,.txt",
        noun: "a table of experiments",
        sheet,
    }
}

/// Whether the `data` that has been read is the example.
pub(super) fn is_example(reader: &Reader) -> bool {
    reader.resolved().get("data").is_some_and(|data| data == EXAMPLE)
}

/// The column names in the spec, which help to find the table's header.
fn named_columns(reader: &Reader) -> Vec<String> {
    let lists = ["inputs", "outcomes"].into_iter().filter_map(|key| reader.peek(key)?.as_array());
    lists.flatten().filter_map(Value::as_str).map(String::from).collect()
}

fn read_data(reader: &mut Reader) -> Result<Option<Table>> {
    let names = named_columns(reader);
    let help = "A table of experiments as CSV text, with a header. With it, the lab suggests the next ones.";
    let param = Param::new("data", "Your experiments", help).main();
    reader.value(param, data_kind(None), "".into(), &|value| {
        let text = text_of(value).ok_or_else(|| expected("CSV text or a list of rows", value))?;
        let table = if text.is_empty() { None } else { Some(Table::parse(&text, &names)?) };
        Ok((table, text.into()))
    })
}

/// Reads `preset` and `data`, and returns the table if there is one. `default_preset` is for a spec without one.
pub(crate) fn read_table(reader: &mut Reader, presets: Vec<Preset>, default_preset: &str) -> Result<Option<Table>> {
    match reader.peek("data").filter(|data| *data != "") {
        Some(data) => {
            reader.forget_leftovers(&["preset"]);
            read_preset(reader, presets, PRESET)?;
            // The example's settings are for its own columns.
            if data != EXAMPLE {
                reader.preset = Value::Null;
            }
        }
        None => {
            read_preset(reader, presets, default_preset)?;
        }
    }

    let table = read_data(reader)?;
    for key in ["formula", "objectives"] {
        if table.is_some() && reader.peek(key).is_some() && !reader.is_leftover(key) {
            return Err(reader.error(key, format!("Give {key} or data, not both.")));
        }
    }
    Ok(table)
}
