//! Checks that rings bound an area, and puts them in one form, however they were written.

use super::rings::{canonical, edge_with_bad_winding, first_crossing, nest, self_crossing, without_degenerate_edges};
use crate::covering::method::Point;
use talweg_core::error::{Error, Result};
use talweg_core::scalar::{extent, signed_area};
use talweg_core::text::{format_significant, round_to};

const MAX_CORNERS: usize = 20_000;

/// An area, moved and scaled into the unit square.
#[derive(Clone, Debug)]
pub struct Outline {
    /// Outlines anticlockwise and holes clockwise.
    pub rings: Vec<Vec<Point>>,
    pub parts: usize,
    pub origin: Point,
    pub scale: f64,
    pub warnings: Vec<String>,
}

impl Outline {
    /// Each part is an outline and then its holes. Parts may touch or overlap.
    pub fn new(parts: Vec<Vec<Vec<Point>>>) -> Result<Self> {
        let corners = || parts.iter().flatten().flatten();
        let bounds = [0, 1].map(|axis| extent(corners().map(|corner| corner[axis])));
        let origin = bounds.map(|[low, _]| low);
        let scale = (bounds[0][1] - bounds[0][0]).max(bounds[1][1] - bounds[1][0]);
        let max_coordinate =
            bounds.as_flattened().iter().fold(0.0, |max_coordinate: f64, end| max_coordinate.max(end.abs()));

        let count = corners().count();
        if count > MAX_CORNERS {
            let message = format!("A shape has at most {MAX_CORNERS} corners, but this has {count}. Simplify it.");
            return Err(Error::input(message));
        }
        if count < 3 || scale == 0.0 {
            return Err(Error::input("A shape needs at least three different corners."));
        }
        if max_coordinate > 1e50 || scale < (1e-10 * max_coordinate).max(1e-50) {
            return Err(Error::input("The shape is too large, or too small for its distance from the origin."));
        }

        let mut outline = Self { rings: vec![], parts: 0, origin, scale, warnings: vec![] };
        let fits_degrees = max_coordinate <= 180.0 && bounds[1].iter().all(|y| y.abs() <= 90.0);
        let is_off_origin = max_coordinate > 2.0 * scale || origin[1] > scale / 2.0;
        let has_fractions = corners().flatten().any(|x| x.fract() != 0.0);
        if fits_degrees && is_off_origin && has_fractions {
            let warning = "The coordinates look like degrees of longitude and latitude, but they are taken as planar, \
                           which stretches east–west distances. Project the shape to metres first.";
            outline.warnings.push(warning.into());
        }

        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            outline.add_part(part)?;
        }
        let area: f64 = outline.rings.iter().map(|ring| signed_area(ring)).sum();
        if area < 1e-11 {
            return Err(Error::input("The shape has no area: its corners lie on a line, or its holes fill it."));
        }
        Ok(outline)
    }

    /// Rings in any order, of which those inside an odd number of others are holes.
    pub fn nested(rings: Vec<Vec<Point>>) -> Result<Self> {
        Self::new(nest(rings))
    }

    /// A point of the unit square in the user's coordinates.
    pub fn to_native(&self, point: Point) -> Point {
        [0, 1].map(|axis| self.origin[axis] + self.scale * point[axis])
    }

    /// In the user's coordinates, with enough digits to find the point in the shape.
    fn format_point(&self, point: Point) -> String {
        let offset = self.origin[0].abs().max(self.origin[1].abs());
        let digits = 5 + libm::log10(1.0 + offset / self.scale) as usize;
        let format = |x: f64| {
            if x.abs() < 1e6 { format_significant(x, digits) } else { round_to(x, digits.max(7)).to_string() }
        };
        let [x, y] = self.to_native(point).map(format);
        format!("({x}, {y})")
    }

    /// Fails unless the rings are an outline and holes within it.
    fn check_part(&self, rings: &[Vec<Point>]) -> Result<()> {
        let message = if let Some(short) = rings.iter().find(|ring| ring.len() < 3) {
            let location = short.first().map_or(String::new(), |&corner| format!(" at {}", self.format_point(corner)));
            format!("The ring{location} needs at least three different corners.")
        } else if let Some(at) = rings.iter().find_map(|ring| self_crossing(ring)) {
            format!("The outline crosses itself at {}.", self.format_point(at))
        } else if let Some(at) = first_crossing(rings) {
            format!("A hole crosses the outline or another hole at {}.", self.format_point(at))
        } else if let Some([at, _]) = edge_with_bad_winding(rings) {
            format!("The hole at {} lies outside its outline, or inside another hole.", self.format_point(at))
        } else {
            return Ok(());
        };
        Err(Error::input(message))
    }

    fn add_part(&mut self, part: Vec<Vec<Point>>) -> Result<()> {
        let to_unit = |corner: &Point| [0, 1].map(|axis| (corner[axis] - self.origin[axis]) / self.scale);
        let mut rings = Vec::new();
        for (index, ring) in part.iter().enumerate() {
            let is_outline = index == 0;
            rings.push(canonical(ring.iter().map(to_unit).collect(), is_outline));
        }
        self.check_part(&rings)?;

        let cleaned = without_degenerate_edges(rings.clone());
        if cleaned != rings {
            let at = self.format_point(rings[0][0]);
            self.warnings.push(format!("The part at {at} has edges with no area on either side, which are left out."));
        }
        if !cleaned.is_empty() {
            self.parts += 1;
        }
        self.rings.extend(cleaned);
        Ok(())
    }
}
