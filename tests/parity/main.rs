//! The GPU against PyTorch's vectors and against the CPU. These tests run natively and in a browser.
//!
//! They need an adapter, and fail without one.

mod covering;
mod methods;
#[cfg(feature = "learning")]
mod networks;
#[path = "../support/mod.rs"]
mod support;

#[cfg(not(target_arch = "wasm32"))]
use pollster::test as gpu_test;
use serde_json::{Value, json};
use support::{Dice, modern_cases, numbers, pytorch_cases, run, worst_miss};
use talweg_core::optim::METHODS;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as gpu_test;

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

/// The results of `spec` on the GPU and on the CPU.
async fn on_both(mut spec: Value) -> [Value; 2] {
    let mut results = [Value::Null, Value::Null];
    for (result, backend) in results.iter_mut().zip(["gpu", "cpu"]) {
        spec["backend"] = json!(backend);
        let mut report = run(&spec).await;
        assert_eq!((&report["backend"], &report["warnings"]), (&json!(backend), &json!([])), "{spec}");
        *result = report["result"].take();
    }
    results
}

fn assert_close(gpu: &Value, cpu: &Value, tolerance: f64, what: &str) {
    let gpu = numbers(gpu);
    let cpu = numbers(cpu);
    assert!(gpu.len() == cpu.len() && !cpu.is_empty(), "{what}: {} numbers against {}", gpu.len(), cpu.len());
    for (index, (a, b)) in gpu.iter().zip(&cpu).enumerate() {
        let agree = (a.is_nan() && b.is_nan()) || (a - b).abs() <= tolerance * b.abs().max(1.0);
        assert!(agree, "{what}: entry {index} is {a} on the GPU and {b} on the CPU");
    }
}

fn starts(range: [f64; 2], n: usize) -> [Value; 2] {
    ["start.x", "start.y"].map(|param| json!({"param": param, "range": range, "n": n}))
}

#[gpu_test]
async fn pytorch_trajectories_hold_in_single_precision() {
    let mut worst: f64 = 0.0;
    for (mut spec, case) in pytorch_cases() {
        spec["backend"] = json!("gpu");
        let report = run(&spec).await;
        assert_eq!((&report["compute"][0]["task"], &report["compute"][0]["backend"]), (&json!("paths"), &json!("gpu")));
        let miss = worst_miss(&report["result"]["runs"][0]["path"], &case);
        // The README states 1.7e-6.
        assert!(miss < 8e-6, "{spec} misses by {miss}");
        worst = worst.max(miss);
    }
    // Single precision cannot come this close, so this would mean that the CPU did the work.
    assert!(worst > 1e-9);
    support::note(&format!("worst miss of PyTorch's positions on the GPU: {worst:e}"));
}

#[gpu_test]
async fn other_packages_trajectories_hold_in_single_precision() {
    for (mut spec, case) in modern_cases() {
        spec["backend"] = json!("gpu");
        let report = run(&spec).await;
        assert_eq!((&report["compute"][0]["task"], &report["compute"][0]["backend"]), (&json!("paths"), &json!("gpu")));
        let miss = worst_miss(&report["result"]["runs"][0]["path"], &case);
        support::note(&format!("miss of {} on the GPU: {miss:e}", case["optimizer"]));
        // SOAP's vectors were made in single precision, and Prodigy's growing estimate magnifies rounding.
        let tolerance = if case["optimizer"] == "soap" || case["optimizer"] == "prodigy" { 1e-4 } else { 8e-6 };
        assert!(miss < tolerance, "{spec} misses by {miss}");
    }
}

