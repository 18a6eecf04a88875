//! The `result` of the `sweep` lab's report.

use serde::Serialize;
use talweg_core::kernel::Precision;
use talweg_core::optim::Reason;
use talweg_core::report::{ArrayRef, Measured};
use talweg_lab::landscape::minima::Minimum;
use ts_rs::TS;

/// Grids are `[row][column]`, with rows along `y`.
#[derive(Serialize, TS)]
pub struct SweepResult {
    #[ts(as = "Vec<f64>")]
    pub x: ArrayRef,
    #[ts(as = "Vec<f64>")]
    pub y: ArrayRef,
    #[ts(as = "Vec<Vec<Measured>>")]
    pub loss: ArrayRef,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Vec<Vec<Measured>>>>")]
    pub end: Option<ArrayRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Vec<Measured>>>")]
    pub steps: Option<ArrayRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Vec<Reason>>>")]
    pub stop: Option<ArrayRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Vec<Measured>>>")]
    pub basin: Option<ArrayRef>,
    /// Absent if there are no pictures and `outputs` has no `basin`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub minima: Option<Vec<Minimum>>,
    pub diverged: usize,
    pub undefined: usize,
    /// In single precision, the runs that may have overflowed are repeated in double, unless `backend` is `gpu`.
    pub precision: Precision,
    /// Why that precision ran.
    pub precision_reason: String,
    /// How the runs keep to the constraints.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = r#""solver" | "projected" | "augmented-lagrangian""#)]
    pub handling: Option<&'static str>,
    /// False for a coarse preview.
    pub complete: bool,
    /// What a `null` in a grid stands for.
    pub null_means: &'static str,
}
