//! What the labs on a landscape share: a formula, where runs start on it, and its field and minima.

pub mod constraints;
pub mod declarations;
pub mod field;
pub mod map;
pub mod minima;
pub mod presets;
pub mod recognition;

use constraints::ConstraintReader;
use declarations::{declared, is_outdated};
use presets::{PLAIN, PRESETS, Preset};
use recognition::{ReplacedDefaults, has_same_text, has_same_values, previous_preset};
use serde_json::{Value, json};
use std::cell::Cell;
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::formula::{Declared, Formula, MAX_VARIABLES, SUMS, SumReader};
use talweg_core::optim::Problem;
use talweg_core::optim::constrained::Constraints;
use talweg_core::report::Axis;
use talweg_core::spec::{Choice, Kind, Param, Range, Reader};
use talweg_core::text::round_to;

pub const MAX_STEPS: usize = 50_000;
/// The keys of a spec that a run's path depends on, besides its own.
pub const PROBLEM_KEYS: &[&str] =
    &["formula", "goal", "constraints", "constants", "start", "steps", "noise", "seed", "backend"];

pub struct LandscapeProblem {
    pub problem: Problem,
    pub constraints: Option<Arc<Constraints>>,
    /// The view, for every coordinate.
    pub bounds: Vec<[f64; 2]>,
    /// Where the other defaults come from.
    pub preset: Preset,
    /// `None` unless a patch has just put a preset's function in place of another formula.
    pub replaced: Option<ReplacedDefaults>,
}

/// Which landscapes a lab offers, and which keys come with them.
#[derive(Clone, Copy)]
pub struct LandscapeOptions {
    /// The key that names the landscape.
    pub key: &'static str,
    pub default: &'static str,
    /// They come first, and hide the shared ones of the same name.
    pub own: &'static [Preset],
    /// A start that the spec leaves out has at least so many coordinates.
    pub least_dimension: usize,
    pub has_steps: bool,
    pub has_noise: bool,
    pub sums: Option<SumReader>,
    /// Without it, the lab has no such key.
    pub constraints: Option<ConstraintReader>,
}

impl LandscapeOptions {
    pub const fn standard(default: &'static str, least_dimension: usize) -> Self {
        Self {
            key: "preset",
            default,
            own: &[],
            least_dimension,
            has_steps: true,
            has_noise: true,
            sums: Some(SUMS),
            constraints: None,
        }
    }

    /// For a lab whose `preset` names the experiment.
    pub const fn of_paper(default: &'static str, own: &'static [Preset]) -> Self {
        Self { key: "landscape", own, ..Self::standard(default, 2) }
    }

    pub fn presets(&self) -> impl Iterator<Item = &'static Preset> {
        let is_hidden = |preset: &Preset| {
            self.own.iter().any(|own| own.id == preset.id)
                || (self.constraints.is_none() && !preset.constraints.is_empty())
        };
        self.own.iter().chain(PRESETS.iter().filter(move |preset| !is_hidden(preset)))
    }
}

/// Reads a formula with the spec's constants, and with as many coordinates as the start will have.
fn formula_parser<'a>(reader: &Reader<'a>, options: &LandscapeOptions) -> impl Fn(&str) -> Result<Formula> + use<'a> {
    let declared = declared(reader, "formula", &["start", "bounds"], options.sums);
    let least_dimension = options.least_dimension;
    move |text| {
        let formula = declared.parse(text)?;
        if declared.coordinates.is_some() || formula.dimension() >= least_dimension {
            return Ok(formula);
        }
        Declared { coordinates: Some(least_dimension), ..declared.clone() }.parse(text)
    }
}

