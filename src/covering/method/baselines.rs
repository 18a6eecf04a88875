//! The classic ways to place centres, each restarted until it has had its budget.

use super::{CoverProblem, Point, Point3, RadiusOracle, SearchHistory, nearest, points_in_space};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, plus_scaled, squared_distance};

const LLOYD_POINTS: usize = 2000;
const LLOYD_ROUNDS: usize = 100;
const MINIMAX_ROUNDS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) enum Baseline {
    FarthestPoint,
    Lloyd,
    MinimaxLloyd,
}

/// `None` if the points lie on a line.
fn circumcentre([a, b, c]: [Point; 3]) -> Option<Point> {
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

    // The circle is its centre and a point on it.
    let mut centre = points[0];
    let mut on_circle = points[0];
    let is_outside = |point: &Point, centre: &Point, on_circle: &Point| {
        squared_distance(point, centre) > squared_distance(on_circle, centre) * (1.0 + 1e-10) + 1e-24
    };
    for (i, a) in points.iter().enumerate() {
        if !is_outside(a, &centre, &on_circle) {
            continue;
        }
        centre = *a;
        on_circle = *a;
        for (j, b) in points[..i].iter().enumerate() {
            if !is_outside(b, &centre, &on_circle) {
                continue;
            }
            centre = [(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0];
            for c in &points[..j] {
                if is_outside(c, &centre, &on_circle) {
                    centre = circumcentre([*a, *b, *c]).unwrap_or(centre);
                }
            }
        }
    }
    centre
}

/// The centre of a nearly smallest ball around `points` (Bădoiu and Clarkson), or `start` if that is better.
fn enclosing_ball(points: &[Point3], start: Point3) -> Vec<f64> {
    let mut centre = start.to_vec();
    let mut best = centre.clone();
    let mut least = f64::INFINITY;
    for step in 0..24 {
        let farthest = points[arg_max(points.iter().map(|point| squared_distance(point, &centre)))];
        let squared_radius = squared_distance(&farthest, &centre);
        if squared_radius < least {
            least = squared_radius;
            best = centre.clone();
        }
        centre = plus_scaled(&centre, 1.0 / f64::from(8 + 3 * step), &plus_scaled(&farthest, -1.0, &centre));
    }
    best
}

/// For each centre, those of `points` that are in its Voronoi cell.
fn cells(points: &[Point3], centres: &[Point3]) -> Vec<Vec<Point3>> {
    let mut cells = vec![Vec::new(); centres.len()];
    for &point in points {
        let (owner, _) = nearest(centres, point);
        cells[owner].push(point);
    }
    cells
}

/// Moves each centre to the centre of the smallest ball around its cell.
pub fn minimax_round(oracle: &mut RadiusOracle, centres: &[f64]) -> Vec<f64> {
    match oracle {
        RadiusOracle::Exact(exact) => {
            let centres = centres.as_chunks().0;
            let moved =
                |(cell, &centre): (&Vec<Point>, &Point)| if cell.is_empty() { centre } else { enclosing_circle(cell) };
            exact.witnesses(centres).iter().zip(centres).flat_map(moved).collect()
        }
        RadiusOracle::Cloud(cloud) => {
            let centres = centres.as_chunks().0;
            let moved = |(cell, &centre): (&Vec<Point3>, &Point3)| {
                if cell.is_empty() { centre.to_vec() } else { enclosing_ball(cell, centre) }
            };
            cells(&cloud.points, centres).iter().zip(centres).flat_map(moved).collect()
        }
    }
}

/// Moves each centre to the centroid of its cell.
fn lloyd_round(grid: &[Point3], centres: &[f64], dimension: usize) -> Vec<f64> {
    let centres = points_in_space(centres, dimension);
    let mut sums = vec![[0.0; 3]; centres.len()];
    let mut counts = vec![0.0; centres.len()];
    for &point in grid {
        let (owner, _) = nearest(&centres, point);
        sums[owner] = [0, 1, 2].map(|axis| sums[owner][axis] + point[axis]);
        counts[owner] += 1.0;
    }

    let mut moved = Vec::new();
    for ((sum, count), centre) in sums.into_iter().zip(counts).zip(centres) {
        let centroid = if count > 0.0 { sum.map(|total| total / count) } else { centre };
        moved.extend(&centroid[..dimension]);
    }
    moved
}

/// Adds the point that is worst covered as a centre.
pub(crate) fn farthest_round(oracle: &mut RadiusOracle, centres: &[f64]) -> Vec<f64> {
    match oracle {
        RadiusOracle::Exact(exact) => [centres, &exact.worst(centres.as_chunks().0).at].concat(),
        RadiusOracle::Cloud(cloud) => {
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

    /// The best of as many starts as `budget` evaluations pay for, and at least one.
    pub(crate) async fn run(
        self,
        executor: &dyn Executor,
        problem: &CoverProblem,
        budget: usize,
        seed: u64,
    ) -> Result<SearchHistory> {
        let body = &problem.body;
        let dimension = body.dimension();
        let grid = if self == Self::Lloyd { body.interior(LLOYD_POINTS) } else { vec![] };
        let initial_balls = if self == Self::FarthestPoint { 1 } else { problem.balls };
        let max_rounds = match self {
            Self::FarthestPoint => problem.balls - 1,
            Self::Lloyd => LLOYD_ROUNDS,
            Self::MinimaxLloyd => MINIMAX_ROUNDS,
        };

        let mut oracle = problem.oracle();
        let mut history = SearchHistory::default();
        while history.starts == 0 || history.evaluations < budget {
            let mut centres = body.sample(initial_balls, &mut Stream::new(seed, "start", &[history.starts]));
            let mut rounds = 0;
            let mut has_converged = false;
            while rounds < max_rounds && !has_converged {
                executor.checkpoint().await?;
                let moved = problem.project(match self {
                    Self::FarthestPoint => farthest_round(&mut oracle, &centres),
                    Self::Lloyd => lloyd_round(&grid, &centres, dimension),
                    Self::MinimaxLloyd => minimax_round(&mut oracle, &centres),
                });
                has_converged = moved.len() == centres.len() && squared_distance(&moved, &centres) < 1e-16;
                centres = moved;
                rounds += 1;
            }

            // A cloud's radius is a lower bound, so only a cover that may be the best needs its certificate.
            let lower_bound = oracle.radius(&centres);
            let radius = if lower_bound < history.best.radius { body.measure(&centres).upper } else { lower_bound };
            history.record(&centres, radius, 1 + rounds * self.cost(dimension));
            history.starts += 1;
        }
        Ok(history)
    }
}
