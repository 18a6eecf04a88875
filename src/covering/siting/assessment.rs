//! What given sensors achieve.

use super::samples::column_around;
use super::{MAX_TIMES, Samples, Siting, Walls};
use crate::method::Point;
use crate::method::radius::ExactRadius;
use talweg_core::scalar::{arg_max, ranking};

/// A radius beyond so many widths of the shape counts as infinite.
const MAX_RADIUS: f64 = 1e6;

/// The share that is covered as sensors are added, each time the one that adds most.
pub(crate) struct CoverageCurve {
    /// The sensors' indices, in that order.
    pub order: Vec<usize>,
    /// With no sensor, with one, and so on.
    pub shares: Vec<f64>,
    /// The points that are not covered in the end.
    pub missed: Vec<Point>,
}

impl CoverageCurve {
    /// The first `fixed` sensors keep their places in the order.
    pub fn new(samples: &Samples, walls: &Walls, sensors: &[Point], fixed: usize, radius: f64, times: usize) -> Self {
        let reached = |&sensor: &Point| {
            let mut points = walls.seen_from(sensor, radius).reached(&samples.points);
            points.retain(|&point| samples.is_area[point as usize]);
            points
        };
        let lists: Vec<Vec<u32>> = sensors.iter().map(reached).collect();
        let mut counts = vec![0; samples.points.len()];
        // A sensor's gain only falls, so the last one that was counted bounds it.
        let mut gains: Vec<f64> = lists.iter().map(|list| list.len() as f64).collect();

        let mut order = Vec::new();
        let mut shares = vec![0.0];
        let mut covered = 0;
        while order.len() < sensors.len() {
            let is_fixed = order.len() < fixed;
            let next = if is_fixed { order.len() } else { arg_max(gains.iter().copied()) };
            let gain = lists[next].iter().filter(|&&point| counts[point as usize] < times).count() as f64;
            if gain < gains[next] && !is_fixed {
                gains[next] = gain;
                continue;
            }
            for &point in &lists[next] {
                counts[point as usize] += 1;
                covered += usize::from(counts[point as usize] == times);
            }
            gains[next] = f64::MIN;
            order.push(next);
            shares.push(covered as f64 / samples.area_count as f64);
        }

        let missed = (0..counts.len()).filter(|&point| samples.is_area[point] && counts[point] < times);
        Self { order, shares, missed: missed.map(|point| samples.points[point]).collect() }
    }
}

pub(crate) struct Assessment {
    /// The radius with which the sensors meet the requirements. It is infinite if none is enough.
    pub needed: f64,
    /// The point that needs it.
    pub worst: Point,
    /// The radius that is allowed, or else the one that is needed, up to one that spans the shape.
    pub radius: f64,
    pub curve: CoverageCurve,
}

/// For each sample, the radius with which enough sensors reach it. Those beyond `range` are infinite.
fn radii_within(range: f64, siting: &Siting, samples: &Samples, sensors: &[Point]) -> Vec<f64> {
    let last = siting.requirements.times - 1;
    let mut smallest = vec![[f64::INFINITY; MAX_TIMES]; samples.points.len()];
    for &sensor in sensors {
        let view = siting.requirements.walls.seen_from(sensor, range);
        for point in column_around(&samples.points, sensor, range) {
            if let Some(needed) =
                view.needed_radius(samples.points[point]).filter(|&needed| needed < smallest[point][last])
            {
                smallest[point][last] = needed;
                smallest[point].sort_by(f64::total_cmp);
            }
        }
    }
    smallest.into_iter().map(|radii| radii[last]).collect()
}

impl Assessment {
    /// The radius that is needed, and the point that needs it. A good `guess` saves time.
    pub fn needed_radius(siting: &Siting, samples: &Samples, sensors: &[Point], guess: f64) -> (f64, Point) {
        let requirements = siting.requirements;
        if requirements.is_exact() && !sensors.is_empty() {
            let worst = ExactRadius::new(siting.exact).worst(sensors);
            return (worst.squared_distance.sqrt(), worst.at);
        }
        let needed_within = |range: f64| {
            let radii = radii_within(range, siting, samples, sensors);
            let point = if requirements.share == 1.0 {
                arg_max(radii.iter().map(|radius| radius.min(f64::MAX)))
            } else {
                let ranked: Vec<usize> = ranking(&radii).into_iter().filter(|&point| samples.is_area[point]).collect();
                let count = (requirements.share * ranked.len() as f64).ceil() as usize;
                ranked[count.clamp(1, ranked.len()) - 1]
            };
            (radii[point], samples.points[point])
        };
        let (needed, worst) = needed_within(1.5 * guess);
        if needed.is_finite() { (needed, worst) } else { needed_within(MAX_RADIUS) }
    }

    pub fn new(siting: &Siting, samples: &Samples, sensors: &[Point], allowed: Option<f64>) -> Self {
        let requirements = siting.requirements;
        let guess = allowed.unwrap_or((siting.region.area() / sensors.len().max(1) as f64).sqrt());
        let (needed, worst) = Self::needed_radius(siting, samples, sensors, guess);

        let diagonal = siting.region.bounds().iter().map(|[low, high]| (high - low).powi(2)).sum::<f64>().sqrt();
        let radius = allowed.unwrap_or(if needed.is_finite() { needed } else { diagonal });
        let fixed = requirements.fixed.len();
        let curve = CoverageCurve::new(samples, &requirements.walls, sensors, fixed, radius, requirements.times);
        Self { needed, worst, radius, curve }
    }
}
