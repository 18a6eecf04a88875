//! The legend of the shapes that have labels.

use crate::Drawing;
use crate::geometry::{Rect, dashed, offset};
use crate::pen::{Align, Pen, TextStyle, text_width};
use crate::shapes::{all_shapes, circle};
use talweg_core::report::{Form, Plot, Point, Shapes};

const ROW_HEIGHT: f64 = 18.0;
const FONT_SIZE: f64 = 11.0;
const SAMPLE_WIDTH: f64 = 20.0;

/// Each labelled layer with its position, in rows no wider than `width`.
fn layout(plot: &Plot, width: f64) -> Vec<(&Shapes, Point)> {
    let mut entries = Vec::new();
    let mut x = 0.0;
    let mut y = 0.0;
    for shapes in all_shapes(plot).filter(|shapes| !shapes.label.is_empty()) {
        let entry_width = SAMPLE_WIDTH + text_width(&shapes.label, FONT_SIZE);
        if x > 0.0 && x + entry_width > width {
            x = 0.0;
            y += ROW_HEIGHT;
        }
        entries.push((shapes, [x, y]));
        x += entry_width + 10.0;
    }
    entries
}

pub(super) fn height(plot: &Plot, width: f64) -> f64 {
    layout(plot, width).last().map_or(0.0, |(_, [_, y])| y + ROW_HEIGHT + 2.0)
}

impl Drawing<'_> {
    pub(super) fn draw_legend(&self, pen: &mut dyn Pen) {
        let width = self.legend_width;
        if width <= 0.0 {
            return;
        }
        let left = self.area.left.min(self.size[0] - width);
        let top = self.size[1] - height(self.plot, width) + ROW_HEIGHT / 2.0 + 2.0;
        let style = TextStyle { size: FONT_SIZE, ..self.tick_style(Align::Left) };

        for (shapes, position) in layout(self.plot, width) {
            let centre = offset(position, [left + 8.0, top]);
            self.draw_sample(pen, shapes, centre);
            pen.text(&shapes.label, offset(centre, [SAMPLE_WIDTH - 8.0, 0.0]), style);
        }
    }

    fn draw_sample(&self, pen: &mut dyn Pen, shapes: &Shapes, centre: Point) {
        let ink = self.ink_of(shapes);
        let line = [offset(centre, [-7.0, 0.0]), offset(centre, [7.0, 0.0])];
        match shapes.form {
            Form::Region | Form::Discs(_) => pen.fill(&Rect::around(centre, 13.0, 10.0).outline(), ink),
            Form::Lines(width) => pen.stroke(&line, ink, width),
            Form::Dashes(width) => {
                for dash in dashed(&line, &[3.0, 2.5]) {
                    pen.stroke(&dash, ink, width);
                }
            }
            Form::Circles(_) | Form::Rings(_) => pen.stroke(&circle(centre, 5.5), ink, 1.2),
            Form::Dots(radius) => pen.disc(centre, radius.clamp(3.0, 5.0), ink),
            Form::Crosses | Form::Words(_) => self.draw_symbol(pen, shapes, centre),
        }
    }
}
