use crate::assert_says;
use crate::free_methods;
use crate::refusal;
use crate::support::Dice;
use serde_json::{Value, json};
use talweg::labs::CATALOGUE;
use talweg::labs::prepare;
use talweg_core::spec::{Control, Kind, from_bytes, link, set_path};

fn patched(spec: Value, patch: Value) -> Value {
    prepare(&spec).and_then(|prepared| prepared.patched(&patch)).unwrap_or_else(|error| panic!("{patch}: {error}")).spec
}

#[test]
fn bad_specs_name_the_cause() {
    for (spec, expected) in [
        (json!({"stpes": 5}), "Did you mean “steps”?"),
        (
            json!({"runs": [{"learning_rate": 1}]}),
            "runs.0.learning_rate: Unknown key “learning_rate”. Did you mean “lr”?",
        ),
        (json!({"runs": [{"optimizer": "adma"}]}), "Did you mean “adam”?"),
        (
            json!({"runs": [{"optimizer": "adam", "beta1": 1}]}),
            "runs.0.beta1: Expected a number of at least 0 and below 1, not 1.",
        ),
        (json!({"runs": [{"schedule": {"kind": "uba", "phi": 0}}]}), "schedule.phi: Expected a number above 0"),
        (json!({"steps": 10, "runs": [{"schedule": {"kind": "uba", "phase_lengths": [3, 3]}}]}), "add up to 6"),
        (json!({"lab": "swep"}), "Did you mean “sweep”?"),
        (json!({"steps": 1.5}), "whole number"),
        (json!({"formula": "x+y+z", "start": [1, 2]}), "3 variables"),
        (json!({"formula": "a x", "constants": {"b": 1}}), "constants.b"),
        (json!({"bounds": [[1, 0], [0, 1]]}), "low end"),
        (json!({"version": 2}), "newer"),
        (json!([]), "an object"),
        (json!({"lab": "sweep", "x": {"param": "beta1"}}), "no number \"beta1\""),
        (json!({"lab": "sweep", "x": {"param": "lr", "range": [0, 1], "log": true}}), "above 0"),
        (json!({"lab": "sweep", "x": {"param": "lr"}, "y": {"param": "lr"}}), "same number"),
        (json!({"lab": "sweep", "x": {"n": 2000}}), "at most 1024"),
    ] {
        assert_says(&refusal(spec), expected);
    }
}

#[test]
fn a_resolved_spec_resolves_to_itself() {
    for lab in CATALOGUE.labs() {
        let usual = prepare(&json!({"lab": lab.id})).expect("a spec");
        let presets = usual.controls.iter().find(|control| control.name == "preset").map(|control| &control.kind);
        let Some(Kind::Choice { options }) = presets else { panic!("{} has no presets", lab.id) };
        for preset in options {
            let spec = prepare(&json!({"lab": lab.id, "preset": preset.value})).expect("a spec").spec;
            assert_eq!(prepare(&spec).expect("a spec").spec, spec);
            if lab.id != "sweep" {
                assert_eq!(usual.patched(&json!({"preset": preset.value})).expect("a patch").spec, spec);
            }
            for thing in prepare(&spec).expect("a spec").paper.into_iter().flat_map(|paper| paper.tries) {
                patched(spec.clone(), thing.patch);
            }
        }
    }
}

