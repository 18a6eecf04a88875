//! Training a model on a text, with the project's own optimizers.

use super::{Architecture, Checkpoint, Family, Model, Prediction, Role, Sample, Shape, Tokenizer, evenly_spaced};
use crate::checkpoint;
use crate::transformer::{Token, Transformer};
use serde::Serialize;
use serde_json::json;
use std::collections::HashMap;
use std::f64::consts::PI;
use talweg_core::error::{Error, Result};
use talweg_core::executor::OnCpu;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;

/// The most windows that are saved beside the model.
const SAMPLED_TRAINING_WINDOWS: usize = 256;
const SAMPLED_VALIDATION_WINDOWS: usize = 320;
/// It applies to the matrices alone.
const WEIGHT_DECAY: f64 = 0.1;
/// No more threads are started than have room in this.
const MAX_TAPE_BYTES: usize = 2 << 30;
/// The share of the steps over which the rate rises.
const WARM_UP: f64 = 0.05;

#[derive(Clone, Debug, Serialize)]
pub struct TrainingConfig {
    pub family: Family,
    pub layers: usize,
    pub width: usize,
    pub heads: usize,
    pub key_value_heads: usize,
    pub context: usize,
    pub vocabulary: usize,
    pub steps: usize,
    pub batch: usize,
    pub optimizer: String,
    pub lr: f64,
    pub seed: u64,
}

/// Losses are in nats per token, on the last tenth of the text.
#[derive(Debug, Serialize)]
pub struct Scores {
    pub weights: u64,
    pub training_tokens: usize,
    pub validation_tokens: usize,
    pub loss: f64,
    pub perplexity: f64,
    pub nats_per_character: f64,
    pub unigram_loss: f64,
    pub bigram_loss: f64,
}

/// The losses of a unigram model, and of a bigram model with the smoothing that is best on this `validation`.
pub fn ngram_losses(training: &[usize], validation: &[usize], vocabulary: usize) -> [f64; 2] {
    let mut counts = vec![0.0; vocabulary];
    let mut pairs = HashMap::<&[usize], f64>::new();
    for &token in training {
        counts[token] += 1.0;
    }
    for pair in training.windows(2) {
        *pairs.entry(pair).or_default() += 1.0;
    }

    let frequency = |token: usize| (counts[token] + 1.0) / (training.len() + vocabulary) as f64;
    let loss = |probability: &dyn Fn(&[usize]) -> f64| {
        validation.windows(2).map(|pair| -libm::log(probability(pair))).sum::<f64>() / (validation.len() - 1) as f64
    };
    let smoothed = |prior: f64| {
        loss(&|pair| (pairs.get(pair).unwrap_or(&0.0) + prior * frequency(pair[1])) / (counts[pair[0]] + prior))
    };
    let unigram = loss(&|pair| frequency(pair[1]));
    let bigram = (0..12).map(|power| smoothed(f64::from(1 << power))).fold(f64::MAX, f64::min);
    [unigram, bigram]
}

/// The mean loss of a window's tokens after the first, and its gradient.
pub fn loss_and_gradient(model: &Transformer, weights: &[f32], window: &[usize]) -> (f64, Vec<f32>) {
    let token = |(row, &id): (usize, &usize)| Token { id, features: &[], parent: row.checked_sub(1) };
    let count = window.len() - 1;
    let mut tape = model.tape(weights, count);
    let logits = tape.extend(&Vec::from_iter(window[..count].iter().enumerate().map(token)));

    let mut loss = 0.0;
    let mut d_logits = Vec::with_capacity(logits.len());
    for (row, &next) in logits.chunks(model.architecture.vocabulary).zip(&window[1..]) {
        let prediction = Prediction::of(row);
        loss += prediction.loss(next) / count as f64;
        let start = d_logits.len();
        d_logits.extend(prediction.probabilities.iter().map(|probability| probability / count as f32));
        d_logits[start + next] -= 1.0 / count as f32;
    }

    let mut gradient = vec![0.0; weights.len()];
    tape.backward(&d_logits, &mut gradient);
    (loss, gradient)
}

/// The windows are added up in their order, so the result does not depend on the number of threads.
fn batch_gradient(model: &Transformer, weights: &[f32], windows: &[&[usize]]) -> (f64, Vec<f64>) {
    let Architecture { width, heads, vocabulary, positions, .. } = model.architecture;
    let layers = model.architecture.sublayers.len() / 2;
    let tape_bytes = 4 * positions * (layers * (heads * positions / 2 + 20 * width) + vocabulary);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MAX_TAPE_BYTES / tape_bytes).max(1);

    let mut loss = 0.0;
    let mut gradient = vec![0.0; weights.len()];
    let share = 1.0 / windows.len() as f64;
    for chunk in windows.chunks(threads) {
        std::thread::scope(|scope| {
            let workers = Vec::from_iter(
                chunk.iter().map(|&window| scope.spawn(move || loss_and_gradient(model, weights, window))),
            );
            for worker in workers {
                let (window_loss, window_gradient) =
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                loss += share * window_loss;
                for (sum, entry) in gradient.iter_mut().zip(window_gradient) {
                    *sum += share * f64::from(entry);
                }
            }
        });
    }
    (loss, gradient)
}

