//! The exact covering radius in the plane.
//!
//! The distance to a centre is convex, so on its Voronoi cell ∩ K it peaks at a corner of K, where the cell's edge
//! meets K's boundary, or at a vertex of the cell inside K.

use super::nearest;
use super::polygon::{Point, Polygon, Region, rim_shares};
use talweg_core::scalar::squared_distance;

/// Stands for a side of the box that every cell is cut from.
const BOX: usize = usize::MAX;
/// The order of the neighbours only affects the speed, so it is renewed after this many calls.
const CALLS_PER_SORT: usize = 48;

/// The centres that are nearest to a point, and that so hold it in place.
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
        // Weights under which the owners' directions cancel, along every way in which the point can move.
        let weights = match self.owners {
            Owners::One(i) => vec![(i, 1.0)],
            Owners::Two([i, j], d) => {
                let along = |ball: usize| u(ball)[0] * d[0] + u(ball)[1] * d[1];
                vec![(i, along(j)), (j, -along(i))]
            }
            Owners::Three([i, j, k]) => vec![(i, cross(j, k)), (j, cross(k, i)), (k, cross(i, j))],
        };
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let mut gradient = vec![0.0; 2 * centres.len()];
        for (ball, weight) in weights {
            (0..2).for_each(|axis| gradient[2 * ball + axis] -= weight / total * u(ball)[axis]);
        }
        gradient
    }
}

trait Sink {
    /// Witnesses at this squared distance or less are of no interest.
    fn floor(&self) -> f64;
    fn offer(&mut self, witness: Witness);
}

impl Sink for Witness {
    fn floor(&self) -> f64 {
        self.squared_distance
    }

    fn offer(&mut self, witness: Witness) {
        if witness.squared_distance > self.squared_distance {
            *self = witness;
        }
    }
}

/// Each ball's witnesses.
impl Sink for Vec<Vec<Point>> {
    fn floor(&self) -> f64 {
        -1.0
    }

    fn offer(&mut self, Witness { at, owners, .. }: Witness) {
        match owners {
            // A vertex is offered by each of its cells.
            Owners::One(i) | Owners::Three([i, ..]) => self[i].push(at),
            Owners::Two(pair, _) => pair.into_iter().for_each(|ball| self[ball].push(at)),
        }
    }
}

/// Follows the nearest centre along the edge from `a` to `b`.
fn scan_edge(a: Point, b: Point, centres: &[Point], sink: &mut impl Sink) {
    let (mut i, squared) = nearest(centres, a);
    sink.offer(Witness { at: a, squared_distance: squared, owners: Owners::One(i) });
    let d = [b[0] - a[0], b[1] - a[1]];
    // Squared distances to a + td differ by lines in t, and the nearest centre has the lowest line.
    let line =
        |centre: &Point| (2.0 * (d[0] * (a[0] - centre[0]) + d[1] * (a[1] - centre[1])), squared_distance(centre, &a));
    let mut t: f64 = 0.0;
    while squared_distance(&centres[i], &b) > sink.floor() {
        let (slope, height) = line(&centres[i]);
        let mut next = (1.0, BOX);
        for (j, (other_slope, other_height)) in centres.iter().map(line).enumerate() {
            if other_slope < slope && other_height - height < next.0 * (slope - other_slope) {
                next = ((other_height - height) / (slope - other_slope), j);
            }
        }
        if next.1 == BOX {
            return;
        }
        t = t.max(next.0);
        let at = [a[0] + t * d[0], a[1] + t * d[1]];
        sink.offer(Witness {
            at,
            squared_distance: squared_distance(&centres[i], &at),
            owners: Owners::Two([i, next.1], d),
        });
        i = next.1;
    }
}

fn scan_boundary(polygon: &Polygon, centres: &[Point], sink: &mut impl Sink) {
    for stretch in &polygon.stretches {
        if (nearest(centres, stretch.middle).1.sqrt() + stretch.reach).powi(2) > sink.floor() {
            stretch.corners.windows(2).for_each(|edge| scan_edge(edge[0], edge[1], centres, sink));
        }
    }
}

/// Measures covers of one region, and keeps its buffers between them.
pub struct Meter<'a> {
    region: &'a Region,
    /// The corners of a box a little larger than the region.
    frame: [Point; 4],
    /// For each centre, the others from near to far.
    neighbours: Vec<Vec<usize>>,
    calls: usize,
    /// A cell's vertices, each with the neighbour across the edge that begins there.
    cell: Vec<(Point, usize)>,
    clipped: Vec<(Point, usize)>,
}

