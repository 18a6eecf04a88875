//! DoRA (Zhu et al., 2025): DPO that is robust only towards the pairs that a classifier trusts.

mod objective;
mod preferences;

pub use objective::{BatchLoss, Objective};
pub(super) use objective::{Step, TrainingConfig};
pub use preferences::calibration;
pub(super) use preferences::{DataConfig, HUMAN_ERROR_RATE, Preferences, count_sevens};

const BATCH: usize = 64;
