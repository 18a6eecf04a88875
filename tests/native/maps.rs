//! A map's buttons, its legend, and what its gestures do.

use crate::free_methods;
use crate::support::numbers;
use crate::{assert_near, assert_says, report, summary};
use serde_json::{Value, json};
use talweg::Report;
use talweg::labs::{Prepared, prepare};
use talweg::report::{Axis, Body, Plot};
use talweg_core::spec::{Control, Kind, number_value, set_path};

fn small_map(mut spec: Value) -> Prepared {
    for (key, value) in [("lab", json!("sweep")), ("backend", json!("cpu")), ("steps", json!(12))] {
        spec[key] = value;
    }
    if spec.get("resolution").is_none() {
        spec["resolution"] = json!(8);
    }
    prepare(&spec).unwrap_or_else(|error| panic!("{spec}: {error}"))
}

fn plot<'a>(report: &'a Report, id: &str) -> &'a Plot {
    let Body::Plot(plot) = &report.figure(id).expect("a figure").body else { panic!("{id} is no plot") };
    plot
}

fn axes(map: &Prepared, id: &str) -> [Axis; 2] {
    plot(&talweg::run(&map.spec).expect("a report"), id).axes.clone()
}

/// The map after a gesture that shows the part of `axis` between two shares.
fn moved(map: &Prepared, axis: &Axis, shares: [f64; 2]) -> Prepared {
    let patch = json!({axis.path.as_ref().expect("a path"): shares.map(|share| axis.value(share))});
    map.patched(&patch).unwrap_or_else(|error| panic!("{patch}: {error}"))
}

fn labels(map: &Prepared) -> Vec<&str> {
    map.shortcuts.iter().map(|shortcut| shortcut.label.as_str()).collect()
}

#[test]
fn shortcuts_keep_what_was_typed_and_offer_its_own_numbers() {
    let rule = "m = b*m + g; x = x - lr*m/k";
    let schedule = json!({"kind": "custom", "formula": "lr/(1 + k*t)", "k": 0.1});
    for (run, expected) in [
        (json!({"rule": rule, "k": 50}), &["Rate × b", "Rate × k", "Rate × φ"][..]),
        (json!({"rule": "x = x - a*g - c*x"}), &["a × c"]),
        (json!({"schedule": schedule}), &["Rate × momentum", "Rate × k"]),
        (json!({"optimizer": "rmsprop", "schedule": schedule}), &["Rate × alpha", "Rate × k"]),
        (json!({"rule": rule, "schedule": schedule}), &["Rate × b", "Rate × k", "Rate × schedule's k"]),
        (json!({"optimizer": "adam", "schedule": {"kind": "uba", "warmup": 3}}), &["Rate × momentum", "Rate × φ"]),
    ] {
        let map = small_map(json!({"run": run}));
        assert_eq!(labels(&map)[1..], *expected);
        for shortcut in &map.shortcuts {
            let after = map.patched(&shortcut.patch).expect("a spec").spec;
            for key in run.as_object().expect("a run").keys() {
                assert_eq!(after["run"][key], map.spec["run"][key], "{} changed {key}", shortcut.label);
            }
        }
    }

    let map = small_map(json!({"run": {"rule": rule, "k": 50}}));
    let y = &map.patched(&map.shortcuts[2].patch).expect("a spec").spec["y"];
    assert_eq!((&y["param"], &y["range"]), (&json!("k"), &json!([0, 100])));
}

#[test]
fn shortcuts_keep_every_optimizer() {
    for method in free_methods() {
        let map = small_map(json!({"run": {"optimizer": method.id}}));
        for shortcut in &map.shortcuts {
            let after = map.patched(&shortcut.patch).unwrap_or_else(|error| panic!("{}: {error}", shortcut.label));
            assert_eq!(after.spec["run"]["optimizer"], method.id);
        }
    }
}

