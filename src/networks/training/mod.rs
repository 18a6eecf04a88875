//! The `training` lab: optimizers race on a network, whose landscape is then drawn around one of their paths.

mod boundary;
mod curvature;
mod curves;
mod export;
mod grid;
mod landscapes;
mod lessons;
mod listing;
pub(crate) mod presets;
mod repeats;
mod report;
pub mod result;
mod stages;
pub(crate) mod tables;
mod twin;

pub(crate) use curves::format_widths;
pub(crate) use lessons::lesson_figure;
pub(crate) use listing::listing;

use crate::tuning::Tuned;
use curvature::{PARTS, SharpPlaneStage, SharpnessStage, SpectrumStage};
use repeats::Repetition;
use report::Surroundings;
use result::{Scores, TrainingRunResult, TrainingStop};
use stages::{PathPlaneStage, RandomSliceStage};
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::optim::{Optimizer, TypicalRates};
use talweg_core::report::{Arrays, Report, Series};
use talweg_core::spec::{Kind, Param, Prominence, Range, Reader, Swatch};
use talweg_lab::choice::{self, Variant};
use talweg_lab::paper::{read_preset, read_seeds};
use talweg_lab::sharpness::SharpnessCurves;
use talweg_lab::{Experiment, Lab, Runner, Staged, roster};
use talweg_perceptron::setup::{LoadedTask, Setup, TrainingRun};
use talweg_perceptron::{History, Plan, Precision, Score};
use twin::TwinStage;

pub const LAB: Lab = Lab {
    id: "training",
    title: "Train a network",
    summary: "Train a small network with any optimizer and schedule, and see the landscape that it came down.",
    long: true,
    read: |reader, seed| Ok(Box::new(Training::read(reader, seed)?)),
};

pub(crate) const RATES: TypicalRates = TypicalRates { gradient: 0.1, length: 0.01 };
/// For the methods that keep a matrix or a simplex of the weights.
const MAX_WEIGHTS_FOR_SEARCHES: usize = 300;
/// The weights that one run keeps over all its scored steps.
const MAX_STORED_WEIGHTS: usize = 2_000_000;
/// A coarser landscape is not worth a preview.
const MIN_PREVIEW_RESOLUTION: usize = 9;

const PRECISIONS: &[Variant<Precision>] =
    &[(Precision::Single, "single", "Single"), (Precision::Double, "double", "Double")];
/// Whether the curvature is measured.
const MEASURES: &[Variant<bool>] = &[(false, "loss", "Loss"), (true, "sharpness", "Loss and sharpness")];

struct Training {
    preset: String,
    setup: Setup,
    optimizers: Vec<Optimizer>,
    swatches: Vec<Swatch>,
    names: Vec<String>,
    /// The index of the run whose landscape is drawn.
    focus: usize,
    tunes: bool,
    /// From `seed` upwards.
    seeds: Vec<u64>,
    measures_sharpness: bool,
    has_twin: bool,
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
    sharpness: Option<SharpnessCurves>,
    tuned: Option<Staged<Tuned>>,
    /// One for each seed, if there are several.
    repetitions: Vec<Staged<Repetition>>,
}

impl Run<'_> {
    /// A line with one of `values` for each scored step.
    fn series(&self, arrays: &mut Arrays, values: impl IntoIterator<Item = f64>) -> Series {
        Series {
            x: Some(arrays.put(&[], self.history.steps.iter().map(|&step| step as f64).collect())),
            y: arrays.put(&[], values.into_iter().collect()),
            label: self.name.into(),
            swatch: Some(self.swatch),
            timed: true,
            stride: Some(self.stride),
            failed: self.history.reason.is_failure(),
            ..Series::default()
        }
    }

    fn result(&self) -> TrainingRunResult {
        let history = &self.history;
        let scores = |scores: &[Score]| Scores {
            loss: scores.iter().map(|score| score.loss).collect(),
            accuracy: scores.iter().map(|score| score.accuracy).collect(),
        };
        let curves = self.sharpness.clone();
        TrainingRunResult {
            label: self.name.into(),
            optimizer: self.optimizer.method.id,
            steps: history.steps.clone(),
            train: scores(&history.train),
            test: scores(&history.test),
            lr: if self.optimizer.lr().is_some() { history.rates.clone() } else { vec![] },
            preconditioned_sharpness: curves.as_ref().and_then(|curves| curves.preconditioned.clone()),
            threshold: curves.as_ref().and_then(|curves| curves.threshold.clone()),
            sharpness: curves.map(|curves| curves.sharpness),
            stop: TrainingStop { reason: history.reason, step: history.rates.len() },
            tuning: None,
            losses: None,
            test_losses: None,
        }
    }
}

/// Refuses a network that is too large for the `optimizer`.
pub(crate) fn check_search_size(setup: &Setup, optimizer: &Optimizer) -> Result<(), String> {
    let is_limited = optimizer.method.family.is_search()
        && !["lbfgs", "steepest-descent", "nonlinear-cg"].contains(&optimizer.method.id);
    let size = setup.network().size;
    if !is_limited || size <= MAX_WEIGHTS_FOR_SEARCHES {
        return Ok(());
    }
    Err(format!(
        "{} takes at most {MAX_WEIGHTS_FOR_SEARCHES} weights, but this network has {size}. \
         Try L-BFGS, or a smaller network.",
        optimizer.method.title
    ))
}

