//! A covering problem, and the radius that searches on it evaluate.

use super::radius::ExactRadius;
use super::{Body, Cloud, Region};

pub struct CoverProblem {
    pub body: Body,
    /// Enough points to resolve each ball's share of a solid. The plane needs none.
    pub cloud: Cloud,
    pub balls: usize,
    /// Whether the centres must lie in the body, which the paper does not ask.
    pub confined: bool,
}

impl CoverProblem {
    pub fn new(body: Body, balls: usize, confined: bool) -> Self {
        let cloud = match body {
            Body::Flat(_) => Cloud::new(vec![], 2),
            Body::Solid(_) => body.cloud((160 * balls).clamp(1000, 6000)),
        };
        Self { body, cloud, balls, confined }
    }

    /// h, the spacing between balls.
    pub fn spacing(&self) -> f64 {
        self.body.spacing(self.balls)
    }

    /// The multiplications that take about as long as one radius in a step on the CPU.
    pub(super) fn work_per_radius(&self) -> f64 {
        let per_ball = match &self.body {
            Body::Flat(Region::Disk) => 70 * self.balls,
            Body::Flat(Region::Polygon(polygon)) => 50 * (self.balls + polygon.edge_count()),
            Body::Solid(_) => self.cloud.points.len(),
        };
        self.balls as f64 * per_ball as f64
    }

    /// The nearest centres that are allowed.
    pub fn project(&self, centres: Vec<f64>) -> Vec<f64> {
        if self.confined { self.body.confine(&centres) } else { centres }
    }

    pub fn oracle(&self) -> RadiusOracle<'_> {
        match &self.body {
            Body::Flat(region) => RadiusOracle::Exact(ExactRadius::new(region)),
            Body::Solid(_) => RadiusOracle::Cloud(&self.cloud),
        }
    }
}

/// The radius that a search works with: exact in the plane, and on a cloud in a solid.
pub enum RadiusOracle<'a> {
    Exact(ExactRadius<'a>),
    Cloud(&'a Cloud),
}

impl RadiusOracle<'_> {
    pub fn radius(&mut self, centres: &[f64]) -> f64 {
        match self {
            Self::Exact(exact) => exact.worst(centres.as_chunks().0).squared_distance.sqrt(),
            Self::Cloud(cloud) => cloud.radius(centres),
        }
    }
}