/// The preset that the spec names, or whose function its formula is. `typed` is that formula, if it can be read.
fn read_preset(reader: &mut Reader, options: &LandscapeOptions, typed: Option<&Formula>) -> Result<Preset> {
    let text = reader.peek("formula").and_then(Value::as_str);
    let given_value =
        |name: &String| reader.peek("constants").and_then(|given| given.get(name)?.as_f64()).unwrap_or(1.0);
    let constants: Vec<f64> = typed.map_or(&[][..], Formula::constants).iter().map(given_value).collect();
    let is_spelt = |preset: &Preset| text.is_none_or(|text| has_same_text(text, preset));
    let is_typed =
        |preset: &Preset| is_spelt(preset) || typed.is_some_and(|typed| has_same_values(typed, &constants, preset));

    let is_named = reader.peek(options.key).is_some();
    let implied = match text {
        None => options.default,
        Some(_) if is_named => PLAIN.id,
        Some(_) => options
            .presets()
            .find(|preset| preset.constraints.is_empty() && is_typed(preset))
            .map_or(PLAIN.id, |preset| preset.id),
    };

    let all = || options.presets().chain([&PLAIN]);
    // The tests' preset is in the menu only once it is chosen.
    let offered = |preset: &&Preset| preset.id != "quick" || reader.peek(options.key).is_some_and(|id| id == "quick");
    let choices = all().filter(offered).map(|preset| Choice::new(preset.id, preset.title)).collect();
    let param = Param::new(options.key, "Landscape", "Gives the other keys their defaults.").main();
    let id = reader.choice(param, choices, implied)?;
    let Some(&preset) = all().find(|preset| preset.id == id) else {
        return Err(Error::Internal("A landscape is missing from its list.".into()));
    };

    if !is_typed(&preset) {
        reader.restate(options.key, PLAIN.id.into());
    }
    if is_named || text.is_none() {
        return Ok(preset);
    }
    // A formula alone borrows a view and rates, but nothing that would change what was asked for.
    let borrowed = Preset { noise: 0.0, constants: &[], ..preset };
    Ok(if is_spelt(&preset) { borrowed } else { Preset { steps: PLAIN.steps, runs: PLAIN.runs, ..borrowed } })
}

fn read_constant(reader: &mut Reader, name: &str, default: Option<f64>) -> Result<f64> {
    let param = Param::new(name, name, "A letter of the formula.").main();
    reader.constant(match default {
        Some(default) => param.number(default, Range::ANY.slider(0.0, 4.0 * default)),
        None => param.number(1.0, Range::ANY.slider(-5.0, 5.0)),
    })
}

/// The values of a formula's free `letters`, some of which may have `defaults`. The `counts` of its sums are declared too.
pub fn read_constants(
    reader: &mut Reader,
    letters: &[String],
    defaults: &[(&str, f64)],
    counts: &[(String, f64)],
) -> Result<Vec<f64>> {
    let default_of = |name: &str| defaults.iter().find(|(known, _)| *known == name).map(|(_, value)| *value);
    let param = Param::new("constants", "Constants", "The formula's other letters.").main();
    reader.group(param, json!({}), &mut |reader| {
        for (name, count) in counts {
            let param = Param::new(name, name, "It counts the terms of a sum.").main();
            reader.number(param.number(*count, Range::whole(0, 5000).slider(1.0, 100.0)))?;
        }
        letters.iter().map(|name| read_constant(reader, name, default_of(name))).collect()
    })
}

/// The formula, negated if it is to be maximized. `typed` is the spec's own, if that has been read already.
fn read_formula(
    reader: &mut Reader,
    preset: &Preset,
    typed: Option<Formula>,
    parse: &dyn Fn(&str) -> Result<Formula>,
) -> Result<Formula> {
    let help = "The loss, in x, y, z or x1, x2, …. Other letters become sliders.";
    let typed = Cell::new(typed);
    let parse_once = |text: &str| typed.take().map_or_else(|| parse(text), Ok);
    let formula = reader.text(Param::new("formula", "Formula", help).main(), preset.formula, &parse_once)?;
    reader.offer_as("formula", Kind::Math { multiline: false, reading: vec![formula.mathml()] });
    if !formula.has_variables() {
        let warning = "The formula has no x or y, so it is flat. To vary other letters, begin with f(w, b) =.";
        reader.warnings.push(warning.into());
    }

    let param = Param::new("goal", "Goal", "To maximize, the loss is minus the formula.");
    let goal = reader.choice(param, Choice::list(&[("min", "Minimize"), ("max", "Maximize")]), "min")?;
    Ok(if goal == "max" { formula.negated() } else { formula })
}

