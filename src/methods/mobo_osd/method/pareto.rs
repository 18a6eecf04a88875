//! Pareto dominance among points whose objectives are all minimized.

use talweg_core::scalar::extent;

fn dominates(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a <= b) && a != b
}

/// The indices of the points on the Pareto front, which no other dominates, in order.
pub(crate) fn pareto_indices(points: &[Vec<f64>]) -> Vec<usize> {
    let mut front: Vec<usize> = Vec::new();
    for (index, point) in points.iter().enumerate() {
        if !front.iter().any(|&other| dominates(&points[other], point)) {
            front.retain(|&other| !dominates(point, &points[other]));
            front.push(index);
        }
    }
    front
}

/// Whether each point is on the front.
pub(crate) fn pareto_mask(points: &[Vec<f64>]) -> Vec<bool> {
    let mut mask = vec![false; points.len()];
    for index in pareto_indices(points) {
        mask[index] = true;
    }
    mask
}

pub(crate) fn pareto_front(points: &[Vec<f64>]) -> Vec<Vec<f64>> {
    pareto_indices(points).into_iter().map(|index| points[index].clone()).collect()
}

/// A reference point that lies a tenth of the range beyond the worst of `points`, in each objective.
pub(crate) fn reference_beyond(points: &[Vec<f64>], objectives: usize) -> Vec<f64> {
    let beyond = |m: usize| {
        let [low, high] = extent(points.iter().map(|point| point[m]));
        if high > low {
            high + 0.1 * (high - low)
        } else if high.is_finite() {
            high + 0.1 * high.abs().max(1.0)
        } else {
            1.0
        }
    };
    (0..objectives).map(beyond).collect()
}
