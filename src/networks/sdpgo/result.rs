//! The result of the `sdpgo` lab.

use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct SdpgoResult {
    pub methods: Vec<SdpgoMethodResult>,
    /// The features' last weights on the first seed, if there was distillation.
    #[ts(as = "Option<Vec<Measured>>")]
    pub weights: Option<Vec<f64>>,
}

/// A method with a number for each seed.
#[derive(Serialize, TS)]
pub struct SdpgoMethodResult {
    pub method: String,
    #[ts(as = "Vec<Measured>")]
    pub accuracy: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub memorised: Vec<f64>,
}
