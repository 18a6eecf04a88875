//! GPT-2 for inference. Models share their parts, so one with other sublayers costs nothing to make.

use super::sublayer::layer_norm;
use super::{KvCache, Sublayer, Unit, WINDOW};
use crate::simd::{FEW_ROWS, Matrix, add_product, add_scaled, dot, log_softmax};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::scalar::arg_max;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Architecture {
    pub width: usize,
    pub head_size: usize,
    pub vocabulary: usize,
    pub positions: usize,
    /// The heads and the neurons of each block.
    pub blocks: Vec<[usize; 2]>,
}

impl Architecture {
    fn units(&self) -> [Unit; 2] {
        [Unit::Head(self.head_size), Unit::Neuron]
    }

    /// The names and shapes of a checkpoint's tensors.
    pub fn tensors(&self) -> Vec<(String, Vec<usize>)> {
        let width = self.width;
        let mut tensors = vec![
            ("wte.weight".into(), vec![self.vocabulary, width]),
            ("wpe.weight".into(), vec![self.positions, width]),
        ];
        let mut add = |name: String, shape: Vec<usize>| {
            let bias = shape[shape.len() - 1..].to_vec();
            tensors.extend([(format!("{name}.weight"), shape), (format!("{name}.bias"), bias)]);
        };
        for (block, counts) in self.blocks.iter().enumerate() {
            let names = [["ln_1", "attn.c_attn", "attn.c_proj"], ["ln_2", "mlp.c_fc", "mlp.c_proj"]];
            for (([norm, up, down], unit), count) in names.into_iter().zip(self.units()).zip(counts) {
                add(format!("h.{block}.{norm}"), vec![width]);
                add(format!("h.{block}.{up}"), vec![width, count * unit.rows() * unit.parts()]);
                add(format!("h.{block}.{down}"), vec![count * unit.rows(), width]);
            }
        }
        add("ln_f".into(), vec![width]);
        tensors
    }

    pub fn weights(&self) -> u64 {
        self.tensors().iter().map(|(_, shape)| shape.iter().map(|&size| size as u64).product::<u64>()).sum()
    }
}

/// The embeddings and the final layer norm.
struct EmbeddingsAndNorm {
    head_size: usize,
    /// A row for each token, and one for each position.
    tokens: Vec<f32>,
    positions: Vec<f32>,
    gain: Vec<f32>,
    shift: Vec<f32>,
}

#[derive(Clone)]
pub struct Model {
    shared: Arc<EmbeddingsAndNorm>,
    /// Attention and MLP in turn.
    pub sublayers: Vec<Arc<Sublayer>>,
}

/// Means over the tokens of a text.
pub struct Evaluation {
    /// In nats.
    pub loss: f64,
    /// The share of the tokens that the model finds the likeliest.
    pub accuracy: f64,
}

/// The distribution of the next token.
pub struct Prediction {
    pub log_probabilities: Vec<f32>,
    pub probabilities: Vec<f32>,
}

impl Prediction {
    pub fn of(logits: &[f32]) -> Self {
        let mut log_probabilities = logits.to_vec();
        let probabilities = log_softmax(&mut log_probabilities);
        Self { log_probabilities, probabilities }
    }

    /// In nats.
    pub fn entropy(&self) -> f64 {
        -f64::from(dot(&self.probabilities, &self.log_probabilities))
    }

    pub fn loss(&self, token: usize) -> f64 {
        -f64::from(self.log_probabilities[token])
    }

    pub fn likeliest(&self) -> usize {
        arg_max(self.log_probabilities.iter().copied().map(f64::from))
    }
}

impl Model {
    /// `tensors` are those of [`Architecture::tensors`].
    pub fn new(architecture: &Architecture, tensors: Vec<Vec<f32>>) -> Self {
        let mut tensors = tensors.into_iter();
        let mut next = || tensors.next().expect("a tensor for each name");
        let tokens = next();
        let positions = next();
        let sublayer = |unit| {
            let [gain, shift, up, up_bias, down, down_bias] = std::array::from_fn(|_| next());
            Arc::new(Sublayer { unit, gain, shift, up, up_bias, down, down_bias })
        };
        let sublayers = architecture.blocks.iter().flat_map(|_| architecture.units()).map(sublayer).collect();
        let gain = next();
        let shift = next();
        let shared = EmbeddingsAndNorm { head_size: architecture.head_size, tokens, positions, gain, shift };
        Self { shared: Arc::new(shared), sublayers }
    }

    pub fn with_sublayers(&self, sublayers: Vec<Arc<Sublayer>>) -> Self {
        Self { shared: Arc::clone(&self.shared), sublayers }
    }

    pub fn tensors(&self) -> Vec<&[f32]> {
        let EmbeddingsAndNorm { tokens, positions, gain, shift, .. } = &*self.shared;
        let blocks = self.sublayers.iter().flat_map(|sublayer| sublayer.tensors());
        [&tokens[..], positions].into_iter().chain(blocks).chain([&gain[..], shift]).collect()
    }

