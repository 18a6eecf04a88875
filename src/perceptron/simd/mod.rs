//! Matrices and elementary functions in single or double precision, on the widest vectors that the processor has.
//!
//! Every result has the same bits at any width of vector, and so in a browser and natively: no product is fused with a
//! sum, and the order of a sum depends only on the shapes. A map of chaotic training needs that, and no library has it.
//!
//! A function that is generic over `Simd` must be inlined into `dispatch!`, which is what enables the instructions.

mod elementary;
mod matrix;
mod products;

pub(crate) use elementary::{exp, greater, tanh};
pub(crate) use matrix::Matrix;
pub(crate) use products::{Addend, row_dot};

use fearless_simd::prelude::*;
use fearless_simd::{SimdFloatElement, f32x8, f64x8};

/// A vector of the processor's own width.
pub(crate) type Vector<T, S> = <T as SimdFloatElement>::Native<S>;

/// `f32` or `f64`.
pub trait Real: SimdFloatElement + Into<f64> + Send + Sync + 'static {
    /// Eight lanes, whatever the processor.
    type Eight<S: Simd>: SimdFloat<S, Element = Self>;
    const IS_DOUBLE: bool;

    /// The nearest number.
    fn of(value: f64) -> Self;
}

impl Real for f32 {
    type Eight<S: Simd> = f32x8<S>;
    const IS_DOUBLE: bool = false;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    type Eight<S: Simd> = f64x8<S>;
    const IS_DOUBLE: bool = true;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}

#[inline(always)]
pub(crate) fn splat<T: Real, S: Simd>(simd: S, value: f64) -> Vector<T, S> {
    Vector::<T, S>::splat(simd, T::of(value))
}

/// The vector that begins at `first`.
#[inline(always)]
pub(crate) fn load<T: Real, S: Simd>(simd: S, values: &[T], first: usize) -> Vector<T, S> {
    Vector::<T, S>::from_slice(simd, &values[first..first + Vector::<T, S>::LEN])
}

#[inline(always)]
pub(crate) fn store<T: Real, S: Simd>(vector: Vector<T, S>, values: &mut [T], first: usize) {
    vector.store_slice(&mut values[first..first + Vector::<T, S>::LEN]);
}

/// Calls a function that is generic over [`Real`] with the type of a precision.
macro_rules! in_precision {
    ($precision:expr, $function:ident($($argument:expr),*)) => {
        match $precision {
            $crate::Precision::Single => $function::<f32>($($argument),*),
            $crate::Precision::Double => $function::<f64>($($argument),*),
        }
    };
}
pub(crate) use in_precision;
