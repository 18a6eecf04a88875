//! Bayesian optimization of one reward. Points lie in the unit cube, and models see standardized rewards.

mod acquisition;
pub(crate) mod cholesky;
mod gp;
mod kernel;
mod maximizer;
mod optimizer;
mod posterior;
mod prior;
mod sample_path;
mod space;
mod standardizer;
mod surrogate;

pub use acquisition::Acquisition;
pub use gp::{Gp, Prediction, PredictionWithGradients};
pub use kernel::{Hyperparameters, Kernel};
pub use maximizer::is_among;
pub use prior::Prior;
pub use sample_path::SamplePath;
pub use space::{Input, Rounding, Space};

pub(crate) use acquisition::Scorer;
pub(crate) use maximizer::Maximizer;
pub(crate) use optimizer::{BayesConfig, BayesOptimizer, FittedModel, Inference, Strategy};
pub(crate) use standardizer::Standardizer;
pub(crate) use surrogate::Surrogate;

pub(crate) const MAX_INPUTS: usize = 20;
/// Together with the fantasies for pending points, as many as `posterior.wgsl` has room for.
pub(crate) const MAX_OBSERVATIONS: usize = 2000;
/// The CPU may pause after this many candidates.
const CANDIDATES_PER_CHECKPOINT: usize = 64;
