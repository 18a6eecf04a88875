//! The report, with its table and its result.

use super::comparison::Runs;
use super::experiment::Results;
use super::method::training::StepMetrics;
use super::method::{MarkedText, Z_THRESHOLD};
use super::result::{
    TestedText, WatermarkCurvePoint, WatermarkDetectorResult, WatermarkMethodResult, WatermarkResult,
    WatermarkTrainingResult,
};
use super::saved::{self, SavedSelector};
use super::{Selection, Watermark, figures};
use crate::model::Tokenizer;
use talweg_core::report::{Figure, Report};
use talweg_core::text::format_significant;
use talweg_lab::Runner;
use talweg_lab::charts::{counted, row, table};
use talweg_lab::claims::mean;

fn tested_text(tokenizer: &Tokenizer, text: &MarkedText) -> TestedText {
    TestedText {
        text: tokenizer.decode(&text.tokens()),
        tokens: text.tokens(),
        perplexity: libm::exp(text.loss()),
        selected: text.tally.scored(),
        green: text.tally.green,
        repeated: text.repeats(),
        z: text.z(),
        p: text.tally.p_value(),
        false_alarm_rate: text.tally.false_alarm_rate(),
        flagged: text.is_flagged(),
    }
}

impl Watermark {
    pub(super) fn report(&self, runner: &Runner<'_>, results: Results) -> Report {
        let Results { trained, paragraph, detection, methods, .. } = results;
        let mut report = runner.report();
        let arrays = &mut report.arrays;
        let is_learned = self.shown.method.selection == Selection::Learned;

        let mut all = vec![self.paragraph_figure(results)];
        if let Some(paragraph) = paragraph {
            all.push(self.entropy_figure(arrays, paragraph));
            all.push(self.evidence_figure(arrays, paragraph, detection));
            if is_learned {
                all.push(self.decisions_figure(arrays, paragraph));
            }
            if let Some(detection) = detection {
                all.push(self.detector_figure(&results.models.loaded, paragraph, detection));
            }
        }
        if let Some(ltw) = methods.first() {
            // The paragraph's method need not be among those compared.
            let shown = methods.iter().find(|runs| runs.id == self.shown.id).unwrap_or(ltw);
            all.push(self.tradeoff_figure(arrays, methods));
            all.push(self.results_table(methods, results.models.loaded.source));
            all.push(self.z_histograms(arrays, shown));
        }
        all.push(figures::selector_map(arrays, results, paragraph.filter(|_| is_learned)));
        if self.saved.is_none() {
            all.push(figures::training(arrays, &trained.history, self.training.steps));
        }
        if let Some(last_step) = trained.history.last() {
            all.push(figures::gradients(arrays, last_step));
        }

        report.figures = all;
        report.timeline = detection.map(|_| self.tokens);
        report.set_result(&self.result(results));
        report
    }

    pub(super) fn add_selector_file(&self, report: &mut Report, results: Results) {
        let model = results.models.language_model();
        let saved = SavedSelector::new(&results.trained.selector, model, &self.checkpoint, self.gamma);
        let bytes = saved.to_json().into_bytes();
        let caption = "With this file, the model and the key, marking and detecting need no training. Open it under \
                       “Selector”, or give it to talweg detect. It does not hold the key.";
        let rows = vec![row(None, vec![saved::FILE.into(), bytes.len().to_string()])];
        let figure = table("export", "Save the selector", caption, &["File", "Bytes"], rows);
        report.figures.push(Figure { has_files: true, ..figure.aside() });
        report.files = vec![(saved::FILE, bytes)];
    }

    fn results_table(&self, methods: &[Runs], source: &str) -> Figure {
        let strength = self.delta_index();
        let number = |values: &[f64]| format!("{:.1}", mean(values)).replace('-', "−");
        let percent = |shares: &[f64]| format!("{:.1}%", 100.0 * mean(shares));

        let mut rows = vec![];
        for runs in methods {
            let result = self.method_result(runs);
            let cells = vec![
                runs.title.clone(),
                number(&result.perplexity),
                number(&result.z),
                percent(&result.marked),
                percent(&result.flagged),
                percent(&result.false_positives),
            ];
            rows.push(row(Some(runs.colour), cells));
        }
        let ltw = &methods[0];
        let mut cells = vec!["Unmarked".into(), number(&ltw.values(|trial| trial.unmarked.perplexity))];
        cells.extend(["–"; 4].map(String::from));
        rows.push(row(None, cells));

        let title = format!("The watermarks at δ = {}", format_significant(self.delta, 3));
        let caption = format!(
            "Means over {} and {}. A text is flagged if z > {Z_THRESHOLD}. False alarms are counted on {} of {source}.",
            counted(ltw.trials[0].marked[strength].z_scores.len(), "prompt"),
            counted(ltw.trials.len(), "key"),
            counted(ltw.trials[0].real.z_scores.len(), "passage"),
        );
        let columns = ["Method", "Perplexity", "z", "Tokens marked", "Texts flagged", "False alarms"];
        table("summary", &title, caption, &columns, rows)
    }

    /// A method at the strength of this index.
    pub(super) fn curve_point(&self, runs: &Runs, strength: usize) -> WatermarkCurvePoint {
        WatermarkCurvePoint {
            delta: self.deltas[strength],
            z: runs.values(|trial| trial.marked[strength].mean_z()),
            perplexity: runs.values(|trial| trial.marked[strength].perplexity),
        }
    }

    fn method_result(&self, runs: &Runs) -> WatermarkMethodResult {
        let strength = self.delta_index();
        let WatermarkCurvePoint { z, perplexity, .. } = self.curve_point(runs, strength);
        WatermarkMethodResult {
            method: runs.id.clone(),
            z,
            perplexity,
            marked: runs.values(|trial| trial.marked[strength].marked_share),
            flagged: runs.values(|trial| trial.flagged(strength)),
            detected_at_two_percent: runs.values(|trial| trial.detected_at_two_percent(strength)),
            false_positives: runs.values(|trial| trial.false_positives()),
            real_z: runs.values(|trial| trial.real.mean_z()),
            curve: (0..self.deltas.len()).map(|strength| self.curve_point(runs, strength)).collect(),
        }
    }

    fn result(&self, results: Results) -> WatermarkResult {
        let tokenizer = results.models.loaded.tokenizer();
        let detector = results.detection.map(|detection| WatermarkDetectorResult {
            tested: tested_text(tokenizer, &detection.with_key),
            other_key_z: detection.with_other_key.z(),
        });

        let per_step = |measure: fn(&StepMetrics) -> f64| results.trained.history.iter().map(measure).collect();
        let training = WatermarkTrainingResult {
            quality_loss: per_step(|step| step.quality_loss),
            detection_loss: per_step(|step| step.detection_loss),
            alpha: per_step(|step| step.alpha),
        };

        let unmarked_perplexity = match results.methods.first() {
            Some(ltw) => ltw.values(|trial| trial.unmarked.perplexity),
            None => vec![],
        };
        WatermarkResult {
            paragraph: results.paragraph.map(|paragraph| tested_text(tokenizer, paragraph)),
            detector,
            training,
            unmarked_perplexity,
            methods: results.methods.iter().map(|runs| self.method_result(runs)).collect(),
        }
    }
}
