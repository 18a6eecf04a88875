//! The network's own landscape, and what it has made of a plane of inputs.

use super::Run;
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::input::Dataset;
use talweg_core::report::{
    Arrays, Axis, Body, Field, Figure, Form, Heatmap, Key, Layer, Marks, Paint, Point, Series, Symbol, Tint, Tone,
    reference,
};
use talweg_core::scalar::{arg_max, extent};
use talweg_lab::charts::{animated, axis_around, plot};
use talweg_perceptron::{History, Plane, TrainingTask, is_training_row};

const BOUNDARY_SAMPLES: [usize; 2] = [73, 55];
const MOST_DOTS: usize = 1500;

/// The training loss over a part of a plane.
#[derive(Clone)]
pub struct View {
    bounds: [[f64; 2]; 2],
    columns: usize,
    losses: Vec<f64>,
    path: Option<Projection>,
}

#[derive(Clone)]
struct Projection {
    places: Vec<Point>,
    /// The plane's own loss at those places.
    heights: Vec<f64>,
    explained: [f64; 2],
}

fn grid(bounds: [[f64; 2]; 2], size: [usize; 2]) -> Vec<Point> {
    let [columns, rows] = [0, 1].map(|axis| Axis::new("", bounds[axis], false).samples(size[axis]));
    rows.iter().flat_map(|&y| columns.iter().map(move |&x| [x, y])).collect()
}

/// Widens the narrower of two intervals until the first is `aspect` times the second.
fn with_aspect(bounds: [[f64; 2]; 2], aspect: f64) -> [[f64; 2]; 2] {
    let height = (bounds[1][1] - bounds[1][0]).max((bounds[0][1] - bounds[0][0]) / aspect);
    [(bounds[0], aspect * height), (bounds[1], height)]
        .map(|([low, high], size)| [-0.5, 0.5].map(|side| (low + high) / 2.0 + side * size))
}

pub(super) async fn along_path(
    executor: &dyn Executor,
    task: &TrainingTask,
    history: &History,
    columns: usize,
) -> Result<Option<View>> {
    let Some((plane, explained)) = Plane::principal(&history.weights) else { return Ok(None) };
    let places: Vec<Point> = history.weights.iter().map(|weights| plane.project(weights)).collect();
    let [left, right] = extent(places.iter().map(|place| place[0]));
    let [low, high] = extent(places.iter().map(|place| place[1]));
    // There is more room beyond the end, to show whether the valley goes on.
    let margin = 0.14 * (right - left).max(high - low);
    let bounds = with_aspect([[left - margin, right + 3.0 * margin], [low - margin, high + margin]], 4.0 / 3.0);
    let asked = [places.clone(), grid(bounds, [columns, (3 * columns).div_ceil(4)])].concat();
    let mut heights = plane.losses(executor, &task.network, &task.train, &asked).await?;
    let losses = heights.split_off(places.len());
    Ok(Some(View { bounds, columns, losses, path: Some(Projection { places, heights, explained }) }))
}

pub(super) async fn around_end(
    executor: &dyn Executor,
    task: &TrainingTask,
    history: &History,
    (columns, reach): (usize, f64),
    seed: u64,
) -> Result<Option<View>> {
    let Some(end) = history.weights.last() else { return Ok(None) };
    let plane = Plane::filter_normalised(&task.network, end, seed);
    let bounds = [[-1.5 * reach, 1.5 * reach], [-reach, reach]];
    // Odd counts put a sample on the centre.
    let size = [columns | 1, (2 * columns / 3).max(2) | 1];
    let losses = plane.losses(executor, &task.network, &task.train, &grid(bounds, size)).await?;
    Ok(Some(View { bounds, columns: size[0], losses, path: None }))
}

impl View {
    pub fn has_path(&self) -> bool {
        self.path.is_some()
    }

