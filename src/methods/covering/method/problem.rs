//! A covering problem, and the radius that searches on it evaluate.

use super::radius::ExactRadius;
use super::{Body, Cloud};

pub struct CoverProblem {
    pub body: Body,
    /// Enough points to resolve each ball's share of the body.
    pub cloud: Cloud,
    pub balls: usize,
    /// Whether the centres must lie in the body, which the paper does not ask.
    pub confined: bool,
}

impl CoverProblem {
    pub fn new(body: Body, balls: usize, confined: bool) -> Self {
        let points =
            if body.dimension() == 2 { (64 * balls).clamp(400, 6000) } else { (160 * balls).clamp(1000, 6000) };
        Self { cloud: body.cloud(points), body, balls, confined }
    }

    /// h, the spacing between balls.
    pub fn spacing(&self) -> f64 {
        self.body.spacing(self.balls)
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
