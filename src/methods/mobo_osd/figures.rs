//! The figures of the main run: its front round by round, and its Pareto set.

use super::Mobo;
use super::method::directions::corner;
use super::method::{Round, pareto_indices};
use super::objective_plot::ObjectivePlot;
use super::objectives::{defined, is_defined};
use super::stages::{Run, Snapshot};
use crate::planner::goal::negate_maximized;
use talweg_core::report::{Arrays, Body, Figure, Form, Frame, Layer, Numbers, Tint};
use talweg_core::scalar::sorted_by;
use talweg_core::text::format_within;
use talweg_lab::charts::{counted, row, table};

/// Neighbouring directions take these colours in turn.
const DIRECTION_COLOURS: [usize; 5] = [1, 2, 3, 4, 6];

fn front_title(evaluations: usize) -> String {
    format!("The Pareto front after {}", counted(evaluations, "evaluation"))
}

/// With the digits that resolve at least a thousandth of the column's `range`, to keep the table narrow.
fn format_cell(number: f64, range: [f64; 2]) -> String {
    let [low, high] = range;
    let shared_digits = libm::log10(low.abs().max(high.abs()) / (high - low)).round() as usize;
    format_within(number, range, 4 + shared_digits.min(2))
}

pub(super) struct RunFigures<'a> {
    lab: &'a Mobo,
    run: &'a Run,
    plot: ObjectivePlot<'a>,
}

impl<'a> RunFigures<'a> {
    pub fn new(lab: &'a Mobo, run: &'a Run) -> Self {
        let objectives = &lab.objectives;
        let mut in_view = defined(&run.values);
        if lab.zoom {
            in_view.retain(|values| objectives.is_within_reference(values));
        }
        in_view.push(objectives.reference.clone());
        Self { lab, run, plot: ObjectivePlot::around(&objectives.labels, &objectives.goals, &in_view) }
    }

    /// A point in a round's rescaled units, in the objectives' own.
    fn restore(&self, round: &Round, point: &[f64]) -> Vec<f64> {
        negate_maximized(&self.lab.objectives.goals, &round.rescaling.restore(point))
    }

    fn simplex(&self, arrays: &mut Arrays, round: &Round) -> Layer {
        let count = self.lab.objectives.count();
        let outline = (0..count).chain([0]).map(|m| self.restore(round, &corner(count, m))).collect();
        self.plot.shapes(arrays, &[outline], Form::Lines(1.2), Tint::Ink).faint(0.55).named("simplex").into()
    }

    /// The part of the search line through `beta` that is in view.
    fn search_line(&self, round: &Round, beta: &[f64]) -> Vec<Vec<f64>> {
        let ahead: Vec<f64> = beta.iter().map(|entry| entry - 1.0).collect();
        self.plot.clip_line(&self.restore(round, beta), &self.restore(round, &ahead))
    }

    /// The simplex, the search lines and their candidates, for a method that has them.
    fn search_layers(&self, arrays: &mut Arrays, round: &Round) -> Vec<Layer> {
        let weights = &self.run.optimizer.weights;
        let mut layers = Vec::new();
        if weights.is_empty() {
            return layers;
        }
        let count = self.lab.objectives.count();
        if count == 2 || (count == 3 && !self.lab.zoom) {
            layers.push(self.simplex(arrays, round));
        }

        for (group, colour) in DIRECTION_COLOURS.into_iter().enumerate() {
            let is_in_group = |direction: usize| direction % DIRECTION_COLOURS.len() == group;
            let tint = Tint::Colour(colour);

            let candidates = round.candidates.iter().filter(|candidate| is_in_group(candidate.direction));
            let means: Vec<Vec<f64>> = candidates.map(|candidate| self.restore(round, &candidate.mean)).collect();
            let mut dots = self.plot.markers(arrays, &means, Form::Dots(1.5), tint).faint(0.55);

            let directions = (0..weights.len()).filter(|&direction| is_in_group(direction));
            let segments: Vec<_> = directions.map(|direction| self.search_line(round, &weights[direction])).collect();
            let mut lines = self.plot.shapes(arrays, &segments, Form::Lines(0.8), tint).faint(0.4);

            // One colour stands for all in the legend.
            if group == 0 {
                lines = lines.named("search lines");
                dots = dots.named("candidates, as predicted");
            }
            layers.extend([lines.into(), dots.into()]);
        }
        layers
    }

