//! A multilayer perceptron over one flat vector of weights, which is what the optimizers move.

use crate::Pass;
use burn::tensor::activation::log_softmax;
use burn::tensor::{DType, Device, Tensor, TensorData};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use talweg_core::input::Dataset;
use talweg_core::random::Stream;
use talweg_core::scalar::arg_max;
use talweg_core::vectors::Block;

/// The limit on the width of a hidden layer or the output. shaders/learning/losses.wgsl has room for as many.
pub const MAX_WIDTH: usize = 128;

/// The precision of the tensors. The weights themselves are always kept in `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn matrix(self, values: &[f64], shape: [usize; 2], device: &Device) -> Tensor<2> {
        match self {
            Self::Single => {
                let singles: Vec<f32> = values.iter().map(|&value| value as f32).collect();
                Tensor::from_data(TensorData::new(singles, shape), (device, DType::F32))
            }
            Self::Double => Tensor::from_data(TensorData::new(values.to_vec(), shape), (device, DType::F64)),
        }
    }

    pub fn values<const D: usize>(self, tensor: Tensor<D>) -> Vec<f64> {
        let count = tensor.dims().iter().product();
        let values = match self {
            Self::Single => tensor.try_into_vec_as::<f32>().map(|values| values.into_iter().map(f64::from).collect()),
            Self::Double => tensor.try_into_vec_as::<f64>(),
        };
        values.unwrap_or_else(|_| vec![f64::NAN; count])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    Relu,
    /// √2·ReLU, which keeps the size of a signal.
    ScaledRelu,
    Tanh,
    /// x·σ(x). The shader of a plane's losses does not know it.
    Silu,
}

/// How the weights are initialized.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Initial {
    /// Within ±1/√fan-in, with biases of 0.
    Uniform,
    /// The same for the biases too, as in PyTorch.
    UniformWithBiases,
    /// Normal with a variance of 2/fan-in, and biases of 0.
    He,
    /// Orthogonal matrices times √(outputs/inputs), and an output layer of ±1/fan-in.
    Orthogonal,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Layer {
    pub weights: Block,
    /// One row.
    pub bias: Option<Block>,
}

/// Inputs and targets, row by row. Classes are one-hot.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    pub count: usize,
    pub inputs: Vec<f64>,
    pub targets: Vec<f64>,
}

impl Examples {
    pub fn of(data: &Dataset) -> Self {
        let classes = data.classes.len();
        let mut targets = Vec::new();
        for &target in &data.targets {
            if classes == 0 {
                targets.push(target);
            } else {
                targets.extend((0..classes).map(|class| f64::from(class as f64 == target)));
            }
        }
        Self { count: data.rows.len(), inputs: data.rows.concat(), targets }
    }

    /// The number of inputs, and of targets, in a row.
    pub fn widths(&self) -> [usize; 2] {
        [self.inputs.len(), self.targets.len()].map(|length| length / self.count)
    }

    /// Each row's class.
    pub fn labels(&self) -> Vec<usize> {
        self.targets.chunks(self.widths()[1]).map(|row| arg_max(row.iter().copied())).collect()
    }

    /// The batch of step `t`, drawn with replacement.
    pub fn sample_batch(&self, size: usize, seed: u64, t: usize) -> Self {
        let mut rows = Stream::new(seed, "batch", &[t]);
        self.subset(&(0..size).map(|_| rows.below(self.count)).collect::<Vec<_>>())
    }

