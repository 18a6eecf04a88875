//! GPT-2 (Radford et al., 2019), over one flat vector of weights.
//!
//! Its passes are written out, rather than left to Burn, so that a [`Tape`] can be at once the key/value cache of
//! sampling and the record for the backward pass. Answers share the rows of their prompt, and nothing is padded.

mod attention;
pub mod parts;

use attention::{Attention, Forest};
use parts::{Linear, Norm, Normed, add_scaled};
use talweg_core::vectors::Block;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub layers: usize,
    /// A multiple of `heads`.
    pub width: usize,
    pub heads: usize,
    pub vocabulary: usize,
    pub positions: usize,
    /// The most numbers that a token may bring along, which enter through a linear map.
    pub fields: usize,
}

/// What a block of weights does, which decides how it starts and whether it decays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Embedding,
    Attention,
    Widening,
    /// A matrix that writes to the residual stream.
    Projection,
    Gain,
    Bias,
}

#[derive(Clone, Debug)]
struct Layer {
    first_norm: Norm,
    qkv: Linear,
    mixing: Linear,
    second_norm: Norm,
    widening: Linear,
    narrowing: Linear,
}

#[derive(Clone, Debug)]
pub struct Transformer {
    pub shape: Shape,
    /// In the order of a GPT-2 checkpoint, and then the map of the fields.
    pub blocks: Vec<(Block, Role)>,
    tokens: Block,
    positions: Block,
    layers: Vec<Layer>,
    last_norm: Norm,
    fields: Block,
}

#[derive(Default)]
struct Layout(Vec<(Block, Role)>);

impl Layout {
    fn block(&mut self, rows: usize, columns: usize, role: Role) -> Block {
        let block = Block { first: self.0.last().map_or(0, |(last, _)| last.range().end), rows, columns };
        self.0.push((block, role));
        block
    }

    fn linear(&mut self, inputs: usize, outputs: usize, role: Role) -> Linear {
        Linear { matrix: self.block(inputs, outputs, role), bias: self.block(1, outputs, Role::Bias) }
    }

    fn norm(&mut self, width: usize) -> Norm {
        Norm { gain: self.block(1, width, Role::Gain), bias: self.block(1, width, Role::Bias) }
    }
}

impl Transformer {
    pub fn new(shape: Shape) -> Self {
        let mut layout = Layout::default();
        let width = shape.width;
        let [tokens, positions] =
            [shape.vocabulary, shape.positions].map(|rows| layout.block(rows, width, Role::Embedding));
        let layer = |_| Layer {
            first_norm: layout.norm(width),
            qkv: layout.linear(width, 3 * width, Role::Attention),
            mixing: layout.linear(width, width, Role::Projection),
            second_norm: layout.norm(width),
            widening: layout.linear(width, 4 * width, Role::Widening),
            narrowing: layout.linear(4 * width, width, Role::Projection),
        };
        let layers = (0..shape.layers).map(layer).collect();
        let last_norm = layout.norm(width);
        let fields = layout.block(shape.fields, width, Role::Embedding);
        Self { shape, blocks: layout.0, tokens, positions, layers, last_norm, fields }
    }

    pub fn size(&self) -> usize {
        self.fields.range().end
    }

    pub fn tape<'a>(&'a self, weights: &'a [f32]) -> Tape<'a> {
        let traces = self.layers.iter().map(|_| Trace::default()).collect();
        Tape { model: self, weights, forest: Forest::default(), sources: vec![], traces, last: Normed::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub id: usize,
    pub fields: &'a [f32],
    /// The row before it in its text.
    pub parent: Option<usize>,
}

/// What one layer has computed.
#[derive(Default)]
struct Trace {
    first_norm: Normed,
    attention: Attention,
    second_norm: Normed,
    activations: Vec<f32>,
    activation_slopes: Vec<f32>,
}

/// A forward pass that grows, by a row for each token.
pub struct Tape<'a> {
    model: &'a Transformer,
    weights: &'a [f32],
    forest: Forest,
    /// The terms of the rows' embeddings: a row, the first weight of a vector, and its factor.
    sources: Vec<(usize, usize, f32)>,
    traces: Vec<Trace>,
    last: Normed,
}

/// Spares a copy of the first rows, which are often all.
fn append(kept: &mut Vec<f32>, rows: Vec<f32>) {
    if kept.is_empty() { *kept = rows } else { kept.extend(rows) }
}

impl Tape<'_> {
    pub fn rows(&self) -> usize {
        self.forest.rows()
    }

