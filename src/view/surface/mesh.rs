//! The triangle mesh of a field.

use super::{HEIGHT_SCALE, Vertex};
use talweg_core::report::Tone;

/// The mesh takes every second sample of the field.
const STRIDE: usize = 2;

pub(super) struct Mesh {
    /// Row by row, from 0 to 1, or NaN where the field has no value.
    levels: Vec<f64>,
    columns: usize,
    rows: usize,
    field_size: [usize; 2],
}

impl Mesh {
    pub fn new(values: &[f64], field_size: [usize; 2], tone: Tone) -> Self {
        let columns = field_size[0].div_ceil(STRIDE);
        let rows = field_size[1].div_ceil(STRIDE);
        let mut levels = Vec::with_capacity(columns * rows);
        for row in 0..rows {
            for column in 0..columns {
                levels.push(tone.level(values[(row * field_size[0] + column) * STRIDE]));
            }
        }
        Self { levels, columns, rows, field_size }
    }

    /// The slope at a vertex along one axis, whose side of the floor is `side` long. The difference is central except
    /// at the edges.
    fn slope(&self, vertex: usize, axis: usize, side: f64) -> f64 {
        let count = if axis == 0 { self.columns } else { self.rows };
        let stride = if axis == 0 { 1 } else { self.columns };
        let index = vertex / stride % count;
        let before = index.min(1);
        let after = (count - 1 - index).min(1);

        let rise = self.levels[vertex + after * stride] - self.levels[vertex - before * stride];
        let slope = HEIGHT_SCALE * rise * (count - 1) as f64 / (side * (before + after) as f64);
        if slope.is_finite() { slope } else { 0.0 }
    }

    pub fn vertices(&self, floor_size: [f64; 2]) -> Vec<Vertex> {
        let fraction = |index: usize, axis: usize| (index * STRIDE) as f64 / (self.field_size[axis].max(2) - 1) as f64;

        let mut vertices = Vec::with_capacity(self.levels.len());
        for (vertex, level) in self.levels.iter().enumerate() {
            let x = fraction(vertex % self.columns, 0);
            let y = fraction(vertex / self.columns, 1);

            // Lambert's law, with the light above and to the front left.
            let dx = self.slope(vertex, 0, floor_size[0]);
            let dy = self.slope(vertex, 1, floor_size[1]);
            let diffuse = (0.55 * dx + 0.3 * dy + 0.78) / (dx * dx + dy * dy + 1.0).sqrt();
            let brightness = 0.82 + 0.2 * diffuse;

            vertices.push([x as f32, y as f32, level.max(0.0) as f32, brightness as f32]);
        }
        vertices
    }

    /// Two for each cell, but none with a corner that has no value.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let mut triangles = Vec::new();
        for row in 1..self.rows {
            for column in 1..self.columns {
                let upper = row * self.columns + column;
                let lower = upper - self.columns;
                for [a, b, c] in [[lower - 1, lower, upper - 1], [lower, upper, upper - 1]] {
                    if !(self.levels[a] + self.levels[b] + self.levels[c]).is_nan() {
                        triangles.push([a as u32, b as u32, c as u32]);
                    }
                }
            }
        }
        triangles
    }
}
