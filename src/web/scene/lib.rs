//! A report's figures, on the page's side. Each `look` is a [`Look`] as JSON.

pub mod canvas;
mod look;

pub use look::read_look;

use serde_json::json;
use std::cell::Cell;
use talweg_core::error::Error;
use talweg_core::report::{Array, Arrays, Body};
use talweg_view::{Drawing, Labels, Look};
use talweg_web::Result;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

struct Figure {
    id: String,
    body: Body,
    /// With the look that they were placed for.
    labels: Cell<Option<(String, Labels)>>,
}

#[wasm_bindgen]
pub struct Scene {
    figures: Vec<Figure>,
    arrays: Arrays,
}

impl Scene {
    fn figure(&self, id: &str) -> Result<&Figure> {
        let figure = self.figures.iter().find(|figure| figure.id == id);
        Ok(figure.ok_or_else(|| Error::Internal(format!("The report has no figure “{id}”.")))?)
    }

    pub fn arrays(&self) -> &Arrays {
        &self.arrays
    }

    pub fn body(&self, id: &str) -> Result<&Body> {
        let body = &self.figure(id)?.body;
        self.arrays.check_body(body)?;
        Ok(body)
    }

    pub fn drawing<'a>(&'a self, id: &str, look: &'a Look) -> Result<Drawing<'a>> {
        let drawing = Drawing::new(self.body(id)?, &self.arrays, look);
        Ok(drawing.ok_or_else(|| Error::Internal(format!("The figure “{id}” is a table, which is not drawn.")))?)
    }
}

#[wasm_bindgen]
impl Scene {
    #[wasm_bindgen(constructor)]
    pub fn new(bodies: &[u8]) -> Result<Self> {
        let bodies: Vec<(String, Body)> =
            postcard::from_bytes(bodies).map_err(|_| Error::Internal("The figures cannot be unpacked.".into()))?;
        let figures = bodies.into_iter().map(|(id, body)| Figure { id, body, labels: Cell::new(None) });
        Ok(Self { figures: figures.collect(), arrays: Arrays::default() })
    }

    #[wasm_bindgen(js_name = addArray)]
    pub fn add_array(&mut self, name: String, shape: Vec<usize>, data: Vec<f64>) {
        self.arrays.0.insert(name, Array { shape, data });
    }

    /// The figure's size, its axes and the area inside them, whether it is a map, and the fingerprints of its backdrop and foreground.
    pub fn layout(&self, id: &str, look: &str) -> Result<String> {
        let look = read_look(look)?;
        let drawing = self.drawing(id, &look)?;
        let encoded_body = postcard::to_allocvec(self.body(id)?).unwrap_or_default();
        let layout = json!({
            "size": drawing.size,
            "axes": drawing.axes,
            "area": drawing.area,
            "is_map": drawing.has_spatial_axes(),
            "fingerprints": drawing.fingerprints(&encoded_body),
        });
        Ok(layout.to_string())
    }

    #[wasm_bindgen(js_name = drawBackdrop)]
    pub fn draw_backdrop(&self, id: &str, look: &str, target: &HtmlCanvasElement) -> Result<()> {
        let look = read_look(look)?;
        let drawing = self.drawing(id, &look)?;
        // A surface drawn on the CPU gets its smooth edges from being drawn large.
        let bitmap = drawing.bitmap((1000.0 / drawing.size[0]).clamp(1.0, 2.0));
        canvas::paint(target, &drawing, &look.theme.font, bitmap, &|pen| drawing.draw_backdrop(pen));
        Ok(())
    }

    #[wasm_bindgen(js_name = drawForeground)]
    pub fn draw_foreground(&self, id: &str, look_text: &str, target: &HtmlCanvasElement, time: f64) -> Result<()> {
        let look = read_look(look_text)?;
        let drawing = self.drawing(id, &look)?;
        let cache = &self.figure(id)?.labels;
        let labels = match cache.take() {
            Some((placed_for, labels)) if placed_for == look_text => labels,
            _ => drawing.place_labels(),
        };
        canvas::paint(target, &drawing, &look.theme.font, None, &|pen| drawing.draw_foreground(pen, time, &labels));
        cache.set(Some((look_text.into(), labels)));
        Ok(())
    }

    pub fn readout(&self, id: &str, look: &str, x: f64, y: f64, time: f64) -> Result<String> {
        let readings = self.drawing(id, &read_look(look)?)?.readout([x, y], time);
        Ok(json!(readings).to_string())
    }

    /// The spec that a click there opens.
    pub fn opened(&self, id: &str, look: &str, x: f64, y: f64) -> Result<Option<String>> {
        let spec = self.drawing(id, &read_look(look)?)?.opened([x, y])?;
        Ok(spec.map(|spec| spec.to_string()))
    }
}
