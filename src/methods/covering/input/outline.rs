//! Checks that rings bound an area, and puts them in one form, however they were written.

use super::rings::{canonical, first_crossing, nest, tangled_edge, without_bare_edges};
use crate::covering::method::Point;
use talweg_core::error::{Error, Result};
use talweg_core::scalar::{extent, signed_area, sorted_by};
use talweg_core::text::format_significant;

const MOST_CORNERS: usize = 20_000;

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
        let reach = bounds.as_flattened().iter().fold(0.0, |reach: f64, end| reach.max(end.abs()));
        if corners().count() > MOST_CORNERS {
            return Err(Error::input(format!(
                "A shape has at most {MOST_CORNERS} corners, but this has {}. Simplify it.",
                corners().count()
            )));
        } else if corners().count() < 3 || scale == 0.0 {
            return Err(Error::input("A shape needs at least three different corners."));
        } else if reach > 1e50 || scale < (1e-10 * reach).max(1e-50) {
            return Err(Error::input("The shape is too large, or too small for its distance from the origin."));
        }
        let is_degrees = bounds[1].iter().all(|y| y.abs() <= 90.0)
            && reach <= 180.0
            && (reach > 2.0 * scale || origin[1] > scale / 2.0);
        let warning = "The coordinates look like degrees of longitude and latitude, but they are taken as planar, which \
                       stretches east–west distances. Project the shape to metres first.";
        let warnings = (is_degrees && corners().flatten().any(|x| x.fract() != 0.0)).then(|| warning.into());
        let mut outline = Self { rings: vec![], parts: 0, origin, scale, warnings: warnings.into_iter().collect() };
        parts.into_iter().filter(|part| !part.is_empty()).try_for_each(|part| outline.add(part))?;
        if outline.rings.iter().map(|ring| signed_area(ring)).sum::<f64>() < 1e-11 {
            return Err(Error::input("The shape has no area: its corners lie on a line, or its holes fill it."));
        }
        Ok(outline)
    }

    /// Rings in any order, of which those inside an odd number of others are holes.
    pub fn nested(rings: Vec<Vec<Point>>) -> Result<Self> {
        Self::new(nest(rings))
    }

    fn place(&self, corner: Point) -> String {
        let digits = 5 + libm::log10(1.0 + self.origin[0].abs().max(self.origin[1].abs()) / self.scale) as usize;
        let [x, y] = [0, 1].map(|axis| self.origin[axis] + self.scale * corner[axis]).map(|x| {
            if x.abs() < 1e6 {
                format_significant(x, digits)
            } else {
                talweg_core::text::round_to(x, digits.max(7)).to_string()
            }
        });
        format!("({x}, {y})")
    }

    fn add(&mut self, part: Vec<Vec<Point>>) -> Result<()> {
        let unit = |corner: &Point| [0, 1].map(|axis| (corner[axis] - self.origin[axis]) / self.scale);
        let rings: Vec<Vec<Point>> = part
            .iter()
            .enumerate()
            .map(|(index, ring)| canonical(ring.iter().map(unit).collect(), index == 0))
            .collect();
        if let Some(short) = rings.iter().find(|ring| ring.len() < 3) {
            let place = short.first().map_or(String::new(), |&corner| format!(" at {}", self.place(corner)));
            return Err(Error::input(format!("The ring{place} needs at least three different corners.")));
        }
        // A ring can also cross itself at one of its own corners, where a tangled stretch begins or ends.
        let at_corner = |ring: &Vec<Point>| {
            let edge = tangled_edge(&[canonical(ring.clone(), true)])?;
            let sorted = sorted_by(ring, |[x, y]| x + 1e-6 * y);
            Some(sorted.windows(2).find(|pair| pair[0] == pair[1]).map_or(edge[0], |pair| pair[0]))
        };
        if let Some(at) =
            rings.iter().find_map(|ring| first_crossing(std::slice::from_ref(ring)).or_else(|| at_corner(ring)))
        {
            return Err(Error::input(format!("The outline crosses itself at {}.", self.place(at))));
        } else if let Some(at) = first_crossing(&rings) {
            return Err(Error::input(format!("A hole crosses the outline or another hole at {}.", self.place(at))));
        } else if let Some([at, _]) = tangled_edge(&rings) {
            return Err(Error::input(format!(
                "The hole at {} lies outside its outline, or inside another hole.",
                self.place(at)
            )));
        }
        let bounding = without_bare_edges(rings.clone());
        if bounding != rings {
            self.warnings.push(format!(
                "The part at {} has edges with no area on either side, which are left out.",
                self.place(rings[0][0])
            ));
        }
        self.parts += usize::from(!bounding.is_empty());
        self.rings.extend(bounding);
        Ok(())
    }
}