#[test]
fn runs_that_grow_or_oscillate_are_not_called_fine() {
    for backend in ["cpu", "gpu"] {
        let outcomes = |lr: f64| {
            let starts = |param| json!({"param": param, "range": [1, 2], "n": 4});
            let spec = json!({
                "lab": "sweep", "formula": "x^2 + 8y^2", "run": {"lr": lr}, "backend": backend,
                "x": starts("start.x"), "y": starts("start.y"),
            });
            let map = report(spec);
            (summary(&map).concat().join(" "), map["result"]["diverged"].clone())
        };
        // The stability limit is 0.125.
        assert_eq!(outcomes(0.001), ("has not converged 100%".into(), json!(0)));
        assert_eq!(outcomes(0.12), ("converges 100%".into(), json!(0)));
        assert_eq!(outcomes(0.125), ("oscillates or stalls 100%".into(), json!(0)));
        assert_eq!(outcomes(0.126), ("ends higher than it began 100%".into(), json!(0)));
        assert_eq!(outcomes(0.14), ("diverges 100%".into(), json!(16)));
    }

    // Around this minimum of Himmelblau's function the limit is 0.019, and runs end in an orbit of two points.
    let map = report(json!({"lab": "sweep", "run": {"lr": 0.02}, "resolution": 16}));
    let legend = summary(&map).concat().join("\n");
    assert_says(&legend, "oscillates or stalls near (3.58, −1.85)");
    assert!(!legend.contains("reaches (3.58"), "{legend}");
}

#[test]
fn the_legend_tells_close_minima_apart() {
    let formula = "((x - 1000)^2 - 0.01)^2 + y^2";
    let bounds = json!([[999.7, 1000.3], [-0.2, 0.2]]);
    let map = report(
        json!({"lab": "sweep", "formula": formula, "bounds": bounds, "resolution": 8, "run": {"optimizer": "newton"}}),
    );
    assert_eq!(summary(&map), [["reaches (999.9, 0), loss 0", "50%"], ["reaches (1000, 0), loss 0", "50%"]]);
}

#[test]
fn a_map_warns_of_the_rates_that_its_pixels_use() {
    let warnings = |own: f64, range: [f64; 2]| {
        let run = json!({"schedule": {"kind": "custom", "formula": "lr*(1 - a*t/T)", "a": own}});
        let map = small_map(json!({"run": run, "y": {"param": "a", "range": range, "n": 3}}));
        talweg::run(&map.spec).expect("a report").warnings
    };
    let expected = "The scheduled rate of SGD is negative at t = 7. That is with schedule.a = 2.";
    assert_eq!(warnings(0.5, [0.0, 2.0]), [expected]);
    assert!(warnings(3.0, [0.0, 1.0]).is_empty());
}

#[test]
fn every_axis_zooms_without_drift_and_resets() {
    for (x, y) in [
        (json!({}), json!({})),
        (json!({"param": "lr"}), json!({"param": "momentum"})),
        (json!({"param": "noise"}), json!({"param": "start.y"})),
    ] {
        let map = small_map(json!({"x": x, "y": y}));
        for id in ["map", "landscape"] {
            for (index, axis) in axes(&map, id).iter().enumerate() {
                let zoomed = moved(&map, axis, [0.25, 0.75]);
                let shown = &axes(&zoomed, id)[index];
                assert_near(&shown.range.map(|end| axis.share(end)), &[0.25, 0.75], 1e-4);

                let home = zoomed.patched(&json!({shown.path.as_ref().expect("a path"): shown.home})).expect("a spec");
                let home = &axes(&home, id)[index];
                assert_near(
                    &home.range.map(|end| axis.share(end)),
                    &shown.home.expect("a home").map(|end| axis.share(end)),
                    1e-4,
                );
            }
        }
        for axis in &axes(&map, "map") {
            assert_eq!(moved(&map, axis, [0.0, 1.0]).spec, map.spec);
        }
    }
}

