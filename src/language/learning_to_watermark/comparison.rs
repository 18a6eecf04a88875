//! Every method at every strength, on held-out prompts and on real passages.

use super::method::{FLAG, Marked, Passage, Scheme};
use super::runs::{Findings, Setting};
use super::{Method, Selection, Watermark};
use crate::loading::drawn;
use crate::model::{Texts, spread};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_core::report::Entry;
use talweg_lab::claims::{mean, quantile};

/// The most texts that are written side by side, and the most bytes for their caches.
const ABREAST: usize = 16;
const BYTES_ABREAST: usize = 256 << 20;
/// The share of real passages above the threshold of [`Comparison::detected_at_two_percent`].
const ALLOWED: f64 = 0.02;

/// What a method wrote at one strength, with one key.
pub(super) struct Batch {
    pub z: Vec<f64>,
    pub perplexity: f64,
    pub marked: f64,
}

/// One method. The outer lists are by seed.
pub(super) struct Comparison {
    pub entry: Entry<Method>,
    /// Unmarked text, and then each of the strengths.
    pub batches: Vec<Vec<Arc<Batch>>>,
    /// The z of each real passage.
    pub nulls: Vec<Arc<Vec<f64>>>,
}

pub(super) fn share_above(scores: &[f64], threshold: f64) -> f64 {
    scores.iter().filter(|&&z| z > threshold).count() as f64 / scores.len() as f64
}

impl Comparison {
    /// For each seed, of the batch at this place.
    pub fn values(&self, place: usize, measure: impl Fn(&Batch) -> f64) -> Vec<f64> {
        self.batches.iter().map(|batches| measure(&batches[place])).collect()
    }

    pub fn false_positives(&self) -> Vec<f64> {
        self.nulls.iter().map(|nulls| share_above(nulls, FLAG)).collect()
    }

    pub fn detected_at_two_percent(&self, place: usize) -> Vec<f64> {
        let detected = |(batches, nulls): (&Vec<Arc<Batch>>, &Arc<Vec<f64>>)| {
            share_above(&batches[place].z, quantile(nulls, 1.0 - ALLOWED))
        };
        self.batches.iter().zip(&self.nulls).map(detected).collect()
    }

    /// For each seed, the perplexity where its curve has that seed's `z`, if all curves get there. Unmarked text has a z of 0.
    pub fn perplexities_at(&self, z: &[f64]) -> Option<Vec<f64>> {
        let read_off = |(batches, &z): (&Vec<Arc<Batch>>, &f64)| {
            let points = batches
                .iter()
                .enumerate()
                .map(|(place, batch)| [if place == 0 { 0.0 } else { mean(&batch.z) }, batch.perplexity]);
            let points = Vec::from_iter(points);
            let [[z0, p0], [z1, p1]] = *points.array_windows().find(|[low, high]| low[0] < z && z <= high[0])?;
            Some(p0 + (p1 - p0) * (z - z0) / (z1 - z0))
        };
        self.batches.iter().zip(z).map(read_off).collect()
    }
}

impl Watermark {
    /// The place of the spec's own strength among a comparison's batches.
    pub(super) fn place(&self) -> usize {
        1 + self.deltas.partition_point(|&delta| delta < self.delta)
    }

    /// The stages that count towards the progress.
    pub(super) fn runs(&self) -> usize {
        if self.prompts == 0 { 1 } else { 2 + self.seeds.len() * (2 + self.compared.len() * self.deltas.len()) }
    }

