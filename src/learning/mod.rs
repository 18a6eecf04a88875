//! Networks on Burn. Burn gives losses and gradients; the steps are those of [`optim`](crate::optim).

pub mod distillation;
pub mod equality;
pub mod feasibility;
pub mod language;
mod network;
pub mod norms;
mod optimizers;
mod pass;
mod plane;
pub mod policy;
pub mod pruning;
pub mod removal;
pub mod selection;
pub mod solving;
mod trainer;
mod training;
pub mod transformer;
mod vectors;
pub mod watermark;

pub use network::{Activation, Block, Examples, Initial, Layer, MOST_WIDTH, Network, Precision, Score};
pub use optimizers::{Layers, driver, methods, optimizer};
pub use pass::Pass;
pub use plane::Plane;
pub use trainer::Trainer;
pub use training::{History, Lesson, Plan, is_training_row};
