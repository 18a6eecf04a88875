//! A try starts from its own settings. No try, and no control beside them, discards what a user typed or brought.

use crate::{assert_says, refusal};
use serde_json::{Value, json};
use talweg::labs::{CATALOGUE, Prepared, listings, prepare};
use talweg_core::spec::Kind;
use talweg_lab::tries::Try;

fn own_table() -> String {
    let row = |row: usize| format!("{},{},{}\n", row as f64 / 2.0, ["north", "south", "east"][row % 3], row % 2);
    format!("dose,site,cured\n{}", String::from_iter((0..40).map(row)))
}

/// Inputs of every kind: the key that holds one, and a spec with the other keys that it needs.
fn own_inputs() -> Vec<(&'static str, Value)> {
    let triangle = json!([[0, 0], [4, 0], [1, 3]]);
    let instance = prepare(&json!({"lab": "foarl"})).and_then(|usual| usual.patched(&json!({"places": [[1, 2]]})));
    vec![
        ("formula", json!({"formula": "(x - 1)^2 + 3y^4"})),
        ("objectives", json!({"objectives": ["x^2 + y", "(x - 1)^2"]})),
        ("data", json!({"data": own_table()})),
        ("observations", json!({"observations": [{"x": [0.25, 0.5]}]})),
        ("shape", json!({"shape": triangle})),
        ("sketch", json!({"shape": "drawn", "sketch": [triangle], "drawing": false})),
        ("centres", json!({"centres": [[0.2, 0.3], [0.7, 0.6]]})),
        ("teacher", json!({"teacher": [[2, 1, 1], [1, 2, 1], [1, 1, 2]]})),
        ("instance", json!({"instance": instance.expect("an instance").spec["instance"]})),
        ("answer", json!({"answer": "Routes: [[0, 1, 2, 0]]"})),
        ("prompt", json!({"prompt": "My own words"})),
        ("prompt", json!({"prompt": [1, 2, 3, 4]})),
        ("text", json!({"text": "An essay of my own."})),
        ("rows", json!({"select": "rows", "rows": [3, 5]})),
        ("rates", json!({"n": 3, "rates": [0.5, 0.2, 0.1]})),
        ("held", json!({"held": {"1": 0.25}})),
    ]
}

fn presets(lab: &str) -> Vec<String> {
    let usual = prepare(&json!({"lab": lab})).expect("a spec");
    let menu = usual.controls.iter().find(|control| control.name == "preset").map(|control| &control.kind);
    let Some(Kind::Choice { options }) = menu else { panic!("{lab} has no presets") };
    options.iter().map(|option| option.value.clone()).collect()
}

fn tries(prepared: &Prepared) -> &[Try] {
    prepared.paper.as_ref().map_or(&[], |paper| &paper.tries)
}

fn after_try(prepared: &Prepared, label: &str) -> Prepared {
    let suggestion = tries(prepared).iter().find(|suggestion| suggestion.label == label).expect("a try");
    prepared.patched(&suggestion.patch).unwrap_or_else(|error| panic!("“{label}” on {}: {error}", prepared.spec))
}

/// Presses the button that leads back, after the spec has been stored and opened again.
fn go_back(prepared: &Prepared) -> Option<Prepared> {
    let opened = prepare(&prepared.spec).expect("a spec");
    let back = opened.shortcuts.iter().find(|shortcut| shortcut.label.starts_with("Back to your"))?;
    Some(opened.patched(&back.patch).expect("a patch"))
}

#[test]
fn every_try_keeps_the_users_input_or_leads_back_to_it() {
    let inputs = own_inputs();
    let mut tested = vec![0; inputs.len()];
    for lab in CATALOGUE.labs() {
        for preset in presets(lab.id) {
            for ((key, input), tested) in inputs.iter().zip(&mut tested) {
                let mut spec = input.clone();
                spec["lab"] = lab.id.into();
                spec["preset"] = preset.as_str().into();
                // Most experiments take no such input.
                let Ok(before) = prepare(&spec) else { continue };
                for Try { label, .. } in tries(&before) {
                    let after = after_try(&before, label);
                    match go_back(&after) {
                        Some(back) => assert_eq!(back.spec, before.spec, "“{label}”"),
                        None => assert_eq!(after.spec[key], before.spec[key], "“{label}” on {spec}"),
                    }
                    *tested += 1;
                }
            }
        }
    }
    assert!(!tested.contains(&0), "{tested:?}");
}

