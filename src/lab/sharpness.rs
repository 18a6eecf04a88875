//! The chart of each run's sharpness beside the threshold that its optimizer can bear.

use crate::charts::{axis_around, log_axis_around, plot};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use talweg_core::report::{Arrays, Axis, Layer, Plot, Series};
use talweg_core::scalar::extent;
use talweg_core::spec::Swatch;

const DASHED: usize = 1;
const DOTTED: usize = 2;

/// One run's, at each of some points.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SharpnessCurves {
    /// The Hessian's largest eigenvalue.
    pub sharpness: Vec<f64>,
    /// That of P⁻¹H, if the steps are divided by a diagonal P. The threshold is then for this.
    pub preconditioned: Option<Vec<f64>>,
    pub threshold: Option<Vec<f64>>,
}

impl SharpnessCurves {
    /// What the threshold is for.
    pub fn bounded(&self) -> &[f64] {
        self.preconditioned.as_ref().unwrap_or(&self.sharpness)
    }
}

/// What a `null` means in the results' keys for these curves.
pub fn nulls() -> Value {
    json!({
        "sharpness": "The Hessian is not finite there.",
        "preconditioned_sharpness": "No step has made a preconditioner yet, or the Hessian is not finite there.",
        "threshold": "The rate is 0 there.",
    })
}

/// A run's curves, and a series that has its name, its swatch and the steps of its points.
pub type RunCurves<'a> = (&'a SharpnessCurves, Series);

/// It holds the curves of the runs that did not fail, and each threshold's lowest point.
fn sharpness_axis(runs: &[RunCurves], may_be_log: bool) -> Axis {
    let all_failed = runs.iter().all(|(_, series)| series.failed);
    let mut values = Vec::new();
    for (curves, series) in runs {
        let shown = if series.failed && !all_failed { 1 } else { usize::MAX };
        values.extend(curves.sharpness.iter().take(shown).chain(curves.bounded().iter().take(shown)));
        values.extend(curves.threshold.iter().map(|threshold| extent(threshold.iter().copied())[0]));
    }
    let [low, high] = extent(values.iter().copied().filter(|&value| value > 0.0));
    if may_be_log && high > 30.0 * low {
        return log_axis_around("sharpness", [low.max(1e-9 * high), high]);
    }
    let mut axis = axis_around("sharpness", values.into_iter().chain([0.0]), 0.08);
    if runs.iter().all(|(curves, _)| curves.sharpness.iter().all(|sharpness| sharpness.is_sign_positive())) {
        axis.range[0] = axis.range[0].max(0.0);
    }
    axis
}

fn caption(runs: &[RunCurves]) -> String {
    let names = |is_named: fn(&SharpnessCurves) -> bool| {
        let named = runs.iter().filter(|(curves, _)| is_named(curves));
        Vec::from_iter(named.map(|(_, series)| series.label.as_str())).join("; ")
    };
    let mut caption = String::from("The sharpness is the Hessian's largest eigenvalue.");
    if runs.iter().any(|(curves, _)| curves.threshold.is_some()) {
        caption += " Above its dashed line an optimizer is unstable on a quadratic, at the rate of that step.";
    }
    let preconditioned = names(|curves| curves.preconditioned.is_some());
    if !preconditioned.is_empty() {
        caption += &format!(
            " Where each coordinate has its own step size ({preconditioned}), the solid line is the sharpness after \
             that scaling, and the plain one is dotted."
        );
    }
    let unbounded = names(|curves| curves.threshold.is_none());
    if !unbounded.is_empty() {
        caption += &format!(" No threshold is known for {unbounded}.");
    }
    caption
}

/// The plot and its caption.
pub fn chart(arrays: &mut Arrays, time_axis: Axis, runs: &[RunCurves], may_be_log: bool) -> (Plot, String) {
    let mut layers = Vec::new();
    for (curves, series) in runs {
        let mut add = |values: &[f64], suffix: &str, dash: usize| {
            layers.push(Layer::Series(Series {
                y: arrays.put(&[], values.to_vec()),
                label: format!("{}{suffix}", series.label),
                swatch: series.swatch.map(|swatch| Swatch { dash, ..swatch }),
                failed: series.failed && suffix.is_empty(),
                ..series.clone()
            }));
        };
        add(curves.bounded(), "", 0);
        if let Some(threshold) = &curves.threshold {
            add(threshold, ", threshold", DASHED);
        }
        if curves.preconditioned.is_some() {
            add(&curves.sharpness, ", plain", DOTTED);
        }
    }
    (plot([time_axis, sharpness_axis(runs, may_be_log)], 1.5, layers), caption(runs))
}
