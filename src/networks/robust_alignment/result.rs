//! The result of the `robust-alignment` lab.

use crate::policy::result::PolicyAnswer;
use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct AlignmentResult {
    pub methods: Vec<AlignmentMethodResult>,
    /// For each seed, if the pool has both sources.
    #[ts(as = "Vec<Measured>")]
    pub auc: Vec<f64>,
    pub answers: Vec<PolicyAnswer>,
}

/// A number for each seed.
#[derive(Serialize, TS)]
pub struct AlignmentMethodResult {
    pub method: String,
    #[ts(as = "Vec<Measured>")]
    pub score: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub sevens: Vec<f64>,
}
