//! The wasm module that has the whole of the race and the map, and exports the figures of every lab.

mod exports;
mod files;
mod kernels;
mod stepper;
mod surface;

use std::sync::Arc;
use talweg_gpu::Devices;
use talweg_lab::Catalogue;
use talweg_web::Labs;
use wasm_bindgen::prelude::*;

/// `obstacle` says why there is no GPU, if the caller has found that out.
#[wasm_bindgen]
pub fn labs(obstacle: Option<String>) -> Labs {
    Labs::new(Catalogue(&[talweg_landscapes::LABS]), Arc::new(Devices::unless(obstacle)))
        .with_compiler(kernels::compile)
}
