//! The result of the `coido` lab.

use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct CoidoResult {
    pub methods: Vec<CoidoMethodResult>,
    /// On the first seed, numbered as in a spreadsheet.
    pub selected: Vec<usize>,
}

/// A method with a number for each seed.
#[derive(Serialize, TS)]
pub struct CoidoMethodResult {
    pub method: String,
    #[ts(as = "Vec<Measured>")]
    pub accuracy: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub coverage: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub without_quotas: Vec<f64>,
    #[ts(as = "Vec<Measured>")]
    pub with_quotas: Vec<f64>,
}
