//! What every module but the core offers: its labs' declarations, and figures as files.

use super::canvas;
use super::scene::Scene;
use crate::Result;
use serde_json::json;
use talweg_view::export;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn catalogue() -> Result<String> {
    Ok(talweg_lab::catalogue()?.to_string())
}

#[wasm_bindgen]
impl Scene {
    pub fn svg(&self, id: &str, look: &str, title: &str, time: f64) -> Option<String> {
        let data_url =
            |bitmap: &_| canvas::holding(bitmap).and_then(|canvas| canvas.to_data_url().ok()).unwrap_or_default();
        self.with_drawing(id, look, |drawing, _| drawing.svg(title, time, &data_url))
    }

    pub fn csv(&self, id: &str) -> Option<String> {
        Some(export::csv(self.body(id)?, &self.arrays))
    }

    /// The header and the first rows of the figure's numbers, `most` in all.
    pub fn rows(&self, id: &str, most: usize) -> Option<String> {
        let mut rows = Vec::new();
        export::rows(self.body(id)?, &self.arrays, &mut |row| {
            rows.push(row);
            rows.len() < most
        });
        Some(json!(rows).to_string())
    }
}
