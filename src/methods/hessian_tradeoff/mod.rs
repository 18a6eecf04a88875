//! The `hessian-tradeoff` lab: how many gradients a Hessian saves, and whether that is worth its price.

mod listing;
pub mod method;
mod outcome;
mod quests;
pub(crate) mod result;
mod studies;

pub(crate) use listing::listing;

use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::optim::tradeoff::{Constants, EPSILON, RADIUS, USUAL_PATIENCE, estimate_bounds};
use talweg_core::report::Report;
use talweg_core::spec::{Choice, Param, Range, Reader, Shortcut};
use talweg_core::text::round_to;
use talweg_lab::dataset::Source;
use talweg_lab::landscape::presets::{self, PLAIN};
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem};
use talweg_lab::paper::{self, Paper, Part, Preset};
use talweg_lab::{Experiment, Lab, Runner};

pub const LAB: Lab = Lab {
    id: "hessian-tradeoff",
    title: "Gradients against Hessians",
    summary: "A Hessian that is trusted for longer costs more gradients. Find the cheapest balance at your price.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(read(reader, seed)?)),
};

const LANDSCAPES: &[presets::Preset] = &[
    presets::Preset {
        id: "rosenbrock",
        title: "A curved, narrow valley (Rosenbrock)",
        formula: "(1 - x)^2 + 100(y - x^2)^2",
        bounds: &[[-1.6, 1.6], [-0.55, 1.65]],
        start: &[-1.2, 1.0],
        minima: &[&[1.0, 1.0]],
        ..PLAIN
    },
    presets::Preset {
        id: "ridge",
        title: "A ridge that leads to a saddle",
        formula: "(x^2 - 1)^2/4 + 50y^2",
        bounds: &[[-1.3, 1.3], [-0.45, 1.25]],
        start: &[0.0, 1.0],
        minima: &[&[-1.0, 0.0], &[1.0, 0.0]],
        ..PLAIN
    },
];
const MOST_RADII: usize = 16;

enum Ground {
    Landscape(Box<LandscapeProblem>),
    Data(Source),
}

struct Balance {
    ground: Ground,
    constants: Constants,
    radii: Vec<f64>,
    /// In gradients.
    price: f64,
    budget: usize,
    seeds: Vec<u64>,
}

/// The defaults that suit a problem.
struct Usual {
    epsilon: f64,
    radius: f64,
    bounds: [f64; 2],
    radii: Vec<f64>,
    price: usize,
}

impl Ground {
    fn usual(&self, landscape: &Value) -> Usual {
        let terrain = match self {
            Self::Landscape(terrain) => terrain,
            Self::Data(source) => {
                let radii = vec![30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.03];
                let price = source.load(|_| true).features.len() + 1;
                // The logistic loss of d standardised features has a curvature of at most d/4.
                let l1 = if matches!(source, Source::Sample(_)) { 3.4 } else { price as f64 / 4.0 };
                return Usual { epsilon: 1e-5, radius: 1.0, bounds: [l1, 0.01], radii, price };
            }
        };
        let radii = vec![5.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.003];
        let price = terrain.dimension();
        let is_own = |index: usize| landscape == LANDSCAPES[index].id;
        if is_own(0) {
            return Usual { epsilon: 1e-4, radius: 0.3, bounds: [1500.0, 2500.0], radii, price };
        } else if is_own(1) {
            return Usual { epsilon: 1e-6, radius: 0.05, bounds: [100.0, 6.0], radii, price };
        }
        let bounds =
            estimate_bounds(&mut terrain.problem.oracle(), &terrain.bounds, 16).map(|bound| round_to(bound, 2));
        let scale = round_to((terrain.bounds[0][1] - terrain.bounds[0][0]) / 4.0, 1).clamp(1e-9, 1e9);
        let radii = radii.iter().map(|radius| round_to(radius * scale, 2)).collect();
        Usual { epsilon: 1e-4, radius: round_to(0.1 * scale, 2), bounds, radii, price }
    }
}

fn presets() -> Vec<Preset> {
    vec![
        ("valley", "Along a valley", json!({"part": "rosenbrock"})),
        ("saddle", "Past a saddle", json!({"part": "ridge"})),
        ("data", "Logistic regression", json!({"part": "data", "seeds": 5, "budget": 20_000})),
        ("quick", "Quick", json!({"part": "rosenbrock", "epsilon": 0.01, "seeds": 1})),
    ]
}

fn read(reader: &mut Reader, seed: u64) -> Result<Part> {
    Part::read(reader, presets(), &[("data", "data")], about, |reader, part| {
        let ground = match LANDSCAPES.iter().find(|landscape| landscape.id == part) {
            Some(landscape) => {
                let offer = LandscapeOptions {
                    has_steps: false,
                    has_noise: false,
                    ..LandscapeOptions::of_paper(landscape.id, LANDSCAPES)
                };
                Ground::Landscape(Box::new(LandscapeProblem::read_mapped(reader, seed, offer)?))
            }
            None => Ground::Data(Source::read_binary(reader)?),
        };
        Ok(Box::new(Balance::read(reader, seed, ground)?))
    })
}

