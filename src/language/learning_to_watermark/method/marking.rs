//! Generating a marked text, and detecting the mark by replaying the same decisions.

use super::{Encoder, GreenLists, Selector, Tally, Z_THRESHOLD};
use crate::model::sampling::sample;
use crate::model::{Model, PREFILL_CHUNK, Prediction, Sequences};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;

/// The rule that selects the positions to mark.
#[derive(Clone, Copy)]
pub enum Gate<'a> {
    /// KGW and Unigram.
    All,
    /// SWEET, with its threshold in nats.
    Entropy(f64),
    Learned(&'a Selector, Encoder<'a>),
}

/// What is never written.
#[derive(Clone, Copy, Default)]
pub struct Bans<'a> {
    /// Such as the end of a turn, so that every text reaches its length.
    pub tokens: &'a [usize],
    /// No run of so many tokens comes twice. 0 allows any.
    pub no_repeat: usize,
}

impl Bans<'_> {
    /// The tokens that may not follow those `before`.
    fn after(&self, before: &[usize]) -> Vec<usize> {
        let mut banned = self.tokens.to_vec();
        if self.no_repeat > 0 {
            let repeated = before.windows(self.no_repeat).filter_map(|run| run.split_last());
            banned.extend(repeated.filter(|(_, start)| before.ends_with(start)).map(|(&last, _)| last));
        }
        banned
    }
}

/// A watermarking scheme.
#[derive(Clone, Copy)]
pub struct Scheme<'a> {
    pub model: &'a Model,
    pub lists: GreenLists,
    pub gate: Gate<'a>,
    pub bans: Bans<'a>,
}

/// One token of a text. The entropy and the loss are those of the unmarked model.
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
    /// Whether it is selected but not scored, because it has been scored under the same list.
    pub is_repeat: bool,
    /// The z-score of the text up to here.
    pub z: f64,
}

/// A text with the scheme's decision at each token.
#[derive(Clone, Debug)]
pub struct MarkedText {
    pub steps: Vec<Step>,
    /// With the repeats.
    selected: usize,
    pub tally: Tally,
}

/// The score above which a position is selected. It pushes the `ratio` back to the middle.
pub fn selection_threshold(ratio: f64) -> f64 {
    if ratio < 0.25 {
        0.4
    } else if ratio > 0.6 {
        0.65
    } else {
        0.5
    }
}

impl MarkedText {
    pub fn new(lists: GreenLists) -> Self {
        Self { steps: vec![], selected: 0, tally: Tally::new(lists) }
    }

    /// 0 for an empty text.
    pub fn z(&self) -> f64 {
        self.tally.z()
    }

    pub fn repeats(&self) -> usize {
        self.selected - self.tally.scored()
    }

    pub fn is_flagged(&self) -> bool {
        self.z() > Z_THRESHOLD
    }

    /// The share of the positions that were selected.
    pub fn ratio(&self) -> f64 {
        self.selected as f64 / self.steps.len().max(1) as f64
    }

    /// The mean over the tokens.
    pub fn loss(&self) -> f64 {
        self.steps.iter().map(|step| step.loss).sum::<f64>() / self.steps.len() as f64
    }

    pub fn tokens(&self) -> Vec<usize> {
        self.steps.iter().map(|step| step.token).collect()
    }

    /// Appends the step that follows the `previous` token, and scores it.
    pub fn push(&mut self, previous: usize, step: Step) {
        self.selected += usize::from(step.is_selected);
        let is_repeat = step.is_selected && !self.tally.add(previous, step.token, step.is_green);
        self.steps.push(Step { is_repeat, z: self.tally.z(), ..step });
    }
}

#[derive(Serialize, Deserialize)]
struct TokenStatistics {
    entropy: f64,
    loss: f64,
}

/// A prompt and a text, with what the detector needs of the model's predictions.
#[derive(Serialize, Deserialize)]
pub struct Passage {
    tokens: Vec<usize>,
    /// For each token after the prompt.
    statistics: Vec<TokenStatistics>,
}

