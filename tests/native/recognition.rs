//! Typing a known function brings its start, view and rates, and keeps those that the user chose.

use crate::declarations::resolved;
use serde_json::{Value, json};
use talweg::Formula;
use talweg_lab::landscape::presets::PRESETS;

const ROSENBROCK: &str = "100*(y-x**2)**2+(1-x)**2";

fn typing(formula: &str) -> Value {
    json!({"formula": formula})
}

fn rates(spec: &Value) -> Vec<Value> {
    spec["runs"].as_array().expect("runs").iter().map(|run| run["lr"].clone()).collect()
}

fn settings(spec: &Value) -> Value {
    json!([spec["preset"], spec["start"], spec["bounds"], rates(spec)])
}

fn rosenbrock() -> Value {
    resolved(json!({"preset": "rosenbrock"}), &[])
}

#[test]
fn a_function_is_known_however_it_is_spelt() {
    for formula in [
        ROSENBROCK,
        "100x^4 - 200x^2y + x^2 - 2x + 100y^2 + 1",
        "lambda u, v: (u - 1)**2 + 100*(u*u - v)**2",
        "(1-x[1])^2+100*(x[2]-x[1]^2)^2",
        r"{\displaystyle f(x,y)=(1-x)^{2}+100(y-x^{2})^{2}}",
    ] {
        assert_eq!(settings(&resolved(typing(formula), &[])), settings(&rosenbrock()), "{formula}");
    }
    let with_constants = json!({"formula": "(a - x)^2 + b(y - x^2)^2", "constants": {"a": 1, "b": 100}});
    assert_eq!(settings(&resolved(with_constants, &[])), settings(&rosenbrock()));

    for other in ["+ 1e-6x", "+ max(0, x - 2)", "+ 0z", "+ 0log(x)"] {
        assert_eq!(resolved(typing(&format!("{ROSENBROCK} {other}")), &[])["preset"], "custom", "{other}");
    }
}

#[test]
fn every_preset_can_be_typed_over_every_other() {
    let offered = || PRESETS.iter().filter(|preset| preset.id != "quick" && preset.constraints.is_empty());
    for preset in offered().filter(|preset| preset.constants.is_empty()) {
        let formula = format!("0 + {}", Formula::parse(preset.formula).expect("a formula").read_as());
        let expected = resolved(json!({"preset": preset.id, "runs": [{}, {"optimizer": "adam"}]}), &[]);
        for before in offered() {
            let before = json!({"preset": before.id, "runs": [{}, {"optimizer": "adam"}]});
            assert_eq!(settings(&resolved(before.clone(), &[typing(&formula)])), settings(&expected), "{before}");
        }
    }
}

#[test]
fn other_formulas_in_between_change_nothing() {
    for before in [json!({}), json!({"preset": "beale"}), typing("x^2 + y^2")] {
        let patches = ["x^2", "x^4 + y^2 + z^2", ROSENBROCK].map(typing);
        assert_eq!(settings(&resolved(before, &patches)), settings(&rosenbrock()));
    }
    // A variation on a known function stays where that was.
    let varied = resolved(json!({}), &[typing(ROSENBROCK), typing(&format!("{ROSENBROCK} + x"))]);
    assert_eq!((&varied["bounds"], rates(&varied)), (&rosenbrock()["bounds"], rates(&rosenbrock())));
}

#[test]
fn what_the_user_chose_is_kept() {
    let known = rosenbrock();
    let view = json!([[-9, 9], [-8, 8]]);
    for between in [vec![], vec![typing("x^4 + y^2")]] {
        let after = |choice: Value| resolved(json!({}), &[&[choice], &between[..], &[typing(ROSENBROCK)]].concat());
        let spec = after(json!({"start": [1, 2]}));
        assert_eq!(settings(&spec), json!(["rosenbrock", [1, 2], known["bounds"], rates(&known)]));
        let spec = after(json!({"bounds": view}));
        assert_eq!(settings(&spec), json!(["rosenbrock", known["start"], view, rates(&known)]));
        let spec = after(json!({"runs.0.lr": 0.1}));
        assert_eq!(rates(&spec), [json!(0.1), rates(&known)[1].clone(), rates(&known)[2].clone()]);
    }

    let spec = json!({"formula": ROSENBROCK, "start": [1, 2], "bounds": view, "runs": [{"lr": 0.3}]});
    let spec = resolved(spec, &[]);
    assert_eq!((settings(&spec), &spec["steps"]), (json!(["rosenbrock", [1, 2], view, [0.3]]), &json!(200)));
}

#[test]
fn the_map_and_the_papers_labs_follow_too() {
    let sweep = json!({"lab": "sweep"});
    let known = resolved(json!({"lab": "sweep", "preset": "rosenbrock"}), &[]);
    let typed = resolved(sweep.clone(), &[typing(ROSENBROCK)]);
    for key in ["x", "y", "run"] {
        assert_eq!(typed[key], known[key]);
    }
    assert_eq!(resolved(sweep, &[json!({"x.range": [0, 1]}), typing(ROSENBROCK)])["x"]["range"], json!([0, 1]));

    for (lab, from, keys) in [("uba", "noisy", ["bounds", "lowest_lr"]), ("clipped-scion", "cosh", ["gamma", "rho"])] {
        let known = resolved(json!({"lab": lab, "landscape": "rosenbrock"}), &[]);
        let typed = resolved(json!({"lab": lab, "landscape": from}), &[typing(ROSENBROCK)]);
        for key in keys {
            assert!(!known[key].is_null() && typed[key] == known[key], "{key} of {lab}");
        }
    }
}
