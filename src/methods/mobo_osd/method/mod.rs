//! Bayesian optimization of several objectives, all minimized, on the unit cube.

mod batch;
pub mod directions;
mod hypervolume;
mod models;
mod nsga2;
mod optimizer;
pub mod osd;
mod pareto;
mod picker;
pub mod tangents;

pub use hypervolume::NonDominatedRegion;
pub use optimizer::{MoboConfig, MoboMethod, MoboOptimizer, Round};

pub(crate) use hypervolume::psi;
pub(crate) use models::{Models, Rescaling};
pub(crate) use nsga2::Population;
pub(crate) use optimizer::chebyshev;
pub(crate) use pareto::{pareto_front, pareto_indices, pareto_mask, reference_beyond};
pub(crate) use picker::CandidatePicker;

pub(crate) const MAX_OBJECTIVES: usize = 6;
