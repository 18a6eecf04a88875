//! The network that decides which tokens to mark. It is called token by token, on far too little for a tensor library.

use talweg_core::logistic::sigmoid;
use talweg_core::random::Stream;
use talweg_core::vectors::{Block, add_scaled, inner};

const LEAK: f64 = 0.01;
/// The layer that also gets the entropy and the ratio.
const JOIN: usize = 2;

#[derive(Clone, Debug)]
pub struct Selector {
    /// Each has a row for each output, which ends in its bias.
    pub layers: [Block; 4],
    pub weights: Vec<f64>,
}

/// What went into each layer, and the logit that came out.
pub struct Pass {
    inputs: Vec<Vec<f64>>,
    pub logit: f64,
}

impl Selector {
    /// With Kaiming-normal weights, for embeddings of that `width`.
    pub fn new(width: usize, hidden: usize, seed: u64) -> Self {
        let mut weights = vec![];
        let mut stream = Stream::new(seed, "selector", &[]);
        let layers = [(width, hidden), (hidden, 32), (34, 8), (8, 1)].map(|(inputs, rows)| {
            let first = weights.len();
            let deviation = (2.0 / (1.0 + LEAK * LEAK) / inputs as f64).sqrt();
            (0..rows).for_each(|_| weights.extend((0..inputs).map(|_| deviation * stream.normal()).chain([0.0])));
            Block { first, rows, columns: inputs + 1 }
        });
        Self { layers, weights }
    }

    pub fn forward(&self, embedding: &[f64], entropy: f64, ratio: f64) -> Pass {
        let mut inputs = vec![];
        let mut signal = embedding.to_vec();
        for (index, layer) in self.layers.iter().enumerate() {
            signal.iter_mut().filter(|value| index > 0 && **value < 0.0).for_each(|value| *value *= LEAK);
            signal.extend([entropy, ratio].into_iter().filter(|_| index == JOIN).chain([1.0]));
            let outputs = self.weights[layer.range()].chunks(layer.columns).map(|row| inner(row, &signal)).collect();
            inputs.push(std::mem::replace(&mut signal, outputs));
        }
        Pass { inputs, logit: signal[0] }
    }

    pub fn score(&self, embedding: &[f64], entropy: f64, ratio: f64) -> f64 {
        sigmoid(self.forward(embedding, entropy, ratio).logit)
    }

    /// Adds to `gradient` for this `slope` in the logit, and returns the slopes in the embedding and in the ratio.
    pub fn backward(&self, pass: &Pass, slope: f64, gradient: &mut [f64]) -> (Vec<f64>, f64) {
        let mut slopes = vec![slope];
        let mut in_ratio = 0.0;
        for (index, (layer, input)) in self.layers.iter().zip(&pass.inputs).enumerate().rev() {
            let rows = self.weights[layer.range()]
                .chunks(layer.columns)
                .zip(gradient[layer.range()].chunks_mut(layer.columns));
            let mut earlier = vec![0.0; input.len() - 1];
            for ((row, sums), &slope) in rows.zip(&slopes) {
                add_scaled(sums, slope, input);
                add_scaled(&mut earlier, slope, &row[..input.len() - 1]);
            }
            if index == JOIN {
                in_ratio = earlier[earlier.len() - 1];
            }
            earlier
                .iter_mut()
                .zip(input)
                .filter(|(_, value)| index > 0 && **value < 0.0)
                .for_each(|(slope, _)| *slope *= LEAK);
            slopes = earlier;
        }
        (slopes, in_ratio)
    }
}
