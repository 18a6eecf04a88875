//! The `data-removal` lab: decorrelate, train, forget some rows, and test under a shift.

mod figures;
mod listing;
pub mod method;
pub mod result;
mod studies;
mod trial;

pub(crate) use listing::listing;

use method::Loss;
use serde_json::json;
use std::collections::BTreeSet;
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::input::samples;
use talweg_core::report::Report;
use talweg_core::spec::{Choice, Param, Prominence, Range, Reader, Shortcut};
use talweg_lab::Lab;
use talweg_lab::dataset::{BREAST_CANCER, Need, Sample};
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::trials::Trials;
use talweg_lab::{Experiment, Runner};
use talweg_perceptron::setup::DIGITS;
use talweg_perceptron::split::Material;

pub const LAB: Lab = Lab {
    id: "data-removal",
    title: "Forget some rows",
    summary: "One Newton step removes rows from a model, whose weights have taken the spurious features out.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Removal::read(reader, seed)?)),
};

const HIGH_DIGITS: Sample = Sample { title: "Digits: 5 to 9 against the rest", load: samples::high_digits, ..DIGITS };
/// The dependence of d columns takes 25d² products for each row and step.
const MOST_COLUMNS: usize = 64;
const SPURIOUS_ROWS: usize = 2000;

enum Origin {
    /// With the correlation r of the training rows.
    Spurious(f64),
    /// With the width of the extractor, or 0 for the columns themselves.
    Table(Material, usize),
}

/// The training rows to forget.
enum Selection {
    Random(usize),
    /// Those inside the box of the scatter.
    Box,
    /// By their numbers.
    Rows(BTreeSet<usize>),
}

pub struct Removal {
    origin: Origin,
    selection: Selection,
    frame: [[f64; 2]; 2],
    kappa: f64,
    lambda: f64,
    noise: f64,
    loss: Loss,
    /// The test's r, or the noise on its inputs.
    shift: f64,
    budget: f64,
    seeds: Vec<u64>,
}

fn presets() -> Vec<Preset> {
    vec![
        ("spurious", "A spurious feature", json!({})),
        ("digits", "Digits, or your own table", json!({"seeds": 2})),
        ("quick", "Quick", json!({"seeds": 1})),
    ]
}

fn read_origin(reader: &mut Reader, has_table: bool) -> Result<(Origin, f64, usize)> {
    if !has_table {
        let param = Param::new("r", "Correlation r", "How well v echoes the true effect in the training rows.").main();
        let r = reader.number(param.number(0.7, Range::closed(-1.0, 1.0)))?;
        let shift = reader.number(
            Param::new("shift", "r in the test", "The same correlation after the shift.")
                .number(-0.7, Range::closed(-1.0, 1.0)),
        )?;
        return Ok((Origin::Spurious(r), shift, SPURIOUS_ROWS));
    }
    let material = Material::read(reader, &[HIGH_DIGITS, BREAST_CANCER], Need::Classes, 0.668)?;
    let talweg_lab::dataset::DataSize { rows, features: columns, .. } = material.source.size();
    let param = Param::new(
        "hidden",
        "Extractor's width",
        "The head reads the hidden layer of a frozen network; with 0, the columns themselves.",
    );
    let hidden = reader.count(param.number(if columns > 20 { 16.0 } else { 0.0 }, Range::whole(0, MOST_COLUMNS)))?;
    if hidden == 0 && columns > MOST_COLUMNS {
        let message =
            format!("Without an extractor there may be {MOST_COLUMNS} features, and this table has {columns}.");
        return Err(reader.error("hidden", message));
    }
    let param = Param::new("shift", "Noise in the test", "The deviation of the noise that shifts the test's inputs.");
    let shift = reader.number(param.number(0.3, Range::closed(0.0, 100.0).slider(0.0, 1.0)))?;
    for key in ["data", "target", "inputs"] {
        reader.resets(key, &["hidden", "remove", "rows"]);
    }
    let rows = material.training_rows(rows);
    Ok((Origin::Table(material, hidden), shift, rows))
}

fn read_selection(reader: &mut Reader, rows: usize) -> Result<Selection> {
    let ways = Choice::list(&[("random", "Random rows"), ("box", "The rows in the box"), ("rows", "Listed rows")]);
    let usual = if reader.peek("rows").is_some() { "rows" } else { "random" };
    let param = Param::new("select", "Forget", "Which training rows are removed.").shown(Prominence::Figure);
    Ok(match reader.choice(param, ways, usual)?.as_str() {
        "box" => Selection::Box,
        "random" => {
            let param = Param::new("remove", "Rows to forget", "At least one row must stay.").main();
            Selection::Random(reader.count(param.number((rows / 10) as f64, Range::whole(0, rows - 1)))?)
        }
        _ => {
            let param = Param::new(
                "rows",
                "Rows to forget",
                "Their numbers as a spreadsheet shows them, in which the header is 1.",
            )
            .main();
            let numbers =
                reader.numbers(param, Range::whole(1, 1_000_000), &[2.0], &|numbers| match numbers.len() < rows {
                    true => Ok(numbers),
                    false => Err(Error::input(format!("At least one of the {rows} training rows must stay."))),
                })?;
            Selection::Rows(numbers.into_iter().map(|number| number as usize).collect())
        }
    })
}

