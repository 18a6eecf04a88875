//! Multilayer perceptrons: their passes on the CPU and the GPU, their training and their curvature. The steps are those
//! of [`talweg_core::optim`].

mod architecture;
pub mod curvature;
mod dense;
mod examples;
pub mod gpu;
mod initial;
pub mod matching;
mod network;
pub mod norms;
mod optimizers;
mod passes;
mod plane;
mod run;
pub mod setup;
mod simd;
pub mod split;
pub mod sweep;
mod training;

pub use architecture::{Architecture, Parametrization};
pub use dense::DenseMatrix;
pub use examples::{Examples, TrainingShare};
pub use initial::Initial;
pub use network::{Layer, Network, Score};
pub use optimizers::{Layers, driver, methods, optimizer};
pub use passes::{Activation, Loss, Objective};
pub use plane::Plane;
pub use run::Run;
pub use talweg_core::kernel::Precision;
pub use training::{History, Plan, TrainingTask};
