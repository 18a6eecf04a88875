//! The order of the stages: each method on the first seed, then the further seeds and the other sparsities.

use super::method::{self, Accumulation, Allocation, SearchConfig, SearchOutcome};
use super::sequential::{NamedStages, Sequential};
use super::stages::{
    CheckpointFiles, ContinuePrompt, Export, MeasureDense, OnGeneration, Prune, PruneToAllocation, Strategy, Subject,
    Trial,
};
use super::texts::Tokenize;
use super::{Method, TYR, Tyr, YOURS};
use crate::loading::LoadedModel;
use crate::model::{Architecture, Model};
use talweg_core::error::{Error, Result};
use talweg_core::report::{Entry, Report};
use talweg_lab::claims::add_tests;
use talweg_lab::{MethodRuns, Runner, Staged};

const IS_BROWSER: bool = cfg!(target_arch = "wasm32");
/// Beyond these a search takes hours, and more memory than a tab or a common computer has.
const MAX_WEIGHTS: u64 = if IS_BROWSER { 12_000_000 } else { 500_000_000 };
const MAX_PROJECTION_INPUTS: usize = if IS_BROWSER { 2048 } else { 8192 };

/// A model that the page shows, with its continuation of the prompt.
#[derive(Clone)]
pub(super) struct ShownModel {
    pub trial: Staged<Trial>,
    pub continuation: Staged<String>,
}

/// The user's allocation, and its model once that is measured.
#[derive(Clone)]
pub(super) struct UserModel {
    pub allocation: Allocation,
    pub measured: Option<ShownModel>,
}

/// The results so far. The lists by method have Týr first.
#[derive(Clone)]
pub(super) struct Results {
    pub subject: Subject,
    pub dense: ShownModel,
    pub methods: Vec<MethodRuns<Method, Trial>>,
    /// For each method that has run, its model on the first seed.
    pub shown: Vec<ShownModel>,
    /// For each method, sparsities and perplexities on the first seed.
    pub curves: Vec<Vec<[f64; 2]>>,
    pub yours: Option<UserModel>,
    pub files: Option<Staged<CheckpointFiles>>,
    pub warning: Option<String>,
}

impl Results {
    /// Týr's search on the first seed.
    pub fn search(&self) -> Option<&SearchOutcome> {
        self.shown.first()?.trial.search.as_ref()
    }

    pub fn your_model(&self) -> Option<&ShownModel> {
        self.yours.as_ref()?.measured.as_ref()
    }
}

/// A sparsity and a seed at which every method runs.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// An index into the seeds, at the spec's sparsity.
    Seed(usize),
    /// An index into the other sparsities, on the first seed.
    Sparsity(usize),
}

impl Round {
    const FIRST: Self = Self::Seed(0);

    fn stage_name(self, method: &str) -> String {
        match self {
            Self::Seed(index) => format!("{method} at seed {index}"),
            Self::Sparsity(index) => format!("{method} at sparsity {index}"),
        }
    }
}

/// Refuses a model that is too large to prune.
pub fn check_size(architecture: &Architecture) -> Result<()> {
    let weights = architecture.weights();
    let inputs = architecture.max_inner_width();
    if weights <= MAX_WEIGHTS && inputs <= MAX_PROJECTION_INPUTS {
        return Ok(());
    }
    let (place, advice) = if IS_BROWSER {
        (" in a browser", "The command `talweg prune` takes larger models, and so does the watermark lab.")
    } else {
        ("", "The watermark takes larger models.")
    };
    Err(Error::input(format!(
        "This model has {:.1} million weights and layers of {inputs} units. The search{place} takes at most {} million \
         and {MAX_PROJECTION_INPUTS}. {advice}",
        weights as f64 / 1e6,
        MAX_WEIGHTS / 1_000_000
    )))
}

