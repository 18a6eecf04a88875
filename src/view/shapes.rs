//! The general shapes, and the legend of those that have names.

use crate::Drawing;
use crate::geometry::{Rect, dashed, gap, offset};
use crate::pen::{Align, Ink, Lettering, Pen, faint, text_width};
use std::f64::consts::TAU;
use talweg_core::report::{Form, Layer, Plot, Point, Shapes};
use talweg_core::scalar::signed_area;

const LEGEND_ROW: f64 = 18.0;
const LEGEND_SIZE: f64 = 11.0;
const SAMPLE_WIDTH: f64 = 20.0;

pub(super) fn all_shapes(plot: &Plot) -> impl Iterator<Item = &Shapes> {
    plot.layers.iter().filter_map(|layer| if let Layer::Shapes(shapes) = layer { Some(shapes) } else { None })
}

/// Each named layer with its place, in rows no wider than `width`.
fn legend(plot: &Plot, width: f64) -> Vec<(&Shapes, Point)> {
    let mut next = [0.0, 0.0];
    let place = |shapes: &Shapes| {
        let size = SAMPLE_WIDTH + text_width(&shapes.label, LEGEND_SIZE);
        if next[0] > 0.0 && next[0] + size > width {
            next = [0.0, next[1] + LEGEND_ROW];
        }
        let at = next;
        next[0] += size + 10.0;
        at
    };
    let named = || all_shapes(plot).filter(|shapes| !shapes.label.is_empty());
    named().zip(named().map(place)).collect()
}

pub(super) fn legend_height(plot: &Plot, width: f64) -> f64 {
    legend(plot, width).last().map_or(0.0, |(_, [_, down])| down + LEGEND_ROW + 2.0)
}

pub(super) fn pieces<T>(points: &[T], is_end: fn(&T) -> bool) -> impl Iterator<Item = &[T]> {
    points.split(is_end).filter(|piece| !piece.is_empty())
}

fn is_clockwise(ring: &[Point]) -> bool {
    signed_area(ring) > 0.0
}

fn circle(centre: Point, radius: f64) -> Vec<Point> {
    let corners = (12.0 * radius.sqrt()).clamp(16.0, 240.0) as u32;
    let corner = |index| libm::sincos(TAU * f64::from(index) / f64::from(corners));
    (0..=corners).map(corner).map(|(sin, cos)| offset(centre, [radius * cos, radius * sin])).collect()
}

