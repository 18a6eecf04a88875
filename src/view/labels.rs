//! Finds each line's label a place beside it, clear of the other lines and labels.

use crate::geometry::{Rect, between, length, offset};
use talweg_core::report::Point;

const HEIGHT: f64 = 15.0;
const MOST_SAMPLES: f64 = 150.0;
const MOST_CANDIDATES: usize = 30;

pub(super) struct Placement {
    /// The point of the line that the label belongs to.
    pub anchor: Point,
    /// How far along the line that is, in steps.
    pub time: f64,
    pub rect: Rect,
}

/// Evenly spaced points of the line inside `area`, each with its time.
fn samples(line: &[Point], area: &Rect) -> Vec<(Point, f64)> {
    let visible: Vec<(usize, [Point; 2])> = line
        .windows(2)
        .enumerate()
        .filter_map(|(index, pair)| Some((index, area.clip_segment(pair[0], pair[1])?)))
        .collect();
    let spacing = (visible.iter().map(|(_, segment)| length(segment)).sum::<f64>() / MOST_SAMPLES).max(7.0);
    let mut samples = Vec::new();
    let mut ahead = 0.0;
    for (index, segment) in visible {
        let size = length(&segment);
        while ahead <= size {
            let share = if size > 0.0 { ahead / size } else { 0.0 };
            samples.push((between(segment[0], segment[1], share), index as f64 + share));
            ahead += spacing;
        }
        ahead -= size;
    }
    samples
}

/// How far the nearest of `points` is from `rect`, up to `enough`.
fn clearance(rect: &Rect, points: &[Point], enough: f64) -> f64 {
    let outside = |value: f64, low: f64, high: f64| {
        if value < low {
            low - value
        } else if value > high {
            value - high
        } else {
            0.0
        }
    };
    let mut least = enough * enough;
    for &[x, y] in points {
        let dx = outside(x, rect.left, rect.right);
        let dy = outside(y, rect.top, rect.bottom);
        if dx * dx + dy * dy < least {
            least = dx * dx + dy * dy;
        }
    }
    least.sqrt()
}

/// A place for each line, given its label's width, unless it is out of view. Labels keep clear of `taken` too.
pub(super) fn place(lines: &[(&[Point], f64)], area: &Rect, taken: &[Rect]) -> Vec<Option<Placement>> {
    let sampled: Vec<_> = lines.iter().map(|(line, _)| samples(line, area)).collect();
    let mut taken = taken.to_vec();
    let place_one = |(index, &(_, width)): (usize, &(&[Point], f64))| {
        let own = &sampled[index];
        let across = width / 2.0 + 8.0;
        let up = HEIGHT / 2.0 + 6.0;
        let slant = across - 5.0;
        let shifts = [
            [0.0, -up],
            [across, 0.0],
            [0.0, up],
            [-across, 0.0],
            [slant, -up],
            [-slant, up],
            [slant, up],
            [-slant, -up],
        ];
        let mut best: Option<(f64, Placement)> = None;
        for &(anchor, time) in own.iter().step_by(own.len() / MOST_CANDIDATES + 1) {
            // Only points around the anchor can change a score.
            let around = Rect::around(anchor, 2.0 * (width + 40.0), 80.0);
            let mut near = [Vec::new(), Vec::new()];
            for (line, samples) in sampled.iter().enumerate() {
                near[usize::from(line == index)]
                    .extend(samples.iter().map(|sample| sample.0).filter(|&point| around.contains(point)));
            }
            let unmistakable = clearance(&Rect::around(anchor, 0.0, 0.0), &near[0], 40.0);
            for rect in shifts.map(|shift| Rect::around(offset(anchor, shift), width, HEIGHT)) {
                let fits = rect.outline().iter().all(|&corner| area.contains(corner))
                    && !taken.iter().any(|other| other.overlaps(&rect));
                let score = 2.0 * clearance(&rect, &near[0], 16.0)
                    + 8.0 * clearance(&rect, &near[1], 4.0)
                    + 0.5 * unmistakable
                    + if fits { 1000.0 } else { 0.0 };
                if best.as_ref().is_none_or(|best| score > best.0) {
                    best = Some((score, Placement { anchor, time, rect }));
                }
            }
        }
        let (_, best) = best?;
        taken.push(best.rect);
        Some(best)
    };
    lines.iter().enumerate().map(place_one).collect()
}
