//! A transformer for training, over one flat vector of weights.
//!
//! Its passes are written out, rather than left to a library, so that a [`Tape`] can be at once the key/value cache of
//! sampling and the record for the backward pass. Answers share the rows of their prompt, and nothing is padded.

mod attention;
mod block;
mod layers;

use crate::model::{Architecture, Role, Units};
use crate::simd::add_scaled;
use attention::Forest;
use block::{Layer, LayerTrace, Projections};
use layers::{Linear, Norm, NormTrace};
use serde::{Deserialize, Serialize};
use talweg_core::vectors::Block;

/// An architecture, and the most numeric features of a token. They enter through a linear map.
type Description = (Architecture, usize);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Description", into = "Description")]
pub struct Transformer {
    pub architecture: Architecture,
    /// Where each of the architecture's parameters lies, and then the map of the features.
    pub blocks: Vec<(Block, Role)>,
    tokens: Block,
    positions: Block,
    layers: Vec<Layer>,
    final_norm: Norm,
    /// The embeddings that give the logits.
    output: Block,
    features: Block,
}

impl From<Description> for Transformer {
    fn from((architecture, features): Description) -> Self {
        Self::new(architecture, features)
    }
}

impl From<Transformer> for Description {
    fn from(model: Transformer) -> Self {
        (model.architecture, model.features.rows)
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
    /// Each sublayer of the `architecture` has units.
    pub fn new(architecture: Architecture, features: usize) -> Self {
        keep_freed_memory();
        let parameters = architecture.parameters().into_iter().map(|own| (own.role, own.rows, own.columns));
        let mut blocks: Vec<(Block, Role)> = vec![];
        for (role, rows, columns) in parameters.chain([(Role::Tokens, features, architecture.width)]) {
            let first = blocks.last().map_or(0, |(last, _)| last.range().end);
            blocks.push((Block { first, rows, columns }, role));
        }

        let normalization = architecture.normalization();
        let mut remaining = blocks.iter();
        let mut next = || remaining.next().expect("every parameter").0;
        let tokens = next();
        let positions = next();
        let mut layers = vec![];
        for block in architecture.sublayers.chunks(2) {
            let [Units::Heads(heads), Units::Neurons(neurons)] = block else { continue };
            let [attention, mlp] = std::array::from_fn(|_| Projections {
                norm: Norm { normalization, gain: next(), bias: next() },
                up: Linear { matrix: next(), bias: next() },
                down: Linear { matrix: next(), bias: next() },
            });
            layers.push(Layer { heads: heads.clone(), attention, neurons: *neurons, mlp });
        }
        let final_norm = Norm { normalization, gain: next(), bias: next() };
        let untied_output = next();
        let output = if architecture.is_tied { tokens } else { untied_output };
        let features = next();
        Self { architecture, blocks, tokens, positions, layers, final_norm, output, features }
    }

    pub fn size(&self) -> usize {
        self.features.range().end
    }

    /// An empty tape, with room for so many `rows`. It can grow beyond them.
    pub fn tape<'a>(&'a self, weights: &'a [f32], rows: usize) -> Tape<'a> {
        let width = self.architecture.width;
        Tape {
            model: self,
            weights,
            forest: Forest::default(),
            context_rows: 0,
            embedding_terms: vec![],
            traces: self.layers.iter().map(|layer| layer.trace(rows, width)).collect(),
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
                layer.add_context(weights, &tape.forest, &x, trace);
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

impl Tape<'_> {
    pub fn rows(&self) -> usize {
        self.forest.rows()
    }

    fn embed(&mut self, tokens: &[Token]) -> Vec<f32> {
        let model = self.model;
        let width = model.architecture.width;
        let mut x = vec![0.0; tokens.len() * width];
        for (token, embedding) in tokens.iter().zip(x.chunks_mut(width)) {
            let row = self.forest.rows();
            self.forest.push(token.parent);
            let position = self.forest.position(row);

            let mut add_term = |block: Block, index: usize, factor: f32| {
                let first = block.first + index * width;
                add_scaled(embedding, factor, &self.weights[first..][..width]);
                self.embedding_terms.push(EmbeddingTerm { row, first, factor });
            };
            add_term(model.tokens, token.id, 1.0);
            if model.positions.rows > 0 {
                add_term(model.positions, position, 1.0);
            }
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
        layers::logits(model.output, weights, model.final_norm.forward(weights, &x, &mut self.final_trace))
    }

    /// Adds a loss's gradient in the weights to `gradient`, given its gradient in all the logits so far.
    pub fn backward(&self, d_logits: &[f32], gradient: &mut [f32]) {
        let model = self.model;
        let weights = self.weights;
        let width = model.architecture.width;
        let mut dx = vec![0.0; self.rows() * width];
        let dy = layers::logits_backward(model.output, weights, &self.final_trace.output, d_logits, gradient);
        model.final_norm.backward(weights, &self.final_trace, dy, &mut dx[self.context_rows * width..], gradient);
        for (layer, trace) in model.layers.iter().zip(&self.traces).rev() {
            layer.backward(weights, &self.forest, trace, &mut dx, gradient);
        }
        for &EmbeddingTerm { row, first, factor } in &self.embedding_terms {
            add_scaled(&mut gradient[first..][..width], factor, &dx[row * width..][..width]);
        }
    }
}
