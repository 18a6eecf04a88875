//! The `tyr-pruner` lab and its parameters.

mod claims;
mod experiment;
mod figures;
mod journal;
mod listing;
pub mod method;
mod paper;
mod report;
pub mod result;
mod sequential;
mod stages;
mod studies;
mod texts;

pub use experiment::check_size;
pub(crate) use listing::listing;
pub use texts::TOKENS_PER_INPUT;

use crate::loading::{checked_list, checked_text, read_checkpoint, read_prompt};
use method::{Accumulation, Criterion, Objective, SearchConfig};
use serde::Serialize;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, chosen, expected};
use talweg_lab::paper::{Paper, Preset, read_preset, read_seeds};
use talweg_lab::tries::guard_tries;
use talweg_lab::{Experiment, Lab, Runner};
use texts::TextConfig;

pub const LAB: Lab = Lab {
    id: "tyr-pruner",
    title: "Prune a language model",
    summary: "Týr-the-Pruner searches for how many heads and neurons to remove from each layer, with no retraining.",
    long: true,
    read: |reader, seed| guard_tries(reader, |reader| Ok(Box::new(Tyr::read(reader, seed)?))),
};

pub const MAX_TEXT_LENGTH: usize = 500_000;
pub const MAX_WINDOWS: usize = 1024;
const SPARSITY: Range = Range::closed(0.0, 1.0);

#[derive(Clone, Copy)]
enum Method {
    Search,
    SearchWithoutAccumulation,
    /// The same sparsity in every sublayer.
    Uniform(Criterion),
}

const fn entry(id: &'static str, title: &'static str, colour: usize, method: Method) -> Entry<Method> {
    Entry { id, title, colour, method }
}

const TYR: Entry<Method> = entry("tyr", "Týr", 1, Method::Search);
const MAGNITUDE: Entry<Method> =
    entry("magnitude", "Magnitude", 7, Method::Uniform(Criterion::Magnitude { refits: false }));
const REFIT: Entry<Method> =
    entry("refit", "Magnitude, refitted", 3, Method::Uniform(Criterion::Magnitude { refits: true }));
const UNIFORM: Entry<Method> = entry("uniform", "Uniform, Týr's score", 6, Method::Uniform(Criterion::Both));
const SURGEON: Entry<Method> = entry("surgeon", "Uniform, second order", 2, Method::Uniform(Criterion::SecondOrder));
const NO_ACCUMULATION: Entry<Method> =
    entry("no-accumulation", "Týr, no accumulation", 4, Method::SearchWithoutAccumulation);
const BASELINES: [Entry<Method>; 5] = [MAGNITUDE, REFIT, UNIFORM, SURGEON, NO_ACCUMULATION];
/// The user's own allocation, in the colour of the handles.
const YOURS: Entry<()> = Entry { id: "yours", title: "Yours", colour: 0, method: () };

pub fn method_title(id: &str) -> Option<&'static str> {
    [TYR].iter().chain(&BASELINES).find(|entry| entry.id == id).map(|entry| entry.title)
}

#[derive(Clone, Copy, Serialize)]
struct WindowCounts {
    search: usize,
    /// Among those of the search.
    calibration: usize,
    validation: usize,
}

struct Tyr {
    checkpoint: String,
    sparsity: f64,
    /// For the curve, on the first seed.
    other_sparsities: Vec<f64>,
    texts: TextConfig,
    prompt: String,
    search: SearchConfig,
    windows: WindowCounts,
    baselines: Vec<Entry<Method>>,
    /// The user's sparsity for each sublayer, which may shift to keep the totals.
    target_shares: Vec<f64>,
    /// Sublayers with sparsities that are met exactly.
    held_shares: Vec<(usize, f64)>,
    /// Whether the report holds the files of the user's model, not of Týr's.
    exports_yours: bool,
    /// Whether they are in the form that `transformers` loads.
    exports_padded: bool,
    seeds: Vec<u64>,
}

fn presets() -> Vec<Preset> {
    let accumulation = json!({"sparsities": [], "baselines": ["uniform", "no-accumulation"]});
    let quick = json!({
        "iterations": 2, "generations": 2, "offspring": 6, "tokens": [128, 128, 256], "windows": 8,
        "calibration_windows": 4, "validation_windows": 6, "sparsities": [], "seeds": 1,
    });
    vec![
        ("full", "Three sparsities", json!({})),
        ("single", "One sparsity", json!({"sparsities": []})),
        ("accumulation", "With and without error accumulation", accumulation),
        ("quick", "Quick", quick),
    ]
}

