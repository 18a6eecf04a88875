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
pub use maximizer::{ExactScores, Maximizer, ScoredPoint, is_among};
pub use prior::Prior;
pub use refit::Refitter;
pub use sample_path::SamplePath;
pub use space::{Space, Variable, perturb_in_cube};

pub(crate) use acquisition::Scorer;
pub(crate) use optimizer::{BayesConfig, BayesOptimizer, FittedModel, Inference, Strategy, UCB_DEVIATIONS};
pub(crate) use prior::Normal;
pub(crate) use space::clamp_to_cube;
pub(crate) use standardizer::Standardizer;
pub(crate) use surrogate::Surrogate;

use talweg_core::error::Result;
use talweg_core::executor::Executor;

pub(crate) const MAX_INPUTS: usize = 20;
/// The CPU may pause after this many candidates.
const CANDIDATES_PER_CHECKPOINT: usize = 64;

/// `evaluate` on all `candidates`, with checkpoints on the way.
pub(crate) async fn in_chunks<C, T>(
    executor: &dyn Executor,
    candidates: &[C],
    evaluate: &dyn Fn(&[C]) -> Vec<T>,
) -> Result<Vec<T>> {
    let mut results = Vec::with_capacity(candidates.len());
    for chunk in candidates.chunks(CANDIDATES_PER_CHECKPOINT) {
        executor.checkpoint().await?;
        results.extend(evaluate(chunk));
    }
    Ok(results)
}
