//! The many-seed experiments of the `learning-to-watermark` lab.

use crate::pretrained;
use serde_json::{Value, json};
use talweg_core::text::format_significant;
use talweg_lab::claims::Test;
use talweg_lab::claims::percent;
use talweg_lab::studies::targets::{method_values, on_average};
use talweg_lab::studies::{Study, spot_check};

fn watermark_targets(result: &Value) -> Vec<Test> {
    let unmarked = result["unmarked_perplexity"].as_array().into_iter().flatten().filter_map(Value::as_f64);
    let marked =
        method_values(result, "ltw-1", "perplexity").into_iter().zip(method_values(result, "kgw", "perplexity"));
    let added = Vec::from_iter(marked.zip(unmarked).map(|((ltw, kgw), unmarked)| (ltw - unmarked) / (kgw - unmarked)));
    vec![
        on_average("LTW-1's z-score is at least 10", &method_values(result, "ltw-1", "z"), 10.0.., |z| {
            format_significant(z, 3)
        }),
        on_average("99% of LTW-1's texts are flagged", &method_values(result, "ltw-1", "flagged"), 0.99.., percent),
        on_average("LTW-1 adds at most 60% of the perplexity that KGW adds", &added, ..=0.6, percent),
        spares_human_text(result),
    ]
}

fn spares_human_text(result: &Value) -> Test {
    let false_positives = method_values(result, "ltw-1", "false_positives");
    on_average("LTW-1 flags at most 2% of human passages", &false_positives, ..=0.02, percent)
}

fn pretrained_targets(result: &Value) -> Vec<Test> {
    let claim = "LTW-1 marks about two thirds of the tokens, from 55% to 78%";
    vec![on_average(claim, &method_values(result, "ltw-1", "marked"), 0.55..=0.78, percent), spares_human_text(result)]
}

pub(super) fn studies() -> Vec<Study> {
    let lab = super::LAB.id;
    // Only the baselines and the strengths that the tests read.
    let baselines = ["kgw", "sweet-1.2", "sweet-3.0", "sweet-3.5"];
    let comparison = json!({"seeds": 8, "prompts": 128, "baselines": baselines, "deltas": [2, 3, 4]});
    let mut studies = vec![Study::single(lab, "Eight secret keys", comparison, watermark_targets)];

    let smaller =
        json!({"seeds": 5, "prompts": 32, "passages": 64, "baselines": ["kgw", "sweet-3.0"], "deltas": [2, 3, 4]});
    for (name, spec) in pretrained::specs(&smaller) {
        studies.push(Study::single(lab, &format!("{name}, with five keys"), spec, pretrained_targets));
    }
    studies.push(spot_check(lab, json!({"preset": "quick", "deltas": [], "tokens": 32})));
    studies
}
