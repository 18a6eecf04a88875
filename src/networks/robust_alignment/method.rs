//! DoRA (Zhu et al., 2025): DPO that is robust only towards the pairs that a classifier trusts.

use crate::policy::{
    Exchange, LENGTH, Policy, Rule, TOKENS, Trained, Word, adam, garbled, matches, training_prompts, untrained,
};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::logistic::{sigmoid, softplus};
use talweg_core::optim::{Reason, Trainer};
use talweg_core::random::Stream;
use talweg_core::vectors::softmax;

/// The token that synthetic responses overuse.
pub const TIC: usize = TOKENS - 1;
/// The chance that a token of a human response is uniform.
pub const SLIPS: f64 = 0.4;
const POOL: usize = 2048;
const BATCH: usize = 64;
pub const CLASSIFIER_STEPS: usize = 100;

pub fn tics(response: Word) -> f64 {
    matches(response, [TIC; LENGTH])
}

fn respond(prompt: Word, is_synthetic: bool, stream: &mut Stream) -> Exchange {
    let human = garbled(Rule::Sort.answer(prompt), SLIPS, stream);
    Exchange { prompt, response: human.map(|token| if is_synthetic && stream.uniform() < 0.5 { TIC } else { token }) }
}

/// h, from the classifier's outputs on the chosen and the rejected response.
pub fn calibration([c_w, c_l]: [f64; 2]) -> f64 {
    c_w / (2.0 - c_w) + c_l / (2.0 - c_l)
}

#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// The chosen one comes first.
    pub exchanges: [Exchange; 2],
    /// No method reads this.
    pub is_synthetic: bool,
    pub h: f64,
    /// log π_ref(y_w) − log π_ref(y_l).
    ref_margin: f64,
}

fn exchanges(pairs: &[Pair]) -> Vec<Exchange> {
    pairs.iter().flat_map(|pair| pair.exchanges).collect()
}

/// For each pair, from the log-probabilities of all their tokens.
fn margins(logp: &[f64]) -> impl Iterator<Item = f64> {
    logp.chunks(2 * LENGTH).map(|pair| pair[..LENGTH].iter().sum::<f64>() - pair[LENGTH..].iter().sum::<f64>())
}

/// Where the preferences come from.
#[derive(Clone, Copy, Debug)]
pub struct Mixture {
    pub synthetic: f64,
    /// What the synthetic judge adds to a score for each tic.
    pub bias: f64,
    pub trusted: usize,
}

pub struct Preferences {
    pub pool: Vec<Pair>,
    pub trusted: Vec<Pair>,
}

impl Mixture {
    fn pairs(&self, count: usize, synthetic: f64, reference: Policy, stream: &mut Stream) -> Vec<Pair> {
        let prompts = training_prompts(count, stream);
        let judged = |&prompt: &Word| {
            let is_synthetic = stream.uniform() < synthetic;
            let [first, second] = [(); 2].map(|()| respond(prompt, is_synthetic, stream));
            let bias = if is_synthetic { self.bias } else { 0.0 };
            let score = |y: Word| matches(y, Rule::Sort.answer(prompt)) + bias * tics(y);
            let first_wins = stream.uniform() < sigmoid(2.0 * (score(first.response) - score(second.response)));
            Pair {
                exchanges: if first_wins { [first, second] } else { [second, first] },
                is_synthetic,
                h: 1.0,
                ref_margin: 0.0,
            }
        };
        let mut pairs: Vec<Pair> = prompts.iter().map(judged).collect();
        for some in pairs.chunks_mut(BATCH) {
            let logp = reference.log_chances(&exchanges(some));
            some.iter_mut().zip(margins(&logp)).for_each(|(pair, margin)| pair.ref_margin = margin);
        }
        pairs
    }

