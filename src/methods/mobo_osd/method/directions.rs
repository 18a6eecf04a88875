//! Stage 1 of MOBO-OSD: weights spread over the simplex, through each of which a search line runs.

use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, distance, norm, plus_scaled, sorted_by};

const SAMPLE_SIZE: usize = 2000;
const ENERGY_STEPS: usize = 400;

/// The nearest point of the simplex.
pub(super) fn project_onto_simplex(point: &[f64]) -> Vec<f64> {
    let mut excess = -1.0;
    let mut shift = f64::MIN;
    for (index, value) in sorted_by(point, |value| -value).into_iter().enumerate() {
        excess += value;
        shift = shift.max(excess / (index + 1) as f64);
    }
    point.iter().map(|value| (value - shift).max(0.0)).collect()
}

/// The corner of the simplex that belongs to objective `m`.
pub(crate) fn corner(objectives: usize, m: usize) -> Vec<f64> {
    (0..objectives).map(|other| f64::from(other == m)).collect()
}

/// The corners, and then always the point of a large sample that is farthest from those chosen.
fn farthest_points(objectives: usize, count: usize) -> Vec<Vec<f64>> {
    // The weights are a constant of the method, so they do not follow the spec's seed.
    let mut stream = Stream::new(0, "weights", &[]);
    let sample: Vec<Vec<f64>> = (0..SAMPLE_SIZE).map(|_| stream.shares(objectives)).collect();

    let mut weights: Vec<Vec<f64>> = (0..objectives.min(count)).map(|m| corner(objectives, m)).collect();
    while weights.len() < count {
        let clearance = |point: &Vec<f64>| weights.iter().map(|beta| distance(beta, point)).fold(f64::MAX, f64::min);
        let farthest = arg_max(sample.iter().map(clearance));
        weights.push(sample[farthest].clone());
    }
    weights
}

/// The direction in which the Riesz energy Σ|βₐ − β_b|^−s, with s = M², falls fastest as `beta` moves.
fn repulsion(beta: &[f64], weights: &[Vec<f64>]) -> Vec<f64> {
    let s = beta.len().pow(2) as i32;
    let mut force = vec![0.0; beta.len()];
    for other in weights {
        let gap = distance(beta, other);
        if gap > 1e-6 {
            force = plus_scaled(&force, gap.powi(-s - 2), &plus_scaled(beta, -1.0, other));
        }
    }
    force
}

/// Evenly spaced for two objectives, and otherwise a local minimum of the Riesz energy.
pub fn weights(objectives: usize, count: usize) -> Vec<Vec<f64>> {
    if objectives == 2 {
        let firsts = (0..count).map(|index| index as f64 / (count - 1) as f64);
        return firsts.map(|first| vec![first, 1.0 - first]).collect();
    }

    let mut weights = farthest_points(objectives, count);
    for step in 0..ENERGY_STEPS {
        // The forces differ by many orders of magnitude, so only their directions are used.
        let step_length = 0.01 * (1.0 - step as f64 / ENERGY_STEPS as f64);
        let moved = |beta: &Vec<f64>| {
            let force = repulsion(beta, &weights);
            project_onto_simplex(&plus_scaled(beta, step_length / norm(&force).max(1e-300), &force))
        };
        weights = weights.iter().map(moved).collect();
    }
    weights
}
