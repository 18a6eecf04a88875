//! GPT-2 (Radford et al., 2019), over one flat vector of weights.
//!
//! Its passes are written out, rather than left to a library, so that a [`Tape`] can be at once the key/value cache of
//! sampling and the record for the backward pass. Answers share the rows of their prompt, and nothing is padded.

mod attention;
mod layers;

use crate::simd::{add_scaled, gelu_with_derivatives, multiply};
use attention::{Attention, Forest};
use layers::{LayerNorm, Linear, NormTrace};
use serde::{Deserialize, Serialize};
use talweg_core::vectors::Block;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shape {
    pub layers: usize,
    /// A multiple of `heads`.
    pub width: usize,
    pub heads: usize,
    pub vocabulary: usize,
    pub positions: usize,
    /// The most numeric features of a token. They enter through a linear map.
    pub features: usize,
}

/// What a block of weights does, which decides how it starts and whether it decays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Embedding,
    Qkv,
    MlpUp,
    /// A matrix that writes to the residual stream.
    Projection,
    Gain,
    Bias,
}

#[derive(Clone, Debug)]
struct Layer {
    attention_norm: LayerNorm,
    qkv: Linear,
    attention_output: Linear,
    mlp_norm: LayerNorm,
    mlp_up: Linear,
    mlp_down: Linear,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Shape", into = "Shape")]
pub struct Transformer {
    pub shape: Shape,
    /// In the order of a GPT-2 checkpoint, and then the map of the features.
    pub blocks: Vec<(Block, Role)>,
    tokens: Block,
    positions: Block,
    layers: Vec<Layer>,
    final_norm: LayerNorm,
    features: Block,
}

impl From<Shape> for Transformer {
    fn from(shape: Shape) -> Self {
        Self::new(shape)
    }
}

impl From<Transformer> for Shape {
    fn from(model: Transformer) -> Self {
        model.shape
    }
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

    fn norm(&mut self, width: usize) -> LayerNorm {
        LayerNorm { gain: self.block(1, width, Role::Gain), bias: self.block(1, width, Role::Bias) }
    }
}

/// glibc hands a freed tape back to the system, and the next step's page faults then take as long as its arithmetic.
/// It keeps up to twice the largest block that was ever freed, so this frees a large one, which is never touched.
fn keep_freed_memory() {
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    }
}

impl Transformer {
    pub fn new(shape: Shape) -> Self {
        keep_freed_memory();
        let mut layout = Layout::default();
        let width = shape.width;
        let [tokens, positions] =
            [shape.vocabulary, shape.positions].map(|rows| layout.block(rows, width, Role::Embedding));
        let layer = |_| Layer {
            attention_norm: layout.norm(width),
            qkv: layout.linear(width, 3 * width, Role::Qkv),
            attention_output: layout.linear(width, width, Role::Projection),
            mlp_norm: layout.norm(width),
            mlp_up: layout.linear(width, 4 * width, Role::MlpUp),
            mlp_down: layout.linear(4 * width, width, Role::Projection),
        };
        let layers = (0..shape.layers).map(layer).collect();
        let final_norm = layout.norm(width);
        let features = layout.block(shape.features, width, Role::Embedding);
        Self { shape, blocks: layout.0, tokens, positions, layers, final_norm, features }
    }

    pub fn size(&self) -> usize {
        self.features.range().end
    }

    /// An empty tape, with room for so many `rows`. It can grow beyond them.
    pub fn tape<'a>(&'a self, weights: &'a [f32], rows: usize) -> Tape<'a> {
        let Shape { width, heads, .. } = self.shape;
        let trace = |_| LayerTrace {
            attention_norm: NormTrace::with_capacity(rows, width),
            attention: Attention::with_capacity(rows, width, heads),
            mlp_norm: NormTrace::with_capacity(rows, width),
            activations: Vec::with_capacity(4 * rows * width),
            activation_derivatives: Vec::with_capacity(4 * rows * width),
        };
        Tape {
            model: self,
            weights,
            forest: Forest::default(),
            context_rows: 0,
            embedding_terms: vec![],
            traces: self.layers.iter().map(trace).collect(),
            final_trace: NormTrace::with_capacity(rows, width),
        }
    }

    /// A tape that starts with rows for the `context`. They get no logits, which spares them most of the last layer.
    pub fn tape_after<'a>(&'a self, weights: &'a [f32], rows: usize, context: &[Token]) -> Tape<'a> {
        let mut tape = Tape { context_rows: context.len(), ..self.tape(weights, rows) };
        let mut x = tape.embed(context);
        for (index, (layer, trace)) in self.layers.iter().zip(&mut tape.traces).enumerate() {
            if index + 1 < self.layers.len() {
                layer.forward(weights, &tape.forest, &mut x, trace);
            } else {
                let qkv = layer.queries_keys_and_values(weights, &x, trace);
                trace.attention.add_context(&qkv);
            }
        }
        tape
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub id: usize,
    pub features: &'a [f32],
    /// The row before it in its text.
    pub parent: Option<usize>,
}

/// What one layer has computed.
struct LayerTrace {
    attention_norm: NormTrace,
    attention: Attention,
    mlp_norm: NormTrace,
    activations: Vec<f32>,
    activation_derivatives: Vec<f32>,
}

/// One of the vectors that add up to a row's embedding.
struct EmbeddingTerm {
    row: usize,
    /// The index of the vector's first weight.
    first: usize,
    factor: f32,
}

/// A forward pass that grows, by a row for each token.
pub struct Tape<'a> {
    model: &'a Transformer,
    weights: &'a [f32],
    forest: Forest,
    /// The first rows, which have no logits.
    context_rows: usize,
    embedding_terms: Vec<EmbeddingTerm>,
    traces: Vec<LayerTrace>,
    final_trace: NormTrace,
}

