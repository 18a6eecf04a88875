//! The stages: each method on each seed, the reader's allocation, and the other sparsities.

use super::method::{self, Accumulation, Allocation, Generation, Search, Searched, Supernet};
use super::{Method, OWN, Tyr};
use crate::loading::{Loaded, drawn};
use crate::model::{Architecture, Model, spread};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use talweg_core::error::{Error, Result};
use talweg_core::random::Stream;
use talweg_core::report::{Entry, Report};
use talweg_lab::Runner;
use talweg_lab::trials::{MethodRuns, Trials};

/// Beyond these a search takes hours, and its matrices gigabytes.
const MOST_WEIGHTS: u64 = 12_000_000;
const MOST_INPUTS: usize = 2048;
/// With fewer tokens than this for each input of a projection, the refit learns the text by heart.
const TOKENS_PER_INPUT: usize = 4;

pub(super) struct Trial {
    /// Only those that the page shows are kept.
    pub model: Option<Model>,
    pub searched: Option<Searched>,
    pub perplexity: f64,
    pub weights: u64,
}

pub(super) struct Yours {
    pub allocation: Allocation,
    pub trial: Option<Arc<Trial>>,
}

/// What is known so far.
pub(super) struct Findings<'a> {
    pub loaded: &'a Loaded,
    /// Stands for the model and the calibration text in the keys of stages.
    stamp: String,
    pub validation: Vec<Vec<usize>>,
    pub dense: f64,
    /// Týr comes first.
    pub methods: Vec<MethodRuns<Method, Trial>>,
    pub yours: Option<Yours>,
    /// For each method, sparsities and perplexities.
    pub curves: Vec<Vec<[f64; 2]>>,
    pub warnings: Vec<String>,
}

/// The most inputs of any projection.
fn widest(Architecture { blocks, head_size, .. }: &Architecture) -> usize {
    blocks.iter().map(|&[heads, neurons]| neurons.max(heads * head_size)).fold(0, usize::max)
}

fn check_size(architecture: &Architecture) -> Result<()> {
    let weights = architecture.weights();
    let inputs = widest(architecture);
    if weights <= MOST_WEIGHTS && inputs <= MOST_INPUTS {
        return Ok(());
    }
    Err(Error::input(format!(
        "This model has {:.1} million weights and layers of {inputs} units. The search takes at most {} million and {MOST_INPUTS}. \
         The watermark lab runs larger models.",
        weights as f64 / 1e6,
        MOST_WEIGHTS / 1_000_000
    )))
}

impl Findings<'_> {
    pub fn model(&self) -> &Model {
        &self.loaded.checkpoint.model
    }

    pub fn searched(&self) -> Option<&Searched> {
        self.methods[0].trials.first()?.searched.as_ref()
    }

    async fn measure(
        &self,
        trials: &Trials<'_>,
        model: Model,
        searched: Option<Searched>,
        is_shown: bool,
    ) -> Result<Trial> {
        let perplexity = libm::exp(model.loss(trials, &self.validation).await?);
        let weights = model.architecture().weights();
        Ok(Trial { model: is_shown.then_some(model), searched: searched.filter(|_| is_shown), perplexity, weights })
    }
}

impl Tyr {
    /// Those of the search. The reader's text is cut at random places, so a short one gives windows that overlap.
    fn draw_windows(&self, loaded: &Loaded, own: Option<&[usize]>, seed: u64) -> Vec<Vec<usize>> {
        let Some(tokens) = own else { return drawn(&loaded.sample.training, self.windows[0], "search windows", seed) };
        let length = loaded.checkpoint.model.window();
        let mut stream = Stream::new(seed, "search windows", &[]);
        (0..self.windows[0]).map(|_| tokens[stream.below(tokens.len() - length + 1)..][..length].to_vec()).collect()
    }

    /// Refuses a text that is too short, and returns warnings.
    fn check(&self, Loaded { checkpoint, sample, .. }: &Loaded, own: Option<&[usize]>) -> Result<Vec<String>> {
        let window = checkpoint.model.window();
        let inputs = widest(&checkpoint.model.architecture());
        let available = own.map_or(sample.training.len() * window, <[usize]>::len);
        if available < window {
            return Err(Error::input(format!(
                "The text has {available} tokens, but calibration needs at least {window}."
            ))
            .at("data"));
        }
        let tokens = available.min(self.windows[0].min(self.windows[1]) * window);
        let scarce = format!(
            "Calibration has only {tokens} tokens for projections of {inputs} inputs, so the refit will overfit."
        );
        Ok(Vec::from_iter((own.is_some() && tokens < TOKENS_PER_INPUT * inputs).then_some(scarce)))
    }

