//! Rectangles of a plane, and the points at which they are sampled.

use talweg_core::report::{Axis, Point};

/// An interval for each coordinate.
pub(super) type Bounds = [[f64; 2]; 2];

/// Row by row, from edge to edge.
pub(super) fn grid_points(bounds: Bounds, [columns, rows]: [usize; 2]) -> Vec<Point> {
    let xs = Axis::new("", bounds[0], false).samples(columns);
    let ys = Axis::new("", bounds[1], false).samples(rows);
    ys.iter().flat_map(|&y| xs.iter().map(move |&x| [x, y])).collect()
}

/// Widens one of the two intervals about its middle, until the first is `aspect` times the second.
pub(super) fn with_aspect([x, y]: Bounds, aspect: f64) -> Bounds {
    let height = (y[1] - y[0]).max((x[1] - x[0]) / aspect);
    let resized = |[low, high]: [f64; 2], size: f64| [-0.5, 0.5].map(|side| (low + high) / 2.0 + side * size);
    [resized(x, aspect * height), resized(y, height)]
}
