//! Pens and bitmaps on the page's canvases.

use plotters_canvas::CanvasBackend;
use talweg_view::{BackendPen, Bitmap, Drawing, Pen, SUBPIXELS};
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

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
    draw(&mut BackendPen { backend: CanvasBackend::with_canvas_object(canvas.clone())?, font, font_scale: 1.0 });
    Some(())
}
