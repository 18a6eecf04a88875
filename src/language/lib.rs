//! Transformers, their checkpoints, and the labs that use them. The passes are written over `ndarray`, not Burn.

pub mod checkpoint;
mod loading;
pub mod model;
pub mod transformer;

talweg_lab::labs! {
    foarl,
    tyr_pruner,
    learning_to_watermark,
}
