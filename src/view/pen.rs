//! Drawing in fractional pixels on a plotters backend, whose own coordinates are whole numbers.

use crate::theme::Rgb;
use plotters::style::{RGBAColor, ShapeStyle};
use plotters_backend::text_anchor::{HPos, Pos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendTextStyle, DrawingBackend, FontFamily, FontStyle, FontTransform,
};
use talweg_core::report::Point;

/// A backend's units per pixel. Whoever makes the backend scales it down by this.
pub const SUBPIXELS: f64 = 10.0;

#[derive(Clone, Copy)]
pub struct Ink {
    pub colour: Rgb,
    pub opacity: f64,
}

impl From<Rgb> for Ink {
    fn from(colour: Rgb) -> Self {
        Self { colour, opacity: 1.0 }
    }
}

pub fn faint(colour: Rgb, opacity: f64) -> Ink {
    Ink { colour, opacity }
}

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
    /// Centred, and reading upwards.
    Upright,
}

#[derive(Clone, Copy)]
pub struct Lettering {
    pub size: f64,
    pub colour: Rgb,
    pub align: Align,
    pub bold: bool,
}

/// An estimate, because measuring text needs a DOM, which workers, Node and strict policies deny.
pub fn text_width(text: &str, size: f64) -> f64 {
    let narrow = |c: char| "iljtfr.,:; ()1".contains(c);
    size * text
        .chars()
        .map(|c| {
            if narrow(c) {
                0.36
            } else if c.is_ascii_uppercase() || c == 'm' {
                0.74
            } else {
                0.6
            }
        })
        .sum::<f64>()
}

/// Something to draw on, in pixels from the top left.
pub trait Pen {
    fn stroke(&mut self, points: &[Point], ink: Ink, width: f64);
    fn fill(&mut self, points: &[Point], ink: Ink);
    fn disc(&mut self, centre: Point, radius: f64, ink: Ink);
    /// `at` is at the text's middle height.
    fn text(&mut self, text: &str, at: Point, lettering: Lettering);
}

pub struct BackendPen<'a, B> {
    pub backend: B,
    pub font: &'a str,
    /// The backend's font size for a size of 1.
    pub font_scale: f64,
}

struct Font<'a> {
    family: &'a str,
    lettering: Lettering,
}

impl BackendTextStyle for Font<'_> {
    type FontError = std::fmt::Error;

    fn color(&self) -> BackendColor {
        BackendColor { alpha: 1.0, rgb: self.lettering.colour.into() }
    }
    fn size(&self) -> f64 {
        self.lettering.size
    }
    fn transform(&self) -> FontTransform {
        if matches!(self.lettering.align, Align::Upright) { FontTransform::Rotate270 } else { FontTransform::None }
    }
    fn style(&self) -> FontStyle {
        if self.lettering.bold { FontStyle::Bold } else { FontStyle::Normal }
    }
    fn anchor(&self) -> Pos {
        let across = match self.lettering.align {
            Align::Left => HPos::Left,
            Align::Centre | Align::Upright => HPos::Center,
            Align::Right => HPos::Right,
        };
        Pos::new(across, VPos::Center)
    }
    fn family(&self) -> FontFamily<'_> {
        FontFamily::Name(self.family)
    }
    fn layout_box(&self, text: &str) -> Result<(BackendCoord, BackendCoord), Self::FontError> {
        Ok(((0, 0), (text_width(text, self.size()) as i32, self.size() as i32)))
    }
    /// Only bitmap backends draw their own glyphs, and there are none here.
    fn draw<E, D: FnMut(i32, i32, BackendColor) -> Result<(), E>>(
        &self,
        _: &str,
        _: BackendCoord,
        _: D,
    ) -> Result<Result<(), E>, Self::FontError> {
        Err(std::fmt::Error)
    }
}

fn coordinate([x, y]: Point) -> BackendCoord {
    ((x * SUBPIXELS).round() as i32, (y * SUBPIXELS).round() as i32)
}

fn coordinates(points: &[Point]) -> Vec<BackendCoord> {
    let mut coordinates: Vec<BackendCoord> = points.iter().copied().map(coordinate).collect();
    coordinates.dedup();
    coordinates
}

fn style(Ink { colour: [r, g, b], opacity }: Ink, width: f64) -> ShapeStyle {
    ShapeStyle { color: RGBAColor(r, g, b, opacity), filled: true, stroke_width: (width * SUBPIXELS) as u32 }
}

// Neither a canvas nor a string fails to take a shape, so the backends' errors are dropped.
impl<B: DrawingBackend> Pen for BackendPen<'_, B> {
    fn stroke(&mut self, points: &[Point], ink: Ink, width: f64) {
        if points.len() > 1 {
            self.backend.draw_path(coordinates(points), &style(ink, width)).ok();
        }
    }

    fn fill(&mut self, points: &[Point], ink: Ink) {
        if points.len() > 2 {
            self.backend.fill_polygon(coordinates(points), &style(ink, 0.0)).ok();
        }
    }

    fn disc(&mut self, centre: Point, radius: f64, ink: Ink) {
        self.backend.draw_circle(coordinate(centre), (radius * SUBPIXELS) as u32, &style(ink, 0.0), true).ok();
    }

    fn text(&mut self, text: &str, at: Point, lettering: Lettering) {
        let lettering = Lettering { size: lettering.size * SUBPIXELS * self.font_scale, ..lettering };
        self.backend.draw_text(text, &Font { family: self.font, lettering }, coordinate(at)).ok();
    }
}