pub(crate) fn read_precision(reader: &mut Reader) -> Result<Precision> {
    let help = "Of the forward and backward passes. The weights and the optimizer always have double precision.";
    choice::read(reader, Param::new("precision", "Precision", help), PRECISIONS)
}

fn read_tune(reader: &mut Reader) -> Result<bool> {
    let earlier_keys = Vec::from_iter(reader.resolved().keys().cloned());
    let help = "Give every optimizer the same search over its rate, on other seeds, and use the best.";
    let tunes = reader.flag(Param::new("tune", "Tune fairly", help).main(), false)?;
    reader.offer_as("tune", Kind::Action);
    // Tuned rates stay as they are once the experiment changes.
    for key in earlier_keys {
        reader.resets(&key, &["tune"]);
    }
    Ok(tunes)
}

fn read_measure(reader: &mut Reader, setup: &Setup) -> Result<bool> {
    let help = "Sharpness is the Hessian's largest eigenvalue. It comes with the spectrum at the end of the run in focus, \
                and the landscape along its two sharpest directions.";
    let measures_sharpness = choice::read(reader, Param::new("measure", "Measure", help).main(), MEASURES)?;
    let size = setup.network().size;
    let most = talweg_perceptron::curvature::MAX_WEIGHTS;
    if measures_sharpness && size > most {
        let message = format!("Sharpness is measured for at most {most} weights, but this network has {size}.");
        return Err(reader.error("measure", message));
    }
    Ok(measures_sharpness)
}

impl Training {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let preset = read_preset(reader, presets::named_for_data(presets::presets(), reader), "digits")?;
        let mut setup = Setup::read_in_full(reader)?;
        setup.architecture.precision = read_precision(reader)?;

        let methods = talweg_perceptron::methods();
        let default_runs = reader.preset["runs"].clone();
        let newcomers = ["adamw", "momentum", "muon", "clipped-scion", "lion"];
        let read_run = |reader: &mut Reader| Optimizer::read_among(reader, setup.plan.steps, RATES, &methods);
        let (optimizers, swatches) = roster::read(reader, &default_runs, &newcomers, &read_run)?;
        for (index, optimizer) in optimizers.iter().enumerate() {
            check_search_size(&setup, optimizer)
                .map_err(|message| reader.error(&format!("runs.{index}.optimizer"), message))?;
        }
        let is_search = |optimizer: &Optimizer| optimizer.method.family.is_search();
        if optimizers.iter().any(is_search) && setup.architecture.layer_rates.iter().any(|&rate| rate != 1.0) {
            reader
                .warnings
                .push("A second-order or gradient-free method chooses its own steps, and ignores layer_rates.".into());
        }
        let tunes = read_tune(reader)?;
        let seeds = read_seeds(reader, seed, 1)?;
        let names = roster::names(&optimizers);
        let focus = roster::read_focus(reader, &names, "The run whose landscape is drawn, from 0.")?;
        let measures_sharpness = read_measure(reader, &setup)?;
        let help = "Trains the run in focus again from the next seed, and shows the loss on the straight path between \
                    the two, before and after their hidden units are matched.";
        let has_twin = reader.flag(Param::new("twin", "Path to a twin", help), false)?;

        let param = Param::new("resolution", "Resolution", "The losses across each landscape; 0 for no landscapes.");
        let resolution = reader.count(param.number(41.0, Range::whole(0, 301).slider(9.0, 121.0)))?;

        let help = "How far the random slice goes, in lengths of each neuron's weights.";
        let param = Param::new("reach", "reach", help).with_prominence(Prominence::Figure);
        let reach = reader.number(param.number(1.0, Range::closed(1e-4, 100.0).log_slider(0.1, 4.0)))?;

