//! Rectangles and polylines in pixels.

use talweg_core::report::Point;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

pub fn lerp(a: Point, b: Point, t: f64) -> Point {
    [a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t]
}

pub fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// False if either point is a gap.
pub fn is_within(a: Point, b: Point, radius: f64) -> bool {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) < radius * radius
}

pub fn offset(point: Point, [dx, dy]: Point) -> Point {
    [point[0] + dx, point[1] + dy]
}

impl Rect {
    pub fn around([x, y]: Point, width: f64, height: f64) -> Self {
        Self { left: x - width / 2.0, top: y - height / 2.0, right: x + width / 2.0, bottom: y + height / 2.0 }
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(&self) -> Point {
        [(self.left + self.right) / 2.0, (self.top + self.bottom) / 2.0]
    }

    /// The corners, with the first repeated.
    pub fn outline(&self) -> [Point; 5] {
        let Self { left, top, right, bottom } = *self;
        [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]
    }

    pub fn contains(&self, [x, y]: Point) -> bool {
        x >= self.left - 1e-6 && x <= self.right + 1e-6 && y >= self.top - 1e-6 && y <= self.bottom + 1e-6
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right && other.left < self.right && self.top < other.bottom && other.top < self.bottom
    }

    pub fn overlaps_any(&self, others: &[Self]) -> bool {
        others.iter().any(|other| self.overlaps(other))
    }

    /// The nearest point of the rectangle.
    pub fn nearest(&self, [x, y]: Point) -> Point {
        [x.max(self.left).min(self.right), y.max(self.top).min(self.bottom)]
    }

    /// The part of a segment that lies inside (Liang and Barsky).
    pub fn clip_segment(&self, a: Point, b: Point) -> Option<[Point; 2]> {
        if self.contains(a) && self.contains(b) {
            return Some([a, b]);
        }
        let mut enter = 0.0_f64;
        let mut leave = 1.0_f64;
        for (axis, low, high) in [(0, self.left, self.right), (1, self.top, self.bottom)] {
            let change = b[axis] - a[axis];
            if !change.is_finite() || (change == 0.0 && !(low..=high).contains(&a[axis])) {
                return None;
            } else if change != 0.0 {
                let [first, second] = [low, high].map(|edge| (edge - a[axis]) / change);
                enter = enter.max(first.min(second));
                leave = leave.min(first.max(second));
            }
        }
        (enter <= leave).then(|| [enter, leave].map(|t| self.nearest(lerp(a, b, t))))
    }

    /// The part of a polygon that lies inside (Sutherland and Hodgman).
    pub fn clip_polygon(&self, corners: &[Point]) -> Vec<Point> {
        let mut kept = corners.to_vec();
        // A corner at infinity, as 0 is on a log scale, would give no crossing.
        for corner in &mut kept {
            *corner = Self::around(self.centre(), 1e9, 1e9).nearest(*corner);
        }
        for (axis, edge, inwards) in
            [(0, self.left, 1.0), (0, self.right, -1.0), (1, self.top, 1.0), (1, self.bottom, -1.0)]
        {
            let is_inside = |point: Point| (point[axis] - edge) * inwards >= -1e-6;
            let corners = std::mem::take(&mut kept);
            for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                if is_inside(from) {
                    kept.push(from);
                }
                if is_inside(from) != is_inside(to) {
                    kept.push(lerp(from, to, (edge - from[axis]) / (to[axis] - from[axis])));
                }
            }
        }
        kept
    }

    /// The pieces of a line that lie inside. plotters would bend the rest into the corners.
    pub fn clip(&self, line: &[Point]) -> Vec<Vec<Point>> {
        let mut pieces: Vec<Vec<Point>> = Vec::new();
        for [from, to] in line.windows(2).filter_map(|pair| self.clip_segment(pair[0], pair[1])) {
            match pieces.last_mut() {
                Some(piece) if is_within(piece[piece.len() - 1], from, 1e-6) => piece.push(to),
                _ => pieces.push(vec![from, to]),
            }
        }
        pieces
    }
}

pub fn length(line: &[Point]) -> f64 {
    line.windows(2).map(|pair| distance(pair[0], pair[1])).sum()
}

/// Cuts a line into dashes. `pattern` alternates lengths of ink and gap.
pub fn dashed(line: &[Point], pattern: &[f64]) -> Vec<Vec<Point>> {
    let mut dashes = Vec::new();
    // The current dash or gap, its number, and the length that it has left.
    let mut piece = vec![line[0]];
    let mut index = 0;
    let mut remaining = pattern[0];

    for pair in line.windows(2) {
        let mut from = pair[0];
        let to = pair[1];
        while distance(from, to) > remaining {
            from = lerp(from, to, remaining / distance(from, to));
            piece.push(from);
            if index % 2 == 0 {
                dashes.push(piece);
            }
            piece = vec![from];
            index += 1;
            remaining = pattern[index % pattern.len()];
        }
        remaining -= distance(from, to);
        piece.push(to);
    }
    if index % 2 == 0 {
        dashes.push(piece);
    }
    dashes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_leaves_and_returns_is_cut_at_the_edges() {
        let rect = Rect::around([5.0, 5.0], 10.0, 10.0);
        let pieces = rect.clip(&[[5.0, 5.0], [15.0, 5.0], [5.0, 9.0], [f64::NAN, 0.0], [1.0, 1.0]]);
        assert_eq!(pieces, [[[5.0, 5.0], [10.0, 5.0]], [[10.0, 7.0], [5.0, 9.0]]]);
    }

    #[test]
    fn dashes_continue_around_corners() {
        let dashes = dashed(&[[0.0, 0.0], [4.0, 0.0], [4.0, 4.0]], &[5.0, 2.0]);
        assert_eq!(dashes, [vec![[0.0, 0.0], [4.0, 0.0], [4.0, 1.0]], vec![[4.0, 3.0], [4.0, 4.0]]]);
    }
}
