//! Networks on Burn. Burn gives losses and gradients; the steps are those of [`optim`](crate::optim).

mod network;
pub mod norms;
mod optimizers;
mod plane;
mod training;

pub use network::{Activation, Block, Examples, Initial, Layer, MOST_WIDTH, Network, Precision, Score};
pub use optimizers::{Layers, driver, methods, optimizer};
pub use plane::Plane;
pub use training::{History, Lesson, Plan, is_training_row};
