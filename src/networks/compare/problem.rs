//! One problem of a comparison: a formula, or a network on some data.

use super::contestant::Contestant;
use super::suite::OWN_PRESETS;
use crate::training::{RATES, check_search_size, read_precision};
use serde::Serialize;
use serde_json::{Value, json};
use std::hash::{DefaultHasher, Hash, Hasher};
use talweg_core::error::Result;
use talweg_core::optim::{LBFGS, METHODS, Method, TypicalRates};
use talweg_core::spec::{Choice, Kind, Object, Param, Prominence, Reader, chosen};
use talweg_lab::dataset::Source;
use talweg_lab::landscape::field::{self, Plane};
use talweg_lab::landscape::presets::PLAIN;
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem, minima};
use talweg_lab::repeats::SCATTER;
use talweg_lab::{LASTING, Runner, Stage, Staged};
use talweg_perceptron::setup::{LoadedTask, Setup};

const FORMULAS: LandscapeOptions = LandscapeOptions { own: OWN_PRESETS, ..LandscapeOptions::standard("custom", 1) };
/// The `preset` of a problem with the reader's own table.
const OWN_TABLE: &str = "table";
const MAX_NAME: usize = 44;

pub(super) enum Objective {
    Formula { landscape: Box<LandscapeProblem>, scatter: f64 },
    Network(Setup),
}

pub(super) struct Problem {
    pub name: String,
    pub objective: Objective,
    /// The spec of the race or the training on it, without runs.
    pub spec: Object,
    /// It stands for that spec in the keys of stages, because a table may be large.
    pub fingerprint: u64,
}

/// What the runs on a problem share.
pub(super) enum Loaded {
    /// With the loss of the lowest minimum found.
    Formula(Option<f64>),
    Network(Staged<LoadedTask>),
}

#[derive(Serialize)]
struct FindLowest<'a> {
    fingerprint: u64,
    #[serde(skip)]
    landscape: &'a LandscapeProblem,
}

impl Stage for FindLowest<'_> {
    type Output = Option<f64>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Option<f64>> {
        let LandscapeProblem { problem, bounds, .. } = self.landscape;
        let plane = Plane { coordinates: [0, 1], through: problem.start.clone() };
        let samples = field::sample(runner, "field", problem, &plane, bounds, field::CPU_BACKEND).await?;
        let hints = std::slice::from_ref(&problem.start);
        Ok(minima::find(runner, self.landscape, &plane, &samples, hints, &LBFGS)
            .await?
            .first()
            .map(|lowest| lowest.loss))
    }
}

#[derive(Serialize)]
struct LoadTask<'a> {
    fingerprint: u64,
    #[serde(skip)]
    setup: &'a Setup,
}

impl Stage for LoadTask<'_> {
    type Output = LoadedTask;

    async fn compute(&self, _: &Runner<'_>) -> Result<LoadedTask> {
        Ok(self.setup.load())
    }
}

/// Every problem that has a name, and then the reader's own.
fn menu(has_table: bool) -> Vec<Choice> {
    let option = |section: &str, id, title| Choice { section: section.into(), ..Choice::new(id, title) };
    let formulas = FORMULAS.presets().filter(|preset| preset.id != "quick");
    let mut options = Vec::from_iter(formulas.map(|preset| option("Formulas", preset.id, preset.title)));
    options.extend(Setup::samples().iter().map(|sample| option("Networks", sample.id, sample.title)));
    options.push(option("Your own", PLAIN.id, PLAIN.title));
    options.extend(has_table.then(|| option("Your own", OWN_TABLE, "Your own table")));
    options
}

/// Moves all keys but `preset` and the `main` ones behind "More".
fn show_only(reader: &mut Reader, main: &[&str]) {
    let is_folded = |name: &str| name != "preset" && !main.contains(&name);
    let shown = reader.controls().iter().filter(|control| control.prominence == Prominence::Main);
    for name in Vec::from_iter(shown.map(|control| control.name.clone()).filter(|name| is_folded(name))) {
        reader.set_prominence(&name, Prominence::More);
    }
}

fn read_formula(reader: &mut Reader, seed: u64) -> Result<(Objective, String)> {
    let landscape = LandscapeProblem::read(reader, seed, FORMULAS)?;
    let scatter = reader.number(SCATTER)?;
    reader.offer_as("preset", Kind::Choice { options: menu(false) });

    let is_own = reader.resolved()["preset"] == PLAIN.id;
    show_only(reader, if is_own { &["formula", "constants"] } else { &[] });
    let name = if is_own { reader.resolved()["formula"].as_str().unwrap_or_default() } else { landscape.preset.title };
    let name = name.to_string();
    Ok((Objective::Formula { landscape: Box::new(landscape), scatter }, name))
}

