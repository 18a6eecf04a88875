//! Pens and bitmaps on the page's canvases.

use plotters_canvas::CanvasBackend;
use std::f64::consts::TAU;
use talweg_core::report::Point;
use talweg_view::{BackendPen, Bitmap, Drawing, Ink, Pen, SUBPIXELS, TextStyle};
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

/// plotters writes out the colour of every shape for the canvas to parse, which costs more than drawing a dot. So this
/// pen draws a dot itself if the canvas has that colour already.
struct CanvasPen<'a> {
    plotters: BackendPen<'a, CanvasBackend>,
    context: CanvasRenderingContext2d,
    fill_ink: Option<Ink>,
}

impl Pen for CanvasPen<'_> {
    fn stroke(&mut self, points: &[Point], ink: Ink, width: f64) {
        self.plotters.stroke(points, ink, width);
    }

    fn fill(&mut self, points: &[Point], ink: Ink) {
        self.fill_ink = None;
        self.plotters.fill(points, ink);
    }

    fn disc(&mut self, [x, y]: Point, radius: f64, ink: Ink) {
        // plotters skips a transparent shape, and so does not set its colour.
        if self.fill_ink.replace(ink) == Some(ink) && ink.opacity > 0.0 {
            self.context.begin_path();
            self.context.arc(x * SUBPIXELS, y * SUBPIXELS, radius * SUBPIXELS, 0.0, TAU).ok();
            self.context.fill();
        } else {
            self.plotters.disc([x, y], radius, ink);
        }
    }

    fn text(&mut self, text: &str, at: Point, style: TextStyle) {
        self.fill_ink = None;
        self.plotters.text(text, at, style);
    }
}

pub fn context(canvas: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    Some(canvas.get_context("2d").ok()??.unchecked_into())
}

/// A new canvas that holds `bitmap`.
pub fn holding(bitmap: &Bitmap) -> Option<HtmlCanvasElement> {
    let canvas: HtmlCanvasElement = web_sys::window()?.document()?.create_element("canvas").ok()?.unchecked_into();
    canvas.set_width(bitmap.width as u32);
    canvas.set_height(bitmap.height as u32);
    let image = ImageData::new_with_u8_clamped_array(Clamped(&bitmap.rgba), bitmap.width as u32).ok()?;
    context(&canvas)?.put_image_data(&image, 0.0, 0.0).ok()?;
    Some(canvas)
}

/// Clears `canvas`, which the caller has sized, and draws `bitmap` and then whatever `draw` does.
pub fn paint(
    canvas: &HtmlCanvasElement,
    drawing: &Drawing,
    font: &str,
    bitmap: Option<Bitmap>,
    draw: &dyn Fn(&mut dyn Pen),
) -> Option<()> {
    let context = context(canvas)?;
    let density = f64::from(canvas.width()) / drawing.size[0];
    context.set_transform(density, 0.0, 0.0, density, 0.0, 0.0).ok()?;
    context.clear_rect(0.0, 0.0, drawing.size[0] + 1.0, drawing.size[1] + 1.0);
    if let Some(bitmap) = bitmap {
        let area = drawing.area;
        context.set_image_smoothing_enabled(bitmap.smooth || bitmap.width as f64 > 0.7 * density * area.width());
        context
            .draw_image_with_html_canvas_element_and_dw_and_dh(
                &holding(&bitmap)?,
                area.left,
                area.top,
                area.width(),
                area.height(),
            )
            .ok()?;
    }
    context.scale(1.0 / SUBPIXELS, 1.0 / SUBPIXELS).ok()?;
    context.set_line_join("round");
    context.set_line_cap("round");
    let plotters = BackendPen { backend: CanvasBackend::with_canvas_object(canvas.clone())?, font, font_scale: 1.0 };
    draw(&mut CanvasPen { plotters, context, fill_ink: None });
    Some(())
}
