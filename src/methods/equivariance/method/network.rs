//! f_W(x) = Σᵢ relu(wᵢ·x), and its exact loss ½E(f_W − f_V)² against a teacher V under Gaussian inputs.

use nalgebra::DMatrix;
use serde::Serialize;
use std::f64::consts::{PI, TAU};
use talweg_core::optim::linear::eigen_of;
use talweg_core::scalar::{arg_max, dot, norm, plus_scaled};

/// The arc-cosine kernel k(u, v) = E[relu(u·x) relu(v·x)], whose gradient in u is `u_factor`·u + `v_factor`·v.
struct Kernel {
    value: f64,
    u_factor: f64,
    v_factor: f64,
}

fn kernel(u: &[f64], v: &[f64]) -> Kernel {
    let u_norm = dot(u, u).sqrt();
    let v_norm = dot(v, v).sqrt();
    if u_norm == 0.0 || v_norm == 0.0 {
        return Kernel { value: 0.0, u_factor: 0.0, v_factor: 0.25 };
    }

    // |û − v̂|² and |û + v̂|² give θ where acos would lose half its digits, and its sine and cosine too.
    let mut difference: f64 = 0.0;
    let mut sum: f64 = 0.0;
    for (u, v) in u.iter().zip(v) {
        let u = u / u_norm;
        let v = v / v_norm;
        difference += (u - v) * (u - v);
        sum += (u + v) * (u + v);
    }
    let theta = 2.0 * libm::atan2(difference.sqrt(), sum.sqrt());
    let sin = (difference * sum).sqrt() / 2.0;
    let cos = (sum - difference) / 4.0;

    Kernel {
        value: u_norm * v_norm * (sin + (PI - theta) * cos) / TAU,
        u_factor: v_norm * sin / u_norm / TAU,
        v_factor: (PI - theta) / TAU,
    }
}

/// An eigenvalue of the Hessian, with its unit eigenvector.
pub struct Curvature {
    pub value: f64,
    pub direction: Vec<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Teacher {
    pub weights: Vec<f64>,
    pub inputs: usize,
    /// ½ Σ k(vᵢ, vⱼ): the loss of a student that is zero.
    pub loss_at_zero: f64,
}

impl Teacher {
    pub fn new(weights: Vec<f64>, inputs: usize) -> Self {
        let rows = || weights.chunks(inputs);
        let total: f64 = rows().flat_map(|u| rows().map(move |v| kernel(u, v).value)).sum();
        Self { weights, inputs, loss_at_zero: total / 2.0 }
    }

    /// One neuron's term of the loss, ½ Σ k(u, wⱼ) − Σ k(u, vⱼ). The loss's gradient in its row goes into `gradient`.
    pub(super) fn neuron_term(&self, student: &[f64], index: usize, gradient: &mut [f64]) -> f64 {
        let u = &student[index * self.inputs..][..self.inputs];
        let mut term = 0.0;
        gradient.fill(0.0);
        for (rows, loss_factor, gradient_factor) in [(student, 0.5, 1.0), (&self.weights[..], -1.0, -1.0)] {
            for v in rows.chunks(self.inputs) {
                let k = kernel(u, v);
                term += loss_factor * k.value;
                for (g, (u, v)) in gradient.iter_mut().zip(u.iter().zip(v)) {
                    *g += gradient_factor * (k.u_factor * u + k.v_factor * v);
                }
            }
        }
        term
    }

    pub fn loss_and_gradient(&self, student: &[f64]) -> (f64, Vec<f64>) {
        let mut gradient = vec![0.0; student.len()];
        let mut terms = 0.0;
        for (index, row) in gradient.chunks_mut(self.inputs).enumerate() {
            terms += self.neuron_term(student, index, row);
        }
        (self.loss_at_zero + terms, gradient)
    }

    /// The Hessian in an orthonormal `basis`, by central differences of the exact gradient.
    pub fn hessian(&self, student: &[f64], basis: &[Vec<f64>]) -> DMatrix<f64> {
        const STEP: f64 = 1e-5;
        let gradient_change = |direction: &Vec<f64>| {
            let (_, ahead) = self.loss_and_gradient(&plus_scaled(student, STEP, direction));
            let (_, behind) = self.loss_and_gradient(&plus_scaled(student, -STEP, direction));
            plus_scaled(&ahead, -1.0, &behind)
        };
        let changes: Vec<Vec<f64>> = basis.iter().map(gradient_change).collect();
        let symmetrized =
            |i: usize, j: usize| (dot(&changes[i], &basis[j]) + dot(&changes[j], &basis[i])) / (4.0 * STEP);
        DMatrix::from_fn(basis.len(), basis.len(), symmetrized)
    }

    /// The least curvature in the span of an orthonormal `basis`. It is NaN if the Hessian is not finite.
    pub fn least_curvature(&self, student: &[f64], basis: &[Vec<f64>]) -> Curvature {
        let Some(eigen) = eigen_of(self.hessian(student, basis)) else {
            return Curvature { value: f64::NAN, direction: basis[0].clone() };
        };
        let least = arg_max(eigen.eigenvalues.iter().map(|value| -value));

        let mut direction = vec![0.0; student.len()];
        for (vector, &coefficient) in basis.iter().zip(&eigen.eigenvectors.column(least)) {
            direction = plus_scaled(&direction, coefficient, vector);
        }
        let length = norm(&direction);
        Curvature { value: eigen.eigenvalues[least], direction: direction.iter().map(|entry| entry / length).collect() }
    }
}
