//! How a run ended, in words.

use super::result::LandscapeRunStop;
use std::ops::Range;
use talweg_core::optim::linear::{Eigen, in_eigenbasis, symmetric_eigen};
use talweg_core::optim::{Family, Optimizer, Problem, Reason, StabilityLimit, Trace};
use talweg_core::scalar::distance;
use talweg_core::schedule::ScheduleConfig;
use talweg_core::text::{format_significant, format_vector};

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
}

impl Finding {
    fn new(message: String) -> Self {
        Self { message, stability_limit: None }
    }

    /// This finding as the cause of `symptom`.
    fn explaining(self, symptom: &str) -> Self {
        Self { message: format!("{symptom}: {}", self.message), ..self }
    }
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
            let place = if step == 0 { "at the start".into() } else { format!("at step {step}") };
            let message = format!(
                "the rate {} is {relation} the stability limit {formula} = {}, with curvature λ = {} {place}",
                format_significant(lr, 3),
                format_significant(limit, 3),
                format_significant(lambda, 3)
            );
            return Some(Finding { message, stability_limit: Some(limit) });
        }
    }
    None
}

/// What kind of stationary point the run has reached, if any. A small gradient alone would not show that: it is small
/// all along a flat valley.
fn stationary_point(problem: &Problem, trace: &Trace) -> Option<&'static str> {
    let end = trace.point(trace.steps());
    let eigen = hessian_eigen(problem, end)?;
    let largest = eigen.eigenvalues.amax();
    let gradient = in_eigenbasis(&eigen, &problem.formula.slope(end, &problem.constants).gradient);
    let floor = (1e-14 * largest).max(f64::MIN_POSITIVE);
    let newton_step: f64 =
        gradient.iter().zip(&eigen.eigenvalues).map(|(g, lambda)| g.abs() / lambda.abs().max(floor)).sum();

    let is_stationary = newton_step <= CONVERGED_SHARE * distance(trace.point(0), end);
    if !is_stationary {
        None
    } else if largest == 0.0 {
        Some("came to rest on flat ground")
    } else if eigen.eigenvalues.min() < -1e-3 * largest {
        Some("stalled where the surface still curves down")
    } else {
        Some("converged")
    }
}

fn failure(problem: &Problem, optimizer: &Optimizer, trace: &Trace) -> Finding {
    let step = trace.steps();
    let is_undefined = trace.reason == Reason::Undefined;
    let end = trace.point(step);
    let diverged = format!("diverged at step {step}");

    let message = if step == 0 {
        format!("the formula {} at the start", if is_undefined { "is undefined" } else { "overflows" })
    } else if optimizer.lr().is_some() && !trace.lr[step - 1].is_finite() {
        format!("{diverged}: the schedule's rate is not a finite number at t = {}", step - 1)
    } else if let Some(t) = trace.lr.iter().position(|&lr| lr < 0.0).filter(|_| !is_undefined) {
        format!("{diverged}: the schedule's rate is negative at t = {t}")
    } else if is_undefined {
        format!("left the formula's domain at step {step}, near {}", format_vector(end, 3))
    } else if trace.loss[step] < 0.0 {
        format!("{diverged}: the loss falls without bound")
    } else if end.iter().any(|x| !x.is_finite()) {
        let hint = if step == 1 && optimizer.method.family == Family::Typed { " (t counts from 0)" } else { "" };
        format!("{diverged}: the update divided by zero or overflowed{hint}")
    } else if let Some(cause) = instability(problem, optimizer, trace, 0..step) {
        return cause.explaining(&diverged);
    } else {
        format!("{diverged}: the loss grew a trillionfold; try a lower rate")
    };
    Finding::new(message)
}

/// How a run was doing when its budget ended.
fn progress(problem: &Problem, optimizer: &Optimizer, trace: &Trace) -> Finding {
    let step = trace.steps();
    let end = trace.point(step);
    let tail = step - step.div_ceil(TAIL_DIVISOR)..step;
    let travelled: f64 = tail.clone().map(|t| distance(trace.point(t), trace.point(t + 1))).sum();
    let peak_rate = trace.lr.iter().copied().fold(0.0, f64::max);
    let worst = |losses: &[f64]| losses.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let last = &trace.loss[tail.start..];
    let earlier = &trace.loss[tail.start.saturating_sub(tail.len())..=tail.start];
    let is_below = |a: f64, b: f64| a < b - 1e-9 * b.abs();
    let has_schedule = !matches!(optimizer.schedule.config(), ScheduleConfig::Constant);

    let message = if step == 0 {
        "took no steps"
    } else if let Some(place) = stationary_point(problem, trace) {
        place
    } else if travelled <= 0.01 * CONVERGED_SHARE * distance(trace.point(0), end) {
        "has come to rest"
    } else if problem.noise.is_some() && last.windows(2).any(|pair| pair[1] > pair[0]) {
        "jitters in the noise"
    } else if let Some(cause) = instability(problem, optimizer, trace, tail.clone()) {
        let symptom = if worst(last) > 1.5 * worst(earlier).abs() { "is blowing up" } else { "oscillates" };
        return cause.explaining(symptom);
    } else if has_schedule && trace.lr[step - 1] < 0.01 * peak_rate {
        "slowed to a halt as its rate decayed"
    } else if last.windows(2).all(|pair| pair[1] <= pair[0]) && last[tail.len()] < last[0] {
        "still descending"
    } else if is_below(worst(last), worst(earlier)) {
        "closing in, with swings"
    } else if distance(end, trace.point(tail.start)) < 0.5 * travelled {
        "oscillates"
    } else {
        "has not settled"
    };
    Finding::new(message.into())
}

pub(super) fn diagnose(problem: &Problem, optimizer: &Optimizer, trace: &Trace) -> LandscapeRunStop {
    let step = trace.steps();
    let Finding { message, stability_limit } = match trace.reason {
        Reason::Diverged | Reason::Undefined => failure(problem, optimizer, trace),
        Reason::Converged => {
            let what = stationary_point(problem, trace).unwrap_or("found no better point");
            Finding::new(format!("{what} at step {step}"))
        }
        Reason::Budget => progress(problem, optimizer, trace),
    };
    LandscapeRunStop { reason: trace.reason, step, message, stability_limit }
}
