//! Stage 1 of MOBO-OSD: weights spread over the simplex, through each of which a search line runs.

use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, distance, norm, plus_scaled, sorted_by};

const ENERGY_STEPS: usize = 400;

/// The nearest point of the simplex.
pub fn onto_simplex(point: &[f64]) -> Vec<f64> {
    let mut total = -1.0;
    let mut shift = f64::MIN;
    for (count, value) in sorted_by(point, |value| -value).into_iter().enumerate() {
        total += value;
        shift = shift.max(total / (count + 1) as f64);
    }
    point.iter().map(|value| (value - shift).max(0.0)).collect()
}

/// The corners, and then always the point of a large sample that is farthest from those chosen.
fn scattered(objectives: usize, count: usize) -> Vec<Vec<f64>> {
    // The weights are a constant of the method, so they do not follow the spec's seed.
    let mut stream = Stream::new(0, "weights", &[]);
    let sample: Vec<Vec<f64>> = (0..2000).map(|_| stream.shares(objectives)).collect();
    let corner = |m: usize| (0..objectives).map(|other| f64::from(other == m)).collect();
    let mut weights: Vec<Vec<f64>> = (0..objectives.min(count)).map(corner).collect();
    while weights.len() < count {
        let clearance =
            |point: &Vec<f64>| weights.iter().map(|weight| distance(weight, point)).fold(f64::MAX, f64::min);
        weights.push(sample[arg_max(sample.iter().map(clearance))].clone());
    }
    weights
}

/// Evenly spaced for two objectives; otherwise a local minimum of the Riesz energy Σ|βₐ − β_b|^−s, with s = M².
pub fn weights(objectives: usize, count: usize) -> Vec<Vec<f64>> {
    if objectives == 2 {
        return (0..count)
            .map(|index| index as f64 / (count - 1) as f64)
            .map(|share| vec![share, 1.0 - share])
            .collect();
    }
    let mut weights = scattered(objectives, count);
    let s = (objectives * objectives) as i32;
    for step in 0..ENERGY_STEPS {
        let pushed = |beta: &Vec<f64>| {
            let others = weights.iter().map(|other| (other, distance(beta, other))).filter(|&(_, gap)| gap > 1e-6);
            let force = others.fold(vec![0.0; objectives], |force, (other, gap)| {
                plus_scaled(&force, gap.powi(-s - 2), &plus_scaled(beta, -1.0, other))
            });
            // The forces differ by many orders of magnitude, so only their directions are used.
            let length = 0.01 * (1.0 - step as f64 / ENERGY_STEPS as f64);
            onto_simplex(&plus_scaled(beta, length / norm(&force).max(1e-300), &force))
        };
        weights = weights.iter().map(pushed).collect();
    }
    weights
}