impl Tyr {
    pub(super) async fn run_experiment(&self, runner: &Runner<'_>) -> Result<Report> {
        let entries = [&[TYR][..], &self.baselines].concat();
        let further_seeds = (1..self.seeds.len()).map(Round::Seed);
        let other_sparsities = (0..self.other_sparsities.len()).map(Round::Sparsity);
        let later_rounds: Vec<Round> = further_seeds.chain(other_sparsities).collect();
        runner.expect_runs(entries.len() * (1 + later_rounds.len()));

        let before = self.load(runner, &entries).await?;
        let sequential = self.sequential(runner, &before, &entries, &later_rounds);
        let first_round = self.first_round(runner, &before, &entries, sequential.as_ref()).await?;
        let mut results = self.with_trials(&before, &[Round::FIRST], &first_round);
        for (entry, trial) in entries.iter().zip(first_round) {
            if entry.id == TYR.id && !self.exports_yours {
                results.files = Some(self.export(runner, &results.subject, &trial).await?);
            }
            results.shown.push(self.continue_prompt(runner, &before.subject, entry.id, trial).await?);
        }

        let stages_of = |&round: &Round| self.prune_stages(&before, &entries, round);
        let stages = || later_rounds.iter().flat_map(stages_of);
        // The user's model does not wait for a run that must be computed, and the preview during a drag shows the others.
        let mut cached = vec![];
        for (name, stage) in stages() {
            if !runner.is_cached(&name, &stage)? {
                break;
            }
            cached.push(runner.stage(&name, stage).await?);
        }
        let mut with_cached = self.with_trials(&results, &later_rounds, &cached);
        self.prune_yours(runner, &mut with_cached).await?;
        results.yours = with_cached.yours;
        results.files = with_cached.files;

        let preview = |trials: &[Staged<Trial>]| {
            runner.preview(&|| self.report(runner, &self.with_trials(&results, &later_rounds, trials), &[]));
        };
        let trials = match sequential {
            Some(sequential) => sequential.run_all(runner, stages().collect()).await?,
            None => runner.run_all_with_preview(stages().collect(), preview).await?,
        };
        let results = self.with_trials(&results, &later_rounds, &trials);

        let mut report = self.report(runner, &results, &[]);
        add_tests(&mut report, self.tests(&results.methods, &results.dense.trial));
        Ok(report)
    }

    /// Opens the model and the calibration text, and measures the dense model.
    async fn load(&self, runner: &Runner<'_>, entries: &[Entry<Method>]) -> Result<Results> {
        let loaded = LoadedModel::open(runner, &self.checkpoint, check_size).await?;
        let texts = runner.stage("texts", Tokenize { loaded: &loaded, config: &self.texts }).await?;
        let warning = texts.warning(&loaded, self.windows);
        warning.iter().for_each(|warning| runner.host.warn(warning));
        let subject = Subject { loaded, texts, validation_windows: self.windows.validation };

        let dense = runner.stage("dense", MeasureDense { subject: &subject }).await?;
        let dense = self.continue_prompt(runner, &subject, "dense", dense).await?;

        let methods = entries.iter().map(|entry| MethodRuns::listed(entry, entry.method)).collect();
        let curves = vec![vec![]; entries.len()];
        Ok(Results { subject, dense, methods, shown: vec![], curves, yours: None, files: None, warning })
    }

    /// A large model fills the cores and much of the memory with one stage, and only the run's own thread has the journal.
    fn sequential(
        &self,
        runner: &Runner<'_>,
        results: &Results,
        entries: &[Entry<Method>],
        later_rounds: &[Round],
    ) -> Option<Sequential> {
        if !results.subject.loaded.model().is_large() && runner.host.journal().is_none() {
            return None;
        }
        let rounds = [Round::FIRST].into_iter().chain(later_rounds.iter().copied());
        let stages = rounds.flat_map(|round| self.prune_stages(results, entries, round));
        Some(Sequential::new(&results.subject, &stages.collect()))
    }

    fn sparsity_and_seed(&self, round: Round) -> (f64, u64) {
        match round {
            Round::Seed(index) => (self.sparsity, self.seeds[index]),
            Round::Sparsity(index) => (self.other_sparsities[index], self.seeds[0]),
        }
    }

