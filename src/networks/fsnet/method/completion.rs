//! DC3 (Donti, Rolnick and Kolter, 2021): predict some coordinates, and solve the equalities for the others.

use super::{Answer, Program};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use talweg_core::random::Stream;
use talweg_core::scalar::arg_max;
use talweg_core::vectors::{add_scaled, inner};

const CANDIDATE_BLOCKS: usize = 200;
const MOMENTUM: f64 = 0.5;

/// y = Mu + Ex, for the free coordinates u.
#[derive(Serialize, Deserialize)]
pub struct Completion {
    m_columns: Vec<Vec<f64>>,
    e_columns: Vec<Vec<f64>>,
}

/// Gradient steps on φ that keep the equalities.
#[derive(Clone, Copy)]
pub struct Corrections {
    pub steps: usize,
    pub lr: f64,
}

/// A square block of A.
fn block(program: &Program, columns: &[usize]) -> DMatrix<f64> {
    DMatrix::from_fn(columns.len(), columns.len(), |row, column| program.a[row][columns[column]])
}

impl Completion {
    /// `None` if the other coordinates' block of A is singular.
    pub fn new(program: &Program, free: &[usize]) -> Option<Self> {
        let variables = program.variables();
        let dependent: Vec<usize> = (0..variables).filter(|index| !free.contains(index)).collect();
        let inverse = block(program, &dependent).lu().try_inverse()?;

        let mut e_columns = vec![vec![0.0; variables]; dependent.len()];
        for (equality, column) in e_columns.iter_mut().enumerate() {
            for (row, &variable) in dependent.iter().enumerate() {
                column[variable] = inverse[(row, equality)];
            }
        }

        let mut m_columns = vec![vec![0.0; variables]; free.len()];
        for (column, &variable) in m_columns.iter_mut().zip(free) {
            column[variable] = 1.0;
            for (row, e_column) in program.a.iter().zip(&e_columns) {
                add_scaled(column, -row[variable], e_column);
            }
        }
        Some(Self { m_columns, e_columns })
    }

    /// With the block of the largest determinant among some random ones.
    pub(super) fn best(program: &Program, seed: u64) -> Option<Self> {
        let mut stream = Stream::new(seed, "blocks", &[]);
        let equalities = program.a.len();
        let orders: Vec<Vec<usize>> = (0..CANDIDATE_BLOCKS).map(|_| stream.shuffled(program.variables())).collect();
        let determinants = orders.iter().map(|order| block(program, &order[..equalities]).lu().determinant().abs());
        let best = &orders[arg_max(determinants)];
        Self::new(program, &best[equalities..])
    }

    /// Mᵀv.
    pub(super) fn pull_back(&self, v: &[f64]) -> Vec<f64> {
        self.m_columns.iter().map(|column| inner(column, v)).collect()
    }

    /// The point with these `free` coordinates, after the `corrections`.
    pub fn corrected(&self, program: &Program, x: &[f64], free: &[f64], corrections: Corrections) -> Answer {
        let mut y = vec![0.0; program.variables()];
        for (column, &u) in self.m_columns.iter().zip(free) {
            add_scaled(&mut y, u, column);
        }
        for (column, &x) in self.e_columns.iter().zip(x) {
            add_scaled(&mut y, x, column);
        }

        let mut velocity = vec![0.0; y.len()];
        let mut evaluations = 0;
        for _ in 0..corrections.steps {
            evaluations += 1;
            let (phi, gradient) = program.infeasibility(x, &y);
            // Nothing is left to correct, so the time of further steps would only flatter the other methods.
            if phi + inner(&velocity, &velocity) < 1e-24 {
                break;
            }
            for entry in &mut velocity {
                *entry *= MOMENTUM;
            }
            for column in &self.m_columns {
                add_scaled(&mut velocity, corrections.lr * inner(column, &gradient), column);
            }
            add_scaled(&mut y, -1.0, &velocity);
        }
        Answer { y, evaluations }
    }
}
