//! A field as a surface, in parallel projection, with the runs laid on top.

mod mesh;
mod raster;

use crate::Drawing;
pub use crate::field::BANDS;
use crate::field::Samples;
use crate::geometry::{is_within, lerp};
use crate::lines::truncated;
use crate::pen::{Align, Pen, TextStyle};
use crate::theme::Rgb;
use mesh::Mesh;
use serde::Deserialize;
use talweg_core::report::{Field, Layer, Point, Series};

/// The height of level 1, where the longer side of the floor is 1.
const HEIGHT_SCALE: f64 = 0.36;

/// Angles in radians.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Camera {
    pub turn: f64,
    /// Above the horizon.
    pub tilt: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self { turn: -0.45, tilt: 0.95 }
    }
}

/// x, y and the level, each from 0 to 1, and the brightness.
pub type Vertex = [f32; 4];

/// Everything that the shader, or the rasterizer on the CPU, needs.
pub struct Scene {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// Rows that take (x, y, level, 1) to clip space: right, up and depth.
    pub projection: [[f64; 4]; 3],
    /// Of the lowest band, the highest band and the contour lines.
    pub colours: [Rgb; 3],
}

fn is_over_floor(x: f64, y: f64) -> bool {
    (0.0..=1.0).contains(&x) && (0.0..=1.0).contains(&y)
}

fn project([right, up, depth]: &[[f64; 4]; 3], [x, y, z]: [f64; 3]) -> [f64; 3] {
    let apply = |row: &[f64; 4]| row[0] * x + row[1] * y + row[2] * z + row[3];
    [apply(right), apply(up), apply(depth)]
}

