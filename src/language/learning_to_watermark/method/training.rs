//! Training the selector. The language model is frozen.

use super::encoder::{CONTEXT_TOKENS, Context};
use super::losses::{self, LossWeights, SoftStep, StepInput};
use super::selector::ForwardPass;
use super::{Encoder, GreenLists, Selector};
use crate::model::{Model, Sequences};
use serde::{Deserialize, Serialize};
use serde_json::json;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::scalar::plus_scaled;
use talweg_core::vectors::{add_scaled, inner};

const HIDDEN_WIDTH: usize = 64;
const PROMPT_TOKENS: usize = 16;
/// For the key/value caches of a batch's rollouts.
const MAX_CACHE_BYTES: usize = 1 << 30;

#[derive(Clone, Debug, Serialize)]
pub struct TrainingConfig {
    pub loss_weights: LossWeights,
    pub delta: f64,
    pub steps: usize,
    pub batch: usize,
    /// The new tokens of a rollout.
    pub tokens: usize,
    pub lr: f64,
}

pub struct TrainingTask<'a> {
    pub model: &'a Model,
    pub encoder: Encoder<'a>,
    pub lists: GreenLists,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct StepMetrics {
    pub quality_loss: f64,
    pub detection_loss: f64,
    /// The norms of the two gradients, and the cosine between them.
    pub quality_norm: f64,
    pub detection_norm: f64,
    pub cosine: f64,
    pub alpha: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TrainedSelector {
    pub selector: Selector,
    pub history: Vec<StepMetrics>,
}

/// What the backward pass needs of the selector at one step.
struct Decision {
    context: Context,
    pass: ForwardPass,
}

/// Backpropagation through time: a decision changes the later ones through the ratio and through its soft embedding.
fn backward(selector: &Selector, rollout: &[SoftStep], decisions: &[Decision], d_logits: &[f64], gradient: &mut [f64]) {
    let mut through_later_ratios = 0.0;
    let mut embedding_gradients = vec![vec![0.0; rollout[0].embedding.len()]; rollout.len()];
    for (t, (step, Decision { context, pass })) in rollout.iter().zip(decisions).enumerate().rev() {
        let d_m = through_later_ratios + inner(&embedding_gradients[t], &step.d_embedding);
        let d_logit = d_logits[t] + step.m * (1.0 - step.m) * d_m;
        let d_inputs = selector.backward(pass, d_logit, gradient);
        through_later_ratios += d_inputs.ratio / t.max(1) as f64;

        // The context is normalized, so only the part across it reaches the embeddings.
        let along = inner(&d_inputs.context, &context.direction);
        let across = plus_scaled(&d_inputs.context, -along, &context.direction);
        for embedding_gradient in &mut embedding_gradients[t.saturating_sub(CONTEXT_TOKENS)..t] {
            add_scaled(embedding_gradient, 1.0 / context.norm, &across);
        }
    }
}

impl TrainingConfig {
    /// L_Q and L_D on these prompts, each with its gradient.
    pub async fn losses_and_gradients(
        &self,
        executor: &dyn Executor,
        task: &TrainingTask<'_>,
        selector: &Selector,
        prompts: &[&[usize]],
    ) -> Result<[(f64, Vec<f64>); 2]> {
        // Each prompt is continued twice. The marked rollouts come first, and the unmarked ones after them.
        let count = prompts.len();
        let mut sequences = Sequences::new(task.model, prompts);
        sequences.duplicate();
        let mut rollouts: Vec<Vec<SoftStep>> = (0..2 * count).map(|_| vec![]).collect();
        let mut decisions: Vec<Vec<Decision>> = (0..count).map(|_| vec![]).collect();
        let mut embeddings = Vec::from_iter(prompts.iter().map(|prompt| task.encoder.last_embeddings(prompt)));

        for t in 0..self.tokens {
            executor.checkpoint().await?;
            let predictions = sequences.predictions();
            let mut inputs = vec![];
            for (prediction, tokens) in predictions.iter().zip(&sequences.tokens) {
                let green = task.lists.green(tokens[tokens.len() - 1]);
                inputs.push(StepInput { prediction, green, logit: f64::NEG_INFINITY });
            }
            for (index, input) in inputs[..count].iter_mut().enumerate() {
                let context = Context::of(&embeddings[index]);
                let ratio = losses::soft_ratio(&rollouts[index]);
                let pass = selector.forward(&context.direction, input.prediction.entropy(), ratio);
                input.logit = pass.logit;
                decisions[index].push(Decision { context, pass });
            }

            let steps = task.model.install(|| losses::soft_steps(&task.encoder, self.delta, &inputs));
            if t + 1 < self.tokens {
                sequences.push(&Vec::from_iter(steps.iter().map(|step| step.token)));
            }
            for (embeddings, step) in embeddings.iter_mut().zip(&steps) {
                embeddings.push(step.embedding.clone());
            }
            for (rollout, step) in rollouts.iter_mut().zip(steps) {
                rollout.push(step);
            }
        }

        let (marked, unmarked) = rollouts.split_at(count);
        let unmarked = Vec::from_iter(unmarked.iter().map(|rollout| losses::sentence_embedding(rollout)));
        let losses = losses::losses(&self.loss_weights, task.lists.gamma(), marked, &unmarked);
        Ok(losses.map(|loss| {
            let mut gradient = vec![0.0; selector.weights.len()];
            for (index, rollout) in marked.iter().enumerate() {
                backward(selector, rollout, &decisions[index], &loss.gradients[index], &mut gradient);
            }
            (loss.value, gradient)
        }))
    }

    fn check_memory(&self, model: &Model) -> Result<()> {
        let rollout_bytes = Sequences::cache_bytes(model, PROMPT_TOKENS + self.tokens);
        let max_batch = (MAX_CACHE_BYTES / 2 / rollout_bytes).max(1);
        if self.batch > max_batch {
            let message = format!("With this model there is memory for a batch of {max_batch}.");
            return Err(Error::input(message).at("batch"));
        }
        Ok(())
    }

    /// The prompts are the beginnings of `windows`. `observe` is called before each step.
    pub(crate) async fn train(
        &self,
        executor: &dyn Executor,
        task: &TrainingTask<'_>,
        windows: &[Vec<usize>],
        seed: u64,
        observe: impl AsyncFn(&TrainedSelector) -> Result<()>,
    ) -> Result<TrainedSelector> {
        self.check_memory(task.model)?;
        let selector = Selector::new(task.model.width(), HIDDEN_WIDTH, seed);
        let adam = json!({"optimizer": "adam", "lr": self.lr, "weight_decay": 0.01});
        let mut trainer = Trainer::new(&adam, selector.weights.clone(), self.steps)?;
        let mut trained = TrainedSelector { selector, history: vec![] };
        let prompt_length = PROMPT_TOKENS.min(windows[0].len());

        for t in 0..self.steps {
            observe(&trained).await?;
            let mut stream = Stream::new(seed, "training prompts", &[t]);
            let draw_prompt = |_| &windows[stream.below(windows.len())][..prompt_length];
            let prompts = Vec::from_iter((0..self.batch).map(draw_prompt));

            let [(quality_loss, g_q), (detection_loss, g_d)] =
                self.losses_and_gradients(executor, task, &trained.selector, &prompts).await?;
            let (alpha, gradient) = losses::mgda(&g_q, &g_d);
            trainer.apply_gradient(gradient);
            if trainer.weights.iter().any(|weight| !weight.is_finite()) {
                return Err(Error::input("The selector's training diverged. Try a lower rate.").at("lr"));
            }
            trained.selector.weights.clone_from(&trainer.weights);

            let quality_norm = inner(&g_q, &g_q).sqrt();
            let detection_norm = inner(&g_d, &g_d).sqrt();
            let cosine = inner(&g_q, &g_d) / (quality_norm * detection_norm).max(f64::MIN_POSITIVE);
            let metrics = StepMetrics { quality_loss, detection_loss, quality_norm, detection_norm, cosine, alpha };
            trained.history.push(metrics);
        }
        Ok(trained)
    }
}
