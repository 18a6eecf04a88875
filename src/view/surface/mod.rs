//! A field as a surface, in parallel projection, with the runs laid on top.

mod raster;

use crate::Drawing;
use crate::geometry::{between, gap};
pub use crate::ground::BANDS;
use crate::lines::until;
use crate::pen::{Align, Lettering, Pen};
use crate::theme::Rgb;
use serde::Deserialize;
use talweg_core::report::{Field, Layer, Point};

/// The height of level 1, where the longer side of the floor is 1.
const RELIEF: f64 = 0.36;
/// The mesh takes every second sample of the field.
const MESH_STRIDE: usize = 2;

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

/// Shares of the two axes, the level, and the light that falls there.
pub type Vertex = [f32; 4];

/// Everything that the shader, or its twin, needs.
pub struct Scene {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// Rows that take (x share, y share, level, 1) to clip space: right, up and depth.
    pub projection: [[f64; 4]; 3],
    /// The floor's, the heights' and the contour lines'.
    pub colours: [Rgb; 3],
}

fn apply(projection: &[[f64; 4]; 3], [x, y, z]: [f64; 3]) -> [f64; 3] {
    projection.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3])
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
        let [wide, deep] = self.floor_size();
        let right = [cos_turn * wide, -sin_turn * deep];
        let away = [sin_turn * wide, cos_turn * deep];
        // One scale fits every turn, so the surface does not pulse as it goes round.
        let diagonal = libm::hypot(wide, deep);
        let scale = 1.98
            * (self.area.width() / diagonal)
                .min(self.area.height() / (0.9 * diagonal * sin_tilt + RELIEF * cos_tilt + 0.03));
        let centred = |[x, y, z]: [f64; 3], factor: f64, shift: f64| {
            [x * factor, y * factor, z * factor, shift - (x + y + 1.2 * z) * factor / 2.0]
        };
        [
            centred([right[0], right[1], 0.0], scale / self.area.width(), 0.0),
            centred([away[0] * sin_tilt, away[1] * sin_tilt, RELIEF * cos_tilt], scale / self.area.height(), 0.0),
            centred([away[0] * cos_tilt, away[1] * cos_tilt, -RELIEF * sin_tilt], 0.4, 0.5),
        ]
    }

    /// `None` unless this is a surface.
    pub fn surface(&self) -> Option<Scene> {
        let (field, camera) = self.surface_field()?;
        let values = self.arrays.get(&field.values);
        let size = self.arrays.size(&field.values);
        let [columns, rows] = size.map(|count| count.div_ceil(MESH_STRIDE));
        let level = |cell: usize| field.tone.level(values[(cell / columns * size[0] + cell % columns) * MESH_STRIDE]);
        let levels: Vec<f64> = (0..columns * rows).map(level).collect();
        let [wide, deep] = self.floor_size();
        let vertex = |cell: usize| {
            let column = cell % columns;
            let row = cell / columns;
            let slope = |index: usize, count: usize, stride: usize, side: f64| {
                let before = index.min(1);
                let after = (count - 1 - index).min(1);
                let rise = levels[cell + after * stride] - levels[cell - before * stride];
                Some(RELIEF * rise * (count - 1) as f64 / (side * (before + after) as f64))
                    .filter(|slope| slope.is_finite())
                    .unwrap_or(0.0)
            };
            let dx = slope(column, columns, 1, wide);
            let dy = slope(row, rows, columns, deep);
            let facing = (0.55 * dx + 0.3 * dy + 0.78) / (dx * dx + dy * dy + 1.0).sqrt();
            let share = |index: usize, count: usize| (index * MESH_STRIDE) as f64 / (count.max(2) - 1) as f64;
            [share(column, size[0]), share(row, size[1]), levels[cell].max(0.0), 0.82 + 0.2 * facing]
                .map(|entry| entry as f32)
        };
        let corners = (0..levels.len().saturating_sub(columns)).filter(|cell| cell % columns + 1 < columns);
        let triangles =
            corners.flat_map(|cell| [[cell, cell + 1, cell + columns], [cell + 1, cell + columns + 1, cell + columns]]);
        let triangles = triangles
            .filter(|corners| corners.iter().all(|&corner| !levels[corner].is_nan()))
            .map(|corners| corners.map(|c| c as u32));
        // Shading darkens, so a dark theme starts brighter than its map.
        let strengths = if self.theme.is_dark() { [-0.9, 0.55] } else { [-0.8, 0.85] };
        let colours = [
            self.theme.band(field.tint, strengths[0]),
            self.theme.band(field.tint, strengths[1]),
            self.theme.hairline(field.tint),
        ];
        Some(Scene {
            vertices: (0..levels.len()).map(vertex).collect(),
            triangles: triangles.collect(),
            projection: self.projection(camera),
            colours,
        })
    }

    /// Whether the surface stands between a point and the viewer.
    fn is_hidden(&self, field: &Field, camera: Camera, [x, y, level]: [f64; 3]) -> bool {
        let [wide, deep] = self.floor_size();
        let (sin_turn, cos_turn) = libm::sincos(camera.turn);
        let ray = (1..=24).map(|step| 0.02 * f64::from(step)).map(|run| {
            [x - run * sin_turn / wide, y - run * cos_turn / deep, level + 0.03 + run * libm::tan(camera.tilt) / RELIEF]
        });
        let ground = |x: f64, y: f64| {
            field.tone.level(self.field_at(field, [self.plot.axes[0].value(x), self.plot.axes[1].value(y)]))
        };
        ray.take_while(|&[x, y, z]| z < 1.0 && (0.0..=1.0).contains(&x) && (0.0..=1.0).contains(&y))
            .any(|[x, y, z]| ground(x, y) > z)
    }

    pub(super) fn draw_on_surface(&self, pen: &mut dyn Pen, time: f64) {
        let Some((field, camera)) = self.surface_field() else { return };
        let projection = self.projection(camera);
        let pixel = |point: [f64; 3]| {
            let [right, up, _] = apply(&projection, point);
            [
                self.area.centre()[0] + right * self.area.width() / 2.0,
                self.area.centre()[1] - up * self.area.height() / 2.0,
            ]
        };
        // Each axis is named beside the edge nearer to the viewer.
        for (axis, label) in self.plot.axes.iter().map(|axis| &axis.label).enumerate() {
            let near = f64::from(projection[2][1 - axis] < 0.0);
            let at = |across: f64| if axis == 0 { [0.5, across] } else { [across, 0.5] };
            let edge = [0, 1].map(|i| self.plot.axes[i].value(at(near)[i]));
            let level = field.tone.level(self.field_at(field, edge)).max(0.0);
            let [inside, outside] = [0.5, near].map(|across| pixel([at(across)[0], at(across)[1], level]));
            pen.text(label, between(inside, outside, 1.22), Lettering { size: 11.5, ..self.small(Align::Centre) });
        }
        for series in self.all_series() {
            let losses = series.z.as_ref().map_or(&[][..], |z| self.arrays.get(z));
            let lifted = |([x, y], &loss): (Point, &f64)| {
                [self.plot.axes[0].share(x), self.plot.axes[1].share(y), field.tone.level(loss)]
            };
            let points: Vec<[f64; 3]> = self.series_points(series).into_iter().zip(losses).map(lifted).collect();
            let on_floor = |point: &[f64; 3]| point[..2].iter().all(|share| (0.0..=1.0).contains(share));
            let line = until(
                &points
                    .iter()
                    .map(|point| if on_floor(point) { pixel(*point) } else { [f64::NAN; 2] })
                    .collect::<Vec<_>>(),
                series.reached(time),
            );
            self.draw_line(pen, series, &line, 0.25);
            // A ray is dear, so points that all but coincide share one.
            let mut last = ([f64::NAN; 2], false);
            let in_sight = |(&pixel, &point): (&Point, &[f64; 3])| {
                if !(..3.0).contains(&gap(pixel, last.0)) {
                    last = (pixel, self.is_hidden(field, camera, point));
                }
                if last.1 { [f64::NAN; 2] } else { pixel }
            };
            // The head shows even behind a ridge, so that a run is never lost from view.
            let seen = line.iter().zip(&points).map(in_sight).chain(line.last().copied());
            self.draw_series(pen, series, &seen.collect::<Vec<_>>(), series.reached(time) + 1.0 >= points.len() as f64);
        }
    }
}
