//! What `talweg prune` says of its result.

use crate::command::bench::language::Speeds;
use crate::command::hub;
use crate::{Host, Result};
use serde_json::{Value, json};
use talweg_core::files::Files;
use talweg_language::checkpoint::require_weights;
use talweg_language::tyr_pruner;

/// The dense model's perplexities and each method's, on both texts.
pub fn perplexities(result: &Value) -> Vec<Value> {
    let first = |value: &Value| value.get(0).unwrap_or(value).clone();
    let methods = result["methods"].as_array().into_iter().flatten();
    let row = |model: &Value| {
        let method = model["method"].as_str().unwrap_or("dense");
        let title = tyr_pruner::method_title(method).unwrap_or("Dense");
        let mut row = json!({"method": method, "title": title, "validation": first(&model["perplexity"])});
        if let Some(held_out) = model.get("held_out_perplexity") {
            row["held_out"] = first(held_out);
        }
        row
    };
    [&result["dense"]].into_iter().chain(methods).map(row).collect()
}

/// Says where a baseline did better than the search.
pub fn warn_of_baselines(host: &dyn Host, rows: &[Value]) {
    let [_, tyr, baselines @ ..] = rows else { return };
    for (key, text) in [("held_out", "held-out"), ("validation", "validation")] {
        let better = baselines.iter().filter(|baseline| baseline[key].as_f64() < tyr[key].as_f64());
        let titles = Vec::from_iter(better.map(|baseline| baseline["title"].to_string())).join(" and ");
        if !titles.is_empty() {
            host.warn(&format!("On the {text} text, Týr's perplexity is higher than that of {titles}."));
        }
    }
}

/// The size and the speed of a saved model.
pub fn measure(files: &dyn Files, threads: usize) -> Result<Value> {
    let bytes: u64 = require_weights(files)?.into_iter().map(|(_, size)| size).sum();
    let weights = hub::architecture(files)?.weights();
    Ok(json!({"weights": weights, "bytes": bytes, "tokens_per_second": Speeds::measure(files, threads)?}))
}
