//! Causal attention for inference. Heads are too narrow for SIMD, so the lanes hold positions.
//!
//! A row of `qkv` has all queries, then all keys, then all values.

use super::WINDOW;
use crate::simd::{Exp, LANES, Lanes, Matrix, add_panel_product, greater};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// The score of a key that lies after its query.
const MASKED: f32 = f32::NEG_INFINITY;
/// A window that starts k before the middle masks the first k lanes.
const MASKS: [Lanes; 2] = [[MASKED; LANES], [0.0; LANES]];

/// Replaces the `scores` by e^(scale·(score − max)), and returns their sum in each lane.
#[inline(always)]
fn exponentiate<S: Simd>(simd: S, scores: &mut [Lanes], max: f32x16<S>, scale: f32) -> f32x16<S> {
    let mut totals = f32x16::splat(simd, 0.0);
    let exp = Exp::new(simd);
    for score in scores {
        let power = exp.of((f32x16::load_array_ref(simd, score) - max) * scale);
        totals += power;
        power.store_array(score);
    }
    totals
}

#[inline(always)]
fn maxima<S: Simd>(simd: S, scores: &[Lanes]) -> f32x16<S> {
    let mut maxima = f32x16::splat(simd, f32::MIN);
    for score in scores {
        maxima = greater(maxima, f32x16::load_array_ref(simd, score));
    }
    maxima
}

/// What the heads of that `size` read at each position of a whole text. Each lane holds a query.
pub(super) fn attend_to_text(qkv: &[f32], inner: usize, size: usize) -> Vec<f32> {
    let positions = qkv.len() / (3 * inner);
    let qkv = Matrix::new(qkv, 3 * inner);
    let scale = 1.0 / (size as f32).sqrt();
    let mut output = vec![0.0; positions * inner];
    let mut queries = vec![];
    let mut scores = vec![];
    let mut sums = vec![];

    for (rows, first) in output.chunks_mut(LANES * inner).zip((0..).step_by(LANES)) {
        let end = positions.min(first + LANES);
        for head in (0..inner).step_by(size) {
            let columns = |part: usize| part * inner + head..part * inner + head + size;
            qkv.part(first..end, columns(0)).transposed().pack(&mut queries);
            scores.clear();
            scores.resize(end, [0.0; LANES]);
            add_panel_product(&mut scores, qkv.part(0..end, columns(1)), &queries);
            let totals = dispatch!(Level::new(), simd => {
                for (key, scores) in scores[first..].iter_mut().enumerate() {
                    let mask = f32x16::from_slice(simd, &MASKS.as_flattened()[LANES - key..][..LANES]);
                    (f32x16::load_array_ref(simd, scores) + mask).store_array(scores);
                }
                let max = maxima(simd, &scores);
                exponentiate(simd, &mut scores, max, scale).to_array()
            });

            sums.clear();
            sums.resize(size, [0.0; LANES]);
            add_panel_product(&mut sums, qkv.part(0..end, columns(2)).transposed(), &scores);
            for ((lane, row), total) in (0..LANES).zip(rows.chunks_exact_mut(inner)).zip(totals) {
                let share = 1.0 / total;
                for (output, sum) in row[head..].iter_mut().zip(&sums) {
                    *output = share * sum[lane];
                }
            }
        }
    }
    output
}

/// The key/value cache of one text in one sublayer. Each lane holds a position.
#[derive(Clone, Default)]
pub struct KvCache {
    positions: usize,
    /// By block of 16 positions, and then by coordinate.
    keys: Vec<Lanes>,
    values: Vec<Lanes>,
}

impl KvCache {
    fn push(&mut self, key: &[f32], value: &[f32]) {
        let inner = key.len();
        let first = self.positions / LANES * inner;
        let lane = self.positions % LANES;
        for (coordinates, new) in [(&mut self.keys, key), (&mut self.values, value)] {
            if coordinates.is_empty() {
                coordinates.reserve(WINDOW / LANES * inner);
            }
            coordinates.resize(first + inner, [0.0; LANES]);
            for (coordinate, &entry) in coordinates[first..].iter_mut().zip(new) {
                coordinate[lane] = entry;
            }
        }
        self.positions += 1;
    }

    /// Adds a position, and appends what its heads read to `output`. `scores` is only room to work in.
    pub(super) fn attend(&mut self, qkv: &[f32], size: usize, scores: &mut Vec<Lanes>, output: &mut Vec<f32>) {
        let inner = qkv.len() / 3;
        self.push(&qkv[inner..2 * inner], &qkv[2 * inner..]);
        dispatch!(Level::new(), simd => self.read(simd, &qkv[..inner], size, scores, output));
    }

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, queries: &[f32], size: usize, scores: &mut Vec<Lanes>, output: &mut Vec<f32>) {
        let inner = queries.len();
        let scale = 1.0 / (size as f32).sqrt();
        let blocks = self.positions.div_ceil(LANES);
        let last_lane = (self.positions - 1) % LANES;
        let mask = f32x16::from_fn(simd, |lane| if lane > last_lane { MASKED } else { 0.0 });
        scores.resize(blocks, [0.0; LANES]);

        for (query, head) in queries.chunks(size).zip((0..).step_by(size)) {
            for (block, score) in scores.iter_mut().enumerate() {
                let mut sum = if block + 1 == blocks { mask } else { f32x16::splat(simd, 0.0) };
                for (&entry, keys) in query.iter().zip(&self.keys[block * inner + head..]) {
                    sum = f32x16::load_array_ref(simd, keys).mul_add(entry, sum);
                }
                sum.store_array(score);
            }
            let max = f32x16::splat(simd, maxima(simd, scores).reduce_max());
            let share = 1.0 / exponentiate(simd, scores, max, scale).reduce_sum();

            for coordinate in head..head + size {
                let mut sum = f32x16::splat(simd, 0.0);
                for (block, weights) in scores.iter().enumerate() {
                    let values = f32x16::load_array_ref(simd, &self.values[block * inner + coordinate]);
                    sum = values.mul_add(f32x16::load_array_ref(simd, weights), sum);
                }
                output.push(share * sum.reduce_sum());
            }
        }
    }
}
