//! How a run ended, in words.

use super::result::LandscapeRunStop;
use std::ops::Range;
use talweg_core::optim::linear::{Eigen, in_eigenbasis, symmetric_eigen};
use talweg_core::optim::{Family, Optimizer, Problem, Reason, StabilityLimit, Trace};
use talweg_core::scalar::{distance, dot, extent, plus_scaled};
use talweg_core::schedule::{RateFaults, ScheduleConfig};
use talweg_core::text::{digits_to_tell_apart, format_significant, format_vector};

/// A run has converged once the Newton step is at most this share of the distance from the start.
const CONVERGED_SHARE: f64 = 1e-4;
/// Above this many operations a Hessian takes too long to be worth a better message.
const MAX_HESSIAN_COST: usize = 200_000;
/// How a run is doing is judged from the last of this many parts of it.
const TAIL_DIVISOR: usize = 6;

struct Finding {
    message: String,
    /// If the rate's reaching it is the cause.
    stability_limit: Option<f64>,
    /// The step from which the run stayed where it ended.
    settled: Option<usize>,
}

impl Finding {
    fn new(message: String) -> Self {
        Self { message, stability_limit: None, settled: None }
    }

    /// For a run that has settled where it ended.
    fn at_rest(message: String, trace: &Trace) -> Self {
        Self { settled: Some(settling_step(trace)), ..Self::new(message) }
    }

    /// This finding as the cause of `symptom`.
    fn explaining(self, symptom: &str) -> Self {
        Self { message: format!("{symptom}: {}", self.message), ..self }
    }
}

/// The step from which the run stays near its last point.
pub(super) fn settling_step(trace: &Trace) -> usize {
    let radius = CONVERGED_SHARE * distance(trace.point(0), trace.end());
    (0..trace.steps()).rfind(|&t| distance(trace.point(t), trace.end()) > radius).map_or(0, |t| t + 1)
}

fn highest(values: &[f64]) -> f64 {
    extent(values.iter().copied())[1]
}

fn hessian_eigen(problem: &Problem, x: &[f64]) -> Option<Eigen> {
    if problem.formula.cost() * x.len() > MAX_HESSIAN_COST {
        return None;
    }
    symmetric_eigen(&problem.formula.hessian(x, &problem.constants))
}

/// The first of `steps` at which the rate reaches the method's stability limit.
fn instability(problem: &Problem, optimizer: &Optimizer, trace: &Trace, steps: Range<usize>) -> Option<Finding> {
    let StabilityLimit { bound, formula, weight_decay } = optimizer.algorithm.stability_limit?;
    // Each check costs an eigendecomposition.
    let checks = if problem.start.len() > 8 { 3 } else { 100 };
    let stride = steps.len().div_ceil(checks).max(1);

    for step in steps.step_by(stride) {
        let Some(eigen) = hessian_eigen(problem, trace.point(step)) else { continue };
        let lambda = eigen.eigenvalues.max() + weight_decay;
        let limit = bound / lambda;
        let lr = trace.lr[step];
        if lambda > 0.0 && lr >= limit * (1.0 - 1e-6) {
            let relation = if lr > limit * (1.0 + 1e-6) { "above" } else { "at" };
            let digits = if relation == "above" { digits_to_tell_apart(lr, limit, 3) } else { 3 };
            let place = if step == 0 { "at the start".into() } else { format!("at step {step}") };
            let message = format!(
                "the rate {} is {relation} the stability limit {formula} = {}, with curvature λ = {} {place}",
                format_significant(lr, digits),
                format_significant(limit, digits),
                format_significant(lambda, digits)
            );
            return Some(Finding { stability_limit: Some(limit), ..Finding::new(message) });
        }
    }
    None
}

/// What kind of stationary point the run has reached, if any. A small gradient alone would not show that: it is small
/// all along a flat valley.
fn stationary_point(problem: &Problem, trace: &Trace) -> Option<&'static str> {
    let end = trace.end();
    let eigen = hessian_eigen(problem, end)?;
    let largest = eigen.eigenvalues.amax();
    let gradient = in_eigenbasis(&eigen, &problem.formula.slope(end, &problem.constants).gradient);
    let floor = (1e-14 * largest).max(f64::MIN_POSITIVE);
    let newton_step: f64 =
        gradient.iter().zip(&eigen.eigenvalues).map(|(g, lambda)| g.abs() / lambda.abs().max(floor)).sum();

    // After a long jump over a bounded landscape, any Newton step is short beside the distance from the start.
    let has_flattened = trace.gradient_norm[trace.steps()] <= 0.01 * highest(&trace.gradient_norm);
    if !(has_flattened && newton_step <= CONVERGED_SHARE * distance(trace.point(0), end)) {
        None
    } else if largest == 0.0 {
        Some("came to rest on flat ground")
    } else if eigen.eigenvalues.min() < -1e-3 * largest {
        Some("stalled where the surface still curves down")
    } else {
        Some("converged")
    }
}

