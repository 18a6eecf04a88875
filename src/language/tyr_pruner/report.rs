//! The report, with its tables and its result.

use super::claims::perplexities;
use super::experiment::{Results, ShownModel};
use super::method::{self, Generation, SearchOutcome};
use super::result::{TyrAllocationResult, TyrDenseResult, TyrMethodResult, TyrResult};
use super::stages::Trial;
use super::{Tyr, YOURS, figures};
use std::sync::Arc;
use talweg_core::report::{Figure, Report};
use talweg_lab::Runner;
use talweg_lab::charts::{counted, row, table};
use talweg_lab::claims::{figure, mean};

impl Tyr {
    /// `history_so_far` is shown until the first search has ended.
    pub(super) fn report(&self, runner: &Runner<'_>, results: &Results, history_so_far: &[Generation]) -> Report {
        let mut report = runner.report();
        report.warnings.extend(results.warning.clone());
        let arrays = &mut report.arrays;
        let units = method::unit_counts(results.subject.loaded.model());
        let history = results.search().map_or(history_so_far, |search| &search.history);

        report.figures = vec![figures::kept_units(arrays, &units, history), self.results_table(results)];
        if history.is_empty() {
            return report;
        }

        // No page shows a large model, and in its saved figure the handles would hide Týr's path.
        let is_large = results.subject.loaded.model().is_large();
        let your_allocation = results.yours.as_ref().filter(|_| !is_large).map(|yours| &yours.allocation[..]);
        report.figures.push(figures::supernet(arrays, &units, history, your_allocation));
        report.figures.push(figures::fitness(arrays, history, &self.search));
        let Some(search) = results.search() else { return report };

        report.timeline = Some(history.len() - 1);
        if let Some(files) = &results.files {
            report.files = files.to_vec();
        }
        report.figures.push(continuations_table(results));
        report.figures.push(figures::sparsity_curves(arrays, results));
        report.figures.push(export_table(&report.files, self.exports_padded));
        report.set_result(&result(results, search));
        report
    }

    fn results_table(&self, results: &Results) -> Figure {
        let dense = &results.dense.trial;
        let mut columns = vec!["Method", "Perplexity", "Accuracy kept"];
        columns.extend(dense.held_out_perplexity.map(|_| "On your text"));
        let model_row = |colour, title: &str, trials: &[&Trial]| {
            let mean_of = |measure: fn(&Trial) -> f64| mean(&Vec::from_iter(trials.iter().map(|trial| measure(trial))));
            let kept = 100.0 * mean_of(|trial| trial.accuracy) / dense.accuracy;
            let mut cells = vec![
                title.into(),
                format!("{:.2}", mean_of(|trial| trial.perplexity)),
                if dense.accuracy > 0.0 { format!("{kept:.1}%") } else { "–".into() },
                format!("{:.2}", mean_of(|trial| trial.held_out_perplexity.unwrap_or_default())),
            ];
            if trials.is_empty() {
                cells[1..].fill("…".into());
            }
            cells.truncate(columns.len());
            row(colour, cells)
        };

        let mut rows = vec![model_row(None, "Dense", &[dense])];
        for runs in results.methods.iter().filter(|runs| !runs.trials.is_empty()) {
            rows.push(model_row(Some(runs.colour), &runs.title, &Vec::from_iter(runs.trials.iter().map(Arc::as_ref))));
        }
        if results.yours.is_some() {
            let measured = Vec::from_iter(results.your_model().map(|model| &*model.trial));
            // Right below Týr's.
            rows.insert(2, model_row(Some(YOURS.colour), YOURS.title, &measured));
        }

        let loaded = &results.subject.loaded;
        let [validation, held_out] = results.subject.measured_windows().map(|windows| windows.concat().len());
        let mut caption = format!(
            "On {} tokens of {}, over {}. The dense model predicts {:.1}% of them.",
            figure(validation as f64),
            if self.texts.validation.is_some() { "your validation text" } else { loaded.source },
            counted(results.methods[0].trials.len().max(1), "seed"),
            100.0 * dense.accuracy,
        );
        if held_out > 0 {
            let tokens = figure(held_out as f64);
            caption +=
                &format!(" The last column is the perplexity on {tokens} held-out tokens of your calibration text.");
        }
        if let Some(pruned) = results.methods[0].trials.first() {
            let [kept, all] = [pruned.weights, dense.weights].map(|weights| figure(weights as f64));
            caption +=
                &format!(" Pruning leaves {kept} of its {all} weights. “Yours” has the sparsities that you drag.");
        }
        table("summary", "The pruned models on held-out text", caption, &columns, rows).aside()
    }
}

fn continuations_table(results: &Results) -> Figure {
    let model_row = |colour, title: &str, model: &ShownModel| {
        let perplexity = format!("{:.1}", model.trial.perplexity);
        row(colour, vec![title.into(), perplexity, String::clone(&model.continuation)])
    };

    let mut rows = vec![model_row(None, "Dense", &results.dense)];
    for (runs, model) in results.methods.iter().zip(&results.shown) {
        rows.push(model_row(Some(runs.colour), &runs.title, model));
    }
    if let Some(model) = results.your_model() {
        rows.push(model_row(Some(YOURS.colour), YOURS.title, model));
    }

    let mut caption = String::from("Each model continues the prompt with the same random numbers.");
    if !results.subject.loaded.model().is_large() {
        caption += " One this small writes words, but no sense.";
    }
    table("samples", "Text sampled from each model", caption, &["Model", "Perplexity", "Continuation"], rows)
}

fn export_table(files: &[(&str, Vec<u8>)], is_padded: bool) -> Figure {
    let rows = files.iter().map(|(name, bytes)| row(None, vec![name.to_string(), bytes.len().to_string()]));
    let caption = if is_padded {
        "Put the files in one folder, and give it to from_pretrained. The library needs blocks that are all alike, so \
         removed heads are stored as zeros, and every MLP is filled up to the widest."
    } else {
        "The files leave out the removed heads and neurons. Open them together, here or in the watermark lab."
    };
    let export = table("export", "Save the pruned model", caption, &["File", "Bytes"], rows.collect());
    Figure { has_files: true, ..export.with_toolbar(&["export", "format"]).aside() }
}

fn result(results: &Results, search: &SearchOutcome) -> TyrResult {
    let dense = TyrDenseResult {
        perplexity: results.dense.trial.perplexity,
        accuracy: results.dense.trial.accuracy,
        held_out_perplexity: results.dense.trial.held_out_perplexity,
        weights: results.dense.trial.weights as usize,
        units: method::unit_counts(results.subject.loaded.model()),
    };
    let methods = results.methods.iter().zip(&results.curves).map(|(runs, curve)| TyrMethodResult {
        method: runs.id.clone(),
        perplexity: perplexities(runs),
        accuracy: runs.values(|trial| trial.accuracy),
        held_out_perplexity: runs.trials.iter().map(|trial| trial.held_out_perplexity).collect(),
        weights: runs.values(|trial| trial.weights as f64),
        curve: curve.clone(),
    });
    let yours = results.yours.as_ref().map(|yours| TyrAllocationResult {
        removed: yours.allocation.clone(),
        perplexity: results.your_model().map(|model| model.trial.perplexity),
    });
    let kl = search.history[1..].iter().map(|generation| generation.fitness.winner).collect();
    TyrResult { dense, methods: methods.collect(), removed: search.winner.clone(), kl, yours }
}
