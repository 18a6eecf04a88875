//! The stages: the selector, the paragraph, the detector, and then the comparison.

use super::comparison::Comparison;
use super::method::training::Trained;
use super::method::{Encoder, Gate, Lists, Marked, Passage, Scheme, Selector};
use super::{Method, Selection, Watermark};
use crate::loading::Loaded;
use crate::model::Model;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_core::report::Report;
use talweg_lab::Runner;
use talweg_lab::trials::Trials;

/// Up to so many weights, a model is fast enough to write a paragraph for each preview of the training.
const FAST_WEIGHTS: u64 = 2_000_000;

pub(super) struct Setting<'a> {
    pub trials: &'a Trials<'a>,
    pub loaded: &'a Loaded,
    pub encoder: Encoder<'a>,
    pub prompt: Vec<usize>,
}

/// What the detector makes of its text, with the key and with another.
pub(super) struct Detection {
    pub own: Marked,
    pub other_key: Marked,
}

/// What is known so far.
#[derive(Clone, Copy)]
pub(super) struct Findings<'a> {
    pub trained: &'a Trained,
    pub written: Option<&'a Marked>,
    pub detection: Option<&'a Detection>,
    pub comparisons: &'a [Comparison],
}

impl Setting<'_> {
    pub fn model(&self) -> &Model {
        &self.loaded.checkpoint.model
    }
}

impl Watermark {
    fn lists(&self, setting: &Setting, seed: u64, follow_tokens: bool) -> Lists {
        Lists::new(self.key + (seed - self.seeds[0]), self.gamma, setting.model().vocabulary(), follow_tokens)
    }

    pub(super) fn scheme<'a>(
        &self,
        setting: &'a Setting,
        method: Method,
        selector: &'a Selector,
        seed: u64,
    ) -> Scheme<'a> {
        let gate = match method.selection {
            Selection::Learned => Gate::Learned(selector, &setting.encoder),
            Selection::All => Gate::All,
            Selection::Entropy(least) => Gate::Entropy(least),
        };
        Scheme { lists: self.lists(setting, seed, method.follows_tokens), gate }
    }

    /// All that a method's decisions depend on.
    pub(super) fn key_of(&self, setting: &Setting, method: Method, seed: u64) -> String {
        let training = (method.selection == Selection::Learned).then_some(&self.training);
        format!("{}{:?}", setting.loaded.stamp, (self.lists(setting, seed, true), method, training, seed))
    }

    async fn write(&self, setting: &Setting<'_>, selector: &Selector, observe: &dyn Fn(&[Marked])) -> Result<Marked> {
        let scheme = self.scheme(setting, self.shown.method, selector, self.seeds[0]);
        let stream = Stream::new(self.seeds[0], "paragraph", &[]);
        let prompts = (std::slice::from_ref(&setting.prompt), &mut [stream][..]);
        let size = (self.tokens, self.delta);
        Ok(scheme.write(setting.trials.unmetered(), setting.model(), prompts, size, observe).await?.swap_remove(0))
    }

    /// `known` is what to show meanwhile. Without it, the previews are of this training.
    pub(super) async fn train(
        &self,
        setting: &Setting<'_>,
        seed: u64,
        known: Option<Findings<'_>>,
    ) -> Result<Arc<Trained>> {
        let trials = setting.trials;
        let lists = self.lists(setting, seed, true);
        let is_fast = setting.model().architecture().weights() <= FAST_WEIGHTS;
        let observe = async |trained: &Trained| {
            if known.is_none() && trials.runner.host.wants_previews() && trials.is_preview_due() {
                let written = if is_fast { Some(self.write(setting, &trained.selector, &|_| ()).await?) } else { None };
                trials.show(&|| {
                    self.summary(
                        setting,
                        Findings { trained, written: written.as_ref(), detection: None, comparisons: &[] },
                    )
                });
            }
            Ok(())
        };
        let work = async {
            known.inspect(|&known| trials.show(&|| self.summary(setting, known)));
            self.training
                .run(
                    trials,
                    (setting.model(), &setting.encoder, &lists),
                    (&setting.loaded.sample.training, seed),
                    observe,
                )
                .await
        };
        let stage = (&format!("selector {}", seed - self.seeds[0])[..], self.key_of(setting, super::OWN.method, seed));
        trials.run_unseen(stage, self.training.steps * self.training.tokens, work).await
    }

    /// The detector gets text, not tokens, so it may not cut the paragraph as the model wrote it.
    async fn detect(&self, setting: &Setting<'_>, selector: &Selector, written: &Marked) -> Result<Detection> {
        let tokenizer = &setting.loaded.checkpoint.tokenizer;
        let runner = setting.trials.runner;
        let text = if self.text.is_empty() { tokenizer.decode(&written.tokens()) } else { self.text.clone() };
        let read = async {
            Passage::read(setting.trials.unmetered(), setting.model(), &setting.prompt, &tokenizer.encode(&text)).await
        };
        let passage = runner
            .stage_by_key("detector", format!("{}{:?}{text}", setting.loaded.stamp, setting.prompt), read)
            .await?;
        let scheme = self.scheme(setting, self.shown.method, selector, self.seeds[0]);
        let other = Scheme { lists: Lists { key: !scheme.lists.key, ..scheme.lists }, ..scheme };
        let executor = setting.trials.unmetered();
        Ok(Detection {
            own: scheme.detect(executor, &passage).await?,
            other_key: other.detect(executor, &passage).await?,
        })
    }

    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let trials = &Trials::new(runner, self.runs());
        let loaded = &*Loaded::open(trials, &self.checkpoint, |_| Ok(())).await?;
        let model = &loaded.checkpoint.model;
        let seed = self.seeds[0];
        let setting = &Setting {
            trials,
            loaded,
            encoder: Encoder::new(model.embeddings(), model.width()),
            prompt: loaded.prompt(&self.prompt),
        };

        let trained = &*self.train(setting, seed, None).await?;
        let mut findings = Findings { trained, written: None, detection: None, comparisons: &[] };
        let started = runner.host.now();
        // Only a slow model shows its tokens one by one. A fast one's would flicker.
        let observe = |texts: &[Marked]| {
            if runner.host.now() - started > 150.0 {
                trials.show(&|| self.summary(setting, Findings { written: texts.first(), ..findings }));
            }
        };
        let key = format!(
            "{}{:?}",
            self.key_of(setting, self.shown.method, seed),
            (&setting.prompt, self.tokens, self.delta)
        );
        let written = &*runner.stage_by_key("paragraph", key, self.write(setting, &trained.selector, &observe)).await?;
        let detection = self.detect(setting, &trained.selector, written).await?;
        (findings.written, findings.detection) = (Some(written), Some(&detection));

        let comparisons = &self.compare(setting, findings).await?;
        let mut report = self.summary(setting, Findings { comparisons, ..findings });
        report.claims = self.claims(comparisons);
        Ok(report)
    }
}
