//! Eight numbers that are computed side by side in SIMD registers.
//!
//! A search magnifies any change of rounding. So nothing here fuses or reorders operations, as matrix libraries do
//! by the processor's features, and a search has the same bits on every processor and in the browser.

use bytemuck::{cast, cast_slice, cast_slice_mut};
use register::Register;
use std::ops::{Add, Div, Index, IndexMut, Mul, Sub};

pub(crate) use register::vectorized;

pub(crate) const LANES: usize = 8;
const REGISTERS: usize = size_of::<[f64; LANES]>() / size_of::<Register>();

/// The browser's modules are linked for size, which vectorizes nothing by itself.
#[cfg(target_arch = "wasm32")]
mod register {
    pub(super) use wide::f64x2 as Register;

    #[inline(always)]
    pub(super) fn if_less(a: Register, b: Register, then: Register, otherwise: Register) -> Register {
        a.simd_lt(b).select(then, otherwise)
    }

    #[inline(always)]
    pub(super) fn shift_left(a: Register, bits: u32) -> Register {
        bytemuck::cast(bytemuck::cast::<_, wide::u64x2>(a) << bits)
    }

    #[inline(always)]
    pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}

/// Natively the compiler packs the numbers into registers.
#[cfg(not(target_arch = "wasm32"))]
mod register {
    pub(super) type Register = f64;

    #[inline(always)]
    pub(super) fn if_less(a: f64, b: f64, then: f64, otherwise: f64) -> f64 {
        if a < b { then } else { otherwise }
    }

    #[inline(always)]
    pub(super) fn shift_left(a: f64, bits: u32) -> f64 {
        f64::from_bits(a.to_bits() << bits)
    }

    /// Runs `work` with the processor's widest vectors. That reaches only the code that is inlined into it.
    #[inline(always)]
    pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _ => work())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes([Register; REGISTERS]);

impl From<f64> for Lanes {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self([Register::from(value); REGISTERS])
    }
}

impl From<[f64; LANES]> for Lanes {
    #[inline(always)]
    fn from(values: [f64; LANES]) -> Self {
        Self(cast(values))
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident) => {
        impl<T: Into<Lanes>> $operator<T> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                let other = other.into();
                Self::from_registers(|i| self.0[i].$method(other.0[i]))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

impl Index<usize> for Lanes {
    type Output = f64;

    #[inline(always)]
    fn index(&self, lane: usize) -> &f64 {
        &cast_slice(&self.0)[lane]
    }
}

impl IndexMut<usize> for Lanes {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut f64 {
        &mut cast_slice_mut(&mut self.0)[lane]
    }
}

impl Lanes {
    #[inline(always)]
    fn from_registers(register: impl Fn(usize) -> Register) -> Self {
        let mut lanes = Self::from(0.0);
        for i in 0..REGISTERS {
            lanes.0[i] = register(i);
        }
        lanes
    }

    /// The first eight of `values`, with zeros for any that are missing.
    #[inline(always)]
    pub fn load(values: &[f64]) -> Self {
        let padded = || std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0));
        values.first_chunk().copied().unwrap_or_else(padded).into()
    }

    #[inline(always)]
    pub fn to_array(self) -> [f64; LANES] {
        cast(self.0)
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self::from_registers(|i| self.0[i].sqrt())
    }

    /// `then` in the lanes that are less than `bound`, and `otherwise` in the rest.
    #[inline(always)]
    pub fn if_less(self, bound: impl Into<Self>, then: Self, otherwise: Self) -> Self {
        let bound = bound.into();
        Self::from_registers(|i| register::if_less(self.0[i], bound.0[i], then.0[i], otherwise.0[i]))
    }

    /// Shifts the bits of each number.
    #[inline(always)]
    pub fn shift_left(self, bits: u32) -> Self {
        Self::from_registers(|i| register::shift_left(self.0[i], bits))
    }
}

/// A block: up to eight of the concatenated `points`, with one in each lane, as an entry for each coordinate.
pub(super) fn block_of(points: &[f64], dimension: usize) -> Vec<Lanes> {
    let mut block = vec![Lanes::from(0.0); dimension];
    for (lane, point) in points.chunks(dimension).enumerate() {
        for (entry, &coordinate) in block.iter_mut().zip(point) {
            entry[lane] = coordinate;
        }
    }
    block
}

/// The dot product, from eight partial sums.
#[inline(always)]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a, a_rest) = a.as_chunks::<LANES>();
    let (b, b_rest) = b.as_chunks::<LANES>();
    let mut sums = Lanes::from(0.0);
    for (&a, &b) in a.iter().zip(b) {
        sums = sums + Lanes::from(a) * b;
    }
    let sums = sums.to_array();
    let mut total = 0.0;
    for first in 0..LANES / 2 {
        total += sums[first] + sums[first + LANES / 2];
    }
    a_rest.iter().zip(b_rest).fold(total, |total, (a, b)| total + a * b)
}

/// [`dot`] in each lane. It adds in the same order, so that a point has the same bits alone and in a block.
#[inline(always)]
pub(super) fn dots<T: Copy + Into<Lanes>>(a: &[Lanes], b: &[T]) -> Lanes {
    let (a, a_rest) = a.as_chunks::<LANES>();
    let (b, b_rest) = b.as_chunks::<LANES>();
    let mut total = Lanes::from(0.0);
    for first in 0..LANES / 2 {
        let second = first + LANES / 2;
        let mut first_sum = Lanes::from(0.0);
        let mut second_sum = Lanes::from(0.0);
        for (a, b) in a.iter().zip(b) {
            first_sum = first_sum + a[first] * b[first];
            second_sum = second_sum + a[second] * b[second];
        }
        total = total + (first_sum + second_sum);
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        total = total + a * b;
    }
    total
}