    pub fn subset(&self, rows: &[usize]) -> Self {
        let pick = |all: &[f64]| {
            let width = all.len() / self.count;
            rows.iter().flat_map(|&row| &all[row * width..][..width]).copied().collect()
        };
        Self { count: rows.len(), inputs: pick(&self.inputs), targets: pick(&self.targets) }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Score {
    pub loss: f64,
    /// NaN unless the network classifies.
    pub accuracy: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    pub layers: Vec<Layer>,
    pub activation: Activation,
    /// Whether the loss is cross-entropy, rather than half the squared error.
    pub classifies: bool,
    pub precision: Precision,
    pub size: usize,
    #[serde(skip, default = "Device::flex")]
    device: Device,
}

/// A random orthogonal matrix of m outputs by n inputs, times √(m/n), row by row.
fn random_orthogonal([m, n]: [usize; 2], stream: &mut Stream) -> Vec<f64> {
    let tall = DMatrix::from_fn(m.max(n), m.min(n), |_, _| stream.normal()).qr().q();
    // nalgebra stores columns, so the transpose's storage has the layer's rows.
    let transposed = if m > n { tall.transpose() } else { tall };
    (transposed * (m as f64 / n as f64).sqrt()).as_slice().to_vec()
}

impl Network {
    /// `widths` go from the input to the output. The first `biased` layers have a bias.
    pub fn new(widths: &[usize], biased: usize, activation: Activation, classifies: bool) -> Self {
        let mut size = 0;
        let mut block = |rows, columns| {
            size += rows * columns;
            Block { first: size - rows * columns, rows, columns }
        };
        let layer = |(index, pair): (usize, &[usize])| Layer {
            weights: block(pair[1], pair[0]),
            bias: (index < biased).then(|| block(1, pair[1])),
        };
        let layers = widths.windows(2).enumerate().map(layer).collect();
        Self { layers, activation, classifies, precision: Precision::Single, size, device: Device::flex() }
    }

    /// For `features` inputs and so many `classes`, or none for a quantity.
    pub fn for_data(
        features: usize,
        classes: usize,
        hidden: &[usize],
        has_biases: bool,
        activation: Activation,
    ) -> Self {
        let widths = [&[features], hidden, &[classes.max(1)]].concat();
        let biased_layers = if has_biases { widths.len() } else { 0 };
        Self::new(&widths, biased_layers, activation, classes > 0)
    }

    /// From the input to the output.
    pub fn widths(&self) -> Vec<usize> {
        let outputs = self.layers.iter().map(|layer| layer.weights.rows);
        [self.layers[0].weights.columns].into_iter().chain(outputs).collect()
    }

    pub fn with_precision(&self, precision: Precision) -> Self {
        Self { precision, ..self.clone() }
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn outputs(&self) -> usize {
        self.layers[self.layers.len() - 1].weights.rows
    }

    /// In the order of the weights.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.layers.iter().flat_map(|layer| [Some(layer.weights), layer.bias]).flatten()
    }

    pub fn initial_weights(&self, initial: Initial, seed: u64) -> Vec<f64> {
        let mut weights = vec![0.0; self.size];
        let mut stream = Stream::new(seed, "weights", &[]);
        for (index, layer) in self.layers.iter().enumerate() {
            let matrix = layer.weights.range();
            let fan_in = layer.weights.columns as f64;
            let is_output = index + 1 == self.layers.len();
            let mut uniform = || (2.0 * stream.uniform() - 1.0) / fan_in.sqrt();
            match initial {
                Initial::Uniform => weights[matrix].fill_with(uniform),
                Initial::UniformWithBiases => {
                    weights[matrix].fill_with(&mut uniform);
                    if let Some(bias) = layer.bias {
                        weights[bias.range()].fill_with(uniform);
                    }
                }
                Initial::He => weights[matrix].fill_with(|| stream.normal() * (2.0 / fan_in).sqrt()),
                Initial::Orthogonal if is_output => {
                    weights[matrix].fill_with(|| (stream.uniform() - 0.5).signum() / fan_in);
                }
                Initial::Orthogonal => {
                    weights[matrix].copy_from_slice(&random_orthogonal(layer.weights.shape(), &mut stream));
                }
            }
        }
        weights
    }

    /// The inputs and the targets.
    fn tensors(&self, examples: &Examples, device: &Device) -> [Tensor<2>; 2] {
        [&examples.inputs, &examples.targets]
            .map(|values| self.precision.matrix(values, [examples.count, values.len() / examples.count], device))
    }

    fn loss_of(&self, outputs: Tensor<2>, targets: Tensor<2>) -> Tensor<1> {
        let count = outputs.dims()[0] as f64;
        if self.classifies {
            (log_softmax(outputs, 1) * targets).sum().mul_scalar(-1.0 / count)
        } else {
            (outputs - targets).square().sum().mul_scalar(0.5 / count)
        }
    }

    pub fn loss_and_gradient(&self, weights: &[f64], examples: &Examples) -> (f64, Vec<f64>) {
        self.differentiate(weights, |pass| {
            let [inputs, targets] = self.tensors(examples, &pass.device);
            self.loss_of(pass.outputs(inputs), targets)
        })
    }

    /// The loss on these examples, as a function of the weights.
    pub fn loss_on(&self, examples: &Examples) -> impl Fn(&[f64]) -> f64 + use<'_> {
        let [inputs, targets] = self.tensors(examples, &self.device);
        move |weights| {
            let outputs = Pass::inference(self, weights).outputs(inputs.clone());
            self.precision.values(self.loss_of(outputs, targets.clone()))[0]
        }
    }

    pub fn score(&self, weights: &[f64], examples: &Examples) -> Score {
        let [inputs, targets] = self.tensors(examples, &self.device);
        let outputs = Pass::inference(self, weights).outputs(inputs);
        let loss = self.precision.values(self.loss_of(outputs.clone(), targets))[0];
        let outputs = self.precision.values(outputs);
        let width = self.outputs();
        let hit = |(outputs, targets): (&[f64], &[f64])| targets[arg_max(outputs.iter().copied())];
        let hits: f64 = outputs.chunks(width).zip(examples.targets.chunks(width)).map(hit).sum();
        let accuracy = if self.classifies && loss.is_finite() { hits / examples.count as f64 } else { f64::NAN };
        Score { loss, accuracy }
    }

    /// The outputs for `inputs`, both row by row.
    pub fn predict(&self, weights: &[f64], inputs: &[f64]) -> Vec<f64> {
        let pass = Pass::inference(self, weights);
        pass.values(pass.outputs(pass.inputs(inputs)))
    }

    /// Each row's likeliest class.
    pub fn classify(&self, weights: &[f64], inputs: &[f64]) -> Vec<usize> {
        self.predict(weights, inputs).chunks(self.outputs()).map(|row| arg_max(row.iter().copied())).collect()
    }
}
