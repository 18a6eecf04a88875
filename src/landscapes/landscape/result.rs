//! The `result` of the `landscape` lab's report.

use serde::Serialize;
use talweg_core::optim::Reason;
use talweg_core::report::{ArrayRef, Measured};
use talweg_lab::landscape::minima::Minimum;
use ts_rs::TS;

#[derive(Default, Serialize, TS)]
pub struct LandscapeResult {
    pub read_as: String,
    pub minima: Vec<Minimum>,
    pub runs: Vec<RunResult>,
    /// As they were read. A chain such as `0 <= x <= 4` gives two.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub constraints: Option<Vec<String>>,
    /// Whether any point that meets them was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub feasible: Option<bool>,
}

#[derive(Serialize, TS)]
pub struct RunResult {
    pub label: String,
    pub optimizer: &'static str,
    /// One point per step, the start included; likewise `loss`, `gradient_norm`, `evaluations` and `distance`.
    #[ts(as = "Vec<Vec<Measured>>")]
    pub path: ArrayRef,
    #[ts(as = "Vec<Measured>")]
    pub loss: ArrayRef,
    #[ts(as = "Vec<Measured>")]
    pub gradient_norm: ArrayRef,
    #[ts(as = "Vec<f64>")]
    pub evaluations: ArrayRef,
    /// From the plane that the map shows, if there are more than two variables.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub distance: Option<ArrayRef>,
    /// With `measure` at `sharpness`: the Hessian's largest eigenvalue at each point of `path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub sharpness: Option<ArrayRef>,
    /// For an adaptive optimizer, that of P⁻¹H, where P is what its last step divided by.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub preconditioned_sharpness: Option<ArrayRef>,
    /// The largest sharpness that the optimizer can bear at each point's rate; the preconditioned one, if it has that.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub threshold: Option<ArrayRef>,
    /// The rate that each update applied.
    #[ts(as = "Vec<Measured>")]
    pub lr: ArrayRef,
    /// The last point of `path`.
    #[ts(as = "Vec<Measured>")]
    pub end: ArrayRef,
    /// The steps that it took: `stop.settled` if there is one, and otherwise `stop.step`.
    pub steps: usize,
    pub stop: LandscapeRunStop,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub tuning: Option<LandscapeRunTuning>,
    /// With several `seeds`: the final loss on each.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub losses: Option<ArrayRef>,
    /// Under constraints: the most by which any fails at each point.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub violation: Option<ArrayRef>,
    /// At the end, one for each of the result's `constraints`. The Lagrangian is f + Σλc, with c ≤ 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub multipliers: Option<ArrayRef>,
    /// How it keeps to them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = r#""solver" | "projected" | "augmented-lagrangian""#)]
    pub handling: Option<&'static str>,
    /// With `measure` at `distance`: that of each point from the nearest minimum.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, as = "Option<Vec<Measured>>")]
    pub to_minimum: Option<ArrayRef>,
    /// The fitted order of convergence, if it is 1 or more.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub order: Option<f64>,
    /// For the order 1: the factor by which a step shrinks the distance.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub rate: Option<f64>,
}

/// How a run ended.
#[derive(Clone, Debug, Serialize, TS)]
pub struct LandscapeRunStop {
    pub reason: Reason,
    pub step: usize,
    pub message: String,
    /// For a run that has converged or come to rest, the step from which it stayed there.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub settled: Option<usize>,
    /// The largest stable rate, where the rate reached it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub stability_limit: Option<f64>,
}

/// A run's sweep over its rate.
#[derive(Serialize, TS)]
pub struct LandscapeRunTuning {
    /// The best rate; `null` if the run failed at all of them.
    #[ts(as = "Measured")]
    pub lr: Option<f64>,
    #[ts(as = "Vec<f64>")]
    pub rates: ArrayRef,
    /// The final loss at each rate.
    #[ts(as = "Vec<Measured>")]
    pub loss: ArrayRef,
}
