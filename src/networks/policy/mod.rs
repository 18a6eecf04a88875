//! A policy that answers four tokens with four, and the methods that improve a policy from rewards or preferences.

pub(crate) mod lab;
pub mod result;

use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::vectors::{cross_entropies, scaled_rows, softmax};
use talweg_perceptron::{Activation, Network};

pub const TOKENS: usize = 8;
pub const LENGTH: usize = 4;
/// The number of different prompts, and of different responses.
pub const WORDS: usize = TOKENS.pow(LENGTH as u32);
pub(crate) const INPUTS: usize = 2 * LENGTH * TOKENS + LENGTH + 1;
pub(crate) const WIDTH: usize = 64;
pub const PRETRAINING_STEPS: usize = 300;

/// A prompt or a response.
pub type Word = [usize; LENGTH];

/// The digits of `index` in base 8.
pub fn word(index: usize) -> Word {
    std::array::from_fn(|place| index / TOKENS.pow((LENGTH - 1 - place) as u32) % TOKENS)
}

pub fn index_of(word: Word) -> usize {
    word.iter().fold(0, |index, token| index * TOKENS + token)
}

pub fn is_held_out(prompt: Word) -> bool {
    index_of(prompt) % 17 == 5
}

pub fn held_out() -> Vec<Word> {
    (0..WORDS).map(word).filter(|&prompt| is_held_out(prompt)).collect()
}

pub(crate) fn training_prompts(count: usize, stream: &mut Stream) -> Vec<Word> {
    std::iter::repeat_with(|| word(stream.below(WORDS))).filter(|&prompt| !is_held_out(prompt)).take(count).collect()
}

/// Each token is replaced by a uniform one with this `chance`.
pub(crate) fn garbled(word: Word, chance: f64, stream: &mut Stream) -> Word {
    word.map(|token| if stream.uniform() < chance { stream.below(TOKENS) } else { token })
}

/// The number of places at which two words agree.
pub fn matches(a: Word, b: Word) -> f64 {
    a.iter().zip(b).filter(|(a, b)| **a == *b).count() as f64
}

/// What the right answer to a prompt is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Sort,
    Reverse,
    Copy,
}

impl Rule {
    pub fn answer(self, prompt: Word) -> Word {
        match self {
            Self::Sort => {
                let order = talweg_core::scalar::ranking(&prompt.map(|token| token as f64));
                std::array::from_fn(|place| prompt[order[place]])
            }
            Self::Reverse => std::array::from_fn(|place| prompt[LENGTH - 1 - place]),
            Self::Copy => prompt,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exchange {
    pub prompt: Word,
    pub response: Word,
}

impl Exchange {
    /// What a network reads once `t` tokens of the response are written.
    pub(crate) fn input(&self, t: usize) -> [f64; INPUTS] {
        let mut input = [0.0; INPUTS];
        for (place, token) in self.prompt.iter().chain(&self.response[..t]).enumerate() {
            input[TOKENS * place + token] = 1.0;
        }
        input[2 * LENGTH * TOKENS + t] = 1.0;
        input
    }
}

/// A row before each token of each response.
pub(crate) fn token_inputs(exchanges: &[Exchange]) -> Vec<f64> {
    let rows: Vec<_> = exchanges.iter().flat_map(|exchange| (0..LENGTH).map(|t| exchange.input(t))).collect();
    rows.into_flattened()
}

/// Policies have an output for each token; critics and classifiers have one.
pub fn network(width: usize, outputs: usize) -> Network {
    Network::new(&[INPUTS, width, width, outputs], 3, Activation::Tanh, false)
}

/// A network for some `role`, with Adam and its first weights. Its last layer starts at 0.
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
    pub network: &'a Network,
    pub weights: &'a [f64],
}

/// A policy that owns its weights.
#[derive(Clone, Debug)]
pub struct Trained {
    pub network: Network,
    pub weights: Vec<f64>,
}

impl Trained {
    /// The frozen reference: it imitates answers in which each token is uniform with the chance `noise`.
    pub async fn reference(executor: &dyn Executor, rule: Rule, noise: f64, seed: u64) -> Result<Self> {
        let (network, mut trainer) = untrained("policy", TOKENS, 0.01, PRETRAINING_STEPS, seed)?;
        let update = &mut |trainer: &mut Trainer| {
            let stream = &mut Stream::new(seed, "pretraining", &[trainer.t]);
            let prompts = training_prompts(64, stream).into_iter();
            let batch: Vec<Exchange> = prompts
                .map(|prompt| Exchange { prompt, response: garbled(rule.answer(prompt), noise, stream) })
                .collect();
            let policy = Policy { network: &network, weights: &trainer.weights };
            trainer.follow_clipped(policy.gradient(&batch, |logp| vec![-1.0 / logp.len() as f64; logp.len()]));
            Some(0.0)
        };
        trainer.run(executor, update).await?;
        Ok(Self { network, weights: trainer.weights })
    }

    pub fn policy(&self) -> Policy<'_> {
        self.with(&self.weights)
    }

    /// The same network with other weights.
    pub(crate) fn with<'a>(&'a self, weights: &'a [f64]) -> Policy<'a> {
        Policy { network: &self.network, weights }
    }

    pub(crate) fn moved_to(&self, weights: Vec<f64>) -> Self {
        Self { network: self.network.clone(), weights }
    }
}

/// Each token's log-probability, and the gradient of its negative in the logits.
pub(crate) fn token_scores(logits: &[f64], exchanges: &[Exchange]) -> (Vec<f64>, Vec<Vec<f64>>) {
    let tokens: Vec<usize> = exchanges.iter().flat_map(|exchange| exchange.response).collect();
    let (losses, slopes) = cross_entropies(logits, &tokens);
    (losses.iter().map(|loss| -loss).collect(), slopes)
}

impl Policy<'_> {
    /// For each exchange, the distribution of the token after the first `t`.
    pub(crate) fn next_tokens(&self, exchanges: &[Exchange], t: usize) -> Vec<Vec<f64>> {
        let inputs: Vec<_> = exchanges.iter().map(|exchange| exchange.input(t)).collect();
        self.network.predict(self.weights, inputs.as_flattened()).chunks(TOKENS).map(softmax).collect()
    }

