//! The `rhgd` lab: a ball that is stopped at random times, and the race of the algorithm that is made of it.

mod ball;
mod course;
mod listing;
pub mod method;
mod race;
pub(crate) mod result;
mod studies;

pub(crate) use listing::listing;

use serde_json::json;
use talweg_core::error::Result;
use talweg_core::spec::{Reader, Shortcut};
use talweg_lab::paper::{Paper, Part, Preset};
use talweg_lab::{Experiment, Lab};

pub const LAB: Lab = Lab {
    id: "rhgd",
    title: "Hamiltonian descent",
    summary: "A frictionless ball that is stopped at random times descends as fast as Nesterov's method.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(read(reader, seed)?)),
};

fn presets() -> Vec<Preset> {
    vec![
        ("ball", "A ball without friction", json!({"part": "ball"})),
        ("resonance", "Fixed flights can resonate", json!({"part": "resonance"})),
        ("race", "The race against Nesterov", json!({"part": "race"})),
        (
            "overestimate",
            "When α̂ is 100 times too large",
            json!({"part": "race", "kappa": 1e5, "misjudgement": 100, "seeds": 6}),
        ),
        (
            "misspecified",
            "The authors' setting (κ = 10⁷)",
            json!({"part": "race", "kappa": 1e7, "misjudgement": 200, "steps": 100_000, "tolerance": 1e-30}),
        ),
        ("flat", "With a flat direction", json!({"part": "race", "flat": true, "steps": 1000, "tolerance": 1e-30})),
        ("data", "Logistic regression", json!({"part": "data"})),
        ("quick", "Quick", json!({"part": "race", "kappa": 1000, "dimension": 10, "seeds": 1})),
    ]
}

fn read(reader: &mut Reader, seed: u64) -> Result<Part> {
    Part::read(
        reader,
        presets(),
        &[("data", "data"), ("kappa", "race"), ("misjudgement", "race")],
        about,
        |reader, part| {
            Ok(match part {
                "race" => Box::new(race::Race::on_quadratic(reader, seed)?) as Box<dyn Experiment>,
                "data" => Box::new(race::Race::on_data(reader, seed)?),
                _ => Box::new(ball::Rolling::read(reader, seed, part == "resonance")?),
            })
        },
    )
}

fn about() -> Paper {
    Paper {
        idea: "A ball without friction keeps its energy, so released from rest it can never be higher than it began. \
               Stopping it dead is therefore a descent step. Short flights are no better than gradient descent, and long \
               ones of a fixed length can resonate. Flights of a random length do neither, and reach Nesterov's \
               accelerated rate. RHGD is that process in steps of h, with two gradients for each.",
        formula: &[
            "<mi>x</mi><mo>←</mo><mi>x</mi><mo>+</mo><mi>h</mi><mi>y</mi><mo>−</mo><msup><mi>h</mi><mn>2</mn></msup><mi mathvariant=\"normal\">∇</mi><mi>f</mi><mtext>(</mtext><mi>x</mi><mo>+</mo><mi>h</mi><mi>y</mi><mtext>),</mtext>",
            "<mi>y</mi><mo>←</mo><mi>y</mi><mo>−</mo><mi>h</mi><mi mathvariant=\"normal\">∇</mi><mi>f</mi><mtext>(</mtext><mi>x</mi><mtext>),</mtext>",
            "<mi>y</mi><mo>←</mo><mn>0</mn><mtext>&#160;with probability&#160;</mtext><mi>h</mi><msqrt><mover><mi>α</mi><mo>^</mo></mover></msqrt>",
        ],
        citation: "Fu and Wibisono, “Hamiltonian Descent Algorithms for Optimization: Accelerated Rates via Randomized \
                   Integration Time”, NeurIPS 2025, arXiv 2505.12553.",
        fidelity: "RHGD, its three baselines and the adaptive step match the authors' code to 1e-9 on recorded random \
                   numbers. HF-opt and RHF follow the paper's text; off a quadratic their flow is a leapfrog simulation. \
                   The paper's experiments were not available, so the problems here are a reconstruction at a similar scale.",
        tries: vec![
            Shortcut::new("Make fixed flights resonate", json!({"preset": "resonance"})),
            Shortcut::new("Race Nesterov's method", json!({"preset": "race"})),
            Shortcut::new("Overestimate the convexity", json!({"preset": "overestimate"})),
        ],
    }
}
