//! Local pruning: removes units from one projection, and lets the others make up for them.
//!
//! It is in double precision, because the downdates cancel badly. Matrices are flat and row-major.

use super::cholesky::Cholesky;
use crate::simd::double::{Terms, add_combinations, dot};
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

impl Criterion {
    pub(super) fn needs_calibration(self) -> bool {
        self != Self::Magnitude { refits: false }
    }
}

#[derive(Clone, Debug)]
pub struct Pruned {
    pub kept: Vec<usize>,
    /// With zeros in the rows of the other units.
    pub weights: Vec<f64>,
}

/// A dense projection W₀, with a row for each input, and the statistics of its calibration inputs X.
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
        let mut columns = rows_at(&self.projection.p, inputs, removed);
        let earlier = Terms { values: &self.downdates, stride: inputs, count: self.downdates.len() / inputs };
        let factor = |index: usize, k: usize| -earlier.values[k * inputs + removed[index]];
        add_combinations(&mut Vec::from_iter(columns.chunks_mut(inputs)), factor, earlier);

        // With C·Cᵀ = P_SS, the new columns of L are P_·S C⁻ᵀ, and W loses L·C⁻¹·W_S.
        let Some(root) = Cholesky::new(columns_at(&columns, inputs, removed), removed.len()) else { return };
        root.solve_lower(&mut columns);
        let mut shifts = rows_at(&self.w, outputs, removed);
        root.solve_lower(&mut shifts);

        let rows = self.w.chunks_mut(outputs).enumerate().filter(|(row, _)| kept.binary_search(row).is_ok());
        let shifts = Terms { values: &shifts, stride: outputs, count: removed.len() };
        add_combinations(
            &mut Vec::from_iter(rows.map(|(_, row)| row)),
            |index, k| -columns[k * inputs + kept[index]],
            shifts,
        );

        for column in columns.chunks(inputs) {
            for (block, entries) in self.blocks.chunks_mut(size * size).zip(column.chunks(size)) {
                for (block_row, left) in block.chunks_mut(size).zip(entries) {
                    for (entry, right) in block_row.iter_mut().zip(entries) {
                        *entry -= left * right;
                    }
                }
            }
        }
        self.downdates.extend(columns);
    }
}

/// The listed `rows` of a matrix of that `width`.
pub(super) fn rows_at<T: Copy>(matrix: &[T], width: usize, rows: &[usize]) -> Vec<T> {
    Vec::from_iter(rows.iter().map(|row| &matrix[row * width..][..width])).concat()
}

/// The listed `columns` of a matrix of that `width`.
fn columns_at(matrix: &[f64], width: usize, columns: &[usize]) -> Vec<f64> {
    matrix.chunks(width.max(1)).flat_map(|row| columns.iter().map(|&column| row[column])).collect()
}

/// Removes the `count` units of the smallest weights, each of which has `length` of them.
pub(super) fn prune_by_magnitude(dense: &[f64], length: usize, count: usize) -> Pruned {
    let mut weights = dense.to_vec();
    let of_unit = |unit: usize| unit * length..(unit + 1) * length;
    let units = Vec::from_iter(0..dense.len() / length);
    let mut removed = sorted_by(&units, |&unit| dot(&dense[of_unit(unit)], &dense[of_unit(unit)]));
    let mut kept = removed.split_off(count);
    kept.sort_unstable();
    for unit in removed {
        weights[of_unit(unit)].fill(0.0);
    }
    Pruned { kept, weights }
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
        let terms = Terms { values: &dense, stride: outputs, count: inputs };
        add_combinations(&mut Vec::from_iter(g.chunks_mut(outputs.max(1))), |row, k| h[k * inputs + row], terms);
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
        if let Criterion::Magnitude { .. } = criterion {
            return prune_by_magnitude(&self.dense, (self.rows_per_unit * self.outputs).max(1), count);
        }
        let mut elimination = Elimination::new(self);
        let mut kept = Vec::from_iter(0..self.units());
        let rounds = count.min(self.max_rounds);
        for round in 0..rounds {
            let mut ranked = sorted_by(&kept, |&unit| elimination.score(unit, criterion));
            kept = ranked.split_off(count / rounds + usize::from(round < count % rounds));
            kept.sort_unstable();

            let removed = self.rows_of(&ranked);
            elimination.downdate(&removed, &self.rows_of(&kept));
            for row in removed {
                elimination.w[row * self.outputs..][..self.outputs].fill(0.0);
            }
        }
        Pruned { kept, weights: elimination.w }
    }

    /// The least squares on the `rows` K: W_K = H_KK⁻¹ G_K. It is 0 if rounding has made H_KK indefinite.
    fn refit(&self, rows: &[usize]) -> Vec<f64> {
        let h = columns_at(&rows_at(&self.h, self.inputs, rows), self.inputs, rows);
        let mut weights = rows_at(&self.g, self.outputs, rows);
        match Cholesky::new(h, rows.len()) {
            Some(factor) => factor.solve(&mut weights),
            None => weights.fill(0.0),
        }
        weights
    }

    /// Removes `count` units, and refits the rest.
    pub fn prune(&self, count: usize, criterion: Criterion) -> Pruned {
        let mut pruned = self.eliminate(count, criterion);
        if count > 0 && criterion.needs_calibration() {
            let rows = self.rows_of(&pruned.kept);
            for (row, refitted) in rows.iter().zip(self.refit(&rows).chunks(self.outputs)) {
                pruned.weights[row * self.outputs..][..self.outputs].copy_from_slice(refitted);
            }
        }
        pruned
    }
}
