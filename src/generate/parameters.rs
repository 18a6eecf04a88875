//! `docs/parameters.md`: a table of every key.

use crate::keys::{ChoiceKeys, Keys, LabKeys, options};
use crate::specs::type_by_name;
use serde_json::Value;
use talweg_core::spec::{Control, Kind, Range};

/// The keys that the page describes once for all optimizers.
const RUN_KEYS: [&str; 4] = ["optimizer", "lr", "schedule", "label"];
/// A default of at least `LONG_DEFAULT` characters is cut to `CUT_DEFAULT`.
const LONG_DEFAULT: usize = 140;
const CUT_DEFAULT: usize = 120;
/// A limit this large only guards against overflow, and is not shown.
const HUGE_LIMIT: f64 = 1e9;

/// JSON as a person would type it: `1` for `1.0`, and `0.00001` for `1e-5`.
fn json_text(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(json_text)).join(",")),
        Value::Object(object) => {
            let entries = object.iter().map(|(key, value)| format!("\"{key}\":{}", json_text(value)));
            format!("{{{}}}", Vec::from_iter(entries).join(","))
        }
        _ => value.as_f64().map_or_else(|| value.to_string(), number_text),
    }
}

fn number_text(number: f64) -> String {
    if number != 0.0 && number.abs() < 1e-6 { format!("{number:e}") } else { number.to_string() }
}

fn default_cell(control: &Control) -> String {
    let mut text = json_text(&control.default).replace('|', "\\|");
    if text.chars().count() >= LONG_DEFAULT {
        text = text.chars().take(CUT_DEFAULT).chain(['…']).collect();
    }
    format!("`{text}`")
}

fn range_cell(range: &Range) -> String {
    let mut conditions = Vec::new();
    if range.whole {
        conditions.push("whole".to_string());
    }
    if range.min.is_finite() {
        let sign = if range.excludes_min { '>' } else { '≥' };
        conditions.push(format!("{sign} {}", number_text(range.min)));
    }
    if range.max < HUGE_LIMIT {
        let sign = if range.excludes_max { '<' } else { '≤' };
        conditions.push(format!("{sign} {}", number_text(range.max)));
    }
    conditions.join(", ")
}

fn values_cell(lab: &LabKeys, control: &Control) -> String {
    if let Kind::Number(range) = &control.kind {
        return range_cell(range);
    }
    // These options hold for one experiment only, as the columns of a table do.
    if control.default.is_number() || lab.key_type(control) == Some("string") {
        return String::new();
    }
    let values: Vec<&str> = options(control).iter().map(|option| option.value.as_str()).collect();
    values.join(", ")
}

fn table<const COLUMNS: usize>(header: [&str; COLUMNS], rows: Vec<[String; COLUMNS]>) -> String {
    let mut lines = vec![header.join(" | "), ["---"; COLUMNS].join(" | ")];
    lines.extend(rows.iter().map(|cells| cells.join(" | ")));
    let lines: Vec<String> = lines.iter().map(|line| format!("| {line} |")).collect();
    lines.join("\n")
}

fn lab_section(lab: &LabKeys) -> String {
    let mut controls = Vec::new();
    for control in &lab.controls {
        match &control.kind {
            Kind::Group { controls: members, .. } if type_by_name(control).is_none() => controls.extend(members),
            _ => controls.push(control),
        }
    }

    let row = |control: &Control| {
        [format!("`{}`", control.path), default_cell(control), values_cell(lab, control), control.help.clone()]
    };
    let table = table(["Key", "Default", "Values", "Meaning"], controls.into_iter().map(row).collect());
    let figures = lab.listing.figures.join("`, `");
    format!(
        "## `{}`\n\n{}\n\n{table}\n\nIts figures, of which a report may have only some: `{figures}`.",
        lab.listing.lab.id, lab.listing.lab.summary
    )
}

/// A row for each optimizer or schedule, with its keys but the `common` ones.
fn choices_table(title: &str, choices: &[ChoiceKeys], common: &[&str]) -> String {
    let mut rows = Vec::new();
    for ChoiceKeys { choice, controls } in choices {
        let own_controls = controls.iter().filter(|control| !common.contains(&control.name.as_str()));
        let describe = |control: &Control| format!("`{}` = {}: {}", control.name, default_cell(control), control.help);
        let descriptions: Vec<String> = own_controls.map(describe).collect();
        rows.push([format!("`{}`", choice.value), choice.label.clone(), descriptions.join("<br>")]);
    }
    table([title, "Name", "Keys and defaults"], rows)
}

pub fn markdown(keys: &Keys) -> String {
    let labs = Vec::from_iter(keys.labs.iter().map(lab_section)).join("\n\n");
    let optimizers = choices_table("`optimizer`", &keys.optimizers, &RUN_KEYS);
    let network_optimizers = choices_table("`optimizer`", &keys.network_optimizers, &RUN_KEYS);
    let schedules = choices_table("`kind`", &keys.schedules, &["kind"]);

    format!(
        "# Parameters

`make generate` writes this page from the labs' declarations. Every key is optional. Many defaults come from the
preset; those below are the default preset's. Some keys exist only beside others: `radius` when the number of balls is
asked for, and `inputs` and those after it with `data`, which replaces the keys of a formula. Where a lab's presets are
different experiments, each takes only its own keys, and an unknown key's error lists them.

{labs}

## Optimizers

A run has `optimizer`, an optional `label`, and the keys below. All but `hessian-tradeoff`, `nelder-mead` and
`cma-es` also have `lr` and a `schedule`.

{optimizers}

On a network, Scion has a norm for each layer, and Muon leaves the last layer and the biases to Adam:

{network_optimizers}

## Schedules

Defaults that count steps are for a budget of 200.

{schedules}
"
    )
}
