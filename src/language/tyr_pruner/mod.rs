//! The `tyr-pruner` lab: its parameters and its paper.

mod figures;
mod listing;
pub mod method;
mod outcome;
pub mod result;
mod runs;
mod studies;

pub(crate) use listing::listing;

use crate::loading::{at_most, no_longer_than, read_checkpoint, read_prompt};
use method::{Accumulation, Criterion, Search};
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Kind, Param, Range, Reader, Shortcut, chosen, expected};
use talweg_lab::Lab;
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::{Experiment, Runner};

pub const LAB: Lab = Lab {
    id: "tyr-pruner",
    title: "Prune a language model",
    summary: "A search decides how many heads and neurons each layer gives up, and nothing is trained again.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Tyr::read(reader, seed)?)),
};

const LONGEST_TEXT: usize = 500_000;
const SPARSITY: Range = Range::closed(0.0, 1.0);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    /// With the spec's accumulation, unless it has one of its own.
    Searched(Option<Accumulation>),
    Uniform(Criterion),
}

const OWN: Entry<Method> = Entry { id: "tyr", title: "Týr", colour: 1, method: Method::Searched(None) };
const UNACCUMULATED: Entry<Method> = Entry {
    id: "no-accumulation",
    title: "Týr, no accumulation",
    colour: 4,
    method: Method::Searched(Some(Accumulation::None)),
};
const BASELINES: [Entry<Method>; 5] = [
    Entry {
        id: "magnitude",
        title: "Magnitude",
        colour: 7,
        method: Method::Uniform(Criterion::Magnitude { refits: false }),
    },
    Entry {
        id: "refit",
        title: "Magnitude + refit",
        colour: 3,
        method: Method::Uniform(Criterion::Magnitude { refits: true }),
    },
    Entry { id: "uniform", title: "Uniform local", colour: 6, method: Method::Uniform(Criterion::Both) },
    Entry { id: "surgeon", title: "Uniform, second order", colour: 2, method: Method::Uniform(Criterion::SecondOrder) },
    UNACCUMULATED,
];
/// In the colour of the handles.
const YOURS: Entry<()> = Entry { id: "yours", title: "Yours", colour: 0, method: () };

pub struct Tyr {
    checkpoint: String,
    sparsity: f64,
    /// Those of the curve, on the first seed.
    sparsities: Vec<f64>,
    /// The reader's calibration text.
    text: Option<String>,
    prompt: String,
    search: Search,
    /// The numbers of windows for the search, for calibration and for validation.
    windows: [usize; 3],
    baselines: Vec<Entry<Method>>,
    wished: Vec<f64>,
    held: Vec<(usize, f64)>,
    exported: String,
    seeds: Vec<u64>,
}

fn presets() -> Vec<Preset> {
    let quick = json!({
        "iterations": 2, "generations": 2, "offspring": 6, "tokens": [128, 128, 256], "windows": 8,
        "calibration_windows": 4, "validation_windows": 6, "sparsities": [], "seeds": 1,
    });
    vec![
        ("full", "Search, then other sparsities", json!({})),
        ("single", "One sparsity", json!({"sparsities": []})),
        (
            "accumulation",
            "Does accumulation matter?",
            json!({"sparsities": [], "baselines": ["uniform", "no-accumulation"]}),
        ),
        ("quick", "Quick", quick),
    ]
}

fn read_text(reader: &mut Reader) -> Result<Option<String>> {
    let options = Choice::list(&[("sample", "The model's sample")]);
    let param =
        Param::new("data", "Calibration", "“sample”, or running text of your own with at least one line break.").main();
    let text = reader.value(param, Kind::Json, "sample".into(), &|value| match value.as_str() {
        Some(text) if text.contains(['\n', '\r']) => Ok((Some(at_most(text, LONGEST_TEXT)?), value.clone())),
        _ => chosen(&options, value).map(|name| (None, name.into())),
    })?;
    let chosen = if text.is_some() { "" } else { "sample" }.into();
    reader.offer_as(
        "data",
        Kind::File { options, chosen, accept: ".txt,.md", noun: "text to calibrate on", sheet: None },
    );
    Ok(text)
}

