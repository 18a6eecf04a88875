//! Ticks, their labels and the names of the axes.

use crate::Drawing;
use crate::pen::{Align, Lettering, Pen, text_width};
use talweg_core::report::Axis;
use talweg_core::text::{format_significant, round_to};

pub(super) const TICK_SIZE: f64 = 10.5;
const NAME_SIZE: f64 = 11.5;

fn power_of_ten(exponent: i32) -> String {
    let raised = |c: char| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻');
    format!("10{}", exponent.to_string().chars().map(raised).collect::<String>())
}

/// At most about `most` round values within the axis, with their labels.
pub(super) fn ticks(axis: &Axis, most: f64) -> Vec<(f64, String)> {
    if let Some(ticks) = &axis.ticks {
        return ticks.clone();
    }
    let [low, high] = axis.range;
    let most = most.max(2.0);
    let multiples = |low: f64, high: f64, step: f64| {
        let first = (low / step - 1e-9).ceil();
        let last = (high / step + 1e-9).floor();
        (0..=(last - first).min(40.0) as i32)
            .map(move |index| (first + f64::from(index)) * step)
            .filter(move |_| first <= last)
    };
    let round_step = |least: f64| {
        let decade = libm::exp10(libm::log10(least).floor());
        [1.0, 2.0, 5.0].into_iter().map(|factor| factor * decade).find(|&step| step >= least).unwrap_or(10.0 * decade)
    };
    if axis.log && high / low > 8.0 {
        let [low, high] = [low, high].map(libm::log10);
        let is_plain = low > -4.0 && high < 5.0;
        let label = |exponent: f64| {
            if is_plain || exponent == 0.0 {
                format_significant(libm::exp10(exponent), 1)
            } else {
                power_of_ten(exponent as i32)
            }
        };
        let mut ticks: Vec<_> =
            multiples(low, high, ((high - low) / most).ceil()).map(|e| (libm::exp10(e), label(e))).collect();
        if is_plain && high - low < most / 2.0 {
            ticks.extend(
                multiples(low - 0.477, high - 0.477, 1.0)
                    .map(|e| 3.0 * libm::exp10(e))
                    .map(|value| (value, format_significant(value, 1))),
            );
        }
        return ticks;
    }
    // Map coordinates in the millions differ only in their last digits.
    let is_map_grid = (1e6..1e10).contains(&low) && high < 1.1 * low;
    let label = |value: f64| if is_map_grid { round_to(value, 14).to_string() } else { format_significant(value, 14) };
    multiples(low, high, round_step((high - low) / most)).map(|value| (value, label(value))).collect()
}

impl Drawing<'_> {
    pub(super) fn small(&self, align: Align) -> Lettering {
        Lettering { size: TICK_SIZE, colour: self.theme.muted(), align, bold: false }
    }

    /// With `grid`, light lines cross the plot at each vertical tick; otherwise it is framed.
    pub(super) fn draw_axes(&self, pen: &mut dyn Pen, grid: bool) {
        let area = self.area;
        let [x, y] = &self.plot.axes;
        let rule = self.theme.grey(0.3).into();
        let across = ticks(x, (area.width() / 62.0).max(3.6));
        // Long labels, as in a deep zoom, would collide.
        let skip =
            across.iter().map(|(_, label)| label.chars().count()).max().filter(|_| x.ticks.is_none()).unwrap_or(0) / 9
                + 1;
        for (value, label) in across.into_iter().step_by(skip) {
            let at = area.left + x.share(value) * area.width();
            pen.stroke(&[[at, area.bottom], [at, area.bottom + 3.5]], rule, 1.0);
            let within = at.min(self.size[0] - text_width(&label, TICK_SIZE) / 2.0);
            pen.text(&label, [within, area.bottom + 12.0], self.small(Align::Centre));
        }
        for (value, label) in self.vertical_ticks() {
            let at = area.bottom - y.share(value) * area.height();
            match grid {
                true => pen.stroke(&[[area.left, at], [area.right, at]], self.theme.grey(0.09).into(), 1.0),
                false => pen.stroke(&[[area.left - 3.5, at], [area.left, at]], rule, 1.0),
            }
            pen.text(&label, [area.left - 6.0, at], self.small(Align::Right));
        }
        pen.stroke(&area.outline()[if grid { 2..4 } else { 0..5 }], rule, 1.0);
        let name = |align| Lettering { size: NAME_SIZE, ..self.small(align) };
        pen.text(&x.label, [area.centre()[0], area.bottom + 27.0], name(Align::Centre));
        let align = if y.label.chars().count() > 2 { Align::Upright } else { Align::Centre };
        pen.text(&y.label, [area.left - self.left_margin + 8.0, area.centre()[1]], name(align));
    }

    fn vertical_ticks(&self) -> Vec<(f64, String)> {
        ticks(
            &self.plot.axes[1],
            (self.area.height() / if self.is_plan() { 52.0 } else { 28.0 }).max(if self.is_plan() { 5.0 } else { 4.0 }),
        )
    }
}
