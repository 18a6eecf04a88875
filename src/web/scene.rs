//! A report's figures, on the page's side. Each `look` is a [`Look`] as JSON.

use super::{canvas, typed};
use crate::Result;
use crate::report::{Array, Arrays, Body, Paint};
use crate::spec::Swatch;
use crate::view::{DASHES, Drawing, Labels, Look, Theme};
use serde_json::json;
use std::cell::RefCell;
use std::collections::BTreeMap;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

#[wasm_bindgen]
#[derive(Default)]
pub struct Scene {
    pub(super) bodies: BTreeMap<String, Body>,
    pub(super) arrays: Arrays,
    /// For each figure, the width that its labels were placed for.
    labels: RefCell<BTreeMap<String, (f64, Labels)>>,
}

impl Scene {
    pub(super) fn with_drawing<T>(&self, id: &str, look: &str, act: impl FnOnce(&Drawing, &Look) -> T) -> Option<T> {
        let look: Look = typed(look).ok()?;
        Some(act(&Drawing::new(self.bodies.get(id)?, &self.arrays, &look)?, &look))
    }
}

#[wasm_bindgen]
impl Scene {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = addFigure)]
    pub fn add_figure(&mut self, id: String, body: &str) -> Result<()> {
        self.bodies.insert(id, typed(body)?);
        Ok(())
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
            let known = self.labels.borrow_mut().remove(id).filter(|(width, _)| *width == look.width);
            let labels = known.map_or_else(|| drawing.place_labels(), |(_, labels)| labels);
            canvas::paint(target, drawing, &look.theme.font, None, &|pen| drawing.draw_foreground(pen, time, &labels));
            self.labels.borrow_mut().insert(id.into(), (look.width, labels));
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
