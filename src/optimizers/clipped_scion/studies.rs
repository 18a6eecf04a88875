//! The many-seed experiments of the `clipped-scion` lab.

use serde_json::json;
use talweg_core::text::format_significant;
use talweg_lab::claims::{mean, median, percent};
use talweg_lab::studies::{Study, finals, target, without_targets};

pub(super) fn studies() -> Vec<Study> {
    let spec = |preset: &str, constrained: bool| {
        let baselines: &[&str] = if constrained { &[] } else { &["muon", "adamw", "clipped-gd"] };
        json!({"preset": preset, "constrained": constrained, "baselines": baselines, "resolution": 0, "seeds": 10})
    };
    let constant = Study::single("clipped-scion", "Digits at a constant rate", spec("digits", false), |result| {
        let ratio = median(&finals(result, 1, "loss")) / median(&finals(result, 0, "loss"));
        let accuracy = mean(&finals(result, 0, "accuracy"));
        vec![
            target(
                "a training loss at least 3 times below Scion's.".into(),
                format!("{} times.", format_significant(ratio, 2)),
                10,
                ratio >= 3.0,
            ),
            target(
                "a test accuracy of at least 96.5%.".into(),
                format!("{}.", percent(accuracy)),
                10,
                accuracy >= 0.965,
            ),
        ]
    });
    let others = [
        ("Digits as the rate decays", spec("decay", false)),
        ("Constrained, at a constant rate", spec("digits", true)),
        ("Constrained, as the rate decays", spec("decay", true)),
    ];
    [constant].into_iter().chain(others.map(|(title, spec)| without_targets("clipped-scion", title, spec))).collect()
}
