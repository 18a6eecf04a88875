//! Numbers, formulas, kernels, optimizers, specs and reports. Nothing here knows wgpu, a browser or a lab.

pub mod device;
pub mod encoding;
pub mod error;
pub mod executor;
pub mod files;
pub mod formula;
pub mod graph;
pub mod grpo;
pub mod input;
pub mod kernel;
pub mod logistic;
pub mod normal;
pub mod optim;
pub mod random;
pub mod report;
pub mod scalar;
pub mod schedule;
pub mod spec;
pub mod text;
pub mod vectors;
