//! A transformer for inference. Models share their parts, so one with other sublayers costs nothing to make.

use super::{Architecture, Biases, KvCache, Norm, Precision, Sublayer, Units};
use crate::parallel::{self, Threads};
use crate::simd::{Linear, Matrix, add_scaled};
use std::sync::Arc;

/// With more weights, a model's products are worth sharing among threads. Smaller ones run side by side instead.
const LARGE_WEIGHTS: u64 = 12_000_000;
/// The windows that a large model reads side by side, before a run can pause or end.
const LARGE_BATCH: usize = 8;

/// What pruning leaves as it is: the embeddings and the final norm.
struct SharedParts {
    /// As the model was opened.
    architecture: Architecture,
    is_large: bool,
    /// A row for each token, and one for each learned position.
    tokens: Vec<f32>,
    positions: Vec<f32>,
    norm: Norm,
    /// A row for each token. Empty if they are tied to `tokens`.
    output_embeddings: Vec<f32>,
    /// The output's embeddings, as the layer that gives the logits.
    head: Linear,
}

#[derive(Clone)]
pub struct Model {
    shared: Arc<SharedParts>,
    /// Attention and MLP in turn.
    pub sublayers: Vec<Arc<Sublayer>>,
    /// What its weights are saved in.
    pub precision: Precision,
    threads: Threads,
}

impl Model {
    /// `parameters` are those of [`Architecture::parameters`].
    pub fn new(architecture: &Architecture, parameters: Vec<Vec<f32>>) -> Self {
        let width = architecture.width;
        let normalization = architecture.normalization();
        let mut parameters = parameters.into_iter();
        let mut next = || parameters.next().expect("every parameter");
        let tokens = next();
        let positions = next();
        let sublayer = |units: &Units| {
            let norm = Norm { normalization, gain: next(), shift: next() };
            let up = Linear::new(Matrix::with_shape(&next(), width, units.part_widths().iter().sum()), next());
            let down = Linear::new(Matrix::new(&next(), width), next());
            Arc::new(Sublayer { units: units.clone(), norm, up, down })
        };
        let sublayers = architecture.sublayers.iter().map(sublayer).collect();
        let norm = Norm { normalization, gain: next(), shift: next() };
        let output_embeddings = next();

        let table = if architecture.is_tied { &tokens } else { &output_embeddings };
        let head = Linear::new(Matrix::new(table, width).transposed(), vec![]);
        let is_large = architecture.weights() > LARGE_WEIGHTS;
        let architecture = architecture.clone();
        let shared = SharedParts { architecture, is_large, tokens, positions, norm, output_embeddings, head };
        Self { shared: Arc::new(shared), sublayers, precision: Precision::F32, threads: Threads::default() }
    }

    /// The inverse of [`new`](Self::new). Each is copied when it is reached.
    pub fn parameters(&self) -> impl Iterator<Item = Vec<f32>> {
        let SharedParts { tokens, positions, norm, output_embeddings, .. } = &*self.shared;
        let of_sublayer = |sublayer: &Arc<Sublayer>| {
            let Sublayer { norm, up, down, .. } = &**sublayer;
            [norm.gain.clone(), norm.shift.clone(), up.matrix(), up.bias.clone(), down.matrix(), down.bias.clone()]
        };
        let first = [tokens, positions].into_iter().cloned();
        let last = [&norm.gain, &norm.shift, output_embeddings].into_iter().cloned();
        first.chain(self.sublayers.iter().flat_map(of_sublayer)).chain(last)
    }

    pub fn with_sublayers(&self, sublayers: Vec<Arc<Sublayer>>) -> Self {
        Self { sublayers, ..self.clone() }
    }

    /// The same model on so many threads, if it is large.
    pub fn with_threads(self, count: usize) -> Self {
        if self.is_large() { Self { threads: Threads::new(count), ..self } } else { self }
    }

