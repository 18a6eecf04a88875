//! The cached stages: pruning, measuring, sampling and exporting a model.

use super::WindowCounts;
use super::method::{
    self, Accumulation, Criterion, Generation, PruningTask, SearchConfig, SearchOutcome, Supernet, SupernetConfig,
};
use crate::checkpoint;
use crate::loading::{LoadedModel, draw_windows};
use crate::model::sampling::sample;
use crate::model::{Evaluation, Model, Sequences, Sublayer, evenly_spaced};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::random::Stream;
use talweg_lab::{Runner, Stage, Staged};

/// The length of a prompt's continuation.
const CONTINUATION_TOKENS: usize = 48;

/// A model, measured on the validation windows.
#[derive(Serialize, Deserialize)]
pub(super) struct Trial {
    /// Kept only for the models that the page shows.
    sublayers: Option<Vec<Arc<Sublayer>>>,
    /// Kept only with the sublayers.
    pub search: Option<SearchOutcome>,
    pub perplexity: f64,
    /// The share of the next tokens that it predicts.
    pub accuracy: f64,
    pub weights: u64,
}

impl Trial {
    async fn measure(runner: &Runner<'_>, loaded: &LoadedModel, windows: usize, model: Model) -> Result<Self> {
        let validation = evenly_spaced(&loaded.sample.validation, windows);
        let Evaluation { loss, accuracy } = model.evaluate(runner, &validation).await?;
        let perplexity = libm::exp(loss);
        let weights = model.architecture().weights();
        Ok(Self { sublayers: Some(model.sublayers), search: None, perplexity, accuracy, weights })
    }

    fn kept_model(&self, loaded: &LoadedModel) -> Result<Model> {
        let sublayers = self.sublayers.clone().ok_or_else(|| Error::Internal("A pruned model was not kept.".into()))?;
        Ok(loaded.model().with_sublayers(sublayers))
    }
}

/// Tokenizes the user's calibration text, if there is one.
#[derive(Serialize)]
pub(super) struct Tokenize<'a> {
    pub loaded: &'a Staged<LoadedModel>,
    pub text: Option<&'a str>,
}

impl Stage for Tokenize<'_> {
    type Output = Option<Vec<usize>>;

    async fn compute(&self, _: &Runner<'_>) -> Result<Self::Output> {
        Ok(self.text.map(|text| self.loaded.tokenizer().encode(text)))
    }
}

#[derive(Serialize)]
pub(super) struct MeasureDense<'a> {
    pub loaded: &'a Staged<LoadedModel>,
    pub validation_windows: usize,
}

impl Stage for MeasureDense<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        Trial::measure(runner, self.loaded, self.validation_windows, self.loaded.model().clone()).await
    }
}

/// How the sparsity is allocated to the sublayers.
#[derive(Serialize)]
pub(super) enum Strategy {
    Search(SearchConfig),
    Uniform(Criterion),
}

/// Is given the runner that computes the search, and its history so far.
pub(super) type OnGeneration<'a> = &'a (dyn Fn(&Runner<'_>, &[Generation]) + Sync);

/// One method at one sparsity, on one seed.
#[derive(Serialize)]
pub(super) struct Prune<'a> {
    pub loaded: &'a Staged<LoadedModel>,
    /// The user's calibration text, of at least one window.
    pub text: &'a Staged<Option<Vec<usize>>>,
    pub windows: WindowCounts,
    pub strategy: Strategy,
    pub sparsity: f64,
    pub seed: u64,
    pub keeps_model: bool,
    #[serde(skip)]
    pub on_generation: OnGeneration<'a>,
}

impl Prune<'_> {
    /// The user's text is cut at random places, so a short one gives windows that overlap.
    fn search_windows(&self) -> Vec<Vec<usize>> {
        const PURPOSE: &str = "search windows";
        let Some(tokens) = self.text.as_deref() else {
            return draw_windows(&self.loaded.sample.training, self.windows.search, PURPOSE, self.seed);
        };
        let length = self.loaded.model().window();
        let mut stream = Stream::new(self.seed, PURPOSE, &[]);
        let cut_window = |_| {
            let start = stream.below(tokens.len() - length + 1);
            tokens[start..start + length].to_vec()
        };
        (0..self.windows.search).map(cut_window).collect()
    }
}

