//! The `landscape` lab: a race of optimizers on one formula.

mod conditions;
mod constrained;
mod curves;
mod features;
mod inspection;
mod listing;
mod map;
mod order;
mod outcome;
mod overflow;
mod pictures;
mod race;
mod recording;
mod repeats;
pub mod result;
mod run;
mod sharpness;
mod tables;
mod tuning;

pub(crate) use listing::listing;

use curves::CurveOptions;
use features::Features;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::formula::may_have_sums;
use talweg_core::optim::Optimizer;
use talweg_core::parse;
use talweg_core::report::Report;
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, Swatch};
use talweg_lab::backend::Preference;
use talweg_lab::landscape::minima::MAX_VARIABLES_FOR_NEWTON;
use talweg_lab::landscape::{LandscapeProblem, MAX_STEPS, PROBLEM_KEYS};
use talweg_lab::paper::read_seeds;
use talweg_lab::repeats::SCATTER;
use talweg_lab::{Experiment, Lab, Runner, roster};

pub const LAB: Lab = Lab {
    id: "landscape",
    title: "Race optimizers",
    summary: "Type a function, drag the start, and watch optimizers and schedules find their way down.",
    long: false,
    read: |reader, seed| Ok(Box::new(Landscape::read(reader, seed, &features::ALL)?)),
};

/// The lab of the page's first wasm module. It gives what [`LAB`] gives, or else [`Error::Unavailable`].
pub const BASIC_LAB: Lab =
    Lab { read: |reader, seed| Ok(Box::new(Landscape::read(reader, seed, &features::BASIC)?)), ..LAB };

/// Coordinates over all paths. It keeps a race within a browser's memory.
const MAX_COORDINATES: usize = 10_000_000;

struct Landscape {
    features: &'static Features,
    landscape: LandscapeProblem,
    optimizers: Vec<Optimizer>,
    swatches: Vec<Swatch>,
    names: Vec<String>,
    slice: Slice,
    curves: CurveOptions,
    /// `None` unless the spec asks for it, as are `tuner`, `repeater` and `pause`.
    sharpness: Option<features::Sharpness>,
    tuner: Option<features::Tuner>,
    repeater: Option<features::Repeater>,
    seeds: usize,
    scatter: f64,
    /// The run whose update rule is shown.
    focus: usize,
    pause: Option<Pause>,
}

/// The plane that the map shows.
struct Slice {
    coordinates: [usize; 2],
    /// Otherwise it goes through the start.
    through_minimum: bool,
}

struct Pause {
    step: usize,
    inspect: features::Inspect,
}

impl Slice {
    fn read(reader: &mut Reader, dimension: usize) -> Result<Self> {
        let prominence = if dimension > 2 { Prominence::Figure } else { Prominence::Hidden };
        let param = Param::new("plane", "Variables", "The two variables that the map shows, counted from 1.")
            .with_prominence(prominence);
        let plane =
            reader.numbers(param, Range::whole(1, dimension.max(2)), &[1.0, 2.0], &|plane| match plane[..] {
                [a, b] if a != b && (dimension > 1 || a == 1.0) => Ok(plane),
                _ => Err(Error::input("Expected two different variables, such as [1, 2].")),
            })?;

        let param =
            Param::new("through", "Slice", "The point that fixes the other variables.").with_prominence(prominence);
        let options = Choice::list(&[("start", "through the start"), ("minimum", "through the minimum")]);
        let through = reader.choice(param, options, "start")?;
        let coordinates = [plane[0] as usize - 1, plane[1] as usize - 1];
        Ok(Self { coordinates, through_minimum: through == "minimum" })
    }
}

