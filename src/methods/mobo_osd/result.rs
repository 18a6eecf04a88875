//! The result of the `mobo-osd` lab, and of any table with several objectives.

use crate::experiments::Findings;
use crate::planner::{Setting, Suggestion};
use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct MoboResult {
    pub points: Vec<MoboPoint>,
    pub hypervolume: f64,
    /// Each method's final hypervolume on each seed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub methods: Option<Vec<MoboMethodResult>>,
    /// For a table.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub suggestions: Option<Vec<Suggestion>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub reference: Option<Vec<f64>>,
    #[serde(flatten)]
    pub findings: Findings,
}

#[derive(Serialize, TS)]
pub struct MoboPoint {
    #[ts(as = "Vec<f64>")]
    pub x: Vec<Setting>,
    #[ts(as = "Vec<Measured>")]
    pub f: Vec<f64>,
    pub on_front: bool,
}

#[derive(Serialize, TS)]
pub struct MoboMethodResult {
    pub method: String,
    pub hypervolume: Vec<f64>,
    #[ts(as = "Measured")]
    pub mean_hypervolume: f64,
}