    /// As contours and as a surface. It also adds its numbers to the `result`.
    pub(super) fn figures(&self, arrays: &mut Arrays, result: &mut Value, run: &Run) -> [Figure; 2] {
        let values = arrays.put(&[self.columns], self.losses.clone());
        let mut found = json!({"bounds": self.bounds, "loss": reference(&values)});
        let ground = Layer::Field(Field::new(values, self.bounds, Tone::fit(&self.losses, 0.62)));
        let axes = |labels: [&str; 2]| [0, 1].map(|axis| Axis::new(labels[axis], self.bounds[axis], false));
        let aspect = (self.bounds[0][1] - self.bounds[0][0]) / (self.bounds[1][1] - self.bounds[1][0]);
        let Some(Projection { places, heights, explained }) = &self.path else {
            result["slice"] = found;
            let end = Layer::Marks(Marks { points: vec![[0.0, 0.0]], symbol: Symbol::Ring, swatch: Some(run.swatch) });
            let caption = "Two random directions from the last weights. Each neuron's part of them is as long as its own weights, \
                           so that the widths of different runs' minima can be compared.";
            let map = plot(axes(["first direction", "second direction"]), aspect, vec![ground.clone(), end]);
            return [
                Figure::new("slice", format!("A random slice where {} ends", run.name), caption, Body::Plot(map))
                    .with_toolbar(&["reach"]),
                Figure::new(
                    "slice-surface",
                    "The random slice as a surface",
                    "Drag to turn it.",
                    Body::Surface(plot(axes(["first", "second"]), 1.45, vec![ground])),
                )
                .aside(),
            ];
        };
        (found["path"], found["explained_variance"]) = (json!(places), json!(explained));
        result["plane"] = found;
        let [x, y] = [0, 1].map(|axis| arrays.put(&[], places.iter().map(|place| place[axis]).collect()));
        let mut path = |losses: Vec<f64>| {
            let x = Some(x.clone());
            let y = y.clone();
            let z = Some(arrays.put(&[], losses));
            let label = run.name.into();
            let swatch = Some(run.swatch);
            let stride = Some(run.stride);
            Layer::Series(Series {
                x,
                y,
                z,
                label,
                swatch,
                stride,
                timed: true,
                is_path: true,
                failed: run.history.reason.is_failure(),
            })
        };
        let [first, second] = [0, 1].map(|axis| format!("component {} ({:.1}%)", axis + 1, 100.0 * explained[axis]));
        let map = plot(
            axes([&first, &second]),
            aspect,
            vec![ground.clone(), path(run.history.train.iter().map(|score| score.loss).collect())],
        );
        let caption = format!(
            "The training loss on the plane of the path's first two principal components, which hold {:.1}% of its variance. \
             The plane goes through the last weights; earlier ones lie off it, and are projected.",
            100.0 * (explained[0] + explained[1])
        );
        let surface = plot(axes(["first", "second"]), 1.45, vec![ground, path(heights.clone())]);
        [
            Figure::new("plane", format!("The way that {} came", run.name), caption, Body::Plot(map))
                .with_toolbar(&["focus"]),
            Figure::new(
                "surface",
                "The path's plane as a surface",
                "The path is laid onto the plane's own loss. Drag to turn it.",
                Body::Surface(surface),
            )
            .aside(),
        ]
    }
}

