//! Numbers, formulas, kernels, optimizers, specs and reports. Nothing here knows wgpu or a lab.

pub mod contour;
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
#[cfg_attr(all(target_arch = "wasm32", target_os = "unknown"), path = "parse/browser.rs")]
pub mod parse;
pub mod random;
pub mod report;
pub mod scalar;
pub mod schedule;
pub mod spec;
pub mod text;
pub mod vectors;