    /// The defined ones among the first `count` points, with their inputs.
    fn numbers(&self, count: usize) -> Numbers {
        let space = &self.lab.objectives.problem.space;
        let values = &self.run.values[..count];
        let evaluations = self.run.optimizer.x.iter().zip(values).filter(|(_, values)| is_defined(values));
        let cells = |x: &[f64]| space.to_native(x).into_iter().map(Numbers::cell).collect();
        let inputs: Vec<Vec<String>> = evaluations.map(|(x, _)| cells(x)).collect();
        self.plot.numbers(&space.names(), &inputs, &defined(values))
    }

    /// The first `count` points, with how the batch of a `snapshot` was chosen.
    fn front_body(&self, arrays: &mut Arrays, count: usize, snapshot: Option<&Snapshot>) -> Body {
        let values = &self.run.values;
        let points = defined(&values[..count]);

        let mut layers = Vec::new();
        layers.extend(self.plot.dominated_region(arrays, &points, &self.lab.objectives.reference));
        if let Some(snapshot) = snapshot {
            layers.extend(self.search_layers(arrays, &snapshot.round));
        }
        layers.extend(self.plot.points(arrays, &points));
        if let Some(Snapshot { evaluations, round }) = snapshot {
            let batch = &values[*evaluations..][..round.batch.len()];
            let rings = self.plot.markers(arrays, batch, Form::Rings(6.5), Tint::Ink);
            layers.push(rings.named("the batch, as evaluated").into());
        }
        layers.push(self.numbers(count).layer(arrays));
        self.plot.body(layers)
    }

    pub fn front(&self, arrays: &mut Arrays) -> Figure {
        let caption = match self.lab.objectives.count() {
            2 => "Each point is one evaluation, placed by its two objectives. The shaded area is the hypervolume.",
            3 => "Each point is one evaluation, placed by its three objectives. Drag to turn the figure.",
            _ => "Only the first three objectives are drawn, so a point on the front may look dominated.",
        };
        let evaluations = self.run.values.len();
        let body = self.front_body(arrays, evaluations, self.run.snapshots.last());
        Figure::new("front", front_title(evaluations), caption, body).with_toolbar(&["zoom"])
    }

    /// [`front`](Self::front), with a frame for each snapshot.
    pub fn animated_front(&self, arrays: &mut Arrays) -> Figure {
        let budget = self.lab.budget;
        let mut frames = Vec::new();
        for snapshot in &self.run.snapshots {
            frames.push(Frame {
                has_handles: false,
                from: (snapshot.evaluations - budget.initial) / budget.batch,
                title: front_title(snapshot.evaluations),
                body: self.front_body(arrays, snapshot.evaluations, Some(snapshot)),
            });
        }
        Figure { frames, ..self.front(arrays) }
    }

    pub fn parallel_coordinates(&self, arrays: &mut Arrays) -> Figure {
        self.plot.parallel_coordinates(arrays, &defined(&self.run.values), self.numbers(self.run.values.len()))
    }

    /// A table of the front's points with their inputs.
    pub fn pareto_set(&self) -> Figure {
        let Run { optimizer, values, .. } = self.run;
        let space = &self.lab.objectives.problem.space;
        let objective_columns = self.plot.axes.iter().map(|axis| (&axis.label, axis.range));
        let input_columns = space.variables.iter().map(|input| (&input.name, input.bounds));
        let (names, ranges): (Vec<&String>, Vec<[f64; 2]>) = objective_columns.chain(input_columns).unzip();

        let mut rows = Vec::new();
        for index in sorted_by(&pareto_indices(&optimizer.y), |&index| values[index][0]) {
            let numbers = values[index].iter().copied().chain(space.to_native(&optimizer.x[index]));
            let cells = numbers.zip(&ranges).map(|(number, &range)| format_cell(number, range)).collect();
            rows.push(row(None, cells));
        }
        let caption = "The evaluations that no other dominates: their objectives, and then their inputs.";
        table("pareto", "The points on the Pareto front", caption, &names, rows)
    }
}
