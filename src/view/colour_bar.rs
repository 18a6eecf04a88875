//! The colour bar below a heat map or a field.

use crate::Drawing;
use crate::geometry::Rect;
use crate::pen::{Align, Pen};
use crate::theme::Rgb;
use talweg_core::report::{Field, Layer, Marks, Plot, Symbol, Tone};
use talweg_core::text::format_significant;

/// The room that it takes below the axes.
pub(super) const HEIGHT: f64 = 34.0;
const SLICES: u32 = 48;

/// The field that [`Layer::COLOUR_BAR`] follows.
pub(super) fn field_with_bar(plot: &Plot) -> Option<&Field> {
    match &plot.layers[..] {
        [Layer::Field(field), Layer::Marks(Marks { points, symbol: Symbol::Outline, .. }), ..] if points.is_empty() => {
            Some(field)
        }
        _ => None,
    }
}

impl Drawing<'_> {
    /// `colour` is given a level from 0 to 1.
    pub(super) fn draw_colour_bar(&self, pen: &mut dyn Pen, tone: Tone, label: &str, colour: &dyn Fn(f64) -> Rgb) {
        let width = (0.45 * self.area.width()).min(200.0);
        let left = self.area.right - width - 10.0;
        let y = self.area.bottom + 44.0;

        let slices = f64::from(SLICES);
        for slice in 0..SLICES {
            let level = (f64::from(slice) + 0.5) / slices;
            let rect = Rect::around([left + level * width, y], width / slices + 0.6, 8.0);
            pen.fill(&rect.outline(), colour(level).into());
        }

        for level in [0.0, 0.5, 1.0] {
            let value = tone.value(level);
            let digits = if tone.high - tone.low < 0.1 * value.abs() { 5 } else { 2 };
            let text = format_significant(value, digits);
            pen.text(&text, [left + level * width, y + 13.0], self.tick_style(Align::Centre));
        }
        pen.text(label, [left - 8.0, y], self.tick_style(Align::Right));
    }
}