    /// A response to each prompt, at temperature 1.
    pub fn sample(&self, prompts: &[Word], stream: &mut Stream) -> Vec<Exchange> {
        let mut exchanges: Vec<_> = prompts.iter().map(|&prompt| Exchange { prompt, response: [0; LENGTH] }).collect();
        for t in 0..LENGTH {
            for (chances, exchange) in self.next_tokens(&exchanges, t).iter().zip(&mut exchanges) {
                exchange.response[t] = stream.weighted(chances);
            }
        }
        exchanges
    }

    /// Token by token, one response after another.
    pub fn log_chances(&self, exchanges: &[Exchange]) -> Vec<f64> {
        token_scores(&self.network.predict(self.weights, &token_inputs(exchanges)), exchanges).0
    }

    /// The gradient of a loss, whose `slopes` in the tokens' log-probabilities are a function of those.
    pub fn gradient(&self, exchanges: &[Exchange], slopes: impl FnOnce(&[f64]) -> Vec<f64>) -> Vec<f64> {
        self.network.backpropagate(self.weights, &token_inputs(exchanges), |logits| {
            let (logp, rows) = token_scores(logits, exchanges);
            let slopes = slopes(&logp);
            scaled_rows(&rows, |token| -slopes[token])
        })
    }

    /// The chance of every response, by its index.
    pub fn distribution(&self, prompt: Word) -> Vec<f64> {
        (0..LENGTH).fold(vec![1.0], |prefixes, t| {
            let start = |index| Exchange { prompt, response: word(index * WORDS / prefixes.len()) };
            let next = self.next_tokens(&(0..prefixes.len()).map(start).collect::<Vec<_>>(), t);
            scaled_rows(&next, |prefix| prefixes[prefix])
        })
    }

    /// Hands `visit` the distribution of the responses to each held-out prompt.
    pub async fn survey(&self, executor: &dyn Executor, mut visit: impl FnMut(Word, &[f64])) -> Result<()> {
        for prompt in held_out() {
            executor.checkpoint().await?;
            visit(prompt, &self.distribution(prompt));
        }
        Ok(())
    }

    /// The mean chance of the right answer to a held-out prompt.
    pub fn accuracy(&self, rule: Rule) -> f64 {
        let right: Vec<_> =
            held_out().iter().map(|&prompt| Exchange { prompt, response: rule.answer(prompt) }).collect();
        let chances = self.log_chances(&right);
        chances.chunks(LENGTH).map(|tokens| libm::exp(tokens.iter().sum())).sum::<f64>() / right.len() as f64
    }
}

/// The mean of `value` under a [`Policy::distribution`].
pub fn expectation(chances: &[f64], value: impl Fn(Word) -> f64) -> f64 {
    chances.iter().enumerate().map(|(index, chance)| chance * value(word(index))).sum()
}
