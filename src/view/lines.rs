//! Series: paths and curves, with their labels.

use crate::Drawing;
use crate::geometry::{dashed, length, lerp, offset};
use crate::marks::draw_cross;
use crate::pen::{Align, Pen, TextStyle, text_width, translucent};
use crate::theme::{DASHES, Rgb};
use crate::thinning::{corners, min_max_per_column, one_per_cell, simplified, without_cycles};
use talweg_core::report::{Axis, Layer, Plot, Point, Series};

pub(super) const LABEL_SIZE: f64 = 11.5;
/// In pixels. On a longer line the dashes overlap, and would only cost time.
const MAX_DASHED_LENGTH: f64 = 20_000.0;
/// In pixels. Points that are closer together count as one, and a stroke may stray this far from its points.
const RESOLUTION: f64 = 0.4;
const TOLERANCE: f64 = 0.1;

pub(super) fn all_series(plot: &Plot) -> impl Iterator<Item = &Series> {
    plot.layers.iter().filter_map(|layer| if let Layer::Series(series) = layer { Some(series) } else { None })
}

/// The line as far as `time`, which may fall between two points.
pub(super) fn truncated(line: &[Point], time: f64) -> Vec<Point> {
    let count = (time as usize).saturating_add(1).min(line.len());
    let mut points = line[..count].to_vec();
    if count < line.len() {
        let [x, y] = lerp(line[count - 1], line[count], time.fract());
        if x.is_finite() && y.is_finite() {
            points.push([x, y]);
        }
    }
    points
}

fn paired(x: &[f64], y: &[f64]) -> Vec<Point> {
    x.iter().zip(y).map(|(&x, &y)| [x, y]).collect()
}

impl Drawing<'_> {
    /// The series' x and y.
    fn series_coordinates(&self, series: &Series) -> (Vec<f64>, &[f64]) {
        let y = self.arrays.get(&series.y);
        match &series.x {
            Some(x) => (self.arrays.get(x).to_vec(), y),
            None => ((0..y.len()).map(|index| index as f64).collect(), y),
        }
    }

    pub(super) fn series_points(&self, series: &Series) -> Vec<Point> {
        let (x, y) = self.series_coordinates(series);
        paired(&x, y)
    }

    /// From 0 to 1 along each of `axes`.
    pub(super) fn series_shares(&self, series: &Series, [x_axis, y_axis]: &[Axis; 2]) -> Vec<Point> {
        let (x, y) = self.series_coordinates(series);
        paired(&x_axis.shares(&x), &y_axis.shares(y))
    }

    pub(super) fn series_pixels(&self, series: &Series) -> Vec<Point> {
        let rests_on_axis = !series.is_path && series.swatch.is_some();
        let mut pixels = self.series_shares(series, &self.axes);
        for pixel in &mut pixels {
            if rests_on_axis && pixel[1] < 0.0 {
                pixel[1] = 0.0;
            }
            *pixel = self.pixel_at_shares(*pixel);
        }
        pixels
    }

    pub(super) fn draw_line(&self, pen: &mut dyn Pen, series: &Series, line: &[Point], opacity: f64) {
        let ink = translucent(self.theme.line(series.swatch), opacity);
        let width = if series.is_path { 1.4 } else { 1.7 };
        let pattern = DASHES[series.swatch.map_or(0, |swatch| swatch.dash % DASHES.len())];

        let mut points = if series.is_path {
            without_cycles(line, RESOLUTION)
        } else {
            simplified(&min_max_per_column(line), RESOLUTION)
        };
        if let Some(&last) = line.last() {
            points.push(last);
        }

        for piece in self.area.clip(&points) {
            let piece = corners(&piece, TOLERANCE);
            if pattern.is_empty() || length(&piece) > MAX_DASHED_LENGTH {
                pen.stroke(&piece, ink, width);
            } else {
                for dash in dashed(&piece, pattern) {
                    pen.stroke(&dash, ink, width);
                }
            }
        }
    }

    /// `line` is the series in pixels, as far as the timeline has come.
    pub(super) fn draw_series(&self, pen: &mut dyn Pen, series: &Series, line: &[Point], is_complete: bool) {
        let colour = self.theme.line(series.swatch);
        self.draw_line(pen, series, line, if series.is_path { 0.8 } else { 1.0 });

        if series.is_path && self.camera.is_none() {
            let dots = one_per_cell(&simplified(line, 2.5), &self.area, 2.5);
            for &dot in dots.iter().step_by(dots.len() / 3000 + 1) {
                pen.disc(dot, 1.9, colour.into());
            }
        }

        let Some(&head) = line.last() else { return };
        if series.failed && is_complete {
            if let Some(end) = self.last_visible(line) {
                draw_cross(pen, end, self.theme.paper.into(), 4.5);
                draw_cross(pen, end, colour.into(), 2.0);
            }
        } else if series.timed && self.area.contains(head) {
            let radius = if series.is_path { 4.2 } else { 3.0 };
            pen.disc(head, radius + 1.4, self.theme.paper.into());
            pen.disc(head, radius, colour.into());
        }
    }

    /// The last point of a line that lies inside the axes.
    fn last_visible(&self, line: &[Point]) -> Option<Point> {
        match self.area.clip(line).last() {
            Some(piece) => piece.last().copied(),
            None => line.first().copied().filter(|&start| self.area.contains(start)),
        }
    }

    pub(super) fn draw_label(&self, pen: &mut dyn Pen, text: &str, centre: Point, colour: Rgb) {
        let half = text_width(text, LABEL_SIZE) / 2.0 - 3.0;
        let ink = translucent(self.theme.paper, 0.62);
        pen.stroke(&[offset(centre, [-half, 0.0]), offset(centre, [half.max(0.1), 0.0])], ink, 15.0);
        pen.text(text, centre, TextStyle { size: LABEL_SIZE, colour, align: Align::Centre, bold: true });
    }
}
