//! The presets of `training-map`, and what its lessons say.

use crate::training::{self, lesson_figure};
use serde_json::{Value, json};
use talweg_core::report::{Figure, Point};
use talweg_core::spec::Shortcut;
use talweg_lab::axes::SweptAxis;
use talweg_lab::paper::Preset;

pub(super) const FRACTAL: &str = "fractal";
pub(super) const MUP: &str = "mup";

const FRACTAL_IDEA: &str = "Training repeats one function, the step, much as the Mandelbrot set repeats z² + c. The \
    boundary between the rates that train and those that do not is a fractal too: near it, a tiny change of a rate can \
    decide (Sohl-Dickstein, 2024). The preset is that paper's network at half its width, fitting random numbers. The \
    buttons lead to windows that we chose by eye. You can also zoom and pan anywhere.";

const MUP_IDEA: &str = "A wider network usually needs a lower rate, so each width must be tuned again. μP scales each \
    layer's rate and output with the width, so that the rate found on a narrow network also suits a wide one \
    (Yang et al., 2021). With up to eight widths as the rows, each gets a line below, with μP and without. Near their \
    lowest points the lines are flat, so another seed can move the rings.";

/// A window on the fractal.
struct Zoom {
    id: &'static str,
    title: &'static str,
    button: &'static str,
    /// The rates of the hidden layer, and of the output layer.
    ranges: [[f64; 2]; 2],
    resolution: usize,
}

/// Each lies within the one before. The first has the paper's axes, and the others were chosen by eye.
const ZOOMS: [Zoom; 5] = [
    Zoom {
        id: "fractal-whole",
        title: "The fractal: all rates",
        button: "All rates",
        ranges: [[1e-3, 1e6], [1e-3, 1e6]],
        resolution: 384,
    },
    Zoom {
        id: "fractal-shore",
        title: "The fractal: along the boundary",
        button: "Along the boundary",
        ranges: [[0.2, 150.0], [30.0, 100.0]],
        resolution: 352,
    },
    Zoom {
        id: FRACTAL,
        title: "Lesson: a fractal boundary",
        button: "Close up",
        ranges: [[3.3, 5.25], [60.0, 69.0]],
        resolution: 304,
    },
    Zoom {
        id: "fractal-zoom",
        title: "The fractal: 10 times closer",
        button: "Close up × 10",
        ranges: [[3.846, 4.046], [67.2, 68.1]],
        resolution: 304,
    },
    Zoom {
        id: "fractal-deep",
        title: "The fractal: 100 times closer",
        button: "Close up × 100",
        ranges: [[3.853, 3.872], [67.82, 67.92]],
        resolution: 232,
    },
];

impl Zoom {
    fn preset(&self) -> Preset {
        let [x, y] = [0, 1].map(|layer| json!({"param": format!("layer_rates.{layer}"), "range": self.ranges[layer]}));
        let settings = json!({
            "data": "noise-8", "hidden": [8], "activation": "tanh", "biases": false, "loss": "mse", "initial": "normal",
            "parametrization": "mean-field", "batch": 0, "steps": 100, "run": {"optimizer": "sgd", "lr": 1},
            "x": x, "y": y, "resolution": self.resolution, "colour": "trainability", "target_loss": 0.5,
        });
        (self.id, self.title, settings)
    }
}

/// A preset of `training`, as a map of its first run's rate against the scale of the first weights.
fn of_training((id, title, mut settings): Preset) -> Option<Preset> {
    let resolution = match id {
        "digits" => 48,
        "spirals" => 32,
        "quick" => 8,
        _ => return None,
    };
    settings["run"] = settings["runs"][0].take();
    settings["x"] = json!({"param": "lr"});
    settings["y"] = json!({"param": "initial_scale"});
    settings["resolution"] = resolution.into();
    Some((id, title, settings))
}

pub(super) fn presets() -> Vec<Preset> {
    let mup: Value = json!({
        "hidden": [32, 32], "initial": "normal", "parametrization": "mup", "layer_scales": [1, 1, 0], "batch": 64, "steps": 30,
        "run": {"optimizer": "adam", "lr": 0.016}, "resolution": 11, "target_loss": 0.5,
        "x": {"param": "lr", "range": [0.00025, 0.256]},
        "y": {"param": "width", "range": [32, 512], "n": 5},
    });
    let mut presets = Vec::from_iter(training::presets::presets().into_iter().filter_map(of_training));
    presets.extend(ZOOMS.iter().map(Zoom::preset));
    presets.push((MUP, "Lesson: μP across widths", mup));
    presets
}

fn is_fractal(preset: &str) -> bool {
    ZOOMS.iter().any(|zoom| zoom.id == preset)
}

pub(super) fn lesson(preset: &str) -> Option<Figure> {
    match preset {
        MUP => Some(lesson_figure("Tune narrow, train wide", MUP_IDEA)),
        _ => is_fractal(preset).then(|| lesson_figure("The fractal boundary of trainability", FRACTAL_IDEA)),
    }
}

/// For the fractal, buttons to its other windows, from the next one on.
pub(super) fn zoom_buttons(preset: &str) -> Vec<Shortcut> {
    let Some(own) = ZOOMS.iter().position(|zoom| zoom.id == preset) else { return vec![] };
    let others = ZOOMS[own + 1..].iter().chain(&ZOOMS[..own]);
    others.map(|zoom| Shortcut::new(zoom.button, json!({"preset": zoom.id}))).collect()
}

/// For the fractal on its own axes, the outline of the next window.
pub(super) fn next_zoom_frame(preset: &str, axes: &[SweptAxis; 2]) -> Option<[Point; 5]> {
    let [[left, right], [bottom, top]] = ZOOMS.iter().skip_while(|zoom| zoom.id != preset).nth(1)?.ranges;
    let has_own_axes = axes.iter().zip(["layer_rates.0", "layer_rates.1"]).all(|(axis, path)| axis.number.path == path);
    has_own_axes.then_some([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])
}
