//! A small autoregressive policy that answers four tokens with four. The `redit`, `repo` and `robust-alignment` labs
//! fine-tune it.

pub(crate) mod lab;
pub mod result;
mod task;

pub use task::{Episode, LENGTH, SEQUENCES, Sequence, SequenceTask, TOKENS, held_out_prompts, index_of, sequence_at};
pub(crate) use task::{corrupt, is_held_out, matching_tokens, token_inputs, training_prompts};

use serde::{Deserialize, Serialize};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::vectors::{cross_entropies, scaled_rows, softmax};
use talweg_perceptron::{Activation, Network};
use task::INPUTS;

const WIDTH: usize = 64;
const PRETRAINING_STEPS: usize = 300;
const PRETRAINING_BATCH: usize = 64;

/// Policies have an output for each token; critics and classifiers have one.
pub fn network(width: usize, outputs: usize) -> Network {
    Network::new(&[INPUTS, width, width, outputs], 3, Activation::Tanh, false)
}

/// A new network, and Adam at its initial weights. Its last layer starts at 0. `role` names its random stream.
pub(crate) fn untrained(role: &str, outputs: usize, lr: f64, steps: usize, seed: u64) -> Result<(Network, Trainer)> {
    let network = network(WIDTH, outputs);
    let mut stream = Stream::new(seed, role, &[]);
    let mut weights = vec![0.0; network.size];
    for (layer, deviation) in network.layers.iter().zip([1.0 / 3.0, 1.0 / 8.0]) {
        weights[layer.weights.range()].fill_with(|| deviation * stream.normal());
    }
    Ok((network, adam(lr, weights, steps)?))
}

pub(crate) fn adam(lr: f64, weights: Vec<f64>, steps: usize) -> Result<Trainer> {
    Trainer::new(&json!({"optimizer": "adam", "lr": lr}), weights, steps)
}

#[derive(Clone, Copy)]
pub struct Policy<'a> {
    network: &'a Network,
    weights: &'a [f64],
}

/// A policy that owns its weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrainedPolicy {
    pub network: Network,
    pub weights: Vec<f64>,
}

impl TrainedPolicy {
    /// The reference policy. It imitates right answers in which each token is random with the probability `noise`.
    pub(crate) async fn pretrain(executor: &dyn Executor, task: SequenceTask, noise: f64, seed: u64) -> Result<Self> {
        let (network, mut trainer) = untrained("policy", TOKENS, 0.01, PRETRAINING_STEPS, seed)?;
        let update = &mut |trainer: &mut Trainer| {
            let stream = &mut Stream::new(seed, "pretraining", &[trainer.t]);
            let batch: Vec<Episode> = training_prompts(PRETRAINING_BATCH, stream)
                .into_iter()
                .map(|prompt| Episode { prompt, response: corrupt(task.answer(prompt), noise, stream) })
                .collect();
            let policy = Policy { network: &network, weights: &trainer.weights };
            // The loss is the tokens' mean negative log-probability.
            let gradient = policy.gradient(&batch, |logp| vec![-1.0 / logp.len() as f64; logp.len()]);
            trainer.apply_clipped_gradient(gradient);
            Some(0.0)
        };
        trainer.run(executor, update).await?;
        Ok(Self { network, weights: trainer.weights })
    }

    pub fn policy(&self) -> Policy<'_> {
        self.policy_at(&self.weights)
    }

    /// The same network with other weights.
    pub(crate) fn policy_at<'a>(&'a self, weights: &'a [f64]) -> Policy<'a> {
        Policy { network: &self.network, weights }
    }

    pub(crate) fn with_weights(&self, weights: Vec<f64>) -> Self {
        Self { network: self.network.clone(), weights }
    }
}

/// Each token's log-probability, and the gradient of its negative in the logits.
fn log_probs_and_gradients(logits: &[f64], episodes: &[Episode]) -> (Vec<f64>, Vec<Vec<f64>>) {
    let tokens: Vec<usize> = episodes.iter().flat_map(|episode| episode.response).collect();
    let (losses, gradients) = cross_entropies(logits, &tokens);
    (losses.iter().map(|loss| -loss).collect(), gradients)
}

impl Policy<'_> {
    /// For each episode, the distribution of the token after the first `t`.
    fn next_token_probabilities(&self, episodes: &[Episode], t: usize) -> Vec<Vec<f64>> {
        let inputs: Vec<_> = episodes.iter().map(|episode| episode.input(t)).collect();
        self.network.predict(self.weights, inputs.as_flattened()).chunks(TOKENS).map(softmax).collect()
    }

    /// A response to each prompt, at temperature 1.
    pub fn sample(&self, prompts: &[Sequence], stream: &mut Stream) -> Vec<Episode> {
        let mut episodes: Vec<_> = prompts.iter().map(|&prompt| Episode { prompt, response: [0; LENGTH] }).collect();
        for t in 0..LENGTH {
            for (probabilities, episode) in self.next_token_probabilities(&episodes, t).iter().zip(&mut episodes) {
                episode.response[t] = stream.weighted(probabilities);
            }
        }
        episodes
    }

    /// Token by token, one response after another.
    pub fn log_probs(&self, episodes: &[Episode]) -> Vec<f64> {
        let logits = self.network.predict(self.weights, &token_inputs(episodes));
        log_probs_and_gradients(&logits, episodes).0
    }

    /// A loss's gradient in the weights. `logp_gradient` maps the tokens' log-probabilities to its gradient in those.
    pub fn gradient(&self, episodes: &[Episode], logp_gradient: impl FnOnce(&[f64]) -> Vec<f64>) -> Vec<f64> {
        self.network.backpropagate(self.weights, &token_inputs(episodes), |logits| {
            let (logp, logit_gradients) = log_probs_and_gradients(logits, episodes);
            let logp_gradient = logp_gradient(&logp);
            scaled_rows(&logit_gradients, |token| -logp_gradient[token])
        })
    }

    /// The probability of every response, by its index.
    pub fn distribution(&self, prompt: Sequence) -> Vec<f64> {
        // The probabilities of all prefixes of t tokens.
        let mut probabilities = vec![1.0];
        for t in 0..LENGTH {
            let count = probabilities.len();
            let prefixes: Vec<Episode> =
                (0..count).map(|index| Episode { prompt, response: sequence_at(index * SEQUENCES / count) }).collect();
            probabilities = scaled_rows(&self.next_token_probabilities(&prefixes, t), |prefix| probabilities[prefix]);
        }
        probabilities
    }

    /// The mean probability of the right answer to a held-out prompt.
    pub(crate) fn accuracy(&self, task: SequenceTask) -> f64 {
        let right: Vec<Episode> =
            held_out_prompts().into_iter().map(|prompt| Episode { prompt, response: task.answer(prompt) }).collect();
        let logp = self.log_probs(&right);
        logp.chunks(LENGTH).map(|tokens| libm::exp(tokens.iter().sum())).sum::<f64>() / right.len() as f64
    }
}

/// The mean of `value` under a [`Policy::distribution`].
pub fn expectation(distribution: &[f64], value: impl Fn(Sequence) -> f64) -> f64 {
    distribution.iter().enumerate().map(|(index, probability)| probability * value(sequence_at(index))).sum()
}
