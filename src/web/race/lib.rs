//! The first wasm module. It draws the figures of every lab, and runs a race of the usual optimizers on the CPU.

use std::sync::Arc;
use talweg_core::device::NoDevice;
use talweg_core::spec::{Choice, chosen};
use talweg_lab::Catalogue;
use talweg_web::{Labs, Result};
use wasm_bindgen::prelude::*;

// Links that crate, whose exports become this module's.
use talweg_web_scene as _;

#[wasm_bindgen]
pub fn labs() -> Labs {
    Labs::new(Catalogue(&[&[talweg_landscapes::landscape::BASIC_LAB]]), Arc::new(NoDevice))
}

/// The one of `ids` that a spec's `lab` names, in whichever module that lab is. `name` is JSON.
#[wasm_bindgen(js_name = chooseLab)]
pub fn choose_lab(name: &str, ids: Vec<String>) -> Result<String> {
    let choices: Vec<Choice> = ids.iter().map(|id| Choice::new(id, id)).collect();
    let name = talweg_web::json::parse(name)?;
    Ok(chosen(&choices, &name).map_err(|error| error.at("lab"))?)
}
