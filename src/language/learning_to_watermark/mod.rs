//! The `learning-to-watermark` lab: its parameters and its paper.

mod comparison;
mod figures;
mod listing;
pub mod method;
mod outcome;
pub mod result;
mod runs;
mod studies;
mod texts;

pub(crate) use listing::listing;

use crate::checkpoint::SHIPPED;
use crate::loading::{at_most, no_longer_than, read_checkpoint, read_prompt};
use method::losses::Weights;
use method::training::Training;
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, Shortcut};
use talweg_lab::Lab;
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::{Experiment, Runner};

pub const LAB: Lab = Lab {
    id: "learning-to-watermark",
    title: "Learn where to watermark",
    summary: "A small network chooses the tokens that carry a language model's mark, so the text suffers less.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Watermark::read(reader, seed)?)),
};

const LONGEST_TEXT: usize = 20_000;
const DELTA: Range = Range::closed(0.0, 20.0).slider(0.0, 6.0);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Selection {
    Learned,
    All,
    /// Above so many nats.
    Entropy(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Method {
    selection: Selection,
    follows_tokens: bool,
}

const fn entry(
    id: &'static str,
    title: &'static str,
    colour: usize,
    selection: Selection,
    follows_tokens: bool,
) -> Entry<Method> {
    Entry { id, title, colour, method: Method { selection, follows_tokens } }
}

const METHODS: [Entry<Method>; 7] = [
    entry("ltw-1", "LTW-1", 0, Selection::Learned, true),
    entry("ltw-0", "LTW-0", 5, Selection::Learned, false),
    entry("kgw", "KGW", 1, Selection::All, true),
    entry("unigram", "Unigram", 4, Selection::All, false),
    entry("sweet-1.2", "SWEET 1.2", 8, Selection::Entropy(1.2), true),
    entry("sweet-3.0", "SWEET 3.0", 3, Selection::Entropy(3.0), true),
    entry("sweet-3.5", "SWEET 3.5", 6, Selection::Entropy(3.5), true),
];
const OWN: Entry<Method> = METHODS[0];

pub struct Watermark {
    checkpoint: String,
    prompt: String,
    /// What the detector is given, if not the marked text.
    text: String,
    /// That of the paragraph and the detector.
    shown: Entry<Method>,
    key: u64,
    gamma: f64,
    delta: f64,
    /// Those of the curves, in order, and with `delta`.
    deltas: Vec<f64>,
    tokens: usize,
    training: Training,
    prompts: usize,
    passages: usize,
    /// LTW-1 and its baselines.
    compared: Vec<Entry<Method>>,
    seeds: Vec<u64>,
}

fn presets() -> Vec<Preset> {
    let paragraph = json!({"prompts": 0, "tokens": 64, "steps": 12, "batch": 2, "training_tokens": 8});
    let quick = json!({"steps": 10, "batch": 4, "training_tokens": 12, "prompts": 4, "passages": 12, "deltas": [1], "tokens": 64, "seeds": 1});
    vec![
        ("full", "Train, write and compare", json!({})),
        ("paragraph", "One paragraph, for a large model", paragraph),
        ("quick", "Quick", quick),
    ]
}

fn read_training(reader: &mut Reader) -> Result<Training> {
    let mut number =
        |name, label, help, default, range| reader.number(Param::new(name, label, help).number(default, range));
    let weight = Range::closed(0.0, 100.0).slider(0.0, 4.0);
    let usual = Weights::PAPERS;
    Ok(Training {
        weights: Weights {
            similarity: number(
                "similarity_weight",
                "Similarity",
                "In the quality loss: stay near the plain text.",
                usual.similarity,
                weight,
            )?,
            entropy: number(
                "entropy_weight",
                "Entropy",
                "In the quality loss: mark where the model is unsure.",
                usual.entropy,
                weight,
            )?,
            detection: number("z_weight", "z-score", "In the detection loss: raise z.", usual.detection, weight)?,
            ratio: number(
                "ratio_weight",
                "Ratio",
                "In the detection loss: mark more when little is marked.",
                usual.ratio,
                weight,
            )?,
        },
        delta: number(
            "training_delta",
            "δ in training",
            "The selector is trained once, for all strengths.",
            3.0,
            DELTA,
        )?,
        steps: number("steps", "Training steps", "Of the selector.", 80.0, Range::whole(1, 10_000).slider(1.0, 300.0))?
            as usize,
        batch: number("batch", "Batch", "The prompts in each step.", 8.0, Range::whole(1, 32))? as usize,
        tokens: number("training_tokens", "Rollout", "The new tokens of each of them.", 24.0, Range::whole(1, 128))?
            as usize,
        lr: number("lr", "Rate", "Adam's.", 0.01, Range::closed(0.0, 1.0).log_slider(1e-4, 0.1))?,
    })
}

impl Watermark {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        // Nothing is known of a checkpoint yet, and the full experiment would take a pretrained one hours.
        let is_own = reader.peek("checkpoint").is_some_and(|name| name != SHIPPED);
        paper::read_preset(reader, presets(), if is_own { "paragraph" } else { "full" })?;
        let checkpoint = read_checkpoint(reader)?;
        let prompt = read_prompt(reader)?;
        let param = Param::new("method", "Method", "What marks the paragraph, and what the detector looks for.")
            .shown(Prominence::Figure);
        let id =
            reader.choice(param, METHODS.iter().map(|entry| Choice::new(entry.id, entry.title)).collect(), OWN.id)?;
        let shown = METHODS.into_iter().find(|entry| entry.id == id).unwrap_or(OWN);
        let param = Param::new(
            "text",
            "Text to test",
            "Paste or type any text. Without one, the detector gets the paragraph above.",
        );
        let text = reader.text(param.shown(Prominence::Figure), "", &|text| at_most(text, LONGEST_TEXT))?;
        reader.offer_as("text", Kind::Prose);
        let delta = reader.number(
            Param::new("delta", "Strength δ", "What is added to the green tokens' logits.").main().number(3.0, DELTA),
        )?;
        let param = Param::new("gamma", "Green share γ", "Of the vocabulary, in each list.").main();
        let gamma = reader.number(param.number(0.25, Range::closed(0.01, 0.99).slider(0.05, 0.75)))?;
        let param =
            Param::new("key", "Key", "The secret behind the green lists. Each further seed adds 1 to it.").main();
        let key = reader.number(param.number(15_485_863.0, Range::SEED))? as u64;
        reader.offer_as("key", Kind::Seed);
        let training = read_training(reader)?;
        let mut count =
            |name, label, help, default, range| reader.count(Param::new(name, label, help).number(default, range));
        let tokens =
            count("tokens", "Length", "The new tokens of each text.", 96.0, Range::whole(1, 2000).slider(16.0, 300.0))?;
        let prompts = count(
            "prompts",
            "Prompts",
            "For the comparison, which 0 leaves out.",
            48.0,
            Range::whole(0, 1000).slider(0.0, 128.0),
        )?;
        let passages = count(
            "passages",
            "Real passages",
            "On which false positives are counted.",
            320.0,
            Range::whole(1, 1000).slider(10.0, 320.0),
        )?;
        let mut deltas = reader.numbers(
            Param::new("deltas", "Other strengths", "For the curves."),
            DELTA,
            &[1.0, 2.0, 3.0, 4.0],
            &no_longer_than(12),
        )?;
        deltas.push(delta);
        deltas.sort_by(f64::total_cmp);
        deltas.dedup();
        let baselines = Entry::read_baselines(reader, &METHODS[1..], &METHODS.map(|entry| entry.id)[1..], "")?;
        let compared = [vec![OWN], baselines].concat();
        let seeds = paper::read_seeds(reader, seed, 1)?;
        reader.resets_later_keys("preset", &["checkpoint", "prompt", "text", "key"]);
        // Opening a link's files again must leave its experiment as it was.
        if !is_own {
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
            tokens,
            training,
            prompts,
            passages,
            compared,
            seeds,
        })
    }
}

