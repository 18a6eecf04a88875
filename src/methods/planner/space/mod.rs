//! The conditions that an experiment can have. A point has each input in its own units, and a category as an index.

mod constraint;
mod input;
mod repair;

pub use input::Setting;

pub(crate) use constraint::Constraint;
pub(crate) use input::{Domain, Input, Scale, position_of};

use crate::box_problem::MAX_MAGNITUDE;
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeSet;
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::input::{Table, numbers};
use talweg_core::random::Stream;
use talweg_core::spec::expected;

/// How far outside its range an input may be, in widths of that range.
const MAX_UNIT_COORDINATE: f64 = 1e6;
/// A space of up to this many points is searched whole, as is any list of candidates.
const MAX_LISTED: usize = 20_000;
/// To find those points, up to this many combinations are checked against the constraints.
const MAX_COMBINATIONS: u64 = 200_000;
/// The random points that are tried for each one that is wanted.
const ATTEMPTS_PER_POINT: usize = 4;
/// The random points that are tried before constraints count as contradictory.
const FEASIBILITY_ATTEMPTS: usize = 2000;
/// The share of projected points that move inwards. Without that, most of a mixture's would lie on its faces.
const INWARD_SHARE: f64 = 0.75;

/// A point as a key of a set or a map.
pub(crate) fn key_of(x: &[f64]) -> Vec<u64> {
    // Adding 0 turns −0 into 0.
    x.iter().map(|value| (value + 0.0).to_bits()).collect()
}

#[derive(Clone, Debug, Default)]
pub(crate) struct PointSet(BTreeSet<Vec<u64>>);

impl PointSet {
    /// False if it was there already.
    pub fn insert(&mut self, x: &[f64]) -> bool {
        self.0.insert(key_of(x))
    }

    pub fn contains(&self, x: &[f64]) -> bool {
        self.0.contains(&key_of(x))
    }
}

/// The combinations that some of the inputs are restricted to.
#[derive(Debug, Serialize)]
pub(crate) struct Candidates {
    pub inputs: Vec<usize>,
    /// There is at least one, and no two are the same.
    pub rows: Vec<Vec<f64>>,
}