fn read_steps(reader: &mut Reader, preset: &Preset) -> Result<usize> {
    let param = Param::new("steps", "Steps", "The budget of every run.").main();
    reader.count(param.number(preset.steps as f64, Range::whole(0, MAX_STEPS).log_slider(10.0, 5000.0)))
}

fn read_noise(reader: &mut Reader, preset: &Preset) -> Result<Option<f64>> {
    let param =
        Param::new("noise", "Gradient noise", "The standard deviation added to each coordinate of each gradient.");
    let param = if preset.noise > 0.0 { param.main() } else { param };
    let noise = reader.number(param.number(preset.noise, Range::NOT_NEGATIVE.slider(0.0, 5.0)))?;
    Ok((noise > 0.0).then_some(noise))
}

fn default_coordinate(preset: &Preset, index: usize) -> f64 {
    preset.start.get(index).copied().unwrap_or([1.5, 1.2][index % 2])
}

/// `is_resized` if a patch may have changed the count that gives the dimension.
fn read_start(
    reader: &mut Reader,
    [needed, min_dimension]: [usize; 2],
    is_resized: bool,
    preset: &Preset,
) -> Result<Vec<f64>> {
    let view = reader.peek("bounds").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let coordinate = |index: usize| {
        let default = default_coordinate(preset, index);
        match view.get(index).and_then(|pair| pair[0].as_f64().zip(pair[1].as_f64())) {
            Some((low, high)) if !(low..high).contains(&default) => (0.15 * low + 0.85 * high).clamp(-1e100, 1e100),
            _ => default,
        }
    };
    let in_view = if is_outdated(reader, "bounds", "formula") { 0 } else { view.len() };
    let default: Vec<f64> = (0..needed.max(min_dimension).max(in_view).min(MAX_VARIABLES)).map(coordinate).collect();

    let is_leftover = reader.is_leftover("start");
    let is_of_previous_formula = is_outdated(reader, "start", "formula") || (is_leftover && is_resized);
    let fit = |mut start: Vec<f64>| {
        if is_of_previous_formula {
            start.truncate(needed.max(min_dimension));
        }
        if is_leftover {
            start.extend((start.len()..needed).map(coordinate));
        }
        let length = start.len();
        if length < needed {
            Err(Error::input(format!("The formula has {needed} variables, but the start has {length} coordinates.")))
        } else if length > MAX_VARIABLES {
            Err(Error::input(format!("A start has at most {MAX_VARIABLES} coordinates.")))
        } else if start.iter().any(|x| x.abs() > 1e99) {
            Err(Error::input("A coordinate is at most 1e99 in size."))
        } else {
            Ok(start)
        }
    };
    reader.numbers(Param::new("start", "Start", "Where every run begins."), Range::ANY, &default, &fit)
}

/// The preset's view if the start is in it, and otherwise one that holds the start and the origin.
fn default_bounds(start: &[f64], preset: &Preset) -> Vec<[f64; 2]> {
    let holds_start = preset.bounds.iter().zip(start).all(|([low, high], x)| (*low..=*high).contains(x));
    if preset.bounds.len() == start.len() && holds_start {
        return preset.bounds.to_vec();
    }

    // Four units by three, on either side.
    let extent = start.iter().fold(1.5, |extent, x| x.abs().max(extent));
    let unit = round_to(extent / 2.5, 2);
    let interval = |index: usize| {
        let half_width = round_to(unit * if index == 0 { 4.0 } else { 3.0 }, 6);
        [-half_width, half_width]
    };
    (0..start.len()).map(interval).collect()
}

