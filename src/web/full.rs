//! What only the full module offers: Python, steppers, the library of compiled kernels, and surfaces drawn by the GPU.

use super::scene::Scene;
use super::{parse, typed};
use crate::{Formula, Result, Schedule};
use serde_json::json;
use talweg::labs::Prepared;
use talweg_core::kernel::wasm::{LIBRARY_BINARY, LIBRARY_UNARY};
use talweg_gpu::Gpu;
use talweg_gpu::surface::Renderer;
use talweg_view::{Drawing, Look};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

#[wasm_bindgen]
pub fn python(spec: &str) -> Result<String> {
    Prepared::new(&parse(spec)?)?.python()
}

/// `constants` is a list of pairs of name and value.
#[wasm_bindgen]
pub fn evaluate(formula: &str, at: &[f64], constants: &str) -> Result<String> {
    Ok(json!(Formula::parse(formula)?.evaluate(at, &typed::<Vec<(String, f64)>>(constants)?)?).to_string())
}

/// For compiled kernels, which import it.
#[wasm_bindgen]
pub fn unary(op: usize, a: f64) -> f64 {
    LIBRARY_UNARY.get(op).map_or(f64::NAN, |op| op.apply(a))
}

#[wasm_bindgen]
pub fn binary(op: usize, a: f64, b: f64) -> f64 {
    LIBRARY_BINARY.get(op).map_or(f64::NAN, |op| op.apply(a, b))
}

#[wasm_bindgen]
pub fn rates(schedule: &str, peak: f64, steps: usize) -> Result<Vec<f64>> {
    Ok(Schedule::new(&parse(schedule)?, steps)?.rates(peak, steps))
}

#[wasm_bindgen]
pub struct Stepper(crate::Stepper);

#[wasm_bindgen]
impl Stepper {
    #[wasm_bindgen(constructor)]
    pub fn new(run: &str, start: &[f64], steps: usize, seed: f64) -> Result<Self> {
        crate::Stepper::new(&parse(run)?, start, steps, seed as u64).map(Self)
    }

    pub fn ask(&self) -> Vec<f64> {
        self.0.ask().to_vec()
    }

    pub fn tell(&mut self, gradient: &[f64], loss: Option<f64>) -> Result<bool> {
        self.0.tell(gradient, loss)
    }

    pub fn x(&self) -> Vec<f64> {
        self.0.x().to_vec()
    }

    pub fn step(&self) -> usize {
        self.0.step()
    }

    pub fn lr(&self) -> f64 {
        self.0.lr()
    }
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
            let width = canvas.width();
            let height = canvas.height();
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
