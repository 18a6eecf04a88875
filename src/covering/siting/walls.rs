//! Walls, and how far a sensor reaches through them: its radius times `through`ᵏ along a path that crosses k.

use super::samples::column_around;
use crate::method::{Point, nearest_on_segment};
use serde::Serialize;
use talweg_core::scalar::{distance, squared_distance};

/// One invocation of the shader must be able to visit all of them for 16 points.
pub(crate) const MAX_WALLS: usize = 3000;
/// A point whose cross product with a wall is below this lies on it, and so on both of its sides.
const ON_WALL: f64 = 1e-12;
/// Walls this near each other, as a share of the shape's size, are one.
const COINCIDING: f64 = 1e-7;
const SECTORS: usize = 64;

pub type Segment = [Point; 2];

#[derive(Clone, Serialize)]
pub struct Walls {
    pub segments: Vec<Segment>,
    /// What each wall multiplies the reach by.
    pub through: f64,
}

/// Positive to the left of the segment.
pub(super) fn side([a, b]: Segment, point: Point) -> f64 {
    (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])
}

/// A path through the joint of two walls crosses exactly one of them.
fn crosses(path: Segment, wall: Segment) -> bool {
    let [start, end] = path.map(|point| side(wall, point));
    start.min(end) < -ON_WALL && start.max(end) > ON_WALL && (side(path, wall[0]) > 0.0) != (side(path, wall[1]) > 0.0)
}

/// The one wall that two make, if they overlap along a line.
fn joined(first: Segment, second: Segment) -> Option<Segment> {
    let [a, b] = first;
    let length = distance(&a, &b);
    if second.iter().any(|&end| side(first, end).abs() > COINCIDING * length) {
        return None;
    }
    let along = |point: &Point| ((point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1])) / length;
    let [low, high] = if along(&second[0]) < along(&second[1]) { second } else { [second[1], second[0]] };
    let overlaps = along(&low) < length - COINCIDING && along(&high) > COINCIDING;
    overlaps.then(|| [if along(&low) < 0.0 { low } else { a }, if along(&high) > length { high } else { b }])
}

/// It grows with the angle of a direction, from 0 to `SECTORS`, and costs no arc tangent.
fn bearing([x, y]: Point) -> f64 {
    let share = x / (x.abs() + y.abs()).max(f64::MIN_POSITIVE);
    SECTORS as f64 / 4.0 * if y >= 0.0 { 1.0 - share } else { 3.0 + share }
}

/// Two rooms that share a wall both draw it, but it counts once.
pub(crate) fn without_overlaps(drawn: &[Segment]) -> Vec<Segment> {
    let mut segments: Vec<Segment> = Vec::new();
    for mut wall in drawn.iter().copied().filter(|[a, b]| distance(a, b) > COINCIDING) {
        segments.retain(|&other| joined(wall, other).inspect(|&both| wall = both).is_none());
        segments.push(wall);
    }
    segments
}

impl Walls {
    pub(crate) fn none() -> Self {
        Self { segments: vec![], through: 1.0 }
    }

    pub fn is_transparent(&self) -> bool {
        self.segments.is_empty() || self.through == 1.0
    }

    pub(super) fn within(&self, range: f64, of: Point) -> impl Iterator<Item = Segment> {
        let is_near = move |wall: &Segment| squared_distance(&nearest_on_segment(*wall, of), &of) <= range * range;
        self.segments.iter().copied().filter(is_near)
    }

    /// The walls within `range`, sorted by the directions in which they are seen.
    pub(super) fn seen_from(&self, from: Point, range: f64) -> View {
        let mut sectors = vec![Vec::new(); SECTORS];
        for wall in self.within(range, from) {
            let [a, b] = wall.map(|end| bearing([end[0] - from[0], end[1] - from[1]]));
            let [first, last] = if side(wall, from) > 0.0 { [a, b] } else { [b, a] };
            let width = (last - first).rem_euclid(SECTORS as f64);
            // A sector more on either side allows for rounding.
            for offset in 0..(width as usize + 4).min(SECTORS) {
                sectors[(first as usize + SECTORS - 1 + offset) % SECTORS].push(wall);
            }
        }
        View { from, range, through: self.through, sectors }
    }
}

pub(super) struct View {
    from: Point,
    range: f64,
    through: f64,
    sectors: Vec<Vec<Segment>>,
}

impl View {
    pub fn reaches(&self, to: Point) -> bool {
        self.needed_radius(to).is_some()
    }

    /// The indices of the `points` that it reaches. They are sorted by x.
    pub fn reached(&self, points: &[Point]) -> Vec<u32> {
        let column = column_around(points, self.from, self.range);
        column.filter(|&index| self.reaches(points[index])).map(|index| index as u32).collect()
    }

    /// The radius with which a sensor here reaches `to`, if that is within the range.
    pub fn needed_radius(&self, to: Point) -> Option<f64> {
        let mut needed = squared_distance(&self.from, &to).sqrt();
        if needed > self.range {
            return None;
        }
        // In this order the answer is the same from either end, to the last bit.
        let path = if self.from < to { [self.from, to] } else { [to, self.from] };
        let sector = bearing([to[0] - self.from[0], to[1] - self.from[1]]) as usize % SECTORS;
        for &wall in &self.sectors[sector] {
            if crosses(path, wall) {
                needed /= self.through;
                if needed > self.range {
                    return None;
                }
            }
        }
        Some(needed)
    }
}
