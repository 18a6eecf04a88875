//! Causal attention over a forest of rows, in which each row reads its ancestors and itself.
//!
//! Heads are narrow and paths are short, so each lane holds a head, and no sum runs across the lanes.

use crate::simd::{Exp, LANES, greater_of_four, transposed};
use fearless_simd::{Level, dispatch, f32x4, f32x16, prelude::*};
use std::ops::Range;

/// One number for each of four heads.
type Quad = [f32; 4];

#[derive(Default)]
pub struct Forest {
    /// Each row's part of `ancestors`.
    spans: Vec<Range<usize>>,
    ancestors: Vec<usize>,
}

impl Forest {
    pub fn rows(&self) -> usize {
        self.spans.len()
    }

    pub fn push(&mut self, parent: Option<usize>) {
        let first = self.ancestors.len();
        self.ancestors.extend_from_within(parent.map_or(0..0, |parent| self.spans[parent].clone()));
        self.ancestors.push(self.rows());
        self.spans.push(first..self.ancestors.len());
    }

    pub fn position(&self, row: usize) -> usize {
        self.spans[row].len() - 1
    }

    /// The rows from the root to this one.
    pub fn path(&self, row: usize) -> &[usize] {
        &self.ancestors[self.spans[row].clone()]
    }
}

/// How the heads lie in quads: in groups of four, of which the last is padded, with a quad for each coordinate.
#[derive(Clone, Copy)]
struct HeadLayout {
    count: usize,
    size: usize,
}

impl HeadLayout {
    fn groups(self) -> usize {
        self.count.div_ceil(4)
    }

    /// Whether the heads split into squares of four heads and four coordinates, which SIMD can transpose.
    fn are_squares(self) -> bool {
        self.count.is_multiple_of(4) && self.size.is_multiple_of(4)
    }

    /// Appends the quads of `vectors`, each of which has all heads one after another.
    fn interleave(self, vectors: &[f32], quads: &mut Vec<Quad>) {
        if self.are_squares() {
            let squares = self.size / 4;
            return dispatch!(Level::new(), simd => {
                for group in vectors.as_chunks().0.chunks_exact(self.size) {
                    for square in 0..squares {
                        quads.extend(transposed(simd, std::array::from_fn(|head| &group[head * squares + square])));
                    }
                }
            });
        }
        for group in vectors.chunks_exact(self.count * self.size).flat_map(|vector| vector.chunks(4 * self.size)) {
            let entry = |lane: usize, coordinate: usize| group.get(lane * self.size + coordinate).copied();
            let quad = |coordinate| std::array::from_fn(|lane| entry(lane, coordinate).unwrap_or(0.0));
            quads.extend((0..self.size).map(quad));
        }
    }

    /// The inverse of [`interleave`](Self::interleave).
    fn separate(self, quads: &[Quad], vectors: &mut Vec<f32>) {
        if self.are_squares() {
            let first = vectors.len();
            vectors.resize(first + 4 * quads.len(), 0.0);
            let groups = vectors[first..].as_chunks_mut().0.chunks_exact_mut(self.size);
            return dispatch!(Level::new(), simd => {
                for (group, quads) in groups.zip(quads.chunks_exact(self.size)) {
                    for (square, quads) in quads.as_chunks().0.iter().enumerate() {
                        for (head, four) in transposed(simd, quads.each_ref()).into_iter().enumerate() {
                            group[head * (self.size / 4) + square] = four;
                        }
                    }
                }
            });
        }
        for vector in quads.chunks_exact(self.groups() * self.size) {
            for head in 0..self.count {
                vectors.extend(vector[head / 4 * self.size..][..self.size].iter().map(|quad| quad[head % 4]));
            }
        }
    }

    /// Where a group's `part` of a row lies among the quads of queries, keys and values.
    #[inline(always)]
    fn range(self, row: usize, part: usize, group: usize) -> Range<usize> {
        let first = ((3 * row + part) * self.groups() + group) * self.size;
        first..first + self.size
    }
}

const QUERY: usize = 0;
const KEY: usize = 1;
const VALUE: usize = 2;

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[Quad], b: &[Quad]) -> f32x4<S> {
    let mut sum = f32x4::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sum = f32x4::load_array_ref(simd, a).mul_add(f32x4::load_array_ref(simd, b), sum);
    }
    sum
}

#[inline(always)]
fn add_scaled<S: Simd>(simd: S, sum: &mut [Quad], factor: f32x4<S>, term: &[Quad]) {
    for (sum, term) in sum.iter_mut().zip(term) {
        factor.mul_add(f32x4::load_array_ref(simd, term), f32x4::load_array_ref(simd, sum)).store_array(sum);
    }
}

/// One layer's attention for all rows so far.
pub struct Attention {
    heads: HeadLayout,
    /// A row has all queries, then all keys, then all values.
    qkv: Vec<Quad>,
    /// By attending row, group and ancestor.
    probabilities: Vec<Quad>,
    /// For the attending rows, which are the last ones.
    pub output: Vec<f32>,
}

