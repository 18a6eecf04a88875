//! The result of the `covering` lab.

use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

#[derive(Default, Serialize, TS)]
pub struct CoveringResult {
    /// Exact in the plane, and the upper end of `interval` in a solid; `null` if there is a `reason`.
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
    /// The system of the coordinates. Unless it is `planar`, lengths are in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub crs: Option<String>,
    /// Where sites are chosen: so many of the first centres existed already.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub fixed: Option<usize>,
    /// Where sites are chosen: the share of the area that is covered.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub share: Option<f64>,
    /// Where sites are chosen: between the points on which `share` and `coverage` are counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub spacing: Option<f64>,
    /// Where sites are chosen: the share that one sensor covers, two, and so on, in the order in which they add most.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub coverage: Option<Vec<f64>>,
}

/// A method's best cover on the first seed.
#[derive(Serialize, TS)]
pub struct CoveringMethodResult {
    pub method: String,
    pub radius: f64,
    pub evaluations: usize,
    pub starts: usize,
}
