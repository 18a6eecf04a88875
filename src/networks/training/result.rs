//! The result of the `training` lab.

use serde::Serialize;
use talweg_core::optim::Reason;
use talweg_core::report::{ArrayRef, Measured};
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct TrainingResult {
    pub weights: usize,
    pub features: Vec<String>,
    /// Empty if the target is a quantity.
    pub classes: Vec<String>,
    pub rows: TrainingRows,
    pub runs: Vec<TrainingRunResult>,
    /// For the run in `focus`: the plane of its path's principal components.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub plane: Option<TrainingPlane>,
    /// For the run in `focus`: a random slice through its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub slice: Option<LossGrid>,
}

#[derive(Serialize, TS)]
pub struct TrainingRows {
    pub train: usize,
    pub test: usize,
}

#[derive(Serialize, TS)]
pub struct TrainingRunResult {
    pub label: String,
    pub optimizer: &'static str,
    pub steps: Vec<usize>,
    pub train: Scores,
    pub test: Scores,
    #[ts(as = "Vec<Measured>")]
    pub lr: Vec<f64>,
    pub stop: TrainingStop,
}

#[derive(Serialize, TS)]
pub struct TrainingStop {
    #[ts(type = "StopReason")]
    pub reason: Reason,
    pub step: usize,
}

/// One of each for every step that was scored. A network that predicts a quantity has no accuracy.
#[derive(Serialize, TS)]
pub struct Scores {
    #[ts(as = "Vec<Measured>")]
    pub loss: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub accuracy: Vec<f64>,
}

/// The training loss as `[row][column]`, from edge to edge of `bounds`.
#[derive(Serialize, TS)]
pub struct LossGrid {
    pub bounds: [[f64; 2]; 2],
    #[ts(as = "Vec<Vec<Measured>>")]
    pub loss: ArrayRef,
}

#[derive(Serialize, TS)]
pub struct TrainingPlane {
    #[serde(flatten)]
    pub grid: LossGrid,
    pub path: Vec<[f64; 2]>,
    pub explained_variance: [f64; 2],
}
