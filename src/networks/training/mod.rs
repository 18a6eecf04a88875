//! The `training` lab: optimizers race on a network, whose landscape is then drawn around one of their paths.

mod curves;
mod listing;
mod pictures;
pub mod result;

pub(crate) use listing::listing;

use serde_json::{Value, json};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::input::Dataset;
use talweg_core::optim::{Family, Optimizer, TypicalRates};
use talweg_core::report::Report;
use talweg_core::spec::{Param, Prominence, Range, Reader, Swatch};
use talweg_lab::Lab;
use talweg_lab::offload::Offload;
use talweg_lab::paper::{Preset, read_preset};
use talweg_lab::roster;
use talweg_lab::{Experiment, Runner};
use talweg_perceptron::setup::Setup;
use talweg_perceptron::{History, Plan, Score, TrainingTask};

pub const LAB: Lab = Lab {
    id: "training",
    title: "Train a network",
    summary: "Train a small network with any optimizer and schedule, and see the landscape that it came down.",
    long: true,
    recorded: None,
    read: |reader, seed| Ok(Box::new(Training::read(reader, seed)?)),
};

const RATES: TypicalRates = TypicalRates { gradient: 0.1, length: 0.01 };
/// The most weights for the methods that keep a matrix or a simplex of them.
const MOST_WEIGHTS_FOR_SEARCHES: usize = 300;
/// The weights that one run keeps over all its checkpoints.
const MOST_KEPT_WEIGHTS: usize = 2_000_000;

fn presets() -> Vec<Preset> {
    let cosine = |optimizer: &str, lr: f64| json!({"optimizer": optimizer, "lr": lr, "schedule": {"kind": "cosine"}});
    vec![
        (
            "digits",
            "Handwritten digits",
            json!({"runs": [cosine("adamw", 0.03), cosine("momentum", 0.2), cosine("muon", 0.06)]}),
        ),
        (
            "spirals",
            "Two spirals",
            json!({"data": "spirals", "hidden": [24, 24], "activation": "tanh", "steps": 1000, "batch": 64, "runs": [cosine("adam", 0.02), cosine("momentum", 0.2)]}),
        ),
        (
            "norms",
            "Matrix norms: Muon and Scion",
            json!({
                "hidden": [32, 32], "activation": "scaled-relu", "biases": false, "initial": "orthogonal", "batch": 64,
                "runs": [{"optimizer": "clipped-scion", "lr": 0.0625, "rho": 2}, {"optimizer": "scion", "lr": 0.011}, {"optimizer": "muon", "lr": 0.0078, "adam_lr": 0.016}],
            }),
        ),
        (
            "overfitting",
            "Overfitting, with L-BFGS",
            json!({"data": "moons", "hidden": [16, 16], "activation": "tanh", "batch": 0, "runs": [{"optimizer": "lbfgs"}, {"optimizer": "adam"}]}),
        ),
        (
            "quick",
            "Quick",
            json!({"data": "moons", "hidden": [8], "steps": 60, "resolution": 15, "runs": [cosine("adam", 0.1)]}),
        ),
    ]
}

pub struct Training {
    setup: Setup,
    optimizers: Vec<Optimizer>,
    swatches: Vec<Swatch>,
    names: Vec<String>,
    focus: usize,
    resolution: usize,
    reach: f64,
    seed: u64,
}

/// A finished run, with what the figures need of it.
struct Run<'a> {
    name: &'a str,
    swatch: Swatch,
    optimizer: &'a Optimizer,
    history: Arc<History>,
    stride: f64,
}

impl Run<'_> {
    fn result(&self) -> Value {
        let history = &self.history;
        let scores = |scores: &[Score]| {
            let (loss, accuracy): (Vec<f64>, Vec<f64>) =
                scores.iter().map(|score| (score.loss, score.accuracy)).unzip();
            json!({"loss": loss, "accuracy": accuracy})
        };
        json!({
            "label": self.name,
            "optimizer": self.optimizer.method.id,
            "steps": history.steps,
            "train": scores(&history.train),
            "test": scores(&history.test),
            "lr": if self.optimizer.lr().is_some() { &history.rates[..] } else { &[] },
            "stop": {"reason": history.reason, "step": history.rates.len()},
        })
    }
}

