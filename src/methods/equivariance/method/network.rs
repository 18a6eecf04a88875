//! f_W(x) = Σᵢ relu(wᵢ·x), and its exact loss ½E(f_W − f_V)² against a teacher V under Gaussian inputs.

use nalgebra::DMatrix;
use std::f64::consts::{PI, TAU};
use talweg_core::optim::linear::eigen_of;
use talweg_core::scalar::{arg_max, dot, norm, plus_scaled};

/// k(u, v) = E[relu(u·x) relu(v·x)], and the factors of u and of v in its gradient d(u, v).
fn overlap(u: &[f64], v: &[f64]) -> [f64; 3] {
    let u_size = dot(u, u).sqrt();
    let v_size = dot(v, v).sqrt();
    if u_size == 0.0 || v_size == 0.0 {
        return [0.0, 0.0, 0.25];
    }
    // The chords |û − v̂| and |û + v̂| give θ where acos would lose half its digits, and its sine and cosine too.
    let chords = u.iter().zip(v).map(|(u, v)| (u / u_size, v / v_size));
    let (apart, together) =
        chords.fold((0.0, 0.0), |(apart, together), (u, v)| (apart + (u - v) * (u - v), together + (u + v) * (u + v)));
    let theta = 2.0 * libm::atan2(f64::sqrt(apart), f64::sqrt(together));
    let sin = f64::sqrt(apart * together) / 2.0;
    let cos = (together - apart) / 4.0;
    [u_size * v_size * (sin + (PI - theta) * cos) / TAU, v_size * sin / u_size / TAU, (PI - theta) / TAU]
}

#[derive(Clone, Debug)]
pub struct Teacher {
    pub weights: Vec<f64>,
    pub inputs: usize,
    /// ½ Σ k(vᵢ, vⱼ): the loss of a student that is zero.
    pub energy: f64,
}

impl Teacher {
    pub fn new(weights: Vec<f64>, inputs: usize) -> Self {
        let rows = || weights.chunks(inputs);
        Self { energy: rows().flat_map(|u| rows().map(move |v| overlap(u, v)[0])).sum::<f64>() / 2.0, weights, inputs }
    }

    /// One neuron's share of the loss. Its gradient goes into `gradient`.
    pub(super) fn neuron(&self, student: &[f64], index: usize, gradient: &mut [f64]) -> f64 {
        let u = &student[index * self.inputs..][..self.inputs];
        let mut share = 0.0;
        gradient.fill(0.0);
        for (rows, in_loss, sign) in [(student, 0.5, 1.0), (&self.weights[..], -1.0, -1.0)] {
            for v in rows.chunks(self.inputs) {
                let [k, of_u, of_v] = overlap(u, v);
                share += in_loss * k;
                gradient.iter_mut().zip(u.iter().zip(v)).for_each(|(g, (u, v))| *g += sign * (of_u * u + of_v * v));
            }
        }
        share
    }

    pub fn loss_and_gradient(&self, student: &[f64]) -> (f64, Vec<f64>) {
        let mut gradient = vec![0.0; student.len()];
        let shares: f64 =
            gradient.chunks_mut(self.inputs).enumerate().map(|(index, row)| self.neuron(student, index, row)).sum();
        (self.energy + shares, gradient)
    }

    /// The Hessian among orthonormal `directions`, by central differences of the exact gradient.
    pub fn hessian(&self, student: &[f64], directions: &[Vec<f64>]) -> DMatrix<f64> {
        const STEP: f64 = 1e-5;
        let bend = |direction: &Vec<f64>| {
            let [ahead, behind] =
                [STEP, -STEP].map(|step| self.loss_and_gradient(&plus_scaled(student, step, direction)).1);
            plus_scaled(&ahead, -1.0, &behind)
        };
        let bends: Vec<Vec<f64>> = directions.iter().map(bend).collect();
        DMatrix::from_fn(bends.len(), bends.len(), |i, j| {
            (dot(&bends[i], &directions[j]) + dot(&bends[j], &directions[i])) / (4.0 * STEP)
        })
    }

    /// The least curvature among orthonormal `directions`, and the unit direction that has it.
    pub fn softest(&self, student: &[f64], directions: &[Vec<f64>]) -> (f64, Vec<f64>) {
        let Some(eigen) = eigen_of(self.hessian(student, directions)) else { return (f64::NAN, directions[0].clone()) };
        let least = arg_max(eigen.eigenvalues.iter().map(|value| -value));
        let combined = directions
            .iter()
            .zip(&eigen.eigenvectors.column(least))
            .fold(vec![0.0; student.len()], |sum, (direction, &share)| plus_scaled(&sum, share, direction));
        (eigen.eigenvalues[least], combined.iter().map(|entry| entry / norm(&combined)).collect())
    }
}
