//! Bayesian optimization of several objectives, all minimized, on the unit cube.

pub mod directions;
mod evolution;
mod hypervolume;
mod models;
pub mod osd;
mod picks;
mod proposer;
pub mod tangents;

pub use hypervolume::{Undominated, dominates, front_of, reference_beyond};
pub use models::{Models, Rescaling};
pub use proposer::{Method, Proposer, Round, Settings};

pub const MOST_OBJECTIVES: usize = 6;