#[test]
fn a_patch_resets_only_what_it_outdates() {
    let adam =
        json!({"runs": [{"optimizer": "adam", "beta1": 0.5, "lr": 7, "schedule": {"kind": "cosine"}}], "tune": true});
    let run = &patched(adam.clone(), json!({"runs.0.optimizer": "lion"}))["runs"][0];
    assert_eq!((&run["beta1"], run.get("eps"), &run["schedule"]["kind"]), (&json!(0.9), None, &json!("cosine")));

    let typed = patched(adam.clone(), json!({"formula": "a x^2 + y^2 + z^2"}));
    assert_eq!(
        (&typed["preset"], &typed["constants"], &typed["runs"][0]["lr"]),
        (&json!("custom"), &json!({"a": 1}), &json!(7))
    );
    assert_eq!(
        (&typed["start"][0], typed["start"].as_array().map(Vec::len), &typed["tune"]),
        (&json!(-5.6), Some(3), &json!(false))
    );
    assert_eq!(patched(typed, json!({"formula": "x^2"}))["start"], json!([-5.6]));

    assert_eq!(patched(adam.clone(), json!({"pause": 3}))["tune"], true);
    assert_eq!(
        patched(json!({"steps": 7}), json!({"preset": "beale"})),
        prepare(&json!({"preset": "beale"})).expect("a spec").spec
    );

    let moved = &patched(adam, json!({"preset": "beale"}))["runs"][0];
    assert_eq!((&moved["beta1"], &moved["lr"]), (&json!(0.5), &json!(0.1)));

    let sweep = json!({"lab": "sweep", "y": {"param": "momentum"}});
    assert_eq!(patched(sweep, json!({"run.optimizer": "adam"}))["y"]["range"], json!([-4.5, 4.5]));
}

#[test]
fn every_shortcut_applies() {
    for preset in talweg_lab::landscape::presets::PRESETS {
        let prepared = prepare(&json!({"lab": "sweep", "preset": preset.id})).expect("a spec");
        assert_eq!(prepared.shortcuts.len(), 3);
        for shortcut in &prepared.shortcuts {
            prepared.patched(&shortcut.patch).unwrap_or_else(|error| panic!("{}: {error}", shortcut.label));
        }
    }
}

#[test]
fn a_link_replays_and_notices_any_cut() {
    let spec = prepare(&json!({"formula": "x² + π y", "runs": [{"lr": 0.1 + 0.2}]})).expect("a spec").spec;
    let fragment = link::encode(&spec);
    assert_eq!(link::decode(&format!("https://example.org/talweg/#{fragment}).")).expect("a spec"), spec);
    for length in 0..fragment.len() {
        assert_says(&link::decode(&fragment[..length]).expect_err("cut short").to_string(), "damaged");
    }
}

#[test]
fn spec_files_open_in_any_unicode_encoding() {
    let text = "{\r\n\"formula\": \"x²\"}\r\n";
    for text in [text.to_string(), format!("\u{feff}{text}")] {
        let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            assert_eq!(from_bytes(&bytes).expect("a spec"), json!({"formula": "x²"}));
        }
    }
}

#[test]
fn no_value_anywhere_in_a_spec_causes_a_panic() {
    let values = json!([
        0,
        -1,
        1,
        2,
        0.5,
        1e-300,
        1e300,
        -1e300,
        "",
        "x",
        "1/x",
        true,
        [],
        [0],
        [0, 0],
        [1, 1],
        [1e99, -1e99],
        [1e-200, 1],
        [[0, 1e-90]],
        {}
    ]);
    let mut dice = Dice::new(3);
    let mut accepted = 0;
    for _ in 0..6000 {
        let run = json!({"optimizer": dice.pick(&free_methods()).id});
        let mut spec = match dice.pick(&[true, false]) {
            true => json!({"preset": "quick", "backend": "cpu", "steps": 6, "pause": 1, "runs": [run]}),
            false => {
                json!({"lab": "sweep", "preset": "quick", "backend": "cpu", "steps": 6, "resolution": 3, "run": run})
            }
        };
        let prepared = prepare(&spec).expect("a spec");
        let path = dice.pick(&Control::flatten(&prepared.controls)).path.clone();
        spec = prepared.spec;
        set_path(&mut spec, &path, dice.pick(values.as_array().expect("values")).clone()).expect("a place");
        let Ok(report) = talweg::run(&spec) else { continue };
        accepted += 1;
        let look = talweg_view::Look { width: 200.0, ..Default::default() };
        for figure in report.figures.iter().filter(|figure| figure.id != "surface") {
            serde_json::from_value::<talweg_core::report::Body>(json!(figure.body))
                .unwrap_or_else(|error| panic!("{path} in {spec}: {error}"));
            if let Some(drawing) = talweg_view::Drawing::new(&figure.body, &report.arrays, &look) {
                assert!(!drawing.svg("", 3.5, &|_| String::new()).contains("NaN"));
            }
        }
    }
    assert!(accepted > 400, "only {accepted} ran");
}
