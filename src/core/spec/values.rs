//! The readers of numbers, flags, choices, text and lists.

use super::{Choice, Kind, Number, Param, Range, Reader, number_value};
use crate::error::{Error, Result, nearest};
use serde_json::{Value, json};

/// The error for a value of the wrong type or range.
pub fn expected(what: &str, found: &Value) -> Error {
    let found = found.to_string();
    let cut: String = found.chars().take(60).collect();
    Error::input(format!("Expected {what}, not {cut}{}.", if cut.len() < found.len() { "…" } else { "" }))
}

pub fn numbers_of(value: &Value) -> Option<Vec<f64>> {
    value.as_array()?.iter().map(Value::as_f64).collect()
}

fn pairs_of(value: &Value) -> Option<Vec<[f64; 2]>> {
    let mut pairs = Vec::new();
    for pair in value.as_array()? {
        let [first, second] = numbers_of(pair)?[..] else { return None };
        pairs.push([first, second]);
    }
    Some(pairs)
}

fn numbers_value(numbers: &[f64]) -> Value {
    numbers.iter().map(|&number| number_value(number)).collect()
}

/// The option that `value` names, regardless of case and separators.
pub fn chosen(options: &[Choice], value: &Value) -> Result<String> {
    let typed = value.as_str().ok_or_else(|| expected("a name in quotes", value))?;
    let names: Vec<&str> = options.iter().map(|option| option.value.as_str()).collect();
    if names.contains(&typed) {
        return Ok(typed.into());
    }

    let normalized = |name: &str| name.to_ascii_lowercase().replace(['_', '-', ' '], "");
    if let Some(&name) = names.iter().find(|name| normalized(name) == normalized(typed)) {
        return Ok(name.into());
    }

    let near = nearest(typed, names.iter().copied()).unwrap_or("");
    let all = names.join(", ");
    Err(Error::input(format!("There is no “{}”. Did you mean “{near}”? The choices are {all}.", typed.escape_debug())))
}

impl Reader<'_> {
    pub fn number(&mut self, Number { param, default, range }: Number) -> Result<f64> {
        self.value(param, Kind::Number(range), number_value(default), &|value| match value.as_f64() {
            Some(number) if range.contains(number) => Ok((number, number_value(number))),
            _ => Err(expected(&range.describe(), value)),
        })
    }

    /// A constant in the user's own text. One that is left at the default of 1 may be a typo, and gets a warning.
    pub fn constant(&mut self, number: Number) -> Result<f64> {
        let name = number.param.name;
        if number.default == 1.0 && self.peek(name).is_none() {
            self.warnings.push(format!("“{name}” has no value, so it is 1. Set it at {}.", self.path_of(name)));
        }
        self.number(number)
    }

    pub fn count(&mut self, number: Number) -> Result<usize> {
        Ok(self.number(number)? as usize)
    }

    pub fn flag(&mut self, param: Param, default: bool) -> Result<bool> {
        self.value(param, Kind::Flag, default.into(), &|value| {
            let flag = value.as_bool().ok_or_else(|| expected("true or false", value))?;
            Ok((flag, value.clone()))
        })
    }

    pub fn choice(&mut self, param: Param, options: Vec<Choice>, default: &str) -> Result<String> {
        self.value(param, Kind::Choice { options: options.clone() }, default.into(), &|value| {
            let name = chosen(&options, value)?;
            Ok((name.clone(), name.into()))
        })
    }

    pub fn choices(&mut self, param: Param, options: Vec<Choice>, default: &[&str]) -> Result<Vec<String>> {
        self.value(param, Kind::Choices { options: options.clone() }, json!(default), &|value| {
            let items = value.as_array().ok_or_else(|| expected("a list of names", value))?;
            let names = items.iter().map(|item| chosen(&options, item)).collect::<Result<Vec<_>>>()?;
            Ok((names.clone(), names.into()))
        })
    }

    /// Text, and what `parse` makes of it.
    pub fn text<T>(&mut self, param: Param, default: &str, parse: &dyn Fn(&str) -> Result<T>) -> Result<T> {
        self.value(param, Kind::Text, default.into(), &|value| {
            let text = value.as_str().ok_or_else(|| expected("text in quotes", value))?;
            Ok((parse(text)?, value.clone()))
        })
    }

    /// A list of numbers, which `fit` may refuse or adjust.
    pub fn numbers(
        &mut self,
        param: Param,
        range: Range,
        default: &[f64],
        fit: &dyn Fn(Vec<f64>) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        self.value(param, Kind::Numbers(range), numbers_value(default), &|value| {
            let numbers = match numbers_of(value) {
                Some(numbers) if numbers.iter().all(|&number| range.contains(number)) => fit(numbers)?,
                _ => return Err(expected(&format!("a list in which each is {}", range.describe()), value)),
            };
            let stored = numbers_value(&numbers);
            Ok((numbers, stored))
        })
    }

    /// `[[lo, hi], …]`, completed from `default` or cut to its length.
    pub fn bounds(&mut self, param: Param, default: &[[f64; 2]]) -> Result<Vec<[f64; 2]>> {
        let store = |bounds: &[[f64; 2]]| bounds.iter().map(|pair| numbers_value(pair)).collect::<Value>();
        self.value(param, Kind::Bounds, store(default), &|value| {
            let mut bounds = pairs_of(value).ok_or_else(|| expected("[[low, high], …]", value))?;
            for &interval in &bounds {
                super::check_interval(interval)?;
            }
            bounds.extend(default.iter().skip(bounds.len()));
            bounds.truncate(default.len());
            let stored = store(&bounds);
            Ok((bounds, stored))
        })
    }
}
