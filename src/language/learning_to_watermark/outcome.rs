//! The table, the claims and the report.

use super::comparison::{Batch, Comparison, share_above};
use super::method::{FLAG, Marked};
use super::runs::{Detection, Findings, Setting};
use super::texts::p_value;
use super::{Selection, Watermark, figures};
use serde_json::{Value, json};
use talweg_core::report::{Claim, Figure, Report};
use talweg_core::text::format_significant;
use talweg_lab::charts::{counted, row, table};
use talweg_lab::claims::{self, mean};

fn mean_z(batch: &Batch) -> f64 {
    mean(&batch.z)
}

fn flagged(batch: &Batch) -> f64 {
    share_above(&batch.z, FLAG)
}

fn text_result(setting: &Setting, marked: &Marked) -> Value {
    json!({
        "text": setting.loaded.checkpoint.tokenizer.decode(&marked.tokens()),
        "tokens": marked.tokens(),
        "perplexity": libm::exp(marked.loss()),
        "selected": marked.selected,
        "green": marked.green,
        "z": marked.z(),
        "p": p_value(marked.z()),
        "flagged": marked.z() > FLAG,
    })
}

impl Watermark {
    pub(super) fn claims(&self, comparisons: &[Comparison]) -> Vec<Claim> {
        let Some((own, baselines)) = comparisons.split_first() else { return vec![] };
        let place = self.place();
        let mut claims = vec![];
        let z = own.values(place, mean_z);
        let perplexities = own.values(place, |batch| batch.perplexity);
        let kgw = baselines.iter().find(|other| other.entry.id == "kgw");
        if let Some(kgw) = kgw {
            let both = [&perplexities[..], &kgw.values(place, |batch| batch.perplexity)];
            claims.push(claims::lower("LTW-1 writes better text than KGW at the same δ.", "Perplexity", both, true));
            let both = [own, kgw].map(|comparison| comparison.detected_at_two_percent(place));
            let claim = "It is detected at least as often, so a tie bears it out.";
            claims.push(claims::better(claim, "Detected at 2% false positives", [&both[0], &both[1]], 1.0, 0.02));
        }
        let matched = |other: &Comparison| other.perplexities_at(&z).map(|theirs| (other.entry.title, theirs));
        let compare = |(title, theirs): (&str, Vec<f64>), aside: &str| {
            claims::lower(
                format!("It writes better text than {title}{aside} at the same z."),
                "Perplexity",
                [&perplexities, &theirs],
                true,
            )
        };
        claims.extend(kgw.and_then(matched).map(|kgw| compare(kgw, "")));
        let sweets = || baselines.iter().filter(|other| matches!(other.entry.method.selection, Selection::Entropy(_)));
        if let Some(best) = sweets().filter_map(matched).min_by(|a, b| mean(&a.1).total_cmp(&mean(&b.1))) {
            let mut claim = compare(best, ", the best SWEET that gets there,");
            for weaker in sweets().filter(|other| matched(other).is_none()) {
                claim.measured += &format!(" {} does not always reach that z.", weaker.entry.title);
            }
            claims.push(claim);
        }
        claims
    }

    fn results(&self, setting: &Setting, comparisons: &[Comparison]) -> Figure {
        let place = self.place();
        let percent = |shares: Vec<f64>| format!("{:.1}%", 100.0 * mean(&shares));
        let perplexity = |comparison: &Comparison, place| {
            format!("{:.1}", mean(&comparison.values(place, |batch| batch.perplexity)))
        };
        let line = |own: &Comparison| {
            let [z, real] = [own.values(place, mean_z), own.nulls.iter().map(|nulls| mean(nulls)).collect()]
                .map(|z| format!("{:.1}", mean(&z)).replace('-', "−"));
            let marked = percent(own.values(place, |batch| batch.marked));
            let detected = percent(own.values(place, flagged));
            row(
                Some(own.entry.colour),
                vec![
                    own.entry.title.into(),
                    perplexity(own, place),
                    z,
                    marked,
                    detected,
                    real,
                    percent(own.false_positives()),
                ],
            )
        };
        let plain = ["Unmarked".into(), perplexity(&comparisons[0], 0)].into_iter().chain(["–"; 5].map(String::from));
        let rows = comparisons.iter().map(line).chain([row(None, plain.collect())]).collect();
        let caption = format!(
            "Means over {} and {}. Real text is {} of {}. Flagged means z > {FLAG}.",
            counted(comparisons[0].batches[0][0].z.len(), "prompt"),
            counted(comparisons[0].batches.len(), "key"),
            counted(comparisons[0].nulls[0].len(), "passage"),
            setting.loaded.source
        );
        let columns = ["Method", "Perplexity", "z", "Tokens marked", "Flagged", "Real text: z", "Flagged"];
        table("summary", &format!("Results at δ = {}", format_significant(self.delta, 3)), caption, &columns, rows)
    }

