//! Weight matching (Ainsworth, Hayase and Srinivasa, 2022): the order of one network's hidden units that brings its
//! weights nearest to another's. The order changes nothing that the network computes.

use crate::{DenseMatrix, Layer, Network};
use pathfinding::kuhn_munkres::kuhn_munkres;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::scalar::max_abs;

/// Each round matches every hidden layer once. Few are needed before nothing changes.
const MAX_ROUNDS: usize = 20;

/// For each unit of a hidden `layer`, the places of its weights: incoming, bias and outgoing.
fn places_of_units(layer: &Layer, above: &Layer) -> Vec<Vec<usize>> {
    let [units, inputs] = layer.weights.shape();
    let places = |unit: usize| {
        let incoming = (0..inputs).map(|input| layer.weights.first + unit * inputs + input);
        let outgoing = (0..above.weights.rows).map(|row| above.weights.first + row * units + unit);
        incoming.chain(layer.bias.map(|bias| bias.first + unit)).chain(outgoing).collect()
    };
    (0..units).map(places).collect()
}

/// Puts the units of `other` into the order with the largest inner product with `own`. Returns whether any moved.
fn match_layer(places: &[Vec<usize>], own: &[f64], other: &mut [f64]) -> bool {
    let length = places[0].len();
    let [own_units, other_units]: [Vec<f64>; 2] =
        [own, other].map(|weights| places.iter().flatten().map(|&place| weights[place]).collect());
    let likeness = DenseMatrix::new(&own_units, length).times(&DenseMatrix::new(&other_units, length).transposed());

    // The Hungarian algorithm takes whole numbers.
    let scale = 1e12 / max_abs(&likeness).max(1e-200);
    let n = places.len();
    let scores = pathfinding::matrix::Matrix::from_fn(n, n, |(i, j)| (scale * likeness[i * n + j]) as i64);
    let (best, order) = kuhn_munkres(&scores);
    if best == (0..n).map(|unit| scores[(unit, unit)]).sum::<i64>() {
        return false;
    }

    for (places, unit) in places.iter().zip(order) {
        for (&place, &weight) in places.iter().zip(&other_units[unit * length..]) {
            other[place] = weight;
        }
    }
    true
}

/// `other`, with its hidden units reordered to match those of `own`.
pub async fn matched(executor: &dyn Executor, network: &Network, own: &[f64], other: &[f64]) -> Result<Vec<f64>> {
    let mut other = other.to_vec();
    for _ in 0..MAX_ROUNDS {
        let mut has_moved = false;
        for pair in network.layers.windows(2) {
            executor.checkpoint().await?;
            has_moved |= match_layer(&places_of_units(&pair[0], &pair[1]), own, &mut other);
        }
        if !has_moved {
            break;
        }
    }
    Ok(other)
}
