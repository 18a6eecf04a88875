//! The result of the `equality-constraints` lab.

use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct EqualityResult {
    pub methods: EqualityMethodResults,
    /// The constraints' names.
    pub constraints: Vec<String>,
    /// Their last multipliers on the first seed.
    #[ts(as = "Vec<Measured>")]
    pub multipliers: Vec<f64>,
}

/// For fairness, for interpolation and for convection.
#[derive(Serialize, TS)]
#[serde(untagged)]
pub enum EqualityMethodResults {
    Fairness(Vec<FairnessMethodResult>),
    Interpolation(Vec<InterpolationMethodResult>),
    Convection(Vec<ConvectionMethodResult>),
}

/// A method with a number for each seed.
#[derive(Serialize, TS)]
pub struct FairnessMethodResult {
    pub method: String,
    #[ts(as = "Vec<Measured>")]
    pub violation: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub gap: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub accuracy: Vec<f64>,
}

/// A method with a number for each seed.
#[derive(Serialize, TS)]
pub struct InterpolationMethodResult {
    pub method: String,
    #[ts(as = "Vec<Measured>")]
    pub worst_loss: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub unevenness: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub accuracy: Vec<f64>,
}

/// A method with a number for each seed.
#[derive(Serialize, TS)]
pub struct ConvectionMethodResult {
    pub method: String,
    #[ts(as = "Vec<Measured>")]
    pub error: Vec<f64>,
}
