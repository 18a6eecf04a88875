//! Drops the points of a line that would not show. A canvas takes about a microsecond to stroke each one.

use crate::geometry::{Rect, is_within};
use talweg_core::report::Point;

/// The most steps of a cycle that [`without_cycles`] finds.
const MAX_PERIOD: usize = 4;
/// Douglas and Peucker's method takes quadratic time on a zigzag, so it gets no more segments than this at once.
const MAX_SPAN: usize = 64;

/// The line without points that lie within `spacing` of the one kept before.
pub fn simplified(line: &[Point], spacing: f64) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::with_capacity(line.len());
    for &point in line {
        if !matches!(kept[..], [.., last] if is_within(last, point, spacing)) {
            kept.push(point);
        }
    }
    kept
}

/// Whether the first `period` points of `rest` lie within `spacing` of the last that many of `kept`.
fn repeats(kept: &[Point], rest: &[Point], period: usize, spacing: f64) -> bool {
    if kept.len() < period || rest.len() < period {
        return false;
    }
    let cycle = &kept[kept.len() - period..];
    for index in 0..period {
        if !is_within(cycle[index], rest[index], spacing) {
            return false;
        }
    }
    true
}

/// A path without the cycles that retrace the one kept before to within `spacing`, as an oscillating optimizer's do.
pub fn without_cycles(path: &[Point], spacing: f64) -> Vec<Point> {
    let mut kept = Vec::with_capacity(path.len());
    let mut rest = path;
    'points: while let [point, later @ ..] = rest {
        for period in 1..MAX_PERIOD + 1 {
            if repeats(&kept, rest, period, spacing) {
                rest = &rest[period..];
                continue 'points;
            }
        }
        kept.push(*point);
        rest = later;
    }
    kept
}

/// A curve with only its first point, and the lowest and the highest of each run within one column of pixels.
pub fn min_max_per_column(curve: &[Point]) -> Vec<Point> {
    let mut kept = curve[..curve.len().min(1)].to_vec();
    for run in curve.chunk_by(|a, b| a[0].floor() == b[0].floor() && (a[1] + b[1]).is_finite()) {
        let mut low = 0;
        let mut high = 0;
        for index in 1..run.len() {
            if run[index][1] < run[low][1] {
                low = index;
            }
            if run[index][1] >= run[high][1] {
                high = index;
            }
        }
        kept.push(run[low.min(high)]);
        kept.push(run[low.max(high)]);
    }
    kept
}

/// The index of the point that is farthest from the segment between the line's ends, if that is beyond `tolerance`.
fn farthest(line: &[Point], tolerance: f64) -> Option<usize> {
    let [[left, top], .., [right, bottom]] = *line else { return None };
    let dx = right - left;
    let dy = bottom - top;
    // The smallest number keeps a segment of no length from dividing 0 by 0.
    let squared_length = dx * dx + dy * dy + f64::MIN_POSITIVE;

    let mut farthest = None;
    let mut max_squared = tolerance * tolerance;
    for (index, &[x, y]) in line.iter().enumerate() {
        let share = (((x - left) * dx + (y - top) * dy) / squared_length).clamp(0.0, 1.0);
        let squared = (x - left - share * dx).powi(2) + (y - top - share * dy).powi(2);
        if squared > max_squared {
            max_squared = squared;
            farthest = Some(index);
        }
    }
    farthest.filter(|&index| index + 1 < line.len())
}

/// Adds the corners of `line` after its first point.
fn add_corners(line: &[Point], tolerance: f64, corners: &mut Vec<Point>) {
    let split = if line.len() > MAX_SPAN + 1 { Some(line.len() / 2) } else { farthest(line, tolerance) };
    match split {
        Some(index) => {
            add_corners(&line[..index + 1], tolerance, corners);
            add_corners(&line[index..], tolerance, corners);
        }
        None => corners.extend(line.last()),
    }
}

/// The points that keep a line without gaps within `tolerance` of its course (Douglas and Peucker).
pub fn corners(line: &[Point], tolerance: f64) -> Vec<Point> {
    let mut corners = line[..line.len().min(1)].to_vec();
    add_corners(line, tolerance, &mut corners);
    corners
}

/// The first of `points` in each cell of a grid over `area`. An oscillating path would draw the same dots many times.
pub fn one_per_cell(points: &[Point], area: &Rect, cell_size: f64) -> Vec<Point> {
    let columns = (area.width() / cell_size) as usize + 1;
    let cell_of = |[x, y]: Point| {
        let column = ((x - area.left) / cell_size) as usize;
        let row = ((y - area.top) / cell_size) as usize;
        row * columns + column
    };

    let mut is_free = vec![true; cell_of([area.right, area.bottom]) + 1];
    let mut kept = Vec::new();
    for &point in points {
        if area.contains(point) && is_free.get(cell_of(point)) == Some(&true) {
            is_free[cell_of(point)] = false;
            kept.push(point);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_keeps_each_columns_extremes_and_its_gaps() {
        let curve =
            [[0.1, 5.0], [0.2, 9.0], [0.3, 6.0], [0.4, 1.0], [0.5, 4.0], [0.6, 3.0], [0.7, f64::NAN], [2.0, 2.0]];
        let heights: Vec<String> =
            simplified(&min_max_per_column(&curve), 0.01).iter().map(|point| point[1].to_string()).collect();
        assert_eq!(heights.join(" ").replace("NaN ", ""), "5 9 1 2");
        assert!(heights.contains(&"NaN".into()));
    }

    #[test]
    fn each_square_keeps_one_dot() {
        let dots = [[1.0, 1.0], [9.0, 1.0], [1.5, 1.5], [1.0, 9.0], [20.0, 1.0]];
        assert_eq!(one_per_cell(&dots, &Rect::around([5.0, 5.0], 10.0, 10.0), 2.0), [dots[0], dots[1], dots[3]]);
    }

    #[test]
    fn an_oscillation_is_kept_again_whenever_it_has_drifted() {
        let zigzag: Vec<Point> = (0..1000).map(|step| [0.01 * f64::from(step), f64::from(step % 2) * 5.0]).collect();
        let kept = without_cycles(&zigzag, 0.39);
        assert_eq!(kept.len(), 50);
        assert!(zigzag.iter().all(|&point| kept.iter().any(|&near| is_within(point, near, 0.39))));
    }

    #[test]
    fn corners_stay_within_the_tolerance_and_keep_a_turn_back() {
        let arc: Vec<Point> = (0..=1000).map(|step| libm::sincos(f64::from(step) / 200.0).into()).collect();
        let kept = corners(&arc, 0.002);
        assert!(kept.len() < 70);
        for chord in kept.windows(2) {
            let [x, y] = crate::geometry::lerp(chord[0], chord[1], 0.5);
            assert!(x.hypot(y) >= 0.998);
        }

        let there_and_back = [[0.0, 0.0], [4.0, 0.0], [9.0, 0.0], [0.0, 0.0]];
        assert_eq!(corners(&there_and_back, 0.1), [[0.0, 0.0], [9.0, 0.0], [0.0, 0.0]]);
    }
}
