//! The many-seed experiments of the `infinity-gp` lab.

use serde_json::json;
use talweg_core::text::format_significant;
use talweg_lab::claims::median;
use talweg_lab::studies::{Study, finals, target};

pub(super) fn studies() -> Vec<Study> {
    let crashes = Study::single("infinity-gp", "Branin with crashes", json!({"seeds": 30}), |result| {
        let [own, others @ ..] = [0, 1, 2, 3].map(|method| median(&finals(result, method, "regret")));
        let nearest = others.into_iter().fold(f64::MAX, f64::min);
        let measured = format!(
            "{}; the best GP baseline has {} times that.",
            format_significant(own, 2),
            format_significant(nearest / own, 2)
        );
        vec![target(
            "a median regret of at most 0.5, and 3 times below each GP baseline.".into(),
            measured,
            30,
            own <= 0.5 && nearest >= 3.0 * own,
        )]
    });
    let others = [
        ("heavy", "Branin with heavy-tailed noise"),
        ("gaussian", "Branin with Gaussian noise"),
        ("nonstationary", "Non-stationary Ackley"),
    ];
    let other =
        |(preset, title)| Study::single("infinity-gp", title, json!({"preset": preset, "seeds": 30}), |_| vec![]);
    [crashes].into_iter().chain(others.map(other)).collect()
}
