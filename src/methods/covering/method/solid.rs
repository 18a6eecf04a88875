//! Solids, and a certified interval around their covering radius.

use super::{Measure, Region, nearest};
use std::collections::BinaryHeap;
use std::f64::consts::PI;
use talweg_core::scalar::squared_distance;

pub type Place = [f64; 3];

/// The radius of the torus's tube, whose middle is the unit circle.
pub const TUBE: f64 = 0.4;

#[derive(Clone, Debug)]
pub enum Solid {
    /// The unit ball at the origin.
    Ball,
    Torus,
    /// A region raised from z = 0 to a height.
    Prism(Region, f64),
}

/// A box by its middle and the number of times that it has been halved.
struct Cell {
    middle: Place,
    depth: i32,
}

impl Solid {
    pub fn bounds(&self) -> [[f64; 2]; 3] {
        match self {
            Self::Ball => [[-1.0, 1.0]; 3],
            Self::Torus => [1.0 + TUBE, 1.0 + TUBE, TUBE].map(|reach| [-reach, reach]),
            Self::Prism(region, height) => [region.bounds()[0], region.bounds()[1], [0.0, *height]],
        }
    }

    pub fn volume(&self) -> f64 {
        match self {
            Self::Ball => 4.0 * PI / 3.0,
            Self::Torus => 2.0 * PI * PI * TUBE * TUBE,
            Self::Prism(region, height) => region.area() * height,
        }
    }

    /// The nearest point of the solid.
    pub fn project(&self, y: Place) -> Place {
        let within = |middle: Place, radius: f64| match squared_distance(&y, &middle).sqrt() {
            gap if gap <= radius => y,
            gap => [0, 1, 2].map(|axis| middle[axis] + (y[axis] - middle[axis]) * radius / gap),
        };
        match self {
            Self::Ball => within([0.0; 3], 1.0),
            Self::Torus => {
                let out = (y[0] * y[0] + y[1] * y[1]).sqrt();
                within(if out > 0.0 { [y[0] / out, y[1] / out, 0.0] } else { [1.0, 0.0, 0.0] }, TUBE)
            }
            Self::Prism(region, height) => {
                let [across, up] = region.project([y[0], y[1]]);
                [across, up, y[2].clamp(0.0, *height)]
            }
        }
    }

    /// The greatest distance from `centre` to a point of the solid.
    fn reach_from(&self, [x, y, z]: Place) -> f64 {
        match self {
            Self::Ball => 1.0 + libm::hypot(libm::hypot(x, y), z),
            Self::Torus => TUBE + libm::hypot(1.0 + libm::hypot(x, y), z),
            Self::Prism(region, height) => libm::hypot(region.reach_from([x, y]), z.abs().max((height - z).abs())),
        }
    }

    /// Branch and bound over boxes, until the interval is narrower than `tolerance` or `most_splits` are spent.
    /// Also gives the worst point that it met in each octant around each centre.
    pub fn certify(&self, centres: &[Place], tolerance: f64, most_splits: usize) -> (Measure, Vec<Place>) {
        let bounds = self.bounds();
        let half_widths = |depth: i32| bounds.map(|[low, high]| (high - low) / 2.0 * 0.5_f64.powi(depth));
        // One ball alone bounds the radius, which settles a ball that covers a ball without any boxes.
        let ceiling = centres.iter().map(|&centre| self.reach_from(centre)).fold(f64::INFINITY, f64::min);
        let mut cells = vec![Cell { middle: bounds.map(|[low, high]| (low + high) / 2.0), depth: 0 }];
        // Bits order positive numbers as their values do.
        let mut open = BinaryHeap::from([(ceiling.to_bits(), 0)]);
        let mut lower = 0.0;
        let mut worst = self.project(cells[0].middle);
        let mut witnesses = vec![(0.0, worst); 8 * centres.len()];
        for _ in 0..most_splits {
            let Some(&(_, index)) = open.peek().filter(|(upper, _)| f64::from_bits(*upper) - lower >= tolerance) else {
                break;
            };
            open.pop();
            let parent = cells[index].middle;
            let depth = cells[index].depth + 1;
            let a = half_widths(depth);
            for octant in 0..8 {
                let middle = [0, 1, 2].map(|i| parent[i] + if octant >> i & 1 == 1 { a[i] } else { -a[i] });
                let to_farthest_corner = |c: &Place| (0..3).map(|i| ((middle[i] - c[i]).abs() + a[i]).powi(2)).sum();
                let upper = centres.iter().map(to_farthest_corner).fold(f64::INFINITY, f64::min).sqrt().min(ceiling);
                if upper <= lower {
                    continue;
                }
                let inside = self.project(middle);
                if squared_distance(&inside, &middle) > squared_distance(&a, &[0.0; 3]) * (1.0 + 1e-9) {
                    continue;
                }
                let (owner, squared) = nearest(centres, inside);
                let distance = squared.sqrt();
                let side = |axis: usize| usize::from(inside[axis] > centres[owner][axis]) << axis;
                let witness = &mut witnesses[8 * owner + side(0) + side(1) + side(2)];
                if distance > witness.0 {
                    *witness = (distance, inside);
                }
                if distance > lower {
                    (lower, worst) = (distance, inside);
                }
                open.push((upper.to_bits(), cells.len()));
                cells.push(Cell { middle, depth });
            }
        }
        let upper = open.peek().map_or(lower, |(upper, _)| f64::from_bits(*upper).max(lower));
        let witnesses = witnesses.into_iter().filter(|(distance, _)| *distance > 0.0).map(|(_, place)| place);
        // Outwards, so that rounding cannot leave the radius outside.
        let lower = lower * (1.0 - 1e-14);
        let upper = upper * (1.0 + 1e-14);
        (Measure { lower, upper, worst: worst.to_vec() }, witnesses.collect())
    }
}
