//! The result of the `uba` lab.

use crate::result::TunedMethodResult;
use serde::Serialize;
use talweg_core::report::{ArrayRef, Measured};
use ts_rs::TS;

/// The game has the first six keys, and a comparison of schedules the last two.
#[derive(Default, Serialize, TS)]
pub struct UbaResult {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub rates: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Measured>")]
    pub worst_case: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub chebyshev: Option<UbaChebyshev>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub capped: Option<UbaRates>,
    /// The logarithm of the worst case, with a row for each `eta_max`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub map: Option<UbaMap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub baselines: Option<Vec<UbaBaseline>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub methods: Option<Vec<TunedMethodResult>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub shapes: Option<Vec<UbaShape>>,
}

/// A rate for each step of the game, and their worst case W.
#[derive(Serialize, TS)]
#[ts(rename = "Move")]
pub struct UbaRates {
    pub rates: Vec<f64>,
    #[ts(as = "Measured")]
    pub worst_case: f64,
}

/// UBA with φ = 2κ, and the bound that no rates can beat.
#[derive(Serialize, TS)]
pub struct UbaChebyshev {
    pub rates: Vec<f64>,
    #[ts(as = "Measured")]
    pub worst_case: f64,
    pub bound: f64,
}

#[derive(Serialize, TS)]
pub struct UbaMap {
    pub phi: Vec<f64>,
    pub eta_max: Vec<f64>,
    #[ts(as = "Vec<Vec<Measured>>")]
    pub log10: ArrayRef,
}

/// A standard schedule in the game, at its best lowest and highest rate.
#[derive(Serialize, TS)]
pub struct UbaBaseline {
    pub method: &'static str,
    #[ts(as = "Measured")]
    pub worst_case: f64,
    pub ends: [f64; 2],
}

/// UBA's final loss on each seed, for one φ.
#[derive(Serialize, TS)]
pub struct UbaShape {
    pub phi: f64,
    #[ts(as = "Vec<Measured>")]
    pub loss: Vec<f64>,
}
