//! Every method at every strength, on held-out prompts and on real passages.

use super::experiment::Results;
use super::method::training::TrainedSelector;
use super::method::{Passage, Z_THRESHOLD};
use super::stages::{GenerationConfig, MeasureTexts, Models, ReadRealPassages, TextMetrics, Texts};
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
    /// The real passages.
    pub real: Staged<TextMetrics>,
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
        let threshold = quantile(&self.real.z_scores, 1.0 - FALSE_POSITIVE_RATE);
        share_above(&self.marked[strength].z_scores, threshold)
    }

    pub fn false_positives(&self) -> f64 {
        share_above(&self.real.z_scores, Z_THRESHOLD)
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
    /// The real passages, the selectors after the first, and each seed's texts.
    pub(super) fn comparison_runs(&self) -> usize {
        if self.prompts == 0 {
            return 0;
        }
        let seeds = self.seeds.len();
        ReadRealPassages::parts(self.passages) + (seeds - 1) + seeds * self.stages_per_seed()
    }

    /// The unmarked texts, and for each method its texts at each strength and the real passages.
    fn stages_per_seed(&self) -> usize {
        1 + self.compared.len() * (self.deltas.len() + 1)
    }

    /// The strength that the slider sets has one name for all its values, so that dragging does not fill the cache.
    fn stage_name(&self, method: &str, delta: f64, repeat: usize) -> String {
        if delta == self.delta && !self.is_delta_listed {
            format!("{method} {repeat}")
        } else {
            format!("{method} at {delta} {repeat}")
        }
    }

    /// The stages of one seed, in the order of [`stages_per_seed`](Self::stages_per_seed).
    fn text_stages<'a>(
        &self,
        models: &'a Models,
        passages: &'a [Staged<Vec<Passage>>],
        trained: &'a Staged<TrainedSelector>,
        repeat: usize,
    ) -> Vec<(String, MeasureTexts<'a>)> {
        let stage = |method, texts| MeasureTexts { scheme: self.scheme(models, method, trained, repeat), texts };
        let seed = self.seeds[repeat];
        let generated =
            |delta| Texts::Generated(GenerationConfig { prompts: self.prompts, tokens: self.tokens, delta, seed });

        let mut stages = vec![(format!("unmarked {repeat}"), stage(KGW.method, generated(0.0)))];
        for entry in &self.compared {
            for &delta in &self.deltas {
                stages.push((self.stage_name(entry.id, delta, repeat), stage(entry.method, generated(delta))));
            }
            stages.push((format!("real z of {} {repeat}", entry.id), stage(entry.method, Texts::Real(passages))));
        }
        stages
    }

    /// The methods that have a whole trial among the first `outputs` of the seeds' stages.
    fn methods_of(&self, outputs: &[Staged<TextMetrics>]) -> Vec<Runs> {
        let mut methods = Vec::from_iter(self.compared.iter().map(|entry| MethodRuns::listed(entry, entry.method)));
        let strengths = self.deltas.len();
        for of_seed in outputs.chunks(self.stages_per_seed()) {
            for (runs, own) in methods.iter_mut().zip(of_seed[1..].chunks_exact(strengths + 1)) {
                let unmarked = of_seed[0].clone();
                let trial = Trial { unmarked, marked: own[..strengths].to_vec(), real: own[strengths].clone() };
                runs.trials.push(Arc::new(trial));
            }
        }
        methods.retain(|runs| !runs.trials.is_empty());
        methods
    }

    /// The previews add the methods so far to `results`.
    pub(super) async fn compare(
        &self,
        runner: &Runner<'_>,
        results: Results<'_>,
        first_selector: &Staged<TrainedSelector>,
    ) -> Result<Vec<Runs>> {
        if self.prompts == 0 {
            return Ok(vec![]);
        }
        let models = results.models;
        let preview = |outputs: &[Staged<TextMetrics>]| {
            runner.preview(&|| self.report(runner, Results { methods: &self.methods_of(outputs), ..results }));
        };

        let read =
            |part| ReadRealPassages { loaded: &models.loaded, count: self.passages, part, max_tokens: self.tokens };
        let parts =
            (0..ReadRealPassages::parts(self.passages)).map(|part| (format!("real passages {part}"), read(part)));
        let passages = runner.run_all_with_preview(parts.collect(), |_| preview(&[])).await?;

        let train = |repeat| self.training_stage(models, repeat, async |_: &TrainedSelector| Ok(()));
        let trainings = (1..self.seeds.len()).map(|repeat| (format!("selector {repeat}"), train(repeat)));
        let mut selectors = runner.run_all_with_preview(trainings.collect(), |_| preview(&[])).await?;
        selectors.insert(0, first_selector.clone());

        let stages = selectors
            .iter()
            .enumerate()
            .flat_map(|(repeat, trained)| self.text_stages(models, &passages, trained, repeat));
        Ok(self.methods_of(&runner.run_all_with_preview(stages.collect(), preview).await?))
    }
}
