//! SVG: every closed or filled path is an area, and every other one a line.

use super::Drawing;
use super::drawing::{MAX_CORNERS, closing_gap, too_many_corners};
use super::repair::filled;
use super::rings::size_of_box;
use crate::length::metres_in;
use crate::method::Point;
use i_overlay::core::fill_rule::FillRule;
use talweg_core::error::{Error, Result};
use talweg_core::scalar::signed_area;
use talweg_core::text::format_significant;
use usvg::roxmltree::Document;
use usvg::tiny_skia_path::PathSegment;
use usvg::{Color, Group, ImageHrefResolver, Node, Options, Paint, Path, Resolvers, Tree};

const METRES_PER_PIXEL: f64 = 0.0254 / 96.0;
/// A curve's polygon keeps within this share of the page's size.
const CURVE_TOLERANCE: f64 = 1e-5;
const MAX_PIECES_PER_CURVE: f64 = 256.0;

/// The sheet of an SVG file, on which y points down.
#[derive(Clone, Copy)]
pub struct Page {
    /// The left, top, width and height.
    pub view: [f64; 4],
    /// That of the file's width, such as "mm". Without one, coordinates are those of its `viewBox`.
    pub unit: Option<&'static str>,
}

/// Follows paths, and turns usvg's pixels into the page's coordinates.
struct Tracer {
    page: Page,
    canvas_centre: Point,
    pixels_per_unit: f64,
    drawing: Drawing,
    corners: usize,
    has_curves: bool,
    /// Whether the first part is a white rectangle behind everything.
    has_background: bool,
}

fn view_box(text: &str) -> Option<[f64; 4]> {
    let numbers = text.split([' ', ',', '\n', '\t']).filter(|word| !word.is_empty()).map(|word| word.parse().ok());
    let view: [f64; 4] = numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()?;
    (view[2] > 0.0 && view[3] > 0.0).then_some(view)
}

/// De Casteljau's algorithm.
fn point_on_curve(controls: &[Point], t: f64) -> Point {
    let mut points = controls.to_vec();
    while points.len() > 1 {
        points =
            points.windows(2).map(|pair| [0, 1].map(|axis| (1.0 - t) * pair[0][axis] + t * pair[1][axis])).collect();
    }
    points[0]
}

impl Tracer {
    fn new(document: &Document, tree: &Tree) -> Self {
        let root = document.root_element();
        let width = f64::from(tree.size().width());
        let height = f64::from(tree.size().height());
        let has_unit = |unit: &&str| root.attribute("width").is_some_and(|width| width.trim().ends_with(unit));
        let unit = ["mm", "cm", "in", "pt", "pc"].into_iter().find(has_unit);

        let view = match unit.and_then(metres_in) {
            Some(metres) => [0.0, 0.0, width, height].map(|pixels| pixels * METRES_PER_PIXEL / metres),
            None => root.attribute("viewBox").and_then(view_box).unwrap_or([0.0, 0.0, width, height]),
        };
        Self {
            page: Page { view, unit },
            canvas_centre: [width / 2.0, height / 2.0],
            pixels_per_unit: (width / view[2]).min(height / view[3]),
            drawing: Drawing::default(),
            corners: 0,
            has_curves: false,
            has_background: false,
        }
    }

    fn size(&self) -> f64 {
        self.page.view[2].max(self.page.view[3])
    }

    /// Rounds off the noise of usvg's single precision.
    fn rounded(&self, coordinate: f64) -> f64 {
        let steps_per_unit = libm::exp10(5.0 - libm::log10(self.size()).floor());
        (coordinate * steps_per_unit).round() / steps_per_unit
    }

    fn on_page(&self, path: &Path, point: usvg::tiny_skia_path::Point) -> Point {
        let matrix = path.abs_transform();
        let rows = [[matrix.sx, matrix.kx, matrix.tx], [matrix.ky, matrix.sy, matrix.ty]];
        [0, 1].map(|axis| {
            let [a, b, shift] = rows[axis].map(f64::from);
            let pixels = a * f64::from(point.x) + b * f64::from(point.y) + shift;
            let centre = self.page.view[axis] + self.page.view[axis + 2] / 2.0;
            self.rounded(centre + (pixels - self.canvas_centre[axis]) / self.pixels_per_unit)
        })
    }

