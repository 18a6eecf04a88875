//! Places each line's label beside it, clear of the other lines and labels.

use crate::geometry::{Rect, distance, lerp, offset};
use talweg_core::report::Point;

const HEIGHT: f64 = 15.0;
const MAX_SAMPLES: f64 = 150.0;
const MAX_CANDIDATES: usize = 30;
/// So many samples in a row are passed over together if they are far from a label.
const GROUP_SIZE: usize = 8;

pub(super) struct Placement {
    /// The point of the line that the label belongs to.
    pub anchor: Point,
    /// How far along the line that is, in steps.
    pub time: f64,
    pub rect: Rect,
}

/// Evenly spaced points of the part of a line that is in view.
#[derive(Default)]
struct Samples {
    points: Vec<Point>,
    times: Vec<f64>,
    /// Around each group of points.
    bounds: Vec<Rect>,
}

fn bounds(points: &[Point]) -> Rect {
    let mut bounds = Rect::around(points[0], 0.0, 0.0);
    for &[x, y] in points {
        bounds.left = bounds.left.min(x);
        bounds.top = bounds.top.min(y);
        bounds.right = bounds.right.max(x);
        bounds.bottom = bounds.bottom.max(y);
    }
    bounds
}

fn samples(line: &[Point], area: &Rect) -> Samples {
    let mut visible = Vec::with_capacity(line.len());
    let mut total_length = 0.0;
    for index in 1..line.len() {
        if let Some([from, to]) = area.clip_segment(line[index - 1], line[index]) {
            let length = distance(from, to);
            total_length += length;
            visible.push((index - 1, from, to, length));
        }
    }
    let spacing = (total_length / MAX_SAMPLES).max(7.0);

    let mut samples = Samples::default();
    // The distance of the next sample from the start of the segment.
    let mut next = 0.0;
    for &(index, from, to, length) in &visible {
        while next <= length {
            let t = if length > 0.0 { next / length } else { 0.0 };
            samples.points.push(lerp(from, to, t));
            samples.times.push(index as f64 + t);
            next += spacing;
        }
        next -= length;
    }
    for group in samples.points.chunks(GROUP_SIZE) {
        samples.bounds.push(bounds(group));
    }
    samples
}

/// The gap between two intervals. It is the inner loop, which even a module that is built for size must not call.
#[inline(always)]
fn gap([low, high]: [f64; 2], [other_low, other_high]: [f64; 2]) -> f64 {
    if other_high < low {
        low - other_high
    } else if other_low > high {
        other_low - high
    } else {
        0.0
    }
}

#[inline(always)]
fn squared_distance(rect: &Rect, xs: [f64; 2], ys: [f64; 2]) -> f64 {
    gap([rect.left, rect.right], xs).powi(2) + gap([rect.top, rect.bottom], ys).powi(2)
}

/// The room that is wanted around something, in pixels, and the penalty for each pixel that it lacks.
struct Clearance {
    wanted: f64,
    weight: f64,
}

const FROM_OWN_LINE: Clearance = Clearance { wanted: 4.0, weight: 8.0 };
const FROM_OTHER_LINES: Clearance = Clearance { wanted: 16.0, weight: 2.0 };
/// Far from the other lines, it is clear which one the label names.
const FROM_ANCHOR: Clearance = Clearance { wanted: 40.0, weight: 0.5 };
/// For a label that leaves the axes or covers another.
const MISFIT_PENALTY: f64 = 1000.0;

impl Clearance {
    fn penalty(&self, rect: &Rect, lines: &[&Samples]) -> f64 {
        let mut min_squared = self.wanted * self.wanted;
        for line in lines {
            let mut start = 0;
            for bounds in &line.bounds {
                if squared_distance(rect, [bounds.left, bounds.right], [bounds.top, bounds.bottom]) < min_squared {
                    for &[x, y] in &line.points[start..line.points.len().min(start + GROUP_SIZE)] {
                        let squared = squared_distance(rect, [x, x], [y, y]);
                        if squared < min_squared {
                            min_squared = squared;
                        }
                    }
                }
                start += GROUP_SIZE;
            }
        }
        self.weight * (self.wanted - min_squared.sqrt())
    }
}

/// The offsets from an anchor at which a label's centre is tried.
fn candidate_offsets(width: f64) -> [Point; 8] {
    let dx = width / 2.0 + 8.0;
    let dy = HEIGHT / 2.0 + 6.0;
    let diagonal = dx - 5.0;
    [[0.0, -dy], [dx, 0.0], [0.0, dy], [-dx, 0.0], [diagonal, -dy], [-diagonal, dy], [diagonal, dy], [-diagonal, -dy]]
}

/// The best place for the label of the line with the samples `own`. `others` are those of all other lines.
fn place_one(own: &Samples, others: &[&Samples], width: f64, area: &Rect, taken: &[Rect]) -> Option<Placement> {
    let mut best = None;
    let mut least_penalty = f64::INFINITY;
    let stride = own.points.len() / MAX_CANDIDATES + 1;
    for index in (0..own.points.len()).step_by(stride) {
        let anchor = own.points[index];
        let anchor_penalty = FROM_ANCHOR.penalty(&Rect::around(anchor, 0.0, 0.0), others);
        if anchor_penalty >= least_penalty {
            continue;
        }
        for shift in candidate_offsets(width) {
            let rect = Rect::around(offset(anchor, shift), width, HEIGHT);
            let is_inside = area.contains([rect.left, rect.top]) && area.contains([rect.right, rect.bottom]);
            let fits = is_inside && !rect.overlaps_any(taken);
            // Most places are ruled out before the costly terms.
            let mut penalty = if fits { anchor_penalty } else { anchor_penalty + MISFIT_PENALTY };
            if penalty < least_penalty {
                penalty += FROM_OWN_LINE.penalty(&rect, &[own]);
            }
            if penalty < least_penalty {
                penalty += FROM_OTHER_LINES.penalty(&rect, others);
            }
            if penalty < least_penalty {
                best = Some(Placement { anchor, time: own.times[index], rect });
                least_penalty = penalty;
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
        let mut others = Vec::new();
        for (line, samples) in sampled.iter().enumerate() {
            if line != index {
                others.push(samples);
            }
        }
        let placement = place_one(&sampled[index], &others, width, area, &taken);
        if let Some(placement) = &placement {
            taken.push(placement.rect);
        }
        placements.push(placement);
    }
    placements
}
