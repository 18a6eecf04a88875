//! One function drawn from a GP's posterior: random features for the prior, corrected at the data (Matheron's rule).

use super::posterior::CANDIDATES_PER_SLICE;
use super::{Gp, Kernel};
use nalgebra::DVector;
use std::f64::consts::TAU;
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};
use talweg_core::random::Stream;
use talweg_core::scalar::dot;

const PATH: &str = concat!(
    include_str!("../../../../shaders/math.wgsl"),
    include_str!("../../../../shaders/bayes/covariance.wgsl"),
    include_str!("../../../../shaders/bayes/path.wgsl"),
);
const FEATURES: usize = 256;

#[derive(Clone, Debug)]
pub struct Path {
    /// The GP whose weights are P(r − g(X) − e).
    correction: Gp,
    /// For each: √(2σ²/F)·a, then b, then ω in length scales.
    features: Vec<f64>,
}

/// g(x) = √(2σ²/F) Σₖ aₖ cos(ωₖ·x + bₖ).
fn prior_draw(features: &[f64], scaled: &[f64]) -> f64 {
    features
        .chunks(scaled.len() + 2)
        .map(|feature| feature[0] * libm::cos(dot(&feature[2..], scaled) + feature[1]))
        .sum()
}

impl Path {
    pub fn draw(gp: &Gp, stream: &mut Stream) -> Self {
        let d = gp.hyper.lengths.len();
        let amplitude = (2.0 * gp.hyper.signal / FEATURES as f64).sqrt();
        let mut features = Vec::new();
        for _ in 0..FEATURES {
            features.extend([amplitude * stream.normal(), TAU * stream.uniform()]);
            let scale = if gp.hyper.kernel == Kernel::Matern { stream.student_scale(5.0) } else { 1.0 };
            features.extend((0..d).map(|_| stream.normal() / scale));
        }
        let seen = gp.points.chunks(d).map(|x| prior_draw(&features, x) + gp.hyper.noise.sqrt() * stream.normal());
        let whitened = gp.factor.solve_lower_triangular_unchecked(&DVector::from_iterator(gp.count(), seen));
        let mut correction = gp.clone();
        correction.weights -= gp.factor.tr_solve_lower_triangular_unchecked(&whitened);
        Self { correction, features }
    }

    pub fn value(&self, x: &[f64]) -> f64 {
        prior_draw(&self.features, &self.correction.scale(x)) + self.correction.mean(x)
    }

    pub fn job(&self, candidates: &[Vec<f64>]) -> Job {
        let gp = &self.correction;
        let d = self.correction.hyper.lengths.len();
        let mut inputs = [&[gp.hyper.signal, gp.hyper.mean], &gp.points[..]].concat();
        let mut header = vec![gp.count(), d, gp.hyper.kernel as usize, FEATURES, candidates.len()];
        for part in [gp.weights.as_slice(), &self.features, &gp.hyper.scaled(candidates)] {
            header.push(inputs.len());
            inputs.extend(part);
        }
        Job {
            kernels: vec![(PATH, candidates.len().div_ceil(64))],
            rounds: 1,
            header,
            inputs,
            state: vec![0.0; candidates.len()],
            loop_passes: (FEATURES + gp.count()) * (d + 2),
        }
    }

    pub async fn values(&self, executor: &dyn Executor, candidates: &[Vec<f64>]) -> Result<Vec<f64>> {
        let terms = (FEATURES + self.correction.count()) * (self.correction.hyper.lengths.len() + 20);
        let work = candidates.len() as f64 * terms as f64;
        if let Some(values) = executor.offload("sample paths", work, &|| self.job(candidates)).await? {
            return Ok(values);
        }
        let mut values = Vec::new();
        for slice in candidates.chunks(CANDIDATES_PER_SLICE) {
            executor.checkpoint().await?;
            values.extend(slice.iter().map(|x| self.value(x)));
        }
        Ok(values)
    }
}
