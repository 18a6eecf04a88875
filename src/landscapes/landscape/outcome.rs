//! How a run ended, in words, and the lab's two tables.

use super::Run;
use nalgebra::{DVector, Dyn, SymmetricEigen};
use serde::Serialize;
use talweg_core::optim::linear::symmetric_eigen;
use talweg_core::optim::{Inspection, Optimizer, Problem, Reason, Trace, TypedRule};
use talweg_core::report::{Body, Figure, Row, Table};
use talweg_core::scalar::distance;
use talweg_core::text::{format_significant, format_vector};

/// A run has converged once the way left, by Newton's estimate, is at most this share of the way that it came.
const CONVERGED_SHARE: f64 = 1e-4;
/// Above this many operations a Hessian takes too long to be worth a better message.
const COSTLIEST_HESSIAN: usize = 200_000;
/// How a run is doing is judged from the last of this many parts of it.
const TAIL_DIVISOR: usize = 6;

#[derive(Debug, Serialize)]
pub(super) struct Outcome {
    pub reason: Reason,
    pub step: usize,
    pub message: String,
    /// The largest stable rate, where the rate reached it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stability_limit: Option<f64>,
}

fn curvatures(problem: &Problem, x: &[f64]) -> Option<SymmetricEigen<f64, Dyn>> {
    let is_affordable = problem.formula.cost() * x.len() <= COSTLIEST_HESSIAN;
    is_affordable.then(|| symmetric_eigen(&problem.formula.hessian(x, &problem.constants)))?
}

/// On a quadratic the method is stable while rate·λ is below this; with the limit's formula.
fn stability(optimizer: &Optimizer) -> Option<(f64, &'static str)> {
    if optimizer.values.get("adaptive").is_some_and(|adaptive| *adaptive == true) {
        return None;
    }
    match (optimizer.method.id, optimizer.number("momentum")) {
        ("nesterov", Some(mu)) => Some((2.0 * (1.0 + mu) / (1.0 + 2.0 * mu), "2(1 + μ)/((1 + 2μ)λ)")),
        ("sgd" | "momentum", Some(mu)) => Some((2.0 * (1.0 + mu), "2(1 + μ)/λ")),
        ("sgd" | "gd", _) => Some((2.0, "2/λ")),
        ("rhgd", _) => Some((1.0, "1/λ")),
        ("agd", _) if optimizer.number("alpha_hat") == Some(0.0) => Some((4.0 / 3.0, "4/(3λ)")),
        _ => None,
    }
}

/// The limit and an explanation, at the first of `steps` where the rate reaches it.
fn instability(
    problem: &Problem,
    optimizer: &Optimizer,
    trace: &Trace,
    steps: std::ops::Range<usize>,
) -> Option<(f64, String)> {
    let (bound, formula) = stability(optimizer)?;
    // Each look costs an eigendecomposition.
    let stride = steps.len().div_ceil(if problem.start.len() > 8 { 3 } else { 100 }).max(1);
    steps.step_by(stride).find_map(|step| {
        let lambda = curvatures(problem, trace.point(step))?.eigenvalues.max() + optimizer.number("weight_decay").unwrap_or(0.0);
        let lr = trace.lr[step];
let limit = bound / lambda;
        let relation = if lr > limit * (1.0 + 1e-6) { "above" } else { "at" };
        let place = if step == 0 { "at the start".into() } else { format!("at step {step}") };
        let [lr_text, limit_text, lambda_text] = [lr, limit, lambda].map(|value| format_significant(value, 3));
        let text = format!(
            "the rate {lr_text} is {relation} the stability limit {formula} = {limit_text}, with curvature λ = {lambda_text} {place}"
        );
        (lambda > 0.0 && lr >= limit * (1.0 - 1e-6)).then_some((limit, text))
    })
}

/// What kind of place the run has come to, if the surface is level there. A small gradient alone would not show
/// that: it is small all along a flat valley.
fn arrival(problem: &Problem, trace: &Trace) -> Option<&'static str> {
    let end = trace.point(trace.steps());
    let SymmetricEigen { eigenvalues, eigenvectors } = curvatures(problem, end)?;
    let slopes = eigenvectors.tr_mul(&DVector::from_vec(problem.formula.slope(end, &problem.constants).gradient));
    let least = (1e-14 * eigenvalues.amax()).max(f64::MIN_POSITIVE);
    let way_left =
        slopes.iter().zip(&eigenvalues).map(|(slope, lambda)| slope.abs() / lambda.abs().max(least)).sum::<f64>();
    (way_left <= CONVERGED_SHARE * distance(trace.point(0), end)).then(|| match eigenvalues.amax() {
        0.0 => "came to rest on flat ground",
        largest if eigenvalues.min() < -1e-3 * largest => "stalled where the surface still curves down",
        _ => "converged",
    })
}

