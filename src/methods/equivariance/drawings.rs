//! The weights as a matrix and as a network, with the weights that are tied together in one colour.

use super::method::{Action, Subspace};
use talweg_core::report::{Arrays, Axis, Body, Form, Layer, Point, Tint};
use talweg_core::scalar::max_abs;
use talweg_core::text::format_significant;
use talweg_lab::charts::plot;

/// Numbers are written into the cells of a matrix with at most this many rows and columns.
const LARGEST_LABELLED: usize = 8;
/// Tied weights take these colours in turn.
const COLOURS: [usize; 8] = [0, 1, 2, 3, 4, 6, 5, 8];

/// Weights, and the action on their neurons that ties them, if there is one.
pub struct Layout<'a> {
    pub weights: &'a [f64],
    pub inputs: &'a Action,
    pub hidden: Option<&'a Action>,
}

fn unmarked(label: &str, range: [f64; 2], ticks: Vec<(f64, String)>) -> Axis {
    Axis { ticks: Some(ticks), ..Axis::new(label, range, false) }
}

impl Layout<'_> {
    fn size(&self) -> [usize; 2] {
        [self.inputs.points(), self.weights.len() / self.inputs.points()]
    }

    fn cell_tints(&self) -> Vec<Tint> {
        let orbits = self.hidden.map(|hidden| Subspace::new(hidden, self.inputs).orbits);
        (0..self.weights.len())
            .map(|cell| orbits.as_ref().map_or(Tint::Ink, |orbits| Tint::Colour(COLOURS[orbits[cell] % COLOURS.len()])))
            .collect()
    }

    /// The cells that share a tint and about the same size, each set with that size from 0 to 1.
    fn alike(&self) -> Vec<(Tint, f64, Vec<usize>)> {
        let largest = max_abs(self.weights).max(1.0);
        let mut sets = Vec::<(Tint, f64, Vec<usize>)>::new();
        for (cell, (tint, weight)) in self.cell_tints().into_iter().zip(self.weights).enumerate() {
            let strength = (8.0 * weight.abs() / largest).round() / 8.0;
            match sets.iter_mut().find(|set| (set.0, set.1) == (tint, strength)) {
                Some(set) => set.2.push(cell),
                None => sets.push((tint, strength, vec![cell])),
            }
        }
        sets
    }

    pub fn matrix(&self, arrays: &mut Arrays) -> Body {
        let [columns, rows] = self.size();
        let middle = |cell: usize| [(cell % columns) as f64, (rows - 1 - cell / columns) as f64];
        let square = |&cell: &usize| {
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
                .map(|corner| [0, 1].map(|axis| middle(cell)[axis] + 0.46 * corner[axis]))
        };
        let mut layers: Vec<Layer> = Vec::new();
        for (tint, strength, cells) in self.alike() {
            let opacity = (0.13 + 0.45 * strength) * if tint == Tint::Ink { 0.6 } else { 1.0 };
            layers.push(
                arrays.pieces(&cells.iter().map(square).collect::<Vec<_>>(), Form::Region, tint).faint(opacity).into(),
            );
        }
        if rows.max(columns) <= LARGEST_LABELLED {
            let words =
                self.weights.iter().map(|weight| format_significant((100.0 * weight).round() / 100.0, 4)).collect();
            layers.push(
                arrays
                    .shapes(&(0..self.weights.len()).map(middle).collect::<Vec<_>>(), Form::Words(words), Tint::Ink)
                    .into(),
            );
        }
        let numbered = |count: usize, at: &dyn Fn(usize) -> usize| {
            (0..count).step_by(count / 13 + 1).map(|index| (at(index) as f64, (index + 1).to_string())).collect()
        };
        let axes = [
            unmarked("input", [-0.55, columns as f64 - 0.45], numbered(columns, &|index| index)),
            unmarked("neuron", [-0.55, rows as f64 - 0.45], numbered(rows, &|index| rows - 1 - index)),
        ];
        Body::Plot(talweg_core::report::Plot {
            grab: Some("{}".into()),
            ..plot(axes, (1.6 * columns as f64 / rows as f64).clamp(0.8, 1.6), layers)
        })
    }

    pub fn network(&self, arrays: &mut Arrays) -> Body {
        let [inputs, neurons] = self.size();
        let node = |index: usize, count: usize, height: f64| -> Point { [(index as f64 + 0.5) / count as f64, height] };
        let edge = |&cell: &usize| [node(cell % inputs, inputs, 0.0), node(cell / inputs, neurons, 1.0)];
        let mut layers: Vec<Layer> = Vec::new();
        for (tint, strength, cells) in self.alike() {
            for (is_negative, form) in [(false, Form::Lines as fn(f64) -> Form), (true, Form::Dashes)] {
                let edges: Vec<[Point; 2]> =
                    cells.iter().filter(|&&cell| (self.weights[cell] < -1e-3) == is_negative).map(edge).collect();
                layers
                    .push(arrays.pieces(&edges, form(0.5 + 3.0 * strength), tint).faint(0.16 + 0.7 * strength).into());
            }
        }
        let radius = if neurons.max(inputs) > 14 { 3.5 } else { 8.0 };
        let blocks = self.hidden.map_or_else(|| vec![(0..neurons).collect()], Action::orbits);
        let input_nodes: Vec<Point> = (0..inputs).map(|index| node(index, inputs, 0.0)).collect();
        layers.push(arrays.shapes(&input_nodes, Form::Dots(radius), Tint::Ink).into());
        for (index, block) in blocks.iter().enumerate() {
            let tint =
                if self.hidden.is_some() { Tint::Colour(COLOURS[(5 + 5 * index) % COLOURS.len()]) } else { Tint::Ink };
            layers.push(
                arrays
                    .shapes(
                        &block.iter().map(|&neuron| node(neuron, neurons, 1.0)).collect::<Vec<_>>(),
                        Form::Dots(radius),
                        tint,
                    )
                    .into(),
            );
        }
        if radius > 4.0 {
            let numbers =
                [inputs, neurons].into_iter().flat_map(|count| (1..=count).map(|number| number.to_string())).collect();
            let nodes: Vec<Point> =
                input_nodes.into_iter().chain((0..neurons).map(|index| node(index, neurons, 1.0))).collect();
            layers.push(arrays.shapes(&nodes, Form::Words(numbers), Tint::Paper).into());
        }
        let axes = [
            unmarked("", [0.0, 1.0], vec![]),
            unmarked("", [-0.2, 1.2], vec![(0.0, "in".into()), (1.0, "hidden".into())]),
        ];
        Body::Plot(plot(axes, 1.6, layers))
    }
}
