//! Sets in the plane: polygons with holes and several parts, and the unit disk.

use std::f64::consts::{PI, TAU};
use talweg_core::scalar::{extent, signed_area, sorted_by, squared_distance};

pub type Point = [f64; 2];

const EDGES_PER_STRETCH: usize = 24;
const DISK_CORNERS: usize = 120;

/// Some consecutive edges, with a circle around them by which they can be passed over together.
#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub corners: Vec<Point>,
    pub middle: Point,
    pub reach: f64,
}

/// Outlines run anticlockwise and holes clockwise, so parts that touch or overlap make their union.
#[derive(Clone, Debug)]
pub struct Polygon {
    rings: Vec<Vec<Point>>,
    pub(super) stretches: Vec<Stretch>,
}

/// The t between 0 and 1 at which a + td meets the unit circle.
pub(super) fn rim_shares(a: Point, d: Point) -> impl Iterator<Item = f64> {
    let square = d[0] * d[0] + d[1] * d[1];
    let half = a[0] * d[0] + a[1] * d[1];
    let root = (half * half - square * (a[0] * a[0] + a[1] * a[1] - 1.0)).sqrt();
    [-root, root].map(|root| (root - half) / square).into_iter().filter(|t| (-1e-11..=1.0 + 1e-11).contains(t))
}

fn bounds_of<'a>(corners: impl Iterator<Item = &'a Point> + Clone) -> [[f64; 2]; 2] {
    [0, 1].map(|axis| extent(corners.clone().map(|corner| corner[axis])))
}

impl Polygon {
    /// The rings are open: the first corner is not repeated.
    pub fn new(rings: Vec<Vec<Point>>) -> Self {
        let mut stretches = Vec::new();
        for ring in &rings {
            for first in (0..ring.len()).step_by(EDGES_PER_STRETCH) {
                let last = (first + EDGES_PER_STRETCH).min(ring.len());
                let corners: Vec<Point> = (first..=last).map(|index| ring[index % ring.len()]).collect();
                let middle = bounds_of(corners.iter()).map(|[low, high]| (low + high) / 2.0);
                let reach = corners.iter().map(|corner| squared_distance(corner, &middle)).fold(0.0, f64::max).sqrt();
                stretches.push(Stretch { corners, middle, reach: reach * (1.0 + 1e-12) });
            }
        }
        Self { rings, stretches }
    }

    /// How often the rings go round `point`, anticlockwise.
    pub fn winding(&self, [x, y]: Point) -> i32 {
        let in_the_way = |stretch: &&Stretch| (stretch.middle[1] - y).abs() <= stretch.reach;
        let edges = self.stretches.iter().filter(in_the_way).flat_map(|stretch| stretch.corners.windows(2));
        let crossing = |edge: &[Point]| {
            let a = edge[0];
            let b = edge[1];
            let crosses = (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]);
            if crosses { if b[1] > a[1] { 1 } else { -1 } } else { 0 }
        };
        edges.map(crossing).sum()
    }

    fn nearest_on_boundary(&self, y: Point) -> Point {
        let mut best = (f64::INFINITY, y);
        for stretch in &self.stretches {
            if squared_distance(&stretch.middle, &y).sqrt() - stretch.reach > best.0.sqrt() {
                continue;
            }
            for edge in stretch.corners.windows(2) {
                let a = edge[0];
                let d = [edge[1][0] - edge[0][0], edge[1][1] - edge[0][1]];
                let t = (((y[0] - a[0]) * d[0] + (y[1] - a[1]) * d[1]) / (d[0] * d[0] + d[1] * d[1])).clamp(0.0, 1.0);
                let foot = [a[0] + t * d[0], a[1] + t * d[1]];
                if squared_distance(&foot, &y) < best.0 {
                    best = (squared_distance(&foot, &y), foot);
                }
            }
        }
        best.1
    }
}

#[derive(Clone, Debug)]
pub enum Region {
    /// The unit disk at the origin.
    Disk,
    Polygon(Polygon),
}

