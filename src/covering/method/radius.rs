//! The exact covering radius in the plane.
//!
//! The distance to a centre is convex, so on its Voronoi cell ∩ K it peaks at a corner of K, where the cell's edge
//! meets K's boundary, or at a vertex of the cell inside K.

use super::nearest;
use super::polygon::{Point, Polygon, Region, unit_circle_crossings};
use talweg_core::scalar::squared_distance;

/// Stands for a side of the box that every cell is cut from.
const BOX: usize = usize::MAX;
/// The order of the neighbours only affects the speed, so it is renewed after this many calls.
const CALLS_PER_SORT: usize = 48;

/// The centres that are nearest to a point, and so determine it.
#[derive(Clone, Copy, Debug)]
pub enum Owners {
    One(usize),
    /// With the direction of the boundary there.
    Two([usize; 2], Point),
    Three([usize; 3]),
}

/// A point of K that may be the worst covered.
#[derive(Clone, Copy, Debug)]
pub struct Witness {
    pub at: Point,
    pub squared_distance: f64,
    pub owners: Owners,
}

impl Witness {
    /// The gradient of this point's distance as the centres move and it follows them.
    pub fn gradient(&self, centres: &[Point]) -> Vec<f64> {
        let distance = self.squared_distance.sqrt();
        let u = |ball: usize| [0, 1].map(|axis| (self.at[axis] - centres[ball][axis]) / distance);
        let cross = |a: usize, b: usize| u(a)[0] * u(b)[1] - u(a)[1] * u(b)[0];
        // Weights under which the owners' directions cancel, along every direction in which the point can move.
        let weights = match self.owners {
            Owners::One(i) => vec![(i, 1.0)],
            Owners::Two([i, j], d) => {
                let tangential = |ball: usize| u(ball)[0] * d[0] + u(ball)[1] * d[1];
                vec![(i, tangential(j)), (j, -tangential(i))]
            }
            Owners::Three([i, j, k]) => vec![(i, cross(j, k)), (j, cross(k, i)), (k, cross(i, j))],
        };
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let mut gradient = vec![0.0; 2 * centres.len()];
        for (ball, weight) in weights {
            for (axis, component) in u(ball).into_iter().enumerate() {
                gradient[2 * ball + axis] -= weight / total * component;
            }
        }
        gradient
    }
}

trait WitnessSink {
    /// Witnesses at this squared distance or less are of no interest.
    fn threshold(&self) -> f64;
    fn offer(&mut self, witness: Witness);
}

impl WitnessSink for Witness {
    fn threshold(&self) -> f64 {
        self.squared_distance
    }

    fn offer(&mut self, witness: Witness) {
        if witness.squared_distance > self.squared_distance {
            *self = witness;
        }
    }
}

/// Each ball's witnesses.
impl WitnessSink for Vec<Vec<Point>> {
    fn threshold(&self) -> f64 {
        -1.0
    }

    fn offer(&mut self, Witness { at, owners, .. }: Witness) {
        match owners {
            // A vertex is offered by each of its cells.
            Owners::One(i) | Owners::Three([i, ..]) => self[i].push(at),
            Owners::Two([i, j], _) => {
                self[i].push(at);
                self[j].push(at);
            }
        }
    }
}

/// The centres that can be the nearest to a point of one group of edges.
#[derive(Default)]
struct NearCentres {
    centres: Vec<Point>,
    /// Their indices among all the centres.
    balls: Vec<usize>,
}

