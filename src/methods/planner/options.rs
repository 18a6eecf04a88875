//! The settings of a planner, which the labs read in the same way.

use crate::bayes::method::{Grain, Input, Kernel, MOST_INPUTS, Space, Strategy};
use crate::mobo_osd::method as mobo;
use crate::mobo_osd::method::MOST_OBJECTIVES;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::report::Entry;
use talweg_core::spec::{Choice, Kind, Param, Range, Reader, chosen, expected};

pub const STRATEGIES: &[Entry<Strategy>] = &[
    Entry { id: "logei", title: "LogEI", colour: 0, method: Strategy::LogEi },
    Entry { id: "ucb", title: "UCB", colour: 2, method: Strategy::Ucb },
    Entry { id: "ts", title: "Thompson", colour: 4, method: Strategy::Thompson },
    Entry { id: "infinity-gp", title: "∞-GP", colour: 1, method: Strategy::InfinityGp },
    Entry { id: "infinity-gp-weighted", title: "∞-GP variant", colour: 3, method: Strategy::Weighted },
    Entry { id: "random", title: "Random", colour: 6, method: Strategy::Random },
];

pub const FRONT_METHODS: &[Entry<mobo::Method>] = &[
    Entry { id: "mobo-osd", title: "MOBO-OSD", colour: 1, method: mobo::Method::Osd },
    Entry {
        id: "no-front-estimation",
        title: "OSD without stage 3",
        colour: 3,
        method: mobo::Method::OsdWithoutPatches,
    },
    Entry { id: "ehvi", title: "EHVI", colour: 0, method: mobo::Method::Ehvi },
    Entry { id: "parego", title: "ParEGO", colour: 2, method: mobo::Method::Parego },
    Entry { id: "nsga-ii", title: "NSGA-II", colour: 4, method: mobo::Method::Nsga2 },
    Entry { id: "sobol", title: "Sobol", colour: 6, method: mobo::Method::Sobol },
];

#[derive(Clone, Copy, Debug)]
pub enum Method {
    One(Strategy),
    Several(mobo::Method),
}

#[derive(Clone, Debug)]
pub struct Options {
    pub space: Space,
    /// For each outcome, 1 if it is to be lowered and −1 if raised.
    pub signs: Vec<f64>,
    pub method: Method,
    pub kernel: Kernel,
    pub noisy: bool,
    /// The results needed before a model takes over from a space-filling design.
    pub initial: usize,
    pub reference: Option<Vec<f64>>,
    pub seed: u64,
}

pub fn read_kernel(reader: &mut Reader) -> Result<Kernel> {
    let param = Param::new("kernel", "Kernel", "How smooth the model expects the function to be.");
    let kernel = reader.choice(param, Choice::list(&[("matern", "Matérn-5/2"), ("rbf", "RBF")]), "matern")?;
    Ok(if kernel == "rbf" { Kernel::Rbf } else { Kernel::Matern })
}

/// `goal` as it is stored for these signs.
pub fn goal_value(signs: &[f64]) -> Value {
    let names: Vec<&str> = signs.iter().map(|&sign| if sign < 0.0 { "max" } else { "min" }).collect();
    if names.iter().all(|name| *name == names[0]) { names.first().copied().into() } else { names.into() }
}

/// One goal for all of `count` outcomes, or one for each.
pub fn read_signs(reader: &mut Reader, count: usize) -> Result<Vec<f64>> {
    let param = Param::new("goal", "Goal", "\"min\" or \"max\", or a list with one of them for each outcome.").hidden();
    reader.value(param, Kind::Json, "min".into(), &|value| {
        let goals = value.as_array().cloned().unwrap_or_else(|| vec![value.clone(); count]);
        if goals.len() != count {
            return Err(expected(&format!("\"min\", \"max\" or a list of {count} of them"), value));
        }
        let sign =
            |goal| Ok(if chosen(&Choice::list(&[("min", ""), ("max", "")]), goal)? == "max" { -1.0 } else { 1.0 });
        let signs = goals.iter().map(sign).collect::<Result<Vec<f64>>>()?;
        Ok((signs.clone(), goal_value(&signs)))
    })
}

