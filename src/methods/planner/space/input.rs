//! One input of an experiment, and the values that it can be set to.

use serde::Serialize;
use talweg_core::error::{Error, Result, nearest};
use talweg_core::input::{listed, same_name};
use talweg_core::random::Stream;
use talweg_core::scalar::arg_max;
use talweg_core::text::format_exact;

/// A rounded interval has at least this many values: about three digits, which a person can set on an instrument.
const MIN_ROUNDED_VALUES: f64 = 300.0;
/// The further digits that a rounded value may take to satisfy a constraint.
const MAX_EXTRA_DIGITS: i32 = 11;
/// A value this near to a step, in steps, is on it.
const ON_STEP: f64 = 1e-9;

/// The value of one input: a number, or the name of a category's level.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Setting {
    Number(f64),
    Name(String),
}

impl Setting {
    pub(crate) fn numbers(x: Vec<f64>) -> Vec<Self> {
        x.into_iter().map(Self::Number).collect()
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) enum Domain {
    Interval {
        bounds: [f64; 2],
        is_rounded: bool,
    },
    /// `first` + k·`size`, for each k below `count`.
    Steps {
        first: f64,
        size: f64,
        count: u64,
    },
    /// In rising order. An input with one level is held.
    Levels(Vec<f64>),
    /// A value is an index of `names`. Only the first `offered` are suggested, and the others occur in results.
    Category {
        names: Vec<String>,
        offered: usize,
    },
}

/// Rounds to a multiple of 10^`exponent`, so that the shortest text of the result has no further digits.
fn round_at(value: f64, exponent: i32) -> f64 {
    let power = libm::exp10(f64::from(exponent.abs()));
    let rounded = if exponent < 0 { (value * power).round() / power } else { (value / power).round() * power };
    // Adding 0 turns −0 into 0.
    rounded + 0.0
}

fn exponent_of(value: f64) -> i32 {
    libm::log10(value).floor() as i32
}

impl Domain {
    /// The multiples of `size` within the bounds, if there are any.
    pub fn multiples([low, high]: [f64; 2], size: f64) -> Option<Self> {
        let first = (low / size - ON_STEP).ceil();
        let last = (high / size + ON_STEP).floor();
        (first <= last).then_some(Self::Steps { first: first * size, size, count: (last - first + 1.0) as u64 })
    }

    /// Steps from the low bound if they reach the high one, and else the multiples of `size`.
    pub fn steps([low, high]: [f64; 2], size: f64) -> Option<Self> {
        let steps = (high - low) / size;
        if (steps - steps.round()).abs() < ON_STEP {
            Some(Self::Steps { first: low, size, count: (steps.round() + 1.0) as u64 })
        } else {
            Self::multiples([low, high], size)
        }
    }
}

/// The index of `name` among `names`. Case and spaces count only where they tell two of those apart.
pub(crate) fn position_of(name: &str, names: &[String]) -> Option<usize> {
    names.iter().position(|known| known == name).or_else(|| names.iter().position(|known| same_name(known, name)))
}

/// A linear or logarithmic map of a `range` onto the interval from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    pub range: [f64; 2],
    pub log: bool,
}

impl Scale {
    pub fn to_unit(self, value: f64) -> f64 {
        let [low, high] = self.range;
        if self.log { libm::log(value / low) / libm::log(high / low) } else { (value - low) / (high - low) }
    }

    pub fn to_value(self, unit: f64) -> f64 {
        let [low, high] = self.range;
        let value = if self.log { low * libm::pow(high / low, unit) } else { low + (high - low) * unit };
        if unit >= 1.0 { high } else { value.clamp(low, high) }
    }

