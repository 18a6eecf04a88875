//! The edge that JavaScript calls. Specs and reports cross it as JSON text, and arrays as typed arrays.

mod canvas;
#[cfg(not(feature = "web-core"))]
mod exports;
#[cfg(feature = "learning")]
mod files;
#[cfg(not(any(feature = "web-core", feature = "web-methods", feature = "web-learning")))]
mod full;
#[cfg(feature = "web-methods")]
mod planner;
mod scene;
mod session;

use crate::{Error, Result};
use serde_json::{Value, json};
use talweg::labs::Prepared;
use talweg_core::spec::{self, link};
use talweg_lab::Lab;
use wasm_bindgen::prelude::*;

impl From<Error> for JsValue {
    /// Thrown as JSON text, of which `www/` makes a `TalwegError`.
    fn from(error: Error) -> Self {
        let details = match &error {
            Error::Input(input) => {
                json!({"kind": "input", "message": input.message, "path": input.path, "text": input.text, "span": input.span})
            }
            Error::Gpu(message) => json!({"kind": "gpu", "message": message}),
            Error::Cancelled => json!({"kind": "cancelled", "message": error.to_string()}),
        };
        details.to_string().into()
    }
}

fn parse(json: &str) -> Result<Value> {
    spec::from_bytes(json.as_bytes())
}

fn typed<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_value(parse(json)?).map_err(|_| Error::input(format!("Unexpected argument: {json}")))
}

thread_local! {
    static PANIC_LISTENER: std::cell::RefCell<Option<js_sys::Function>> = const { std::cell::RefCell::new(None) };
}

/// A panic leaves promises unsettled for ever, so `listener` is told of it and can replace this instance.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(listener: js_sys::Function) {
    PANIC_LISTENER.set(Some(listener));
    std::panic::set_hook(Box::new(|panic| {
        PANIC_LISTENER.with_borrow(|listener| {
            listener.as_ref().map(|listener| listener.call1(&JsValue::NULL, &panic.to_string().into()))
        });
    }));
}

/// The checked spec and its controls, after `patch` if there is one.
#[wasm_bindgen]
pub fn prepare(spec: &str, patch: Option<String>) -> Result<String> {
    let prepared = Prepared::new(&parse(spec)?)?;
    Ok(json!(if let Some(patch) = patch { prepared.patched(&parse(&patch)?)? } else { prepared }).to_string())
}

/// The module that reads the specs of the lab with this name. The core says what is wrong with any other name.
#[wasm_bindgen(js_name = homeOf)]
pub fn home_of(lab: &str) -> String {
    let home = Lab::named(&lab.into()).map_or(Module::Core, |lab| lab.home);
    json!(home).as_str().unwrap_or_default().into()
}

#[wasm_bindgen(js_name = readTextFile)]
pub fn read_text_file(bytes: &[u8]) -> Result<String> {
    talweg_core::encoding::decode(bytes)
}

#[wasm_bindgen(js_name = readSpecFile)]
pub fn read_spec_file(bytes: &[u8]) -> Result<String> {
    Ok(spec::from_bytes(bytes)?.to_string())
}

#[wasm_bindgen(js_name = encodeLink)]
pub fn encode_link(spec: &str) -> Result<String> {
    Ok(link::encode(&parse(spec)?))
}

#[wasm_bindgen(js_name = decodeLink)]
pub fn decode_link(text: &str) -> Result<String> {
    Ok(link::decode(text)?.to_string())
}