    /// A named stage for each method.
    fn prune_stages<'a>(&self, results: &'a Results, entries: &[Entry<Method>], round: Round) -> NamedStages<'a> {
        let (sparsity, seed) = self.sparsity_and_seed(round);
        let stage = |method: Method| Prune {
            subject: &results.subject,
            windows: self.windows,
            strategy: match method {
                Method::Search => Strategy::Search(self.search),
                Method::SearchWithoutAccumulation => {
                    Strategy::Search(SearchConfig { accumulation: Accumulation::None, ..self.search })
                }
                Method::Uniform(criterion) => Strategy::Uniform(criterion),
            },
            sparsity,
            seed,
            keeps_model: round == Round::FIRST,
            on_generation: &|_, _| (),
            progress_range: None,
        };
        entries.iter().map(|entry| (round.stage_name(entry.id), stage(entry.method))).collect()
    }

    /// Every method on the first seed. The previews follow Týr's search.
    async fn first_round(
        &self,
        runner: &Runner<'_>,
        results: &Results,
        entries: &[Entry<Method>],
        sequential: Option<&Sequential>,
    ) -> Result<Vec<Staged<Trial>>> {
        let preview: OnGeneration = &|runner, history| runner.preview(&|| self.report(runner, results, history));
        let mut stages = self.prune_stages(results, entries, Round::FIRST);
        let (name, search) = &mut stages[0];
        search.on_generation = preview;
        if !runner.is_cached(name, search)? {
            preview(runner, &[]);
        }
        match sequential {
            Some(sequential) => sequential.run_all(runner, stages).await,
            None => runner.run_all(stages).await,
        }
    }

    /// The `results` with more `trials`, which go through the methods in each of the `rounds`.
    fn with_trials(&self, results: &Results, rounds: &[Round], trials: &[Staged<Trial>]) -> Results {
        let mut results = results.clone();
        for (&round, trials) in rounds.iter().zip(trials.chunks(results.methods.len())) {
            let (sparsity, _) = self.sparsity_and_seed(round);
            for (index, trial) in trials.iter().enumerate() {
                if matches!(round, Round::FIRST | Round::Sparsity(_)) {
                    results.curves[index].push([sparsity, trial.perplexity]);
                }
                if matches!(round, Round::Seed(_)) {
                    results.methods[index].trials.push(trial.shared());
                }
            }
        }
        results
    }

    async fn export(
        &self,
        runner: &Runner<'_>,
        subject: &Subject,
        trial: &Staged<Trial>,
    ) -> Result<Staged<CheckpointFiles>> {
        runner.stage("export", Export { subject, trial, is_padded: self.exports_padded }).await
    }

    async fn continue_prompt(
        &self,
        runner: &Runner<'_>,
        subject: &Subject,
        id: &str,
        trial: Staged<Trial>,
    ) -> Result<ShownModel> {
        let stage = ContinuePrompt { subject, trial: &trial, prompt: &self.prompt, seed: self.seeds[0] };
        let continuation = runner.stage(&format!("continuation of {id}"), stage).await?;
        Ok(ShownModel { trial, continuation })
    }

    /// The allocation nearest to the user's shares that has the totals of the uniform one.
    fn your_allocation(&self, dense: &Model) -> Allocation {
        let units = method::unit_counts(dense);
        let uniform = method::uniform_allocation(dense, self.sparsity);

        let mut shares = vec![];
        let mut is_held = vec![];
        for sublayer in 0..units.len() {
            let held = self.held_shares.iter().find(|&&(index, _)| index == sublayer).map(|&(_, share)| share);
            let target = self.target_shares.get(sublayer).copied();
            let uniform_share = uniform[sublayer] as f64 / units[sublayer].max(1) as f64;
            shares.push(held.or(target).unwrap_or(uniform_share));
            is_held.push(held.is_some());
        }
        method::nearest_allocation(&units, &uniform, &shares, &is_held)
    }

    async fn prune_yours(&self, runner: &Runner<'_>, results: &mut Results) -> Result<()> {
        let allocation = self.your_allocation(results.subject.loaded.model());
        results.yours = Some(UserModel { allocation: allocation.clone(), measured: None });

        let stage = PruneToAllocation {
            subject: &results.subject,
            searched: &results.shown[0].trial,
            allocation: &allocation,
            // The handles follow the pointer before anything is measured.
            on_start: &|| runner.preview_now(&|| self.report(runner, results, &[])),
        };
        let trial = runner.stage(YOURS.id, stage).await?;

        if self.exports_yours {
            results.files = Some(self.export(runner, &results.subject, &trial).await?);
        }
        let measured = self.continue_prompt(runner, &results.subject, YOURS.id, trial).await?;
        results.yours = Some(UserModel { allocation, measured: Some(measured) });
        Ok(())
    }
}
