//! The studies of the labs of language models.

use super::targets::{at_most, of, on_average};
use super::{Study, plain};
use crate::labs::claims::percent;
use crate::report::Claim;
use crate::text::shown;
use serde_json::{Value, json};

fn pruning_targets(result: &Value) -> Vec<Claim> {
    let (own, dense) = (of(result, "tyr", "perplexity"), result["dense"]["perplexity"].as_f64().unwrap_or(f64::NAN));
    let baselines = ["magnitude", "refit", "uniform", "surgeon"].map(|id| of(result, id, "perplexity"));
    let best = |seed: usize| baselines.iter().map(|baseline| baseline[seed]).fold(f64::INFINITY, f64::min);
    let ratios = Vec::from_iter(own.iter().enumerate().map(|(seed, own)| own / best(seed)));
    vec![
        at_most(
            "a perplexity within 8% of the dense model's",
            &Vec::from_iter(own.iter().map(|own| own / dense - 1.0)),
            0.08,
            percent,
        ),
        at_most("a ratio to the best uniform baseline below 1", &ratios, 1.0, |ratio| shown(ratio, 3)),
    ]
}

fn watermark_targets(result: &Value) -> Vec<Claim> {
    let plain = result["unmarked_perplexity"].as_array().into_iter().flatten().filter_map(Value::as_f64);
    let pairs = of(result, "ltw-1", "perplexity").into_iter().zip(of(result, "kgw", "perplexity"));
    let added = Vec::from_iter(pairs.zip(plain).map(|((own, kgw), plain)| (own - plain) / (kgw - plain)));
    vec![
        on_average("a z of at least 10", &of(result, "ltw-1", "z"), 10.0.., |z| shown(z, 3)),
        on_average("99% of the texts flagged", &of(result, "ltw-1", "flagged"), 0.99.., percent),
        on_average("at most 60% of the perplexity that KGW adds", &added, ..=0.6, percent),
        on_average("at most 2% of real passages flagged", &of(result, "ltw-1", "false_positives"), ..=0.02, percent),
    ]
}

pub(super) fn studies() -> Vec<Study> {
    let baselines = ["magnitude", "refit", "uniform", "surgeon", "no-accumulation"];
    let pruning = json!({"seeds": 5, "sparsities": [], "validation_windows": 320, "baselines": baselines});
    vec![
        Study::single("tyr-pruner", "Half of the heads and neurons", pruning, pruning_targets),
        Study::single("learning-to-watermark", "Three keys", json!({"seeds": 3, "prompts": 128}), watermark_targets),
        plain("learning-to-watermark", "Eight keys", json!({"seeds": 8, "prompts": 128})),
    ]
}
