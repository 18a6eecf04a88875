//! The many-seed experiments of the `bayes` lab.

use serde_json::json;
use talweg_core::text::format_significant;
use talweg_lab::claims::median;
use talweg_lab::studies::{Study, finals, target};

fn study(preset: &str, title: &str, max_regret: f64) -> Study {
    Study::single("bayes", title, json!({"preset": preset, "seeds": 10}), move |result| {
        let regrets = finals(result, 0, "regret");
        let median_regret = median(&regrets);
        let claim = format!("LogEI's median regret after 50 evaluations is at most {max_regret}.");
        let measured = format!("{}.", format_significant(median_regret, 2));
        vec![target(claim, measured, regrets.len(), median_regret <= max_regret)]
    })
}

pub(super) fn studies() -> Vec<Study> {
    vec![study("branin", "Branin", 0.001), study("hartmann6", "Hartmann-6", 0.15)]
}