    async fn batch(&self, setting: &Setting<'_>, scheme: &Scheme<'_>, delta: f64, seed: u64) -> Result<Batch> {
        let mut prompts = drawn(&setting.loaded.sample.validation, self.prompts, "prompts", seed);
        prompts.iter_mut().for_each(|prompt| prompt.truncate(prompt.len() / 4));
        let mut streams = Vec::from_iter((0..prompts.len()).map(|index| Stream::new(seed, "continuation", &[index])));
        let mut texts = vec![];
        let abreast = (BYTES_ABREAST / Texts::bytes(setting.model(), prompts[0].len() + self.tokens)).clamp(1, ABREAST);
        for some in prompts.chunks(abreast).zip(streams.chunks_mut(abreast)) {
            texts.extend(scheme.write(setting.trials, setting.model(), some, (self.tokens, delta), &|_| ()).await?);
        }
        let each = |measure: fn(&Marked) -> f64| Vec::from_iter(texts.iter().map(measure));
        Ok(Batch {
            z: each(Marked::z),
            perplexity: libm::exp(mean(&each(Marked::loss))),
            marked: mean(&each(Marked::ratio)),
        })
    }

    async fn real_passages(&self, setting: &Setting<'_>) -> Result<Vec<Passage>> {
        let mut passages = vec![];
        for window in spread(&setting.loaded.sample.validation, self.passages) {
            let (prompt, text) = window.split_at(window.len() / 4);
            passages.push(
                Passage::read(setting.trials, setting.model(), prompt, &text[..text.len().min(self.tokens)]).await?,
            );
        }
        Ok(passages)
    }

    pub(super) async fn compare(&self, setting: &Setting<'_>, known: Findings<'_>) -> Result<Vec<Comparison>> {
        let trials = setting.trials;
        let mut comparisons = Vec::<Comparison>::new();
        if self.prompts == 0 {
            return Ok(comparisons);
        }
        let passages_key = format!("{}{:?}", setting.loaded.stamp, (self.passages, self.tokens));
        let stage = ("passages", passages_key.clone());
        let preview = || self.summary(setting, known);
        let passages = trials.run(stage, 2 * self.passages, &preview, self.real_passages(setting)).await?;
        let checkpoints = self.prompts.div_ceil(ABREAST) * self.tokens;
        for (repeat, &seed) in self.seeds.iter().enumerate() {
            let trained = self.train(setting, seed, Some(Findings { comparisons: &comparisons, ..known })).await?;
            let mut plain: Option<Arc<Batch>> = None;
            for (index, &entry) in self.compared.iter().enumerate() {
                let preview = || self.summary(setting, Findings { comparisons: &comparisons, ..known });
                let batch = async |name: &str, method: Method, delta: f64| {
                    let key = format!("{}{:?}", self.key_of(setting, method, seed), (self.prompts, self.tokens, delta));
                    let scheme = self.scheme(setting, method, &trained.selector, seed);
                    trials
                        .run(
                            (&format!("{name} {repeat}"), key),
                            checkpoints,
                            &preview,
                            self.batch(setting, &scheme, delta, seed),
                        )
                        .await
                };
                if plain.is_none() {
                    plain =
                        Some(batch("plain", Method { selection: Selection::All, follows_tokens: true }, 0.0).await?);
                }
                let mut batches = Vec::from_iter(plain.clone());
                for &delta in &self.deltas {
                    // The strength that a slider sets has one stage, so that dragging leaves no trail of them.
                    let is_listed = trials.runner.spec()["deltas"]
                        .as_array()
                        .is_some_and(|all| all.iter().any(|own| own.as_f64() == Some(delta)));
                    let name = if is_listed { format!("{} at {delta}", entry.id) } else { entry.id.into() };
                    batches.push(batch(&name, entry.method, delta).await?);
                }
                let detect = async {
                    let scheme = self.scheme(setting, entry.method, &trained.selector, seed);
                    let mut nulls = vec![];
                    for passage in passages.iter() {
                        nulls.push(scheme.detect(trials.unmetered(), passage).await?.z());
                    }
                    Ok(nulls)
                };
                let key = format!("{}{passages_key}", self.key_of(setting, entry.method, seed));
                let nulls = trials.runner.stage_by_key(&format!("nulls of {} {repeat}", entry.id), key, detect).await?;
                if repeat == 0 {
                    comparisons.push(Comparison { entry, batches: vec![], nulls: vec![] });
                }
                comparisons[index].batches.push(batches);
                comparisons[index].nulls.push(nulls);
            }
        }
        Ok(comparisons)
    }
}
