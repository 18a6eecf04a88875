//! The classic ways to place centres, each restarted until it has had its budget.

use super::smoothed::Smoothing;
use super::solid::Place;
use super::{Gauge, Point, Record, nearest, places};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, plus_scaled, squared_distance};

const LLOYD_POINTS: usize = 2000;
const LLOYD_ROUNDS: usize = 100;
const MINIMAX_ROUNDS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    FarthestPoint,
    Lloyd,
    MinimaxLloyd,
}

fn circle_through([a, b, c]: [Point; 3]) -> Option<Point> {
    let u = [b[0] - a[0], b[1] - a[1]];
    let v = [c[0] - a[0], c[1] - a[1]];
    let uu = squared_distance(&a, &b);
    let vv = squared_distance(&a, &c);
    let twice_area = 2.0 * (u[0] * v[1] - u[1] * v[0]);
    let centre = [a[0] + (v[1] * uu - u[1] * vv) / twice_area, a[1] + (u[0] * vv - v[0] * uu) / twice_area];
    centre.iter().all(|coordinate| coordinate.is_finite()).then_some(centre)
}

/// The centre of the smallest circle around `points` (Welzl's incremental form).
fn enclosing_circle(points: &[Point]) -> Point {
    // Corners arrive in the order of their outline, which is the worst case; a prime stride scatters them.
    let stride = if points.len().is_multiple_of(7919) { 1 } else { 7919 };
    let points: Vec<Point> = (0..points.len()).map(|index| points[index * stride % points.len()]).collect();
    let is_outside = |point: &Point, (centre, rim): &(Point, Point)| {
        squared_distance(point, centre) > squared_distance(rim, centre) * (1.0 + 1e-10) + 1e-24
    };
    let mut circle = (points[0], points[0]);
    for (i, a) in points.iter().enumerate() {
        if !is_outside(a, &circle) {
            continue;
        }
        circle = (*a, *a);
        for (j, b) in points[..i].iter().enumerate() {
            if !is_outside(b, &circle) {
                continue;
            }
            circle.0 = [(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0];
            for c in &points[..j] {
                if is_outside(c, &circle) {
                    circle.0 = circle_through([*a, *b, *c]).unwrap_or(circle.0);
                }
            }
        }
    }
    circle.0
}

/// The centre of a nearly smallest ball around `points` (Bădoiu and Clarkson), or `centre` if that is better.
fn enclosing_ball(points: &[Place], centre: Place) -> Vec<f64> {
    let mut best = (f64::INFINITY, centre.to_vec());
    let mut moving = centre.to_vec();
    for step in 0..24 {
        let farthest = points[arg_max(points.iter().map(|point| squared_distance(point, &moving)))];
        if squared_distance(&farthest, &moving) < best.0 {
            best = (squared_distance(&farthest, &moving), moving.clone());
        }
        moving = plus_scaled(&moving, 1.0 / f64::from(8 + 3 * step), &plus_scaled(&farthest, -1.0, &moving));
    }
    best.1
}

/// Each centre's share of `points`.
fn cells(points: &[Place], centres: &[Place]) -> Vec<Vec<Place>> {
    let mut cells = vec![Vec::new(); centres.len()];
    points.iter().for_each(|&point| cells[nearest(centres, point).0].push(point));
    cells
}

/// Moves each centre to the centre of the smallest ball around its cell.
pub fn minimax_round(gauge: &mut Gauge, centres: &[f64]) -> Vec<f64> {
    match gauge {
        Gauge::Exact(meter) => {
            let centres = centres.as_chunks().0;
            let moved =
                |(cell, &centre): (&Vec<Point>, &Point)| if cell.is_empty() { centre } else { enclosing_circle(cell) };
            meter.witnesses(centres).iter().zip(centres).flat_map(moved).collect()
        }
        Gauge::Cloud(cloud) => {
            let centres = centres.as_chunks().0;
            let moved = |(cell, &centre): (&Vec<Place>, &Place)| {
                if cell.is_empty() { centre.to_vec() } else { enclosing_ball(cell, centre) }
            };
            cells(&cloud.points, centres).iter().zip(centres).flat_map(moved).collect()
        }
    }
}

/// Moves each centre to the centroid of its cell.
fn lloyd_round(grid: &[Place], centres: &[f64], dimension: usize) -> Vec<f64> {
    let centres = places(centres, dimension);
    let mut sums = vec![([0.0; 3], 0.0); centres.len()];
    for &point in grid {
        let (sum, count) = &mut sums[nearest(&centres, point).0];
        (*sum, *count) = ([0, 1, 2].map(|axis| sum[axis] + point[axis]), *count + 1.0);
    }
    let centroid = |(&(sum, count), centre): (&(Place, f64), Place)| {
        if count > 0.0 { sum.map(|total| total / count) } else { centre }
    };
    sums.iter().zip(centres).flat_map(|cell| centroid(cell).into_iter().take(dimension)).collect()
}

/// Adds the point that is worst covered as a centre.
pub fn farthest_round(gauge: &mut Gauge, centres: &[f64]) -> Vec<f64> {
    match gauge {
        Gauge::Exact(meter) => [centres, &meter.worst(centres.as_chunks().0).at].concat(),
        Gauge::Cloud(cloud) => {
            let worst = arg_max(cloud.points.iter().map(|&point| nearest(centres.as_chunks().0, point).1));
            [centres, &cloud.points[worst]].concat()
        }
    }
}

impl Baseline {
    /// How many evaluations of the radius take as long as one round, roughly, as timed on a square and a cube.
    fn cost(self, dimension: usize) -> usize {
        match (self, dimension) {
            (Self::FarthestPoint, 2) => 1,
            (Self::MinimaxLloyd, 2) => 2,
            (Self::FarthestPoint, _) => 3,
            (Self::Lloyd, _) => 12,
            (Self::MinimaxLloyd, _) => 16,
        }
    }

    /// The best of as many starts as `budget` evaluations pay for, and at least one, on the problem of `rival`.
    pub async fn run(self, executor: &dyn Executor, rival: &Smoothing<'_>, budget: usize) -> Result<Record> {
        let Smoothing { body, cloud, balls, seed, .. } = *rival;
        let mut gauge = Gauge::new(body, cloud);
        let mut record = Record::default();
        let dimension = body.dimension();
        let grid = if self == Self::Lloyd { body.interior(LLOYD_POINTS) } else { vec![] };
        let (first_balls, most_rounds) = match self {
            Self::FarthestPoint => (1, balls - 1),
            Self::Lloyd => (balls, LLOYD_ROUNDS),
            Self::MinimaxLloyd => (balls, MINIMAX_ROUNDS),
        };
        while record.starts == 0 || record.evaluations < budget {
            let mut centres = body.sample(first_balls, &mut Stream::new(seed, "start", &[record.starts]));
            let mut rounds = 0;
            while rounds < most_rounds {
                executor.checkpoint().await?;
                let moved = match self {
                    Self::FarthestPoint => farthest_round(&mut gauge, &centres),
                    Self::Lloyd => lloyd_round(&grid, &centres, dimension),
                    Self::MinimaxLloyd => minimax_round(&mut gauge, &centres),
                };
                let moved = rival.allowed(moved);
                let has_settled = moved.len() == centres.len() && squared_distance(&moved, &centres) < 1e-16;
                (centres, rounds) = (moved, rounds + 1);
                if has_settled {
                    break;
                }
            }
            // A cloud's radius is a lower bound, so only a cover that may be the best needs its certificate.
            let bound = gauge.radius(&centres);
            let radius = if bound < record.best.radius { body.measure(&centres).upper } else { bound };
            record.offer(&centres, radius, 1 + rounds * self.cost(dimension));
            record.starts += 1;
        }
        Ok(record)
    }
}
