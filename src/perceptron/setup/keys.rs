//! The keys of a spec that describe a network and its training.

use crate::{Activation, Architecture, Initial, Loss, Parametrization, Plan, TrainingShare};
use talweg_core::error::{Error, Result};
use talweg_core::spec::{Param, Range, Reader};
use talweg_lab::choice::{self, Variant};

const MAX_LAYERS: usize = 6;

pub const WIDTH: Range = Range::whole(1, 512);
pub const BATCH: Range = Range::whole(0, 4096).slider(0.0, 256.0);
pub const INITIAL_SCALE: Range = Range::closed(0.0, 1e6).log_slider(0.01, 10.0);
pub const LAYER_RATE: Range = Range::closed(0.0, 1e12).log_slider(0.01, 100.0);

pub(super) type Prominence = fn(Param<'static>) -> Param<'static>;

const ACTIVATIONS: &[Variant<Activation>] = &[
    (Activation::Relu, "relu", "ReLU"),
    (Activation::ScaledRelu, "scaled-relu", "√2 · ReLU"),
    (Activation::Tanh, "tanh", "tanh"),
    (Activation::Square, "square", "Square"),
];

const INITIALS: &[Variant<Initial>] = &[
    (Initial::Uniform, "uniform", "Uniform"),
    (Initial::Orthogonal, "orthogonal", "Orthogonal"),
    (Initial::LeCun, "normal", "Normal"),
    (Initial::Xavier, "xavier", "Xavier's normal"),
];

const LOSSES: &[Variant<Option<Loss>>] =
    &[(None, "auto", "The usual one"), (Some(Loss::MeanSquared), "mse", "Mean squared error")];

const PARAMETRIZATIONS: &[Variant<Parametrization>] = &[
    (Parametrization::Standard, "standard", "Standard"),
    (Parametrization::MaximalUpdate, "mup", "μP, for Adam"),
    (Parametrization::MeanField, "mean-field", "Mean field"),
];

pub(super) fn read_architecture(reader: &mut Reader, prominence: Prominence) -> Result<Architecture> {
    let check_length = |widths: Vec<f64>| match widths.len() {
        ..=MAX_LAYERS => Ok(widths),
        _ => Err(Error::input(format!("There are at most {MAX_LAYERS} hidden layers."))),
    };
    let param = Param::new("hidden", "Hidden layers", "The width of each hidden layer; none for a linear model.");
    let widths = reader.numbers(prominence(param), WIDTH, &[32.0], &check_length)?;
    let hidden = Vec::from_iter(widths.into_iter().map(|width| width as usize));

    let param = Param::new("activation", "Activation", "What follows each hidden layer.");
    let activation = choice::read(reader, param, ACTIVATIONS)?;
    let has_biases = reader.flag(Param::new("biases", "Biases", "Whether each layer adds a constant."), true)?;
    Ok(Architecture::plain(&hidden, has_biases, activation))
}

pub(super) fn read_plan(reader: &mut Reader) -> Result<Plan> {
    let help = "Uniform within ±1/√fan-in, orthogonal with a small last layer, or normal with a variance of 1/fan-in \
                or Xavier's 2/(fan-in + fan-out).";
    let initial = choice::read(reader, Param::new("initial", "First weights", help), INITIALS)?;

    let param = Param::new("batch", "Batch", "The rows of each step, drawn with replacement; 0 for all of them.");
    let batch = reader.count(param.number(32.0, BATCH))?;

    let param = Param::new("steps", "Steps", "The budget of every run.").main();
    let steps = reader.count(param.number(300.0, Range::whole(1, 50_000).log_slider(20.0, 3000.0)))?;
    Ok(Plan::new(steps, batch, initial))
}

/// A factor for each of so many `layers`.
fn read_factors(reader: &mut Reader, param: Param, range: Range, layers: usize) -> Result<Vec<f64>> {
    // A preset's factor for the output holds at any depth.
    let mut default = vec![1.0; layers];
    let of_output = reader.preset[param.name].as_array().and_then(|factors| factors.last()?.as_f64());
    default[layers - 1] = of_output.unwrap_or(1.0);
    reader.numbers(param, range, &default, &|factors| match factors.len() {
        count if count == layers => Ok(factors),
        count => Err(Error::input(format!(
            "Expected one number for each hidden layer and one for the output, which is {layers}, not {count}."
        ))),
    })
}

pub(super) fn read_dynamics(reader: &mut Reader, architecture: &mut Architecture) -> Result<()> {
    let param = Param::new("output_bias", "Output's bias", "With biases: whether the last layer has one too.");
    architecture.has_output_bias = reader.flag(param, true)?;

    let help = "The usual one is the cross-entropy for classes, and half the squared error for a quantity.";
    architecture.loss = choice::read(reader, Param::new("loss", "Loss", help), LOSSES)?;

    let help = "How a layer depends on its n inputs. μP divides the outputs, and the rate between hidden layers, by \
                n/32. Mean field takes first weights √n times as large, and multiplies a hidden layer by √(2/n) and \
                the last by 1/n.";
    architecture.parametrization =
        choice::read(reader, Param::new("parametrization", "Parametrization", help), PARAMETRIZATIONS)?;

    let param = Param::new("initial_scale", "Scale of the first weights", "Multiplies all the first weights.");
    architecture.initial_scale = reader.number(param.number(1.0, INITIAL_SCALE))?;

    let layers = architecture.hidden.len() + 1;
    let param =
        Param::new("layer_scales", "Layers' scales", "Multiplies each layer's first weights, the output's last.");
    architecture.layer_scales = read_factors(reader, param, INITIAL_SCALE, layers)?;

    let help = "Multiplies each layer's steps, the output's last, like the rates of PyTorch's parameter groups.";
    architecture.layer_rates =
        read_factors(reader, Param::new("layer_rates", "Layers' rates", help), LAYER_RATE, layers)?;
    Ok(())
}

pub(super) fn read_share(reader: &mut Reader) -> Result<TrainingShare> {
    let param =
        Param::new("train_share", "Training share", "The share of the rows that train. The others are the test.");
    Ok(TrainingShare(reader.number(param.number(TrainingShare::USUAL.0, Range::closed(0.2, 0.9)))?))
}
