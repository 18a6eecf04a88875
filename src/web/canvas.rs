//! Pens, bitmaps and wgpu surfaces on the page's canvases.

use super::scene::Scene;
use crate::gpu::Gpu;
use crate::view::surface::Renderer;
use crate::view::{BackendPen, Bitmap, Drawing, Look, Pen, SUBPIXELS};
use plotters_canvas::CanvasBackend;
use wasm_bindgen::{Clamped, prelude::*};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

pub(super) fn context(canvas: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    Some(canvas.get_context("2d").ok()??.unchecked_into())
}

/// A new canvas that holds `bitmap`.
pub(super) fn holding(bitmap: &Bitmap) -> Option<HtmlCanvasElement> {
    let canvas: HtmlCanvasElement = web_sys::window()?.document()?.create_element("canvas").ok()?.unchecked_into();
    canvas.set_width(bitmap.width as u32);
    canvas.set_height(bitmap.height as u32);
    let image = ImageData::new_with_u8_clamped_array(Clamped(&bitmap.rgba), bitmap.width as u32).ok()?;
    context(&canvas)?.put_image_data(&image, 0.0, 0.0).ok()?;
    Some(canvas)
}

/// Clears `canvas`, which the caller has sized, and draws `bitmap` and then whatever `draw` does.
pub(super) fn paint(
    canvas: &HtmlCanvasElement,
    drawing: &Drawing,
    font: &str,
    bitmap: Option<Bitmap>,
    draw: &dyn Fn(&mut dyn Pen),
) -> Option<()> {
    let (context, density) = (context(canvas)?, f64::from(canvas.width()) / drawing.size[0]);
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

/// The page's own device, which draws all its surfaces.
#[wasm_bindgen]
pub struct SurfacePainter {
    gpu: Gpu,
    renderer: Option<Renderer>,
}

#[wasm_bindgen]
impl SurfacePainter {
    /// Nothing if there is no GPU.
    pub async fn request() -> Option<SurfacePainter> {
        Some(Self { gpu: Gpu::request().await.ok()?, renderer: None })
    }

    /// Fills `canvas` with the figure's surface. False if the GPU cannot, and the CPU must.
    pub fn draw(&mut self, canvas: HtmlCanvasElement, scene: &Scene, id: &str, look: &str) -> bool {
        let gpu = &self.gpu;
        let draw = |drawing: &Drawing, _: &Look| {
            let (width, height) = (canvas.width(), canvas.height());
            let surface = gpu.instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas)).ok()?;
            let default = surface.get_default_config(&gpu.adapter, width, height)?;
            surface.configure(
                &gpu.device,
                &wgpu::SurfaceConfiguration { alpha_mode: wgpu::CompositeAlphaMode::PreMultiplied, ..default },
            );
            let wgpu::CurrentSurfaceTexture::Success(frame) = surface.get_current_texture() else { return None };
            self.renderer.get_or_insert_with(|| Renderer::new(gpu, frame.texture.format())).draw(
                gpu,
                &drawing.surface()?,
                &frame.texture,
            );
            gpu.queue.present(frame);
            Some(())
        };
        gpu.failure().is_none() && scene.with_drawing(id, look, draw).flatten().is_some()
    }
}
