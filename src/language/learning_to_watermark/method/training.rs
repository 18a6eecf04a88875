//! Training the selector. The language model stays as it is.

use super::encoder::{self, REACH};
use super::losses::{self, Soft, Weights};
use super::selector::Pass;
use super::{Encoder, Lists, Selector};
use crate::model::{Model, Texts};
use serde_json::json;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::scalar::plus_scaled;
use talweg_core::vectors::{add_scaled, inner};

const HIDDEN: usize = 64;
const PROMPT_TOKENS: usize = 16;
/// For the caches of a batch's rollouts.
const MOST_BYTES: usize = 1 << 30;

#[derive(Clone, Debug)]
pub struct Training {
    pub weights: Weights,
    pub delta: f64,
    pub steps: usize,
    pub batch: usize,
    /// The new tokens of a rollout.
    pub tokens: usize,
    pub lr: f64,
}

/// One step. Pairs are of quality and of detection.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    pub losses: [f64; 2],
    pub norms: [f64; 2],
    /// Between the two gradients.
    pub cosine: f64,
    pub alpha: f64,
}

#[derive(Clone, Debug)]
pub struct Trained {
    pub selector: Selector,
    pub updates: Vec<Update>,
}

/// The selector's pass at one step, with the context that it saw and that context's length before scaling.
type Look = (Pass, Vec<f64>, f64);

/// Back through time: a decision changes the later ones through the ratio and through its soft embedding.
fn backward(selector: &Selector, rollout: &[Soft], looks: &[Look], slopes: &[f64], gradient: &mut [f64]) {
    let mut through_ratio = 0.0;
    let mut in_embeddings = vec![vec![0.0; looks[0].1.len()]; rollout.len()];
    for (t, (Soft { m, embedding: [_, change], .. }, (pass, context, length))) in
        rollout.iter().zip(looks).enumerate().rev()
    {
        let slope = slopes[t] + m * (1.0 - m) * (through_ratio + inner(&in_embeddings[t], change));
        let (in_context, in_ratio) = selector.backward(pass, slope, gradient);
        through_ratio += in_ratio / t.max(1) as f64;
        let across = plus_scaled(&in_context, -inner(&in_context, context), context);
        in_embeddings[t.saturating_sub(REACH)..t].iter_mut().for_each(|sum| add_scaled(sum, 1.0 / length, &across));
    }
}

impl Training {
    /// L_Q and L_D on these prompts, each with its gradient.
    pub async fn gradients(
        &self,
        executor: &dyn Executor,
        (model, encoder, lists): (&Model, &Encoder<'_>, &Lists),
        selector: &Selector,
        prompts: &[&[usize]],
    ) -> Result<[(f64, Vec<f64>); 2]> {
        // The marked rollouts come first, and their plain twins after them.
        let count = prompts.len();
        let mut texts = Texts::new(model, &prompts.repeat(2));
        let mut rollouts: Vec<Vec<Soft>> = (0..2 * count).map(|_| vec![]).collect();
        let mut looks: Vec<Vec<Look>> = (0..count).map(|_| vec![]).collect();
        let mut embeddings = Vec::from_iter(prompts.iter().map(|prompt| encoder.embeddings(prompt)));
        for t in 0..self.tokens {
            executor.checkpoint().await?;
            let predictions = texts.predictions();
            let mut cases = vec![];
            for (index, (prediction, tokens)) in predictions.iter().zip(&texts.tokens).enumerate() {
                let mut logit = f64::NEG_INFINITY;
                if index < count {
                    let (context, length) = encoder::context(&embeddings[index]);
                    let pass = selector.forward(&context, prediction.entropy(), losses::ratio(&rollouts[index]));
                    logit = pass.logit;
                    looks[index].push((pass, context, length));
                }
                cases.push((prediction, lists.green(tokens[tokens.len() - 1]), logit));
            }
            let steps = losses::soften(encoder, self.delta, &cases);
            if t + 1 < self.tokens {
                texts.push(&Vec::from_iter(steps.iter().map(|step| step.token)));
            }
            embeddings.iter_mut().zip(&steps).for_each(|(seen, step)| seen.push(step.embedding[0].clone()));
            rollouts.iter_mut().zip(steps).for_each(|(rollout, step)| rollout.push(step));
        }
        let plain = Vec::from_iter(rollouts[count..].iter().map(|rollout| losses::meaning(rollout)));
        Ok(losses::losses(&self.weights, lists.gamma(), &rollouts[..count], &plain).map(|loss| {
            let mut gradient = vec![0.0; selector.weights.len()];
            for ((rollout, looks), slopes) in rollouts.iter().zip(&looks).zip(&loss.slopes) {
                backward(selector, rollout, looks, slopes, &mut gradient);
            }
            (loss.value, gradient)
        }))
    }

    /// The prompts are the beginnings of `windows`. `observe` is called before each step.
    pub async fn run(
        &self,
        executor: &dyn Executor,
        setting: (&Model, &Encoder<'_>, &Lists),
        (windows, seed): (&[Vec<usize>], u64),
        observe: impl AsyncFn(&Trained) -> Result<()>,
    ) -> Result<Trained> {
        let most = MOST_BYTES / 2 / Texts::bytes(setting.0, PROMPT_TOKENS + self.tokens);
        if self.batch > most.max(1) {
            return Err(
                Error::input(format!("With this model there is memory for a batch of {}.", most.max(1))).at("batch")
            );
        }
        let mut trained = Trained { selector: Selector::new(setting.0.width(), HIDDEN, seed), updates: vec![] };
        let adam = json!({"optimizer": "adam", "lr": self.lr, "weight_decay": 0.01});
        let mut trainer = Trainer::new(&adam, trained.selector.weights.clone(), self.steps)?;
        for t in 0..self.steps {
            observe(&trained).await?;
            let mut stream = Stream::new(seed, "training prompts", &[t]);
            let length = PROMPT_TOKENS.min(windows[0].len());
            let prompts = Vec::from_iter((0..self.batch).map(|_| &windows[stream.below(windows.len())][..length]));
            let [(l_q, g_q), (l_d, g_d)] = self.gradients(executor, setting, &trained.selector, &prompts).await?;
            let (alpha, gradient) = losses::combine(&g_q, &g_d);
            let norms = [&g_q, &g_d].map(|own| inner(own, own).sqrt());
            let cosine = inner(&g_q, &g_d) / (norms[0] * norms[1]).max(f64::MIN_POSITIVE);
            trainer.follow(gradient);
            if trainer.weights.iter().any(|weight| !weight.is_finite()) {
                return Err(Error::input("The selector's training diverged. Try a lower rate.").at("lr"));
            }
            trained.selector.weights.clone_from(&trainer.weights);
            trained.updates.push(Update { losses: [l_q, l_d], norms, cosine, alpha });
        }
        Ok(trained)
    }
}
