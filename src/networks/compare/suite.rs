//! The list of problems: the default suite, and the forms in which a spec may give its own.

use super::problem::Problem;
use crate::training::presets::presets as training_presets;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::optim::TypicalRates;
use talweg_core::spec::{Kind, Param, Reader};
use talweg_lab::dataset::text_of;
use talweg_lab::landscape::presets::{PLAIN, Preset};
use talweg_lab::{paper, roster};

const MAX_PROBLEMS: usize = 64;
/// The default suite's starts differ by up to this, so that no rate wins by the luck of one.
const SCATTER: f64 = 0.3;

/// The keys of a saved race or training spec that are no part of its problem.
const OTHER_KEYS: [&str; 18] = [
    "lab",
    "version",
    "seed",
    "backend",
    "runs",
    "tune",
    "seeds",
    "focus",
    "pause",
    "plane",
    "through",
    "measure",
    "against",
    "log_x",
    "log_y",
    "twin",
    "resolution",
    "reach",
];

const SIX_VARIABLES: Preset = Preset {
    bounds: &[[-2.0, 2.0]; 6],
    start: &[-1.0, 0.5, -0.5, 0.0, -1.5, 0.2],
    steps: 300,
    rates: TypicalRates { gradient: 1e-4, length: 0.1 },
    minima: &[&[1.0; 6]],
    ..PLAIN
};

const AROUND_ONE: Preset = Preset { bounds: &[[-3.4, 5.4], [-2.3, 4.3]], steps: 300, minima: &[&[1.0, 1.0]], ..PLAIN };

/// Their minima are away from the origin, so that a rule gains nothing by shrinking the point.
pub(super) const OWN_PRESETS: &[Preset] = &[
    Preset {
        id: "scaled",
        title: "Six badly scaled variables",
        formula: "(x1 - 1)^2 + 6(x2 - 1)^2 + 40(x3 - 1)^2 + 250(x4 - 1)^2 + 1600(x5 - 1)^2 + 10000(x6 - 1)^2",
        ..SIX_VARIABLES
    },
    Preset {
        id: "coupled",
        title: "Six stiffly coupled variables",
        formula: "(x1 - 1)^2 + 4(x2 - x1)^2 + 16(x3 - x2)^2 + 64(x4 - x3)^2 + 250(x5 - x4)^2 + 1000(x6 - x5)^2",
        ..SIX_VARIABLES
    },
    Preset {
        id: "noisy-bend",
        title: "A bent valley with noise",
        formula: "(1 - x)^2 + 5(y - x^2)^2",
        bounds: &[[-2.4, 2.4], [-0.8, 2.8]],
        start: &[-1.6, 0.4],
        steps: 300,
        noise: 2.0,
        minima: &[&[1.0, 1.0]],
        ..PLAIN
    },
    Preset {
        id: "noisy-bowl",
        title: "A bowl with noise",
        formula: "((x - 1)^2 + 4(y - 1)^2)/2",
        start: &[-2.0, 2.5],
        rates: TypicalRates { gradient: 0.1, length: 0.1 },
        noise: 1.0,
        ..AROUND_ONE
    },
    Preset {
        id: "kinked-valley",
        title: "A valley with kinks",
        formula: "|x - 1| + 2|y - x/2 - 0.5|",
        start: &[-2.4, 2.2],
        rates: TypicalRates { gradient: 0.1, length: 0.1 },
        ..AROUND_ONE
    },
    Preset {
        id: "ripples",
        title: "A bowl with local minima",
        formula: "((x - 1)^2 + (y - 1)^2)/4 + sin(2x - 2)^2 + sin(2y - 2)^2",
        start: &[-2.6, 3.3],
        rates: TypicalRates { gradient: 0.1, length: 0.3 },
        ..AROUND_ONE
    },
];

fn default_suite(is_quick: bool) -> Vec<Value> {
    let formula = |id: &str| json!({"preset": id, "scatter": SCATTER});
    if is_quick {
        return vec![formula("valley"), formula("noisy"), json!({"data": "moons", "hidden": [8]})];
    }
    let mut suite =
        ["scaled", "coupled", "rosenbrock", "noisy-bowl", "noisy-bend", "kinked-valley", "beale", "ripples"]
            .map(formula)
            .to_vec();
    suite.extend([
        json!({"data": "digits"}),
        json!({"data": "breast-cancer"}),
        json!({"data": "spirals", "hidden": [24, 24], "activation": "tanh", "batch": 64}),
        json!({"data": "rings", "hidden": [16, 16]}),
    ]);
    suite
}