    /// The derivative of [`to_value`](Self::to_value), at this value.
    pub fn width_at(self, value: f64) -> f64 {
        let [low, high] = self.range;
        if self.log { value * libm::log(high / low) } else { high - low }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Input {
    pub name: String,
    pub domain: Domain,
    /// Whether it acts through its order of magnitude.
    pub log: bool,
}

impl Input {
    /// The number of its values, unless it has an interval.
    pub fn count(&self) -> Option<u64> {
        match &self.domain {
            Domain::Interval { .. } => None,
            Domain::Steps { count, .. } => Some(*count),
            Domain::Levels(levels) => Some(levels.len() as u64),
            Domain::Category { offered, .. } => Some(*offered as u64),
        }
    }

    pub fn is_held(&self) -> bool {
        self.count() == Some(1)
    }

    /// Those of a category.
    pub fn names(&self) -> Option<&[String]> {
        if let Domain::Category { names, .. } = &self.domain { Some(names) } else { None }
    }

    /// One of its [`count`](Self::count) values.
    pub fn value(&self, index: u64) -> f64 {
        match &self.domain {
            Domain::Steps { first, size, .. } => round_at(first + index as f64 * size, exponent_of(*size) - 9),
            Domain::Levels(levels) => levels[index as usize],
            Domain::Interval { .. } | Domain::Category { .. } => index as f64,
        }
    }

    /// From its lowest value to its highest.
    pub fn scale(&self) -> Scale {
        let range = match (&self.domain, self.count()) {
            (Domain::Interval { bounds, .. }, _) => *bounds,
            (_, count) => [self.value(0), self.value(count.unwrap_or(1) - 1)],
        };
        Scale { range, log: self.log }
    }

    /// The index of the value that is nearest to `value`.
    fn nearest_index(&self, value: f64) -> u64 {
        let last = self.count().unwrap_or(1) - 1;
        match &self.domain {
            Domain::Steps { first, size, .. } => (((value - first) / size).round() as u64).min(last),
            Domain::Levels(levels) => arg_max(levels.iter().map(|level| -(level - value).abs())) as u64,
            Domain::Interval { .. } | Domain::Category { .. } => (value.round() as u64).min(last),
        }
    }

    /// The power of ten to which an interval is rounded near `value`.
    fn rounding_exponent(&self, value: f64) -> i32 {
        let width = self.scale().width_at(value);
        exponent_of(if self.log { width.min(value) } else { width } / MIN_ROUNDED_VALUES)
    }

    /// The gap between neighbouring values near `value`.
    pub fn resolution(&self, value: f64) -> f64 {
        match self.domain {
            Domain::Interval { is_rounded: false, .. } => 0.0,
            Domain::Interval { .. } => libm::exp10(f64::from(self.rounding_exponent(value))),
            Domain::Steps { size, .. } => size,
            Domain::Levels(_) | Domain::Category { .. } => f64::MAX,
        }
    }

    /// The nearest value that it can be set to.
    pub fn nearest(&self, value: f64) -> f64 {
        let Domain::Interval { bounds: [low, high], is_rounded } = self.domain else {
            return self.value(self.nearest_index(value));
        };
        let value = value.clamp(low, high);
        if is_rounded { round_at(value, self.rounding_exponent(value)).clamp(low, high) } else { value }
    }

    /// The values to try in place of `value` under constraints: the nearest, its neighbours, and then more digits.
    pub fn roundings(&self, value: f64) -> Vec<f64> {
        let nearest = self.nearest(value);
        let side = if value < nearest { -1 } else { 1 };
        match self.domain {
            Domain::Interval { is_rounded: false, .. } => vec![nearest],
            Domain::Interval { bounds: [low, high], .. } => {
                let exponent = self.rounding_exponent(nearest);
                let neighbour = self.nearest(nearest + side as f64 * self.resolution(nearest));
                let finer = (1..=MAX_EXTRA_DIGITS).map(|digits| round_at(value, exponent - digits).clamp(low, high));
                [nearest, neighbour].into_iter().chain(finer).collect()
            }
            _ => {
                let index = self.nearest_index(value);
                let indices = [0, side, -side].into_iter().filter_map(|offset| index.checked_add_signed(offset));
                indices.filter(|&index| Some(index) < self.count()).map(|index| self.value(index)).collect()
            }
        }
    }

    /// Whether a listed candidate may have this value. Its digits and steps are the list's own affair.
    pub fn allows(&self, value: f64) -> bool {
        let [low, high] = self.scale().range;
        match &self.domain {
            Domain::Levels(levels) => levels.contains(&value),
            _ => (low..=high).contains(&value),
        }
    }

    /// Whether its values are equally likely to be drawn, rather than following its scale.
    fn drawn_count(&self) -> Option<u64> {
        self.count().filter(|&count| count == 1 || !(self.log && matches!(self.domain, Domain::Steps { .. })))
    }

    /// The value at a `share` of the way through all of them.
    pub fn at(&self, share: f64) -> f64 {
        match self.drawn_count() {
            Some(count) => self.value(((share * count as f64) as u64).min(count - 1)),
            None => self.nearest(self.scale().to_value(share)),
        }
    }

    /// The inverse of [`at`](Self::at).
    pub fn share(&self, value: f64) -> f64 {
        match self.drawn_count() {
            Some(count) => (self.nearest_index(value) as f64 + 0.5) / count as f64,
            None => self.scale().to_unit(value).clamp(0.0, 1.0),
        }
    }

    /// A random value near `value`. `sd` is a share of the whole range.
    pub fn perturb(&self, value: f64, sd: f64, stream: &mut Stream) -> f64 {
        if self.names().is_some() {
            return if stream.uniform() < 2.0 * sd { self.at(stream.uniform()) } else { self.nearest(value) };
        }
        // Otherwise a small perturbation would never reach the next level.
        let min_sd = self.count().map_or(0.0, |count| 0.35 / count as f64);
        self.at(self.share(value) + sd.max(min_sd) * stream.normal())
    }

    pub fn setting(&self, value: f64) -> Setting {
        self.names().map_or(Setting::Number(value), |names| Setting::Name(names[value as usize].clone()))
    }

    /// A value as a table's cell.
    pub fn text(&self, value: f64) -> String {
        self.names().map_or_else(|| format_exact(value), |names| names[value as usize].clone())
    }

    /// The value of a category that `name` stands for.
    pub fn value_named(&self, name: &str) -> Result<f64> {
        let names = self.names().unwrap_or_default();
        position_of(name, names).map(|index| index as f64).ok_or_else(|| {
            let all = || names.iter().map(String::as_str);
            let near = nearest(name, all()).unwrap_or("");
            let input = &self.name;
            Error::input(format!("“{input}” has no “{name}”. Did you mean “{near}”? It has {}.", listed(all())))
        })
    }
}
