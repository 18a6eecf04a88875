//! Local pruning: removes units from one projection, and lets the others make up for them.
//!
//! It is in double precision, because the downdates cancel badly.

use nalgebra::DMatrix;
use serde::Serialize;
use talweg_core::scalar::sorted_by;

type Matrix = DMatrix<f64>;

const DAMPING: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
    pub weights: Matrix,
}

/// A dense projection W₀, with a row for each input, and the statistics of its calibration inputs X.
pub struct Projection {
    rows_per_unit: usize,
    max_rounds: usize,
    pub dense: Matrix,
    /// The Hessian H = XᵀX, damped.
    pub h: Matrix,
    /// G = H·W₀.
    g: Matrix,
    /// P = H⁻¹.
    p: Matrix,
}

/// matrix⁻¹·right, for a principal submatrix of H or P. It is 0 if rounding has made that indefinite.
fn solve(matrix: Matrix, right: &Matrix) -> Matrix {
    matrix.cholesky().map_or_else(|| right * 0.0, |factor| factor.solve(right))
}

impl Projection {
    /// `gram` is XᵀX. `None` if it is not finite.
    pub fn new(gram: Matrix, mut dense: Matrix, rows_per_unit: usize, max_rounds: usize) -> Option<Self> {
        let inputs = gram.nrows();
        for input in 0..inputs {
            if gram[(input, input)] == 0.0 {
                dense.row_mut(input).fill(0.0);
            }
        }

        let damping = (DAMPING * gram.trace() / inputs as f64).max(1e-100);
        let h = gram + Matrix::identity(inputs, inputs) * damping;
        if h.iter().any(|entry| !entry.is_finite()) {
            return None;
        }
        let p = h.clone().cholesky()?.inverse();
        Some(Self { rows_per_unit, max_rounds, g: &h * &dense, dense, h, p })
    }

    pub fn units(&self) -> usize {
        self.h.nrows() / self.rows_per_unit
    }

    fn rows_of(&self, units: &[usize]) -> Vec<usize> {
        units.iter().flat_map(|unit| unit * self.rows_per_unit..(unit + 1) * self.rows_per_unit).collect()
    }

    fn score(&self, w: &Matrix, p: &Matrix, unit: usize, criterion: Criterion) -> f64 {
        let first = unit * self.rows_per_unit;
        let size = self.rows_per_unit;
        let w_unit = w.rows(first, size).into_owned();
        let second_order = || 0.5 * w_unit.dot(&solve(p.view((first, first), (size, size)).into_owned(), &w_unit));
        match criterion {
            Criterion::Both => w_unit.dot(&self.g.rows(first, size)) + second_order(),
            Criterion::SecondOrder => second_order(),
            Criterion::Magnitude { .. } => w_unit.norm_squared(),
        }
    }

    /// Each unit's score in the dense projection.
    pub fn scores(&self, criterion: Criterion) -> Vec<f64> {
        (0..self.units()).map(|unit| self.score(&self.dense, &self.p, unit, criterion)).collect()
    }

    /// Removes `count` units in rounds. The weights are those of the downdates, before the refit.
    pub fn eliminate(&self, count: usize, criterion: Criterion) -> Pruned {
        let mut w = self.dense.clone();
        let mut p = self.p.clone();
        let mut kept = Vec::from_iter(0..self.units());
        let is_by_magnitude = matches!(criterion, Criterion::Magnitude { .. });
        let rounds = count.min(if is_by_magnitude { 1 } else { self.max_rounds });
        for round in 0..rounds {
            let mut ranked = sorted_by(&kept, |&unit| self.score(&w, &p, unit, criterion));
            let removed = count / rounds + usize::from(round < count % rounds);
            kept = ranked.split_off(removed);
            kept.sort_unstable();

            // With S the removed rows: W ← W − P_·S P_SS⁻¹ W_S, and P likewise.
            let s = self.rows_of(&ranked);
            if !is_by_magnitude {
                let p_s = p.select_rows(&s);
                let gain = solve(p_s.select_columns(&s), &p_s).transpose();
                w.gemm(-1.0, &gain, &w.select_rows(&s), 1.0);
                p.gemm(-1.0, &gain, &p_s, 1.0);
            }
            for &row in &s {
                w.row_mut(row).fill(0.0);
                p.row_mut(row).fill(0.0);
                p.column_mut(row).fill(0.0);
            }
        }
        Pruned { kept, weights: w }
    }

    /// Removes `count` units, and refits the kept rows K by least squares: W_K = H_KK⁻¹ G_K.
    pub fn prune(&self, count: usize, criterion: Criterion) -> Pruned {
        let mut pruned = self.eliminate(count, criterion);
        if count > 0 && criterion != (Criterion::Magnitude { refits: false }) {
            let k = self.rows_of(&pruned.kept);
            let refitted = solve(self.h.select_rows(&k).select_columns(&k), &self.g.select_rows(&k));
            for (&row, values) in k.iter().zip(refitted.row_iter()) {
                pruned.weights.set_row(row, &values);
            }
        }
        pruned
    }
}
