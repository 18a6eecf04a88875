//! A network's forward and backward passes on the CPU. `shaders/learning/passes.wgsl` is their twin.
//!
//! A matrix has a row for each unit and a column for each example, so that a narrow layer still fills the vectors.

mod activation;
mod batch;
mod loss;
mod objective;
mod tangent;

pub use activation::Activation;
pub(crate) use batch::Inputs;
pub use loss::Loss;
pub use objective::Objective;
pub(crate) use objective::objective;
pub(crate) use tangent::Tangent;

use crate::simd::{Addend, Matrix, Real};
use crate::{Layer, Network};

/// A layer with fewer inputs or units than this gets its gradient from dot products.
const NARROW: usize = 4;

/// A layer's matrix and bias, or a gradient in them. The bias is one column.
#[derive(Default)]
struct Parameters<T> {
    matrix: Matrix<T>,
    bias: Option<Vec<T>>,
}

impl<T: Real> Parameters<T> {
    fn zeros(layer: &Layer) -> Self {
        let [units, inputs] = layer.weights.shape();
        Self { matrix: Matrix::zeros(units, inputs), bias: layer.bias.map(|_| vec![T::default(); units]) }
    }

    fn assign(&mut self, layer: &Layer, weights: &[f64]) {
        self.matrix.assign(&weights[layer.weights.range()], layer.weights.columns, layer.multiplier);
        if let Some((own, block)) = self.bias.as_mut().zip(layer.bias) {
            for (own, &bias) in own.iter_mut().zip(&weights[block.range()]) {
                *own = T::of(bias);
            }
        }
    }

    fn addend(&self) -> Addend<'_, T> {
        self.bias.as_deref().map_or(Addend::Nothing, Addend::Column)
    }

    fn is_narrow(&self) -> bool {
        self.matrix.rows.min(self.matrix.columns) < NARROW
    }

    /// Adds δ·aᵀ to the matrix. `transposed` is room for aᵀ.
    fn add_outer(&mut self, deltas: &Matrix<T>, signals: &Matrix<T>, transposed: &mut Matrix<T>) {
        if self.is_narrow() {
            self.matrix.add_row_dots(deltas, signals);
        } else {
            transposed.assign_transposed(signals);
            self.matrix.assign_product(deltas, transposed, Addend::Own);
        }
    }

    /// [`add_outer`](Self::add_outer) for the first layer, whose signals come with their transpose.
    fn add_outer_of_inputs(&mut self, deltas: &Matrix<T>, inputs: &Inputs<T>) {
        if self.is_narrow() {
            self.matrix.add_row_dots(deltas, &inputs.by_feature);
        } else {
            self.matrix.assign_product(deltas, &inputs.by_example, Addend::Own);
        }
    }

    /// Adds the sum of δ over the examples to the bias.
    fn add_sums(&mut self, deltas: &Matrix<T>, ones: &[T]) {
        for (unit, bias) in self.bias.iter_mut().flatten().enumerate() {
            *bias += crate::simd::row_dot(deltas.row(unit), &ones[..deltas.columns]);
        }
    }

    /// Appends itself as a gradient in the layer's weights, and becomes 0.
    fn drain_into(&mut self, gradient: &mut Vec<f64>, layer: &Layer) {
        self.matrix.append_to(gradient, layer.multiplier);
        self.matrix.padded_mut().fill(T::default());
        gradient.extend(self.bias.iter_mut().flatten().map(|bias| std::mem::take(bias).into()));
    }
}

/// What the passes keep of one layer.
#[derive(Default)]
struct LayerPass<T> {
    weights: Parameters<T>,
    /// Wᵀ, from the first backward pass with these weights on.
    transposed: Matrix<T>,
    is_transposed: bool,
    /// z = Wa + b, of which the last layer's are the outputs.
    sums: Matrix<T>,
    /// σ(z), and room for its transpose.
    signals: Matrix<T>,
    signals_by_example: Matrix<T>,
    /// δ, the loss's gradient in z.
    deltas: Matrix<T>,
    /// Summed over the backward passes since it was last taken.
    gradient: Parameters<T>,
}