impl Balance {
    fn read(reader: &mut Reader, seed: u64, ground: Ground) -> Result<Self> {
        let usual = ground.usual(reader.resolved().get("landscape").unwrap_or(&Value::Null));
        let bound = Range::closed(1e-30, 1e30).log_slider(1e-3, 1e4);
        let radius = reader.number(RADIUS.with_default(usual.radius))?;
        let param =
            Param::new("price", "Price of a Hessian", "In gradients. Differences of d gradients can stand in for one.");
        let price =
            reader.number(param.main().number(usual.price as f64, Range::closed(0.0, 1e12).log_slider(0.1, 1e4)))?;
        let epsilon = reader.number(EPSILON.with_default(usual.epsilon))?;
        let param = Param::new(
            "l1",
            "Bound L₁",
            "A bound on the Hessian's norm. For your own formula it is estimated over the view.",
        );
        let l1 = reader.number(param.number(usual.bounds[0], bound))?;
        let param = Param::new("l2", "Bound L₂", "How fast the Hessian changes. It is estimated likewise.");
        let l2 = reader.number(param.number(usual.bounds[1], bound))?;
        let variants = Choice::list(&[("playground", "Practical"), ("paper", "The paper's")]);
        let param = Param::new("variant", "Constants", "The paper's constants serve its proof, and are far slower.");
        let is_practical = reader.choice(param.main(), variants, "playground")? == "playground";
        let param = Param::new(
            "patience",
            "Patience b",
            "With the practical constants, a larger b lets momentum run for longer.",
        );
        let patience = reader.number(param.number(USUAL_PATIENCE, Range::closed(1e-3, 1e6).log_slider(1.0, 1000.0)))?;
        let few = |radii: Vec<f64>| match radii.len() {
            1..=MOST_RADII => Ok(radii),
            _ => Err(Error::input(format!("Give from 1 to {MOST_RADII} radii."))),
        };
        let radii = reader.numbers(
            Param::new("radii", "Radii to chart", "The values of R in the chart."),
            RADIUS.range,
            &usual.radii,
            &few,
        )?;
        let param = Param::new("budget", "Budget", "The most gradients of a run.");
        let budget = reader.count(param.number(6e4, Range::whole(1, 1_000_000).log_slider(100.0, 1e5)))?;
        let seeds = paper::read_seeds(reader, seed, 8)?;
        ["formula", "constants", "data", "inputs"].iter().for_each(|key| reader.resets(key, &["l1", "l2"]));
        ["data", "inputs"].iter().for_each(|key| reader.resets(key, &["price"]));
        reader.resets_later_keys("landscape", &["variant", "patience", "budget", "seeds"]);
        let constants = Constants { epsilon, radius, l1, l2, patience: is_practical.then_some(patience) };
        Ok(Self { ground, constants, radii, price, budget, seeds })
    }
}

impl Experiment for Balance {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}

fn about() -> Paper {
    Paper {
        idea: "A Hessian is dear, so compute one at an anchor and trust it within a radius R. There it is wrong by at \
               most δ = L₂R. Used as a preconditioner, it removes all curvature above δ, and momentum pays only √δ for \
               the rest. A smaller radius means more Hessians and fewer gradients, until every step needs its own.",
        formula: &[
            "<mi>M</mi><mo>=</mo><mi>δ</mi><mi>I</mi><mo>+</mo><mtext>|</mtext><mi>H</mi><mtext>|,</mtext>",
            "<mi>y</mi><mo>=</mo><mi>x</mi><mo>+</mo><mtext>(</mtext><mn>1</mn><mo>−</mo><mn>1</mn><mtext>/</mtext><mi>K</mi><mtext>)</mtext><mi>s</mi><mtext>,</mtext>",
            "<mi>x</mi><mo>+</mo><mi>s</mi><mo>←</mo><mi>y</mi><mo>−</mo><msup><mi>M</mi><mrow><mo>−</mo><mn>1</mn></mrow></msup><mi mathvariant=\"normal\">∇</mi><mi>f</mi><mtext>(</mtext><mi>y</mi><mtext>)</mtext>",
        ],
        citation: "Adil, Bullins, Sidford and Zhang, “Balancing Gradient and Hessian Queries in Non-Convex Optimization”, \
                   NeurIPS 2025, arXiv 2510.20786.",
        fidelity: "This is a practical variant, and a reconstruction: neither the paper's body nor any code was available. \
                   A summary confirms the inner routine and the paper's metric. The restart test, the averaging, the \
                   refresh rule and the curvature step are unchecked, and the practical constants, the cap on a step and \
                   the test for decrease are ours. The paper proves a bound for the worst case, and claims no speed in practice.",
        tries: vec![
            Shortcut::new("Make Hessians a hundred times dearer", json!({"price": 200})),
            Shortcut::new("Start on the way to a saddle", json!({"preset": "saddle"})),
            Shortcut::new(
                "Use the paper's constants",
                json!({"preset": "valley", "variant": "paper", "radius": 0.001, "radii": [0.003, 0.001, 0.0003]}),
            ),
        ],
    }
}
