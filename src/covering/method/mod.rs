//! Covering a set K with n equal balls: minimize R(C) = max over y in K of minᵢ |y − cᵢ|.
//!
//! Centres are flat lists of coordinates, and bodies are about one unit across.

pub mod baselines;
mod body;
mod cloud;
mod job;
pub(super) mod polish;
mod polygon;
mod problem;
pub mod radius;
pub mod smoothed;
mod solid;

pub(crate) use body::cells_along;
pub use body::{Body, RadiusBounds};
pub use cloud::{Cloud, RankedCloud};
pub use polygon::{Point, Polygon, Region};
pub(crate) use polygon::{nearest_on_segment, unit_circle_crossings};
pub use problem::{CoverProblem, RadiusOracle};
pub use solid::{Point3, Solid, TUBE_RADIUS};

use serde::{Deserialize, Serialize};
use talweg_core::scalar::squared_distance;

pub(super) const MAX_BALLS: usize = 500;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cover {
    pub centres: Vec<f64>,
    pub radius: f64,
}

/// Is given the share of a search that is done, and its best cover once there is one.
pub type OnProgress<'a> = &'a dyn Fn(f64, Option<&Cover>);

/// The best cover that a method has found, and how that improved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchHistory {
    pub best: Cover,
    /// The work so far, in evaluations of the radius.
    pub evaluations: usize,
    /// The work and the radius at each improvement.
    pub improvements: Vec<[f64; 2]>,
    pub starts: usize,
}

impl Default for SearchHistory {
    fn default() -> Self {
        let best = Cover { centres: vec![], radius: f64::INFINITY };
        Self { best, evaluations: 0, improvements: vec![], starts: 0 }
    }
}

impl SearchHistory {
    /// Records a cover that took so many further `evaluations`.
    fn record(&mut self, centres: &[f64], radius: f64, evaluations: usize) {
        self.evaluations += evaluations;
        if radius < self.best.radius {
            self.best = Cover { centres: centres.to_vec(), radius };
            self.improvements.push([self.evaluations.max(1) as f64, radius]);
        }
    }
}

/// A flat list of coordinates as points, with z = 0 in the plane.
fn points_in_space(centres: &[f64], dimension: usize) -> Vec<Point3> {
    let point = |centre: &[f64]| [centre[0], centre[1], if dimension == 3 { centre[2] } else { 0.0 }];
    centres.chunks(dimension).map(point).collect()
}

/// The index of the centre nearest to `y`, and its squared distance.
fn nearest<const N: usize>(centres: &[[f64; N]], y: [f64; N]) -> (usize, f64) {
    let distances = centres.iter().map(|centre| squared_distance(centre, &y)).enumerate();
    distances.fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}
