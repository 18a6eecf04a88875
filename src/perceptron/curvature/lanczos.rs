//! The Lanczos iteration, which finds a symmetric matrix's extreme eigenvalues from its products with vectors.

use talweg_core::optim::linear::Spectrum;
use talweg_core::scalar::{ranking, zeros};
use talweg_core::vectors::{add_scaled, inner};

/// An eigenpair of the tridiagonal matrix so far.
pub(super) struct Ritz {
    pub value: f64,
    /// Some eigenvalue is within this of `value`.
    pub residual: f64,
    /// The eigenvector, in the Lanczos vectors.
    pub coefficients: Vec<f64>,
}

pub(super) struct Lanczos {
    /// The vectors that are left out, and then the Lanczos vectors. Each new one is made orthogonal to all of them.
    basis: Vec<Vec<f64>>,
    left_out: usize,
    alphas: Vec<f64>,
    betas: Vec<f64>,
}

impl Lanczos {
    /// In the space orthogonal to `left_out`, which are orthonormal eigenvectors.
    pub fn new(start: Vec<f64>, left_out: &[Vec<f64>]) -> Self {
        let mut lanczos = Self { basis: left_out.to_vec(), left_out: left_out.len(), alphas: vec![], betas: vec![] };
        lanczos.push(start);
        lanczos
    }

    /// Adds the part of `vector` that is new, as a unit vector, and returns its length.
    fn push(&mut self, mut vector: Vec<f64>) -> f64 {
        // Once is not enough where most of the vector cancels.
        for known in self.basis.iter().chain(&self.basis) {
            let overlap = inner(known, &vector);
            add_scaled(&mut vector, -overlap, known);
        }
        let length = inner(&vector, &vector).sqrt();
        self.basis.push(vector.iter().map(|entry| entry / length).collect());
        length
    }

    pub fn steps(&self) -> usize {
        self.alphas.len()
    }

    /// Whether no product can add anything: the vectors span an invariant space, or a product was not finite.
    pub fn is_exhausted(&self) -> bool {
        let size: f64 = self.alphas.iter().map(|alpha| alpha.abs()).sum();
        self.betas.last().is_some_and(|&beta| !beta.is_finite() || beta <= 1e-12 * size)
    }

    pub fn step(&mut self, product: &mut dyn FnMut(&[f64]) -> Vec<f64>) {
        let last = &self.basis[self.basis.len() - 1];
        let image = product(last);
        self.alphas.push(inner(last, &image));
        let beta = self.push(image);
        self.betas.push(beta);
    }

    /// From the largest down. There are none if a product was not finite.
    pub fn ritz_pairs(&self) -> Vec<Ritz> {
        let k = self.steps();
        let entry = |i: usize, j: usize| match i.abs_diff(j) {
            0 => self.alphas[i],
            1 => self.betas[i.min(j)],
            _ => 0.0,
        };
        let rows: Vec<Vec<f64>> = (0..k).map(|i| (0..k).map(|j| entry(i, j)).collect()).collect();
        let Some(Spectrum { values, vectors }) = Spectrum::of(&rows) else { return vec![] };
        let pair = |index: usize| Ritz {
            value: values[index],
            residual: (self.betas[k - 1] * vectors[index][k - 1]).abs(),
            coefficients: vectors[index].clone(),
        };
        ranking(&values).into_iter().rev().map(pair).collect()
    }

    pub fn vector(&self, ritz: &Ritz) -> Vec<f64> {
        let mut vector = zeros(self.basis[0].len());
        for (known, &coefficient) in self.basis[self.left_out..].iter().zip(&ritz.coefficients) {
            add_scaled(&mut vector, coefficient, known);
        }
        vector
    }
}
