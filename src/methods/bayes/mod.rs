//! The `bayes` lab: Bayesian optimization of a formula, or of a table of experiments.

mod figures;
mod listing;
pub mod method;
mod mixture_figures;
mod objective;
pub(crate) mod paper;
mod plots;
pub(crate) mod presets;
mod regret;
mod report;
pub mod result;
pub(crate) mod slicer;
mod stages;
mod studies;

pub(crate) use listing::{FIGURES, listing};
pub(crate) use objective::Noise;

use crate::box_problem::{MAX_MAGNITUDE, read_evaluations, read_initial};
use crate::experiments::{self, Experiments};
use crate::planner::config::{STRATEGIES, read_kernel};
use method::{Inference, Kernel, Space, Strategy, clamp_to_cube};
use objective::Objective;
use serde_json::{Value, json};
use slicer::read_plane;
use stages::{Budget, UserPoint};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, Shortcut, expected, numbers_of};
use talweg_lab::charts::counted;
use talweg_lab::claims::Scope;
use talweg_lab::paper::{Paper, Preset, read_seeds};
use talweg_lab::tries::guard_tries;
use talweg_lab::{Experiment, Lab, Runner};

pub const LAB: Lab = Lab {
    id: "bayes",
    title: "Bayesian optimization",
    summary: "A Gaussian process chooses each next evaluation, of a formula or of your own experiments.",
    long: true,
    read: |reader, seed| guard_tries(reader, |reader| read(reader, seed, &VARIANT)),
};

const VARIANT: Variant = Variant {
    presets: presets::presets,
    paper: paper::paper,
    scope: |_, _, _| Scope::Scenario,
    method: "logei",
    noise: Noise::None,
    inference: "fitted",
    evaluations: 50,
    seeds: 5,
    click: "observation",
};

const MAX_USER_POINTS: usize = 200;

/// The scope of a test, from the noise, the method and the baseline.
type ScopeRule = fn(Noise, Strategy, Strategy) -> Scope;

/// What differs between the labs that are built on this one: their presets, their text, and the defaults of some keys.
pub(crate) struct Variant {
    /// The first is the default.
    pub presets: fn() -> Vec<Preset>,
    /// The introduction, for the chosen method and noise.
    pub paper: fn(Strategy, Noise) -> Paper,
    pub scope: ScopeRule,
    pub method: &'static str,
    pub noise: Noise,
    /// Of the key `hyperparameters`.
    pub inference: &'static str,
    pub evaluations: usize,
    pub seeds: usize,
    pub click: &'static str,
}

/// The optimization of a formula.
struct Bayes {
    paper: fn(Strategy, Noise) -> Paper,
    scope: ScopeRule,
    objective: Objective,
    /// The method, and then its baselines.
    methods: Vec<Entry<Strategy>>,
    kernel: Kernel,
    inference: Inference,
    budget: Budget,
    seeds: Vec<u64>,
    user_points: Vec<UserPoint>,
    click_adds_outlier: bool,
    /// The two inputs that a map shows.
    plane: [usize; 2],
    /// In the unit cube.
    probe: Option<Vec<f64>>,
}

pub(crate) fn read(reader: &mut Reader, seed: u64, variant: &Variant) -> Result<Box<dyn Experiment>> {
    let outcomes = 1;
    let mut presets = (variant.presets)();
    presets.extend(experiments::presets(outcomes));
    let default_preset = if reader.peek("formula").is_some() { "custom" } else { presets[0].0 };

    let experiment: Box<dyn Experiment> = match experiments::read_table(reader, presets, default_preset)? {
        Some(table) => Box::new(Experiments::read(reader, table, seed, outcomes, variant.method)?),
        None => Box::new(Bayes::read(reader, seed, variant)?),
    };
    reader.resets_later_keys("preset", &[]);
    Ok(experiment)
}

/// A point in the user's units as one of the unit cube, if it is within the bounds or just beside them.
fn to_unit_within_bounds(space: &Space, x: &[f64]) -> Option<Vec<f64>> {
    let unit = space.to_unit(x);
    let is_within = x.len() == space.dimension() && unit.iter().all(|entry| (-0.01..=1.01).contains(entry));
    is_within.then(|| clamp_to_cube(&unit))
}

/// A point whose `x` is still in the user's units.
fn parse_user_point(item: &Value) -> Option<UserPoint> {
    let mut point = UserPoint { x: numbers_of(&item["x"])?, value: None, crashes: false };
    for (key, value) in item.as_object()? {
        match key.as_str() {
            "x" => {}
            "y" => point.value = Some(value.as_f64().filter(|y| y.abs() <= MAX_MAGNITUDE)?),
            "crash" => point.crashes = value.as_bool()?,
            _ => return None,
        }
    }
    Some(point)
}

