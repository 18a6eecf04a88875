//! Causal attention over a forest of rows, in which each row reads its ancestors and itself.

use super::ops::{add_scaled, dot, softmax};
use std::ops::Range;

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

    /// The rows from the root to this one.
    pub fn path(&self, row: usize) -> &[usize] {
        &self.ancestors[self.spans[row].clone()]
    }
}

/// One layer's attention for all rows so far.
#[derive(Default)]
pub struct Attention {
    /// A row has all queries, then all keys, then all values.
    pub qkv: Vec<f32>,
    /// By row, head and ancestor.
    probabilities: Vec<f32>,
    pub output: Vec<f32>,
}

/// Functions from a row to the ranges of one head's query, key and value in `qkv`.
fn head_ranges(width: usize, heads: usize, head: usize) -> [impl Fn(usize) -> Range<usize>; 3] {
    let size = width / heads;
    [0, 1, 2].map(|part| {
        move |row: usize| {
            let first = (3 * row + part) * width + head * size;
            first..first + size
        }
    })
}

impl Attention {
    /// Attends from the rows that have been added to `qkv`, and returns their output.
    pub fn forward(&mut self, forest: &Forest, width: usize, heads: usize) -> &[f32] {
        let first = self.output.len();
        let size = width / heads;
        let scale = 1.0 / (size as f32).sqrt();
        self.output.resize(forest.rows() * width, 0.0);
        for (outputs, row) in self.output[first..].chunks_mut(width).zip(first / width..) {
            for (head, output) in outputs.chunks_mut(size).enumerate() {
                let [query, key, value] = head_ranges(width, heads, head);
                let path = forest.path(row);
                let start = self.probabilities.len();
                let query = &self.qkv[query(row)];
                self.probabilities.extend(path.iter().map(|&other| scale * dot(query, &self.qkv[key(other)])));
                softmax(&mut self.probabilities[start..]);
                for (&other, &probability) in path.iter().zip(&self.probabilities[start..]) {
                    add_scaled(output, probability, &self.qkv[value(other)]);
                }
            }
        }
        &self.output[first..]
    }

    /// The gradient in `qkv`, given that in the output.
    pub fn backward(&self, forest: &Forest, width: usize, heads: usize, dy: &[f32]) -> Vec<f32> {
        let size = width / heads;
        let mut d_qkv = vec![0.0; self.qkv.len()];
        let mut remaining = &self.probabilities[..];
        let scale = 1.0 / (size as f32).sqrt();
        for (row, (dy, outputs)) in dy.chunks(width).zip(self.output.chunks(width)).enumerate() {
            for (head, (dy, output)) in dy.chunks(size).zip(outputs.chunks(size)).enumerate() {
                let [query, key, value] = head_ranges(width, heads, head);
                let path = forest.path(row);
                let mean = dot(dy, output);
                for (&other, &probability) in path.iter().zip(remaining) {
                    let d_score = scale * probability * (dot(dy, &self.qkv[value(other)]) - mean);
                    add_scaled(&mut d_qkv[value(other)], probability, dy);
                    add_scaled(&mut d_qkv[key(other)], d_score, &self.qkv[query(row)]);
                    add_scaled(&mut d_qkv[query(row)], d_score, &self.qkv[key(other)]);
                }
                remaining = &remaining[path.len()..];
            }
        }
        d_qkv
    }
}
