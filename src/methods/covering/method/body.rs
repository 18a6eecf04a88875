//! The set to be covered, flat or solid, and the two ways to measure a cover of it.

use super::radius::Meter;
use super::solid::Place;
use super::{Cloud, Region, Solid};
use talweg_core::random::Stream;
use talweg_core::scalar::squared_distance;

/// The width of a solid's certified interval, and the most boxes that are split to reach it.
const CERTIFICATE: (f64, usize) = (1e-5, 60_000);
const MOST_LATTICE_POINTS: f64 = 250_000.0;

#[derive(Clone, Debug)]
pub enum Body {
    Flat(Region),
    Solid(Solid),
}

/// The covering radius lies between `lower` and `upper`, which are equal in the plane.
#[derive(Clone, Debug)]
pub struct Measure {
    pub lower: f64,
    pub upper: f64,
    /// A point of the body at the distance `lower` from the nearest centre.
    pub worst: Vec<f64>,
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

    fn project(&self, y: Place) -> Place {
        match self {
            Self::Flat(region) => {
                let [across, up] = region.project([y[0], y[1]]);
                [across, up, 0.0]
            }
            Self::Solid(solid) => solid.project(y),
        }
    }

    /// Each centre moved to the nearest point of the body.
    pub fn confine(&self, centres: &[f64]) -> Vec<f64> {
        super::places(centres, self.dimension())
            .into_iter()
            .flat_map(|centre| self.project(centre).into_iter().take(self.dimension()))
            .collect()
    }

    fn contains(&self, y: Place) -> bool {
        match self {
            Self::Flat(region) | Self::Solid(Solid::Prism(region, _)) => region.contains([y[0], y[1]]),
            Self::Solid(solid) => solid.project(y) == y,
        }
    }

    /// `count` uniform points of the body. A sliver that chance keeps missing gets the nearest point instead.
    pub fn sample(&self, count: usize, stream: &mut Stream) -> Vec<f64> {
        let bounds = self.bounds();
        let mut in_box =
            || [0, 1, 2].map(|i| bounds.get(i).map_or(0.0, |[low, high]| low + (high - low) * stream.uniform()));
        let mut point =
            || (0..1000).map(|_| in_box()).find(|&y| self.contains(y)).unwrap_or_else(|| self.project(in_box()));
        (0..count).flat_map(|_| point().into_iter().take(bounds.len())).collect()
    }

    /// A lattice over the body's box: the middles of its cells, or else their corners. Also gives its spacing.
    fn lattice(&self, mut spacing: f64, middles: bool) -> (Vec<Place>, f64) {
        let bounds = self.bounds();
        let cells = |[low, high]: &[f64; 2], spacing: f64| ((high - low) / spacing).round().max(1.0);
        while bounds.iter().map(|side| cells(side, spacing)).product::<f64>() > MOST_LATTICE_POINTS {
            spacing *= 1.25;
        }
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let Some(side @ &[low, high]) = bounds.get(axis) else { return vec![0.0] };
            let count = cells(side, spacing);
            let shift = if middles { 0.5 } else { 0.0 };
            (0..count as usize + usize::from(!middles))
                .map(|i| low + (high - low) * (i as f64 + shift) / count)
                .collect()
        });
        let x = &x;
        let y = &y;
        (z.iter().flat_map(|&z| y.iter().flat_map(move |&y| x.iter().map(move |&x| [x, y, z]))).collect(), spacing)
    }

    /// About `count` evenly spread points of the interior.
    pub fn interior(&self, count: usize) -> Vec<Place> {
        self.lattice(self.spacing(count), true).0.into_iter().filter(|&y| self.contains(y)).collect()
    }

    /// About `count` points of the interior, and the boundary at the same spacing.
    pub fn cloud(&self, count: usize) -> Cloud {
        let (lattice, spacing) = self.lattice(self.spacing(count), false);
        let (region, heights) = match self {
            Self::Flat(region) => (region, vec![0.0]),
            Self::Solid(Solid::Prism(region, _)) => {
                let mut heights: Vec<f64> = lattice.iter().map(|y| y[2]).collect();
                heights.dedup();
                (region, heights)
            }
            Self::Solid(solid) => {
                let near =
                    |y: Place| Some(solid.project(y)).filter(|foot| squared_distance(foot, &y) < spacing * spacing);
                return Cloud::new(lattice.into_iter().filter_map(near).collect(), 3);
            }
        };
        let rim = region.boundary_points(spacing);
        let walls = heights.iter().flat_map(|&z| rim.iter().map(move |&[x, y]| [x, y, z]));
        let points: Vec<Place> = lattice.into_iter().filter(|&y| self.contains(y)).chain(walls).collect();
        // A sliver's boundary can be far longer than its volume suggests.
        Cloud::new(points.iter().copied().step_by(points.len() / (8 * count) + 1).collect(), self.dimension())
    }

    /// The exact radius, or a solid's certified interval.
    pub fn measure(&self, centres: &[f64]) -> Measure {
        match self {
            Self::Flat(region) => {
                let worst = Meter::new(region).worst(centres.as_chunks().0);
                let radius = worst.squared_distance.sqrt();
                Measure { lower: radius, upper: radius, worst: worst.at.to_vec() }
            }
            Self::Solid(solid) => solid.certify(centres.as_chunks().0, CERTIFICATE.0, CERTIFICATE.1).0,
        }
    }
}

/// The radius that a search works with: exact in the plane, and on a cloud in a solid.
pub enum Gauge<'a> {
    Exact(Meter<'a>),
    Cloud(&'a Cloud),
}

impl<'a> Gauge<'a> {
    pub fn new(body: &'a Body, cloud: &'a Cloud) -> Self {
        match body {
            Body::Flat(region) => Self::Exact(Meter::new(region)),
            Body::Solid(_) => Self::Cloud(cloud),
        }
    }

    pub fn radius(&mut self, centres: &[f64]) -> f64 {
        match self {
            Self::Exact(meter) => meter.worst(centres.as_chunks().0).squared_distance.sqrt(),
            Self::Cloud(cloud) => cloud.radius(centres),
        }
    }
}
