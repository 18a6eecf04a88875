//! Paths, curves, marks and arrows.

use crate::Drawing;
use crate::geometry::{Rect, between, by_columns, dashed, gap, length, offset, one_per_square, thinned};
use crate::pen::{Align, Lettering, Pen, faint, text_width};
use crate::theme::{DASHES, Rgb};
use std::f64::consts::PI;
use talweg_core::report::{Arrows, Marks, Point, Series, Symbol};

pub(super) const LABEL_SIZE: f64 = 11.5;
/// A line longer than this many pixels is a scribble, on which dashes would only cost time.
const LONGEST_DASHED: f64 = 20_000.0;

/// The line as far as `time`, which may fall between two points.
pub(super) fn until(line: &[Point], time: f64) -> Vec<Point> {
    let whole = (time as usize).saturating_add(1).min(line.len());
    let partial = line.get(whole).map(|&next| between(line[whole - 1], next, time.fract()));
    line[..whole].iter().copied().chain(partial.filter(|point| point.iter().all(|x| x.is_finite()))).collect()
}

impl Drawing<'_> {
    pub(super) fn series_points(&self, series: &Series) -> Vec<Point> {
        let y = self.arrays.get(&series.y).iter();
        match &series.x {
            Some(x) => self.arrays.get(x).iter().zip(y).map(|(&x, &y)| [x, y]).collect(),
            None => y.enumerate().map(|(index, &y)| [index as f64, y]).collect(),
        }
    }

    pub(super) fn series_pixels(&self, series: &Series) -> Vec<Point> {
        let rests_on_axis = !series.is_path && series.swatch.is_some();
        let place = |point: Point| match self.pixel(point) {
            [x, y] if rests_on_axis && y > self.area.bottom => [x, self.area.bottom],
            pixel => pixel,
        };
        self.series_points(series).into_iter().map(place).collect()
    }

    pub(super) fn draw_line(&self, pen: &mut dyn Pen, series: &Series, line: &[Point], opacity: f64) {
        let colour = self.theme.line(series.swatch);
        let pattern = DASHES[series.swatch.map_or(0, |swatch| swatch.dash % DASHES.len())];
        let ending = line.last().copied();
        let line = if series.is_path { line.to_vec() } else { by_columns(line) };
        for stretch in self.area.clip(&thinned(&line, 0.4).into_iter().chain(ending).collect::<Vec<_>>()) {
            let is_solid = pattern.is_empty() || length(&stretch) > LONGEST_DASHED;
            for piece in if is_solid { vec![stretch] } else { dashed(&stretch, pattern) } {
                pen.stroke(&piece, faint(colour, opacity), if series.is_path { 1.4 } else { 1.7 });
            }
        }
    }

    /// `line` is the series in pixels, as far as the timeline has come.
    pub(super) fn draw_series(&self, pen: &mut dyn Pen, series: &Series, line: &[Point], is_whole: bool) {
        let colour = self.theme.line(series.swatch);
        self.draw_line(pen, series, line, if series.is_path { 0.8 } else { 1.0 });
        if series.is_path && self.camera.is_none() {
            let dots = one_per_square(&thinned(line, 2.5), &self.area, 2.5);
            dots.iter().step_by(dots.len() / 3000 + 1).for_each(|&dot| pen.disc(dot, 1.9, colour.into()));
        }
        let last_seen = || self.area.clip(line).last().and_then(|stretch| stretch.last().copied());
        match line.last() {
            Some(_) if series.failed && is_whole => {
                let Some(end) = last_seen().or(line.first().copied().filter(|&start| self.area.contains(start))) else {
                    return;
                };
                for (ink, width) in [(self.theme.paper, 4.5), (colour, 2.0)] {
                    [4.0, -4.0].iter().for_each(|&rise| {
                        pen.stroke(&[offset(end, [-4.0, rise]), offset(end, [4.0, -rise])], ink.into(), width)
                    });
                }
            }
            Some(&head) if series.timed && self.area.contains(head) => {
                let radius = if series.is_path { 4.2 } else { 3.0 };
                pen.disc(head, radius + 1.4, self.theme.paper.into());
                pen.disc(head, radius, colour.into());
            }
            _ => {}
        }
    }

    pub(super) fn draw_label(&self, pen: &mut dyn Pen, text: &str, centre: Point, colour: Rgb) {
        let half = text_width(text, LABEL_SIZE) / 2.0 - 3.0;
        let ink = faint(self.theme.paper, 0.62);
        pen.stroke(&[offset(centre, [-half, 0.0]), offset(centre, [half.max(0.1), 0.0])], ink, 15.0);
        pen.text(text, centre, Lettering { size: LABEL_SIZE, colour, align: Align::Centre, bold: true });
    }

    pub(super) fn draw_marks(&self, pen: &mut dyn Pen, marks: &Marks) {
        let colour = marks.swatch.map_or(self.theme.ink, |_| self.theme.line(marks.swatch));
        let pixels: Vec<Point> = marks.points.iter().map(|&point| self.pixel(point)).collect();
        if marks.symbol == Symbol::Outline {
            let closed: Vec<Point> = pixels.iter().chain(pixels.first()).copied().collect();
            let dashes = self.area.clip(&closed).into_iter().flat_map(|stretch| dashed(&stretch, &[3.0, 3.5]));
            return dashes.for_each(|dash| pen.stroke(&dash, faint(colour, 0.8), 1.0));
        }
        for centre in pixels.into_iter().filter(|&pixel| self.area.contains(pixel)) {
            match marks.symbol {
                Symbol::Star => {
                    let corner = |index: u32| {
                        let radius = [8.5, 3.7][index as usize % 2];
                        let (sin, cos) = libm::sincos(f64::from(index) * PI / 5.0);
                        offset(centre, [radius * sin, -radius * cos])
                    };
                    let star: Vec<Point> = (0..=10).map(corner).collect();
                    pen.fill(&star, self.theme.paper.into());
                    pen.stroke(&star, colour.into(), 1.1);
                }
                Symbol::Plus => {
                    [[2.8, 0.0], [0.0, 2.8]].iter().for_each(|arm| {
                        pen.stroke(
                            &[offset(centre, arm.map(|x: f64| -x)), offset(centre, *arm)],
                            faint(colour, 0.5),
                            1.0,
                        )
                    });
                }
                Symbol::Ring | Symbol::Outline => {
                    pen.disc(centre, 4.0, colour.into());
                    pen.disc(centre, 2.5, self.theme.paper.into());
                }
            }
        }
    }

    /// `taken` holds the labels drawn so far, which the arrows' own keep clear of.
    pub(super) fn draw_arrows(&self, pen: &mut dyn Pen, arrows: &Arrows, taken: &mut Vec<Rect>) {
        let from = self.pixel(arrows.from);
        let [x, y] = &self.plot.axes;
        let scale = [self.area.width() / (x.range[1] - x.range[0]), -self.area.height() / (y.range[1] - y.range[0])];
        let in_pixels = |vector: &Point| [vector[0] * scale[0], vector[1] * scale[1]];
        let longest = arrows.vectors.iter().map(|(_, vector)| gap([0.0; 2], in_pixels(vector))).fold(0.0, f64::max);
        let (colour, reach) =
            arrows.swatch.map_or((self.theme.grey(0.8), 84.0), |_| (self.theme.line(arrows.swatch), 46.0));
        for (name, vector) in arrows.vectors.iter().filter(|_| self.area.contains(from)) {
            let size = gap([0.0; 2], in_pixels(vector));
            if size <= 0.0 || !longest.is_finite() {
                continue;
            }
            let [dx, dy] = in_pixels(vector).map(|entry| entry / size);
            let size = (reach * size / longest).max(9.0);
            let at = |ahead: f64, aside: f64| offset(from, [ahead * dx - aside * dy, ahead * dy + aside * dx]);
            pen.stroke(&[from, at(size - 5.0, 0.0)], colour.into(), if arrows.swatch.is_some() { 2.6 } else { 1.5 });
            pen.fill(&[at(size, 0.0), at(size - 9.0, 4.2), at(size - 9.0, -4.2)], colour.into());
            taken.push(Rect::around(at(size - 4.0, 0.0), 8.0, 8.0));
            let width = text_width(name, LABEL_SIZE) + 4.0;
            let place =
                |(ahead, aside): (f64, f64)| Rect::around(self.area.nearest(at(size + ahead, aside)), width, 15.0);
            let beside = 9.0 + dy.abs() * width / 2.0;
            let places = [
                (-5.0, beside),
                (-5.0, -beside),
                (8.0 + width / 2.0, 0.0),
                (-5.0, beside + 18.0),
                (-5.0, -beside - 18.0),
            ]
            .map(place);
            let free =
                places.iter().find(|place| taken.iter().all(|other| !other.overlaps(place))).unwrap_or(&places[0]);
            self.draw_label(pen, name, free.centre(), colour);
            taken.push(*free);
        }
    }
}