/// Follows the nearest centre along the edge from `a` to `b`.
fn scan_edge(a: Point, b: Point, NearCentres { centres, balls }: &NearCentres, sink: &mut impl WitnessSink) {
    let (mut i, squared) = nearest(centres, a);
    sink.offer(Witness { at: a, squared_distance: squared, owners: Owners::One(balls[i]) });
    let d = [b[0] - a[0], b[1] - a[1]];
    // Squared distances to a + td differ by lines in t, and the nearest centre has the lowest line.
    let line =
        |centre: &Point| (2.0 * (d[0] * (a[0] - centre[0]) + d[1] * (a[1] - centre[1])), squared_distance(centre, &a));
    let mut t: f64 = 0.0;
    while squared_distance(&centres[i], &b) > sink.threshold() {
        let (slope, intercept) = line(&centres[i]);
        let mut next_t = 1.0;
        let mut next_owner = None;
        for (j, (other_slope, other_intercept)) in centres.iter().map(line).enumerate() {
            if other_slope < slope && other_intercept - intercept < next_t * (slope - other_slope) {
                next_t = (other_intercept - intercept) / (slope - other_slope);
                next_owner = Some(j);
            }
        }
        let Some(j) = next_owner else { return };

        t = t.max(next_t);
        let at = [a[0] + t * d[0], a[1] + t * d[1]];
        let owners = Owners::Two([balls[i], balls[j]], d);
        sink.offer(Witness { at, squared_distance: squared_distance(&centres[i], &at), owners });
        i = j;
    }
}

fn scan_boundary(polygon: &Polygon, centres: &[Point], near: &mut NearCentres, sink: &mut impl WitnessSink) {
    for group in &polygon.edge_groups {
        let upper_bound = nearest(centres, group.centre).1.sqrt() + group.radius;
        if upper_bound.powi(2) <= sink.threshold() {
            continue;
        }
        let is_near =
            |&ball: &usize| squared_distance(&centres[ball], &group.centre).sqrt() <= upper_bound + group.radius;
        near.balls.clear();
        near.balls.extend((0..centres.len()).filter(is_near));
        near.centres.clear();
        near.centres.extend(near.balls.iter().map(|&ball| centres[ball]));

        // Centres that are no numbers are near nothing.
        if !near.balls.is_empty() {
            group.corners.windows(2).for_each(|edge| scan_edge(edge[0], edge[1], near, sink));
        }
    }
}

/// On the unit circle, the distance to a centre peaks opposite to it.
fn scan_antipodes(centres: &[Point], sink: &mut impl WitnessSink) {
    for &[x, y] in centres {
        let length = (x * x + y * y).sqrt();
        let antipode = if length > 1e-150 { [-x / length, -y / length] } else { [1.0, 0.0] };
        let (owner, squared_distance) = nearest(centres, antipode);
        sink.offer(Witness { at: antipode, squared_distance, owners: Owners::One(owner) });
    }
}

/// Measures covers of one region, and keeps its buffers between them.
pub struct ExactRadius<'a> {
    region: &'a Region,
    /// The corners of a box a little larger than the region.
    bounding_box: [Point; 4],
    /// For each centre, the others from near to far.
    neighbours: Vec<Vec<usize>>,
    calls: usize,
    /// A cell's vertices, each with the neighbour across the edge that begins there.
    cell: Vec<(Point, usize)>,
    clipped: Vec<(Point, usize)>,
    near: NearCentres,
}

impl<'a> ExactRadius<'a> {
    pub fn new(region: &'a Region) -> Self {
        let [[left, right], [bottom, top]] = region.bounds().map(|[low, high]| [low - 1e-3, high + 1e-3]);
        let bounding_box = [[left, bottom], [right, bottom], [right, top], [left, top]];
        Self {
            region,
            bounding_box,
            neighbours: vec![],
            calls: 0,
            cell: vec![],
            clipped: vec![],
            near: NearCentres::default(),
        }
    }

    fn sort_neighbours(&mut self, centres: &[Point]) {
        if self.neighbours.len() != centres.len() {
            self.neighbours = (0..centres.len()).map(|_| (0..centres.len()).collect()).collect();
            self.calls = 0;
        }
        if self.calls.is_multiple_of(CALLS_PER_SORT) {
            for (order, centre) in self.neighbours.iter_mut().zip(centres) {
                order.sort_by_key(|&j| squared_distance(&centres[j], centre).to_bits());
            }
        }
        self.calls += 1;
    }