/// What to say, and the stability limit if that is the cause.
type Finding = (String, Option<f64>);

fn with_cause(what: &str, (limit, cause): (f64, String)) -> Finding {
    (format!("{what}: {cause}"), Some(limit))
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
        let hint = if step == 1 && optimizer.method.id == "custom" { " (t counts from 0)" } else { "" };
        format!("{diverged}: the update divided by zero or overflowed{hint}")
    } else if let Some(cause) = instability(problem, optimizer, trace, 0..step) {
        return with_cause(&diverged, cause);
    } else {
        format!("{diverged}: the loss grew a trillionfold; try a lower rate")
    };
    (message, None)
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
    let message = if step == 0 {
        "took no steps"
    } else if let Some(place) = arrival(problem, trace) {
        place
    } else if travelled <= 0.01 * CONVERGED_SHARE * distance(trace.point(0), end) {
        "has come to rest"
    } else if problem.noise.is_some() && last.windows(2).any(|pair| pair[1] > pair[0]) {
        "jitters in the noise"
    } else if let Some(cause) = instability(problem, optimizer, trace, tail.clone()) {
        return with_cause(
            if worst(last) > 1.5 * worst(earlier).abs() { "is blowing up" } else { "oscillates" },
            cause,
        );
    } else if optimizer.schedule.kind != "constant" && trace.lr[step - 1] < 0.01 * peak_rate {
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
    (message.into(), None)
}

impl Outcome {
    pub fn of(problem: &Problem, optimizer: &Optimizer, trace: &Trace) -> Self {
        let step = trace.steps();
        let (message, stability_limit) = match trace.reason {
            Reason::Diverged | Reason::Undefined => failure(problem, optimizer, trace),
            Reason::Converged => {
                (format!("{} at step {step}", arrival(problem, trace).unwrap_or("found no better point")), None)
            }
            Reason::Budget => progress(problem, optimizer, trace),
        };
        Self { reason: trace.reason, step, message, stability_limit }
    }
}

pub(super) fn table(runs: &[Run]) -> Figure {
    let row = |run: &Run| {
        let trace = run.trace;
        let last = run.trace.steps();
        let loss = if trace.reason.is_failure() { "–".into() } else { format_significant(trace.loss[last], 3) };
        let cells = vec![run.name.into(), loss, trace.evaluations[last].to_string(), run.outcome.message.clone()];
        Row { swatch: Some(run.swatch), cells, ..Row::default() }
    };
    let columns = ["Run", "Final loss", "Evaluations", "Outcome"].map(String::from).to_vec();
    Figure::new("summary", "Results", "", Body::Table(Table { columns, rows: runs.iter().map(row).collect() }))
}

/// The update rule of one run, with its live terms if a step is paused on.
pub(super) fn update_table(run: &Run, pause: Option<usize>, inspection: Option<&Inspection>) -> Figure {
    let row = |math: &Vec<String>, value: String| Row { math: math.clone(), cells: vec![value], ..Row::default() };
    let equations =
        || run.optimizer.equations().and_then(|text| TypedRule::parse(&text).ok()).map_or(vec![], |rule| rule.mathml());
    let (title, caption, rows) = match (pause, inspection) {
        (Some(step), Some(inspection)) => {
            let value = |value: &[f64]| if value.is_empty() { String::new() } else { format_vector(value, 4) };
            let caption = format!(
                "From x = {}. On the map, grey arrows are the rule's directions in proportion, and the coloured one is the step's.",
                format_vector(&inspection.from, 4)
            );
            (
                format!("Update t = {step}"),
                caption,
                inspection.lines.iter().map(|(math, v)| row(math, value(v))).collect(),
            )
        }
        _ => {
            let caption =
                if pause.is_some() { "This run is over. Go back to an earlier step" } else { "Pause on a step" };
            let caption = format!("{caption} to see the value of each term, and its arrow on the map.");
            ("Update rule".into(), caption, equations().iter().map(|math| row(math, String::new())).collect())
        }
    };
    let figure = Figure::new("rule", title, caption, Body::Table(Table { columns: vec![], rows }));
    Figure { inspects: true, ..figure.with_toolbar(&["focus"]) }
}