fn read_search(reader: &mut Reader) -> Result<Search> {
    let scores = Choice::list(&[("both", "First and second order"), ("second-order", "Second order alone")]);
    let score = reader.choice(
        Param::new("score", "Score", "What ranks the units inside a sublayer.").main(),
        scores,
        "both",
    )?;
    let modes = Choice::list(&[("expectation", "Expectation"), ("centre", "The centre's"), ("none", "None")]);
    let param =
        Param::new("accumulation", "Errors", "Whose error a block passes on while the supernet is built.").main();
    let accumulation = match reader.choice(param, modes, "expectation")?.as_str() {
        "expectation" => Accumulation::Expectation,
        "centre" => Accumulation::Centre,
        _ => Accumulation::None,
    };
    let mut count =
        |name, label, help, default, range| reader.count(Param::new(name, label, help).number(default, range));
    Ok(Search {
        criterion: if score == "both" { Criterion::Both } else { Criterion::SecondOrder },
        accumulation,
        iterations: count(
            "iterations",
            "Iterations",
            "Each has a supernet with half the step of the last.",
            4.0,
            Range::whole(1, 8),
        )?,
        generations: count(
            "generations",
            "Generations",
            "In each iteration.",
            5.0,
            Range::whole(1, 200).slider(1.0, 20.0),
        )?,
        offspring: count(
            "offspring",
            "Offspring",
            "In each generation.",
            16.0,
            Range::whole(1, 256).slider(2.0, 64.0),
        )?,
        tokens: {
            let param = Param::new("tokens", "Tokens to select", "The batch of each of the selection's three stages.");
            let three = |tokens: Vec<f64>| {
                if tokens.len() == 3 { Ok(tokens) } else { Err(Error::input("The selection has three stages.")) }
            };
            let tokens = reader.numbers(param, Range::whole(1, 1 << 17), &[256.0, 1024.0, 2048.0], &three)?;
            [0, 1, 2].map(|stage| tokens[stage] as usize)
        },
    })
}

fn read_held(reader: &mut Reader) -> Result<Vec<(usize, f64)>> {
    let help =
        "Shares by sublayer, as in {\"1\": 0}, which are met exactly. Those of `yours` shift to keep the totals.";
    reader.value(Param::new("held", "Held", help).hidden(), Kind::Json, json!({}), &|value| {
        let entry = |(index, share): (&String, &Value)| {
            Some((index.parse().ok()?, share.as_f64().filter(|&share| SPARSITY.contains(share))?))
        };
        let held = value.as_object().and_then(|held| held.iter().map(entry).collect());
        Ok((held.ok_or_else(|| expected("sublayers' numbers with shares from 0 to 1", value))?, value.clone()))
    })
}

