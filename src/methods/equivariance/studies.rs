//! The many-seed experiments of the `equivariance` lab.

use serde_json::{Value, json};
use talweg_core::text::format_significant;
use talweg_lab::studies::{Study, target};

pub(super) fn studies() -> Vec<Study> {
    let escapes = |result: &Value, verdict: Option<&str>| {
        let all = result["escapes"].as_array().cloned().unwrap_or_default();
        (all.iter().filter(|escape| escape.as_str() == verdict).count(), all.len())
    };
    let three = Study::single("equivariance", "S3", json!({"seeds": 100}), move |result| {
        let found = ["a", "b", "loss"].map(|key| result["trap"][key].as_f64().unwrap_or(f64::NAN));
        let is_there =
            found.iter().zip([-0.318_180, 0.659_453, 0.024_123_7]).all(|(found, known)| (found - known).abs() < 1e-6);
        let [a, b, loss] = found.map(|value| format_significant(value, 6));
        let (relabelled, seeds) = escapes(result, Some("relabelled"));
        vec![
            target(
                "descent finds the trap at (−0.318180, 0.659453), with a loss of 0.0241237.".into(),
                format!("({a}, {b}), with {loss}."),
                1,
                is_there,
            ),
            target(
                "at least 95% of relaxed runs escape, relabelled.".into(),
                format!("{relabelled} of {seeds}."),
                seeds,
                20 * relabelled >= 19 * seeds,
            ),
        ]
    });
    let six = Study::single("equivariance", "S6", json!({"group": "S6", "seeds": 40}), move |result| {
        let (stay, seeds) = escapes(result, None);
        vec![target("no relaxed run escapes.".into(), format!("{} of {seeds} do.", seeds - stay), seeds, stay == seeds)]
    });
    let others = [
        ("S4", json!({"group": "S4"})),
        ("S5", json!({"group": "S5"})),
        ("D5", json!({"group": "D5"})),
        ("C3", json!({"group": "C3"})),
        ("D4 on edges: the wrong representation", json!({"preset": "edges"})),
        ("C4 in one orbit: the wrong representation", json!({"preset": "split"})),
    ];
    let other = |(title, mut spec): (&str, Value)| {
        spec["seeds"] = 40.into();
        Study::single("equivariance", title, spec, |_| vec![])
    };
    [three, six].into_iter().chain(others.map(other)).collect()
}
