//! The settings of a planner, which the labs read in the same way.

use super::aim::Outcomes;
use super::goal::negate_maximized;
use super::keys::{SpaceReader, read_candidates, with_constraints};
use super::space::SearchSpace;
use crate::bayes::method::{Kernel, MAX_INPUTS, Strategy};
use crate::box_problem::MAX_MAGNITUDE;
use crate::mobo_osd::method::{MAX_OBJECTIVES, MoboMethod, reference_beyond};
use serde::Serialize;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::report::Entry;
use talweg_core::spec::{Choice, Kind, Param, Range, Reader, expected};

/// The methods for one outcome.
pub(crate) const STRATEGIES: &[Entry<Strategy>] = &[
    Entry { id: "logei", title: "LogEI", colour: 0, method: Strategy::LogEi },
    Entry { id: "ucb", title: "UCB", colour: 2, method: Strategy::Ucb },
    Entry { id: "ts", title: "Thompson", colour: 4, method: Strategy::Thompson },
    Entry { id: "infinity-gp", title: "∞-GP", colour: 1, method: Strategy::InfinityGp },
    Entry { id: "infinity-gp-weighted", title: "Weighted ∞-GP", colour: 3, method: Strategy::WeightedInfinityGp },
    Entry { id: "random", title: "Random", colour: 6, method: Strategy::Random },
];

pub(crate) const OSD_WITHOUT_FRONT_ESTIMATION: Entry<MoboMethod> = Entry {
    id: "no-front-estimation",
    title: "No front estimation",
    colour: 3,
    method: MoboMethod::OsdWithoutFrontEstimation,
};

/// The methods for several outcomes.
pub(crate) const MOBO_METHODS: &[Entry<MoboMethod>] = &[
    Entry { id: "mobo-osd", title: "MOBO-OSD", colour: 1, method: MoboMethod::Osd },
    OSD_WITHOUT_FRONT_ESTIMATION,
    Entry { id: "ehvi", title: "EHVI", colour: 0, method: MoboMethod::Ehvi },
    Entry { id: "parego", title: "ParEGO", colour: 2, method: MoboMethod::Parego },
    Entry { id: "nsga-ii", title: "NSGA-II", colour: 4, method: MoboMethod::Nsga2 },
    Entry { id: "sobol", title: "Sobol", colour: 6, method: MoboMethod::Sobol },
];

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) enum Method {
    /// With several objectives, only the ∞-GP.
    Single(Strategy),
    Multi(MoboMethod),
}

impl Method {
    /// What decides the kind of model.
    pub fn strategy(self) -> Strategy {
        if let Self::Single(strategy) = self { strategy } else { Strategy::LogEi }
    }