impl Region {
    pub fn bounds(&self) -> [[f64; 2]; 2] {
        match self {
            Self::Disk => [[-1.0, 1.0]; 2],
            Self::Polygon(polygon) => bounds_of(polygon.rings.iter().flatten()),
        }
    }

    /// Where parts overlap, this counts both.
    pub fn area(&self) -> f64 {
        match self {
            Self::Disk => PI,
            Self::Polygon(polygon) => polygon.rings.iter().map(|ring| signed_area(ring)).sum(),
        }
    }

    pub fn contains(&self, y: Point) -> bool {
        match self {
            Self::Disk => y[0] * y[0] + y[1] * y[1] <= 1.0,
            Self::Polygon(polygon) => polygon.winding(y) != 0,
        }
    }

    /// The nearest point of the region.
    pub fn project(&self, y: Point) -> Point {
        match self {
            _ if self.contains(y) => y,
            Self::Disk => y.map(|coordinate| coordinate / libm::hypot(y[0], y[1])),
            Self::Polygon(polygon) => polygon.nearest_on_boundary(y),
        }
    }

    /// The greatest distance from `centre` to a point of the region.
    pub fn reach_from(&self, centre: Point) -> f64 {
        match self {
            Self::Disk => 1.0 + libm::hypot(centre[0], centre[1]),
            Self::Polygon(polygon) => polygon
                .rings
                .iter()
                .flatten()
                .map(|corner| squared_distance(corner, &centre))
                .fold(0.0, f64::max)
                .sqrt(),
        }
    }

    /// The parts of a segment that lie in the region.
    pub fn clip(&self, [a, b]: [Point; 2]) -> Vec<[Point; 2]> {
        let d = [b[0] - a[0], b[1] - a[1]];
        let mut shares = vec![0.0, 1.0];
        let at = |t: f64| [a[0] + t * d[0], a[1] + t * d[1]];
        match self {
            Self::Disk => shares.extend(rim_shares(a, d)),
            Self::Polygon(polygon) => {
                let is_near = |stretch: &&Stretch| {
                    squared_distance(&stretch.middle, &at(0.5)).sqrt() <= stretch.reach + libm::hypot(d[0], d[1])
                };
                for edge in polygon.stretches.iter().filter(is_near).flat_map(|stretch| stretch.corners.windows(2)) {
                    let [before, after] = [a, b].map(|end| signed_area(&[edge[0], edge[1], end]));
                    let is_across = signed_area(&[a, b, edge[0]]) * signed_area(&[a, b, edge[1]]) <= 0.0;
                    shares.extend((is_across && before * after < 0.0).then(|| before / (before - after)));
                }
            }
        }
        let shares = sorted_by(&shares, |&t| t);
        shares
            .windows(2)
            .filter(|pair| self.contains(at((pair[0] + pair[1]) / 2.0)))
            .map(|pair| [at(pair[0]), at(pair[1])])
            .collect()
    }

    /// The boundary as open rings; the disk's is an inscribed polygon.
    pub fn rings(&self) -> Vec<Vec<Point>> {
        match self {
            Self::Disk => {
                let corner = |index| libm::sincos(TAU * index as f64 / DISK_CORNERS as f64);
                vec![(0..DISK_CORNERS).map(corner).map(|(sin, cos)| [cos, sin]).collect()]
            }
            Self::Polygon(polygon) => polygon.rings.clone(),
        }
    }

    /// Points of the boundary about `spacing` apart, with the corners among them where edges are that long.
    pub fn boundary_points(&self, spacing: f64) -> Vec<Point> {
        let mut points: Vec<Point> = Vec::new();
        for ring in self.rings() {
            for (index, a) in ring.iter().enumerate() {
                let b = ring[(index + 1) % ring.len()];
                let pieces = (squared_distance(a, &b).sqrt() / spacing).ceil().clamp(1.0, 2000.0);
                let share = |piece: usize| [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * piece as f64 / pieces);
                points.extend((0..pieces as usize).map(share));
            }
        }
        points.dedup_by(|next, last| squared_distance(next, last) < spacing * spacing / 16.0);
        points
    }
}
