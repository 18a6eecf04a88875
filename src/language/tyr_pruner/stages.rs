//! The cached stages: pruning, measuring, sampling and exporting a model.

use super::WindowCounts;
use super::journal::Entries;
use super::method::{
    self, Accumulation, Costs, Criterion, Cut, Generation, Observer, PruningTask, SearchConfig, SearchOutcome,
    Supernet, SupernetConfig, pruned_model,
};
use super::texts::Texts;
use crate::checkpoint;
use crate::loading::LoadedModel;
use crate::model::sampling::sample;
use crate::model::{Evaluation, Model, Sequences};
use serde::{Deserialize, Serialize};
use talweg_core::error::{Error, Result};
use talweg_core::random::Stream;
use talweg_lab::{Runner, Stage, Staged};

/// The length of a prompt's continuation.
const CONTINUATION_TOKENS: usize = 48;

/// The dense model, and what it and its pruned forms are measured on.
#[derive(Clone, Serialize)]
pub(super) struct Subject {
    pub loaded: Staged<LoadedModel>,
    pub texts: Staged<Texts>,
    /// The most of each text.
    pub validation_windows: usize,
}

/// A measured model.
#[derive(Serialize, Deserialize)]
pub(super) struct Trial {
    /// Empty for the dense model, and for those that the page does not show.
    cuts: Vec<Cut>,
    /// Kept only with the cuts.
    pub search: Option<SearchOutcome>,
    /// On the validation text.
    pub perplexity: f64,
    /// The share of its next tokens that the model predicts.
    pub accuracy: f64,
    /// On the held-out end of the user's calibration text.
    pub held_out_perplexity: Option<f64>,
    pub weights: u64,
}

impl Subject {
    /// Of the validation text, and of the held-out one.
    pub fn measured_windows(&self) -> [Vec<Vec<usize>>; 2] {
        self.texts.measured_windows(self.validation_windows)
    }

    fn model(&self, cuts: &[Cut]) -> Model {
        let dense = self.loaded.model();
        if cuts.is_empty() { dense.clone() } else { pruned_model(dense, cuts) }
    }

    async fn measure(&self, runner: &Runner<'_>, cuts: Vec<Cut>) -> Result<Trial> {
        let model = self.model(&cuts);
        let [validation, held_out] = self.measured_windows();
        let Evaluation { loss, accuracy } = model.evaluate(runner, &validation).await?;
        let held_out_perplexity =
            if held_out.is_empty() { None } else { Some(libm::exp(model.evaluate(runner, &held_out).await?.loss)) };
        let weights = model.architecture().weights();
        Ok(Trial { cuts, search: None, perplexity: libm::exp(loss), accuracy, held_out_perplexity, weights })
    }

    /// Of measuring one model, in the units of [`Costs`].
    pub fn measuring_cost(&self, sparsity: f64) -> f64 {
        Costs::new(self.loaded.model(), sparsity).evaluation(self.measured_windows().iter().map(Vec::len).sum())
    }
}

#[derive(Serialize)]
pub(super) struct MeasureDense<'a> {
    pub subject: &'a Subject,
}

impl Stage for MeasureDense<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        self.subject.measure(runner, vec![]).await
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
    pub subject: &'a Subject,
    pub windows: WindowCounts,
    pub strategy: Strategy,
    pub sparsity: f64,
    pub seed: u64,
    pub keeps_model: bool,
    #[serde(skip)]
    pub on_generation: OnGeneration<'a>,
    /// Its part of the whole run's progress, unless it is one of the runner's equal runs.
    #[serde(skip)]
    pub progress_range: Option<[f64; 2]>,
}