        reader.resets_later_keys("preset", &[]);
        Ok(Self {
            preset,
            setup,
            optimizers,
            swatches,
            names,
            focus,
            tunes,
            seeds,
            measures_sharpness,
            has_twin,
            resolution,
            reach,
            seed,
        })
    }

    async fn train_all<'a>(
        &'a self,
        runner: &Runner<'_>,
        loaded: &Staged<LoadedTask>,
        optimizers: &'a [Optimizer],
        searches: &[Staged<Tuned>],
    ) -> Result<Vec<Run<'a>>> {
        let score_intervals = (MAX_STORED_WEIGHTS / loaded.task.network.size).clamp(10, 75);
        let plan = Plan { score_intervals, keeps_preconditioners: self.measures_sharpness, ..self.setup.plan };
        let named_stage =
            |(index, optimizer)| (format!("run {index}"), TrainingRun { loaded, optimizer, plan, seed: self.seed });
        let runs_of = |histories: &[Staged<History>]| -> Vec<Run<'a>> {
            let run = |(index, history): (usize, &Staged<History>)| Run {
                name: &self.names[index],
                swatch: self.swatches[index],
                optimizer: &optimizers[index],
                history: history.clone(),
                stride: plan.stride(),
                sharpness: None,
                tuned: searches.get(index).cloned(),
                repetitions: vec![],
            };
            histories.iter().enumerate().map(run).collect()
        };

        let preview = |histories: &[Staged<History>]| {
            if !histories.is_empty() {
                runner.preview(&|| self.summary(runner, loaded, &runs_of(histories), &Surroundings::default()));
            }
        };
        let stages = optimizers.iter().enumerate().map(named_stage).collect();
        let histories = runner.run_all_with_preview(stages, preview).await?;
        preview(&histories);
        Ok(runs_of(&histories))
    }

    async fn measure_sharpness(
        &self,
        runner: &Runner<'_>,
        loaded: &Staged<LoadedTask>,
        runs: &mut [Run<'_>],
    ) -> Result<()> {
        let mut stages = Vec::new();
        for (index, Run { history, .. }) in runs.iter().enumerate() {
            stages.extend(
                (0..PARTS).map(|part| (format!("sharpness {index}.{part}"), SharpnessStage { loaded, history, part })),
            );
        }
        let parts = runner.run_all(stages).await?;
        for (run, parts) in runs.iter_mut().zip(parts.chunks(PARTS)) {
            run.sharpness = Some(curvature::sharpness_curves(run, parts));
        }
        Ok(())
    }

    /// The resolutions of the landscapes, each with the name that tells its cached stages from the other's.
    fn passes(&self) -> Vec<(&'static str, usize)> {
        let coarse =
            Some(("coarse", self.resolution / 3)).filter(|&(_, resolution)| resolution >= MIN_PREVIEW_RESOLUTION);
        coarse.into_iter().chain([("fine", self.resolution)]).collect()
    }

    /// The stages that count towards the progress.
    fn stage_count(&self) -> usize {
        let [sharpness, twin] = [self.measures_sharpness, self.has_twin].map(usize::from);
        let landscapes = if self.resolution > 1 { 2 + sharpness } else { 0 };
        let repeats = if self.seeds.len() > 1 { self.seeds.len() } else { 0 };
        let of_run = 1 + usize::from(self.tunes) + repeats + PARTS * sharpness;
        self.optimizers.len() * of_run + sharpness + twin + self.passes().len() * (landscapes + twin)
    }

    /// Studies the end of the run in focus, and calls `show` whenever there is more to see.
    async fn surroundings(
        &self,
        runner: &Runner<'_>,
        loaded: &Staged<LoadedTask>,
        run: &Run<'_>,
        show: &dyn Fn(&Surroundings),
    ) -> Result<Surroundings> {
        let history = &run.history;
        let mut found = Surroundings::default();
        if self.measures_sharpness {
            show(&found);
            found.spectrum = Some(runner.run("spectrum", SpectrumStage { loaded, history }).await?);
        }
        let twin_run = TrainingRun { loaded, optimizer: run.optimizer, plan: self.setup.plan, seed: self.seed + 1 };
        let twin = if self.has_twin { Some(runner.run("twin", twin_run).await?) } else { None };

        for (index, (pass, resolution)) in self.passes().into_iter().enumerate() {
            if index > 0 {
                show(&found);
            }
            if let Some(twin) = &twin {
                let stage = TwinStage { loaded, own: history, twin, resolution };
                found.twin = Some(runner.run(&format!("{pass} twin"), stage).await?);
            }
            if resolution <= 1 {
                continue;
            }
            if let Some(spectrum) = &found.spectrum {
                let stage = SharpPlaneStage { loaded, history, spectrum, resolution };
                found.sharp_plane = Some(runner.run(&format!("{pass} sharp plane"), stage).await?);
            }
            found.plane =
                Some(runner.run(&format!("{pass} plane"), PathPlaneStage { loaded, history, resolution }).await?);
            let stage = RandomSliceStage { loaded, history, resolution, reach: self.reach, seed: self.seed };
            found.slice = Some(runner.run(&format!("{pass} slice"), stage).await?);
        }
        Ok(found)
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        runner.expect_runs(self.stage_count());
        runner.defer_previews();
        let loaded = &self.setup.task(runner).await?;
        let (optimizers, searches) = self.tuned_optimizers(runner, loaded).await?;
        let mut runs = self.train_all(runner, loaded, &optimizers, &searches).await?;
        if self.seeds.len() > 1 {
            self.repeat(runner, loaded, &mut runs).await?;
        }
        if self.measures_sharpness {
            self.measure_sharpness(runner, loaded, &mut runs).await?;
        }

        let show =
            |surroundings: &Surroundings| runner.preview_now(&|| self.summary(runner, loaded, &runs, surroundings));
        let surroundings = match runs.get(self.focus) {
            Some(run) => self.surroundings(runner, loaded, run, &show).await?,
            None => Surroundings::default(),
        };
        Ok(self.summary(runner, loaded, &runs, &surroundings))
    }
}

impl Experiment for Training {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
