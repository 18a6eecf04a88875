//! Every method at every strength, on held-out prompts and on real passages.

use super::experiment::Results;
use super::method::Z_THRESHOLD;
use super::method::training::TrainedSelector;
use super::stages::{GenerateTexts, ReadRealPassages, ScorePassages, TextMetrics};
use super::{KGW, Method, Watermark};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_lab::claims::quantile;
use talweg_lab::{MethodRuns, Runner, Staged};

/// The false-positive rate of [`Trial::detected_at_two_percent`].
const FALSE_POSITIVE_RATE: f64 = 0.02;

/// One method with one key.
pub(super) struct Trial {
    /// The same for all methods.
    pub unmarked: Staged<TextMetrics>,
    /// For each strength.
    pub marked: Vec<Staged<TextMetrics>>,
    /// For each real passage.
    pub real_z_scores: Staged<Vec<f64>>,
}

pub(super) type Runs = MethodRuns<Method, Trial>;

fn share_above(z_scores: &[f64], threshold: f64) -> f64 {
    z_scores.iter().filter(|&&z| z > threshold).count() as f64 / z_scores.len() as f64
}

impl Trial {
    /// The share of the texts that are flagged, at the strength of this index.
    pub fn flagged(&self, strength: usize) -> f64 {
        share_above(&self.marked[strength].z_scores, Z_THRESHOLD)
    }

    /// [`flagged`](Self::flagged), with the threshold that 2% of the real passages exceed.
    pub fn detected_at_two_percent(&self, strength: usize) -> f64 {
        let threshold = quantile(&self.real_z_scores, 1.0 - FALSE_POSITIVE_RATE);
        share_above(&self.marked[strength].z_scores, threshold)
    }

    pub fn false_positives(&self) -> f64 {
        share_above(&self.real_z_scores, Z_THRESHOLD)
    }

    /// The interpolated perplexity at a mean z-score, if the curve reaches it. Unmarked text counts as z = 0.
    pub fn perplexity_at(&self, z: f64) -> Option<f64> {
        let mut curve = vec![[0.0, self.unmarked.perplexity]];
        curve.extend(self.marked.iter().map(|texts| [texts.mean_z(), texts.perplexity]));
        let [[z0, p0], [z1, p1]] = *curve.array_windows().find(|[low, high]| low[0] < z && z <= high[0])?;
        Some(p0 + (p1 - p0) * (z - z0) / (z1 - z0))
    }
}

impl Watermark {
    /// The real passages, the selectors after the first, and each seed's unmarked and marked texts.
    pub(super) fn comparison_runs(&self) -> usize {
        if self.prompts == 0 {
            return 0;
        }
        let seeds = self.seeds.len();
        1 + (seeds - 1) + seeds * (1 + self.compared.len() * self.deltas.len())
    }

    /// The strength that the slider sets has one name for all its values, so that dragging does not fill the cache.
    fn stage_name(&self, method: &str, delta: f64, repeat: usize) -> String {
        if delta == self.delta && !self.is_delta_listed {
            format!("{method} {repeat}")
        } else {
            format!("{method} at {delta} {repeat}")
        }
    }

    /// The previews add the methods so far to `results`.
    pub(super) async fn compare(
        &self,
        runner: &Runner<'_>,
        results: Results<'_>,
        first_selector: &Staged<TrainedSelector>,
    ) -> Result<Vec<Runs>> {
        let mut methods: Vec<Runs> = vec![];
        if self.prompts == 0 {
            return Ok(methods);
        }
        let models = results.models;
        let report = |methods: &[Runs]| self.report(runner, Results { methods, ..results });

        let stage = ReadRealPassages { loaded: &models.loaded, count: self.passages, max_tokens: self.tokens };
        let passages = runner.run_with_preview("real passages", stage, &|| report(&[])).await?;

        for (repeat, &seed) in self.seeds.iter().enumerate() {
            let trained = if repeat == 0 {
                first_selector.clone()
            } else {
                let stage = self.training_stage(models, repeat, async |_: &TrainedSelector| Ok(()));
                runner.run_with_preview(&format!("selector {repeat}"), stage, &|| report(&methods)).await?
            };
            let texts_stage =
                |scheme, delta| GenerateTexts { scheme, prompts: self.prompts, tokens: self.tokens, delta, seed };

            let stage = texts_stage(self.scheme(models, KGW.method, &trained, repeat), 0.0);
            let unmarked = runner.run_with_preview(&format!("unmarked {repeat}"), stage, &|| report(&methods)).await?;

            for (index, entry) in self.compared.iter().enumerate() {
                let scheme = self.scheme(models, entry.method, &trained, repeat);
                let mut marked = vec![];
                for &delta in &self.deltas {
                    let name = self.stage_name(entry.id, delta, repeat);
                    marked
                        .push(runner.run_with_preview(&name, texts_stage(scheme, delta), &|| report(&methods)).await?);
                }
                let name = format!("real z of {} {repeat}", entry.id);
                let real_z_scores = runner.stage(&name, ScorePassages { scheme, passages: &passages }).await?;

                if repeat == 0 {
                    methods.push(MethodRuns::listed(entry, entry.method));
                }
                methods[index].trials.push(Arc::new(Trial { unmarked: unmarked.clone(), marked, real_z_scores }));
            }
        }
        Ok(methods)
    }
}
