//! Bayesian optimization of one reward. Points lie in the unit cube, and models see standardized rewards.

mod acquisition;
pub(crate) mod cholesky;
mod elementary;
mod gp;
mod jobs;
mod kernel;
pub(crate) mod lanes;
mod maximizer;
mod optimizer;
mod posterior;
mod prior;
mod refit;
mod sample_path;
mod space;
mod standardizer;
mod surrogate;

pub use acquisition::Acquisition;
pub use gp::{Gp, Prediction, PredictionWithGradients};
pub use jobs::Adapter;
pub use kernel::{Hyperparameters, Kernel};
pub use maximizer::{Maximizer, is_among};
pub use prior::Prior;
pub use refit::Refitter;
pub use sample_path::SamplePath;
pub use space::{Input, Rounding, Space};

pub(crate) use acquisition::Scorer;
pub(crate) use optimizer::{BayesConfig, BayesOptimizer, FittedModel, Inference, Strategy};
pub(crate) use standardizer::Standardizer;
pub(crate) use surrogate::Surrogate;

use talweg_core::error::Result;
use talweg_core::executor::Executor;

pub(crate) const MAX_INPUTS: usize = 20;
pub(crate) const MAX_OBSERVATIONS: usize = 2000;
/// The CPU may pause after this many candidates.
const CANDIDATES_PER_CHECKPOINT: usize = 64;

/// `evaluate` on all `candidates`, with checkpoints on the way.
async fn in_chunks<T>(
    executor: &dyn Executor,
    candidates: &[Vec<f64>],
    evaluate: &dyn Fn(&[Vec<f64>]) -> Vec<T>,
) -> Result<Vec<T>> {
    let mut results = Vec::with_capacity(candidates.len());
    for chunk in candidates.chunks(CANDIDATES_PER_CHECKPOINT) {
        executor.checkpoint().await?;
        results.extend(evaluate(chunk));
    }
    Ok(results)
}
