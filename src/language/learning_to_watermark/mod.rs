//! The `learning-to-watermark` lab and its parameters.

mod claims;
mod comparison;
mod experiment;
mod figures;
mod listing;
pub mod method;
mod paper;
mod report;
pub mod result;
pub mod saved;
mod stages;
mod studies;
mod token_figures;

pub(crate) use listing::listing;

use crate::checkpoint::SHIPPED;
use crate::loading::{checked_list, checked_text, read_checkpoint, read_prompt};
use method::losses::LossWeights;
use method::training::TrainingConfig;
use saved::SavedSelector;
use serde_json::json;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, chosen};
use talweg_lab::paper::{Paper, Preset, read_preset, read_seeds};
use talweg_lab::tries::guard_tries;
use talweg_lab::{Experiment, Lab, Runner};

pub const LAB: Lab = Lab {
    id: "learning-to-watermark",
    title: "Learn where to watermark",
    summary: "LTW trains a small network to choose which generated tokens to watermark, so that the text suffers less.",
    long: true,
    read: |reader, seed| guard_tries(reader, |reader| Ok(Box::new(Watermark::read(reader, seed)?))),
};

pub const MAX_TEXT_LENGTH: usize = 20_000;
const GAMMA: Range = Range::closed(0.01, 0.99).slider(0.05, 0.75);
const DELTA: Range = Range::closed(0.0, 20.0).slider(0.0, 6.0);

/// Which tokens a method marks.
#[derive(Clone, Copy, PartialEq)]
enum Selection {
    Learned,
    All,
    /// Those with an entropy above this, in nats.
    Entropy(f64),
}

#[derive(Clone, Copy)]
struct Method {
    selection: Selection,
    /// Whether the green list depends on the previous token.
    is_contextual: bool,
}

const fn entry(
    id: &'static str,
    title: &'static str,
    colour: usize,
    selection: Selection,
    is_contextual: bool,
) -> Entry<Method> {
    Entry { id, title, colour, method: Method { selection, is_contextual } }
}

const LTW: Entry<Method> = entry("ltw-1", "LTW-1", 0, Selection::Learned, true);
const KGW: Entry<Method> = entry("kgw", "KGW", 1, Selection::All, true);
const METHODS: [Entry<Method>; 7] = [
    LTW,
    entry("ltw-0", "LTW-0", 5, Selection::Learned, false),
    KGW,
    entry("unigram", "Unigram", 4, Selection::All, false),
    entry("sweet-1.2", "SWEET 1.2", 8, Selection::Entropy(1.2), true),
    entry("sweet-3.0", "SWEET 3.0", 3, Selection::Entropy(3.0), true),
    entry("sweet-3.5", "SWEET 3.5", 6, Selection::Entropy(3.5), true),
];

struct Watermark {
    checkpoint: String,
    prompt: String,
    /// The detector's input. If it is empty, the detector gets the paragraph.
    text: String,
    /// The method of the paragraph and the detector.
    shown: Entry<Method>,
    key: u64,
    gamma: f64,
    delta: f64,
    /// The strengths of the curves, ascending, with `delta` among them.
    deltas: Vec<f64>,
    /// Whether the spec's own list has `delta` too.
    is_delta_listed: bool,
    tokens: usize,
    no_repeat: usize,
    training: TrainingConfig,
    /// It takes the place of the training.
    saved: Option<SavedSelector>,
    prompts: usize,
    passages: usize,
    /// LTW-1 and its baselines.
    compared: Vec<Entry<Method>>,
    seeds: Vec<u64>,
}

fn presets() -> Vec<Preset> {
    let paragraph = json!({"prompts": 0, "tokens": 64, "steps": 80, "batch": 4, "training_tokens": 8});
    let quick = json!({
        "steps": 10, "batch": 4, "training_tokens": 12, "prompts": 4, "passages": 12, "deltas": [1], "tokens": 64,
        "seeds": 1,
    });
    vec![
        ("full", "Train, write and compare", json!({})),
        ("paragraph", "One paragraph, for a large model", paragraph),
        ("quick", "Quick", quick),
    ]
}

