//! The map itself, and its legend.

use super::picture::{Picture, lowest};
use super::{TrainingMap, axes, boundary, presets};
use serde_json::{Value, json};
use talweg_core::report::{
    Arrays, Axis, Body, Figure, Form, Heatmap, Key, Layer, Opens, Paint, Plot, Report, Tint, Tone,
};
use talweg_core::spec::Shortcut;
use talweg_core::text::format_significant;
use talweg_lab::axes::{MAX_CELLS_ACROSS, SweptAxis, legend};
use talweg_lab::choice::Variant;
use talweg_perceptron::TrainingTask;
use talweg_perceptron::sweep::Outcome;

/// Above so many weights times rows, a pixel opens with coarser landscapes, since the usual ones would take minutes.
const MAX_WORK_OF_FINE_LANDSCAPE: f64 = 5e7;
/// An axis of at most so many whole numbers has a tick at each.
const MAX_TICKS: usize = 9;

/// What a pixel shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Colouring {
    Loss,
    Test,
    Steps,
    Trainability,
}

pub(super) const COLOURINGS: &[Variant<Colouring>] = &[
    (Colouring::Loss, "loss", "training loss"),
    (Colouring::Test, "test", "test score"),
    (Colouring::Steps, "steps", "steps to converge"),
    (Colouring::Trainability, "trainability", "trains or diverges"),
];

pub(super) struct Painter<'a> {
    pub map: &'a TrainingMap,
    pub task: &'a TrainingTask,
    pub picture: &'a Picture,
    /// Whether the time limit has taken pixels away.
    pub is_reduced: bool,
}

fn figure_axis(swept: &SweptAxis) -> Axis {
    let mut axis = swept.framed(swept.number.range.slider);
    let mut values = swept.values.clone();
    values.dedup();
    if swept.number.range.whole && values.len() <= MAX_TICKS {
        axis.ticks = Some(values.into_iter().map(|value| (value, value.to_string())).collect());
    }
    axis
}

