//! Causal attention over a forest of rows, in which each row reads its ancestors and itself.

use super::parts::{add_scaled, dot, softmax};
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

    pub fn grow(&mut self, parent: Option<usize>) {
        let first = self.ancestors.len();
        self.ancestors.extend_from_within(parent.map_or(0..0, |parent| self.spans[parent].clone()));
        self.ancestors.push(self.rows());
        self.spans.push(first..self.ancestors.len());
    }

    /// From the root to the row itself.
    pub fn line(&self, row: usize) -> &[usize] {
        &self.ancestors[self.spans[row].clone()]
    }
}

/// One layer's attention for all rows so far.
#[derive(Default)]
pub struct Attention {
    /// A row has all queries, then all keys, then all values.
    pub qkv: Vec<f32>,
    /// By row, head and ancestor.
    chances: Vec<f32>,
    pub output: Vec<f32>,
}

/// Finds the query, key and value of one head in a row.
fn places(width: usize, heads: usize, head: usize) -> [impl Fn(usize) -> Range<usize>; 3] {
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
                let [query, key, value] = places(width, heads, head);
                let line = forest.line(row);
                let start = self.chances.len();
                let query = &self.qkv[query(row)];
                self.chances.extend(line.iter().map(|&other| scale * dot(query, &self.qkv[key(other)])));
                softmax(&mut self.chances[start..]);
                for (&other, &chance) in line.iter().zip(&self.chances[start..]) {
                    add_scaled(output, chance, &self.qkv[value(other)]);
                }
            }
        }
        &self.output[first..]
    }

    /// The slopes in `qkv`, from those in the output.
    pub fn backward(&self, forest: &Forest, width: usize, heads: usize, dy: &[f32]) -> Vec<f32> {
        let size = width / heads;
        let mut slopes = vec![0.0; self.qkv.len()];
        let mut later = &self.chances[..];
        let scale = 1.0 / (size as f32).sqrt();
        for (row, (dy, outputs)) in dy.chunks(width).zip(self.output.chunks(width)).enumerate() {
            for (head, (dy, output)) in dy.chunks(size).zip(outputs.chunks(size)).enumerate() {
                let [query, key, value] = places(width, heads, head);
                let line = forest.line(row);
                let mean = dot(dy, output);
                for (&other, &chance) in line.iter().zip(later) {
                    let score_slope = scale * chance * (dot(dy, &self.qkv[value(other)]) - mean);
                    add_scaled(&mut slopes[value(other)], chance, dy);
                    add_scaled(&mut slopes[key(other)], score_slope, &self.qkv[query(row)]);
                    add_scaled(&mut slopes[query(row)], score_slope, &self.qkv[key(other)]);
                }
                later = &later[line.len()..];
            }
        }
        slopes
    }
}
