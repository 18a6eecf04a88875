//! A report's figures as files: SVG and PNG in a chosen size, and CSV.

use crate::{Error, Report, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use clap::Args;
use resvg::{tiny_skia, usvg};
use serde_json::Value;
use std::ops::RangeInclusive;
use talweg_core::report::{Arrays, Body, Figure};
use talweg_view::{Bitmap, Drawing, Look, export};

/// That of the tick labels, in a figure that is not scaled.
const FONT_SIZE: f64 = 11.0;
/// Without a font size, a figure is laid out in about this size, and then enlarged.
const LAYOUT: [f64; 2] = [720.0, 450.0];
/// The room that axes and their labels take.
const MARGINS: [f64; 2] = [66.0, 44.0];
/// The least layout that has room for a plot.
const LEAST_LAYOUT: [f64; 2] = [280.0, 244.0];
/// A PNG without a chosen size has so many pixels for each of the SVG's.
const DENSITY: f32 = 2.0;
const SIDES: RangeInclusive<f64> = 100.0..=8000.0;

/// A figure, with what it takes from its report.
pub struct Subject<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub body: &'a Body,
    pub arrays: &'a Arrays,
    pub spec: &'a Value,
}

#[derive(Args, Default)]
pub struct PictureOptions {
    /// The size of each SVG and PNG in pixels, such as 1920x1080. A map keeps its proportions within it
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = parse_size, requires = "out")]
    size: Option<[f64; 2]>,
    /// The size of the tick labels in pixels. All other type, lines and marks grow with them
    #[arg(long, visible_alias = "type-size", value_name = "PIXELS", value_parser = clap::value_parser!(u16).range(4..=200), requires = "out")]
    font_size: Option<u16>,
}

fn parse_size(text: &str) -> Result<[f64; 2], String> {
    let side = |side: &str| side.trim().parse::<u16>().ok().map(f64::from).filter(|side| SIDES.contains(side));
    let sides = text.split_once(['x', 'X', '×', ',']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a width and a height from 100 to 8000, as in 1920x1080".into())
}

fn png_url(bitmap: &Bitmap) -> String {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, bitmap.width as u32, bitmap.height as u32);
    encoder.set_color(png::ColorType::Rgba);
    // Writing to memory fails only for an empty picture, which then stays empty.
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&bitmap.rgba)).ok();
    format!("data:image/png;base64,{}", STANDARD.encode(png))
}

/// The font is built in, so that a PNG is the same on every machine.
fn fonts() -> usvg::fontdb::Database {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(dejavu::sans_condensed::regular().into());
    fonts.load_font_data(dejavu::sans_condensed::bold().into());
    let family = fonts.faces().next().map(|face| face.families[0].0.clone());
    fonts.set_sans_serif_family(family.unwrap_or_default());
    fonts
}

fn rendered(svg: &str, density: f32) -> Option<Vec<u8>> {
    let font = &usvg::FontdbResolver::new(fonts);
    let tree =
        usvg::Tree::from_str(svg, &usvg::Options::default(), &usvg::Resolvers { font, ..usvg::Resolvers::default() })
            .ok()?;
    let size = tree.size().scale_by(density)?.to_int_size();
    let mut pixmap = tiny_skia::Pixmap::new(size.width(), size.height())?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(density, density), &mut pixmap.as_mut());
    pixmap.encode_png().ok()
}

impl PictureOptions {
    pub fn new(size: Option<[f64; 2]>, font_size: Option<f64>) -> Result<Self> {
        if size.is_some_and(|size| !size.iter().all(|side| SIDES.contains(side))) {
            return Err(Error::input("Expected a width and a height from 100 to 8000.").at("size"));
        }
        if font_size.is_some_and(|font_size| !(4.0..=200.0).contains(&font_size)) {
            return Err(Error::input("Expected a number from 4 to 200.").at("font_size"));
        }
        let options = Self { size, font_size: font_size.map(|font_size| font_size.round() as u16) };
        options.check().map(|()| options)
    }

    /// The size of the pictures, and the size in which they are laid out. `None` for each figure's own.
    fn sizes(&self) -> Option<[[f64; 2]; 2]> {
        let size = self.size.or(self.font_size.map(|_| LAYOUT.map(|side| 2.0 * side)))?;
        let automatic = || (size[0] / LAYOUT[0]).min(size[1] / LAYOUT[1]);
        let scale = self.font_size.map_or_else(automatic, |font_size| f64::from(font_size) / FONT_SIZE);
        Some([size, size.map(|side| side / scale)])
    }

    pub fn check(&self) -> Result<()> {
        match self.sizes() {
            Some([size, layout]) if layout[0] < LEAST_LAYOUT[0] || layout[1] < LEAST_LAYOUT[1] => {
                let most = (FONT_SIZE * (size[0] / LEAST_LAYOUT[0]).min(size[1] / LEAST_LAYOUT[1])).floor();
                Err(Error::input(format!("At {} × {} pixels, the font size is at most {most}.", size[0], size[1])))
            }
            _ => Ok(()),
        }
    }

    /// `None` for a table.
    pub fn svg(&self, figure: &Subject) -> Option<String> {
        let time = figure.spec["pause"].as_f64().filter(|&step| step >= 0.0).unwrap_or(f64::INFINITY);
        let Some([[width, height], layout]) = self.sizes() else {
            return Some(Drawing::new(figure.body, figure.arrays, &Look::default())?.svg(figure.title, time, &png_url));
        };

        let look = Look { width: layout[0], max_height: layout[1], ..Look::default() };
        let is_map = Drawing::new(figure.body, figure.arrays, &look)?.has_spatial_axes();
        let mut body = figure.body.clone();
        if let (Body::Plot(plot), false) = (&mut body, is_map) {
            plot.aspect = (layout[0] - MARGINS[0]) / (layout[1] - MARGINS[1]);
        }
        let drawing = Drawing::new(&body, figure.arrays, &look)?;
        // A legend makes a figure taller than was asked, and the view then shrinks it.
        let view_height = layout[1].max(drawing.size[1]);
        let view = format!("0 {} {} {view_height}", (drawing.size[1] - view_height) / 2.0, drawing.size[0]);
        let [r, g, b] = look.theme.paper;
        Some(format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">
<rect width="100%" height="100%" fill="#{r:02x}{g:02x}{b:02x}"/><svg viewBox="{view}">
{}</svg></svg>
"##,
            drawing.svg(figure.title, time, &png_url)
        ))
    }

    pub fn png(&self, svg: &str) -> Result<Vec<u8>> {
        let density = if self.sizes().is_some() { 1.0 } else { DENSITY };
        rendered(svg, density).ok_or_else(|| Error::Internal("A figure cannot be rendered.".into()))
    }

    /// The names and contents of one figure's files.
    pub fn files_of(&self, figure: &Subject) -> Result<Vec<(String, Vec<u8>)>> {
        let mut files = Vec::new();
        if let Some(svg) = self.svg(figure) {
            let png = self.png(&svg)?;
            files.extend([(format!("{}.svg", figure.id), svg.into_bytes()), (format!("{}.png", figure.id), png)]);
        }
        let csv = export::csv(figure.body, figure.arrays);
        if !csv.is_empty() {
            files.push((format!("{}.csv", figure.id), csv.into_bytes()));
        }
        Ok(files)
    }

    pub fn files(&self, report: &Report) -> Result<Vec<(String, Vec<u8>)>> {
        let mut files = Vec::new();
        for Figure { id, title, body, .. } in &report.figures {
            files.extend(self.files_of(&Subject { id, title, body, arrays: &report.arrays, spec: &report.spec })?);
        }
        Ok(files)
    }
}