/// A value for each of `count` objectives. An empty `default` lets it be left out.
pub fn read_reference(reader: &mut Reader, count: usize, default: &[f64]) -> Result<Vec<f64>> {
    let param = Param::new(
        "reference",
        "Reference",
        "The worst acceptable value of each objective, from which hypervolume is measured.",
    );
    reader.numbers(param, Range::closed(-1e100, 1e100), default, &|reference| match reference.len() {
        length if length == count || length == default.len() => Ok(reference),
        length => Err(Error::input(format!("There are {count} objectives, but the reference has {length} numbers."))),
    })
}

/// Refuses bounds that an input's scale or grain cannot have.
fn check(Input { name, bounds: [low, high], log, grain }: &Input) -> Result<()> {
    if *log && *low <= 0.0 {
        Err(Error::input(format!("“{name}” is on a log scale, so its low bound must be above 0, but it is {low}."))
            .at("bounds"))
    } else if *grain == Grain::Whole && low.ceil() > high.floor() {
        Err(Error::input(format!("“{name}” takes whole numbers, but there is none from {low} to {high}.")).at("bounds"))
    } else {
        Ok(())
    }
}

pub fn checked_space(inputs: Vec<Input>) -> Result<Space> {
    inputs.iter().try_for_each(check).map(|()| Space(inputs))
}

impl Options {
    /// The keys that do not depend on how the inputs were named.
    pub fn read_rest(reader: &mut Reader, space: Space, signs: Vec<f64>, seed: u64, usual: &str) -> Result<Self> {
        let (method, reference) = if signs.len() == 1 {
            (Method::One(Entry::read(reader, STRATEGIES, usual)?.method), vec![])
        } else {
            (
                Method::Several(Entry::read(reader, FRONT_METHODS, usual)?.method),
                read_reference(reader, signs.len(), &[])?,
            )
        };
        let kernel = read_kernel(reader)?;
        let noisy = reader.flag(
            Param::new("noisy", "Results are noisy", "Whether repeating an experiment can give another result."),
            true,
        )?;
        let param = Param::new(
            "initial",
            "Results before modelling",
            "Until there are this many results, suggestions only fill the space.",
        );
        let initial = reader
            .count(param.number((space.dimension() + 1).max(5) as f64, Range::whole(1, 1000).slider(1.0, 30.0)))?;
        Ok(Self {
            space,
            signs,
            method,
            kernel,
            noisy,
            initial,
            reference: Some(reference).filter(|given| !given.is_empty()),
            seed,
        })
    }

    pub fn read(options: &Value) -> Result<Self> {
        let mut reader = Reader::new(options, None);
        reader.expect_object()?;
        let dimension = options["bounds"].as_array().map_or(0, Vec::len);
        if !(1..=MOST_INPUTS).contains(&dimension) {
            return Err(
                expected(&format!("[[low, high], …] for 1 to {MOST_INPUTS} inputs"), &options["bounds"]).at("bounds")
            );
        }
        let bounds = reader.bounds(Param::new("bounds", "", ""), &vec![[0.0, 1.0]; dimension])?;
        let mut indices = |name| reader.numbers(Param::new(name, "", ""), Range::whole(0, dimension - 1), &[], &Ok);
        let log = indices("log")?;
        let whole = indices("whole")?;
        let input = |(index, &bounds): (usize, &[f64; 2])| {
            let grain = if whole.contains(&(index as f64)) { Grain::Whole } else { Grain::Any };
            Input { name: format!("input {index}"), bounds, log: log.contains(&(index as f64)), grain }
        };
        let outcomes = options["goal"].as_array().map_or(1, Vec::len);
        if !(1..=MOST_OBJECTIVES).contains(&outcomes) {
            return Err(expected(
                &format!("a goal for each of 1 to {MOST_OBJECTIVES} outcomes"),
                &json!(options["goal"]),
            )
            .at("goal"));
        }
        let signs = read_signs(&mut reader, outcomes)?;
        let seed = reader.number(Param::new("seed", "", "").number(0.0, Range::SEED))?;
        let read = Self::read_rest(
            &mut reader,
            checked_space(bounds.iter().enumerate().map(input).collect())?,
            signs,
            seed as u64,
            "",
        )?;
        reader.finish().map(|_| read)
    }
}
