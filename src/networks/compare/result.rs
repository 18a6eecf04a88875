//! The result of the `compare` lab.

use crate::tuning::Tuned;
use serde::Serialize;
use serde_json::Value;
use talweg_core::report::Measured;
use talweg_lab::repeats::Standing;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct CompareResult {
    pub problems: Vec<CompareProblem>,
    /// The runs' names.
    pub runs: Vec<String>,
    /// As `[problem][run]`. In a preview, the later rows are short or empty.
    pub table: Vec<Vec<CompareCell>>,
    /// The run in `focus` against each of the others.
    pub verdicts: Vec<CompareVerdict>,
}

#[derive(Serialize, TS)]
pub struct CompareProblem {
    pub name: String,
    /// The gradients that a run may take.
    pub budget: usize,
    /// The loss that gaps are measured from.
    pub floor: f64,
}

#[derive(Serialize, TS)]
pub struct CompareCell {
    /// The tuned rate; `null` if the optimizer has none, or fails at all of them.
    #[ts(as = "Measured")]
    pub lr: Option<f64>,
    /// The final loss on each seed.
    #[ts(as = "Vec<Measured>")]
    pub losses: Vec<f64>,
    /// The geometric mean of their gaps, and its 95% interval.
    #[ts(as = "Measured")]
    pub gap: f64,
    pub interval: Option<[f64; 2]>,
    /// That of the run in `focus` against this one.
    pub standing: Option<Standing>,
    /// The tuned run and its steps, as `landscape` or `training` takes them.
    #[ts(type = "Record<string, unknown>")]
    pub run: Value,
    pub steps: usize,
    pub tuning: Tuned,
}

#[derive(Serialize, TS)]
pub struct CompareVerdict {
    pub against: String,
    /// Counts of problems.
    pub wins: usize,
    pub ties: usize,
    pub losses: usize,
    pub undecided: usize,
    pub sentence: String,
}