    /// The same function with blocks that are all alike: with every head, and as many neurons as the widest MLP has.
    pub fn padded(&self) -> Self {
        let architecture = self.architecture();
        let Biases { qkv, mlp, .. } = architecture.biases;
        let kinds = [(architecture.heads, qkv), (architecture.most_neurons(), mlp)];
        let sublayers = self.sublayers.iter().zip(kinds.into_iter().cycle());
        self.with_sublayers(
            sublayers.map(|(sublayer, (count, has_bias))| Arc::new(sublayer.padded(count, has_bias))).collect(),
        )
    }

    pub fn architecture(&self) -> Architecture {
        let sublayers = self.sublayers.iter().map(|sublayer| sublayer.units.clone()).collect();
        Architecture { sublayers, ..self.shared.architecture.clone() }
    }

    pub fn width(&self) -> usize {
        self.shared.architecture.width
    }

    pub fn vocabulary(&self) -> usize {
        self.shared.architecture.vocabulary
    }

    pub fn positions(&self) -> usize {
        self.shared.architecture.positions
    }

    pub fn window(&self) -> usize {
        self.shared.architecture.window()
    }

    pub fn is_large(&self) -> bool {
        self.shared.is_large
    }

    /// How many windows, or tasks of that size, to [`map`](Self::map) between two checkpoints.
    pub fn batch(&self) -> usize {
        if self.is_large() { LARGE_BATCH } else { 1 }
    }

    /// Lets `work` use the model's threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.threads.install(work)
    }

    /// Maps the `items` side by side on the model's threads.
    pub fn map<T: Send, U: Send>(
        &self,
        items: impl IntoIterator<Item = T> + Send,
        function: impl Fn(T) -> U + Send + Sync,
    ) -> Vec<U> {
        self.install(|| parallel::map(items, function))
    }

    /// The token embeddings, row by row.
    pub fn embeddings(&self) -> &[f32] {
        &self.shared.tokens
    }

    /// The rows whose products with the [`normalized`](Self::normalized) residual stream are the logits.
    pub fn output_embeddings(&self) -> &[f32] {
        if self.shared.architecture.is_tied { &self.shared.tokens } else { &self.shared.output_embeddings }
    }

    /// The residual stream before the first block, for tokens from the position `first` on.
    pub fn embed(&self, tokens: &[usize], first: usize) -> Vec<f32> {
        let width = self.width();
        let mut x = Vec::with_capacity(tokens.len() * width);
        for token in tokens {
            x.extend_from_slice(&self.shared.tokens[token * width..][..width]);
        }
        if !self.shared.positions.is_empty() {
            add_scaled(&mut x, 1.0, &self.shared.positions[first * width..][..tokens.len() * width]);
        }
        x
    }

    /// Takes embedded rows through all blocks. `caches` has a list for each sublayer, with an entry for each text.
    pub(super) fn advance(&self, x: &mut [f32], caches: &mut [Vec<KvCache>]) {
        self.install(|| {
            for (sublayer, caches) in self.sublayers.iter().zip(caches) {
                let activations = sublayer.next_activations(x, caches);
                sublayer.down.add_output(&activations, x);
            }
        });
    }

    /// The residual stream after the last block, for one text that fits the context.
    pub fn forward(&self, tokens: &[usize]) -> Vec<f32> {
        let mut x = self.embed(tokens, 0);
        self.install(|| self.sublayers.iter().for_each(|sublayer| sublayer.apply(&mut x)));
        x
    }

    /// The final norm of the last residual stream.
    pub fn normalized(&self, x: &[f32]) -> Vec<f32> {
        self.shared.norm.forward(x)
    }

    /// The logits for each row of the last residual stream.
    pub fn logits(&self, x: &[f32]) -> Vec<f32> {
        self.logits_of_normalized(&self.normalized(x))
    }

    pub fn logits_of_normalized(&self, x: &[f32]) -> Vec<f32> {
        self.install(|| self.shared.head.forward(x))
    }
}
