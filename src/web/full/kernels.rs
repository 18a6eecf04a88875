//! Sweeps compiled to wasm: their code, and the function that it imports.

use talweg_core::kernel::{Precision, Program, Tables, wasm};
use talweg_lab::Compiled;
use talweg_web::JsHost;
use wasm_bindgen::prelude::*;

pub fn compile(host: &JsHost, program: &Program, tables: &Tables, precision: Precision) -> Option<Box<dyn Compiled>> {
    let code = program.wasm(precision)?;
    Some(Box::new(host.js_compile(&code, &tables.image(), wasm::lanes(precision), program.width(0))?))
}

#[wasm_bindgen]
pub fn library(function: usize, a: f64, b: f64) -> f64 {
    wasm::library(function, a, b)
}
