//! Each run's distance to its minimum, and the rate or the order at which that falls.

use super::curves::{CurveOptions, fitted_axis};
use super::map::Scene;
use super::result::RunResult;
use super::run::Run;
use talweg_core::report::{ArrayRef, Body, Figure, Report};
use talweg_core::scalar::{arg_max, distance, norm};
use talweg_core::text::{digits_to_tell_apart, format_significant};
use talweg_lab::claims::fitted_line;

/// A distance below this share of the first, or of the minimum's size, says more about the minimum's own error.
const RESOLUTION: f64 = 1e-9;
/// The order is fitted on so many last steps.
const LAST_STEPS: usize = 4;

#[derive(Clone, Copy)]
enum Convergence {
    /// After so many steps.
    Exact(usize),
    /// e′ ≈ C·e^order.
    Superlinear {
        order: f64,
    },
    /// e′ ≈ rate·e.
    Linear {
        rate: f64,
    },
    /// e ≈ C·t^−power.
    Sublinear {
        power: f64,
    },
    None,
}

impl Convergence {
    /// Distances up to `floor` are rounding.
    fn of(distances: &[f64], floor: f64) -> Self {
        let mut resolved = Vec::from_iter(distances.iter().copied().take_while(|&distance| distance > floor));
        let steps = resolved.len();
        // A refused step, or a stall at the end, says nothing about the order.
        resolved.dedup();
        let logs = Vec::from_iter(resolved.iter().map(|&distance| libm::log(distance)));
        let Some((&last, &first)) = logs.last().zip(logs.first()) else { return Self::Exact(0) };
        if steps < distances.len() && first - last < 7.0 {
            return Self::Exact(steps);
        } else if logs.len() < 3 || last >= first {
            return Self::None;
        }

        let tail = &logs[logs.len().saturating_sub(LAST_STEPS + 1)..];
        let (order, _) = fitted_line(&tail[..tail.len() - 1], &tail[1..]);
        if order > 1.1 && last - logs[logs.len() - 2] < -2.0 && tail.is_sorted_by(|a, b| a > b) {
            return Self::Superlinear { order };
        }

        // Quasi-Newton steps are too uneven for that. Over some steps, the falls of log e grow by the order at each.
        if let Some(start) = logs.len().checked_sub(2 * LAST_STEPS + 1) {
            let middle = logs[start + LAST_STEPS];
            let [earlier, later] = [logs[start] - middle, middle - last];
            if earlier > 1.0 && later > 6.0 && later > 1.5 * earlier {
                return Self::Superlinear { order: libm::pow(later / earlier, 1.0 / LAST_STEPS as f64) };
            }
        }

        // The later three quarters, against t and against log t.
        let times = Vec::from_iter((steps / 4..steps).map(|t| t as f64));
        let later = Vec::from_iter(distances[steps / 4..steps].iter().map(|&distance| libm::log(distance)));
        let (linear, linear_misfit) = fitted_line(&times, &later);
        let (power, power_misfit) = fitted_line(&Vec::from_iter(times.iter().map(|t| libm::log1p(*t))), &later);
        if linear * times.len() as f64 > -0.01 {
            Self::None
        } else if power_misfit < linear_misfit && power > -3.0 {
            Self::Sublinear { power: -power }
        } else {
            Self::Linear { rate: libm::exp(linear) }
        }
    }

    fn words(self) -> String {
        match self {
            Self::Exact(steps) => format!("exact at step {steps}"),
            Self::Superlinear { order } => format!("order {}", format_significant(order, 2)),
            Self::Linear { rate } => {
                format!("linear, at the rate {}", format_significant(rate, digits_to_tell_apart(rate, 1.0, 2) + 1))
            }
            Self::Sublinear { power } => format!("sublinear, as 1/t^{}", format_significant(power, 2)),
            Self::None => "not closing in".into(),
        }
    }
}

/// The distances to the minimum that is nearest to the run's end, and how they fall.
fn measure(run: &Run, scene: &Scene) -> (Vec<f64>, Convergence) {
    let trace = run.trace();
    let points = Vec::from_iter(
        scene.minima.iter().flat_map(|minimum| minimum.points.iter().map(move |x| (x, minimum.isolated))),
    );
    let (nearest, is_isolated) = points[arg_max(points.iter().map(|(x, _)| -distance(x, trace.end())))];
    // A set is known only at some of its points, so a run that has settled on one is measured against its own end.
    let minimum = if !is_isolated && run.traced.stop.settled.is_some() { trace.end() } else { nearest };
    let distances = Vec::from_iter(trace.path.chunks(trace.dimension).map(|x| distance(x, minimum)));
    let floor = RESOLUTION * distances[0].max(norm(minimum));
    let convergence = if run.has_failed() { Convergence::None } else { Convergence::of(&distances, floor) };
    (distances, convergence)
}

pub(super) fn figure(report: &mut Report, results: &mut [RunResult], scene: &Scene, curves: &CurveOptions) -> Figure {
    if scene.minima.is_empty() {
        let figure = curves.convergence(&mut report.arrays, scene.runs, None);
        return Figure { caption: "The loss, because no minimum was found to measure a distance to.".into(), ..figure };
    }

    let mut caption = String::from("The distance to the minimum nearest to each run's end. Fitted to the later steps:");
    let mut healthy = Vec::new();
    for (run, result) in scene.runs.iter().zip(results) {
        let (distances, convergence) = measure(run, scene);
        healthy.extend(distances.iter().take(if run.has_failed() { 1 } else { usize::MAX }));
        caption += &format!(
            "{} {} is {}",
            if run.index == 0 { "" } else { ";" },
            run.name,
            convergence.words().replace("order", "of order")
        );
        result.to_minimum = Some(ArrayRef::new(report.arrays.add(run.array("to_minimum"), &[], distances)));
        match convergence {
            Convergence::Superlinear { order } => result.order = Some(order),
            Convergence::Linear { rate } => (result.order, result.rate) = (Some(1.0), Some(rate)),
            _ => {}
        }
    }
    let axis = fitted_axis("‖x − x*‖", &healthy, curves.log_y, f64::INFINITY);
    let plot = curves.plot(&mut report.arrays, &Vec::from_iter(scene.runs), axis, 1.55, "to_minimum");
    Figure::new("convergence", "Convergence", caption + ".", Body::Plot(plot))
}
