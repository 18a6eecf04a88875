//! A race under constraints: how its runs end, and what its figures and its result gain.

use super::curves::{CurveOptions, fitted_axis};
use super::map::Scene;
use super::outcome;
use super::result::{LandscapeResult, LandscapeRunStop};
use super::run::Run;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::optim::constrained::{Constraints, FeasibleSet, Handling, Kkt, central_path};
use talweg_core::optim::{Optimizer, Problem, Reason, Trace};
use talweg_core::report::{ArrayRef, Arrays, Body, Figure, Form, Layer, Report};
use talweg_core::scalar::norm;
use talweg_core::text::format_significant;
use talweg_lab::Runner;
use talweg_lab::comparison_charts::tint;
use talweg_lab::landscape::constraints::{boundaries, readings, why_empty};

/// A run that ends further outside than this is no candidate in tuning, nor in a verdict.
const SCORED_VIOLATION: f64 = 1e-3;

pub(super) fn kkt(problem: &Problem, set: &FeasibleSet<f64>, x: &[f64], own: Option<Vec<f64>>) -> Kkt {
    let gradient = |x: &[f64]| problem.formula.slope(x, &problem.constants).gradient;
    Kkt::at(set, x, &gradient(x), norm(&gradient(&problem.start)), own)
}

/// Whether the loss at `x` may be compared with others. One outside the constraints could be lower than any inside.
pub(super) fn is_scored(optimizer: &Optimizer, x: &[f64]) -> bool {
    optimizer.constraints.as_ref().is_none_or(|constraints| constraints.set().holds(x, SCORED_VIOLATION))
}

pub(super) fn diagnose(problem: &Problem, optimizer: &Optimizer, trace: &Trace) -> LandscapeRunStop {
    let mut stop = outcome::diagnose(problem, optimizer, trace);
    let Some((constraints, handling)) = optimizer.constraints.as_ref().zip(optimizer.handling()) else { return stop };
    let set = constraints.set();
    let violation = format_significant(set.violation(trace.end()), 2);
    let conditions = kkt(problem, &set, trace.end(), None);

    if trace.reason == Reason::Infeasible {
        stop.reason = Reason::Undefined;
        stop.message = format!("found no feasible point, and stopped with a violation of {violation}");
    } else if trace.reason.is_failure() {
        if handling == Handling::AugmentedLagrangian {
            stop.message = stop.message.replace("a lower rate", "a lower rate or penalty");
        }
    } else if !conditions.is_feasible {
        stop.message = format!("ends outside the constraints, with a violation of {violation}");
        stop.settled = None;
    } else if conditions.holds() || conditions.is_degenerate {
        stop.message =
            if conditions.holds() { "converged to a KKT point" } else { "ends at a point that has no multipliers" }
                .into();
        stop.settled = Some(outcome::settling_step(trace));
    }
    stop.message += handling.remark();
    stop
}

fn violations(arrays: &mut Arrays, runs: &[Run], curves: &CurveOptions) -> Figure {
    let healthy = runs.iter().filter(|run| !matches!(run.trace().reason, Reason::Diverged | Reason::Undefined));
    let values = Vec::from_iter(healthy.flat_map(|run| arrays.get(&run.array("violation"))).copied());
    let axis = fitted_axis("violation", &values, values.iter().any(|&value| value > 1e-12), f64::INFINITY);
    let plot = curves.plot(arrays, &Vec::from_iter(runs), axis, 2.6, "violation");
    let caption = "The most by which any constraint fails. A feasible run rests on the axis.";
    Figure::new("violation", "Violation", caption, Body::Plot(plot)).aside()
}

