//! Puts the rings of an area in one form, however they were written, and repairs those that bound none.

use super::Part;
use super::repair::{repaired, union};
use super::rings::{
    canonical, edge_with_bad_winding, first_crossing, nest, self_crossing, size_of_box, without_degenerate_edges,
};
use crate::method::Point;
use talweg_core::error::{Error, Result};
use talweg_core::scalar::{extent, signed_area};
use talweg_core::text::{format_significant, round_to};

/// The search for faults takes quadratic time, so a shape with more corners is repaired without one.
const MAX_CHECKED_CORNERS: usize = 20_000;

/// Gives a point as the user knows it, and the fewest digits that it needs.
type Locate<'a> = &'a dyn Fn(Point) -> (Point, usize);

/// An area, moved and scaled into the unit square.
#[derive(Clone, Debug)]
pub struct Outline {
    /// Outlines anticlockwise and holes clockwise.
    pub rings: Vec<Vec<Point>>,
    pub parts: usize,
    pub origin: Point,
    pub scale: f64,
    pub warnings: Vec<String>,
    /// What was wrong with each part that has been repaired.
    faults: Vec<String>,
}

impl Outline {
    /// Parts may touch or overlap.
    pub fn new(parts: Vec<Part>) -> Result<Self> {
        Self::placed(parts, &|point| (point, 0))
    }

    /// For parts whose coordinates are not the user's own.
    pub(crate) fn placed(parts: Vec<Part>, locate: Locate) -> Result<Self> {
        let corners = || parts.iter().flatten().flatten();
        let origin = [0, 1].map(|axis| extent(corners().map(|corner| corner[axis]))[0]);
        let scale = size_of_box(corners());
        let max_coordinate = corners().flatten().fold(0.0, |largest: f64, coordinate| largest.max(coordinate.abs()));
        if corners().count() < 3 || scale == 0.0 {
            return Err(Error::input("A shape needs at least three different corners."));
        }
        if max_coordinate > 1e50 || scale < (1e-10 * max_coordinate).max(1e-50) {
            return Err(Error::input("The shape is too large, or too small for its distance from the origin."));
        }

        let mut outline = Self { rings: vec![], parts: 0, origin, scale, warnings: vec![], faults: vec![] };
        let parts: Vec<Part> = parts.iter().filter(|part| !part.is_empty()).map(|part| outline.to_unit(part)).collect();
        if parts.iter().flatten().map(Vec::len).sum::<usize>() > MAX_CHECKED_CORNERS {
            outline.rings = union(&parts.concat())?;
            outline.parts = 1;
            outline.warnings.push("The parts were merged, and any crossings of their rings repaired.".into());
        } else {
            outline.add_parts(parts, locate)?;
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

    /// As [`nested`](Self::nested), but the first fault is an error.
    pub(crate) fn without_repairs(rings: Vec<Vec<Point>>) -> Result<Self> {
        let outline = Self::nested(rings)?;
        outline.faults.first().cloned().map_or(Ok(outline), |fault| Err(Error::input(fault)))
    }

    /// A point of the unit square in the coordinates that the parts had.
    pub fn to_native(&self, point: Point) -> Point {
        [0, 1].map(|axis| self.origin[axis] + self.scale * point[axis])
    }

    fn to_unit(&self, part: &Part) -> Part {
        let corner = |corner: &Point| [0, 1].map(|axis| (corner[axis] - self.origin[axis]) / self.scale);
        let ring = |(index, ring): (usize, &Vec<Point>)| canonical(ring.iter().map(corner).collect(), index == 0);
        part.iter().enumerate().map(ring).collect()
    }

    /// In the user's coordinates, with enough digits to find the point in the shape.
    fn format_point(&self, point: Point, locate: Locate) -> String {
        let (point, min_digits) = locate(self.to_native(point));
        let offset = self.origin[0].abs().max(self.origin[1].abs());
        let digits = min_digits.max(5 + libm::log10(1.0 + offset / self.scale) as usize);
        let format = |x: f64| {
            if x.abs() < 1e6 { format_significant(x, digits) } else { round_to(x, digits.max(7)).to_string() }
        };
        let [x, y] = point.map(format);
        format!("({x}, {y})")
    }

    /// Why the rings are not an outline and holes within it.
    fn fault(&self, rings: &[Vec<Point>], locate: Locate) -> Option<String> {
        let place = |point: Point| self.format_point(point, locate);
        if let Some(short) = rings.iter().find(|ring| ring.len() < 3) {
            let location = short.first().map_or(String::new(), |&corner| format!(" at {}", place(corner)));
            Some(format!("The ring{location} has fewer than three different corners."))
        } else if let Some(at) = rings.iter().find_map(|ring| self_crossing(ring)) {
            Some(format!("The outline crosses itself at {}.", place(at)))
        } else if let Some(at) = first_crossing(rings) {
            Some(format!("A hole crosses the outline or another hole at {}.", place(at)))
        } else {
            let [at, _] = edge_with_bad_winding(rings)?;
            Some(format!("The hole at {} lies outside its outline, or inside another hole.", place(at)))
        }
    }

    fn add_parts(&mut self, parts: Vec<Part>, locate: Locate) -> Result<()> {
        let mut trimmed_parts = Vec::new();
        for rings in parts {
            let cleaned = if let Some(fault) = self.fault(&rings, locate) {
                self.faults.push(fault);
                repaired(&rings)?
            } else {
                let cleaned = without_degenerate_edges(rings.clone());
                trimmed_parts.extend((cleaned != rings).then_some(rings[0][0]));
                cleaned
            };
            self.parts += usize::from(!cleaned.is_empty());
            self.rings.extend(cleaned);
        }

        let others =
            |count: usize| if count > 1 { format!(" So it is with {} more.", count - 1) } else { String::new() };
        if let Some(fault) = self.faults.first() {
            let others = others(self.faults.len());
            self.warnings.push(format!("{fault} That part was repaired, so that each of its loops is area.{others}"));
        }
        if let Some(&corner) = trimmed_parts.first() {
            let at = self.format_point(corner, locate);
            let others = others(trimmed_parts.len());
            self.warnings
                .push(format!("The part at {at} has edges with no area on either side, which are left out.{others}"));
        }
        Ok(())
    }
}
