//! Finds each line's label a place beside it, clear of the other lines and labels.

use super::geometry::{Rect, between, gap, length, offset};
use crate::report::Point;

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
    let visible: Vec<(usize, Vec<Point>)> =
        line.windows(2).enumerate().filter_map(|(index, pair)| Some((index, area.clip(pair).pop()?))).collect();
    let spacing = (visible.iter().map(|(_, segment)| length(segment)).sum::<f64>() / MOST_SAMPLES).max(7.0);
    let (mut samples, mut ahead) = (Vec::new(), 0.0);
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

/// A place for each line, given its label's width, unless it is out of view. Labels keep clear of `taken` too.
pub(super) fn place(lines: &[(&[Point], f64)], area: &Rect, taken: &[Rect]) -> Vec<Option<Placement>> {
    let sampled: Vec<_> = lines.iter().map(|(line, _)| samples(line, area)).collect();
    let mut taken = taken.to_vec();
    let place_one = |(index, &(_, width)): (usize, &(&[Point], f64))| {
        let own = &sampled[index];
        let others =
            || sampled.iter().enumerate().filter(|(other, _)| *other != index).flat_map(|(_, samples)| samples);
        let score = |Placement { anchor, rect, .. }: &Placement| {
            let clearance = |(point, _): &(Point, f64)| gap(rect.nearest(*point), *point);
            let from_others = others().map(clearance).fold(16.0, f64::min);
            let from_own = own.iter().map(clearance).fold(4.0, f64::min);
            let unmistakable = others().map(|(point, _)| gap(*point, *anchor)).fold(40.0, f64::min);
            let fits = rect.outline().iter().all(|&corner| area.contains(corner))
                && !taken.iter().any(|other| other.overlaps(rect));
            2.0 * from_others + 8.0 * from_own + 0.5 * unmistakable + if fits { 1000.0 } else { 0.0 }
        };
        let (across, up) = (width / 2.0 + 8.0, HEIGHT / 2.0 + 6.0);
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
        let candidates = own.iter().step_by(own.len() / MOST_CANDIDATES + 1).flat_map(|&(anchor, time)| {
            shifts.map(|shift| Placement { anchor, time, rect: Rect::around(offset(anchor, shift), width, HEIGHT) })
        });
        let (_, best) = candidates
            .map(|candidate| (score(&candidate), candidate))
            .reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        taken.push(best.rect);
        Some(best)
    };
    lines.iter().enumerate().map(place_one).collect()
}
