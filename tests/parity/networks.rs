//! The shaders that train networks. Small ones have an invocation to themselves, and larger ones a workgroup.

use crate::support::{numbers, run, with};
use crate::{assert_close, gpu_test, on_both, support};
use serde_json::{Value, json};

const GRIDS: [&str; 4] = ["loss", "test_loss", "steps", "trainability"];

fn axis(param: &str, range: [f64; 2]) -> Value {
    json!({"param": param, "range": range, "n": 3})
}

/// A map whose network is small, and one whose network is not.
fn both_teams(more: Value) -> [Value; 2] {
    let spec = json!({"lab": "training-map", "data": "moons", "activation": "tanh", "steps": 12, "batch": 10, "target_loss": 0.65});
    [json!([3]), json!([20, 17])].map(|hidden| with(with(spec.clone(), json!({"hidden": hidden})), more.clone()))
}

async fn assert_agree(spec: Value, tolerance: f64) -> Value {
    let [gpu, cpu] = on_both(spec.clone()).await;
    for grid in GRIDS {
        assert_close(&gpu[grid], &cpu[grid], tolerance, &format!("{grid} of {spec}"));
    }
    cpu
}

#[gpu_test]
async fn maps_of_training_hold_to_pytorch() {
    let reference: Value = serde_json::from_str(include_str!("../reference/dynamics.json")).expect("JSON");
    let mut worst: f64 = 0.0;
    for case in reference["maps"].as_array().expect("cases") {
        let report = run(&with(case["spec"].clone(), json!({"backend": "gpu"}))).await;
        assert_eq!((&report["backend"], &report["warnings"]), (&json!("gpu"), &json!([])));
        for (grid, expected) in case["result"].as_object().expect("grids") {
            assert_close(&report["result"][grid], expected, 2e-5, &format!("{grid} of {}", case["spec"]));
            worst = worst.max(support::difference(&numbers(&report["result"][grid]), &numbers(expected)));
        }
    }
    support::note(&format!("worst miss of PyTorch's losses in a map on the GPU: {worst:e}"));
}

#[gpu_test]
async fn rules_and_schedules_are_spliced_in_whole() {
    let typed = |rule: &str| json!({"optimizer": "custom", "rule": rule, "b": 0.5, "schedule": {"kind": "custom", "formula": "1/(1 + t)"}});
    for (run, y) in [
        (json!({"optimizer": "lion", "schedule": {"kind": "uba"}}), axis("phi", [0.5, 4.0])),
        (json!({"optimizer": "rhgd"}), axis("seed", [0.0, 2.0])),
        (json!({"optimizer": "schedule-free-adamw"}), axis("beta1", [0.5, 0.9])),
        // State with a first value, a gradient ahead of the point, and a second gradient.
        (typed("init y = x; p = x + b*(x - y); y = x; x = p - lr*grad(p - lr*grad(p))"), axis("b", [0.0, 0.8])),
        (typed("x = x - lr*g*rand() + b*lr*randn()"), axis("layer_rates.1", [0.0, 2.0])),
    ] {
        for spec in both_teams(json!({"run": run, "x": axis("lr", [0.01, 0.1]), "y": y})) {
            let cpu = assert_agree(spec, 2e-4).await;
            assert_ne!(cpu["loss"][0], cpu["loss"][2]);
        }
    }
}

#[gpu_test]
async fn long_runs_resume_and_diverged_ones_stop() {
    // These take several rounds, and in the last map a round ends in the middle of a gradient.
    let more = json!({
        "loss": "mse", "batch": 0, "steps": 40, "target_loss": 0.2, "run": {"optimizer": "momentum", "momentum": 0.5},
        "x": {"param": "lr", "range": [0.001, 100], "n": 6, "log": true}, "y": axis("batch", [0.0, 90.0]),
    });
    for spec in both_teams(more) {
        let cpu = assert_agree(spec, 2e-3).await;
        assert!(cpu["loss"][0][5].is_null() && cpu["steps"][0][2].is_number(), "{cpu}");
    }
    let many_rows = json!({"lab": "training-map", "hidden": [140], "batch": 0, "steps": 3, "resolution": 1});
    assert_agree(many_rows, 1e-4).await;
}

#[gpu_test]
async fn what_no_shader_takes_runs_on_the_cpu_and_says_why() {
    let quick = json!({"lab": "training-map", "preset": "quick", "resolution": 2, "steps": 2, "backend": "gpu"});
    for (more, reason) in [
        (json!({"run": {"optimizer": "muon"}}), "Muon needs several weights at once"),
        (json!({"run": {"optimizer": "custom", "rule": "x = x - lr*g/norm(g)"}}), "needs several weights at once"),
        (json!({"hidden": [498]}), "at most 1000"),
    ] {
        let report = run(&with(quick.clone(), more)).await;
        assert!(
            report["backend"] == "cpu" && report["warnings"].to_string().contains(reason),
            "{}",
            report["warnings"]
        );
    }
    // The largest that one does take.
    assert_agree(with(quick.clone(), json!({"hidden": [497]})), 1e-4).await;
    assert_agree(with(quick, json!({"data": "digits", "hidden": [229, 229], "resolution": 1})), 1e-4).await;
}

#[gpu_test]
async fn a_networks_landscapes_agree_for_every_kind_of_layer() {
    let quick = json!({"lab": "training", "preset": "quick", "steps": 5, "resolution": 3});
    for more in [
        json!({"data": "breast-cancer", "hidden": [32], "reach": 30}),
        json!({"data": "spirals", "hidden": [128, 3, 128], "biases": false, "activation": "scaled-relu"}),
        json!({"data": "noise-8", "hidden": [7, 5], "activation": "square", "parametrization": "mean-field"}),
        json!({"data": "rings", "hidden": []}),
        json!({"data": "noise-16", "hidden": vec![128; 6], "activation": "tanh"}),
    ] {
        let [gpu, cpu] = on_both(with(quick.clone(), more.clone())).await;
        for view in ["plane", "slice"] {
            assert_close(&gpu[view]["loss"], &cpu[view]["loss"], 1e-4, &format!("{view} of {more}"));
        }
    }
}
