//! The result of the `clipped-scion` lab.

use crate::result::TunedMethodResult;
use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

/// A landscape has the first two keys, and a network the others.
#[derive(Default, Serialize, TS)]
pub struct ScionResult {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub minimum: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub runs: Option<Vec<ScionLandscapeRun>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub run: Option<ScionNetworkRun>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub methods: Option<Vec<TunedMethodResult>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub map: Option<ScionMap>,
}

#[derive(Serialize, TS)]
pub struct ScionLandscapeRun {
    pub label: &'static str,
    #[ts(as = "Vec<Vec<Measured>>")]
    pub path: Vec<Vec<f64>>,
    #[ts(as = "Vec<Measured>")]
    pub loss: Vec<f64>,
    #[serde(rename = "S")]
    #[ts(as = "Vec<Measured>")]
    pub gaps: Vec<f64>,
    /// The number of steps that raised the loss.
    pub rises: usize,
}

/// The run at the spec's own `lr` and `rho`.
#[derive(Serialize, TS)]
pub struct ScionNetworkRun {
    #[ts(as = "Measured")]
    pub loss: f64,
    #[ts(as = "Measured")]
    pub accuracy: f64,
    #[serde(rename = "S")]
    #[ts(as = "Vec<Measured>")]
    pub gaps: Vec<f64>,
}

/// The final training loss, with a row for each `rho`.
#[derive(Serialize, TS)]
pub struct ScionMap {
    pub lr: Vec<f64>,
    pub rho: Vec<f64>,
    #[ts(as = "Vec<Vec<Measured>>")]
    pub loss: Vec<Vec<f64>>,
}
