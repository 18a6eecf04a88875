//! A network's first weights.

use crate::Network;
use nalgebra::DMatrix;
use serde::Serialize;
use talweg_core::random::Stream;

/// Biases start at 0, except with `UniformWithBiases`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Initial {
    /// Within ±1/√fan-in.
    Uniform,
    /// The same for the biases too, as in PyTorch.
    UniformWithBiases,
    /// Normal with a variance of 1/fan-in.
    LeCun,
    /// Normal with a variance of 2/fan-in.
    He,
    /// Normal with a variance of 2/(fan-in + fan-out).
    Xavier,
    /// Orthogonal matrices times √(outputs/inputs), and an output layer of ±1/fan-in.
    Orthogonal,
}

/// A random orthogonal matrix of m outputs by n inputs, times √(m/n), row by row.
fn random_orthogonal([m, n]: [usize; 2], stream: &mut Stream) -> Vec<f64> {
    let tall = DMatrix::from_fn(m.max(n), m.min(n), |_, _| stream.normal()).qr().q();
    // nalgebra stores columns, so the transpose's storage has the layer's rows.
    let transposed = if m > n { tall.transpose() } else { tall };
    (transposed * (m as f64 / n as f64).sqrt()).as_slice().to_vec()
}

impl Network {
    /// The first weights, before each layer's own scale.
    pub(crate) fn unscaled_weights(&self, initial: Initial, seed: u64) -> Vec<f64> {
        let mut weights = vec![0.0; self.size];
        let mut stream = Stream::new(seed, "weights", &[]);
        for (index, layer) in self.layers.iter().enumerate() {
            let matrix = &mut weights[layer.weights.range()];
            let [fan_out, fan_in] = layer.weights.shape().map(|count| count as f64);
            let is_output = index + 1 == self.layers.len();
            let uniform = |stream: &mut Stream| (2.0 * stream.uniform() - 1.0) / fan_in.sqrt();
            match initial {
                Initial::Uniform | Initial::UniformWithBiases => matrix.fill_with(|| uniform(&mut stream)),
                Initial::LeCun => matrix.fill_with(|| stream.normal() / fan_in.sqrt()),
                Initial::He => matrix.fill_with(|| stream.normal() * (2.0 / fan_in).sqrt()),
                Initial::Xavier => matrix.fill_with(|| stream.normal() * (2.0 / (fan_in + fan_out)).sqrt()),
                Initial::Orthogonal if is_output => matrix.fill_with(|| (stream.uniform() - 0.5).signum() / fan_in),
                Initial::Orthogonal => matrix.copy_from_slice(&random_orthogonal(layer.weights.shape(), &mut stream)),
            }
            if let Some(bias) = layer.bias.filter(|_| initial == Initial::UniformWithBiases) {
                weights[bias.range()].fill_with(|| uniform(&mut stream));
            }
        }
        weights
    }

    pub fn initial_weights(&self, initial: Initial, seed: u64) -> Vec<f64> {
        let mut weights = self.unscaled_weights(initial, seed);
        for layer in &self.layers {
            for weight in &mut weights[layer.weights.range()] {
                *weight *= layer.scale;
            }
        }
        weights
    }
}
