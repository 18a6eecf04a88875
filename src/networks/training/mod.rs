//! The `training` lab: optimizers race on a network, whose landscape is then drawn around one of their paths.

mod boundary;
mod curves;
mod export;
mod grid;
mod landscapes;
mod listing;
pub mod result;
mod stages;
mod tables;

pub(crate) use listing::listing;

use result::{Scores, TrainingResult, TrainingRows, TrainingRunResult, TrainingStop};
use serde_json::{Value, json};
use stages::{LossSurface, PathPlane, PathPlaneStage, RandomSliceStage};
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::optim::{Family, Optimizer, TypicalRates};
use talweg_core::report::Report;
use talweg_core::spec::{Param, Prominence, Range, Reader, Swatch};
use talweg_lab::dataset::Source;
use talweg_lab::paper::{Preset, read_preset};
use talweg_lab::{Experiment, Lab, Runner, Staged, roster};
use talweg_perceptron::setup::{LoadedTask, Setup, TrainingRun};
use talweg_perceptron::{History, Plan, Score};

pub const LAB: Lab = Lab {
    id: "training",
    title: "Train a network",
    summary: "Train a small network with any optimizer and schedule, and see the landscape that it came down.",
    long: true,
    read: |reader, seed| Ok(Box::new(Training::read(reader, seed)?)),
};

const RATES: TypicalRates = TypicalRates { gradient: 0.1, length: 0.01 };
/// For the methods that keep a matrix or a simplex of the weights.
const MAX_WEIGHTS_FOR_SEARCHES: usize = 300;
/// The weights that one run keeps over all its scored steps.
const MAX_STORED_WEIGHTS: usize = 2_000_000;
/// A coarser landscape is not worth a preview.
const MIN_PREVIEW_RESOLUTION: usize = 9;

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

struct Training {
    setup: Setup,
    optimizers: Vec<Optimizer>,
    swatches: Vec<Swatch>,
    names: Vec<String>,
    /// The index of the run whose landscape is drawn.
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
    history: Staged<History>,
    /// The steps from one score to the next.
    stride: f64,
}

/// The loss around the run in focus, at one resolution. A run that never moved has no plane.
struct Landscapes {
    plane: Staged<Option<PathPlane>>,
    slice: Staged<Option<LossSurface>>,
}

impl Run<'_> {
    /// The last weights, unless the run diverged.
    fn trained_weights(&self) -> Option<&[f64]> {
        self.history.weights.last().filter(|_| !self.history.reason.is_failure()).map(Vec::as_slice)
    }

    fn result(&self) -> TrainingRunResult {
        let history = &self.history;
        let scores = |scores: &[Score]| Scores {
            loss: scores.iter().map(|score| score.loss).collect(),
            accuracy: scores.iter().map(|score| score.accuracy).collect(),
        };
        TrainingRunResult {
            label: self.name.into(),
            optimizer: self.optimizer.method.id,
            steps: history.steps.clone(),
            train: scores(&history.train),
            test: scores(&history.test),
            lr: if self.optimizer.lr().is_some() { history.rates.clone() } else { vec![] },
            stop: TrainingStop { reason: history.reason, step: history.rates.len() },
        }
    }
}

/// Refuses a network that is too large for one of the `optimizers`.
fn check_network_size(reader: &mut Reader, setup: &Setup, optimizers: &[Optimizer]) -> Result<()> {
    let is_limited =
        |optimizer: &Optimizer| optimizer.method.family == Family::Search && optimizer.method.id != "lbfgs";
    let Some(index) = optimizers.iter().position(is_limited) else { return Ok(()) };
    let size = setup.network_size();
    if size <= MAX_WEIGHTS_FOR_SEARCHES {
        return Ok(());
    }
    let message = format!(
        "{} takes at most {MAX_WEIGHTS_FOR_SEARCHES} weights, but this network has {size}. \
         Try L-BFGS, or a smaller network.",
        optimizers[index].method.title
    );
    Err(reader.error(&format!("runs.{index}.optimizer"), message))
}

/// With a table of the user's, the preset in use gives only the settings, so the menu must not name its data.
fn named_for_data(mut presets: Vec<Preset>, reader: &Reader) -> Vec<Preset> {
    let is_table = |data: &Value| data.as_str().is_none_or(|text| text.contains('\n'));
    let in_use = reader.peek("preset").and_then(Value::as_str).unwrap_or("digits");
    if reader.peek("data").is_some_and(is_table)
        && let Some((_, title, _)) = presets.iter_mut().find(|(id, ..)| *id == in_use)
    {
        *title = "Your own table";
    }
    presets
}

impl Training {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        read_preset(reader, named_for_data(presets(), reader), "digits")?;
        let setup = Setup::read(reader, Param::main)?;

        let methods = talweg_perceptron::methods();
        let default_runs = reader.preset["runs"].clone();
        let newcomers = ["adamw", "momentum", "muon", "clipped-scion", "lion"];
        let read_run = |reader: &mut Reader| Optimizer::read_among(reader, setup.plan.steps, RATES, &methods);
        let (optimizers, swatches) = roster::read(reader, &default_runs, &newcomers, &read_run)?;
        check_network_size(reader, &setup, &optimizers)?;
        let names = roster::names(&optimizers);
        let focus = roster::read_focus(reader, &names, "The run whose landscape is drawn, from 0.")?;

        let param = Param::new("resolution", "Resolution", "The losses across each landscape; 0 for no landscapes.");
        let resolution = reader.count(param.number(41.0, Range::whole(0, 301).slider(9.0, 121.0)))?;

