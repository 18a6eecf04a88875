//! The lab `training-map` on the CPU. tests/parity/networks.rs has its shaders.

use crate::real_gpu::Watched;
use crate::support::{self, numbers};
use crate::{assert_near, assert_says, items, matrix, number, reference, refusal, report, summary, with};
use serde_json::{Value, json};
use std::cell::RefCell;
use talweg::labs::prepare;
use talweg::{Host, Report, Session};
use talweg_lab::Blocking;
use talweg_view::{Drawing, Look};

fn quick(more: Value) -> Value {
    with(json!({"lab": "training-map", "preset": "quick", "resolution": 3, "steps": 12, "backend": "cpu"}), more)
}

#[test]
fn maps_hold_to_pytorch_in_both_precisions() {
    for (precision, tolerance) in [("double", 1e-11), ("single", 2e-5)] {
        let mut worst: f64 = 0.0;
        for case in items(&reference("dynamics")["maps"]) {
            let result = report(with(case["spec"].clone(), json!({"precision": precision})))["result"].take();
            for (grid, expected) in case["result"].as_object().expect("grids") {
                assert_near(&numbers(&result[grid]), &numbers(expected), tolerance);
                worst = worst.max(support::difference(&numbers(&result[grid]), &numbers(expected)));
            }
        }
        support::note(&format!("worst miss of PyTorch's losses in a map, in {precision} precision: {worst:e}"));
    }
}

/// The spec that a click on the map opens, at these shares of its width and height.
fn opened(report: &Report, [x, y]: [f64; 2]) -> Value {
    let look = Look::default();
    let drawing = Drawing::new(&report.figure("map").expect("a map").body, &report.arrays, &look).expect("a plot");
    let area = drawing.area;
    drawing.opened([area.left + x * area.width(), area.bottom - y * area.height()]).expect("a spec").expect("a pixel")
}

#[test]
fn a_click_opens_a_run_with_the_same_bits_whatever_the_axes() {
    let table = "a,b,y\n".to_string()
        + &String::from_iter((0..40).map(|row| format!("{}.5,{},{}.25\n", row % 7, row % 3, row * row % 11)));
    let typed = json!({"optimizer": "custom", "rule": "x = x - lr*g/norm(g) + width*randn()", "width": 0.01});
    for (more, [x, y]) in [
        (json!({}), ["lr", "initial_scale"]),
        (json!({"hidden": [4, 6], "parametrization": "mup"}), ["batch", "width"]),
        (json!({"data": table, "train_share": 0.6}), ["seed", "hidden.0"]),
        (json!({"run": {"optimizer": "muon", "schedule": {"kind": "uba"}}}), ["phi", "layer_rates.0"]),
        (json!({"run": typed, "precision": "double"}), ["run.width", "layer_scales.1"]),
        (json!({"preset": "fractal", "steps": 100}), ["layer_rates.0", "layer_rates.1"]),
    ] {
        let spec = with(quick(more), json!({"x": {"param": x}, "y": {"param": y}}));
        let map = talweg::run(&spec).unwrap_or_else(|error| panic!("{spec}: {error}"));
        let grids = map.to_json()["result"].take();
        assert_ne!(grids["loss"][0][0], grids["loss"][0][2], "{x} changes nothing");
        assert_ne!(grids["loss"][0][0], grids["loss"][2][0], "{y} changes nothing");
        for (row, column) in [(0, 0), (1, 2), (2, 1)] {
            let pixel = opened(&map, [column, row].map(|cell| (cell as f64 + 0.5) / 3.0));
            let run = report(with(pixel, json!({"resolution": 0})))["result"]["runs"][0].take();
            let last = |scores: &Value| {
                if run["stop"]["reason"] == "diverged" {
                    Value::Null
                } else {
                    items(scores).last().cloned().expect("a score")
                }
            };
            assert_eq!(grids["loss"][row][column], last(&run["train"]["loss"]), "{spec}");
            assert_eq!(grids["test_loss"][row][column], last(&run["test"]["loss"]), "{spec}");
            assert_eq!(grids["test_accuracy"][row][column], last(&run["test"]["accuracy"]), "{spec}");
        }
    }
}

