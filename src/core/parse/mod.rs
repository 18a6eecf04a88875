//! Parses decimals and JSON. In a browser, browser.rs takes this file's place.

use serde_json::Value;

/// The value of digits with an optional sign, point and exponent.
pub fn decimal(text: &str) -> Option<f64> {
    text.parse().ok()
}

pub fn json(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok()
}