#[gpu_test]
async fn rules_that_know_layers_agree() {
    let formula = "(x1*x2 - 1)^2 + (x3*x4 - 0.5)^2 + sin(x1 + x3)/4 + (x2 - x4)^2/9";
    for mut run in [
        json!({"optimizer": "muon"}),
        json!({"optimizer": "soap"}),
        json!({"optimizer": "shampoo"}),
        json!({"optimizer": "adamw", "cautious": true, "amsgrad": true}),
        json!({"rule": "v = b*v + g^2; x -= lr*hvp(g)/layer_norm(g)/sqrt(1 + row_mean(v)); stop if t == 9"}),
    ] {
        run["shapes"] = json!("2x2");
        let spec =
            json!({"formula": formula, "start": [0.4, -0.6, 1.1, 0.2], "steps": 15, "noise": 0.1, "runs": [run]});
        let [gpu, cpu] = on_both(spec).await;
        assert_close(&gpu["runs"][0]["path"], &cpu["runs"][0]["path"], 1e-4, &run.to_string());
    }
}

#[gpu_test]
async fn maps_under_constraints_agree() {
    for constraints in
        ["x^2 + y^2 <= 1", "0 <= x <= 1; y >= 0.5", "x + 2y <= 1; x - y <= 1; x >= -1", "x^2 + 2y^2 <= 1; x = y^2"]
    {
        for run in
            [json!({"optimizer": "momentum", "lr": 0.002}), json!({"rule": "m = b*m + g; x -= lr*m/(1 + norm(m))"})]
        {
            let [x, y] = starts([-1.5, 1.5], 5);
            let spec = json!({
                "lab": "sweep", "formula": "(x - 2)^2 + 3(y - 1)^2", "constraints": constraints, "steps": 50, "run": run,
                "x": x, "y": y, "outputs": ["end"],
            });
            let [gpu, cpu] = on_both(spec).await;
            assert_close(&gpu["end"], &cpu["end"], 1e-4, constraints);
        }
    }
}

#[gpu_test]
async fn himmelblau_basins_agree() {
    let [x, y] = starts([-5.0, 5.0], 256);
    let [gpu, cpu] =
        on_both(json!({"lab": "sweep", "preset": "himmelblau", "x": x, "y": y, "outputs": ["basin"]})).await;
    let gpu = numbers(&gpu["basin"]);
    let cpu = numbers(&cpu["basin"]);
    for basin in 0..4 {
        assert!(cpu.iter().filter(|&&found| found == f64::from(basin)).count() > 5000, "basin {basin} is missing");
    }
    assert_eq!([gpu.len(), cpu.len()], [256 * 256; 2]);
    let differing = gpu.iter().zip(&cpu).filter(|(a, b)| a.to_bits() != b.to_bits()).count();
    // The README states that all pixels agree. Another driver's rounding may move up to four on a basin's boundary.
    assert!(differing <= 4, "{differing} pixels differ");
    support::note(&format!("pixels of Himmelblau's basins on which GPU and CPU differ: {differing}"));
}

#[gpu_test]
async fn shaders_of_random_formulas_match_the_cpu() {
    let mut dice = Dice::new(11);
    for _ in 0..40 {
        // One step puts the gradient in `end` and makes the shader, not a table, compute the loss.
        let formula = format!("{} + 0x + 0y", dice.smooth_formula(4));
        let [x, y] = starts([-1.9, 2.1], 6);
        let run = json!({"optimizer": "sgd", "lr": 0.05});
        let spec =
            json!({"lab": "sweep", "formula": formula, "steps": 1, "run": run, "x": x, "y": y, "outputs": ["end"]});
        let [gpu, cpu] = on_both(spec).await;
        assert_close(&gpu["end"], &cpu["end"], 2e-4, &formula);
        assert_close(&gpu["loss"], &cpu["loss"], 1e-3, &formula);
    }
}

