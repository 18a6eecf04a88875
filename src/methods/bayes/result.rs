//! The result of the `bayes` and `infinity-gp` labs.

use crate::experiments::Findings;
use crate::planner::{Setting, Suggestion};
use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

/// With a table of several objectives, the `bayes` lab gives a `MoboResult` instead.
#[derive(Serialize, TS)]
pub struct BayesResult {
    /// For a formula, the recommended point with its true value; for a table, the best row, if there is one.
    pub best: Option<BayesBest>,
    pub history: Vec<BayesEvaluation>,
    pub suggestions: Vec<Suggestion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub optimum: Option<f64>,
    /// Each method's final regret on each seed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub methods: Option<Vec<BayesMethodResult>>,
    #[serde(flatten)]
    pub findings: Findings,
}

#[derive(Serialize, TS)]
pub struct BayesBest {
    #[ts(as = "Vec<f64>")]
    pub x: Vec<Setting>,
    pub value: f64,
    /// For a formula, the value with its noise.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub measured: Option<f64>,
}

#[derive(Serialize, TS)]
pub struct BayesEvaluation {
    #[ts(as = "Vec<f64>")]
    pub x: Vec<Setting>,
    #[ts(as = "Measured")]
    pub value: f64,
    /// For a formula, the value without its noise.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<Measured>", optional)]
    pub true_value: Option<f64>,
    /// For a table with limits, whether the row keeps to them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub within_limits: Option<bool>,
}

#[derive(Serialize, TS)]
pub struct BayesMethodResult {
    pub method: String,
    #[ts(as = "Vec<Measured>")]
    pub regret: Vec<f64>,
    #[ts(as = "Measured")]
    pub median_regret: f64,
}
