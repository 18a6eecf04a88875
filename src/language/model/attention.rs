//! Causal attention for inference. Heads are too narrow for SIMD, so the lanes hold positions.
//!
//! A row of `qkv` has all queries, then all keys, then all values.

use super::{Heads, WINDOW};
use crate::parallel;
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

/// What the heads read at up to 16 positions from `first` on, which fill the `output`. Each lane holds a query.
fn attend_from_block(heads: &Heads, qkv: Matrix, first: usize, output: &mut [f32]) {
    let size = heads.size;
    let query_width = heads.query_width();
    let key_width = heads.key_width();
    let scale = 1.0 / (size as f32).sqrt();
    let end = first + output.len() / query_width;
    let mut queries = vec![];
    let mut scores = vec![];
    let mut sums = vec![];

    for (query, key_offset) in (0..).step_by(size).zip(heads.key_offsets()) {
        let key = query_width + key_offset;
        let value = key + key_width;
        qkv.part(first..end, query..query + size).transposed().pack(&mut queries);
        scores.clear();
        scores.resize(end, [0.0; LANES]);
        add_panel_product(&mut scores, qkv.part(0..end, key..key + size), &queries);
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
        add_panel_product(&mut sums, qkv.part(0..end, value..value + size).transposed(), &scores);
        for ((lane, row), total) in (0..LANES).zip(output.chunks_exact_mut(query_width)).zip(totals) {
            let share = 1.0 / total;
            for (output, sum) in row[query..].iter_mut().zip(&sums) {
                *output = share * sum[lane];
            }
        }
    }
}

/// What the heads read at each position of a whole text.
pub(super) fn attend_to_text(heads: &Heads, qkv: &[f32]) -> Vec<f32> {
    let qkv = Matrix::new(qkv, heads.qkv_width());
    let mut output = vec![0.0; qkv.rows() * heads.query_width()];
    let blocks = output.chunks_mut(LANES * heads.query_width()).enumerate();
    parallel::map(blocks, |(block, output)| attend_from_block(heads, qkv, block * LANES, output));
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
        let width = key.len();
        let first = self.positions / LANES * width;
        let lane = self.positions % LANES;
        for (coordinates, new) in [(&mut self.keys, key), (&mut self.values, value)] {
            if coordinates.is_empty() {
                coordinates.reserve(WINDOW / LANES * width);
            }
            coordinates.resize(first + width, [0.0; LANES]);
            for (coordinate, &entry) in coordinates[first..].iter_mut().zip(new) {
                coordinate[lane] = entry;
            }
        }
        self.positions += 1;
    }

    /// Adds a position for each row of `qkv`, and returns what the heads read there.
    pub(super) fn attend(&mut self, heads: &Heads, qkv: &mut [f32]) -> Vec<f32> {
        let query_width = heads.query_width();
        let key_width = heads.key_width();
        let row_width = query_width + 2 * key_width;
        let first = self.positions;
        for row in qkv.chunks_mut(row_width) {
            heads.rotate(row, self.positions as f32);
            let (key, value) = row[query_width..].split_at(key_width);
            self.push(key, value);
        }

        let key_offsets = &heads.key_offsets();
        let mut output = vec![0.0; qkv.len() / row_width * query_width];
        parallel::map(
            output.chunks_mut(query_width).zip(qkv.chunks(row_width)).zip(first..),
            |((output, row), position)| {
                let mut scores = vec![[0.0; LANES]; position / LANES + 1];
                let queries = row.chunks(heads.size).zip(key_offsets);
                dispatch!(Level::new(), simd => {
                    for (output, (query, &offset)) in output.chunks_mut(heads.size).zip(queries) {
                        let head = CachedHead { keys: &self.keys[offset..], values: &self.values[offset..], stride: key_width };
                        head.read(simd, query, position, &mut scores, output);
                    }
                });
            },
        );
        output
    }
}

/// One head's part of a [`KvCache`].
struct CachedHead<'a> {
    keys: &'a [Lanes],
    values: &'a [Lanes],
    /// From one block of positions to the next.
    stride: usize,
}

impl CachedHead<'_> {
    /// Attends from a `position`. `scores` is only room to work in, for the blocks up to there.
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, query: &[f32], position: usize, scores: &mut [Lanes], output: &mut [f32]) {
        let scale = 1.0 / (query.len() as f32).sqrt();
        let mask = f32x16::from_fn(simd, |lane| if lane > position % LANES { MASKED } else { 0.0 });
        for (block, score) in scores.iter_mut().enumerate() {
            let mut sum = if block == position / LANES { mask } else { f32x16::splat(simd, 0.0) };
            for (&entry, keys) in query.iter().zip(&self.keys[block * self.stride..]) {
                sum = f32x16::load_array_ref(simd, keys).mul_add(entry, sum);
            }
            sum.store_array(score);
        }
        let max = f32x16::splat(simd, maxima(simd, scores).reduce_max());
        let share = 1.0 / exponentiate(simd, scores, max, scale).reduce_sum();

        for (coordinate, output) in output.iter_mut().enumerate() {
            let mut sum = f32x16::splat(simd, 0.0);
            for (block, weights) in scores.iter().enumerate() {
                let values = f32x16::load_array_ref(simd, &self.values[block * self.stride + coordinate]);
                sum = values.mul_add(f32x16::load_array_ref(simd, weights), sum);
            }
            *output = share * sum.reduce_sum();
        }
    }
}
