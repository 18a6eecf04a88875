//! The outline of all that one sensor reaches. Along each ray that is one stretch, which begins at the sensor.

use super::walls::side;
use super::{Segment, Walls};
use crate::method::{Point, unit_circle_crossings};
use std::f64::consts::{PI, TAU};
use talweg_core::scalar::sorted_by;

const CIRCLE_CORNERS: usize = 96;
/// Rays pass a wall's end by this angle on either side.
const GRAZING_ANGLE: f64 = 1e-6;
/// The footprint's corners are exact on the circles behind up to so many walls.
const EXACT_DEPTH: i32 = 3;

/// The angles at which the outline may have a corner: at a wall's ends, and where it meets one of the circles.
fn corner_angles(walls: &[Segment], centre: Point, radius: f64, through: f64) -> Vec<f64> {
    let mut angles: Vec<f64> =
        (0..CIRCLE_CORNERS).map(|corner| TAU * corner as f64 / CIRCLE_CORNERS as f64 - PI).collect();
    for wall in walls {
        let [a, b] = wall.map(|end| [end[0] - centre[0], end[1] - centre[1]]);
        for [x, y] in [a, b] {
            angles.extend([-GRAZING_ANGLE, GRAZING_ANGLE].map(|offset| libm::atan2(y, x) + offset));
        }
        let d = [b[0] - a[0], b[1] - a[1]];
        for circle in (0..=EXACT_DEPTH).map(|depth| radius * through.powi(depth)).filter(|&circle| circle > 0.0) {
            let crossings = unit_circle_crossings(a.map(|x| x / circle), d.map(|x| x / circle));
            angles.extend(crossings.map(|t| libm::atan2(a[1] + t * d[1], a[0] + t * d[0])));
        }
    }
    sorted_by(&angles, |&angle| angle)
}

/// How far the ray from `ray[0]` through `ray[1]`, which is one unit away, goes before it meets the wall.
fn distance_to_wall(ray: Segment, wall: Segment) -> Option<f64> {
    let [at_start, after_one] = ray.map(|point| side(wall, point));
    let distance = at_start / (at_start - after_one);
    let is_between_ends = (side(ray, wall[0]) > 0.0) != (side(ray, wall[1]) > 0.0);
    (is_between_ends && distance > 1e-9).then_some(distance)
}

/// Anticlockwise. Its arcs are polygons around their circles, so that footprints leave no gap where discs leave none.
pub fn footprint(walls: &Walls, centre: Point, radius: f64) -> Vec<Point> {
    let radius = radius / libm::cos(PI / CIRCLE_CORNERS as f64);
    let near: Vec<Segment> = walls.within(radius, centre).collect();
    let corner = |angle: f64| {
        let (sin, cos) = libm::sincos(angle);
        let ray = [centre, [centre[0] + cos, centre[1] + sin]];
        let crossings: Vec<f64> = near.iter().filter_map(|&wall| distance_to_wall(ray, wall)).collect();
        let mut reach = radius;
        for crossing in sorted_by(&crossings, |&distance| distance) {
            if crossing < reach {
                reach = crossing.max(reach * walls.through);
            }
        }
        [centre[0] + reach * cos, centre[1] + reach * sin]
    };
    corner_angles(&near, centre, radius, walls.through).into_iter().map(corner).collect()
}