fn read_runs(
    reader: &mut Reader,
    landscape: &LandscapeProblem,
    features: &Features,
) -> Result<(Vec<Optimizer>, Vec<Swatch>)> {
    let steps = landscape.problem.steps;
    let default =
        parse::json(landscape.preset.runs).ok_or_else(|| Error::Internal("A preset's runs are not JSON.".into()))?;
    let suggested = ["sqp", "interior-point", "adam", "momentum", "rmsprop", "nesterov", "lion", "lbfgs", "rhgd"];
    let suggested = &suggested[if landscape.constraints.is_some() { 0 } else { 2 }..];
    let methods = Vec::from_iter(features.methods);
    let read_run = |reader: &mut Reader| {
        if let Some(replaced) = &landscape.replaced {
            replaced.forget_rate(reader, &methods);
        }
        let optimizer = Optimizer::read_among(reader, steps, landscape.preset.rates, &methods)?;
        let optimizer = optimizer.with_shapes(reader, landscape.dimension())?;
        (features.constrain)(optimizer, reader, landscape.constraints.as_ref(), landscape.dimension())
    };
    let (optimizers, swatches) = roster::read(reader, &default, suggested, &read_run)?;
    if optimizers.len() * landscape.dimension() * steps > MAX_COORDINATES {
        return Err(reader.error("steps", format!("Runs × variables × steps is at most {MAX_COORDINATES}.")));
    }

    // A race that the reader has put together moves to a new landscape, at that one's rates.
    let default_ids = default.as_array().into_iter().flatten().map(|run| &run["optimizer"]);
    let has_typed_schedule = optimizers.iter().any(|optimizer| optimizer.schedule.is_typed());
    if !has_typed_schedule && default_ids.eq(optimizers.iter().map(|optimizer| optimizer.method.id)) {
        reader.resets("preset", &["runs"]);
    } else {
        for index in 0..optimizers.len() {
            reader.resets("preset", &[&format!("runs.{index}.lr")]);
        }
    }
    Ok((optimizers, swatches))
}

fn read_tuner(reader: &mut Reader, features: &Features) -> Result<Option<features::Tuner>> {
    let help = "Give every optimizer the same sweep over its rate, and use the best.";
    let is_wanted = reader.flag(Param::new("tune", "Tune fairly", help).main(), false)?;
    reader.offer_as("tune", Kind::Action);
    if is_wanted { features.tuner.ok_or(Error::Unavailable).map(Some) } else { Ok(None) }
}

fn read_pause(reader: &mut Reader, features: &Features) -> Result<Option<Pause>> {
    let param = Param::new("pause", "Paused at", "The step whose update is taken apart; −1 for none.").hidden();
    let step = reader.number(param.number(-1.0, Range { min: -1.0, ..Range::whole(0, MAX_STEPS) }))?;
    if step < 0.0 {
        return Ok(None);
    }
    let inspect = features.inspect.ok_or(Error::Unavailable)?;
    Ok(Some(Pause { step: step as usize, inspect }))
}

impl Landscape {
    fn read(reader: &mut Reader, seed: u64, features: &'static Features) -> Result<Self> {
        if Preference::of(reader) == Preference::Gpu && features.record.is_none() {
            return Err(Error::Unavailable);
        }
        let formula = reader.peek("formula").and_then(|formula| formula.as_str());
        if features.options.sums.is_none() && formula.is_some_and(may_have_sums) {
            return Err(Error::Unavailable);
        }
        let landscape = LandscapeProblem::read(reader, seed, features.options)?;
        if landscape.dimension() > MAX_VARIABLES_FOR_NEWTON && features.lbfgs.is_none() {
            return Err(Error::Unavailable);
        }
        let (optimizers, swatches) = read_runs(reader, &landscape, features)?;
        let names = roster::names(&optimizers);
        let tuner = read_tuner(reader, features)?;
        let seeds = read_seeds(reader, seed, 1)?.len();
        let repeater = if seeds > 1 { Some(features.repeater.ok_or(Error::Unavailable)?) } else { None };
        let scatter = reader.number(SCATTER)?;
        let slice = Slice::read(reader, landscape.dimension())?;
        let curves = CurveOptions::read(reader)?;
        let sharpness =
            if curves.shows_sharpness() { Some(features.sharpness.ok_or(Error::Unavailable)?) } else { None };
        if curves.shows_distance() && features.distance.is_none() {
            return Err(Error::Unavailable);
        }
        let focus = roster::read_focus(reader, &names, "The run whose update is shown, from 0.")?;
        let pause = read_pause(reader, features)?;

        // Tuned rates stay as they are once the experiment changes.
        for key in PROBLEM_KEYS.iter().chain(&["runs", "seeds", "scatter"]) {
            reader.resets(key, &["tune"]);
        }
        reader.resets_later_keys("preset", &["runs"]);
        Ok(Self {
            features,
            landscape,
            optimizers,
            swatches,
            names,
            slice,
            curves,
            sharpness,
            tuner,
            repeater,
            seeds,
            scatter,
            focus,
            pause,
        })
    }
}

impl Experiment for Landscape {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