impl Experiment for Watermark {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "A secret key colours a quarter of the vocabulary green at each step, and the model is nudged towards those tokens. Too \
                   many green ones give a text away, but each nudge costs quality. LTW trains a small network to choose where to nudge, \
                   from the entropy, the share marked so far and the last few tokens. It has a loss for quality and one for detection, and \
                   steps along the shortest vector between their gradients. The detector replays its choices: c of n are green.",
            formula: &[
                "<mi>z</mi><mo>=</mo><mfrac><mrow><mi>c</mi><mo>−</mo><mi>γ</mi><mi>n</mi></mrow><msqrt><mi>n</mi><mi>γ</mi><mo stretchy=\"false\">(</mo><mn>1</mn><mo>−</mo><mi>γ</mi><mo stretchy=\"false\">)</mo></msqrt></mfrac><mo>,</mo>",
                "<mi>d</mi><mo>=</mo><mi>α</mi><mo>∇</mo><msub><mi>L</mi><mi>D</mi></msub><mo>+</mo><mo stretchy=\"false\">(</mo><mn>1</mn><mo>−</mo><mi>α</mi><mo stretchy=\"false\">)</mo><mo>∇</mo><msub><mi>L</mi><mi>Q</mi></msub>",
            ],
            citation: "Wang, Shu, Chiu, Li, Alharbi, Zhang and Li, “Learning to Watermark: A Selective Watermarking Framework for Large \
                       Language Models via Multi-Objective Optimization”, NeurIPS 2025, arXiv 2510.15976. Text: Herman Melville, Moby-Dick, \
                       in the public domain.",
            fidelity: "The selector and the sampler are checked against the authors' code, and the losses, thresholds and detector follow it. \
                       Their sentence encoder, SimCSE, is replaced by the model's own token table. Our selector is narrower, starts from \
                       random weights, and trains for tens of steps at a rate of 0.01, not 2,000 at 0.0001. Repeated 8-grams are not banned. \
                       The paper marks a model of 6.7 billion weights. The shipped one has 241,024.",
            tries: vec![
                Shortcut::new("Mark every token", json!({"method": "kgw"})),
                Shortcut::new("Whisper, with δ = 1", json!({"delta": 1})),
                Shortcut::new("Take away the entropy loss", json!({"entropy_weight": 0})),
            ],
        })
    }
}
