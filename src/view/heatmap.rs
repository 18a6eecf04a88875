//! Heat maps.

use crate::pen::Pen;
use crate::theme::faded;
use crate::{Bitmap, Drawing, WHOLE_WINDOW};
use talweg_core::report::{Heatmap, Layer, Paint, Plot, Point};

const WINDOW_SAMPLES: usize = 640;

pub(super) fn first_heatmap(plot: &Plot) -> Option<&Heatmap> {
    for layer in &plot.layers {
        if let Layer::Heatmap(heatmap) = layer {
            return Some(heatmap);
        }
    }
    None
}

fn paint_of(heatmap: &Heatmap, class: f64) -> Paint {
    heatmap.keys.get(class as usize).map_or(Paint::Neutral, |key| key.paint)
}

impl Drawing<'_> {
    /// The column and row of the cell under a pixel.
    pub(super) fn cell_at(&self, heatmap: &Heatmap, pixel: Point) -> Option<[usize; 2]> {
        let size = self.arrays.size(&heatmap.classes);
        if size[0] == 0 || size != self.arrays.size(&heatmap.values) || !self.area.contains(pixel) {
            return None;
        }
        let fractions = self.fractions(pixel);
        Some([0, 1].map(|axis| self.cell_along(axis, fractions[axis], size[axis])))
    }

    /// Which of the `count` cells along an axis is at this fraction of the window.
    fn cell_along(&self, axis: usize, fraction: f64, count: usize) -> usize {
        let [from, to] = self.window[axis];
        let share = from + fraction * (to - from);
        ((share * count as f64) as usize).min(count.saturating_sub(1))
    }

    /// A pixel for each cell. A window cuts through cells, so it is sampled at a fixed size instead.
    pub(super) fn heatmap_bitmap(&self, heatmap: &Heatmap) -> Bitmap {
        let [columns, rows] = self.arrays.size(&heatmap.classes);
        let [width, height] = if self.window == WHOLE_WINDOW { [columns, rows] } else { [WINDOW_SAMPLES; 2] };
        let classes = self.arrays.get(&heatmap.classes);
        let values = self.arrays.get(&heatmap.values);
        let colour = |cell: usize| match (classes.get(cell), values.get(cell)) {
            (Some(&class), Some(&value)) => self.theme.paint(paint_of(heatmap, class), heatmap.tone.level(value)),
            _ => self.theme.paper,
        };

        let mut rgba = Vec::with_capacity(4 * width * height);
        // A bitmap begins with its top row.
        for y in (0..height).rev() {
            let row = self.cell_along(1, (y as f64 + 0.5) / height as f64, rows);
            for x in 0..width {
                let column = self.cell_along(0, (x as f64 + 0.5) / width as f64, columns);
                let [r, g, b] = colour(row * columns + column);
                rgba.extend_from_slice(&[r, g, b, 255]);
            }
        }
        Bitmap { width, height, rgba, smooth: false }
    }

    /// The hatching over the bitmap, and the colour bar.
    pub(super) fn draw_heatmap(&self, pen: &mut dyn Pen, heatmap: &Heatmap) {
        let classes = self.arrays.get(&heatmap.classes);
        let [columns, _] = self.arrays.size(&heatmap.classes);
        let is_hatched = |pixel| match self.cell_at(heatmap, pixel) {
            Some([column, row]) => paint_of(heatmap, classes[row * columns + column]) == Paint::Hatched,
            None => false,
        };
        self.hatch(pen, &is_hatched);

        let has = |paint| heatmap.keys.iter().any(|key| key.paint == paint);
        let colour = |level: f64| {
            let side = if level < 0.5 { Paint::BELOW_BREAK } else { Paint::ABOVE_BREAK };
            let paint = if has(side) { side } else { Paint::Ramp };
            if has(paint) { self.theme.paint(paint, level) } else { faded([90, 104, 120], level) }
        };
        if self.arrays.get(&heatmap.values).iter().any(|value| !value.is_nan()) {
            self.draw_colour_bar(pen, heatmap.tone, &heatmap.label, &colour);
        }
    }
}
