//! The `training-map` lab: one whole training run for every pixel.

mod axes;
mod boundary;
mod caption;
mod cost;
mod grid;
mod heatmap;
mod listing;
mod picture;
mod presets;
mod profile;
mod report;
pub mod result;
mod schedule;
mod transfer;

pub(crate) use listing::listing;

use crate::training::{self, presets::named_for_data};
use grid::MapGrid;
use heatmap::{COLOURINGS, Colouring, Painter};
use picture::Picture;
use schedule::Engine;
use serde_json::Value;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::optim::{Method, Optimizer};
use talweg_core::report::Report;
use talweg_core::spec::{Param, Prominence, Range, Reader, Swatch};
use talweg_lab::axes::SweptAxis;
use talweg_lab::backend::{Preference, read_precision};
use talweg_lab::paper::read_preset;
use talweg_lab::{Experiment, Lab, Runner, choice};
use talweg_perceptron::setup::Setup;
use talweg_perceptron::{Parametrization, Precision};

pub const LAB: Lab = Lab {
    id: "training-map",
    title: "A network in every pixel",
    summary: "One whole training run per pixel: which rates, batches, widths and first weights let a network learn.",
    long: true,
    read: |reader, seed| Ok(Box::new(TrainingMap::read(reader, seed)?)),
};

struct TrainingMap {
    preset: String,
    /// Its precision is the one that the map uses.
    setup: Setup,
    optimizer: Optimizer,
    seed: u64,
    axes: [SweptAxis; 2],
    /// The loss at which a run has converged.
    target: f64,
    colouring: Colouring,
    /// In seconds; 0 for none.
    time_limit: f64,
    /// It completes "The CPU computed it, because …".
    reason_for_double: Option<&'static str>,
    /// The spec's keys that `training` has too.
    training_keys: Vec<String>,
}

fn read_optimizer(reader: &mut Reader, steps: usize) -> Result<Optimizer> {
    let (searches, methods): (Vec<&Method>, Vec<_>) =
        talweg_perceptron::methods().into_iter().partition(|method| method.family.is_search());
    let param = Param::new("run", "Optimizer", "The run that every pixel makes.").main();
    reader.group(param, reader.preset["run"].clone(), &mut |reader| {
        let asked = reader.peek("optimizer").filter(|_| !reader.is_leftover("optimizer"));
        if let Some(search) = searches.iter().find(|search| asked.is_some_and(|id| id == search.id)) {
            let message =
                format!("{} chooses its own steps, so a map does not take it. Use the lab training.", search.title);
            return Err(reader.error("optimizer", message));
        }
        let optimizer = Optimizer::read_among(reader, steps, training::RATES, &methods)?;
        reader.swatch = Some(Swatch { colour: optimizer.method.colour, dash: 0 });
        reader.shortcuts.extend(optimizer.copy_shortcut("run"));
        Ok(optimizer)
    })
}

/// Why the map needs double precision, if it does.
fn read_reason_for_double(reader: &mut Reader, axes: &[SweptAxis; 2]) -> Result<Option<&'static str>> {
    let help = "Of the forward and backward passes. Double needs the CPU, and takes twice as long. Automatic is single, \
                unless neighbouring pixels are too close for it.";
    let wanted = read_precision(reader, help)?;
    let is_deep = axes.iter().any(axes::is_too_fine);
    match wanted {
        Some(Precision::Double) => return Ok(Some("the spec asks for double precision")),
        None if is_deep && Preference::of(reader) != Preference::Gpu => return Ok(Some("this view needs double precision")),
        _ if is_deep => reader.warnings.push(
            "Single precision cannot resolve these axes, so rounding decides some pixels. Set precision and backend to auto.".into(),
        ),
        _ => {}
    }
    Ok(None)
}

