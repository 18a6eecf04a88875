//! The key `data`, which holds the table, and its examples.

use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::input::Table;
use talweg_core::spec::{Kind, Param, Reader, Sheet, expected};
use talweg_lab::dataset::text_of;
use talweg_lab::paper::{Preset, read_preset};

const PRESET: &str = "table";

/// Made-up results, for trying the tool.
const MADE_UP: &str = "\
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

const SUZUKI: &str = include_str!("../../../data/suzuki.csv");

/// The examples, with this many outcomes.
pub(crate) fn presets(outcomes: usize) -> [Preset; 2] {
    let made_up = json!({
        "data": MADE_UP,
        "inputs": ["temperature", "minutes", "catalyst"],
        "outcomes": &["yield", "impurity"][..outcomes],
        "goal": &["max", "min"][..outcomes],
        "bounds": [[50, 120], [10, 120], [0.1, 5]],
        "log": ["catalyst"],
        "whole": ["minutes"],
    });
    let suzuki = json!({
        "data": SUZUKI,
        "inputs": ["catalyst", "seconds", "temperature", "loading"],
        "outcomes": &["yield", "turnover"][..outcomes],
        "goal": "max",
        "bounds": [null, [60, 600], [30, 110], [0.48, 2.52]],
    });
    [(PRESET, "Your own experiments", made_up), ("suzuki", "Real Suzuki couplings", suzuki)]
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

/// The caption of the `data` that has been read, if that is an example.
pub(super) fn example_caption(reader: &Reader) -> Option<&'static str> {
    match reader.resolved().get("data")?.as_str()? {
        MADE_UP => Some("These results are made up. Drop or paste your own table here, or type over them."),
        SUZUKI => Some(
            "A Suzuki coupling in a flow reactor, with the time in seconds, the temperature in °C and the catalyst's \
             loading in mol%. Data: Reizman, Wang, Buchwald and Jensen, React. Chem. Eng. 1, 658 (2016), by way of \
             the Summit package (MIT licence).",
        ),
        _ => None,
    }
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
            let example = presets.iter().find(|(.., defaults)| defaults["data"] == *data).map(|(id, ..)| *id);
            read_preset(reader, presets, example.unwrap_or(PRESET))?;
            // An example's settings are for its own columns.
            if reader.preset["data"] != *data {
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
