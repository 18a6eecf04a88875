//! Parses decimals and JSON through JavaScript. It gives the same values as Rust's parsers, which with their tables of
//! powers would add 30 kB to the page's first download.

use crate::spec::number_value;
use js_sys::{Array, JSON, Object};
use serde_json::Value;
use wasm_bindgen::prelude::*;

/// The same limit as `serde_json`'s. It keeps the recursion within the stack.
const MAX_DEPTH: usize = 128;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Number)]
    fn number(text: &str) -> f64;
}

/// The value of digits with an optional sign, point and exponent.
pub fn decimal(text: &str) -> Option<f64> {
    Some(number(text)).filter(|value| !value.is_nan())
}

pub fn json(text: &str) -> Option<Value> {
    convert(&JSON::parse(text).ok()?, 0)
}

fn convert(value: &JsValue, depth: usize) -> Option<Value> {
    if depth > MAX_DEPTH {
        None
    } else if let Some(number) = value.as_f64() {
        number.is_finite().then(|| number_value(number))
    } else if let Some(text) = value.as_string() {
        Some(text.into())
    } else if let Some(flag) = value.as_bool() {
        Some(flag.into())
    } else if let Some(array) = value.dyn_ref::<Array>() {
        let mut items = Vec::new();
        for item in array.iter() {
            items.push(convert(&item, depth + 1)?);
        }
        Some(Value::Array(items))
    } else if value.is_object() {
        let mut object = serde_json::Map::new();
        for entry in Object::entries(value.unchecked_ref::<Object>()).iter() {
            let entry: Array = entry.unchecked_into();
            object.insert(entry.get(0).as_string()?, convert(&entry.get(1), depth + 1)?);
        }
        Some(object.into())
    } else {
        Some(Value::Null)
    }
}