impl<'a> Meter<'a> {
    pub fn new(region: &'a Region) -> Self {
        let [[left, right], [bottom, top]] = region.bounds().map(|[low, high]| [low - 1e-3, high + 1e-3]);
        let frame = [[left, bottom], [right, bottom], [right, top], [left, top]];
        Self { region, frame, neighbours: vec![], calls: 0, cell: vec![], clipped: vec![] }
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

    /// Cuts out cell `i`, relative to its centre. False if it lies within the squared distance `floor`.
    fn cut_cell(&mut self, centres: &[Point], i: usize, floor: f64) -> bool {
        let c = centres[i];
        let square = |[x, y]: Point| x * x + y * y;
        self.cell.clear();
        self.cell.extend(self.frame.map(|corner| ([corner[0] - c[0], corner[1] - c[1]], BOX)));
        let mut reach = f64::INFINITY;
        for &j in &self.neighbours[i] {
            let d = [centres[j][0] - c[0], centres[j][1] - c[1]];
            let half = square(d) / 2.0;
            let beyond = |v: &Point| v[0] * d[0] + v[1] * d[1] - half;
            if half >= 2.0 * reach || self.cell.iter().all(|(v, _)| beyond(v) <= 0.0) {
                continue;
            }
            self.clipped.clear();
            let (mut a, mut across) = self.cell[self.cell.len() - 1];
            let mut a_side = beyond(&a);
            for &(b, next_across) in &self.cell {
                let b_side = beyond(&b);
                if (a_side > 0.0) != (b_side > 0.0) {
                    let t = a_side / (a_side - b_side);
                    let crossing = [a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])];
                    self.clipped.push((crossing, if b_side > 0.0 { j } else { across }));
                }
                if b_side <= 0.0 {
                    self.clipped.push((b, next_across));
                }
                (a, across, a_side) = (b, next_across, b_side);
            }
            std::mem::swap(&mut self.cell, &mut self.clipped);
            reach = self.cell.iter().fold(-1.0, |reach, &(v, _)| if square(v) > reach { square(v) } else { reach });
            if reach <= floor {
                return false;
            }
        }
        true
    }

    fn scan(&mut self, centres: &[Point], sink: &mut impl Sink) {
        self.sort_neighbours(centres);
        match self.region {
            Region::Polygon(polygon) => scan_boundary(polygon, centres, sink),
            Region::Disk => {
                for &[x, y] in centres {
                    let size = (x * x + y * y).sqrt();
                    let opposite = if size > 1e-150 { [-x / size, -y / size] } else { [1.0, 0.0] };
                    let (owner, squared_distance) = nearest(centres, opposite);
                    sink.offer(Witness { at: opposite, squared_distance, owners: Owners::One(owner) });
                }
            }
        }
        for (i, c) in centres.iter().enumerate() {
            if !self.cut_cell(centres, i, sink.floor()) {
                continue;
            }
            let (mut before, mut j) = self.cell[self.cell.len() - 1];
            for &(v, k) in &self.cell {
                let at = [v[0] + c[0], v[1] + c[1]];
                let squared = v[0] * v[0] + v[1] * v[1];
                if squared > sink.floor() && j != BOX && k != BOX && self.region.contains(at) {
                    sink.offer(Witness { at, squared_distance: squared, owners: Owners::Three([i, j, k]) });
                }
                if j != BOX && j > i && matches!(self.region, Region::Disk) {
                    let d = [before[0] - v[0], before[1] - v[1]];
                    for at in rim_shares(at, d).map(|t| [at[0] + t * d[0], at[1] + t * d[1]]) {
                        let owners = Owners::Two([i, j], [-at[1], at[0]]);
                        sink.offer(Witness { at, squared_distance: squared_distance(&at, c), owners });
                    }
                }
                (before, j) = (v, k);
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
    pub fn witnesses(&mut self, centres: &[Point]) -> Vec<Vec<Point>> {
        let mut witnesses = vec![Vec::new(); centres.len()];
        self.scan(centres, &mut witnesses);
        witnesses
    }

    /// The edges between Voronoi cells, within the region's box.
    pub fn cell_edges(&mut self, centres: &[Point]) -> Vec<[Point; 2]> {
        self.sort_neighbours(centres);
        let mut edges = Vec::new();
        for (i, c) in centres.iter().enumerate() {
            if self.cut_cell(centres, i, -1.0) {
                let vertex = |index: usize| [0, 1].map(|axis| self.cell[index % self.cell.len()].0[axis] + c[axis]);
                let shared = (0..self.cell.len()).filter(|&index| (i + 1..BOX).contains(&self.cell[index].1));
                edges.extend(shared.map(|index| [vertex(index), vertex(index + 1)]));
            }
        }
        edges
    }
}
