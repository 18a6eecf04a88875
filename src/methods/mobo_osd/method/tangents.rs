//! Stage 3 of MOBO-OSD: the directions in which a solution can move and stay on the Pareto set, to first order.

use super::directions::project_onto_simplex;
use nalgebra::DMatrix;
use talweg_core::optim::linear::eigen_of;
use talweg_core::scalar::{dot, norm, plus_scaled, ranking};

/// A coordinate this near a bound is on it.
const ON_BOUND: f64 = 1e-6;
const MULTIPLIER_STEPS: i32 = 400;

/// Jᵀα, without the entries that press against an active bound. That bound's own multiplier cancels them.
fn stationarity_residual(x: &[f64], jacobian: &[Vec<f64>], alpha: &[f64]) -> Vec<f64> {
    let mut residual = vec![0.0; x.len()];
    for (row, &weight) in jacobian.iter().zip(alpha) {
        residual = plus_scaled(&residual, weight, row);
    }
    for (entry, &x) in residual.iter_mut().zip(x) {
        if (x < ON_BOUND && *entry > 0.0) || (x > 1.0 - ON_BOUND && *entry < 0.0) {
            *entry = 0.0;
        }
    }
    residual
}

/// The KKT multipliers: α ≥ 0 with Σα = 1 and the least residual, by accelerated projected gradient descent.
fn multipliers(x: &[f64], jacobian: &[Vec<f64>]) -> Vec<f64> {
    let rate = 1.0 / jacobian.iter().map(|row| dot(row, row)).sum::<f64>().max(1e-300);
    let mut alpha = vec![1.0 / jacobian.len() as f64; jacobian.len()];
    let mut lookahead = alpha.clone();
    for step in 0..MULTIPLIER_STEPS {
        let residual = stationarity_residual(x, jacobian, &lookahead);
        let gradient: Vec<f64> = jacobian.iter().map(|row| dot(row, &residual)).collect();
        let next = project_onto_simplex(&plus_scaled(&lookahead, -rate, &gradient));

        let momentum = f64::from(step) / f64::from(step + 3);
        lookahead = plus_scaled(&next, momentum, &plus_scaled(&next, -1.0, &alpha));
        alpha = next;
    }
    alpha
}

/// The matrix of Σ dα = 0 and Jᵀdα + H dx = 0, where H = Σ αₘ∇²μₘ. Its columns are dα, and then the `free` part of dx.
fn tangent_system(jacobian: &[Vec<f64>], hessians: &[DMatrix<f64>], alpha: &[f64], free: &[usize]) -> DMatrix<f64> {
    let objectives = jacobian.len();
    let mut system = DMatrix::zeros(1 + free.len(), objectives + free.len());
    for m in 0..objectives {
        system[(0, m)] = 1.0;
    }
    for (row, &i) in free.iter().enumerate() {
        for m in 0..objectives {
            system[(1 + row, m)] = jacobian[m][i];
        }
        for (column, &j) in free.iter().enumerate() {
            let terms = hessians.iter().zip(alpha).map(|(hessian, alpha)| alpha * hessian[(i, j)]);
            system[(1 + row, objectives + column)] = terms.sum();
        }
    }
    // Rows of equal length keep the small eigenvalues clear of the zero ones.
    for mut row in system.row_iter_mut() {
        row /= row.norm().max(1e-300);
    }
    system
}

/// At most M − 1 orthonormal directions dx from the null space of the tangent system. Coordinates on a bound stay.
pub fn tangents(x: &[f64], jacobian: &[Vec<f64>], hessians: &[DMatrix<f64>]) -> Vec<Vec<f64>> {
    let objectives = jacobian.len();
    let free: Vec<usize> = (0..x.len()).filter(|&j| (ON_BOUND..=1.0 - ON_BOUND).contains(&x[j])).collect();
    let system = tangent_system(jacobian, hessians, &multipliers(x, jacobian), &free);
    let Some(eigen) = eigen_of(system.tr_mul(&system)) else { return vec![] };

    let mut basis: Vec<Vec<f64>> = Vec::new();
    for null_vector in ranking(eigen.eigenvalues.as_slice()).into_iter().take(objectives - 1) {
        let mut dx = vec![0.0; x.len()];
        for (index, &j) in free.iter().enumerate() {
            dx[j] = eigen.eigenvectors[(objectives + index, null_vector)];
        }
        // Gram–Schmidt.
        for earlier in &basis {
            dx = plus_scaled(&dx, -dot(&dx, earlier), earlier);
        }
        let length = norm(&dx);
        if length > 1e-7 {
            basis.push(dx.iter().map(|entry| entry / length).collect());
        }
    }
    basis
}