/// The user's text, or `None` for the model's sample.
fn read_text(reader: &mut Reader, param: Param, noun: &'static str) -> Result<Option<String>> {
    let name = param.name;
    let options = Choice::list(&[("sample", "The model's sample")]);
    let text = reader.value(param, Kind::Json, "sample".into(), &|value| match value.as_str() {
        Some(text) if text.contains(['\n', '\r']) => Ok((Some(checked_text(text, MAX_TEXT_LENGTH)?), value.clone())),
        _ => chosen(&options, value).map(|name| (None, name.into())),
    })?;

    let chosen = if text.is_some() { "" } else { "sample" }.into();
    reader.offer_as(name, Kind::File { options, chosen, accept: ".txt,.md", noun, sheet: None });
    Ok(text)
}

fn read_texts(reader: &mut Reader) -> Result<TextConfig> {
    let help = "The text that guides the pruning: “sample”, or your own with at least one line break.";
    let calibration = read_text(reader, Param::new("data", "Calibration text", help).main(), "text to calibrate on")?;
    let help =
        "The share at the end of your own calibration text that pruning never sees. The models are measured on it too.";
    let held_out = reader.number(Param::new("held_out", "Held out", help).number(0.0, Range::closed(0.0, 0.5)))?;
    if calibration.is_none() {
        reader.hide("held_out");
    }
    let help = "The text on which the models are measured: “sample”, or your own with at least one line break.";
    let validation = read_text(reader, Param::new("validation", "Validation text", help), "text to validate on")?;
    Ok(TextConfig { calibration, held_out, validation })
}

fn read_search(reader: &mut Reader) -> Result<SearchConfig> {
    let param = Param::new("score", "Pruning score", "What ranks the heads or neurons inside a sublayer.").main();
    let options = Choice::list(&[("both", "First and second order"), ("second-order", "Second order alone")]);
    let score = reader.choice(param, options, "both")?;
    let criterion = if score == "both" { Criterion::Both } else { Criterion::SecondOrder };

    let help = "What a block passes to the next while the supernet is built: a weighted mean of its pruned outputs, the middle one, or the dense one.";
    let param = Param::new("accumulation", "Error accumulation", help).main();
    let options = Choice::list(&[("expectation", "Expectation"), ("centre", "The middle sparsity"), ("none", "None")]);
    let accumulation = match reader.choice(param, options, "expectation")?.as_str() {
        "expectation" => Accumulation::Expectation,
        "centre" => Accumulation::Centre,
        _ => Accumulation::None,
    };

    let help = "What the search lowers: the divergence from the dense model, as in the paper, or the perplexity on the calibration text.";
    let options = Choice::list(&[("kl", "KL divergence"), ("perplexity", "Perplexity")]);
    let fitness = reader.choice(Param::new("fitness", "Fitness", help), options, "kl")?;
    let objective = if fitness == "kl" { Objective::Divergence } else { Objective::Perplexity };

    let param = Param::new(
        "iterations",
        "Iterations",
        "Each builds a supernet around the best sparsities so far, at half the spacing.",
    );
    let iterations = reader.count(param.number(4.0, Range::whole(1, 8)))?;
    let param = Param::new("generations", "Generations", "Of the evolutionary search, in each iteration.");
    let generations = reader.count(param.number(5.0, Range::whole(1, 200).slider(1.0, 20.0)))?;
    let param = Param::new("offspring", "Offspring", "The candidates that each generation tries.");
    let offspring = reader.count(param.number(16.0, Range::whole(1, 256).slider(2.0, 64.0)))?;

    let param =
        Param::new("tokens", "Selection tokens", "The tokens on which candidates are scored, in each of three rounds.");
    let check_length = |tokens: Vec<f64>| {
        if tokens.len() == 3 { Ok(tokens) } else { Err(Error::input("The selection has three stages.")) }
    };
    let tokens = reader.numbers(param, Range::whole(1, 1 << 17), &[256.0, 1024.0, 2048.0], &check_length)?;
    let tokens = std::array::from_fn(|stage| tokens[stage] as usize);

    Ok(SearchConfig { criterion, accumulation, objective, iterations, generations, offspring, tokens })
}

