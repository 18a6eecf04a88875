//! What is under the pointer.

use crate::Drawing;
use crate::geometry::gap;
use serde::Serialize;
use serde_json::Value;
use talweg_core::error::Result;
use talweg_core::report::{Heatmap, Layer, Point, Series};
use talweg_core::spec::{Swatch, number_value, set_path};
use talweg_core::text::format_significant;

/// A step of a path answers to a pointer within this many pixels.
const REACH: f64 = 9.0;

#[derive(Debug, Serialize)]
pub struct Reading {
    pub label: String,
    pub value: String,
    pub swatch: Option<Swatch>,
}

fn reading(label: &str, value: f64) -> Reading {
    Reading { label: label.into(), value: format_significant(value, 4), swatch: None }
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

    fn nearest_step(&self, pixel: Point, time: f64) -> Option<Vec<Reading>> {
        let steps = |series| {
            self.series_pixels(series).into_iter().enumerate().map(move |(step, at)| (gap(at, pixel), step, series))
        };
        let near = self
            .all_series()
            .filter(|series| series.is_path)
            .flat_map(steps)
            .filter(|&(gap, step, series)| gap < REACH && series.step_of(step) <= time);
        let (_, step, series) = near.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let mut readings = vec![Reading {
            label: series.label.clone(),
            value: format!("step {}", series.step_of(step)),
            swatch: series.swatch,
        }];
        readings.extend(self.coordinates(self.series_points(series)[step]));
        let loss = series.z.as_ref().filter(|z| **z != series.y).and_then(|z| self.arrays.get(z).get(step));
        readings.extend(loss.map(|&loss| reading("loss", loss)));
        Some(readings)
    }

    /// Each curve's value at the pointer's distance along the axis.
    fn curves(&self, pixel: Point) -> Vec<Reading> {
        let off = |point: &Point| (self.pixel(*point)[0] - pixel[0]).abs();
        let nearest = |series: &Series| {
            let points = self.series_points(series);
            let has_ended = points.last().is_none_or(|last| self.pixel(*last)[0] < pixel[0] - REACH);
            points.into_iter().filter(|_| !has_ended).min_by(|a, b| off(a).total_cmp(&off(b)))
        };
        let found: Vec<(&Series, Point)> = self
            .all_series()
            .filter(|series| !series.is_path)
            .filter_map(|series| Some((series, nearest(series)?)))
            .collect();
        let along = found.first().map(|(_, point)| reading(&self.plot.axes[0].label, point[0]));
        let label = |series: &'_ Series| {
            if series.label.is_empty() { self.plot.axes[1].label.clone() } else { series.label.clone() }
        };
        along
            .into_iter()
            .chain(
                found
                    .iter()
                    .map(|(series, point)| Reading { swatch: series.swatch, ..reading(&label(series), point[1]) }),
            )
            .collect()
    }

    pub fn readout(&self, pixel: Point, time: f64) -> Vec<Reading> {
        if self.camera.is_some() || !self.area.contains(pixel) {
            return vec![];
        }
        let ground = |layer: &Layer| match layer {
            Layer::Field(field) => {
                let at = self.point(pixel);
                Some(
                    self.coordinates(at)
                        .into_iter()
                        .chain([reading(&format!("{} ≈", field.label), self.field_at(field, at))])
                        .collect(),
                )
            }
            Layer::Heatmap(heatmap) => {
                let (index, centre) = self.cell(heatmap, pixel)?;
                let key = heatmap.keys.get(*self.arrays.get(&heatmap.classes).get(index)? as usize)?;
                let value = self.arrays.get(&heatmap.values).get(index).filter(|value| !value.is_nan());
                let mut readings = self.coordinates(centre);
                readings.extend(value.map(|&value| reading(&heatmap.label, value)));
                readings.push(Reading { label: key.label.clone(), value: String::new(), swatch: None });
                Some(readings)
            }
            _ => None,
        };
        let dot = |(label, at): (&str, Point)| {
            let name = Reading { label: label.into(), value: String::new(), swatch: None };
            [name].into_iter().chain(self.coordinates(at)).collect()
        };
        self.nearest_step(pixel, time)
            .or_else(|| self.nearest_dot(pixel, REACH).map(dot))
            .or_else(|| self.plot.layers.iter().find_map(ground))
            .unwrap_or_else(|| self.curves(pixel))
    }

    /// The spec that a click on this pixel opens.
    /// `parse` reads JSON, which in a browser the browser does.
    pub fn opened(&self, pixel: Point, parse: fn(&str) -> Result<Value>) -> Result<Option<Value>> {
        let centre = self.plot.layers.iter().find_map(|layer| match layer {
            Layer::Heatmap(heatmap) => self.cell(heatmap, pixel).map(|(_, centre)| centre),
            _ => None,
        });
        let (Some(opens), Some(centre)) = (&self.plot.opens, centre) else { return Ok(None) };
        let mut spec = parse(&opens.spec)?;
        for (path, value) in opens.paths.iter().zip(centre) {
            set_path(&mut spec, path, number_value(value))?;
        }
        Ok(Some(spec))
    }
}