impl Removal {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let usual = if reader.peek("data").is_some() { "digits" } else { "spurious" };
        let has_table = paper::read_preset(reader, presets(), usual)? == "digits";
        let (origin, shift, rows) = read_origin(reader, has_table)?;
        let selection = read_selection(reader, rows)?;
        let frame = reader
            .bounds(Param::new("box", "Box", "A range for each axis of the scatter.").hidden(), &[[0.5, 2.5]; 2])?;
        let param =
            Param::new("kappa", "Evenness κ", "Holds the weights near 1. A large one gives certified removal.").main();
        let kappa = reader.number(param.number(0.01, Range::closed(0.0, 1e6).log_slider(1e-3, 100.0)))?;
        let param =
            Param::new("noise", "Noise s", "The deviation of the random term that hides what a removal leaves.").main();
        let noise = reader.number(param.number(1.0, Range::closed(0.0, 1e6).log_slider(0.01, 100.0)))?;
        let param = Param::new("lambda", "Ridge λ", "For each row.").main();
        let lambda = reader.number(param.number(1e-3, Range::closed(1e-9, 1e6).log_slider(1e-5, 1.0)))?;
        let param = Param::new("loss", "Loss", "With the squared loss, the Newton step is exact.");
        let is_squared =
            reader.choice(param, Choice::list(&[("logistic", "Logistic"), ("squared", "Squared")]), "logistic")?
                == "squared";
        let param = Param::new("budget", "Budget for ε", "Beyond it, the model should be trained anew.");
        let budget = reader.number(param.number(1.0, Range::closed(1e-9, 1e9).log_slider(0.01, 10.0)))?;
        let seeds = paper::read_seeds(reader, seed, 5)?;
        reader.resets_later_keys("preset", &[]);
        let loss = if is_squared { Loss::Squared } else { Loss::Logistic };
        Ok(Self { origin, selection, frame: [frame[0], frame[1]], kappa, lambda, noise, loss, shift, budget, seeds })
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let trials = &Trials::new(runner, self.seeds.len());
        let mut findings = Vec::new();
        let listed = if matches!(self.selection, Selection::Rows(_)) { "rows" } else { "" };
        let key = Material::key(runner, &["preset", "r", "hidden", "kappa", listed]);
        let mut first: Option<(Arc<trial::Ground>, Arc<trial::Curves>)> = None;
        for (place, &seed) in self.seeds.iter().enumerate() {
            let name = format!("ground {place}");
            let key = format!("{key}{seed}");
            let preview = || match &first {
                Some((ground, curves)) => self.summary(trials.report(), ground, curves, &findings),
                None => trials.report(),
            };
            let ground = trials.run((&name, key.clone()), trial::STEPS, &preview, self.prepare(trials, seed)).await?;
            let key = format!("{key}{}", runner.key(&["lambda", "noise", "loss"]));
            let models =
                runner.stage_by_key(&format!("models {place}"), key.clone(), self.fit(trials, &ground)).await?;
            findings.push(self.forget(trials, &ground, &models).await?);
            if place == 0 {
                let curves = runner.stage_by_key("curves", key, self.error_curves(trials, &ground, &models)).await?;
                first = Some((ground, curves));
            }
        }
        let Some((ground, curves)) = first else { return Ok(trials.report()) };
        let mut report = self.summary(trials.report(), &ground, &curves, &findings);
        report.claims = self.claims(&findings);
        report.figures.extend(self.exports(&ground, &findings[0]));
        Ok(report)
    }
}

impl Experiment for Removal {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "A model should be able to forget rows without being trained anew. For a linear head, one Newton step comes very \
                   close, and a random term in the loss hides what is left. DecoRemoval first weights the rows so that the features \
                   become independent. The head then cannot lean on a feature that merely echoes the others, and survives a shift \
                   in which the echo changes.",
            formula: &[
                "<mi>L</mi><mo>=</mo><munder><mo>∑</mo><mi>i</mi></munder><msub><mi>w</mi><mi>i</mi></msub><msub><mi>ℓ</mi><mi>i</mi></msub><mtext>(</mtext><mi>θ</mi><mtext>)</mtext><mo>+</mo><mfrac><mrow><mi>λ</mi><mi>n</mi></mrow><mn>2</mn></mfrac><mtext>|</mtext><mi>θ</mi><msup><mtext>|</mtext><mn>2</mn></msup><mo>+</mo><mi>b</mi><mo>·</mo><mi>θ</mi><mtext>,</mtext>",
                "<msup><mi>θ</mi><mo>−</mo></msup><mo>=</mo><mi>θ</mi><mo>+</mo><msup><mi>H</mi><mrow><mo>−</mo><mn>1</mn></mrow></msup><mi mathvariant=\"normal\">Δ</mi>",
            ],
            citation: "Yang, Li, Tao and Shi, “Factor Decorrelation Enhanced Data Removal from Deep Predictive Models”, NeurIPS 2025, \
                       arXiv 2509.23443. The certificate is from Guo et al., “Certified Data Removal”, 2020.",
            fidelity: "A reconstruction from a summary of the paper; the authors' code was not seen. Ours are the way in which the weights \
                       enter the loss, their optimizer, the ridge, all settings and the experiments. We minimise the weighted covariance \
                       of the random features, where the summary has the covariance of the weighted features. The paper removes rows \
                       from deep networks on MNIST and CIFAR-10.",
            tries: vec![
                Shortcut::new("Forget one corner", json!({"select": "box"})),
                Shortcut::new("Make the step exact", json!({"loss": "squared"})),
                Shortcut::new("Try digits, where it gains nothing", json!({"preset": "digits"})),
            ],
        })
    }
}
