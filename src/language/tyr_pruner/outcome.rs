//! Tables, claims, and the pruned model's files.

use super::method::{self, Accumulation, Generation};
use super::runs::{Findings, Trial};
use super::{Method, OWN, Tyr, UNACCUMULATED, YOURS, figures};
use crate::checkpoint;
use crate::model::sampling::sample;
use crate::model::{Model, Texts};
use serde_json::json;
use talweg_core::random::Stream;
use talweg_core::report::{Claim, Figure, Report};
use talweg_lab::charts::{counted, row, table};
use talweg_lab::claims::{self, figure, mean};
use talweg_lab::trials::MethodRuns;

/// The tokens of each model's sample.
const SAMPLED: usize = 48;

fn perplexities(runs: &MethodRuns<Method, Trial>) -> Vec<f64> {
    runs.values(|trial| trial.perplexity)
}

impl Findings<'_> {
    fn your_trial(&self) -> Option<&Trial> {
        self.yours.as_ref()?.trial.as_deref()
    }
}

impl Tyr {
    pub(super) fn claims(&self, findings: &Findings) -> Vec<Claim> {
        let compare = |claim: String, own: &MethodRuns<Method, Trial>, other: &MethodRuns<Method, Trial>| {
            claims::lower(claim, "Perplexity", [&perplexities(own), &perplexities(other)], true)
        };
        let own = &findings.methods[0];
        let named = |id: &str| findings.methods.iter().find(|runs| runs.id == id);
        let uniform = findings.methods.iter().filter(|runs| matches!(runs.method, Method::Uniform(_)));
        let best = uniform.min_by(|a, b| mean(&perplexities(a)).total_cmp(&mean(&perplexities(b))));
        [
            best.map(|best| {
                compare(format!("Týr beats equal sparsity in every layer, whose best is “{}”.", best.title), own, best)
            }),
            named("uniform")
                .zip(named("surgeon"))
                .map(|(both, second)| compare("The first-order term improves local pruning.".into(), both, second)),
            named(UNACCUMULATED.id)
                .filter(|_| self.search.accumulation != Accumulation::None)
                .map(|other| compare("Accumulating errors in the supernet helps.".into(), own, other)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn results(&self, findings: &Findings) -> Figure {
        let line = |colour, title: &str, values: &[f64], weights: u64| {
            let rise = format!("{:+.1}%", 100.0 * (mean(values) / findings.dense - 1.0)).replace('-', "−");
            row(colour, vec![title.into(), format!("{:.2}", mean(values)), rise, figure(weights as f64)])
        };
        let mut rows = vec![line(None, "Dense", &[findings.dense], findings.model().architecture().weights())];
        for runs in findings.methods.iter().filter(|runs| !runs.trials.is_empty()) {
            rows.push(line(Some(runs.colour), &runs.title, &perplexities(runs), runs.trials[0].weights));
        }
        let waiting = || row(Some(YOURS.colour), [YOURS.title, "…", "…", "…"].map(String::from).into());
        let yours = |trial: &Trial| line(Some(YOURS.colour), YOURS.title, &[trial.perplexity], trial.weights);
        if findings.yours.is_some() {
            rows.insert(2, findings.your_trial().map_or_else(waiting, yours));
        }
        let caption = format!(
            "On {} tokens of {}, which the search never sees, over {}. Yours has the calibration of Týr's last supernet.",
            figure((findings.validation.len() * findings.model().window()) as f64),
            findings.loaded.source,
            counted(findings.methods[0].trials.len().max(1), "seed"),
        );
        table("summary", "Results", caption, &["Method", "Perplexity", "Rise", "Weights"], rows).aside()
    }

    fn samples(&self, findings: &Findings) -> Figure {
        let prompt = findings.loaded.prompt(&self.prompt);
        let continued = |model: &Model| {
            let mut texts = Texts::new(model, &[&prompt[prompt.len().saturating_sub(model.window())..]]);
            let mut stream = Stream::new(self.seeds[0], "sample", &[]);
            let known = texts.tokens[0].len();
            for _ in 0..SAMPLED {
                texts.push(&[sample(&texts.predictions()[0].log_chances, &mut stream)]);
            }
            findings.loaded.checkpoint.tokenizer.decode(&texts.tokens[0][known..])
        };
        let mut rows =
            vec![row(None, vec!["Dense".into(), format!("{:.1}", findings.dense), continued(findings.model())])];
        let pruned = findings
            .methods
            .iter()
            .filter_map(|runs| Some((runs.colour, runs.title.as_str(), &**runs.trials.first()?)));
        for (colour, title, trial) in
            pruned.chain(findings.your_trial().map(|trial| (YOURS.colour, YOURS.title, trial)))
        {
            let cells = |model| vec![title.into(), format!("{:.1}", trial.perplexity), continued(model)];
            rows.extend(trial.model.as_ref().map(|model| row(Some(colour), cells(model))));
        }
        let caption =
            "Each model continues the prompt with the same random numbers. One this small writes words, but no sense.";
        table("samples", "What they write", caption, &["Model", "Perplexity", "Continuation"], rows)
    }

    /// `underway` is the first search, while it runs.
    pub(super) fn summary(&self, mut report: Report, findings: &Findings, underway: Option<&[Generation]>) -> Report {
        let arrays = &mut report.arrays;
        let units = method::units(findings.model());
        let history = findings.searched().map(|searched| &searched.history[..]).or(underway).unwrap_or_default();
        report.figures = vec![figures::lights(arrays, &units, history), self.results(findings)];
        report.warnings.extend(findings.warnings.iter().cloned());
        if history.is_empty() {
            return report;
        }
        report.figures.extend([
            figures::supernet(arrays, &units, history, findings.yours.as_ref()),
            figures::fitness(arrays, history, self.search.iterations * self.search.generations),
        ]);
        let Some(searched) = findings.searched() else { return report };
        report.timeline = Some(history.len() - 1);
        report.figures.extend([self.samples(findings), figures::sparsities(arrays, findings)]);

        let exported = if self.exported == OWN.id {
            findings.methods[0].trials.first().map(|trial| &**trial)
        } else {
            findings.your_trial()
        };
        let files = exported
            .and_then(|trial| trial.model.as_ref())
            .map(|model| checkpoint::write(&findings.loaded.checkpoint, model));
        report.files = files.unwrap_or_default();
        let sizes =
            report.files.iter().map(|(name, bytes)| row(None, vec![name.to_string(), figure(bytes.len() as f64)]));
        let caption = "The removed units are really gone. Open these files together, here or in the watermark lab.";
        let export = table("export", "Save the smaller model", caption, &["File", "Bytes"], sizes.collect());
        report.figures.push(Figure { has_files: true, ..export.with_toolbar(&["export"]).aside() });

        let method = |(runs, curve): (&MethodRuns<Method, Trial>, _)| {
            let mut result =
                runs.result(&[("perplexity", &|trial| trial.perplexity), ("weights", &|trial| trial.weights as f64)]);
            result["curve"] = json!(curve);
            result
        };
        let yours = |yours: &super::runs::Yours| json!({"removed": yours.allocation, "perplexity": findings.your_trial().map(|trial| trial.perplexity)});
        report.result = json!({
            "dense": {"perplexity": findings.dense, "weights": findings.model().architecture().weights(), "units": units},
            "methods": Vec::from_iter(findings.methods.iter().zip(&findings.curves).map(method)),
            "removed": searched.winner,
            "kl": Vec::from_iter(history[1..].iter().map(|generation| generation.divergences[0])),
            "yours": findings.yours.as_ref().map(yours),
        });
        report
    }
}
