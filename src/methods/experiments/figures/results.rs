//! The results so far: the progress of one objective, or the trade-offs of several.

use super::{NEXT, PlanFigures};
use crate::mobo_osd::objective_plot::{ObjectivePlot, push_point};
use crate::planner::aim::Aim;
use talweg_core::report::{Arrays, Body, Figure, Form, Layer, Numbers, Point, Tint};
use talweg_lab::charts::{axis_around, curve, plot, swatch};

const PREDICTED: &str = "next, as predicted";
const OUTSIDE: &str = "outside the limits";

impl PlanFigures<'_> {
    /// Each result in the order of the table, with the best so far among those within the limits.
    pub(super) fn progress(&self, arrays: &mut Arrays) -> Figure {
        let outcomes = &self.lab.config.outcomes;
        let index = self.lab.main_outcome();
        let outcome = &outcomes.0[index];
        let mut within: Vec<Point> = Vec::new();
        let mut outside: Vec<Point> = Vec::new();
        let mut staircase: Vec<Point> = Vec::new();
        let mut numbers = Numbers::new(&["experiment", &outcome.name, "best so far"]);
        let mut best: Option<f64> = None;
        for (number, (_, y)) in (1..).map(f64::from).zip(self.lab.results()) {
            let value = y[index];
            staircase.extend(best.map(|best| [number, best]));
            if outcomes.are_within_limits(y) {
                within.push([number, value]);
                best = best.filter(|&best| outcome.aim.loss(best) <= outcome.aim.loss(value)).or(Some(value));
            } else {
                outside.push([number, value]);
            }
            staircase.extend(best.map(|best| [number, best]));
            numbers.push(&[], &[number, value, best.unwrap_or(f64::NAN)]);
        }

        let (levels, level_name) = match outcome.aim {
            Aim::Optimize(_) => (vec![], ""),
            Aim::Target(target) => (vec![target], "target"),
            Aim::Within(limits) => (limits.into_iter().filter(|limit| limit.is_finite()).collect(), "limit"),
        };
        let results = || within.iter().chain(&outside);
        let x_axis = axis_around("experiment", results().map(|point| point[0]), 0.05);
        let y_axis = axis_around(&outcome.name, results().map(|point| point[1]).chain(levels.clone()), 0.12);

        let mut layers: Vec<Layer> = Vec::new();
        if !levels.is_empty() {
            let lines = Vec::from_iter(levels.iter().map(|&level| x_axis.range.map(|x| [x, level])));
            layers.push(arrays.pieces(&lines, Form::Dashes(1.2), NEXT).named(level_name).into());
        }
        if outcome.aim.goal().is_some() && !staircase.is_empty() {
            layers.push(curve(arrays, "best so far", swatch(0), &staircase));
        }
        layers.push(arrays.shapes(&within, Form::Dots(2.6), Tint::Ink).named("results").into());
        if !outside.is_empty() {
            layers.push(arrays.shapes(&outside, Form::Rings(2.6), Tint::Ink).faint(0.55).named(OUTSIDE).into());
        }
        layers.push(numbers.layer(arrays));
        Figure::new("progress", "Progress", "", Body::Plot(plot([x_axis, y_axis], 1.8, layers))).aside()
    }

    /// The front, and beyond two objectives the parallel coordinates.
    pub(super) fn trade_offs(&self, arrays: &mut Arrays) -> Vec<Figure> {
        let space = &self.lab.config.space;
        let outcomes = &self.lab.config.outcomes;
        let entry = |x: &[f64], y: &[f64]| (space.cells(x), outcomes.objective_values(y));
        let results_where = |is_within: bool| -> (Vec<_>, Vec<_>) {
            let results = self.lab.results().filter(|(_, y)| outcomes.are_within_limits(y) == is_within);
            results.map(|(row, y)| entry(&row.x, y)).unzip()
        };
        let (inputs, within) = results_where(true);
        let (outside_inputs, outside) = results_where(false);
        let suggestions = self.plan.suggestions.iter().filter(|next| !next.predicted.is_empty());
        let (next_inputs, predicted): (Vec<_>, Vec<_>) =
            suggestions.map(|next| entry(&next.x, &next.predicted)).unzip();

        let reference = self.lab.reference();
        let names = Vec::from_iter(outcomes.objectives().into_iter().map(|index| outcomes.0[index].objective_name()));
        let goals = outcomes.goals();
        let in_view = [&within[..], &outside, &predicted, std::slice::from_ref(&reference)].concat();
        let plot = ObjectivePlot::around(&names, &goals, &in_view);

        let mut layers: Vec<Layer> = Vec::new();
        layers.extend(plot.dominated_region(arrays, &within, &reference));
        if !outside.is_empty() {
            layers.push(plot.markers(arrays, &outside, Form::Rings(2.4), Tint::Ink).faint(0.4).named(OUTSIDE).into());
        }
        layers.extend(plot.points(arrays, &within));
        layers.push(plot.markers(arrays, &predicted, Form::Crosses, NEXT).named(PREDICTED).into());

        let result_numbers = || plot.numbers(&space.names(), &inputs, &within);
        let mut numbers = result_numbers();
        for (kind, inputs, points) in [(OUTSIDE, &outside_inputs, &outside), (PREDICTED, &next_inputs, &predicted)] {
            for (cells, point) in inputs.iter().zip(points) {
                push_point(&mut numbers, kind, cells, point);
            }
        }
        layers.push(numbers.layer(arrays));

        let caption = "No result beats one on the front in every objective.";
        let mut figures = vec![Figure::new("front", "Trade-offs", caption, plot.body(layers)).aside()];
        if names.len() > 2 && !within.is_empty() {
            figures.push(plot.parallel_coordinates(arrays, &within, result_numbers()));
        }
        figures
    }
}