impl LandscapeProblem {
    pub fn read(reader: &mut Reader, seed: u64, options: LandscapeOptions) -> Result<Self> {
        let parse = formula_parser(reader, &options);
        let typed = reader.peek("formula").and_then(Value::as_str).and_then(|text| parse(text).ok());
        let previous = previous_preset(reader, &options);
        if previous.is_some() {
            reader.forget_leftovers(&[options.key]);
        }
        let preset = read_preset(reader, &options, typed.as_ref())?;
        let replaced = previous.filter(|_| preset.id != PLAIN.id);
        let replaced = replaced.map(|previous| ReplacedDefaults::forget_placement(reader, previous));

        let formula = read_formula(reader, &preset, typed, &parse)?;
        let relations = match options.constraints {
            Some(read) => {
                let declared = declared(reader, "formula", &["start", "bounds"], options.sums);
                (read.relations)(reader, preset.constraints, &declared, &formula)?
            }
            None => vec![],
        };
        let mut letters = formula.constants().to_vec();
        let mut needed = formula.dimension();
        for relation in &relations {
            needed = needed.max(relation.c.dimension());
            for letter in relation.c.constants() {
                if !letters.contains(letter) {
                    letters.push(letter.clone());
                }
            }
        }
        let mut constants = read_constants(reader, &letters, preset.constants, formula.counts())?;
        constants.truncate(formula.constants().len());
        let is_resized = !formula.counts().is_empty() && !reader.is_leftover("constants");
        let start = read_start(reader, [needed, options.least_dimension], is_resized, &preset)?;
        let constraints = options.constraints.and_then(|read| (read.bind)(reader, relations, start.len()));
        let steps = if options.has_steps { read_steps(reader, &preset)? } else { 0 };
        let noise = if options.has_noise { read_noise(reader, &preset)? } else { None };
        let view = Param::new("bounds", "View", "The interval shown of each coordinate.").hidden();
        let bounds = reader.bounds(view, &default_bounds(&start, &preset))?;

        let problem = Problem { formula: Arc::new(formula), constants, start, steps, noise, seed };
        Ok(Self { problem, constraints, bounds, preset, replaced })
    }

    pub fn dimension(&self) -> usize {
        self.problem.start.len()
    }

    /// Whether `x` is outside `bounds` that look typed: they are round numbers, and not the default.
    pub fn is_outside_typed_bounds(&self, x: &[f64]) -> bool {
        let is_outside = self.bounds.iter().zip(x).any(|(&[low, high], &x)| x < low || x > high);
        let is_round = self.bounds.as_flattened().iter().all(|&end| round_to(end, 2) == end);
        is_outside && is_round && self.bounds != default_bounds(&self.problem.start, &self.preset)
    }

    /// The view of two coordinates that "reset" goes back to. It holds the start and `goal`.
    pub fn home(&self, coordinates: [usize; 2], goal: Option<&[f64]>) -> [[f64; 2]; 2] {
        let start = &self.problem.start;
        let default = default_bounds(start, &self.preset);
        let goal = goal.unwrap_or(start);
        let coordinates = coordinates.map(|index| index.min(start.len() - 1));
        if coordinates.iter().all(|&index| (default[index][0]..=default[index][1]).contains(&goal[index])) {
            return coordinates.map(|index| default[index]);
        }
        let [across, up] = coordinates.map(|index| (goal[index] - start[index]).abs());
        let unit = round_to(0.7 * (across / 4.0).max(up / 3.0), 2);
        [(coordinates[0], 4.0), (coordinates[1], 3.0)].map(|(index, units)| {
            let middle = (goal[index] + start[index]) / 2.0;
            [middle - units * unit, middle + units * unit]
        })
    }

    /// The axis of one coordinate, which pans by changing `bounds`.
    pub fn axis(&self, index: usize) -> Axis {
        Axis {
            path: Some(format!("bounds.{index}")),
            ..Axis::new(self.problem.formula.variable(index), self.bounds[index], false)
        }
    }
}
