//! Writing a marked text, and detecting the mark by replaying the same decisions.

use super::{Encoder, Lists, Selector, z_score};
use crate::model::sampling::sample;
use crate::model::{Model, READ_AT_ONCE, Texts};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;

/// What selects the positions to mark.
#[derive(Clone, Copy)]
pub enum Gate<'a> {
    /// KGW and Unigram.
    All,
    /// SWEET, with its threshold in nats.
    Entropy(f64),
    Learned(&'a Selector, &'a Encoder<'a>),
}

#[derive(Clone, Copy)]
pub struct Scheme<'a> {
    pub lists: Lists,
    pub gate: Gate<'a>,
}

/// The entropy and the loss are those of the unmarked model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    pub token: usize,
    pub entropy: f64,
    pub loss: f64,
    /// The share of the earlier positions that were selected.
    pub ratio: f64,
    pub score: f64,
    pub is_selected: bool,
    pub is_green: bool,
    /// Of the text up to here.
    pub z: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Marked {
    pub steps: Vec<Step>,
    pub selected: usize,
    /// Among those selected.
    pub green: usize,
}

/// A text after its prompt, as the model has read it.
pub struct Passage {
    tokens: Vec<usize>,
    /// The entropy and the loss at each token after the prompt.
    readings: Vec<[f64; 2]>,
}

/// The score that selects a position, which pushes the `ratio` back to the middle.
pub fn threshold(ratio: f64) -> f64 {
    match ratio {
        _ if ratio < 0.25 => 0.4,
        _ if ratio > 0.6 => 0.65,
        _ => 0.5,
    }
}

impl Marked {
    pub fn z(&self) -> f64 {
        self.steps.last().map_or(0.0, |step| step.z)
    }

    pub fn ratio(&self) -> f64 {
        self.selected as f64 / self.steps.len().max(1) as f64
    }

    pub fn loss(&self) -> f64 {
        self.steps.iter().map(|step| step.loss).sum::<f64>() / self.steps.len() as f64
    }

    pub fn tokens(&self) -> Vec<usize> {
        self.steps.iter().map(|step| step.token).collect()
    }

    pub fn push(&mut self, step: Step, gamma: f64) {
        self.selected += usize::from(step.is_selected);
        self.green += usize::from(step.is_selected && step.is_green);
        self.steps.push(Step { z: z_score(self.green as f64, self.selected as f64, gamma), ..step });
    }
}

impl Passage {
    pub async fn read(executor: &dyn Executor, model: &Model, prompt: &[usize], text: &[usize]) -> Result<Self> {
        let tokens = [prompt, text].concat();
        let mut texts = Texts::read(executor, model, &[prompt]).await?;
        let mut readings = vec![];
        let mut predictions = texts.predictions();
        for some in text.chunks(READ_AT_ONCE) {
            executor.checkpoint().await?;
            predictions.extend(model.predictions(&texts.extend(&[some])[0]));
            let read = predictions.drain(..some.len()).zip(some);
            readings.extend(read.map(|(prediction, &token)| [prediction.entropy(), prediction.loss(token)]));
        }
        Ok(Self { tokens, readings })
    }
}

impl Scheme<'_> {
    /// The step after the tokens `before`, as far as it is known before its own token.
    fn decide(&self, before: &[usize], entropy: f64, ratio: f64) -> (Step, Vec<bool>) {
        let score = match self.gate {
            Gate::All => 1.0,
            Gate::Entropy(least) => f64::from(entropy > least),
            Gate::Learned(selector, encoder) => selector.score(&encoder.context(before), entropy, ratio),
        };
        let step = Step { entropy, ratio, score, is_selected: score > threshold(ratio), ..Step::default() };
        (step, self.lists.green(before[before.len() - 1]))
    }

    /// Continues each of the `prompts` by so many tokens, drawing from its stream. `observe` sees the texts grow.
    pub async fn write(
        &self,
        executor: &dyn Executor,
        model: &Model,
        (prompts, streams): (&[Vec<usize>], &mut [Stream]),
        (length, delta): (usize, f64),
        observe: &dyn Fn(&[Marked]),
    ) -> Result<Vec<Marked>> {
        let mut texts = Texts::read(executor, model, prompts).await?;
        let mut marked = vec![Marked::default(); prompts.len()];
        for written in 1..=length {
            executor.checkpoint().await?;
            let mut tokens = vec![];
            for (index, prediction) in texts.predictions().into_iter().enumerate() {
                let (step, green) = self.decide(&texts.tokens[index], prediction.entropy(), marked[index].ratio());
                let bias = if step.is_selected { delta as f32 } else { 0.0 };
                let biased = prediction
                    .log_chances
                    .iter()
                    .zip(&green)
                    .map(|(logit, &is_green)| logit + bias * f32::from(is_green));
                let token = sample(&Vec::from_iter(biased), &mut streams[index]);
                marked[index].push(
                    Step { token, loss: prediction.loss(token), is_green: green[token], ..step },
                    self.lists.gamma(),
                );
                tokens.push(token);
            }
            observe(&marked);
            if written < length {
                texts.push(&tokens);
            }
        }
        Ok(marked)
    }

    pub async fn detect(&self, executor: &dyn Executor, Passage { tokens, readings }: &Passage) -> Result<Marked> {
        let mut marked = Marked::default();
        for (place, &[entropy, loss]) in (tokens.len() - readings.len()..).zip(readings) {
            if marked.steps.len().is_multiple_of(READ_AT_ONCE) {
                executor.checkpoint().await?;
            }
            let (step, green) = self.decide(&tokens[..place], entropy, marked.ratio());
            let token = tokens[place];
            marked.push(Step { token, loss, is_green: green[token], ..step }, self.lists.gamma());
        }
        Ok(marked)
    }
}