impl TrainingConfig {
    pub fn architecture(&self) -> Architecture {
        let &Self { family, layers, width, heads, key_value_heads, context, vocabulary, .. } = self;
        // A gated MLP has three matrices, so two thirds of the neurons give it as many weights.
        let neurons = if family == Family::Gpt2 { 4 * width } else { 8 * width / 3 };
        Shape { family, layers, width, heads, key_value_heads, neurons, vocabulary, positions: context }.architecture()
    }

    fn initial_weights(&self, model: &Transformer) -> Vec<f64> {
        let mut weights = vec![0.0; model.size()];
        let mut stream = Stream::new(self.seed, "language model", &[]);
        for (block, role) in &model.blocks {
            weights[block.range()].fill_with(|| match role {
                Role::Tokens | Role::Positions | Role::Output | Role::Qkv | Role::MlpUp => 0.02 * stream.normal(),
                Role::Down => 0.02 / (2.0 * self.layers as f64).sqrt() * stream.normal(),
                Role::Gain => 1.0,
                Role::Shift | Role::UpBias | Role::DownBias => 0.0,
            });
        }
        weights
    }

    fn fit(&self, tokens: &[usize], observe: &mut dyn FnMut(usize, f64)) -> Result<Model> {
        let &Self { context, steps, lr, .. } = self;
        let model = Transformer::new(self.architecture(), 0);
        let optimizer = match self.optimizer.as_str() {
            "adamw" => json!({"optimizer": self.optimizer, "beta2": 0.99, "weight_decay": 0}),
            other => json!({"optimizer": other}),
        };
        let mut trainer = Trainer::new(&optimizer, self.initial_weights(&model), steps)?;
        trainer.rate = Box::new(move |t| {
            let warm_up = (t + 1) as f64 / (WARM_UP * steps as f64);
            let cosine_decay = 0.1 + 0.45 * (1.0 + libm::cos(PI * t as f64 / steps as f64));
            lr * warm_up.min(cosine_decay)
        });

        let to_f32 = |weights: &[f64]| Vec::from_iter(weights.iter().map(|&weight| weight as f32));
        for t in 0..steps {
            let mut stream = Stream::new(self.seed, "windows", &[t]);
            let windows = (0..self.batch).map(|_| &tokens[stream.below(tokens.len() - context)..][..=context]);
            let (loss, gradient) = batch_gradient(&model, &to_f32(&trainer.weights), &Vec::from_iter(windows));

            let decay = 1.0 - (trainer.rate)(t) * WEIGHT_DECAY;
            for (block, _) in model.blocks.iter().filter(|(block, _)| block.rows > 1) {
                for weight in &mut trainer.weights[block.range()] {
                    *weight *= decay;
                }
            }
            trainer.apply_clipped_gradient(gradient);
            if !loss.is_finite() || trainer.weights.iter().any(|weight| weight.is_nan() || weight.abs() > 1e6) {
                return Err(Error::input(format!("Training diverged at step {}. Try a lower rate.", t + 1)));
            }
            observe(t + 1, loss);
        }
        let tensors = model.blocks.iter().map(|(block, _)| to_f32(&trainer.weights[block.range()]));
        Ok(Model::new(&model.architecture, tensors.collect()))
    }

    /// Trains on the first nine tenths of `text`. `observe` gets each step's number and loss.
    pub fn train(&self, text: &str, observe: &mut dyn FnMut(usize, f64)) -> Result<(Checkpoint, Scores)> {
        let characters = text.chars().count();
        let split = text.char_indices().nth(characters - characters / 10).map_or(text.len(), |(index, _)| index);
        let tokenizer = Tokenizer::learn(&text[..split], self.vocabulary)?;
        let training = tokenizer.encode(&text[..split])?;
        let validation = tokenizer.encode(&text[split..])?;
        if validation.len().min(training.len()) <= self.context {
            return Err(Error::input(format!(
                "The text is too short. Its last tenth is held out, and has {} tokens, but needs more than the context's {}.",
                validation.len().min(training.len()),
                self.context
            )));
        }
        let vocabulary = tokenizer.ids().len();
        let model = Self { vocabulary, ..self.clone() }.fit(&training, observe)?;

        let windows = |tokens: &[usize], length| Vec::from_iter(tokens.chunks_exact(length).map(<[usize]>::to_vec));
        let loss = OnCpu::finish(model.evaluate(&OnCpu, &windows(&validation, self.context)))?.loss;
        let [unigram_loss, bigram_loss] = ngram_losses(&training, &validation, vocabulary);
        let scores = Scores {
            weights: model.architecture().weights(),
            training_tokens: training.len(),
            validation_tokens: validation.len(),
            loss,
            perplexity: libm::exp(loss),
            nats_per_character: loss * validation.len() as f64 / (characters / 10) as f64,
            unigram_loss,
            bigram_loss,
        };
        let sample = Sample {
            training: evenly_spaced(&windows(&training, model.window()), SAMPLED_TRAINING_WINDOWS),
            validation: evenly_spaced(&windows(&validation, model.window()), SAMPLED_VALIDATION_WINDOWS),
        };
        let config = checkpoint::new_config(&model.architecture());
        Ok((Checkpoint { model, tokenizer, sample: Some(sample), config, other_files: vec![] }, scores))
    }
}
