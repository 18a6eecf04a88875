//! The result of the `training-map` lab.

use serde::Serialize;
use talweg_core::kernel::Precision;
use talweg_core::report::{ArrayRef, Measured};
use ts_rs::TS;

/// Grids are `[row][column]`, with rows along `y`.
#[derive(Serialize, TS)]
pub struct TrainingMapResult {
    /// Under `time_limit` there may be fewer than the spec asks for, and a warning then says so.
    #[ts(as = "Vec<f64>")]
    pub x: ArrayRef,
    #[ts(as = "Vec<f64>")]
    pub y: ArrayRef,
    /// On all training rows, at the end.
    #[ts(as = "Vec<Vec<Measured>>")]
    pub loss: ArrayRef,
    #[ts(as = "Vec<Vec<Measured>>")]
    pub test_loss: ArrayRef,
    /// Absent if the target is a quantity.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Vec<Measured>>>")]
    pub test_accuracy: Option<ArrayRef>,
    /// The first step whose loss was at most `target_loss`.
    #[ts(as = "Vec<Vec<Measured>>")]
    pub steps: ArrayRef,
    /// With each step's loss in units of the first: Σ loss if the last 20 average less than 1, and otherwise −Σ 1/loss.
    #[ts(as = "Vec<Vec<Measured>>")]
    pub trainability: ArrayRef,
    /// For each row, the value of `x` with the lowest loss.
    #[ts(as = "Vec<Measured>")]
    pub best_x: Vec<f64>,
    /// For μP with up to 8 widths as the rows: the same map in the standard parametrization.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub standard: Option<StandardMap>,
    /// By box counting, of the boundary at which `trainability` changes its sign. It needs 64 × 64 pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub dimension: Option<f64>,
    pub diverged: usize,
    pub precision: Precision,
    /// False for a preview.
    pub complete: bool,
}

#[derive(Serialize, TS)]
pub struct StandardMap {
    #[ts(as = "Vec<Vec<Measured>>")]
    pub loss: ArrayRef,
    #[ts(as = "Vec<Measured>")]
    pub best_x: Vec<f64>,
}
