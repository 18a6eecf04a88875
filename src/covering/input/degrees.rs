//! Whether coordinates that declare no system could be longitude and latitude.

use super::Drawing;
use super::rings::edges;
use crate::method::Point;
use talweg_core::scalar::extent;

/// No land is nearer than this to longitude 0 and latitude 0.
const MIN_DEGREES_TO_LAND: f64 = 4.0;
/// A plan seldom lies farther than this from its origin, unless it is as large.
const FAR_FROM_ORIGIN: f64 = 30.0;
/// An outline with so many corners in all directions follows nature.
const MANY_CORNERS: usize = 30;

/// Whether most of the outline runs in two perpendicular directions, as a building's does.
fn is_rectilinear(rings: &[&Vec<Point>]) -> bool {
    // Four times an edge's angle is the same for all such edges.
    let mut resultant = [0.0; 2];
    let mut perimeter = 0.0;
    for [a, b] in rings.iter().flat_map(|ring| edges(ring)) {
        let length = libm::hypot(b[0] - a[0], b[1] - a[1]);
        let (sin, cos) = libm::sincos(4.0 * libm::atan2(b[1] - a[1], b[0] - a[0]));
        resultant[0] += length * cos;
        resultant[1] += length * sin;
        perimeter += length;
    }
    libm::hypot(resultant[0], resultant[1]) > 0.7 * perimeter
}

pub fn could_be_degrees(drawing: &Drawing) -> bool {
    let rings: Vec<&Vec<Point>> = drawing.parts.iter().flatten().collect();
    let corners = || rings.iter().copied().flatten();
    let [[west, east], [south, north]] = [0, 1].map(|axis| extent(corners().map(|corner| corner[axis])));
    let fits = west >= -180.001 && east <= 360.0 && south >= -90.0 && north <= 90.0;
    if !fits || drawing.page.is_some() {
        return false;
    }

    let size = (east - west).max(north - south);
    let to_origin = libm::hypot(west.max(-east).max(0.0), south.max(-north).max(0.0));
    let has_fractions = corners().flatten().any(|coordinate| coordinate.fract() != 0.0);
    let is_irregular = !is_rectilinear(&rings);

    let is_district = to_origin > 20.0 * size && has_fractions;
    let is_country = to_origin > FAR_FROM_ORIGIN && (is_irregular || east < 0.0 || north < 0.0);
    let is_coast = to_origin > MIN_DEGREES_TO_LAND && is_irregular && corners().count() >= MANY_CORNERS;
    let spans_date_line = west < -170.0 && east > 170.0;
    drawing.has_geographic_names || is_district || is_country || is_coast || spans_date_line
}
