//! A patched session gives the same report as a new session. A stage whose cache key misses an input fails here.
//!
//! Each lab starts from its `quick` preset, made smaller by `small_sizes`. Each control then gets a small change in
//! turn, and the report is compared with that of a new session. One key changes at a time, because a second key could
//! rerun the stage and hide the fault. Only the slow labs of policies get several patches to a comparison.
//!
//! `TALWEG_PATCHES=all cargo test --test released patches` compares after every patch, and also starts from each spec
//! of `keys-v1.json`, which reaches the labs' other experiments. `TALWEG_PATCHES=covering` does that for one lab.

use crate::{fixture, items, text};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use talweg::labs::{CATALOGUE, Prepared, prepare};
use talweg::{Host, Session};

/// The keys that choose another experiment or device, rather than change this one.
const FIXED_KEYS: [&str; 4] = ["version", "lab", "backend", "preset"];

/// A clock that stands still, so that the timings in a report are equal too.
struct StoppedClock;

impl Host for StoppedClock {
    fn now(&self) -> f64 {
        0.0
    }

    fn wants_previews(&self) -> bool {
        false
    }
}

/// The values that make a lab cheap enough to run twice for each control.
fn small_sizes(lab: &str) -> Value {
    match lab {
        "training" => json!({"steps": 6, "resolution": 3}),
        "compare" => json!({"budget": 4, "seeds": 2}),
        "equivariance" => json!({"steps": 300, "relaxed_steps": 300, "resolution": 8}),
        "uba" | "clipped-scion" | "equality-constraints" | "redit" | "repo" | "robust-alignment" => json!({"steps": 3}),
        "hessian-tradeoff" => json!({"budget": 300}),
        "covering" => json!({"n": 3, "steps": 10, "restarts": 2, "perturbations": 2, "effort": 0.05}),
        "bayes" | "infinity-gp" => json!({"initial": 4, "evaluations": 6}),
        "fsnet" => json!({"steps": 4, "baseline_steps": 4, "warmup": 4, "tests": 3, "width": 8}),
        "sdpgo" => json!({"epochs": 2, "width": 8}),
        "coido" => json!({"epochs": 2, "steps": 5}),
        "foarl" => json!({"sft_steps": 2, "steps": 1, "instances": 10, "tests": 1, "best_of": 2}),
        "tyr-pruner" => json!({
            "checkpoint": concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/pruned-v1"),
            "tokens": [16, 32, 48],
            "offspring": 3,
        }),
        "learning-to-watermark" => json!({"steps": 2, "batch": 2, "training_tokens": 4, "tokens": 12, "prompts": 2}),
        _ => json!({}),
    }
}

/// `spec` with each of its lab's small sizes that its experiment accepts.
fn shrink(spec: &Value) -> Prepared {
    let mut small = spec.clone();
    for (key, size) in small_sizes(text(&spec["lab"])).as_object().expect("sizes") {
        let mut smaller = small.clone();
        smaller[key] = size.clone();
        if prepare(&smaller).is_ok() {
            small = smaller;
        }
    }
    prepare(&small).unwrap_or_else(|error| panic!("{spec}: {error}"))
}

/// A run of a policy lab takes a second or two, whatever its spec.
fn patches_per_comparison(lab: &str) -> usize {
    match lab {
        "redit" => 2,
        "robust-alignment" => 5,
        "repo" => 6,
        _ => 1,
    }
}

/// The report and its arrays, or the error.
fn output(session: &Session, spec: &Value) -> Value {
    match pollster::block_on(session.run(spec, &StoppedClock)) {
        Ok(report) => json!({"report": report.to_json(), "arrays": report.arrays_to_json()}),
        Err(error) => json!({"error": error.to_string()}),
    }
}

/// The path to the first place at which two values differ.
fn first_difference(a: &Value, b: &Value) -> Option<String> {
    if a == b {
        return None;
    }
    let inside = |key: String, a: &Value, b: &Value| first_difference(a, b).map(|rest| format!(".{key}{rest}"));
    let in_object = a.as_object().into_iter().flatten().find_map(|(key, child)| inside(key.clone(), child, &b[key]));
    let in_array = items(a).iter().enumerate().find_map(|(index, item)| inside(index.to_string(), item, &b[index]));
    Some(in_object.or(in_array).unwrap_or_default())
}

fn flatten(controls: &Value) -> Vec<Value> {
    let with_children = |control: &Value| [vec![control.clone()], flatten(&control["controls"])].concat();
    items(controls).iter().flat_map(with_children).collect()
}

fn nearby_numbers(value: f64, is_whole: bool) -> Vec<Value> {
    if is_whole {
        vec![json!(value as i64 + 1), json!(value as i64 - 1)]
    } else if value == 0.0 {
        vec![json!(0.05)]
    } else {
        vec![json!(0.8 * value), json!(1.1 * value)]
    }
}

/// Copies of a list with its last number changed, at any depth.
fn nearby_lists(list: &Value, is_whole: bool) -> Vec<Value> {
    let Some((last, others)) = items(list).split_last() else { return vec![] };
    let changed = last.as_f64().map_or_else(|| nearby_lists(last, is_whole), |last| nearby_numbers(last, is_whole));
    changed.into_iter().map(|last| json!([others, &[last]].concat())).collect()
}

