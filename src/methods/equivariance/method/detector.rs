//! Finds how a network's hidden neurons move when the group moves its inputs.

use super::{Action, Group};
use pathfinding::kuhn_munkres::kuhn_munkres_min;
use pathfinding::matrix::Matrix;
use serde::Serialize;
use talweg_core::scalar::{distance, norm};
use ts_rs::TS;

/// Above this residual a network is not equivariant. Rows this near, as a share of |W|, count as one.
pub const TOLERANCE: f64 = 1e-3;

/// How a detected action compares with the imposed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
pub enum ActionVerdict {
    #[serde(rename = "same")]
    Same,
    #[serde(rename = "relabelled")]
    Relabelled,
    #[serde(rename = "different type")]
    DifferentType,
    #[serde(rename = "not equivariant")]
    NotEquivariant,
}

#[derive(Clone, Debug)]
pub struct Detection {
    pub residual: f64,
    /// The neurons that count: neither zero, nor the same as an earlier one.
    pub neurons: Vec<usize>,
    /// h′, on those neurons.
    pub action: Option<Action>,
}

impl Detection {
    /// How the action found compares with the one that was `imposed`.
    pub fn verdict(&self, imposed: &Action) -> &'static str {
        match &self.action {
            None => "not equivariant",
            Some(action) if action == imposed => "same",
            Some(action) if action.is_relabelling_of(imposed) => "relabelled",
            Some(_) => "different type",
        }
    }
}

/// The best matching of the moved rows to the rows, for each generator; their residual; and the neurons that count.
pub fn matching(weights: &[f64], inputs: &Action) -> (Action, f64, Vec<usize>) {
    let (all, size): (Vec<&[f64]>, _) = (weights.chunks(inputs.points()).collect(), norm(weights));
    let is_own = |&i: &usize| {
        norm(all[i]) > TOLERANCE * size && all[..i].iter().all(|earlier| distance(earlier, all[i]) > TOLERANCE * size)
    };
    let neurons: Vec<usize> = (0..all.len()).filter(is_own).collect();
    let mut residual: f64 = 0.0;
    let mut matched = |generator: &Vec<usize>| {
        // Row i of W^g, with W^g[i, g(j)] = W[i, j], against row k.
        let cost = |i: usize, k: usize| {
            generator.iter().zip(all[neurons[i]]).map(|(&j, w)| ((w - all[neurons[k]][j]) / size).powi(2)).sum::<f64>()
        };
        if neurons.is_empty() {
            return vec![];
        }
        let (_, images) =
            kuhn_munkres_min(&Matrix::from_fn(neurons.len(), neurons.len(), |(i, k)| (1e15 * cost(i, k)) as i64));
        residual = residual.max(images.iter().enumerate().map(|(i, &k)| cost(i, k)).sum::<f64>().sqrt());
        images
    };
    (Action(inputs.0.iter().map(&mut matched).collect()), residual, neurons)
}

pub fn detect(weights: &[f64], group: &Group) -> Detection {
    let (action, residual, neurons) = matching(weights, &group.inputs);
    // h′ is a homomorphism if it adds no elements to the group.
    let is_action = || !neurons.is_empty() && group.inputs.beside(&action).elements(group.order).is_some();
    Detection { residual, action: (residual <= TOLERANCE && is_action()).then_some(action.clone()), neurons }
}
