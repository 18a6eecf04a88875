//! The `equivariance` lab: a constraint makes a wall, the wall makes a trap, and relaxing the constraint opens it.

mod drawings;
mod listing;
mod maps;
pub mod method;
mod outcome;
mod problem;
pub(crate) mod result;
mod story;
mod studies;

pub(crate) use listing::listing;

use problem::Problem;
use serde_json::json;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::report::Report;
use talweg_core::spec::{Param, Range, Reader, Shortcut};
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::{Experiment, Lab, Runner};

pub const LAB: Lab = Lab {
    id: "equivariance",
    title: "The trap that symmetry makes",
    summary: "An equivariant network gets stuck behind a wall, and escapes to another representation once it is relaxed.",
    long: false,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Equivariance::read(reader, seed)?)),
};

fn presets() -> Vec<Preset> {
    let wrong = |group, hidden, teacher| json!({"group": group, "hidden": [hidden], "teacher": teacher, "jitter": 0.5});
    vec![
        ("trap", "A wall and a trap (S3)", json!({})),
        ("no-escape", "Relaxing does not help (S6)", json!({"group": "S6"})),
        ("pentagon", "A pentagon's symmetry (D5)", json!({"group": "D5"})),
        ("no-wall", "A way round the wall (C3)", json!({"group": "C3"})),
        ("edges", "Wrong representation: edges (D4)", wrong("D4", "edges", "identity")),
        ("split", "Wrong representation: one orbit (C4)", wrong("C4", "regular", "alternating")),
        ("quick", "Quick", json!({"seeds": 1, "resolution": 24})),
    ]
}

struct Equivariance {
    problem: Problem,
    start: [f64; 2],
    jitter: f64,
    rate: f64,
    steps: usize,
    noise: f64,
    relaxed_steps: usize,
    shows_relaxed: bool,
    resolution: usize,
    seeds: Vec<u64>,
}

impl Equivariance {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        paper::read_preset(reader, presets(), "trap")?;
        let problem = Problem::read(reader)?;
        let param =
            Param::new("start", "Start", "a, the first neuron's weight from the first input, and b, all its others.");
        let pair =
            |start: Vec<f64>| if start.len() == 2 { Ok(start) } else { Err(Error::input("The start is [a, b].")) };
        let start = reader.numbers(param, Range::closed(-100.0, 100.0), &[-0.5, 0.5], &pair)?;
        let param = Param::new(
            "jitter",
            "Jitter",
            "Where there are more than two parameters, the noise added to each at the start.",
        );
        let is_plane = problem.subspace.dimension <= 2;
        let jitter = reader.number(
            if is_plane { param.hidden() } else { param }.number(0.1, Range::closed(0.0, 10.0).slider(0.0, 1.0)),
        )?;
        let param = Param::new("lr", "Rate", "The rate of gradient descent, times the number of hidden neurons.");
        let rate = reader.number(param.number(1.5, Range::closed(1e-3, 3.5).log_slider(0.1, 3.5)))?
            / problem.subspace.neurons() as f64;
        let mut steps = |name, label, help, default: f64| {
            reader.count(
                Param::new(name, label, help).number(default, Range::whole(1, 20_000).log_slider(50.0, 10_000.0)),
            )
        };
        let constrained_steps = steps("steps", "Constrained steps", "The most steps under the constraint.", 3000.0)?;
        let relaxed_steps = steps("relaxed_steps", "Relaxed steps", "The most steps without it.", 4000.0)?;
        let param = Param::new(
            "noise",
            "Nudge",
            "The noise added to every weight on relaxing. Without it, nothing breaks the symmetry.",
        );
        let noise = reader.number(param.main().number(0.01, Range::closed(0.0, 10.0).slider(0.0, 0.3)))?;
        let param = Param::new(
            "relax",
            "Relax the constraint",
            "Whether the figures go on past the trap. The result always does.",
        );
        let shows_relaxed = reader.flag(param.main(), false)?;
        let param =
            Param::new("resolution", "Resolution", "The starts across the map of basins. A large network gets fewer.");
        let resolution = reader.count(param.number(96.0, Range::whole(4, 512).log_slider(16.0, 256.0)))?;
        let seeds = paper::read_seeds(reader, seed, 10)?;
        reader.resets_later_keys("preset", &[]);
        let start = [start[0], start[1]];
        let jitter = if is_plane { 0.0 } else { jitter };
        Ok(Self {
            problem,
            start,
            jitter,
            rate,
            steps: constrained_steps,
            noise,
            relaxed_steps,
            shows_relaxed,
            resolution,
            seeds,
        })
    }
}

impl Experiment for Equivariance {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "To respect a symmetry, a network ties its weights together. But every network has a second symmetry: its \
                   hidden neurons can be reordered. Where all neurons are equal they get equal gradients, so descent never \
                   crosses that set. In the full space it is easy to walk round, but in the small tied space it can be a \
                   wall, with a minimum on the wrong side. Untie the weights, and that minimum may be only a saddle. The \
                   network then slides into another tied space, in which the group moves the neurons differently.",
            formula: &[
                "<msub><mi>f</mi><mi>W</mi></msub><mtext>(</mtext><mi>x</mi><mtext>)</mtext><mo>=</mo><munder><mo>∑</mo><mi>i</mi></munder><mi>relu</mi><mtext>(</mtext><msub><mi>w</mi><mi>i</mi></msub><mo>⋅</mo><mi>x</mi><mtext>),</mtext>",
                "<msub><mi>W</mi><mrow><msub><mi>h</mi><mi>g</mi></msub><mtext>(</mtext><mi>i</mi><mtext>), </mtext><mi>g</mi><mtext>(</mtext><mi>j</mi><mtext>)</mtext></mrow></msub><mo>=</mo><msub><mi>W</mi><mrow><mi>i</mi><mi>j</mi></mrow></msub><mtext>,</mtext>",
                "<mi>L</mi><mo>=</mo><mfrac><mn>1</mn><mn>2</mn></mfrac><mi mathvariant=\"normal\">E</mi><msup><mrow><mtext>(</mtext><msub><mi>f</mi><mi>W</mi></msub><mo>−</mo><msub><mi>f</mi><mi>V</mi></msub><mtext>)</mtext></mrow><mn>2</mn></msup>",
            ],
            citation: "Xie and Smidt, “A Tale of Two Symmetries: Exploring the Loss Landscape of Equivariant Models”, \
                       NeurIPS 2025, arXiv 2506.02269.",
            fidelity: "Only the abstract and summaries were available. They confirm the frame: a two-layer teacher and \
                       student, permutation representations, fixed-point subspaces as barriers, and relaxation that lands \
                       in a related subspace. The teacher, the loss formula, the detector and every number here are a \
                       reconstruction, not the paper's. The loss is exact for Gaussian inputs, with no sampling.",
            tries: vec![
                Shortcut::new("Start on the other side of the wall", json!({"start": [0.2, -0.7], "relax": false})),
                Shortcut::new("Relax with six inputs", json!({"preset": "no-escape", "relax": true})),
                Shortcut::new("Impose the wrong representation", json!({"preset": "edges", "relax": true})),
            ],
        })
    }
}
