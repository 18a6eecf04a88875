//! Local pruning: removes units from one projection, and lets the others make up for them.
//!
//! It is in double precision, because the downdates cancel badly. Matrices are flat and row-major.

use super::cholesky::{Cholesky, divide, negated_column};
use crate::simd::double::{add_combination, dot};
use serde::{Deserialize, Serialize};
use talweg_core::scalar::sorted_by;

const DAMPING: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Criterion {
    /// The paper's: ⟨W, G⟩ + ½⟨W, P⁻¹W⟩.
    Both,
    /// Optimal Brain Surgeon's, which is the second term alone.
    SecondOrder,
    Magnitude {
        refits: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Pruned {
    pub kept: Vec<usize>,
    /// With zeros in the rows of the other units.
    pub weights: Vec<f64>,
}

/// A dense projection W₀, with a row for each input, and the statistics of its calibration inputs X.
#[derive(Serialize, Deserialize)]
pub struct Projection {
    inputs: usize,
    outputs: usize,
    rows_per_unit: usize,
    max_rounds: usize,
    pub dense: Vec<f64>,
    /// The Hessian H = XᵀX, damped.
    pub h: Vec<f64>,
    /// G = H·W₀.
    g: Vec<f64>,
    /// P = H⁻¹.
    p: Vec<f64>,
}

/// A projection that is losing rows.
///
/// Removing the rows S downdates W by P_·S P_SS⁻¹ W_S, and P likewise. But the scores read only P's diagonal blocks, so
/// the downdated P is kept as P − L·Lᵀ, where L gains a column for each row removed.
struct Elimination<'a> {
    projection: &'a Projection,
    w: Vec<f64>,
    /// For each unit, its diagonal block of the downdated P.
    blocks: Vec<f64>,
    /// Lᵀ.
    downdates: Vec<f64>,
}

impl<'a> Elimination<'a> {
    fn new(projection: &'a Projection) -> Self {
        let &Projection { inputs, rows_per_unit: size, .. } = projection;
        let blocks = (0..inputs).flat_map(|row| &projection.p[row * inputs + row / size * size..][..size]);
        Self { projection, w: projection.dense.clone(), blocks: blocks.copied().collect(), downdates: vec![] }
    }

    /// ½⟨W, P⁻¹W⟩ for one unit's rows `w`. It is 0 if rounding has made the unit's block indefinite.
    fn second_order_term(&self, unit: usize, w: &[f64]) -> f64 {
        let size = self.projection.rows_per_unit;
        let block = &self.blocks[unit * size * size..][..size * size];
        if let &[variance] = block {
            return if variance > 0.0 { 0.5 * dot(w, w) / variance } else { 0.0 };
        }
        let Some(factor) = Cholesky::new(block.to_vec(), size) else { return 0.0 };
        let mut whitened = w.to_vec();
        factor.solve_lower(&mut whitened);
        0.5 * dot(&whitened, &whitened)
    }

    fn score(&self, unit: usize, criterion: Criterion) -> f64 {
        let length = self.projection.rows_per_unit * self.projection.outputs;
        let w = &self.w[unit * length..][..length];
        match criterion {
            Criterion::Both => dot(w, &self.projection.g[unit * length..][..length]) + self.second_order_term(unit, w),
            Criterion::SecondOrder => self.second_order_term(unit, w),
            Criterion::Magnitude { .. } => dot(w, w),
        }
    }

    /// Lets the `kept` rows make up for the `removed` ones.
    fn downdate(&mut self, removed: &[usize], kept: &[usize]) {
        let &Projection { inputs, outputs, rows_per_unit: size, .. } = self.projection;
        let round = self.downdates.len();
        // For each of this round's columns of L, the row of which W loses multiples.
        let mut shifts = vec![];
        let mut factors = vec![];
        for &row in removed {
            let mut column = self.projection.p[row * inputs..][..inputs].to_vec();
            negated_column(&self.downdates, inputs, row, &mut factors);
            add_combination(&mut column, &factors, &self.downdates, inputs);
            let Some(root) = Some(column[row].sqrt()).filter(|&root| root > 0.0) else { continue };
            divide(&mut column, root);

            let mut shift = self.w[row * outputs..][..outputs].to_vec();
            add_combination(&mut shift, &factors[round / inputs..], &shifts, outputs);
            divide(&mut shift, root);
            shifts.extend(shift);

            for (block, entries) in self.blocks.chunks_mut(size * size).zip(column.chunks(size)) {
                for (block_row, left) in block.chunks_mut(size).zip(entries) {
                    for (entry, right) in block_row.iter_mut().zip(entries) {
                        *entry -= left * right;
                    }
                }
            }
            self.downdates.extend(column);
        }

        for &row in kept {
            negated_column(&self.downdates[round..], inputs, row, &mut factors);
            add_combination(&mut self.w[row * outputs..][..outputs], &factors, &shifts, outputs);
        }
    }
}

impl Projection {
    /// `gram` is XᵀX. `None` if it is not finite.
    pub fn new(gram: Vec<f64>, mut dense: Vec<f64>, rows_per_unit: usize, max_rounds: usize) -> Option<Self> {
        let inputs = gram.len().isqrt();
        let outputs = dense.len() / inputs.max(1);
        let trace: f64 = gram.iter().step_by(inputs + 1).sum();
        let damping = (DAMPING * trace / inputs as f64).max(1e-100);
        let mut h = gram;
        for (input, diagonal) in h.iter_mut().step_by(inputs + 1).enumerate() {
            if *diagonal == 0.0 {
                dense[input * outputs..][..outputs].fill(0.0);
            }
            *diagonal += damping;
        }
        if h.iter().any(|entry| !entry.is_finite()) {
            return None;
        }

        let p = Cholesky::new(h.clone(), inputs)?.inverse();
        let mut g = vec![0.0; dense.len()];
        for input in 0..inputs {
            add_combination(&mut g[input * outputs..][..outputs], &h[input * inputs..][..inputs], &dense, outputs);
        }
        Some(Self { inputs, outputs, rows_per_unit, max_rounds, dense, h, g, p })
    }

    pub fn units(&self) -> usize {
        self.inputs / self.rows_per_unit
    }

    fn rows_of(&self, units: &[usize]) -> Vec<usize> {
        units.iter().flat_map(|unit| unit * self.rows_per_unit..(unit + 1) * self.rows_per_unit).collect()
    }

    /// Each unit's score in the dense projection.
    pub fn scores(&self, criterion: Criterion) -> Vec<f64> {
        let elimination = Elimination::new(self);
        (0..self.units()).map(|unit| elimination.score(unit, criterion)).collect()
    }

    /// Removes `count` units in rounds. The weights are those of the downdates, before the refit.
    pub fn eliminate(&self, count: usize, criterion: Criterion) -> Pruned {
        let mut elimination = Elimination::new(self);
        let mut kept = Vec::from_iter(0..self.units());
        let is_by_magnitude = matches!(criterion, Criterion::Magnitude { .. });
        let rounds = count.min(if is_by_magnitude { 1 } else { self.max_rounds });
        for round in 0..rounds {
            let mut ranked = sorted_by(&kept, |&unit| elimination.score(unit, criterion));
            kept = ranked.split_off(count / rounds + usize::from(round < count % rounds));
            kept.sort_unstable();

            let removed = self.rows_of(&ranked);
            if !is_by_magnitude {
                elimination.downdate(&removed, &self.rows_of(&kept));
            }
            for row in removed {
                elimination.w[row * self.outputs..][..self.outputs].fill(0.0);
            }
        }
        Pruned { kept, weights: elimination.w }
    }

    /// The least squares on the `rows` K: W_K = H_KK⁻¹ G_K. It is 0 if rounding has made H_KK indefinite.
    fn refit(&self, rows: &[usize]) -> Vec<f64> {
        let mut h = Vec::with_capacity(rows.len() * rows.len());
        let mut weights = Vec::with_capacity(rows.len() * self.outputs);
        for row in rows {
            h.extend(rows.iter().map(|column| self.h[row * self.inputs + column]));
            weights.extend_from_slice(&self.g[row * self.outputs..][..self.outputs]);
        }
        match Cholesky::new(h, rows.len()) {
            Some(factor) => factor.solve(&mut weights),
            None => weights.fill(0.0),
        }
        weights
    }

    /// Removes `count` units, and refits the rest.
    pub fn prune(&self, count: usize, criterion: Criterion) -> Pruned {
        let mut pruned = self.eliminate(count, criterion);
        if count > 0 && criterion != (Criterion::Magnitude { refits: false }) {
            let rows = self.rows_of(&pruned.kept);
            for (row, refitted) in rows.iter().zip(self.refit(&rows).chunks(self.outputs)) {
                pruned.weights[row * self.outputs..][..self.outputs].copy_from_slice(refitted);
            }
        }
        pruned
    }
}
