//! An outline with few enough corners to be searched and drawn.

use super::rings::canonical;
use crate::method::{Point, nearest_on_segment};
use std::collections::BTreeSet;
use talweg_core::scalar::{arg_max, signed_area, squared_distance};

/// An outline with more corners is simplified.
const MAX_SEARCHED_CORNERS: usize = 2000;
/// As shares of the shape's size. An archipelago keeps more corners, rather than grow coarser than the last.
const FIRST_TOLERANCE: f64 = 1e-5;
const LAST_TOLERANCE: f64 = 1e-2;

/// For each corner, the tolerance below which Douglas and Peucker's algorithm keeps it.
fn significance(ring: &[Point]) -> Vec<f64> {
    let mut tolerances = vec![0.0; ring.len()];
    tolerances[0] = f64::INFINITY;
    let mut spans = vec![(0, ring.len(), f64::INFINITY)];
    while let Some((first, last, enclosing)) = spans.pop() {
        if last - first < 2 {
            continue;
        }
        let chord = [ring[first], ring[last % ring.len()]];
        let offset = |corner: &Point| squared_distance(corner, &nearest_on_segment(chord, *corner));
        let farthest = first + 1 + arg_max(ring[first + 1..last].iter().map(offset));
        let tolerance = offset(&ring[farthest]).sqrt().min(enclosing);
        if tolerance > FIRST_TOLERANCE {
            tolerances[farthest] = tolerance;
            spans.extend([(first, farthest, tolerance), (farthest, last, tolerance)]);
        }
    }
    tolerances
}

/// A hole that collapses is filled. An island stays as a triangle, so that the search still reaches it.
fn within(tolerance: f64, rings: &[Vec<Point>], significances: &[Vec<f64>]) -> Vec<Vec<Point>> {
    let mut kept = Vec::new();
    let mut cells_with_islands = BTreeSet::new();
    for (ring, significance) in rings.iter().zip(significances) {
        let is_outline = signed_area(ring) > 0.0;
        let corners = ring.iter().zip(significance).filter(|(_, significance)| **significance > tolerance);
        let corners: Vec<Point> = corners.map(|(corner, _)| *corner).collect();

        // Specks near each other share one triangle.
        let is_speck = corners.len() == 1;
        let cell = ring[0].map(|coordinate| (coordinate / tolerance) as i64);
        match corners[..] {
            [_, _, _, ..] => kept.push(corners),
            _ if !is_outline || (is_speck && !cells_with_islands.insert(cell)) => {}
            [first, second] => kept.push(canonical(vec![first, second, [second[0] + 1e-7, second[1] + 2e-7]], true)),
            _ => kept.push(canonical([0, 1, 2].map(|third| ring[third * ring.len() / 3]).to_vec(), true)),
        }
    }
    kept
}

/// For rings in the unit square that have too many corners: simpler ones, and about how far those depart from them.
pub fn simplified(rings: &[Vec<Point>]) -> Option<(Vec<Vec<Point>>, f64)> {
    let is_simple = |rings: &[Vec<Point>]| rings.iter().map(Vec::len).sum::<usize>() <= MAX_SEARCHED_CORNERS;
    if is_simple(rings) {
        return None;
    }
    let significances: Vec<Vec<f64>> = rings.iter().map(|ring| significance(ring)).collect();
    let mut tolerance = FIRST_TOLERANCE;
    loop {
        let simpler = within(tolerance, rings, &significances);
        if is_simple(&simpler) || tolerance >= LAST_TOLERANCE {
            return Some((simpler, tolerance));
        }
        tolerance *= 1.5;
    }
}
