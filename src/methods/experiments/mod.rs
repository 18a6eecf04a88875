//! Real experiments: a table of results goes in, and the next batch comes out. `bayes` and `mobo-osd` share this.

mod columns;
mod outcome;

use crate::bayes::method::{Input, MOST_OBSERVATIONS};
use crate::bayes::slicer::read_plane;
use crate::planner::LARGEST_BATCH;
use crate::planner::options::Options;
use columns::Columns;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::input::Table;
use talweg_core::report::Report;
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, Sheet, expected};
use talweg_lab::charts::counted;
use talweg_lab::dataset::text_of;
use talweg_lab::paper::{self, Preset};
use talweg_lab::{Experiment, Runner};

const PRESET: &str = "table";
/// Of many faults of one kind, only so many are spelled out.
const MOST_LISTED: usize = 8;
/// A row that begins with one of these is no experiment.
const SUMMARIES: [&str; 6] = ["average", "avg", "mean", "median", "sum", "total"];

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

/// An example with this many outcomes.
pub fn preset(outcomes: usize) -> Preset {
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

fn data_kind(sheet: Option<Sheet>) -> Kind {
    Kind::File {
        options: vec![],
        chosen: String::new(),
        accept: ".csv,.tsv,.txt",
        noun: "a table of experiments",
        sheet,
    }
}

/// The preset and `data`, which is the table if there is one. The lab's `usual` preset is for a spec without.
pub fn read_table(reader: &mut Reader, presets: Vec<Preset>, usual: &str) -> Result<Option<Table>> {
    let has_data = reader.peek("data").is_some_and(|data| data != "");
    if has_data {
        reader.forget_leftovers(&["preset"]);
    }
    paper::read_preset(reader, presets, if has_data { PRESET } else { usual })?;
    // The example's settings are for its own columns.
    if has_data && reader.peek("data").is_some_and(|data| data != EXAMPLE) {
        reader.preset = Value::Null;
    }
    let named = ["inputs", "outcomes"].into_iter().flat_map(|key| reader.peek(key).and_then(Value::as_array)).flatten();
    let names: Vec<String> = named.filter_map(Value::as_str).map(String::from).collect();
    let help = "A table of experiments as CSV text, with a header. With it, the lab suggests the next ones.";
    let table =
        reader.value(Param::new("data", "Your experiments", help).main(), data_kind(None), "".into(), &|value| {
            let text = text_of(value).ok_or_else(|| expected("CSV text or a list of rows", value))?;
            Ok((
                Some(&text).filter(|text| !text.is_empty()).map(|text| Table::parse(text, &names)).transpose()?,
                text.into(),
            ))
        })?;
    match ["formula", "objectives"].into_iter().find(|key| reader.peek(key).is_some() && !reader.is_leftover(key)) {
        Some(key) if table.is_some() => Err(reader.error(key, format!("Give {key} or data, not both."))),
        _ => Ok(table),
    }
}

/// A row that can be used: its inputs, and its outcomes unless it still waits for them.
struct Run {
    x: Vec<f64>,
    y: Option<Vec<f64>>,
}

pub struct Experiments {
    table: Table,
    columns: Columns,
    runs: Vec<Run>,
    options: Options,
    batch: usize,
    plane: [usize; 2],
    /// The outcome whose model is shown.
    focus: usize,
}

/// One warning for each of a few `faults`, and one for the rest.
fn listed(faults: Vec<(usize, String)>, consequence: &str) -> Vec<String> {
    let mut rest: Vec<String> = faults.iter().skip(MOST_LISTED).map(|(row, _)| row.to_string()).collect();
    rest.dedup();
    let rest = (!rest.is_empty()).then(|| format!("The same goes for rows {}.", rest.join(", ")));
    faults.iter().take(MOST_LISTED).map(|(_, fault)| format!("{fault}, so {consequence}.")).chain(rest).collect()
}

/// Sorts the rows into results, experiments under way, and those that cannot be used.
fn sort_rows(table: &Table, columns: &Columns, warnings: &mut Vec<String>) -> (Vec<Run>, Sheet) {
    let mut runs = Vec::new();
    let mut sheet =
        Sheet { rows: table.with_header(), numbers: table.row_numbers.clone(), faulty: vec![], awaited: vec![] };
    let mut faults = Vec::new();
    let mut waits = Vec::new();
    for (row, cells) in table.rows.iter().enumerate() {
        let fault = |column: usize| match (table.number(row, column), columns.input_at(column)) {
            (None, None) if cells[column].is_empty() => None,
            (None, _) => Some(table.complaint(row, column)),
            (Some(value), input)
                if value.abs() > 1e100 || input.is_some_and(|input| !(-1e6..=1e6).contains(&input.share(value))) =>
            {
                let reason = if value <= 0.0 && input.is_some_and(|input| input.log) {
                    "is not on a log scale"
                } else {
                    "is far too large"
                };
                Some(format!("{}: {} {reason}", table.place(row, column), cells[column]))
            }
            _ => None,
        };
        let known_faults = faults.len();
        for (column, fault) in
            columns.inputs.iter().chain(&columns.outcomes).filter_map(|&column| Some((column, fault(column)?)))
        {
            sheet.faulty.push([row + 1, column]);
            faults.push((table.row_numbers[row], fault));
        }
        if faults.len() == known_faults && SUMMARIES.iter().any(|word| cells[0].eq_ignore_ascii_case(word)) {
            sheet.faulty.push([row + 1, 0]);
            faults.push((table.row_numbers[row], format!("{}: “{}” marks a summary", table.place(row, 0), cells[0])));
        }
        let empty: Vec<usize> = columns.outcomes.iter().copied().filter(|&column| cells[column].is_empty()).collect();
        sheet.awaited.extend(empty.iter().map(|&column| [row + 1, column]));
        if faults.len() == known_faults {
            let numbers = |columns: &[usize]| {
                columns.iter().map(|&column| table.number(row, column)).collect::<Option<Vec<f64>>>()
            };
            waits.extend(empty.iter().map(|&column| (table.row_numbers[row].to_string(), &table.names[column])));
            runs.push(Run { x: numbers(&columns.inputs).unwrap_or_default(), y: numbers(&columns.outcomes) });
        }
    }
    warnings.extend(listed(faults, "the row is left out of the model"));
    for name in columns.outcomes.iter().map(|&column| &table.names[column]) {
        let rows: Vec<&str> = waits.iter().filter(|(_, column)| *column == name).map(|(row, _)| row.as_str()).collect();
        let (noun, verb) =
            if rows.len() == 1 { ("row", "that experiment counts") } else { ("rows", "those experiments count") };
        warnings.extend(
            (!rows.is_empty())
                .then(|| format!("Column “{name}” is empty in {noun} {}, so {verb} as under way.", rows.join(", "))),
        );
    }
    (runs, sheet)
}

impl Experiments {
    /// The lab with the id `lab` takes the last `usual_outcomes` columns as outcomes, unless the spec names them.
    pub fn read(reader: &mut Reader, table: Table, seed: u64, (usual_outcomes, lab): (usize, &str)) -> Result<Self> {
        reader.warnings.extend(table.warnings.clone());
        let columns = Columns::read(reader, &table, usual_outcomes)?;
        let mut warnings = Vec::new();
        let (runs, sheet) = sort_rows(&table, &columns, &mut warnings);
        if runs.len() > MOST_OBSERVATIONS {
            return Err(Error::input(format!(
                "A model holds at most {MOST_OBSERVATIONS} rows, but there are {}.",
                runs.len()
            ))
            .at("data"));
        } else if runs.is_empty() && table.rows.len() > 2 {
            return Err(Error::input(format!("No row can be used. {}", warnings[0])).at("data"));
        }
        reader.warnings.extend(warnings);
        for (index, Input { name, bounds: [low, high], .. }) in columns.space.0.iter().enumerate() {
            let outside = runs.iter().filter(|run| !(*low..=*high).contains(&run.x[index])).count();
            let rows = counted(outside, "row");
            reader.warnings.extend((outside > 0).then(|| format!("In {rows}, “{name}” is outside its bounds, {low} to {high}. The model uses all rows, but suggests only within the bounds.")));
        }
        reader.offer_as("data", data_kind(Some(sheet)));
        let param = Param::new("batch", "Next batch", "How many experiments to suggest.").main();
        let batch = reader.count(param.number(4.0, Range::whole(1, LARGEST_BATCH).slider(1.0, 16.0)))?;
        let options = Options::read_rest(reader, columns.space.clone(), columns.signs.clone(), seed, lab)?;
        for name in ["evaluations", "seeds"] {
            let param = Param::new(name, name, "Allowed with a table, but not used.").hidden();
            reader.count(param.number(1.0, Range::whole(0, 1_000_000)))?;
        }
        // These go by position, so they would pass to other columns.
        reader.resets("inputs", &["bounds"]);
        reader.resets("outcomes", &["goal", "reference"]);
        let plane = read_plane(reader, &columns.space)?;
        let names: Vec<&String> = columns.outcomes.iter().map(|&column| &table.names[column]).collect();
        let param = Param::new("show", "Outcome", "The outcome whose model is shown.");
        let param = if names.len() > 1 { param.shown(Prominence::Figure) } else { param.hidden() };
        let shown = reader.choice(param, names.iter().map(|name| Choice::new(name, name)).collect(), names[0])?;
        let focus = names.iter().position(|name| **name == shown).unwrap_or(0);
        Ok(Self { table, columns, runs, options, batch, plane, focus })
    }
}

impl Experiment for Experiments {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