impl Painter<'_> {
    /// Each cell's value, and what that is.
    pub fn values(&self) -> (Vec<f64>, &'static str) {
        let picture = self.picture;
        match self.map.colouring {
            Colouring::Loss => (picture.map(|run| run.loss), "training loss"),
            Colouring::Test if self.task.network.classifies => {
                (picture.map(|run| 100.0 * (1.0 - run.test.accuracy)), "test errors, %")
            }
            Colouring::Test => (picture.map(|run| run.test.loss), "test loss"),
            Colouring::Steps => (picture.map(|run| run.steps), "steps to converge"),
            Colouring::Trainability => {
                (boundary::signed_ranks(&picture.map(|run| run.trainability)), "trains ← → does not")
            }
        }
    }

    /// For the runs that end well, for the others that end, for those that diverge and for those to come.
    fn keys(&self) -> Vec<Key> {
        let target = format_significant(self.map.target, 3);
        let [reaches, misses] = ["reaches", "does not reach"].map(|verb| format!("{verb} a loss of {target}"));
        let (labels, paints) = match self.map.colouring {
            Colouring::Steps => ([reaches.as_str(), misses.as_str()], [Paint::Ramp, Paint::Neutral, Paint::Failed]),
            Colouring::Trainability => {
                (["trains", "does not train"], [Paint::BELOW_BREAK, Paint::ABOVE_BREAK, Paint::ABOVE_BREAK])
            }
            Colouring::Loss | Colouring::Test => {
                (["takes all its steps"; 2], [Paint::Ramp, Paint::Ramp, Paint::Failed])
            }
        };
        let labels = labels.into_iter().chain(["diverges", "is still to run"]);
        labels
            .zip(paints.into_iter().chain([Paint::Hatched]))
            .map(|(label, paint)| Key { label: label.into(), paint })
            .collect()
    }

    fn class(&self, cell: &Option<Outcome>) -> f64 {
        match (cell, self.map.colouring) {
            (None, _) => 3.0,
            (Some(run), _) if run.loss.is_nan() => 2.0,
            (Some(run), Colouring::Steps) => f64::from(run.steps.is_nan()),
            (Some(run), Colouring::Trainability) => f64::from(run.trainability <= 0.0),
            _ => 0.0,
        }
    }

    fn heatmap(&self, arrays: &mut Arrays, values: Vec<f64>, label: &str) -> Heatmap {
        let classes = Vec::from_iter(self.picture.cells.iter().map(|cell| self.class(cell)));
        // A run that rose does not set the scale.
        let trains = |cell: &Option<Outcome>| cell.is_some_and(|run| run.trainability > 0.0);
        let shaded = Vec::from_iter(
            values.iter().zip(&self.picture.cells).filter(|(_, cell)| trains(cell)).map(|(value, _)| *value),
        );
        let tone = match self.map.colouring {
            Colouring::Trainability => Tone { low: -1.0, high: 1.0, softness: 1e18 },
            _ => Tone::fit(if shaded.is_empty() { &values } else { &shaded }, 0.5),
        };
        let row = [self.picture.columns()];
        let centres = ["x".into(), "y".into()];
        let keys = self.keys();
        Heatmap {
            values: arrays.add("shade", &row, values),
            classes: arrays.add("class", &row, classes),
            centres,
            label: label.into(),
            tone,
            keys,
        }
    }

    /// The `training` spec of one pixel's run.
    fn opens(&self, spec: &Value) -> Opens {
        let architecture = &self.map.setup.architecture;
        let mut opened =
            json!({"lab": "training", "preset": "custom", "runs": [spec["run"]], "precision": architecture.precision});
        let widest = self.map.setup.network_of(&axes::widest(&self.map.axes, architecture));
        if widest.size as f64 * self.task.train.count as f64 > MAX_WORK_OF_FINE_LANDSCAPE {
            opened["resolution"] = 13.into();
        }
        for key in &self.map.training_keys {
            opened[key] = spec[key].clone();
        }
        Opens {
            spec: opened.to_string(),
            paths: self.map.axes.each_ref().map(|axis| axes::training_paths(axis, architecture.hidden.len())),
        }
    }

    /// The cell with the lowest of `values`. Among equals it has the lowest training loss.
    fn best(&self, values: &[f64]) -> Option<usize> {
        let least = values[lowest(values)?];
        let losses = self.picture.map(|run| run.loss).into_iter().zip(values);
        lowest(&Vec::from_iter(losses.map(|(loss, &value)| if value == least { loss } else { f64::NAN })))
    }

    fn shortcuts(&self) -> Vec<Shortcut> {
        let mut shortcuts = presets::zoom_buttons(&self.map.preset);
        let asked = self.map.axes.each_ref().map(|axis| axis.values.len());
        if self.is_reduced {
            shortcuts.push(Shortcut::new(format!("Compute all {} × {}", asked[0], asked[1]), json!({"time_limit": 0})));
        } else if self.picture.is_complete && asked[0] == asked[1] && asked[0] < MAX_CELLS_ACROSS {
            let finer = (2 * asked[0]).min(MAX_CELLS_ACROSS);
            shortcuts.push(Shortcut::new(format!("Sharpen to {finer} × {finer}"), json!({"resolution": finer})));
        }
        shortcuts
    }

    /// The map and its legend.
    pub fn figures(&self, report: &mut Report, dimension: Option<f64>) -> [Figure; 2] {
        let map = self.map;
        let (values, label) = self.values();
        let best = self.best(&values).filter(|_| map.colouring != Colouring::Trainability);
        let caption = self.caption(best.map(|cell| (cell, values[cell])), dimension, report.backend);

        let arrays = &mut report.arrays;
        let axes = map.axes.each_ref().map(figure_axis);
        let heatmap = self.heatmap(arrays, values, label);
        let legend = legend(&heatmap, arrays);
        let mut layers = vec![Layer::Heatmap(heatmap)];
        if let Some(best) = best {
            // In the middle of its cell, which a rounded or a coarse value need not be.
            let size = self.picture.centres.each_ref().map(Vec::len);
            let shares = [best % size[0], best / size[0]];
            let place = [0, 1].map(|axis| axes[axis].value((shares[axis] as f64 + 0.5) / size[axis] as f64));
            layers.push(arrays.shapes(&[place], Form::Rings(5.0), Tint::Alarm).into());
        }
        layers.extend(
            presets::next_zoom_frame(&map.preset, &map.axes)
                .map(|corners| arrays.shapes(&corners, Form::Lines(1.5), Tint::Paper).into()),
        );

        let aspect = if map.colouring == Colouring::Trainability { 1.15 } else { 4.0 / 3.0 };
        let plot = Plot { axes, aspect, layers, opens: Some(self.opens(&report.spec)), ..Plot::default() };
        let figure = Figure::new("map", "One network per pixel", caption, Body::Plot(plot)).with_toolbar(&["colour"]);
        [Figure { shortcuts: self.shortcuts(), ..figure }, legend]
    }
}
