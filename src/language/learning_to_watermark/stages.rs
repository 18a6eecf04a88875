//! The cached stages: training the selector, generating marked text, and detecting the mark.

use super::method::training::{TrainedSelector, TrainingConfig, TrainingTask};
use super::method::{Bans, Encoder, Gate, GreenLists, MarkedText, Passage, Scheme, mean_embedding};
use super::saved::SavedSelector;
use crate::loading::{LoadedModel, draw_windows};
use crate::model::{Model, Sequences, evenly_spaced};
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_lab::claims::mean;
use talweg_lab::{Runner, Stage, Staged};

/// The most texts that are generated together, and the most bytes for their key/value caches.
const MAX_BATCH: usize = 16;
const MAX_BATCH_BYTES: usize = 256 << 20;

#[derive(Serialize)]
struct MeanEmbedding<'a> {
    loaded: &'a Staged<LoadedModel>,
}

impl Stage for MeanEmbedding<'_> {
    type Output = Vec<f64>;

    async fn compute(&self, _: &Runner<'_>) -> Result<Vec<f64>> {
        let model = self.loaded.model();
        Ok(mean_embedding(model.embeddings(), model.width()))
    }
}

/// The language model, and the sentence encoder that is made from it.
#[derive(Serialize)]
pub(super) struct Models {
    pub loaded: Staged<LoadedModel>,
    mean_embedding: Staged<Vec<f64>>,
}

impl Models {
    pub async fn open(runner: &Runner<'_>, checkpoint: &str) -> Result<Self> {
        let loaded = LoadedModel::open(runner, checkpoint, |_| Ok(())).await?;
        let mean_embedding = runner.stage("mean embedding", MeanEmbedding { loaded: &loaded }).await?;
        Ok(Self { loaded, mean_embedding })
    }

    pub fn language_model(&self) -> &Model {
        self.loaded.model()
    }

    pub fn encoder(&self) -> Encoder<'_> {
        Encoder::new(self.language_model().embeddings(), &self.mean_embedding)
    }

    pub fn scheme<'a>(&'a self, lists: GreenLists, gate: Gate<'a>, no_repeat: usize) -> Scheme<'a> {
        let bans = Bans { tokens: &self.loaded.tokenizer().special, no_repeat };
        Scheme { model: self.language_model(), lists, gate, bans }
    }
}

#[derive(Serialize)]
pub(super) struct TrainSelector<'a, F> {
    pub models: &'a Models,
    pub lists: GreenLists,
    pub config: &'a TrainingConfig,
    pub seed: u64,
    /// It takes the place of the training.
    pub saved: Option<&'a SavedSelector>,
    #[serde(skip)]
    pub on_step: F,
}

impl<F: AsyncFn(&TrainedSelector) -> Result<()>> Stage for TrainSelector<'_, F> {
    type Output = TrainedSelector;

    async fn compute(&self, runner: &Runner<'_>) -> Result<TrainedSelector> {
        let models = self.models;
        if let Some(saved) = self.saved {
            let selector = saved.selector_for(models.language_model()).map_err(|error| error.at("selector"))?;
            return Ok(TrainedSelector { selector, history: vec![] });
        }
        let task = TrainingTask { model: models.language_model(), encoder: models.encoder(), lists: self.lists };
        self.config.train(runner, &task, &models.loaded.sample.training, self.seed, &self.on_step).await
    }

    fn checkpoints(&self) -> usize {
        self.config.steps * self.config.tokens
    }
}

/// A [`Gate`] as a stage's input. Only the learned one depends on the training.
#[derive(Clone, Copy, Serialize)]
pub(super) enum GateConfig<'a> {
    All,
    Entropy(f64),
    Learned(&'a Staged<TrainedSelector>),
}

/// A [`Scheme`] as a stage's input.
#[derive(Clone, Copy, Serialize)]
pub(super) struct SchemeConfig<'a> {
    pub models: &'a Models,
    pub lists: GreenLists,
    pub gate: GateConfig<'a>,
    pub no_repeat: usize,
}

