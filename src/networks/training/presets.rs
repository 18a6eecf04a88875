//! The presets of `training`. A map shares the settings of some.

use serde_json::{Value, json};
use talweg_core::spec::Reader;
use talweg_lab::paper::Preset;

pub(super) const EDGE_OF_STABILITY: &str = "edge-of-stability";
pub(super) const GROKKING: &str = "grokking";
pub(super) const MODE_CONNECTIVITY: &str = "mode-connectivity";

fn cosine(optimizer: &str, lr: f64) -> Value {
    json!({"optimizer": optimizer, "lr": lr, "schedule": {"kind": "cosine"}})
}

fn lessons() -> [Preset; 3] {
    [
        (
            EDGE_OF_STABILITY,
            "Lesson: the edge of stability",
            json!({
                "data": "chebyshev", "hidden": [100], "activation": "tanh", "output_bias": false, "initial": "xavier",
                "layer_scales": [1.9, 1], "batch": 0, "steps": 20_000, "measure": "sharpness",
                "runs": [{"optimizer": "sgd", "lr": 0.2}, {"optimizer": "sgd", "lr": 0.14}],
            }),
        ),
        (
            GROKKING,
            "Lesson: grokking",
            json!({
                "data": "modular-addition", "hidden": [64], "activation": "square", "biases": false, "loss": "mse",
                "initial": "normal", "layer_scales": [1, 0.125], "train_share": 0.7, "batch": 0, "steps": 900,
                "runs": [{"optimizer": "sgd", "lr": 21.16}],
            }),
        ),
        (
            MODE_CONNECTIVITY,
            "Lesson: the path between two minima",
            json!({
                "hidden": [64, 64], "biases": false, "batch": 64, "steps": 400, "twin": true, "resolution": 31,
                "runs": [{"optimizer": "adam", "lr": 0.003}],
            }),
        ),
    ]
}

pub(crate) fn presets() -> Vec<Preset> {
    let mut presets = vec![
        (
            "digits",
            "Handwritten digits",
            json!({"runs": [cosine("adamw", 0.03), cosine("momentum", 0.2), cosine("muon", 0.06)]}),
        ),
        (
            "spirals",
            "Two spirals",
            json!({
                "data": "spirals", "hidden": [24, 24], "activation": "tanh", "steps": 1000, "batch": 64,
                "runs": [cosine("adam", 0.02), cosine("momentum", 0.2)],
            }),
        ),
        (
            "norms",
            "Matrix norms: Muon and Scion",
            json!({
                "hidden": [32, 32], "activation": "scaled-relu", "biases": false, "initial": "orthogonal", "batch": 64,
                "runs": [
                    {"optimizer": "clipped-scion", "lr": 0.0625, "rho": 2},
                    {"optimizer": "scion", "lr": 0.011},
                    {"optimizer": "muon", "lr": 0.0078, "adam_lr": 0.016},
                ],
            }),
        ),
        (
            "overfitting",
            "Overfitting, with L-BFGS",
            json!({
                "data": "moons", "hidden": [16, 16], "activation": "tanh", "batch": 0,
                "runs": [{"optimizer": "lbfgs"}, {"optimizer": "adam"}],
            }),
        ),
        (
            "quick",
            "Quick",
            json!({"data": "moons", "hidden": [8], "steps": 60, "resolution": 15, "runs": [cosine("adam", 0.1)]}),
        ),
        ("custom", "A pixel of a map", json!({"runs": [{"optimizer": "adam"}]})),
    ];
    presets.extend(lessons());
    presets
}

/// With a table of the user's, the preset in use gives only the settings, so the menu must not name its data.
pub(crate) fn named_for_data(mut presets: Vec<Preset>, reader: &Reader) -> Vec<Preset> {
    let is_table = |data: &Value| data.as_str().is_none_or(|text| text.contains('\n'));
    let in_use = reader.peek("preset").and_then(Value::as_str).unwrap_or("digits");
    if reader.peek("data").is_some_and(is_table)
        && let Some((_, title, _)) = presets.iter_mut().find(|(id, ..)| *id == in_use)
    {
        *title = "Your own table";
    }
    presets
}
