//! Test functions, and the experiments made of them.

use serde_json::{Value, json};
use talweg_lab::paper::Preset;

const BRANIN: &str = "(x2 - 5.1x1^2/(4pi^2) + 5x1/pi - 6)^2 + 10(1 - 1/(8pi))cos(x1) + 10";
const ACKLEY: &str = "20 + e - 20exp(-0.2sqrt((x1^2 + x2^2)/2)) - exp((cos(2pi x1) + cos(2pi x2))/2)";
const WAVES: &str = "sin(3x) + 0.15(x - 1)^2";
const HARTMANN: &str = "-exp(-(10(x1 - 0.1312)^2 + 3(x2 - 0.1696)^2 + 17(x3 - 0.5569)^2 + \
      3.5(x4 - 0.0124)^2 + 1.7(x5 - 0.8283)^2 + 8(x6 - 0.5886)^2)) \
    - 1.2exp(-(0.05(x1 - 0.2329)^2 + 10(x2 - 0.4135)^2 + 17(x3 - 0.8307)^2 + \
      0.1(x4 - 0.3736)^2 + 8(x5 - 0.1004)^2 + 14(x6 - 0.9991)^2)) \
    - 3exp(-(3(x1 - 0.2348)^2 + 3.5(x2 - 0.1451)^2 + 1.7(x3 - 0.3522)^2 + \
      10(x4 - 0.2883)^2 + 17(x5 - 0.3047)^2 + 8(x6 - 0.665)^2)) \
    - 3.2exp(-(17(x1 - 0.4047)^2 + 8(x2 - 0.8828)^2 + 0.05(x3 - 0.8732)^2 + \
      10(x4 - 0.5743)^2 + 0.1(x5 - 0.1091)^2 + 14(x6 - 0.0381)^2))";

fn with(mut base: Value, more: Value) -> Value {
    more.as_object().into_iter().flatten().for_each(|(key, value)| base[key] = value.clone());
    base
}

fn branin(more: Value) -> Value {
    with(json!({"formula": BRANIN, "bounds": [[-5, 10], [0, 15]], "noise_size": 2, "crash_size": 100}), more)
}

/// The defaults of a formula that the spec itself gives.
fn custom() -> Preset {
    ("custom", "Your formula", json!({"seeds": 1}))
}

pub fn plain() -> Vec<Preset> {
    let waves = json!({"formula": WAVES, "bounds": [[-3, 4]], "noise_size": 0.05, "crash_size": 2.5});
    let hartmann = json!({"formula": HARTMANN, "bounds": vec![[0, 1]; 6]});
    vec![
        ("branin", "Three minima in fifty tries", branin(json!({}))),
        (
            "line",
            "One variable, point by point",
            with(waves, json!({"initial": 3, "evaluations": 7, "baselines": [], "seeds": 1})),
        ),
        ("noisy", "Noise hides the best point", branin(json!({"noise": "gaussian"}))),
        ("hartmann6", "Six variables, in slices", hartmann),
        ("quick", "Quick", branin(json!({"initial": 5, "evaluations": 12, "seeds": 1}))),
        custom(),
    ]
}

pub fn of_the_paper() -> Vec<Preset> {
    let ackley = json!({"formula": ACKLEY, "bounds": [[-3, 5], [-3, 5]], "noise": "nonstationary", "noise_size": 0.1});
    let swell = json!({"formula": "sin(1.5x) + 0.25x", "bounds": [[-3, 3]], "noise_size": 0.08, "crash_size": 3});
    vec![
        ("crashes", "One run in five crashes", branin(json!({}))),
        ("outliers", "Outliers on a line", with(swell, json!({"initial": 18, "evaluations": 26, "baselines": ["ts"]}))),
        ("heavy", "Heavy-tailed noise", branin(json!({"noise": "heavy"}))),
        ("gaussian", "Plain noise: nothing to gain", branin(json!({"noise": "gaussian"}))),
        ("nonstationary", "A changing amplitude", ackley),
        ("quick", "Quick", branin(json!({"evaluations": 16, "seeds": 1}))),
        custom(),
    ]
}
