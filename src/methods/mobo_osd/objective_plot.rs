//! Plots of points in objective space, for two to six objectives.

use super::method::pareto_mask;
use crate::planner::Goal;
use crate::planner::goal::negate_maximized;
use talweg_core::report::{Arrays, Axis, Body, Depth, Figure, Form, Layer, Numbers, Plot, Point, Shapes, Tint};
use talweg_core::scalar::{extent, sorted_by};
use talweg_core::text::format_within;
use talweg_lab::charts::{axis_around, plot};

const FRONT: Tint = Tint::Colour(0);
/// The share of an axis that is left free at each end.
const MARGIN: f64 = 0.06;
/// The characters of a name under an axis of parallel coordinates.
const MAX_TICK_LABEL: usize = 14;

/// Shows two objectives in the plane, or the first three in space.
pub(crate) struct ObjectivePlot<'a> {
    /// One for each objective, whether or not it is shown.
    pub axes: Vec<Axis>,
    goals: &'a [Goal],
}

/// The first `N` coordinates of each point of each piece.
fn project<const N: usize>(pieces: &[Vec<Vec<f64>>]) -> Vec<Vec<[f64; N]>> {
    let project_point = |point: &Vec<f64>| std::array::from_fn(|axis| point[axis]);
    pieces.iter().map(|piece| piece.iter().map(project_point).collect()).collect()
}

/// Adds a row to the table of [`ObjectivePlot::numbers`].
pub(crate) fn push_point(numbers: &mut Numbers, kind: &str, inputs: &[String], objectives: &[f64]) {
    let names: Vec<&str> = std::iter::once(kind).chain(inputs.iter().map(String::as_str)).collect();
    numbers.push(&names, objectives);
}

impl<'a> ObjectivePlot<'a> {
    /// With axes that hold `points`.
    pub fn around(names: &[String], goals: &'a [Goal], points: &[Vec<f64>]) -> Self {
        let axis = |m: usize| axis_around(&names[m], points.iter().map(|point| point[m]), MARGIN);
        Self { axes: (0..names.len()).map(axis).collect(), goals }
    }

    fn is_planar(&self) -> bool {
        self.axes.len() == 2
    }

    fn shown_axes(&self) -> &[Axis] {
        &self.axes[..self.axes.len().min(3)]
    }

    fn is_in_view(&self, point: &[f64]) -> bool {
        self.shown_axes().iter().zip(point).all(|(axis, &value)| (0.0..=1.0).contains(&axis.share(value)))
    }

    /// Each piece is a list of points, such as one line.
    pub fn shapes(&self, arrays: &mut Arrays, pieces: &[Vec<Vec<f64>>], form: Form, tint: Tint) -> Shapes {
        if self.is_planar() {
            arrays.pieces(&project::<2>(pieces), form, tint)
        } else {
            arrays.pieces(&project::<3>(pieces), form, tint)
        }
    }

    /// Marks those of `points` that are in view.
    pub fn markers(&self, arrays: &mut Arrays, points: &[Vec<f64>], form: Form, tint: Tint) -> Shapes {
        let in_view = points.iter().filter(|point| self.is_in_view(point)).cloned().collect();
        self.shapes(arrays, &[in_view], form, tint)
    }

    /// The ends of the visible part of the line through `from` and `to`, or nothing if it misses the view.
    pub fn clip_line(&self, from: &[f64], to: &[f64]) -> Vec<Vec<f64>> {
        let mut enter = f64::MIN;
        let mut leave = f64::MAX;
        for (m, axis) in self.shown_axes().iter().enumerate() {
            let crossings = axis.range.map(|end| (end - from[m]) / (to[m] - from[m]));
            let crossings = sorted_by(&crossings, |&t| t);
            enter = enter.max(crossings[0]);
            leave = leave.min(crossings[1]);
        }
        let at = |t: f64| from.iter().zip(to).map(|(from, to)| from + t * (to - from)).collect();
        if enter < leave { vec![at(enter), at(leave)] } else { vec![] }
    }

    fn front_mask(&self, points: &[Vec<f64>]) -> Vec<bool> {
        let losses: Vec<Vec<f64>> = points.iter().map(|point| negate_maximized(self.goals, point)).collect();
        pareto_mask(&losses)
    }

    /// The points on the front, and the dominated ones.
    fn split_by_dominance(&self, points: &[Vec<f64>]) -> (Vec<Vec<f64>>, Vec<Vec<f64>>) {
        let mut front = Vec::new();
        let mut dominated = Vec::new();
        for (point, is_on_front) in points.iter().zip(self.front_mask(points)) {
            if is_on_front {
                front.push(point.clone());
            } else {
                dominated.push(point.clone());
            }
        }
        (front, dominated)
    }

