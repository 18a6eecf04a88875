//! The keys that describe a search space, which a table's spec and a planner's options share.

mod candidates;
mod declaration;
mod seen;

pub(crate) use candidates::read_candidates;
pub(crate) use declaration::{Declaration, declarations_to_json};
pub(crate) use seen::Seen;

use super::space::{Constraint, Input, SearchSpace, position_of};
use crate::box_problem::MAX_MAGNITUDE;
use serde_json::{Value, json};
use std::sync::Arc;
use talweg_core::error::{Error, Result, nearest};
use talweg_core::input::Table;
use talweg_core::spec::{Kind, Object, Param, Reader, check_interval, expected, numbers_of};
use talweg_lab::landscape::constraints::read_lines;
use talweg_lab::listing::KeyType;

// The TypeScript types of the keys that mean something else in other labs.
pub(crate) const CONSTRAINTS: KeyType = ("constraints", "string[] | string");
pub(crate) const STEPS: KeyType = ("steps", "Record<string, number>");

const MAX_LEVELS: usize = 1000;
/// Of all categories together. Each name is a coordinate of the model.
pub(crate) const MAX_NAMES: usize = 500;
const MAX_CONSTRAINTS: usize = 100;

/// Reads `constraints`. Those that no longer fit the inputs are an error, and are not dropped as other keys would be.
pub(crate) fn with_constraints(reader: &mut Reader, mut space: SearchSpace, default: &[&str]) -> Result<SearchSpace> {
    let help = "One to a line, such as a + b <= 10, or: if solvent = THF then heat <= 66.";
    let lines = read_lines(reader, help, default)?;
    if lines.len() > MAX_CONSTRAINTS {
        return Err(reader.error("constraints", format!("There are at most {MAX_CONSTRAINTS} constraints.")));
    }
    for line in lines {
        let constraint = Constraint::parse(&line, &space.inputs).map_err(|error| {
            let outdated =
                format!("The constraint “{line}” would no longer fit the inputs. Change or remove it first.");
            if reader.is_leftover("constraints") { Error::input(outdated) } else { error }.at("constraints")
        })?;
        space.constraints.push(Arc::new(constraint));
    }
    space.check_feasible().map_err(|error| error.at("constraints"))?;
    Ok(space)
}

fn check_levels(levels: &Value) -> Result<()> {
    let is_level = |level: &Value| match level {
        Value::String(name) => !name.trim().is_empty(),
        _ => level.as_f64().is_some_and(|number| number.abs() <= MAX_MAGNITUDE),
    };
    match levels.as_array() {
        Some(items) if (1..=MAX_LEVELS).contains(&items.len()) && items.iter().all(is_level) => Ok(()),
        _ => Err(expected(&format!("a list of 1 to {MAX_LEVELS} numbers or names"), levels)),
    }
}

fn check_step(step: &Value) -> Result<()> {
    let is_size = step.as_f64().is_some_and(|size| (1.0 / MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(&size));
    if is_size { Ok(()) } else { Err(expected("a step above 0", step)) }
}

fn parse_bounds(item: &Value) -> Result<Option<[f64; 2]>> {
    match numbers_of(item).as_deref() {
        None if item.is_null() => Ok(None),
        Some(&[low, high]) if low == high && low.abs() <= MAX_MAGNITUDE => Ok(Some([low, high])),
        Some(&[low, high]) => check_interval([low, high]).map(|()| Some([low, high])),
        _ => Err(expected("[low, high], or null for an input with levels", item)),
    }
}

pub(crate) struct SpaceReader<'a> {
    /// Of the inputs.
    pub names: &'a [String],
    /// The table of results, with the rows in it that are experiments. A planner has none, and rounds no interval.
    pub results: Option<(&'a Table, &'a [usize])>,
    pub candidates: Option<&'a Table>,
}