#[test]
fn steps_and_trainability_follow_from_the_losses_of_the_run() {
    let shared = json!({"preset": "quick", "batch": 0, "steps": 60});
    let run = json!({"optimizer": "sgd", "lr": 0.5});
    let training = report(with(shared.clone(), json!({"lab": "training", "runs": [run], "resolution": 0})));
    let losses = numbers(&training["result"]["runs"][0]["train"]["loss"]);
    let axes =
        json!({"x": {"param": "lr", "range": [0.5, 1e9], "n": 2}, "y": {"param": "seed", "range": [0, 0], "n": 1}});
    let map = report(with(with(quick(shared), axes), json!({"run": run, "target_loss": 0.4, "colour": "steps"})));

    let reached = losses.iter().position(|&loss| loss <= 0.4).expect("a step");
    assert_eq!(map["result"]["steps"], json!([[reached, null]]));
    let [trains, diverges] = numbers(&map["result"]["trainability"])[..] else { panic!("two pixels") };
    assert_near(&[trains], &[losses[..60].iter().sum::<f64>() / losses[0]], 1e-12);
    assert_near(&[diverges], &[-1.0], 1e-4);
    assert_eq!(summary(&map), [["reaches a loss of 0.4", "50%"], ["diverges", "50%"]]);
}

#[test]
fn a_caption_says_why_a_map_has_no_colour_or_cannot_be_trusted() {
    let rates = |range: [f64; 2]| json!({"param": "lr", "range": range});
    for (more, words) in [
        (json!({"colour": "steps", "target_loss": 1e-9}), "No run reaches a loss of 1e−9"),
        (json!({"colour": "steps", "target_loss": 100}), "It starts below “Converged at”"),
        (json!({"run": {"optimizer": "sgd"}, "x": rates([1e20, 1e21])}), "Every run diverges"),
        (json!({"colour": "trainability", "batch": 8}), "by the luck of its batches"),
    ] {
        let caption = report(quick(more))["figures"][0]["caption"].to_string();
        assert!(caption.contains(words), "{caption}");
    }
}

#[test]
fn the_lesson_on_mup_survives_another_resolution_and_depth() {
    let y = json!({"param": "width", "range": [4, 64], "log": true});
    let spec = json!({"lab": "training-map", "preset": "mup", "resolution": 2, "steps": 1, "hidden": [32], "y": y});
    let found = report(spec);
    assert_eq!(found["result"]["y"], json!([4, 8, 16, 32, 64]));
    assert_eq!(items(&found["result"]["standard"]["best_x"]).len(), 5);
    assert_eq!(found["spec"]["layer_scales"], json!([1, 0]));
    let caption = found["figures"][2]["caption"].to_string();
    assert!(caption.contains("may belong beyond it"), "{caption}");
}

#[derive(Default)]
struct Watcher {
    previews: RefCell<Vec<Value>>,
    /// It stops the run once it has seen so many.
    patience: Option<usize>,
}

impl Host for Watcher {
    fn now(&self) -> f64 {
        0.0
    }

    fn is_cancelled(&self) -> bool {
        self.patience == Some(self.previews.borrow().len())
    }

    fn preview(&self, build: &dyn Fn() -> Report) {
        self.previews.borrow_mut().push(build().to_json()["result"].take());
    }
}

#[test]
fn a_map_sharpens_can_be_stopped_and_is_recoloured_without_running_again() {
    let spec = quick(json!({"resolution": 32, "steps": 2}));
    let session = Session::default();
    let watcher = Watcher::default();
    let whole = pollster::block_on(session.run(&spec, &watcher)).expect("a report").to_json()["result"].take();
    let previews = watcher.previews.take();
    assert_eq!(Vec::from_iter(previews.iter().map(|preview| items(&preview["x"]).len())).last_chunk(), Some(&[8, 16]));
    assert!(previews.iter().all(|preview| preview["complete"] == false) && whole["complete"] == true);
    assert_eq!(previews[previews.len() - 1]["loss"][3][5], whole["loss"][6][10]);

    pollster::block_on(session.run(&with(spec.clone(), json!({"colour": "test"})), &watcher)).expect("a report");
    assert_eq!(watcher.previews.take().len(), 0);

    let impatient = Watcher { patience: Some(1), ..Watcher::default() };
    let stopped = pollster::block_on(Session::default().run(&spec, &impatient));
    assert!(matches!(stopped, Err(talweg::Error::Cancelled)));
}

#[test]
fn a_map_that_would_take_too_long_has_fewer_pixels_in_the_same_frame() {
    let axes = json!({"x": {"param": "lr", "range": [0, 1], "log": false, "n": 1001}, "y": {"param": "seed", "range": [0, 1], "n": 2}});
    let found = report(with(quick(axes), json!({"time_limit": 0.002})));
    let x = numbers(&found["result"]["x"]);
    assert!((2..500).contains(&x.len()), "{} columns", x.len());
    assert_near(&[x[0] - (x[1] - x[0]) / 2.0, x[0] + x[x.len() - 1]], &[-0.0005, 1.0], 1e-12);
    assert_eq!(found["result"]["y"], json!([0, 1]));
    assert_says(
        &found["warnings"].to_string(),
        &format!("has {} × 2 pixels, because 1001 × 2 would take about", x.len()),
    );
    assert_eq!(found["figures"][0]["shortcuts"][0]["patch"], json!({"time_limit": 0}));
}