fn read_shown_method(reader: &mut Reader) -> Result<Entry<Method>> {
    let param = Param::new("method", "Method", "What marks the paragraph, and what the detector looks for.");
    let options = METHODS.iter().map(|entry| Choice::new(entry.id, entry.title)).collect();
    let id = reader.choice(param.with_prominence(Prominence::Figure), options, LTW.id)?;
    let entry = METHODS.into_iter().find(|entry| entry.id == id);
    entry.ok_or_else(|| Error::Internal(format!("The method “{id}” is missing.")))
}

fn read_selector(reader: &mut Reader) -> Result<Option<SavedSelector>> {
    let options = Choice::list(&[("train", "Train one")]);
    let help = "“train”, or the text of a saved selector.json, which spares the training.";
    let param = Param::new("selector", "Selector", help).main();
    let saved = reader.value(param, Kind::Json, "train".into(), &|value| match value.as_str() {
        Some(text) if text.contains(['{', '\n']) => Ok((Some(SavedSelector::parse(text)?), value.clone())),
        _ => chosen(&options, value).map(|name| (None, name.into())),
    })?;

    let chosen = if saved.is_some() { "" } else { "train" }.into();
    reader.offer_as("selector", Kind::File { options, chosen, accept: ".json", noun: "a saved selector", sheet: None });
    Ok(saved)
}

fn read_loss_weights(reader: &mut Reader) -> Result<LossWeights> {
    let range = Range::closed(0.0, 100.0).slider(0.0, 4.0);
    let defaults = LossWeights::PAPER;
    let param =
        Param::new("similarity_weight", "Similarity weight", "In the quality loss: stay near the unmarked text.");
    let similarity = reader.number(param.number(defaults.similarity, range))?;
    let param = Param::new("entropy_weight", "Entropy weight", "In the quality loss: mark where the model is unsure.");
    let entropy = reader.number(param.number(defaults.entropy, range))?;
    let param = Param::new("z_weight", "z-score weight", "In the detection loss: raise z.");
    let z_score = reader.number(param.number(defaults.z_score, range))?;
    let param =
        Param::new("ratio_weight", "Ratio weight", "In the detection loss: mark more while few tokens are marked.");
    let ratio = reader.number(param.number(defaults.ratio, range))?;
    Ok(LossWeights { similarity, entropy, z_score, ratio })
}

const TRAINING_KEYS: [&str; 9] = [
    "similarity_weight",
    "entropy_weight",
    "z_weight",
    "ratio_weight",
    "training_delta",
    "steps",
    "batch",
    "training_tokens",
    "lr",
];

fn read_training(reader: &mut Reader) -> Result<TrainingConfig> {
    let loss_weights = read_loss_weights(reader)?;
    let param = Param::new("training_delta", "δ in training", "The selector is trained once, for all strengths.");
    let delta = reader.number(param.number(3.0, DELTA))?;
    let param = Param::new("steps", "Training steps", "The gradient steps that train the selector.");
    let steps = reader.count(param.number(80.0, Range::whole(1, 10_000).slider(1.0, 300.0)))?;
    let param = Param::new("batch", "Batch", "The prompts in each training step.");
    let batch = reader.count(param.number(8.0, Range::whole(1, 32)))?;
    let param = Param::new("training_tokens", "Training tokens", "The tokens generated for each prompt in training.");
    let tokens = reader.count(param.number(24.0, Range::whole(1, 128)))?;
    let param = Param::new("lr", "Learning rate", "Adam's, for the selector.");
    let lr = reader.number(param.number(0.01, Range::closed(0.0, 1.0).log_slider(1e-4, 0.1)))?;
    Ok(TrainingConfig { loss_weights, delta, steps, batch, tokens, lr })
}

