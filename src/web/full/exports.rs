//! Figures as files.

use serde_json::json;
use talweg_view::{Bitmap, export};
use talweg_web::Result;
use talweg_web_scene::{Scene, canvas, read_look};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn svg(scene: &Scene, id: &str, look: &str, title: &str, time: f64) -> Result<String> {
    let data_url =
        |bitmap: &Bitmap| canvas::holding(bitmap).and_then(|canvas| canvas.to_data_url().ok()).unwrap_or_default();
    Ok(scene.drawing(id, &read_look(look)?)?.svg(title, time, &data_url))
}

#[wasm_bindgen]
pub fn csv(scene: &Scene, id: &str) -> Result<String> {
    Ok(export::csv(scene.body(id)?, scene.arrays()))
}

/// The header and the first rows of the figure's numbers, `count` in all.
#[wasm_bindgen]
pub fn rows(scene: &Scene, id: &str, count: usize) -> Result<String> {
    let mut rows = Vec::new();
    export::rows(scene.body(id)?, scene.arrays(), &mut |row| {
        rows.push(row);
        rows.len() < count
    });
    Ok(json!(rows).to_string())
}
