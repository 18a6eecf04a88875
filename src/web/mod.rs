//! The edge that JavaScript calls. Specs and reports cross it as JSON text, and arrays as typed arrays.

mod canvas;
mod scene;
mod session;

use crate::labs::{self, Prepared};
use crate::spec::{self, link};
use crate::{Error, Formula, Result, Schedule};
use serde_json::{Value, json};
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
    serde_json::from_value(parse(json)?).map_err(|error| Error::input(error.to_string()))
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

#[wasm_bindgen]
pub fn catalogue() -> Result<String> {
    Ok(labs::catalogue()?.to_string())
}

#[wasm_bindgen]
pub fn python(spec: &str) -> Result<String> {
    Prepared::new(&parse(spec)?)?.python()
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

/// `constants` is a list of pairs of name and value.
#[wasm_bindgen]
pub fn evaluate(formula: &str, at: &[f64], constants: &str) -> Result<String> {
    Ok(json!(Formula::parse(formula)?.evaluate(at, &typed::<Vec<(String, f64)>>(constants)?)?).to_string())
}

#[wasm_bindgen]
pub fn rates(schedule: &str, peak: f64, steps: usize) -> Result<Vec<f64>> {
    Ok(Schedule::new(&parse(schedule)?, steps)?.rates(peak, steps))
}

#[wasm_bindgen]
pub struct Stepper(crate::Stepper);

#[wasm_bindgen]
impl Stepper {
    #[wasm_bindgen(constructor)]
    pub fn new(run: &str, start: &[f64], steps: usize, seed: f64) -> Result<Self> {
        crate::Stepper::new(&parse(run)?, start, steps, seed as u64).map(Self)
    }

    pub fn ask(&self) -> Vec<f64> {
        self.0.ask().to_vec()
    }

    pub fn tell(&mut self, gradient: &[f64], loss: Option<f64>) -> Result<bool> {
        self.0.tell(gradient, loss)
    }

    pub fn x(&self) -> Vec<f64> {
        self.0.x().to_vec()
    }

    pub fn step(&self) -> usize {
        self.0.step()
    }

    pub fn lr(&self) -> f64 {
        self.0.lr()
    }
}
