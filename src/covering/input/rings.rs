//! The geometry of rings as users draw them: crossings, nesting, and edges that bound nothing.

use crate::method::{Point, Polygon, Region};
use std::collections::BTreeMap;
use talweg_core::scalar::{arg_max, distance, extent, signed_area, sorted_by};

/// Corners and edges this near, as a share of the shape's size, touch.
const TOUCHING: f64 = 1e-9;

pub fn edges(ring: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    (0..ring.len()).map(|index| [ring[index], ring[(index + 1) % ring.len()]])
}

/// The longer side of the box around some points.
pub fn size_of_box<'a>(points: impl Iterator<Item = &'a Point> + Clone) -> f64 {
    let [[left, right], [bottom, top]] = [0, 1].map(|axis| extent(points.clone().map(|point| point[axis])));
    (right - left).max(top - bottom).max(0.0)
}

/// Where two edges cross, unless they only touch.
fn crossing([a, b]: [Point; 2], [c, d]: [Point; 2]) -> Option<Point> {
    let side = |from: Point, to: Point, point: Point| {
        signed_area(&[from, to, point]) / libm::hypot(to[0] - from[0], to[1] - from[1])
    };
    let straddles = |first: f64, second: f64| first.min(second) < -TOUCHING && first.max(second) > TOUCHING;
    let before = side(c, d, a);
    let after = side(c, d, b);
    let crosses = straddles(before, after) && straddles(side(a, b, c), side(a, b, d));
    crosses.then(|| [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * before / (before - after)))
}

/// Sweeps from left to right, so that only edges that overlap in x are compared.
pub fn first_crossing(rings: &[Vec<Point>]) -> Option<Point> {
    let edges = sorted_by(&rings.iter().flat_map(|ring| edges(ring)).collect::<Vec<_>>(), |[a, b]| a[0].min(b[0]));
    edges.iter().enumerate().find_map(|(index, &[a, b])| {
        let overlapping = edges[index + 1..].iter().take_while(|[c, d]| c[0].min(d[0]) <= a[0].max(b[0]));
        let mut near =
            overlapping.filter(|[c, d]| c[1].min(d[1]) <= a[1].max(b[1]) && c[1].max(d[1]) >= a[1].min(b[1]));
        near.find_map(|&other| crossing([a, b], other))
    })
}

/// A point just to the left of an edge, or with a negative `side` to its right. It is not at the middle, where another
/// ring's corner is apt to touch.
fn beside([a, b]: [Point; 2], side: f64) -> Point {
    let step = 100.0 * TOUCHING * side / libm::hypot(b[0] - a[0], b[1] - a[1]);
    let share = 0.414_213_56;
    let dx = b[0] - a[0];
    let dy = b[1] - a[1];
    [a[0] + share * dx - step * dy, a[1] + share * dy + step * dx]
}

/// An edge beside which the winding number is neither 0 nor 1.
pub fn edge_with_bad_winding(rings: &[Vec<Point>]) -> Option<[Point; 2]> {
    let polygon = Polygon::new(rings.to_vec());
    let is_bad =
        |edge: &[Point; 2]| [1.0, -1.0].iter().any(|&side| !(0..=1).contains(&polygon.winding(beside(*edge, side))));
    rings.iter().flat_map(|ring| edges(ring)).find(is_bad)
}

/// Where a ring crosses itself, between two corners or at one.
pub fn self_crossing(ring: &[Point]) -> Option<Point> {
    if let Some(at) = first_crossing(&[ring.to_vec()]) {
        return Some(at);
    }
    // A crossing at a corner shows only in the winding number. The corner is then listed twice.
    let edge = edge_with_bad_winding(&[canonical(ring.to_vec(), true)])?;
    let sorted = sorted_by(ring, |[x, y]| x + 1e-6 * y);
    let repeated = sorted.windows(2).find(|pair| pair[0] == pair[1]);
    Some(repeated.map_or(edge[0], |pair| pair[0]))
}

/// Open, without repeats, in the given direction, and beginning at its lowest corner.
pub fn canonical(mut ring: Vec<Point>, anticlockwise: bool) -> Vec<Point> {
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

/// The same area without the edges that have none beside them: spikes, and holes' edges along the outline. They
/// would otherwise count as points to cover.
pub fn without_degenerate_edges(rings: Vec<Vec<Point>>) -> Vec<Vec<Point>> {
    let polygon = Polygon::new(rings.clone());
    let all = || rings.iter().flat_map(|ring| edges(ring));
    let is_degenerate = |edge: &[Point; 2]| [1.0, -1.0].iter().all(|&side| polygon.winding(beside(*edge, side)) == 0);
    let cuts: Vec<Point> = all().filter(is_degenerate).flatten().collect();
    if cuts.is_empty() {
        return rings;
    }

    // Each edge is split at the ends of degenerate edges, and its other pieces are kept.
    let mut successors_of: BTreeMap<[u64; 2], Vec<Point>> = BTreeMap::new();
    for [a, b] in all() {
        let is_on_edge = |cut: &Point| {
            signed_area(&[a, b, *cut]).abs() < TOUCHING * distance(&a, &b)
                && distance(&a, cut).max(distance(&b, cut)) < distance(&a, &b)
        };
        let stops: Vec<Point> = cuts.iter().copied().filter(is_on_edge).chain([a, b]).collect();
        let mut stops = sorted_by(&stops, |stop| distance(&a, stop));
        stops.dedup();
        for piece in stops.windows(2).map(|pair| [pair[0], pair[1]]).filter(|piece| !is_degenerate(piece)) {
            successors_of.entry(piece[0].map(f64::to_bits)).or_default().push(piece[1]);
        }
    }

    let mut joined = Vec::new();
    for first in successors_of.keys().copied().collect::<Vec<_>>() {
        let next = |corner: &Point| successors_of.get_mut(&corner.map(f64::to_bits))?.pop();
        let ring: Vec<Point> = std::iter::successors(Some(first.map(f64::from_bits)), next).skip(1).collect();
        if ring.len() > 2 {
            joined.push(ring);
        }
    }
    joined
}

/// An outline and then its holes, each also as a region.
#[derive(Default)]
struct NestedPart {
    rings: Vec<Vec<Point>>,
    regions: Vec<Region>,
}

/// Sorts rings into parts, each an outline and then its holes. A ring inside an odd number of others is a hole.
pub fn nest(rings: Vec<Vec<Point>>) -> Vec<Vec<Vec<Point>>> {
    let mut parts: Vec<NestedPart> = Vec::new();
    for ring in sorted_by(&rings, |ring| -signed_area(ring).abs()) {
        let longest = edges(&ring).max_by(|[a, b], [c, d]| distance(a, b).total_cmp(&distance(c, d)));
        // An empty ring is left out.
        let Some(longest) = longest else { continue };
        let size = distance(&longest[0], &longest[1]);
        let inner_point = beside(longest, 100.0 * size.copysign(signed_area(&ring)));

        // A hole may touch its outline.
        let is_within =
            |region: &Region| ring.iter().all(|corner| distance(&region.project(*corner), corner) <= 1e-7 * size);
        let encloses = |region: &Region| region.contains(inner_point) && is_within(region);
        let is_owner = |part: &NestedPart| encloses(&part.regions[0]) && !part.regions[1..].iter().any(encloses);
        let owner = parts.iter().position(is_owner).unwrap_or(parts.len());
        if owner == parts.len() {
            parts.push(NestedPart::default());
        }
        parts[owner].regions.push(Region::Polygon(Polygon::new(vec![ring.clone()])));
        parts[owner].rings.push(ring);
    }
    parts.into_iter().map(|part| part.rings).collect()
}
