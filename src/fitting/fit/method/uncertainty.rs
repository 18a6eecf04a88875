//! The parameters' covariance, from the linearization at the fit.

use super::least_squares::scales_of;
use super::objective::{Loss, Objective};
use nalgebra::{DMatrix, DVector};
use talweg_core::optim::constrained::FeasibleSet;
use talweg_core::optim::linear::eigen_of;
use talweg_lab::claims::mean;

/// The data do not determine a direction whose singular value is below this share of the largest.
const UNDETERMINED: f64 = 1e-11;
/// A parameter takes part in a direction that has more than this of it.
const INVOLVED: f64 = 1e-5;

pub struct Uncertainty {
    /// F, of which the covariance is FFᵀ. It leaves out what is undetermined.
    factor: DMatrix<f64>,
    pub is_undetermined: Vec<bool>,
    /// Whether active constraints leave it no freedom.
    pub is_held: Vec<bool>,
    pub active: Vec<usize>,
    pub degrees_of_freedom: usize,
}

/// The constraints on whose boundary the fit lies, and an orthonormal basis of the scaled directions that keep it there.
fn free_directions(
    set: Option<&FeasibleSet<f64>>,
    parameters: &[f64],
    scales: &DVector<f64>,
) -> Option<(Vec<usize>, DMatrix<f64>)> {
    let size = parameters.len();
    let reach = 1e-9 * DVector::from_column_slice(parameters).component_mul(scales).norm();
    let mut active = Vec::new();
    let mut gram = DMatrix::zeros(size, size);
    for (index, linear) in set.map_or(vec![], |set| set.linearized(parameters)).iter().enumerate() {
        let normal = DVector::from_column_slice(&linear.a).component_div(scales);
        if normal.norm() > 0.0 && (linear.is_equality || linear.c >= -reach * normal.norm()) {
            active.push(index);
            gram += &normal * normal.transpose() / normal.norm_squared();
        }
    }
    let eigen = eigen_of(gram)?;
    let free = Vec::from_iter((0..size).filter(|&index| eigen.eigenvalues[index] < 1e-13));
    Some((active, eigen.eigenvectors.select_columns(&free)))
}

/// The variance of a residual. For a robust loss this is Huber's estimate (Robust Statistics, 1981, section 7.6).
fn variance(objective: Objective, parameters: &[f64], degrees_of_freedom: usize) -> f64 {
    let residuals = objective.precise_residuals(parameters);
    let influence = |&residual: &f64| {
        let z = (residual / objective.scale).powi(2);
        let [_, slope, curvature] = objective.loss.at(z);
        (residual * slope, if curvature == 0.0 { slope } else { slope + 2.0 * z * curvature })
    };
    let (psi, psi_slopes): (Vec<f64>, Vec<f64>) = residuals.iter().map(influence).unzip();
    let slope = mean(&psi_slopes);
    let spread = mean(&Vec::from_iter(psi_slopes.iter().map(|own| (own - slope).powi(2))));
    let correction = 1.0 + (1.0 - degrees_of_freedom as f64 / residuals.len() as f64) * spread / (slope * slope);
    (correction / slope).powi(2) * psi.iter().map(|psi| psi * psi).sum::<f64>() / degrees_of_freedom as f64
}

impl Uncertainty {
    /// With `is_absolute`, the weights are the reciprocals of known variances.
    pub fn of(
        objective: Objective,
        set: Option<&FeasibleSet<f64>>,
        parameters: &[f64],
        is_absolute: bool,
    ) -> Option<Self> {
        let size = parameters.len();
        let (_, triangle) = Objective { loss: Loss::Squares, ..objective }.linearized(parameters);
        let scales = triangle.is_finite().then(|| scales_of(&triangle))?;
        let unscale = DMatrix::from_diagonal(&scales.map(f64::recip));
        let (active, basis) = free_directions(set, parameters, &scales)?;
        let is_held = basis.row_iter().map(|row| row.norm() < INVOLVED).collect();

        let mut columns = Vec::new();
        let mut is_undetermined = vec![false; size];
        if !basis.is_empty() {
            let svd = (triangle.r() * &unscale * &basis).try_svd(false, true, f64::EPSILON, 10_000)?;
            let directions = basis * svd.v_t?.transpose();
            for (direction, &value) in directions.column_iter().zip(&svd.singular_values) {
                if value > UNDETERMINED * svd.singular_values.max().max(1.0) {
                    columns.push(&unscale * direction / value);
                } else {
                    is_undetermined.iter_mut().zip(direction).for_each(|(flag, share)| *flag |= share.abs() > INVOLVED);
                }
            }
        }

        let degrees_of_freedom = objective.rows.count().saturating_sub(columns.len());
        let deviation = match degrees_of_freedom {
            _ if is_absolute => 1.0,
            0 => f64::NAN,
            _ => variance(objective, parameters, degrees_of_freedom).sqrt(),
        };
        let factor = DMatrix::from_fn(size, columns.len(), |row, column| deviation * columns[column][row]);
        Some(Self { factor, is_undetermined, is_held, active, degrees_of_freedom })
    }

    /// The standard error of a function of the parameters that has this `gradient`.
    pub fn error_of(&self, gradient: &[f64]) -> f64 {
        self.factor.tr_mul(&DVector::from_column_slice(gradient)).norm()
    }

    /// NaN for a parameter that is undetermined or held.
    pub fn error(&self, index: usize) -> f64 {
        if self.is_undetermined[index] || self.is_held[index] { f64::NAN } else { self.factor.row(index).norm() }
    }

    pub fn correlation(&self, a: usize, b: usize) -> f64 {
        (self.factor.row(a).dot(&self.factor.row(b)) / (self.error(a) * self.error(b))).clamp(-1.0, 1.0)
    }
}
