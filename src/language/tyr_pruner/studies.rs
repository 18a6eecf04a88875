//! The many-seed experiments of the `tyr-pruner` lab.

use crate::pretrained;
use serde_json::{Value, json};
use talweg_lab::claims::Test;
use talweg_lab::claims::percent;
use talweg_lab::studies::targets::{at_most, method_values, score};
use talweg_lab::studies::{Study, spot_check, without_targets};

fn pruning_targets(result: &Value) -> Vec<Test> {
    let tyr = method_values(result, "tyr", "perplexity");
    let dense = result["dense"]["perplexity"].as_f64().unwrap_or(f64::NAN);
    let rises = Vec::from_iter(tyr.iter().map(|perplexity| perplexity / dense - 1.0));
    let baselines = ["magnitude", "refit", "uniform", "surgeon"].map(|id| method_values(result, id, "perplexity"));
    let best = |seed: usize| baselines.iter().map(|baseline| baseline[seed]).fold(f64::INFINITY, f64::min);
    let ratios = Vec::from_iter(tyr.iter().enumerate().map(|(seed, perplexity)| perplexity / best(seed)));
    vec![
        at_most("Týr's perplexity is within 8% of the dense model's", &rises, 0.08, percent),
        at_most("the ratio of Týr's perplexity to the best uniform baseline's is below 1", &ratios, 1.0, score),
    ]
}

pub(super) fn studies() -> Vec<Study> {
    let lab = super::LAB.id;
    let baselines = ["magnitude", "refit", "uniform", "surgeon", "no-accumulation"];
    let pruning = json!({"seeds": 5, "sparsities": [], "validation_windows": 320, "baselines": baselines});
    let mut studies = vec![Study::single(lab, "Half of the heads and neurons removed", pruning, pruning_targets)];

    // The paper's score and fitness, with a fifth of the work of `talweg prune`, so that all take half an hour.
    // Pruning by magnitude is left out, because it is far behind on these models.
    let brief = json!({
        "seeds": 5, "sparsities": [], "iterations": 1, "generations": 6, "windows": 32, "validation_windows": 24,
        "baselines": ["uniform", "surgeon"],
    });
    for (name, spec) in pretrained::specs(&brief) {
        studies.push(without_targets(lab, &format!("{name}, after a brief search"), spec));
    }
    studies.push(spot_check(lab, json!({"preset": "quick", "iterations": 1, "baselines": baselines})));
    studies
}
