//! Finds how a network's hidden neurons move when the group moves its inputs.

use super::{Action, Group};
use pathfinding::kuhn_munkres::kuhn_munkres_min;
use pathfinding::matrix::Matrix;
use serde::{Deserialize, Serialize};
use talweg_core::scalar::{distance, norm};
use ts_rs::TS;

/// Above this residual a network is not equivariant. Rows this near, as a share of |W|, count as one.
const TOLERANCE: f64 = 1e-3;

/// How a detected action compares with the imposed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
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

impl ActionVerdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Relabelled => "relabelled",
            Self::DifferentType => "different type",
            Self::NotEquivariant => "not equivariant",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Detection {
    pub residual: f64,
    /// h′, on the neurons that are neither zero nor the same as an earlier one.
    pub action: Option<Action>,
}

impl Detection {
    pub fn verdict(&self, imposed: &Action) -> ActionVerdict {
        match &self.action {
            None => ActionVerdict::NotEquivariant,
            Some(action) if action == imposed => ActionVerdict::Same,
            Some(action) if action.is_relabelling_of(imposed) => ActionVerdict::Relabelled,
            Some(_) => ActionVerdict::DifferentType,
        }
    }
}

/// The best assignment of the permuted rows to the rows.
pub struct Matching {
    /// For each generator, a permutation of the distinct neurons. They need not form an action of the group.
    pub permutations: Action,
    /// The largest mismatch of a generator, as a share of |W|.
    pub residual: f64,
}

/// The rows that are neither zero nor the same as an earlier one.
fn distinct_rows(weights: &[f64], inputs: usize) -> Vec<&[f64]> {
    let tolerance = TOLERANCE * norm(weights);
    let rows: Vec<&[f64]> = weights.chunks(inputs).collect();
    let is_distinct = |&i: &usize| {
        norm(rows[i]) > tolerance && rows[..i].iter().all(|earlier| distance(earlier, rows[i]) > tolerance)
    };
    (0..rows.len()).filter(is_distinct).map(|i| rows[i]).collect()
}

pub fn match_neurons(weights: &[f64], inputs: &Action) -> Matching {
    let rows = distinct_rows(weights, inputs.points());
    if rows.is_empty() {
        return Matching { permutations: Action(vec![vec![]; inputs.0.len()]), residual: 0.0 };
    }

    let size = norm(weights);
    let mut permutations = Vec::new();
    let mut residual: f64 = 0.0;
    for generator in &inputs.0 {
        // Row i of W^g, with W^g[i, g(j)] = W[i, j], against row k.
        let cost = |i: usize, k: usize| -> f64 {
            generator.iter().zip(rows[i]).map(|(&j, w)| ((w - rows[k][j]) / size).powi(2)).sum()
        };
        // The Hungarian algorithm takes whole numbers.
        let costs = Matrix::from_fn(rows.len(), rows.len(), |(i, k)| (1e15 * cost(i, k)) as i64);
        let (_, images) = kuhn_munkres_min(&costs);

        let total_cost: f64 = images.iter().enumerate().map(|(i, &k)| cost(i, k)).sum();
        residual = residual.max(total_cost.sqrt());
        permutations.push(images);
    }
    Matching { permutations: Action(permutations), residual }
}

pub fn detect(weights: &[f64], group: &Group) -> Detection {
    let Matching { permutations, residual } = match_neurons(weights, &group.inputs);
    // h′ is a homomorphism if it adds no elements to the group.
    let is_action = residual <= TOLERANCE
        && permutations.points() > 0
        && group.inputs.direct_sum(&permutations).elements(group.order).is_some();
    Detection { residual, action: is_action.then_some(permutations) }
}
