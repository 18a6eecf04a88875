//! The result of the `fit` lab.

use serde::Serialize;
use std::collections::BTreeMap;
use talweg_core::report::{ArrayRef, Measured};
use ts_rs::TS;

pub type ByName = BTreeMap<String, f64>;

#[derive(Serialize, TS)]
pub struct FitResult {
    pub read_as: String,
    /// The parameters, in the order of the model and of `correlations`.
    pub names: Vec<String>,
    #[ts(type = "Record<string, number>")]
    pub parameters: ByName,
    /// The standard errors.
    #[ts(type = "Record<string, number | null>")]
    pub errors: ByName,
    #[ts(as = "Vec<Vec<Measured>>")]
    pub correlations: Vec<Vec<f64>>,
    /// The sum of the squared residuals times their weights, whatever the loss.
    pub rss: f64,
    pub degrees_of_freedom: usize,
    pub converged: bool,
    /// The given start, or the one that was found.
    #[ts(type = "Record<string, number>")]
    pub start: ByName,
    /// The other starts that were tried.
    pub starts_tried: usize,
    /// That of a robust loss.
    pub scale: Option<f64>,
    /// The rows that were used, as a spreadsheet numbers them, and the model's value in each.
    #[ts(as = "Vec<f64>")]
    pub rows: ArrayRef,
    #[ts(as = "Vec<Measured>")]
    pub fitted: ArrayRef,
    pub runs: Vec<FitRun>,
}

#[derive(Serialize, TS)]
pub struct FitRun {
    pub label: String,
    #[ts(type = "Record<string, number | null>")]
    pub parameters: ByName,
    /// The times at which it was recorded, and the cost on all rows at each. For least squares that is the RSS.
    pub epochs: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub cost: Vec<f64>,
    pub failed: bool,
}
