//! Local pruning: removes units from one projection, and lets the others make up for them.
//!
//! It is in double precision, because the downdates cancel badly.

use nalgebra::DMatrix;
use talweg_core::scalar::sorted_by;

type Matrix = DMatrix<f64>;

const DAMPING: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// A dense projection W₀, with a row for each input, and what its calibration inputs say about it.
pub struct Projection {
    /// The rows of one unit.
    size: usize,
    most_rounds: usize,
    pub dense: Matrix,
    pub h: Matrix,
    g: Matrix,
    p: Matrix,
}

/// Of a part of H or P, which are positive definite unless rounding has ruined them.
fn solve(matrix: Matrix, right: &Matrix) -> Matrix {
    matrix.cholesky().map_or_else(|| right * 0.0, |factor| factor.solve(right))
}

impl Projection {
    /// `gram` is XᵀX. `None` if it is not finite.
    pub fn new(gram: Matrix, mut dense: Matrix, size: usize, most_rounds: usize) -> Option<Self> {
        let inputs = gram.nrows();
        (0..inputs).filter(|&input| gram[(input, input)] == 0.0).for_each(|input| dense.row_mut(input).fill(0.0));
        let damping = (DAMPING * gram.trace() / inputs as f64).max(1e-100);
        let h = gram + Matrix::identity(inputs, inputs) * damping;
        let p = h.clone().cholesky().filter(|_| h.iter().all(|entry| entry.is_finite()))?.inverse();
        Some(Self { size, most_rounds, g: &h * &dense, dense, h, p })
    }

    pub fn units(&self) -> usize {
        self.h.nrows() / self.size
    }

    fn rows_of(&self, units: &[usize]) -> Vec<usize> {
        units.iter().flat_map(|unit| unit * self.size..(unit + 1) * self.size).collect()
    }

    fn score(&self, [w, p]: [&Matrix; 2], unit: usize, criterion: Criterion) -> f64 {
        let first = unit * self.size;
        let size = self.size;
        let own = w.rows(first, size).into_owned();
        let second_order = || 0.5 * own.dot(&solve(p.view((first, first), (size, size)).into_owned(), &own));
        match criterion {
            Criterion::Both => own.dot(&self.g.rows(first, size)) + second_order(),
            Criterion::SecondOrder => second_order(),
            Criterion::Magnitude { .. } => own.norm_squared(),
        }
    }

    /// Of each unit, while none has been removed.
    pub fn scores(&self, criterion: Criterion) -> Vec<f64> {
        (0..self.units()).map(|unit| self.score([&self.dense, &self.p], unit, criterion)).collect()
    }

    /// Removes `count` units in rounds. The weights are those of the downdates, before the refit.
    pub fn eliminate(&self, count: usize, criterion: Criterion) -> Pruned {
        let mut w = self.dense.clone();
        let mut p = self.p.clone();
        let mut kept = Vec::from_iter(0..self.units());
        let is_by_size = matches!(criterion, Criterion::Magnitude { .. });
        let rounds = count.min(if is_by_size { 1 } else { self.most_rounds });
        for round in 0..rounds {
            let mut ranked = sorted_by(&kept, |&unit| self.score([&w, &p], unit, criterion));
            kept = ranked.split_off(count / rounds + usize::from(round < count % rounds));
            kept.sort_unstable();
            let s = self.rows_of(&ranked);
            if !is_by_size {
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

    pub fn prune(&self, count: usize, criterion: Criterion) -> Pruned {
        let mut pruned = self.eliminate(count, criterion);
        if count > 0 && criterion != (Criterion::Magnitude { refits: false }) {
            let k = self.rows_of(&pruned.kept);
            let refitted = solve(self.h.select_rows(&k).select_columns(&k), &self.g.select_rows(&k));
            k.iter().zip(refitted.row_iter()).for_each(|(&row, values)| pruned.weights.set_row(row, &values));
        }
        pruned
    }
}
