//! Vectors in double precision, for the pruning's factorizations and the watermark's selector.

use crate::parallel::for_column_blocks;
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

/// Two registers with AVX-512.
type Lanes = [f64; 16];
/// The most terms and sums that are taken together, with which a panel and the factors stay in the caches.
const DEPTH: usize = 128;
const SUMS_AT_ONCE: usize = 256;

/// The terms of a combination: `count` rows, of which row k starts at `values[k * stride]`.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub values: &'a [f64],
    pub stride: usize,
    pub count: usize,
}

/// Adds to 16 columns of the sums from `first` on, in tiles of `ROWS` that stay in registers. Returns the first sum left.
#[inline(always)]
fn add_tiles<S: Simd, const ROWS: usize>(
    simd: S,
    strip: &mut [Lanes],
    factors: &[f64],
    panel: &[Lanes],
    first: usize,
) -> usize {
    let mut top = first;
    while top + ROWS <= strip.len() {
        let mut sums = [[f64x8::splat(simd, 0.0); 2]; ROWS];
        let mut rows: [&[f64]; ROWS] = [&[]; ROWS];
        for index in 0..ROWS {
            let (low, high) = strip[top + index].split_at(8);
            sums[index] = [f64x8::from_slice(simd, low), f64x8::from_slice(simd, high)];
            rows[index] = &factors[(top + index) * panel.len()..][..panel.len()];
        }
        for (step, term) in panel.iter().enumerate() {
            let low = f64x8::from_slice(simd, &term[..8]);
            let high = f64x8::from_slice(simd, &term[8..]);
            for (sum, row) in sums.iter_mut().zip(rows) {
                *sum = [low.mul_add(row[step], sum[0]), high.mul_add(row[step], sum[1])];
            }
        }
        for (lanes, [low, high]) in strip[top..].iter_mut().zip(sums) {
            low.store_slice(&mut lanes[..8]);
            high.store_slice(&mut lanes[8..]);
        }
        top += ROWS;
    }
    top
}

#[inline(never)]
fn add_to_strip(strip: &mut [Lanes], factors: &[f64], panel: &[Lanes]) {
    dispatch!(Level::new(), simd => add_all_tiles(simd, strip, factors, panel));
}

/// Eight registers of sums keep the adders busy.
#[inline(always)]
fn add_all_tiles<S: Simd>(simd: S, strip: &mut [Lanes], factors: &[f64], panel: &[Lanes]) {
    let rest = match S::f32s::LEN {
        16 => add_tiles::<S, 4>(simd, strip, factors, panel, 0),
        8 => add_tiles::<S, 2>(simd, strip, factors, panel, 0),
        _ => 0,
    };
    add_tiles::<S, 1>(simd, strip, factors, panel, rest);
}

/// The first 16 values, or all and then zeros.
fn first_lanes(values: &[f64]) -> Lanes {
    values
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0)))
}

/// [`add_combinations`] with a row of `factors` for each sum.
fn add_block(sums: &mut [&mut [f64]], factors: &[f64], terms: Terms) {
    let columns = sums[0].len();
    let mut panel = vec![];
    let mut strip = vec![];
    for left in (0..columns).step_by(16) {
        panel.clear();
        panel.extend((0..terms.count).map(|k| first_lanes(&terms.values[k * terms.stride..][left..columns])));
        strip.clear();
        strip.extend(sums.iter().map(|sum| first_lanes(&sum[left..])));
        add_to_strip(&mut strip, factors, &panel);
        for (sum, lanes) in sums.iter_mut().zip(&strip) {
            match sum[left..].first_chunk_mut() {
                Some(whole) => *whole = *lanes,
                None => sum[left..].copy_from_slice(&lanes[..columns - left]),
            }
        }
    }
}

/// sumᵢ ← sumᵢ + Σₖ factor(i, k)·termₖ, for equally long `sums`: a matrix product, which threads share.
pub fn add_combinations(sums: &mut [&mut [f64]], factor: impl Fn(usize, usize) -> f64, terms: Terms) {
    let mut factors = vec![];
    for (sums, top) in sums.chunks_mut(SUMS_AT_ONCE).zip((0..).step_by(SUMS_AT_ONCE)) {
        for first in (0..terms.count).step_by(DEPTH) {
            let count = DEPTH.min(terms.count - first);
            factors.resize(sums.len() * count, 0.0);
            // In this order, most callers read along the rows of their own matrix.
            for k in 0..count {
                for (index, row) in factors.chunks_exact_mut(count).enumerate() {
                    row[k] = factor(top + index, first + k);
                }
            }
            for_column_blocks(sums, count, &|left, sums| {
                let values = &terms.values[first * terms.stride + left..];
                add_block(sums, &factors, Terms { values, count, ..terms });
            });
        }
    }
}
