//! Checks that rings bound an area, and puts them in one form, however they were written.

use crate::covering::{Point, Polygon, signed_area};
use crate::error::{Error, Result};
use crate::scalar::{arg_max, extent, sorted_by};
use crate::text::shown;

const MOST_CORNERS: usize = 20_000;
/// Corners and edges this near, as a share of the shape's size, touch.
const TOUCHING: f64 = 1e-9;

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

fn edges(ring: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    (0..ring.len()).map(|index| [ring[index], ring[(index + 1) % ring.len()]])
}

/// Where two edges cross, unless they only touch.
fn crossing([a, b]: [Point; 2], [c, d]: [Point; 2]) -> Option<Point> {
    let side = |from: Point, to: Point, point: Point| {
        signed_area(&[from, to, point]) / libm::hypot(to[0] - from[0], to[1] - from[1])
    };
    let straddles = |first: f64, second: f64| first.min(second) < -TOUCHING && first.max(second) > TOUCHING;
    let (before, after) = (side(c, d, a), side(c, d, b));
    (straddles(before, after) && straddles(side(a, b, c), side(a, b, d)))
        .then(|| [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * before / (before - after)))
}

/// Sweeps from left to right, so that only edges that overlap in x are compared.
fn first_crossing(rings: &[Vec<Point>]) -> Option<Point> {
    let edges = sorted_by(&rings.iter().flat_map(|ring| edges(ring)).collect::<Vec<_>>(), |[a, b]| a[0].min(b[0]));
    edges.iter().enumerate().find_map(|(index, &[a, b])| {
        let overlapping = edges[index + 1..].iter().take_while(|[c, d]| c[0].min(d[0]) <= a[0].max(b[0]));
        let mut near =
            overlapping.filter(|[c, d]| c[1].min(d[1]) <= a[1].max(b[1]) && c[1].max(d[1]) >= a[1].min(b[1]));
        near.find_map(|&other| crossing([a, b], other))
    })
}

/// A point just to the left of an edge's middle, or with a negative `side` to its right.
fn beside([a, b]: [Point; 2], side: f64) -> Point {
    let step = 100.0 * TOUCHING * side / libm::hypot(b[0] - a[0], b[1] - a[1]);
    [(a[0] + b[0]) / 2.0 - step * (b[1] - a[1]), (a[1] + b[1]) / 2.0 + step * (b[0] - a[0])]
}

/// An edge beside which the rings wind neither once nor not at all.
fn tangled_edge(rings: &[Vec<Point>]) -> Option<[Point; 2]> {
    let polygon = Polygon::new(rings.to_vec());
    let is_tangled =
        |edge: &[Point; 2]| [1.0, -1.0].iter().any(|&side| !(0..=1).contains(&polygon.winding(beside(*edge, side))));
    rings.iter().flat_map(|ring| edges(ring)).find(is_tangled)
}

/// Open, without repeats, in the given direction, and beginning at its lowest corner.
fn canonical(mut ring: Vec<Point>, anticlockwise: bool) -> Vec<Point> {
    ring.dedup_by(|next, last| (next[0] - last[0]).abs().max((next[1] - last[1]).abs()) < 1e-13);
    if ring.len() > 1 && ring.first() == ring.last() {
        ring.pop();
    }
    if (signed_area(&ring) > 0.0) != anticlockwise {
        ring.reverse();
    }
    let lowest = arg_max(ring.iter().map(|[x, y]| -y - 1e-6 * x));
    ring.rotate_left(lowest);
    ring
}

impl Outline {
    /// Each part is an outline and then its holes. Parts may touch or overlap.
    pub fn new(parts: Vec<Vec<Vec<Point>>>) -> Result<Self> {
        let corners = || parts.iter().flatten().flatten();
        let bounds = [0, 1].map(|axis| extent(corners().map(|corner| corner[axis])));
        let (origin, scale) =
            (bounds.map(|[low, _]| low), (bounds[0][1] - bounds[0][0]).max(bounds[1][1] - bounds[1][0]));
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
        let is_degrees = bounds[1].iter().all(|y| y.abs() <= 90.0) && reach <= 180.0 && reach > 2.0 * scale;
        let warning = "The coordinates look like degrees of longitude and latitude, but they are taken as planar, which \
                       stretches east–west distances. Project the shape to metres first.";
        let warnings = (is_degrees && corners().flatten().any(|x| x.fract() != 0.0)).then(|| warning.into());
        let mut outline = Self { rings: vec![], parts: 0, origin, scale, warnings: warnings.into_iter().collect() };
        parts.into_iter().filter(|part| !part.is_empty()).try_for_each(|part| outline.add(part))?;
        if outline.rings.iter().map(|ring| signed_area(ring)).sum::<f64>() < 1e-7 {
            return Err(Error::input("The shape has no area: its corners lie on a line, or its holes fill it."));
        }
        Ok(outline)
    }

    /// Rings in any order, of which those inside an odd number of others are holes.
    pub fn nested(rings: Vec<Vec<Point>>) -> Result<Self> {
        let rings: Vec<Vec<Point>> = rings.into_iter().filter(|ring| !ring.is_empty()).collect();
        // Each part so far, with the area inside its outline and outside its holes.
        let mut parts: Vec<(Vec<Vec<Point>>, Vec<Polygon>)> = Vec::new();
        for ring in sorted_by(&rings, |ring| -signed_area(ring).abs()) {
            let holds = |polygon: &Polygon| ring.iter().all(|&corner| polygon.winding(corner) != 0);
            let owner = parts.iter().position(|(_, polygons)| holds(&polygons[0]) && !polygons[1..].iter().any(holds));
            let owner = owner.unwrap_or_else(|| {
                parts.push(Default::default());
                parts.len() - 1
            });
            parts[owner].1.push(Polygon::new(vec![ring.clone()]));
            parts[owner].0.push(ring);
        }
        Self::new(parts.into_iter().map(|(rings, _)| rings).collect())
    }

    fn place(&self, corner: Point) -> String {
        let digits = 5 + libm::log10(1.0 + self.origin[0].abs().max(self.origin[1].abs()) / self.scale) as usize;
        let [x, y] = [0, 1].map(|axis| self.origin[axis] + self.scale * corner[axis]).map(|x| {
            if x.abs() < 1e6 { shown(x, digits) } else { crate::text::round_to(x, digits.max(7)).to_string() }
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
        self.rings.extend(rings);
        self.parts += 1;
        Ok(())
    }
}
