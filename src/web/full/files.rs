//! The files that a reader opens.

use talweg_core::{encoding, spec};
use talweg_web::Result;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = readTextFile)]
pub fn read_text_file(bytes: &[u8]) -> Result<String> {
    Ok(encoding::decode(bytes)?)
}

#[wasm_bindgen(js_name = readSpecFile)]
pub fn read_spec_file(bytes: &[u8]) -> Result<String> {
    Ok(spec::from_bytes(bytes)?.to_string())
}
