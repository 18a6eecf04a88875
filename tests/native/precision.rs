//! A map's `precision`: what it chooses, what it says, and how near single comes to double.

use crate::support::numbers;
use crate::{assert_says, items, reference, refusal, report};
use serde_json::{Value, json};
use std::cell::Cell;
use talweg::labs::Devices;
use talweg::{Error, Host, Session};
use talweg_core::optim::METHODS;

/// `settings` on top of `spec`.
fn with(spec: &Value, settings: Value) -> Value {
    let mut spec = spec.clone();
    for (key, value) in settings.as_object().expect("an object") {
        spec[key] = value.clone();
    }
    spec
}

fn map(settings: Value) -> Value {
    with(&json!({"lab": "sweep", "pictures": false, "resolution": 12, "steps": 20, "backend": "cpu"}), settings)
}

fn bits(values: &Value) -> Vec<u64> {
    numbers(values).iter().map(|value| value.to_bits()).collect()
}

fn is_single(values: &Value) -> bool {
    numbers(values).iter().all(|&value| f64::from(value as f32) == value)
}

#[track_caller]
fn assert_close(found: &Value, expected: &Value, tolerance: f64, what: &str) {
    for (a, b) in numbers(found).iter().zip(numbers(expected)) {
        assert!((a.is_nan() && b.is_nan()) || (a - b).abs() <= tolerance * b.abs().max(1.0), "{what}: {a} is not {b}");
    }
}

/// It cancels the run once there is some progress, if it `is_impatient`.
struct Threads {
    count: usize,
    is_impatient: bool,
    progress: Cell<f64>,
}

impl Threads {
    fn new(count: usize) -> Self {
        Self { count, is_impatient: false, progress: Cell::new(0.0) }
    }
}

impl Host for Threads {
    fn now(&self) -> f64 {
        0.0
    }
    fn threads(&self) -> usize {
        self.count
    }
    fn progress(&self, fraction: f64) {
        self.progress.set(fraction);
    }
    fn is_cancelled(&self) -> bool {
        self.is_impatient && self.progress.get() > 0.0
    }
}

fn run_in(session: &Session, spec: &Value, host: &Threads) -> Value {
    pollster::block_on(session.run(spec, host)).expect("a report").to_json()
}

fn without_gpu() -> Session {
    Session::new(Devices::without_gpu("there is none"))
}

#[test]
fn the_report_says_which_precision_ran_and_why() {
    let large = json!({"backend": "auto", "resolution": 128, "steps": 64});
    let fine = json!({"x": {"range": [3, 3.000001]}});
    let adaptive = json!({"run": {"optimizer": "cagd", "adaptive": true}});
    let search = json!({"run": {"optimizer": "nelder-mead"}});
    let single = json!({"precision": "single"});
    // One session, so that a cached map of the other precision would show.
    let session = without_gpu();
    for (settings, precision, reason, warning) in [
        (json!({}), "double", "default", ""),
        (single.clone(), "single", "asks", ""),
        (json!({"backend": "auto"}), "double", "small", ""),
        (large.clone(), "single", "faster", ""),
        (with(&large, json!({"precision": "double"})), "double", "asks", ""),
        (with(&large, json!({"backend": "cpu"})), "double", "default", ""),
        (with(&large, fine.clone()), "double", "this view", ""),
        (with(&large, adaptive.clone()), "double", "comparing losses", ""),
        (with(&single, fine), "single", "asks", "cannot resolve"),
        (with(&single, adaptive), "single", "asks", "compares losses"),
        (search.clone(), "double", "no kernel", ""),
        (with(&single, search), "double", "no kernel", "It ran in double"),
    ] {
        let report = run_in(&session, &map(settings.clone()), &Threads::new(1));
        let result = &report["result"];
        assert_eq!(result["precision"], precision, "{settings}");
        assert_eq!(is_single(&result["loss"]), precision == "single", "{settings}");
        assert_says(&result["precision_reason"].to_string(), reason);
        assert_eq!(report["compute"][0]["detail"].to_string().contains("single precision"), precision == "single");
        assert_eq!(report["warnings"] == json!([]), warning.is_empty(), "{settings}");
        assert_says(&report["warnings"].to_string(), warning);
    }
}