#[gpu_test]
async fn shaders_agree_at_kinks_poles_and_the_edges_of_domains() {
    let formulas = [
        "x^3+y^2",
        "tanh(1000x) + 0y",
        "tanh(1000(x+y))",
        "log(x) + 0y",
        "log(x*y)",
        "sqrt(x*y)",
        "(x*y)^a",
        "(x*y)^2.5",
        "1/(x*y)",
        "sqrt(x^2+y^2)",
        "abs(x)+max(x,y)",
        "atan2(y,x)",
        "asin(x*y)",
        "sin(300x*y)",
        "sigmoid(500(x+y))",
        "softplus(200(x-y))",
        "x*y/0",
        "1e-40x*y + x/(y^2+1e-40)^0",
        "log(-1) + x*y",
    ];
    for formula in formulas {
        let [x, y] = starts([-2.0, 2.0], 9);
        let constants = if formula.contains("^a") { json!({"a": 3}) } else { json!({}) };
        // At rate 0 a gradient that is not finite still spoils the point.
        let run = json!({"optimizer": "sgd", "lr": 0});
        let spec = json!({"lab": "sweep", "formula": formula, "constants": constants, "steps": 1, "run": run, "x": x, "y": y, "outputs": ["stop"]});
        let [gpu, cpu] = on_both(spec).await;
        assert_eq!(gpu["stop"], cpu["stop"], "{formula}");
        assert_eq!(cpu["diverged"], 0, "{formula}");
        assert_close(&gpu["loss"], &cpu["loss"], 2e-4, formula);
    }
}

#[gpu_test]
async fn erf_roots_and_reciprocal_functions_agree_with_their_gradients() {
    let formulas = [
        "erf(x y)",
        "erf(1000(x + y - 0.1))",
        "log(erfc(x y))",
        r"\sqrt[5]{x y}",
        "cot(x y/4 + 1.5) + sec(x y/4)",
        "sech(x y) + coth(x y + 5)",
        "x y if 0 < x y < 1 or x > 2 else erf(x - y)",
    ];
    for formula in formulas {
        let [x, y] = starts([-1.9, 2.1], 12);
        let run = json!({"optimizer": "sgd", "lr": 0.01});
        let spec =
            json!({"lab": "sweep", "formula": formula, "steps": 1, "run": run, "x": x, "y": y, "outputs": ["end"]});
        let [gpu, cpu] = on_both(spec).await;
        assert!(numbers(&cpu["loss"]).iter().all(|loss| loss.is_finite()), "{formula}");
        assert_close(&gpu["end"], &cpu["end"], 2e-5, formula);
        assert_close(&gpu["loss"], &cpu["loss"], 2e-4, formula);
    }
}

#[gpu_test]
async fn every_rule_agrees_under_noise_and_a_swept_schedule() {
    for method in METHODS.iter().filter(|method| !method.family.is_search()) {
        let run = json!({"optimizer": method.id, "schedule": {"kind": "uba", "warmup": 3, "phases": 2}});
        let x = json!({"param": "lr", "range": [0.01, 0.1], "n": 4});
        let y = json!({"param": "phi", "n": 3});
        let spec = json!({"lab": "sweep", "preset": "meander", "steps": 20, "noise": 0.2, "run": run, "x": x, "y": y, "outputs": ["end"]});
        let [gpu, cpu] = on_both(spec).await;
        assert_close(&gpu["end"], &cpu["end"], 1e-3, method.id);
    }
}

#[gpu_test]
async fn divergence_is_declared_at_the_same_step() {
    let spec = json!({"formula": "x^2+10y^2", "start": [1, 1], "runs": [{"lr": 0.11}, {"lr": 1e30}]});
    for result in on_both(spec).await {
        for (run, step) in [(0, 77), (1, 1)] {
            let stop = &result["runs"][run]["stop"];
            assert_eq!((&stop["reason"], &stop["step"]), (&json!("diverged"), &json!(step)));
        }
    }
}

