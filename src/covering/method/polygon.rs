//! Sets in the plane: polygons with holes and several parts, and the unit disk.

use serde::Serialize;
use std::f64::consts::{PI, TAU};
use talweg_core::scalar::{extent, signed_area, sorted_by, squared_distance};

pub type Point = [f64; 2];

const EDGES_PER_GROUP: usize = 24;
const DISK_CORNERS: usize = 120;

/// Some consecutive edges, with a bounding circle by which a search can skip them together.
#[derive(Clone, Debug)]
pub(super) struct EdgeGroup {
    pub corners: Vec<Point>,
    pub centre: Point,
    pub radius: f64,
}

/// Outlines run anticlockwise and holes clockwise, so parts that touch or overlap make their union.
#[derive(Clone, Debug, Serialize)]
pub struct Polygon {
    rings: Vec<Vec<Point>>,
    /// Follows from the rings.
    #[serde(skip)]
    pub(super) edge_groups: Vec<EdgeGroup>,
}

/// The t between 0 and 1 at which a + td meets the unit circle.
pub(crate) fn unit_circle_crossings(a: Point, d: Point) -> impl Iterator<Item = f64> {
    let square = d[0] * d[0] + d[1] * d[1];
    let half = a[0] * d[0] + a[1] * d[1];
    let root = (half * half - square * (a[0] * a[0] + a[1] * a[1] - 1.0)).sqrt();
    [-root, root].map(|root| (root - half) / square).into_iter().filter(|t| (-1e-11..=1.0 + 1e-11).contains(t))
}

pub(crate) fn nearest_on_segment([a, b]: [Point; 2], y: Point) -> Point {
    let d = [b[0] - a[0], b[1] - a[1]];
    let t = ((y[0] - a[0]) * d[0] + (y[1] - a[1]) * d[1]) / (d[0] * d[0] + d[1] * d[1]).max(f64::MIN_POSITIVE);
    [0, 1].map(|axis| a[axis] + t.clamp(0.0, 1.0) * d[axis])
}

fn bounds_of<'a>(corners: impl Iterator<Item = &'a Point> + Clone) -> [[f64; 2]; 2] {
    [0, 1].map(|axis| extent(corners.clone().map(|corner| corner[axis])))
}

impl Polygon {
    /// The rings are open: the first corner is not repeated.
    pub fn new(rings: Vec<Vec<Point>>) -> Self {
        let mut edge_groups = Vec::new();
        for ring in &rings {
            for first in (0..ring.len()).step_by(EDGES_PER_GROUP) {
                let last = (first + EDGES_PER_GROUP).min(ring.len());
                let corners: Vec<Point> = (first..=last).map(|index| ring[index % ring.len()]).collect();
                let centre = bounds_of(corners.iter()).map(|[low, high]| (low + high) / 2.0);
                let radius = corners.iter().map(|corner| squared_distance(corner, &centre)).fold(0.0, f64::max).sqrt();
                edge_groups.push(EdgeGroup { corners, centre, radius: radius * (1.0 + 1e-12) });
            }
        }
        Self { rings, edge_groups }
    }

    pub(super) fn edge_count(&self) -> usize {
        self.rings.iter().map(Vec::len).sum()
    }

    /// The winding number of the rings around a point, counted anticlockwise.
    pub fn winding(&self, [x, y]: Point) -> i32 {
        let meets_ray = |group: &&EdgeGroup| (group.centre[1] - y).abs() <= group.radius;
        let edges = self.edge_groups.iter().filter(meets_ray).flat_map(|group| group.corners.windows(2));
        let mut winding = 0;
        for edge in edges {
            let a = edge[0];
            let b = edge[1];
            let crosses_ray = (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]);
            if crosses_ray {
                winding += if b[1] > a[1] { 1 } else { -1 };
            }
        }
        winding
    }

    fn nearest_on_boundary(&self, y: Point) -> Point {
        let mut nearest = y;
        let mut least = f64::INFINITY;
        for group in &self.edge_groups {
            if squared_distance(&group.centre, &y).sqrt() - group.radius > least.sqrt() {
                continue;
            }
            for edge in group.corners.windows(2) {
                let projected = nearest_on_segment([edge[0], edge[1]], y);
                let squared = squared_distance(&projected, &y);
                if squared < least {
                    least = squared;
                    nearest = projected;
                }
            }
        }
        nearest
    }
}

#[derive(Clone, Debug, Serialize)]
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
    pub fn max_distance_from(&self, centre: Point) -> f64 {
        match self {
            Self::Disk => 1.0 + libm::hypot(centre[0], centre[1]),
            Self::Polygon(polygon) => {
                let corners = polygon.rings.iter().flatten();
                corners.map(|corner| squared_distance(corner, &centre)).fold(0.0, f64::max).sqrt()
            }
        }
    }

    /// The parts of a segment that lie in the region.
    pub fn clip(&self, [a, b]: [Point; 2]) -> Vec<[Point; 2]> {
        let d = [b[0] - a[0], b[1] - a[1]];
        let mut cuts = vec![0.0, 1.0];
        let at = |t: f64| [a[0] + t * d[0], a[1] + t * d[1]];
        match self {
            Self::Disk => cuts.extend(unit_circle_crossings(a, d)),
            Self::Polygon(polygon) => {
                let is_near = |group: &&EdgeGroup| {
                    squared_distance(&group.centre, &at(0.5)).sqrt() <= group.radius + libm::hypot(d[0], d[1])
                };
                for edge in polygon.edge_groups.iter().filter(is_near).flat_map(|group| group.corners.windows(2)) {
                    let [before, after] = [a, b].map(|end| signed_area(&[edge[0], edge[1], end]));
                    let is_across = signed_area(&[a, b, edge[0]]) * signed_area(&[a, b, edge[1]]) <= 0.0;
                    if is_across && before * after < 0.0 {
                        cuts.push(before / (before - after));
                    }
                }
            }
        }

        let cuts = sorted_by(&cuts, |&t| t);
        let inside = cuts.windows(2).filter(|pair| self.contains(at((pair[0] + pair[1]) / 2.0)));
        inside.map(|pair| [at(pair[0]), at(pair[1])]).collect()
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
                let point = |piece: usize| [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * piece as f64 / pieces);
                points.extend((0..pieces as usize).map(point));
            }
        }
        points.dedup_by(|next, last| squared_distance(next, last) < spacing * spacing / 16.0);
        points
    }
}
