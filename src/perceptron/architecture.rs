//! What a spec says about a network, apart from the sizes that come with its data.

use crate::{Activation, Layer, Loss, Network, Precision};
use serde::Serialize;

/// The width at which μP and the standard parametrization are the same.
const BASE_WIDTH: f64 = 32.0;

/// How a layer's multiplier, first weights and rate depend on its number of inputs, n.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Parametrization {
    Standard,
    /// μP for Adam (Yang et al., 2021). A matrix between hidden layers has its rate divided by n/32. The outputs are
    /// divided by as much, and their first weights stay as large as they are at 32.
    MaximalUpdate,
    /// The first weights are √n times as large. A hidden layer is multiplied by √(2/n), and the last one by 1/n.
    MeanField,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Architecture {
    pub hidden: Vec<usize>,
    pub activation: Activation,
    pub has_biases: bool,
    /// It counts only if there are biases.
    pub has_output_bias: bool,
    /// In place of the loss that suits the targets.
    pub loss: Option<Loss>,
    pub parametrization: Parametrization,
    /// Factors of all the first weights, and of each layer's.
    pub initial_scale: f64,
    pub layer_scales: Vec<f64>,
    /// Factors of each layer's steps.
    pub layer_rates: Vec<f64>,
    pub precision: Precision,
}

impl Parametrization {
    fn apply(self, layer: &mut Layer, is_first: bool, is_last: bool) {
        let n = layer.weights.columns as f64;
        match self {
            Self::Standard => {}
            Self::MaximalUpdate if is_first => {}
            Self::MaximalUpdate if is_last => {
                layer.multiplier = BASE_WIDTH / n;
                layer.scale *= (n / BASE_WIDTH).sqrt();
            }
            Self::MaximalUpdate => layer.rates[0] *= BASE_WIDTH / n,
            Self::MeanField => {
                layer.multiplier = if is_last { 1.0 / n } else { (2.0 / n).sqrt() };
                layer.scale *= n.sqrt();
            }
        }
    }
}

impl Architecture {
    /// With the usual loss and parametrization, in single precision.
    pub fn plain(hidden: &[usize], has_biases: bool, activation: Activation) -> Self {
        Self {
            hidden: hidden.to_vec(),
            activation,
            has_biases,
            has_output_bias: true,
            loss: None,
            parametrization: Parametrization::Standard,
            initial_scale: 1.0,
            layer_scales: vec![1.0; hidden.len() + 1],
            layer_rates: vec![1.0; hidden.len() + 1],
            precision: Precision::Single,
        }
    }

    /// For `features` inputs and so many `classes`, or none for a quantity.
    pub fn network(&self, features: usize, classes: usize) -> Network {
        let widths = [&[features], &self.hidden[..], &[classes.max(1)]].concat();
        let biased_layers = if self.has_biases { self.hidden.len() + usize::from(self.has_output_bias) } else { 0 };
        let mut network = Network::new(&widths, biased_layers, self.activation, classes > 0);
        network.precision = self.precision;
        network.loss = self.loss.unwrap_or(network.loss);
        for (index, layer) in network.layers.iter_mut().enumerate() {
            layer.scale = self.initial_scale * self.layer_scales[index];
            layer.rates = [self.layer_rates[index]; 2];
            self.parametrization.apply(layer, index == 0, index == self.hidden.len());
        }
        network
    }
}
