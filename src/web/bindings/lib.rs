//! What every wasm module exports. Specs and reports cross the edge as JSON text, and arrays as typed arrays.

mod error;
mod files;
mod host;
pub mod json;
mod labs;
mod papers;
mod pool;
mod report;

pub use error::Result;
pub use host::JsHost;
pub use labs::Labs;

use talweg_core::error::Error;
use talweg_core::spec::link;
use wasm_bindgen::prelude::*;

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

#[wasm_bindgen(js_name = encodeLink)]
pub fn encode_link(spec: &str) -> Result<String> {
    Ok(link::encode(&json::parse(spec)?))
}

/// The spec in a link, as JSON text.
#[wasm_bindgen(js_name = decodeLink)]
pub fn decode_link(link: &str) -> Result<String> {
    Ok(link::decode(link)?.to_string())
}

/// A seed that is short enough to read out and to type.
#[wasm_bindgen(js_name = freshSeed)]
pub fn fresh_seed() -> Result<u32> {
    const SEED_COUNT: u32 = 1_000_000;
    let random = getrandom::u32().map_err(|_| Error::Internal("The browser gave no random number.".into()))?;
    Ok(random % SEED_COUNT)
}
