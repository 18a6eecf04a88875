//! The part of a result that both labs share.

use serde::Serialize;
use talweg_core::report::Measured;
use talweg_core::spec::Object;
use ts_rs::TS;

/// A method at its tuned setting, with a final training loss and test accuracy for each seed.
#[derive(Serialize, TS)]
#[ts(rename = "Standing")]
pub struct TunedMethodResult {
    pub method: String,
    #[ts(type = "Record<string, unknown>")]
    pub run: Object,
    #[ts(as = "Vec<Measured>")]
    pub loss: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub accuracy: Vec<f64>,
}