    /// The corners after the first of a Bézier curve's polygon. Their number is Wang's bound.
    fn flattened(&self, controls: &[Point]) -> Vec<Point> {
        let bend = |three: &[Point]| [0, 1].map(|axis| three[0][axis] - 2.0 * three[1][axis] + three[2][axis]);
        let max_bend = controls.windows(3).map(bend).map(|[x, y]| libm::hypot(x, y)).fold(0.0, f64::max);
        let pieces = (0.75 * max_bend / (CURVE_TOLERANCE * self.size())).sqrt().ceil().clamp(1.0, MAX_PIECES_PER_CURVE);
        (1..=pieces as usize).map(|piece| point_on_curve(controls, piece as f64 / pieces)).collect()
    }

    /// A closed subpath ends at its first corner.
    fn subpaths(&mut self, path: &Path) -> Result<Vec<Vec<Point>>> {
        let mut subpaths: Vec<Vec<Point>> = Vec::new();
        for segment in path.data().segments() {
            let controls = match segment {
                PathSegment::MoveTo(start) => {
                    subpaths.push(vec![self.on_page(path, start)]);
                    continue;
                }
                PathSegment::LineTo(end) => vec![end],
                PathSegment::QuadTo(control, end) => vec![control, end],
                PathSegment::CubicTo(first, second, end) => vec![first, second, end],
                PathSegment::Close => vec![],
            };
            let Some(subpath) = subpaths.last_mut() else { continue };
            let mut curve = vec![subpath[subpath.len() - 1]];
            curve.extend(controls.iter().map(|&control| self.on_page(path, control)));
            let corners = if controls.is_empty() { vec![subpath[0]] } else { self.flattened(&curve) };

            self.has_curves |= corners.len() > 1;
            self.corners += corners.len();
            if self.corners > MAX_CORNERS || !corners.as_flattened().iter().all(|coordinate| coordinate.is_finite()) {
                return Err(too_many_corners());
            }
            subpath.extend(corners);
        }
        Ok(subpaths)
    }

    fn add_path(&mut self, path: &Path) -> Result<()> {
        // A fill is the default, so an open path with a stroke is meant as a line even if it has one.
        let is_area = |subpath: &Vec<Point>| {
            closing_gap(subpath).is_some() || (path.stroke().is_none() && signed_area(subpath) != 0.0)
        };
        let (rings, lines): (Vec<_>, Vec<_>) = self.subpaths(path)?.into_iter().partition(is_area);
        self.drawing.lines.extend(lines);

        let is_white = path.fill().is_some_and(|fill| *fill.paint() == Paint::Color(Color::white()));
        let fills_page = size_of_box(rings.iter().flatten()) >= 0.999 * self.size();
        if self.drawing.parts.is_empty() && is_white && fills_page && path.stroke().is_none() {
            self.has_background = true;
        }
        let is_nonzero = path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::NonZero);
        match rings.len() {
            0 => {}
            1 => self.drawing.parts.push(rings),
            _ => self
                .drawing
                .parts
                .extend(filled(&rings, if is_nonzero { FillRule::NonZero } else { FillRule::EvenOdd })?),
        }
        Ok(())
    }

    fn add_group(&mut self, group: &Group) -> Result<()> {
        for node in group.children() {
            match node {
                Node::Group(inner) => self.add_group(inner)?,
                Node::Path(path) if path.is_visible() => self.add_path(path)?,
                _ => {}
            }
        }
        Ok(())
    }
}

pub fn read(document: &Document) -> Result<Drawing> {
    // By default usvg would open the files that the drawing's images name.
    let image_href =
        ImageHrefResolver { resolve_data: Box::new(|_, _, _, _| None), resolve_string: Box::new(|_, _, _| None) };
    #[allow(clippy::needless_update, reason = "There is a second field where the command builds usvg with fonts.")]
    let resolvers = Resolvers { image_href, ..Resolvers::default() };
    let tree = Tree::from_xmltree(document, &Options::default(), &resolvers)
        .map_err(|cause| Error::input(format!("The SVG cannot be read: {cause}.")))?;

    let mut tracer = Tracer::new(document, &tree);
    tracer.add_group(tree.root())?;
    let page = Page { view: tracer.page.view.map(|length| tracer.rounded(length)), ..tracer.page };
    let tolerance = format_significant(CURVE_TOLERANCE * tracer.size(), 1);

    let mut drawing = Drawing { page: Some(page), ..tracer.drawing };
    if tracer.has_background && drawing.parts.len() > 1 {
        drawing.parts.remove(0);
        drawing.warnings.push("The white background of the drawing is left out.".into());
    }
    if tracer.has_curves {
        drawing.warnings.push(format!("Curves are followed by straight pieces, to within {tolerance}."));
    }
    if document.descendants().any(|element| element.has_attribute("clip-path") || element.has_attribute("mask")) {
        drawing.warnings.push("Clipping paths and masks are ignored, so what they hide counts too.".into());
    }
    Ok(drawing)
}
