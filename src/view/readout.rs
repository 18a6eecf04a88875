//! The tooltip's values for the pointer's position, and the spec that a click opens.

use crate::Drawing;
use crate::geometry::distance;
use crate::heatmap::first_heatmap;
use crate::shapes::all_shapes;
use serde::Serialize;
use serde_json::Value;
use talweg_core::error::{Error, Result};
use talweg_core::parse;
use talweg_core::report::{Field, Heatmap, Layer, Point, Series};
use talweg_core::spec::{Swatch, number_value, set_path};
use talweg_core::text::format_significant;

/// How near the pointer must be to a point, in pixels.
const HOVER_RADIUS: f64 = 9.0;

#[derive(Debug, Serialize)]
pub struct Reading {
    pub label: String,
    pub value: String,
    pub swatch: Option<Swatch>,
}

fn reading(label: &str, value: f64) -> Reading {
    Reading { label: label.into(), value: format_significant(value, 4), swatch: None }
}

/// A label without a value.
fn heading(label: &str) -> Reading {
    Reading { label: label.into(), value: String::new(), swatch: None }
}

impl Drawing<'_> {
    fn coordinates(&self, at: Point) -> Vec<Reading> {
        self.plot.axes.iter().zip(at).map(|(axis, value)| reading(&axis.label, value)).collect()
    }

    /// The cell under a pixel: its index and its centre.
    fn cell(&self, heatmap: &Heatmap, pixel: Point) -> Option<(usize, Point)> {
        let [column, row] = self.cell_at(heatmap, pixel)?;
        let [x, y] = heatmap.centres.each_ref().map(|name| self.arrays.get(name));
        Some((row * x.len() + column, [*x.get(column)?, *y.get(row)?]))
    }

    /// The nearest step of a path, among those up to `time`.
    fn read_path(&self, pixel: Point, time: f64) -> Option<Vec<Reading>> {
        let mut nearest = None;
        let mut min_distance = HOVER_RADIUS;
        for series in self.all_series().filter(|series| series.is_path) {
            for (index, point) in self.series_pixels(series).into_iter().enumerate() {
                let distance = distance(point, pixel);
                if distance < min_distance && series.step_of(index) <= time {
                    nearest = Some((series, index));
                    min_distance = distance;
                }
            }
        }
        let (series, index) = nearest?;

        let step = format!("step {}", series.step_of(index));
        let mut readings = self.coordinates(self.series_points(series)[index]);
        readings.insert(0, Reading { label: series.label.clone(), value: step, swatch: series.swatch });
        if let Some(z) = &series.z
            && *z != series.y
            && let Some(&loss) = self.arrays.get(z).get(index)
        {
            readings.push(reading("loss", loss));
        }
        Some(readings)
    }

    /// The nearest point of the shapes that are data.
    fn read_dot(&self, pixel: Point) -> Option<Vec<Reading>> {
        let mut nearest = None;
        let mut min_distance = HOVER_RADIUS;
        for shapes in all_shapes(self.plot).filter(|shapes| shapes.is_data()) {
            for &point in self.shapes_points(shapes) {
                let distance = distance(self.pixel(point), pixel);
                if distance < min_distance {
                    nearest = Some((shapes, point));
                    min_distance = distance;
                }
            }
        }
        let (shapes, point) = nearest?;

        let mut readings = self.coordinates(point);
        readings.insert(0, heading(&shapes.label));
        Some(readings)
    }

    fn read_field(&self, field: &Field, pixel: Point) -> Vec<Reading> {
        let point = self.point(pixel);
        let mut readings = self.coordinates(point);
        readings.push(reading(&format!("{} ≈", field.label), self.samples(field).nearest(point)));
        readings
    }

    fn read_heatmap(&self, heatmap: &Heatmap, pixel: Point) -> Option<Vec<Reading>> {
        let (index, centre) = self.cell(heatmap, pixel)?;
        let class = *self.arrays.get(&heatmap.classes).get(index)?;
        let key = heatmap.keys.get(class as usize)?;

        let mut readings = self.coordinates(centre);
        if let Some(&value) = self.arrays.get(&heatmap.values).get(index)
            && !value.is_nan()
        {
            readings.push(reading(&heatmap.label, value));
        }
        readings.push(heading(&key.label));
        Some(readings)
    }

    fn read_map(&self, pixel: Point) -> Option<Vec<Reading>> {
        self.plot.layers.iter().find_map(|layer| match layer {
            Layer::Field(field) => Some(self.read_field(field, pixel)),
            Layer::Heatmap(heatmap) => self.read_heatmap(heatmap, pixel),
            _ => None,
        })
    }

    /// The point of a curve that is nearest to the pixel column `x`, unless the curve has ended before it.
    fn curve_point_at(&self, series: &Series, x: f64) -> Option<Point> {
        let points = self.series_points(series);
        if self.pixel(*points.last()?)[0] < x - HOVER_RADIUS {
            return None;
        }
        let distance = |point: &Point| (self.pixel(*point)[0] - x).abs();
        points.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// The pointer's x, and each curve's value there.
    fn read_curves(&self, pixel: Point) -> Vec<Reading> {
        let [x_axis, y_axis] = &self.plot.axes;
        let mut readings = Vec::new();
        for series in self.all_series().filter(|series| !series.is_path) {
            let Some([x, y]) = self.curve_point_at(series, pixel[0]) else { continue };
            if readings.is_empty() {
                readings.push(reading(&x_axis.label, x));
            }
            let label = if series.label.is_empty() { &y_axis.label } else { &series.label };
            readings.push(Reading { swatch: series.swatch, ..reading(label, y) });
        }
        readings
    }

    pub fn readout(&self, pixel: Point, time: f64) -> Vec<Reading> {
        if self.camera.is_some() || !self.area.contains(pixel) {
            return vec![];
        }
        self.read_path(pixel, time)
            .or_else(|| self.read_dot(pixel))
            .or_else(|| self.read_map(pixel))
            .unwrap_or_else(|| self.read_curves(pixel))
    }

    /// The spec that a click on this pixel opens.
    pub fn opened(&self, pixel: Point) -> Result<Option<Value>> {
        let Some(opens) = &self.plot.opens else { return Ok(None) };
        let Some(heatmap) = first_heatmap(self.plot) else { return Ok(None) };
        let Some((_, centre)) = self.cell(heatmap, pixel) else { return Ok(None) };

        let mut spec = parse::json(&opens.spec).ok_or_else(|| Error::Internal("A map opens no spec.".into()))?;
        for (paths, value) in opens.paths.iter().zip(centre) {
            for path in paths.split(' ') {
                set_path(&mut spec, path, number_value(value))?;
            }
        }
        Ok(Some(spec))
    }
}
