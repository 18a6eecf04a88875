//! The part of a result that the labs of policies share.

use serde::Serialize;
use ts_rs::TS;

/// A policy's likeliest response to the spec's `prompt` on the first seed, its chance, and that of the right one.
#[derive(Serialize, TS)]
pub struct PolicyAnswer {
    pub method: String,
    pub response: Vec<usize>,
    pub chance: f64,
    pub right: f64,
}
