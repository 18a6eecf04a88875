//! How the passes change as the weights or the inputs move along a direction (Pearlmutter, 1994). A dot marks the
//! change of a quantity: ż is that of z.

use super::{Inputs, Parameters, Pass};
use crate::Network;
use crate::simd::{Addend, Matrix, Real};

#[derive(Default)]
struct LayerTangent<T> {
    /// Ẇ and ḃ, and Ẇᵀ.
    weights: Parameters<T>,
    transposed: Matrix<T>,
    sums: Matrix<T>,
    signals: Matrix<T>,
    deltas: Matrix<T>,
}

/// The change of a [`Pass`].
pub(crate) struct Tangent<T> {
    layers: Vec<LayerTangent<T>>,
    /// If the inputs move.
    inputs: Option<Inputs<T>>,
    room: Matrix<T>,
}

impl<T: Real> Tangent<T> {
    pub fn along_weights(network: &Network, direction: &[f64]) -> Self {
        let layer = |layer| {
            let mut weights = Parameters::zeros(layer);
            weights.assign(layer, direction);
            LayerTangent { transposed: weights.matrix.transposed(), weights, ..LayerTangent::default() }
        };
        Self { layers: network.layers.iter().map(layer).collect(), inputs: None, room: Matrix::default() }
    }

    pub fn along_inputs(network: &Network, directions: Inputs<T>) -> Self {
        Self { inputs: Some(directions), ..Self::along_weights(network, &vec![0.0; network.size]) }
    }

    /// After the forward pass of `pass`: ż = Ẇa + Wȧ + ḃ, and ȧ = σ′(z)·ż.
    pub fn forward(&mut self, pass: &Pass<T>, inputs: &Inputs<T>) {
        let mut below = &inputs.by_feature;
        let mut change_below = self.inputs.as_ref().map(|inputs| &inputs.by_feature);
        for (index, (own, layer)) in self.layers.iter_mut().zip(&pass.layers).enumerate() {
            own.sums.assign_product(&own.weights.matrix, below, own.weights.addend());
            if let Some(change) = change_below {
                own.sums.assign_product(&layer.weights.matrix, change, Addend::Own);
            }
            if index < pass.last() {
                own.signals.reshape(own.sums.rows, own.sums.columns);
                own.signals.padded_mut().copy_from_slice(own.sums.padded());
                pass.network.activation.scale_by_slope(&layer.sums, &layer.signals, &mut own.signals);
            }
            below = &layer.signals;
            change_below = Some(&own.signals);
        }
    }

    pub fn outputs(&self) -> &Matrix<T> {
        &self.layers[self.layers.len() - 1].sums
    }

    /// With u = Wᵀδ from the layer above: δ̇ = σ′(z)·u̇ + σ″(z)·ż·u.
    fn propagate(&mut self, pass: &Pass<T>) {
        let activation = pass.network.activation;
        for index in (0..pass.last()).rev() {
            let ([own, own_above, ..], [layer, above, ..]) = (&mut self.layers[index..], &pass.layers[index..]) else {
                return;
            };
            own.deltas.assign_product(&above.transposed, &own_above.deltas, Addend::Nothing);
            own.deltas.assign_product(&own_above.transposed, &above.deltas, Addend::Own);
            activation.scale_by_slope(&layer.sums, &layer.signals, &mut own.deltas);
            if activation.is_piecewise_linear() {
                continue;
            }

            self.room.assign_product(&above.transposed, &above.deltas, Addend::Nothing);
            let values = layer.sums.padded().iter().zip(layer.signals.padded());
            let factors = own.sums.padded().iter().zip(self.room.padded());
            for ((delta, (&z, &a)), (&change, &u)) in own.deltas.padded_mut().iter_mut().zip(values).zip(factors) {
                *delta += T::of(activation.curvature(z.into(), a.into())) * change * u;
            }
        }
    }

    /// Adds the change of the gradient, δ̇aᵀ + δȧᵀ, to that of `pass`. The arguments are the last layer's δ and δ̇.
    pub fn backward(&mut self, pass: &mut Pass<T>, inputs: &Inputs<T>, deltas: Matrix<T>, change: Matrix<T>) {
        let last = pass.last();
        pass.layers[last].deltas = deltas;
        self.layers[last].deltas = change;
        pass.prepare_gradient(inputs.by_feature.columns);
        pass.propagate(last);
        self.propagate(pass);

        for (index, own) in self.layers.iter().enumerate() {
            let (lower, [layer, ..]) = pass.layers.split_at_mut(index) else { return };
            let gradient = &mut layer.gradient;
            gradient.add_sums(&own.deltas, &pass.ones);
            if let Some(below) = lower.last_mut() {
                gradient.add_outer(&own.deltas, &below.signals, &mut below.signals_by_example);
                gradient.add_outer(&layer.deltas, &self.layers[index - 1].signals, &mut below.signals_by_example);
                continue;
            }
            gradient.add_outer_of_inputs(&own.deltas, inputs);
            if let Some(directions) = &self.inputs {
                gradient.add_outer_of_inputs(&layer.deltas, directions);
            }
        }
    }
}