    /// Draws the pairs, and calibrates the pool with a classifier of trusted against synthetic responses.
    pub async fn gather(&self, executor: &dyn Executor, reference: Policy<'_>, seed: u64) -> Result<Preferences> {
        let mut pool = self.pairs(POOL, self.synthetic, reference, &mut Stream::new(seed, "pool", &[]));
        let stream = &mut Stream::new(seed, "trusted", &[]);
        let trusted = self.pairs(self.trusted, 0.0, reference, stream);
        let prompts = training_prompts(2 * self.trusted, stream);
        let classes = [prompts.iter().map(|&prompt| respond(prompt, true, stream)).collect(), exchanges(&trusted)];

        let (classifier, mut trainer) = untrained("classifier", 1, 0.003, CLASSIFIER_STEPS, seed)?;
        let update = &mut |trainer: &mut Trainer| {
            let inputs: Vec<f64> =
                (0..BATCH).flat_map(|row| classes[row % 2][stream.below(2 * self.trusted)].input(LENGTH)).collect();
            let slope = |(row, &logit): (usize, &f64)| (sigmoid(logit) - (row % 2) as f64) / BATCH as f64;
            let slopes = |logits: &[f64]| logits.iter().enumerate().map(slope).collect();
            trainer.follow_clipped(classifier.backpropagate(&trainer.weights, &inputs, slopes));
            Some(0.0)
        };
        trainer.run(executor, update).await?;
        let inputs: Vec<f64> = exchanges(&pool).iter().flat_map(|exchange| exchange.input(LENGTH)).collect();
        for (pair, logits) in pool.iter_mut().zip(classifier.predict(&trainer.weights, &inputs).as_chunks::<2>().0) {
            pair.h = calibration(logits.map(sigmoid));
        }
        Ok(Preferences { pool, trusted })
    }
}

/// DoRA with both parts, re-weighting or robust only with one, and DPO with neither.
#[derive(Clone, Copy, Debug)]
pub struct Objective {
    pub is_calibrated: bool,
    /// The adversary's price for a unit of KL divergence, if there is an adversary.
    pub lambda: Option<f64>,
    pub beta: f64,
}

/// An objective on one batch. All but the loss have an entry for each pair.
#[derive(Clone, Debug, Default)]
pub struct Weighing {
    pub loss: f64,
    pub pair_losses: Vec<f64>,
    pub q: Vec<f64>,
    /// q·h.
    pub weights: Vec<f64>,
    /// In the log-probability of the chosen response.
    pub slopes: Vec<f64>,
}

impl Objective {
    /// `gains` are how much more than the reference the policy prefers each chosen response, in nats.
    pub fn weigh(&self, gains: &[f64], h: &[f64]) -> Weighing {
        let count = gains.len() as f64;
        let h = |i: usize| if self.is_calibrated { h[i] } else { 1.0 };
        let pair_losses: Vec<f64> = gains.iter().map(|gain| softplus(-self.beta * gain)).collect();
        let calibrated: Vec<f64> = pair_losses.iter().enumerate().map(|(i, loss)| h(i) * loss).collect();
        let (loss, q) = match self.lambda {
            None => (calibrated.iter().sum::<f64>() / count, vec![1.0 / count; gains.len()]),
            Some(lambda) => {
                let worst = calibrated.iter().copied().fold(0.0, f64::max);
                let exponents: Vec<f64> = calibrated.iter().map(|loss| (loss - worst) / lambda).collect();
                let mean = exponents.iter().map(|&exponent| libm::expm1(exponent)).sum::<f64>() / count;
                (worst + lambda * libm::log1p(mean), softmax(&exponents))
            }
        };
        let weights: Vec<f64> = q.iter().enumerate().map(|(i, q)| q * h(i)).collect();
        let slopes = weights.iter().zip(gains).map(|(weight, gain)| -weight * self.beta * sigmoid(-self.beta * gain));
        Weighing { loss, pair_losses, q, slopes: slopes.collect(), weights }
    }

    /// `observe` sees each batch, and the policy after it. Returns the policy, and whether it diverged.
    pub async fn train(
        &self,
        executor: &dyn Executor,
        (reference, pairs): (&Trained, &[Pair]),
        (lr, steps): (f64, usize),
        seed: u64,
        observe: &mut dyn FnMut(&[Pair], Weighing, Policy),
    ) -> Result<(Trained, bool)> {
        let mut trainer = adam(lr, reference.weights.clone(), steps)?;
        let update = &mut |trainer: &mut Trainer| {
            let mut stream = Stream::new(seed, "pairs", &[trainer.t]);
            let mut weighing = Weighing::default();
            let batch: Vec<Pair> = (0..BATCH).map(|_| pairs[stream.below(pairs.len())]).collect();
            trainer.follow_clipped(reference.with(&trainer.weights).gradient(&exchanges(&batch), |logp| {
                let (gains, h): (Vec<f64>, Vec<f64>) =
                    margins(logp).zip(&batch).map(|(margin, pair)| (margin - pair.ref_margin, pair.h)).unzip();
                weighing = self.weigh(&gains, &h);
                weighing.slopes.iter().flat_map(|&slope| [[slope; LENGTH], [-slope; LENGTH]]).flatten().collect()
            }));
            let loss = weighing.loss;
            observe(&batch, weighing, reference.with(&trainer.weights));
            Some(loss)
        };
        let has_diverged = trainer.run(executor, update).await? == Reason::Diverged;
        Ok((reference.moved_to(trainer.weights), has_diverged))
    }
}
