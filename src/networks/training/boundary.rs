//! The decision boundary of a network with two inputs, as it learns.

use super::Run;
use super::grid::{Bounds, grid_points, with_aspect};
use talweg_core::report::{Arrays, Axis, Field, Figure, Form, Heatmap, Key, Layer, Paint, Point, Tint, Tone};
use talweg_core::scalar::{arg_max, extent};
use talweg_lab::charts::{animated, axis_around, plot};
use talweg_perceptron::Network;
use talweg_perceptron::setup::LoadedTask;

const GRID_SIZE: [usize; 2] = [73, 55];
const ASPECT: f64 = 4.0 / 3.0;
const MAX_DOTS: usize = 1500;
/// With more classes than this, the legend leaves them out.
const MAX_NAMED_CLASSES: usize = 9;

/// For each class, dots for its training rows and circles for its test rows. A quantity counts as one class.
fn example_layers(arrays: &mut Arrays, LoadedTask { data, share, .. }: &LoadedTask, bounds: Bounds) -> Vec<Layer> {
    let classes = data.classes.len();
    let circle_radius = 0.006 * (bounds[0][1] - bounds[0][0]);
    let mut layers = Vec::new();
    for class in 0..classes.max(1) {
        let points = |is_training: bool| -> Vec<Point> {
            (0..data.rows.len().min(MAX_DOTS))
                .filter(|&row| share.includes(row) == is_training)
                .filter(|&row| classes == 0 || data.targets[row] == class as f64)
                .map(|row| [data.rows[row][0], data.rows[row][1]])
                .collect()
        };
        let mut dots = arrays.shapes(&points(true), Form::Dots(2.2), Tint::Colour(class));
        if (1..=MAX_NAMED_CLASSES).contains(&classes) {
            dots = dots.named(&data.classes[class]);
        }
        layers.push(dots.into());
        layers.push(arrays.shapes(&points(false), Form::Circles(circle_radius), Tint::Colour(class)).into());
    }
    layers
}

fn linear_tone([low, high]: [f64; 2]) -> Tone {
    Tone { low, high, softness: 1e3 * (high - low) }
}

fn shading(arrays: &mut Arrays, label: String, values: Vec<f64>, range: [f64; 2], bounds: Bounds) -> Layer {
    let values = arrays.put(&[GRID_SIZE[0]], values);
    Layer::Field(Field { label, rising: true, ..Field::new(values, bounds, linear_tone(range)) })
}

/// Each point in the colour of its likeliest class, and paler where that is less likely.
fn class_map(arrays: &mut Arrays, network: &Network, names: &[String], logits: &[f64], bounds: Bounds) -> Layer {
    let mut doubts = Vec::new();
    let mut classes = Vec::new();
    for logits in logits.chunks(names.len()) {
        let class = arg_max(logits.iter().copied());
        doubts.push(1.0 - network.chance(logits, class));
        classes.push(class as f64);
    }
    let key = |(class, name): (usize, &String)| Key { label: name.clone(), paint: Paint::Hue(class) };
    Layer::Heatmap(Heatmap {
        values: arrays.put(&[GRID_SIZE[0]], doubts),
        classes: arrays.put(&[GRID_SIZE[0]], classes),
        centres: [0, 1].map(|axis| arrays.put(&[], Axis::new("", bounds[axis], false).samples(GRID_SIZE[axis]))),
        label: "doubt".into(),
        tone: linear_tone([0.0, 0.5]),
        keys: names.iter().enumerate().map(key).collect(),
    })
}

/// The network's `outputs` over the grid.
fn prediction_layer(
    arrays: &mut Arrays,
    LoadedTask { data, task, .. }: &LoadedTask,
    bounds: Bounds,
    outputs: Vec<f64>,
) -> Layer {
    match &data.classes[..] {
        [] => {
            let in_own_units = |value: f64| data.target_scaling.invert(value);
            let range = extent(data.targets.iter().copied()).map(in_own_units);
            shading(arrays, "prediction".into(), outputs.into_iter().map(in_own_units).collect(), range, bounds)
        }
        [first, _] => {
            let probabilities = outputs.chunks(2).map(|logits| task.network.chance(logits, 0)).collect();
            shading(arrays, format!("chance of {first}"), probabilities, [0.0, 1.0], bounds)
        }
        names => class_map(arrays, &task.network, names, &outputs, bounds),
    }
}

/// The examples, over the network's prediction at each step. `None` unless there are two features.
pub(super) fn figure(
    arrays: &mut Arrays,
    loaded: &LoadedTask,
    run: &Run,
    steps: usize,
    is_standardised: bool,
) -> Option<Figure> {
    let LoadedTask { data, task, .. } = loaded;
    if data.features.len() != 2 {
        return None;
    }
    let data_bounds = [0, 1].map(|axis| axis_around("", data.rows.iter().map(|row| row[axis]), 0.06).range);
    let bounds = with_aspect(data_bounds, ASPECT);
    let suffix = if is_standardised { ", standardised" } else { "" };
    let axes = [0, 1].map(|axis| Axis::new(format!("{}{suffix}", data.features[axis]), bounds[axis], false));
    let inputs = grid_points(bounds, GRID_SIZE);
    let examples = example_layers(arrays, loaded, bounds);

    // Frames between two scored steps share one layer.
    let history = &run.history;
    let mut latest: Option<(usize, Layer)> = None;
    let frame = &mut |step: usize| {
        let index = history.steps.partition_point(|&scored| scored <= step).saturating_sub(1);
        latest.take_if(|(drawn_index, _)| *drawn_index != index);
        let (_, prediction) = latest.get_or_insert_with(|| {
            let outputs = task.network.predict(&history.weights[index], inputs.as_flattened());
            (index, prediction_layer(arrays, loaded, bounds, outputs))
        });
        let layers = [prediction.clone()].into_iter().chain(examples.iter().cloned()).collect();
        let title = format!("What {} has learned by step {}", run.name, history.steps[index]);
        (title, plot(axes.clone(), ASPECT, layers))
    };

    let meaning = match &data.classes[..] {
        [] => "The shading is the network's prediction.".into(),
        [first, _] => format!("The shading is the chance that the network gives to “{first}”."),
        _ => "Each place has the colour of the network's favourite class, paler where it doubts.".into(),
    };
    let caption = format!("{meaning} Dots are training rows, and circles are test rows.");
    Some(animated("boundary", caption, steps, frame))
}
