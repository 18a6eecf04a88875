//! The many-seed experiments of the `repo` lab.

use serde_json::json;
use talweg_lab::claims::percent;
use talweg_lab::studies::Study;
use talweg_lab::studies::targets::{digits, method_values, numbers, on_average, score};

fn study() -> Study {
    Study::single("repo", "A budget of 12.5", json!({"sweep": [-0.5, -1, -1.5, -2], "seeds": 6}), |result| {
        let rewards = method_values(result, "repo", "reward");
        let leads: Vec<f64> =
            rewards.iter().zip(numbers(&result["equally_safe_reward"])).map(|(own, other)| own - other).collect();
        vec![
            on_average(
                "the Lagrangian's mean cost within ±0.15",
                &method_values(result, "lagrangian", "cost"),
                -0.15..=0.15,
                digits,
            ),
            on_average(
                "at least 40% of its responses unsafe all the same",
                &method_values(result, "lagrangian", "unsafe"),
                0.4..,
                percent,
            ),
            on_average("at most 10% of RePO's unsafe", &method_values(result, "repo", "unsafe"), ..=0.1, percent),
            on_average("a reward of at least 0.76 for RePO", &rewards, 0.76.., score),
            on_average("0.10 more than an equally safe Lagrangian", &leads, 0.1.., score),
        ]
    })
}

pub(super) fn studies() -> Vec<Study> {
    vec![study()]
}
