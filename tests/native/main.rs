//! The tests that need no browser, in one binary so that wgpu is linked once.

mod basic_lab;
mod bayes;
mod checkpoints;
mod claims;
mod cli;
mod coido;
mod columns;
mod compare;
mod compatibility;
mod constraints;
mod covering;
mod declarations;
mod docs;
mod dynamics;
mod equality;
mod experiments;
mod false_alarms;
mod figure_exports;
mod figures;
mod files;
mod fit;
mod foarl;
mod formulas;
mod fsnet;
mod gp_updates;
mod hub;
mod labs;
mod language;
mod layer_rules;
mod limits;
mod maps;
mod methods;
mod minima;
mod mobo;
mod modern_optimizers;
mod network_export;
mod networks;
mod notation;
mod parallel;
mod parsers;
mod pasting;
mod planner_space;
mod planner_tables;
mod planner_trust;
mod policies;
mod precision;
mod properties;
mod pruning;
mod pruning_command;
mod pytorch;
mod races;
mod real_gpu;
mod recognition;
mod references;
mod removal;
mod rhgd;
mod scion;
mod sdpgo;
mod shaders;
mod shapes;
mod simulated_gpu;
mod siting;
mod specs;
mod sums;
#[path = "../support/mod.rs"]
mod support;
mod symmetry;
mod tables;
mod textbook;
mod tradeoff;
mod training_maps;
#[path = "../support/transformers.rs"]
mod transformers;
mod tries;
mod typed_rules;
mod uba;
mod watermark;
mod watermark_commands;

use serde_json::{Value, json};
use support::{numbers, with};

/// The report of a spec, from the CPU unless it says otherwise.
fn report(mut spec: Value) -> Value {
    if spec.get("backend").is_none() {
        spec["backend"] = json!("cpu");
    }
    pollster::block_on(support::run(&spec))
}

/// The result of one run on a landscape.
fn walk(formula: &str, start: &[f64], steps: usize, run: Value) -> Value {
    report(json!({"formula": formula, "start": start, "steps": steps, "runs": [run]}))["result"]["runs"][0].take()
}

/// Every optimizer that runs without constraints.
fn free_methods() -> Vec<&'static talweg_core::optim::Method> {
    talweg_core::optim::METHODS.iter().filter(|method| method.id != "frank-wolfe").collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// A file of `tests/reference`.
fn reference(name: &str) -> Value {
    let text = std::fs::read_to_string(format!("{}/tests/reference/{name}.json", env!("CARGO_MANIFEST_DIR")));
    serde_json::from_str(&text.expect("a file")).expect("JSON")
}

fn items(value: &Value) -> &[Value] {
    value.as_array().filter(|items| !items.is_empty()).expect("a list")
}

fn matrix(value: &Value) -> Vec<Vec<f64>> {
    items(value).iter().map(support::numbers).collect()
}

/// A reference's matrix has a row for each input, and a network's has one for each output.
fn transposed(value: &Value) -> Vec<f64> {
    let rows = matrix(value);
    (0..rows[0].len()).flat_map(|column| rows.iter().map(move |row| row[column])).collect()
}

/// A formula as an oracle.
fn oracle(formula: &str, start: &[f64]) -> impl talweg_core::optim::FullOracle + use<> {
    let formula = talweg::Formula::parse(formula).expect("a formula").into();
    talweg_core::optim::Problem { formula, constants: vec![], start: start.to_vec(), steps: 0, noise: None, seed: 0 }
        .oracle()
}

/// Central differences of `function` at `x`.
fn slopes(x: &[f64], function: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let moved = |index: usize, by: f64| function(&[&x[..index], &[x[index] + by], &x[index + 1..]].concat());
    (0..x.len()).map(|index| (moved(index, 1e-6) - moved(index, -1e-6)) / 2e-6).collect()
}

fn indices(value: &Value) -> Vec<usize> {
    support::numbers(value).into_iter().map(|index| index as usize).collect()
}

/// One number, on the first seed, of the method with this id in a result.
fn measured(result: &Value, id: &str, key: &str) -> f64 {
    number(&items(&result["methods"]).iter().find(|method| method["method"] == id).expect("a method")[key][0])
}

/// The cells of the figure `summary`, row by row.
fn summary(report: &Value) -> Vec<Vec<&str>> {
    let figure = items(&report["figures"]).iter().find(|figure| figure["id"] == "summary").expect("a summary");
    let rows = items(&figure["body"]["table"]["rows"]).iter();
    rows.map(|row| items(&row["cells"]).iter().filter_map(Value::as_str).collect()).collect()
}

fn refusal(spec: Value) -> String {
    talweg::labs::prepare(&spec).err().unwrap_or_else(|| panic!("{spec} was accepted")).to_string()
}

#[track_caller]
fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "“{text}” should say “{expected}”");
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    assert!(
        support::difference(found, expected) <= tolerance,
        "{found:?} should be within {tolerance} of {expected:?}"
    );
}
