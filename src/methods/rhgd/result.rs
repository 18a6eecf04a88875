//! The result of the `rhgd` lab.

use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

/// The balls on a landscape have the first three keys, and a race the last three.
#[derive(Default, Serialize, TS)]
pub struct RhgdResult {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub h: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub exact: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub balls: Option<Vec<RhgdBallResult>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub minimum: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub target: Option<f64>,
    /// For each seed, or once if the method is not random. A count is `null` if the budget was not enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub methods: Option<Vec<RhgdMethodResult>>,
}

#[derive(Serialize, TS)]
pub struct RhgdBallResult {
    pub method: String,
    #[ts(as = "Vec<Vec<Measured>>")]
    pub path: Vec<[f64; 2]>,
    #[ts(as = "Vec<Measured>")]
    pub loss: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub kinetic: Vec<f64>,
    pub stops: Vec<usize>,
}

#[derive(Serialize, TS)]
pub struct RhgdMethodResult {
    pub method: String,
    pub label: String,
    #[ts(as = "Vec<Measured>")]
    pub iterations: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub gradients: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub first_crossing: Vec<Option<usize>>,
    #[ts(as = "Vec<Measured>")]
    pub gap: Vec<f64>,
}
