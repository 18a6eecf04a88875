//! What the native and the browser tests share.

use serde_json::{Value, json};
use talweg::labs::{Devices, Host, Session};
use talweg_core::random::{Distribution, draw};

/// A clock that stands still: batches then grow as fast as they can.
struct Timeless;

impl Host for Timeless {
    fn now(&self) -> f64 {
        0.0
    }
}

thread_local! {
    // Never dropped: wgpu's own thread-locals may be gone by the time that this one is.
    static DEVICES: std::mem::ManuallyDrop<Devices> = Default::default();
}

pub async fn run(spec: &Value) -> Value {
    let session = Session::new(DEVICES.with(|devices| Devices::clone(devices)));
    session.run(spec, &Timeless).await.unwrap_or_else(|error| panic!("{spec}: {error}")).to_json()
}

/// `spec` with the keys of `more`.
#[cfg(feature = "learning")]
pub fn with(mut spec: Value, more: Value) -> Value {
    spec.as_object_mut().expect("an object").extend(more.as_object().expect("an object").clone());
    spec
}

/// Prints a measured figure, for `--nocapture`.
pub fn note(text: &str) {
    #[cfg(target_arch = "wasm32")]
    wasm_bindgen_test::console_log!("{text}");
    #[cfg(not(target_arch = "wasm32"))]
    println!("{text}");
}

/// The numbers in nested arrays, with NaN for `null`.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Null => vec![f64::NAN],
        _ => vec![value.as_f64().expect("a number")],
    }
}

/// The largest difference, or infinity if the lengths differ or a number is missing.
pub fn difference(a: &[f64], b: &[f64]) -> f64 {
    let gaps = a.iter().zip(b).map(|(a, b)| if (a - b).is_nan() { f64::INFINITY } else { (a - b).abs() });
    gaps.fold(if a.len() == b.len() { 0.0 } else { f64::INFINITY }, f64::max)
}

pub fn pytorch_reference() -> Value {
    serde_json::from_str(include_str!("../reference/classic-optimizers.json")).expect("JSON")
}

/// Each PyTorch run as a spec, with its record.
pub fn pytorch_cases() -> Vec<(Value, Value)> {
    let reference = pytorch_reference();
    let spec = |case: &Value| {
        let mut run = case["hyper"].clone();
        (run["optimizer"], run["schedule"]) = (case["optimizer"].clone(), case["schedule"].clone());
        let formula = &reference["landscapes"][case["landscape"].as_str().expect("a name")]["formula"];
        json!({"lab": "landscape", "formula": formula, "start": case["start"], "steps": case["steps"], "runs": [run]})
    };
    let cases: Vec<_> =
        reference["cases"].as_array().expect("cases").iter().map(|case| (spec(case), case.clone())).collect();
    assert_eq!(cases.len(), 45);
    cases
}

/// The same for the runs of other packages' optimizers.
pub fn modern_cases() -> Vec<(Value, Value)> {
    let reference: Value = serde_json::from_str(include_str!("../reference/modern-optimizers.json")).expect("JSON");
    let spec = |case: &Value| {
        let mut run = case["hyper"].clone();
        run["optimizer"] = case["optimizer"].clone();
        json!({"formula": case["formula"], "start": case["start"], "steps": case["steps"], "runs": [run]})
    };
    let cases = reference["cases"].as_array().expect("cases");
    assert_eq!(cases.len(), 24);
    cases.iter().map(|case| (spec(case), case.clone())).collect()
}

pub fn worst_miss(path: &Value, case: &Value) -> f64 {
    let found: Vec<f64> = numbers(&case["at"]).iter().flat_map(|&step| numbers(&path[step as usize])).collect();
    difference(&found, &numbers(&case["xy"]))
}

/// Seeded choices for property tests.
pub struct Dice {
    seed: u64,
    count: u64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { seed, count: 0 }
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.count += 1;
        low + (high - low) * draw(Distribution::Uniform, self.seed, self.count, 0)
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.between(0.0, items.len() as f64) as usize]
    }

    /// A formula in x and y that is smooth and moderate everywhere, and uses every smooth primitive.
    pub fn smooth_formula(&mut self, depth: usize) -> String {
        const SHAPES: &[&str] = &[
            "(A + B)",
            "(A - B)",
            "(A*B/2)",
            "(A/(2 + B^2))",
            "sin(A)",
            "cos(2A)",
            "tanh(A)",
            "exp(-A^2)",
            "log(1 + A^2)",
            "sqrt(1 + A^2)",
            "(sin(A)^3)",
            "((2 + cos(A))^sin(B))",
            "atan(A)",
            "atan2(A, 1 + B^2)",
            "sigmoid(A)",
            "softplus(A)",
            "sinh(cos(A))",
            "cosh(sin(A))",
            "tan(sin(A))",
            "asin(sin(A)/2)",
            "acos(cos(A)/2)",
            "((1 + A^2)^-1.5)",
            "(-A)",
            "hypot(A, B, 1)",
            "cbrt(1 + A^2)",
            "asinh(A)",
            "acosh(2 + A^2)",
            "atanh(sin(A)/2)",
        ];
        if depth == 0 {
            return (*self.pick(&["x", "y", "x", "y", "(0.7)", "(x*y/3)"])).into();
        }
        let shape = *self.pick(SHAPES);
        shape.replace('A', &self.smooth_formula(depth - 1)).replace('B', &self.smooth_formula(depth - 1))
    }
}

/// The rows of nested arrays.
pub fn rows(value: &Value) -> Vec<Vec<f64>> {
    value.as_array().expect("rows").iter().map(numbers).collect()
}
