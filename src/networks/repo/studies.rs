//! The many-seed experiments of the `repo` lab.

use serde_json::json;
use talweg_lab::claims::percent;
use talweg_lab::studies::Study;
use talweg_lab::studies::targets::{digits, numbers, of, on_average, score};

fn study() -> Study {
    Study::single("repo", "A budget of 12.5", json!({"sweep": [-0.5, -1, -1.5, -2], "seeds": 6}), |result| {
        let rewards = of(result, "repo", "reward");
        let leads: Vec<f64> =
            rewards.iter().zip(numbers(&result["equally_safe_reward"])).map(|(own, other)| own - other).collect();
        vec![
            on_average(
                "the Lagrangian's mean cost within ±0.15",
                &of(result, "lagrangian", "cost"),
                -0.15..=0.15,
                digits,
            ),
            on_average(
                "at least 40% of its responses unsafe all the same",
                &of(result, "lagrangian", "unsafe"),
                0.4..,
                percent,
            ),
            on_average("at most 10% of RePO's unsafe", &of(result, "repo", "unsafe"), ..=0.1, percent),
            on_average("a reward of at least 0.76 for RePO", &rewards, 0.76.., score),
            on_average("0.10 more than an equally safe Lagrangian", &leads, 0.1.., score),
        ]
    })
}

pub(super) fn studies() -> Vec<Study> {
    vec![study()]
}