impl Drawing<'_> {
    pub(super) fn shapes_points(&self, shapes: &Shapes) -> &[Point] {
        self.arrays.get(&shapes.points).as_chunks().0
    }

    fn ink_of(&self, shapes: &Shapes) -> Ink {
        faint(self.theme.tint(shapes.tint), shapes.opacity)
    }

    fn draw_symbol(&self, pen: &mut dyn Pen, shapes: &Shapes, at: Point) {
        let ink = self.ink_of(shapes);
        let paper = faint(self.theme.paper, 0.9 * shapes.opacity);
        match shapes.form {
            Form::Dots(radius) => {
                if radius > 2.4 {
                    pen.disc(at, radius + 1.0, paper);
                }
                pen.disc(at, radius, ink);
            }
            Form::Rings(radius) => {
                pen.stroke(&circle(at, radius), paper, 3.6);
                pen.stroke(&circle(at, radius), ink, 1.4);
            }
            _ => {
                for (ink, width, rise) in [(paper, 4.4, 4.0), (paper, 4.4, -4.0), (ink, 2.0, 4.0), (ink, 2.0, -4.0)] {
                    pen.stroke(&[offset(at, [-4.0, rise]), offset(at, [4.0, -rise])], ink, width);
                }
            }
        }
    }

    /// `pixels` are the layer's points, and `scale` is the pixels in one unit of the axes.
    pub(super) fn draw_pixels(&self, pen: &mut dyn Pen, shapes: &Shapes, pixels: &[Point], scale: f64) {
        let ink = self.ink_of(shapes);
        let area = self.area;
        let lines = || pieces(pixels, |[x, y]| x.is_nan() || y.is_nan());
        let inside = |ring: &[Point]| ring.iter().map(|&pixel| area.nearest(pixel)).collect::<Vec<_>>();
        match &shapes.form {
            // The lines that would join them can show as hairs.
            Form::Region if lines().all(is_clockwise) || !lines().any(is_clockwise) => {
                lines().for_each(|ring| pen.fill(&inside(ring), ink))
            }
            Form::Region => {
                // One polygon can hold many rings if it returns to a corner between them.
                let closed = |ring: &[Point]| [inside(ring), inside(&ring[..1]), inside(&pixels[..1])].concat();
                pen.fill(&lines().flat_map(closed).collect::<Vec<_>>(), ink);
            }
            Form::Lines(width) => {
                lines().flat_map(|line| area.clip(line)).for_each(|line| pen.stroke(&line, ink, *width))
            }
            Form::Dashes(width) => {
                let dashes = lines().flat_map(|line| area.clip(line)).flat_map(|line| dashed(&line, &[4.0, 4.0]));
                dashes.for_each(|dash| pen.stroke(&dash, ink, *width));
            }
            Form::Discs(radius) => pixels.iter().for_each(|&at| pen.fill(&inside(&circle(at, radius * scale)), ink)),
            Form::Circles(radius) => {
                let arcs = pixels.iter().flat_map(|&at| area.clip(&circle(at, radius * scale)));
                arcs.for_each(|arc| pen.stroke(&arc, ink, 1.0));
            }
            Form::Words(words) => {
                let lettering = Lettering {
                    colour: crate::theme::mix(self.theme.paper, ink.colour, ink.opacity),
                    ..self.small(Align::Centre)
                };
                words.iter().zip(pixels).for_each(|(word, &at)| pen.text(word, at, lettering));
            }
            _ => pixels.iter().filter(|&&at| area.contains(at)).for_each(|&at| self.draw_symbol(pen, shapes, at)),
        }
    }

    pub(super) fn draw_shapes(&self, pen: &mut dyn Pen, shapes: &Shapes) {
        let pixels: Vec<Point> = self.shapes_points(shapes).iter().map(|&point| self.pixel(point)).collect();
        let [low, high] = self.plot.axes[0].range;
        self.draw_pixels(pen, shapes, &pixels, self.area.width() / (high - low));
    }

    pub(super) fn draw_legend(&self, pen: &mut dyn Pen) {
        let left = self.area.left.min(self.size[0] - self.legend_width);
        let width = self.legend_width;
        let top = self.size[1] - legend_height(self.plot, width) + LEGEND_ROW / 2.0 + 2.0;
        for (shapes, place) in legend(self.plot, width).into_iter().filter(|_| width > 0.0) {
            let at = offset(place, [left + 8.0, top]);
            let ink = self.ink_of(shapes);
            let level = [offset(at, [-7.0, 0.0]), offset(at, [7.0, 0.0])];
            match shapes.form {
                Form::Region | Form::Discs(_) => pen.fill(&Rect::around(at, 13.0, 10.0).outline(), ink),
                Form::Lines(width) => pen.stroke(&level, ink, width),
                Form::Dashes(width) => dashed(&level, &[3.0, 2.5]).iter().for_each(|dash| pen.stroke(dash, ink, width)),
                Form::Circles(_) | Form::Rings(_) => pen.stroke(&circle(at, 5.5), ink, 1.2),
                Form::Dots(radius) => pen.disc(at, radius.clamp(3.0, 5.0), ink),
                _ => self.draw_symbol(pen, shapes, at),
            }
            let lettering = Lettering { size: LEGEND_SIZE, ..self.small(Align::Left) };
            pen.text(&shapes.label, offset(at, [SAMPLE_WIDTH - 8.0, 0.0]), lettering);
        }
    }

    /// The named dot within `reach` of a pixel.
    pub(super) fn nearest_dot(&self, pixel: Point, reach: f64) -> Option<(&str, Point)> {
        let named = all_shapes(self.plot).filter(|shapes| shapes.is_data());
        let dots =
            named.flat_map(|shapes| self.shapes_points(shapes).iter().map(|&point| (shapes.label.as_str(), point)));
        let off = |(_, point): &(&str, Point)| gap(self.pixel(*point), pixel);
        dots.filter(|dot| off(dot) < reach).min_by(|a, b| off(a).total_cmp(&off(b)))
    }
}