impl Training {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        read_preset(reader, presets(), "digits")?;
        let setup = Setup::read(reader, Param::main)?;
        let methods = talweg_perceptron::methods();
        let (optimizers, swatches) = roster::read(
            reader,
            &reader.preset["runs"].clone(),
            &["adamw", "momentum", "muon", "clipped-scion", "lion"],
            &|reader| Optimizer::read_among(reader, setup.plan.steps, RATES, &methods),
        )?;
        let needs_few =
            |optimizer: &Optimizer| optimizer.method.family == Family::Search && optimizer.method.id != "lbfgs";
        if let Some(index) = optimizers.iter().position(needs_few) {
            let title = optimizers[index].method.title;
            let size = setup.load().1.network.size;
            if size > MOST_WEIGHTS_FOR_SEARCHES {
                let message = format!(
                    "{title} takes at most {MOST_WEIGHTS_FOR_SEARCHES} weights, but this network has {size}. Try L-BFGS, or a smaller network."
                );
                return Err(reader.error(&format!("runs.{index}.optimizer"), message));
            }
        }
        let names = roster::names(&optimizers);
        let focus = roster::read_focus(reader, &names, "The run whose landscape is drawn, from 0.")?;
        let param = Param::new("resolution", "Resolution", "The losses across each landscape; 0 for no landscapes.");
        let resolution = reader.count(param.number(41.0, Range::whole(0, 301).slider(9.0, 121.0)))?;
        let param = Param::new("reach", "reach", "How far the random slice goes, in lengths of each neuron's weights.");
        let reach = reader
            .number(param.shown(Prominence::Figure).number(1.0, Range::closed(1e-4, 100.0).log_slider(0.1, 4.0)))?;
        reader.resets_later_keys("preset", &[]);
        Ok(Self { setup, optimizers, swatches, names, focus, resolution, reach, seed })
    }

    fn summary(
        &self,
        offload: &Offload,
        (data, task): &(Dataset, TrainingTask),
        runs: &[Run],
        views: &[pictures::View],
    ) -> Report {
        let mut report = offload.report();
        let steps = self.setup.plan.steps;
        report.timeline = Some(steps);
        report.result = json!({
            "weights": task.network.size,
            "features": data.features,
            "classes": data.classes,
            "rows": {"train": task.train.count, "test": task.test.count},
            "runs": runs.iter().map(Run::result).collect::<Value>(),
        });
        let arrays = &mut report.arrays;
        let focus = runs.get(self.focus);
        let unit = if self.setup.source.is_own() { ", standardised" } else { "" };
        let mut figures = vec![curves::loss(arrays, runs, steps, task.network.classifies)];
        figures.extend(focus.and_then(|run| pictures::boundary(arrays, data, task, run, (steps, unit))));
        figures.extend(task.network.classifies.then(|| curves::accuracy(arrays, runs, steps)));
        for (view, run) in views.iter().zip(focus.into_iter().cycle()) {
            let [map, surface] = view.figures(arrays, &mut report.result, run);
            figures.insert(if view.has_path() { 0 } else { figures.len() }, map);
            figures.push(surface);
        }
        figures.extend([curves::rates(arrays, runs, steps), curves::table(runs, task, self.setup.source.credit())]);
        // Until there is a landscape, the curves take its place.
        figures[0].aside = false;
        report.figures = figures;
        report
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let offload = Offload::new(runner);
        let loaded = self.setup.task(runner).await?;
        let task = &loaded.1;
        let plan = Plan { score_intervals: (MOST_KEPT_WEIGHTS / task.network.size).clamp(10, 75), ..self.setup.plan };
        let key = |optimizer: &Optimizer| format!("{}{}", Setup::key(runner), json!(optimizer.values));
        let mut runs = Vec::new();
        let mut views = Vec::new();
        let began = runner.host.now();
        for (index, optimizer) in self.optimizers.iter().enumerate() {
            let history = runner
                .stage_by_key(&format!("run {index}"), key(optimizer), task.train(&offload, optimizer, plan, self.seed))
                .await?;
            runs.push(Run {
                name: &self.names[index],
                swatch: self.swatches[index],
                optimizer,
                history,
                stride: plan.stride(),
            });
            runner.host.progress(0.4 * runs.len() as f64 / self.optimizers.len() as f64);
            if runner.host.now() - began > 700.0 {
                runner.host.preview(&|| self.summary(&offload, &loaded, &runs, &views));
            }
        }
        // Coarse landscapes come first, for a reader who is waiting.
        let focus = runs.get(self.focus).filter(|_| self.resolution > 1);
        for (pass, resolution) in [self.resolution / 3, self.resolution]
            .into_iter()
            .enumerate()
            .filter(|(pass, size)| *pass == 1 || *size > 8)
        {
            let Some(run) = focus else { break };
            let key = format!("{}{resolution}{}", key(run.optimizer), runner.key(&["backend"]));
            let along_path = offload
                .stage_by_key(
                    &format!("path {pass}"),
                    key.clone(),
                    pictures::along_path(&offload, task, &run.history, resolution),
                )
                .await?;
            runner.host.progress(0.45 + 0.25 * pass as f64);
            let around_end = pictures::around_end(&offload, task, &run.history, (resolution, self.reach), self.seed);
            let around_end =
                offload.stage_by_key(&format!("slice {pass}"), format!("{key}{}", self.reach), around_end).await?;
            views = [&along_path, &around_end].into_iter().filter_map(|view| Option::clone(view)).collect();
            if pass == 0 {
                runner.host.preview(&|| self.summary(&offload, &loaded, &runs, &views));
            }
        }
        Ok(self.summary(&offload, &loaded, &runs, &views))
    }
}

impl Experiment for Training {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
