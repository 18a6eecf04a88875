//! Surfaces drawn by the GPU.

use talweg_gpu::Gpu;
use talweg_gpu::surface::Renderer;
use talweg_view::Drawing;
use talweg_web::Result;
use talweg_web_scene::{Scene, read_look};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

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
    pub fn draw(&mut self, canvas: HtmlCanvasElement, scene: &Scene, id: &str, look: &str) -> Result<bool> {
        let look = read_look(look)?;
        let drawing = scene.drawing(id, &look)?;
        Ok(self.gpu.failure().is_none() && self.present(canvas, &drawing).is_some())
    }
}

impl SurfacePainter {
    fn present(&mut self, canvas: HtmlCanvasElement, drawing: &Drawing) -> Option<()> {
        let gpu = &self.gpu;
        let width = canvas.width();
        let height = canvas.height();
        let surface = gpu.instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas)).ok()?;
        let mut configuration = surface.get_default_config(&gpu.adapter, width, height)?;
        configuration.alpha_mode = wgpu::CompositeAlphaMode::PreMultiplied;
        surface.configure(&gpu.device, &configuration);

        let wgpu::CurrentSurfaceTexture::Success(frame) = surface.get_current_texture() else { return None };
        let renderer = self.renderer.get_or_insert_with(|| Renderer::new(gpu, frame.texture.format()));
        renderer.draw(gpu, &drawing.surface()?, &frame.texture);
        gpu.queue.present(frame);
        Some(())
    }
}
