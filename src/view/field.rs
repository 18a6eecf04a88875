//! Fields as filled contours, and the hatching of places without a value.

use crate::Drawing;
use crate::colour_bar::field_with_bar;
use crate::geometry::Rect;
use crate::pen::{Ink, Pen, translucent};
use crate::thinning::simplified;
use talweg_core::contour::rings;
use talweg_core::report::{Axis, Field, Point};

/// The number of contour bands.
pub const BANDS: usize = 18;

/// Dilates the values by two cells into the NaN, so that the contours that pile up at that edge end under the hatching.
fn dilated(values: &[f64], columns: usize) -> Vec<f64> {
    let mut values = values.to_vec();
    for stride in [1, columns, 1, columns] {
        let before = values.clone();
        let neighbour = |cell: usize| before.get(cell).copied().unwrap_or(f64::NAN);
        for (cell, value) in values.iter_mut().enumerate() {
            if value.is_nan() {
                *value = neighbour(cell + stride).max(neighbour(cell.wrapping_sub(stride)));
            }
        }
    }
    values
}

/// A straight line, one pixel at a time.
struct Ray {
    from: Point,
    direction: Point,
    steps: u32,
}

/// A field's samples, for looking up many points.
pub(super) struct Samples<'a> {
    values: &'a [f64],
    size: [usize; 2],
    axes: [Axis; 2],
}

impl Samples<'_> {
    pub fn nearest(&self, point: Point) -> f64 {
        let index = |axis: usize| {
            let last = self.size[axis].saturating_sub(1);
            ((self.axes[axis].share(point[axis]) * last as f64).round() as usize).min(last)
        };
        self.values.get(index(1) * self.size[0] + index(0)).copied().unwrap_or(f64::NAN)
    }
}

impl Drawing<'_> {
    pub(super) fn samples(&self, field: &Field) -> Samples<'_> {
        let axes = [field.axis(&self.plot.axes, 0), field.axis(&self.plot.axes, 1)];
        Samples { values: self.arrays.get(&field.values), size: self.arrays.size(&field.values), axes }
    }

    /// Strokes the parts of `ray` that lie inside the axes and in `mask`.
    fn stroke_masked(&self, pen: &mut dyn Pen, ray: Ray, ink: Ink, width: f64, mask: &dyn Fn(Point) -> bool) {
        let mut pixels = Vec::new();
        for step in 0..=ray.steps {
            let step = f64::from(step);
            pixels.push([ray.from[0] + step * ray.direction[0], ray.from[1] + step * ray.direction[1]]);
        }
        for run in pixels.split(|&pixel| !(self.area.contains(pixel) && mask(pixel))) {
            if let (Some(&first), Some(&last)) = (run.first(), run.last()) {
                pen.stroke(&[first, last], ink, width);
            }
        }
    }

    /// Paints the background colour over the pixels in `mask`.
    fn erase(&self, pen: &mut dyn Pen, mask: &dyn Fn(Point) -> bool) {
        let area = self.area;
        for row in (1..area.height() as u32).step_by(2) {
            let from = [area.left, area.top + f64::from(row)];
            let ray = Ray { from, direction: [1.0, 0.0], steps: area.width() as u32 };
            self.stroke_masked(pen, ray, self.theme.paper.into(), 2.8, mask);
        }
    }

    /// Hatches the pixels in `mask`.
    pub(super) fn hatch(&self, pen: &mut dyn Pen, mask: &dyn Fn(Point) -> bool) {
        let area = self.area;
        for shift in (0..(area.width() + area.height()) as u32).step_by(8) {
            let from = [area.left + f64::from(shift), area.top];
            let ray = Ray { from, direction: [-1.0, 1.0], steps: area.height() as u32 };
            self.stroke_masked(pen, ray, self.theme.grey(0.28).into(), 0.8, mask);
        }
    }

    /// The closed contours of `values` at `threshold`, in pixels.
    fn contours(&self, field: &Field, values: &[f64], threshold: f64) -> Vec<Vec<Point>> {
        let [columns, rows] = self.arrays.size(&field.values);
        let x_axis = field.axis(&self.plot.axes, 0);
        let y_axis = field.axis(&self.plot.axes, 1);

        let mut contours = rings(values, [columns, rows], threshold);
        for ring in &mut contours {
            for point in ring.iter_mut() {
                let x = x_axis.value(point[0] / (columns - 1) as f64);
                let y = y_axis.value(point[1] / (rows - 1) as f64);
                *point = self.pixel([x, y]);
            }
            *ring = simplified(ring, 0.8);
            ring.push(ring[0]);
        }
        contours
    }

    pub(super) fn draw_field(&self, pen: &mut dyn Pen, field: &Field) {
        let [columns, rows] = self.arrays.size(&field.values);
        if columns < 2 || rows < 2 {
            return;
        }
        let values = self.arrays.get(&field.values);
        let has_nan = values.iter().any(|value| value.is_nan());
        let values = if has_nan { &dilated(values, columns) } else { values };

        let colour = |level: f64| self.theme.band(field.tint, if field.rising { 1.0 - level } else { level });
        if field_with_bar(self.plot).is_some() {
            self.draw_colour_bar(pen, field.tone, &field.label, &colour);
        }
        let outline = self.area.outline();
        pen.fill(&outline, colour(0.0).into());

        let mut lines = Vec::new();
        for band in 1..BANDS {
            let threshold = field.tone.value(band as f64 / BANDS as f64);
            // One polygon can hold many rings if it returns to a corner between them.
            let mut polygon = Vec::new();
            for ring in self.contours(field, values, threshold) {
                polygon.extend_from_slice(&ring);
                polygon.push(outline[0]);
                lines.push(ring);
            }
            pen.fill(&self.area.clip_polygon(&polygon), colour(band as f64 / (BANDS - 1) as f64).into());
        }

        let interior = Rect::around(self.area.centre(), self.area.width() - 1.0, self.area.height() - 1.0);
        let ink = translucent(self.theme.contour_colour(field.tint), 0.3);
        for line in &lines {
            for piece in interior.clip(line) {
                pen.stroke(&piece, ink, 0.6);
            }
        }

        if has_nan {
            let samples = self.samples(field);
            let is_undefined = |pixel| samples.nearest(self.point(pixel)).is_nan();
            self.erase(pen, &is_undefined);
            self.hatch(pen, &is_undefined);
        }
    }
}
