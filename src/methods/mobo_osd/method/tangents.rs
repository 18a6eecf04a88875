//! Stage 3 of MOBO-OSD: the directions in which a solution can move and stay on the Pareto set, to first order.

use super::directions::onto_simplex;
use nalgebra::DMatrix;
use talweg_core::optim::linear::eigen_of;
use talweg_core::scalar::{dot, norm, plus_scaled, ranking};

/// A coordinate this near a bound is on it.
const ON_BOUND: f64 = 1e-6;

/// α ≥ 0 with Σα = 1 that minimizes |Jᵀα + active-bound terms|, by accelerated projected gradient.
fn multipliers(x: &[f64], jacobian: &[Vec<f64>]) -> Vec<f64> {
    let rate = 1.0 / jacobian.iter().map(|row| dot(row, row)).sum::<f64>().max(1e-300);
    let mut alpha = vec![1.0 / jacobian.len() as f64; jacobian.len()];
    let mut ahead = alpha.clone();
    for step in 0..400 {
        let combined =
            jacobian.iter().zip(&ahead).fold(vec![0.0; x.len()], |sum, (row, &weight)| plus_scaled(&sum, weight, row));
        // A bound's own multiplier takes up whatever presses against it.
        let unheld =
            |(&g, &x): (&f64, &f64)| if (x < ON_BOUND && g > 0.0) || (x > 1.0 - ON_BOUND && g < 0.0) { 0.0 } else { g };
        let residual: Vec<f64> = combined.iter().zip(x).map(unheld).collect();
        let next = onto_simplex(&plus_scaled(
            &ahead,
            -rate,
            &jacobian.iter().map(|row| dot(row, &residual)).collect::<Vec<_>>(),
        ));
        ahead = plus_scaled(&next, f64::from(step) / f64::from(step + 3), &plus_scaled(&next, -1.0, &alpha));
        alpha = next;
    }
    alpha
}

/// At most M − 1 orthonormal directions dx with Σ dα = 0 and Jᵀdα + H dx = 0, where H = Σ αₘ∇²μₘ.
pub fn tangents(x: &[f64], jacobian: &[Vec<f64>], hessians: &[DMatrix<f64>]) -> Vec<Vec<f64>> {
    let alpha = multipliers(x, jacobian);
    let objectives = jacobian.len();
    let free: Vec<usize> = (0..x.len()).filter(|&j| (ON_BOUND..=1.0 - ON_BOUND).contains(&x[j])).collect();
    let mut system = DMatrix::from_fn(1 + free.len(), objectives + free.len(), |row, column| {
        match (row, column.checked_sub(objectives)) {
            (0, dx) => f64::from(dx.is_none()),
            (_, None) => jacobian[column][free[row - 1]],
            (_, Some(dx)) => hessians.iter().zip(&alpha).map(|(h, alpha)| alpha * h[(free[row - 1], free[dx])]).sum(),
        }
    });
    // Equal rows keep the small eigenvalues clear of the zero ones.
    system.row_iter_mut().for_each(|mut row| row /= row.norm().max(1e-300));
    let Some(eigen) = eigen_of(system.tr_mul(&system)) else { return vec![] };
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for null in ranking(eigen.eigenvalues.as_slice()).into_iter().take(objectives - 1) {
        let mut dx = vec![0.0; x.len()];
        free.iter().enumerate().for_each(|(index, &j)| dx[j] = eigen.eigenvectors[(objectives + index, null)]);
        let dx = basis.iter().fold(dx, |dx, known| plus_scaled(&dx, -dot(&dx, known), known));
        if norm(&dx) > 1e-7 {
            basis.push(dx.iter().map(|entry| entry / norm(&dx)).collect());
        }
    }
    basis
}
