//! One input as a spec declares it, across the keys `bounds`, `levels`, `steps`, `log` and `whole`.

use super::Seen;
use crate::planner::space::{Domain, Input, position_of};
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::scalar::sorted_by;
use talweg_core::spec::{Object, number_value};

/// Finer steps than this share of an input's size are lost in its rounding.
const MIN_RELATIVE_STEP: f64 = 1e-12;

/// With neither bounds nor levels, an input has the names in its column, or is held at the only number there.
#[derive(Clone, Default)]
pub(crate) struct Declaration {
    pub name: String,
    pub bounds: Option<[f64; 2]>,
    /// Numbers, or else names.
    pub levels: Option<Vec<Value>>,
    pub step: Option<f64>,
    pub log: bool,
    pub whole: bool,
}

/// The keys that declare these inputs.
pub(crate) fn declarations_to_json(declarations: &[Declaration]) -> Object {
    let by_name = |entry: fn(&Declaration) -> Option<Value>| -> Value {
        Object::from_iter(declarations.iter().filter_map(|input| Some((input.name.clone(), entry(input)?)))).into()
    };
    let names_where = |condition: fn(&Declaration) -> bool| -> Value {
        declarations.iter().filter(|input| condition(input)).map(|input| input.name.as_str()).collect()
    };
    let keys = [
        ("bounds", declarations.iter().map(|input| json!(input.bounds.map(|ends| ends.map(number_value)))).collect()),
        ("levels", by_name(|input| input.levels.clone().map(Value::from))),
        ("steps", by_name(|input| input.step.map(number_value))),
        ("log", names_where(|input| input.log)),
        ("whole", names_where(|input| input.whole)),
    ];
    keys.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

/// A category of the `listed` names. Those that are only `seen` are offered too if none is listed.
fn category(listed: Vec<String>, seen: &Seen) -> Domain {
    let mut names: Vec<String> = Vec::new();
    for name in listed {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let listed_count = names.len();
    for name in &seen.texts {
        if position_of(name, &names).is_none() {
            names.push(name.clone());
        }
    }
    Domain::Category { offered: if listed_count == 0 { names.len() } else { listed_count }, names }
}

impl Declaration {
    fn error(&self, key: &str, fault: &str) -> Error {
        Error::input(format!("“{}” {fault}", self.name)).at(key)
    }

    /// Fills in the bounds from what is `seen`, and drops what has no effect. Only a table may be without values.
    pub(super) fn complete(&mut self, seen: &Seen, is_in_table: bool) -> Result<()> {
        if self.levels.is_some() {
            self.bounds = None;
        } else if self.bounds.is_none() && seen.is_numeric && seen.only_number().is_none() {
            if seen.numbers.is_empty() && !is_in_table {
                return Err(self.error("bounds", "needs bounds, levels or candidates."));
            }
            self.bounds = Some(seen.range());
        }

        let has_names = self.levels.as_ref().map_or(!seen.is_numeric, |levels| levels.iter().any(Value::is_string));
        if self.bounds.is_none() {
            self.step = None;
            self.whole = false;
            self.log &= !has_names;
        }
        Ok(())
    }

    fn range_domain(&self, bounds: [f64; 2], is_rounded: bool) -> Result<Domain> {
        let [low, high] = bounds;
        let is_too_fine = |size: f64| size < MIN_RELATIVE_STEP * low.abs().max(high.abs());
        match self.step {
            _ if low == high => Ok(Domain::Levels(vec![low])),
            Some(size) if is_too_fine(size) => Err(self.error("steps", "has a step that is too fine for its bounds.")),
            Some(size) if self.whole && size.fract() != 0.0 => {
                Err(self.error("steps", &format!("takes whole numbers, but its step is {size}.")))
            }
            Some(size) => {
                let bounds = if self.whole { [low.ceil(), high.floor()] } else { bounds };
                let fault = format!("takes steps of {size}, but there is none from {low} to {high}.");
                Domain::steps(bounds, size)
                    .filter(|_| bounds[0] <= bounds[1])
                    .ok_or_else(|| self.error("steps", &fault))
            }
            // Three digits of a wider range are whole already.
            None if self.whole && is_too_fine(1.0) && high - low > 1e4 => {
                Ok(Domain::Interval { bounds, is_rounded: true })
            }
            None if self.whole => {
                let fault = format!("takes whole numbers, but there is none from {low} to {high}.");
                Domain::multiples(bounds, 1.0).ok_or_else(|| self.error("bounds", &fault))
            }
            None => Ok(Domain::Interval { bounds, is_rounded }),
        }
    }

    /// The input, once this is [complete](Self::complete).
    pub(super) fn input(&self, seen: &Seen, is_rounded: bool) -> Result<Input> {
        let domain = match (&self.levels, self.bounds) {
            (Some(levels), _) => match levels.iter().map(Value::as_f64).collect::<Option<Vec<f64>>>() {
                Some(numbers) => {
                    let mut numbers = sorted_by(&numbers, |&number| number);
                    numbers.dedup();
                    Domain::Levels(numbers)
                }
                None => {
                    let name =
                        |level: &Value| level.as_str().map_or_else(|| level.to_string(), |name| name.trim().into());
                    category(levels.iter().map(name).collect(), seen)
                }
            },
            (None, Some(bounds)) => self.range_domain(bounds, is_rounded)?,
            (None, None) if seen.is_numeric => Domain::Levels(seen.distinct_numbers()),
            (None, None) => category(vec![], seen),
        };

        let input = Input { name: self.name.clone(), domain, log: self.log };
        let low = self.bounds.unwrap_or(input.scale().range)[0];
        if self.log && low <= 0.0 {
            let fault = format!("is on a log scale, so its low bound must be above 0, but it is {low}.");
            return Err(self.error(if self.levels.is_some() { "levels" } else { "bounds" }, &fault));
        }
        Ok(input)
    }
}
