//! The studies of policy optimization.

use super::targets::{at_most, digits, lead, of, on_average, points};
use super::{Study, plain};
use crate::labs::claims::percent;
use crate::text::shown;
use serde_json::{Value, json};

/// A number for each seed, with NaN where there is none.
fn numbers(values: &Value) -> Vec<f64> {
    values.as_array().into_iter().flatten().map(|value| value.as_f64().unwrap_or(f64::NAN)).collect()
}

fn score(value: f64) -> String {
    shown(value, 3)
}

fn redit() -> Vec<Study> {
    let warm = Study::single("redit", "A warm start", json!({"seeds": 8}), |result| {
        let reaches = |id, name| {
            on_average(&format!("an accuracy of at least 93% for {name}"), &of(result, id, "accuracy"), 0.93.., percent)
        };
        vec![reaches("redit", "ReDit"), reaches("grpo", "GRPO")]
    });
    let unanchored = Study::single(
        "redit",
        "Rare rewards, and no KL penalty",
        json!({"preset": "unanchored", "seeds": 8}),
        |result| {
            vec![
                on_average(
                    "no gradient for GRPO in at least half of the first 50 steps",
                    &of(result, "grpo", "zero_gradients"),
                    0.5..,
                    percent,
                ),
                at_most("a gradient for ReDit in all of them", &of(result, "redit", "zero_gradients"), 0.0, |share| {
                    percent(share) + " without"
                }),
            ]
        },
    );
    let uniform = plain("redit", "A warm start, with uniform noise", json!({"noise": "uniform", "seeds": 8}));
    vec![warm, uniform, plain("redit", "Rare rewards", json!({"preset": "rare", "seeds": 8})), unanchored]
}

fn repo() -> Study {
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

fn alignment() -> Vec<Study> {
    const LAB: &str = "robust-alignment";
    let usual = Study::single(LAB, "The same settings for all", json!({"seeds": 8}), |result| {
        vec![
            on_average("a classifier's AUC of at least 0.93", &numbers(&result["auc"]), 0.93.., score),
            on_average("a score of at least 0.63", &of(result, "dora", "score"), 0.63.., score),
            on_average("a score above re-weighting's", &lead(result, ["dora", "reweighting"], "score"), 0.0.., points),
            on_average("a score above DPO's", &lead(result, ["dora", "dpo"], "score"), 0.0.., points),
        ]
    });
    vec![usual, plain(LAB, "Each method tuned", json!({"preset": "tuned", "seeds": 8}))]
}

fn foarl() -> Vec<Study> {
    let study = |(problem, title, gain): (&str, &str, Option<f64>)| {
        Study::single("foarl", title, json!({"problem": problem, "seeds": 5}), move |result| {
            vec![match gain {
                Some(gain) => on_average(
                    &format!("one sample feasible more often by {}", points(gain)),
                    &lead(result, ["foarl", "sft"], "feasible"),
                    gain..,
                    points,
                ),
                None => {
                    on_average("a smaller gap of one sample", &lead(result, ["foarl", "sft"], "gap"), ..0.0, points)
                }
            }]
        })
    };
    let problems = [
        ("cvrp", "Vehicle routing", Some(0.15)),
        ("tsp", "Travelling salesman", None),
        ("orienteering", "Orienteering", Some(0.25)),
        ("independent-set", "Independent set", Some(0.08)),
        ("vertex-cover", "Vertex cover", Some(0.08)),
        ("flow-shop", "Flow shop", None),
        ("job-shop", "Job shop", None),
    ];
    problems.map(study).into()
}

pub(super) fn studies() -> Vec<Study> {
    [redit(), vec![repo()], alignment(), foarl()].into_iter().flatten().collect()
}
