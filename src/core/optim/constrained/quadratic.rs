//! Convex quadratic programs, by the dual active-set method of Goldfarb and Idnani (1983).

use crate::optim::linear::eigen_of;
use crate::scalar::{arg_max, dot, norm, plus_scaled};
use nalgebra::{DMatrix, DVector};

/// aᵀp + c ≤ 0, or = 0.
#[derive(Clone)]
pub struct Linear {
    pub a: Vec<f64>,
    pub c: f64,
    pub is_equality: bool,
}

impl Linear {
    pub fn at(&self, p: &[f64]) -> f64 {
        dot(&self.a, p) + self.c
    }
}

pub struct Solution {
    pub p: Vec<f64>,
    /// One for each constraint.
    pub lambda: Vec<f64>,
}

/// The part of `normal` that is orthogonal to the `active` ones, and its coefficients along them.
fn decomposed(normal: &[f64], active: &[&[f64]]) -> Option<(Vec<f64>, Vec<f64>)> {
    if active.is_empty() {
        return Some((normal.to_vec(), vec![]));
    }
    let normals = DMatrix::from_fn(normal.len(), active.len(), |row, column| active[column][row]);
    let (q, r) = normals.qr().unpack();
    let along = q.tr_mul(&DVector::from_column_slice(normal));
    let rest = plus_scaled(normal, -1.0, (q * &along).as_slice());
    Some((rest, r.solve_upper_triangular(&along)?.as_slice().to_vec()))
}

/// The point that is nearest to `target`, or `None` if the constraints contradict each other.
pub fn nearest(target: &[f64], constraints: &[Linear]) -> Option<Solution> {
    let mut p = target.to_vec();
    let mut lambda = vec![0.0; constraints.len()];
    let mut active: Vec<usize> = Vec::new();
    for _ in 0..20 * (constraints.len() + 1) {
        let distance = |(index, linear): (usize, &Linear)| {
            let violation = if linear.is_equality { linear.at(&p).abs() } else { linear.at(&p) };
            let rounding = 1e-14 * (linear.c.abs() + norm(&linear.a) * (norm(&p) + norm(target)));
            if violation <= rounding || active.contains(&index) { 0.0 } else { violation / norm(&linear.a) }
        };
        let distances = Vec::from_iter(constraints.iter().enumerate().map(distance));
        let worst = arg_max(distances.iter().copied());
        if distances.iter().any(|distance| distance.is_nan()) {
            return None;
        } else if distances.iter().all(|&distance| distance == 0.0) {
            return Some(Solution { p, lambda });
        }

        let added = &constraints[worst];
        let sign = added.at(&p).signum();
        while !active.contains(&worst) {
            let (z, r) = decomposed(&added.a, &Vec::from_iter(active.iter().map(|&index| &constraints[index].a[..])))?;
            let is_independent = active.len() < p.len() && norm(&z) > 1e-12 * norm(&added.a);
            let full = if is_independent { added.at(&p).abs() / dot(&z, &z) } else { f64::INFINITY };
            // How far it can go before an active inequality's multiplier reaches 0.
            let room = |(&index, &r): (&usize, &f64)| {
                if constraints[index].is_equality || sign * r <= 0.0 {
                    f64::INFINITY
                } else {
                    lambda[index] / (sign * r)
                }
            };
            let rooms = Vec::from_iter(active.iter().zip(&r).map(room));
            let length = rooms.iter().copied().fold(full, f64::min);
            if !length.is_finite() {
                return None;
            }

            if is_independent {
                p = plus_scaled(&p, -sign * length, &z);
            }
            for (&index, r) in active.iter().zip(&r) {
                lambda[index] -= sign * length * r;
            }
            lambda[worst] += sign * length;
            match rooms.iter().position(|&room| room == length) {
                Some(dropped) if length < full => lambda[active.remove(dropped)] = 0.0,
                _ => active.push(worst),
            }
        }
    }
    None
}

/// A positive definite matrix B, as the change of variables p = Tq that makes it the identity.
pub struct Metric(DMatrix<f64>);

impl Metric {
    /// Negative eigenvalues are flipped, and none is below `floor` times the largest. If they are all 0, B is I.
    pub fn convexified(b: DMatrix<f64>, floor: f64) -> Option<Self> {
        let eigen = eigen_of(b)?;
        let largest = eigen.eigenvalues.amax();
        let floor = if largest > 0.0 { floor * largest } else { 1.0 };
        let scales = eigen.eigenvalues.map(|value| 1.0 / value.abs().max(floor).sqrt());
        Some(Self(eigen.eigenvectors * DMatrix::from_diagonal(&scales)))
    }

    fn transformed(&self, vector: &[f64]) -> Vec<f64> {
        self.0.tr_mul(&DVector::from_column_slice(vector)).as_slice().to_vec()
    }

    /// Minimizes gᵀp + ½pᵀBp.
    pub fn minimize(&self, g: &[f64], constraints: &[Linear]) -> Option<Solution> {
        let target = Vec::from_iter(self.transformed(g).iter().map(|entry| -entry));
        let transformed = |linear: &Linear| Linear { a: self.transformed(&linear.a), ..*linear };
        let Solution { p, lambda } = nearest(&target, &Vec::from_iter(constraints.iter().map(transformed)))?;
        Some(Solution { p: (&self.0 * DVector::from_vec(p)).as_slice().to_vec(), lambda })
    }

    /// The same. Constraints that contradict each other need only lose a share of their violation, which this gives too.
    pub fn minimize_relaxed(&self, g: &[f64], constraints: &[Linear]) -> Option<(Solution, f64)> {
        [1.0, 0.5, 0.1, 0.01, 1e-4, 0.0].into_iter().find_map(|share| {
            let relaxed = |linear: &Linear| {
                let c = if linear.is_equality || linear.c > 0.0 { share * linear.c } else { linear.c };
                Linear { c, ..linear.clone() }
            };
            Some((self.minimize(g, &Vec::from_iter(constraints.iter().map(relaxed)))?, share))
        })
    }
}

/// g + Σλa.
pub fn lagrangian_gradient(g: &[f64], constraints: &[Linear], lambda: &[f64]) -> Vec<f64> {
    constraints.iter().zip(lambda).fold(g.to_vec(), |sum, (linear, &lambda)| plus_scaled(&sum, lambda, &linear.a))
}
