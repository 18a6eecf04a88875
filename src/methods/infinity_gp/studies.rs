//! The many-seed experiments of the `infinity-gp` lab.

use serde_json::json;
use talweg_core::text::format_significant;
use talweg_lab::claims::median;
use talweg_lab::studies::{Study, finals, target};

const SEEDS: usize = 30;

fn crashes() -> Study {
    Study::single("infinity-gp", "Branin with crashes", json!({"seeds": SEEDS}), |result| {
        let [own, baselines @ ..] = [0, 1, 2, 3].map(|method| median(&finals(result, method, "regret")));
        let best_baseline = baselines.into_iter().fold(f64::MAX, f64::min);

        let claim = "a median regret of at most 0.5, and 3 times below each GP baseline.";
        let measured = format!(
            "{}; the best GP baseline has {} times that.",
            format_significant(own, 2),
            format_significant(best_baseline / own, 2)
        );
        vec![target(claim.into(), measured, SEEDS, own <= 0.5 && best_baseline >= 3.0 * own)]
    })
}

fn without_target(preset: &str, title: &str) -> Study {
    Study::single("infinity-gp", title, json!({"preset": preset, "seeds": SEEDS}), |_| vec![])
}

pub(super) fn studies() -> Vec<Study> {
    vec![
        crashes(),
        without_target("heavy", "Branin with heavy-tailed noise"),
        without_target("gaussian", "Branin with Gaussian noise"),
        without_target("nonstationary", "Non-stationary Ackley"),
    ]
}
