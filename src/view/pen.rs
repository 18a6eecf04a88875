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

/// A colour with its opacity.
#[derive(Clone, Copy, PartialEq)]
pub struct Ink {
    pub colour: Rgb,
    pub opacity: f64,
}

impl From<Rgb> for Ink {
    fn from(colour: Rgb) -> Self {
        Self { colour, opacity: 1.0 }
    }
}

pub fn translucent(colour: Rgb, opacity: f64) -> Ink {
    Ink { colour, opacity }
}

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
    /// Centred, and reading upwards.
    Vertical,
}

#[derive(Clone, Copy)]
pub struct TextStyle {
    pub size: f64,
    pub colour: Rgb,
    pub align: Align,
    pub bold: bool,
}

/// An estimate, because measuring text needs a DOM, which workers, Node and strict policies deny.
pub fn text_width(text: &str, size: f64) -> f64 {
    let mut ems = 0.0;
    for character in text.chars() {
        ems += match character {
            'i' | 'l' | 'j' | 't' | 'f' | 'r' | '.' | ',' | ':' | ';' | ' ' | '(' | ')' | '1' => 0.36,
            'A'..='Z' | 'm' => 0.74,
            _ => 0.6,
        };
    }
    size * ems
}

/// Something to draw on, in pixels from the top left.
pub trait Pen {
    fn stroke(&mut self, points: &[Point], ink: Ink, width: f64);
    fn fill(&mut self, points: &[Point], ink: Ink);
    fn disc(&mut self, centre: Point, radius: f64, ink: Ink);
    /// `at` is at the text's middle height.
    fn text(&mut self, text: &str, at: Point, style: TextStyle);
}

pub struct BackendPen<'a, B> {
    pub backend: B,
    pub font: &'a str,
    /// The backend's font size for a size of 1.
    pub font_scale: f64,
}

struct Font<'a> {
    family: &'a str,
    style: TextStyle,
}

impl BackendTextStyle for Font<'_> {
    type FontError = std::fmt::Error;

    fn color(&self) -> BackendColor {
        BackendColor { alpha: 1.0, rgb: self.style.colour.into() }
    }
    fn size(&self) -> f64 {
        self.style.size
    }
    fn transform(&self) -> FontTransform {
        if matches!(self.style.align, Align::Vertical) { FontTransform::Rotate270 } else { FontTransform::None }
    }
    fn style(&self) -> FontStyle {
        if self.style.bold { FontStyle::Bold } else { FontStyle::Normal }
    }
    fn anchor(&self) -> Pos {
        let horizontal = match self.style.align {
            Align::Left => HPos::Left,
            Align::Centre | Align::Vertical => HPos::Center,
            Align::Right => HPos::Right,
        };
        Pos::new(horizontal, VPos::Center)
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

fn shape_style(Ink { colour: [r, g, b], opacity }: Ink, width: f64) -> ShapeStyle {
    ShapeStyle { color: RGBAColor(r, g, b, opacity), filled: true, stroke_width: (width * SUBPIXELS) as u32 }
}

// Neither a canvas nor a string fails to take a shape, so the backends' errors are dropped.
impl<B: DrawingBackend> Pen for BackendPen<'_, B> {
    fn stroke(&mut self, points: &[Point], ink: Ink, width: f64) {
        if points.len() > 1 {
            self.backend.draw_path(coordinates(points), &shape_style(ink, width)).ok();
        }
    }

    fn fill(&mut self, points: &[Point], ink: Ink) {
        if points.len() > 2 {
            self.backend.fill_polygon(coordinates(points), &shape_style(ink, 0.0)).ok();
        }
    }

    fn disc(&mut self, centre: Point, radius: f64, ink: Ink) {
        self.backend.draw_circle(coordinate(centre), (radius * SUBPIXELS) as u32, &shape_style(ink, 0.0), true).ok();
    }

    fn text(&mut self, text: &str, at: Point, style: TextStyle) {
        let style = TextStyle { size: style.size * SUBPIXELS * self.font_scale, ..style };
        self.backend.draw_text(text, &Font { family: self.font, style }, coordinate(at)).ok();
    }
}