    fn method_result(&self, own: &Comparison) -> Value {
        let place = self.place();
        let point = |(place, delta)| json!({"delta": delta, "z": own.values(place, mean_z), "perplexity": own.values(place, |batch| batch.perplexity)});
        json!({
            "method": own.entry.id,
            "z": own.values(place, mean_z),
            "perplexity": own.values(place, |batch| batch.perplexity),
            "marked": own.values(place, |batch| batch.marked),
            "flagged": own.values(place, flagged),
            "detected_at_two_percent": own.detected_at_two_percent(place),
            "false_positives": own.false_positives(),
            "real_z": Vec::from_iter(own.nulls.iter().map(|nulls| mean(nulls))),
            "curve": Vec::from_iter((1..).zip(&self.deltas).map(point)),
        })
    }

    pub(super) fn summary(
        &self,
        setting: &Setting,
        Findings { trained, written, detection, comparisons }: Findings,
    ) -> Report {
        let mut report = setting.trials.report();
        let nothing_yet = Marked::default();
        let arrays = &mut report.arrays;
        let figures = &mut report.figures;
        let is_learned = self.shown.method.selection == Selection::Learned;
        figures.push(self.paragraph(
            setting,
            written.unwrap_or(&nothing_yet),
            trained.updates.len() < self.training.steps,
        ));
        if let Some(written) = written {
            figures.extend([self.entropies(arrays, written), self.evidence(arrays, written, detection)]);
            figures.extend(is_learned.then(|| self.decisions(arrays, written)));
            figures.extend(detection.map(|detection| self.detector(setting, written, detection)));
        }
        if let Some(first) = comparisons.first() {
            let shown = comparisons.iter().find(|comparison| comparison.entry.id == self.shown.id).unwrap_or(first);
            figures.extend([
                self.tradeoff(arrays, comparisons),
                self.results(setting, comparisons),
                self.histograms(arrays, shown),
            ]);
        }
        figures.push(figures::selector_map(arrays, setting, &trained.selector, written.filter(|_| is_learned)));
        figures.push(figures::training(arrays, &trained.updates, self.training.steps));
        figures.extend(trained.updates.last().map(|update| figures::gradients(arrays, update)));
        report.timeline = detection.map(|_| self.tokens);

        let detected = |Detection { own, other_key }: &Detection| {
            let mut result = text_result(setting, own);
            result["other_key_z"] = other_key.z().into();
            result
        };
        let each = |measure: &dyn Fn(usize) -> f64| Vec::from_iter((0..trained.updates.len()).map(measure));
        report.result = json!({
            "paragraph": written.map(|written| text_result(setting, written)),
            "detector": detection.map(detected),
            "training": {
                "quality_loss": each(&|step| trained.updates[step].losses[0]),
                "detection_loss": each(&|step| trained.updates[step].losses[1]),
                "alpha": each(&|step| trained.updates[step].alpha),
            },
            "unmarked_perplexity": comparisons.first().map_or(vec![], |first| first.values(0, |batch| batch.perplexity)),
            "methods": Vec::from_iter(comparisons.iter().map(|comparison| self.method_result(comparison))),
        });
        report
    }
}