impl Drawing<'_> {
    fn surface_field(&self) -> Option<(&Field, Camera)> {
        if let Some(Layer::Field(field)) = self.plot.layers.first() { Some(field).zip(self.camera) } else { None }
    }

    fn floor_size(&self) -> [f64; 2] {
        let aspect = talweg_core::report::equal_aspect(&self.plot.axes);
        if aspect > 1.0 { [1.0, 1.0 / aspect] } else { [aspect, 1.0] }
    }

    fn projection(&self, camera: Camera) -> [[f64; 4]; 3] {
        let (sin_turn, cos_turn) = libm::sincos(camera.turn);
        let (sin_tilt, cos_tilt) = libm::sincos(camera.tilt);
        let [width, length] = self.floor_size();
        let right = [cos_turn * width, -sin_turn * length];
        let away = [sin_turn * width, cos_turn * length];
        // One scale fits every turn, so the surface does not pulse as it goes round.
        let diagonal = libm::hypot(width, length);
        let projected_height = 0.9 * diagonal * sin_tilt + HEIGHT_SCALE * cos_tilt + 0.03;
        let scale = 1.98 * (self.area.width() / diagonal).min(self.area.height() / projected_height);

        let centred = |[x, y, z]: [f64; 3], factor: f64, shift: f64| {
            [x * factor, y * factor, z * factor, shift - (x + y + 1.2 * z) * factor / 2.0]
        };
        [
            centred([right[0], right[1], 0.0], scale / self.area.width(), 0.0),
            centred([away[0] * sin_tilt, away[1] * sin_tilt, HEIGHT_SCALE * cos_tilt], scale / self.area.height(), 0.0),
            centred([away[0] * cos_tilt, away[1] * cos_tilt, -HEIGHT_SCALE * sin_tilt], 0.4, 0.5),
        ]
    }

    /// `None` unless this is a surface.
    pub fn surface(&self) -> Option<Scene> {
        let (field, camera) = self.surface_field()?;
        let size = self.arrays.size(&field.values);
        let mesh = Mesh::new(self.arrays.get(&field.values), size, field.tone);

        // Shading darkens, so a dark theme starts brighter than its map.
        let [low, high] = if self.theme.is_dark() { [-0.9, 0.55] } else { [-0.8, 0.85] };
        let colours = [
            self.theme.band(field.tint, low),
            self.theme.band(field.tint, high),
            self.theme.contour_colour(field.tint),
        ];
        Some(Scene {
            vertices: mesh.vertices(self.floor_size()),
            triangles: mesh.triangles(),
            projection: self.projection(camera),
            colours,
        })
    }

    /// One step of a ray from the surface to the viewer, in x, y and the level.
    fn ray_step(&self, camera: Camera) -> [f64; 3] {
        const LENGTH: f64 = 0.02;

        let [width, length] = self.floor_size();
        let (sin_turn, cos_turn) = libm::sincos(camera.turn);
        [-LENGTH * sin_turn / width, -LENGTH * cos_turn / length, LENGTH * libm::tan(camera.tilt) / HEIGHT_SCALE]
    }

    /// Whether the surface hides a point, found by marching a ray from it to the viewer.
    fn is_hidden(&self, field: &Field, samples: &Samples, [mut x, mut y, level]: [f64; 3], step: [f64; 3]) -> bool {
        let [x_axis, y_axis] = &self.plot.axes;
        let mut z = level + 0.03;
        for _ in 0..24 {
            x += step[0];
            y += step[1];
            z += step[2];
            let is_in_box = z < 1.0 && is_over_floor(x, y);
            if !is_in_box {
                return false;
            }
            if field.tone.level(samples.nearest([x_axis.value(x), y_axis.value(y)])) > z {
                return true;
            }
        }
        false
    }

    fn surface_pixel(&self, projection: &[[f64; 4]; 3], point: [f64; 3]) -> Point {
        let [right, up, _] = project(projection, point);
        let [x, y] = self.area.centre();
        [x + right * self.area.width() / 2.0, y - up * self.area.height() / 2.0]
    }

    /// Labels each axis beside the edge that is nearer to the viewer.
    fn draw_surface_axes(&self, pen: &mut dyn Pen, field: &Field, camera: Camera) {
        let [x_axis, y_axis] = &self.plot.axes;
        let projection = self.projection(camera);
        let style = TextStyle { size: 11.5, ..self.tick_style(Align::Centre) };

        for (index, axis) in self.plot.axes.iter().enumerate() {
            let near = f64::from(projection[2][1 - index] < 0.0);
            let [x, y] = if index == 0 { [0.5, near] } else { [near, 0.5] };
            let value = self.samples(field).nearest([x_axis.value(x), y_axis.value(y)]);
            let level = field.tone.level(value).max(0.0);

            let centre = self.surface_pixel(&projection, [0.5, 0.5, level]);
            let edge = self.surface_pixel(&projection, [x, y, level]);
            pen.text(&axis.label, lerp(centre, edge, 1.22), style);
        }
    }

    fn draw_surface_series(&self, pen: &mut dyn Pen, field: &Field, camera: Camera, series: &Series, time: f64) {
        const GAP: Point = [f64::NAN; 2];

        let projection = self.projection(camera);
        let samples = self.samples(field);
        let ray_step = self.ray_step(camera);
        let losses = series.z.as_ref().map_or(&[][..], |z| self.arrays.get(z));
        let time = series.reached(time);

        let mut points = Vec::new();
        let mut pixels = Vec::new();
        for ([x, y], &loss) in self.series_shares(series, &self.plot.axes).into_iter().zip(losses) {
            let point = [x, y, field.tone.level(loss)];
            points.push(point);
            pixels.push(if is_over_floor(point[0], point[1]) { self.surface_pixel(&projection, point) } else { GAP });
        }
        let line = truncated(&pixels, time);
        self.draw_line(pen, series, &line, 0.25);

        // A ray is expensive, so points within three pixels share one.
        let mut visible = Vec::new();
        let mut last_tested = GAP;
        let mut is_hidden = false;
        for (&pixel, &point) in line.iter().zip(&points) {
            if !is_within(pixel, last_tested, 3.0) {
                last_tested = pixel;
                is_hidden = self.is_hidden(field, &samples, point, ray_step);
            }
            visible.push(if is_hidden { GAP } else { pixel });
        }
        // The head shows even behind a ridge, so that a run is never lost from view.
        if let Some(&head) = line.last() {
            visible.push(head);
        }
        let is_complete = time + 1.0 >= points.len() as f64;
        self.draw_series(pen, series, &visible, is_complete);
    }

    pub(super) fn draw_on_surface(&self, pen: &mut dyn Pen, time: f64) {
        let Some((field, camera)) = self.surface_field() else { return };
        self.draw_surface_axes(pen, field, camera);
        for series in self.all_series() {
            self.draw_surface_series(pen, field, camera, series, time);
        }
    }
}
