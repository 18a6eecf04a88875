//! Fused kernels: a traced loop that runs once for each cell of a grid, as WGSL or on the CPU.
//!
//! Each value is computed in the cheapest place that its inputs allow. What depends on nothing but the
//! column, the row or the step goes into a table, filled once on the CPU in `f64`. So schedules, noise and
//! bias corrections cost a lookup, and a changed hyperparameter changes a table but never the shader.

mod cpu;
mod flags;
mod program;
mod series;
mod tables;
mod tracer;
pub mod wasm;
mod wgsl;

pub use program::Program;
pub use tables::{Grid, Tables};
pub use tracer::{Carried, Input, Tracer};
