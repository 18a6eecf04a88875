//! A multilayer perceptron over one flat vector of weights, which is what the optimizers move.

use crate::passes::{Inputs, Pass, Tangent, objective};
use crate::simd::{Matrix, Real, in_precision};
use crate::{Activation, Examples, Loss, Objective, Precision};
use serde::{Deserialize, Serialize};
use talweg_core::scalar::arg_max;
use talweg_core::vectors::Block;

/// The rows that [`Network::predict`] takes at a time.
const ROWS_AT_ONCE: usize = 17 * 16;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Layer {
    pub weights: Block,
    /// One row.
    pub bias: Option<Block>,
    /// A constant factor of the matrix in the forward pass.
    pub multiplier: f64,
    /// A factor of the matrix's first weights.
    pub scale: f64,
    /// Factors of the optimizer's steps, for the matrix and for the bias.
    pub rates: [f64; 2],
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
    /// Whether the targets are classes.
    pub classifies: bool,
    pub loss: Loss,
    /// That of the passes. The weights themselves are always kept in `f64`.
    pub precision: Precision,
    pub size: usize,
}

/// Maps some values, with a row for each example, to a loss's gradient in them.
type GradientIn<'a> = Box<dyn FnOnce(&[f64]) -> Vec<f64> + 'a>;

/// The gradient that `of` gives for a layer's `values`, laid out like them.
fn gradient_in<T: Real>(values: &Matrix<T>, of: GradientIn) -> Matrix<T> {
    Matrix::new(&of(&values.transposed().values()), values.rows).transposed()
}

fn predict<T: Real>(network: &Network, weights: &[f64], inputs: &[f64], are_features: bool) -> Vec<f64> {
    let mut pass = Pass::<T>::new(network);
    pass.set_weights(weights);
    let mut values = Vec::new();
    for rows in inputs.chunks(ROWS_AT_ONCE * network.inputs()) {
        pass.forward(&Inputs::new(rows, network.inputs()));
        let layer = if are_features { pass.features() } else { pass.outputs() };
        layer.transposed().append_to(&mut values, 1.0);
    }
    values
}

/// What a loss is a function of.
enum Quantity<'a> {
    Outputs,
    Features,
    /// Of the outputs, as each row of the inputs moves along its row of these.
    Slopes(&'a [f64]),
}