/// Small changes to a control's value, in order of preference. The lab may refuse some.
fn candidates(control: &Value) -> Vec<Value> {
    let value = &control["value"];
    let is_whole = control["whole"] == true;
    let options = items(&control["options"]).iter().map(|option| option["value"].clone());
    let toggled = |option: Value| {
        let mut chosen = items(value).to_vec();
        chosen.retain(|other| *other != option);
        if chosen.len() == items(value).len() {
            chosen.push(option);
        }
        json!(chosen)
    };
    match text(&control["type"]) {
        "number" => nearby_numbers(value.as_f64().expect("a number"), is_whole),
        "seed" => nearby_numbers(value.as_f64().expect("a number"), true),
        "flag" | "action" => vec![json!(value != true)],
        "choice" if value.is_number() => options.filter_map(|option| text(&option).parse().ok()).collect(),
        "choice" | "file" => options.collect(),
        "choices" => options.map(toggled).collect(),
        "numbers" if items(value).is_empty() => vec![json!([1]), json!([1, 1])],
        "numbers" | "bounds" | "json" => nearby_lists(value, is_whole),
        "math" if value.is_array() => {
            vec![items(value).iter().map(|formula| format!("{} + 0.1", text(formula))).collect()]
        }
        "math" => value.as_str().map(|formula| json!(format!("{formula} + 0.1"))).into_iter().collect(),
        "text" | "prose" => value.as_str().map(|words| json!(format!("The {words}"))).into_iter().collect(),
        _ => vec![],
    }
}

/// The control to change next. Choices can take other controls away, so they follow the numbers. The controls that can
/// make every later run slower come last.
fn next_control(prepared: &Prepared, visited: &BTreeSet<String>) -> Option<Value> {
    let mut controls = flatten(&json!(prepared.controls));
    controls.retain(|control| !visited.contains(text(&control["path"])));
    controls.into_iter().min_by_key(|control| match text(&control["type"]) {
        "file" => 4,
        _ if ["seeds", "height"].contains(&text(&control["path"])) => 3,
        "choice" => 2,
        "choices" | "flag" | "action" | "math" => 1,
        _ => 0,
    })
}

/// The first of a control's candidates that the lab accepts, as a patch and its result.
fn change(prepared: &Prepared, control: &Value) -> Option<(Value, Prepared)> {
    let path = text(&control["path"]);
    candidates(control).into_iter().find_map(|value| {
        let patch = json!({path: value});
        let patched = prepared.patched(&patch).ok()?;
        (patched.spec != prepared.spec).then_some((patch, patched))
    })
}

/// Each patch in turn, with the spec that it leads to.
fn patch_series(mut prepared: Prepared) -> Vec<(Value, Value)> {
    let mut visited = BTreeSet::from(FIXED_KEYS.map(String::from));
    let mut series = vec![];
    while let Some(control) = next_control(&prepared, &visited) {
        visited.insert(text(&control["path"]).into());
        if let Some((patch, patched)) = change(&prepared, &control) {
            series.push((patch, patched.spec.clone()));
            prepared = patched;
        }
    }
    series
}

/// Patches each control of `spec` in turn, and describes each stale report.
fn stale_reports(spec: &Value, patches_per_comparison: usize) -> Vec<String> {
    let prepared = shrink(spec);
    let mut session = Session::default();
    assert_eq!(output(&session, &prepared.spec)["error"], Value::Null, "{spec}");

    let series = patch_series(prepared);
    let mut failures = vec![];
    let mut compared_count = 0;
    for group in series.chunks(patches_per_comparison) {
        let mut warm = Value::Null;
        // A group's last patch runs alone, and the others together before it.
        for (_, patched) in &group[group.len().saturating_sub(2)..] {
            warm = output(&session, patched);
        }
        if warm["error"].is_null() {
            compared_count += group.len();
        }
        let (_, last) = group.last().expect("a patch");
        let new_session = Session::default();
        if let Some(path) = first_difference(&warm, &output(&new_session, last)) {
            let patches = Value::from_iter(group.iter().map(|(patch, _)| patch.clone()));
            failures.push(format!("`{path}` is stale after the patches {patches}, which led to {last}"));
            // The stale stage would fail the later comparisons too.
            session = new_session;
        }
    }
    // Two equal errors say nothing about the cache.
    assert!(2 * compared_count > series.len(), "most patches of {spec} led to an error");
    println!("{}: {} patches", text(&spec["lab"]), series.len());
    failures
}

/// The stale reports of one lab, from its `quick` preset or from each of its released specs too.
fn stale_reports_of_lab(lab: &str, is_thorough: bool) -> Vec<String> {
    let quick = json!({"lab": lab, "preset": "quick", "backend": "cpu"});
    if !is_thorough {
        return stale_reports(&quick, patches_per_comparison(lab));
    }
    let cases = fixture("keys-v1.json");
    let released = cases.as_object().expect("cases").values().map(|case| &case["spec"]);
    let specs = released.filter(|spec| spec["lab"] == lab && **spec != quick).chain([&quick]);
    specs.flat_map(|spec| stale_reports(spec, 1)).collect()
}

#[test]
fn a_patched_session_reports_what_a_new_one_does() {
    let selection = std::env::var("TALWEG_PATCHES").ok();
    let is_thorough = selection.is_some();
    let is_selected = |id: &str| selection.as_deref().is_none_or(|name| name == "all" || name == id);
    assert!(CATALOGUE.labs().any(|lab| is_selected(lab.id)), "TALWEG_PATCHES must be `all` or the id of a lab");

    // Each lab has a thread, because most of them keep only one core busy.
    let failures: Vec<String> = std::thread::scope(|scope| {
        let labs = CATALOGUE.labs().map(|lab| lab.id).filter(|lab| is_selected(lab));
        let threads: Vec<_> = labs.map(|lab| scope.spawn(move || stale_reports_of_lab(lab, is_thorough))).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("the lab runs")).collect()
    });
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}