        let help = "How far the random slice goes, in lengths of each neuron's weights.";
        let param = Param::new("reach", "reach", help).with_prominence(Prominence::Figure);
        let reach = reader.number(param.number(1.0, Range::closed(1e-4, 100.0).log_slider(0.1, 4.0)))?;

        reader.resets_later_keys("preset", &[]);
        Ok(Self { setup, optimizers, swatches, names, focus, resolution, reach, seed })
    }

    /// The report on the runs that are finished.
    fn summary(&self, runner: &Runner, loaded: &LoadedTask, runs: &[Run], landscapes: Option<&Landscapes>) -> Report {
        let LoadedTask { data, task } = loaded;
        let steps = self.setup.plan.steps;
        let source = self.setup.source();
        let focus = runs.get(self.focus);
        let mut result = TrainingResult {
            weights: task.network.size,
            features: data.features.clone(),
            classes: data.classes.clone(),
            rows: TrainingRows { train: task.train.count, test: task.test.count },
            runs: runs.iter().map(Run::result).collect(),
            plane: None,
            slice: None,
        };

        let mut report = runner.report();
        let Report { arrays, figures, .. } = &mut report;
        figures.push(curves::loss(arrays, runs, steps, task.network.classifies));
        if let Some(run) = focus {
            figures.extend(boundary::figure(arrays, loaded, run, steps, source.is_own()));
        }
        if task.network.classifies {
            figures.push(curves::accuracy(arrays, runs, steps));
        }
        if let Some((run, Landscapes { plane, slice })) = focus.zip(landscapes) {
            if let Some(plane) = plane.as_ref() {
                let ([contours, surface], plane) = landscapes::path_plane(arrays, plane, run);
                figures.insert(0, contours);
                figures.push(surface);
                result.plane = Some(plane);
            }
            if let Some(slice) = slice.as_ref() {
                let (slice_figures, slice) = landscapes::random_slice(arrays, slice, run);
                figures.extend(slice_figures);
                result.slice = Some(slice);
            }
        }
        figures.push(curves::rates(arrays, runs, steps));
        figures.push(curves::summary_table(runs, task, source.credit()));
        if let Source::Own(own) = source {
            figures.push(tables::columns(own));
        }
        figures.extend(focus.and_then(|run| tables::predictions(loaded, source, run)));
        let (files, export) = export::networks(loaded, source, runs, self.focus);
        figures.push(export);
        // Until there is a landscape, the loss curves take its place.
        figures[0].aside = false;

        report.files = files;
        report.set_result(&result);
        report.timeline = Some(steps);
        report
    }

    async fn train_all(&self, runner: &Runner<'_>, loaded: &Staged<LoadedTask>) -> Result<Vec<Run<'_>>> {
        let score_intervals = (MAX_STORED_WEIGHTS / loaded.task.network.size).clamp(10, 75);
        let plan = Plan { score_intervals, ..self.setup.plan };
        let named_stage =
            |(index, optimizer)| (format!("run {index}"), TrainingRun { loaded, optimizer, plan, seed: self.seed });
        let runs_of = |histories: &[Staged<History>]| -> Vec<Run<'_>> {
            let run = |(index, history): (usize, &Staged<History>)| Run {
                name: &self.names[index],
                swatch: self.swatches[index],
                optimizer: &self.optimizers[index],
                history: history.clone(),
                stride: plan.stride(),
            };
            histories.iter().enumerate().map(run).collect()
        };

        let preview = |histories: &[Staged<History>]| {
            if !histories.is_empty() {
                runner.preview(&|| self.summary(runner, loaded, &runs_of(histories), None));
            }
        };
        let stages = self.optimizers.iter().enumerate().map(named_stage).collect();
        let histories = runner.run_all_with_preview(stages, preview).await?;
        preview(&histories);
        Ok(runs_of(&histories))
    }

    /// `quality` tells the cached stages of one resolution from those of the other.
    async fn landscapes(
        &self,
        runner: &Runner<'_>,
        quality: &str,
        loaded: &Staged<LoadedTask>,
        history: &Staged<History>,
        resolution: usize,
    ) -> Result<Landscapes> {
        let plane = PathPlaneStage { loaded, history, resolution };
        let slice = RandomSliceStage { loaded, history, resolution, reach: self.reach, seed: self.seed };
        Ok(Landscapes {
            plane: runner.run(&format!("{quality} plane"), plane).await?,
            slice: runner.run(&format!("{quality} slice"), slice).await?,
        })
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let coarse_resolution = self.resolution / 3;
        let has_landscapes = self.resolution > 1;
        let has_coarse_pass = coarse_resolution >= MIN_PREVIEW_RESOLUTION;
        runner.expect_runs(self.optimizers.len() + 2 * (usize::from(has_landscapes) + usize::from(has_coarse_pass)));
        runner.defer_previews();

        let loaded = &self.setup.task(runner).await?;
        let runs = self.train_all(runner, loaded).await?;
        let Some(Run { history, .. }) = runs.get(self.focus).filter(|_| has_landscapes) else {
            return Ok(self.summary(runner, loaded, &runs, None));
        };
        if has_coarse_pass {
            let coarse = self.landscapes(runner, "coarse", loaded, history, coarse_resolution).await?;
            runner.preview_now(&|| self.summary(runner, loaded, &runs, Some(&coarse)));
        }
        let fine = self.landscapes(runner, "fine", loaded, history, self.resolution).await?;
        Ok(self.summary(runner, loaded, &runs, Some(&fine)))
    }
}

impl Experiment for Training {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