impl Prune<'_> {
    fn search_windows(&self) -> Vec<Vec<usize>> {
        self.subject.texts.search_windows(&self.subject.loaded, self.windows.search, self.seed)
    }

    fn task<'a>(&'a self, windows: &'a [Vec<usize>]) -> PruningTask<'a> {
        let calibration = &windows[..self.windows.calibration.min(windows.len())];
        PruningTask { dense: self.subject.loaded.model(), sparsity: self.sparsity, windows, calibration }
    }

    fn pruning_cost(&self, task: &PruningTask) -> f64 {
        match self.strategy {
            Strategy::Search(config) => config.cost(task),
            Strategy::Uniform(criterion) => {
                Costs::new(task.dense, self.sparsity).supernet(criterion, task.calibration.len(), 1)
            }
        }
    }

    /// In the units of [`Costs`].
    pub fn cost(&self) -> f64 {
        self.pruning_cost(&self.task(&self.search_windows())) + self.subject.measuring_cost(self.sparsity)
    }

    fn report_progress(&self, runner: &Runner<'_>, share: f64) {
        match self.progress_range {
            Some([start, end]) => runner.host.progress(start + share * (end - start)),
            None => runner.report_progress(share),
        }
    }

    async fn prune(&self, runner: &Runner<'_>, task: &PruningTask<'_>, entries: &Entries<'_>) -> Result<Trial> {
        let cost = self.cost();
        let on_progress = &|work_done: f64| self.report_progress(runner, work_done / cost);
        let (search, cuts) = match self.strategy {
            Strategy::Search(config) => {
                let on_generation = &|history: &[Generation]| {
                    (self.on_generation)(runner, history);
                    entries.write("search", &history)
                };
                let history = entries.read("search").unwrap_or_default();
                let observer = Observer { on_progress, on_generation };
                let (search, cuts) = config.run(runner, task, self.seed, history, &observer).await?;
                (Some(search), cuts)
            }
            Strategy::Uniform(criterion) => {
                let centres = &method::uniform_allocation(task.dense, self.sparsity);
                let config = SupernetConfig { centres, steps: [0, 0], criterion, accumulation: Accumulation::Centre };
                let on_block = |share| on_progress(share * self.pruning_cost(task));
                (None, Supernet::build(runner, task.dense, task.calibration, &config, &on_block).await?.cuts(centres))
            }
        };
        let trial = self.subject.measure(runner, cuts).await?;
        Ok(if self.keeps_model { Trial { search, ..trial } } else { Trial { cuts: vec![], ..trial } })
    }
}

impl Stage for Prune<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        let windows = self.search_windows();
        let task = self.task(&windows);
        let texts = (&windows, task.calibration.len(), self.subject.measured_windows());
        let input = (texts, &self.strategy, self.sparsity, self.seed, self.keeps_model);
        let entries = Entries::new(runner.host, &self.subject.loaded, &input)?;
        if let Some(trial) = entries.read("trial") {
            return Ok(trial);
        }
        let trial = self.prune(runner, &task, &entries).await?;
        entries.write("trial", &trial)?;
        Ok(trial)
    }
}

/// Prunes to the user's allocation, with the calibration of a search's last supernet.
#[derive(Serialize)]
pub(super) struct PruneToAllocation<'a> {
    pub subject: &'a Subject,
    pub searched: &'a Staged<Trial>,
    pub allocation: &'a [usize],
    #[serde(skip)]
    pub on_start: &'a dyn Fn(),
}

impl Stage for PruneToAllocation<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        (self.on_start)();
        let search = self.searched.search.as_ref().ok_or_else(|| Error::Internal("A supernet was not kept.".into()))?;
        let cuts = search.pruner.cuts(runner, self.subject.loaded.model(), self.allocation).await?;
        self.subject.measure(runner, cuts).await
    }
}

/// Samples a continuation of the prompt from a trial's model.
#[derive(Serialize)]
pub(super) struct ContinuePrompt<'a> {
    pub subject: &'a Subject,
    pub trial: &'a Staged<Trial>,
    pub prompt: &'a str,
    pub seed: u64,
}

impl Stage for ContinuePrompt<'_> {
    type Output = String;

    async fn compute(&self, _: &Runner<'_>) -> Result<String> {
        let loaded = &self.subject.loaded;
        let model = &self.subject.model(&self.trial.cuts);
        let prompt = loaded.encode_prompt(self.prompt)?;
        let prompt = &prompt[prompt.len().saturating_sub(model.window())..];

        let mut sequences = Sequences::new(model, &[prompt]);
        let mut stream = Stream::new(self.seed, "sample", &[]);
        for _ in 0..CONTINUATION_TOKENS {
            let token = sample(&sequences.predictions()[0].log_probabilities, &mut stream);
            sequences.push(&[token]);
        }
        Ok(loaded.tokenizer().decode(&sequences.tokens[0][prompt.len()..]))
    }
}

/// The names and contents of a checkpoint's files.
pub(super) type CheckpointFiles = Vec<(&'static str, Vec<u8>)>;

#[derive(Serialize)]
pub(super) struct Export<'a> {
    pub subject: &'a Subject,
    pub trial: &'a Staged<Trial>,
    /// `transformers` needs blocks that are all alike.
    pub is_padded: bool,
}

impl Stage for Export<'_> {
    type Output = CheckpointFiles;

    async fn compute(&self, _: &Runner<'_>) -> Result<CheckpointFiles> {
        let model = self.subject.model(&self.trial.cuts);
        let model = if self.is_padded { model.padded() } else { model };
        Ok(checkpoint::write(&self.subject.loaded.checkpoint, &model))
    }
}