impl Stage for Prune<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        let dense = self.loaded.model();
        let windows = self.search_windows();
        let calibration = &windows[..self.windows.calibration.min(windows.len())];

        let (model, search) = match self.strategy {
            Strategy::Search(config) => {
                let task = PruningTask { dense, sparsity: self.sparsity, windows: &windows, calibration };
                let search =
                    config.run(runner, &task, self.seed, &|history| (self.on_generation)(runner, history)).await?;
                (search.pruner.model(dense, &search.winner), Some(search))
            }
            Strategy::Uniform(criterion) => {
                let centres = &method::uniform_allocation(dense, self.sparsity);
                let config = SupernetConfig { centres, steps: [0, 0], criterion, accumulation: Accumulation::Centre };
                let supernet = Supernet::build(runner, dense, calibration, &config).await?;
                (supernet.model(centres), None)
            }
        };

        let mut trial = Trial::measure(runner, self.loaded, self.windows.validation, model).await?;
        if self.keeps_model {
            trial.search = search;
        } else {
            trial.sublayers = None;
        }
        Ok(trial)
    }

    fn checkpoints(&self) -> usize {
        let dense = self.loaded.model();
        let sample = &self.loaded.sample;
        let windows =
            if self.text.is_some() { self.windows.search } else { self.windows.search.min(sample.training.len()) };
        let calibration = dense.sublayers.len() * self.windows.calibration.min(windows);
        let validation = self.windows.validation.min(sample.validation.len());
        let Strategy::Search(search) = &self.strategy else { return calibration + validation };

        let batches = search.tokens.map(|tokens| tokens.div_ceil(dense.window()).min(windows));
        let generation = search.offspring * batches[0] + search.offspring.isqrt() * batches[1] + 3 * batches[2];
        let iteration = calibration + 9 * dense.sublayers.len() + search.generations * generation;
        windows + search.iterations * iteration + validation
    }
}

/// Prunes to the user's allocation, with the calibration of a search's last supernet.
#[derive(Serialize)]
pub(super) struct PruneToAllocation<'a> {
    pub loaded: &'a Staged<LoadedModel>,
    pub searched: &'a Staged<Trial>,
    pub allocation: &'a [usize],
    pub validation_windows: usize,
    #[serde(skip)]
    pub on_start: &'a dyn Fn(),
}

impl Stage for PruneToAllocation<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        (self.on_start)();
        runner.checkpoint().await?;
        let search = self.searched.search.as_ref().ok_or_else(|| Error::Internal("A supernet was not kept.".into()))?;
        let model = search.pruner.model(self.loaded.model(), self.allocation);
        Trial::measure(runner, self.loaded, self.validation_windows, model).await
    }
}

/// Samples a continuation of the prompt from a trial's model.
#[derive(Serialize)]
pub(super) struct ContinuePrompt<'a> {
    pub loaded: &'a Staged<LoadedModel>,
    pub trial: &'a Staged<Trial>,
    pub prompt: &'a str,
    pub seed: u64,
}

impl Stage for ContinuePrompt<'_> {
    type Output = String;

    async fn compute(&self, _: &Runner<'_>) -> Result<String> {
        let model = &self.trial.kept_model(self.loaded)?;
        let prompt = self.loaded.encode_prompt(self.prompt);
        let prompt = &prompt[prompt.len().saturating_sub(model.window())..];

        let mut sequences = Sequences::new(model, &[prompt]);
        let mut stream = Stream::new(self.seed, "sample", &[]);
        for _ in 0..CONTINUATION_TOKENS {
            let token = sample(&sequences.predictions()[0].log_probabilities, &mut stream);
            sequences.push(&[token]);
        }
        Ok(self.loaded.tokenizer().decode(&sequences.tokens[0][prompt.len()..]))
    }
}

/// The names and contents of a checkpoint's files.
pub(super) type CheckpointFiles = Vec<(&'static str, Vec<u8>)>;

#[derive(Serialize)]
pub(super) struct Export<'a> {
    pub loaded: &'a Staged<LoadedModel>,
    pub trial: &'a Staged<Trial>,
}

impl Stage for Export<'_> {
    type Output = CheckpointFiles;

    async fn compute(&self, _: &Runner<'_>) -> Result<CheckpointFiles> {
        Ok(checkpoint::write(&self.loaded.checkpoint, &self.trial.kept_model(self.loaded)?))
    }
}
