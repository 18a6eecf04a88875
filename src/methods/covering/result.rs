//! The result of the `covering` lab.

use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

#[derive(Default, Serialize, TS)]
pub struct CoveringResult {
    /// Exact in the plane, and the upper end of `interval` in a solid; `null` while the shape is being drawn.
    #[ts(as = "Measured")]
    pub radius: Option<f64>,
    pub centres: Vec<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub interval: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub n: Option<usize>,
    /// The point that is farthest from every centre.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub worst: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub methods: Option<Vec<CoveringMethodResult>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub best_known: Option<f64>,
    /// When the number of balls was asked for: no cover has fewer.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub at_least: Option<usize>,
    /// Why there is no radius.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub reason: Option<String>,
}

/// A method's best cover on the first seed.
#[derive(Serialize, TS)]
pub struct CoveringMethodResult {
    pub method: String,
    pub radius: f64,
    pub evaluations: usize,
    pub starts: usize,
}