    fn embed(&mut self, tokens: &[Token]) -> Vec<f32> {
        let Transformer { shape: Shape { width, .. }, tokens: ids, positions, fields, .. } = self.model;
        let first = self.rows();
        let mut x = vec![0.0; tokens.len() * width];
        let known = self.sources.len();
        for (row, token) in (first..).zip(tokens) {
            self.forest.grow(token.parent);
            let place = self.forest.line(row).len() - 1;
            let brought = token.fields.iter().enumerate().map(|(index, &factor)| (fields, index, factor));
            let terms =
                [(ids, token.id, 1.0), (positions, place, 1.0)].into_iter().chain(brought).filter(|term| term.2 != 0.0);
            self.sources.extend(terms.map(|(block, index, factor)| (row, block.first + index * width, factor)));
        }
        for &(row, vector, factor) in &self.sources[known..] {
            add_scaled(&mut x[(row - first) * width..][..*width], factor, &self.weights[vector..][..*width]);
        }
        x
    }

    /// Adds rows for the `tokens`, which must fit the model's shape, and returns their logits.
    pub fn extend(&mut self, tokens: &[Token]) -> Vec<f32> {
        let mut x = self.embed(tokens);
        let model = self.model;
        let weights = self.weights;
        for (layer, trace) in model.layers.iter().zip(&mut self.traces) {
            let normed = layer.first_norm.forward(weights, &x, &mut trace.first_norm);
            append(&mut trace.attention.qkv, layer.qkv.forward(weights, normed));
            let attended = trace.attention.forward(&self.forest, model.shape.width, model.shape.heads);
            add_scaled(&mut x, 1.0, &layer.mixing.forward(weights, attended));

            let normed = layer.second_norm.forward(weights, &x, &mut trace.second_norm);
            let mut hidden = layer.widening.forward(weights, normed);
            append(&mut trace.activation_slopes, parts::gelu_with_slopes(&mut hidden));
            add_scaled(&mut x, 1.0, &layer.narrowing.forward(weights, &hidden));
            append(&mut trace.activations, hidden);
        }
        parts::logits(model.tokens, weights, model.last_norm.forward(weights, &x, &mut self.last))
    }

    /// Adds to `gradient` that of a loss with these `slopes` in the logits of all rows.
    pub fn backward(&self, slopes: &[f32], gradient: &mut [f32]) {
        let model = self.model;
        let weights = self.weights;
        let Shape { width, heads, .. } = self.model.shape;
        let mut dx = vec![0.0; self.rows() * width];
        let dy = parts::logits_backward(model.tokens, weights, &self.last.output, slopes, gradient);
        model.last_norm.backward(weights, &self.last, dy, &mut dx, gradient);
        for (layer, trace) in model.layers.iter().zip(&self.traces).rev() {
            let mut dy = layer.narrowing.backward(weights, &trace.activations, &dx, gradient);
            dy.iter_mut().zip(&trace.activation_slopes).for_each(|(dy, slope)| *dy *= slope);
            let dy = layer.widening.backward(weights, &trace.second_norm.output, &dy, gradient);
            layer.second_norm.backward(weights, &trace.second_norm, dy, &mut dx, gradient);

            let dy = layer.mixing.backward(weights, &trace.attention.output, &dx, gradient);
            let dy = trace.attention.backward(&self.forest, width, heads, &dy);
            let dy = layer.qkv.backward(weights, &trace.first_norm.output, &dy, gradient);
            layer.first_norm.backward(weights, &trace.first_norm, dy, &mut dx, gradient);
        }
        for &(row, vector, factor) in &self.sources {
            add_scaled(&mut gradient[vector..][..width], factor, &dx[row * width..][..width]);
        }
    }
}
