//! The best and the median of each column, which show how much the horizontal axis matters.

use super::picture::Picture;
use talweg_core::report::{Arrays, Axis, Body, Figure, Point};
use talweg_core::scalar::{extent, sorted_by};
use talweg_lab::charts::{axis_around, curve, log_axis_around, plot, swatch};

/// The axis ends at this many times the lowest value.
const MAX_RATIO: f64 = 1e6;

/// `values` has one for each cell, of which lower is better. `None` if there is no line to draw.
pub(super) fn figure(
    arrays: &mut Arrays,
    x_axis: &Axis,
    picture: &Picture,
    values: &[f64],
    label: &str,
) -> Option<Figure> {
    let columns = picture.columns();
    // A run without a value is worse than any other.
    let worst_last = |value: &f64| if value.is_nan() { f64::INFINITY } else { *value };
    let sorted =
        |column: usize| sorted_by(&Vec::from_iter(values.iter().skip(column).step_by(columns).copied()), worst_last);
    let sorted = Vec::from_iter((0..columns).map(sorted));
    let [best, median]: [Vec<Point>; 2] = [0, sorted[0].len() / 2]
        .map(|place| picture.centres[0].iter().zip(&sorted).map(|(&x, column)| [x, column[place]]).collect());

    let [low, high] = extent(best.iter().chain(&median).map(|[_, value]| *value));
    if columns < 2 || low > high || picture.cells.iter().any(Option::is_none) {
        return None;
    }
    let y_axis = if low > 0.0 && high > 20.0 * low {
        log_axis_around(label, [low, high.min(MAX_RATIO * low)])
    } else {
        axis_around(label, [low, high], 0.05)
    };
    let layers = vec![curve(arrays, "median", swatch(1), &median), curve(arrays, "best", swatch(0), &best)];
    let caption = "For each column of the map, its best pixel and its median one. A line has a gap where that pixel has \
                   no value, as when its run diverged.";
    let body = Body::Plot(plot([x_axis.clone(), y_axis], 1.5, layers));
    Some(Figure::new("profile", "The best run and the median", caption, body).aside())
}
