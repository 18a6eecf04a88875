//! Vectors in double precision, for the pruning's factorizations and the watermark's selector.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a, a_rest) = a.as_chunks();
    let (b, b_rest) = b.as_chunks();
    let sum = dispatch!(Level::new(), simd => {
        let mut sums = f64x8::splat(simd, 0.0);
        for (a, b) in a.iter().zip(b) {
            sums = f64x8::load_array_ref(simd, a).mul_add(f64x8::load_array_ref(simd, b), sums);
        }
        sums.reduce_sum()
    });
    sum + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// sum ← sum + Σₖ factorₖ·termₖ, where term k starts at `terms[k * stride]`.
pub fn add_combination(sum: &mut [f64], factors: &[f64], terms: &[f64], stride: usize) {
    if factors.is_empty() {
        return;
    }
    let (chunks, rest) = sum.as_chunks_mut::<16>();
    dispatch!(Level::new(), simd => {
        for (index, chunk) in chunks.iter_mut().enumerate() {
            let (low, high) = chunk.split_at_mut(8);
            let mut low_sums = f64x8::from_slice(simd, low);
            let mut high_sums = f64x8::from_slice(simd, high);
            for (k, &factor) in factors.iter().enumerate() {
                let term = &terms[k * stride + 16 * index..][..16];
                low_sums = f64x8::from_slice(simd, &term[..8]).mul_add(factor, low_sums);
                high_sums = f64x8::from_slice(simd, &term[8..]).mul_add(factor, high_sums);
            }
            low_sums.store_slice(low);
            high_sums.store_slice(high);
        }
    });
    if !rest.is_empty() {
        for (k, factor) in factors.iter().enumerate() {
            for (sum, term) in rest.iter_mut().zip(&terms[k * stride + 16 * chunks.len()..]) {
                *sum += factor * term;
            }
        }
    }
}
