//! What lies under the lines: contour bands, heat maps, and hatching where there is nothing.

use crate::contour::rings;
use crate::geometry::{Rect, thinned};
use crate::pen::{Align, Pen, faint};
use crate::theme::faded;
use crate::{Bitmap, Drawing};
use talweg_core::report::{Field, Heatmap, Paint, Point};
use talweg_core::text::format_significant;

pub const BANDS: usize = 18;
/// The room that a heat map's colour scale takes below the axes.
pub(super) const SCALE_HEIGHT: f64 = 34.0;

/// Spreads the values a little into where there are none, so that the contours that pile up at that edge are erased.
fn overgrown(values: &[f64], columns: usize) -> Vec<f64> {
    let mut values = values.to_vec();
    for reach in [1, columns, 1, columns] {
        let known = values.clone();
        for (cell, value) in values.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
            let beside = |other: usize| known.get(other).copied().unwrap_or(f64::NAN);
            *value = beside(cell + reach).max(beside(cell.wrapping_sub(reach)));
        }
    }
    values
}

impl Drawing<'_> {
    /// The column and row of a heat map's cell under a pixel.
    pub(super) fn cell_at(&self, heatmap: &Heatmap, pixel: Point) -> Option<[usize; 2]> {
        let size = self.arrays.size(&heatmap.classes);
        let shares = self.shares(pixel);
        let is_whole = size[0] > 0 && size == self.arrays.size(&heatmap.values);
        (is_whole && self.area.contains(pixel))
            .then(|| [0, 1].map(|axis| ((shares[axis] * size[axis] as f64) as usize).min(size[axis] - 1)))
    }

    /// The field's nearest sample.
    pub(super) fn field_at(&self, field: &Field, at: Point) -> f64 {
        let size = self.arrays.size(&field.values).map(|count| count.max(1));
        let [column, row] = [0, 1].map(|axis| {
            ((field.axis(&self.plot.axes, axis).share(at[axis]) * (size[axis] - 1) as f64).round() as usize)
                .min(size[axis] - 1)
        });
        self.arrays.get(&field.values).get(row * size[0] + column).copied().unwrap_or(f64::NAN)
    }

    /// Hatches the pixels where `is_blank`, painting over whatever is there if `erase`.
    fn hatch(&self, pen: &mut dyn Pen, erase: bool, is_blank: &dyn Fn(Point) -> bool) {
        let area = self.area;
        let mut trace = |from: Point, direction: Point, count: f64, colour, width| {
            let pixels: Vec<Point> = (0..=count as u32)
                .map(f64::from)
                .map(|k| [from[0] + k * direction[0], from[1] + k * direction[1]])
                .collect();
            for run in pixels.split(|&pixel| !(area.contains(pixel) && is_blank(pixel))).filter(|run| !run.is_empty()) {
                pen.stroke(&[run[0], run[run.len() - 1]], faint(colour, 1.0), width);
            }
        };
        for row in (1..area.height() as u32).step_by(2).filter(|_| erase) {
            trace([area.left, area.top + f64::from(row)], [1.0, 0.0], area.width(), self.theme.paper, 2.8);
        }
        for shift in (0..(area.width() + area.height()) as u32).step_by(8) {
            trace([area.left + f64::from(shift), area.top], [-1.0, 1.0], area.height(), self.theme.grey(0.28), 0.8);
        }
    }

    pub(super) fn draw_field(&self, pen: &mut dyn Pen, field: &Field) {
        let values = self.arrays.get(&field.values);
        let size = self.arrays.size(&field.values);
        if size[0] < 2 || size[1] < 2 {
            return;
        }
        let axes = [0, 1].map(|axis| field.axis(&self.plot.axes, axis));
        let pixel =
            |sample: &Point| self.pixel([0, 1].map(|axis| axes[axis].value(sample[axis] / (size[axis] - 1) as f64)));
        let colour = |level: f64| self.theme.band(field.tint, if field.rising { 1.0 - level } else { level });
        pen.fill(&self.area.outline(), colour(0.0).into());
        let mut lines = Vec::new();
        let grown = values.iter().any(|value| value.is_nan()).then(|| overgrown(values, size[0]));
        for band in 1..BANDS {
            let outlines =
                rings(grown.as_deref().unwrap_or(values), size, field.tone.value(band as f64 / BANDS as f64));
            let close = |ring: &Vec<Point>| {
                [thinned(&ring.iter().map(pixel).collect::<Vec<_>>(), 0.8), vec![pixel(&ring[0])]].concat()
            };
            let outlines: Vec<Vec<Point>> = outlines.iter().map(close).collect();
            // One polygon can hold many rings if it returns to a corner between them.
            let joined: Vec<Point> =
                outlines.iter().flat_map(|ring| ring.iter().copied().chain([self.area.outline()[0]])).collect();
            pen.fill(&joined, colour(band as f64 / (BANDS - 1) as f64).into());
            lines.extend(outlines);
        }
        let interior = Rect::around(self.area.centre(), self.area.width() - 1.0, self.area.height() - 1.0);
        for stretch in lines.iter().flat_map(|line| interior.clip(line)) {
            pen.stroke(&stretch, faint(self.theme.hairline(field.tint), 0.3), 0.6);
        }
        if grown.is_some() {
            self.hatch(pen, true, &|pixel| self.field_at(field, self.point(pixel)).is_nan());
        }
    }

    fn paint_of(heatmap: &Heatmap, class: f64) -> Paint {
        heatmap.keys.get(class as usize).map_or(Paint::Neutral, |key| key.paint)
    }

    pub(super) fn heatmap_bitmap(&self, heatmap: &Heatmap) -> Bitmap {
        let [width, height] = self.arrays.size(&heatmap.classes);
        let rows = |name: &str| self.arrays.get(name).chunks(width.max(1)).rev().flatten();
        let colour = |(&class, &value): (&f64, &f64)| {
            let [r, g, b] = self.theme.paint(Self::paint_of(heatmap, class), heatmap.tone.level(value));
            [r, g, b, 255]
        };
        Bitmap {
            width,
            height,
            rgba: rows(&heatmap.classes).zip(rows(&heatmap.values)).flat_map(colour).collect(),
            smooth: false,
        }
    }

    /// The hatching over a heat map's bitmap, and its colour scale.
    pub(super) fn draw_heatmap(&self, pen: &mut dyn Pen, heatmap: &Heatmap) {
        let classes = self.arrays.get(&heatmap.classes);
        let columns = self.arrays.size(&heatmap.classes)[0];
        let is_blank =
            |[column, row]: [usize; 2]| Self::paint_of(heatmap, classes[row * columns + column]) == Paint::Hatched;
        self.hatch(pen, false, &|pixel| self.cell_at(heatmap, pixel).is_some_and(is_blank));
        if self.arrays.get(&heatmap.values).iter().all(|value| value.is_nan()) {
            return;
        }
        const SLICES: u32 = 48;
        let width = (0.45 * self.area.width()).min(200.0);
        let middle = self.area.bottom + 44.0;
        let left = self.area.right - width - 10.0;
        let has_ramp = heatmap.keys.iter().any(|key| key.paint == Paint::Ramp);
        for level in (0..SLICES).map(|slice| (f64::from(slice) + 0.5) / f64::from(SLICES)) {
            let colour = if has_ramp { self.theme.paint(Paint::Ramp, level) } else { faded([90, 104, 120], level) };
            pen.fill(
                &Rect::around([left + level * width, middle], width / f64::from(SLICES) + 0.6, 8.0).outline(),
                colour.into(),
            );
        }
        for level in [0.0, 0.5, 1.0] {
            let value = heatmap.tone.value(level);
            let digits = if heatmap.tone.high - heatmap.tone.low < 0.1 * value.abs() { 5 } else { 2 };
            pen.text(
                &format_significant(value, digits),
                [left + level * width, middle + 13.0],
                self.small(Align::Centre),
            );
        }
        pen.text(&heatmap.label, [left - 8.0, middle], self.small(Align::Right));
    }
}