impl Attention {
    /// Each of the `count` heads has keys and values of its own.
    pub fn with_capacity(rows: usize, count: usize, size: usize) -> Self {
        let heads = HeadLayout { count, size };
        let qkv = Vec::with_capacity(3 * rows * heads.groups() * heads.size);
        Self { heads, qkv, probabilities: vec![], output: Vec::with_capacity(rows * count * size) }
    }

    fn scale(&self) -> f32 {
        1.0 / (self.heads.size as f32).sqrt()
    }

    /// Adds rows that later ones can read, but that do not attend themselves. They come before all that do.
    pub fn add_context(&mut self, qkv: &[f32]) {
        self.heads.interleave(qkv, &mut self.qkv);
    }

    /// Adds the forest's last rows, attends from them, and returns their output.
    pub fn forward(&mut self, forest: &Forest, qkv: &[f32]) -> &[f32] {
        let heads = self.heads;
        let rows = qkv.len() / (3 * heads.count * heads.size);
        heads.interleave(qkv, &mut self.qkv);

        let mut outputs = vec![[0.0; 4]; rows * heads.groups() * heads.size];
        let mut scores = vec![];
        dispatch!(Level::new(), simd => {
            for (outputs, row) in outputs.chunks_mut(heads.groups() * heads.size).zip(forest.rows() - rows..) {
                for (group, output) in outputs.chunks_mut(heads.size).enumerate() {
                    self.attend(simd, forest.path(row), group, &mut scores, output);
                }
            }
        });

        let first = self.output.len();
        heads.separate(&outputs, &mut self.output);
        &self.output[first..]
    }

    /// Attends from the end of a `path`, with one group of heads. `scores` is only room to work in.
    #[inline(always)]
    fn attend<S: Simd>(&mut self, simd: S, path: &[usize], group: usize, scores: &mut Vec<Quad>, output: &mut [Quad]) {
        let heads = self.heads;
        let scale = self.scale();
        let query = &self.qkv[heads.range(path[path.len() - 1], QUERY, group)];
        scores.resize(path.len().next_multiple_of(LANES / 4), [0.0; 4]);
        let mut max = f32x4::splat(simd, f32::MIN);
        for (score, &other) in scores.iter_mut().zip(path) {
            let product = dot(simd, query, &self.qkv[heads.range(other, KEY, group)]) * scale;
            max = greater_of_four(max, product);
            product.store_array(score);
        }
        let exp = Exp::new(simd);
        for scores in scores.as_flattened_mut().as_chunks_mut().0 {
            exp.of(f32x16::load_array_ref(simd, scores) - f32x16::block_splat(max)).store_array(scores);
        }

        let mut total = f32x4::splat(simd, 0.0);
        for power in &scores[..path.len()] {
            total += f32x4::load_array_ref(simd, power);
        }
        let share = f32x4::splat(simd, 1.0) / total;
        for (power, &other) in scores.iter().zip(path) {
            let probability = f32x4::load_array_ref(simd, power) * share;
            self.probabilities.push(probability.to_array());
            add_scaled(simd, output, probability, &self.qkv[heads.range(other, VALUE, group)]);
        }
    }

    /// The gradient in the queries, keys and values of all rows, given that in the output.
    pub fn backward(&self, forest: &Forest, d_output: &[f32]) -> Vec<f32> {
        let heads = self.heads;
        let scale = self.scale();
        let rows = d_output.len() / (heads.count * heads.size);
        let mut dy = Vec::with_capacity(rows * heads.groups() * heads.size);
        heads.interleave(d_output, &mut dy);

        let mut d_qkv = vec![[0.0; 4]; self.qkv.len()];
        let mut remaining = &self.probabilities[..];
        let mut d_probabilities = vec![];
        dispatch!(Level::new(), simd => {
            for (dy, row) in dy.chunks(heads.groups() * heads.size).zip(forest.rows() - rows..) {
                for (group, dy) in dy.chunks(heads.size).enumerate() {
                    let path = forest.path(row);
                    let probabilities;
                    (probabilities, remaining) = remaining.split_at(path.len());

                    d_probabilities.clear();
                    let mut mean = f32x4::splat(simd, 0.0);
                    for (&other, probability) in path.iter().zip(probabilities) {
                        let probability = f32x4::load_array_ref(simd, probability);
                        let value = heads.range(other, VALUE, group);
                        let d_probability = dot(simd, dy, &self.qkv[value.clone()]);
                        mean = probability.mul_add(d_probability, mean);
                        d_probabilities.push(d_probability.to_array());
                        add_scaled(simd, &mut d_qkv[value], probability, dy);
                    }

                    let query = heads.range(row, QUERY, group);
                    for ((&other, probability), &d_probability) in path.iter().zip(probabilities).zip(&d_probabilities) {
                        let excess = f32x4::load_array(simd, d_probability) - mean;
                        let d_score = f32x4::load_array_ref(simd, probability) * excess * scale;
                        let key = heads.range(other, KEY, group);
                        add_scaled(simd, &mut d_qkv[key.clone()], d_score, &self.qkv[query.clone()]);
                        add_scaled(simd, &mut d_qkv[query.clone()], d_score, &self.qkv[key]);
                    }
                }
            }
        });

        let mut gradient = Vec::with_capacity(4 * d_qkv.len());
        heads.separate(&d_qkv, &mut gradient);
        gradient
    }
}