impl Candidates {
    fn write(&self, row: usize, x: &mut [f64]) {
        for (&input, &value) in self.inputs.iter().zip(&self.rows[row]) {
            x[input] = value;
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SearchSpace {
    pub inputs: Vec<Input>,
    pub constraints: Vec<Arc<Constraint>>,
    pub candidates: Option<Arc<Candidates>>,
}

impl SearchSpace {
    pub fn names(&self) -> Vec<&str> {
        self.inputs.iter().map(|input| input.name.as_str()).collect()
    }

    pub fn settings(&self, x: &[f64]) -> Vec<Setting> {
        self.inputs.iter().zip(x).map(|(input, &value)| input.setting(value)).collect()
    }

    pub fn cells(&self, x: &[f64]) -> Vec<String> {
        self.inputs.iter().zip(x).map(|(input, &value)| input.text(value)).collect()
    }

    pub fn is_set_by_candidates(&self, input: usize) -> bool {
        self.candidates.as_ref().is_some_and(|candidates| candidates.inputs.contains(&input))
    }

    /// Whether the user has named every value that an input can have.
    pub fn is_listed(&self, input: usize) -> bool {
        matches!(self.inputs[input].domain, Domain::Levels(_) | Domain::Category { .. })
            || self.is_set_by_candidates(input)
    }

    /// Whether all inputs are listed, so that no two points are nearly the same.
    pub fn is_screen(&self) -> bool {
        (0..self.inputs.len()).all(|input| self.is_listed(input))
    }

    pub fn satisfies(&self, x: &[f64]) -> bool {
        self.constraints.iter().all(|constraint| constraint.holds(x))
    }

    /// Why a model cannot take this value of an input, which need not be within its bounds.
    fn fault(&self, input: usize, value: f64) -> Option<&'static str> {
        let input = &self.inputs[input];
        if let Some(names) = input.names() {
            let is_index = value.fract() == 0.0 && (0.0..names.len() as f64).contains(&value);
            return (!is_index).then_some("is not the index of a name");
        }
        if input.log && value <= 0.0 {
            return Some("is not on a log scale");
        }
        let is_near = input.is_held() || input.scale().to_unit(value).abs() <= MAX_UNIT_COORDINATE;
        (!(is_near && value.abs() <= MAX_MAGNITUDE)).then_some("is too far outside the bounds")
    }

    /// The value of an input in a table's cell, or where that cell is and why it has none.
    pub fn cell_value(&self, input: usize, table: &Table, row: usize, column: usize) -> Result<f64, String> {
        let cell = &table.rows[row][column];
        let value = match self.inputs[input].names() {
            Some(names) => position_of(cell, names).map(|index| index as f64),
            None => table.number(row, column),
        };
        let value = value.ok_or_else(|| table.why_not_a_number(row, column))?;
        self.fault(input, value).map_or(Ok(value), |fault| Err(format!("{}: {cell} {fault}", table.place(row, column))))
    }

    /// Refuses a point that a model cannot take.
    pub fn check(&self, x: &[f64]) -> Result<()> {
        if x.len() != self.inputs.len() {
            return Err(Error::input(format!("Expected {} inputs, not {}.", self.inputs.len(), x.len())));
        }
        for (index, &value) in x.iter().enumerate() {
            if let Some(fault) = self.fault(index, value) {
                return Err(Error::input(format!("For “{}”, {value} {fault}.", self.inputs[index].name)));
            }
        }
        Ok(())
    }

    /// The point for a list of settings, or for an object that has them by name.
    pub fn point(&self, conditions: &Value) -> Result<Vec<f64>> {
        let settings: Vec<&Value> = match conditions {
            Value::Array(settings) if settings.len() == self.inputs.len() => settings.iter().collect(),
            Value::Array(settings) => {
                return Err(Error::input(format!("Expected {} inputs, not {}.", self.inputs.len(), settings.len())));
            }
            Value::Object(by_name) => {
                let keys: Vec<String> = by_name.keys().cloned().collect();
                let setting = |input: &Input| position_of(&input.name, &keys).map(|key| &by_name[&keys[key]]);
                self.inputs.iter().map(|input| setting(input).unwrap_or(&Value::Null)).collect()
            }
            _ => return Err(expected("a list with a setting for each input, or an object of them", conditions)),
        };

        let value = |(input, setting): (&Input, &Value)| {
            let value = match (input.names(), setting) {
                (Some(_), Value::String(name)) => Some(input.value_named(name)?),
                (Some(_), Value::Number(number)) => Some(input.value_named(&number.to_string())?),
                (None, Value::String(text)) => numbers::value(text),
                _ => setting.as_f64(),
            };
            let kind = if input.names().is_some() { "name" } else { "number" };
            value.ok_or_else(|| expected(&format!("a {kind} for “{}”", input.name), setting))
        };
        let x: Vec<f64> = self.inputs.iter().zip(settings).map(value).collect::<Result<_>>()?;
        self.check(&x).map(|()| x)
    }

    /// The point at these shares of the inputs' ranges, whether or not it satisfies the constraints.
    pub fn at(&self, shares: &[f64]) -> Vec<f64> {
        self.inputs.iter().zip(shares).map(|(input, &share)| input.at(share)).collect()
    }

    /// A random point, whether or not it satisfies the constraints.
    fn uniform(&self, stream: &mut Stream) -> Vec<f64> {
        let mut x = self.at(&stream.point(self.inputs.len()));
        if let Some(candidates) = &self.candidates {
            candidates.write(stream.below(candidates.rows.len()), &mut x);
        }
        x
    }

    /// A random point that may lie towards one of the `earlier` ones. Under constraints an attempt can fail.
    fn draw(&self, earlier: &[Vec<f64>], stream: &mut Stream) -> Option<Vec<f64>> {
        let x = self.uniform(stream);
        if self.satisfies(&x) {
            return Some(x);
        }
        let movable = self.movable_inputs();
        let mut x = self.project(&x, &movable)?;
        if !earlier.is_empty() && stream.uniform() < INWARD_SHARE {
            let other = &earlier[stream.below(earlier.len())];
            let share = stream.uniform();
            for input in movable {
                x[input] += share * (other[input] - x[input]);
            }
        }
        self.repair(&x)
    }

    /// Up to `count` random points. There is at least one, unless the constraints are contradictory.
    pub fn sample(&self, count: usize, stream: &mut Stream) -> Vec<Vec<f64>> {
        let mut points = Vec::new();
        for _ in 0..ATTEMPTS_PER_POINT * count {
            if points.len() < count {
                points.extend(self.draw(&points, stream));
            }
        }
        if points.is_empty() { self.any_point().into_iter().collect() } else { points }
    }

    /// A random point near `x`, which is a point of the space. `sd` is a share of each input's range.
    pub fn perturb(&self, x: &[f64], sd: f64, stream: &mut Stream) -> Vec<f64> {
        let mut near = x.to_vec();
        for (index, input) in self.inputs.iter().enumerate().filter(|(index, _)| !self.is_set_by_candidates(*index)) {
            near[index] = input.perturb(x[index], sd, stream);
        }
        if let Some(candidates) = self.candidates.as_ref().filter(|_| stream.uniform() < 2.0 * sd) {
            candidates.write(stream.below(candidates.rows.len()), &mut near);
        }
        self.repair(&near).unwrap_or_else(|| x.to_vec())
    }

    /// Every point, if they are few enough to check.
    fn points(&self) -> Option<impl Iterator<Item = Vec<f64>>> {
        let rows = self.candidates.as_ref().map_or(1, |candidates| candidates.rows.len());
        let count_of =
            |index: usize| if self.is_set_by_candidates(index) { Some(1) } else { self.inputs[index].count() };
        let counts: Vec<u64> = (0..self.inputs.len()).map(count_of).collect::<Option<_>>()?;
        let combinations = counts.iter().try_fold(rows as u64, |product, &count| product.checked_mul(count))?;

        let combination = move |mut number: u64| {
            let mut x = Vec::with_capacity(counts.len());
            for (input, count) in self.inputs.iter().zip(&counts) {
                x.push(input.value(number % count));
                number /= count;
            }
            if let Some(candidates) = &self.candidates {
                candidates.write(number as usize, &mut x);
            }
            x
        };
        (combinations <= MAX_COMBINATIONS).then(|| (0..combinations).map(combination).filter(|x| self.satisfies(x)))
    }

    /// Every point, if they are few enough to search whole.
    pub fn list(&self) -> Option<Vec<Vec<f64>>> {
        let max = self.candidates.as_ref().map_or(0, |candidates| candidates.rows.len()).max(MAX_LISTED);
        let points: Vec<Vec<f64>> = self.points()?.take(max + 1).collect();
        (points.len() <= max).then_some(points)
    }

    fn any_point(&self) -> Option<Vec<f64>> {
        let mut stream = Stream::new(0, "feasibility", &[]);
        let mut drawn = |attempts: usize| (0..attempts).find_map(|_| self.draw(&[], &mut stream));
        drawn(ATTEMPTS_PER_POINT).or_else(|| match self.points() {
            Some(mut points) => points.next(),
            None => drawn(FEASIBILITY_ATTEMPTS),
        })
    }

    /// Refuses a space without a point. It names constraints that contradict each other, and no further ones.
    pub fn check_feasible(&self) -> Result<()> {
        if self.any_point().is_some() {
            return Ok(());
        }
        let mut culprits = self.clone();
        for index in (0..self.constraints.len()).rev() {
            let removed = culprits.constraints.remove(index);
            if culprits.any_point().is_some() {
                culprits.constraints.insert(index, removed);
            }
        }

        let quoted = Vec::from_iter(culprits.constraints.iter().map(|constraint| format!("“{}”", constraint.text)));
        let together = if quoted.len() > 1 { " together" } else { "" };
        let among =
            if self.candidates.is_some() { "among the candidates" } else { "within the inputs' bounds and levels" };
        // A search can miss what a list cannot.
        let verb = if self.points().is_some() { "satisfy" } else { "were found that satisfy" };
        Err(Error::input(format!("No conditions {among} {verb} {}{together}.", quoted.join(" and "))))
    }
}
