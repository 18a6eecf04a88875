//! A model's predictions, and how good they are on a text.

use super::Model;
use crate::simd::{dot, log_softmax};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::scalar::arg_max;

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
    /// For each row of the last residual stream.
    pub fn predictions(&self, x: &[f32]) -> Vec<Prediction> {
        self.map(self.logits(x).chunks(self.vocabulary()), Prediction::of)
    }

    /// For each token of a window but the first.
    pub fn token_evaluations(&self, window: &[usize]) -> Vec<Evaluation> {
        let logits = self.logits(&self.forward(&window[..window.len() - 1]));
        let evaluate = |(logits, &token): (&[f32], &usize)| {
            let prediction = Prediction::of(logits);
            Evaluation { loss: prediction.loss(token), accuracy: f64::from(prediction.likeliest() == token) }
        };
        logits.chunks(self.vocabulary()).zip(&window[1..]).map(evaluate).collect()
    }

    /// How well it predicts windows of one length.
    pub async fn evaluate(&self, executor: &dyn Executor, windows: &[Vec<usize>]) -> Result<Evaluation> {
        let mut means = vec![];
        for batch in windows.chunks(self.batch()) {
            executor.checkpoint().await?;
            means.extend(self.map(batch, |window| mean(&self.token_evaluations(window))));
        }
        Ok(mean(&means))
    }
}

fn mean(evaluations: &[Evaluation]) -> Evaluation {
    let count = evaluations.len() as f64;
    Evaluation {
        loss: evaluations.iter().map(|evaluation| evaluation.loss).sum::<f64>() / count,
        accuracy: evaluations.iter().map(|evaluation| evaluation.accuracy).sum::<f64>() / count,
    }
}