fn parse_user_points(value: &Value) -> Result<Vec<UserPoint>> {
    let Some(items) = value.as_array().filter(|items| items.len() <= MAX_USER_POINTS) else {
        return Err(expected(&format!("a list of at most {MAX_USER_POINTS} points"), value));
    };
    let shape = "{\"x\": […]}, perhaps with \"y\" or \"crash\"";
    items.iter().map(|item| parse_user_point(item).ok_or_else(|| expected(shape, item))).collect()
}

/// The user's points within the bounds. The others stay in the spec, so that they return once they fit.
fn read_user_points(reader: &mut Reader, space: &Space) -> Result<Vec<UserPoint>> {
    let help = "Points added after the run: {\"x\": […]} is evaluated, \"y\" gives its value, and \"crash\": true \
                makes it an outlier.";
    let param = Param::new("observations", "Your points", help).hidden();
    let given = reader.value(param, Kind::Json, json!([]), &|value| Ok((parse_user_points(value)?, value.clone())))?;
    if !given.is_empty() {
        reader.shortcuts.push(Shortcut::new("Remove my points", json!({"observations": null})));
    }

    let (fitting, misfits): (Vec<_>, Vec<_>) = given.into_iter().partition(|point| point.x.len() == space.dimension());
    if !misfits.is_empty() {
        reader.warnings.push(format!(
            "The model leaves out {} of yours with another number of variables, until the formula has as many.",
            counted(misfits.len(), "point")
        ));
    }

    let in_unit_cube = |point: &UserPoint| Some(UserPoint { x: to_unit_within_bounds(space, &point.x)?, ..*point });
    let within: Vec<UserPoint> = fitting.iter().filter_map(in_unit_cube).collect();
    if within.len() < fitting.len() {
        reader.warnings.push(format!(
            "The model leaves out {} of yours outside the bounds, until the bounds are wide enough.",
            counted(fitting.len() - within.len(), "point")
        ));
    }
    Ok(within)
}

fn read_inference(reader: &mut Reader, default: &str) -> Result<Inference> {
    let help = "Whether a single GP uses its most probable length scales, or samples them as the ∞-GP does.";
    let param = Param::new("hyperparameters", "Length scales", help);
    let options = Choice::list(&[("fitted", "Fitted"), ("sampled", "Sampled")]);
    let chosen = reader.choice(param, options, default)?;
    Ok(if chosen == "sampled" { Inference::Sampled } else { Inference::Fitted })
}

fn read_click_adds_outlier(reader: &mut Reader, default: &str) -> Result<bool> {
    let param = Param::new("click", "A click adds", "What a click on the first figure does.")
        .with_prominence(Prominence::Figure);
    let options = Choice::list(&[("observation", "click to evaluate"), ("outlier", "click to add an outlier")]);
    Ok(reader.choice(param, options, default)? == "outlier")
}

fn read_probe(reader: &mut Reader, space: &Space) -> Result<Option<Vec<f64>>> {
    let help = "The point that slices pass through. By default, the recommended point.";
    let param = Param::new("probe", "Probe", help).hidden();
    let probe = reader.numbers(param, Range::ANY, &[], &|probe| {
        if probe.is_empty() || to_unit_within_bounds(space, &probe).is_some() {
            Ok(probe)
        } else {
            Err(Error::input("The probe is a point within the bounds."))
        }
    })?;
    Ok(to_unit_within_bounds(space, &probe))
}

impl Bayes {
    fn read(reader: &mut Reader, seed: u64, variant: &Variant) -> Result<Self> {
        let objective = Objective::read(reader, variant.noise)?;
        let method = Entry::read(reader, STRATEGIES, variant.method)?;
        let baselines = Entry::read_baselines(reader, STRATEGIES, &["logei", "ucb", "ts", "random"], method.id)?;
        let evaluations = read_evaluations(reader, variant.evaluations)?;
        let initial = read_initial(reader, "Random points that every method begins with.", 10, evaluations)?;
        let kernel = read_kernel(reader)?;
        let inference = read_inference(reader, variant.inference)?;
        let seeds = read_seeds(reader, seed, variant.seeds)?;

        let user_points = read_user_points(reader, objective.space())?;
        let click_adds_outlier = read_click_adds_outlier(reader, variant.click)?;
        let plane = read_plane(reader, &objective.space().names())?;
        let probe = read_probe(reader, objective.space())?;

        reader.resets("formula", &["preset", "noise_size", "crash_size", "probe"]);
        Ok(Self {
            paper: variant.paper,
            scope: variant.scope,
            objective,
            methods: [vec![method], baselines].concat(),
            kernel,
            inference,
            budget: Budget { initial, evaluations },
            seeds,
            user_points,
            click_adds_outlier,
            plane,
            probe,
        })
    }

    /// Of the method, rather than of a baseline.
    fn strategy(&self) -> Strategy {
        self.methods[0].method
    }
}

impl Experiment for Bayes {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.run_stages(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some((self.paper)(self.strategy(), self.objective.noise))
    }
}
