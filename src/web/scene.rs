//! A report's figures, on the page's side. Each `look` is a [`Look`] as JSON.

use super::{canvas, typed};
use crate::Result;
use serde_json::json;
use std::cell::Cell;
use talweg_core::report::{Array, Arrays, Body, Paint};
use talweg_core::spec::Swatch;
use talweg_view::{DASHES, Drawing, Labels, Look, Theme};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

struct Figure {
    id: String,
    body: Body,
    /// With the width that they were placed for.
    labels: Cell<Option<(f64, Labels)>>,
}

#[wasm_bindgen]
pub struct Scene {
    figures: Vec<Figure>,
    pub(super) arrays: Arrays,
}

impl Scene {
    fn figure(&self, id: &str) -> Option<&Figure> {
        self.figures.iter().find(|figure| figure.id == id)
    }

    pub(super) fn body(&self, id: &str) -> Option<&Body> {
        self.figure(id).map(|figure| &figure.body)
    }

    pub(super) fn with_drawing<T>(&self, id: &str, look: &str, act: impl FnOnce(&Drawing, &Look) -> T) -> Option<T> {
        let look: Look = typed(look).ok()?;
        Some(act(&Drawing::new(self.body(id)?, &self.arrays, &look)?, &look))
    }
}

#[wasm_bindgen]
impl Scene {
    #[wasm_bindgen(constructor)]
    pub fn new(bodies: &[u8]) -> Self {
        let bodies: Vec<(String, Body)> = postcard::from_bytes(bodies).unwrap_or_default();
        Self {
            figures: bodies.into_iter().map(|(id, body)| Figure { id, body, labels: Cell::new(None) }).collect(),
            arrays: Arrays::default(),
        }
    }

    #[wasm_bindgen(js_name = addArray)]
    pub fn add_array(&mut self, name: String, shape: Vec<usize>, data: Vec<f64>) {
        self.arrays.0.insert(name, Array { shape, data });
    }

    /// The figure's size, the area inside its axes, and a number that changes when its backdrop does.
    pub fn layout(&self, id: &str, look: &str) -> Option<String> {
        self.with_drawing(id, look, |drawing, _| {
            json!({"size": drawing.size, "area": drawing.area, "fingerprint": drawing.backdrop_fingerprint()})
                .to_string()
        })
    }

    #[wasm_bindgen(js_name = drawBackdrop)]
    pub fn draw_backdrop(&self, id: &str, look: &str, target: &HtmlCanvasElement) {
        self.with_drawing(id, look, |drawing, look| {
            // A surface drawn on the CPU gets its smooth edges from being drawn large.
            let bitmap = drawing.bitmap((1000.0 / drawing.size[0]).clamp(1.0, 2.0));
            canvas::paint(target, drawing, &look.theme.font, bitmap, &|pen| drawing.draw_backdrop(pen))
        });
    }

    #[wasm_bindgen(js_name = drawForeground)]
    pub fn draw_foreground(&self, id: &str, look: &str, target: &HtmlCanvasElement, time: f64) {
        self.with_drawing(id, look, |drawing, look| {
            let cache = &self.figure(id)?.labels;
            let known = cache.take().filter(|(width, _)| *width == look.width);
            let labels = known.map_or_else(|| drawing.place_labels(), |(_, labels)| labels);
            canvas::paint(target, drawing, &look.theme.font, None, &|pen| drawing.draw_foreground(pen, time, &labels));
            cache.set(Some((look.width, labels)));
            Some(())
        });
    }

    pub fn readout(&self, id: &str, look: &str, x: f64, y: f64, time: f64) -> Option<String> {
        self.with_drawing(id, look, |drawing, _| json!(drawing.readout([x, y], time)).to_string())
    }

    /// The spec that a click there opens.
    pub fn opened(&self, id: &str, look: &str, x: f64, y: f64) -> Option<String> {
        self.with_drawing(id, look, |drawing, _| drawing.opened([x, y]).map(|spec| spec.to_string()))?
    }
}

/// A line's colour and dashes.
#[wasm_bindgen(js_name = lineStyle)]
pub fn line_style(theme: &str, colour: usize, dash: usize) -> Result<String> {
    Ok(json!([typed::<Theme>(theme)?.line(Some(Swatch { colour, dash })), DASHES[dash % DASHES.len()]]).to_string())
}

#[wasm_bindgen(js_name = paintColour)]
pub fn paint_colour(theme: &str, paint: &str) -> Result<Vec<u8>> {
    Ok(typed::<Theme>(theme)?.paint(typed::<Paint>(paint)?, 0.25).to_vec())
}