impl<'a> SchemeConfig<'a> {
    pub fn build(&self) -> Scheme<'a> {
        let gate = match self.gate {
            GateConfig::All => Gate::All,
            GateConfig::Entropy(threshold) => Gate::Entropy(threshold),
            GateConfig::Learned(trained) => Gate::Learned(&trained.selector, self.models.encoder()),
        };
        self.models.scheme(self.lists, gate, self.no_repeat)
    }
}

#[derive(Serialize)]
pub(super) struct ParagraphConfig<'a> {
    pub prompt: &'a [usize],
    pub tokens: usize,
    pub delta: f64,
    pub seed: u64,
}

impl ParagraphConfig<'_> {
    pub async fn generate(
        &self,
        runner: &Runner<'_>,
        scheme: &Scheme<'_>,
        on_token: &dyn Fn(&MarkedText),
    ) -> Result<MarkedText> {
        let streams = &mut [Stream::new(self.seed, "paragraph", &[])];
        let observe = |texts: &[MarkedText]| on_token(&texts[0]);
        let mut texts = scheme.generate(runner, &[self.prompt], streams, self.tokens, self.delta, &observe).await?;
        Ok(texts.swap_remove(0))
    }
}

/// Continues the user's prompt.
#[derive(Serialize)]
pub(super) struct GenerateParagraph<'a> {
    pub scheme: SchemeConfig<'a>,
    pub config: ParagraphConfig<'a>,
    #[serde(skip)]
    pub on_token: &'a dyn Fn(&MarkedText),
}

impl Stage for GenerateParagraph<'_> {
    type Output = MarkedText;

    async fn compute(&self, runner: &Runner<'_>) -> Result<MarkedText> {
        self.config.generate(runner, &self.scheme.build(), self.on_token).await
    }
}

/// Runs the language model over the detector's input. That is text, so its tokens may differ from those generated.
#[derive(Serialize)]
pub(super) struct ReadPassage<'a> {
    pub loaded: &'a Staged<LoadedModel>,
    pub prompt: &'a [usize],
    pub text: &'a str,
}

impl Stage for ReadPassage<'_> {
    type Output = Passage;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Passage> {
        let tokens = self.loaded.tokenizer().encode(self.text)?;
        Passage::read(runner, self.loaded.model(), self.prompt, &tokens).await
    }
}

pub(super) struct Detection {
    pub with_key: MarkedText,
    pub with_other_key: MarkedText,
}

#[derive(Serialize)]
pub(super) struct Detect<'a> {
    pub scheme: SchemeConfig<'a>,
    pub passage: &'a Staged<Passage>,
}

impl Stage for Detect<'_> {
    type Output = Detection;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Detection> {
        let mut scheme = self.scheme.build();
        let with_key = scheme.detect(runner, self.passage).await?;
        scheme.lists.key = !scheme.lists.key;
        let with_other_key = scheme.detect(runner, self.passage).await?;
        Ok(Detection { with_key, with_other_key })
    }
}

/// A held-out window's first quarter serves as a prompt.
fn split_prompt(window: &[usize]) -> (&[usize], &[usize]) {
    window.split_at(window.len() / 4)
}

/// Some texts, as one method scores them with one key.
#[derive(Serialize, Deserialize)]
pub(super) struct TextMetrics {
    /// For each text.
    pub z_scores: Vec<f64>,
    pub perplexity: f64,
    /// The share of the tokens that were selected.
    pub marked_share: f64,
}

impl TextMetrics {
    pub fn mean_z(&self) -> f64 {
        mean(&self.z_scores)
    }
}

/// Held-out prompts, and how to continue them.
#[derive(Serialize)]
pub(super) struct GenerationConfig {
    pub prompts: usize,
    pub tokens: usize,
    pub delta: f64,
    pub seed: u64,
}

