//! What a search saw in a paused step: its line search as a chart, and its model and its trust region on the map.

use super::map::Scene;
use super::run::Run;
use std::f64::consts::TAU;
use talweg_core::optim::{Conditions, Inspection, LineSearch, Problem, QuadraticModel};
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Layer, Point, Tint};
use talweg_core::scalar::{dot, extent, plus_scaled};
use talweg_lab::charts::{axis_around, counted, curve, plot};
use talweg_lab::comparison_charts::tint;

const SAMPLES: usize = 300;

/// α, φ(α) and φ′(α).
fn along(problem: &Problem, from: &[f64], search: &LineSearch, length: f64) -> [f64; 3] {
    let x = plus_scaled(from, length, &search.direction);
    [length, problem.loss(&x), dot(&problem.formula.slope(&x, &problem.constants).gradient, &search.direction)]
}

pub(super) fn line_search(
    arrays: &mut Arrays,
    problem: &Problem,
    run: &Run,
    from: &[f64],
    search: &LineSearch,
) -> Figure {
    let at = |length: f64| along(problem, from, search, length);
    let near = search.trials.iter().copied().filter(|&length| length <= 4.5 * search.length);
    let lengths = Axis::new("step length α", [0.0, near.fold(2.0 * search.length, f64::max) * 1.1], false);
    let samples = Vec::from_iter(lengths.samples(SAMPLES).into_iter().map(at));
    let [_, first, first_slope] = samples[0];
    let [lowest, _] = extent(samples.iter().map(|sample| sample[1]));
    let losses = axis_around("φ(α)", [lowest, first + 1.5 * (first - lowest)], 0.1);
    let [bottom, top] = losses.range;

    let ceiling = |length: f64| first + search.c1 * length * first_slope;
    let is_acceptable = |&[length, loss, slope]: &[f64; 3]| {
        let is_flat = match search.conditions {
            Conditions::Armijo => true,
            Conditions::StrongWolfe { c2 } => slope.abs() <= c2 * first_slope.abs(),
            Conditions::Exact => false,
        };
        is_flat && loss <= ceiling(length)
    };
    let stretches = samples.split(|sample| !is_acceptable(sample)).filter(|stretch| !stretch.is_empty());
    let rectangle = |stretch: &[[f64; 3]]| {
        let [left, right] = [stretch[0][0], stretch[stretch.len() - 1][0]];
        [[left, bottom], [right, bottom], [right, top], [left, top]]
    };
    let colour = tint(run.swatch.colour);
    let mut layers: Vec<Layer> = Vec::new();
    let acceptable = Vec::from_iter(stretches.map(rectangle));
    if !acceptable.is_empty() {
        layers.push(arrays.pieces(&acceptable, Form::Region, colour).faint(0.12).into());
    }

    let end = lengths.range[1];
    let guides = [[[0.0, first], [end, ceiling(end)]], [[0.0, first], [(bottom - first) / first_slope, bottom]]];
    layers.push(arrays.pieces(&guides, Form::Dashes(1.0), Tint::Ink).faint(0.5).into());
    layers.push(curve(
        arrays,
        "φ",
        Some(run.swatch),
        &Vec::from_iter(samples.iter().map(|sample| [sample[0], sample[1]])),
    ));
    let point = |length: f64| [length, at(length)[1].min(top)];
    let tried = Vec::from_iter(search.trials.iter().filter(|&&length| length <= end).map(|&length| point(length)));
    layers.push(arrays.shapes(&tried, Form::Rings(4.5), Tint::Ink).into());
    layers.push(arrays.shapes(&[point(search.length)], Form::Dots(4.5), colour).into());

    let shaded = match search.conditions {
        Conditions::Armijo => "The lengths that give a sufficient decrease are shaded.",
        Conditions::StrongWolfe { .. } => "The lengths that meet both strong Wolfe conditions are shaded.",
        Conditions::Exact => "The search goes on until the slope vanishes.",
    };
    let beyond = search.trials.len() - tried.len();
    let caption = format!(
        "φ(α) = f(x + αp). The dashes are its tangent, and the line of sufficient decrease, which is almost level. {shaded} \
         Rings mark the {}{}, and the dot the step.",
        counted(search.trials.len(), "trial"),
        if beyond > 0 { format!(" ({beyond} beyond the chart)") } else { String::new() }
    );
    Figure::new("line-search", "Line search", caption, Body::Plot(plot([lengths, losses], 2.2, layers)))
}

