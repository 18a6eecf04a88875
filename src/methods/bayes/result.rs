//! The result of the `bayes` and `infinity-gp` labs.

use crate::planner::Suggestion;
use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

/// With a table of several outcomes, the `bayes` lab gives a `MoboResult` instead.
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
}

#[derive(Serialize, TS)]
pub struct BayesBest {
    pub x: Vec<f64>,
    pub value: f64,
    /// For a formula, the value with its noise.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub measured: Option<f64>,
}

#[derive(Serialize, TS)]
pub struct BayesEvaluation {
    pub x: Vec<f64>,
    #[ts(as = "Measured")]
    pub value: f64,
    /// For a formula, the value without its noise.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<Measured>", optional)]
    pub true_value: Option<f64>,
}

#[derive(Serialize, TS)]
pub struct BayesMethodResult {
    pub method: String,
    #[ts(as = "Vec<Measured>")]
    pub regret: Vec<f64>,
    #[ts(as = "Measured")]
    pub median_regret: f64,
}
