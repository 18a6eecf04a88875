//! The result of the `hessian-tradeoff` lab.

use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

/// What a run cost, and where it ended.
#[derive(Serialize, TS)]
#[ts(rename = "Bill")]
pub struct TradeoffRunResult {
    pub gradients: usize,
    pub hessians: usize,
    /// `null` unless the run `arrived` at a small gradient, and not `on_saddle`.
    #[ts(as = "Measured")]
    pub cost: f64,
    pub arrived: bool,
    pub on_saddle: bool,
    #[ts(as = "Vec<Measured>")]
    pub x: Vec<f64>,
    #[ts(as = "Measured")]
    pub loss: f64,
}

#[derive(Serialize, TS)]
pub struct TradeoffResult {
    #[serde(flatten)]
    pub run: TradeoffRunResult,
    pub sweep: Vec<TradeoffSweepResult>,
    /// For each seed's start.
    #[ts(as = "Vec<Measured>")]
    pub slopes: Vec<f64>,
    pub baselines: Vec<TradeoffBaselineResult>,
}

#[derive(Serialize, TS)]
pub struct TradeoffSweepResult {
    #[serde(flatten)]
    pub run: TradeoffRunResult,
    pub radius: f64,
}

#[derive(Serialize, TS)]
pub struct TradeoffBaselineResult {
    #[serde(flatten)]
    pub run: TradeoffRunResult,
    pub method: String,
}
