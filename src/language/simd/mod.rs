//! The transformers' arithmetic, on the widest SIMD that the processor has.
//!
//! A function that is generic over `Simd` must be inlined into `dispatch!`, which is what enables the instructions.
//! Nothing is left to the compiler's vectorizer, which does not run on a wasm module that is linked for size.

pub mod double;
mod exp;
mod gram;
mod linear;
mod product;
mod rows;

pub use exp::Exp;
pub use gram::Gram;
pub use linear::Linear;
pub use product::{Matrix, add_panel_product, add_product, product};
pub use rows::{
    add_rows, add_scaled, add_to_rows, dot, gelu, gelu_with_derivatives, log_softmax, log_sum_exp, multiply,
    scale_and_shift, scale_backward, silu, softmax, standardize, standardize_backward,
};

use fearless_simd::{f32x4, f32x16, prelude::*};

/// One register with AVX-512, two with AVX2, and four in wasm.
pub const LANES: usize = 16;
pub type Lanes = [f32; LANES];

/// At most 16 values, and then zeros.
#[inline(never)]
fn padded(values: &[f32]) -> Lanes {
    let mut lanes = [0.0; LANES];
    lanes[..values.len()].copy_from_slice(values);
    lanes
}

/// The greater in each lane. Wasm's `max` takes eight instructions, for the sake of NaN and −0, and `pmax` takes one.
#[inline(always)]
pub fn greater_of_four<S: Simd>(a: f32x4<S>, b: f32x4<S>) -> f32x4<S> {
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    return std::arch::wasm32::f32x4_pmax(a.into(), b.into()).simd_into(a.simd);
    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
    a.max(b)
}

/// The greater in each lane.
#[inline(always)]
pub fn greater<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> f32x16<S> {
    if !cfg!(target_arch = "wasm32") {
        return a.max(b);
    }
    let mut lanes = a.to_array();
    for (own, other) in lanes.as_chunks_mut().0.iter_mut().zip(b.as_slice().as_chunks().0) {
        greater_of_four(f32x4::load_array_ref(a.simd, own), f32x4::load_array_ref(a.simd, other)).store_array(own);
    }
    f32x16::load_array(a.simd, lanes)
}

/// The columns of a 4 × 4 matrix.
#[inline(always)]
pub fn transposed<S: Simd>(simd: S, rows: [&[f32; 4]; 4]) -> [[f32; 4]; 4] {
    let a = f32x4::load_array_ref(simd, rows[0]);
    let b = f32x4::load_array_ref(simd, rows[1]);
    let c = f32x4::load_array_ref(simd, rows[2]);
    let d = f32x4::load_array_ref(simd, rows[3]);
    let (ac_low, ac_high) = a.interleave(c);
    let (bd_low, bd_high) = b.interleave(d);
    let (first, second) = ac_low.interleave(bd_low);
    let (third, fourth) = ac_high.interleave(bd_high);
    [first.to_array(), second.to_array(), third.to_array(), fourth.to_array()]
}
