//! One function drawn from a GP's posterior: random features for the prior, corrected at the data (Matheron's rule).

use super::{CANDIDATES_PER_CHECKPOINT, Gp, Hyperparameters, Kernel};
use nalgebra::DVector;
use std::f64::consts::TAU;
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};
use talweg_core::random::Stream;
use talweg_core::scalar::dot;

const SHADER: &str = concat!(
    include_str!("../../../../shaders/math.wgsl"),
    include_str!("../../../../shaders/bayes/covariance.wgsl"),
    include_str!("../../../../shaders/bayes/path.wgsl"),
);
const WORKGROUP_SIZE: usize = 64;
/// F, the number of random Fourier features.
const FEATURES: usize = 256;

#[derive(Clone, Debug)]
pub struct SamplePath {
    /// The GP whose weights are P(r − g(X) − e), where g is the prior sample and e a sample of the noise.
    correction: Gp,
    /// For each feature: the amplitude √(2σ²/F)·a, the phase b, and the frequencies ω for scaled points.
    features: Vec<f64>,
}

fn draw_features(hyperparameters: &Hyperparameters, stream: &mut Stream) -> Vec<f64> {
    let amplitude = (2.0 * hyperparameters.signal_variance / FEATURES as f64).sqrt();
    let mut features = Vec::new();
    for _ in 0..FEATURES {
        features.push(amplitude * stream.normal());
        features.push(TAU * stream.uniform());
        // The spectral density of Matérn-5/2 is Student's t with 5 degrees of freedom.
        let scale = match hyperparameters.kernel {
            Kernel::Matern => stream.student_scale(5.0),
            Kernel::Rbf => 1.0,
        };
        for _ in 0..hyperparameters.dimension() {
            features.push(stream.normal() / scale);
        }
    }
    features
}

/// g(x) = √(2σ²/F) Σₖ aₖ cos(ωₖ·x + bₖ).
fn prior_sample(features: &[f64], scaled: &[f64]) -> f64 {
    let term = |feature: &[f64]| feature[0] * libm::cos(dot(&feature[2..], scaled) + feature[1]);
    features.chunks(scaled.len() + 2).map(term).sum()
}

impl SamplePath {
    pub fn draw(gp: &Gp, stream: &mut Stream) -> Self {
        let features = draw_features(&gp.hyperparameters, stream);

        let noise_sd = gp.hyperparameters.noise_variance.sqrt();
        let at_data = gp.points().map(|point| prior_sample(&features, point) + noise_sd * stream.normal());
        let at_data = DVector::from_iterator(gp.count(), at_data);

        let whitened = gp.factor.solve_lower_triangular_unchecked(&at_data);
        let mut correction = gp.clone();
        correction.weights -= gp.factor.tr_solve_lower_triangular_unchecked(&whitened);
        Self { correction, features }
    }

    pub fn value(&self, x: &[f64]) -> f64 {
        prior_sample(&self.features, &self.correction.hyperparameters.scale(x)) + self.correction.mean(x)
    }

    /// [`value`](Self::value) at each candidate, for `path.wgsl`.
    pub fn job(&self, candidates: &[Vec<f64>]) -> Job {
        let gp = &self.correction;
        let hyperparameters = &gp.hyperparameters;
        let d = hyperparameters.dimension();

        let mut header = vec![gp.count(), d, hyperparameters.kernel as usize, FEATURES, candidates.len()];
        let mut inputs = vec![hyperparameters.signal_variance, hyperparameters.mean];
        inputs.extend(&gp.scaled_points);
        for section in [gp.weights.as_slice(), &self.features, &hyperparameters.scale_all(candidates)] {
            header.push(inputs.len());
            inputs.extend(section);
        }
        Job {
            kernels: vec![(SHADER.into(), candidates.len().div_ceil(WORKGROUP_SIZE))],
            rounds: 1,
            header,
            inputs,
            state: vec![0.0; candidates.len()],
            scratch: 0,
            loop_passes: (FEATURES + gp.count()) * (d + 2),
        }
    }

    pub(super) async fn values(&self, executor: &dyn Executor, candidates: &[Vec<f64>]) -> Result<Vec<f64>> {
        let gp = &self.correction;
        let work_per_candidate = (FEATURES + gp.count()) * (gp.hyperparameters.dimension() + 20);
        let work = candidates.len() as f64 * work_per_candidate as f64;
        if let Some(values) = executor.offload("sample paths", work, &|| self.job(candidates)).await? {
            return Ok(values);
        }

        let mut values = Vec::new();
        for chunk in candidates.chunks(CANDIDATES_PER_CHECKPOINT) {
            executor.checkpoint().await?;
            values.extend(chunk.iter().map(|x| self.value(x)));
        }
        Ok(values)
    }
}
