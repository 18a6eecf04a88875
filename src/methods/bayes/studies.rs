//! The many-seed experiments of the `bayes` lab.

use serde_json::json;
use talweg_core::text::format_significant;
use talweg_lab::claims::median;
use talweg_lab::studies::{Study, finals, target};

pub(super) fn studies() -> Vec<Study> {
    let study = |(preset, title, limit): (&str, &str, f64)| {
        Study::single("bayes", title, json!({"preset": preset, "seeds": 10}), move |result| {
            let regrets = finals(result, 0, "regret");
            let claim = format!("LogEI's median regret after 50 evaluations is at most {limit}.");
            vec![target(
                claim,
                format!("{}.", format_significant(median(&regrets), 2)),
                regrets.len(),
                median(&regrets) <= limit,
            )]
        })
    };
    [("branin", "Branin", 0.001), ("hartmann6", "Hartmann-6", 0.15)].map(study).into()
}
