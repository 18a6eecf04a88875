//! The `clipped-scion` lab: clipping in the plane, and on a network with a norm for each layer.

mod digits;
mod listing;
mod plane;
pub mod result;
mod studies;

pub(crate) use listing::listing;

use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::report::{Arrays, Body, Figure, Handle, Layer, Plot, Series};
use talweg_core::spec::{Param, Reader, Shortcut, Swatch};
use talweg_lab::Experiment;
use talweg_lab::Lab;
use talweg_lab::charts::{curve, log_axis_around, plot, steps_axis};
use talweg_lab::paper::{Paper, Part, Preset};

pub const LAB: Lab = Lab {
    id: "clipped-scion",
    title: "Clipping in any norm",
    summary: "Steps of a fixed length while the gradient is large, and steepest descent once it is small.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(read(reader, seed)?)),
};

const CLIPPED: Swatch = Swatch { colour: 6, dash: 0 };
const UNCLIPPED: Swatch = Swatch { colour: 3, dash: 0 };
const RHO: Param = Param::new("rho", "Threshold ρ", "While S is above it, steps have a fixed length.").main();
const CONSTRAINED: Param = talweg_core::optim::scion::CONSTRAINED.main();

fn presets() -> Vec<Preset> {
    let network = |more: Value| {
        let usual = json!({"part": "network", "hidden": [32, 32], "activation": "scaled-relu", "biases": false, "initial": "orthogonal", "batch": 64});
        crate::contest::merged(&usual, more)
    };
    vec![
        ("walls", "Steep walls", json!({"part": "cosh"})),
        ("box", "Inside a box", json!({"part": "box", "constrained": true, "norm": "sign", "gamma": 0.2, "rho": 1})),
        ("digits", "A network, at a constant rate", network(json!({}))),
        ("decay", "A network, as the rate decays", network(json!({"decay": true, "lr": 0.125}))),
        (
            "quick",
            "Quick",
            network(
                json!({"data": "moons", "hidden": [6], "biases": true, "steps": 20, "baselines": [], "resolution": 2, "seeds": 1}),
            ),
        ),
    ]
}

pub fn read(reader: &mut Reader, seed: u64) -> Result<Part> {
    Part::read(reader, presets(), &[("data", "digits"), ("decay", "digits")], about, |reader, part| {
        Ok(match part {
            "network" => Box::new(digits::Digits::read(reader, seed)?) as Box<dyn Experiment>,
            _ => Box::new(plane::InPlane::read(reader, seed, part == "box")?),
        })
    })
}

/// S at each step of some runs, against a threshold that can be dragged.
fn gap_figure(arrays: &mut Arrays, runs: &[(&str, Swatch, &[f64])], rho: f64, steps: usize, timed: bool) -> Figure {
    let values = runs.iter().flat_map(|run| run.2).map(|gap| gap.clamp(1e-5 * rho, 1e9 * rho));
    let up = log_axis_around("S", values.chain([rho / 2.0, rho * 2.0]));
    let mut layers = vec![curve(arrays, "", None, &[[0.0, rho], [steps as f64, rho]])];
    layers.extend(runs.iter().rev().map(|&(label, swatch, gaps)| {
        let y = arrays.put(&[], gaps.to_vec());
        let label = label.into();
        let swatch = Some(swatch);
        Layer::Series(Series { y, label, swatch, timed, ..Series::default() })
    }));
    let handles =
        vec![Handle { label: "ρ".into(), at: [0.92 * steps as f64, rho], paths: [None, Some("rho".into())] }];
    let caption =
        "Above the line a step has its full length. Below it, the step shrinks with S. Drag the line by its handle.";
    let picture = Plot { handles, ..plot([steps_axis("step", steps), up], 1.8, layers) };
    Figure::new("gap", "S against the threshold", caption, Body::Plot(picture)).aside()
}

fn about() -> Paper {
    Paper {
        idea: "Every norm has a best direction: the point u of its unit ball that is most aligned with the gradient d. \
               Scion always steps a fixed length that way, which is safe on steep walls but never settles. Steepest \
               descent scales the step by S = ⟨d, u⟩, which settles but is thrown out by the walls. Clipping S at ρ \
               takes the better half of each. For a network, each layer has a norm of its own and S is their sum.",
        formula: &[
            "<mi>S</mi><mo>=</mo><munder><mo>∑</mo><mi>l</mi></munder><mtext>⟨</mtext><msub><mi>d</mi><mi>l</mi></msub><mtext>,&#8201;</mtext><msub><mi>r</mi><mi>l</mi></msub><msub><mi>u</mi><mi>l</mi></msub><mtext>⟩,</mtext>",
            "<msub><mi>x</mi><mi>l</mi></msub><mo>←</mo><msub><mi>x</mi><mi>l</mi></msub><mo>−</mo><mi>γ</mi><mtext>&#8201;</mtext><mi>min</mi><mtext>(</mtext><mi>ρ</mi><mtext>,&#8201;</mtext><mi>S</mi><mtext>)&#8201;</mtext><msub><mi>r</mi><mi>l</mi></msub><msub><mi>u</mi><mi>l</mi></msub>",
        ],
        citation: "Pethick, Xie, Erdogan, Antonakopoulos, Silveti-Falls and Cevher, “Generalized Gradient Norm Clipping & \
                   Non-Euclidean (L₀, L₁)-Smoothness”, NeurIPS 2025, arXiv 2506.01913.",
        fidelity: "The norms and steps match the authors' code to 1e-8, with its Newton-Schulz iteration in double precision. \
                   Variant 1 and the Euclidean norm follow the paper's text alone, and keeping S from going negative is our \
                   addition. The paper trains on CIFAR-10, ImageNet and text, with up to a billion weights; this network has \
                   a few thousand.",
        tries: vec![
            Shortcut::new("Step to the corners of a square", json!({"preset": "walls", "norm": "sign"})),
            Shortcut::new("Train on digits", json!({"preset": "digits"})),
            Shortcut::new("Let the rate decay", json!({"preset": "decay"})),
        ],
    }
}