#[test]
fn a_gesture_stops_at_the_limits_of_a_number() {
    let run = json!({"optimizer": "adam", "schedule": {"kind": "step"}});
    let range_after = |x: Value, shares: [f64; 2]| {
        let map = small_map(json!({"run": run, "x": x}));
        numbers(&moved(&map, &axes(&map, "map")[0], shares).spec["x"]["range"])
    };
    let beta1 = json!({"param": "beta1", "range": [0.1, 0.8]});
    assert_near(&range_after(beta1.clone(), [-0.5, 0.5]), &[0.0, 0.7], 1e-5);
    assert_near(&range_after(beta1.clone(), [0.5, 1.5]), &[0.2992, 0.9992], 1e-5);
    assert_near(&range_after(beta1.clone(), [-2.0, 3.0]), &[0.0, 0.999], 1e-5);
    assert_eq!(range_after(beta1, [0.5, 0.5 + 1e-14]), [0.1, 0.8]);
    assert_near(&range_after(json!({"param": "gamma", "range": [0.1, 0.8]}), [-0.5, 0.5]), &[0.0008, 0.7008], 1e-5);
    assert_eq!(range_after(json!({"param": "step_size", "range": [3, 10]}), [-1.0, 0.0]), [1.0, 8.0]);
    assert_eq!(range_after(json!({"param": "start.x", "range": [2, 2], "n": 1}), [0.5, 1.5]), [3.0, 3.0]);

    // A range that is typed is still refused.
    let map = small_map(json!({"run": run, "x": {"param": "beta1"}}));
    assert!(map.patched(&json!({"x.range": [-0.5, 0.5]})).is_err());
}

/// The race that a click on the map's last cell opens.
fn opened(map: &Report) -> Value {
    let opens = plot(map, "map").opens.as_ref().expect("a spec to open");
    let mut spec: Value = serde_json::from_str(&opens.spec).expect("JSON");
    for (path, centres) in opens.paths.iter().zip(["x", "y"]) {
        set_path(&mut spec, path, number_value(*map.arrays.get(centres).last().expect("a cell"))).expect("a place");
    }
    spec
}

#[test]
fn a_click_opens_the_run_of_its_pixel_whatever_is_swept() {
    let typed = json!({"kind": "custom", "formula": "lr/(1 + k*t)"});
    let mut runs = Vec::from_iter(free_methods().iter().map(|method| json!({"optimizer": method.id})));
    runs.push(json!({"rule": "x = x - lr*(g + s*randn())", "schedule": typed, "label": "Mine"}));
    runs.extend(
        ["multistep", "onecycle", "warmup_cosine", "wsd", "uba"].map(|kind| json!({"schedule": {"kind": kind}})),
    );

    for run in runs {
        let base = json!({
            "formula": "-(x - a)^2 - y^2 - cosh(z)", "goal": "max", "noise": 0.1, "seed": 5, "resolution": 2,
            "run": run, "x": {"param": "start.z"},
        });
        let base = small_map(base);
        let menu = Control::flatten(&base.controls).into_iter().find(|control| control.path == "y.param");
        let Kind::Choice { options } = &menu.expect("a control").kind else { panic!("no menu") };
        for option in options.iter().filter(|option| !["start.x", "start.z"].contains(&option.value.as_str())) {
            let map = base.patched(&json!({"y.param": option.value})).expect("a spec");
            let map = talweg::run(&map.spec).expect("a report");
            let race = report(opened(&map));
            let result = &race["result"]["runs"][0];

            let pixel = map.arrays.get("loss")[3];
            let loss = *numbers(&result["loss"]).last().expect("a loss");
            let has_failed = ["diverged", "undefined"].contains(&result["stop"]["reason"].as_str().expect("text"));
            let agrees = if has_failed { pixel.is_nan() } else { (pixel - loss).abs() <= 1e-9 * loss.abs() };
            assert!(agrees, "{run} along {}: {pixel} on the map, {loss} in the race", option.value);
            if option.value == "start.y" {
                assert_eq!(race["spec"]["plane"], json!([3, 2]));
            }
        }
    }
}
