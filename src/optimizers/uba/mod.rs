//! The `uba` lab: the game that the schedule comes from, and budgeted training against the usual schedules.

mod budget;
mod game;
mod listing;
pub mod method;
pub mod result;
mod studies;

pub(crate) use listing::listing;

use serde_json::json;
use talweg_core::error::Result;
use talweg_core::report::Entry;
use talweg_core::spec::{Reader, Shortcut};
use talweg_lab::Experiment;
use talweg_lab::Lab;
use talweg_lab::paper::{Paper, Part, Preset};

pub const LAB: Lab = Lab {
    id: "uba",
    title: "A schedule for a budget",
    summary: "The UBA schedule comes from a game against the worst curvature. Play it, then train on a budget.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(read(reader, seed)?)),
};

const COLOUR: usize = 1;

/// With the kind of schedule that each is.
const BASELINES: [Entry<&str>; 7] = [
    Entry { id: "cosine", title: "cosine", colour: 0, method: "cosine" },
    Entry { id: "linear", title: "linear", colour: 5, method: "linear" },
    Entry { id: "rex", title: "REX", colour: 2, method: "rex" },
    Entry { id: "onecycle", title: "one-cycle", colour: 3, method: "onecycle" },
    Entry { id: "wsd", title: "WSD", colour: 6, method: "wsd" },
    Entry { id: "step", title: "step", colour: 7, method: "multistep" },
    Entry { id: "constant", title: "constant", colour: 9, method: "constant" },
];

fn presets() -> Vec<Preset> {
    vec![
        ("game", "The min-max game", json!({"part": "game"})),
        ("training", "Training on a budget, with AdamW", json!({"part": "training", "steps": 100})),
        ("sgd", "Training on a budget, with SGD", json!({"part": "training", "steps": 100, "optimizer": "sgd"})),
        ("landscape", "A landscape with noisy gradients", json!({"part": "landscape"})),
        (
            "quick",
            "Quick",
            json!({"part": "training", "data": "moons", "hidden": [8], "steps": 20, "baselines": ["cosine"], "shapes": [], "seeds": 1}),
        ),
    ]
}

pub fn read(reader: &mut Reader, seed: u64) -> Result<Part> {
    let implied =
        [("formula", "landscape"), ("landscape", "landscape"), ("data", "training"), ("optimizer", "training")];
    Part::read(reader, presets(), &implied, about, |reader, part| {
        Ok(match part {
            "game" => Box::new(game::Game::read(reader, seed)?) as Box<dyn Experiment>,
            _ => Box::new(budget::Budget::read(reader, seed, part == "training")?),
        })
    })
}

fn about() -> Paper {
    Paper {
        idea: "Near a minimum, n steps multiply the loss along a curvature λ by a product that depends only on their \
               rates. If all that is known is a range of curvatures, the best rates are those whose worst product is \
               least. UBA is a curve with one parameter, φ, fitted to such solutions. φ = 2 is the cosine schedule; a \
               smaller φ holds the rate high and drops late, and a larger one drops early.",
        formula: &[
            "<mi>W</mi><mo>=</mo><munder><mi>max</mi><mi>λ</mi></munder><munder><mo>∏</mo><mi>j</mi></munder><msup><mrow><mtext>(</mtext><mn>1</mn><mo>−</mo><msub><mi>η</mi><mi>j</mi></msub><mi>λ</mi><mtext>)</mtext></mrow><mn>2</mn></msup><mtext>,</mtext>",
            "<msub><mi>η</mi><mi>j</mi></msub><mo>=</mo><msub><mi>η</mi><mi>min</mi></msub><mo>+</mo><mfrac><mrow><mn>2</mn><mtext>(</mtext><msub><mi>η</mi><mi>max</mi></msub><mo>−</mo><msub><mi>η</mi><mi>min</mi></msub><mtext>)(</mtext><mn>1</mn><mo>+</mo><mi>cos</mi><mtext>&#8201;</mtext><msub><mi>θ</mi><mi>j</mi></msub><mtext>)</mtext></mrow><mrow><mn>2</mn><mi>φ</mi><mo>+</mo><mtext>(</mtext><mn>2</mn><mo>−</mo><mi>φ</mi><mtext>)(</mtext><mn>1</mn><mo>+</mo><mi>cos</mi><mtext>&#8201;</mtext><msub><mi>θ</mi><mi>j</mi></msub><mtext>)</mtext></mrow></mfrac>",
        ],
        citation: "Tang, Dong, Zeng, Zhou and Lin, “Stepsize anything: A unified learning rate schedule for \
                   budgeted-iteration training”, NeurIPS 2025, arXiv 2505.24452.",
        fidelity: "Only the abstract was available, and no code of the authors. The formula matches a third party's \
                   implementation. The angle θ = (2j − 1)π/2n, the phases, the statement of the game and the defaults for \
                   φ are a reconstruction, supported by the exact match with Chebyshev's steps. The paper trains ResNets \
                   and language models; this network has a few thousand weights.",
        tries: vec![
            Shortcut::new(
                "Cap the rate, and solve the game again",
                json!({"preset": "game", "eta_max": 0.25, "phi": 1}),
            ),
            Shortcut::new("Train on a budget of 100 steps", json!({"preset": "training"})),
            Shortcut::new("Give UBA and cosine a warm-up", json!({"preset": "training", "warmup": 0.1})),
        ],
    }
}
