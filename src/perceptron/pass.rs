//! A network's weights as tensors, from which a method builds a loss of its own.

use crate::{Activation, Network, Precision};
use burn::tensor::activation::{relu, silu};
use burn::tensor::{DType, Device, Tensor, TensorData};
use std::f64::consts::SQRT_2;
use talweg_core::vectors::Block;
use wide::f32x4;

/// Burn takes one tanh at a time, which would be most of a small network's work. This one has first derivatives only.
fn tanh(signal: Tensor<2>) -> Tensor<2> {
    let shape = signal.dims();
    let device = signal.device();
    if signal.dtype() != DType::F32 {
        return signal.tanh();
    }
    let Ok(x) = signal.clone().try_into_vec_as::<f32>() else { return signal.tanh() };

    let mut y = x.clone();
    let (fours, rest) = y.as_chunks_mut();
    for four in fours {
        *four = f32x4::from_array(*four).tanh().to_array();
    }
    for value in rest {
        *value = value.tanh();
    }
    let constant = |values: Vec<f32>| Tensor::from_data(TensorData::new(values, shape), (&device, DType::F32));
    if !device.is_autodiff() {
        return constant(y);
    }

    // The tangent line at each entry has the right value and the right derivative.
    let slopes: Vec<f32> = y.iter().map(|y| 1.0 - y * y).collect();
    let intercepts = y.iter().zip(&slopes).zip(x).map(|((y, slope), x)| y - slope * x).collect();
    signal * constant(slopes) + constant(intercepts)
}

impl Precision {
    /// A function of some matrices, and its gradient in all their entries.
    pub fn differentiate(
        self,
        matrices: &[(&[f64], [usize; 2])],
        function: impl FnOnce(&[Tensor<2>]) -> Tensor<1>,
    ) -> (f64, Vec<f64>) {
        let device = Device::flex().autodiff();
        let tensors: Vec<Tensor<2>> =
            matrices.iter().map(|&(values, shape)| self.matrix(values, shape, &device).require_grad()).collect();
        let value = function(&tensors);
        let mut gradients = value.backward();
        let mut gradient = Vec::new();
        for (tensor, (values, _)) in tensors.iter().zip(matrices) {
            match tensor.grad_remove(&mut gradients) {
                Some(part) => gradient.extend(self.values(part)),
                // The function does not use this matrix.
                None => gradient.resize(gradient.len() + values.len(), 0.0),
            }
        }
        (self.values(value)[0], gradient)
    }

    /// `values` in `rows` rows, on the device of `other`, so that the two can be combined.
    pub fn constant_like(self, other: &Tensor<2>, values: &[f64], rows: usize) -> Tensor<2> {
        self.matrix(values, [rows, values.len() / rows], &other.device())
    }

    /// `values` in `rows` rows, outside any differentiation.
    pub fn constant(self, values: &[f64], rows: usize) -> Tensor<2> {
        self.matrix(values, [rows, values.len() / rows], &Device::flex())
    }
}

/// One forward pass of a network.
pub struct Pass<'a> {
    network: &'a Network,
    /// For each layer, its matrix and perhaps its bias.
    layers: Vec<(Tensor<2>, Option<Tensor<2>>)>,
    pub device: Device,
}

impl<'a> Pass<'a> {
    /// `tensors` has one for each block.
    fn new(network: &'a Network, tensors: &[Tensor<2>]) -> Self {
        let mut rest = tensors.iter().cloned();
        let layer = |layer: &crate::Layer| Some((rest.next()?, layer.bias.and_then(|_| rest.next())));
        Self { network, layers: network.layers.iter().filter_map(layer).collect(), device: tensors[0].device() }
    }

    /// A pass that needs no gradient.
    pub fn inference(network: &'a Network, weights: &[f64]) -> Self {
        let tensor = |block: Block| network.precision.constant(&weights[block.range()], block.rows);
        Self::new(network, &network.blocks().map(tensor).collect::<Vec<_>>())
    }

    pub fn matrix(&self, values: &[f64], rows: usize) -> Tensor<2> {
        self.network.precision.matrix(values, [rows, values.len() / rows], &self.device)
    }

    pub fn inputs(&self, rows: &[f64]) -> Tensor<2> {
        self.matrix(rows, rows.len() / self.network.layers[0].weights.columns)
    }

    pub fn values<const D: usize>(&self, tensor: Tensor<D>) -> Vec<f64> {
        self.network.precision.values(tensor)
    }

    fn linear(&self, layer: usize, signal: Tensor<2>) -> Tensor<2> {
        signal.matmul(self.layers[layer].0.clone().transpose())
    }

    fn affine(&self, layer: usize, signal: Tensor<2>) -> Tensor<2> {
        let product = self.linear(layer, signal);
        match &self.layers[layer].1 {
            Some(bias) => product + bias.clone(),
            None => product,
        }
    }

    /// The last hidden layer.
    pub fn features(&self, inputs: Tensor<2>) -> Tensor<2> {
        (0..self.layers.len() - 1).fold(inputs, |signal, layer| {
            let signal = self.affine(layer, signal);
            match self.network.activation {
                Activation::Relu => relu(signal),
                Activation::ScaledRelu => relu(signal).mul_scalar(SQRT_2),
                Activation::Tanh => tanh(signal),
                Activation::Silu => silu(signal),
            }
        })
    }

    /// The last layer's matrix, with a row for each output, and its bias.
    pub fn head(&self) -> (Tensor<2>, Option<Tensor<2>>) {
        self.layers[self.layers.len() - 1].clone()
    }

    pub fn outputs(&self, inputs: Tensor<2>) -> Tensor<2> {
        self.affine(self.layers.len() - 1, self.features(inputs))
    }

    /// For a network of tanh: the derivative of the outputs as the inputs move along the one row of `direction`.
    pub fn tangent(&self, inputs: Tensor<2>, direction: Tensor<2>) -> Tensor<2> {
        let last = self.layers.len() - 1;
        let mut signal = inputs;
        let mut change = direction;
        for layer in 0..last {
            signal = tanh(self.affine(layer, signal));
            let derivative = signal.clone().square().neg().add_scalar(1.0);
            change = derivative * self.linear(layer, change);
        }
        self.linear(last, change)
    }
}

impl Network {
    /// The `loss` of these weights, and its gradient.
    pub fn differentiate(&self, weights: &[f64], loss: impl FnOnce(&Pass) -> Tensor<1>) -> (f64, Vec<f64>) {
        let matrices: Vec<_> = self.blocks().map(|block| (&weights[block.range()], block.shape())).collect();
        self.precision.differentiate(&matrices, |tensors| loss(&Pass::new(self, tensors)))
    }

    /// A loss's gradient in the weights. `output_gradient` maps the outputs to its gradient in those.
    pub fn backpropagate(
        &self,
        weights: &[f64],
        inputs: &[f64],
        output_gradient: impl FnOnce(&[f64]) -> Vec<f64>,
    ) -> Vec<f64> {
        let loss = |pass: &Pass| {
            let outputs = pass.outputs(pass.inputs(inputs));
            let gradient = output_gradient(&pass.values(outputs.clone()));
            let gradient = pass.matrix(&gradient, outputs.dims()[0]);
            (outputs * gradient).sum()
        };
        self.differentiate(weights, loss).1
    }
}