/// `named` is the data set that `preset` names, if it does.
fn read_network(reader: &mut Reader, named: Option<&str>) -> Result<(Objective, String)> {
    let param = Param::new("preset", "Problem", "A landscape or a data set.").main();
    reader.choice(param, menu(true), OWN_TABLE)?;
    reader.preset["data"] = named.into();
    let mut setup = Setup::read_in_full(reader)?;
    setup.architecture.precision = read_precision(reader)?;

    let (id, name) = match &setup.source {
        Source::Sample(sample) => (sample.id, sample.title.to_string()),
        Source::Own(own) => (OWN_TABLE, format!("Your table: {}", own.target_name())),
    };
    reader.restate("preset", id.into());
    reader.offer_as("preset", Kind::Choice { options: menu(setup.source.is_own()) });
    reader.hide("data");
    show_only(reader, &["target", "task"]);
    Ok((Objective::Network(setup), name))
}

/// On one line, and cut short.
fn short(name: &str) -> String {
    let name = Vec::from_iter(
        name.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty()),
    )
    .join(" ");
    match name.char_indices().nth(MAX_NAME) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name,
    }
}

impl Problem {
    /// `budget` is the default of its `steps`, if the comparison has one for all problems.
    pub fn read(reader: &mut Reader, seed: u64, budget: Option<usize>) -> Result<Self> {
        reader.preset = json!({"steps": budget});
        let options =
            [menu(reader.peek("data").is_some() || reader.is_leftover("preset")), vec![Choice::new("quick", "")]]
                .concat();
        let named = reader.peek("preset").map(|name| chosen(&options, name)).transpose();
        let named = named.map_err(|error| error.at(&reader.path_of("preset")))?;
        let sample = named.as_deref().filter(|id| Setup::samples().iter().any(|sample| sample.id == *id));

        let is_network = sample.is_some() || reader.peek("data").is_some();
        let (objective, name) = if is_network { read_network(reader, sample) } else { read_formula(reader, seed) }?;
        let mut spec = reader.resolved().clone();
        spec.insert("lab".into(), if is_network { "training" } else { "landscape" }.into());
        spec.insert("seed".into(), seed.into());
        if is_network || OWN_PRESETS.iter().any(|preset| spec["preset"] == preset.id) {
            spec.insert("preset".into(), PLAIN.id.into());
        }
        let mut hasher = DefaultHasher::new();
        Value::from(spec.clone()).to_string().hash(&mut hasher);

        let label =
            reader.text(Param::new("label", "Label", "Its name in the table."), "", &|label| Ok(short(label)))?;
        reader.resets_later_keys("preset", &["scatter"]);
        Ok(Self {
            name: if label.is_empty() { short(&name) } else { label },
            objective,
            spec,
            fingerprint: hasher.finish(),
        })
    }

    /// The gradients that a run may take.
    pub fn budget(&self) -> usize {
        match &self.objective {
            Objective::Formula { landscape, .. } => landscape.problem.steps,
            Objective::Network(setup) => setup.plan.steps,
        }
    }

    pub fn methods(&self) -> Vec<&'static Method> {
        match self.objective {
            Objective::Formula { .. } => METHODS.iter().collect(),
            Objective::Network(_) => talweg_perceptron::methods(),
        }
    }

    pub fn typical_rates(&self) -> TypicalRates {
        match &self.objective {
            Objective::Formula { landscape, .. } => landscape.preset.rates,
            Objective::Network(_) => RATES,
        }
    }

    /// Whether another seed gives the contestant another run.
    pub fn is_random_for(&self, contestant: &Contestant) -> bool {
        let Objective::Formula { landscape, scatter } = &self.objective else { return true };
        landscape.problem.noise.is_some() || *scatter > 0.0 || contestant.optimizer.is_random()
    }

    /// Refuses the contestants that cannot run on it.
    pub fn check(&self, contestants: &[Contestant]) -> Result<(), String> {
        for contestant in contestants {
            if contestant.cost() > self.budget() {
                let cost = contestant.cost();
                return Err(format!(
                    "A step of {} takes {cost} gradients, but “{}” allows {}.",
                    contestant.name,
                    self.name,
                    self.budget()
                ));
            }
            if let Objective::Network(setup) = &self.objective {
                check_search_size(setup, &contestant.optimizer)
                    .map_err(|message| format!("On “{}”: {message}", self.name))?;
            }
        }
        Ok(())
    }

    /// Skips the search for a formula's lowest minimum, which only the scores need.
    pub async fn load_for_runs(&self, runner: &Runner<'_>) -> Result<Loaded> {
        match self.objective {
            Objective::Formula { .. } => Ok(Loaded::Formula(None)),
            Objective::Network(_) => self.load(runner).await,
        }
    }

    pub async fn load(&self, runner: &Runner<'_>) -> Result<Loaded> {
        let fingerprint = self.fingerprint;
        Ok(match &self.objective {
            Objective::Formula { landscape, .. } => {
                let name = format!("{LASTING}minimum of {}", self.name);
                Loaded::Formula(*runner.stage(&name, FindLowest { fingerprint, landscape }).await?)
            }
            Objective::Network(setup) => {
                Loaded::Network(runner.stage(&format!("task {}", self.name), LoadTask { fingerprint, setup }).await?)
            }
        })
    }
}
