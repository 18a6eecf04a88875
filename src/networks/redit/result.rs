//! The result of the `redit` lab.

use crate::policy::result::PolicyAnswer;
use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct ReditResult {
    pub methods: Vec<ReditMethodResult>,
    pub answers: Vec<PolicyAnswer>,
}

/// A number for each seed.
#[derive(Serialize, TS)]
pub struct ReditMethodResult {
    pub method: String,
    #[ts(as = "Vec<Measured>")]
    pub accuracy: Vec<f64>,
    /// A share of the first 50 steps.
    #[ts(as = "Vec<Measured>")]
    pub zero_gradients: Vec<f64>,
}
