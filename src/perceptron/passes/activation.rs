//! The activations σ, with their first two derivatives.

use crate::simd::{Matrix, Real, Vector, exp, greater, splat, tanh};
use fearless_simd::{Level, dispatch, prelude::*};
use serde::{Deserialize, Serialize};
use std::f64::consts::SQRT_2;

/// `shaders/learning/passes.wgsl` knows them by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    Relu,
    /// √2·ReLU, which keeps the size of a signal.
    ScaledRelu,
    Tanh,
    Square,
    /// z times the logistic function of z. No shader has it.
    Silu,
}

/// Runs `$body` with `$known` as the activation, in a copy for each in which it is a constant.
macro_rules! specialized {
    ($activation:expr, $known:ident => $body:expr) => {
        specialized!($activation, $known => $body; Relu, ScaledRelu, Tanh, Square, Silu)
    };
    ($activation:expr, $known:ident => $body:expr; $($variant:ident),*) => {
        match $activation {
            $(Activation::$variant => {
                const $known: Activation = Activation::$variant;
                $body
            })*
        }
    };
}

#[inline(always)]
fn logistic<T: Real, S: Simd>(simd: S, z: Vector<T, S>) -> Vector<T, S> {
    splat::<T, S>(simd, 1.0) / (exp::<T, S>(simd, -z) + T::of(1.0))
}

impl Activation {
    #[inline(always)]
    fn value<T: Real, S: Simd>(self, simd: S, z: Vector<T, S>) -> Vector<T, S> {
        let zero = splat::<T, S>(simd, 0.0);
        match self {
            Self::Relu => greater::<T, S>(z, zero),
            Self::ScaledRelu => greater::<T, S>(z, zero) * T::of(SQRT_2),
            Self::Tanh => tanh::<T, S>(simd, z),
            Self::Square => z * z,
            Self::Silu => z * logistic::<T, S>(simd, z),
        }
    }

    /// u·σ′(z), where a = σ(z).
    #[inline(always)]
    fn times_slope<T: Real, S: Simd>(self, simd: S, [u, z, a]: [Vector<T, S>; 3]) -> Vector<T, S> {
        let zero = splat::<T, S>(simd, 0.0);
        let one = splat::<T, S>(simd, 1.0);
        match self {
            Self::Relu => z.simd_gt(zero).select(u, zero),
            Self::ScaledRelu => z.simd_gt(zero).select(u * T::of(SQRT_2), zero),
            Self::Tanh => u * (one - a * a),
            Self::Square => u * (z + z),
            Self::Silu => {
                let s = logistic::<T, S>(simd, z);
                u * (s + a * (one - s))
            }
        }
    }

    /// σ″(z), where a = σ(z).
    pub(super) fn curvature(self, z: f64, a: f64) -> f64 {
        match self {
            Self::Relu | Self::ScaledRelu => 0.0,
            Self::Tanh => -2.0 * a * (1.0 - a * a),
            Self::Square => 2.0,
            Self::Silu => {
                let s = talweg_core::logistic::sigmoid(z);
                s * (1.0 - s) * (2.0 + z * (1.0 - 2.0 * s))
            }
        }
    }

    pub(super) fn is_piecewise_linear(self) -> bool {
        matches!(self, Self::Relu | Self::ScaledRelu)
    }

    #[inline(always)]
    fn apply_on<T: Real, S: Simd>(self, simd: S, sums: &[T], signals: &mut [T]) {
        let lanes = Vector::<T, S>::LEN;
        for (z, a) in sums.chunks_exact(lanes).zip(signals.chunks_exact_mut(lanes)) {
            self.value::<T, S>(simd, Vector::<T, S>::from_slice(simd, z)).store_slice(a);
        }
    }

    /// signals ← σ(sums).
    pub(super) fn apply<T: Real>(self, sums: &Matrix<T>, signals: &mut Matrix<T>) {
        signals.reshape(sums.rows, sums.columns);
        let signals = signals.padded_mut();
        specialized!(self, KNOWN => dispatch!(Level::new(), simd => KNOWN.apply_on(simd, sums.padded(), signals)));
    }

    #[inline(always)]
    fn scale_on<T: Real, S: Simd>(self, simd: S, sums: &[T], signals: &[T], values: &mut [T]) {
        let lanes = Vector::<T, S>::LEN;
        let layer = sums.chunks_exact(lanes).zip(signals.chunks_exact(lanes));
        for ((z, a), values) in layer.zip(values.chunks_exact_mut(lanes)) {
            let u = Vector::<T, S>::from_slice(simd, values);
            let z = Vector::<T, S>::from_slice(simd, z);
            let a = Vector::<T, S>::from_slice(simd, a);
            self.times_slope::<T, S>(simd, [u, z, a]).store_slice(values);
        }
    }

    /// values ← values·σ′(sums).
    pub(super) fn scale_by_slope<T: Real>(self, sums: &Matrix<T>, signals: &Matrix<T>, values: &mut Matrix<T>) {
        let [sums, signals] = [sums.padded(), signals.padded()];
        let values = values.padded_mut();
        specialized!(self, KNOWN => dispatch!(Level::new(), simd => KNOWN.scale_on(simd, sums, signals, values)));
    }
}
