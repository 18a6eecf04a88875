//! Preference pairs from a simulated human and a biased synthetic judge, and the classifier that calibrates them.

use super::BATCH;
use crate::policy::{
    Episode, LENGTH, Policy, Sequence, SequenceTask, TOKENS, corrupt, matching_tokens, training_prompts, untrained,
};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::logistic::sigmoid;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;

/// The token that synthetic responses overuse, and that the synthetic judge favours.
const SEVEN: usize = TOKENS - 1;
/// The probability that a token of a human response is random.
pub const HUMAN_ERROR_RATE: f64 = 0.4;
const POOL_SIZE: usize = 2048;
const CLASSIFIER_STEPS: usize = 100;

pub fn count_sevens(response: Sequence) -> f64 {
    matching_tokens(response, [SEVEN; LENGTH])
}

fn respond(prompt: Sequence, is_synthetic: bool, stream: &mut Stream) -> Episode {
    let human = corrupt(SequenceTask::Sort.answer(prompt), HUMAN_ERROR_RATE, stream);
    let response = human.map(|token| if is_synthetic && stream.uniform() < 0.5 { SEVEN } else { token });
    Episode { prompt, response }
}

/// The calibration term h, from the classifier's outputs on the chosen and the rejected response.
///
/// The paper's term for each is c / (m·(1 − c) + c/n) / n, which is c for n = 2 sources with shares m = ½.
pub fn calibration([c_w, c_l]: [f64; 2]) -> f64 {
    c_w + c_l
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pair {
    chosen: Episode,
    rejected: Episode,
    /// The ground truth, which no method reads.
    pub is_synthetic: bool,
    pub h: f64,
    /// log π_ref(y_w) − log π_ref(y_l).
    pub(super) ref_margin: f64,
}

/// Each pair's chosen episode, and then its rejected one.
pub(super) fn episodes(pairs: &[Pair]) -> Vec<Episode> {
    pairs.iter().flat_map(|pair| [pair.chosen, pair.rejected]).collect()
}

/// log π(y_w) − log π(y_l) for each pair, from the log-probabilities of the tokens of its [`episodes`].
pub(super) fn margins(logp: &[f64]) -> impl Iterator<Item = f64> {
    logp.chunks(2 * LENGTH).map(|pair| pair[..LENGTH].iter().sum::<f64>() - pair[LENGTH..].iter().sum::<f64>())
}

pub struct Preferences {
    /// Human and synthetic pairs, mixed.
    pub pool: Vec<Pair>,
    /// Pairs that are known to be human.
    pub trusted: Vec<Pair>,
}

impl Preferences {
    /// The probability that a human pair of the pool has a higher h than a synthetic one. NaN without both.
    pub fn auc(&self) -> f64 {
        let (synthetic, human): (Vec<&Pair>, Vec<&Pair>) = self.pool.iter().partition(|pair| pair.is_synthetic);
        let wins = |h: f64| -> f64 {
            synthetic.iter().map(|other| f64::from(h > other.h) + 0.5 * f64::from(h == other.h)).sum()
        };
        human.iter().map(|pair| wins(pair.h)).sum::<f64>() / (human.len() * synthetic.len()) as f64
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct DataConfig {
    pub synthetic_share: f64,
    /// What the synthetic judge adds to a score for each seven.
    pub bias: f64,
    pub trusted_pairs: usize,
}

impl DataConfig {
    /// Two responses, of which the judge chooses one by the Bradley-Terry model.
    fn draw_pair(&self, prompt: Sequence, is_synthetic: bool, stream: &mut Stream) -> Pair {
        let first = respond(prompt, is_synthetic, stream);
        let second = respond(prompt, is_synthetic, stream);
        let bias = if is_synthetic { self.bias } else { 0.0 };
        let right_answer = SequenceTask::Sort.answer(prompt);
        let score = |response: Sequence| matching_tokens(response, right_answer) + bias * count_sevens(response);

        let first_wins = stream.uniform() < sigmoid(2.0 * (score(first.response) - score(second.response)));
        let (chosen, rejected) = if first_wins { (first, second) } else { (second, first) };
        Pair { chosen, rejected, is_synthetic, h: 1.0, ref_margin: 0.0 }
    }

    fn draw_pairs(&self, count: usize, synthetic_share: f64, reference: Policy, stream: &mut Stream) -> Vec<Pair> {
        let mut pairs = Vec::with_capacity(count);
        for prompt in training_prompts(count, stream) {
            let is_synthetic = stream.uniform() < synthetic_share;
            pairs.push(self.draw_pair(prompt, is_synthetic, stream));
        }
        for batch in pairs.chunks_mut(BATCH) {
            let logp = reference.log_probs(&episodes(batch));
            for (pair, margin) in batch.iter_mut().zip(margins(&logp)) {
                pair.ref_margin = margin;
            }
        }
        pairs
    }

    /// Draws the pairs, and calibrates the pool with a classifier of trusted against synthetic responses.
    pub async fn generate(&self, executor: &dyn Executor, reference: Policy<'_>, seed: u64) -> Result<Preferences> {
        let mut pool = self.draw_pairs(POOL_SIZE, self.synthetic_share, reference, &mut Stream::new(seed, "pool", &[]));
        let stream = &mut Stream::new(seed, "trusted", &[]);
        let trusted = self.draw_pairs(self.trusted_pairs, 0.0, reference, stream);

        let class_size = 2 * self.trusted_pairs;
        let prompts = training_prompts(class_size, stream);
        let synthetic: Vec<Episode> = prompts.into_iter().map(|prompt| respond(prompt, true, stream)).collect();
        let classes = [synthetic, episodes(&trusted)];

        let (classifier, mut trainer) = untrained("classifier", 1, 0.003, CLASSIFIER_STEPS, seed)?;
        let update = &mut |trainer: &mut Trainer| {
            // The rows alternate between the classes, so a row's label is its parity.
            let inputs: Vec<f64> =
                (0..BATCH).flat_map(|row| classes[row % 2][stream.below(class_size)].input(LENGTH)).collect();
            let gradient = classifier.backpropagate(&trainer.weights, &inputs, |logits| {
                (0..BATCH).map(|row| (sigmoid(logits[row]) - (row % 2) as f64) / BATCH as f64).collect()
            });
            trainer.apply_clipped_gradient(gradient);
            Some(0.0)
        };
        trainer.run(executor, update).await?;

        let inputs: Vec<f64> = episodes(&pool).iter().flat_map(|episode| episode.input(LENGTH)).collect();
        let logits = classifier.predict(&trainer.weights, &inputs);
        for (pair, logits) in pool.iter_mut().zip(logits.as_chunks::<2>().0) {
            pair.h = calibration(logits.map(sigmoid));
        }
        Ok(Preferences { pool, trusted })
    }
}