/// For two inputs: the examples, and the network's answer everywhere as it learns. `unit` follows the axes' names.
pub(super) fn boundary(
    arrays: &mut Arrays,
    data: &Dataset,
    task: &TrainingTask,
    run: &Run,
    (steps, unit): (usize, &str),
) -> Option<Figure> {
    let [across, up] = &data.features[..] else { return None };
    let bounds =
        with_aspect([0, 1].map(|axis| axis_around("", data.rows.iter().map(|row| row[axis]), 0.06).range), 4.0 / 3.0);
    let places = grid(bounds, BOUNDARY_SAMPLES);
    let classes = data.classes.len();
    let mut dots: Vec<Layer> = Vec::new();
    for (class, is_training) in (0..classes.max(1)).flat_map(|class| [(class, true), (class, false)]) {
        let is_one =
            |&row: &usize| is_training_row(row) == is_training && (classes == 0 || data.targets[row] == class as f64);
        let points: Vec<Point> = (0..data.rows.len().min(MOST_DOTS))
            .filter(is_one)
            .map(|row| [data.rows[row][0], data.rows[row][1]])
            .collect();
        let shapes = arrays.shapes(
            &points,
            if is_training { Form::Dots(2.2) } else { Form::Circles(0.006 * (bounds[0][1] - bounds[0][0])) },
            Tint::Colour(class),
        );
        dots.push(
            if is_training && (1..10).contains(&classes) { shapes.named(&data.classes[class]) } else { shapes }.into(),
        );
    }
    let meaning = match classes {
        0 => "The shading is the network's prediction.".into(),
        2 => format!("The shading is the chance that the network gives to “{}”.", data.classes[0]),
        _ => "Each place has the colour of the network's favourite class, paler where it doubts.".into(),
    };
    let mut drawn: Option<(usize, Layer)> = None;
    let picture = &mut |step: usize| {
        let checkpoint = run.history.steps.partition_point(|&scored| scored <= step).saturating_sub(1);
        drawn.take_if(|drawn| drawn.0 != checkpoint);
        let (_, ground) = drawn.get_or_insert_with(|| {
            let outputs = task.network.predict(&run.history.weights[checkpoint], places.as_flattened());
            (checkpoint, answers(arrays, data, bounds, &outputs))
        });
        let axes = [(across, 0), (up, 1)].map(|(name, axis)| Axis::new(format!("{name}{unit}"), bounds[axis], false));
        let title = format!("What {} has learned by step {}", run.name, run.history.steps[checkpoint]);
        (title, plot(axes, 4.0 / 3.0, [vec![ground.clone()], dots.clone()].concat()))
    };
    Some(animated("boundary", format!("{meaning} Dots are training rows, and circles are test rows."), steps, picture))
}

/// The network's `outputs` over a grid.
fn answers(arrays: &mut Arrays, data: &Dataset, bounds: [[f64; 2]; 2], outputs: &[f64]) -> Layer {
    let rows = || outputs.chunks(data.classes.len().max(1));
    let chance = |outputs: &[f64], class: usize| {
        outputs.iter().map(|other| libm::exp(other - outputs[class])).sum::<f64>().recip()
    };
    let mut put = |values: Vec<f64>| arrays.put(&[BOUNDARY_SAMPLES[0]], values);
    let linear = |[low, high]: [f64; 2]| Tone { low, high, softness: 1e3 * (high - low) };
    let (label, values, range) = match &data.classes[..] {
        [] => ("prediction".into(), put(outputs.to_vec()), extent(data.targets.iter().copied())),
        [first, _] => {
            (format!("chance of {first}"), put(rows().map(|outputs| chance(outputs, 0)).collect()), [0.0, 1.0])
        }
        names => {
            let favourite = |outputs: &[f64]| arg_max(outputs.iter().copied());
            let values = put(rows().map(|outputs| 1.0 - chance(outputs, favourite(outputs))).collect());
            let classes = put(rows().map(|outputs| favourite(outputs) as f64).collect());
            let centres =
                [0, 1].map(|axis| arrays.put(&[], Axis::new("", bounds[axis], false).samples(BOUNDARY_SAMPLES[axis])));
            let keys = names
                .iter()
                .enumerate()
                .map(|(class, name)| Key { label: name.clone(), paint: Paint::Hue(class) })
                .collect();
            return Layer::Heatmap(Heatmap {
                values,
                classes,
                centres,
                label: "doubt".into(),
                tone: linear([0.0, 0.5]),
                keys,
            });
        }
    };
    Layer::Field(Field { label, rising: true, ..Field::new(values, bounds, linear(range)) })
}
