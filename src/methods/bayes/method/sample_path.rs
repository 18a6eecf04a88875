//! One function drawn from a GP's posterior: random features for the prior, corrected at the data (Matheron's rule).

use super::elementary::cos;
use super::lanes::{LANES, Lanes, block_of, vectorized};
use super::posterior::{MAX_SHADER_DIMENSION, weighted_sums};
use super::{Adapter, CANDIDATES_PER_CHECKPOINT, Gp, Hyperparameters, Kernel, in_chunks};
use std::f64::consts::TAU;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::plus_scaled;

/// F, the number of random Fourier features.
const FEATURES: usize = 256;

/// m + g(x) + Σᵢ wᵢ k(x, xᵢ), where g is a sample of the prior.
#[derive(Clone, Debug)]
pub struct SamplePath {
    pub(super) hyperparameters: Hyperparameters,
    /// For each feature of g: the amplitude √(2σ²/F)·a, the phase b, and the frequencies ω for scaled points.
    pub(super) features: Vec<f64>,
    /// The xᵢ, divided by the length scales and concatenated.
    pub(super) scaled_points: Vec<f64>,
    /// w = P(r − g(X) − e), where e is a sample of the noise.
    pub(super) weights: Vec<f64>,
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

/// g(x) = √(2σ²/F) Σₖ aₖ cos(ωₖ·x + bₖ), for a block of scaled points.
#[inline(never)]
fn prior_sample(features: &[f64], block: &[Lanes]) -> Lanes {
    vectorized(
        #[inline(always)]
        || {
            let mut sum = Lanes::from(0.0);
            for feature in features.chunks_exact(block.len() + 2) {
                let mut phase = Lanes::from(feature[1]);
                for (&coordinates, &frequency) in block.iter().zip(&feature[2..]) {
                    phase = phase + coordinates * frequency;
                }
                sum = sum + cos(phase) * feature[0];
            }
            sum
        },
    )
}

impl SamplePath {
    pub fn draw(gp: &Gp, stream: &mut Stream) -> Self {
        let hyperparameters = gp.hyperparameters.clone();
        let d = hyperparameters.dimension();
        let features = draw_features(&hyperparameters, stream);

        let noise_sd = |i: usize| (hyperparameters.noise_variance + gp.known_noise.get(i).unwrap_or(&0.0)).sqrt();
        let mut at_data = Vec::new();
        for points in gp.scaled_points.chunks(LANES * d) {
            let samples = prior_sample(&features, &block_of(points, d));
            for lane in 0..points.len() / d {
                at_data.push(samples[lane] + noise_sd(at_data.len()) * stream.normal());
            }
        }

        let weights = plus_scaled(&gp.weights, -1.0, &gp.factor.solve_transposed(gp.factor.solve(at_data)));
        Self { hyperparameters, features, scaled_points: gp.scaled_points.clone(), weights }
    }

    /// The path that is 0 everywhere.
    pub fn zero(hyperparameters: &Hyperparameters) -> Self {
        let hyperparameters = Hyperparameters { mean: 0.0, ..hyperparameters.clone() };
        Self { hyperparameters, features: vec![], scaled_points: vec![], weights: vec![] }
    }

    /// Adds `factor` times a path with the same covariance function, so that one job evaluates the sum.
    pub fn add(&mut self, factor: f64, other: &Self) {
        self.hyperparameters.mean += factor * other.hyperparameters.mean;
        for feature in other.features.chunks(self.hyperparameters.dimension() + 2) {
            self.features.push(factor * feature[0]);
            self.features.extend(&feature[1..]);
        }
        self.scaled_points.extend(&other.scaled_points);
        self.weights.extend(other.weights.iter().map(|weight| factor * weight));
    }

    pub(super) fn feature_count(&self) -> usize {
        self.features.len() / (self.hyperparameters.dimension() + 2)
    }

    pub fn values(&self, points: &[Vec<f64>]) -> Vec<f64> {
        let hyperparameters = &self.hyperparameters;
        let mut values = Vec::with_capacity(points.len());
        for points in points.chunks(LANES) {
            let block = hyperparameters.scale_block(points);
            let correction = weighted_sums(&hyperparameters.covariances(&self.scaled_points, &block), &self.weights);
            let sums = prior_sample(&self.features, &block) + (correction + hyperparameters.mean);
            values.extend(&sums.to_array()[..points.len()]);
        }
        values
    }

    /// The [`values`](Self::values), in single precision if the executor takes the GPU.
    pub(crate) async fn evaluate(&self, executor: &dyn Executor, candidates: &[Vec<f64>]) -> Result<Vec<f64>> {
        let work_per_candidate = (self.feature_count() + self.weights.len()) * (self.hyperparameters.dimension() + 20);
        let work = candidates.len() as f64 * work_per_candidate as f64;
        let adapter = Adapter::of(executor).await;
        let checkpoints = candidates.len() / CANDIDATES_PER_CHECKPOINT;
        if self.hyperparameters.dimension() <= MAX_SHADER_DIMENSION {
            let job = || self.job(candidates, adapter);
            if let Some(values) = executor.offload_with_progress("sample paths", work, checkpoints, &job).await? {
                return Ok(values);
            }
        }
        in_chunks(executor, candidates, &|chunk| self.values(chunk)).await
    }
}
