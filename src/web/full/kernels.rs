//! Sweeps compiled to wasm: their code, and the functions that it imports.

use talweg_core::kernel::wasm::{LANES, LIBRARY_BINARY, LIBRARY_UNARY};
use talweg_core::kernel::{Program, Tables};
use talweg_lab::Compiled;
use talweg_web::JsHost;
use wasm_bindgen::prelude::*;

pub fn compile(host: &JsHost, program: &Program, tables: &Tables) -> Option<Box<dyn Compiled>> {
    let kernel = host.js_compile(&program.wasm()?, &tables.image(), LANES, program.width(0))?;
    Some(Box::new(kernel))
}

#[wasm_bindgen]
pub fn unary(op: usize, a: f64) -> f64 {
    LIBRARY_UNARY.get(op).map_or(f64::NAN, |op| op.apply(a))
}

#[wasm_bindgen]
pub fn binary(op: usize, a: f64, b: f64) -> f64 {
    LIBRARY_BINARY.get(op).map_or(f64::NAN, |op| op.apply(a, b))
}
