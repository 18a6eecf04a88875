//! The result of the `training` lab.

use crate::tuning::Tuned;
use serde::Serialize;
use talweg_core::optim::Reason;
use talweg_core::report::{ArrayRef, Measured};
use ts_rs::TS;

#[derive(Default, Serialize, TS)]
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
    /// With `measure` at `sharpness`, for the end of the run in `focus`: its Hessian's eigenvalues.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub spectrum: Option<TrainingSpectrum>,
    /// And the loss along the eigenvectors of the first two.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub sharp_plane: Option<LossGrid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub twin: Option<TwinResult>,
}

#[derive(Default, Serialize, TS)]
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
    /// With `measure` at `sharpness`: the Hessian's largest eigenvalue at each of `steps`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub sharpness: Option<Vec<f64>>,
    /// For an adaptive optimizer or layers with their own rates: that of P⁻¹H, where P is what the steps are divided by.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub preconditioned_sharpness: Option<Vec<f64>>,
    /// The largest sharpness that the optimizer can bear at each step's rate; the preconditioned one, if it has that.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub threshold: Option<Vec<f64>>,
    pub stop: TrainingStop,
    /// With `tune`: the search over its rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub tuning: Option<Tuned>,
    /// With several `seeds`: the final training loss on each.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub losses: Option<Vec<f64>>,
    /// And the final test loss.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub test_losses: Option<Vec<f64>>,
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

#[derive(Serialize, TS)]
pub struct TrainingSpectrum {
    /// The first `exact` are the largest eigenvalues, from the top down. The others are the nodes of a quadrature.
    pub values: Vec<f64>,
    /// How many eigenvalues each stands for. They add up to the number of weights.
    pub counts: Vec<f64>,
    pub exact: usize,
}

/// The straight paths from the end of the run in `focus` to that of its twin.
#[derive(Serialize, TS)]
pub struct TwinResult {
    /// Of the way, from 0 to 1.
    pub share: Vec<f64>,
    pub as_trained: TwinPath,
    /// With the twin's hidden units in the order that best matches the run's.
    pub matched: TwinPath,
}

#[derive(Serialize, TS)]
pub struct TwinPath {
    #[ts(as = "Vec<Measured>")]
    pub loss: Vec<f64>,
    /// The most by which the loss exceeds the straight line between its two ends.
    pub barrier: f64,
}
