//! DC3 (Donti, Rolnick and Kolter, 2021): predict some coordinates, and solve the equalities for the others.

use super::Program;
use nalgebra::DMatrix;
use talweg_core::random::Stream;
use talweg_core::vectors::{add_scaled, inner};

const CANDIDATE_BLOCKS: usize = 200;
const MOMENTUM: f64 = 0.5;

/// y = Mu + Ex, by the columns of M and of E.
pub struct Completion {
    by_free: Vec<Vec<f64>>,
    by_parameter: Vec<Vec<f64>>,
}

fn block(program: &Program, columns: &[usize]) -> DMatrix<f64> {
    DMatrix::from_fn(columns.len(), columns.len(), |row, column| program.a[row][columns[column]])
}

impl Completion {
    /// `None` if the other coordinates' block of A is singular.
    pub fn new(program: &Program, free: &[usize]) -> Option<Self> {
        let bound: Vec<usize> = (0..program.q.len()).filter(|index| !free.contains(index)).collect();
        let inverse = block(program, &bound).lu().try_inverse()?;
        let spread = |row: usize| {
            let mut column = vec![0.0; program.q.len()];
            bound.iter().enumerate().for_each(|(place, &index)| column[index] = inverse[(place, row)]);
            column
        };
        let by_parameter: Vec<Vec<f64>> = (0..bound.len()).map(spread).collect();
        let moved = |&index: &usize| {
            let mut column: Vec<f64> = (0..program.q.len()).map(|other| f64::from(other == index)).collect();
            program.a.iter().zip(&by_parameter).for_each(|(row, spread)| add_scaled(&mut column, -row[index], spread));
            column
        };
        Some(Self { by_free: free.iter().map(moved).collect(), by_parameter })
    }

    /// With the block of the largest determinant among some random ones.
    pub fn best(program: &Program, seed: u64) -> Option<Self> {
        let mut stream = Stream::new(seed, "blocks", &[]);
        let count = program.a.len();
        let orders: Vec<Vec<usize>> = (0..CANDIDATE_BLOCKS).map(|_| stream.shuffled(program.q.len())).collect();
        let sizes = orders.iter().map(|order| block(program, &order[..count]).lu().determinant().abs());
        Self::new(program, &orders[talweg_core::scalar::arg_max(sizes)][count..])
    }

    /// Mᵀv.
    pub fn restrict(&self, v: &[f64]) -> Vec<f64> {
        self.by_free.iter().map(|column| inner(column, v)).collect()
    }

    /// The point with these `free` coordinates, after some steps on φ that keep the equalities.
    pub fn corrected(&self, program: &Program, x: &[f64], free: &[f64], (count, rate): (usize, f64)) -> Vec<f64> {
        let mut y = vec![0.0; program.q.len()];
        let mut m = vec![0.0; program.q.len()];
        for (column, &share) in self.by_free.iter().zip(free).chain(self.by_parameter.iter().zip(x)) {
            add_scaled(&mut y, share, column);
        }
        for _ in 0..count {
            let (phi, gradient) = program.infeasibility(x, &y);
            // Nothing is left to correct, so the time of further steps would only flatter the other methods.
            if phi + inner(&m, &m) < 1e-24 {
                break;
            }
            m.iter_mut().for_each(|m| *m *= MOMENTUM);
            self.by_free.iter().for_each(|column| add_scaled(&mut m, rate * inner(column, &gradient), column));
            add_scaled(&mut y, -1.0, &m);
        }
        y
    }
}