    /// Builds Voronoi cell `i`, relative to its centre, by clipping the box. False if it lies within the squared distance `threshold`.
    fn clip_cell(&mut self, centres: &[Point], i: usize, threshold: f64) -> bool {
        let c = centres[i];
        let squared_norm = |[x, y]: Point| x * x + y * y;
        self.cell.clear();
        self.cell.extend(self.bounding_box.map(|corner| ([corner[0] - c[0], corner[1] - c[1]], BOX)));
        let mut max_squared = f64::INFINITY;
        for &j in &self.neighbours[i] {
            let d = [centres[j][0] - c[0], centres[j][1] - c[1]];
            let half = squared_norm(d) / 2.0;
            let beyond = |v: &Point| v[0] * d[0] + v[1] * d[1] - half;
            if half >= 2.0 * max_squared || self.cell.iter().all(|(v, _)| beyond(v) <= 0.0) {
                continue;
            }
            self.clipped.clear();
            let (mut a, mut neighbour) = self.cell[self.cell.len() - 1];
            let mut a_side = beyond(&a);
            for &(b, next_neighbour) in &self.cell {
                let b_side = beyond(&b);
                if (a_side > 0.0) != (b_side > 0.0) {
                    let t = a_side / (a_side - b_side);
                    let crossing = [a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])];
                    self.clipped.push((crossing, if b_side > 0.0 { j } else { neighbour }));
                }
                if b_side <= 0.0 {
                    self.clipped.push((b, next_neighbour));
                }
                a = b;
                a_side = b_side;
                neighbour = next_neighbour;
            }
            std::mem::swap(&mut self.cell, &mut self.clipped);

            max_squared = -1.0;
            for &(vertex, _) in &self.cell {
                if squared_norm(vertex) > max_squared {
                    max_squared = squared_norm(vertex);
                }
            }
            if max_squared <= threshold {
                return false;
            }
        }
        true
    }

    fn scan(&mut self, centres: &[Point], sink: &mut impl WitnessSink) {
        self.sort_neighbours(centres);
        match self.region {
            Region::Polygon(polygon) => scan_boundary(polygon, centres, &mut self.near, sink),
            Region::Disk => scan_antipodes(centres, sink),
        }
        for (i, c) in centres.iter().enumerate() {
            if !self.clip_cell(centres, i, sink.threshold()) {
                continue;
            }
            let (mut previous, mut j) = self.cell[self.cell.len() - 1];
            for &(v, k) in &self.cell {
                let at = [v[0] + c[0], v[1] + c[1]];
                let squared = v[0] * v[0] + v[1] * v[1];
                if squared > sink.threshold() && j != BOX && k != BOX && self.region.contains(at) {
                    sink.offer(Witness { at, squared_distance: squared, owners: Owners::Three([i, j, k]) });
                }
                if j != BOX && j > i && matches!(self.region, Region::Disk) {
                    let d = [previous[0] - v[0], previous[1] - v[1]];
                    for at in unit_circle_crossings(at, d).map(|t| [at[0] + t * d[0], at[1] + t * d[1]]) {
                        let owners = Owners::Two([i, j], [-at[1], at[0]]);
                        sink.offer(Witness { at, squared_distance: squared_distance(&at, c), owners });
                    }
                }
                previous = v;
                j = k;
            }
        }
    }

    /// The point of the region that is farthest from every centre.
    pub fn worst(&mut self, centres: &[Point]) -> Witness {
        let mut worst = Witness { at: centres[0], squared_distance: 0.0, owners: Owners::One(0) };
        self.scan(centres, &mut worst);
        worst
    }

    /// For each centre, the points at which its distance can peak.
    pub(super) fn witnesses(&mut self, centres: &[Point]) -> Vec<Vec<Point>> {
        let mut witnesses = vec![Vec::new(); centres.len()];
        self.scan(centres, &mut witnesses);
        witnesses
    }

    /// The edges between Voronoi cells, within the region's box.
    pub fn cell_edges(&mut self, centres: &[Point]) -> Vec<[Point; 2]> {
        self.sort_neighbours(centres);
        let mut edges = Vec::new();
        for (i, c) in centres.iter().enumerate() {
            if self.clip_cell(centres, i, -1.0) {
                let vertex = |index: usize| [0, 1].map(|axis| self.cell[index % self.cell.len()].0[axis] + c[axis]);
                let shared = (0..self.cell.len()).filter(|&index| (i + 1..BOX).contains(&self.cell[index].1));
                edges.extend(shared.map(|index| [vertex(index), vertex(index + 1)]));
            }
        }
        edges
    }
}