impl Passage {
    pub async fn read(executor: &dyn Executor, model: &Model, prompt: &[usize], text: &[usize]) -> Result<Self> {
        let mut sequences = Sequences::prefill(executor, model, &[prompt]).await?;
        let mut statistics = vec![];
        // A chunk's last prediction is of the next chunk's first token.
        let mut predictions = sequences.predictions();
        for chunk in text.chunks(PREFILL_CHUNK) {
            executor.checkpoint().await?;
            let residuals = sequences.extend(&[chunk]);
            predictions.extend(model.predictions(&residuals[0]));
            for (prediction, &token) in predictions.drain(..chunk.len()).zip(chunk) {
                statistics.push(TokenStatistics { entropy: prediction.entropy(), loss: prediction.loss(token) });
            }
        }
        Ok(Self { tokens: [prompt, text].concat(), statistics })
    }
}

impl Scheme<'_> {
    /// The step after the tokens `before`, without what depends on its own token, and its green list.
    fn decide(&self, before: &[usize], entropy: f64, ratio: f64) -> (Step, Vec<bool>) {
        let score = match self.gate {
            Gate::All => 1.0,
            Gate::Entropy(threshold) => f64::from(entropy > threshold),
            Gate::Learned(selector, encoder) => selector.score(&encoder.context(before), entropy, ratio),
        };
        let is_selected = score > selection_threshold(ratio);
        let step = Step { entropy, ratio, score, is_selected, ..Step::default() };
        (step, self.lists.green(before[before.len() - 1]))
    }

    /// Draws the token after those `before`, and appends it to the `text`.
    fn write_token(
        &self,
        text: &mut MarkedText,
        before: &[usize],
        prediction: &Prediction,
        delta: f64,
        stream: &mut Stream,
    ) -> usize {
        let (step, green) = self.decide(before, prediction.entropy(), text.ratio());
        let bias = if step.is_selected { delta as f32 } else { 0.0 };
        let mut logits = prediction.log_probabilities.clone();
        for (logit, &is_green) in logits.iter_mut().zip(&green) {
            *logit += bias * f32::from(is_green);
        }
        for token in self.bans.after(before) {
            logits[token] = f32::MIN;
        }
        let token = sample(&logits, stream);
        text.push(
            before[before.len() - 1],
            Step { token, loss: prediction.loss(token), is_green: green[token], ..step },
        );
        token
    }

    /// Continues each prompt by `length` tokens, which it draws from its stream. `observe` sees the texts grow.
    pub async fn generate(
        &self,
        executor: &dyn Executor,
        prompts: &[&[usize]],
        streams: &mut [Stream],
        length: usize,
        delta: f64,
        observe: &dyn Fn(&[MarkedText]),
    ) -> Result<Vec<MarkedText>> {
        let mut sequences = Sequences::prefill(executor, self.model, prompts).await?;
        let mut texts = vec![MarkedText::new(self.lists); prompts.len()];
        for generated in 1..=length {
            executor.checkpoint().await?;
            let writers = texts.iter_mut().zip(&mut *streams);
            let contexts = sequences.tokens.iter().zip(sequences.predictions());
            let tokens = self.model.map(writers.zip(contexts), |((text, stream), (before, prediction))| {
                self.write_token(text, before, &prediction, delta, stream)
            });
            observe(&texts);
            if generated < length {
                sequences.push(&tokens);
            }
        }
        Ok(texts)
    }

    pub async fn detect(&self, executor: &dyn Executor, passage: &Passage) -> Result<MarkedText> {
        let prompt_length = passage.tokens.len() - passage.statistics.len();
        let mut text = MarkedText::new(self.lists);
        for (t, &TokenStatistics { entropy, loss }) in passage.statistics.iter().enumerate() {
            if t.is_multiple_of(PREFILL_CHUNK) {
                executor.checkpoint().await?;
            }
            let position = prompt_length + t;
            let token = passage.tokens[position];
            let (step, green) = self.decide(&passage.tokens[..position], entropy, text.ratio());
            text.push(passage.tokens[position - 1], Step { token, loss, is_green: green[token], ..step });
        }
        Ok(text)
    }
}