    /// Reads `method`. `default` is one of the [`STRATEGIES`], which gives way if it cannot take so many `objectives`.
    fn read(reader: &mut Reader, objectives: usize, default: &str) -> Result<Self> {
        fn with<M>(entry: &Entry<M>, method: Method) -> Entry<Method> {
            Entry { id: entry.id, title: entry.title, colour: entry.colour, method }
        }
        let mut entries = Vec::new();
        if objectives > 1 {
            entries.extend(MOBO_METHODS.iter().map(|entry| with(entry, Self::Multi(entry.method))));
        }
        let strategies = STRATEGIES.iter().filter(|entry| objectives <= 1 || entry.method == Strategy::InfinityGp);
        entries.extend(strategies.map(|entry| with(entry, Self::Single(entry.method))));
        Ok(Entry::read(reader, &entries, default)?.method)
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct PlannerConfig {
    pub space: SearchSpace,
    pub outcomes: Outcomes,
    pub method: Method,
    pub kernel: Kernel,
    pub is_noisy: bool,
    /// The results needed before a model takes over from a space-filling design.
    pub initial: usize,
    /// The reference point of the hypervolume, if one is given.
    pub reference: Option<Vec<f64>>,
    pub seed: u64,
}

pub(crate) fn read_kernel(reader: &mut Reader) -> Result<Kernel> {
    let param = Param::new("kernel", "Kernel", "How smooth the model expects the function to be.");
    let kernel = reader.choice(param, Choice::list(&[("matern", "Matérn-5/2"), ("rbf", "RBF")]), "matern")?;
    Ok(if kernel == "rbf" { Kernel::Rbf } else { Kernel::Matern })
}

/// A value for each of `count` objectives. An empty `default` lets it be left out.
pub(crate) fn read_reference(reader: &mut Reader, count: usize, default: &[f64]) -> Result<Vec<f64>> {
    let help = "The worst acceptable value of each objective, from which hypervolume is measured.";
    let param = Param::new("reference", "Reference", help);
    reader.numbers(param, Range::closed(-MAX_MAGNITUDE, MAX_MAGNITUDE), default, &|reference| {
        let length = reference.len();
        if length == count || length == default.len() {
            Ok(reference)
        } else {
            Err(Error::input(format!("There are {count} objectives, but the reference has {length} numbers.")))
        }
    })
}

/// `inputs` or `outcomes`: so many different names. By default they are `prefix` with a number from 1.
fn read_names(reader: &mut Reader, key: &str, prefix: &str, count: usize) -> Result<Vec<String>> {
    let default: Vec<String> = (1..=count).map(|number| format!("{prefix}{number}")).collect();
    reader.value(Param::new(key, "", ""), Kind::Json, json!(default), &|value| {
        let names: Vec<String> = serde_json::from_value(value.clone()).unwrap_or_default();
        let are_distinct = (0..names.len()).all(|index| !names[..index].contains(&names[index]));
        if names.len() == count && are_distinct {
            Ok((names, value.clone()))
        } else {
            Err(expected(&format!("a list of {count} different names"), value))
        }
    })
}

impl PlannerConfig {
    /// Reads the keys of the method and its model.
    pub fn read(
        reader: &mut Reader,
        space: SearchSpace,
        outcomes: Outcomes,
        seed: u64,
        default_strategy: &str,
    ) -> Result<Self> {
        let objectives = outcomes.objectives().len();
        let method = Method::read(reader, objectives, default_strategy)?;
        let reference = if objectives > 1 { read_reference(reader, objectives, &[])? } else { vec![] };
        let reference = (!reference.is_empty()).then_some(reference);
        let kernel = read_kernel(reader)?;

        let param =
            Param::new("noisy", "Results are noisy", "Whether repeating an experiment can give another result.");
        let is_noisy = reader.flag(param, true)?;

        let help = "Until there are this many results, suggestions only fill the space.";
        let param = Param::new("initial", "Results before modelling", help);
        let default = space.inputs.iter().filter(|input| !input.is_held()).count().max(5);
        let initial = reader.count(param.number(default as f64, Range::whole(1, 1000).slider(1.0, 30.0)))?;

        Ok(Self { space, outcomes, method, kernel, is_noisy, initial, reference, seed })
    }

    /// The reference point that was given, or else one a little worse than all of these `results`.
    pub fn reference_for<'a>(&self, results: impl Iterator<Item = &'a [f64]>) -> Vec<f64> {
        let goals = self.outcomes.goals();
        self.reference.clone().unwrap_or_else(|| {
            let losses = Vec::from_iter(results.map(|y| self.outcomes.losses(y)));
            negate_maximized(&goals, &reference_beyond(&losses, goals.len()))
        })
    }

    /// From the options of [`Planner::new`](super::Planner::new).
    pub fn from_json(options: &Value) -> Result<Self> {
        let mut reader = Reader::new(options, None);
        reader.expect_object()?;

        let candidates = read_candidates(&mut reader, &[])?;
        let length_of = |key: &str| options[key].as_array().map(Vec::len);
        let input_count = length_of("inputs").or(length_of("bounds"));
        let names = match (input_count, &candidates) {
            (None, Some(table)) if table.names.len() <= MAX_INPUTS => table.names.clone(),
            (Some(count @ 1..=MAX_INPUTS), _) => read_names(&mut reader, "inputs", "x", count)?,
            _ => {
                let shape = format!("[[low, high], …] for 1 to {MAX_INPUTS} inputs");
                return Err(expected(&shape, &options["bounds"]).at("bounds"));
            }
        };
        let space_reader = SpaceReader { names: &names, results: None, candidates: candidates.as_ref() };
        let (space, _) = space_reader.read(&mut reader)?;
        let space = with_constraints(&mut reader, space, &[])?;

        let outcome_count = length_of("outcomes").or(length_of("goal")).unwrap_or(1);
        if !(1..=MAX_OBJECTIVES).contains(&outcome_count) {
            let shape = format!("a goal for each of 1 to {MAX_OBJECTIVES} outcomes");
            return Err(expected(&shape, &options["goal"]).at("goal"));
        }
        let outcome_names = read_names(&mut reader, "outcomes", "y", outcome_count)?;
        let outcomes = Outcomes::read(&mut reader, outcome_names)?;
        let seed = reader.number(Param::new("seed", "", "").number(0.0, Range::SEED))?;

        let config = Self::read(&mut reader, space, outcomes, seed as u64, "logei")?;
        reader.finish()?;
        Ok(config)
    }
}
