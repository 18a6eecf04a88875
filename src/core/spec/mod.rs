//! Specs: how their parameters are declared and read, changed by path, and written as links.

pub mod link;
mod param;
mod reader;
mod values;

pub use param::{
    Choice, Control, EntryKind, Kind, Number, PanelRow, Param, Prominence, Range, Sheet, Shortcut, Swatch, Widget,
};
pub use reader::{Reader, Reading};
pub use values::{chosen, expected, numbers_of};

use crate::error::{Error, Result};
use serde_json::Value;

/// The largest table fits, even if escaping doubles its size.
pub const MAX_SPEC_BYTES: usize = 72 << 20;

pub type Object = serde_json::Map<String, Value>;

/// Turns the number at a path of the spec into a scalar. This is where a kernel swaps in a swept value.
pub type Lift<'a, S> = &'a dyn Fn(&str, f64) -> S;

/// A number of the spec together with its path, by which a [`Lift`] may replace it.
#[derive(Clone, Debug)]
pub struct Liftable {
    path: String,
    pub value: f64,
}

impl Liftable {
    pub fn new(parent: &str, key: &str, value: f64) -> Self {
        Self { path: format!("{parent}.{key}"), value }
    }

    pub fn lift<S>(&self, lift: Lift<S>) -> S {
        lift(&self.path, self.value)
    }
}

/// JSON for a number: whole ones have no decimal point, and those that are not finite are `null`.
pub fn number_value(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).into() } else { number.into() }
}

/// Refuses an interval that is empty, or too narrow or wide to divide into cells.
pub fn check_interval([low, high]: [f64; 2]) -> Result<()> {
    let size = low.abs().max(high.abs());
    if low >= high {
        Err(Error::input(format!("The low end must be below the high end, but they are {low:?} and {high:?}.")))
    } else if high - low < (1e-12 * size).max(1e-100) || size > 1e100 {
        Err(Error::input(format!("The interval from {low:?} to {high:?} is too narrow or too wide to draw.")))
    } else {
        Ok(())
    }
}

/// Sets the value at a dotted path. `null` removes it, and `-` or the index just past a list's end appends.
pub fn set_path(target: &mut Value, path: &str, value: Value) -> Result<()> {
    let missing = || Error::input("The spec has no such place.").at(path);
    let mut keys = path.split('.');
    let last = keys.next_back().ok_or_else(missing)?;

    let mut parent = target;
    for key in keys {
        let child = match parent {
            Value::Array(items) => key.parse().ok().and_then(|index: usize| items.get_mut(index)),
            Value::Object(object) => object.get_mut(key),
            _ => None,
        };
        parent = child.ok_or_else(missing)?;
    }

    match (parent, last.parse::<usize>()) {
        (Value::Object(object), _) if value.is_null() => drop(object.remove(last)),
        (Value::Object(object), _) => drop(object.insert(last.into(), value)),
        (Value::Array(items), Ok(index)) if index < items.len() && value.is_null() => drop(items.remove(index)),
        (Value::Array(items), Ok(index)) if index < items.len() => items[index] = value,
        (Value::Array(items), Ok(index)) if index == items.len() => items.push(value),
        (Value::Array(items), _) if last == "-" => items.push(value),
        _ => return Err(missing()),
    }
    Ok(())
}

#[doc(hidden)]
pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_SPEC_BYTES { Err(Error::input("A spec has at most 72 MB.")) } else { Ok(()) }
}

/// Reads a spec file, as editors and shells save it.
pub fn from_bytes(bytes: &[u8]) -> Result<Value> {
    check_size(bytes.len())?;
    let text =
        crate::encoding::decode(bytes).map_err(|_| Error::input("The spec is not a text file. Save it as UTF-8."))?;
    if text.trim().is_empty() {
        return Err(Error::input(r#"The spec is empty. The shortest one is {"lab": "landscape"}."#));
    }
    serde_json::from_str(&text).map_err(|error| Error::input(format!("The spec is not valid JSON: {error}.")))
}
