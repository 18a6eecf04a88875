//! The CPU version of `shaders/surface.wgsl`.

use super::{BANDS, Scene, project};
use crate::Bitmap;
use crate::theme::{Rgb, mix};

impl Scene {
    /// `level_per_pixel` is what the shader gets from `fwidth`.
    fn fragment(&self, shades: &[Rgb], level: f64, light: f64, level_per_pixel: f64) -> [u8; 4] {
        let bands = BANDS as f64;
        let contour_colour = self.colours[2];
        let position = level * bands;
        let colour = shades[(position as usize).min(BANDS - 1)];
        let nearest_contour = (position + 0.5).floor().clamp(1.0, bands - 1.0);
        let distance = (position - nearest_contour).abs() / (level_per_pixel * bands).max(1e-6);
        let [r, g, b] = if distance < 1.0 { mix(colour, contour_colour, 0.35 * (1.0 - distance)) } else { colour };
        let lit = |channel: u8| (f64::from(channel) * light + 0.5) as u8;
        [lit(r), lit(g), lit(b), 255]
    }

    pub fn rasterize(&self, [width, height]: [usize; 2]) -> Bitmap {
        // The column, the row, the depth, the level and the light.
        let on_screen = |vertex: &[f32; 4]| {
            let [x, y, level, light] = vertex.map(f64::from);
            let [right, up, depth] = project(&self.projection, [x, y, level]);
            [(right + 1.0) * width as f64 / 2.0, (1.0 - up) * height as f64 / 2.0, depth, level, light]
        };
        let vertices: Vec<[f64; 5]> = self.vertices.iter().map(on_screen).collect();
        let mut pixels = vec![[0; 4]; width * height];
        let mut depths = vec![f32::INFINITY; width * height];
        let shades: Vec<Rgb> =
            (0..BANDS).map(|band| mix(self.colours[0], self.colours[1], band as f64 / (BANDS - 1) as f64)).collect();

        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| vertices[index as usize]);
            let area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
            // The gradients of the barycentric weights of b and c, per pixel.
            let b_gradient = [(c[1] - a[1]) / area, (a[0] - c[0]) / area];
            let c_gradient = [(a[1] - b[1]) / area, (b[0] - a[0]) / area];
            let level_per_pixel: f64 =
                (0..2).map(|axis| (b_gradient[axis] * (b[3] - a[3]) + c_gradient[axis] * (c[3] - a[3])).abs()).sum();
            let span = |axis: usize, size: usize| {
                (a[axis].min(b[axis]).min(c[axis]) + 0.5) as usize
                    ..((a[axis].max(b[axis]).max(c[axis]) + 0.5) as usize).min(size)
            };

            for row in span(1, height) {
                for column in span(0, width) {
                    let dx = column as f64 + 0.5 - a[0];
                    let dy = row as f64 + 0.5 - a[1];
                    let wb = b_gradient[0] * dx + b_gradient[1] * dy;
                    let wc = c_gradient[0] * dx + c_gradient[1] * dy;
                    let interpolate = |i: usize| a[i] + wb * (b[i] - a[i]) + wc * (c[i] - a[i]);
                    let index = row * width + column;
                    let is_inside = wb >= -1e-9 && wc >= -1e-9 && wb + wc <= 1.0 + 1e-9;
                    if is_inside && (interpolate(2) as f32) < depths[index] {
                        depths[index] = interpolate(2) as f32;
                        pixels[index] = self.fragment(&shades, interpolate(3), interpolate(4), level_per_pixel);
                    }
                }
            }
        }
        Bitmap { width, height, rgba: pixels.into_flattened(), smooth: true }
    }
}
