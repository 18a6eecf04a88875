//! Equivariant two-layer networks: their exact loss, the subspace that a group's action leaves them, and the action
//! that a trained network turns out to have.
//!
//! Weights are flat lists of rows, one row to a hidden neuron.

mod action;
pub mod detector;
mod group;
mod network;
mod subspace;

pub use action::Action;
pub use group::{Block, Family, Group};
pub use network::{Curvature, Teacher};
pub use subspace::Subspace;

pub const MAX_INPUTS: usize = 12;
pub const MAX_NEURONS: usize = 36;
pub const MAX_PARAMETERS: usize = 48;
