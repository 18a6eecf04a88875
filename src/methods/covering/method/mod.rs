//! Covering a set K with n equal balls: minimize R(C) = max over y in K of minᵢ |y − cᵢ|.
//!
//! Centres are flat lists of coordinates, and bodies are about one unit across.

use talweg_core::scalar::squared_distance;

pub mod baselines;
mod body;
mod cloud;
pub mod polish;
mod polygon;
pub mod radius;
pub mod smoothed;
pub mod solid;

pub use body::{Body, Gauge, Measure};
pub use cloud::Cloud;
pub use polygon::{Point, Polygon, Region};
pub use solid::Solid;

pub const MOST_BALLS: usize = 500;

#[derive(Clone, Debug)]
pub struct Cover {
    pub centres: Vec<f64>,
    pub radius: f64,
}

/// The best cover that a method has found, and how that improved.
#[derive(Clone, Debug)]
pub struct Record {
    pub best: Cover,
    /// The work so far, in evaluations of the radius.
    pub evaluations: usize,
    /// The work and the radius at each improvement.
    pub curve: Vec<[f64; 2]>,
    pub starts: usize,
}

impl Default for Record {
    fn default() -> Self {
        Self { best: Cover { centres: vec![], radius: f64::INFINITY }, evaluations: 0, curve: vec![], starts: 0 }
    }
}

impl Record {
    /// Notes a cover that took `work` further evaluations.
    pub fn offer(&mut self, centres: &[f64], radius: f64, work: usize) {
        self.evaluations += work;
        if radius < self.best.radius {
            self.best = Cover { centres: centres.to_vec(), radius };
            self.curve.push([self.evaluations.max(1) as f64, radius]);
        }
    }
}

/// Flat centres as points in space.
fn places(centres: &[f64], dimension: usize) -> Vec<solid::Place> {
    centres.chunks(dimension).map(|centre| [0, 1, 2].map(|axis| centre.get(axis).copied().unwrap_or(0.0))).collect()
}

/// The index of the centre nearest to `y`, and its squared distance.
fn nearest<const N: usize>(centres: &[[f64; N]], y: [f64; N]) -> (usize, f64) {
    let gaps = centres.iter().map(|centre| squared_distance(centre, &y)).enumerate();
    gaps.fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}