fn read_window_counts(reader: &mut Reader) -> Result<WindowCounts> {
    let range = Range::whole(1, MAX_WINDOWS as _).slider(4.0, 256.0);
    let param =
        Param::new("windows", "Search windows", "Stretches of 128 tokens, from which the search draws its batches.");
    let search = reader.count(param.number(96.0, range))?;
    let param =
        Param::new("calibration_windows", "Calibration windows", "How many of the search windows give each matrix H.");
    let calibration = reader.count(param.number(32.0, range))?;
    let param = Param::new("validation_windows", "Validation windows", "Held-out text, which the search never sees.");
    let validation = reader.count(param.number(64.0, range))?;
    Ok(WindowCounts { search, calibration, validation })
}

fn read_held_shares(reader: &mut Reader) -> Result<Vec<(usize, f64)>> {
    let parse_entry = |(sublayer, share): (&String, &Value)| {
        let sublayer = sublayer.parse().ok()?;
        let share = share.as_f64().filter(|&share| SPARSITY.contains(share))?;
        Some((sublayer, share))
    };
    let help =
        "Shares by sublayer, as in {\"1\": 0}, which are met exactly. Those of `yours` shift to keep the totals.";
    let param = Param::new("held", "Held", help).hidden();
    reader.value(param, Kind::Json, json!({}), &|value| {
        let shares = value.as_object().and_then(|entries| entries.iter().map(parse_entry).collect());
        let shares = shares.ok_or_else(|| expected("sublayers' numbers with shares from 0 to 1", value))?;
        Ok((shares, value.clone()))
    })
}

impl Tyr {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        read_preset(reader, presets(), "full")?;
        let checkpoint = read_checkpoint(reader)?;
        let param = Param::new("sparsity", "Sparsity", "The share of the heads, and of the neurons, that is removed.");
        let sparsity = reader.number(param.main().number(0.5, SPARSITY.slider(0.0, 0.9)))?;
        let texts = read_texts(reader)?;
        let search = read_search(reader)?;
        let prompt = read_prompt(reader)?;
        let windows = read_window_counts(reader)?;

        let param = Param::new(
            "sparsities",
            "Other sparsities",
            "For the curve of perplexity against sparsity. Each takes a search.",
        );
        let mut other_sparsities = reader.numbers(param, SPARSITY, &[0.25, 0.75], &|list| checked_list(list, 12))?;
        other_sparsities.retain(|&other| other != sparsity);
        let baselines =
            Entry::read_baselines(reader, &BASELINES, &[MAGNITUDE.id, REFIT.id, UNIFORM.id, SURGEON.id], "")?;

        let help = "The share that you would remove from each sublayer: attention, then MLP, block by block.";
        let param = Param::new("yours", "Yours", help).hidden();
        let target_shares = reader.numbers(param, SPARSITY, &[], &|list| checked_list(list, 192))?;
        let held_shares = read_held_shares(reader)?;

        let param = Param::new("export", "Model to save", "Which pruned model the files hold.")
            .with_prominence(Prominence::Figure);
        let options = Choice::list(&[(TYR.id, "Týr's"), (YOURS.id, "Yours")]);
        let exports_yours = reader.choice(param, options, TYR.id)? == YOURS.id;
        let help = "“compact” leaves out what was removed, and only Talweg opens it. “transformers” has zeros there.";
        let param = Param::new("format", "Format", help).with_prominence(Prominence::Figure);
        let options = Choice::list(&[("compact", "Compact"), ("transformers", "For transformers")]);
        let exports_padded = reader.choice(param, options, "compact")? == "transformers";
        let seeds = read_seeds(reader, seed, 1)?;

        reader.resets("sparsity", &["yours", "held"]);
        reader.resets_later_keys("preset", &["checkpoint", "data", "held_out", "validation", "prompt"]);
        Ok(Self {
            checkpoint,
            sparsity,
            other_sparsities,
            texts,
            prompt,
            search,
            windows,
            baselines,
            target_shares,
            held_shares,
            exports_yours,
            exports_padded,
            seeds,
        })
    }
}

impl Experiment for Tyr {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.run_experiment(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(paper::paper())
    }
}