#[test]
fn double_precision_keeps_a_map_off_the_gpu() {
    let spec = map(json!({"backend": "auto", "resolution": 256, "steps": 200, "precision": "double"}));
    let kept = report(spec.clone());
    assert_eq!(kept["backend"], "cpu");
    assert_says(&kept["compute"][0]["detail"].to_string(), "asks for double precision");
    assert_says(&refusal(with(&spec, json!({"backend": "gpu"}))), "A GPU has no double precision");
    assert_eq!(report(map(json!({"backend": "gpu"})))["result"]["precision"], "single");
}

#[test]
fn every_rule_in_single_precision_agrees_with_double_and_with_the_gpu() {
    for method in METHODS.iter().filter(|method| !method.family.is_search()) {
        let run = json!({"optimizer": method.id, "schedule": {"kind": "uba", "warmup": 3}});
        let x = json!({"param": "lr", "range": [0.01, 0.1], "n": 4});
        let y = json!({"param": "phi", "n": 3});
        let spec = map(json!({"preset": "meander", "noise": 0.2, "run": run, "x": x, "y": y, "outputs": ["end"]}));
        let [single, double, gpu] = [json!({"precision": "single"}), json!({}), json!({"backend": "gpu"})]
            .map(|settings| report(with(&spec, settings))["result"]["end"].take());
        assert!(is_single(&single), "{}", method.id);
        assert_close(&single, &double, 1e-3, method.id);
        assert_close(&single, &gpu, 1e-3, method.id);
    }
}

#[test]
fn single_precision_fails_only_where_double_does() {
    for (formula, reach, lr) in [
        ("log(x y) + sqrt(x + 1)", 2.0, 0.01),
        ("1/(x y)", 2.0, 0.0),
        ("(x y)^2.5 + asin(x/2)", 2.0, 0.001),
        ("x^2 + 10y^2", 2.0, 5.0),
        // These overflow, or underflow into a logarithm, in single precision only.
        ("exp(x y)", 16.0, 0.0),
        ("-log(exp(-x^2 - y^2))", 16.0, 0.1),
        // Far beyond the reach of the series. The products are exact.
        ("sin(1048576x y) + cos(65536x y)", 4.0, 0.0),
    ] {
        let axis = |param| json!({"param": param, "range": [-reach, reach], "n": 9});
        let run = json!({"optimizer": "sgd", "lr": lr});
        let spec = map(
            json!({"formula": formula, "run": run, "x": axis("start.x"), "y": axis("start.y"), "outputs": ["stop"]}),
        );
        let [single, double] =
            ["single", "double"].map(|precision| report(with(&spec, json!({"precision": precision})))["result"].take());
        assert_eq!(single["stop"], double["stop"], "{formula}");
        assert_close(&single["loss"], &double["loss"], 1e-4, formula);
    }
}

#[test]
fn threads_change_no_bit() {
    let formula = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2 + sqrt(x + 4.5) + sin(x y)";
    for (optimizer, resolution) in [("adam", 75), ("momentum", 75), ("lbfgs", 9)] {
        for precision in ["single", "double"] {
            let run = json!({"optimizer": optimizer});
            let spec = map(
                json!({"formula": formula, "run": run, "resolution": resolution, "precision": precision, "outputs": ["end"]}),
            );
            let ends = |count| bits(&run_in(&without_gpu(), &spec, &Threads::new(count))["result"]["end"]);
            let alone = ends(1);
            assert!([0, 2, 7].into_iter().all(|count| ends(count) == alone), "{spec}");
        }
    }
}

#[test]
fn a_map_on_several_threads_can_be_stopped() {
    let host = Threads { is_impatient: true, ..Threads::new(3) };
    let outcome = pollster::block_on(without_gpu().run(&map(json!({"resolution": 512, "steps": 1000})), &host));
    assert!(matches!(outcome, Err(Error::Cancelled)) && host.progress.get() < 0.05);
}

/// `tests/browser/kernels.spec.js` holds the wasm module to the same numbers.
#[test]
fn single_precision_has_the_same_bits_on_every_machine() {
    let reference = reference("single-precision");
    for case in items(&reference["cases"]) {
        let spec = with(&reference["shared"], case["spec"].clone());
        assert_eq!(bits(&report(spec)["result"]["loss"]), bits(&case["loss"]), "{}", case["spec"]);
    }
}
