//! The set to be covered, flat or solid.

use super::radius::ExactRadius;
use super::{Cloud, Point3, Region, Solid, points_in_space};
use serde::Serialize;
use talweg_core::random::Stream;
use talweg_core::scalar::squared_distance;

/// The width of a solid's certified interval.
const CERTIFICATE_WIDTH: f64 = 1e-5;
/// The limit on the boxes that are split to reach it.
const MAX_SPLITS: usize = 60_000;
const MAX_REJECTIONS: usize = 1000;
const MAX_LATTICE_POINTS: f64 = 250_000.0;

#[derive(Clone, Debug, Serialize)]
pub enum Body {
    Flat(Region),
    Solid(Solid),
}

/// The covering radius lies between `lower` and `upper`, which are equal in the plane.
#[derive(Clone, Debug)]
pub struct RadiusBounds {
    pub lower: f64,
    pub upper: f64,
    /// A point of the body at the distance `lower` from the nearest centre.
    pub worst: Vec<f64>,
}

#[derive(Clone, Copy)]
enum LatticeNodes {
    Centres,
    Corners,
}

pub(crate) fn cells_along([low, high]: [f64; 2], spacing: f64) -> f64 {
    ((high - low) / spacing).round().max(1.0)
}

impl Body {
    pub fn bounds(&self) -> Vec<[f64; 2]> {
        match self {
            Self::Flat(region) => region.bounds().to_vec(),
            Self::Solid(solid) => solid.bounds().to_vec(),
        }
    }

    pub fn dimension(&self) -> usize {
        if matches!(self, Self::Flat(_)) { 2 } else { 3 }
    }

    pub fn volume(&self) -> f64 {
        match self {
            Self::Flat(region) => region.area(),
            Self::Solid(solid) => solid.volume(),
        }
    }

    /// h: the side of a cube that holds one of `count` equal shares of the body.
    pub fn spacing(&self, count: usize) -> f64 {
        libm::pow(self.volume() / count as f64, 1.0 / self.dimension() as f64)
    }

    fn project(&self, y: Point3) -> Point3 {
        match self {
            Self::Flat(region) => {
                let projected = region.project([y[0], y[1]]);
                [projected[0], projected[1], 0.0]
            }
            Self::Solid(solid) => solid.project(y),
        }
    }

    /// Each centre moved to the nearest point of the body.
    pub fn confine(&self, centres: &[f64]) -> Vec<f64> {
        let dimension = self.dimension();
        let centres = points_in_space(centres, dimension);
        centres.into_iter().flat_map(|centre| self.project(centre).into_iter().take(dimension)).collect()
    }

    fn contains(&self, y: Point3) -> bool {
        match self {
            Self::Flat(region) | Self::Solid(Solid::Prism(region, _)) => region.contains([y[0], y[1]]),
            Self::Solid(solid) => solid.project(y) == y,
        }
    }

    /// A uniform point, by rejection sampling. For a sliver that is missed every time, it is a projected one.
    fn sample_point(&self, bounds: &[[f64; 2]], stream: &mut Stream) -> Point3 {
        let mut point_in_box = || {
            let mut point = [0.0; 3];
            for (coordinate, [low, high]) in point.iter_mut().zip(bounds) {
                *coordinate = low + (high - low) * stream.uniform();
            }
            point
        };
        for _ in 0..MAX_REJECTIONS {
            let point = point_in_box();
            if self.contains(point) {
                return point;
            }
        }
        self.project(point_in_box())
    }

    /// `count` uniform points of the body.
    pub fn sample(&self, count: usize, stream: &mut Stream) -> Vec<f64> {
        let bounds = self.bounds();
        let mut points = Vec::new();
        for _ in 0..count {
            points.extend(&self.sample_point(&bounds, stream)[..bounds.len()]);
        }
        points
    }

    /// The spacing of a lattice with about `count` points in the body, unless its box would then hold too many.
    fn lattice_spacing(&self, count: usize) -> f64 {
        let bounds = self.bounds();
        let mut spacing = self.spacing(count);
        while bounds.iter().map(|&side| cells_along(side, spacing)).product::<f64>() > MAX_LATTICE_POINTS {
            spacing *= 1.25;
        }
        spacing
    }

    /// A lattice over the body's box.
    fn lattice(&self, spacing: f64, nodes: LatticeNodes) -> Vec<Point3> {
        let bounds = self.bounds();
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let Some(&[low, high]) = bounds.get(axis) else { return vec![0.0] };
            let cells = cells_along([low, high], spacing);
            let (count, shift) = match nodes {
                LatticeNodes::Centres => (cells as usize, 0.5),
                LatticeNodes::Corners => (cells as usize + 1, 0.0),
            };
            (0..count).map(|i| low + (high - low) * (i as f64 + shift) / cells).collect()
        });

        let mut points = Vec::new();
        for &z in &zs {
            for &y in &ys {
                points.extend(xs.iter().map(|&x| [x, y, z]));
            }
        }
        points
    }

    /// About `count` evenly spread points of the interior.
    pub(super) fn interior(&self, count: usize) -> Vec<Point3> {
        let mut points = self.lattice(self.lattice_spacing(count), LatticeNodes::Centres);
        points.retain(|&y| self.contains(y));
        points
    }

    /// About `count` points of the interior, and the boundary at the same spacing.
    pub fn cloud(&self, count: usize) -> Cloud {
        let spacing = self.lattice_spacing(count);
        let mut points = self.lattice(spacing, LatticeNodes::Corners);
        let region = match self {
            Self::Flat(region) | Self::Solid(Solid::Prism(region, _)) => region,
            Self::Solid(solid) => {
                let project_if_near = |y: Point3| {
                    let projected = solid.project(y);
                    (squared_distance(&projected, &y) < spacing * spacing).then_some(projected)
                };
                return Cloud::new(points.into_iter().filter_map(project_if_near).collect(), 3);
            }
        };

        let mut heights: Vec<f64> = points.iter().map(|point| point[2]).collect();
        heights.dedup();
        points.retain(|&y| self.contains(y));
        let boundary = region.boundary_points(spacing);
        for z in heights {
            points.extend(boundary.iter().map(|&[x, y]| [x, y, z]));
        }

        // A sliver's boundary can be far longer than its volume suggests.
        let stride = points.len() / (8 * count) + 1;
        Cloud::new(points.into_iter().step_by(stride).collect(), self.dimension())
    }

    /// The exact radius, or a solid's certified interval.
    pub fn measure(&self, centres: &[f64]) -> RadiusBounds {
        match self {
            Self::Flat(region) => {
                let worst = ExactRadius::new(region).worst(centres.as_chunks().0);
                let radius = worst.squared_distance.sqrt();
                RadiusBounds { lower: radius, upper: radius, worst: worst.at.to_vec() }
            }
            Self::Solid(solid) => solid.certify(centres.as_chunks().0, CERTIFICATE_WIDTH, MAX_SPLITS).0,
        }
    }
}
