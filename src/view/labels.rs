//! Places each line's label beside it, clear of the other lines and labels.

use crate::geometry::{Rect, length, lerp, offset};
use talweg_core::report::Point;

const HEIGHT: f64 = 15.0;
const MAX_SAMPLES: f64 = 150.0;
const MAX_CANDIDATES: usize = 30;

pub(super) struct Placement {
    /// The point of the line that the label belongs to.
    pub anchor: Point,
    /// How far along the line that is, in steps.
    pub time: f64,
    pub rect: Rect,
}

/// Evenly spaced points of the line inside `area`, each with its time.
fn samples(line: &[Point], area: &Rect) -> Vec<(Point, f64)> {
    let mut visible = Vec::new();
    let mut total_length = 0.0;
    for (index, pair) in line.windows(2).enumerate() {
        if let Some(segment) = area.clip_segment(pair[0], pair[1]) {
            total_length += length(&segment);
            visible.push((index, segment));
        }
    }
    let spacing = (total_length / MAX_SAMPLES).max(7.0);

    let mut samples = Vec::new();
    // The distance of the next sample from the start of the segment.
    let mut next = 0.0;
    for (index, segment) in visible {
        let segment_length = length(&segment);
        while next <= segment_length {
            let t = if segment_length > 0.0 { next / segment_length } else { 0.0 };
            samples.push((lerp(segment[0], segment[1], t), index as f64 + t));
            next += spacing;
        }
        next -= segment_length;
    }
    samples
}

/// How far the nearest of `points` is from `rect`, up to `max_distance`.
fn clearance(rect: &Rect, points: &[Point], max_distance: f64) -> f64 {
    let outside = |value: f64, low: f64, high: f64| {
        if value < low {
            low - value
        } else if value > high {
            value - high
        } else {
            0.0
        }
    };
    let mut min_squared = max_distance * max_distance;
    for &[x, y] in points {
        let dx = outside(x, rect.left, rect.right);
        let dy = outside(y, rect.top, rect.bottom);
        if dx * dx + dy * dy < min_squared {
            min_squared = dx * dx + dy * dy;
        }
    }
    min_squared.sqrt()
}

/// The offsets from an anchor at which a label's centre is tried.
fn candidate_offsets(width: f64) -> [Point; 8] {
    let dx = width / 2.0 + 8.0;
    let dy = HEIGHT / 2.0 + 6.0;
    let diagonal = dx - 5.0;
    [[0.0, -dy], [dx, 0.0], [0.0, dy], [-dx, 0.0], [diagonal, -dy], [-diagonal, dy], [diagonal, dy], [-diagonal, -dy]]
}

/// The best place for the label of line `index`, given the samples of all lines.
fn place_one(lines: &[Vec<(Point, f64)>], index: usize, width: f64, area: &Rect, taken: &[Rect]) -> Option<Placement> {
    let mut best = None;
    let mut best_score = 0.0;
    let stride = lines[index].len() / MAX_CANDIDATES + 1;
    for &(anchor, time) in lines[index].iter().step_by(stride) {
        // Only points around the anchor can change a score.
        let neighbourhood = Rect::around(anchor, 2.0 * (width + 40.0), 80.0);
        let mut own_points = Vec::new();
        let mut other_points = Vec::new();
        for (line, samples) in lines.iter().enumerate() {
            let points = if line == index { &mut own_points } else { &mut other_points };
            for &(point, _) in samples {
                if neighbourhood.contains(point) {
                    points.push(point);
                }
            }
        }

        // Far from the other lines, it is clear which one the label names.
        let anchor_clearance = clearance(&Rect::around(anchor, 0.0, 0.0), &other_points, 40.0);
        for shift in candidate_offsets(width) {
            let rect = Rect::around(offset(anchor, shift), width, HEIGHT);
            let is_inside = rect.outline().iter().all(|&corner| area.contains(corner));
            let fits = is_inside && !rect.overlaps_any(taken);
            let score = 2.0 * clearance(&rect, &other_points, 16.0)
                + 8.0 * clearance(&rect, &own_points, 4.0)
                + 0.5 * anchor_clearance
                + if fits { 1000.0 } else { 0.0 };
            if best.is_none() || score > best_score {
                best = Some(Placement { anchor, time, rect });
                best_score = score;
            }
        }
    }
    best
}

/// A place for the label of each line, given the labels' `widths`, unless it is out of view. They avoid `taken`.
pub(super) fn place(lines: &[Vec<Point>], widths: &[f64], area: &Rect, mut taken: Vec<Rect>) -> Vec<Option<Placement>> {
    let sampled: Vec<_> = lines.iter().map(|line| samples(line, area)).collect();

    let mut placements = Vec::new();
    for (index, &width) in widths.iter().enumerate() {
        let placement = place_one(&sampled, index, width, area, &taken);
        if let Some(placement) = &placement {
            taken.push(placement.rect);
        }
        placements.push(placement);
    }
    placements
}
