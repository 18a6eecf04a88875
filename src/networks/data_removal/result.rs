//! The result of the `data-removal` lab.

use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct RemovalResult {
    pub methods: Vec<RemovalMethodResult>,
    /// This and what follows are of the first seed. Rows are numbered as in a spreadsheet.
    pub removed: Vec<usize>,
    pub dependence_left: f64,
    pub effective_size: f64,
}

/// A method with a number for each seed. Only the Newton steps have an `error` and an `epsilon`.
#[derive(Serialize, TS)]
pub struct RemovalMethodResult {
    pub method: String,
    #[ts(as = "Vec<Measured>")]
    pub accuracy: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub shifted: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<Vec<Measured>>", optional)]
    pub error: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<Vec<Measured>>", optional)]
    pub epsilon: Option<Vec<f64>>,
}