#[test]
fn an_axis_of_whole_numbers_repeats_its_runs() {
    let result = report(quick(json!({"y": {"param": "batch", "range": [1, 2], "n": 6}})))["result"].take();
    assert_eq!(result["y"], json!([1, 1, 1, 2, 2, 2]));
    assert!(result["loss"][0] == result["loss"][2] && result["loss"][2] != result["loss"][3]);
}

#[test]
fn a_deep_zoom_takes_double_precision_and_keeps_off_the_gpu() {
    let deep = quick(json!({"x": {"param": "lr", "range": [0.1, 0.100_000_1]}}));
    let found = report(with(deep.clone(), json!({"backend": "auto"})));
    assert_eq!(
        json!([found["result"]["precision"], found["compute"][0]["detail"]]),
        json!(["double", "this view needs double precision"])
    );
    let losses = &matrix(&found["result"]["loss"])[1];
    assert_near(&[(losses[2] - losses[1]) / (losses[1] - losses[0])], &[1.0], 1e-4);
    assert_says(
        &report(with(deep, json!({"precision": "single"})))["warnings"].to_string(),
        "cannot resolve these axes",
    );
}

#[test]
fn a_graphics_card_gets_the_maps_that_can_fill_it() {
    let backend = |gpu: Watched, resolution: usize| {
        let spec = quick(json!({"backend": "auto", "resolution": resolution, "steps": 20}));
        pollster::block_on(gpu.session().run(&spec, &Blocking)).expect("a report").to_json()["backend"].take()
    };
    assert_eq!([46, 40].map(|resolution| backend(Watched::default(), resolution)), ["gpu", "cpu"]);
    assert_eq!(backend(Watched { is_software: true, ..Watched::default() }, 46), "cpu");
}

#[test]
fn zooming_writes_a_range_and_a_reset_returns_to_the_presets() {
    let fractal = prepare(&json!({"lab": "training-map", "preset": "fractal"})).expect("a spec");
    let zoomed = fractal.patched(&json!({"x.frame": [10, 1000]})).expect("a patch");
    assert_near(&numbers(&zoomed.spec["x"]["range"]), &[10.0, 1000.0], 10.0);
    assert_eq!(zoomed.patched(&json!({"x.range": null})).expect("a patch").spec, fractal.spec);
}

#[test]
fn the_best_rate_stays_with_mup_and_falls_without() {
    let axes = json!({"x": {"range": [0.00390625, 0.125], "n": 6, "log": true}, "y": {"range": [32, 512], "n": 2}});
    let result = report(with(json!({"lab": "training-map", "preset": "mup"}), axes))["result"].take();
    let [mup, standard] = [&result, &result["standard"]].map(|map| numbers(&map["best_x"]));
    assert!((mup[0] / mup[1]).log2().abs() < 1.01 && standard[1] < mup[1] / 1.99, "{mup:?} and {standard:?}");
    // At the base width the two are one network.
    assert_eq!(result["loss"][0], result["standard"]["loss"][0]);
}

#[test]
fn every_window_of_the_fractal_has_a_rough_boundary_and_a_convex_problem_has_a_smooth_one() {
    let dimension = |spec: Value| {
        number(&report(with(spec, json!({"lab": "training-map", "resolution": 64})))["result"]["dimension"])
    };
    for preset in ["fractal-zoom", "fractal-deep"] {
        assert!(dimension(json!({"preset": preset})) > 1.3, "{preset}");
    }
    let linear = json!({
        "data": "noise-8", "hidden": [], "batch": 0, "steps": 40, "run": {"optimizer": "momentum"},
        "x": {"param": "lr", "range": [0.5, 2.5]}, "y": {"param": "momentum", "range": [0, 0.6]},
    });
    assert_near(&[dimension(linear)], &[1.0], 0.1);
}

#[test]
fn a_map_that_cannot_be_made_says_why() {
    for (more, expected) in [
        (json!({"y": {"param": "lr"}}), "Both axes vary the same number"),
        (json!({"x": {"param": "width"}, "y": {"param": "hidden.0"}}), "Both axes vary the same number"),
        (json!({"y": {"param": "layer_rates.2"}}), "This run has no number"),
        (json!({"hidden": [], "y": {"param": "width"}}), "This run has no number"),
        (json!({"hidden": [2, 2, 2], "y": {"param": "width", "range": [2, 512]}}), "at most 400000 weights"),
        (json!({"layer_rates": [1]}), "which is 2, not 1"),
        (json!({"run": {"optimizer": "lbfgs"}}), "chooses its own steps"),
        (json!({"precision": "double", "backend": "gpu"}), "A GPU has no double precision"),
    ] {
        assert_says(&refusal(quick(more)), expected);
    }
}
