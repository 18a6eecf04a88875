//! Training runs as a script, which holds their examples and their first weights.

use crate::Code;
use crate::module::Module;
use crate::race::run_calls;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::input::with_commas;
use talweg_core::spec::Reader;
use talweg_perceptron::setup::Setup;
use talweg_perceptron::{Activation, Examples, Layer, Loss};

/// Of the examples' features and targets. The script is then about 100 MB.
const MAX_NUMBERS: usize = 5_000_000;

const DOCSTRING: &str = "Training runs from Talweg, in PyTorch. Each run's model and losses end up in `results`.

The passes are in double precision. Where Talweg's were in single, the two runs drift apart by rounding.
";

fn rows(values: &[f64], columns: usize) -> Value {
    values.chunks(columns).collect()
}

fn examples_json(examples: &Examples) -> Value {
    let [inputs, targets] = examples.widths();
    json!([rows(&examples.inputs, inputs), rows(&examples.targets, targets)])
}

fn layer_json(layer: &Layer, weights: &[f64]) -> Value {
    let matrix = rows(&weights[layer.weights.range()], layer.weights.columns);
    let mut json = json!({"weight": matrix, "multiplier": layer.multiplier, "rates": layer.rates});
    if let Some(bias) = layer.bias {
        json["bias"] = weights[bias.range()].into();
    }
    json
}

fn activation_code(activation: Activation) -> &'static str {
    match activation {
        Activation::Relu => "torch.relu",
        Activation::ScaledRelu => "lambda z: math.sqrt(2) * torch.relu(z)",
        Activation::Tanh => "torch.tanh",
        Activation::Square => "torch.square",
        Activation::Silu => "torch.nn.functional.silu",
    }
}

fn loss_code(loss: Loss) -> &'static str {
    match loss {
        Loss::CrossEntropy => "torch.nn.functional.cross_entropy",
        Loss::HalfSquared => "lambda outputs, targets: ((outputs - targets) ** 2).sum(1).mean() / 2",
        Loss::MeanSquared => "torch.nn.functional.mse_loss",
    }
}

pub fn script(spec: &Value) -> Result<Code> {
    let seed = spec["seed"].as_u64().unwrap_or(0);
    let setup = Setup::read_in_full(&mut Reader::new(spec, None))?;
    let size = setup.source.size();
    if size.rows * (size.features + size.classes.max(1)) > MAX_NUMBERS {
        let limit = with_commas(MAX_NUMBERS);
        let message = format!("A script holds at most {limit} numbers of the table. Export the optimizers alone.");
        return Err(Error::input(message).at("data"));
    }

    let task = setup.load().task;
    let network = &task.network;
    let weights = network.initial_weights(setup.plan.initial, seed);
    let layers = Value::from_iter(network.layers.iter().map(|layer| layer_json(layer, &weights)));
    let data = json!({"layers": layers, "train": examples_json(&task.train), "test": examples_json(&task.test)});

    let mut module = Module::default();
    let calls = run_calls(&mut module, spec, "train", "results")?;
    let body = format!(
        "# The first weights, and the examples as the network sees them.{}
DATA = json.loads(\"\"\"{data}\"\"\")

torch.set_default_dtype(torch.float64)
T = {}
problem = Task(
    DATA,
    activation={},
    loss={},
    batch={},
    steps=T,
    seed={seed},
)
{calls}",
        setup.source.credit(),
        setup.plan.steps,
        activation_code(network.activation),
        loss_code(network.loss),
        setup.plan.batch,
    );
    module.finish(DOCSTRING, &body)
}