    pub fn architecture(&self) -> Architecture {
        let blocks = self.sublayers.chunks(2).map(|block| [block[0].units(), block[1].units()]).collect();
        let width = self.width();
        let vocabulary = self.vocabulary();
        let positions = self.positions();
        Architecture { width, head_size: self.shared.head_size, vocabulary, positions, blocks }
    }

    pub fn width(&self) -> usize {
        self.shared.gain.len()
    }

    pub fn vocabulary(&self) -> usize {
        self.shared.tokens.len() / self.width()
    }

    pub fn positions(&self) -> usize {
        self.shared.positions.len() / self.width()
    }

    /// The length of the windows that it is calibrated and measured on.
    pub fn window(&self) -> usize {
        self.positions().min(WINDOW)
    }

    /// The token embeddings, row by row.
    pub fn embeddings(&self) -> &[f32] {
        &self.shared.tokens
    }

    /// The residual stream before the first block, for tokens from the position `first` on.
    pub fn embed(&self, tokens: &[usize], first: usize) -> Vec<f32> {
        let width = self.width();
        let mut x = self.shared.positions[first * width..][..tokens.len() * width].to_vec();
        for (row, token) in x.chunks_mut(width).zip(tokens) {
            add_scaled(row, 1.0, &self.shared.tokens[token * width..][..width]);
        }
        x
    }

    /// Takes embedded rows through all blocks. `caches` has a list for each sublayer, with an entry for each text.
    pub(super) fn advance(&self, x: &mut [f32], caches: &mut [Vec<KvCache>]) {
        for (sublayer, caches) in self.sublayers.iter().zip(caches) {
            let activations = sublayer.next_activations(x, caches);
            sublayer.add_output(x, &activations);
        }
    }

    /// The residual stream after the last block, for one text that fits the context.
    pub fn forward(&self, tokens: &[usize]) -> Vec<f32> {
        let mut x = self.embed(tokens, 0);
        for sublayer in &self.sublayers {
            sublayer.apply(&mut x);
        }
        x
    }

    /// The final layer norm of the last residual stream. A logit is a row's product with the token's embedding.
    pub fn normalized(&self, x: &[f32]) -> Vec<f32> {
        layer_norm(x, &self.shared.gain, &self.shared.shift)
    }

    /// The logits for each row of the last residual stream.
    pub fn logits(&self, x: &[f32]) -> Vec<f32> {
        self.logits_of_normalized(&self.normalized(x))
    }

    pub fn logits_of_normalized(&self, x: &[f32]) -> Vec<f32> {
        let width = self.width();
        let vocabulary = self.vocabulary();
        let rows = x.len() / width;
        let mut logits = vec![0.0; rows * vocabulary];
        if rows > FEW_ROWS {
            add_product(&mut logits, Matrix::new(x, width), Matrix::new(self.embeddings(), width).transposed());
            return logits;
        }

        for (token, embedding) in self.embeddings().chunks(width).enumerate() {
            for (row, x) in x.chunks(width).enumerate() {
                logits[row * vocabulary + token] = dot(x, embedding);
            }
        }
        logits
    }

    pub fn predictions(&self, x: &[f32]) -> Vec<Prediction> {
        self.logits(x).chunks(self.vocabulary()).map(Prediction::of).collect()
    }

    /// The prediction for each token of a window but the first.
    fn window_predictions(&self, window: &[usize]) -> Vec<Prediction> {
        self.predictions(&self.forward(&window[..window.len() - 1]))
    }

    /// The loss of each token of a window but the first.
    pub fn losses(&self, window: &[usize]) -> Vec<f64> {
        let predictions = self.window_predictions(window);
        predictions.iter().zip(&window[1..]).map(|(prediction, &token)| prediction.loss(token)).collect()
    }

    /// How well it predicts windows of one length.
    pub async fn evaluate(&self, executor: &dyn Executor, windows: &[Vec<usize>]) -> Result<Evaluation> {
        let mut loss = 0.0;
        let mut accuracy = 0.0;
        for window in windows {
            executor.checkpoint().await?;
            let predictions = self.window_predictions(window);
            let pairs = || predictions.iter().zip(&window[1..]);
            let count = predictions.len() as f64;
            loss += pairs().map(|(prediction, &token)| prediction.loss(token)).sum::<f64>() / count;
            accuracy += pairs().filter(|&(prediction, &token)| prediction.likeliest() == token).count() as f64 / count;
        }
        let count = windows.len() as f64;
        Ok(Evaluation { loss: loss / count, accuracy: accuracy / count })
    }

    /// The mean loss in nats, over windows of one length.
    pub async fn loss(&self, executor: &dyn Executor, windows: &[Vec<usize>]) -> Result<f64> {
        Ok(self.evaluate(executor, windows).await?.loss)
    }
}