impl SpaceReader<'_> {
    /// The index of the input that a name or an index stands for.
    fn input(&self, reference: &Value) -> Result<usize> {
        let index = match reference {
            Value::String(name) => position_of(name, self.names).or(name.parse().ok()),
            _ => reference.as_f64().filter(|index| index.fract() == 0.0 && *index >= 0.0).map(|index| index as usize),
        };
        index.filter(|&index| index < self.names.len()).ok_or_else(|| {
            let near = nearest(reference.as_str().unwrap_or(""), self.names.iter().map(String::as_str)).unwrap_or("");
            let all = self.names.join(", ");
            Error::input(format!("There is no input {reference}. Did you mean “{near}”? The inputs are {all}."))
        })
    }

    /// Whether a reference may be passed over: a patch has taken its input away, or a table has it in another role.
    fn may_skip(&self, reader: &Reader, key: &str, reference: &Value) -> bool {
        let is_column = |(table, _): (&Table, _)| reference.as_str().is_some_and(|name| table.column(name).is_ok());
        reader.is_leftover(key) || (["log", "whole"].contains(&key) && self.results.is_some_and(is_column))
    }

    /// The entry for each input, from an object by their names.
    fn read_by_input(
        &self,
        reader: &mut Reader,
        key: &str,
        help: &str,
        check: fn(&Value) -> Result<()>,
    ) -> Result<Vec<Value>> {
        let param = Param::new(key, key, help).hidden();
        let given: Object = reader.value(param, Kind::Json, json!({}), &|value| match value.as_object() {
            Some(object) => Ok((object.clone(), value.clone())),
            None => Err(expected("an object with an entry for some of the inputs", value)),
        })?;

        let mut entries = vec![Value::Null; self.names.len()];
        for (name, entry) in given.into_iter().filter(|(_, entry)| !entry.is_null()) {
            let reference = Value::from(name);
            match self.input(&reference) {
                Ok(input) => entries[input] = check(&entry).map(|()| entry).map_err(|error| error.at(key))?,
                Err(_) if self.may_skip(reader, key, &reference) => {}
                Err(error) => return Err(error.at(key)),
            }
        }
        Ok(entries)
    }

    /// For each input, whether the list at `key` has it.
    fn read_flags(&self, reader: &mut Reader, key: &str, help: &str, default: &[bool]) -> Result<Vec<bool>> {
        let default = self.names.iter().zip(default).filter(|(_, is_set)| **is_set).map(|(name, _)| name.as_str());
        let given: Vec<Value> =
            reader.value(Param::new(key, key, help).hidden(), Kind::Json, default.collect(), &|value| {
                Ok((value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]), value.clone()))
            })?;

        let mut flags = vec![false; self.names.len()];
        for reference in given {
            match self.input(&reference) {
                Ok(input) => flags[input] = true,
                Err(_) if self.may_skip(reader, key, &reference) => {}
                Err(error) => return Err(error.at(key)),
            }
        }
        Ok(flags)
    }

    fn read_bounds(&self, reader: &mut Reader, default: &[Option<[f64; 2]>]) -> Result<Vec<Option<[f64; 2]>>> {
        let help = "The interval that each input may be set in, or null for one with levels or names.";
        reader.value(Param::new("bounds", "Bounds", help).hidden(), Kind::Bounds, json!(default), &|value| {
            let items = value.as_array().ok_or_else(|| expected("[[low, high], …]", value))?;
            if items.len() != self.names.len() {
                let names = self.names.join(", ");
                return Err(Error::input(format!(
                    "There are {} pairs of bounds, but the inputs are {names}.",
                    items.len()
                )));
            }
            Ok((items.iter().map(parse_bounds).collect::<Result<_>>()?, value.clone()))
        })
    }

    /// What the results and the candidates have for each input.
    fn seen(&self) -> Vec<Seen> {
        let all_candidates = Vec::from_iter(0..self.candidates.map_or(0, |table| table.rows.len()));
        let sources =
            Vec::from_iter(self.results.into_iter().chain(self.candidates.map(|table| (table, &all_candidates[..]))));
        self.names.iter().map(|name| Seen::of(name, &sources)).collect()
    }

    /// Bounds that were only ever the results' ranges give way to those of new candidates.
    fn forget_guessed_bounds(&self, reader: &mut Reader) {
        let Some(given) = reader.peek("bounds").and_then(Value::as_array) else { return };
        let is_guess = |(seen, item): (Seen, &Value)| {
            parse_bounds(item).is_ok_and(|bounds| bounds.is_none_or(|bounds| bounds == seen.range()))
        };
        let results_alone = Self { candidates: None, ..*self };
        if self.candidates.is_some()
            && !reader.is_leftover("candidates")
            && results_alone.seen().into_iter().zip(given).all(is_guess)
        {
            reader.forget_leftovers(&["bounds"]);
        }
    }

    /// The space without its constraints, and each input as it was declared.
    pub fn read(&self, reader: &mut Reader) -> Result<(SearchSpace, Vec<Declaration>)> {
        let seen = self.seen();
        self.forget_guessed_bounds(reader);
        let guesses = self.results.is_some() && reader.is_guessed("bounds");
        let some_input_varies = seen.iter().any(|seen| !seen.is_constant());
        let guessed_bounds = |seen: &Seen| {
            let has_range = self.results.is_some() && seen.is_numeric && !(seen.is_constant() && some_input_varies);
            has_range.then(|| seen.range())
        };

        let help = "For some inputs, the numbers or names that each can have. With one, an input is held.";
        let levels = self.read_by_input(reader, "levels", help, check_levels)?;
        let all_bounds = self.read_bounds(reader, &Vec::from_iter(seen.iter().map(guessed_bounds)))?;
        let steps =
            self.read_by_input(reader, "steps", "For some inputs, the step between their values.", check_step)?;
        let guessed = |test: fn(&Seen) -> bool| Vec::from_iter(seen.iter().map(|seen| guesses && test(seen)));
        let help = "The inputs that act through their order of magnitude.";
        let log = self.read_flags(reader, "log", help, &guessed(Seen::spans_decades))?;
        let whole =
            self.read_flags(reader, "whole", "The inputs that take only whole numbers.", &guessed(Seen::is_whole))?;

        let mut declarations = Vec::new();
        let mut inputs: Vec<Input> = Vec::new();
        for (index, seen) in seen.iter().enumerate() {
            // A column that was empty or had numbers has got names.
            let is_outdated = reader.is_leftover("bounds") && seen.numbers.is_empty() && !seen.is_numeric;
            let mut declaration = Declaration {
                name: self.names[index].clone(),
                bounds: all_bounds[index].filter(|_| !is_outdated),
                levels: levels[index].as_array().cloned(),
                step: steps[index].as_f64(),
                log: log[index],
                whole: whole[index],
            };
            declaration.complete(seen, self.results.is_some())?;
            inputs.push(declaration.input(seen, self.results.is_some())?);
            declarations.push(declaration);
        }
        for (key, value) in declarations_to_json(&declarations) {
            reader.restate(&key, value);
        }

        let name_count: usize = inputs.iter().filter_map(Input::names).map(<[String]>::len).sum();
        if name_count > MAX_NAMES {
            let widest =
                inputs.iter().max_by_key(|input| input.names().map(<[String]>::len)).map_or("", |input| &input.name);
            let message = format!("The categories have more than {MAX_NAMES} names in all. “{widest}” has the most.");
            return Err(reader.error("inputs", message));
        }
        let mut space = SearchSpace { inputs, constraints: vec![], candidates: None };
        if let Some(table) = self.candidates {
            space.candidates = Some(Arc::new(
                candidates::parse(table, &space, &mut reader.warnings).map_err(|error| error.at("candidates"))?,
            ));
        }
        Ok((space, declarations))
    }
}