impl Tyr {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        paper::read_preset(reader, presets(), "full")?;
        let checkpoint = read_checkpoint(reader)?;
        let param =
            Param::new("sparsity", "Sparsity", "The share of the heads, and of the neurons, that is removed.").main();
        let sparsity = reader.number(param.number(0.5, SPARSITY.slider(0.0, 0.9)))?;
        let text = read_text(reader)?;
        let search = read_search(reader)?;
        let prompt = read_prompt(reader)?;
        let range = Range::whole(1, 1024).slider(4.0, 256.0);
        let mut count = |name, label, help, default| reader.count(Param::new(name, label, help).number(default, range));
        let windows = [
            count("windows", "Search windows", "Of 128 tokens. The search draws its batches from them.", 96.0)?,
            count("calibration_windows", "Calibration windows", "Those of them that give each H.", 32.0)?,
            count("validation_windows", "Validation windows", "Held-out text, which the search never sees.", 64.0)?,
        ];
        let param = Param::new("sparsities", "Other sparsities", "For the curve. Each takes a search of its own.");
        let sparsities = reader.numbers(param, SPARSITY, &[0.25, 0.75], &no_longer_than(12))?;
        let baselines = Entry::read_baselines(reader, &BASELINES, &BASELINES.map(|entry| entry.id)[..4], "")?;
        let help = "The share that you would remove from each sublayer: attention, then MLP, block by block.";
        let wished =
            reader.numbers(Param::new("yours", "Yours", help).hidden(), SPARSITY, &[], &no_longer_than(192))?;
        let held = read_held(reader)?;
        let param = Param::new("export", "Model to save", "Whose files the report holds.")
            .shown(talweg_core::spec::Prominence::Figure);
        let exported = reader.choice(param, Choice::list(&[(OWN.id, "Týr's"), (YOURS.id, "Yours")]), OWN.id)?;
        let seeds = paper::read_seeds(reader, seed, 1)?;
        reader.resets("sparsity", &["yours", "held"]);
        reader.resets_later_keys("preset", &["checkpoint", "data", "prompt"]);
        Ok(Self {
            checkpoint,
            sparsity,
            sparsities,
            text,
            prompt,
            search,
            windows,
            baselines,
            wished,
            held,
            exported,
            seeds,
        })
    }
}

impl Experiment for Tyr {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "Removing a head or a neuron is cheap if the others can make up for it, and a least-squares fit on some text says \
                   how well they can. Týr prunes every sublayer that way at nine depths. An evolutionary search then moves sparsity \
                   between the sublayers, to keep the predictions near the dense model's, and starts again around the winner with half \
                   the step. Nothing is trained again. Sparsity counts the blocks' weights, not the embeddings.",
            formula: &[
                "<mtext>score</mtext><mo stretchy=\"false\">(</mo><mi>u</mi><mo stretchy=\"false\">)</mo><mo>=</mo><mo stretchy=\"false\">⟨</mo><msub><mi>W</mi><mi>u</mi></msub><mo>,</mo><msub><mi>G</mi><mi>u</mi></msub><mo stretchy=\"false\">⟩</mo><mo>+</mo><mfrac><mn>1</mn><mn>2</mn></mfrac><mo stretchy=\"false\">⟨</mo><msub><mi>W</mi><mi>u</mi></msub><mo>,</mo><msubsup><mi>P</mi><mrow><mi>u</mi><mi>u</mi></mrow><mrow><mo>−</mo><mn>1</mn></mrow></msubsup><msub><mi>W</mi><mi>u</mi></msub><mo stretchy=\"false\">⟩</mo><mo>,</mo>",
                "<mi>P</mi><mo>=</mo><msup><mi>H</mi><mrow><mo>−</mo><mn>1</mn></mrow></msup><mo>,</mo><mspace width=\"0.8em\"/><mi>G</mi><mo>=</mo><mi>H</mi><msub><mi>W</mi><mn>0</mn></msub>",
            ],
            citation: "Li, Xu, Li, Liu, Yin, Li and Barsoum, “Týr-the-Pruner: Structural Pruning LLMs via Global Sparsity Distribution \
                       Optimization”, NeurIPS 2025, arXiv 2503.09657. Text: Herman Melville, Moby-Dick, in the public domain.",
            fidelity: "Local pruning is checked against the authors' code, and the search follows that code. Expectation accumulation is a \
                       reconstruction from their description, because the released code passes on the dense output. The paper prunes up to \
                       70 billion weights, with 50 generations of 128 offspring. The shipped model has 241,024 weights.",
            tries: vec![
                Shortcut::new("Remove three quarters", json!({"sparsity": 0.75, "sparsities": []})),
                Shortcut::new("Drop the first-order term", json!({"score": "second-order", "sparsities": []})),
                Shortcut::new("Search without accumulation too", json!({"preset": "accumulation"})),
            ],
        })
    }
}