impl GenerationConfig {
    async fn generate(&self, runner: &Runner<'_>, scheme: &SchemeConfig<'_>) -> Result<Vec<MarkedText>> {
        let windows = draw_windows(&scheme.models.loaded.sample.validation, self.prompts, "prompts", self.seed);
        let prompts = Vec::from_iter(windows.iter().map(|window| split_prompt(window).0));
        let stream = |index| Stream::new(self.seed, "continuation", &[index]);
        let mut streams = Vec::from_iter((0..prompts.len()).map(stream));

        let scheme = scheme.build();
        let bytes_per_text = Sequences::cache_bytes(scheme.model, prompts[0].len() + self.tokens);
        let batch = (MAX_BATCH_BYTES / bytes_per_text).clamp(1, MAX_BATCH);
        let mut texts = vec![];
        for (prompts, streams) in prompts.chunks(batch).zip(streams.chunks_mut(batch)) {
            texts.extend(scheme.generate(runner, prompts, streams, self.tokens, self.delta, &|_| ()).await?);
        }
        Ok(texts)
    }
}

#[derive(Serialize)]
pub(super) enum Texts<'a> {
    Generated(GenerationConfig),
    /// The outputs of all parts of [`ReadRealPassages`].
    Real(&'a [Staged<Vec<Passage>>]),
}

#[derive(Serialize)]
pub(super) struct MeasureTexts<'a> {
    pub scheme: SchemeConfig<'a>,
    pub texts: Texts<'a>,
}

impl Stage for MeasureTexts<'_> {
    type Output = TextMetrics;

    async fn compute(&self, runner: &Runner<'_>) -> Result<TextMetrics> {
        let mut texts = vec![];
        match &self.texts {
            Texts::Generated(config) => texts = config.generate(runner, &self.scheme).await?,
            Texts::Real(parts) => {
                for passage in parts.iter().flat_map(|part| part.iter()) {
                    texts.push(self.scheme.build().detect(runner, passage).await?);
                }
            }
        }

        let each = |measure: fn(&MarkedText) -> f64| Vec::from_iter(texts.iter().map(measure));
        Ok(TextMetrics {
            z_scores: each(MarkedText::z),
            perplexity: libm::exp(mean(&each(MarkedText::loss))),
            marked_share: mean(&each(MarkedText::ratio)),
        })
    }

    fn checkpoints(&self) -> usize {
        match &self.texts {
            Texts::Generated(config) => config.prompts.div_ceil(MAX_BATCH) * config.tokens,
            Texts::Real(parts) => parts.iter().map(|part| 2 * part.len()).sum(),
        }
    }
}

/// Runs the language model over held-out text, which has no mark.
#[derive(Serialize)]
pub(super) struct ReadRealPassages<'a> {
    pub loaded: &'a Staged<LoadedModel>,
    /// In all parts together.
    pub count: usize,
    /// Below [`parts`](Self::parts).
    pub part: usize,
    pub max_tokens: usize,
}

impl ReadRealPassages<'_> {
    const PER_PART: usize = 80;

    /// The stages among which so many passages are divided.
    pub fn parts(count: usize) -> usize {
        count.div_ceil(Self::PER_PART)
    }
}

impl Stage for ReadRealPassages<'_> {
    type Output = Vec<Passage>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<Passage>> {
        let windows = evenly_spaced(&self.loaded.sample.validation, self.count);
        let mut passages = vec![];
        for window in windows.iter().skip(self.part * Self::PER_PART).take(Self::PER_PART) {
            let (prompt, text) = split_prompt(window);
            let text = &text[..text.len().min(self.max_tokens)];
            passages.push(Passage::read(runner, self.loaded.model(), prompt, text).await?);
        }
        Ok(passages)
    }

    fn checkpoints(&self) -> usize {
        2 * self.count.min(Self::PER_PART)
    }
}
