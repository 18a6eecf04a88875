//! Bayesian optimization of one reward. Points lie in the unit cube, and models see standardized rewards.

pub mod fit;
pub(crate) mod gp;
mod kernel;
pub mod maximize;
mod path;
mod posterior;
mod searcher;
mod space;

pub use gp::{Forecast, Gp, Slopes, Standard};
pub use kernel::{Hyper, Kernel};
pub use path::Path;
pub use posterior::Rule;
pub use searcher::{Acquisition, Belief, Inference, Searcher, Settings, Strategy};
pub use space::{Grain, Input, Space};

pub const MOST_INPUTS: usize = 20;
/// With a batch of pretend ones, as many as `posterior.wgsl` has room for.
pub const MOST_OBSERVATIONS: usize = 2000;