impl Watermark {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        // A checkpoint's size is not known yet, and the full experiment would take a pretrained one hours.
        let has_user_model = reader.peek("checkpoint").is_some_and(|name| name != SHIPPED);
        read_preset(reader, presets(), if has_user_model { "paragraph" } else { "full" })?;
        let checkpoint = read_checkpoint(reader)?;
        let saved = read_selector(reader)?;
        let prompt = read_prompt(reader)?;
        let shown = read_shown_method(reader)?;

        let help = "Paste or type any text. Without one, the detector gets the paragraph above.";
        let param = Param::new("text", "Text to test", help).with_prominence(Prominence::Figure);
        let text = reader.text(param, "", &|text| checked_text(text, MAX_TEXT_LENGTH))?;
        reader.offer_as("text", Kind::Prose);

        let param = Param::new("delta", "Strength δ", "What is added to the green tokens' logits.").main();
        let delta = reader.number(param.number(3.0, DELTA))?;
        let param = Param::new("gamma", "Green share γ", "The share of the vocabulary that is green.").main();
        let default_gamma = saved.as_ref().map_or(0.25, |saved| saved.gamma);
        let gamma = reader.number(param.number(default_gamma, GAMMA))?;
        let param = Param::new("key", "Key", "The secret behind the green lists. Each further seed adds 1 to it.");
        let key = reader.number(param.main().number(15_485_863.0, Range::SEED))? as u64;
        reader.offer_as("key", Kind::Seed);
        let training = read_training(reader)?;
        if saved.is_some() {
            TRAINING_KEYS.into_iter().for_each(|key| reader.hide(key));
        }

        let param = Param::new("tokens", "Text length", "The tokens generated after each prompt.");
        let tokens = reader.count(param.number(96.0, Range::whole(1, 2000).slider(16.0, 300.0)))?;
        let help = "No run of so many tokens is written twice. The authors use 8, and 0 allows any repeat.";
        let no_repeat =
            reader.count(Param::new("no_repeat", "Banned repeats", help).number(0.0, Range::whole(0, 32)))?;
        let param =
            Param::new("prompts", "Prompts", "The texts on which the methods are compared. 0 skips the comparison.");
        let prompts = reader.count(param.number(48.0, Range::whole(0, 1000).slider(0.0, 128.0)))?;
        let param =
            Param::new("passages", "Human passages", "Unmarked passages, on which false positives are counted.");
        let passages = reader.count(param.number(320.0, Range::whole(1, 1000).slider(10.0, 320.0)))?;

        let param = Param::new("deltas", "Other strengths", "The values of δ on the curves of perplexity against z.");
        let mut deltas = reader.numbers(param, DELTA, &[1.0, 2.0, 3.0, 4.0], &|list| checked_list(list, 12))?;
        let is_delta_listed = deltas.contains(&delta);
        deltas.push(delta);
        deltas.sort_by(f64::total_cmp);
        deltas.dedup();

        let baselines = Entry::read_baselines(reader, &METHODS[1..], &METHODS.map(|entry| entry.id)[1..], "")?;
        let compared = [vec![LTW], baselines].concat();
        let seeds = read_seeds(reader, seed, 1)?;

        reader.resets_later_keys("preset", &["checkpoint", "selector", "prompt", "text", "key"]);
        reader.resets("selector", &["gamma"]);
        // Opening a link's files again must leave its experiment as it was.
        if !has_user_model {
            reader.resets("checkpoint", &["preset", "prompts", "tokens", "steps", "batch", "training_tokens", "seeds"]);
        }
        Ok(Self {
            checkpoint,
            prompt,
            text,
            shown,
            key,
            gamma,
            delta,
            deltas,
            is_delta_listed,
            tokens,
            no_repeat,
            training,
            saved,
            prompts,
            passages,
            compared,
            seeds,
        })
    }

    /// The index of `delta` in `deltas`.
    fn delta_index(&self) -> usize {
        self.deltas.partition_point(|&delta| delta < self.delta)
    }
}

impl Experiment for Watermark {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.run_experiment(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(paper::paper())
    }
}
