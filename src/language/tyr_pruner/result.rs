//! The `result` of the `tyr-pruner` lab.

use serde::Serialize;
use talweg_core::report::Measured;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct TyrResult {
    pub dense: TyrDenseResult,
    pub methods: Vec<TyrMethodResult>,
    /// The units that the search took from each sublayer.
    pub removed: Vec<usize>,
    /// The winner's fitness in each generation: its KL divergence, or its loss above the dense model's.
    #[ts(as = "Vec<Measured>")]
    pub kl: Vec<f64>,
    // `None` only in a preview.
    #[ts(as = "TyrAllocationResult")]
    pub yours: Option<TyrAllocationResult>,
}

#[derive(Serialize, TS)]
pub struct TyrDenseResult {
    #[ts(as = "Measured")]
    pub perplexity: f64,
    /// The share of the held-out tokens that the model finds the likeliest.
    pub accuracy: f64,
    /// On the end of your calibration text, if the spec's `held_out` sets some aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<Measured>", optional)]
    pub held_out_perplexity: Option<f64>,
    pub weights: usize,
    /// Sublayers are listed as attention, then MLP, block by block.
    pub units: Vec<usize>,
}

#[derive(Serialize, TS)]
pub struct TyrMethodResult {
    pub method: String,
    /// For each seed.
    #[ts(as = "Vec<Measured>")]
    pub perplexity: Vec<f64>,
    /// The share of the held-out tokens that the model finds the likeliest, for each seed.
    pub accuracy: Vec<f64>,
    /// On the end of your calibration text, for each seed, if the spec's `held_out` sets some aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<Vec<Measured>>", optional)]
    pub held_out_perplexity: Option<Vec<f64>>,
    /// For each seed.
    pub weights: Vec<f64>,
    /// Sparsities and perplexities, on the first seed.
    #[ts(as = "Vec<(f64, Measured)>")]
    pub curve: Vec<[f64; 2]>,
}

/// The allocation that the spec's `yours` and `held` ask for.
#[derive(Serialize, TS)]
pub struct TyrAllocationResult {
    pub removed: Vec<usize>,
    #[ts(as = "Measured")]
    pub perplexity: Option<f64>,
}