impl TrainingMap {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let preset = read_preset(reader, named_for_data(presets::presets(), reader), "digits")?;
        let mut setup = Setup::read_in_full(reader)?;
        let is_shared = |key: &&String| !["lab", "preset", "backend"].contains(&key.as_str());
        let training_keys = reader.resolved().keys().filter(is_shared).cloned().collect();
        let optimizer = read_optimizer(reader, setup.plan.steps)?;
        let axes = axes::read(reader, &setup)?;
        let reason_for_double = read_reason_for_double(reader, &axes)?;
        if reason_for_double.is_some() {
            setup.architecture.precision = Precision::Double;
        }

        let param = Param::new("colour", "Colour", "What a pixel shows.").with_prominence(Prominence::Figure);
        let colouring = choice::read(reader, param, COLOURINGS)?;
        let help = "A run has converged once its loss is at most this. A minibatch's is averaged over about ten steps.";
        let prominence = if colouring == Colouring::Steps { Prominence::Main } else { Prominence::More };
        let param = Param::new("target_loss", "Converged at", help).with_prominence(prominence);
        let target = reader.number(param.number(0.1, Range::NOT_NEGATIVE.log_slider(1e-4, 3.0)))?;
        let help = "A map that is reckoned to take more seconds than this gets fewer pixels; 0 for no limit. The \
                    reckoning goes by its size and the kind of adapter, and takes a CPU to have two cores.";
        let time_limit = reader.number(
            Param::new("time_limit", "Time limit", help).number(60.0, Range::closed(0.0, 1e6).slider(0.0, 600.0)),
        )?;

        reader.resets_later_keys("preset", &[]);
        reader.shortcuts = axes::shortcuts(&optimizer, &setup);
        Ok(Self {
            preset,
            setup,
            optimizer,
            seed,
            axes,
            target,
            colouring,
            time_limit,
            reason_for_double,
            training_keys,
        })
    }

    /// A map of μP over the width has the standard parametrization beside it.
    fn has_baseline(&self) -> bool {
        self.setup.architecture.parametrization == Parametrization::MaximalUpdate && transfer::has_curves(&self.axes)
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let loaded = &self.setup.task(runner).await?;
        let mut values = self.axes.each_ref().map(|axis| axis.values.clone());
        let full = MapGrid::new(self, &values);
        let engine = Engine::choose(runner, &loaded.task, &full, self.reason_for_double).await;
        let maps = 1 + usize::from(self.has_baseline());
        let warning = cost::fit_time_limit(self, &mut values, maps as f64 * engine.seconds(&loaded.task, &full));

        let filled = |mut report: Report, picture: &Picture, baseline: Option<&Picture>| {
            let painter = Painter { map: self, task: &loaded.task, picture, is_reduced: warning.is_some() };
            report::fill(&mut report, &painter, baseline);
            report.warnings.extend(warning.clone());
            report
        };
        let preview = || runner.partial_report(std::slice::from_ref(&engine.usage));

        let grid = runner.stage("grid", MapGrid::new(self, &values)).await?;
        let levels = engine.levels(&loaded.task, &grid);
        runner.expect_runs(maps * levels.iter().map(|level| level.tiles.len()).sum::<usize>());
        let picture = engine.run(runner, "map", loaded, &grid, &levels, &|own| filled(preview(), own, None)).await?;
        if !self.has_baseline() {
            return Ok(filled(runner.report(), &picture, None));
        }

        let standard = runner.stage("standard grid", grid.with_parametrization(Parametrization::Standard)).await?;
        let show = |baseline: &Picture| filled(preview(), &picture, Some(baseline));
        let baseline = engine.run(runner, "standard", loaded, &standard, &levels, &show).await?;
        Ok(filled(runner.report(), &picture, Some(&baseline)))
    }
}

impl Experiment for TrainingMap {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn translate_gesture(&self, path: &str, value: &Value) -> Option<(String, Value)> {
        self.axes.iter().find_map(|axis| axis.translate_gesture(path, value))
    }
}
