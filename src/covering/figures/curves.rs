//! Charts of the search: the radius against work, each restart, and the numbers of balls tried.

use crate::count::BallCount;
use crate::method::smoothed::{Restarts, Trace};
use crate::report::{MethodHistory, Solution};
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Frame, Layer, Numbers, Point, Tint};
use talweg_core::scalar::sorted_by;
use talweg_core::text::format_exact;
use talweg_lab::charts::{axis_around, counted, curve, log_axis_around, plot, swatch};

const RESTARTS_TITLE: &str = "The radius during each restart";

fn dashed_level(arrays: &mut Arrays, x_axis: &Axis, level: f64, label: &str) -> Layer {
    let ends = x_axis.range.map(|x| [x, level]);
    arrays.shapes(&ends, Form::Dashes(1.0), Tint::Ink).faint(0.6).named(label).into()
}

/// The best radius so far as a step function of the work, from where the method's own work begins.
fn staircase(method: &MethodHistory, scale: f64) -> Vec<Point> {
    let improvements = &method.history.improvements;
    let mut points = Vec::new();
    for (index, &[work, radius]) in improvements.iter().enumerate() {
        let until = improvements.get(index + 1).map_or(method.history.evaluations as f64, |next| next[0]);
        points.push([work, radius * scale]);
        points.push([until, radius * scale]);
    }

    let start = method.inherited_evaluations as f64;
    let first_own = points.iter().position(|&[work, _]| work >= start).unwrap_or(0);
    points[first_own.saturating_sub(1)..].iter().map(|&[work, radius]| [work.max(start), radius]).collect()
}

impl Solution<'_> {
    pub(super) fn convergence_figure(&self, arrays: &mut Arrays) -> Figure {
        let methods = self.histories();
        let scale = self.lab.shape.scale;
        let work = methods.iter().map(|method| method.history.evaluations as f64);
        let x_axis = log_axis_around("evaluations of the radius", work.chain([100.0]));
        let radii = methods.iter().map(|method| method.history.best.radius * scale).chain(self.best_known());
        let y_axis = axis_around("radius", radii.chain([1.2 * self.radius.upper * scale]), 0.12);

        let mut layers = Vec::new();
        if let Some(best_known) = self.best_known() {
            layers.push(dashed_level(arrays, &x_axis, best_known, "best known"));
        }
        for method in methods.iter().rev() {
            layers.push(curve(arrays, method.title, swatch(method.colour), &staircase(method, scale)));
        }

        let caption = "The smallest radius so far. Smoothed is the paper's method. Any baseline restarts until it has \
                       had about the same work.";
        let body = Body::Plot(plot([x_axis, y_axis], 1.35, layers));
        Figure::new("convergence", "Radius against work, by method", caption, body).aside()
    }

    pub(super) fn restarts_figure(&self, arrays: &mut Arrays, restarts: &Restarts) -> Figure {
        let shape = &self.lab.shape;
        let is_flat = shape.body.dimension() == 2;
        let line = |trace: &Trace| -> Vec<Point> {
            trace.iter().map(|snapshot| [snapshot.step as f64, snapshot.cover.radius * shape.scale]).collect()
        };
        let lines: Vec<Vec<Point>> = restarts.traces.iter().map(line).collect();
        let winner = &lines[restarts.winner];

        // The first radii are far larger than the rest, and would flatten them.
        let later_radii = lines.iter().flat_map(|line| &line[line.len() / 6..]).map(|&[_, radius]| radius);
        let x_axis = Axis::new("step", [0.0, self.lab.search.steps as f64], false);
        let y_axis = axis_around("radius", later_radii, 0.06);
        let layers = vec![
            arrays.pieces(&lines, Form::Lines(0.8), Tint::Ink).faint(0.16).into(),
            curve(arrays, "best restart", swatch(0), winner),
        ];
        let mut chart = plot([x_axis, y_axis], if is_flat { 3.0 } else { 1.9 }, layers);

        let mut frames = Vec::new();
        for &point in winner {
            let mut marked = chart.clone();
            marked.layers.push(arrays.shapes(&[point], Form::Dots(3.5), Tint::Colour(0)).into());
            let from = point[0] as usize;
            frames.push(Frame { has_handles: false, from, title: RESTARTS_TITLE.into(), body: Body::Plot(marked) });
        }

        let mut numbers = Numbers::new(&["restart", "step", "radius"]);
        for (restart, line) in (1..).zip(&lines) {
            for &[step, radius] in line {
                numbers.push(&[], &[f64::from(restart), step, radius]);
            }
        }
        chart.layers.push(numbers.layer(arrays));

        let remark = if is_flat {
            "They can end in different local minima."
        } else {
            "These radii are measured on a sample of the solid's points, and so a little too small."
        };
        let caption = format!("{}, each from wide smoothing to narrow. {remark}", counted(lines.len(), "restart"));
        Figure { frames, aside: !is_flat, ..Figure::new("restarts", RESTARTS_TITLE, caption, Body::Plot(chart)) }
    }

    pub(super) fn attempts_figure(&self, arrays: &mut Arrays, count: &BallCount, allowed_radius: f64) -> Figure {
        let scale = self.lab.shape.scale;
        let allowed = allowed_radius * scale;
        let attempts = sorted_by(&count.attempts, |attempt| attempt.balls as f64);
        let points: Vec<Point> =
            attempts.iter().map(|attempt| [attempt.balls as f64, attempt.radius * scale]).collect();

        let mut x_axis = axis_around("balls", points.iter().flat_map(|&[balls, _]| [balls - 0.6, balls + 0.6]), 0.0);
        x_axis.ticks = Some(points.iter().map(|&[balls, _]| (balls, format_exact(balls))).collect());
        let y_axis = axis_around("radius reached", points.iter().map(|&[_, radius]| radius).chain([allowed]), 0.2);
        let layers = vec![
            dashed_level(arrays, &x_axis, allowed, "radius allowed"),
            arrays.shapes(&points, Form::Dots(4.0), Tint::Colour(0)).named("best cover found").into(),
        ];

        let caption = if count.at_least == self.balls() {
            "Fewer balls are provably too few.".into()
        } else {
            let fewer = self.balls() - 1;
            format!("The search found no cover with {fewer}. Fewer than {} is provably impossible.", count.at_least)
        };
        Figure::new(
            "attempts",
            "Radius against the number of balls",
            caption,
            Body::Plot(plot([x_axis, y_axis], 1.7, layers)),
        )
        .aside()
    }
}
