//! The losses, with their first two derivatives in the outputs.

use crate::simd::{Matrix, Real, Vector, exp, greater, load, row_dot, splat, store};
use fearless_simd::{Level, dispatch, prelude::*};
use serde::{Deserialize, Serialize};
use talweg_core::scalar::arg_max;

/// Each is averaged over the examples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Loss {
    CrossEntropy,
    /// Half the squared error, summed over the outputs.
    HalfSquared,
    /// The squared error, averaged over the outputs, as PyTorch's `MSELoss` has it.
    MeanSquared,
}

/// deltas ← (softmax(outputs) − targets)·weight. Returns the cross-entropy, summed over the examples.
#[inline(always)]
fn cross_entropy<T: Real, S: Simd>(simd: S, [outputs, targets]: [&Matrix<T>; 2], weight: T, deltas: &mut [T]) -> f64 {
    let lanes = Vector::<T, S>::LEN;
    let [z, y] = [outputs.padded(), targets.padded()];
    let mut sum = 0.0;
    // The logarithm of a product spares one for each example.
    let mut product = 1.0;
    for left in (0..outputs.columns).step_by(lanes) {
        let places = (left..z.len()).step_by(outputs.stride);
        let mut largest = load(simd, z, left);
        for at in places.clone() {
            largest = greater::<T, S>(largest, load(simd, z, at));
        }

        let mut total = splat::<T, S>(simd, 0.0);
        let mut shortfall = total;
        for at in places.clone() {
            let shifted = load(simd, z, at) - largest;
            let power = exp::<T, S>(simd, shifted);
            store::<T, S>(power, deltas, at);
            total += power;
            shortfall -= load(simd, y, at) * shifted;
        }
        let reciprocal = splat::<T, S>(simd, 1.0) / total;
        for at in places {
            store::<T, S>((load(simd, deltas, at) * reciprocal - load(simd, y, at)) * weight, deltas, at);
        }

        for (&total, &shortfall) in total.as_slice().iter().zip(shortfall.as_slice()).take(outputs.columns - left) {
            sum += shortfall.into();
            product *= total.into();
            if product > 1e200 {
                sum += libm::log(std::mem::replace(&mut product, 1.0));
            }
        }
    }
    sum + libm::log(product)
}

/// deltas ← (outputs − targets)·weight.
#[inline(always)]
fn residuals<T: Real, S: Simd>(simd: S, [outputs, targets]: [&[T]; 2], weight: T, deltas: &mut [T]) {
    for at in (0..outputs.len()).step_by(Vector::<T, S>::LEN) {
        store::<T, S>((load(simd, outputs, at) - load(simd, targets, at)) * weight, deltas, at);
    }
}

impl Loss {
    /// The loss of one example is this times Σ(z − y)²/2, or times the cross-entropy.
    pub(crate) fn factor(self, outputs: usize) -> f64 {
        if self == Self::MeanSquared { 2.0 / outputs as f64 } else { 1.0 }
    }

    /// These examples' part of a mean over `count`. `deltas` gets its gradient in the outputs.
    pub(super) fn evaluate<T: Real>(
        self,
        outputs: &Matrix<T>,
        targets: &Matrix<T>,
        count: usize,
        deltas: &mut Matrix<T>,
    ) -> f64 {
        deltas.reshape(outputs.rows, outputs.columns);
        let weight = self.factor(outputs.rows) / count as f64;
        if self == Self::CrossEntropy {
            let deltas = deltas.padded_mut();
            return weight
                * dispatch!(Level::new(), simd => cross_entropy(simd, [outputs, targets], T::of(weight), deltas));
        }

        let pair = [outputs.padded(), targets.padded()];
        dispatch!(Level::new(), simd => residuals(simd, pair, T::of(1.0), deltas.padded_mut()));
        let squares: f64 = (0..deltas.rows).map(|row| row_dot(deltas.row(row), deltas.row(row)).into()).sum();
        dispatch!(Level::new(), simd => residuals(simd, pair, T::of(weight), deltas.padded_mut()));
        weight * squares / 2.0
    }

    /// The change of δ for a `change` of the outputs. The other arguments are as [`evaluate`](Self::evaluate) left them.
    pub(super) fn change_of_deltas<T: Real>(
        self,
        targets: &Matrix<T>,
        count: usize,
        deltas: &Matrix<T>,
        change: &Matrix<T>,
    ) -> Matrix<T> {
        let weight = T::of(self.factor(targets.rows) / count as f64);
        let mut result = Matrix::zeros(change.rows, change.columns);
        if self != Self::CrossEntropy {
            result.combine(0.0, weight.into(), change);
            return result;
        }

        // With the probabilities p = δ/weight + y, it is weight·p·(ż − pᵀż).
        let mut means = vec![T::default(); change.columns];
        for class in 0..change.rows {
            let entries = deltas.row(class).iter().zip(targets.row(class)).zip(change.row(class));
            for ((weighted_p, mean), ((&delta, &y), &change)) in
                result.row_mut(class).iter_mut().zip(&mut means).zip(entries)
            {
                *weighted_p = delta + weight * y;
                *mean += *weighted_p * change;
            }
        }
        for mean in &mut means {
            *mean /= weight;
        }
        for class in 0..change.rows {
            for ((entry, &mean), &change) in result.row_mut(class).iter_mut().zip(&means).zip(change.row(class)) {
                *entry *= change - mean;
            }
        }
        result
    }
}

/// The examples whose largest output is their class.
pub(super) fn hits<T: Real>(outputs: &Matrix<T>, targets: &Matrix<T>) -> f64 {
    let hit = |example: usize| -> f64 {
        let column = outputs.padded()[example..].iter().step_by(outputs.stride);
        targets.row(arg_max(column.map(|&output| output.into())))[example].into()
    };
    (0..outputs.columns).map(hit).sum()
}