#[gpu_test]
async fn cells_that_run_in_lockstep_give_the_bits_of_those_that_run_alone() {
    let axis = |param, range: [f64; 2], n| json!({"param": param, "range": range, "n": n});
    let outputs = ["loss", "end", "steps", "stop"];
    let sweep = async |optimizer, n: usize| {
        let spec = json!({
            "lab": "sweep", "backend": "gpu", "pictures": false, "outputs": outputs, "steps": 200, "noise": 0.1,
            "formula": "(x^2 + y - 11)^2 + (x + y^2 - 7)^2 + sqrt(x + 4.5)", "run": {"optimizer": optimizer, "lr": 0.02},
            "x": axis("start.x", [-8.0, 8.0], n), "y": axis("start.y", [-8.0, 8.0], n),
        });
        support::run(&spec).await["result"].take()
    };
    let every_eighth = |list: &Value| list.as_array().expect("a list").iter().step_by(8).cloned().collect::<Vec<_>>();
    for optimizer in ["momentum", "adam"] {
        // The small grid is too little work for lanes, and the large one does not fill its last invocation.
        let alone = sweep(optimizer, 17).await;
        let lockstep = sweep(optimizer, 129).await;
        for name in outputs {
            let sample: Value = every_eighth(&lockstep[name]).iter().map(every_eighth).collect();
            assert_eq!(sample, alone[name], "{name} of {optimizer}");
        }
        assert!(alone["undefined"] != 0 && numbers(&alone["loss"]).iter().any(|loss| loss.is_finite()));
    }
}

#[gpu_test]
async fn long_runs_resume_across_dispatches() {
    // Most runs leave the domain, each column at a step of its own, so an invocation's lanes stop one by one and in
    // different dispatches. Every x is exact in single precision.
    let [x, y] = [("start.x", [0.25, 0.25 + 63.0 / 64.0], 64), ("start.y", [0.5, 1.0], 64)]
        .map(|(param, range, n)| json!({"param": param, "range": range, "n": n}));
    let [gpu, cpu] = on_both(json!({
        "lab": "sweep", "formula": "x + y^2 + 1e-20 sqrt(x + 1e-5)", "run": {"optimizer": "sgd", "lr": 2.0_f64.powi(-14)}, "steps": 14_000,
        "x": x, "y": y, "pictures": false, "outputs": ["end", "stop"],
    }))
    .await;
    assert_eq!(gpu["stop"], cpu["stop"]);
    assert!(cpu["undefined"] != 0 && cpu["undefined"] != 64 * 64);
    assert_close(&gpu["end"], &cpu["end"], 1e-4, "ends");
}

#[gpu_test]
async fn a_long_path_is_recorded_across_dispatches() {
    let runs = json!([{"optimizer": "momentum", "lr": 1e-5}, {"optimizer": "sgd", "lr": 1.0005}]);
    let [gpu, cpu] = on_both(json!({"formula": "x^2 + y^2/4", "start": [1, 1], "steps": 20_000, "runs": runs})).await;
    assert_close(&gpu["runs"][0]["path"], &cpu["runs"][0]["path"], 1e-4, "the path");
    let stops = [&gpu, &cpu].map(|result| &result["runs"][1]["stop"]);
    assert_eq!(stops.map(|stop| &stop["reason"]), ["diverged"; 2]);
    assert_close(&stops[0]["step"], &stops[1]["step"], 1e-3, "the step of divergence");
}

#[gpu_test]
async fn sine_and_cosine_are_as_exact_as_their_argument() {
    // The starts are exact in single precision, and with a rate of 0 the loss is the formula's value at each.
    for (formula, reach) in [("sin(x + y)", 4.0), ("cos(x + y)", 4.0), ("sin(x + y)", 1024.0), ("cos(x + y)", 1024.0)] {
        let [x, _] = starts([-reach, reach], 65);
        let [_, y] = starts([0.0, reach / 32.0], 33);
        let run = json!({"optimizer": "sgd", "lr": 0});
        let spec =
            json!({"lab": "sweep", "formula": formula, "steps": 1, "run": run, "x": x, "y": y, "pictures": false});
        let [gpu, cpu] = on_both(spec).await;
        assert_close(&gpu["loss"], &cpu["loss"], 2e-7, formula);
    }
}
