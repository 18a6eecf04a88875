//! A network's weights as tensors, from which a method builds a loss of its own.

use crate::{Activation, Network, Precision};
use burn::tensor::activation::{relu, silu};
use burn::tensor::{DType, Device, Tensor, TensorData};
use std::f64::consts::SQRT_2;
use wide::f32x4;

/// Burn takes one tanh at a time, which would be most of a small network's work. This one has first derivatives only.
fn tanh(signal: Tensor<2>) -> Tensor<2> {
    let shape = signal.dims();
    let device = signal.device();
    let narrow = (signal.dtype() == DType::F32).then(|| signal.clone().try_into_vec_as::<f32>().ok()).flatten();
    let Some(x) = narrow else { return signal.tanh() };
    let mut y = x.clone();
    let (fours, rest) = y.as_chunks_mut();
    fours.iter_mut().for_each(|four| *four = f32x4::from_array(*four).tanh().to_array());
    rest.iter_mut().for_each(|value| *value = value.tanh());
    let constant = |values: Vec<f32>| Tensor::from_data(TensorData::new(values, shape), (&device, DType::F32));
    if !device.is_autodiff() {
        return constant(y);
    }
    // The tangent line at each entry has the right value and the right slope.
    let slopes: Vec<f32> = y.iter().map(|y| 1.0 - y * y).collect();
    y.iter_mut().zip(&slopes).zip(x).for_each(|((y, slope), x)| *y -= slope * x);
    signal * constant(slopes) + constant(y)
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
            let part = tensor.grad_remove(&mut gradients);
            gradient.extend(part.map_or_else(|| vec![0.0; values.len()], |part| self.values(part)));
        }
        (self.values(value)[0], gradient)
    }

    /// `values` in `rows` rows, ready to meet `other` in an operation.
    pub fn constant_like(self, other: &Tensor<2>, values: &[f64], rows: usize) -> Tensor<2> {
        self.matrix(values, [rows, values.len() / rows], &other.device())
    }

    /// `values` in `rows` rows, outside any differentiation.
    pub fn constant(self, values: &[f64], rows: usize) -> Tensor<2> {
        self.matrix(values, [rows, values.len() / rows], &Device::flex())
    }
}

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
        let tensor =
            |block: talweg_core::vectors::Block| network.precision.constant(&weights[block.range()], block.rows);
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
        self.layers[layer].1.iter().fold(self.linear(layer, signal), |sum, bias| sum + bias.clone())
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
        let (_, change) = (0..last).fold((inputs, direction), |(signal, change), layer| {
            let signal = tanh(self.affine(layer, signal));
            let slope = signal.clone().square().neg().add_scalar(1.0);
            (signal, slope * self.linear(layer, change))
        });
        self.linear(last, change)
    }
}

impl Network {
    /// The `loss` of these weights, and its gradient.
    pub fn differentiate(&self, weights: &[f64], loss: impl FnOnce(&Pass) -> Tensor<1>) -> (f64, Vec<f64>) {
        let matrices: Vec<_> = self.blocks().map(|block| (&weights[block.range()], block.shape())).collect();
        self.precision.differentiate(&matrices, |tensors| loss(&Pass::new(self, tensors)))
    }

    /// The gradient in the weights of a loss whose gradient in the outputs is given by `slopes`, from those outputs.
    pub fn backpropagate(&self, weights: &[f64], inputs: &[f64], slopes: impl FnOnce(&[f64]) -> Vec<f64>) -> Vec<f64> {
        let loss = |pass: &Pass| {
            let outputs = pass.outputs(pass.inputs(inputs));
            let slopes = pass.matrix(&slopes(&pass.values(outputs.clone())), outputs.dims()[0]);
            (outputs * slopes).sum()
        };
        self.differentiate(weights, loss).1
    }
}
