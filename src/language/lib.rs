//! Transformers, their checkpoints, and the labs that use them.

pub mod checkpoint;
mod loading;
pub mod model;
mod parallel;
mod pretrained;
pub mod simd;
pub mod transformer;

pub use loading::with_unix_line_endings;

talweg_lab::labs! {
    foarl,
    tyr_pruner,
    learning_to_watermark,
}