/// Contours of the model in the map's plane, as offsets. The outermost passes through the point itself.
fn contours(model: &QuadraticModel, [i, j]: [usize; 2]) -> Vec<Vec<Point>> {
    let g = [model.g[i], model.g[j]];
    let [a, b, c] = [(i, i), (i, j), (j, j)].map(|index| model.hessian[index]);
    let angles = || {
        (0..=SAMPLES).map(|index| TAU * index as f64 / SAMPLES as f64).map(|angle| [libm::cos(angle), libm::sin(angle)])
    };
    let determinant = a * c - b * b;
    if a > 0.0 && determinant > 0.0 {
        let centre = [(b * g[1] - c * g[0]) / determinant, (b * g[0] - a * g[1]) / determinant];
        let size = (-dot(&g, &centre)).sqrt();
        // The unit circle, through the inverse of the Cholesky factor.
        let ellipse = |share: f64| {
            let point = |[cos, sin]: Point| {
                let up = share * size * sin * (a / determinant).sqrt();
                [centre[0] + share * size * cos / a.sqrt() - b / a * up, centre[1] + up]
            };
            angles().map(point).collect()
        };
        return vec![ellipse(1.0), ellipse(2.0 / 3.0), ellipse(1.0 / 3.0)];
    }

    // A hyperbola, by the distance along each ray at which the model is 0 again.
    let reach = 4.0 * model.radius.unwrap_or(1.0);
    let point = |[cos, sin]: Point| {
        let distance = -2.0 * (g[0] * cos + g[1] * sin) / (a * cos * cos + 2.0 * b * cos * sin + c * sin * sin);
        (distance.abs() < reach).then_some([distance * cos, distance * sin])
    };
    let points = Vec::from_iter(angles().take(SAMPLES / 2 + 1).map(point));
    points.split(Option::is_none).map(|branch| branch.iter().flatten().copied().collect()).collect()
}

/// The layers, and what the caption says about them.
pub(super) fn on_map(arrays: &mut Arrays, scene: &Scene, run: &Run, inspection: &Inspection) -> (Vec<Layer>, String) {
    let mut layers: Vec<Layer> = Vec::new();
    let mut caption = String::new();
    if scene.landscape.dimension() == 1 {
        return (layers, caption);
    }
    let colour = tint(run.swatch.colour);
    let from = scene.position(&inspection.from);
    if let Some(model) = &inspection.model {
        let placed =
            |line: Vec<Point>| Vec::from_iter(line.iter().map(|offset| [from[0] + offset[0], from[1] + offset[1]]));
        let lines = Vec::from_iter(contours(model, scene.plane.coordinates).into_iter().map(placed));
        layers.push(arrays.pieces(&lines, Form::Lines(1.1), colour).faint(0.7).into());
        caption += " Thin curves are contours of the quadratic model.";
        if let Some(radius) = model.radius {
            let disc = arrays.shapes(&[from], Form::Discs(radius), colour);
            let circle = disc.again(Form::Circles(radius), colour);
            layers.extend([disc.faint(0.12).into(), circle.into()]);
            caption += " The disc is the trust region.";
        }
    }
    if inspection.way.len() > 1 {
        let corners = Vec::from_iter(inspection.way.iter().map(|x| scene.position(x)));
        let way = arrays.shapes(&corners, Form::Dashes(1.4), Tint::Ink);
        let dots = way.again(Form::Dots(2.2), Tint::Ink);
        layers.extend([way.into(), dots.into()]);
        caption += " Dashes show how the step was found.";
    }
    (layers, caption)
}
