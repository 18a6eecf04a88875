//! JSON at the edge. The browser parses it, which spares the first module a parser and its tables of powers.

use js_sys::{Array, JSON, Object};
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::spec::{check_size, number_value};
use wasm_bindgen::{JsCast, JsValue};

/// The same limit as `serde_json`'s. It keeps the recursion within the stack.
const MAX_DEPTH: usize = 128;

pub fn parse(text: &str) -> Result<Value> {
    check_size(text.len())?;
    from_js(&JSON::parse(text).map_err(|_| Error::input("The spec is not valid JSON."))?)
}

pub fn from_js(value: &JsValue) -> Result<Value> {
    convert(value, 0)
}

fn convert(value: &JsValue, depth: usize) -> Result<Value> {
    if depth > MAX_DEPTH {
        return Err(Error::input("The spec is nested too deeply."));
    }
    if let Some(number) = value.as_f64() {
        Ok(number_value(number))
    } else if let Some(text) = value.as_string() {
        Ok(text.into())
    } else if let Some(flag) = value.as_bool() {
        Ok(flag.into())
    } else if let Some(array) = value.dyn_ref::<Array>() {
        array.iter().map(|item| convert(&item, depth + 1)).collect()
    } else if value.is_object() {
        let mut object = serde_json::Map::new();
        for entry in Object::entries(value.unchecked_ref::<Object>()).iter() {
            let entry: Array = entry.unchecked_into();
            object.insert(entry.get(0).as_string().unwrap_or_default(), convert(&entry.get(1), depth + 1)?);
        }
        Ok(object.into())
    } else {
        Ok(Value::Null)
    }
}

pub fn to_text(value: &Value) -> String {
    value.to_string()
}
