//! Solids, and a certified interval around their covering radius.

use super::{RadiusBounds, Region, nearest};
use serde::Serialize;
use std::collections::BinaryHeap;
use std::f64::consts::PI;
use talweg_core::scalar::squared_distance;

pub type Point3 = [f64; 3];

/// The radius of the torus's tube, whose centre line is the unit circle.
pub const TUBE_RADIUS: f64 = 0.4;

#[derive(Clone, Debug, Serialize)]
pub enum Solid {
    /// The unit ball at the origin.
    Ball,
    Torus,
    /// A region extruded from z = 0 to a height.
    Prism(Region, f64),
}

/// A box by its centre and the number of times that it has been halved.
struct Cell {
    centre: Point3,
    depth: i32,
}

impl Solid {
    pub fn bounds(&self) -> [[f64; 2]; 3] {
        match self {
            Self::Ball => [[-1.0, 1.0]; 3],
            Self::Torus => {
                [1.0 + TUBE_RADIUS, 1.0 + TUBE_RADIUS, TUBE_RADIUS].map(|half_width| [-half_width, half_width])
            }
            Self::Prism(region, height) => [region.bounds()[0], region.bounds()[1], [0.0, *height]],
        }
    }

    pub fn volume(&self) -> f64 {
        match self {
            Self::Ball => 4.0 * PI / 3.0,
            Self::Torus => 2.0 * PI * PI * TUBE_RADIUS * TUBE_RADIUS,
            Self::Prism(region, height) => region.area() * height,
        }
    }

    /// The nearest point of the solid.
    pub fn project(&self, y: Point3) -> Point3 {
        let project_to_ball = |centre: Point3, radius: f64| {
            let distance = squared_distance(&y, &centre).sqrt();
            if distance <= radius {
                y
            } else {
                [0, 1, 2].map(|axis| centre[axis] + (y[axis] - centre[axis]) * radius / distance)
            }
        };
        match self {
            Self::Ball => project_to_ball([0.0; 3], 1.0),
            Self::Torus => {
                let from_axis = (y[0] * y[0] + y[1] * y[1]).sqrt();
                let on_circle =
                    if from_axis > 0.0 { [y[0] / from_axis, y[1] / from_axis, 0.0] } else { [1.0, 0.0, 0.0] };
                project_to_ball(on_circle, TUBE_RADIUS)
            }
            Self::Prism(region, height) => {
                let on_floor = region.project([y[0], y[1]]);
                [on_floor[0], on_floor[1], y[2].clamp(0.0, *height)]
            }
        }
    }

    /// The greatest distance from `centre` to a point of the solid.
    fn max_distance_from(&self, [x, y, z]: Point3) -> f64 {
        match self {
            Self::Ball => 1.0 + libm::hypot(libm::hypot(x, y), z),
            Self::Torus => TUBE_RADIUS + libm::hypot(1.0 + libm::hypot(x, y), z),
            Self::Prism(region, height) => {
                libm::hypot(region.max_distance_from([x, y]), z.abs().max((height - z).abs()))
            }
        }
    }

    /// Branch and bound over boxes, until the interval is narrower than `tolerance` or `max_splits` are spent.
    /// Also gives the worst point that it met in each octant around each centre.
    pub fn certify(&self, centres: &[Point3], tolerance: f64, max_splits: usize) -> (RadiusBounds, Vec<Point3>) {
        let bounds = self.bounds();
        let half_widths = |depth: i32| bounds.map(|[low, high]| (high - low) / 2.0 * 0.5_f64.powi(depth));
        // One ball alone bounds the radius, which settles a ball that covers a ball without any boxes.
        let single_ball_bound =
            centres.iter().map(|&centre| self.max_distance_from(centre)).fold(f64::INFINITY, f64::min);
        let mut cells = vec![Cell { centre: bounds.map(|[low, high]| (low + high) / 2.0), depth: 0 }];
        // Bits order positive numbers as their values do.
        let mut open = BinaryHeap::from([(single_ball_bound.to_bits(), 0)]);
        let mut lower = 0.0;
        let mut worst = self.project(cells[0].centre);
        let mut witnesses = vec![(0.0, worst); 8 * centres.len()];

        for _ in 0..max_splits {
            let Some(&(upper_bits, index)) = open.peek() else { break };
            let is_wide = f64::from_bits(upper_bits) - lower >= tolerance;
            if !is_wide {
                break;
            }
            open.pop();

            let parent = cells[index].centre;
            let depth = cells[index].depth + 1;
            let a = half_widths(depth);
            for octant in 0..8 {
                let centre = [0, 1, 2].map(|i| parent[i] + if octant >> i & 1 == 1 { a[i] } else { -a[i] });
                let to_farthest_corner = |c: &Point3| (0..3).map(|i| ((centre[i] - c[i]).abs() + a[i]).powi(2)).sum();
                let upper =
                    centres.iter().map(to_farthest_corner).fold(f64::INFINITY, f64::min).sqrt().min(single_ball_bound);
                if upper <= lower {
                    continue;
                }
                let inside = self.project(centre);
                let misses_solid = squared_distance(&inside, &centre) > squared_distance(&a, &[0.0; 3]) * (1.0 + 1e-9);
                if misses_solid {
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
                    lower = distance;
                    worst = inside;
                }
                open.push((upper.to_bits(), cells.len()));
                cells.push(Cell { centre, depth });
            }
        }

        let upper = open.peek().map_or(lower, |(upper, _)| f64::from_bits(*upper).max(lower));
        let witnesses = witnesses.into_iter().filter(|(distance, _)| *distance > 0.0).map(|(_, point)| point);
        // Outwards, so that rounding cannot leave the radius outside.
        let lower = lower * (1.0 - 1e-14);
        let upper = upper * (1.0 + 1e-14);
        (RadiusBounds { lower, upper, worst: worst.to_vec() }, witnesses.collect())
    }
}