/// The passes of one network. It keeps its memory from one call to the next.
pub(crate) struct Pass<T> {
    network: Network,
    layers: Vec<LayerPass<T>>,
    /// One for each example.
    ones: Vec<T>,
}

impl<T: Real> Pass<T> {
    pub fn new(network: &Network) -> Self {
        let layer = |layer| LayerPass { weights: Parameters::zeros(layer), ..LayerPass::default() };
        Self { network: network.clone(), layers: network.layers.iter().map(layer).collect(), ones: vec![] }
    }

    pub fn set_weights(&mut self, weights: &[f64]) {
        for (own, layer) in self.layers.iter_mut().zip(&self.network.layers) {
            own.weights.assign(layer, weights);
            own.is_transposed = false;
        }
    }

    fn last(&self) -> usize {
        self.layers.len() - 1
    }

    pub fn forward(&mut self, inputs: &Inputs<T>) {
        let last = self.last();
        let mut below = &inputs.by_feature;
        for (index, layer) in self.layers.iter_mut().enumerate() {
            layer.sums.assign_product(&layer.weights.matrix, below, layer.weights.addend());
            if index < last {
                self.network.activation.apply(&layer.sums, &mut layer.signals);
            }
            below = &layer.signals;
        }
    }

    pub fn outputs(&self) -> &Matrix<T> {
        &self.layers[self.last()].sums
    }

    /// The last hidden layer, which there must be.
    pub fn features(&self) -> &Matrix<T> {
        &self.layers[self.last() - 1].signals
    }

    /// The backward pass of a loss with this gradient in the outputs.
    pub fn backward_from_outputs(&mut self, inputs: &Inputs<T>, gradient: Matrix<T>) {
        let last = self.last();
        self.layers[last].deltas = gradient;
        self.backward(inputs, last);
    }

    /// The backward pass of a loss with this gradient in the last hidden layer.
    pub fn backward_from_features(&mut self, inputs: &Inputs<T>, gradient: Matrix<T>) {
        let top = self.last() - 1;
        let layer = &mut self.layers[top];
        layer.deltas = gradient;
        self.network.activation.scale_by_slope(&layer.sums, &layer.signals, &mut layer.deltas);
        self.backward(inputs, top);
    }

    /// Finds the δ of each layer below `top`, from that one's.
    fn propagate(&mut self, top: usize) {
        for index in (0..top).rev() {
            let [below, layer, ..] = &mut self.layers[index..] else { return };
            if !std::mem::replace(&mut layer.is_transposed, true) {
                layer.transposed.assign_transposed(&layer.weights.matrix);
            }
            below.deltas.assign_product(&layer.transposed, &layer.deltas, Addend::Nothing);
            self.network.activation.scale_by_slope(&below.sums, &below.signals, &mut below.deltas);
        }
    }

    /// Makes room for a gradient, which a pass that only predicts has no need of.
    fn prepare_gradient(&mut self, examples: usize) {
        self.ones.resize(examples.max(self.ones.len()), T::of(1.0));
        for (own, layer) in self.layers.iter_mut().zip(&self.network.layers) {
            if own.gradient.matrix.rows == 0 {
                own.gradient = Parameters::zeros(layer);
            }
        }
    }

    /// Adds to the gradient of the layers up to `top`, whose δ is known.
    fn backward(&mut self, inputs: &Inputs<T>, top: usize) {
        self.prepare_gradient(inputs.by_feature.columns);
        self.propagate(top);
        for index in 0..=top {
            let (lower, [layer, ..]) = self.layers.split_at_mut(index) else { return };
            match lower.last_mut() {
                Some(below) => layer.gradient.add_outer(&layer.deltas, &below.signals, &mut below.signals_by_example),
                None => layer.gradient.add_outer_of_inputs(&layer.deltas, inputs),
            }
            layer.gradient.add_sums(&layer.deltas, &self.ones);
        }
    }

    /// The sum of the backward passes since the last call.
    pub fn take_gradient(&mut self) -> Vec<f64> {
        let mut gradient = Vec::with_capacity(self.network.size);
        for (own, layer) in self.layers.iter_mut().zip(&self.network.layers) {
            own.gradient.drain_into(&mut gradient, layer);
        }
        gradient
    }
}