/// For the first interior-point run, if there is one.
fn central_path_layer(arrays: &mut Arrays, scene: &Scene, set: &FeasibleSet<f64>) -> Option<Layer> {
    let run = scene.runs.iter().find(|run| run.optimizer.method.id == "interior-point" && !run.has_failed())?;
    let has_barrier = (0..set.count()).any(|index| !set.is_equality(index));
    if !has_barrier || !(2..=10).contains(&scene.landscape.dimension()) {
        return None;
    }
    let problem = Problem { noise: None, ..scene.landscape.problem.clone() };
    let points =
        Vec::from_iter(central_path(set, run.trace().end(), &mut problem.oracle()).iter().map(|x| scene.position(x)));
    (points.len() > 1).then(|| arrays.shapes(&points, Form::Dashes(1.6), tint(run.swatch.colour)).into())
}

/// Puts the constraints on the map, which is the first figure. `paused` has those that are active at a paused step.
async fn decorate_map(
    runner: &Runner<'_>,
    report: &mut Report,
    scene: &Scene<'_>,
    constraints: &Arc<Constraints>,
    paused: Option<Vec<bool>>,
) -> Result<()> {
    let Report { figures, arrays, .. } = report;
    let Some(Figure { body: Body::Plot(plot), caption, .. }) = figures.first_mut() else { return Ok(()) };
    let traced = boundaries(runner, constraints, scene.plane, plot.axes.each_ref().map(|axis| axis.range)).await?;
    let set = constraints.set();
    let place = if paused.is_some() { "the paused point" } else { "the star" };
    let at_minimum = || Some(set.active_at(&scene.minima.first()?.x));

    let mut layers = traced.shading(arrays);
    *caption += if layers.is_empty() { "" } else { " Grey ground is infeasible." };
    *caption += &format!(" Heavy lines are the constraints that are active at {place}.");
    layers.extend(traced.lines(arrays, &paused.or_else(at_minimum).unwrap_or_default()));
    if let Some(path) = central_path_layer(arrays, scene, &set) {
        *caption += " The coloured dashes are the central path.";
        layers.push(path);
    }
    plot.layers.splice(1..1, layers);
    Ok(())
}

pub(super) async fn add(
    runner: &Runner<'_>,
    report: &mut Report,
    result: &mut LandscapeResult,
    (scene, curves): (&Scene<'_>, &CurveOptions),
    paused: Option<Vec<bool>>,
) -> Result<()> {
    let landscape = scene.landscape;
    let Some(constraints) = &landscape.constraints else { return Ok(()) };
    let set = constraints.set();
    for (run, result) in scene.runs.iter().zip(&mut result.runs) {
        let trace = run.trace();
        let mut store = |what, data| Some(ArrayRef::new(report.arrays.add(run.array(what), &[], data)));
        result.violation = store("violation", trace.path.chunks(trace.dimension).map(|x| set.violation(x)).collect());
        let conditions = kkt(&landscape.problem, &set, trace.end(), None);
        let has_multipliers = !run.has_failed() && !conditions.is_degenerate;
        result.multipliers =
            store("multipliers", if has_multipliers { conditions.lambda } else { vec![f64::NAN; set.count()] });
        result.handling = run.optimizer.handling().map(Handling::id);
    }
    report.nulls["multipliers"] =
        "The run failed, or ended where the active constraints' gradients are dependent.".into();
    report.nulls["gradient_norm"] = "The gradient is too large to be squared.".into();

    decorate_map(runner, report, scene, constraints, paused).await?;
    let figure = violations(&mut report.arrays, scene.runs, curves);
    report.figures.insert(2, figure);

    let was_reached = !scene.minima.is_empty() || scene.runs.iter().any(|run| set.holds(run.trace().end(), 1e-6));
    let emptiness = if was_reached { None } else { why_empty(constraints, scene.plane, &landscape.bounds) };
    result.constraints = Some(readings(constraints));
    result.feasible = Some(emptiness.is_none());
    report.warnings.extend(emptiness);
    let is_unstable = |run: &Run| {
        run.optimizer.handling() == Some(Handling::AugmentedLagrangian) && run.trace().reason == Reason::Diverged
    };
    if scene.runs.iter().any(is_unstable) {
        let advice = "The constraints' penalty adds curvature, which needs a lower rate. Try Tune fairly, or add SQP, which has no rate.";
        report.warnings.push(advice.into());
    }
    Ok(())
}
