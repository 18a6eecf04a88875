//! Fused kernels: a traced loop that runs once for each cell of a grid, as WGSL or on the CPU.
//!
//! Each value is computed in the cheapest place that its inputs allow. What depends on nothing but the
//! column, the row or the step goes into a table, filled once on the CPU in `f64`. So schedules, noise and
//! bias corrections cost a lookup, and a changed hyperparameter changes a table but never the shader.

mod cpu;
mod flags;
mod lowered;
mod precision;
mod program;
#[cfg(not(target_arch = "wasm32"))]
mod simd;
mod simplify;
mod tables;
mod tracer;
pub mod wasm;
mod wgsl;

pub use precision::Precision;
pub use program::Program;
#[cfg(not(target_arch = "wasm32"))]
pub use simd::SimdKernel;
pub use tables::{Grid, Tables};
pub use tracer::{Carried, Input, Tracer};
pub use wgsl::{MATH, Splice};