impl Layer {
    fn queries_keys_and_values(&self, weights: &[f32], x: &[f32], trace: &mut LayerTrace) -> Vec<f32> {
        self.qkv.forward(weights, self.attention_norm.forward(weights, x, &mut trace.attention_norm))
    }

    /// Takes the residual stream `x` of the forest's last rows through the layer.
    fn forward(&self, weights: &[f32], forest: &Forest, x: &mut [f32], trace: &mut LayerTrace) {
        let qkv = self.queries_keys_and_values(weights, x, trace);
        self.attention_output.add_output(weights, trace.attention.forward(forest, &qkv), x);

        let normed = self.mlp_norm.forward(weights, x, &mut trace.mlp_norm);
        let first = trace.activations.len();
        trace.activations.resize(first + 4 * x.len(), 0.0);
        let hidden = &mut trace.activations[first..];
        self.mlp_up.add_output(weights, normed, hidden);
        gelu_with_derivatives(hidden, &mut trace.activation_derivatives);
        self.mlp_down.add_output(weights, hidden, x);
    }
}

impl Tape<'_> {
    pub fn rows(&self) -> usize {
        self.forest.rows()
    }

    fn embed(&mut self, tokens: &[Token]) -> Vec<f32> {
        let model = self.model;
        let width = model.shape.width;
        let mut x = vec![0.0; tokens.len() * width];
        for (token, embedding) in tokens.iter().zip(x.chunks_mut(width)) {
            let row = self.forest.rows();
            self.forest.push(token.parent);
            let position = self.forest.path(row).len() - 1;

            let mut add_term = |block: Block, index: usize, factor: f32| {
                let first = block.first + index * width;
                add_scaled(embedding, factor, &self.weights[first..][..width]);
                self.embedding_terms.push(EmbeddingTerm { row, first, factor });
            };
            add_term(model.tokens, token.id, 1.0);
            add_term(model.positions, position, 1.0);
            for (index, &feature) in token.features.iter().enumerate() {
                if feature != 0.0 {
                    add_term(model.features, index, feature);
                }
            }
        }
        x
    }

    /// Adds rows for the `tokens`, which must fit the model's shape, and returns their logits.
    pub fn extend(&mut self, tokens: &[Token]) -> Vec<f32> {
        let mut x = self.embed(tokens);
        let model = self.model;
        let weights = self.weights;
        for (layer, trace) in model.layers.iter().zip(&mut self.traces) {
            layer.forward(weights, &self.forest, &mut x, trace);
        }
        layers::logits(model.tokens, weights, model.final_norm.forward(weights, &x, &mut self.final_trace))
    }

    /// Adds a loss's gradient in the weights to `gradient`, given its gradient in all the logits so far.
    pub fn backward(&self, d_logits: &[f32], gradient: &mut [f32]) {
        let model = self.model;
        let weights = self.weights;
        let width = model.shape.width;
        let mut dx = vec![0.0; self.rows() * width];
        let dy = layers::logits_backward(model.tokens, weights, &self.final_trace.output, d_logits, gradient);
        model.final_norm.backward(weights, &self.final_trace, dy, &mut dx[self.context_rows * width..], gradient);
        for (layer, trace) in model.layers.iter().zip(&self.traces).rev() {
            // In the last layer, the context's rows end at their keys and values.
            let d_output = &mut dx[self.rows() * width - trace.attention.output.len()..];
            let mut dy = layer.mlp_down.backward(weights, &trace.activations, d_output, gradient);
            multiply(&mut dy, &trace.activation_derivatives);
            let dy = layer.mlp_up.backward(weights, &trace.mlp_norm.output, &dy, gradient);
            layer.mlp_norm.backward(weights, &trace.mlp_norm, dy, d_output, gradient);

            let dy = layer.attention_output.backward(weights, &trace.attention.output, d_output, gradient);
            let dy = trace.attention.backward(&self.forest, &dy);
            let dy = layer.qkv.backward(weights, &trace.attention_norm.output, &dy, gradient);
            layer.attention_norm.backward(weights, &trace.attention_norm, dy, &mut dx, gradient);
        }
        for &EmbeddingTerm { row, first, factor } in &self.embedding_terms {
            add_scaled(&mut gradient[first..][..width], factor, &dx[row * width..][..width]);
        }
    }
}