/// Whether it is the tests' small comparison.
pub(super) fn read_preset(reader: &mut Reader) -> Result<bool> {
    let presets = vec![("suite", "The default suite", json!({})), ("quick", "Quick", json!({"budget": 40}))];
    let is_quick = paper::read_preset(reader, presets, "suite")? == "quick";
    reader.hide("preset");
    Ok(is_quick)
}

/// An entry of `problems` as an object with only a problem's keys.
fn normalized(entry: &Value) -> Result<Value> {
    let Some(mut keys) = entry.as_object().cloned() else {
        return Ok(if entry.is_string() { json!({"preset": entry}) } else { entry.clone() });
    };
    match keys.get("lab").and_then(Value::as_str) {
        None | Some("landscape") => {}
        Some("training") => {
            let preset = keys.remove("preset").unwrap_or("digits".into());
            let defaults = training_presets().into_iter().find(|(id, ..)| preset == *id).map(|(.., defaults)| defaults);
            let defaults = defaults.ok_or_else(|| Error::input(format!("The lab training has no preset {preset}.")))?;
            for (key, value) in defaults.as_object().into_iter().flatten() {
                keys.entry(key).or_insert(value.clone());
            }
            keys.entry("data").or_insert("digits".into());
        }
        Some(_) => return Err(Error::input("A problem is a spec of the lab landscape or training.")),
    }
    if keys.remove("constraints").is_some_and(|constraints| constraints != json!([]) && constraints != "") {
        return Err(Error::input("A comparison takes no constraints. Race the optimizers with several seeds instead."));
    }
    if keys.contains_key("lab") {
        keys.retain(|key, _| !OTHER_KEYS.contains(&key.as_str()));
    }
    Ok(keys.into())
}

/// The problem that the keys `data` and `target` add. They are how a file comes in.
fn new_table(reader: &Reader) -> Option<Value> {
    let given = |key| reader.peek(key).filter(|value| *value != "");
    let data = text_of(given("data")?)?;
    Some(json!({"data": data, "target": given("target")}))
}

/// Declares those keys, which are empty again once their problem has been added.
fn read_table_keys(reader: &mut Reader) -> Result<()> {
    let param = Param::new("data", "Add a table", "CSV text with a header, which is moved into `problems`.").main();
    let picker = Kind::File {
        options: vec![],
        chosen: String::new(),
        accept: ".csv,.tsv,.txt",
        noun: "a table of examples",
        sheet: None,
    };
    reader.value(param, picker, "".into(), &|value| {
        text_of(value).map(|_| ((), "".into())).ok_or_else(|| Error::input("Expected CSV text or a list of rows."))
    })?;
    reader.text(Param::new("target", "Predict", "The column of `data` to predict.").hidden(), "", &|_| Ok(()))?;
    reader.restate("target", "".into());
    Ok(())
}

pub(super) fn read_problems(reader: &mut Reader, seed: u64, budget: usize, is_quick: bool) -> Result<Vec<Problem>> {
    let new_table = new_table(reader);
    let default = default_suite(is_quick);
    let mut entries = match reader.peek("problems") {
        Some(Value::Array(entries)) if entries.len() < MAX_PROBLEMS + usize::from(new_table.is_none()) => {
            let entry = |(index, entry)| normalized(entry).map_err(|error| error.at(&format!("problems.{index}")));
            entries.iter().enumerate().map(entry).collect::<Result<_>>()?
        }
        Some(_) => {
            return Err(reader.error("problems", format!("Expected a list of at most {MAX_PROBLEMS} names or specs.")));
        }
        None if new_table.is_some() => vec![],
        None => default.clone(),
    };
    entries.extend(new_table);

    // A named problem keeps its own budget, unless the spec gives one for all.
    let common_budget = (reader.peek("budget").is_some() || reader.peek("problems").is_none()).then_some(budget);
    let new_problem = json!({"formula": "(x - 1)^2 + 10(y - x)^2", "scatter": SCATTER});
    let param =
        Param::new("problems", "Problems", "Names of landscapes or data sets, or specs of a race or of training.")
            .main();
    let mut problems =
        reader.list_of(&entries.into(), param, default.into(), (new_problem, MAX_PROBLEMS), &mut |reader| {
            Problem::read(reader, seed, common_budget)
        })?;
    read_table_keys(reader)?;

    let names = roster::numbered(&Vec::from_iter(problems.iter().map(|problem| problem.name.clone())));
    for (index, (problem, name)) in problems.iter_mut().zip(names).enumerate() {
        problem.name = name;
        reader.resets("budget", &[&format!("problems.{index}.steps")]);
    }
    Ok(problems)
}
