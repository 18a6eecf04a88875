//! What release 0.1.0 promised: the Rust API, the command, and each lab's keys. The fixtures must never change.

mod api;
mod command;
mod keys;
mod patches;

use serde_json::Value;

fn fixture(name: &str) -> Value {
    let path = format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&std::fs::read(path).expect(name)).expect("JSON")
}

/// The items of an array. Any other value has none.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}