    /// With two objectives, the region that the front dominates up to `reference`.
    pub fn dominated_region(&self, arrays: &mut Arrays, points: &[Vec<f64>], reference: &[f64]) -> Option<Layer> {
        if !self.is_planar() {
            return None;
        }
        let (mut front, _) = self.split_by_dominance(points);
        front.retain(|point| (0..2).all(|m| self.goals[m].loss_sign() * (reference[m] - point[m]) > 0.0));

        let mut height = reference[1];
        let mut staircase: Vec<Point> = vec![[reference[0], height]];
        for point in sorted_by(&front, |point| self.goals[0].loss_sign() * point[0]) {
            staircase.push([point[0], height]);
            height = point[1];
            staircase.push([point[0], height]);
        }
        staircase.push([reference[0], height]);
        Some(arrays.shapes(&staircase, Form::Region, FRONT).faint(0.1).named("hypervolume").into())
    }

    /// The points, with the front in colour.
    pub fn points(&self, arrays: &mut Arrays, points: &[Vec<f64>]) -> [Layer; 2] {
        let (front, dominated) = self.split_by_dominance(points);
        [
            self.markers(arrays, &dominated, Form::Dots(2.4), Tint::Ink).faint(0.4).named("dominated").into(),
            self.markers(arrays, &front, Form::Dots(3.3), FRONT).named("front").into(),
        ]
    }

    /// A row for each of `points`, with the cells of its `inputs` and every objective, whether or not it is in view.
    pub fn numbers(&self, input_names: &[&str], inputs: &[Vec<String>], points: &[Vec<f64>]) -> Numbers {
        let mut columns = [&["point"], input_names].concat();
        columns.extend(self.axes.iter().map(|axis| axis.label.as_str()));

        let mut numbers = Numbers::new(&columns);
        for ((cells, point), is_on_front) in inputs.iter().zip(points).zip(self.front_mask(points)) {
            push_point(&mut numbers, if is_on_front { "front" } else { "dominated" }, cells, point);
        }
        numbers
    }

    pub fn body(&self, layers: Vec<Layer>) -> Body {
        let plot = plot([self.axes[0].clone(), self.axes[1].clone()], 1.25, layers);
        if self.is_planar() {
            Body::Plot(plot)
        } else {
            let depth = Depth { axis: self.axes[2].clone(), is_chart: true };
            Body::Space(Plot { depth: Some(depth), ..plot })
        }
    }

    /// One line for each point, across an upright axis for each objective on which better is lower.
    pub fn parallel_coordinates(&self, arrays: &mut Arrays, points: &[Vec<f64>], numbers: Numbers) -> Figure {
        let count = self.axes.len();
        let values = |m: usize| points.iter().map(move |point| point[m]);
        // These hold every point, as the plot's own axes need not.
        let scales: Vec<Axis> = (0..count).map(|m| axis_around("", values(m), MARGIN)).collect();
        let height = |m: usize, value: f64| 0.5 + self.goals[m].loss_sign() * (scales[m].share(value) - 0.5);
        let lines = |points: &[Vec<f64>]| -> Vec<Vec<Point>> {
            points.iter().map(|point| (0..count).map(|m| [m as f64, height(m, point[m])]).collect()).collect()
        };

        let mut uprights: Vec<[Point; 2]> = Vec::new();
        let mut label_positions: Vec<Point> = Vec::new();
        let mut labels = Vec::new();
        let mut ticks = Vec::new();
        for (m, scale) in scales.iter().enumerate() {
            let x = m as f64;
            uprights.push([[x, 0.05], [x, 0.95]]);
            ticks.push((x, self.axes[m].label.chars().take(MAX_TICK_LABEL).collect()));
            for end in extent(values(m)) {
                label_positions.push([x, 0.5 + 1.14 * (height(m, end) - 0.5)]);
                labels.push(format_within(end, scale.range, 3));
            }
        }

        let (front, dominated) = self.split_by_dominance(points);
        let layers = vec![
            arrays.pieces(&lines(&dominated), Form::Lines(0.8), Tint::Ink).faint(0.16).named("dominated").into(),
            arrays.pieces(&lines(&front), Form::Lines(1.1), FRONT).faint(0.5).named("front").into(),
            arrays.pieces(&uprights, Form::Lines(1.0), Tint::Ink).faint(0.6).into(),
            arrays.shapes(&label_positions, Form::Words(labels), Tint::Ink).faint(0.75).into(),
            numbers.layer(arrays),
        ];
        let x_axis = Axis { ticks: Some(ticks), ..Axis::new("", [-0.3, count as f64 - 0.7], false) };
        let y_axis = Axis { ticks: Some(vec![]), ..Axis::new("better ↔ worse", [-0.07, 1.07], false) };
        let caption = "Each line is one point, and each upright axis an objective. Lines that cross show a trade-off.";
        Figure::new("parallel", "Parallel coordinates", caption, Body::Plot(plot([x_axis, y_axis], 2.2, layers)))
    }
}