#[test]
fn a_try_gives_the_same_experiment_wherever_it_starts() {
    for lab in CATALOGUE.labs() {
        let usual = prepare(&json!({"lab": lab.id})).expect("a spec");
        let mut starts = vec![usual.patched(&json!({"seed": 7})).expect("a patch")];
        starts.extend(tries(&usual).iter().map(|earlier| after_try(&usual, earlier.label)));
        starts.extend(presets(lab.id).iter().map(|preset| usual.patched(&json!({"preset": preset})).expect("a patch")));
        for start in &starts {
            for Try { label, patch, .. } in tries(start) {
                let mut settings = patch.as_object().expect("a patch").clone();
                settings.retain(|_, value| !value.is_null());
                settings.insert("lab".into(), lab.id.into());
                let expected = prepare(&settings.into()).expect("a spec").spec;
                assert_eq!(after_try(start, label).spec, expected, "“{label}” after {}", start.spec);
                assert_eq!(expected.get("set_aside"), None, "“{label}” after {}", start.spec);
            }
        }
    }
}

#[test]
fn every_introduction_is_whole_and_names_only_figures_that_exist() {
    for listing in listings().into_iter().filter(|listing| listing.headline.is_some()) {
        let lab = listing.lab.id;
        let is_listed = |id: &str| listing.figures.contains(&id);
        for preset in presets(lab) {
            let paper = prepare(&json!({"lab": lab, "preset": preset})).expect("a spec").paper;
            // A table of experiments is a tool, and has none.
            assert_eq!(paper.is_none(), preset == "table" || preset == "suzuki", "{lab}");
            let Some(paper) = paper else { continue };
            assert!(!paper.citation.is_empty() && !paper.terms.is_empty(), "{lab}");
            // More would push the first figure off a laptop's screen.
            assert!([paper.idea, paper.task].iter().all(|text| (80..=330).contains(&text.chars().count())), "{lab}");
            assert!((2..=4).contains(&paper.tries.len()), "{lab}");
            assert!(paper.tries.iter().all(|suggestion| is_listed(suggestion.figure)), "{lab}");
            assert!(paper.more_figures.iter().all(|id| is_listed(id)), "{lab}");
        }
    }
}

#[test]
fn what_is_set_aside_outlasts_further_tries_and_returns_in_order() {
    let usual = prepare(&json!({"lab": "foarl"})).expect("a spec");
    let [one, other] = [0, 1].map(|index| tries(&usual)[index].label);

    let moved = |prepared: &Prepared| prepared.patched(&json!({"places": [[1, 2]]})).expect("a patch");
    let first = moved(&usual);
    let routing = after_try(&after_try(&first, one), other).patched(&json!({"problem": "tsp"})).expect("a patch");
    let second = moved(&routing);
    let back = go_back(&after_try(&second, one)).expect("a way back");
    assert_eq!(back.spec, second.spec);
    assert_eq!(go_back(&back).expect("a way back").spec, first.spec);

    assert_says(&refusal(json!({"lab": "foarl", "set_aside": 3})), "set_aside");
}

#[test]
fn centres_outlast_an_edit_of_the_outline_and_rows_a_choice_of_columns() {
    let sketch = json!([[[0, 0], [4, 0], [1, 3]]]);
    let drawn = json!({"lab": "covering", "shape": "drawn", "sketch": sketch, "drawing": false, "centres": [[1, 1]]});
    let table = json!({"lab": "data-removal", "data": own_table(), "rows": [3, 5]});
    for (spec, key, patch) in
        [(drawn, "centres", json!({"drawing": true})), (table, "rows", json!({"inputs": ["dose"]}))]
    {
        let after = prepare(&spec).and_then(|before| before.patched(&patch)).expect("a patch");
        assert_eq!(after.spec[key], spec[key]);
    }
}
