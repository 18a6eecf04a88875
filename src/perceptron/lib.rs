//! Multilayer perceptrons. Burn gives losses and gradients; the steps are those of [`talweg_core::optim`].

mod network;
pub mod norms;
mod optimizers;
mod pass;
mod plane;
pub mod setup;
pub mod split;
mod training;

pub use network::{Activation, Examples, Initial, Layer, MAX_WIDTH, Network, Precision, Score};
pub use optimizers::{Layers, driver, methods, optimizer};
pub use pass::Pass;
pub use plane::Plane;
pub use training::{History, Plan, TrainingTask, is_training_row};