fn backpropagate<T: Real>(
    network: &Network,
    weights: &[f64],
    inputs: &[f64],
    quantity: Quantity,
    of: GradientIn,
) -> Vec<f64> {
    let inputs = &Inputs::<T>::new(inputs, network.inputs());
    let mut pass = Pass::new(network);
    pass.set_weights(weights);
    pass.forward(inputs);
    match quantity {
        Quantity::Outputs => pass.backward_from_outputs(inputs, gradient_in(pass.outputs(), of)),
        Quantity::Features => pass.backward_from_features(inputs, gradient_in(pass.features(), of)),
        Quantity::Slopes(directions) => {
            let mut tangent = Tangent::along_inputs(network, Inputs::new(directions, network.inputs()));
            tangent.forward(&pass, inputs);
            // For a constant c, the gradient of c·(the outputs' slope) is the slope of the gradient of c·(the outputs).
            let c = gradient_in(tangent.outputs(), of);
            let no_change = Matrix::zeros(c.rows, c.columns);
            tangent.backward(&mut pass, inputs, c, no_change);
        }
    }
    pass.take_gradient()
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
            multiplier: 1.0,
            scale: 1.0,
            rates: [1.0; 2],
        };
        let layers = widths.windows(2).enumerate().map(layer).collect();
        let loss = if classifies { Loss::CrossEntropy } else { Loss::HalfSquared };
        Self { layers, activation, classifies, loss, precision: Precision::Single, size }
    }

    /// From the input to the output.
    pub fn widths(&self) -> Vec<usize> {
        let outputs = self.layers.iter().map(|layer| layer.weights.rows);
        [self.inputs()].into_iter().chain(outputs).collect()
    }

    pub fn with_precision(&self, precision: Precision) -> Self {
        Self { precision, ..self.clone() }
    }

    pub fn inputs(&self) -> usize {
        self.layers[0].weights.columns
    }

    pub fn outputs(&self) -> usize {
        self.layers[self.layers.len() - 1].weights.rows
    }

    /// In the order of the weights.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.layers.iter().flat_map(|layer| [Some(layer.weights), layer.bias]).flatten()
    }

    /// Each block, with the factor of its steps.
    pub fn block_rates(&self) -> impl Iterator<Item = (Block, f64)> {
        let blocks =
            |layer: &Layer| [Some((layer.weights, layer.rates[0])), layer.bias.map(|bias| (bias, layer.rates[1]))];
        self.layers.iter().flat_map(blocks).flatten()
    }

    /// The loss on these examples, as a function of the weights.
    pub fn on(&self, examples: &Examples) -> Box<dyn Objective> {
        let mut objective = in_precision!(self.precision, objective(self));
        objective.select(examples, &Vec::from_iter(0..examples.count));
        objective
    }

    pub fn loss_and_gradient(&self, weights: &[f64], examples: &Examples) -> (f64, Vec<f64>) {
        self.on(examples).loss_and_gradient(weights)
    }

    pub fn score(&self, weights: &[f64], examples: &Examples) -> Score {
        self.on(examples).score(weights)
    }

    /// The outputs for `inputs`, both row by row.
    pub fn predict(&self, weights: &[f64], inputs: &[f64]) -> Vec<f64> {
        in_precision!(self.precision, predict(self, weights, inputs, false))
    }

    /// The last hidden layer for `inputs`, both row by row.
    pub fn features(&self, weights: &[f64], inputs: &[f64]) -> Vec<f64> {
        in_precision!(self.precision, predict(self, weights, inputs, true))
    }

    /// Each row's likeliest class.
    pub fn classify(&self, weights: &[f64], inputs: &[f64]) -> Vec<usize> {
        self.predict(weights, inputs).chunks(self.outputs()).map(|row| arg_max(row.iter().copied())).collect()
    }

    /// The probability that one row of `outputs` gives to a class. Under a squared loss an output estimates it itself.
    pub fn chance(&self, outputs: &[f64], class: usize) -> f64 {
        if self.loss != Loss::CrossEntropy {
            return outputs[class].clamp(0.0, 1.0);
        }
        outputs.iter().map(|other| libm::exp(other - outputs[class])).sum::<f64>().recip()
    }

    /// It is not generic, so that the passes are compiled in this crate, which is built for speed.
    #[inline(never)]
    fn gradient_through(&self, weights: &[f64], inputs: &[f64], quantity: Quantity, of: GradientIn) -> Vec<f64> {
        in_precision!(self.precision, backpropagate(self, weights, inputs, quantity, of))
    }

    /// A loss's gradient in the weights. `of_outputs` maps the outputs to its gradient in those.
    pub fn backpropagate(
        &self,
        weights: &[f64],
        inputs: &[f64],
        of_outputs: impl FnOnce(&[f64]) -> Vec<f64>,
    ) -> Vec<f64> {
        self.gradient_through(weights, inputs, Quantity::Outputs, Box::new(of_outputs))
    }

    /// The same for a loss of the last hidden layer. The last layer's part of the gradient is 0.
    pub fn backpropagate_features(
        &self,
        weights: &[f64],
        inputs: &[f64],
        of_features: impl FnOnce(&[f64]) -> Vec<f64>,
    ) -> Vec<f64> {
        self.gradient_through(weights, inputs, Quantity::Features, Box::new(of_features))
    }

    /// The same for a loss of the outputs' slopes, as each row of the inputs moves along its row of `directions`.
    pub fn backpropagate_slopes(
        &self,
        weights: &[f64],
        inputs: &[f64],
        directions: &[f64],
        of_slopes: impl FnOnce(&[f64]) -> Vec<f64>,
    ) -> Vec<f64> {
        self.gradient_through(weights, inputs, Quantity::Slopes(directions), Box::new(of_slopes))
    }
}
