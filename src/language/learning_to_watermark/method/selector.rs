//! The network that decides which tokens to mark. It is called token by token, on too little for a tensor library.

use crate::simd::double::{add_combination, dot};
use serde::{Deserialize, Serialize};
use talweg_core::logistic::sigmoid;
use talweg_core::random::Stream;
use talweg_core::vectors::Block;

/// The slope of the leaky ReLU below 0.
const LEAK: f64 = 0.01;
/// The layer that also gets the entropy and the ratio.
const JOINING_LAYER: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Selector {
    /// Each has a row for each output, which ends in its bias.
    pub layers: [Block; 4],
    pub weights: Vec<f64>,
}

pub struct ForwardPass {
    /// For each layer, with a last entry of 1 for the bias.
    inputs: Vec<Vec<f64>>,
    pub logit: f64,
}

/// The gradient in the selector's inputs.
pub(super) struct InputGradient {
    pub context: Vec<f64>,
    pub ratio: f64,
}

fn leaky_relu_slope(value: f64) -> f64 {
    if value < 0.0 { LEAK } else { 1.0 }
}

impl Selector {
    /// The layers for embeddings of that `width`.
    pub(crate) fn layout(width: usize, hidden: usize) -> [Block; 4] {
        let mut first = 0;
        [(width, hidden), (hidden, 32), (34, 8), (8, 1)].map(|(inputs, outputs)| {
            let layer = Block { first, rows: outputs, columns: inputs + 1 };
            first = layer.range().end;
            layer
        })
    }

    /// With Kaiming-normal weights.
    pub fn new(width: usize, hidden: usize, seed: u64) -> Self {
        let layers = Self::layout(width, hidden);
        let mut weights = vec![];
        let mut stream = Stream::new(seed, "selector", &[]);
        for layer in layers {
            let inputs = layer.columns - 1;
            let deviation = (2.0 / (1.0 + LEAK * LEAK) / inputs as f64).sqrt();
            for _ in 0..layer.rows {
                weights.extend((0..inputs).map(|_| deviation * stream.normal()));
                weights.push(0.0);
            }
        }
        Self { layers, weights }
    }

    pub fn forward(&self, context: &[f64], entropy: f64, ratio: f64) -> ForwardPass {
        let mut inputs = vec![];
        let mut x = context.to_vec();
        for (index, layer) in self.layers.iter().enumerate() {
            if index > 0 {
                for value in &mut x {
                    *value *= leaky_relu_slope(*value);
                }
            }
            if index == JOINING_LAYER {
                x.extend([entropy, ratio]);
            }
            x.push(1.0);

            let y = self.weights[layer.range()].chunks(layer.columns).map(|row| dot(row, &x)).collect();
            inputs.push(x);
            x = y;
        }
        ForwardPass { inputs, logit: x[0] }
    }

    pub fn score(&self, context: &[f64], entropy: f64, ratio: f64) -> f64 {
        sigmoid(self.forward(context, entropy, ratio).logit)
    }

    /// Adds to the weights' `gradient`, given the loss's derivative in the logit.
    pub(super) fn backward(&self, pass: &ForwardPass, d_logit: f64, gradient: &mut [f64]) -> InputGradient {
        let mut dy = vec![d_logit];
        let mut d_ratio = 0.0;
        for (index, (layer, x)) in self.layers.iter().zip(&pass.inputs).enumerate().rev() {
            let inputs = x.len() - 1;
            let mut dx = vec![0.0; inputs];
            add_combination(&mut dx, &dy[..layer.rows], &self.weights[layer.range()], layer.columns);
            for (row_gradient, &dy) in gradient[layer.range()].chunks_mut(layer.columns).zip(&dy) {
                add_combination(row_gradient, &[dy], x, 0);
            }

            if index == JOINING_LAYER {
                d_ratio = dx[inputs - 1];
            }
            if index > 0 {
                for (dx, &x) in dx.iter_mut().zip(x) {
                    *dx *= leaky_relu_slope(x);
                }
            }
            dy = dx;
        }
        InputGradient { context: dy, ratio: d_ratio }
    }
}
