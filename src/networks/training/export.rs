//! The trained networks as files: their weights, the encoding of their features and target, and a script that predicts.

use super::Run;
use safetensors::tensor::{Dtype, TensorView};
use serde_json::{Value, json};
use talweg_core::input::{Dataset, InputColumn};
use talweg_core::report::Figure;
use talweg_core::vectors::Block;
use talweg_lab::charts::{row, table};
use talweg_lab::dataset::Source;
use talweg_perceptron::setup::LoadedTask;
use talweg_perceptron::{Activation, Loss, Network};

type File = (&'static str, Vec<u8>);

/// It is the same for every network, so that no text of the reader's becomes code.
const SCRIPT: &str = include_str!("predict.py");

/// One for each run that a spec can have.
const WEIGHT_FILES: [&str; 16] = [
    "run-0.safetensors",
    "run-1.safetensors",
    "run-2.safetensors",
    "run-3.safetensors",
    "run-4.safetensors",
    "run-5.safetensors",
    "run-6.safetensors",
    "run-7.safetensors",
    "run-8.safetensors",
    "run-9.safetensors",
    "run-10.safetensors",
    "run-11.safetensors",
    "run-12.safetensors",
    "run-13.safetensors",
    "run-14.safetensors",
    "run-15.safetensors",
];

/// With the names and shapes of a PyTorch module whose `layers` are a list of `Linear`. A layer's multiplier goes into its matrix.
fn write_weights(network: &Network, weights: &[f64]) -> Vec<u8> {
    let bytes = |block: Block, multiplier: f64| -> Vec<u8> {
        weights[block.range()].iter().flat_map(|&weight| ((multiplier * weight) as f32).to_le_bytes()).collect()
    };
    let mut tensors = Vec::new();
    for (index, layer) in network.layers.iter().enumerate() {
        let matrix = layer.weights;
        tensors.push((format!("layers.{index}.weight"), matrix.shape().to_vec(), bytes(matrix, layer.multiplier)));
        if let Some(bias) = layer.bias {
            tensors.push((format!("layers.{index}.bias"), vec![bias.columns], bytes(bias, 1.0)));
        }
    }
    let views = tensors
        .iter()
        .map(|(name, shape, bytes)| (name, TensorView::new(Dtype::F32, shape.clone(), bytes).expect("a full tensor")));
    safetensors::serialize(views, None).expect("a small header")
}

fn input_columns(data: &Dataset) -> Vec<InputColumn> {
    if !data.inputs.is_empty() {
        return data.inputs.clone();
    }
    let column = |name: &String| InputColumn { name: name.clone(), ..InputColumn::default() };
    data.features.iter().map(column).collect()
}

/// All that a prediction needs besides the weights.
fn description(LoadedTask { data, task, .. }: &LoadedTask, source: &Source) -> Value {
    let activation = match task.network.activation {
        Activation::Relu => "relu",
        Activation::ScaledRelu => "scaled-relu",
        Activation::Tanh => "tanh",
        Activation::Square => "square",
        Activation::Silu => "silu",
    };
    let scalings = (0..data.features.len()).map(|feature| data.scaling(feature));
    let table = source.table();
    json!({
        "version": 1,
        "widths": task.network.widths(),
        "activation": activation,
        "outputs_are_logits": task.network.loss == Loss::CrossEntropy,
        "delimiter": table.map_or(',', |table| table.delimiter),
        "has_header": table.is_none_or(|table| table.has_header),
        "inputs": input_columns(data),
        "features": data.features,
        "mean": scalings.clone().map(|scaling| scaling.mean).collect::<Vec<_>>(),
        "scale": scalings.map(|scaling| scaling.scale).collect::<Vec<_>>(),
        "target": {
            "name": source.target_name(),
            "classes": data.classes,
            "mean": data.target_scaling.mean,
            "scale": data.target_scaling.scale,
        },
    })
}

/// The files, and the figure that offers them. The script uses the run in `focus`, unless it is given another.
pub(super) fn networks(loaded: &LoadedTask, source: &Source, runs: &[Run], focus: usize) -> (Vec<File>, Figure) {
    let mut files = Vec::new();
    let mut contents = Vec::new();
    let mut listed = Vec::new();
    let mut caption = String::new();
    for (run, name) in runs.iter().zip(WEIGHT_FILES) {
        let Some(weights) = run.history.trained_weights() else {
            caption += &format!("{} diverged, and has no file. ", run.name);
            continue;
        };
        files.push((name, write_weights(&loaded.task.network, weights)));
        contents.push(format!("The weights of {}", run.name));
        listed.push(json!({"label": run.name, "file": name}));
        caption += &format!("{} is {name}. ", run.name);
    }

    if let Some(&(first, _)) = files.first() {
        let is_focus_trained = runs.get(focus).is_some_and(|run| run.history.trained_weights().is_some());
        let default = if is_focus_trained { WEIGHT_FILES[focus] } else { first };
        let mut description = description(loaded, source);
        description["runs"] = listed.into();
        description["default"] = default.into();

        files.push(("network.json", format!("{description:#}\n").into_bytes()));
        contents.push("The encoding of the features and the target".into());
        files.push(("predict.py", SCRIPT.into()));
        contents.push("A PyTorch script that predicts for a table".into());
        caption +=
            &format!("With network.json beside it, “python predict.py TABLE.csv {default}” predicts in PyTorch.");
    }

    let rows = files.iter().zip(contents).map(|((name, _), contents)| row(None, vec![name.to_string(), contents]));
    let columns: &[&str] = if files.is_empty() { &[] } else { &["File", "Contents"] };
    let figure = table("export", "Save the networks", caption.trim_end(), columns, rows.collect());
    (files, Figure { has_files: true, ..figure.aside() })
}