    /// `name` is the stage's. It shows its search and keeps its model if it `is_shown`.
    async fn trial(
        &self,
        (trials, findings): (&Trials<'_>, &Findings<'_>),
        (name, is_shown): (String, bool),
        (method, sparsity): (Method, f64),
        (own, seed): (Option<&[usize]>, u64),
    ) -> Result<Arc<Trial>> {
        let dense = findings.model();
        let windows = self.draw_windows(findings.loaded, own, seed);
        let calibrating = self.windows[1].min(windows.len());
        let blocks = dense.sublayers.len() / 2;
        let walk = 2 * blocks * calibrating;
        let search = match method {
            Method::Searched(own) => {
                Ok(Search { accumulation: own.unwrap_or(self.search.accumulation), ..self.search })
            }
            Method::Uniform(criterion) => Err(criterion),
        };
        let work = async {
            let (model, searched) = match &search {
                Ok(search) => {
                    let observe = |history: &[Generation]| {
                        trials.show(&|| {
                            self.summary(
                                trials.report(),
                                findings,
                                Some(history).filter(|_| findings.searched().is_none()),
                            )
                        });
                    };
                    let searched =
                        search.run(trials, (dense, sparsity), (&windows, calibrating), seed, &observe).await?;
                    (searched.supernet.model(&searched.winner), Some(searched))
                }
                Err(criterion) => {
                    let allocation = method::uniform(dense, sparsity);
                    let text = (dense, &windows[..calibrating]);
                    let supernet =
                        Supernet::build(trials, text, (&allocation, [0, 0]), (*criterion, Accumulation::Centre))
                            .await?;
                    (supernet.model(&allocation), None)
                }
            };
            findings.measure(trials, model, searched, is_shown).await
        };
        let checkpoints = search.as_ref().map_or(walk, |search| {
            let batches = search.tokens.map(|tokens| tokens.div_ceil(dense.window()).min(windows.len()));
            let generation = search.offspring * batches[0] + search.offspring.isqrt() * batches[1] + 3 * batches[2];
            windows.len() + search.iterations * (walk + 18 * blocks + search.generations * generation)
        });
        let key = format!("{}{:?}", findings.stamp, (&search, sparsity, self.windows, seed));
        let preview = || self.summary(trials.report(), findings, None);
        trials.run((&name, key), checkpoints + findings.validation.len(), &preview, work).await
    }

    /// The reader's allocation is pruned with the calibration of the search's last supernet.
    async fn try_yours(&self, trials: &Trials<'_>, findings: &mut Findings<'_>) -> Result<()> {
        let units = method::units(findings.model());
        let like = method::uniform(findings.model(), self.sparsity);
        let held = |index| self.held.iter().find(|held| held.0 == index).map(|held| held.1);
        let wish = |index: usize| {
            held(index).or(self.wished.get(index).copied()).unwrap_or(like[index] as f64 / units[index].max(1) as f64)
        };
        let (wished, are_held): (Vec<f64>, Vec<bool>) =
            (0..units.len()).map(|index| (wish(index), held(index).is_some())).unzip();
        let allocation = method::nearest(&units, &like, &wished, &are_held);
        findings.yours = Some(Yours { allocation: allocation.clone(), trial: None });
        let Some(searched) = findings.searched() else { return Ok(()) };
        let work = async {
            // The handles follow the pointer before anything is measured.
            trials.runner.host.preview(&|| self.summary(trials.report(), findings, None));
            talweg_core::executor::Executor::checkpoint(trials).await?;
            findings.measure(trials, searched.supernet.model(&allocation), None, true).await
        };
        let read = (&self.search, self.sparsity, self.windows, self.seeds[0], &allocation);
        let key = format!("{}{read:?}", findings.stamp);
        let trial = trials.runner.stage_by_key("yours", key, work).await?;
        findings.yours = Some(Yours { allocation, trial: Some(trial) });
        Ok(())
    }

    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let entries: Vec<Entry<Method>> = [OWN].into_iter().chain(self.baselines.iter().copied()).collect();
        let others = Vec::from_iter(self.sparsities.iter().copied().filter(|&other| other != self.sparsity));
        let trials = &Trials::new(runner, entries.len() * (self.seeds.len() + others.len()));
        let loaded = &*Loaded::open(trials, &self.checkpoint, check_size).await?;
        let stamp = format!("{}{}", loaded.stamp, BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.text));
        let encode = async { Ok(self.text.as_ref().map(|text| loaded.checkpoint.tokenizer.encode(text))) };
        let own = runner.stage_by_key("text", stamp.clone(), encode).await?;
        let own = own.as_deref();
        let validation = spread(&loaded.sample.validation, self.windows[2]);
        let warnings = self.check(loaded, own)?;
        let dense = loaded.checkpoint.model.loss(trials, &validation);
        let dense =
            libm::exp(*runner.stage_by_key("dense", format!("{}{}", loaded.stamp, self.windows[2]), dense).await?);
        let methods = entries.iter().map(|entry| MethodRuns::listed(entry, entry.method)).collect();
        let curves = vec![vec![]; entries.len()];
        // The reader need not wait for the later rounds. Once those are known they come first, so that a drag shows them too.
        let all = format!("{stamp}{}", runner.key(&["seed", "seeds", "sparsity", "sparsities", "baselines"]));
        let are_known = runner
            .stage_by_key("rounds", format!("{all}{:?}", (&self.search, self.windows)), async {
                Ok(AtomicBool::new(false))
            })
            .await?;
        let mut findings = Findings { loaded, stamp, validation, dense, methods, yours: None, curves, warnings };

        let repeated =
            self.seeds.iter().enumerate().map(|(place, &seed)| (format!("seed {place}"), self.sparsity, seed));
        let mut rounds = Vec::from_iter(repeated);
        rounds.extend(
            others.iter().enumerate().map(|(place, &other)| (format!("sparsity {place}"), other, self.seeds[0])),
        );
        for (round, (name, sparsity, seed)) in rounds.into_iter().enumerate() {
            for (index, entry) in entries.iter().enumerate() {
                let stage = (format!("{} at {name}", entry.id), round == 0);
                let trial = self.trial((trials, &findings), stage, (entry.method, sparsity), (own, seed)).await?;
                if seed == self.seeds[0] {
                    findings.curves[index].push([sparsity, trial.perplexity]);
                }
                if round < self.seeds.len() {
                    findings.methods[index].trials.push(trial);
                }
            }
            if round == 0 && !are_known.load(Ordering::Relaxed) {
                self.try_yours(trials, &mut findings).await?;
            }
        }
        are_known.store(true, Ordering::Relaxed);
        self.try_yours(trials, &mut findings).await?;
        let mut report = self.summary(trials.report(), &findings, None);
        report.claims = self.claims(&findings);
        Ok(report)
    }
}