fn failure(problem: &Problem, optimizer: &Optimizer, trace: &Trace, faults: RateFaults) -> Finding {
    let step = trace.steps();
    let is_undefined = trace.reason == Reason::Undefined;
    let loss = trace.loss[step];
    let failed = format!("{} at step {step}", if is_undefined { "left the formula's domain" } else { "diverged" });

    let message = if step == 0 {
        format!("the formula {} at the start", if is_undefined { "is undefined" } else { "overflows" })
    } else if faults != RateFaults::default() {
        // The caller adds them as the cause.
        failed
    } else if trace.end().iter().any(|x| !x.is_finite()) {
        let hint = if step == 1 && optimizer.method.family == Family::Typed { " (t counts from 0)" } else { "" };
        format!("{failed}: the update divided by zero or overflowed{hint}")
    } else if is_undefined {
        format!("{failed}, near {}", format_vector(trace.end(), 3))
    } else if loss < 0.0 {
        format!("{failed}: the loss fell to {}, and may have no lower bound", format_significant(loss, 3))
    } else if let Some(cause) = instability(problem, optimizer, trace, 0..step) {
        return cause.explaining(&failed);
    } else {
        let symptom = if loss.is_finite() { "grew a trillionfold" } else { "overflowed" };
        let advice = if optimizer.lr().is_some() { "; try a lower rate" } else { "" };
        format!("{failed}: the loss {symptom}{advice}")
    };
    Finding::new(message)
}

/// Whether the run turns back on itself in one of `steps`.
fn reverses(trace: &Trace, steps: Range<usize>) -> bool {
    let update = |t: usize| plus_scaled(trace.point(t + 1), -1.0, trace.point(t));
    (steps.start.max(1)..steps.end).any(|t| dot(&update(t - 1), &update(t)) < 0.0)
}

/// Whether the last update is tiny beside the others, both in its rate and in its length.
fn has_decayed(optimizer: &Optimizer, trace: &Trace, lengths: &[f64]) -> bool {
    let last = trace.steps() - 1;
    let has_schedule = !matches!(optimizer.schedule.config(), ScheduleConfig::Constant);
    has_schedule && trace.lr[last].abs() < 0.01 * highest(&trace.lr) && lengths[last] < 0.05 * highest(lengths)
}

/// How a run was doing when its budget ended.
fn progress(problem: &Problem, optimizer: &Optimizer, trace: &Trace, faults: RateFaults) -> Finding {
    let step = trace.steps();
    if step == 0 {
        return Finding::new("took no steps".into());
    }
    let tail = step - step.div_ceil(TAIL_DIVISOR)..step;
    let lengths: Vec<f64> = (0..step).map(|t| distance(trace.point(t), trace.point(t + 1))).collect();
    let travelled: f64 = lengths[tail.clone()].iter().sum();
    let last = &trace.loss[tail.start..];
    let earlier = &trace.loss[tail.start.saturating_sub(tail.len())..=tail.start];
    let rises = last.windows(2).any(|pair| pair[1] > pair[0]);
    let falls = last.windows(2).any(|pair| pair[1] < pair[0]);
    let has_climbed = faults.negative.is_some_and(|t| trace.lr[step - 1] < 0.0 && trace.loss[step] > trace.loss[t]);

    // A rate above the limit does nothing to a run that lies exactly on the valley's floor.
    let is_disturbed = rises || reverses(trace, tail.clone());
    let unstable = if is_disturbed { instability(problem, optimizer, trace, tail.clone()) } else { None };
    let is_escaping = unstable.is_some() && lengths[step - 1] > 1.5 * lengths[tail.start] && rises && !falls;

    let message = if let Some(place) = stationary_point(problem, trace).filter(|_| !is_escaping) {
        return Finding::at_rest(place.into(), trace);
    } else if highest(&lengths) == 0.0 {
        "did not move"
    } else if !is_escaping && travelled <= 0.01 * CONVERGED_SHARE * distance(trace.point(0), trace.end()) {
        return Finding::at_rest("has come to rest".into(), trace);
    } else if let Some(cause) = unstable {
        let growth = if falls { 1.5 } else { 1.001 };
        let is_growing = highest(last) > growth * highest(earlier).abs();
        return cause.explaining(if is_growing { "is blowing up" } else { "oscillates" });
    } else if has_climbed || (rises && !falls) {
        "is climbing"
    } else if problem.noise.is_some() && rises {
        "jitters in the noise"
    } else if faults.negative.is_none() && has_decayed(optimizer, trace, &lengths) {
        "slowed to a halt as its rate decayed"
    } else if falls && !rises {
        "still descending"
    } else if highest(last) < highest(earlier) - 1e-9 * highest(earlier).abs() {
        "closing in, with swings"
    } else if distance(trace.end(), trace.point(tail.start)) < 0.5 * travelled {
        "oscillates"
    } else {
        "has not settled"
    };
    Finding::new(message.into())
}

pub(super) fn diagnose(problem: &Problem, optimizer: &Optimizer, trace: &Trace) -> LandscapeRunStop {
    let step = trace.steps();
    // A search that gives up has tried one more rate than it applied.
    let has_given_up = trace.reason == Reason::Converged && optimizer.method.family.is_search();
    let faults = optimizer.rate_faults(step + usize::from(has_given_up), &|_, value| value);

    let Finding { mut message, stability_limit, settled } = match trace.reason {
        Reason::Diverged | Reason::Undefined | Reason::Infeasible => failure(problem, optimizer, trace, faults),
        Reason::Converged => {
            let cause = if has_given_up { "found no better point" } else { "met its condition" };
            let what = stationary_point(problem, trace).unwrap_or(cause);
            Finding::at_rest(format!("{what}, and stopped at step {step}"), trace)
        }
        Reason::Budget => progress(problem, optimizer, trace, faults),
    };
    if let Some(faults) = faults.describe() {
        let separator = if settled.is_some() || stability_limit.is_some() { ';' } else { ':' };
        message += &format!("{separator} the schedule's rate {faults}");
    }
    LandscapeRunStop { reason: trace.reason, step, message, settled, stability_limit }
}
